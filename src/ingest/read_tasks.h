/* Shares out the reading of the files. A task is a chunk of a large file, or several small files, or else a whole file
 * with its rotation, if that must be read in order. */
#pragma once

#include "ingest/plan.h"
#include "input/limits.h"

#define CHUNK_BYTES (1024 * KIB)

typedef struct ReadTask {
    uint32_t source, last_source; /* they have one reader */
    uint64_t from, to;            /* in bytes; `to` applies to each of the sources */
    uint64_t bytes;               /* in all */
    bool in_order;                /* one state of the reader sees all its lines */
} ReadTask;

/* An array of ReadTask, for the first `bytes` of each file. */
GArray *read_tasks_new(const ReadPlan *plan, uint64_t bytes, bool all_in_order);
