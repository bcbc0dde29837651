/* One value for each process at each lock. */
#pragma once

#include "base/pair_map.h"
#include "trace/trace.h"

typedef struct Seats {
    const Trace *trace;
    PairMap index;
    GArray *values;
} Seats;

static inline Seats seats_new(const Trace *trace)
{
    Seats seats = {trace, .values = g_array_new(false, false, sizeof(uint32_t))};
    pair_map_init(&seats.index, trace->locks.count, trace->processes.count);
    return seats;
}

static inline void seats_clear(Seats *seats)
{
    pair_map_clear(&seats->index);
    g_array_unref(seats->values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Seats, seats_clear)

/* The value for the event's process and lock, NONE at first. The address lasts until the next call. */
static inline uint32_t *seats_at(Seats *seats, uint32_t event)
{
    uint32_t index = pair_map_add(&seats->index, trace_lock(seats->trace, event), seats->trace->process[event]);
    if (index == seats->values->len)
        *array_push(seats->values, uint32_t) = NONE;
    return &g_array_index(seats->values, uint32_t, index);
}
