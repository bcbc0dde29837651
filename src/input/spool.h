/* The inputs' temporary file, which takes a copy of whatever cannot be read in place. */
#pragma once

#include "base/progress.h"
#include "input/limits.h"
#include "input/source.h"

#define SPOOL_BLOCK_BYTES (128 * KIB)

typedef struct Spool {
    int *fd; /* owned by the caller; -1 until the file is needed. If NULL, nothing can be copied */
    uint64_t size;
    uint64_t max_bytes; /* or 0 */
    uint64_t packed;    /* the size of the outermost archives */
    uint64_t unpacked;
    Progress *progress; /* of all the opening */
} Spool;

/* An empty source at the spool's end, for spool_append to fill before the next is begun. */
Source *spool_begin(Spool *spool, const char *name, GError **error);
bool spool_append(Spool *spool, Source *source, const char *bytes, size_t length, GError **error);

/* Each of these returns a new source, or NULL with an error. */
Source *spool_pipe(Spool *spool, const char *name, int fd, GError **error);
Source *spool_decoded(Spool *spool, const Source *source, const char *encoding, GError **error);
