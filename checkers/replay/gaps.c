#include "checkers/replay/gaps.h"

#include "order/reach.h"
#include "order/timing.h"

/* What the whole run shows of one process's log. */
typedef struct Account {
    uint32_t first, last; /* positions; NONE if it has no lines */
    Kinds doubled;        /* it has two like lines side by side, so the counts may be off either way */
    bool missed_some;     /* it was sent something that it never logged */
    bool stopped, enters, strays;
} Account;

struct Gaps {
    const Player *player;
    const Order *order;
    Reach *reach;
    Timing *timing;
    Account *accounts;      /* by process */
    uint32_t *last_receive; /* by channel */
    uint32_t *first_send;   /* by channel, and one more: where its sends begin in `sends` */
    uint32_t *sends;
    bool *repeats;  /* by event: a message that is like its process's line before */
    Kinds orphaned; /* some were received and have no send line, so others may have neither */
    Kinds moved;    /* some were printed after their effect, so others may be out of place unnoticed */
    bool whole;     /* every message has both its lines, and the run finished */
    uint64_t work;
};

static bool is_send(const Order *order, uint32_t event)
{
    return order->trace->kind[event] == EVENT_SEND && !(order->marks[event] & MARK_DOUBLE);
}

/* Whether an earlier line could be this message's line, printed twice. */
static bool are_twins(const Order *order, uint32_t earlier, uint32_t message)
{
    const Trace *trace = order->trace;
    return earlier != NONE && trace->kind[earlier] == trace->kind[message] &&
           order->channel_of[earlier] == order->channel_of[message] &&
           trace_time(trace, earlier) == trace_time(trace, message) &&
           trace_id(trace, earlier) == trace_id(trace, message) &&
           trace_stamp(trace, earlier) == trace_stamp(trace, message) &&
           trace_clock(trace, earlier) == trace_clock(trace, message);
}

static void note_message(Gaps *gaps, uint32_t event, uint32_t previous)
{
    const Order *order = gaps->order;
    const Channel *channel = order_channel_of(order, event);
    gaps->repeats[event] = are_twins(order, previous, event);
    if (order->marks[event] & MARK_DOUBLE) {
        gaps->accounts[order->trace->process[event]].doubled |= channel_kinds(channel);
    } else if (order->trace->kind[event] == EVENT_SEND) {
        gaps->first_send[order->channel_of[event]]++;
        gaps->moved |= order->marks[event] & MARK_MOVED ? channel_kinds(channel) : 0;
    } else {
        gaps->last_receive[order->channel_of[event]] = event;
        if (gaps->repeats[event] && trace_time(order->trace, event) != NO_VALUE)
            gaps->accounts[order->trace->process[event]].doubled |= channel_kinds(channel);
        if (order->marks[event] & (MARK_UNPAIRED | MARK_SHIFTED) || channel->broken)
            gaps->orphaned |= channel_kinds(channel);
    }
}

static void index_events(Gaps *gaps)
{
    const Order *order = gaps->order;
    const Trace *trace = order->trace;
    for (uint32_t position = 0; position < trace->count; position++) {
        uint32_t event = order_event(order, position);
        Account *account = &gaps->accounts[trace->process[event]];
        uint32_t previous = account->last == NONE ? NONE : order_event(order, account->last);
        account->first = MIN(account->first, position);
        account->last = position;
        account->stopped = trace->kind[event] == EVENT_STOP;
        account->enters |= order->marks[event] & MARK_OPENS;
        if (trace->kind[event] == EVENT_SEND || trace->kind[event] == EVENT_RECEIVE)
            note_message(gaps, event, previous);
    }
    for (uint32_t i = 0; i < channel_count(order); i++)
        gaps->first_send[i + 1] += gaps->first_send[i];
    for (uint32_t position = trace->count; position--;) {
        uint32_t event = order_event(order, position);
        if (is_send(order, event))
            gaps->sends[--gaps->first_send[order->channel_of[event]]] = event;
    }
}

