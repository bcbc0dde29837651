/* What the findings of the leases check say and cite. */
#include "checkers/leases/leases.h"

enum {
    SUCCESSOR_SEARCH = 100000 /* sections to look through for one sentence */
};

static const char *act_verb(const Trace *trace, uint32_t act)
{
    switch (trace->kind[act]) {
    case EVENT_USE:
        return "used";
    case EVENT_RENEW:
    case EVENT_ENTER:
        return "renewed";
    default:
        return "released";
    }
}

/* Says who else entered between the start of the section and `until`, or that nobody did. NONE is the log's end. */
static void explain_successor(const Run *run, const Section *section, uint32_t until, Finding *finding)
{
    const Trace *trace = run->trace;
    const Order *order = run->order;
    bool permit = section->flags & SECTION_PERMIT;
    const Section *end = order->sections.items + order->sections.count, *first = NULL, *last = NULL, *next;
    for (next = section + 1; next < end && next - section < SUCCESSOR_SEARCH && !(first && until == NONE); next++) {
        if (until != NONE && order_position(order, next->enter) > order_position(order, until))
            break;
        if (trace_lock(trace, next->enter) == trace_lock(trace, section->enter) &&
            trace->process[next->enter] != trace->process[section->enter] &&
            (permit || !(next->flags & section->flags & SECTION_SHARED)) && !(next->flags & SECTION_OPENS_INSIDE)) {
            first = first ? first : next;
            last = next;
        }
    }
    if (!first) {
        if (next - section < SUCCESSOR_SEARCH)
            finding_explain(finding, "The log shows nobody else entering %s.",
                            until == NONE ? "afterwards" : "meanwhile");
        return;
    }
    finding_cite(finding, first->enter);
    finding_explain(finding, "%s entered %s.", trace_process_name(trace, first->enter),
                    until == NONE ? "next" : "meanwhile");
    bool inside =
        until != NONE && (last->exit == NONE || order_position(order, last->exit) > order_position(order, until));
    if (inside && !permit && trace->kind[until] == EVENT_EXIT) {
        finding_cite(finding, last->enter);
        finding_explain(finding,
                        "At the time of the release, %s held the lock. If a release does not check the owner, this one "
                        "took the lock from that holder.",
                        trace_process_name(trace, last->enter));
    }
}

void describe_step_after_loss(const Run *run, const Section *lost, uint32_t act, Finding *finding)
{
    const Trace *trace = run->trace;
    int64_t since = time_between(trace, lost->exit, act);
    finding_say(finding, "%s %s %s %s%safter it had lost it", trace_process_name(trace, act), act_verb(trace, act),
                held_lock_phrase(trace, act).text, since > 0 ? duration_text(since).text : "", since > 0 ? " " : "");
    finding_cite(finding, lost->enter);
    finding_cite(finding, lost->exit);
    explain_successor(run, lost, act, finding);
    finding_cite(finding, act);
}

void describe_intrusion(const Run *run, uint32_t act, const Section *holder, Finding *finding)
{
    const Trace *trace = run->trace;
    const char *name = trace_process_name(trace, act);
    if (!holder) {
        finding_say(finding, "%s %s %s with no entry to show that it held it", name, act_verb(trace, act),
                    held_lock_phrase(trace, act).text);
        finding_cite(finding, act);
        return;
    }
    const char *other = trace_process_name(trace, holder->enter);
    bool sure = finding->severity == SEVERITY_ERROR;
    bool refused = trace->kind[act] == EVENT_EXIT && log_guards_unlocks(run->log);
    finding_say(finding, "%s %s %s while %s %s it", name, refused ? "tried to release" : act_verb(trace, act),
                held_lock_phrase(trace, act).text, other, sure ? "held" : "may have held");
    finding_cite(finding, holder->enter);
    finding_cite(finding, act);
    finding_cite(finding, holder->held_until);
    if (refused)
        finding_explain(finding, "The server refused the unlock. But %s may have worked as if it held the lock.", name);
    else if (sure)
        finding_explain(finding, "No line shows that %s held it. If that line is lost, the two held it together.",
                        name);
}

