/* CSV that is safe to open in a spreadsheet. */
#pragma once

#include <stdio.h>

#include "base/base.h"

/* Writes one printable cell, with no comma after it, quoted if need be. Text that a spreadsheet would take for a
 * formula gets an apostrophe in front; a plain number does not. */
void csv_cell_write(FILE *stream, const char *text);