Gaps *gaps_new(const Player *player)
{
    const Order *order = player->order;
    const Trace *trace = order->trace;
    uint32_t channels = channel_count(order);
    Gaps *gaps = g_new(Gaps, 1);
    *gaps = (Gaps){.player = player,
                   .order = order,
                   .reach = reach_new(order),
                   .timing = timing_new(order),
                   .whole =
                       order->options->ending == ENDING_COMPLETE && !order->doubles && !order->moved && !order->guessed,
                   .accounts = g_new(Account, trace->processes.count),
                   .last_receive = g_new(uint32_t, channels),
                   .first_send = g_new0(uint32_t, channels + 1),
                   .sends = g_new(uint32_t, trace->kind_count[EVENT_SEND]),
                   .repeats = g_new0(bool, trace->count)};
    for (uint32_t process = 0; process < trace->processes.count; process++)
        gaps->accounts[process] = (Account){.first = NONE, .last = NONE};
    for (uint32_t i = 0; i < channels; i++) {
        const Channel *channel = channel_number(order, i);
        gaps->last_receive[i] = NONE;
        gaps->whole &= channel->receiver == PEER_ALL || channel->sent == channel->received;
        if (channel->receiver < PEER_ALL && channel->sent > channel->received)
            gaps->accounts[channel->receiver].missed_some = true;
    }
    const GArray *strays = order->sections.strays;
    for (guint i = 0; i < strays->len; i++)
        gaps->accounts[trace->process[g_array_index(strays, Stray, i).event]].strays = true;
    index_events(gaps);
    return gaps;
}

void gaps_free(Gaps *gaps)
{
    if (!gaps)
        return;
    reach_free(gaps->reach);
    timing_free(gaps->timing);
    g_free(gaps->accounts);
    g_free(gaps->last_receive);
    g_free(gaps->first_send);
    g_free(gaps->sends);
    g_free(gaps->repeats);
    g_free(gaps);
}

static uint32_t number_of(const Gaps *gaps, const Channel *channel)
{
    return (uint32_t)(channel - channel_number(gaps->order, 0));
}

static const Channel *channel_from(const Gaps *gaps, const Node *sender, uint32_t receiver, MessageKind message)
{
    return order_channel(gaps->order, sender->process, receiver, sender->group->lock, message);
}

/* NONE unless the channel's own lines are all `sent` of its sends. */
static uint32_t nth_send(const Gaps *gaps, const Channel *channel, uint32_t sent, uint32_t n)
{
    const uint32_t *first = channel ? &gaps->first_send[number_of(gaps, channel)] : NULL;
    return first && first[1] - first[0] == sent ? gaps->sends[first[0] + n] : NONE;
}

static bool surely_before(Gaps *gaps, uint32_t earlier, uint32_t later)
{
    return later != NONE && !reach_exhausted(gaps->reach) && reach_before(gaps->reach, earlier, later);
}

/* Whether the node's log ends before the event, with signs that the node went on. */
static bool ends_before(const Gaps *gaps, const Node *node, uint32_t event)
{
    const Account *account = &gaps->accounts[node->process];
    if (!gaps->order->talks[node->process])
        return true;
    bool busy = account->missed_some || node->phase >= PHASE_WAITING || node->head || node->tokens ||
                (node->must_release && node->group->sent & KIND(RELEASE));
    return busy && gaps->order->options->ending != ENDING_COMPLETE && !account->stopped &&
           account->last < order_position(gaps->order, event);
}

static uint32_t later_of(const Gaps *gaps, uint32_t event, const Channel *channel)
{
    uint32_t last = channel ? gaps->last_receive[number_of(gaps, channel)] : NONE;
    return last != NONE && order_position(gaps->order, last) > order_position(gaps->order, event) ? last : event;
}

/* If a receive before `event` had no line, one more send than there are receive lines would have left by the time of
 * the channel's last receive. So it is enough that no such send exists, or that it came later. */
