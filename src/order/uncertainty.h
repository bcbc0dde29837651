/* What is unsure about one run's log. It is built once, and all the checks share it.
 *
 * This file holds the facts. checkers/doubts.h says what each fact means for a finding or a pass. */
#pragma once

#include <pthread.h>

#include "order/timing.h"
#include "trace/log.h"

typedef struct LineGaps LineGaps;

typedef struct Uncertainty {
    const Order *order;
    Timing *timing;             /* how far the clocks and the order of lines can be trusted */
    bool drafted;               /* the format is a guess */
    bool recorded;              /* the log is a recording, for which there can be no format file */
    bool steps_guessed;         /* it is a draft that may have misread more than its sections and messages */
    unsigned unsure;            /* as in Log */
    const Remark *unread_line;  /* the first line that looks important and gave no event; or NULL */
    const Remark *unread_entry; /* the first line that may be an entry or exit and gave no event; or NULL */
    const Remark *same_name;    /* the first entry that may be another holder's under the holder's name; or NULL */
    const Remark *unsure_hold;  /* the first hold that several logs of one lock do not settle; or NULL */
    const Remark *unsure_day;   /* the first time with no date whose day is a guess; or NULL */
    bool entries_lack_names;    /* requests name several locks, and the entries name none */
    uint32_t *clusters;         /* from find_clusters; NULL unless the scope is a cluster */

    /* Private. `gaps` costs a pass over the trace, so it is worked out when a check first asks. */
    const Log *log;
    pthread_mutex_t mutex;
    LineGaps *gaps;
} Uncertainty;

/* The order and the log must outlive it. `log` is NULL for a trace that was not read from files. */
Uncertainty *uncertainty_new(const Order *order, const Log *log);
void uncertainty_free(Uncertainty *uncertainty);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Uncertainty, uncertainty_free)

/* Any thread may call the functions below. */

/* Which lines may be lost, doubled or late: see order/line_gaps.h. */
const LineGaps *uncertainty_gaps(Uncertainty *uncertainty);
/* The first entry, if no process but that one entered, asked or was refused; else NONE. */
uint32_t lone_contender(const Uncertainty *uncertainty);
/* The first send of a reply or the token to a process that has no lines, and so may have entered unseen; or NONE. Such
 * sends must also name processes that do have lines, or the names may simply be of another kind, such as addresses. */
uint32_t grant_to_silent_process(const Uncertainty *uncertainty);
/* The first line of a section with no start, if its file shows an earlier entry that conflicts with it; or NONE. That
 * entry is stored in `entry`. */
uint32_t unstarted_after_entry(const Uncertainty *uncertainty, uint32_t *entry);
/* The same for a permit whose only line is its exit, if others surely had all the permits at that time. */
uint32_t unstarted_at_full_semaphore(const Uncertainty *uncertainty, uint32_t *entry);
/* The first exit or loss of a hold that a `start` line had ended, if another process entered in between; or NONE. That
 * entry is stored in `entry`. The start may have been that of a task, and not of the process. */
uint32_t end_after_start(const Uncertainty *uncertainty, uint32_t *entry);
/* The first exit that ends a wait with no entry, in a log where only a holder sends a release; or NONE. One alone is
 * taken for a lost line, unless the format is a draft. */
uint32_t release_without_entry(const Uncertainty *uncertainty);
/* Whether the event is an exit that may have taken effect by the time `by`, and been logged after a stall. */
bool may_have_stalled(const Uncertainty *uncertainty, uint32_t event, int64_t by);
/* Whether a guessed day may lie between two events' lines. Any guess may move one file against another. */
bool day_guessed_between(const Uncertainty *uncertainty, uint32_t a, uint32_t b);
/* Whether some sections could meet if a guessed day were another. */
bool day_may_hide_overlap(const Uncertainty *uncertainty);
/* Whether two steps of a lock have different ids beside its name. A section that was entered again may have several. */
bool may_differ_in_id(const Uncertainty *uncertainty, uint32_t a, uint32_t b);
/* Whether two events that use one lock name may be about different locks. */
bool may_be_two_locks(const Uncertainty *uncertainty, uint32_t a, uint32_t b);
