#include "input/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

Source *spool_begin(Spool *spool, const char *name, GError **error)
{
    if (!spool->fd) {
        error_set(error, "%s: there is no temporary file to copy it to", name);
        return NULL;
    }
    if (*spool->fd < 0) {
        g_autofree char *path = NULL;
        *spool->fd = g_file_open_tmp("locktrace-XXXXXX", &path, error);
        if (*spool->fd < 0)
            return NULL;
        g_unlink(path);
    }
    Source *source = source_new(name);
    source->spool = *spool->fd;
    source->start = spool->size;
    return source;
}

bool spool_append(Spool *spool, Source *source, const char *bytes, size_t length, GError **error)
{
    g_assert(source->start + source->size == spool->size);
    source->size += length;
    spool->size += length;
    progress_add(spool->progress, length);
    /* Text may pass through the spool four times: decompressed, out of its archive, decoded and reshaped. */
    if (spool->max_bytes && (source->size > spool->max_bytes || spool->size / 4 > spool->max_bytes))
        return error_set(error, "%s: past the limit of %" G_GUINT64_FORMAT " bytes", source->name, spool->max_bytes);
    while (length) {
        ssize_t written = write(source->spool, bytes, length);
        if (written < 0)
            return error_set(error, "%s: cannot copy it to %s: %s", source->name, g_get_tmp_dir(), g_strerror(errno));
        bytes += written;
        length -= written;
    }
    return true;
}

Source *spool_pipe(Spool *spool, const char *name, int fd, GError **error)
{
    g_autoptr(Source) source = spool_begin(spool, name, error);
    g_autofree char *block = g_malloc(SPOOL_BLOCK_BYTES);
    fcntl(fd, F_SETPIPE_SZ, (int)MIB); /* the writer then goes on while we write */
    while (source) {
        ssize_t got = read(fd, block, SPOOL_BLOCK_BYTES);
        if (got == 0)
            break;
        if (got < 0 ? !error_set(error, "%s: %s", name, g_strerror(errno))
                    : !spool_append(spool, source, block, got, error))
            return NULL;
    }
    return g_steal_pointer(&source);
}

static bool decode(Spool *spool, const Source *source, GIConv converter, size_t unit, Source *decoded, GError **error)
{
    g_autofree char *block = g_malloc(SPOOL_BLOCK_BYTES);
    g_autofree char *text = g_malloc(4 * SPOOL_BLOCK_BYTES);
    for (uint64_t offset = 0; offset < source->size;) {
        size_t length = MIN(source->size - offset, SPOOL_BLOCK_BYTES), left = length, room = 4 * SPOOL_BLOCK_BYTES;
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
        if (!spool_append(spool, decoded, text, out - text, error))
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
    g_autoptr(Source) decoded = spool_begin(spool, source->name, error);
    bool done = decoded && decode(spool, source, converter, unit, decoded, error);
    g_iconv_close(converter);
    return done ? g_steal_pointer(&decoded) : NULL;
}
