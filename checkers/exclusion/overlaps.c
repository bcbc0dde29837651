/* Whether two sections that meet on the clock, or in the order of lines, show a fault; and the findings that say so. */
#include "checkers/exclusion/sweep.h"
#include "trace/author.h"

enum {
    INTRUDERS_CITED = 2,
};

static bool is_plain(const Section *section)
{
    return section->end != NONE && !(section->flags & (SECTION_INFERRED | SECTION_OPENS_INSIDE | SECTION_REENTERED));
}

/* The last exit of a writer that entered again as a reader may say `shared` too. */
static bool may_be_shared(const Trace *trace, const Section *section)
{
    bool asked = section->request != NONE && trace->flags[section->request] & FLAG_SHARED;
    bool left = section->end != NONE && trace->flags[section->end] & FLAG_SHARED;
    return section->flags & SECTION_SHARED || asked || (left && !(section->flags & SECTION_REENTERED));
}

/* What an overlap rests on, once the times or the lines have made it sure. */
static Basis overlap_basis(OverlapSweep *sweep, const LockSweep *lock, const Section *first, const Section *second)
{
    const Exclusion *check = sweep->check;
    Basis basis = {ASSUMES_RIGHT_SECTIONS | ASSUMES_ONE_LOCK | ASSUMES_PROMPT_EXIT |
                       (sweep->by_line ? 0 : ASSUMES_ONE_RUN),
                   {first->enter, second->enter},
                   .exit = first->held_until,
                   .exit_by = trace_time(sweep->trace, second->enter)};
    /* Two sections that were each read whole overlap, whatever other lines the format missed. */
    if (is_plain(first) && is_plain(second))
        basis.does_not_assume = ASSUMES_RIGHT_FORMAT;
    /* A semaphore's overlap rests on its other holders too. */
    if (!(first->flags & SECTION_PERMIT) &&
        !day_guessed_between(check->run->uncertainty, first->enter, second->enter) &&
        !day_guessed_between(check->run->uncertainty, first->enter, first->held_until))
        basis.does_not_assume |= ASSUMES_RIGHT_DAYS;
    if ((first->flags | second->flags) & (check->bounds_doubted ? SECTION_INFERRED : SECTION_GUESSED))
        basis.doubt = DOUBT_INFERRED_SECTIONS;
    if (!(first->flags & SECTION_PERMIT) && may_be_shared(sweep->trace, first) && may_be_shared(sweep->trace, second))
        basis.doubt = DOUBT_UNSTATED_MODE;
    if (lock_capacity(check->run->order, trace_lock(sweep->trace, first->enter)) == CAPACITY_UNKNOWN)
        basis.doubt = DOUBT_IN_FINDING;
    if (result_doubt(check->result, basis) == DOUBT_STALL) {
        sweep->stalls += lock->reported_holder != first - check->sections;
        if (are_too_many_stalls(sweep->stalls, check->count))
            basis.assumes &= ~ASSUMES_PROMPT_EXIT;
    }
    return basis;
}

static void add_intruder(LockSweep *lock, const Section *section)
{
    if (lock->intruder == section->enter)
        return;
    lock->intruder = section->enter;
    if (++lock->intruders <= INTRUDERS_CITED && lock->finding)
        finding_cite(lock->finding, section->enter);
}

static void close_finding(const OverlapSweep *sweep, const LockSweep *lock)
{
    if (!lock->finding || lock->intruders <= INTRUDERS_CITED)
        return;
    uint32_t more = lock->intruders - INTRUDERS_CITED;
    finding_explain(lock->finding, "%s more %s while %s held it.", count_text(more).text,
                    plural(more, "entry came", "entries came"),
                    holder_name(sweep->check, &sweep->check->sections[lock->reported_holder]));
}

/* The finding for this holder, or NULL if it already has one of this severity, which then counts this entry too.
 * Without `doubt`, the times or lines have made the overlap sure. */
