/* An event's author is all that its line says about who wrote it, besides the process's name. It is kept as one of the
 * trace's words, and only for the steps of a lock: from EVENT_REQUEST to EVENT_LOSE. */
#pragma once

#include "trace/trace.h"

/* From the widest to the narrowest. */
typedef enum AuthorPart {
    AUTHOR_HOST,
    AUTHOR_PID,
    AUTHOR_THREAD,
    AUTHOR_REQUEST,
    AUTHOR_PREFIX, /* text that stands before the line's record, and whose meaning is not known */
    AUTHOR_PARTS,
} AuthorPart;

/* A part that the line does not give is empty. */
typedef struct Author {
    Text parts[AUTHOR_PARTS];
} Author;

/* The word for an event's `author`. It is kept in `buffer`. */
Text author_spell(const Author *author, GString *buffer);
/* The parts point into the word. */
Author author_from_word(const char *word);
Author author_of(const Trace *trace, uint32_t event);
