/* What the search has chosen: which shapes are events, and how sure it is. */
#pragma once

#include "draft/search/candidates.h"
#include "trace/options.h"

/* Why an overlap of the sections found might be the draft's fault and not the program's. */
typedef enum DraftDoubt {
    DRAFT_SURE,
    UNSURE_OF_WORDS,    /* the words do not plainly say entering and leaving */
    UNSURE_OF_BOUNDS,   /* other lines inside the sections might be their true start or end */
    UNSURE_OF_TIMES,    /* the entries' times are less exact than the exits' */
    UNSURE_OF_CLOCKS,   /* they overlap only by the clocks of different processes, and their grants do not */
    UNSURE_OF_LOCK,     /* they might be of different locks */
    UNSURE_OF_MODE,     /* the lock might be one that several can hold */
    UNSURE_OF_RELEASES, /* a coordinator might print each release after the grant that follows it */
} DraftDoubt;

#define LONG_PAUSE (120 * SECOND)

/* Another name of a process, such as its port. Both are terms. */
typedef struct ProcessAlias {
    uint32_t alias, process;
} ProcessAlias;

typedef struct Draft {
    Corpus *corpus;
    const Options *options;
    bool needs_words; /* the sample is so large that some lines would alternate by chance */

    GArray *rules;         /* CandidateRule; the first is the main entry, or the request if nobody enters */
    GArray *unread;        /* CandidateRule: lines that may be entries or exits, but are too uncertain to use */
    GPtrArray *explained;  /* LineShape: lines that sound like entries, and are shown to be none or to repeat one */
    GArray *aliases;       /* ProcessAlias */
    bool by_behaviour;     /* no word suggests the entry or the exit */
    bool at_coordinator;   /* the entries and exits are the grants and releases in a coordinator's log */
    bool has_coordinator;  /* one process grants, whether or not its lines are read as the sections */
    bool file_in_name;     /* one name in two files is two processes */
    CandidateRule heading; /* a line that names the process of those below it; its shape may be NULL */
    const LineShape *run_start;
    bool jumps_start_runs; /* no line marks a restart, but the time jumps by LONG_PAUSE at each */
    bool each_starts;      /* every process prints that line, so only one that repeats starts a run */

    DraftDoubt doubt;
    const LineShape *unread_message; /* the commonest line that may be a message, and is not read; or NULL */
    const char *unsure_of_counts;    /* why no finding that rests on messages may fail the run; or NULL */
    const char *unsure_of_steps;     /* why no finding but an overlap may fail the run; or NULL */
} Draft;

static inline DraftSections draft_sections(const Draft *draft)
{
    return sections_of(draft->corpus, draft->rules);
}

static inline bool draft_reads_messages(const Draft *draft)
{
    for (unsigned i = 0; i < draft->rules->len; i++)
        if (rule_at(draft->rules, i)->event == EVENT_SEND || rule_at(draft->rules, i)->event == EVENT_RECEIVE)
            return true;
    return false;
}

/* These keep the first reason. */
static inline void draft_doubt_counts(Draft *draft, const char *reason)
{
    draft->unsure_of_counts = draft->unsure_of_counts ? draft->unsure_of_counts : reason;
}

static inline void draft_doubt_steps(Draft *draft, const char *reason)
{
    draft->unsure_of_steps = draft->unsure_of_steps ? draft->unsure_of_steps : reason;
}
