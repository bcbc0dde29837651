/* Overtakes are the inversions between a lock's requests and its entries. The requests are taken last to first; those
 * that are later than the one in hand go into a Fenwick tree at the place of their entry, and the tree counts how many
 * of them entered before the wait ended. */
#include "checkers/fairness.h"

#include "checkers/doubts.h"
#include "checkers/occupancy.h"

static const Code request_order_code = REQUEST_ORDER_CODE;

typedef struct Ticket {
    Claim wait;
    uint32_t place; /* among its lock's entries, or NONE */
    bool shared;
} Ticket;

/* Every lock's tickets in the order of their requests, and its entries in theirs, one lock after another. */
typedef struct Queues {
    Ticket *tickets;
    uint32_t *entries;                /* sections */
    uint32_t *ticket_end, *entry_end; /* by lock */
} Queues;

/* The places of the entries that can overtake one mode of request. */
typedef struct Rivals {
    uint32_t *tree;
    uint32_t first;
} Rivals;

typedef struct Counter {
    const Order *order;
    const Timing *timing;
    Certainty certainty;
    const uint32_t *entries; /* of the lock in hand */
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

static Queues queues_build(const Order *order)
{
    const Trace *trace = order->trace;
    const Sections *sections = &order->sections;
    uint32_t most = sections->count + sections->waits->len;
    Queues queues = {g_new0(Ticket, most), g_new0(uint32_t, sections->count), g_new0(uint32_t, trace->locks.count),
                     g_new0(uint32_t, trace->locks.count)};
    g_autofree uint32_t *asked_at = indexes_new(trace->count); /* by position: a section, or a wait after them */
    g_autofree uint32_t *places = g_new(uint32_t, sections->count);

    for (uint32_t i = 0; i < sections->count; i++) {
        if (!is_served(trace, &sections->items[i]))
            continue;
        uint32_t request = sections->items[i].request;
        asked_at[order_position(order, request)] = i;
        places[i] = queues.entry_end[trace_lock(trace, request)]++;
        queues.ticket_end[trace_lock(trace, request)]++;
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
        if (is_served(trace, &sections->items[i]))
            queues.entries[queues.entry_end[trace_lock(trace, sections->items[i].enter)]++] = i;
    for (uint32_t position = 0; position < trace->count; position++) {
        uint32_t i = asked_at[position];
        if (i == NONE)
            continue;
        uint32_t request = order_event(order, position);
        Ticket *ticket = &queues.tickets[queues.ticket_end[trace_lock(trace, request)]++];
        if (i < sections->count)
            *ticket =
                (Ticket){{request, sections->items[i].enter, i}, places[i], sections->items[i].flags & SECTION_SHARED};
        else
            *ticket = (Ticket){{request, g_array_index(sections->waits, Wait, i - sections->count).end, NONE},
                               NONE,
                               trace->flags[request] & FLAG_SHARED};
    }
    return queues;
}

static bool precedes(const Counter *counter, uint32_t a, uint32_t b)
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

static bool entered_while_waiting(const Counter *counter, uint32_t place, const Ticket *ticket)
{
    const Order *order = counter->order;
    uint32_t enter = order->sections.items[counter->entries[place]].enter;
    /* For the waiter to have been first after all, its whole section would have to move ahead of this entry. */
    if (ticket->place != NONE)
        return place < ticket->place &&
               precedes(counter, enter, order->sections.items[ticket->wait.section].held_until);
    if (ticket->wait.end != NONE)
        return precedes(counter, enter, ticket->wait.end);
    return counter->certainty == CERTAINTY_MAYBE || log_reaches(order, counter->timing, ticket->wait.event, enter);
}

static void add_rival(Counter *counter, const Ticket *ticket)
{
    for (int shared = 0; ticket->place != NONE && shared <= !ticket->shared; shared++) {
        Rivals *rivals = &counter->rivals[shared];
        rivals->first = MIN(rivals->first, ticket->place);
        for (uint32_t i = ticket->place + 1; i <= counter->entry_count; i += i & -i)
            rivals->tree[i - 1]++;
    }
}

static void count_ticket(Counter *counter, const Ticket *ticket)
{
    const Rivals *rivals = &counter->rivals[ticket->shared];
    if (rivals->first == NONE || !entered_while_waiting(counter, rivals->first, ticket))
        return;
    uint32_t low = rivals->first + 1, high = MIN(ticket->place, counter->entry_count);
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (entered_while_waiting(counter, middle, ticket))
            low = middle + 1;
        else
            high = middle;
    }
    Overtaken overtaken = {ticket->wait.event, ticket->wait.end, 0, counter->entries[rivals->first]};
    for (uint32_t i = low; i; i -= i & -i)
        overtaken.count += rivals->tree[i - 1];
    g_array_append_val(counter->found, overtaken);
}

static void count_lock(Counter *counter, const Ticket *tickets, uint32_t count)
{
    for (Rivals *rivals = counter->rivals; rivals < counter->rivals + 2; rivals++) {
        memset(rivals->tree, 0, counter->entry_count * sizeof *rivals->tree);
        rivals->first = NONE;
    }
    for (uint32_t i = count, later = count; i-- > 0;) {
        while (later - 1 > i && precedes(counter, tickets[i].wait.event, tickets[later - 1].wait.event))
            add_rival(counter, &tickets[--later]);
        count_ticket(counter, &tickets[i]);
    }
}

GArray *find_overtaken(const Order *order, const Timing *timing, Certainty certainty)
{
    Queues queues = queues_build(order);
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

static const char *doubt_about(const Run *run, const Overtaken *overtaken, bool sure, uint32_t retry)
{
    const Section *first = &run->order->sections.items[overtaken->section];
    if (!sure && overtaken->end == NONE && !log_reaches(run->order, run->timing, overtaken->request, first->enter))
        return "The waiter's log ends too early to show that it was still waiting.";
    if (!sure)
        return ORDER_DOUBT;
    if (retry != NONE && timing_before(run->timing, retry, first->request) != CERTAINTY_SURELY)
        return RETRY_DOUBT;
    return run->log->drafted ? DRAFTED_DOUBT : NULL;
}

void report_overtaken(const Run *run, int64_t limit, OvertakenReport *report, void *data)
{
    g_autoptr(GArray) seen = find_overtaken(run->order, run->timing, CERTAINTY_MAYBE);
    if (!seen->len)
        return;
    g_autoptr(GArray) sure = find_overtaken(run->order, run->timing, CERTAINTY_SURELY);
    g_autofree uint32_t *retries = find_retries(run->order);
    for (unsigned i = 0, j = 0; i < seen->len; i++) {
        const Overtaken *overtaken = &g_array_index(seen, Overtaken, i);
        while (j < sure->len && order_compare(&g_array_index(sure, Overtaken, j), overtaken, run->order) < 0)
            j++;
        const Overtaken *surely = j < sure->len ? &g_array_index(sure, Overtaken, j) : NULL;
        if (surely && surely->request == overtaken->request && surely->count > limit)
            overtaken = surely;
        if (overtaken->count > limit)
            report(overtaken,
                   doubt_about(run, overtaken, overtaken == surely, retries ? retries[overtaken->request] : NONE),
                   data);
    }
}

void describe_overtaken(const Run *run, const Overtaken *overtaken, const char *doubt, Finding *finding)
{
    const Section *first = &run->order->sections.items[overtaken->section];
    finding_cite(finding, overtaken->request);
    finding_cite(finding, first->request);
    finding_cite(finding, first->enter);
    finding_cite(finding, overtaken->end);
    if (doubt)
        finding_explain(finding, "%s", doubt);
}

typedef struct Jumps {
    const Run *run;
    CheckResult *result;
    uint8_t *reported; /* by section: the gravest finding that names it as the one that jumped */
} Jumps;

static void report_jump(const Overtaken *overtaken, const char *doubt, void *data)
{
    Jumps *jumps = data;
    Severity severity = doubt ? SEVERITY_WARNING : SEVERITY_ERROR;
    const Trace *trace = jumps->run->trace;
    uint32_t enter = jumps->run->order->sections.items[overtaken->section].enter;
    if (jumps->reported[overtaken->section] >= severity)
        return;
    jumps->reported[overtaken->section] = severity;
    Finding *finding = result_add(jumps->result, &request_order_code, severity, enter);
    if (!finding)
        return;
    finding_say(finding, "%s entered %s ahead of %s, which had asked first", trace_process_name(trace, enter),
                lock_phrase(trace, enter).text, trace_process_name(trace, overtaken->request));
    if (overtaken->count > 1)
        finding_explain(finding, "In all, %u later requests were served while %s waited.", overtaken->count,
                        trace_process_name(trace, overtaken->request));
    describe_overtaken(jumps->run, overtaken, doubt, finding);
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
