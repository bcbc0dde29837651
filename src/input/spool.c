#include "input/spool.h"

#include "input/limits.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define BLOCK_BYTES (128 * KIB)

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

/* An empty source at the spool's end, for `append` to fill. */
static Source *begin(Spool *spool, const char *name, GError **error)
{
    if (spool->inputs->spool < 0) {
        g_autofree char *path = NULL;
        spool->inputs->spool = g_file_open_tmp("locktrace-XXXXXX", &path, error);
        if (spool->inputs->spool < 0)
            return NULL;
        g_unlink(path);
    }
    Source *source = source_new(name);
    source->spool = spool->inputs->spool;
    source->start = spool->size;
    return source;
}

static bool append(Spool *spool, Source *source, const char *bytes, size_t length, GError **error)
{
    source->size += length;
    spool->size += length;
    /* Text may pass through the spool thrice: decompressed, out of its archive, and decoded. */
    if (spool->max_bytes && (source->size > spool->max_bytes || spool->size / 3 > spool->max_bytes))
        return error_set(error, "%s: past the limit of %" G_GUINT64_FORMAT " bytes", source->name, spool->max_bytes);
    while (length) {
        ssize_t written = write(source->spool, bytes, length);
        if (written < 0)
            return error_set(error, "%s: cannot copy it to %s: %s", source->name, g_get_tmp_dir(), g_strerror(errno));
        bytes += written;
        length -= written;
    }
    return inputs_in_time(spool->inputs, error);
}

Source *spool_pipe(Spool *spool, const char *name, int fd, GError **error)
{
    g_autoptr(Source) source = begin(spool, name, error);
    g_autofree char *block = g_malloc(BLOCK_BYTES);
    while (source) {
        ssize_t got = read(fd, block, BLOCK_BYTES);
        if (got == 0)
            break;
        if (got < 0 ? !error_set(error, "%s: %s", name, g_strerror(errno)) : !append(spool, source, block, got, error))
            return NULL;
    }
    return g_steal_pointer(&source);
}

static bool decode(Spool *spool, const Source *source, GIConv converter, size_t unit, Source *decoded, GError **error)
{
    g_autofree char *block = g_malloc(BLOCK_BYTES);
    g_autofree char *text = g_malloc(4 * BLOCK_BYTES);
    for (uint64_t offset = 0; offset < source->size;) {
        size_t length = MIN(source->size - offset, BLOCK_BYTES), left = length, room = 4 * BLOCK_BYTES;
        if (!source_read(source, offset, block, length, error))
            return false;
        char *in = block, *out = text;
        while (left && g_iconv(converter, &in, &left, &out, &room) == (gsize)-1 && errno != E2BIG) {
            if (errno == EINVAL && offset + length < source->size)
                break; /* the block ends inside a character */
            if (room == 0)
                break;
            /* A stray unit becomes a byte that is not UTF-8, and is repaired with its line. */
            *out++ = '\xff';
            room--;
            in += MIN(unit, left);
            left -= MIN(unit, left);
        }
        offset += length - left;
        if (!append(spool, decoded, text, out - text, error))
            return false;
    }
    return true;
}

Source *spool_decoded(Spool *spool, const Source *source, const char *encoding, GError **error)
{
    GIConv converter = g_iconv_open("UTF-8", encoding);
    if (converter == (GIConv)-1) {
        error_set(error, "unknown encoding '%s'; `iconv --list` names the known ones", encoding);
        return NULL;
    }
    size_t unit = g_ascii_strncasecmp(encoding, "UTF-16", strlen("UTF-16")) == 0 ? 2 : 1;
    g_autoptr(Source) decoded = begin(spool, source->name, error);
    bool done = decoded && decode(spool, source, converter, unit, decoded, error);
    g_iconv_close(converter);
    return done ? g_steal_pointer(&decoded) : NULL;
}

