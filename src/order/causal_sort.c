/* Puts the events in one order that keeps each process's own order and every message's.
 *
 * Events become due in the clock's order, and each process has a cursor at its first event that is not placed. If that
 * event needs one that is not placed yet, the process waits, and catches up later. If processes wait for each other in
 * a cycle, the log cannot be right:
 *
 *     P1   receive reply ── send request      P1 waits for P2's send,
 *     P2   receive request ── send reply      and P2 for P1's
 *
 * Mostly one send was printed late, here P1's. It moves back to its process's cursor, unless it would pass a line that
 * it answers. If no send can move, lines are missing and some pair is wrong: a receive is placed without its send, and
 * the order is marked as broken.
 *
 * A receive that names no sender waits for any send of its pool (order/pools.h), and takes the first to be placed. */
#include "base/sort.h"
#include "order/late_sends.h"
#include "order/pools.h"
#include "order/steps.h"

enum {
    SHORT_CYCLE = 8,          /* longer ones are left for the end, so that a wait costs no more with more processes */
    FURTHEST_MOVE = 1024,     /* lines that a late send can pass */
    FURTHEST_POOLED_MOVE = 8, /* the same for a send that no receive names, which we must search for */
};

#define ANY_SEND PEER_ALL

typedef struct ProcessCursor {
    uint32_t head;                 /* its first event that is not placed */
    uint32_t due;                  /* how many of its events, from `head` on, are due */
    uint32_t needs;                /* the event that it waits for; ANY_SEND for its pool; NONE if it does not wait */
    uint32_t next_waiter;          /* the next process that waits for the same event */
    uint32_t visit;                /* the last follow_waits that passed it */
    int32_t tokens, fewest_tokens; /* received less sent, and the least that this has been */
    bool had_token;
} ProcessCursor;

typedef struct ChannelCounts {
    uint32_t sent, received;
} ChannelCounts;

typedef struct Sorter {
    Order *order;
    const Trace *trace;
    SendPools *pools;
    ProcessCursor *cursors;
    uint32_t *next;           /* by event: the process's next */
    uint32_t *waiter;         /* by event: the first process that waits for it */
    ChannelCounts *placed_on; /* by channel */
    GArray *ready;            /* processes that can go on */
    uint32_t placed, visit;
} Sorter;

static bool is_placed(const Sorter *sorter, uint32_t event)
{
    return sorter->order->position[event] != NONE;
}

static void wake(Sorter *sorter, uint32_t process)
{
    sorter->cursors[process].needs = NONE;
    g_array_append_val(sorter->ready, process);
}

static void place(Sorter *sorter, uint32_t event)
{
    const Trace *trace = sorter->trace;
    sorter->order->position[event] = sorter->placed;
    sorter->order->sorted[sorter->placed++] = event;
    for (uint32_t process = sorter->waiter[event]; process != NONE; process = sorter->cursors[process].next_waiter)
        wake(sorter, process);
    if (!is_message(trace, event) || sorter->order->marks[event] & MARK_DOUBLE)
        return;

    bool sends = trace->kind[event] == EVENT_SEND;
    ChannelCounts *counts = &sorter->placed_on[sorter->order->channel_of[event]];
    counts->sent += sends;
    counts->received += !sends;
    if (trace_message(trace, event) == MESSAGE_TOKEN) {
        ProcessCursor *cursor = &sorter->cursors[trace->process[event]];
        cursor->tokens += sends ? -1 : 1;
        cursor->fewest_tokens = MIN(cursor->fewest_tokens, cursor->tokens);
        cursor->had_token = true;
    }
    const GPtrArray *reached = sorter->pools ? pools_offer(sorter->pools, event) : NULL;
    for (guint i = 0; reached && i < reached->len; i++) {
        uint32_t receiver = ((const SendPool *)g_ptr_array_index(reached, i))->receiver;
        if (sorter->cursors[receiver].needs == ANY_SEND)
            wake(sorter, receiver);
    }
}

/* What the event still waits for, or NONE. A receive that names no sender takes the oldest send of its pool. */
static uint32_t find_need(Sorter *sorter, uint32_t event)
{
    Order *order = sorter->order;
    Causes causes = order_causes(order, event);
    for (uint32_t i = 0; i < causes.count; i++)
        if (!is_placed(sorter, causes.events[i]))
            return causes.events[i];
    if (sorter->trace->kind[event] != EVENT_RECEIVE)
        return NONE;
    if (order->partner[event] != NONE)
        return is_placed(sorter, order->partner[event]) ? NONE : order->partner[event];

    SendPool *pool = pool_of(sorter->pools, event);
    if (pool && pool->orphans) {
        pool->orphans--;
    } else if (pool) {
        if (pool->taken == pool->sends->len)
            return ANY_SEND;
        order->marks[event] |= MARK_GUESSED;
        order->guessed = true;
        pair_up(order, g_array_index(pool->sends, uint32_t, pool->taken++), event);
    }
    return NONE;
}

