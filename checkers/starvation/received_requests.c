/* A log may show requests only where they arrive. Under some algorithms each entry costs one request to each peer that
 * is asked, so the counts tell whether a request is left over:
 *
 *     node-1.log   received REQUEST from 2      three times
 *     node-2.log   entered                      twice, so 2 is still waiting */
#include "checkers/replay.h"
#include "checkers/starvation/starvation.h"
#include "order/line_gaps.h"
#include "order/timing.h"
#include "trace/process_lock_map.h"

typedef struct Asker {
    uint32_t entries, last_entry;
    uint32_t requests, last_request; /* as received by the peer that has the most */
    uint32_t witnesses;              /* the peers that received so many */
} Asker;

static Asker *asker_of(ProcessLockMap *askers, uint32_t process, uint32_t lock)
{
    static const Asker blank = {.last_entry = NONE, .last_request = NONE};
    return process_lock_value_of(askers, process, lock, &blank, sizeof blank);
}

/* False if some request has no sender, or a sender has no line of its own. */
static bool count_requests(const Run *run, ProcessLockMap *askers)
{
    const Trace *trace = run->trace;
    g_autofree bool *has_lines = g_new0(bool, trace->processes.count);
    for (uint32_t event = 0; event < trace->count; event++)
        has_lines[trace->process[event]] = true;
    for (uint32_t i = 0; i < run->order->channels->len; i++) {
        const Channel *channel = &g_array_index(run->order->channels, Channel, i);
        if (channel->topic != MESSAGE_REQUEST || !channel->received)
            continue;
        if (channel->sender == NONE || !has_lines[channel->sender])
            return false;
        ChannelLines lines = channel_lines(uncertainty_gaps(run->uncertainty), i, EVENT_RECEIVE);
        Asker *asker = asker_of(askers, channel->sender, channel->lock);
        if (lines.count > asker->requests)
            *asker = (Asker){asker->entries, asker->last_entry, lines.count, lines.events[lines.count - 1]};
        asker->witnesses += lines.count == asker->requests;
    }
    return true;
}

/* One request too many may also be a line printed twice, or a request that was sent again before the last entry. */
static bool is_left_waiting(const Run *run, const Asker *asker)
{
    return asker->requests == asker->entries + 1 && asker->witnesses > 1 &&
           (!asker->entries || timing_before(run->timing, asker->last_entry, asker->last_request) == CERTAINTY_SURELY);
}

static void report_waiting(const Starvation *starvation, const Asker *asker)
{
    const Trace *trace = starvation->trace;
    const Run *run = starvation->run;
    DoubtKind doubt = run->options->ending == ENDING_CUT        ? DOUBT_STILL_RUNNING
                      : run->options->ending != ENDING_COMPLETE ? DOUBT_UNKNOWN_ENDING
                      : !trace->kind_count[EVENT_EXIT]          ? DOUBT_NO_EXITS
                      : run->order->sections.unheld->len        ? DOUBT_ACTS_AS_HOLDER
                                                                : NO_DOUBT;
    Finding *finding = result_add_fault(starvation->result, &starvation_codes[STARVATION_UNSERVED], asker->last_request,
                                        (Basis){ASSUMES_ALGORITHM, .doubt = doubt});
    if (!finding)
        return;
    const Channel *channel = order_channel_of(run->order, asker->last_request);
    finding_say(finding, "%s's last request was received, and no entry follows it",
                names_get(&trace->processes, channel->sender));
    finding_explain(finding, "Its peers received %s from it, and it entered %s.",
                    counted(asker->requests, "request", "requests").text,
                    counted(asker->entries, "time", "times").text);
    finding_cite(finding, asker->last_request);
}

bool check_received_requests(const Starvation *starvation)
{
    const Run *run = starvation->run;
    const Trace *trace = starvation->trace;
    const Sections *sections = &run->order->sections;
    Algorithm algorithm = replay_algorithm(run->replay);
    if ((algorithm != ALGORITHM_LAMPORT && algorithm != ALGORITHM_RICART_AGRAWALA && algorithm != ALGORITHM_MAEKAWA) ||
        !run->order->receives[MESSAGE_REQUEST] || !trace->kind_count[EVENT_ENTER] || trace->kind_count[EVENT_ABORT] ||
        trace->kind_count[EVENT_CRASH])
        return false;
    g_auto(ProcessLockMap) askers = process_lock_new(trace);
    for (const Section *section = sections->items; section < sections->items + sections->count; section++) {
        Asker *asker = asker_of(&askers, trace->process[section->enter], trace_lock(trace, section->enter));
        asker->entries++;
        asker->last_entry = section->enter;
    }
    if (!count_requests(run, &askers))
        return false;
    const Asker *first = (const Asker *)askers.values, *end = first + askers.index.count;
    for (const Asker *asker = first; asker < end; asker++)
        if (asker->requests != asker->entries && !is_left_waiting(run, asker))
            return false;
    for (const Asker *asker = first; asker < end; asker++)
        if (asker->requests != asker->entries)
            report_waiting(starvation, asker);
    if (!starvation->result->by_severity[SEVERITY_ERROR] && !starvation->result->by_severity[SEVERITY_WARNING])
        result_summary(starvation->result, "%s served, as the peers' receives show",
                       counted(sections->count, "request", "requests").text);
    return true;
}
