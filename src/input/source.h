/* One log's bytes: a file, a stretch of the spool, or text in memory. */
#pragma once

#include "base/base.h"

#include <sys/stat.h>

enum {
    SOURCE_OPENED_BYTES = 5 << 10,  /* nearly all that is read of a file to find out how it is saved */
    SOURCE_JUDGED_BYTES = 16 << 10, /* nearly all that is read of a file to find out what it holds */
    SOURCE_COMPARED_BYTES = 256,    /* enough to tell most files apart */
    FILES_WORTH_A_THREAD = 32,      /* where only their starts are read */
};

typedef struct Source {
    char *name;    /* as it is cited */
    char *stream;  /* the name that it shares with the other files of its rotation */
    char *process; /* who wrote it, if its lines do not say */
    bool named;    /* the user named it, rather than a folder or archive that holds it */
    bool reshaped;
    bool rewritten;                /* see rewrite.h */
    bool of_container;             /* a container runtime wrote it, and may have split its lines */
    const struct Wrapper *wrapper; /* around each of its lines, or NULL */
    uint32_t wrappers_ruled_out;   /* for wrapper_detect */
    uint64_t outline;              /* see series.h */

    char *path; /* NULL unless the bytes are in a file of their own */
    int spool;
    int open_file; /* owned; it spares each read from opening the file. -1 for most files */
    uint64_t start, size;
    /* The bytes from `memory_from` to `memory_to`, counted as `start` is. A text that has no file is all here. */
    char *memory;
    uint64_t memory_from, memory_to;

    /* The file as it was first seen. */
    struct timespec modified;
    uint64_t file_size;
    uint32_t fingerprint;
} Source;

Source *source_new(const char *name);
/* Closes `open_file`. The source can still be read. */
void source_close(Source *source);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* Puts a copy in the source's place, with its names. False if there is no copy, since it could not be made. */
bool source_replace(Source **source, Source *copy);

/* Makes the open file the source's bytes, as far as it has been written by now, and keeps its start. */
void source_set_file(Source *source, const char *path, int fd, const struct stat *status);

/* Keeps up to `most` of the file's first bytes in memory, in place of those kept before. Finding out what a file holds
 * takes many small reads of its start, and each would open it again. No other thread may use the source meanwhile. */
void source_keep_start(Source *source, size_t most);

/* Reads exactly `length` bytes. Fails if the file has changed in any way but by growing, so that no caller sees two
 * versions of it. Any thread may call this. */
bool source_read(const Source *source, uint64_t offset, void *buffer, size_t length, GError **error);
