/* One name in several files is one process if the files follow each other, as those of a rotation do, or if one repeats
 * the other's lines. If they take the same lock in turns or at once, they are different processes. */
#include "ingest/holders.h"

#include "base/sort.h"
#include "trace/each.h"

#define ENDS_OF_HOLDS (KIND_BIT(EVENT_ENTER) | KIND_BIT(EVENT_EXIT))

typedef enum Separation {
    SEPARATE_NOTHING,
    SEPARATE_STREAMS, /* the files of one rotation stay together */
    SEPARATE_SOURCES,
} Separation;

/* A process's entries so far. */
typedef struct EntriesSeen {
    uint32_t source;                                /* plus one */
    int64_t first, last, first_before, last_before; /* the range of their times in that source, and in earlier ones */
} EntriesSeen;

/* What the entries and exits of one name at one lock show, when they are put in order of time. */
typedef struct Interleaving {
    Separation separation;
    uint32_t entries;
    uint32_t overlaps, first_overlap; /* entries that follow an entry in another file */
} Interleaving;

static uint32_t source_of(const Trace *trace, uint32_t event)
{
    return trace_location(trace, event).source;
}

/* By process: whether the times of its entries and exits in one file reach into those of the files before. */
static bool *find_suspects(const Holders *holders)
{
    const Trace *trace = holders->trace;
    g_autofree EntriesSeen *all = g_new0(EntriesSeen, trace->processes.count);
    bool *suspects = NULL;
    uint32_t event, span = 0;
    FOR_EACH_OF_KINDS (event, trace, ENDS_OF_HOLDS) {
        while (event >= trace_span_end(trace, span))
            span++;
        uint32_t source = g_array_index(trace->spans, SourceSpan, span).source;
        int64_t time = trace->time[event];
        EntriesSeen *seen = &all[trace->process[event]];
        if (time == NO_VALUE || holders->naming[source] & PROCESS_FROM_READER)
            continue;
        if (!seen->source)
            *seen = (EntriesSeen){source + 1, time, time, INT64_MAX, INT64_MIN};
        else if (seen->source != source + 1)
            *seen = (EntriesSeen){source + 1, time, time, MIN(seen->first, seen->first_before),
                                  MAX(seen->last, seen->last_before)};
        seen->first = MIN(seen->first, time);
        seen->last = MAX(seen->last, time);
        if (G_UNLIKELY(seen->first < seen->last_before && seen->last > seen->first_before)) {
            suspects = suspects ? suspects : g_new0(bool, trace->processes.count);
            suspects[trace->process[event]] = true;
        }
    }
    return suspects;
}

/* How many of the first events have the same time, and are the same lines in each of several files; else 0. */
static uint32_t count_repeated(const Trace *trace, const uint32_t *events, uint32_t count)
{
    uint32_t same_time = 1, in_first = 1;
    for (; same_time < count && trace->time[events[same_time]] == trace->time[events[0]]; same_time++)
        in_first += source_of(trace, events[same_time]) == source_of(trace, events[0]);
    for (uint32_t i = in_first; i < same_time; i++)
        if (trace->kind[events[i]] != trace->kind[events[i % in_first]])
            return 0;
    return same_time > in_first && same_time % in_first == 0 ? same_time : 0;
}

/* `left` has, by source, the `group` in which the events last moved from it to another. */
static Interleaving find_interleaving(const Holders *holders, const uint32_t *events, uint32_t count, uint32_t *left,
                                      uint32_t group)
{
    const Trace *trace = holders->trace;
    Interleaving found = {.first_overlap = NONE};
    uint32_t previous = NONE;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t event = events[i];
        bool new_time = !i || trace->time[event] != trace->time[events[i - 1]];
        uint32_t repeated = new_time ? count_repeated(trace, events + i, count - i) : 0;
        if (repeated) {
            i += repeated - 1;
            previous = NONE; /* the lines before and after those of both files are not neighbours */
            continue;
        }
        found.entries += trace->kind[event] == EVENT_ENTER;
        uint32_t to = source_of(trace, event), from = previous == NONE ? to : source_of(trace, previous);
        bool same_kind = from != to && trace->kind[event] == trace->kind[previous];
        if (same_kind && trace->kind[event] == EVENT_ENTER && !found.overlaps++)
            found.first_overlap = event;
        if (from != to && (left[to] == group || same_kind)) {
            bool one_stream =
                g_str_equal(inputs_source(holders->inputs, from)->stream, inputs_source(holders->inputs, to)->stream);
            found.separation = MAX(found.separation, one_stream ? SEPARATE_SOURCES : SEPARATE_STREAMS);
        }
        if (from != to)
            left[from] = group;
        previous = event;
    }
    return found;
}