/* Whether the send is the answer to this event of its process, so that it cannot have left before it. A process that
 * already had the token, or already owed that reply, did not need the event to send it. */
static bool answers(const Sorter *sorter, uint32_t send, uint32_t event)
{
    const Order *order = sorter->order;
    if (!send_follows_from(order, send, event))
        return false;
    if (sorter->trace->kind[event] != EVENT_RECEIVE)
        return true;
    const ProcessCursor *cursor = &sorter->cursors[sorter->trace->process[send]];
    uint32_t topic = order_channel_of(order, event)->topic;
    if (topic == MESSAGE_TOKEN)
        return cursor->had_token && cursor->tokens == cursor->fewest_tokens;
    return topic != MESSAGE_REQUEST ||
           sorter->placed_on[order->channel_of[event]].received <= sorter->placed_on[order->channel_of[send]].sent;
}

static bool can_move_back(const Sorter *sorter, uint32_t send)
{
    if (sorter->trace->kind[send] != EVENT_SEND)
        return false;
    uint32_t event = sorter->cursors[sorter->trace->process[send]].head;
    for (int steps = 0; event != send; event = sorter->next[event])
        if (++steps > FURTHEST_MOVE || (!is_placed(sorter, event) && answers(sorter, send, event)))
            return false;
    return true;
}

static void move_back(Sorter *sorter, uint32_t send)
{
    sorter->order->marks[send] |= MARK_MOVED;
    sorter->order->moved++;
    place(sorter, send);
}

static uint32_t waits_for(const Sorter *sorter, uint32_t process)
{
    uint32_t needs = sorter->cursors[process].needs;
    return needs < ANY_SEND ? sorter->trace->process[needs] : NONE;
}

/* Places the process's next event without what it waits for. */
static void give_up_waiting(Sorter *sorter, uint32_t process)
{
    Order *order = sorter->order;
    ProcessCursor *cursor = &sorter->cursors[process];
    if (cursor->needs != ANY_SEND) {
        uint32_t *link = &sorter->waiter[cursor->needs];
        while (*link != process)
            link = &sorter->cursors[*link].next_waiter;
        *link = cursor->next_waiter;
    }
    if (sorter->trace->kind[cursor->head] == EVENT_RECEIVE) {
        uint32_t send = order->partner[cursor->head];
        if (send != NONE && !is_placed(sorter, send)) {
            order->partner[send] = order->partner[send] == cursor->head ? NONE : order->partner[send];
            order->partner[cursor->head] = NONE;
        }
        channel_at(order, order->channel_of[cursor->head])->broken = true;
    }
    order->broken = true;
    wake(sorter, process);
    if (!is_placed(sorter, cursor->head)) /* a send may have been moved while it waited for its vector */
        place(sorter, cursor->head);
}

/* A request is the likeliest send to be printed late: programs print it when the call returns with the reply. */
static void break_cycle(Sorter *sorter, uint32_t member)
{
    uint32_t late = NONE, process = member;
    do {
        uint32_t send = sorter->cursors[process].needs;
        if ((late == NONE || trace_message(sorter->trace, send) == MESSAGE_REQUEST) && can_move_back(sorter, send))
            late = send;
    } while ((process = waits_for(sorter, process)) != member);

    if (late != NONE) {
        move_back(sorter, late);
        return;
    }
    do {
        uint32_t head = sorter->cursors[process].head;
        if (sorter->trace->kind[head] == EVENT_RECEIVE)
            channel_at(sorter->order, sorter->order->channel_of[head])->broken = true;
    } while ((process = waits_for(sorter, process)) != member);
    give_up_waiting(sorter, member);
}

/* Follows the waits from a process for at most `hops`, to where they close a cycle or end. */
static uint32_t follow_waits(Sorter *sorter, uint32_t process, uint32_t hops, bool *cycle)
{
    sorter->visit++;
    while (!(*cycle = sorter->cursors[process].visit == sorter->visit) && hops-- &&
           waits_for(sorter, process) != NONE) {
        sorter->cursors[process].visit = sorter->visit;
        process = waits_for(sorter, process);
    }
    return process;
}

static void advance(Sorter *sorter, uint32_t process)
{
    ProcessCursor *cursor = &sorter->cursors[process];
    for (; cursor->due && cursor->needs == NONE; cursor->due--, cursor->head = sorter->next[cursor->head]) {
        if (is_placed(sorter, cursor->head))
            continue;
        if ((cursor->needs = find_need(sorter, cursor->head)) == NONE) {
            place(sorter, cursor->head);
            continue;
        }
        if (cursor->needs != ANY_SEND) {
            cursor->next_waiter = sorter->waiter[cursor->needs];
            sorter->waiter[cursor->needs] = process;
        }
        bool cycle;
        uint32_t member = follow_waits(sorter, process, SHORT_CYCLE, &cycle);
        if (cycle)
            break_cycle(sorter, member);
        return;
    }
}

