/* A whole log, less its lines' text, to and from the table `snapshot`. */
#pragma once

#include "store/sql.h"

bool snapshot_write(sqlite3 *db, const Log *log, GError **error);

/* NULL if it is damaged. The log has no LineReader yet, and its locations' offsets are seqs. Its options are those
 * given, then those that were saved. */
Log *snapshot_read(sqlite3 *db, uint64_t file_size, const Options *options);
