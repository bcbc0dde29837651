/* Overtakes are the inversions between a lock's requests and its entries. The requests are taken last to first; those
 * that are later than the current one go into a Fenwick tree at the place of their entry, and the tree counts how many
 * of them entered before the wait ended.
 *
 * An entry with no request line was asked for some time between its process's previous section and itself. It surely
 * overtakes the requests made before that span, and may overtake those made during it. */
#include "checkers/fairness.h"

#include "checkers/codes.h"
#include "checkers/occupancy.h"
#include "checkers/queue_wording.h"
#include "trace/process_lock_map.h"

/* When to take it that an entry with no request line was asked for. */
typedef enum Asked {
    ASKED_EARLIEST,
    ASKED_LATEST,
} Asked;

typedef struct QueuedWait {
    Claim wait;
    uint32_t place; /* among its lock's entries, or NONE */
    bool shared;
    bool unasked; /* no line shows its request, and `wait.event` is a bound on it */
} QueuedWait;

/* Every lock's tickets in the order of their requests, and its entries in theirs, one lock after another. */
typedef struct RequestQueues {
    QueuedWait *tickets;
    uint32_t *entries;                /* sections */
    uint32_t *ticket_end, *entry_end; /* by lock */
} RequestQueues;

/* The places of the entries that can overtake one mode of request. */
typedef struct Rivals {
    uint32_t *tree;
    uint32_t first, first_unasked;
} Rivals;

typedef struct Counter {
    const Order *order;
    const Timing *timing;
    Certainty certainty;
    const uint32_t *entries; /* of the current lock */
    uint32_t entry_count;
    Rivals rivals[2]; /* of an exclusive request, and of a shared one */
    GArray *found;
} Counter;

static bool is_served(const Trace *trace, const Section *section)
{
    return section->request != NONE && !(trace->flags[section->enter] & FLAG_MAYBE);
}

/* Turns counts by lock into the index at which each lock starts. */
static void counts_to_starts(uint32_t *counts, uint32_t locks)
{
    for (uint32_t lock = 0, sum = 0; lock < locks; lock++) {
        sum += counts[lock];
        counts[lock] = sum - counts[lock];
    }
}

/* By section: the event at which its entry was asked for; NONE if it is no sure entry, or that has no bound. */
static uint32_t *find_askings(const Order *order, Asked asked)
{
    const Trace *trace = order->trace;
    uint32_t *askings = g_new(uint32_t, order->sections.count);
    g_auto(ProcessLockMap) last_exits = process_lock_new(trace);
    for (uint32_t i = 0; i < order->sections.count; i++) {
        const Section *section = &order->sections.items[i];
        uint32_t *last_exit = process_lock_at(&last_exits, section->enter);
        if (trace->flags[section->enter] & FLAG_MAYBE || section->flags & SECTION_OPENS_INSIDE)
            askings[i] = NONE;
        else if (section->request != NONE || section->flags & SECTION_INFERRED)
            askings[i] = section->request;
        else if (asked == ASKED_LATEST)
            askings[i] = section->enter;
        else
            askings[i] = *last_exit < section->enter ? *last_exit : NONE;
        *last_exit = section->exit == section->end ? section->exit : NONE;
    }
    return askings;
}

/* `claim` is a section, or a wait numbered after them. */
static QueuedWait ticket_of(const Order *order, uint32_t asking, uint32_t claim, const uint32_t *places)
{
    const Sections *sections = &order->sections;
    if (claim >= sections->count)
        return (QueuedWait){{asking, g_array_index(sections->waits, Wait, claim - sections->count).end, NONE},
                            NONE,
                            order->trace->flags[asking] & FLAG_SHARED};
    const Section *section = &sections->items[claim];
    return (QueuedWait){
        {asking, section->enter, claim}, places[claim], section->flags & SECTION_SHARED, section->request == NONE};
}