static Finding *report_overlap(OverlapSweep *sweep, ExclusionCode code, DoubtKind doubt, const Section *first,
                               const Section *second)
{
    g_assert(trace_lock(sweep->trace, first->enter) == trace_lock(sweep->trace, second->enter));
    Exclusion *check = sweep->check;
    LockSweep *lock = &sweep->locks[trace_lock(sweep->trace, first->enter)];
    uint32_t holder = (uint32_t)(first - check->sections);
    Basis basis = doubt ? (Basis){.doubt = doubt} : overlap_basis(sweep, lock, first, second);
    Severity severity = doubt_severity(result_doubt(check->result, basis));
    if (lock->reported_holder == holder && lock->reported_severity >= severity) {
        if (lock->reported_severity == severity)
            add_intruder(lock, second);
        return NULL;
    }
    close_finding(sweep, lock);
    lock->reported_holder = holder;
    lock->intruder = second->enter;
    lock->intruders = 1;
    lock->reported_severity = severity;
    if (severity == SEVERITY_ERROR && !check->result->evidence)
        check->result->evidence = code == ME_LINES_OVERLAP ? "line" : "clock";
    Finding *finding = lock->finding = add_pair(check, code, basis, first, second);
    if (finding && lock->permits) {
        g_autoptr(GArray) holders = permit_holders(sweep, first, second);
        say_too_many(check, finding, holders, severity == SEVERITY_ERROR ? "were in" : "may have been in");
    } else if (finding) {
        say_together(check, finding, first, second);
    }
    return finding;
}

static void report_unsure_exit(OverlapSweep *sweep, const Section *first, const Section *second)
{
    explain_unsure_exit(sweep->check, report_overlap(sweep, ME_EXIT_UNSURE, DOUBT_IN_FINDING, first, second), first,
                        second);
}

/* The process that printed the event's line for another, as a coordinator prints "grant to 7"; or NONE. */
static uint32_t printed_by(const Trace *trace, uint32_t event)
{
    for (uint32_t other = event ? event - 1 : 1; other <= event + 1 && other < trace->count; other += 2)
        if (trace->line[other] == trace->line[event] && trace_peer(trace, other) == trace->process[event] &&
            trace_location(trace, other).source == trace_location(trace, event).source)
            return trace->process[other];
    return NONE;
}

/* Whether the order of the two lines is true: the user says so, or one process printed both. */
static bool are_in_true_order(const Timing *timing, uint32_t a, uint32_t b)
{
    if (timing->lines_true)
        return true;
    uint32_t printer = printed_by(timing->trace, a);
    return printer != NONE && printer == printed_by(timing->trace, b);
}

static void judge_by_lines(OverlapSweep *sweep, const Section *first, const Section *second)
{
    Exclusion *check = sweep->check;
    uint32_t last = section_last(first);
    bool reversed = MAX(second->held_until, second->end == NONE ? 0 : second->end) < first->enter;
    if (reversed && second->end == NONE) /* the clock put it second, so the sweep has not compared the two */
        judge_unended_pair(sweep, second, first);
    if (last < second->enter || reversed)
        return;
    if (first->held_until < second->enter) {
        report_unsure_exit(sweep, first, second);
        return;
    }
    bool sure = are_in_true_order(check->timing, first->held_until, second->enter);
    Finding *finding = report_overlap(sweep, ME_LINES_OVERLAP, sure ? NO_DOUBT : DOUBT_IN_FINDING, first, second);
    if (finding)
        explain_interleaving(check, finding, first, second, sure);
}

