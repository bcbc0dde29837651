#include "report/advice.h"

#include "checkers/replay.h"
#include "trace/option_advice.h"

/* A section keeps only its last grant, so a lease that ran out and was then renewed shows only in the leases check. */
static bool has_overrun(const RunAnalysis *analysis, const Section *section)
{
    const GPtrArray *findings = analysis_result(analysis, "leases")->findings;
    const Order *order = analysis->run.order;
    const Trace *trace = order->trace;
    for (unsigned i = 0; i < MIN(findings->len, FINDINGS_KEPT); i++) {
        const Finding *finding = findings->pdata[i];
        uint32_t act = finding->at;
        if (g_str_equal(finding->code->id, "LE001") && trace->kind[act] != EVENT_EXIT &&
            trace->process[act] == trace->process[section->enter] &&
            trace_lock(trace, act) == trace_lock(trace, section->enter) &&
            order_position(order, act) > order_position(order, section->enter) &&
            order_position(order, act) <= order_position(order, section->grant))
            return true;
    }
    return false;
}

/* LEASE_RAN_OUT or LEASE_WAS_RUNNING, for the section that was there first; or SITUATIONS if it has no lease. */
static Situation state_of_lease(const RunAnalysis *analysis, const Finding *finding)
{
    const Run *run = &analysis->run;
    const Section *section = NULL;
    for (unsigned i = 0; !section && i < finding->event_count; i++)
        section = finding->events[i] == finding->at ? NULL : section_entered_at(run->order, finding->events[i]);
    if (!section || finding->at == NONE || trace_time(run->trace, finding->at) == NO_VALUE)
        return SITUATIONS;
    if (has_overrun(analysis, section))
        return LEASE_RAN_OUT;
    int64_t deadline = section_deadline(run->trace, section, run->options->lease);
    if (deadline == NO_VALUE || deadline <= trace_time(run->trace, section->enter)) /* then it is in another zone */
        return SITUATIONS;
    return deadline <= trace_time(run->trace, finding->at) ? LEASE_RAN_OUT : LEASE_WAS_RUNNING;
}

static bool is_about_one_lock(const Trace *trace, const Finding *finding)
{
    for (unsigned i = 1; i < finding->event_count; i++)
        if (trace_lock(trace, finding->events[i]) != trace_lock(trace, finding->events[0]))
            return false;
    return true;
}

static bool cites_reader(const Trace *trace, const Finding *finding)
{
    for (unsigned i = 0; i < finding->event_count; i++)
        if (trace->flags[finding->events[i]] & FLAG_SHARED)
            return true;
    return false;
}

/* HOLDER_STAYED or HOLDER_LEFT; or SITUATIONS if the cited lines show neither. */
static Situation state_of_holder(const Run *run, const Finding *finding)
{
    Situation state = SITUATIONS;
    for (unsigned i = 0; i < finding->event_count; i++) {
        const Section *section = section_entered_at(run->order, finding->events[i]);
        if (section && section->exit == NONE)
            return HOLDER_STAYED;
        if (run->trace->kind[finding->events[i]] == EVENT_EXIT)
            state = HOLDER_LEFT;
    }
    return state;
}

/* One of the UNDER_ situations, or SITUATIONS if the log shows no algorithm. */
static Situation kind_of_algorithm(const Run *run)
{
    Algorithm algorithm = replay_algorithm(run->replay);
    switch (algorithm) {
    case ALGORITHM_NONE:
        return run->order->messages ? UNDER_UNKNOWN_ALGORITHM : SITUATIONS;
    case ALGORITHM_LAMPORT:
        return UNDER_LAMPORT;
    case ALGORITHM_RICART_AGRAWALA:
    case ALGORITHM_ROUCAIROL_CARVALHO:
        return UNDER_DEFERRED_REPLIES;
    case ALGORITHM_COORDINATOR:
        return UNDER_COORDINATOR;
    case ALGORITHM_MAEKAWA:
        return UNDER_VOTES;
    default:
        return algorithm_has_token(algorithm) ? UNDER_TOKEN : UNDER_UNKNOWN_ALGORITHM;
    }
}

static bool shows(const RunAnalysis *analysis, const Finding *finding, Situation situation)
{
    const Run *run = &analysis->run;
    switch (situation) {
    case AFTER_WRONG_STEP:
        return finding_cause(analysis, finding);
    case LEASE_RAN_OUT:
    case LEASE_WAS_RUNNING:
        return state_of_lease(analysis, finding) == situation;
    case HOLDER_STAYED:
    case HOLDER_LEFT:
        return state_of_holder(run, finding) == situation;
    case READERS_OF_ONE_LOCK:
        return is_about_one_lock(run->trace, finding) && cites_reader(run->trace, finding);
    case UNLOCK_REFUSED:
        return log_guards_unlocks(run->log);
    case FORMAT_DRAFTED:
        return run->log->drafted;
    default:
        return is_about_one_lock(run->trace, finding) && kind_of_algorithm(run) == situation;
    }
}

static const SituationAdvice *first_that_fits(const RunAnalysis *run, const Finding *finding)
{
    for (const SituationAdvice *row = situation_advice; row->code; row++)
        if (g_str_equal(row->code, finding->code->id) && shows(run, finding, row->situation))
            return row;
    return NULL;
}

Advice advice_for(const RunAnalysis *run, const Finding *finding)
{
    const SituationAdvice *row = first_that_fits(run, finding);
    if (row && row->situation == AFTER_WRONG_STEP) {
        finding = run->first_wrong_step;
        row = first_that_fits(run, finding);
        g_assert(!row || row->situation != AFTER_WRONG_STEP);
    }
    const Options *options = run->run.options;
    return (Advice){finding,
                    without_needless_options(row ? row->causes : finding->code->causes, options, run->run.trace),
                    without_needless_options(row ? row->fix : finding->code->fix, options, run->run.trace)};
}

void advice_clear(Advice *advice)
{
    g_free(advice->causes);
    g_free(advice->fix);
}
