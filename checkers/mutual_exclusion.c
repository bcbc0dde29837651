/* No two sections of a lock overlap, unless both are shared, and no N+1 of a semaphore do. Each lock is settled by the
 * first kind of evidence that decides: messages, then the clock, then the order of lines. */
#include "checkers/exclusion/exclusion.h"

/* A lock is pending once two processes have entered it, not both shared. */
static void find_contended(Exclusion *check)
{
    enum {
        MANY = PEER_ALL
    };
    const Trace *trace = check->trace;
    g_autofree uint32_t *holders = indexes_new(trace->locks.count);
    g_autofree bool *exclusive = g_new0(bool, trace->locks.count);
    for (uint32_t i = 0; i < check->count; i++) {
        const Section *section = &check->sections[i];
        uint32_t lock = trace_lock(trace, section->enter), process = trace->process[section->enter];
        if (check->evidence[lock] == EVIDENCE_PENDING || !section_counts(trace, section))
            continue;
        holders[lock] = holders[lock] == NONE || holders[lock] == process ? process : MANY;
        exclusive[lock] |= !(section->flags & SECTION_SHARED);
        if (holders[lock] == MANY && exclusive[lock])
            check->evidence[lock] = EVIDENCE_PENDING;
    }
}

/* A semaphore is pending once it has more sections than it admits at once, by the options or by any of its lines. */
static void find_contended_semaphores(Exclusion *check)
{
    const Trace *trace = check->trace;
    g_autofree uint32_t *sections = g_new0(uint32_t, trace->locks.count);
    g_autofree uint32_t *least_stated = indexes_new(trace->locks.count);
    for (const Section *section = check->sections; section < check->sections + check->count; section++) {
        uint32_t lock = trace_lock(trace, section->enter), stated = trace_max_holders(trace, section->enter);
        sections[lock] += (section->flags & SECTION_PERMIT) != 0;
        if (stated && !check->run->options->capacities->len)
            least_stated[lock] = MIN(least_stated[lock], stated);
    }
    for (uint32_t lock = 0; lock < trace->locks.count; lock++) {
        if (check->fullness[lock].capacity == CAPACITY_UNKNOWN && check->fullness[lock].peak > 1)
            report_unknown_capacity(check, &check->fullness[lock]);
        else if (sections[lock] > MIN(checked_capacity(check, lock), least_stated[lock]))
            check->evidence[lock] = EVIDENCE_PENDING;
    }
}

#define NO_EVIDENCE "no messages, times or interleaved lines order the sections"

static void report_pending(Exclusion *check)
{
    for (uint32_t i = 0; i < check->count; i++) {
        uint32_t enter = check->sections[i].enter;
        uint8_t *evidence = &check->evidence[trace_lock(check->trace, enter)];
        if (*evidence != EVIDENCE_PENDING)
            continue;
        *evidence = EVIDENCE_ALONE;
        Finding *finding = result_add(check->result, &exclusion_codes[ME_NO_EVIDENCE], SEVERITY_WARNING, enter);
        if (finding) {
            finding_say(finding, NO_EVIDENCE " of %s", lock_phrase(check->trace, enter).text);
            finding_cite(finding, enter);
        }
    }
}

static void report_lone_contender(const Exclusion *check)
{
    uint32_t enter = check->run->options->processes == 1 ? NONE : lone_contender(check->run->uncertainty);
    /* The others may be on the lines that were not read, which have their own warning. */
    if (enter == NONE || check->run->uncertainty->unread_entry)
        return;
    Finding *finding = result_add_fault(check->result, &exclusion_codes[ME_ONE_CONTENDER], enter,
                                        (Basis){.doubt = DOUBT_ONE_CONTENDER});
    if (finding) {
        finding_say(finding, "only %s is seen to enter or ask, so the lock was not tested",
                    trace_process_name(check->trace, enter));
        finding_cite(finding, enter);
    }
}

static void report_silent_holder(const Exclusion *check)
{
    uint32_t send = grant_to_silent_process(check->run->uncertainty);
    if (send == NONE)
        return;
    const char *name = names_get(&check->trace->processes, trace_peer(check->trace, send));
    Finding *finding = result_add_fault(check->result, &exclusion_codes[ME_SILENT_HOLDER], send,
                                        (Basis){.doubt = DOUBT_SILENT_PEER, .peer = name});
    if (finding) {
        finding_say(finding, "%s was given permission, and may have entered unseen", name);
        finding_cite(finding, send);
    }
}

static void report_unseen_entry(const Exclusion *check)
{
    const Trace *trace = check->trace;
    uint32_t entry, line = unstarted_after_entry(check->run->uncertainty, &entry);
    if (line == NONE)
        line = unstarted_at_full_semaphore(check->run->uncertainty, &entry);
    if (line == NONE)
        return;
    Finding *finding = result_add_fault(check->result, &exclusion_codes[ME_SILENT_HOLDER], line,
                                        (Basis){.doubt = DOUBT_NO_START, .peer = trace_process_name(trace, entry)});
    if (finding) {
        finding_say(finding, "%s held %s, and no line shows since when", trace_process_name(trace, line),
                    lock_phrase(trace, line).text);
        finding_cite(finding, entry);
        finding_cite(finding, line);
    }
}

static void report_end_after_start(const Exclusion *check)
{
    const Trace *trace = check->trace;
    uint32_t entry, end = end_after_start(check->run->uncertainty, &entry);
    if (end == NONE)
        return;
    Finding *finding =
        result_add_fault(check->result, &exclusion_codes[ME_NO_END], end, (Basis){.doubt = DOUBT_TASK_START});
    if (finding) {
        finding_say(finding, "%s may still have held %s when %s entered", trace_process_name(trace, end),
                    lock_phrase(trace, end).text, trace_process_name(trace, entry));
        finding_cite(finding, entry);
        finding_cite(finding, end);
    }
}

