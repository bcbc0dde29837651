/* Copies what cannot be read in place (pipes, archives, other encodings) to the inputs' temporary file. Nothing is
 * ever written under a name that an archive chose. */
#pragma once

#include "input/inputs.h"

typedef struct Spool {
    Inputs *inputs;
    uint64_t size;
    uint64_t max_bytes; /* or 0 */
    uint64_t packed;    /* the size of the outermost archives */
    uint64_t unpacked;
} Spool;

typedef enum Packing {
    PACKING_NONE,
    PACKING_COMPRESSED,
    PACKING_ARCHIVE,
} Packing;

/* By the magic numbers in a file's first 512 bytes. */
Packing packing_of(Text head);

/* Each of these returns a new source, or NULL with an error. */
Source *spool_pipe(Spool *spool, const char *name, int fd, GError **error);
Source *spool_decoded(Spool *spool, const Source *source, const char *encoding, GError **error);

/* Adds a source to `members` for each regular file of an archive, or for the content of a compressed file. */
bool spool_unpacked(Spool *spool, const Source *source, Packing packing, GPtrArray *members, GError **error);