Packing packing_of(Text head)
{
    static const struct {
        size_t offset;
        const char *magic;
        Packing packing;
    } magics[] = {
        {0, "\x1f\x8b\x08", PACKING_COMPRESSED}, {0, "\x28\xb5\x2f\xfd", PACKING_COMPRESSED},
        {0, "\3757zXZ", PACKING_COMPRESSED},     {4, "1AY&SY", PACKING_COMPRESSED},
        {0, "PK\3\4", PACKING_ARCHIVE},          {257, "ustar", PACKING_ARCHIVE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(magics); i++) {
        size_t length = strlen(magics[i].magic);
        /* A tar header pads its name with NULs, which a log that happens to say "mustard" does not. */
        if (head.length >= magics[i].offset + length && !memcmp(head.data + magics[i].offset, magics[i].magic, length))
            return magics[i].offset < 257 || memchr(head.data, 0, 257) ? magics[i].packing : PACKING_NONE;
    }
    return PACKING_NONE;
}

/* Lets libarchive read a source. */
typedef struct Feed {
    const Source *source;
    uint64_t offset;
    char block[BLOCK_BYTES];
} Feed;

static la_ssize_t feed_read(Archive *archive, void *data, const void **block)
{
    Feed *feed = data;
    g_autoptr(GError) error = NULL;
    size_t length = MIN(feed->source->size - feed->offset, BLOCK_BYTES);
    if (!source_read(feed->source, feed->offset, feed->block, length, &error)) {
        archive_set_error(archive, EIO, "%s", error->message);
        return ARCHIVE_FATAL;
    }
    feed->offset += length;
    *block = feed->block;
    return (la_ssize_t)length;
}

static la_int64_t feed_seek(G_GNUC_UNUSED Archive *archive, void *data, la_int64_t offset, int whence)
{
    Feed *feed = data;
    uint64_t target = (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? feed->offset : feed->source->size) + offset;
    if (target > feed->source->size)
        return ARCHIVE_FATAL;
    feed->offset = target;
    return (la_int64_t)target;
}

/* Compression and archives are undone in separate passes: asked for both, libarchive takes a compressed log that
 * opens with NULs for an empty tar. */
static Archive *open_archive(Feed *feed, Packing packing)
{
    Archive *archive = archive_read_new();
    if (packing == PACKING_COMPRESSED) {
        archive_read_support_filter_gzip(archive);
        archive_read_support_filter_zstd(archive);
        archive_read_support_filter_xz(archive);
        archive_read_support_filter_bzip2(archive);
        archive_read_support_format_raw(archive);
        archive_read_support_format_empty(archive);
    } else {
        archive_read_support_format_tar(archive);
        archive_read_support_format_zip_seekable(archive);
    }
    archive_read_set_callback_data(archive, feed);
    archive_read_set_read_callback(archive, feed_read);
    archive_read_set_seek_callback(archive, feed_seek);
    return archive;
}

static bool damaged(Archive *archive, const Source *source, GError **error)
{
    const char *cause = archive_error_string(archive);
    return error_set(error, "%s: the archive is damaged: %s", source->name, cause ? cause : "it ends too soon");
}

static bool copy_member(Spool *spool, Archive *archive, const Source *source, Source *member, GError **error)
{
    g_autofree char *block = g_malloc(BLOCK_BYTES);
    for (la_ssize_t got; (got = archive_read_data(archive, block, BLOCK_BYTES)) != 0;) {
        if (got < 0)
            return damaged(archive, source, error);
        spool->unpacked += got;
        if (spool->unpacked > MAX(spool->packed * LIMIT_EXPANSION, (uint64_t)LIMIT_EXPANSION_FLOOR))
            return error_set(error, "%s: unpacks to more than the limit of %d times its size; unpack it yourself",
                             source->name, LIMIT_EXPANSION);
        if (!append(spool, member, block, got, error))
            return false;
    }
    return true;
}

static char *member_name(const Source *source, Packing packing, struct archive_entry *entry)
{
    if (packing == PACKING_COMPRESSED)
        return g_strdup(source->name);
    const char *path = archive_entry_pathname(entry);
    if (!path)
        path = archive_entry_pathname_utf8(entry);
    if (!path)
        return g_strdup_printf("%s/member-%d", source->name, (int)archive_entry_size(entry));
    return g_strconcat(source->name, "/", g_str_has_prefix(path, "./") ? path + 2 : path, NULL);
}

bool spool_unpacked(Spool *spool, const Source *source, Packing packing, GPtrArray *members, GError **error)
{
    g_autofree Feed *feed = g_new(Feed, 1);
    feed->source = source;
    feed->offset = 0;
    g_autoptr(Archive) archive = open_archive(feed, packing);
    if (archive_read_open1(archive) != ARCHIVE_OK)
        return damaged(archive, source, error);

    struct archive_entry *entry;
    for (int status; (status = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF;) {
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return damaged(archive, source, error);
        if (archive_file_count(archive) > LIMIT_FILES)
            return error_set(error, "%s: holds more than the limit of %d files", source->name, LIMIT_FILES);
        if (archive_entry_filetype(entry) != AE_IFREG)
            continue;
        g_autofree char *name = member_name(source, packing, entry);
        Source *member = begin(spool, name, error);
        if (!member)
            return false;
        g_ptr_array_add(members, member);
        if (!copy_member(spool, archive, source, member, error))
            return false;
    }
    return true;
}
