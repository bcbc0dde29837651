/* Decides from each file's first lines how it is to be read. */
#pragma once

#include "ingest/sink.h"
#include "input/inputs.h"

typedef struct FilePlan {
    const Reader *reader; /* NULL while none is known */
    void *survey;
    unsigned judged;     /* lines of its start that no reader knew */
    bool tells_of_entry; /* one of those lines does; found only among many files */
    bool ignored;
    char *host; /* the only one that its wrapper names, "" if there are several, or NULL */
    bool pids_interleave;
    _Atomic bool may_state_deadlock; /* set while it is read */
    GError *error;
} FilePlan;

typedef struct ReadPlan {
    Inputs *inputs;
    FilePlan *files; /* by source */
    unsigned jobs;
    bool detected;     /* every built-in reader has been tried on every file */
    bool keeps_tokens; /* as in SinkSettings */
    bool drafted;      /* the format is a guess */
} ReadPlan;

ReadPlan *plan_new(Inputs *inputs, unsigned jobs);
void plan_free(ReadPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReadPlan, plan_free)

/* Finds each source's wrapper, and gives it the first of `candidates` (a list that ends with NULL) that detects it.
 * With no list, every built-in reader is a candidate; with one, a file that none detects gets the first. */
bool plan_detect(ReadPlan *plan, const Reader *const *candidates, GError **error);
/* Searches the whole of each file that has no reader, for lines that a built-in format file detects. */
bool plan_search(ReadPlan *plan, GError **error);
/* Gives this reader to the files that have none. */
bool plan_assign(ReadPlan *plan, const Reader *reader, GError **error);
/* Lets each file's survey learn from those of the others. Call it once every file has a reader. */
void plan_share_surveys(const ReadPlan *plan);
/* The reader of the largest file that has one; else NULL. */
const Reader *plan_main_reader(const ReadPlan *plan);
/* Whether every file has a reader. */
bool plan_is_complete(const ReadPlan *plan);
Naming plan_naming(const ReadPlan *plan);
