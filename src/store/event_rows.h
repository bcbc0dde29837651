/* Fills the table event_rows. */
#pragma once

#include "base/progress.h"
#include "checkers/checker.h"
#include "store/sql.h"

/* `number` counts runs from 1. Progress is counted in events. */
bool event_rows_insert(sqlite3 *db, const Run *run, unsigned number, int64_t first_seq, Progress *progress,
                       GError **error);

/* Appends "name":count to a JSON object that `out` has opened. */
void append_vector_component(GString *out, const char *process, int64_t count);
