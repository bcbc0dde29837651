/* Who holds and who awaits each lock, as the run is stepped through in causal order. */
#pragma once

#include "order/timing.h"

/* By section: the event that ends it or shows it to be over, or NONE. The caller frees them. */
uint32_t *sections_over_at(const Order *order);

/* Section indexes, in order: the sections that nothing in the log ends, and that no later entry shows to be over. */
GArray *sections_still_held(const Order *order);

/* The time from one event to another, or NO_VALUE if either is NONE or has no time. */
static inline int64_t time_between(const Trace *trace, uint32_t from, uint32_t to)
{
    if (from == NONE || to == NONE || trace_time(trace, from) == NO_VALUE || trace_time(trace, to) == NO_VALUE)
        return NO_VALUE;
    return trace->time[to] - trace->time[from];
}

/* The events with the earliest and the latest time, which are as far as the log is known to reach; NONE with no times.
 */
uint32_t earliest_event(const Trace *trace);
uint32_t latest_event(const Trace *trace);

/* The last event at which the log shows the request still waiting: the line that ends the wait, or else the last of
 * its file. NONE if it ended at an unknown time, by an entry with no line or by a restart. */
uint32_t wait_known_until(const Trace *trace, const Wait *wait);

/* Whether the log that holds `line` surely goes on until `event`, so that its silence until then means something. */
bool log_reaches(const Order *order, const Timing *timing, uint32_t line, uint32_t event);

/* One process's hold on a lock, or its wait for one. */
typedef struct Claim {
    uint32_t event;   /* the enter, or the request */
    uint32_t end;     /* the event that ends it, or NONE */
    uint32_t section; /* its section, or the one that the wait leads to; NONE for a wait that leads to none */
} Claim;

typedef enum ClaimKind {
    CLAIM_HOLD,
    CLAIM_WAIT,
    CLAIM_KINDS,
} ClaimKind;

typedef struct Occupancy Occupancy;

/* Stands before the first event. A section with no logged end is kept until the entry that shows it to be over, so
 * past its `held_until` it is only possibly held. */
Occupancy *occupancy_new(const Order *order);
void occupancy_free(Occupancy *occupancy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Occupancy, occupancy_free)

/* Moves on to just before the event at this position. It never moves back. */
void occupancy_advance(Occupancy *occupancy, uint32_t position);

/* Every claim of the run, wherever the occupancy stands, by an index from 0; NULL past the last. */
const Claim *occupancy_claim(const Occupancy *occupancy, uint32_t index, ClaimKind *kind);

/* A lock's holds or waits, oldest first; NULL past the last. */
const Claim *occupancy_first(const Occupancy *occupancy, ClaimKind kind, uint32_t lock);
const Claim *occupancy_next(const Occupancy *occupancy, const Claim *claim);

/* The wait that the process is in, the latest if it has several; or NULL. */
const Claim *occupancy_wait_of(const Occupancy *occupancy, uint32_t process);
/* How many locks the process holds, or waits for. */
uint32_t occupancy_count(const Occupancy *occupancy, ClaimKind kind, uint32_t process);
