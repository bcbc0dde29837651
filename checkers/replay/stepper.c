#include "checkers/replay/stepper.h"

#include "checkers/protocols/common.h"
#include "checkers/replay/threads.h"

enum {
    RECENT_SECTIONS = 16,  /* a section is compared with this many of those before it */
    LOOKS_PER_EVENT = 128, /* peer lookups allowed for each event, on top of FREE_LOOKS */
    FREE_LOOKS = 1 << 20,
    CACHED_CHANNELS = 4096, /* with more than this many, links are fetched ahead */
    FETCH_AHEAD = 12,       /* events */
};

static const ProtocolRule served_late = {
    .code = "QC001",
    .did = "{P}'s request ({a}, {P}) was served after {Q}'s later one ({b}, {Q})",
    .required = "requests are served in (stamp, process) order",
    .assumes = ASSUMES_ORDER,
};

static const ProtocolRule too_costly = {
    .code = "PR009",
    .did = "replay stopped at a step of {P}'s, as it had reached its limit on work",
    .knew = "Many steps each depend on many other processes, and the log shows no messages to or from those.",
    .required = "a correct run does not do that",
};

void stepper_init(Stepper *stepper, Uncertainty *uncertainty, const Protocol *protocol, bool high_first)
{
    const Order *order = uncertainty->order;
    const Trace *trace = order->trace;
    ProtocolState *state =
        protocol_state_new(protocol->algorithm, trace->processes.count, trace->locks.count, trace_name_ranks(trace));
    state->high_first = high_first;
    state->looks_left = FREE_LOOKS + (int64_t)LOOKS_PER_EVENT * trace->count;
    state->entries_logged = trace->kind_count[EVENT_ENTER] > 0;
    state->queues_logged = trace->kind_count[EVENT_QUEUE] > 0;
    *stepper = (Stepper){.uncertainty = uncertainty, .order = order, .protocol = protocol, .state = state};
    if (protocol->service == SERVICE_BY_STAMP && trace->stamp)
        stepper->served = g_new(ServedRequest, order->sections.count);
    stepper->routes = routes_new(order, protocol, state);
}

void stepper_clear(Stepper *stepper)
{
    protocol_state_free(stepper->state);
    g_free(stepper->served);
    g_free(stepper->routes);
}

static void tell(Stepper *stepper, const Breach *breach, DoubtKind doubt)
{
    if (stepper->listener && !stepper_gave_up(stepper) && !stepper->listener(stepper->data, breach, doubt))
        stepper->stopped = true;
}

static void apply_own(Stepper *stepper, Node *node, EventKind kind, uint32_t event)
{
    Step step = step_of(node, kind, MESSAGE_OTHER, NULL);
    step.event = event;
    protocol_apply(stepper->protocol, stepper->state, &step);
}

static const Section *section_of(const Stepper *stepper, const Node *node)
{
    return &stepper->order->sections.items[node->section];
}

/* Whether the node is in a section that it may have left: one with no end, or with a second entry, which is what a lost
 * exit looks like if a later one is doubled. */
static bool may_have_left(const Stepper *stepper, const Node *node, uint32_t event)
{
    if (node->phase != PHASE_INSIDE)
        return false;
    const Section *section = section_of(stepper, node);
    if (section->flags & SECTION_REENTERED)
        return true;
    return section->end == NONE &&
           order_position(stepper->order, event) > order_position(stepper->order, section->held_until);
}

static DoubtKind doubt_inside(const Stepper *stepper, const Step *step)
{
    g_assert(step->node->section != NONE);
    const Order *order = stepper->order;
    const Section *section = section_of(stepper, step->node);
    if (section->flags & SECTION_INFERRED)
        return DOUBT_UNSEEN;
    if (may_have_left(stepper, step->node, step->event))
        return order->trace->kind_count[EVENT_EXIT] ? DOUBT_LOST_EXIT : DOUBT_UNSEEN;
    return order->marks[step->event] & MARK_UNSURE ? DOUBT_LATE_EXIT : NO_DOUBT;
}

