/* Sorts the message lines into channels, and counts both sides of each. */
#include "order/steps.h"

static uint64_t topic_count(const Trace *trace)
{
    return MESSAGE_KINDS + (trace->label ? trace->words.count : 0);
}

/* NONE and PEER_ALL wrap round to 1 and 0. */
static inline uint64_t ends_key(const Trace *trace, uint32_t sender, uint32_t receiver)
{
    return (uint64_t)(sender + 2) * (trace->processes.count + 2) + (receiver + 2);
}

static inline uint64_t subject_key(const Trace *trace, uint32_t lock, uint32_t topic)
{
    return (uint64_t)topic * trace->locks.count + lock;
}

static inline uint32_t add_channel(Order *order, const Trace *trace, uint32_t sender, uint32_t receiver, uint32_t lock,
                                   uint32_t topic)
{
    uint32_t index =
        pair_map_add(&order->channel_index, subject_key(trace, lock, topic), ends_key(trace, sender, receiver));
    if (G_UNLIKELY(index == order->channels->len))
        *array_push(order->channels, Channel) = (Channel){sender, receiver, lock, topic, .broadcasts = NONE};
    return index;
}

/* The channel's index, adding it if it is new. */
static uint32_t channel_add(Order *order, uint32_t sender, uint32_t receiver, uint32_t lock, uint32_t topic)
{
    return add_channel(order, order->trace, sender, receiver, lock, topic);
}

static uint32_t channel_find(const Order *order, uint32_t sender, uint32_t receiver, uint32_t lock, uint32_t topic)
{
    return pair_map_find(&order->channel_index, subject_key(order->trace, lock, topic),
                         ends_key(order->trace, sender, receiver));
}

const Channel *order_channel(const Order *order, uint32_t sender, uint32_t receiver, uint32_t lock, uint32_t topic)
{
    uint32_t index = channel_find(order, sender, receiver, lock, topic);
    return index == NONE ? NULL : channel_at(order, index);
}

static void place_messages(Order *order)
{
    /* The compiler can see that no store changes these copies, and so keeps them in registers. */
    const Trace columns = *order->trace, *trace = &columns;
    const uint32_t *partner = order->partner;
    uint32_t e, *channel_of = order->channel_of;
    FOR_EACH_OF_KINDS (e, trace, KIND_BIT(EVENT_SEND) | KIND_BIT(EVENT_RECEIVE)) {
        bool sends = trace->kind[e] == EVENT_SEND;
        uint32_t self = trace->process[e], peer = trace_peer(trace, e), other = partner[e], subject = e;
        if (G_UNLIKELY(peer == PEER_ALL))
            peer = sends ? peer : NONE;
        if (other != NONE) { /* the partner's line supplies what this one leaves out */
            peer = peer == PEER_ALL ? peer : trace->process[other];
            subject = sends ? e : other;
        }
        uint32_t swap = (self ^ peer) * sends; /* swaps the two ends for a send, without a branch */
        uint32_t index =
            add_channel(order, trace, peer ^ swap, self ^ swap, trace_lock(trace, subject), topic_of(trace, subject));
        Channel *channel = channel_at(order, index);
        channel_of[e] = index;
        channel->sent += sends;
        channel->received += !sends;
        if (other != NONE)
            channel->by_id = true;
        if (subject != e) { /* count_lines will count this receive under its send's kind, and not under its own */
            order->receives[trace_message(trace, e)]++;
            order->receives[trace_message(trace, subject)]--;
        }
    }
}

static void count_lines(Order *order)
{
    for (guint i = 0; i < order->channels->len; i++) {
        const Channel *channel = channel_at(order, i);
        MessageKind kind = channel->topic < MESSAGE_KINDS ? channel->topic : MESSAGE_OTHER;
        order->sends[kind] += channel->sent;
        order->receives[kind] += channel->received;
        if (channel->sent)
            order->logs_messages[channel->sender] = true;
        if (channel->received)
            order->logs_messages[channel->receiver] = true;
    }
}

enum {
    SEVERAL = PEER_ALL
};

