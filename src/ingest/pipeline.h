/* Reads a plan's files in chunks on several threads, and merges what they give in order.
 *
 *   tasks:    | a.log 0 | a.log 1 | a.log 2 | b.log, all of it, if its reader is in_order | ...
 *                  ^ merged            ^ next to be taken
 *
 * A thread takes the next task and queues a batch on it for each chunk. Whichever thread finds the oldest batch ready
 * merges it, so none waits for its turn; only the distance between the two marks is bounded. */
#pragma once

#include "ingest/merge.h"
#include "ingest/plan.h"

/* Reads the lines that start in the first `bytes` of each file. */
bool pipeline_run(const Plan *plan, const SinkRules *rules, uint64_t bytes, Merge *merge, GError **error);
