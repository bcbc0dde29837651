#include "checkers/replay/message_counts.h"

#include "base/times.h"
#include "checkers/replay/repeated_lines.h"
#include "order/line_gaps.h"
#include "trace/process_lock_map.h"

enum {
    HABIT = 3 /* this many surplus messages of one kind are no accident of logging */
};

typedef struct LockTotals {
    uint64_t rounds, yields;
    uint64_t sent[MESSAGE_KINDS], received[MESSAGE_KINDS];
} LockTotals;

typedef struct Counting {
    const Replay *replay;
    const Order *order;
    ProcessLockMap rounds; /* uint32_t: requests, served or not */
    LockTotals *locks;
    uint64_t processes;
    uint64_t unseen_rounds;   /* of each process: its last request may have no line */
    uint32_t last_log_begins; /* a position */
    const RepeatedLines *repeated;
    ProcessLockMap tokens_in; /* uint32_t */
} Counting;

/* The most messages that a correct run puts on a channel. */
typedef struct Allowance {
    bool known;
    uint64_t most;
    bool by_own_log;  /* it rests only on the log of the process that has the channel's lines */
    bool by_messages; /* it rests on a count of other messages, which one lost line would lower */
    uint64_t to_self; /* the part of `most` that is needed only if a process sends messages to itself */
} Allowance;

/* A channel with more lines than its allowance, if no process sends messages to itself. */
typedef struct Excess {
    const Channel *channel;
    Allowance allowance;
    ChannelLines lines;
    uint64_t count, repeats;
} Excess;

/* The excesses of one kind of message, added up. */
typedef struct KindTotals {
    uint64_t repeats;        /* surplus lines that equal the line before */
    uint64_t over, short_of; /* lines above the count with no messages to oneself, and below the count with them */
} KindTotals;

static uint32_t *count_in(ProcessLockMap *counts, uint32_t process, uint32_t lock)
{
    static const uint32_t none = 0;
    return process_lock_value_of(counts, process, lock, &none, sizeof none);
}

static uint32_t *rounds_of(Counting *counting, uint32_t process, uint32_t lock)
{
    return count_in(&counting->rounds, process, lock);
}

static void count_round(Counting *counting, uint32_t event)
{
    const Trace *trace = counting->order->trace;
    ++*rounds_of(counting, trace->process[event], trace_lock(trace, event));
    counting->locks[trace_lock(trace, event)].rounds++;
}

static bool is_counted_on_receipt(const Channel *channel)
{
    return channel->received || channel->sender == NONE;
}

static uint32_t repeats_on(const Counting *counting, const Channel *channel)
{
    return counting->repeated->by_channel ? counting->repeated->by_channel[channel - channel_number(counting->order, 0)]
                                          : 0;
}

static uint32_t lines_on(const Counting *counting, const Channel *channel)
{
    if (!channel)
        return 0;
    return (is_counted_on_receipt(channel) ? channel->received : channel->sent) + repeats_on(counting, channel);
}

static ChannelLines counted_lines(const Counting *counting, const Channel *channel)
{
    return channel_lines(uncertainty_gaps(counting->replay->uncertainty), channel - channel_number(counting->order, 0),
                         is_counted_on_receipt(channel) ? EVENT_RECEIVE : EVENT_SEND);
}

static uint64_t total_of(const LockTotals *lock, MessageKind message)
{
    return MAX(lock->sent[message], lock->received[message]);
}

static void count_channel(Counting *counting, const Channel *channel)
{
    LockTotals *lock = &counting->locks[channel->lock];
    uint32_t lines = lines_on(counting, channel);
    (is_counted_on_receipt(channel) ? lock->received : lock->sent)[channel->topic] += lines;
    lock->yields += channel->topic == MESSAGE_YIELD || channel->topic == MESSAGE_INQUIRE ? lines : 0;
    if (channel->topic == MESSAGE_TOKEN && channel->receiver < PEER_ALL)
        *count_in(&counting->tokens_in, channel->receiver, channel->lock) += lines;
}