static void note_candidate(uint32_t *sole, uint32_t process)
{
    *sole = *sole == NONE || *sole == process ? process : SEVERAL;
}

/* For each channel with an unnamed end: the one process that the other side's lines allow there, or NONE or SEVERAL. */
static uint32_t *find_sole_peers(const Order *order)
{
    uint32_t count = order->channels->len, *sole = indexes_new(count);
    for (uint32_t i = 0; i < count; i++) {
        const Channel *channel = channel_at(order, i);
        uint32_t unnamed;
        if (channel->sender == NONE)
            continue;
        if (channel->received &&
            (unnamed = channel_find(order, channel->sender, NONE, channel->lock, channel->topic)) != NONE)
            note_candidate(&sole[unnamed], channel->receiver);
        if (channel->receiver < PEER_ALL) {
            if (channel->sent &&
                (unnamed = channel_find(order, NONE, channel->receiver, channel->lock, channel->topic)) != NONE)
                note_candidate(&sole[unnamed], channel->sender);
            continue;
        }
        for (uint32_t process = 0; channel->receiver == PEER_ALL && process < order->trace->processes.count; process++)
            if (process != channel->sender &&
                (unnamed = channel_find(order, NONE, process, channel->lock, channel->topic)) != NONE)
                note_candidate(&sole[unnamed], channel->sender);
    }
    return sole;
}

/* Lines that name no peer join the channel of the only peer that they can have. */
static void name_sole_peers(Order *order)
{
    uint32_t count = order->channels->len;
    g_autofree uint32_t *target = find_sole_peers(order);
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        Channel from = *channel_at(order, i);
        if (target[i] >= SEVERAL) {
            target[i] = i;
            continue;
        }
        target[i] = channel_add(order, from.sender == NONE ? target[i] : from.sender,
                                from.receiver == NONE ? target[i] : from.receiver, from.lock, from.topic);
        channel_at(order, target[i])->sent += from.sent;
        channel_at(order, target[i])->received += from.received;
        channel_at(order, i)->sent = channel_at(order, i)->received = 0;
        any = true;
    }
    for (uint32_t e = 0; any && e < order->trace->count; e++)
        if (is_message(order->trace, e))
            order->channel_of[e] = target[order->channel_of[e]];
}

/* A broadcast reaches every other process, and its sender too if that logs receiving it. */
static void count_broadcasts(Order *order)
{
    for (guint i = 0; i < order->channels->len; i++) {
        Channel *channel = channel_at(order, i);
        if (channel->sender == NONE || channel->receiver >= PEER_ALL ||
            (channel->sender == channel->receiver && channel->sent >= channel->received))
            continue;
        channel->broadcasts = channel_find(order, channel->sender, PEER_ALL, channel->lock, channel->topic);
        if (channel->broadcasts != NONE)
            channel->sent += channel_at(order, channel->broadcasts)->sent;
    }
}

void build_channels(Order *order)
{
    const Trace *trace = order->trace;
    uint64_t ends = trace->processes.count + 2;
    pair_map_init(&order->channel_index, topic_count(trace) * trace->locks.count, ends * ends);
    order->channel_of = column_new(uint32_t, trace->count);
    place_messages(order);
    count_lines(order);

    enum {
        FREE_DELIVERIES = 4000000,
        DELIVERIES_AN_EVENT = 16
    };
    bool unnamed = false;
    uint64_t broadcasts = 0;
    for (guint i = 0; i < order->channels->len; i++) {
        unnamed |= channel_at(order, i)->sender == NONE || channel_at(order, i)->receiver == NONE;
        broadcasts += channel_at(order, i)->receiver == PEER_ALL ? channel_at(order, i)->sent : 0;
    }
    order->few_broadcasts =
        broadcasts * trace->processes.count <= FREE_DELIVERIES + DELIVERIES_AN_EVENT * (uint64_t)trace->count;
    if (unnamed && order->few_broadcasts)
        name_sole_peers(order);
    if (broadcasts)
        count_broadcasts(order);
}
