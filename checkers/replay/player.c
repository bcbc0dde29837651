#include "checkers/replay/player.h"

#include "checkers/protocols/common.h"

enum {
    RECENT_SECTIONS = 16,   /* a section is compared with this many of those before it */
    CACHED_CHANNELS = 4096, /* with more than this many, links are fetched ahead */
    FETCH_AHEAD = 12,       /* events */
};

static const Rule served_late = {
    .code = "QC001",
    .did = "{P}'s request ({a}, {P}) was served after {Q}'s later one ({b}, {Q})",
    .required = "requests are served in (stamp, process) order",
    .assumes = ASSUMES_ORDER,
};

/* A message's channel knows what its line may leave out: the peer, the lock, even the kind. */
static Route route_from(Player *player, const Channel *channel, uint32_t process, uint32_t peer)
{
    Route route = {.node = world_node(player->world, process, channel->lock),
                   .message = channel->topic < MESSAGE_KINDS ? channel->topic : MESSAGE_OTHER,
                   .broadcast = peer == PEER_ALL};
    route.ignored = !((player->protocol->needs | player->protocol->may_use) & 1U << route.message);
    if (peer < PEER_ALL && !route.ignored)
        route.link = world_link(player->world, route.node, peer);
    if (!route.ignored && channel_kinds(channel))
        group_enrol(route.node);
    return route;
}

/* Notes who takes part in each lock's algorithm, and which of its messages they log. */
static void survey(Player *player, const Channel *channel, Route ends[2])
{
    Kinds kind = channel_kinds(channel) & (player->protocol->needs | player->protocol->may_use);
    if (channel->sender != NONE) {
        Node *sender = (ends[1] = route_from(player, channel, channel->sender, channel->receiver)).node;
        sender->grants |= kind == KIND(REPLY);
        sender->group->sent |= channel->sent ? kind : 0;
    }
    if (channel->receiver < PEER_ALL) {
        Node *receiver = (ends[0] = route_from(player, channel, channel->receiver, channel->sender)).node;
        receiver->addressed |= channel->sent > 1 ? kind : 0;
        receiver->received |= channel->received ? kind : 0;
        receiver->anonymous |= channel->sender == NONE && channel->received ? kind : 0;
        receiver->group->to_self |= channel->sender == channel->receiver && channel->received ? kind : 0;
        receiver->group->received |= receiver->received;
    }
}

void player_init(Player *player, const Order *order, const Protocol *protocol, bool high_first)
{
    const Trace *trace = order->trace;
    World *world = world_new(trace->processes.count, trace->locks.count, trace->name_rank);
    world->high_first = high_first;
    world->forwards = protocol->forwards;
    world->entries_logged = trace->kind_count[EVENT_ENTER] > 0;
    *player = (Player){.order = order, .protocol = protocol, .world = world};
    if (protocol->service == SERVICE_BY_STAMP && trace->stamp)
        player->served = g_new(Served, order->sections.count);
    player->routes = g_malloc0_n(channel_count(order), sizeof *player->routes);
    for (uint32_t i = 0; i < channel_count(order); i++)
        survey(player, channel_number(order, i), player->routes[i]);
}

void player_clear(Player *player)
{
    world_free(player->world);
    g_free(player->served);
    g_free(player->routes);
}

static void tell(Player *player, const Breach *breach, Doubt doubt)
{
    if (player->listener && !player->listener(player->data, breach, doubt))
        player->stopped = true;
}

static void apply_own(Player *player, Node *node, EventKind kind, uint32_t event)
{
    Step step = step_of(node, kind, MESSAGE_OTHER, NULL);
    step.event = event;
    protocol_apply(player->protocol, player->world, &step);
}

static const Section *section_of(const Player *player, const Node *node)
{
    return &player->order->sections.items[node->section];
}

/* Whether the node is in a section that it may have left: one with no end, or with a second entry, which is what a lost
 * exit looks like if a later one is doubled. */
static bool may_have_left(const Player *player, const Node *node, uint32_t event)
{
    if (node->phase != PHASE_INSIDE)
        return false;
    const Section *section = section_of(player, node);
    if (section->flags & SECTION_REENTERED)
        return true;
    return section->end == NONE &&
           order_position(player->order, event) > order_position(player->order, section->held_until);
}

static Doubt doubt_inside(const Player *player, const Step *step)
{
    const Order *order = player->order;
    const Section *section = section_of(player, step->node);
    if (section->flags & SECTION_INFERRED)
        return DOUBT_UNSEEN;
    if (may_have_left(player, step->node, step->event))
        return order->trace->kind_count[EVENT_EXIT] ? DOUBT_LOST_EXIT : DOUBT_UNSEEN;

    return order->marks[step->event] & MARK_UNSURE ? DOUBT_LATE_EXIT : DOUBT_NONE;
}