static void count_totals(Counting *counting)
{
    const Order *order = counting->order;
    const Sections *sections = &order->sections;
    for (uint32_t i = 0; i < sections->count; i++)
        count_round(counting, sections->items[i].enter);
    for (guint i = 0; i < sections->waits->len; i++)
        count_round(counting, g_array_index(sections->waits, Wait, i).request);
    for (guint i = 0; i < sections->unheld->len; i++)
        if (g_array_index(sections->unheld, UnheldEvent, i).request == NONE)
            count_round(counting, g_array_index(sections->unheld, UnheldEvent, i).event);
    for (uint32_t i = 0; i < channel_count(order); i++)
        if (channel_kinds(channel_number(order, i)))
            count_channel(counting, channel_number(order, i));
}

static uint32_t lines_between(const Counting *counting, uint32_t sender, uint32_t receiver, uint32_t lock,
                              MessageKind message)
{
    return lines_on(counting, order_channel(counting->order, sender, receiver, lock, message));
}

static bool all_are_served(const Order *order)
{
    return order->options->ending == ENDING_COMPLETE && !order->sections.waits->len;
}

/* Raymond: a node asks again only when the token has come. Neilsen-Mizuno: each request crosses an edge once. */
static Allowance allow_forwarded(const Counting *counting, const Channel *channel)
{
    const RunShape *shape = &counting->replay->shape;
    const LockTotals *lock = &counting->locks[channel->lock];
    uint64_t all_tokens = lock->sent[MESSAGE_TOKEN] + lock->received[MESSAGE_TOKEN];
    if (counting->replay->protocol->algorithm != ALGORITHM_RAYMOND || !all_tokens)
        return (Allowance){lock->rounds > 0, lock->rounds + counting->unseen_rounds * counting->processes};
    if (!channel_has_named_ends(channel) || !((shape->sent_by_name | shape->received_by_name) & KIND(TOKEN)))
        return (Allowance){true, all_tokens + counting->processes, .by_messages = true};
    uint32_t tokens = lines_between(counting, channel->receiver, channel->sender, channel->lock, MESSAGE_TOKEN);
    return (Allowance){true, tokens + !all_are_served(counting->order), .by_messages = true};
}

/* For a requester with no log: its other messages with this peer show how often it asked. */
static Allowance allow_by_messages(const Counting *counting, const Channel *channel, uint32_t requester, uint32_t peer)
{
    uint32_t most = 0;
    for (MessageKind other = MESSAGE_REQUEST; other < MESSAGE_KINDS; other++) {
        bool answers = other == MESSAGE_REPLY || other == MESSAGE_TOKEN;
        uint32_t lines =
            lines_between(counting, answers ? peer : requester, answers ? requester : peer, channel->lock, other);
        most = other == channel->topic ? most : MAX(most, lines);
    }
    bool shows_rounds = most && counting->replay->protocol->needs & KIND(REPLY);
    return (Allowance){shows_rounds, most + 1, .by_messages = true};
}

/* A process passes the token on once for each time that it comes, and once more if it began with it. Replay follows the
 * token, so this is needed only where it left out lines as doubles. */
static Allowance allow_token(Counting *counting, const Channel *channel)
{
    const Order *order = counting->order;
    if (!repeats_on(counting, channel))
        return (Allowance){0};
    /* The token cannot come back within one tick of a fine clock. */
    ChannelLines lines = counted_lines(counting, channel);
    uint32_t line = lines.events[0];
    if (trace_time(order->trace, line) != NO_VALUE &&
        timing_tick(counting->replay->uncertainty->timing, line, line) < MILLISECOND / 100)
        return (Allowance){true, lines.count, .by_own_log = true};
    if (!channel_has_named_ends(channel))
        return (Allowance){0};
    const Node *first = state_find_group(counting->replay->check->stepper.state, channel->lock)->first_holder;
    bool may_be_first = !order->trace->time || !first || first->process == channel->sender;
    return (Allowance){order->trace->time || order->options->ending == ENDING_COMPLETE,
                       *count_in(&counting->tokens_in, channel->sender, channel->lock) + may_be_first,
                       .by_messages = true};
}