/* Pids of one host share a clock, so a format's skew only allows for exit lines that are late. Those are rare. */
static bool is_late_too_often(OverlapSweep *sweep, const Section *first, const Section *second, int64_t shift)
{
    const Trace *trace = sweep->trace;
    if (sweep->check->run->options->stall <= 0 || shift <= LATE_EXIT_LINE || !trace->author ||
        trace_location(trace, first->enter).source != trace_location(trace, second->enter).source)
        return false;
    Author a = author_of(trace, first->enter), b = author_of(trace, second->enter);
    Text host = a.parts[AUTHOR_HOST], other = b.parts[AUTHOR_HOST];
    if (!a.parts[AUTHOR_PID].length || !b.parts[AUTHOR_PID].length || host.length != other.length ||
        (host.length && memcmp(host.data, other.data, host.length) != 0))
        return false;
    return are_too_many_stalls(++sweep->late_lines, sweep->check->count);
}

static void report_within_skew(OverlapSweep *sweep, const Section *first, const Section *second, int64_t shift,
                               Certainty certainty)
{
    if (certainty == CERTAINTY_NO && is_late_too_often(sweep, first, second, shift)) {
        report_overlap(sweep, ME_WITHIN_SKEW, DOUBT_MANY_LATE_EXITS, first, second);
        return;
    }
    Finding *finding = report_overlap(
        sweep, ME_WITHIN_SKEW, certainty == CERTAINTY_NO ? DOUBT_DECLARED_SKEW : DOUBT_IN_FINDING, first, second);
    const Timing *timing = sweep->check->timing;
    if (finding)
        explain_small_overlap(timing, finding, shift, timing_tick(timing, first->enter, second->enter), certainty);
}

/* `first` stops in the very tick in which `second` starts. */
static void judge_tie(OverlapSweep *sweep, const Section *first, const Section *second)
{
    Exclusion *check = sweep->check;
    Interval a = interval_of(sweep, first), b = interval_of(sweep, second);
    if (timing_lines_compare(check->timing, first->held_until, second->enter) && !sweep->trace->earliest) {
        judge_by_lines(sweep, first, second);
        return;
    }
    /* A file that is in the order of its times is not grouped by process, even if its processes do not interleave. */
    bool in_turn =
        !check->run->order->sorted && first->held_until < second->enter &&
        trace_location(sweep->trace, first->held_until).source == trace_location(sweep->trace, second->enter).source;
    if (in_turn || (a.start < a.stop && b.start < b.stop) || sweep->trace->earliest)
        return;
    Finding *finding = report_overlap(sweep, ME_SAME_TICK, DOUBT_IN_FINDING, first, second);
    if (finding)
        explain_same_tick(check, finding, first, second);
}

/* An overlap is sure only if it is more than the skew and a whole tick. */
static Certainty judge_overlap(const Exclusion *check, int64_t shift, const Section *first, const Section *second)
{
    Certainty certainty = timing_judge(check->timing, shift, first->enter, second->enter);
    bool beyond = certainty == CERTAINTY_SURELY &&
                  timing_judge(check->timing, shift - 1, first->enter, second->enter) == certainty;
    return beyond ? certainty : MIN(certainty, CERTAINTY_MAYBE);
}

static void judge_by_clock(OverlapSweep *sweep, const Section *first, const Section *second)
{
    Exclusion *check = sweep->check;
    const Trace *trace = sweep->trace;
    Interval a = interval_of(sweep, first), b = interval_of(sweep, second);
    int64_t shift = MIN(a.stop - b.start, b.stop - a.start);
    if (shift <= 0) {
        if (shift == 0)
            judge_tie(sweep, a.stop == b.start ? first : second, a.stop == b.start ? second : first);
        return;
    }
    int64_t sure_shift =
        MIN(timing_earliest(trace, first->held_until) - b.start, timing_earliest(trace, second->held_until) - a.start);
    Certainty certainty = judge_overlap(check, shift, first, second);
    if (judge_overlap(check, sure_shift, first, second) == CERTAINTY_SURELY) {
        Finding *finding = report_overlap(sweep, ME_OVERLAP, NO_DOUBT, first, second);
        if (finding)
            explain_overlap(check, finding, first, second, b.start, a.stop);
    } else if (are_in_true_order(check->timing, first->held_until, second->enter) &&
               timing_lines_compare(check->timing, first->held_until, second->enter)) {
        judge_by_lines(sweep, first, second);
    } else if (certainty != CERTAINTY_NO &&
               clock_step_between(&check->timing->steps, trace, first->enter, second->enter)) {
        report_overlap(sweep, ME_OVERLAP, DOUBT_CLOCK_STEP, first, second);
    } else if (certainty == CERTAINTY_SURELY) {
        report_unsure_exit(sweep, first, second);
    } else {
        report_within_skew(sweep, first, second, shift, certainty);
    }
}