static bool channel_may_lack_receive(Gaps *gaps, const Node *sender, const Node *receiver, MessageKind message,
                                     uint32_t event)
{
    const Channel *channel = channel_from(gaps, sender, receiver->process, message);
    const Channel *broadcasts = sender == receiver ? NULL : channel_from(gaps, sender, PEER_ALL, message);
    const Channel *unnamed = channel_from(gaps, sender, NONE, message);
    uint32_t by = later_of(gaps, event, channel);
    bool could_send = message != MESSAGE_TOKEN || sender->tokens || !gaps->order->talks[sender->process] ||
                      gaps->accounts[sender->process].missed_some;
    if ((unnamed && unnamed->sent) || (sender != receiver && could_send && ends_before(gaps, sender, by)))
        return true;
    if (receiver->anonymous & 1U << message) {
        const Channel *pool = order_channel(gaps->order, NONE, receiver->process, receiver->group->lock, message);
        return pool->sent > pool->received || ends_before(gaps, sender, later_of(gaps, event, pool));
    }
    uint32_t sent = channel ? channel->sent : broadcasts ? broadcasts->sent : 0;
    uint32_t received = channel ? channel->received : 0;
    if (sent <= received)
        return false;
    uint32_t next = nth_send(gaps, channel, sent, received);
    next = next != NONE ? next : nth_send(gaps, broadcasts, sent, received);
    uint32_t last =
        later_of(gaps, event, channel) == event && received ? gaps->last_receive[number_of(gaps, channel)] : event;
    bool elsewhere = gaps->order->trace->process[event] != receiver->process;
    return !surely_before(gaps, by, next) || (elsewhere && !surely_before(gaps, last, next));
}

/* Past a few looks for each event, everything is in doubt. That keeps the time linear. */
static bool is_exhausted(Gaps *gaps)
{
    return ++gaps->work > (uint64_t)gaps->order->trace->count + (1U << 20);
}

/* With no sender, from any. */
static bool may_lack_receive(Gaps *gaps, const Node *sender, const Node *receiver, Kinds kinds, uint32_t event)
{
    const Group *group = receiver->group;
    kinds &= group->sent | group->received;
    if (kinds & (~group->sent | gaps->orphaned | gaps->accounts[receiver->process].doubled))
        return true;
    for (MessageKind message = 0; message < MESSAGE_KINDS; message++) {
        if (!(kinds & 1U << message))
            continue;
        for (const Node *from = sender ? sender : group->nodes; from; from = sender ? NULL : from->sibling)
            if (from->member && (is_exhausted(gaps) || channel_may_lack_receive(gaps, from, receiver, message, event)))
                return true;
    }
    return false;
}

/* A lost send shows as a receive with no send, if the receiver's log goes far enough. With no receiver, to any. */
static bool may_lack_send(Gaps *gaps, const Node *sender, const Node *receiver, Kinds kinds, uint32_t event)
{
    const Group *group = sender->group;
    if (!kinds)
        return false;
    if (sender->lost_send || kinds & (~group->received | gaps->orphaned | gaps->accounts[sender->process].doubled))
        return true;
    for (const Node *to = receiver ? receiver : group->nodes; to; to = receiver ? NULL : to->sibling)
        if (to != sender && to->member && (is_exhausted(gaps) || ends_before(gaps, to, event)))
            return true;
    return false;
}

static bool may_lack_entry(const Gaps *gaps, const Node *node)
{
    const uint32_t *counts = gaps->order->trace->kind_count;
    return !counts[EVENT_ENTER] || !counts[EVENT_EXIT] || gaps->accounts[node->process].strays;
}

static uint32_t count_lines(const Gaps *gaps, const Node *sender, const Node *receiver, MessageKind message)
{
    const Channel *channel = channel_from(gaps, sender, receiver->process, message);
    return channel ? MAX(channel->sent, channel->received) : 0;
}

/* A coordinator's log can vouch for itself where a client logs nothing: with a grant for each of the client's requests
 * and a release for each grant, it has no room for one more of either. */
static bool has_no_room(const Gaps *gaps, const Breach *breach)
{
    const Node *node = breach->node, *client = breach->peer;
    if (gaps->player->protocol->algorithm != ALGORITHM_COORDINATOR || !client || gaps->order->talks[client->process] ||
        gaps->order->trace->kind[breach->event] != EVENT_SEND || gaps->accounts[node->process].doubled ||
        node->lost_send)
        return false;
    uint32_t grants = count_lines(gaps, node, client, MESSAGE_REPLY);
    return grants == count_lines(gaps, client, node, MESSAGE_REQUEST) &&
           grants == count_lines(gaps, client, node, MESSAGE_RELEASE);
}

static Doubt doubt_absences(Gaps *gaps, const Breach *breach, const Node *node, uint32_t event)
{
    const Rule *rule = breach->rule;
    const Node *peer = node == breach->node ? breach->peer : breach->node;
    if (may_lack_receive(gaps, peer, node, rule->from_peer, event) ||
        may_lack_receive(gaps, NULL, node, rule->from_anyone, event))
        return DOUBT_LOST_RECEIVE;
    if (may_lack_send(gaps, node, peer, rule->to_peer, event) ||
        may_lack_send(gaps, node, NULL, rule->to_anyone, event))
        return DOUBT_LOST_SEND;
    return DOUBT_NONE;
}

