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

/* A lookup waits for memory twice: for the index, then for the value. This starts to fetch the value for an event that
 * comes `soon`, and the index for one that comes `later`. GCC would drop the call if it were not inlined. */
__attribute__((always_inline)) static inline void process_lock_prefetch(const ProcessLockMap *map, uint32_t soon,
                                                                        uint32_t later, size_t size)
{
    const Trace *trace = map->trace;
    __builtin_prefetch(pair_map_place(&map->index, trace_lock(trace, later), trace->process[later]));
    uint32_t index =
        map->index.table ? pair_map_find(&map->index, trace_lock(trace, soon), trace->process[soon]) : NONE;
    if (map->values)
        __builtin_prefetch((const char *)map->values + (index == NONE ? 0 : index) * size);
}

/* process_lock_value for a table of indexes, which are NONE at first. */
static inline uint32_t *process_lock_at(ProcessLockMap *map, uint32_t event)
{
    static const uint32_t blank = NONE;
    return process_lock_value(map, event, &blank, sizeof blank);
}
