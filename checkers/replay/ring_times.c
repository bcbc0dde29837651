/* A line about the token is a visit of the token to that line's process. With one token, the k-th visit to a process
 * comes after the k-th visit to the process before it in the ring. The one exception is the process that starts:
 *
 *     one token    A1 B1 C1 D1 A2 B2 C2 D2        only A is ahead of the process before it
 *     two tokens   A1 C1 B1 D1 A2 C2 B2 D2        C is ahead too
 *
 * A slow clock also puts a process ahead. But offsets cancel in a whole lap, so the shortest hops of one token never
 * add up to less than zero. */
#include "checkers/replay/ring_times.h"

#include "checkers/codes.h"
#include "order/timing.h"
#include "trace/process_lock_map.h"

/* The hops of one lock's token. Times are doubles, since they are only summed and compared with zero. */
typedef struct Lap {
    double shortest; /* the sum of each process's shortest hop, if none of them starts */
    double start;    /* the most that this grows by if one does */
    uint32_t ahead;  /* processes that are ahead on average */
    uint32_t lines[2];
    bool partial; /* some process's log covers another time, or is missing */
} Lap;

typedef struct Waiter {
    uint32_t request; /* its open one */
    uint32_t token;   /* a send to it since then */
} Waiter;

static bool is_one_sided_ring(const Replay *replay)
{
    return replay->check && replay->protocol->service == SERVICE_BY_RING && replay->order->trace->time &&
           replay->check->interruptions.first_down == NONE && !(replay->shape.sent & replay->shape.received);
}

static bool is_visit(const Order *order, uint32_t event)
{
    uint8_t kind = order->trace->kind[event];
    return (kind == EVENT_SEND || kind == EVENT_RECEIVE) && !(order->marks[event] & MARK_DOUBLE) &&
           order_channel_of(order, event)->topic == MESSAGE_TOKEN && order->trace->time[event] != NO_VALUE;
}

static GArray **visits_to(ProcessLockMap *visits, uint32_t process, uint32_t lock)
{
    static GArray *const none = NULL;
    return process_lock_value_of(visits, process, lock, (const void *)&none, sizeof(GArray *));
}

static void find_visits(const Order *order, ProcessLockMap *visits)
{
    const Trace *trace = order->trace;
    for (uint32_t position = 0; position < trace->count; position++) {
        uint32_t event = order_event(order, position);
        if (!is_visit(order, event))
            continue;
        GArray **lines = visits_to(visits, trace->process[event], trace_lock(trace, event));
        *lines = *lines ? *lines : g_array_new(false, false, sizeof(uint32_t));
        g_array_append_val(*lines, event);
    }
}

static double time_of_visit(const Trace *trace, const GArray *visits, guint k)
{
    return (double)trace->time[g_array_index(visits, uint32_t, k)];
}

static void add_hops(const Run *run, const GArray *from, const GArray *to, Lap *lap)
{
    if (!from || !to || to->len < 2 || from->len > to->len + 2 || to->len > from->len + 2) {
        lap->partial = true;
        return;
    }
    uint32_t first = g_array_index(to, uint32_t, 0);
    double tick = (double)timing_tick(run->replay->uncertainty->timing, g_array_index(from, uint32_t, 0), first);
    double shortest = G_MAXDOUBLE, shortest_to_next = G_MAXDOUBLE, sum = 0;
    for (guint k = 0; k < MIN(from->len, to->len); k++) {
        double left = time_of_visit(run->trace, from, k) - tick;
        sum += time_of_visit(run->trace, to, k) - left;
        shortest = MIN(shortest, time_of_visit(run->trace, to, k) - left);
        if (k + 1 < to->len)
            shortest_to_next = MIN(shortest_to_next, time_of_visit(run->trace, to, k + 1) - left);
    }
    lap->shortest += shortest;
    lap->start = MAX(lap->start, shortest_to_next - shortest);
    if (sum < 0 && lap->ahead++ < G_N_ELEMENTS(lap->lines))
        lap->lines[lap->ahead - 1] = first;
}

