/* One value for each process at each lock, made when an event first asks for it. */
#pragma once

#include "base/pair_map.h"
#include "trace/trace.h"

typedef struct ProcessLockMap {
    const Trace *trace;
    PairMap index; /* its count is the number of values */
    void *values;
    uint32_t capacity;
} ProcessLockMap;

static inline ProcessLockMap process_lock_new(const Trace *trace)
{
    ProcessLockMap map = {trace};
    pair_map_init_for_names(&map.index, trace->locks.count, trace->processes.count);
    return map;
}

static inline void process_lock_clear(ProcessLockMap *map)
{
    pair_map_clear(&map->index);
    g_free(map->values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProcessLockMap, process_lock_clear)

/* The value for this process and lock, a copy of `blank` at first. All of a table's values have one size. The
 * address lasts until the next call. */
static inline void *process_lock_value_of(ProcessLockMap *map, uint32_t process, uint32_t lock, const void *blank,
                                          size_t size)
{
    uint32_t known = map->index.count;
    uint32_t index = pair_map_add(&map->index, lock, process);
    if (G_UNLIKELY(index == known)) {
        if (index == map->capacity) {
            map->capacity = MAX(64, 2 * index);
            map->values = column_resize(map->values, map->capacity, size);
        }
        memcpy((char *)map->values + index * size, blank, size);
    }
    return (char *)map->values + index * size;
}

/* The same for the event's process and lock. */
static inline void *process_lock_value(ProcessLockMap *map, uint32_t event, const void *blank, size_t size)
{
    return process_lock_value_of(map, map->trace->process[event], trace_lock(map->trace, event), blank, size);
}

/* process_lock_value for a table of indexes, which are NONE at first. */
static inline uint32_t *process_lock_at(ProcessLockMap *map, uint32_t event)
{
    static const uint32_t blank = NONE;
    return process_lock_value(map, event, &blank, sizeof blank);
}