static RequestQueues queues_build(const Order *order, Asked asked)
{
    const Trace *trace = order->trace;
    const Sections *sections = &order->sections;
    uint32_t most = sections->count + sections->waits->len;
    RequestQueues queues = {g_new0(QueuedWait, most), g_new0(uint32_t, sections->count),
                            g_new0(uint32_t, trace->locks.count), g_new0(uint32_t, trace->locks.count)};
    g_autofree uint32_t *asked_at = indexes_new(trace->count); /* by position: a section, or a wait after them */
    g_autofree uint32_t *askings = find_askings(order, asked), *places = g_new(uint32_t, sections->count);

    for (uint32_t i = 0; i < sections->count; i++) {
        if (askings[i] == NONE)
            continue;
        asked_at[order_position(order, askings[i])] = i;
        places[i] = queues.entry_end[trace_lock(trace, askings[i])]++;
        queues.ticket_end[trace_lock(trace, askings[i])]++;
    }
    for (uint32_t i = 0; i < sections->waits->len; i++) {
        const Wait *wait = &g_array_index(sections->waits, Wait, i);
        if (wait_known_until(trace, wait) == NONE)
            continue;
        asked_at[order_position(order, wait->request)] = sections->count + i;
        queues.ticket_end[trace_lock(trace, wait->request)]++;
    }
    counts_to_starts(queues.ticket_end, trace->locks.count);
    counts_to_starts(queues.entry_end, trace->locks.count);

    for (uint32_t i = 0; i < sections->count; i++)
        if (askings[i] != NONE)
            queues.entries[queues.entry_end[trace_lock(trace, askings[i])]++] = i;
    for (uint32_t position = 0; position < trace->count; position++) {
        uint32_t asking = order_event(order, position);
        if (asked_at[position] != NONE)
            queues.tickets[queues.ticket_end[trace_lock(trace, asking)]++] =
                ticket_of(order, asking, asked_at[position], places);
    }
    return queues;
}

static bool comes_before(const Counter *counter, uint32_t a, uint32_t b)
{
    const Trace *trace = counter->order->trace;
    bool timed = trace_time(trace, a) != NO_VALUE && trace_time(trace, b) != NO_VALUE;
    if (counter->certainty == CERTAINTY_MAYBE && !timed)
        return order_position(counter->order, a) < order_position(counter->order, b);
    /* The answer also stands for the other processes' lines around these two, so one process gets the same margin. */
    if (counter->certainty == CERTAINTY_SURELY && trace->process[a] == trace->process[b] &&
        !counter->timing->lines_true)
        return timed && trace->time[b] - trace->time[a] >= counter->timing->skew + timing_tick(counter->timing, a, b);
    return timing_before(counter->timing, a, b) >= counter->certainty;
}

static bool entered_while_waiting(const Counter *counter, uint32_t place, const QueuedWait *ticket)
{
    const Order *order = counter->order;
    uint32_t enter = order->sections.items[counter->entries[place]].enter;
    /* For the waiter to have been first after all, its whole section would have to move ahead of this entry. */
    if (ticket->place != NONE)
        return place < ticket->place &&
               comes_before(counter, enter, order->sections.items[ticket->wait.section].held_until);
    if (ticket->wait.end != NONE)
        return comes_before(counter, enter, ticket->wait.end);
    return counter->certainty == CERTAINTY_MAYBE || log_reaches(order, counter->timing, ticket->wait.event, enter);
}

static void add_rival(Counter *counter, const QueuedWait *ticket)
{
    for (int shared = 0; ticket->place != NONE && shared <= !ticket->shared; shared++) {
        Rivals *rivals = &counter->rivals[shared];
        rivals->first = MIN(rivals->first, ticket->place);
        rivals->first_unasked = MIN(rivals->first_unasked, ticket->unasked ? ticket->place : NONE);
        for (uint32_t i = ticket->place + 1; i <= counter->entry_count; i += i & -i)
            rivals->tree[i - 1]++;
    }
}

static void count_ticket(Counter *counter, const QueuedWait *ticket)
{
    const Rivals *rivals = &counter->rivals[ticket->shared];
    if (ticket->unasked || rivals->first == NONE || !entered_while_waiting(counter, rivals->first, ticket))
        return;
    uint32_t low = rivals->first + 1, high = MIN(ticket->place, counter->entry_count);
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (entered_while_waiting(counter, middle, ticket))
            low = middle + 1;
        else
            high = middle;
    }
    Overtaken overtaken = {ticket->wait.event, ticket->wait.end, 0, counter->entries[rivals->first],
                           rivals->first_unasked < low};
    for (uint32_t i = low; i; i -= i & -i)
        overtaken.count += rivals->tree[i - 1];
    g_array_append_val(counter->found, overtaken);
}

static void count_lock(Counter *counter, const QueuedWait *tickets, uint32_t count)
{
    for (Rivals *rivals = counter->rivals; rivals < counter->rivals + 2; rivals++) {
        memset(rivals->tree, 0, counter->entry_count * sizeof *rivals->tree);
        rivals->first = rivals->first_unasked = NONE;
    }
    for (uint32_t i = count, later = count; i-- > 0;) {
        while (later - 1 > i && comes_before(counter, tickets[i].wait.event, tickets[later - 1].wait.event))
            add_rival(counter, &tickets[--later]);
        count_ticket(counter, &tickets[i]);
    }
}