/* Whether only a guess says that a process may be among its own peers. */
static bool doubts_messages_to_self(const Replay *replay)
{
    Algorithm algorithm = replay->protocol->algorithm;
    return !replay->shape.writes_to_self && (algorithm == ALGORITHM_LAMPORT || algorithm == ALGORITHM_RICART_AGRAWALA ||
                                             algorithm == ALGORITHM_SUZUKI_KASAMI);
}

/* Each request costs one message of each kind with each peer. A peer with no name may be the process itself. */
static Allowance allow_direct(Counting *counting, const Channel *channel)
{
    const LockTotals *lock = &counting->locks[channel->lock];
    Algorithm algorithm = counting->replay->protocol->algorithm;
    bool answers = channel->topic == MESSAGE_REPLY || channel->topic == MESSAGE_TOKEN;
    uint32_t requester = answers ? channel->receiver : channel->sender;
    uint32_t peer = answers ? channel->sender : channel->receiver;
    bool doubts_self = doubts_messages_to_self(counting->replay);
    if (requester >= PEER_ALL)
        return (Allowance){lock->rounds > 0, lock->rounds + counting->unseen_rounds * counting->processes,
                           .to_self = doubts_self && peer < PEER_ALL ? *rounds_of(counting, peer, channel->lock) : 0};
    uint64_t rounds = *rounds_of(counting, requester, channel->lock);
    if (!rounds)
        return peer < PEER_ALL ? allow_by_messages(counting, channel, requester, peer) : (Allowance){0};
    bool one_peer = peer != NONE || algorithm == ALGORITHM_COORDINATOR || channel->topic == MESSAGE_TOKEN;
    return (Allowance){true, (rounds + counting->unseen_rounds) * (one_peer ? 1 : counting->processes),
                       .by_own_log = one_peer && answers == is_counted_on_receipt(channel),
                       .to_self = doubts_self && !one_peer && counting->processes > 1 ? rounds : 0};
}

static Allowance allowance_of(Counting *counting, const Channel *channel)
{
    const Protocol *protocol = counting->replay->protocol;
    if (channel->topic == MESSAGE_TOKEN)
        return allow_token(counting, channel);
    Allowance allowance = protocol->forwards ? allow_forwarded(counting, channel) : allow_direct(counting, channel);
    if (channel->topic == MESSAGE_REPLY && protocol->may_use & KIND(YIELD)) {
        allowance.most += counting->locks[channel->lock].yields;
        allowance.by_messages = true;
    }
    /* A permission that was given up is asked for again. */
    if (protocol->algorithm == ALGORITHM_ROUCAIROL_CARVALHO)
        allowance.most *= 2;
    return allowance;
}

/* The kinds of message that have a bound, and that replay could not judge step by step. */
static Kinds kinds_to_count(const Replay *replay, Kinds repeated)
{
    const RunShape *shape = &replay->shape;
    const Protocol *protocol = replay->protocol;
    Kinds followed = shape->sent_by_name;
    if (!(shape->received_by_name & KIND(REQUEST)))
        followed &= ~KIND(REPLY);
    if (protocol->forwards &&
        !(shape->received & (protocol->algorithm == ALGORITHM_RAYMOND ? KIND(TOKEN) : KIND(REQUEST))))
        followed &= ~KIND(REQUEST);
    if (!replay->check->obeyed)
        followed &= shape->received;
    return protocol->needs & (repeated | (~KIND(TOKEN) & (shape->sent | shape->received) & ~followed));
}

/* How many of the lines may be for requests from before the requester's log begins. */
static uint32_t count_early_lines(const Counting *counting, const Channel *channel, ChannelLines lines)
{
    const LineGaps *gaps = uncertainty_gaps(counting->replay->uncertainty);
    uint32_t requester = channel->topic == MESSAGE_REPLY ? channel->receiver : channel->sender;
    uint32_t begins = requester < PEER_ALL ? gaps->processes[requester].first : counting->last_log_begins;
    uint32_t early = 0;
    while (begins != NONE && early < lines.count && order_position(counting->order, lines.events[early]) < begins)
        early++;
    /* Where nobody waits for a message, it may arrive after its round has ended. */
    bool may_trail = algorithm_releases(counting->replay->protocol->algorithm);
    return early + may_trail * (channel_has_named_ends(channel) ? 1 : counting->processes);
}

