#include "checkers/log_extent.h"

#include "trace/process_lock_map.h"

uint32_t earliest_event(const Trace *trace)
{
    uint32_t earliest = NONE;
    int64_t time = INT64_MAX;
    for (uint32_t event = 0; trace->time && event < trace->count; event++) {
        if (trace->time[event] < time && trace->time[event] != NO_VALUE) {
            time = trace->time[event];
            earliest = event;
        }
    }
    return earliest;
}

uint32_t latest_event(const Trace *trace)
{
    uint32_t latest = NONE;
    int64_t time = NO_VALUE + 1;
    for (uint32_t event = 0; trace->time && event < trace->count; event++) {
        if (trace->time[event] >= time) {
            time = trace->time[event];
            latest = event;
        }
    }
    return latest;
}

static uint32_t last_of_file(const Trace *trace, uint32_t event)
{
    uint32_t source = trace_location(trace, event).source, beyond = trace->count;
    if (trace_location(trace, beyond - 1).source == source)
        return beyond - 1;
    while (event + 1 < beyond) {
        uint32_t middle = event + (beyond - event) / 2;
        *(trace_location(trace, middle).source == source ? &event : &beyond) = middle;
    }
    return event;
}

uint32_t wait_known_until(const Trace *trace, const Wait *wait)
{
    if (wait->acted)
        return NONE;
    if (wait->end == NONE)
        return last_of_file(trace, wait->request);
    return trace->kind[wait->end] == EVENT_START ? NONE : wait->end;
}

bool log_reaches(const Order *order, const Timing *timing, uint32_t line, uint32_t event)
{
    uint32_t last = last_of_file(order->trace, line);
    return order->options->ending == ENDING_COMPLETE || last == last_of_file(order->trace, event) ||
           timing_before(timing, event, last) == CERTAINTY_SURELY;
}

uint32_t *find_retries(const Order *order)
{
    const Trace *trace = order->trace;
    uint32_t waits = order->sections.waits->len;
    for (uint32_t i = 0; i < order->sections.count; i++)
        waits += order->sections.items[i].request != NONE;
    if (trace->kind_count[EVENT_REQUEST] <= waits)
        return NULL;

    uint32_t *retries = indexes_new(trace->count);
    g_autofree uint32_t *down = g_new0(uint32_t, trace->processes.count); /* its last start, stop or crash */
    g_auto(ProcessLockMap) firsts = process_lock_new(trace);
    for (uint32_t event = 0; event < trace->count; event++) {
        uint8_t kind = trace->kind[event];
        if (kind_ends_process(kind))
            down[trace->process[event]] = event;
        if (kind > EVENT_ABORT)
            continue;
        uint32_t *first = process_lock_at(&firsts, event);
        if (kind != EVENT_REQUEST)
            *first = NONE;
        else if (*first == NONE || *first < down[trace->process[event]])
            *first = event;
        else
            retries[*first] = retries[*first] == NONE ? event : *first;
    }
    for (uint32_t event = 0; event < trace->count; event++)
        retries[event] = retries[event] == event ? NONE : retries[event];
    return retries;
}

uint32_t *find_lost_aborts(const Order *order)
{
    const Trace *trace = order->trace;
    const GArray *waits = order->sections.waits;
    g_autofree bool *aborted = g_new0(bool, trace->locks.count);
    for (unsigned i = 0; i < waits->len; i++) {
        const Wait *wait = &g_array_index(waits, Wait, i);
        aborted[trace_lock(trace, wait->request)] |= wait->end != NONE && trace->kind[wait->end] == EVENT_ABORT;
    }
    uint32_t *requests = indexes_new(trace->locks.count);
    for (unsigned i = 0; i < waits->len; i++) {
        const Wait *wait = &g_array_index(waits, Wait, i);
        uint32_t lock = trace_lock(trace, wait->request), *first = &requests[lock];
        if (aborted[lock] && (wait->end == NONE || trace->kind[wait->end] == EVENT_STOP) &&
            (*first == NONE || order_position(order, wait->request) < order_position(order, *first)))
            *first = wait->request;
    }
    return requests;
}