static GArray *count_overtakes(const Order *order, const Timing *timing, Certainty certainty, Asked asked)
{
    RequestQueues queues = queues_build(order, asked);
    g_autofree uint32_t *trees = g_new(uint32_t, 2 * (size_t)order->sections.count + 1);
    Counter counter = {order, timing, certainty, .rivals = {{trees}, {trees + order->sections.count}},
                       .found = g_array_new(false, false, sizeof(Overtaken))};
    for (uint32_t lock = 0, ticket = 0, entry = 0; lock < order->trace->locks.count; lock++) {
        counter.entry_count = queues.entry_end[lock] - entry;
        if (counter.entry_count) {
            counter.entries = queues.entries + entry;
            count_lock(&counter, queues.tickets + ticket, queues.ticket_end[lock] - ticket);
        }
        ticket = queues.ticket_end[lock];
        entry = queues.entry_end[lock];
    }
    g_free(queues.tickets);
    g_free(queues.entries);
    g_free(queues.ticket_end);
    g_free(queues.entry_end);
    g_array_sort_with_data(counter.found, order_compare, (void *)order);
    return counter.found;
}

GArray *find_overtaken(const Order *order, const Timing *timing, Certainty certainty)
{
    return count_overtakes(order, timing, certainty, ASKED_EARLIEST);
}

static DoubtKind find_other_cause(const Run *run, const Overtaken *overtaken, bool sure, uint32_t retry,
                                  const uint32_t *lost_aborts)
{
    const Section *first = &run->order->sections.items[overtaken->section];
    if (!sure && overtaken->end == NONE && !log_reaches(run->order, run->timing, overtaken->request, first->enter))
        return DOUBT_WAITER_LOG_ENDS;
    if (!sure && overtaken->unasked)
        return DOUBT_UNLOGGED_REQUESTS;
    if (!sure)
        return DOUBT_ORDER;
    if (retry != NONE &&
        (first->request == NONE || timing_before(run->timing, retry, first->request) != CERTAINTY_SURELY))
        return DOUBT_RETRY;
    if (lost_aborts[trace_lock(run->trace, overtaken->request)] == overtaken->request)
        return DOUBT_LOST_ABORT;
    return NO_DOUBT;
}

void report_overtaken(const Run *run, int64_t limit, OvertakenReport *report, void *data)
{
    g_autoptr(GArray) seen = count_overtakes(run->order, run->timing, CERTAINTY_MAYBE, ASKED_LATEST);
    if (!seen->len)
        return;
    g_autoptr(GArray) sure = find_overtaken(run->order, run->timing, CERTAINTY_SURELY);
    g_autofree uint32_t *retries = find_retries(run->order), *lost_aborts = find_lost_aborts(run->order);
    for (unsigned i = 0, j = 0; i < seen->len; i++) {
        const Overtaken *overtaken = &g_array_index(seen, Overtaken, i);
        while (j < sure->len && order_compare(&g_array_index(sure, Overtaken, j), overtaken, run->order) < 0)
            j++;
        const Overtaken *surely = j < sure->len ? &g_array_index(sure, Overtaken, j) : NULL;
        if (surely && surely->request == overtaken->request && surely->count > limit)
            overtaken = surely;
        if (overtaken->count > limit)
            report(overtaken,
                   find_other_cause(run, overtaken, overtaken == surely, retries ? retries[overtaken->request] : NONE,
                                    lost_aborts),
                   data);
    }
}

void cite_overtaken(const Run *run, const Overtaken *overtaken, Finding *finding)
{
    const Section *first = &run->order->sections.items[overtaken->section];
    finding_cite(finding, overtaken->request);
    finding_cite(finding, first->request);
    finding_cite(finding, first->enter);
    finding_cite(finding, overtaken->end);
}

typedef struct Jumps {
    const Run *run;
    CheckResult *result;
    uint8_t *reported; /* by section: the highest severity reported for it as the overtaker */
} Jumps;

static void report_jump(const Overtaken *overtaken, DoubtKind doubt, void *data)
{
    Jumps *jumps = data;
    Basis basis = {.doubt = doubt};
    Severity severity = doubt_severity(result_doubt(jumps->result, basis));
    uint32_t enter = jumps->run->order->sections.items[overtaken->section].enter;
    if (jumps->reported[overtaken->section] >= severity)
        return;
    jumps->reported[overtaken->section] = severity;
    Finding *finding = result_add_fault(jumps->result, &queue_codes[QUEUE_UNFAIR], enter, basis);
    if (finding)
        describe_jump(jumps->run, overtaken, finding);
}

bool check_request_order(const Run *run, CheckResult *result)
{
    const Sections *sections = &run->order->sections;
    g_autofree uint8_t *reported = g_new0(uint8_t, sections->count);
    report_overtaken(run, 0, report_jump, &(Jumps){run, result, reported});
    for (uint32_t i = 0; i < sections->count; i++)
        if (is_served(run->trace, &sections->items[i]))
            return true;
    return false;
}