static void report(Player *player, const Step *step, const Breach *breach)
{
    if (!(breach->rule->assumes & ASSUMES_INSIDE)) {
        /* If the section had already ended, the step may belong to the next round. */
        bool next_round = breach->rule->assumes & ASSUMES_SAME_ROUND && player->order->marks[step->event] & MARK_UNSURE;
        tell(player, breach, next_round ? DOUBT_LATE_EXIT : DOUBT_NONE);
        return;
    }
    Doubt doubt = doubt_inside(player, step);
    tell(player, breach, doubt);
    if (doubt == DOUBT_UNSEEN || may_have_left(player, step->node, step->event))
        apply_own(player, step->node, EVENT_EXIT, step->event);
}

static inline void take(Player *player, const Step *step)
{
    const Protocol *protocol = player->protocol;
    Breach breach;
    if (protocol->forbids(player->world, step, &breach))
        report(player, step, &breach);
    if (step->kind == EVENT_SEND && !protocol->forwards && forbids_surplus(player->world, step, &breach))
        report(player, step, &breach);
    protocol_apply(protocol, player->world, step);
}

static void check_service(Player *player, Node *node, uint32_t index, uint32_t event)
{
    Group *group = node->group;
    int64_t stamp = node->phase == PHASE_WAITING ? node->stamp : NO_VALUE;
    if (stamp == NO_VALUE)
        return;
    player->served[index] = (Served){stamp, node->request, group->last_section};
    player->stamped++;
    uint32_t earlier = stamp <= group->highest_served ? group->last_section : NONE;
    for (int looks = 0; earlier != NONE && looks < RECENT_SECTIONS; looks++) {
        const Served *other = &player->served[earlier];
        uint32_t enter = player->order->sections.items[earlier].enter;
        const Node *peer = world_node(player->world, player->order->trace->process[enter], group->lock);
        if (precedes(player->world, stamp, node, other->stamp, peer))
            tell(player, &(Breach){&served_late, node, peer, event, {enter, node->request}, stamp, other->stamp, NONE},
                 DOUBT_NONE);
        earlier = other->previous;
    }
    group->last_section = index;
    group->highest_served = MAX(group->highest_served, stamp);
}

static void enter(Player *player, Node *node, uint32_t event)
{
    const Sections *sections = &player->order->sections;
    while (sections->items[player->next_section].enter != event)
        player->next_section++;
    uint32_t index = player->next_section;
    uint32_t flags = sections->items[index].flags;
    /* Under Lamport's algorithm a reply can trail the release of the request that it answers. */
    bool trailing = flags & SECTION_INFERRED && node->phase == PHASE_IDLE && node->group->sent & KIND(RELEASE);
    if (flags & SECTION_OPENS_INSIDE || trailing)
        return;
    /* With nothing between two entries, one line is a double, or the log shows too little to judge the second. */
    if (node->phase != PHASE_INSIDE) {
        if (player->served)
            check_service(player, node, index, event);
        Step step = step_of(node, EVENT_ENTER, MESSAGE_OTHER, NULL);
        step.event = event;
        if (flags & SECTION_INFERRED || !node->member || !player->order->talks[node->process])
            protocol_apply(player->protocol, player->world, &step);
        else
            take(player, &step);
    }
    node->section = index;
}

/* A send that is printed late may still be for the round before. */
static bool is_for_latest_request(const Order *order, const Node *sender, uint32_t send)
{
    return sender->request != NONE && order_position(order, send) >= order_position(order, sender->request);
}

/* Fills in what a receive's line leaves to its send's. */
static inline void read_cause(const Player *player, Step *step)
{
    const Order *order = player->order;
    uint32_t send = step->cause = order->partner[step->event];
    if (send == NONE || !step->link || order->marks[step->event] & (MARK_SHIFTED | MARK_GUESSED) ||
        (order->broken && order_channel_of(order, step->event)->broken))
        return;
    if (step->stamp == NO_VALUE && player->protocol->stamped & 1U << step->message)
        step->stamp = trace_stamp(order->trace, send);
    const Node *sender = step->link->peer;
    if (step->message != MESSAGE_REQUEST || !is_for_latest_request(order, sender, send))
        return;
    step->request = sender->request;
    /* A request's stamp is its send's: a higher one on this line is the receiver's clock. */
    if (sender->stamp != NO_VALUE && (step->stamp == NO_VALUE || step->stamp > sender->stamp))
        step->stamp = sender->stamp;
}

/* After `defer`, a reply may have no send line. */
static void imply_reply(Player *player, const Step *receive)
{
    Node *sender = receive->link->peer;
    Step step = step_of(sender, EVENT_SEND, MESSAGE_REPLY, world_link(player->world, sender, receive->node->process));
    step.event = receive->cause;
    protocol_apply(player->protocol, player->world, &step);
}