static void report(Stepper *stepper, const Step *step, const Breach *breach)
{
    if (!(breach->rule->assumes & ASSUMES_INSIDE)) {
        /* If the section had already ended, the step may belong to the next round. */
        bool next_round =
            breach->rule->assumes & ASSUMES_SAME_ROUND && stepper->order->marks[step->event] & MARK_UNSURE;
        tell(stepper, breach, next_round ? DOUBT_LATE_EXIT : NO_DOUBT);
        return;
    }
    DoubtKind doubt = doubt_inside(stepper, step);
    tell(stepper, breach, doubt);
    if (doubt == DOUBT_UNSEEN || may_have_left(stepper, step->node, step->event))
        apply_own(stepper, step->node, EVENT_EXIT, step->event);
}

static void take(Stepper *stepper, const Step *step)
{
    const Protocol *protocol = stepper->protocol;
    Breach breach;
    if (protocol->forbids(stepper->state, step, &breach))
        report(stepper, step, &breach);
    protocol_apply(protocol, stepper->state, step);
}

/* A `queue` line of a queue that is kept in order of arrival. */
static void take_arrival_queue(Stepper *stepper, const Step *look)
{
    Breach breach;
    follow_logged_queue(stepper, look);
    if (stepper->protocol->forbids(stepper->state, look, &breach) && !is_queue_explained(stepper, look, breach.peer))
        report(stepper, look, &breach);
}

static void check_service(Stepper *stepper, Node *node, uint32_t index, uint32_t event)
{
    Group *group = node->group;
    int64_t stamp = node->phase == PHASE_WAITING ? node->stamp : NO_VALUE;
    if (stamp == NO_VALUE)
        return;
    stepper->served[index] = (ServedRequest){stamp, node->request, group->last_section};
    stepper->stamped++;
    uint32_t earlier = stamp <= group->highest_served ? group->last_section : NONE;
    for (int looks = 0; earlier != NONE && looks < RECENT_SECTIONS; looks++) {
        const ServedRequest *other = &stepper->served[earlier];
        uint32_t enter = stepper->order->sections.items[earlier].enter;
        const Node *peer = state_node(stepper->state, stepper->order->trace->process[enter], group->lock);
        if (precedes(stepper->state, stamp, node, other->stamp, peer))
            tell(stepper, &(Breach){&served_late, node, peer, event, {enter, node->request}, stamp, other->stamp, NONE},
                 NO_DOUBT);
        earlier = other->previous;
    }
    group->last_section = index;
    group->highest_served = MAX(group->highest_served, stamp);
}

static void enter(Stepper *stepper, Node *node, uint32_t event)
{
    const Sections *sections = &stepper->order->sections;
    while (sections->items[stepper->next_section].enter != event)
        stepper->next_section++;
    uint32_t index = stepper->next_section;
    uint32_t flags = sections->items[index].flags;
    /* Under Lamport's algorithm a reply can trail the release of the request that it answers. */
    bool trailing = flags & SECTION_INFERRED && node->phase == PHASE_IDLE && node->group->sent & KIND(RELEASE);
    if (flags & SECTION_OPENS_INSIDE || trailing)
        return;
    /* With nothing between two entries, one line is a double, or the log shows too little to judge the second. */
    if (node->phase != PHASE_INSIDE) {
        /* Where a request is printed late, its replies seem complete too soon. */
        if (stepper->served && (!(flags & SECTION_INFERRED) || has_every_permission(node)))
            check_service(stepper, node, index, event);
        Step step = step_of(node, EVENT_ENTER, MESSAGE_OTHER, NULL);
        step.event = event;
        if (flags & SECTION_INFERRED || !node->member || !stepper->order->logs_messages[node->process])
            protocol_apply(stepper->protocol, stepper->state, &step);
        else
            take(stepper, &step);
    }
    node->section = index;
}

/* A send that is printed late may still be for the round before. */
static bool is_for_latest_request(const Order *order, const Node *sender, uint32_t send)
{
    return sender->request != NONE && order_position(order, send) >= order_position(order, sender->request);
}

