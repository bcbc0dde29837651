/* A loop over the events of some kinds. Sends and receives come in no order that a processor can predict, so testing
 * each event's kind would cost more than most passes' own work; this finds them 64 at a time. */
#pragma once

#include "base/scan.h"
#include "trace/trace.h"

#define KIND_BIT(kind) (1U << (kind))

typedef struct KindCursor {
    unsigned kinds; /* those wanted that the trace has */
    uint32_t next;  /* the first event after the block */
    uint64_t found; /* a bit for each of the block's events that is still to come */
} KindCursor;

static inline KindCursor first_of_kinds(const Trace *trace, unsigned kinds)
{
    kinds &= KIND_BIT(EVENT_KINDS) - 1;
    for (int kind = 0; kind < EVENT_KINDS; kind++)
        kinds &= trace->kind_count[kind] ? ~0U : ~KIND_BIT(kind);
    return (KindCursor){kinds, kinds ? 0 : trace->count};
}

/* NONE after the last. */
static inline uint32_t next_of_kinds(KindCursor *cursor, const Trace *trace)
{
    const char *column = (const char *)trace->kind;
    for (; !cursor->found; cursor->next += 64) {
        if (cursor->next >= trace->count)
            return NONE;
        for (unsigned left = cursor->kinds; left; left &= left - 1)
            cursor->found |= scan_marks(column + cursor->next, column + trace->count, (char)__builtin_ctz(left));
    }
    uint32_t event = cursor->next - 64 + __builtin_ctzll(cursor->found);
    cursor->found &= cursor->found - 1;
    return event;
}

/* Sets `event`, which the caller declares, to each in turn whose KIND_BIT is among `kinds`. */
#define FOR_EACH_OF_KINDS(event, trace, kinds) \
    for (KindCursor kind_cursor = first_of_kinds(trace, kinds); ((event) = next_of_kinds(&kind_cursor, trace)) != NONE;)

/* Puts up to `most` of the next events in `events`, and returns how many. */
static inline unsigned take_of_kinds(KindCursor *cursor, const Trace *trace, uint32_t *events, unsigned most)
{
    KindCursor own = *cursor; /* the compiler can keep this one in registers */
    unsigned count = 0;
    while (count < most && (events[count] = next_of_kinds(&own, trace)) != NONE)
        count++;
    *cursor = own;
    return count;
}