/* What the step takes for granted of another process's log, it takes for granted as of either of its lines. */
static Doubt doubt_absences_of(Gaps *gaps, const Breach *breach, const Node *other)
{
    Doubt doubt = doubt_absences(gaps, breach, other, breach->event);
    return doubt ? doubt : doubt_absences(gaps, breach, other, breach->lines[0]);
}

/* With no enter line to go by, a round is over when its answers are in, and the next begins with its sends. */
static Doubt doubt_round(Gaps *gaps, const Breach *breach)
{
    const Node *node = breach->node;
    if (!may_lack_entry(gaps, node))
        return DOUBT_NONE;
    if (may_lack_receive(gaps, NULL, node, KIND(REPLY) | KIND(TOKEN), breach->event))
        return DOUBT_LOST_RECEIVE;
    bool rounds_by_sends = !gaps->order->trace->kind_count[EVENT_REQUEST];
    return rounds_by_sends && may_lack_send(gaps, node, NULL, KIND(REQUEST), breach->event) ? DOUBT_LOST_SEND
                                                                                            : DOUBT_NONE;
}

static uint32_t count_back(const Gaps *gaps, const Channel *channel, MessageKind message)
{
    const Channel *back = order_channel(gaps->order, channel->receiver, channel->sender, channel->lock, message);
    return back ? MAX(back->sent, back->received) : 0;
}

/* The most that a correct run could have put on the channel; 0 where the log gives no such count. */
static uint32_t allowance(const Gaps *gaps, const Node *sender, const Channel *channel)
{
    if (channel->topic == MESSAGE_REPLY)
        return count_back(gaps, channel, MESSAGE_REQUEST) + count_back(gaps, channel, MESSAGE_YIELD);
    return channel->topic == MESSAGE_TOKEN || gaps->player->protocol->forwards ? 0 : sender->round;
}

/* A send that follows a like one may be the same line printed twice, a message sent again after the first was lost, or
 * a reply printed before its request. None of those makes more messages arrive than the run could account for. */
static Doubt doubt_surplus(Gaps *gaps, const Breach *breach)
{
    const Order *order = gaps->order;
    bool twin = gaps->repeats[breach->event];
    if (!twin && !(breach->rule->assumes & ASSUMES_DELIVERY))
        return DOUBT_NONE;
    uint32_t receive = order->partner[breach->event];
    const Channel *channel = order_channel_of(order, breach->event);
    bool guessed = receive != NONE && order->marks[receive] & MARK_GUESSED;
    if (channel->receiver == PEER_ALL && receive != NONE && !guessed)
        channel = order_channel_of(order, receive);
    if (twin && (receive == NONE || guessed || gaps->orphaned & channel_kinds(channel) ||
                 ends_before(gaps, breach->node, later_of(gaps, breach->event, channel))))
        return DOUBT_DOUBLE;
    uint32_t arrived = channel->received ? channel->received : channel->sent;
    uint32_t allowed = allowance(gaps, breach->node, channel);
    if (allowed && arrived > allowed)
        return DOUBT_NONE;
    if (allowed ? twin || channel->topic == MESSAGE_REPLY : twin && channel->topic == MESSAGE_TOKEN)
        return DOUBT_DOUBLE;
    return channel->sent > arrived ? DOUBT_UNDELIVERED : DOUBT_NONE;
}

/* Programs leave out a peer that has not come up yet, has stopped answering, or never competes. */
static bool may_be_down(Gaps *gaps, const Breach *breach)
{
    const Order *order = gaps->order;
    const Account *peer = &gaps->accounts[breach->peer->process];
    uint32_t position = order_position(order, breach->event);
    if (order->trace->kind[breach->event] == EVENT_SEND &&
        trace_message(order->trace, breach->event) == MESSAGE_TOKEN) {
        uint32_t instead = order_channel_of(order, breach->event)->receiver;
        bool newcomer = gaps->accounts[instead].first > order_position(order, breach->lines[0]) &&
                        !channel_from(gaps, breach->peer, instead, MESSAGE_TOKEN);
        return peer->last == NONE || peer->last < position || peer->missed_some || newcomer;
    }
    if (peer->last != NONE && peer->last < position && peer->missed_some)
        return true;
    if (order->trace->kind[breach->event] != EVENT_ENTER)
        return false;
    const Channel *requests = channel_from(gaps, breach->node, breach->peer->process, MESSAGE_REQUEST);
    bool reached = requests && requests->received >= MAX(requests->sent, breach->node->entries);
    if (reached)
        return false;
    return peer->first == NONE || (!requests && !peer->enters) ||
           !surely_before(gaps, order_event(order, peer->first), breach->event);
}

