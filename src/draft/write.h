/* A reading as a format file, and as sentences for a report. */
#pragma once

#include "draft/reading.h"

/* With no cues, the file has the commonest shapes as rules to fill in. */
char *reading_format(const Reading *reading);
/* Adds what the report should say: the shapes taken for entering and leaving, or why there are none. */
void reading_remarks(const Reading *reading, GPtrArray *remarks);
/* Why the exits are left out. */
const char *doubt_text(Doubt doubt);
/* The shape's first line, shortened and safe to show. */
char *shape_example(const Corpus *corpus, const Shape *shape);
