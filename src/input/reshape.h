/* Text that is not one record a line, copied to the spool so that it is. Line numbers stay those of the original. */
#pragma once

#include "input/spool.h"

/* Whether a file that starts so ends its lines with CR alone, or is JSON with its objects indented or in an array. */
bool needs_reshaping(Text head);
Source *reshape(Spool *spool, const Source *source, Text head, GError **error);
