#include "order/late_sends.h"

#include "order/steps.h"
#include "trace/process_lock_map.h"

bool send_follows_from(const Order *order, uint32_t send, uint32_t event)
{
    const Trace *trace = order->trace;
    const Channel *outgoing = order_channel_of(order, send);
    if (trace_lock(trace, event) != outgoing->lock)
        return false;
    if (trace->kind[event] == EVENT_SEND)
        return order_channel_of(order, event) == outgoing;
    if (trace->kind[event] != EVENT_RECEIVE)
        return trace->kind[event] == (outgoing->topic == MESSAGE_REQUEST ? EVENT_REQUEST : EVENT_EXIT);

    const Channel *incoming = order_channel_of(order, event);
    bool same_peer = incoming->sender == outgoing->receiver;
    switch (outgoing->topic) {
    case MESSAGE_TOKEN:
        return incoming->topic == MESSAGE_TOKEN;
    case MESSAGE_REPLY:
        return incoming->topic == (same_peer ? MESSAGE_REQUEST : MESSAGE_RELEASE);
    case MESSAGE_RELEASE:
        return incoming->topic == MESSAGE_REPLY;
    default:
        return false;
    }
}

/* By event: it receives a token that its process seems to have already, so the send in between is late or lost. */
static bool *find_spare_tokens(const Order *order)
{
    const Trace *trace = order->trace;
    bool *spare = g_new0(bool, trace->count);
    g_auto(ProcessLockMap) last_kinds = process_lock_new(trace);
    for (uint32_t event = 0; event < trace->count; event++) {
        if (!is_message(trace, event) || trace_message(trace, event) != MESSAGE_TOKEN)
            continue;
        uint32_t *last = process_lock_at(&last_kinds, event);
        spare[event] = trace->kind[event] == EVENT_RECEIVE && *last == EVENT_RECEIVE;
        *last = trace->kind[event];
    }
    return spare;
}

uint32_t *find_sure_pasts(const Order *order)
{
    enum {
        LINES_LATE = 16
    };
    const Trace *trace = order->trace;
    g_autofree uint32_t *previous = find_previous_lines(order);
    g_autofree bool *spare = find_spare_tokens(order);
    uint32_t *pasts = column_new(uint32_t, trace->count);
    for (uint32_t event = 0; event < trace->count; event++) {
        pasts[event] = order_position(order, event) + 1;
        uint32_t line = trace->kind[event] == EVENT_SEND ? previous[event] : NONE;
        for (int back = 0; back < LINES_LATE && line != NONE; back++, line = previous[line]) {
            if (!is_traffic(trace, line) || (!spare[line] && send_follows_from(order, event, line)))
                break;
            if (trace->kind[line] == EVENT_RECEIVE)
                pasts[event] = order_position(order, line);
        }
    }
    return pasts;
}