static void advance_ready(Sorter *sorter)
{
    for (guint i = 0; i < sorter->ready->len; i++)
        advance(sorter, g_array_index(sorter->ready, uint32_t, i));
    sorter->ready->len = 0;
}

/* A send for a waiting pool that was printed late, or NONE. */
static uint32_t find_late_for_pool(const Sorter *sorter, uint32_t receive)
{
    const Channel *wanted = order_channel_of(sorter->order, receive);
    for (uint32_t process = 0; process < sorter->trace->processes.count; process++) {
        uint32_t event = sorter->cursors[process].head;
        for (int steps = 0; event != NONE && steps < FURTHEST_POOLED_MOVE; steps++, event = sorter->next[event]) {
            if (sorter->trace->kind[event] != EVENT_SEND || is_placed(sorter, event) ||
                sorter->order->partner[event] != NONE)
                continue;
            const Channel *channel = order_channel_of(sorter->order, event);
            if (channel->receiver == wanted->receiver && channel->topic == wanted->topic &&
                channel->lock == wanted->lock && can_move_back(sorter, event))
                return event;
        }
    }
    return NONE;
}

static void finish_process(Sorter *sorter, uint32_t process)
{
    while (sorter->cursors[process].due) {
        bool cycle;
        uint32_t last = follow_waits(sorter, process, NONE, &cycle), late;
        if (cycle) {
            break_cycle(sorter, last);
        } else if ((late = find_late_for_pool(sorter, sorter->cursors[last].head)) != NONE) {
            move_back(sorter, late);
        } else {
            give_up_waiting(sorter, last);
        }
        advance_ready(sorter);
    }
}

/* The events by the clock, which for this purpose never goes back within a process. NULL if that is the log's order. */
static uint32_t *clock_order(const Order *order)
{
    const Trace *trace = order->trace;
    if (!trace_time_falls(trace, 0, trace->count) ||
        (order->options->line_order &&
         trace_location(trace, 0).source == trace_location(trace, trace->count - 1).source))
        return NULL;

    g_autofree int64_t *keys = column_new(int64_t, trace->count);
    g_autofree uint32_t *last = indexes_new(trace->processes.count);
    uint32_t *events = column_new(uint32_t, trace->count);
    for (uint32_t e = 0; e < trace->count; e++) {
        uint32_t *previous = &last[trace->process[e]];
        keys[e] = *previous == NONE ? trace->time[e] : MAX(trace->time[e], keys[*previous]);
        events[e] = *previous = e;
    }
    sort_by_key(events, trace->count, keys);
    return events;
}

static bool is_causal(const Order *order)
{
    const Trace *trace = order->trace;
    uint32_t e;
    for (e = 0; order->vector_first && e < trace->count; e++) {
        Causes causes = order_causes(order, e);
        for (uint32_t i = 0; i < causes.count; i++)
            if (order_position(order, causes.events[i]) > order_position(order, e))
                return false;
    }
    FOR_EACH_OF_KINDS (e, trace, KIND_BIT(EVENT_RECEIVE))
        if (order->partner[e] != NONE && order_position(order, order->partner[e]) > order_position(order, e))
            return false;
    return true;
}

static void run_sorter(Order *order, SendPools *pools)
{
    const Trace *trace = order->trace;
    g_autofree uint32_t *by_clock = order->sorted;
    g_autofree ProcessCursor *cursors = g_new(ProcessCursor, trace->processes.count);
    g_autofree uint32_t *next = column_new(uint32_t, trace->count), *waiter = indexes_new(trace->count);
    g_autofree ChannelCounts *placed_on = g_new0(ChannelCounts, order->channels->len + 1);
    g_autoptr(GArray) ready = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Sorter sorter = {order, trace, pools, cursors, next, waiter, placed_on, ready};
    g_free(order->position);
    order->position = indexes_new(trace->count);
    order->sorted = column_new(uint32_t, trace->count);

    for (uint32_t process = 0; process < trace->processes.count; process++)
        cursors[process] = (ProcessCursor){.head = NONE, .needs = NONE};
    for (uint32_t e = trace->count; e--;) {
        next[e] = cursors[trace->process[e]].head;
        cursors[trace->process[e]].head = e;
    }
    for (uint32_t i = 0; i < trace->count; i++) {
        uint32_t process = trace->process[by_clock ? by_clock[i] : i];
        cursors[process].due++;
        advance(&sorter, process);
        advance_ready(&sorter);
    }
    for (uint32_t process = 0; process < trace->processes.count; process++)
        finish_process(&sorter, process);
    g_assert(sorter.placed == trace->count);
}

void sort_causally(Order *order)
{
    g_autoptr(SendPools) pools = pools_new(order);
    if ((order->sorted = clock_order(order))) {
        order->position = column_new(uint32_t, order->trace->count);
        for (uint32_t i = 0; i < order->trace->count; i++)
            order->position[order->sorted[i]] = i;
    }
    if (pools || !is_causal(order))
        run_sorter(order, pools);
}
