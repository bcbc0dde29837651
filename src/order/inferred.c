/* Infers sections in a log with no enter lines. One starts at the receive that completes a process's permission, and
 * ends when the process releases it or passes it on. If the start is unclear we take the later one, which accuses
 * nobody. A missing line can still stretch or invent a section, so those of a damaged log are flagged as guesses. */
#include "order/steps.h"
#include "trace/process_lock_map.h"

typedef struct Permission {
    uint32_t completed; /* the receive, or NONE */
    uint32_t heard;     /* its last receive of any kind since it asked, plus one */
    int32_t awaited;    /* replies that it still needs */
    bool asked;         /* it has sent a request since it last gave the permission up */
    bool queues;        /* it receives others' releases, so it may have all its replies and still wait its turn */
    bool closed_once;
} Permission;

typedef struct Inference {
    Order *order;
    bool by_token;
    bool released; /* sections end at a release or an exit, not at the next reply */
} Inference;

static void give_up(Inference *inference, Permission *permission, uint32_t event)
{
    uint8_t *marks = inference->order->marks;
    if (permission->completed == NONE && !inference->by_token) /* under Lamport, any later message will do */
        permission->completed = permission->heard - 1;
    if (permission->completed != NONE)
        marks[permission->completed] |= MARK_OPENS;
    if (permission->completed != NONE || !permission->closed_once)
        marks[event] |= inference->order->trace->kind[event] == EVENT_SEND ? MARK_CLOSES : 0;
    *permission = (Permission){NONE, .queues = permission->queues, .closed_once = true};
}

static void take_send(Inference *inference, Permission *permission, uint32_t event)
{
    const Order *order = inference->order;
    const Trace *trace = order->trace;
    uint8_t message = trace_message(trace, event);
    uint32_t peer = order_channel_of(order, event)->receiver;
    bool complete = permission->completed != NONE && permission->awaited <= 0;
    if (inference->by_token) {
        if (message == MESSAGE_TOKEN)
            give_up(inference, permission, event);
        return;
    }
    bool releases = message == MESSAGE_RELEASE && (permission->completed != NONE || !trace->kind_count[EVENT_EXIT]);
    bool passes_on = !inference->released && complete && (message == MESSAGE_REPLY || message == MESSAGE_REQUEST);
    if (releases || passes_on)
        give_up(inference, permission, event);

    if (message == MESSAGE_REQUEST || message == MESSAGE_YIELD) {
        permission->asked = true;
        permission->awaited += peer == PEER_ALL ? (int32_t)trace->processes.count - 1 : 1;
    }
}

static void take_receive(Inference *inference, Permission *permission, uint32_t event)
{
    const Trace *trace = inference->order->trace;
    uint8_t message = trace_message(trace, event);
    if (permission->asked && inference->order->options->algorithm == ALGORITHM_LAMPORT)
        permission->heard = event + 1;
    if (message == (inference->by_token ? MESSAGE_TOKEN : MESSAGE_REPLY)) {
        if (inference->by_token && permission->completed != NONE) /* the line that gave it up is missing */
            inference->order->marks[permission->completed] |= MARK_OPENS;
        permission->completed = event;
        permission->awaited--;
    } else if (message == MESSAGE_RELEASE && !inference->by_token &&
               inference->order->options->algorithm != ALGORITHM_MAEKAWA) {
        permission->queues = true;
        if (permission->completed != NONE && trace_peer(trace, event) != trace->process[event])
            permission->completed = event;
    }
}

/* A permission that is still held when the log ends opens a section only if it is known to be complete. */
static void keep_if_whole(const Inference *inference, const Permission *permission)
{
    Order *order = inference->order;
    bool in_turn = !permission->queues && order->options->algorithm != ALGORITHM_LAMPORT;
    bool whole = permission->asked ? permission->awaited == 0 && in_turn : !order->sends[MESSAGE_REQUEST];
    if (permission->completed != NONE && (inference->by_token || whole))
        order->marks[permission->completed] |= MARK_OPENS;
}

void infer_sections(Order *order)
{
    const Trace *trace = order->trace;
    Inference inference = {order, order->sends[MESSAGE_TOKEN] || order->receives[MESSAGE_TOKEN],
                           order->sends[MESSAGE_RELEASE] || trace->kind_count[EVENT_EXIT] ||
                               algorithm_releases(order->options->algorithm)};
    static const Permission blank = {.completed = NONE};
    g_auto(ProcessLockMap) permissions = process_lock_new(trace);

    for (uint32_t at = 0; at < trace->count; at++) {
        uint32_t event = order_event(order, at);
        if (order->marks[event] & MARK_DOUBLE)
            continue;
        Permission *permission = process_lock_value(&permissions, event, &blank, sizeof blank);
        if (trace->kind[event] == EVENT_SEND)
            take_send(&inference, permission, event);
        else if (trace->kind[event] == EVENT_RECEIVE)
            take_receive(&inference, permission, event);
        else if (trace->kind[event] == EVENT_EXIT || trace->kind[event] == EVENT_LOSE)
            give_up(&inference, permission, event);
        else if (trace->kind[event] == EVENT_ABORT || trace->kind[event] == EVENT_CRASH)
            *permission = (Permission){NONE, .closed_once = true};
    }
    for (uint32_t i = 0; i < permissions.index.count; i++)
        keep_if_whole(&inference, (const Permission *)permissions.values + i);
}

/* Whether the log confirms an inferred section. A token, a release or an exit does. So does a full count of replies
 * since the request, unless some receive is timed before its send: then the request may have been printed late. */
static bool is_confirmed(const Order *order, const Section *section)
{
    const Trace *trace = order->trace;
    if (trace_message(trace, section->enter) == MESSAGE_TOKEN)
        return true;
    bool released = section->end != NONE &&
                    (trace->kind[section->end] != EVENT_SEND || trace_message(trace, section->end) == MESSAGE_RELEASE);
    if (section->request == NONE)
        return released && !order->sends[MESSAGE_REQUEST];
    return released || !order->shown_skew;
}

void flag_guessed_sections(Order *order)
{
    Sections *sections = &order->sections;
    for (Section *section = sections->items; section < sections->items + sections->count; section++)
        if (section->flags & SECTION_INFERRED && (order->orphans || order->moved || !is_confirmed(order, section)))
            section->flags |= SECTION_GUESSED;
}
