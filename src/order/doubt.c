#include "order/doubt.h"

#include "order/steps.h"

#define ANYONE PEER_ALL

/* Places are positions in the causal order, and stand for the moment just before the event there. What has reached
 * `sender` by `leaves` may reach `receiver` at `arrives`. */
typedef struct Bridge {
    uint32_t sender, leaves; /* the sender may be ANYONE, at any place */
    uint32_t receiver, arrives;
} Bridge;

struct Doubts {
    const Order *order;
    const Timing *timing;
    Reach *reach;
    GArray *bridges;
    uint32_t earliest; /* the least `arrives` */
    bool boundless;    /* too much is missing to list */
    uint32_t *reached; /* by process, during a search: the place, or NONE */
};

/* The lines of one channel, in log order. */
typedef struct Lines {
    const uint32_t *events;
    uint32_t count;
} Lines;

/* Every channel's receives and then its sends. */
typedef struct LineIndex {
    uint32_t *first, *events;
} LineIndex;

static LineIndex index_lines(const Order *order)
{
    const Trace *trace = order->trace;
    size_t sides = 2 * (size_t)order->channels->len;
    LineIndex index = {g_new0(uint32_t, sides + 2), column_new(uint32_t, trace->count)};
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t e = 0; e < trace->count; e++) {
            if (!is_message(trace, e) || order->marks[e] & MARK_DOUBLE)
                continue;
            size_t side = 2 * (size_t)order->channel_of[e] + (trace->kind[e] == EVENT_SEND);
            if (pass)
                index.events[index.first[side + 1]++] = e;
            else
                index.first[side + 2]++;
        }
        for (size_t side = 0; !pass && side < sides; side++)
            index.first[side + 2] += index.first[side + 1];
    }
    return index;
}

static Lines lines_of(const LineIndex *index, uint32_t channel, EventKind kind)
{
    size_t side = 2 * (size_t)channel + (kind == EVENT_SEND);
    return channel == NONE ? (Lines){0}
                           : (Lines){index->events + index->first[side], index->first[side + 1] - index->first[side]};
}

static bool gave_up(Doubts *doubts)
{
    enum {
        MOST_BRIDGES = 100000
    };
    return doubts->boundless |= doubts->bridges->len > MOST_BRIDGES || reach_exhausted(doubts->reach);
}

static void add_bridge(Doubts *doubts, Bridge bridge)
{
    g_array_append_val(doubts->bridges, bridge);
    doubts->earliest = MIN(doubts->earliest, bridge.arrives);
}

static void bridge_from(Doubts *doubts, uint32_t send, uint32_t receiver, uint32_t arrives)
{
    add_bridge(doubts,
               (Bridge){doubts->order->trace->process[send], order_position(doubts->order, send), receiver, arrives});
}

/* Whether the clocks rule out that `event` follows `send`. Lines of one file are taken to differ only by the skew that
 * the messages show; otherwise no message in flight at the end of a short log could be told from a lost line. */
static bool too_early_for(const Doubts *doubts, uint32_t event, uint32_t send)
{
    const Trace *trace = doubts->order->trace;
    const Timing *timing = doubts->timing;
    if (trace_time(trace, event) == NO_VALUE || trace->time[send] == NO_VALUE)
        return false;
    bool one_file = trace_location(trace, event).source == trace_location(trace, send).source;
    int64_t skew = one_file && !timing->skew_declared && !doubts->order->shown_skew ? 0 : timing->skew;
    int64_t lead = trace->time[send] - trace->time[event];
    return lead > skew && lead - skew > timing_tick(timing, event, send);
}

/* The earliest place in the receiver's log at which the send can arrive. */
static uint32_t earliest_arrival(Doubts *doubts, uint32_t send, uint32_t receiver)
{
    const Order *order = doubts->order;
    uint32_t last = reach_last_before(doubts->reach, send, receiver);
    uint32_t floor = last == NONE ? 0 : order_position(order, last) + 1;
    for (uint32_t at = order_position(order, send); at > floor; at--) {
        uint32_t event = order_event(order, at - 1);
        if (order->trace->process[event] == receiver && too_early_for(doubts, event, send))
            return at;
    }
    return floor;
}

