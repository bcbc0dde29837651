/* The table event_rows and its indexes. */
#pragma once

#include "checkers/analysis.h"
#include "store/btree.h"

/* A line that is gone is an error, since a database is kept in place of its logs. */
bool event_rows_write(PageFile *file, const Analysis *analysis, GError **error);

void event_indexes_write(PageFile *file, const Log *log);

/* Appends "name":count to a JSON object that `out` has opened. */
void append_vector_component(GString *out, const char *process, int64_t count);