static Doubt doubt_order(Gaps *gaps, const Breach *breach)
{
    const Order *order = gaps->order;
    /* Counting can pair the wrong lines where a channel lacks some on each side, or receives name no sender. */
    Kinds harmless = order->trace->kind_count[EVENT_REQUEST] ? KIND(REQUEST) : 0;
    if (surely_before(gaps, breach->lines[0], breach->event))
        return gaps->orphaned || order->guessed || gaps->moved & ~harmless ? DOUBT_MISPAIRED : DOUBT_NONE;
    Certainty by_clock = timing_before(gaps->timing, breach->lines[0], breach->event);
    if (by_clock == CERTAINTY_NO || trace_time(order->trace, breach->event) == NO_VALUE)
        return by_clock == CERTAINTY_SURELY ? DOUBT_NONE : DOUBT_UNSEEN;
    /* A correct run's messages put the earlier request first, so in a whole log their silence is proof too. */
    Kinds needs = gaps->player->protocol->needs;
    bool shown = gaps->whole && !gaps->orphaned && (breach->node->received & breach->peer->received & needs) == needs;
    return by_clock == CERTAINTY_SURELY || shown ? DOUBT_NONE : DOUBT_UNORDERED;
}

/* Where some sends are seen to be printed late, others may be, and the order may have moved the wrong one back. A late
 * request is the common case, and misleads only the rules that ask whether one had been sent. */
static bool may_be_misplaced(const Gaps *gaps, const Rule *rule)
{
    if (rule->assumes & (ASSUMES_INSIDE | ASSUMES_DELIVERY))
        return false;
    return gaps->moved & (~KIND(REQUEST) | rule->to_anyone);
}

Doubt gaps_explain(Gaps *gaps, const Breach *breach)
{
    unsigned assumes = breach->rule->assumes;
    if (assumes & ASSUMES_ORDER)
        return doubt_order(gaps, breach);
    if (assumes & ASSUMES_NO_ENTRY && may_lack_entry(gaps, breach->node))
        return DOUBT_LOST_ENTER;
    if (may_be_misplaced(gaps, breach->rule))
        return DOUBT_LATE_SEND;
    Doubt doubt = has_no_room(gaps, breach) ? DOUBT_NONE : doubt_absences(gaps, breach, breach->node, breach->event);
    if (!doubt && assumes & ASSUMES_OF_PEER)
        doubt = doubt_absences_of(gaps, breach, breach->peer);
    for (const Node *node = breach->node->group->nodes; node && !doubt && assumes & ASSUMES_OF_EVERYONE;
         node = node->sibling)
        doubt = doubt_absences_of(gaps, breach, node);
    if (!doubt && assumes & ASSUMES_SAME_ROUND)
        doubt = doubt_round(gaps, breach);
    if (!doubt && gaps->order->trace->kind[breach->event] == EVENT_SEND)
        doubt = doubt_surplus(gaps, breach);
    if (!doubt && assumes & ASSUMES_PEER_UP && breach->peer && may_be_down(gaps, breach))
        doubt = DOUBT_PEER_DOWN;
    return doubt;
}

static bool is_balanced(const Gaps *gaps, const Node *sender, const Node *receiver, MessageKind message)
{
    const Channel *channel = channel_from(gaps, sender, receiver->process, message);
    return !channel || channel->sent == channel->received;
}

bool gaps_rule_out(Gaps *gaps, const Node *one, const Node *other)
{
    return !gaps->orphaned && !(one->anonymous | other->anonymous) && !gaps->order->broken &&
           is_balanced(gaps, one, other, MESSAGE_REPLY) && is_balanced(gaps, other, one, MESSAGE_YIELD);
}
