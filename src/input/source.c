#include "input/source.h"

#include "input/text_parse.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    FINGERPRINT_BYTES = 256,
    MOST_WAITS = 200, /* for a write to end */
};

Source *source_new(const char *name)
{
    Source *source = g_new0(Source, 1);
    source->name = g_utf8_make_valid(name, -1);
    source->open_file = -1;
    return source;
}

void source_close(Source *source)
{
    if (source->open_file >= 0)
        close(source->open_file);
    source->open_file = -1;
}

void source_free(Source *source)
{
    if (!source)
        return;
    source_close(source);
    g_free(source->name);
    g_free(source->stream);
    g_free(source->process);
    g_free(source->path);
    g_free(source->memory);
    g_free(source);
}

bool source_replace(Source **source, Source *copy)
{
    if (!copy)
        return false;
    copy->named = (*source)->named;
    copy->stream = g_steal_pointer(&(*source)->stream);
    copy->process = g_steal_pointer(&(*source)->process);
    source_free(*source);
    *source = copy;
    return true;
}

static bool read_fully(int fd, uint64_t offset, char *buffer, size_t length)
{
    while (length) {
        errno = 0;
        ssize_t got = pread(fd, buffer, length, (off_t)offset);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return false;
        buffer += got;
        offset += got;
        length -= got;
    }
    return true;
}

/* `offset` is counted as `start` is. False if the bytes are not all in memory. */
static bool read_kept(const Source *source, uint64_t offset, void *buffer, size_t length)
{
    bool kept = source->memory && offset >= source->memory_from && offset + length <= source->memory_to;
    if (kept)
        memcpy(buffer, source->memory + (offset - source->memory_from), length);
    return kept;
}

/* A hash of both ends of the file's first `size` bytes, which tells a log that grew from one that was rewritten. Bytes
 * that `known` has in memory are not read; it may be NULL. */
static uint32_t fingerprint(const Source *known, int fd, uint64_t size)
{
    char bytes[FINGERPRINT_BYTES];
    size_t length = MIN(size, FINGERPRINT_BYTES);
    uint64_t hash = 0;
    for (int end = 0; end < 2; end++) {
        uint64_t offset = end * (size - length);
        if (!(known && read_kept(known, offset, bytes, length)) && !read_fully(fd, offset, bytes, length))
            return 0;
        hash = hash_mix(hash ^ text_hash((Text){bytes, length}));
    }
    return (uint32_t)hash;
}

void source_set_file(Source *source, const char *path, int fd, const struct stat *status)
{
    source->path = g_strdup(path);
    source->size = source->file_size = status->st_size;
    source->modified = status->st_mtim;
    size_t length = MIN(source->size, SOURCE_OPENED_BYTES);
    source->memory = g_malloc(length + 1);
    /* The next read reports a failure. */
    source->memory_to = read_fully(fd, 0, source->memory, length) ? length : 0;
    source->fingerprint = fingerprint(source, fd, source->file_size);
    if (source->memory_to && !*source->memory) {
        /* The hole that copytruncate leaves may be gigabytes long. */
        off_t data = lseek(fd, 0, SEEK_DATA);
        source->start = data >= 0 ? MIN(data, status->st_size) : errno == ENXIO ? status->st_size : 0;
        source->size -= source->start;
    }
}

static bool is_intact(const Source *source, int fd)
{
    struct stat now;
    for (int waits = 0; waits < MOST_WAITS && fstat(fd, &now) == 0; waits++) {
        if ((uint64_t)now.st_size != source->file_size)
            return (uint64_t)now.st_size > source->file_size &&
                   fingerprint(NULL, fd, source->file_size) == source->fingerprint;
        if (now.st_mtim.tv_sec == source->modified.tv_sec && now.st_mtim.tv_nsec == source->modified.tv_nsec)
            return true;
        /* A write that adds to a file sets its time first, and its size a moment later. */
        g_usleep(G_TIME_SPAN_MILLISECOND);
    }
    return false;
}

bool source_read(const Source *source, uint64_t offset, void *buffer, size_t length, GError **error)
{
    g_assert(offset <= source->size && length <= source->size - offset);
    offset += source->start;
    if (read_kept(source, offset, buffer, length))
        return true;
    /* Most files are opened for each read, since there may be more files than descriptors. */
    bool opens = source->path && source->open_file < 0;
    int fd = opens          ? open(source->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
             : source->path ? source->open_file
                            : source->spool;
    bool complete = fd >= 0 && read_fully(fd, offset, buffer, length);
    int cause = complete ? 0 : errno;
    complete = complete && (!source->path || is_intact(source, fd));
    if (opens && fd >= 0)
        close(fd);
    if (cause)
        return error_set(error, "%s: %s", source->name, g_strerror(cause));
    return complete ||
           error_set(error, "%s: the file was truncated or rewritten while it was read; check a copy", source->name);
}

void source_keep_start(Source *source, size_t most)
{
    if (!source->path)
        return;
    size_t length = MIN(source->size, most);
    g_autofree char *bytes = g_malloc(length + 1);
    /* The next read reports a failure. */
    if (!source_read(source, 0, bytes, length, NULL))
        return;
    g_free(source->memory);
    source->memory = g_steal_pointer(&bytes);
    source->memory_from = source->start;
    source->memory_to = source->start + length;
}
