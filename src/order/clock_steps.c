#include "order/clock_steps.h"

#include "order/timing.h"

#define ONE_HOUR (3600 * SECOND)

typedef struct TimeRange {
    int64_t from, to;
} TimeRange;

/* Summer time ends between 23:00 and 04:00, and repeats one whole hour. */
static bool repeats_hour(int64_t before, int64_t after)
{
    int64_t hour = before / ONE_HOUR;
    return before - after > 60 * SECOND && hour == after / ONE_HOUR && (hour + 1) % 24 <= 4;
}

/* Time also passed between the two lines, so the true step is larger than the one that shows. */
static void add_step(ClockSteps *steps, uint32_t event, int64_t before, int64_t after)
{
    int64_t margin = MIN(before - after, ONE_HOUR), hour = before - before % ONE_HOUR;
    g_array_append_val(steps->events, event);
    *array_push(steps->repeated, TimeRange) =
        repeats_hour(before, after) ? (TimeRange){hour, hour + ONE_HOUR} : (TimeRange){after - margin, before + margin};
}

/* Other threads may print a process's other lines out of turn, so only entries and exits count. A line that tells of a
 * whole hold was printed at its exit. */
static bool shows_clock(const Trace *trace, uint32_t event)
{
    if (trace->time[event] == NO_VALUE || trace->kind[event] != EVENT_ENTER)
        return trace->time[event] != NO_VALUE && trace->kind[event] == EVENT_EXIT;
    return event + 1 == trace->count || trace->kind[event + 1] != EVENT_EXIT ||
           trace->line[event + 1] != trace->line[event];
}

/* Where output is buffered, time goes back at about every second change of process. A clock steps far less often. */
static bool seldom_falls(const Trace *trace, TimeRange events)
{
    enum {
        CHANGES_FOR_A_STEP = 20
    };
    uint32_t previous = NONE, changes = 0, falls = 0;
    for (uint32_t event = events.from; event < events.to; event++) {
        if (!shows_clock(trace, event))
            continue;
        if (previous != NONE && trace->process[previous] != trace->process[event]) {
            changes++;
            falls += trace->time[previous] - trace->time[event] > DEFAULT_SKEW;
        }
        previous = event;
    }
    return falls <= 1 + changes / CHANGES_FOR_A_STEP;
}

/* Between two processes, a line may also be printed a moment late, and so a tick late. */
static bool is_long_fall(const Trace *trace, int64_t before, uint32_t event)
{
    return before - trace->time[event] >= (trace_digits(trace, event) ? SECOND : 2 * SECOND);
}

/* If no process has lines on both sides of a fall, two logs were only joined there. `last_of` and `final_of` are by
 * process: its latest event so far, and its last one in the span. */
static void scan_span(ClockSteps *steps, const Trace *trace, TimeRange events, bool interleaved, uint32_t *last_of,
                      uint32_t *final_of)
{
    int64_t previous = NO_VALUE;
    uint32_t fall = NONE; /* the last line at which the file's time went back */
    bool in_order = interleaved && seldom_falls(trace, events);
    for (uint32_t event = events.from; event < events.to; event++)
        final_of[trace->process[event]] = event;
    uint32_t reach = 0; /* the last line of any process that has been seen */
    for (uint32_t event = events.from; event < events.to; event++) {
        int64_t time = trace->time[event];
        if (!shows_clock(trace, event))
            continue;
        fall = time < previous ? event : fall;
        uint32_t *last = &last_of[trace->process[event]];
        if (*last != NONE && *last >= events.from && time < trace->time[*last])
            add_step(steps, fall, trace->time[*last], time);
        else if (interleaved && time < previous &&
                 (repeats_hour(previous, time) || (in_order && reach >= event && is_long_fall(trace, previous, event))))
            add_step(steps, fall, previous, time);
        *last = event;
        reach = MAX(reach, final_of[trace->process[event]]);
        previous = time;
    }
}

static int compare_starts(const void *a, const void *b)
{
    return COMPARE(((const TimeRange *)a)->from, ((const TimeRange *)b)->from);
}

static void join_ranges(GArray *array)
{
    g_array_sort(array, compare_starts);
    TimeRange *ranges = (TimeRange *)(void *)array->data;
    guint kept = 0;
    for (guint i = 0; i < array->len; i++) {
        if (kept && ranges[i].from <= ranges[kept - 1].to)
            ranges[kept - 1].to = MAX(ranges[kept - 1].to, ranges[i].to);
        else
            ranges[kept++] = ranges[i];
    }
    g_array_set_size(array, kept);
}

ClockSteps find_clock_steps(const Trace *trace, const bool *interleaved)
{
    ClockSteps steps = {g_array_new(FALSE, FALSE, sizeof(uint32_t)), g_array_new(FALSE, FALSE, sizeof(TimeRange))};
    g_autofree uint32_t *last_of = indexes_new(trace->processes.count), *final_of = indexes_new(trace->processes.count);
    for (guint i = 0; trace->time && i < trace->spans->len; i++) {
        const SourceSpan *span = &g_array_index(trace->spans, SourceSpan, i);
        uint32_t end = trace_span_end(trace, i);
        if (trace_time_falls(trace, span->first, end))
            scan_span(&steps, trace, (TimeRange){span->first, end}, interleaved[span->source], last_of, final_of);
    }
    join_ranges(steps.repeated);
    return steps;
}

void clock_steps_clear(ClockSteps *steps)
{
    g_array_unref(steps->events);
    g_array_unref(steps->repeated);
}

static int compare_with_range(const void *key, const void *item)
{
    const TimeRange *wanted = key, *range = item;
    return wanted->to < range->from ? -1 : wanted->from > range->to;
}

static int compare_with_event(const void *key, const void *item)
{
    uint32_t event = *(const uint32_t *)item;
    return compare_with_range(key, &(TimeRange){event, event});
}

static bool is_repeated(const ClockSteps *steps, int64_t time)
{
    return bsearch(&(TimeRange){time, time}, steps->repeated->data, steps->repeated->len, sizeof(TimeRange),
                   compare_with_range);
}

bool clock_step_between(const ClockSteps *steps, const Trace *trace, uint32_t a, uint32_t b)
{
    if (!steps->events->len)
        return false;
    if (trace_location(trace, a).source != trace_location(trace, b).source)
        return is_repeated(steps, trace->time[a]) && is_repeated(steps, trace->time[b]);
    return (is_repeated(steps, trace->time[a]) || is_repeated(steps, trace->time[b])) &&
           bsearch(&(TimeRange){MIN(a, b) + 1, MAX(a, b)}, steps->events->data, steps->events->len, sizeof(uint32_t),
                   compare_with_event);
}
