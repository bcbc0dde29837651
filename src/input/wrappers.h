/* What Docker, kubectl, Compose, mpirun, syslog and journalctl put around a program's lines. */
#pragma once

#include "input/lines.h"

/* The wrapper that most of the sample's lines have, or NULL. */
const Wrapper *wrapper_detect(const Sample *sample);

typedef enum Unwrapped {
    UNWRAPPED_NOT,
    UNWRAPPED_CUT,     /* the text is a part of what it was */
    UNWRAPPED_DECODED, /* the text is new, and may need cleaning */
} Unwrapped;

/* Takes the window's wrapper off the line, and gives the line its envelope. */
Unwrapped wrapper_remove(Lines *lines, Line *line);