/* Fills in what a receive's line leaves to its send's. */
static void read_cause(const Stepper *stepper, Step *step)
{
    const Order *order = stepper->order;
    uint32_t send = step->cause = order->partner[step->event];
    if (!((stepper->protocol->stamped | KIND(REQUEST)) & 1U << step->message))
        return;
    if (send == NONE || !step->link || order->marks[step->event] & (MARK_SHIFTED | MARK_GUESSED) ||
        (order->broken && order_channel_of(order, step->event)->broken))
        return;
    if (step->stamp == NO_VALUE && stepper->protocol->stamped & 1U << step->message)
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
static void imply_reply(Stepper *stepper, const Step *receive)
{
    Node *sender = receive->link->peer;
    Step step = step_of(sender, EVENT_SEND, MESSAGE_REPLY, state_link(stepper->state, sender, receive->node->process));
    step.event = receive->cause;
    protocol_apply(stepper->protocol, stepper->state, &step);
}

/* A request or a release shows that the section or the wait before it is over, whatever lines are missing. */
static void imply_exit(Stepper *stepper, const Step *step)
{
    Node *node = step->node;
    bool asks = step->kind == EVENT_REQUEST || (step_sends(step, MESSAGE_REQUEST) && !stepper->protocol->forwards);
    if (asks ? may_have_left(stepper, node, step->event)
             : step_sends(step, MESSAGE_RELEASE) && node->phase == PHASE_WAITING &&
                   (node->answered || !stepper->state->entries_logged))
        apply_own(stepper, node, EVENT_EXIT, step->event);
}

static void apply_send(Stepper *stepper, const Step *step)
{
    const Protocol *protocol = stepper->protocol;
    Breach breach;
    imply_exit(stepper, step);
    if (protocol->forbids(stepper->state, step, &breach))
        report(stepper, step, &breach);
    if (!protocol->forwards && forbids_surplus(stepper->state, step, &breach))
        report(stepper, step, &breach);
    state_send(stepper->state, step);
    protocol->apply(stepper->state, step);
}

static void apply_receive(Stepper *stepper, Step *step)
{
    const Protocol *protocol = stepper->protocol;
    const Trace *trace = stepper->order->trace;
    Breach breach;
    read_cause(stepper, step);
    if (G_UNLIKELY(trace->kind_count[EVENT_DEFER]) && step->link && step->cause != NONE &&
        trace->kind[step->cause] == EVENT_EXIT)
        imply_reply(stepper, step);
    if (protocol->forbids_receipt && protocol->forbids_receipt(stepper->state, step, &breach))
        report(stepper, step, &breach);
    state_receive(step);
    protocol->apply(stepper->state, step);
}

static void apply_message(Stepper *stepper, uint32_t event, EventKind kind)
{
    const Order *order = stepper->order;
    const Trace *trace = order->trace;
    const Route *route = route_of(stepper->routes, order, event, kind);
    Step step = step_of(route->node, kind, route->message, route->link);
    step.event = event;
    step.broadcast = route->broadcast;
    step.stamp = trace_stamp(trace, event);
    step.origin = trace_origin(trace, event);
    uint8_t marks = order->marks[event];
    if (G_UNLIKELY(marks & MARK_CLOSES) && step.node->phase == PHASE_INSIDE)
        apply_own(stepper, step.node, EVENT_EXIT, event);
    if (!route->ignored && kind == EVENT_SEND)
        apply_send(stepper, &step);
    else if (!route->ignored)
        apply_receive(stepper, &step);
    if (G_UNLIKELY(marks & MARK_OPENS))
        enter(stepper, step.node, event);
}

static void apply_own_line(Stepper *stepper, Node *node, uint32_t event)
{
    const Trace *trace = stepper->order->trace;
    Step step = step_of(node, trace->kind[event], MESSAGE_OTHER, NULL);
    step.event = event;
    switch (step.kind) {
    case EVENT_REQUEST:
        step.stamp = trace_stamp(trace, event);
        imply_exit(stepper, &step);
        break;
    case EVENT_EXIT: /* one that closes no section: its enter line is missing, unless it was printed late */
        if (node->phase == PHASE_INSIDE || node->phase == PHASE_IDLE ||
            (node->section != NONE && section_of(stepper, node)->exit == event))
            return;
        break;
    case EVENT_ABORT:
        if (node->phase != PHASE_WAITING)
            return;
        break;
    case EVENT_DEFER:
        if (trace_peer(trace, event) >= PEER_ALL)
            return;
        step.link = state_link(stepper->state, node, trace->peer[event]);
        break;
    case EVENT_QUEUE:
        if (trace_queue(trace, event) == NONE || !stepper->protocol->compares_queues || !node->member)
            return;
        step.queue = trace_list(trace, trace->queue[event]);
        stepper->compared++;
        if (stepper->protocol->service != SERVICE_BY_ARRIVAL)
            break;
        take_arrival_queue(stepper, &step);
        return;
    default:
        return;
    }
    take(stepper, &step);
}

static void apply_other(Stepper *stepper, uint32_t event)
{
    const Trace *trace = stepper->order->trace;
    uint8_t marks = stepper->order->marks[event];
    Node *node = state_node(stepper->state, trace->process[event], trace_lock(trace, event));
    if (marks & MARK_CLOSES)
        apply_own(stepper, node, EVENT_EXIT, event);
    if (!(marks & MARK_CLOSES) || trace->kind[event] == EVENT_QUEUE)
        apply_own_line(stepper, node, event);
    if (marks & MARK_OPENS)
        enter(stepper, node, event);
}

static void apply_event(Stepper *stepper, uint32_t event)
{
    uint8_t kind = stepper->order->trace->kind[event];
    if (G_UNLIKELY(stepper->order->marks[event] & MARK_DOUBLE))
        return;
    if (kind == EVENT_SEND)
        apply_message(stepper, event, EVENT_SEND);
    else if (kind == EVENT_RECEIVE)
        apply_message(stepper, event, EVENT_RECEIVE);
    else
        apply_other(stepper, event);
}

void stepper_step(Stepper *stepper, uint32_t event)
{
    if (!stepper_gave_up(stepper))
        apply_event(stepper, event);
}

static inline const Route *route_ahead(const Stepper *stepper, uint32_t position)
{
    const Order *order = stepper->order;
    uint32_t event = order_event(order, position);
    uint8_t kind = order->trace->kind[event];
    static const Route none;
    return kind == EVENT_SEND || kind == EVENT_RECEIVE ? route_of(stepper->routes, order, event, kind) : &none;
}

/* With hundreds of processes, a message's route and link are each a cache miss unless they are asked for early.
 * GCC drops a call that only prefetches, so it must be inlined first. */
__attribute__((always_inline)) static inline void fetch_ahead(const Stepper *stepper, uint32_t position)
{
    if (stepper->order->trace->count - position <= 2 * FETCH_AHEAD)
        return;
    __builtin_prefetch(route_ahead(stepper, position + 2 * FETCH_AHEAD));
    const Link *link = route_ahead(stepper, position + FETCH_AHEAD)->link;
    if (link) {
        __builtin_prefetch(link);
        __builtin_prefetch(&link->releases);
    }
}

static void give_up(Stepper *stepper, uint32_t event)
{
    const Trace *trace = stepper->order->trace;
    const Node *node = state_node(stepper->state, trace->process[event], trace_lock(trace, event));
    stepper->listener(stepper->data, &(Breach){&too_costly, node, NULL, event, {NONE, NONE}, .blamed = NONE},
                      DOUBT_GAVE_UP);
}

static void finish(Stepper *stepper)
{
    for (uint32_t lock = 0; stepper->protocol->finish && lock < stepper->state->locks; lock++) {
        Group *group = state_find_group(stepper->state, lock);
        if (group)
            stepper->protocol->finish(stepper->state, group);
    }
}

/* Flattened, so that a send and a receive each get a straight path of their own. */
__attribute__((flatten)) uint32_t stepper_run(Stepper *stepper)
{
    const Order *order = stepper->order;
    g_assert(stepper->listener);
    bool crowded = channel_count(order) > CACHED_CHANNELS;
    uint32_t position = 0, count = order->trace->count;
    for (; position < count && !stepper->stopped && !stepper_gave_up(stepper); position++) {
        if (crowded)
            fetch_ahead(stepper, position);
        apply_event(stepper, order_event(order, position));
    }
    finish(stepper);
    if (stepper_gave_up(stepper))
        give_up(stepper, order_event(order, position - 1));
    return position;
}