/* By lock. */
static Lap *find_laps(const Run *run)
{
    g_auto(ProcessLockMap) visits = process_lock_new(run->trace);
    find_visits(run->order, &visits);
    Lap *laps = g_new0(Lap, run->trace->locks.count);
    for (uint32_t i = 0; i < channel_count(run->order); i++) {
        const Channel *channel = channel_number(run->order, i);
        if (channel->topic != MESSAGE_TOKEN)
            continue;
        bool named = channel_has_named_ends(channel);
        const GArray *from = named ? *visits_to(&visits, channel->sender, channel->lock) : NULL;
        const GArray *to = named ? *visits_to(&visits, channel->receiver, channel->lock) : NULL;
        add_hops(run, from, to, &laps[channel->lock]);
    }
    for (uint32_t i = 0; i < visits.index.count; i++)
        g_clear_pointer((GArray **)visits.values + i, g_array_unref);
    return laps;
}

static Finding *add_doubted(CheckResult *result, const char *code, uint32_t event)
{
    return result_add_fault(result, code_find(code), event, (Basis){ASSUMES_ALGORITHM, .doubt = DOUBT_TOKEN_BY_TIMES});
}

bool report_second_token(const Run *run, CheckResult *result)
{
    if (!is_one_sided_ring(run->replay))
        return false;
    g_autofree Lap *laps = find_laps(run);
    for (const Lap *lap = laps; lap < laps + run->trace->locks.count; lap++) {
        if (lap->partial || lap->ahead < 2 || lap->shortest + lap->start >= 0)
            continue;
        Finding *finding = add_doubted(result, "PR005", lap->lines[1]);
        if (!finding)
            return true;
        finding_say(finding, "%s and %s may each have started with a token",
                    trace_process_name(run->trace, lap->lines[0]), trace_process_name(run->trace, lap->lines[1]));
        finding_explain(finding, "By the times, each has the token before the one before it in the ring has "
                                 "passed it on.");
        finding_cite(finding, lap->lines[0]);
        finding_cite(finding, lap->lines[1]);
        return true;
    }
    return false;
}

static Waiter *waiter_at(ProcessLockMap *waiters, uint32_t process, uint32_t lock)
{
    static const Waiter idle = {NONE, NONE};
    return process_lock_value_of(waiters, process, lock, &idle, sizeof idle);
}

/* Returns the send that passes a waiter, or NONE. */
static uint32_t find_passed_waiter(const Run *run, Waiter *passed)
{
    const Trace *trace = run->trace;
    g_auto(ProcessLockMap) waiters = process_lock_new(trace);
    for (uint32_t position = 0; position < trace->count; position++) {
        uint32_t event = order_event(run->order, position), lock = trace_lock(trace, event);
        uint8_t kind = trace->kind[event];
        Waiter *own = waiter_at(&waiters, trace->process[event], lock);
        if (kind == EVENT_REQUEST || kind == EVENT_ENTER || kind == EVENT_EXIT || kind == EVENT_ABORT)
            *own = (Waiter){kind == EVENT_REQUEST ? event : NONE, NONE};
        if (!is_visit(run->order, event))
            continue;
        *passed = *own;
        if (own->token != NONE)
            return event;
        uint32_t receiver = order_channel_of(run->order, event)->receiver;
        Waiter *next = receiver < PEER_ALL ? waiter_at(&waiters, receiver, lock) : NULL;
        if (next && next->request != NONE &&
            timing_before(run->replay->uncertainty->timing, next->request, event) != CERTAINTY_NO)
            next->token = event;
    }
    return NONE;
}

bool report_passed_waiter(const Run *run, CheckResult *result)
{
    if (!is_one_sided_ring(run->replay) || !run->replay->shape.sent || !run->trace->kind_count[EVENT_ENTER])
        return false;
    Waiter waiter;
    uint32_t send = find_passed_waiter(run, &waiter);
    Finding *finding = send == NONE ? NULL : add_doubted(result, "MB005", send);
    if (!finding)
        return send != NONE;
    const char *name = trace_process_name(run->trace, send);
    finding_say(finding, "%s may have forwarded the token without entering, though it was waiting", name);
    finding_explain(finding, "By the times, %s had made its request before the token was sent to it.", name);
    finding_cite(finding, waiter.request);
    finding_cite(finding, waiter.token);
    finding_cite(finding, send);
    return true;
}
