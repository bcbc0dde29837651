/* Requests that were given up. A few are normal, but a lock that turns most of its waiters away starves them.
 * So does one that turns one process away, or one stuck lock, however well the rest of the run goes. */
#include "checkers/starvation/starvation.h"
#include "trace/process_lock_map.h"

/* A shorter wait is a try-lock that was refused at once. */
#define SHORTEST_TIMEOUT (50 * MILLISECOND)

enum {
    FEWEST_TIMEOUTS = 3,
    TIMEOUTS_CITED = 2,
};

static bool timed_out(const Trace *trace, const Wait *wait)
{
    if (wait->end == NONE || trace->kind[wait->end] != EVENT_ABORT)
        return false;
    int64_t waited = time_between(trace, wait->request, wait->end);
    return waited == NO_VALUE || waited >= SHORTEST_TIMEOUT;
}

/* Of the whole run, of one lock, or of one process at one lock. */
typedef struct Tally {
    const Wait *first[TIMEOUTS_CITED];
    uint32_t timeouts, served;
    uint32_t last_end; /* of the last wait that was counted */
} Tally;

static void count_timeout(Tally *tally, const Wait *wait)
{
    if (tally->timeouts < TIMEOUTS_CITED)
        tally->first[tally->timeouts] = wait;
    tally->timeouts++;
    tally->last_end = wait->end;
}

/* Waits that run at the same time count once, since one slow holder explains them all. */
static bool keeps_timing_out(const Order *order, Tally *tally, const Wait *wait)
{
    if (!tally->timeouts || order_position(order, wait->request) > order_position(order, tally->last_end))
        count_timeout(tally, wait);
    return tally->timeouts / FEWEST_TIMEOUTS > tally->served;
}

/* `whose` follows the word "requests". */
static void report(const Starvation *starvation, const Tally *tally, const char *whose)
{
    Finding *finding = result_add_fault(starvation->result, &starvation_codes[STARVATION_TIMEOUTS],
                                        tally->first[0]->request, (Basis){.doubt = DOUBT_MEANT_TIMEOUTS});
    if (!finding)
        return;
    finding_say(finding, "%s requests%s were given up after a wait, and %s served", count_text(tally->timeouts).text,
                whose, counted(tally->served, "was", "were").text);
    for (int i = 0; i < TIMEOUTS_CITED; i++) {
        finding_cite(finding, tally->first[i]->request);
        finding_cite(finding, tally->first[i]->end);
    }
}

static Tally *tally_of_process(ProcessLockMap *tallies, uint32_t event)
{
    static const Tally blank;
    return process_lock_value(tallies, event, &blank, sizeof blank);
}

/* Reports the first process that keeps timing out at a lock, or else the first such lock. */
static void check_each_lock(const Starvation *starvation)
{
    const Trace *trace = starvation->trace;
    const Order *order = starvation->order;
    g_autofree Tally *locks = g_new0(Tally, trace->locks.count);
    g_auto(ProcessLockMap) processes = process_lock_new(trace);
    for (uint32_t i = 0; i < order->sections.count; i++) {
        locks[trace_lock(trace, order->sections.items[i].enter)].served++;
        tally_of_process(&processes, order->sections.items[i].enter)->served++;
    }
    uint32_t by_process = NONE, by_lock = NONE;
    for (unsigned i = 0; i < order->sections.waits->len; i++) {
        const Wait *wait = &g_array_index(order->sections.waits, Wait, i);
        if (!timed_out(trace, wait))
            continue;
        if (keeps_timing_out(order, tally_of_process(&processes, wait->request), wait))
            by_process = MIN(by_process, wait->request);
        if (keeps_timing_out(order, &locks[trace_lock(trace, wait->request)], wait))
            by_lock = MIN(by_lock, wait->request);
    }
    if (by_process != NONE) {
        g_autofree char *whose = g_strdup_printf(" by %s for %s", trace_process_name(trace, by_process),
                                                 lock_phrase(trace, by_process).text);
        report(starvation, tally_of_process(&processes, by_process), whose);
    } else if (by_lock != NONE) {
        g_autofree char *whose = g_strdup_printf(" for %s", lock_phrase(trace, by_lock).text);
        report(starvation, &locks[trace_lock(trace, by_lock)], whose);
    }
}

void check_timeouts(Starvation *starvation)
{
    const Sections *sections = &starvation->order->sections;
    Tally run = {.served = sections->entries};
    for (unsigned i = 0; i < sections->waits->len; i++) {
        const Wait *wait = &g_array_index(sections->waits, Wait, i);
        if (timed_out(starvation->trace, wait))
            count_timeout(&run, wait);
    }
    if (run.timeouts < FEWEST_TIMEOUTS)
        return;
    if (run.timeouts > run.served)
        report(starvation, &run, "");
    else
        check_each_lock(starvation);
}
