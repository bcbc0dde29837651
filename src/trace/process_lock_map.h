/* One value for each process at each lock, made when an event first asks for it. */
#pragma once

#include "base/pair_map.h"
#include "trace/trace.h"

typedef struct ProcessLockMap {
    const Trace *trace;
    PairMap index; /* its count is the number of values */
    void *values;
    uint32_t capacity;
    uint32_t blanks_to; /* process_lock_places has made the values from the count up to here blank */
} ProcessLockMap;

static inline ProcessLockMap process_lock_new(const Trace *trace)
{
    ProcessLockMap map = {trace};
    pair_map_init_for_names(&map.index, trace->locks.count, trace->processes.count, trace->count);
    return map;
}

static inline void process_lock_clear(ProcessLockMap *map)
{
    pair_map_clear(&map->index);
    g_free(map->values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProcessLockMap, process_lock_clear)

static inline void process_lock_reserve(ProcessLockMap *map, uint32_t count, size_t size)
{
    if (G_LIKELY(count <= map->capacity))
        return;
    map->capacity = MAX(count, 2 * map->capacity);
    map->values = column_resize(map->values, map->capacity, size);
}

/* The value for this process and lock, a copy of `blank` at first. All of a table's values have one size. The
 * address lasts until the next call. */
static inline void *process_lock_value_of(ProcessLockMap *map, uint32_t process, uint32_t lock, const void *blank,
                                          size_t size)
{
    uint32_t known = map->index.count;
    uint32_t index = pair_map_add(&map->index, lock, process);
    if (G_UNLIKELY(index == known)) {
        process_lock_reserve(map, index + 1, size);
        memcpy((char *)map->values + index * size, blank, size);
    }
    return (char *)map->values + index * size;
}

/* The same for the event's process and lock. */
static inline void *process_lock_value(ProcessLockMap *map, uint32_t event, const void *blank, size_t size)
{
    return process_lock_value_of(map, map->trace->process[event], trace_lock(map->trace, event), blank, size);
}

enum {
    PROCESS_LOCK_BLOCK = 128 /* events: a good number for process_lock_places */
};

/* Finds the place in `values` of each event's value, or NONE for an event that is no step of a lock, and starts to
 * fetch the values. Lookups wait for memory, and these do not wait for each other or for what is done with their
 * results. */
__attribute__((always_inline)) static inline void process_lock_places(ProcessLockMap *map, const uint32_t *events,
                                                                      unsigned count, const void *blank, size_t size,
                                                                      uint32_t *places)
{
    const Trace *trace = map->trace;
    for (unsigned i = 0; map->index.hashed && i < count; i++)
        pair_map_prefetch(&map->index, trace_lock(trace, events[i]), trace->process[events[i]]);
    process_lock_reserve(map, map->index.count + count, size);
    for (map->blanks_to = MAX(map->blanks_to, map->index.count); map->blanks_to < map->index.count + count;
         map->blanks_to++)
        memcpy((char *)map->values + map->blanks_to * size, blank, size);
    for (unsigned i = 0; i < count; i++) {
        uint32_t event = events[i];
        places[i] = NONE;
        if (trace->kind[event] > EVENT_LOSE)
            continue;
        places[i] = pair_map_add(&map->index, trace_lock(trace, event), trace->process[event]);
        __builtin_prefetch((char *)map->values + places[i] * size);
    }
}

/* process_lock_value for a table of indexes, which are NONE at first. */
static inline uint32_t *process_lock_at(ProcessLockMap *map, uint32_t event)
{
    static const uint32_t blank = NONE;
    return process_lock_value(map, event, &blank, sizeof blank);
}
