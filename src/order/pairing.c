/* Pairs the k-th receive of a channel with its k-th send. This invents no order even if the channel reorders, since k
 * receives need k sends. With d more receives than sends, we know only that receive k follows send k-d. */
#include "order/steps.h"
#include "trace/process_lock_map.h"

static bool lacks_sends_of_replies(const Channel *channel)
{
    return channel->topic == MESSAGE_REPLY && channel->sent < channel->received && !channel->by_id;
}

/* If a deferred reply has no send line, we assume that it left at the process's next exit. The `defer` event then takes
 * the place of the send on its channel, with that exit as its partner. */
static void imply_deferred_replies(Order *order)
{
    const Trace *trace = order->trace;
    g_auto(ProcessLockMap) next_exits = process_lock_new(trace);
    g_autofree bool *reply_follows = g_new0(bool, order->channels->len);

    for (uint32_t e = trace->count; e--;) {
        uint32_t lock = trace_lock(trace, e), peer = trace_peer(trace, e), kind = trace->kind[e];
        if (kind == EVENT_EXIT)
            *process_lock_at(&next_exits, e) = e;
        const Channel *replies =
            peer < PEER_ALL ? order_channel(order, trace->process[e], peer, lock, MESSAGE_REPLY) : NULL;
        if (!replies)
            continue;
        uint32_t index = channel_number(order, replies);
        uint32_t exit = kind == EVENT_DEFER ? *process_lock_at(&next_exits, e) : NONE;
        if (exit != NONE && !reply_follows[index] && lacks_sends_of_replies(replies)) {
            order->channel_of[e] = index;
            order->partner[e] = exit;
            channel_at(order, index)->sent++;
        }
        if (kind == EVENT_SEND && trace_message(trace, e) == MESSAGE_REPLY)
            reply_follows[index] = true;
        else if (kind == EVENT_DEFER || (kind == EVENT_RECEIVE && trace_message(trace, e) == MESSAGE_REQUEST))
            reply_follows[index] = false;
    }
}

/* A channel's unpaired sends are two lists in log order: its own, and its sender's broadcasts. */
typedef struct SendCursor {
    uint32_t own, broadcast;
    uint32_t orphans; /* receives still to pass over */
    uint32_t *tail;   /* the link that ends `own` */
} SendCursor;

static bool stands_for_send(const Order *order, uint32_t event)
{
    uint8_t kind = order->trace->kind[event];
    return kind == EVENT_SEND ? !(order->marks[event] & MARK_DOUBLE)
                              : kind == EVENT_DEFER && order->partner[event] != NONE;
}

static bool counts_pair(const Channel *channel)
{
    return !channel->by_id && channel->sender != NONE && channel->received;
}

static void pair_receives(Order *order, SendCursor *cursors, const uint32_t *next)
{
    const Trace *trace = order->trace;
    uint32_t e;
    FOR_EACH_OF_KINDS (e, trace, KIND_BIT(EVENT_RECEIVE)) {
        if (order->marks[e] & MARK_DOUBLE)
            continue;
        const Channel *channel = order_channel_of(order, e);
        SendCursor *cursor = &cursors[order->channel_of[e]];
        if (!counts_pair(channel))
            continue;
        if (channel->received > channel->sent)
            order->marks[e] |= MARK_SHIFTED;
        if (cursor->orphans) {
            cursor->orphans--;
            continue;
        }
        uint32_t *list = cursor->own < cursor->broadcast ? &cursor->own : &cursor->broadcast, send = *list;
        if (send == NONE)
            continue;
        *list = next[send];
        if (trace_id(trace, e) == NO_ID || trace_id(trace, send) == NO_ID)
            pair_up(order, trace->kind[send] == EVENT_DEFER ? order->partner[send] : send, e);
    }
}

void pair_by_count(Order *order)
{
    const Trace *trace = order->trace;
    uint32_t count = order->channels->len, to_pair = 0;
    bool lacks_sends = false;
    for (uint32_t i = 0; i < count; i++) {
        to_pair += counts_pair(channel_at(order, i));
        lacks_sends |= lacks_sends_of_replies(channel_at(order, i));
    }
    if (lacks_sends && trace->kind_count[EVENT_DEFER])
        imply_deferred_replies(order);
    if (!to_pair)
        return;

    g_autofree SendCursor *cursors = g_new(SendCursor, count);
    g_autofree uint32_t *next = column_new(uint32_t, trace->count);
    for (uint32_t i = 0; i < count; i++) {
        const Channel *channel = channel_at(order, i);
        cursors[i] =
            (SendCursor){NONE, NONE, channel->received - MIN(channel->sent, channel->received), &cursors[i].own};
    }
    uint32_t e;
    FOR_EACH_OF_KINDS (e, trace, KIND_BIT(EVENT_SEND) | KIND_BIT(EVENT_DEFER)) {
        if (stands_for_send(order, e)) {
            SendCursor *cursor = &cursors[order->channel_of[e]];
            *cursor->tail = e;
            *(cursor->tail = &next[e]) = NONE;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        if (channel_at(order, i)->broadcasts != NONE)
            cursors[i].broadcast = cursors[channel_at(order, i)->broadcasts].own;
    pair_receives(order, cursors, next);
}