/* Whether each of the files has entries. If not, one logs the entries and another the exits. */
static bool enters_in_several(const Trace *trace, const uint32_t *events, uint32_t count)
{
    uint32_t first = NONE;
    for (uint32_t i = 0; i < count; i++) {
        if (trace->kind[events[i]] != EVENT_ENTER)
            continue;
        if (first != NONE && first != source_of(trace, events[i]))
            return true;
        first = source_of(trace, events[i]);
    }
    return false;
}

static Separation judge(Holders *holders, const uint32_t *events, Interleaving found)
{
    /* If nearly every hold is in two files, these may be two views of one holder, such as a client's and a server's. */
    bool mirrored = found.overlaps && 5 * (uint64_t)found.overlaps >= 2 * (uint64_t)found.entries;
    if (!mirrored && holders_may_rename(holders, holders->trace->process[events[0]]))
        return found.separation;
    if (found.overlaps)
        holders_doubt(holders, found.first_overlap, "enters again", "its earlier entry is in another file");
    return SEPARATE_NOTHING;
}

/* The suspects' entries and exits: by process and lock, and then by time. `groups` gets the same number for those of
 * one process at one lock. */
static GArray *sorted_events(const Trace *trace, const bool *suspects, int64_t *groups)
{
    GArray *events = g_array_new(false, false, sizeof(uint32_t));
    uint32_t event;
    FOR_EACH_OF_KINDS (event, trace, ENDS_OF_HOLDS) {
        if (!suspects[trace->process[event]] || trace->time[event] == NO_VALUE)
            continue;
        groups[event] = (int64_t)trace->process[event] << 32 | trace_lock(trace, event);
        g_array_append_val(events, event);
    }
    sort_by_key((uint32_t *)events->data, events->len, trace->time);
    sort_by_key((uint32_t *)events->data, events->len, groups);
    return events;
}

static void rename_by_file(Holders *holders, const Separation *separations)
{
    Trace *trace = holders->trace;
    for (uint32_t event = 0; event < trace->count; event++) {
        uint32_t process = trace->process[event];
        if (!separations[process])
            continue;
        const Source *source = inputs_source(holders->inputs, source_of(trace, event));
        trace->process[event] =
            holders_name(holders, separations[process] == SEPARATE_STREAMS ? source->process : source->name,
                         names_get(&trace->processes, process));
    }
}

void holders_separate_files(Holders *holders)
{
    const Trace *trace = holders->trace;
    g_autofree bool *suspects =
        trace->spans->len > 1 && trace_time_falls(trace, 0, trace->count) ? find_suspects(holders) : NULL;
    if (!suspects)
        return;
    g_autofree int64_t *groups = g_new(int64_t, trace->count);
    g_autoptr(GArray) sorted = sorted_events(trace, suspects, groups);
    g_autofree uint32_t *left = indexes_new(holders->inputs->sources->len);
    g_autofree Separation *separations = g_new0(Separation, trace->processes.count);
    for (uint32_t start = 0, count; start < sorted->len; start += count) {
        const uint32_t *events = &g_array_index(sorted, uint32_t, start);
        for (count = 1; start + count < sorted->len && groups[events[count]] == groups[events[0]];)
            count++;
        if (!enters_in_several(trace, events, count))
            continue;
        Separation *known = &separations[trace->process[events[0]]];
        Separation needed = judge(holders, events, find_interleaving(holders, events, count, left, start));
        *known = MAX(*known, needed);
    }
    rename_by_file(holders, separations);
}