/* True if `reader` entered when `writer` was, or may have been, only a reader. */
static bool judge_downgrade(OverlapSweep *sweep, const Section *writer, const Section *reader)
{
    Downgrade *downgrade = &sweep->locks[trace_lock(sweep->trace, writer->enter)].downgrade;
    if (!(reader->flags & SECTION_SHARED) || !(writer->flags & SECTION_REENTERED))
        return false;
    if (downgrade->section != writer)
        *downgrade = find_downgrade(sweep->trace, writer);
    if (downgrade->exit == NONE)
        return false;
    Certainty early = timing_before(sweep->check->timing, reader->enter, downgrade->exit);
    if (early == CERTAINTY_SURELY)
        return false;
    if (early == CERTAINTY_MAYBE || !downgrade->sure)
        report_overlap(sweep, ME_EXIT_UNSURE, downgrade->sure ? DOUBT_ORDER : DOUBT_DOWNGRADE, writer, reader);
    return true;
}

G_GNUC_NO_INLINE void judge_overlapping_pair(OverlapSweep *sweep, const Section *first, const Section *second)
{
    g_assert(second->flags & SECTION_PERMIT || sections_conflict(sweep->trace, first, second));
    if (ends_before(sweep->check, first, second) || ends_before(sweep->check, second, first) ||
        judge_downgrade(sweep, first, second))
        return;
    (sweep->by_line ? judge_by_lines : judge_by_clock)(sweep, first, second);
}

/* A crash and a split brain print the same lines. */
G_GNUC_NO_INLINE void judge_unended_pair(OverlapSweep *sweep, const Section *first, const Section *second)
{
    g_assert(first->end == NONE);
    Exclusion *check = sweep->check;
    const Trace *trace = sweep->trace;
    int64_t deadline = section_deadline(trace, first, check->run->options->lease);
    int64_t entered = trace_time(trace, second->enter);
    bool leased = deadline != NO_VALUE && entered != NO_VALUE;
    int64_t allowance = check->timing->skew_declared ? check->timing->skew : 0;
    if (leased && deadline - allowance < entered + timing_tick(check->timing, first->enter, second->enter))
        return;
    if (first->exit != NONE && (trace->kind[first->exit] != EVENT_STOP ||
                                timing_before(check->timing, second->enter, first->exit) != CERTAINTY_SURELY))
        return;
    bool endless =
        !trace->kind_count[EVENT_EXIT] && !trace->kind_count[EVENT_LOSE] && !(first->flags & SECTION_INFERRED);
    if (sweep->endless) {
        sweep->endless_entries++;
        return;
    }
    Finding *finding = report_overlap(sweep, ME_NO_END, DOUBT_IN_FINDING, first, second);
    if (!finding)
        return;
    if (endless) {
        sweep->endless = finding;
        sweep->endless_entries = 1;
    }
    describe_unended(check, finding, first, second, leased ? deadline - entered : NO_VALUE);
}

void close_findings(const OverlapSweep *sweep)
{
    for (uint32_t id = 0; id < sweep->trace->locks.count; id++)
        close_finding(sweep, &sweep->locks[id]);
    if (sweep->endless)
        describe_no_exits(sweep->endless, sweep->endless_entries);
}
