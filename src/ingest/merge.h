/* Joins batches, in the order of their lines, into a log. All that depends on earlier lines happens here: line numbers,
 * runs, and times that lack a date or a zone. So the log is the same however the chunks were shared among threads. */
#pragma once

#include "ingest/sink.h"
#include "ingest/zones.h"
#include "input/inputs.h"

typedef struct Merge Merge;

Merge *merge_new(Log *log, const Inputs *inputs, const Zones *zones);
/* How many bytes all the batches will come from. */
void merge_expect(Merge *merge, uint64_t bytes);
bool merge_batch(Merge *merge, EventBatch *batch, GError **error);
/* After the last batch. `whole` is false if only the starts of the files were read. */
void merge_finish(Merge *merge, bool whole);
/* What the dates so far show about the order of day and month. Threads add to it, one at a time. */
DateEvidence *merge_dates(Merge *merge);
void merge_free(Merge *merge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Merge, merge_free)

/* Adds a REMARK_FORMAT, unless the log has the same already. */
void log_remark_once(Log *log, const char *text);
