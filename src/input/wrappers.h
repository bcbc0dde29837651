/* What Docker, kubectl, Compose, mpirun, syslog and journalctl put around a program's lines. */
#pragma once

#include "input/line.h"
#include "input/pairs.h"
#include "input/pattern_syntax.h"

typedef struct Wrapper Wrapper;

/* The wrapper that most of a source's first lines have, or NULL. `ruled_out` starts at 0, and gets a bit for each
 * wrapper that more lines could not bring back. Those are not tried again. */
const Wrapper *wrapper_detect(const Line *lines, unsigned count, uint32_t *ruled_out);
bool wrappers_all_ruled_out(uint32_t ruled_out);

typedef enum Unwrapped {
    UNWRAPPED_NOT,
    UNWRAPPED_CUT,     /* the text is a part of what it was */
    UNWRAPPED_DECODED, /* the text is new, and may need cleaning */
} Unwrapped;

/* One thread's buffers for removing wrappers. Starts zeroed. */
typedef struct Unwrapper {
    Envelope envelope;
    char time[32];
    GString *bytes;
    Match match;
    Pairs pairs;
} Unwrapper;

void unwrapper_clear(Unwrapper *unwrapper);
/* Removes the wrapper from the line, and gives the line an envelope that lasts until the next call. */
Unwrapped wrapper_remove(const Wrapper *wrapper, Unwrapper *unwrapper, Line *line);

/* The wrapper is taken off in the same way from any two lines that differ in nothing but this. */
Ignored wrapper_ignores(const Wrapper *wrapper);
/* Where a part of a line's text or envelope stands in `raw`, the line as it is in the file. NULL if the line was
 * cleaned, or if that part has an escape there. */
const char *wrapper_locate(Text raw, Text text, Text part);