static uint32_t find_last_beginning(const Replay *replay)
{
    const LineGaps *gaps = uncertainty_gaps(replay->uncertainty);
    uint32_t last = 0;
    for (uint32_t process = 0; process < replay->order->trace->processes.count; process++)
        last = gaps->processes[process].first == NONE ? last : MAX(last, gaps->processes[process].first);
    return last;
}

/* A logger that doubles lines does not choose one kind of message for it. */
static bool repeats_are_a_habit(const Counting *counting, const KindTotals *totals, MessageKind message)
{
    for (MessageKind other = MESSAGE_REQUEST; other < MESSAGE_KINDS; other++)
        if (other != message && totals[other].repeats)
            return false;
    return totals[message].repeats >= HABIT && !counting->repeated->others_doubled;
}

/* A program that sends messages to itself does so for every request. */
static bool rules_out_self(const Counting *counting, const KindTotals *totals)
{
    return !counting->unseen_rounds && all_are_served(counting->order) && totals->over >= HABIT &&
           totals->short_of >= HABIT;
}

static DoubtKind doubt_whole_run(const Counting *counting)
{
    const ProtocolCheck *check = counting->replay->check;
    if (check->interruptions.first_down != NONE)
        return DOUBT_RECOVERY;
    if (check->foreign)
        return DOUBT_FOREIGN;
    bool incomplete = uncertainty_gaps(counting->replay->uncertainty)->incomplete;
    return incomplete || !counting->order->trace->kind_count[EVENT_ENTER] ? DOUBT_UNCOUNTED : NO_DOUBT;
}

static DoubtKind doubt_surplus(const Counting *counting, const Excess *excess, uint64_t extra, bool is_habit)
{
    const Channel *channel = excess->channel;
    DoubtKind doubt = doubt_whole_run(counting);
    bool may_be_doubled = excess->repeats >= extra && !is_habit;
    if (doubt && doubt != DOUBT_UNCOUNTED)
        return doubt;
    if (may_be_doubled && extra == 1)
        return DOUBT_DOUBLE;
    bool unlogged_yields = channel->topic == MESSAGE_REPLY && counting->replay->protocol->may_use & KIND(YIELD) &&
                           !counting->locks[channel->lock].yields;
    if (doubt || unlogged_yields || (excess->allowance.by_messages && extra == 1 && !is_habit) ||
        extra <= count_early_lines(counting, channel, excess->lines) ||
        (!excess->allowance.by_own_log && counting->order->options->ending != ENDING_COMPLETE))
        return DOUBT_UNCOUNTED;
    return may_be_doubled ? DOUBT_DOUBLE : NO_DOUBT;
}

static void keep_surest(MessageCounts *counts, Surplus surplus)
{
    if (!counts->surplus.count || (counts->surplus.doubt && !surplus.doubt))
        counts->surplus = surplus;
}

static void judge_excess(const Counting *counting, const Excess *excess, const KindTotals *totals,
                         MessageCounts *counts)
{
    const Channel *channel = excess->channel;
    Allowance allowance = excess->allowance;
    bool may_be_self = allowance.to_self && !rules_out_self(counting, &totals[channel->topic]);
    bool self_explains = may_be_self && excess->count <= allowance.most;
    uint64_t allowed = allowance.most - (may_be_self && !self_explains ? 0 : allowance.to_self);
    bool is_habit = excess->repeats && repeats_are_a_habit(counting, totals, channel->topic);
    DoubtKind doubt = doubt_surplus(counting, excess, excess->count - allowed, is_habit);
    keep_surest(counts, (Surplus){excess->count, allowed, channel->topic, channel->sender, channel->receiver,
                                  excess->lines.events[MIN(allowed, excess->lines.count - 1)],
                                  self_explains ? DOUBT_TO_SELF : doubt});
}