void describe_unknown_loss(const Run *run, const Section *section, Finding *finding)
{
    const Trace *trace = run->trace;
    const char *name = trace_process_name(trace, section->exit);
    finding_say(finding, "%s was taken from %s, and no line shows that it knew in time",
                held_lock_phrase(trace, section->exit).text, name);
    finding_cite(finding, section->enter);
    finding_cite(finding, section->exit);
    explain_successor(run, section, NONE, finding);
    finding_explain(finding, "If the holder had died, no harm was done. If it was only slow, it kept working without "
                             "the lock. Its own log would settle it.");
}

void describe_misdated_lease(const Run *run, LeaseTerm term, Finding *finding)
{
    const Trace *trace = run->trace;
    finding_say(finding, "%s's lease on %s ends %s before it was granted", trace_process_name(trace, term.grant),
                held_lock_phrase(trace, term.grant).text, duration_text(trace->time[term.grant] - term.deadline).text);
    finding_cite(finding, term.grant);
    finding_explain(finding, "The line's time and its deadline seem to be in different zones. Give the zone of the "
                             "lines with --zone.");
}

void describe_overrun(const Run *run, const Section *section, LeaseTerm term, uint32_t act, Finding *finding)
{
    const Trace *trace = run->trace;
    finding_say(finding, "%s %s %s %s after its lease ran out", trace_process_name(trace, act), act_verb(trace, act),
                held_lock_phrase(trace, act).text, duration_text(trace->time[act] - term.deadline).text);
    finding_cite(finding, term.grant);
    finding_explain(finding, "The lease ended at %s.", time_text(term.deadline, trace_digits(trace, term.grant)).text);
    explain_successor(run, section, act, finding);
    finding_cite(finding, act);
}

void describe_overrun_in_zone(const Run *run, LeaseTerm term, uint32_t act, int hours_west, Finding *finding)
{
    const Trace *trace = run->trace;
    finding_say(finding, "%s may have %s %s after its lease ran out", trace_process_name(trace, act),
                act_verb(trace, act), held_lock_phrase(trace, act).text);
    finding_cite(finding, term.grant);
    finding_cite(finding, act);
    finding_explain(finding,
                    "The lines name no zone, and the deadline does. In UTC the lease lasts %s. If the lines are %d "
                    "hours behind UTC, it had run out.",
                    duration_text(term.deadline - trace->time[term.grant]).text, hours_west);
}

void describe_fence(const Run *run, uint32_t earlier, uint32_t later, Finding *finding)
{
    const Trace *trace = run->trace;
    int64_t was = trace->fence[earlier], is = trace->fence[later];
    finding_say(finding, "%s entered %s with fencing token %" G_GINT64_FORMAT ", after %s had %" G_GINT64_FORMAT,
                trace_process_name(trace, later), lock_phrase(trace, later).text, is,
                trace_process_name(trace, earlier), was);
    finding_cite(finding, earlier);
    finding_cite(finding, later);
    uint32_t step = (uint32_t)is - (uint32_t)was;
    if (was > INT32_MAX / 2 && was <= UINT32_MAX && is >= INT32_MIN && step > 0 && step <= UINT16_MAX)
        finding_explain(finding, "That is what a 32-bit counter does when it wraps.");
}

void describe_stale_token(const Run *run, uint32_t newer, uint32_t stale, Finding *finding)
{
    const Trace *trace = run->trace;
    finding_say(finding, "%s used %s with fencing token %" G_GINT64_FORMAT ", after %s had used %" G_GINT64_FORMAT,
                trace_process_name(trace, stale), held_lock_phrase(trace, stale).text, trace->fence[stale],
                trace_process_name(trace, newer), trace->fence[newer]);
    finding_cite(finding, newer);
    finding_cite(finding, stale);
}

void describe_entry_after_loss(const Run *run, const Section *section, uint32_t lose, Finding *finding)
{
    const Trace *trace = run->trace;
    finding_say(finding, "%s entered %s on a lease that it had lost while it waited", trace_process_name(trace, lose),
                lock_phrase(trace, lose).text);
    finding_cite(finding, section->request);
    finding_cite(finding, lose);
    finding_cite(finding, section->enter);
}
