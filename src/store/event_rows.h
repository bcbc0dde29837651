/* Fills event_rows and the tables that it points to. */
#pragma once

#include "checkers/analysis.h"
#include "store/sql.h"

typedef struct EventRows EventRows;

EventRows *event_rows_new(sqlite3 *db, const Analysis *analysis, const int64_t *first_seqs);
/* Inserts the events that come before `end_seq` and are not in yet. */
bool event_rows_insert(EventRows *rows, int64_t end_seq, GError **error);
/* Inserts the names that the events use. */
bool event_rows_finish(EventRows *rows, GError **error);
/* The unnamed lock counts as one. */
uint32_t event_rows_lock_count(const EventRows *rows);
void event_rows_free(EventRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventRows, event_rows_free)

/* Appends "name":count to a JSON object that `out` has opened. */
void append_vector_component(GString *out, const char *process, int64_t count);