/* Returns whether the channel has a count to be compared with. */
static bool find_excess(Counting *counting, const Channel *channel, GArray *excesses, KindTotals *totals)
{
    Excess excess = {channel, allowance_of(counting, channel), .count = lines_on(counting, channel)};
    uint64_t most = excess.allowance.most, allowed = most - excess.allowance.to_self;
    if (!excess.allowance.known)
        return false;
    if (excess.allowance.to_self) {
        totals->over += excess.count - MIN(excess.count, allowed);
        totals->short_of += most - MIN(excess.count, most);
    }
    if (excess.count <= allowed)
        return true;
    excess.lines = counted_lines(counting, channel);
    excess.repeats = repeats_on(counting, channel);
    excess.count = excess.lines.count + excess.repeats;
    if (excess.count <= allowed)
        return true;
    for (uint32_t i = 0; i < excess.lines.count; i++)
        excess.repeats += uncertainty_gaps(counting->replay->uncertainty)->repeats[excess.lines.events[i]];
    totals->repeats += MIN(excess.repeats, excess.count - allowed);
    g_array_append_val(excesses, excess);
    return true;
}

/* Under Raymond's algorithm the token answers each request. If lines name no peer, only the totals show that. */
static void judge_unnamed_forwards(const Counting *counting, const Channel *channel, MessageCounts *counts)
{
    const LockTotals *lock = &counting->locks[channel->lock];
    uint64_t requests = total_of(lock, MESSAGE_REQUEST), tokens = total_of(lock, MESSAGE_TOKEN);
    uint64_t allowed = tokens + (all_are_served(counting->order) ? 0 : counting->processes);
    if (!tokens || requests <= allowed)
        return;
    ChannelLines lines = counted_lines(counting, channel);
    DoubtKind doubt = doubt_whole_run(counting);
    if (!doubt && (requests - allowed < HABIT || !all_are_served(counting->order)))
        doubt = DOUBT_UNCOUNTED;
    if (lines.count)
        keep_surest(counts,
                    (Surplus){requests, allowed, MESSAGE_REQUEST, NONE, NONE, lines.events[lines.count - 1], doubt});
}

static MessageCounts judge_channels(Counting *counting, Kinds kinds)
{
    const RunShape *shape = &counting->replay->shape;
    bool by_totals = counting->replay->protocol->algorithm == ALGORITHM_RAYMOND &&
                     !((shape->sent_by_name | shape->received_by_name) & KIND(REQUEST));
    MessageCounts counts = {0};
    KindTotals totals[MESSAGE_KINDS] = {0};
    g_autoptr(GArray) excesses = g_array_new(false, false, sizeof(Excess));
    for (uint32_t i = 0; i < channel_count(counting->order); i++) {
        const Channel *channel = channel_number(counting->order, i);
        if (channel_kinds(channel) & kinds)
            counts.judged |= find_excess(counting, channel, excesses, &totals[channel->topic]);
        if (by_totals && channel_kinds(channel) == KIND(REQUEST))
            judge_unnamed_forwards(counting, channel, &counts);
    }
    for (guint i = 0; i < excesses->len; i++)
        judge_excess(counting, &g_array_index(excesses, Excess, i), totals, &counts);
    return counts;
}

MessageCounts check_message_counts(const Replay *replay)
{
    const Order *order = replay->order;
    const Trace *trace = order->trace;
    g_auto(RepeatedLines) repeated = repeated_lines_find(order);
    Kinds kinds = kinds_to_count(replay, repeated.kinds);
    if (!kinds)
        return (MessageCounts){0};
    g_autofree LockTotals *locks = g_new0(LockTotals, trace->locks.count);
    bool shows_every_request = order->options->ending == ENDING_COMPLETE && trace->kind_count[EVENT_REQUEST];
    Counting counting = {replay,
                         order,
                         process_lock_new(trace),
                         locks,
                         MAX((int64_t)trace->processes.count, order->options->processes),
                         !shows_every_request,
                         find_last_beginning(replay),
                         &repeated,
                         process_lock_new(trace)};
    count_totals(&counting);
    MessageCounts counts = judge_channels(&counting, kinds);
    process_lock_clear(&counting.rounds);
    process_lock_clear(&counting.tokens_in);
    return counts;
}