/* A send that may have arrived unlogged. If that could be before the receiver's log begins, it may have been passed on
 * to any other log that had not begun. */
static void doubt_arrival(Doubts *doubts, uint32_t send, uint32_t receiver)
{
    if (gave_up(doubts))
        return;
    uint32_t arrives = earliest_arrival(doubts, send, receiver);
    bridge_from(doubts, send, receiver, arrives);
    for (uint32_t other = 0; !arrives && other < doubts->order->trace->processes.count && !gave_up(doubts); other++)
        if (other != doubts->order->trace->process[send] && !earliest_arrival(doubts, send, other))
            bridge_from(doubts, send, other, 0);
}

/* A receive whose send may be unlogged. If that could be after the sender's log ends, it may have passed on anything.
 */
static void doubt_origin(Doubts *doubts, uint32_t receive, uint32_t sender)
{
    if (gave_up(doubts))
        return;
    const Order *order = doubts->order;
    uint32_t first = sender == NONE ? NONE : reach_first_after(doubts->reach, receive, sender);
    add_bridge(doubts, (Bridge){first == NONE ? ANYONE : sender, first == NONE ? NONE : order_position(order, first),
                                order->trace->process[receive], order_position(order, receive)});
}

static int compare_events(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void doubt_by_id(Doubts *doubts, const Channel *channel, Lines sends, Lines receives)
{
    const Order *order = doubts->order;
    g_autofree uint32_t *taken = g_new(uint32_t, receives.count + 1);
    for (uint32_t i = 0; i < receives.count; i++)
        if ((taken[i] = order->partner[receives.events[i]]) == NONE)
            doubt_origin(doubts, receives.events[i], channel->sender);
    qsort(taken, receives.count, sizeof *taken, compare_events);
    for (uint32_t i = 0; i < sends.count; i++)
        if (!bsearch(&sends.events[i], taken, receives.count, sizeof *taken, compare_events))
            doubt_arrival(doubts, sends.events[i], channel->receiver);
}

/* A receive that happens before the next send cannot be that send's, so no receive was lost up to there. */
static bool is_pinned(Doubts *doubts, const Channel *channel, Lines sends, Lines receives, uint32_t k)
{
    if (k + 1 < sends.count)
        return too_early_for(doubts, receives.events[k], sends.events[k + 1]) ||
               reach_before(doubts->reach, receives.events[k], sends.events[k + 1]);
    return reach_first_after(doubts->reach, receives.events[k], channel->sender) != NONE;
}

static void doubt_by_count(Doubts *doubts, const Channel *channel, Lines sends, Lines receives)
{
    const Order *order = doubts->order;
    uint32_t pinned = receives.count;
    while (pinned && !gave_up(doubts) && !is_pinned(doubts, channel, sends, receives, pinned - 1))
        pinned--;
    for (uint32_t k = pinned; k < sends.count; k++)
        if (sends.count != receives.count || k > pinned)
            doubt_arrival(doubts, sends.events[k], channel->receiver);
    for (uint32_t k = 0; k < receives.count; k++) {
        uint32_t receive = receives.events[k];
        if (k >= sends.count || (k >= pinned && order->orphans))
            doubt_origin(doubts, receive, channel->sender);
        else if (order->partner[receive] != sends.events[k] && !gave_up(doubts))
            bridge_from(doubts, sends.events[k], channel->receiver, order_position(order, receive));
    }
}

/* Any send of a pool may be the first receive that it does not follow. */
static void doubt_pool(Doubts *doubts, const Channel *channel, Lines sends, Lines receives)
{
    const Order *order = doubts->order;
    for (uint32_t i = 0; i < sends.count && !gave_up(doubts); i++) {
        uint32_t arrives = earliest_arrival(doubts, sends.events[i], channel->receiver), low = 0;
        for (uint32_t high = receives.count; low < high;) {
            uint32_t middle = low + (high - low) / 2;
            if (order_position(order, receives.events[middle]) < arrives)
                low = middle + 1;
            else
                high = middle;
        }
        if (low < receives.count && order->partner[receives.events[low]] != sends.events[i])
            bridge_from(doubts, sends.events[i], channel->receiver, order_position(order, receives.events[low]));
    }
}

/* The sends of one sender to one receiver, whether or not any line names their channel. */
static void doubt_channel(Doubts *doubts, const LineIndex *index, const Channel *channel, Lines sends, Lines receives)
{
    const Order *order = doubts->order;
    uint32_t pool = channel_number(order, order_channel(order, NONE, channel->receiver, channel->lock, channel->topic));
    Lines pooled = lines_of(index, pool, EVENT_RECEIVE);
    if (pooled.count && !receives.count && !channel_at(order, pool)->broken &&
        channel_at(order, pool)->sent == pooled.count)
        doubt_pool(doubts, channel, sends, pooled);
    else if (channel->by_id)
        doubt_by_id(doubts, channel, sends, receives);
    else if (sends.count != receives.count || order->orphans)
        doubt_by_count(doubts, channel, sends, receives);
}

static void doubt_named(Doubts *doubts, const LineIndex *index, uint32_t at)
{
    const Channel *channel = channel_at(doubts->order, at);
    Lines own = lines_of(index, at, EVENT_SEND), all = lines_of(index, channel->broadcasts, EVENT_SEND);
    g_autofree uint32_t *sends = indexes_new(own.count + all.count);
    for (uint32_t i = 0, k = 0; i + k < own.count + all.count;) {
        uint32_t *to = &sends[i + k];
        *to = k == all.count || (i < own.count && own.events[i] < all.events[k]) ? own.events[i++] : all.events[k++];
    }
    doubt_channel(doubts, index, channel, (Lines){sends, own.count + all.count}, lines_of(index, at, EVENT_RECEIVE));
}

/* Broadcasts that some process never logged, and sends that name no receiver. */
static void doubt_unaddressed(Doubts *doubts, const LineIndex *index, uint32_t at)
{
    const Order *order = doubts->order;
    Channel channel = *channel_at(order, at);
    bool broadcast = channel.receiver == PEER_ALL;
    channel.by_id = false;
    reach_spend(doubts->reach, order->trace->processes.count);
    for (channel.receiver = 0; channel.receiver < order->trace->processes.count; channel.receiver++)
        if (channel.receiver != channel.sender &&
            !(broadcast && order_channel(order, channel.sender, channel.receiver, channel.lock, channel.topic)))
            doubt_channel(doubts, index, &channel, lines_of(index, at, EVENT_SEND), (Lines){0});
}

/* A pool with more receives than sends may have got any of them from anyone. */
static void doubt_unnamed(Doubts *doubts, const LineIndex *index, uint32_t at)
{
    Lines receives = lines_of(index, at, EVENT_RECEIVE);
    for (uint32_t k = 0; channel_at(doubts->order, at)->sent < receives.count && k < receives.count; k++)
        doubt_origin(doubts, receives.events[k], NONE);
}

/* Of the sends in a cycle, another may have been the late one, so one that was moved may have left where it stands. */
static void doubt_moves(Doubts *doubts, unsigned kinds)
{
    const Order *order = doubts->order;
    const Trace *trace = order->trace;
    g_autofree uint32_t *reached = g_new0(uint32_t, trace->processes.count),
                        *stands = column_new(uint32_t, trace->count);
    for (uint32_t e = 0; e < trace->count; e++)
        stands[e] = reached[trace->process[e]] = MAX(reached[trace->process[e]], order_position(order, e) + 1);
    for (uint32_t e = 0; e < trace->count; e++) {
        uint32_t send = trace->kind[e] == EVENT_RECEIVE ? order->partner[e] : NONE;
        if (send != NONE && order->marks[send] & MARK_MOVED && kinds >> trace_message(trace, e) & 1)
            add_bridge(doubts,
                       (Bridge){trace->process[send], stands[send], trace->process[e], order_position(order, e)});
    }
}

Doubts *doubts_new(const Order *order, const Timing *timing, Reach *reach, unsigned kinds)
{
    Doubts *doubts = g_new(Doubts, 1);
    *doubts = (Doubts){order,
                       timing,
                       reach,
                       g_array_new(FALSE, FALSE, sizeof(Bridge)),
                       NONE,
                       order->broken,
                       g_new(uint32_t, order->trace->processes.count)};
    LineIndex index = index_lines(order);
    for (guint at = 0; at < order->channels->len && !gave_up(doubts); at++) {
        const Channel *channel = channel_at(order, at);
        if (channel->topic >= MESSAGE_KINDS || !(kinds >> channel->topic & 1))
            continue;
        if (channel->sender == NONE)
            doubt_unnamed(doubts, &index, at);
        else if (channel->receiver >= PEER_ALL)
            doubt_unaddressed(doubts, &index, at);
        else if (channel->sender != channel->receiver)
            doubt_named(doubts, &index, at);
    }
    if (order->moved)
        doubt_moves(doubts, kinds);
    g_free(index.first);
    g_free(index.events);
    return doubts;
}

void doubts_free(Doubts *doubts)
{
    if (!doubts)
        return;
    g_array_unref(doubts->bridges);
    g_free(doubts->reached);
    g_free(doubts);
}

bool doubts_touch(const Doubts *doubts, uint32_t event)
{
    return doubts->boundless || doubts->earliest <= order_position(doubts->order, event);
}

/* Follows logged messages from a place on, until every process is reached. */
static void spread(Doubts *doubts, uint32_t from)
{
    const Order *order = doubts->order;
    const uint32_t *process = order->trace->process;
    uint32_t *reached = doubts->reached, at = from, horizon = 0;
    for (; at < order->trace->count; at++) {
        if ((at - from) % order->trace->processes.count == 0) {
            horizon = 0;
            for (uint32_t p = 0; p < order->trace->processes.count; p++)
                horizon = MAX(horizon, reached[p]);
        }
        if (at >= horizon)
            break;
        uint32_t event = order_event(order, at);
        Causes causes = order_causes(order, event);
        for (uint32_t i = 0; i < causes.count && reached[process[event]] > at; i++)
            if (reached[process[causes.events[i]]] <= order_position(order, causes.events[i]))
                reached[process[event]] = at;
    }
    reach_spend(doubts->reach, at - from + order->trace->processes.count + doubts->bridges->len);
}

bool doubts_allow_before(Doubts *doubts, uint32_t earlier, uint32_t later)
{
    const Order *order = doubts->order;
    if (!doubts_touch(doubts, later))
        return reach_before(doubts->reach, earlier, later);
    uint32_t *reached = memset(doubts->reached, 0xff, order->trace->processes.count * sizeof *reached);
    uint32_t from = reached[order->trace->process[earlier]] = order_position(order, earlier);
    while (from != NONE) {
        if (doubts->boundless || reach_exhausted(doubts->reach))
            return true;
        spread(doubts, from);
        if (reached[order->trace->process[later]] <= order_position(order, later))
            return true;
        from = NONE;
        for (guint i = 0; i < doubts->bridges->len; i++) {
            Bridge bridge = g_array_index(doubts->bridges, Bridge, i);
            if ((bridge.sender == ANYONE || reached[bridge.sender] <= bridge.leaves) &&
                bridge.arrives < reached[bridge.receiver]) {
                reached[bridge.receiver] = bridge.arrives;
                from = MIN(from, bridge.arrives);
            }
        }
    }
    return false;
}
