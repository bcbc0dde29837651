/* A process's lines may lie in several files that are not in order: a rotation that counts upwards, or one file for its
 * messages and one for its sections. The files are then merged by time. Files that overlap in time and hold the
 * same kinds of line are left as they are, since they are copies: ingest/holders.h has given different
 * processes different names. */
#include "trace/merge_by_time.h"

#include "base/sort.h"
#include "trace/each.h"

/* A process's lines in one file. */
typedef struct ProcessInFile {
    int64_t first, last;
    uint32_t kinds; /* KIND_BITs; 0 if the process has no such lines */
    uint32_t source;
} ProcessInFile;

static bool out_of_order(const ProcessInFile *earlier, const ProcessInFile *later)
{
    if (!earlier->kinds || !later->kinds || later->first >= earlier->last)
        return false;
    return later->last <= earlier->first || !(earlier->kinds & later->kinds);
}

static bool needs_merging(const Trace *trace)
{
    g_autofree ProcessInFile *current = g_new0(ProcessInFile, trace->processes.count),
                             *previous = g_new0(ProcessInFile, trace->processes.count);
    for (guint i = 0; i < trace->spans->len; i++) {
        const SourceSpan *span = &g_array_index(trace->spans, SourceSpan, i);
        for (uint32_t e = span->first, end = trace_span_end(trace, i); e < end; e++) {
            ProcessInFile *lines = &current[trace->process[e]];
            if (trace->time[e] == NO_VALUE)
                continue;
            if (!lines->kinds || lines->source != span->source) {
                if (out_of_order(&previous[trace->process[e]], lines))
                    return true;
                previous[trace->process[e]] = *lines;
                *lines = (ProcessInFile){.first = trace->time[e], .source = span->source};
            }
            lines->last = trace->time[e];
            lines->kinds |= KIND_BIT(trace->kind[e]);
        }
    }
    for (uint32_t process = 0; process < trace->processes.count; process++)
        if (out_of_order(&previous[process], &current[process]))
            return true;
    return false;
}

/* The events by time, which for this purpose never goes back within a file. */
static uint32_t *merged_order(const Trace *trace)
{
    g_autofree int64_t *keys = g_new(int64_t, trace->count);
    uint32_t *events = g_new(uint32_t, trace->count);
    g_autoptr(GArray) latest = g_array_new(FALSE, FALSE, sizeof(int64_t)); /* by source */
    for (guint i = 0; i < trace->spans->len; i++) {
        const SourceSpan *span = &g_array_index(trace->spans, SourceSpan, i);
        while (latest->len <= span->source)
            *array_push(latest, int64_t) = NO_VALUE;
        int64_t *key = &g_array_index(latest, int64_t, span->source);
        for (uint32_t e = span->first, end = trace_span_end(trace, i); e < end; e++) {
            keys[e] = *key = MAX(*key, trace->time[e]);
            events[e] = e;
        }
    }
    sort_by_key(events, trace->count, keys);
    return events;
}

void trace_merge_by_time(Trace *trace)
{
    if (trace->spans->len < 2 || !trace_time_falls(trace, 0, trace->count) || !needs_merging(trace))
        return;
    g_autofree uint32_t *events = merged_order(trace);
    g_autoptr(Trace) merged = trace_new();
    for (uint32_t i = 0; i < trace->count; i++) {
        Event event = trace_event(trace, events[i]);
        trace_add(merged, &event);
    }
    /* The trace keeps its names and lists, and takes the columns. */
    Trace old = *trace;
    *trace = *merged;
    *merged = old;
#define KEEP(field) (merged->field = trace->field, trace->field = old.field)
    KEEP(processes);
    KEEP(locks);
    KEEP(words);
    KEEP(lists);
#undef KEEP
}
