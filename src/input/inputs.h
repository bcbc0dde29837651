/* Turns paths into sources: walks folders, unpacks archives, skips what is no log, and puts rotated files in order. */
#pragma once

#include "input/source.h"

typedef struct InputSettings {
    const char *encoding;      /* or NULL for UTF-8 */
    const GPtrArray *excludes; /* globs, or NULL */
    bool confined;             /* follow no link out of the paths given, and read no pipe or device */
    uint64_t max_bytes;        /* of text in all, or 0 */
    unsigned jobs;             /* threads that may be used; 0 is like 1 */
} InputSettings;

typedef struct SkippedFile {
    char *name;
    const char *reason;
} SkippedFile;

typedef struct Inputs {
    GPtrArray *sources;  /* Source; the files of a rotation are adjacent, oldest first */
    GArray *passed_over; /* SkippedFile */
    Source *format_file; /* the outermost format.yaml in a folder or archive, or NULL */
    int spool;           /* a nameless temporary file that holds pipes and whatever was unpacked or decoded, or -1 */
} Inputs;

Inputs *inputs_new(void);
/* `paths` ends with NULL, and "-" is standard input. */
Inputs *inputs_open(const char *const *paths, const InputSettings *rules, GError **error);
Inputs *inputs_from_text(const char *name, const char *text);
Inputs *inputs_ref(Inputs *inputs);
void inputs_unref(Inputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inputs, inputs_unref)

static inline Source *inputs_source(const Inputs *inputs, unsigned index)
{
    return g_ptr_array_index(inputs->sources, index);
}

/* False for a later file of a rotation. */
static inline bool inputs_begins_stream(const Inputs *inputs, unsigned index)
{
    return !index || !g_str_equal(inputs_source(inputs, index - 1)->stream, inputs_source(inputs, index)->stream);
}

/* The bytes of all the sources. */
static inline uint64_t inputs_size(const Inputs *inputs)
{
    uint64_t bytes = 0;
    for (unsigned i = 0; i < inputs->sources->len; i++)
        bytes += inputs_source(inputs, i)->size;
    return bytes;
}