static void report_bare_release(const Exclusion *check)
{
    uint32_t exit = release_without_entry(check->run->uncertainty);
    if (exit == NONE)
        return;
    Finding *finding =
        result_add_fault(check->result, &exclusion_codes[ME_SILENT_HOLDER], exit, (Basis){.doubt = DOUBT_LOST_ENTER});
    if (finding) {
        finding_say(finding, "%s released with no grant or entry, and may have entered unseen",
                    trace_process_name(check->trace, exit));
        finding_cite(finding, exit);
    }
}

static void summarise_pass(const Exclusion *check, Evidence weakest)
{
    CheckResult *result = check->result;
    uint32_t entries = check->run->order->sections.entries;
    CountText count = counted(entries, "section", "sections");
    const char *sections = count.text;
    result->evidence = weakest == EVIDENCE_CLOCK ? "clock" : weakest == EVIDENCE_LINE ? "line" : "causal";
    if (check->fullness)
        summarise_semaphores(check, sections);
    else if (weakest == EVIDENCE_ALONE)
        result_summary(result, "%s; no two processes had to exclude each other", sections);
    else if (weakest == EVIDENCE_CAUSAL)
        result_summary(result, "%s; each exit happens before the next entry", sections);
    else if (weakest == EVIDENCE_LINE)
        result_summary(result, "%s; none interleave in the order of the lines", sections);
    else if (result->count || check->smallest_gap == INT64_MAX)
        result_summary(result, "%s; none overlap beyond the clocks' skew", sections);
    else
        result_summary(result, "%s; none overlap on the clock, smallest gap %s", sections,
                       duration_text(check->smallest_gap).text);
}

static void conclude(Exclusion *check)
{
    CheckResult *result = check->result;
    uint32_t locks[EVIDENCE_FAILED + 1] = {0};
    for (uint32_t lock = 0; lock < check->trace->locks.count; lock++)
        locks[check->evidence[lock]]++;
    Evidence weakest = EVIDENCE_LINE;
    while (weakest && !locks[weakest])
        weakest--;
    if (locks[EVIDENCE_PENDING] && !weakest && !result->count) {
        result_skip(result, NO_EVIDENCE);
        return;
    }
    if (locks[EVIDENCE_PENDING])
        report_pending(check);
    report_lone_contender(check);
    report_bare_release(check);
    report_end_after_start(check);
    check_lock_spellings(check);
    check_own_locks(check);
    if (result->count == result->by_severity[SEVERITY_NOTE])
        report_silent_holder(check);
    if (result->count == result->by_severity[SEVERITY_NOTE])
        report_unseen_entry(check);
    if (!result->by_severity[SEVERITY_ERROR] && !result->by_severity[SEVERITY_WARNING])
        summarise_pass(check, weakest);
}

static bool any_counts(const Trace *trace, const Sections *sections)
{
    for (uint32_t i = 0; i < sections->count; i++)
        if (section_counts(trace, &sections->items[i]))
            return true;
    return false;
}

static void check_mutual_exclusion(const Run *run, CheckResult *result)
{
    const Sections *sections = &run->order->sections;
    if (!any_counts(run->trace, sections)) {
        result_skip(result, run->trace->count ? "no line shows a process entering" : "the log has no events");
        return;
    }
    g_autoptr(Reach) reach = reach_new(run->order);
    g_autofree uint8_t *evidence = g_new0(uint8_t, run->trace->locks.count);
    Exclusion check = {run,      run->trace, sections->items, sections->count, result, run->timing, reach,
                       evidence, NULL,       INT64_MAX};
    g_autofree Fullness *fullness = find_fullness(run->order);
    check.fullness = fullness;
    find_contended(&check);
    if (fullness)
        find_contended_semaphores(&check);
    decide_by_messages(&check);
    decide_by_clock(&check);
    decide_by_lines(&check);
    conclude(&check);
    g_free(check.known);
    for (guint i = 0; i < result->findings->len; i++)
        finding_sort_lines(g_ptr_array_index(result->findings, i), run->order);
}

/* Work outside any section is not compared here, so a pass must not seem to deny what `leases` found. */
static void revise_summary(const Run *run G_GNUC_UNUSED, const GPtrArray *results, CheckResult *result)
{
    for (guint i = 0; i < results->len; i++) {
        const CheckResult *other = g_ptr_array_index(results, i);
        for (guint j = 0; j < other->findings->len; j++) {
            const Finding *finding = g_ptr_array_index(other->findings, j);
            bool outside = finding->code == &lease_codes[LEASE_ACTS_AFTER_LOSS] ||
                           finding->code == &lease_codes[LEASE_USE_WITHOUT] ||
                           finding->code == &lease_codes[LEASE_FOREIGN_RELEASE];
            if (outside && finding->severity == SEVERITY_ERROR) {
                result_summary(result, "no logged sections overlap, but a process acted outside its section: see %s",
                               other->name);
                return;
            }
        }
    }
}

const Checker checker_mutual_exclusion = {"mutual-exclusion",
                                          "No two sections of a lock overlap, unless both are shared", exclusion_codes,
                                          check_mutual_exclusion, .without_replay = true,
                                          .pass_assumes = ASSUMES_ENTRIES_READ, .revise_summary = revise_summary,
                                          /* Times or line order decide where the order of messages is not sure. */
                                          .never_assumes = ASSUMES_STEP_ORDER};