/* A request or a release shows that the section or the wait before it is over, whatever lines are missing. */
static inline void imply_exit(Player *player, const Step *step)
{
    Node *node = step->node;
    bool asks = step->kind == EVENT_REQUEST || (step_sends(step, MESSAGE_REQUEST) && !player->protocol->forwards);
    if (asks ? may_have_left(player, node, step->event)
             : step_sends(step, MESSAGE_RELEASE) && node->phase == PHASE_WAITING &&
                   (node->answered || !player->world->entries_logged))
        apply_own(player, node, EVENT_EXIT, step->event);
}

static inline void play_message(Player *player, Node *node, uint32_t event, const Route *route)
{
    const Trace *trace = player->order->trace;
    Step step = step_of(node, trace->kind[event], route->message, route->link);
    step.event = event;
    step.broadcast = route->broadcast;
    step.stamp = trace_stamp(trace, event);
    step.origin = trace_origin(trace, event);
    if (step.kind == EVENT_SEND) {
        imply_exit(player, &step);
    } else {
        read_cause(player, &step);
        if (G_UNLIKELY(trace->kind_count[EVENT_DEFER]) && step.link && step.cause != NONE &&
            trace->kind[step.cause] == EVENT_EXIT)
            imply_reply(player, &step);
    }
    take(player, &step);
}

static void play_own(Player *player, Node *node, uint32_t event)
{
    const Trace *trace = player->order->trace;
    Step step = step_of(node, trace->kind[event], MESSAGE_OTHER, NULL);
    step.event = event;
    switch (step.kind) {
    case EVENT_REQUEST:
        step.stamp = trace_stamp(trace, event);
        imply_exit(player, &step);
        break;
    case EVENT_EXIT: /* one that closes no section: its enter line is missing, unless it was printed late */
        if (node->phase == PHASE_INSIDE || node->phase == PHASE_IDLE ||
            (node->section != NONE && section_of(player, node)->exit == event))
            return;
        break;
    case EVENT_ABORT:
        if (node->phase != PHASE_WAITING)
            return;
        break;
    case EVENT_DEFER:
        if (trace_peer(trace, event) >= PEER_ALL)
            return;
        step.link = world_link(player->world, node, trace->peer[event]);
        break;
    case EVENT_QUEUE:
        if (trace_queue(trace, event) == NONE || !player->protocol->compares_queues || !node->member)
            return;
        step.queue = trace_list(trace, trace->queue[event]);
        player->compared++;
        break;
    default:
        return;
    }
    take(player, &step);
}

static inline bool is_message(const Trace *trace, uint32_t event)
{
    return trace->kind[event] == EVENT_SEND || trace->kind[event] == EVENT_RECEIVE;
}

static inline Route *route_at(const Player *player, uint32_t message)
{
    return &player->routes[player->order->channel_of[message]][player->order->trace->kind[message] == EVENT_SEND];
}

void player_step(Player *player, uint32_t event)
{
    const Trace *trace = player->order->trace;
    uint8_t marks = player->order->marks[event];
    if (G_UNLIKELY(marks & MARK_DOUBLE))
        return;
    const Route *route = is_message(trace, event) ? route_at(player, event) : NULL;
    Node *node = route ? route->node : world_node(player->world, trace->process[event], trace_lock(trace, event));
    bool closes = marks & MARK_CLOSES;
    if (G_UNLIKELY(closes) && (node->phase == PHASE_INSIDE || !route))
        apply_own(player, node, EVENT_EXIT, event);
    if (route && !route->ignored)
        play_message(player, node, event, route);
    else if (!route && (!closes || trace->kind[event] == EVENT_QUEUE))
        play_own(player, node, event);
    if (G_UNLIKELY(marks & MARK_OPENS))
        enter(player, node, event);
}

/* With hundreds of processes, a message's route and link are each a cache miss unless they are asked for early.
 * GCC drops a call that only prefetches, so it must be inlined first. */
__attribute__((always_inline)) static inline void fetch_ahead(const Player *player, uint32_t position)
{
    const Order *order = player->order;
    if (order->trace->count - position <= 2 * FETCH_AHEAD)
        return;
    uint32_t near = order_event(order, position + FETCH_AHEAD), far = order_event(order, position + 2 * FETCH_AHEAD);
    if (is_message(order->trace, far))
        __builtin_prefetch(route_at(player, far));
    const Link *link = is_message(order->trace, near) ? route_at(player, near)->link : NULL;
    if (link) {
        __builtin_prefetch(link);
        __builtin_prefetch(&link->releases);
    }
}

uint32_t player_run(Player *player)
{
    const Order *order = player->order;
    bool crowded = channel_count(order) > CACHED_CHANNELS;
    uint32_t position = 0;
    for (; position < order->trace->count && !player->stopped; position++) {
        if (crowded)
            fetch_ahead(player, position);
        player_step(player, order_event(order, position));
    }
    for (uint32_t lock = 0; player->protocol->finish && lock < player->world->locks; lock++) {
        Group *group = world_find_group(player->world, lock);
        if (group)
            player->protocol->finish(player->world, group);
    }
    return position;
}
