/* The lines' text, to and from the table line_blocks. */
#pragma once

#include "store/sql.h"

enum {
    LINES_PER_BLOCK = 32
};

/* The lines of a stretch of events, which another thread reads while the caller inserts their rows. */
typedef struct LineBatch LineBatch;

/* The stretch runs up to `end_seq`, from a seq that starts a block. Until the batch is inserted, the log's lines are
 * its own to read. */
LineBatch *line_batch_start(const Log *log, const int64_t *first_seqs, int64_t seq, int64_t end_seq);
/* Frees the batch. A line that is gone is an error, since a database is kept in place of its logs. */
bool line_batch_insert(LineBatch *batch, sqlite3 *db, GError **error);

/* Replaces `out` with an event's line. `select` is from block_select_new. False if the text is damaged. */
bool line_select(sqlite3_stmt *select, int64_t seq, GString *out);
