/* What can be settled about a trace only when all its events are in. */
#include "base/once.h"
#include "base/sort.h"
#include "trace/merge_by_time.h"

/* Turns ranks by process into processes by rank, and the other way round. */
static uint32_t *inverse_of(const uint32_t *indexes, uint32_t count)
{
    uint32_t *inverse = indexes_new(count);
    for (uint32_t i = 0; i < count; i++)
        inverse[indexes[i]] = i;
    return inverse;
}

static uint32_t *rank_processes(const Trace *trace)
{
    uint32_t count = trace->processes.count;
    g_autofree uint32_t *by_name = indexes_new(count);
    for (uint32_t process = 0; process < count; process++)
        by_name[process] = process;
    g_qsort_with_data(by_name, (int)count, sizeof *by_name, compare_name_ids, (void *)&trace->processes);
    return inverse_of(by_name, count);
}

/* They are made on first use: a service may have a process for each request, and few checks need their order. */
const uint32_t *trace_name_ranks(const Trace *trace)
{
    ONCE(((Trace *)trace)->name_ranks, rank_processes(trace));
    return trace->name_ranks;
}

/* A vector written as a plain list has its components in the order of the processes' names. */
static void place_components(Trace *trace)
{
    g_autofree uint32_t *by_name =
        trace->lists->len ? inverse_of(trace_name_ranks(trace), trace->processes.count) : NULL;
    for (uint32_t list = 0; by_name && list < trace->lists->len;) {
        ListItem *header = &g_array_index(trace->lists, ListItem, list), *items = header + 1;
        for (uint32_t i = 0; i < header->count && i < trace->processes.count; i++)
            if (items[i].process == NONE)
                items[i].process = by_name[i];
        list += 1 + (uint32_t)header->count;
    }
}

static bool unnamed_lock_is_used(const Trace *trace)
{
    uint8_t uses = trace->count && trace->locks.count == 1;
    for (uint32_t e = 0; e < trace->count; e++)
        uses |= (trace_lock(trace, e) == 0) & (trace->kind[e] <= EVENT_LOSE);
    return uses;
}

/* A line that names no lock means the only one. */
static void settle_locks(Trace *trace)
{
    if (trace->locks.count == 2) {
        Names only = {0};
        names_intern(&only, trace->locks.texts[1]);
        names_clear(&trace->locks);
        trace->locks = only;
        g_clear_pointer(&trace->lock, g_free);
    }
    trace->locks_in_use = trace->locks.count - !unnamed_lock_is_used(trace);
}

void trace_finish(Trace *trace)
{
    trace_merge_by_time(trace);
    g_clear_pointer(&trace->name_ranks, g_free);
    place_components(trace);
    settle_locks(trace);
}
