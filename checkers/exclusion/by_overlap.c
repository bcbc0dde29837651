/* Evidence from the clock, and from the order of lines: one sweep over intervals, on either axis. Each section is
 * compared only with the one that ends latest so far, and with the last that has no end. */
#include "base/sort.h"
#include "checkers/exclusion/sweep.h"
#include "checkers/log_extent.h"

/* A section that may be only an instant is sorted at its latest time, so it may really precede an earlier one. */
static bool may_precede(const OverlapSweep *sweep, Interval interval, const Section *section)
{
    return interval.start > interval.stop && interval.stop <= interval_of(sweep, section).start;
}

static inline bool is_of_process(const OverlapSweep *sweep, const Holder *holder, uint32_t section)
{
    const Section *sections = sweep->check->sections;
    const uint32_t *process = sweep->trace->process;
    return holder->section != NONE && process[sections[holder->section].enter] == process[sections[section].enter];
}

/* Returns the one that is not kept. */
static inline Holder keep_furthest(Holder *kept, Holder next)
{
    Holder before = *kept;
    if (before.section != NONE && next.stop < before.stop)
        return next;
    *kept = next;
    return before;
}

static void keep_furthest_shared(const OverlapSweep *sweep, LockSweep *lock, Holder next)
{
    bool same = is_of_process(sweep, &lock->furthest[HOLDER_SHARED], next.section);
    Holder second = keep_furthest(&lock->furthest[HOLDER_SHARED], next);
    if (!same && second.section != NONE)
        keep_furthest(&lock->furthest[HOLDER_OTHER_SHARED], second);
}

static inline void take_section(OverlapSweep *sweep, LockSweep *lock, uint32_t index, Interval interval)
{
    Exclusion *check = sweep->check;
    const Section *section = &check->sections[index];
    bool shared = section->flags & SECTION_SHARED;
    for (int kind = HOLDER_EXCLUSIVE; kind <= (shared ? HOLDER_EXCLUSIVE : HOLDER_SHARED); kind++) {
        const Holder *holder = &lock->furthest[kind];
        if (kind == HOLDER_SHARED && is_of_process(sweep, holder, index))
            holder = &lock->furthest[HOLDER_OTHER_SHARED];
        if (holder->section == NONE)
            continue;
        int64_t gap = interval.start - holder->stop;
        if (G_LIKELY(gap > 0 && gap >= check->smallest_gap) ||
            !sections_conflict(sweep->trace, &check->sections[holder->section], section))
            continue;
        if (gap <= 0)
            judge_overlapping_pair(sweep, &check->sections[holder->section], section);
        if (gap >= 0 && !sweep->by_line)
            check->smallest_gap = MIN(check->smallest_gap, gap);
    }
    const Section *unended = lock->unended == NONE ? NULL : &check->sections[lock->unended];
    if (G_UNLIKELY(unended) && !may_precede(sweep, interval, unended)) {
        if (sections_conflict(sweep->trace, unended, section))
            judge_unended_pair(sweep, unended, section);
        if (!(unended->flags & section->flags & SECTION_SHARED))
            lock->unended = NONE;
    }
    if (G_UNLIKELY(section->end == NONE))
        lock->unended = index;
    if (shared)
        keep_furthest_shared(sweep, lock, (Holder){interval.stop, index});
    else
        keep_furthest(&lock->furthest[HOLDER_EXCLUSIVE], (Holder){interval.stop, index});
}

/* An overlap of two ids of one lock is in doubt, and must not hide one of a single id. `ids` numbers the pairs of a
 * lock and an id, and `furthest` has a Holder for each. */
static void take_section_with_id(OverlapSweep *sweep, Names *ids, GArray *furthest, uint32_t index)
{
    const Section *sections = sweep->check->sections, *section = &sections[index];
    uint64_t key[] = {trace_lock(sweep->trace, section->enter), sweep->trace->id[section->enter]};
    uint32_t number = names_intern(ids, (Text){(const char *)key, sizeof key});
    if (number == furthest->len)
        *array_push(furthest, Holder) = (Holder){.section = NONE};
    Holder *holder = &g_array_index(furthest, Holder, number);
    Interval interval = interval_of(sweep, section);
    if (holder->section != NONE && holder->section != sweep->locks[key[0]].furthest[HOLDER_EXCLUSIVE].section &&
        interval.start <= holder->stop && sections_conflict(sweep->trace, &sections[holder->section], section))
        judge_overlapping_pair(sweep, &sections[holder->section], section);
    keep_furthest(holder, (Holder){interval.stop, index});
}

/* The section at this index. A later one's times are fetched meanwhile, since they are seldom in the cache. */
static inline const Section *section_at(const OverlapSweep *sweep, uint32_t index)
{
    enum {
        LOOK_AHEAD = 64
    };
    const Exclusion *check = sweep->check;
    if (!sweep->by_line && index + LOOK_AHEAD < check->count)
        __builtin_prefetch(&sweep->trace->time[check->sections[index + LOOK_AHEAD].held_until]);
    return &check->sections[index];
}

/* Whether the section ends well before it begins. Its times then cannot show an overlap. */
static bool spans_step(const OverlapSweep *sweep, const Section *section)
{
    const Timing *timing = sweep->check->timing;
    if (sweep->by_line || !timing->steps.events->len)
        return false;
    int64_t length = time_between(sweep->trace, section->enter, section->held_until);
    return length != NO_VALUE && length < -DEFAULT_SKEW;
}

/* The sections that are still undecided and have a place on the axis, by their start. */
static uint32_t line_up(OverlapSweep *sweep, uint32_t *indexes)
{
    Exclusion *check = sweep->check;
    const Trace *trace = sweep->trace;
    uint32_t count = 0;
    bool rising = true;
    int64_t latest = NO_VALUE;
    for (uint32_t i = 0; i < check->count; i++) {
        const Section *section = section_at(sweep, i);
        uint32_t id = trace_lock(trace, section->enter);
        LockSweep *lock = &sweep->locks[id];
        if (check->evidence[id] != EVIDENCE_PENDING || !section_counts(trace, section))
            continue;
        Interval interval = interval_of(sweep, section);
        bool placed = interval.start != NO_VALUE && interval.stop != NO_VALUE &&
                      (sweep->by_line || trace->time[section->held_until] != NO_VALUE);
        if (sweep->by_line) {
            lock->first_line = lock->on_axis ? lock->first_line : section->enter;
            placed = timing_lines_compare(check->timing, lock->first_line, section->held_until);
        }
        if (G_UNLIKELY(spans_step(sweep, section))) {
            placed = false;
            if (!check->timing->lines_true)
                report_step_inside(check, section);
        }
        lock->on_axis |= placed;
        lock->off_axis |= !placed;
        indexes[count] = i;
        count += placed;
        rising &= !placed || interval.start >= latest;
        latest = placed ? interval.start : latest;
    }
    if (!rising) {
        g_autofree int64_t *starts = column_new(int64_t, check->count);
        for (uint32_t i = 0; i < count; i++)
            starts[indexes[i]] = interval_of(sweep, &check->sections[indexes[i]]).start;
        sort_by_key(indexes, count, starts);
    }
    return count;
}

static void sweep_axis(Exclusion *check, bool by_line)
{
    const Trace *trace = check->trace;
    if (!memchr(check->evidence, EVIDENCE_PENDING, trace->locks.count))
        return;
    g_autofree LockSweep *locks = g_new0(LockSweep, trace->locks.count);
    g_autofree uint32_t *indexes = column_new(uint32_t, check->count + 1);
    OverlapSweep sweep = {check, trace, by_line, locks};
    uint32_t count = line_up(&sweep, indexes);
    for (LockSweep *lock = locks; lock < locks + trace->locks.count; lock++) {
        lock->unended = lock->reported_holder = NONE;
        for (int kind = 0; kind < HOLDER_KINDS; kind++)
            lock->furthest[kind].section = NONE;
    }

    Names ids = {0};
    g_autoptr(GArray) furthest_by_id = g_array_new(false, false, sizeof(Holder));
    for (uint32_t i = 0; i < count; i++) {
        const Section *section = section_at(&sweep, indexes[i]);
        LockSweep *lock = &locks[trace_lock(trace, section->enter)];
        if (G_UNLIKELY(trace_id(trace, section->enter) != NO_ID) && !(section->flags & SECTION_PERMIT))
            take_section_with_id(&sweep, &ids, furthest_by_id, indexes[i]);
        if (G_UNLIKELY(section->flags & SECTION_PERMIT))
            take_permit(&sweep, lock, indexes[i], interval_of(&sweep, section));
        else
            take_section(&sweep, lock, indexes[i], interval_of(&sweep, section));
    }
    names_clear(&ids);
    close_findings(&sweep);
    for (uint32_t id = 0; id < trace->locks.count; id++) {
        g_clear_pointer(&locks[id].permits, permit_sweep_free);
        if (locks[id].on_axis && (!locks[id].off_axis || locks[id].reported_severity > SEVERITY_NOTE))
            check->evidence[id] = by_line ? EVIDENCE_LINE : EVIDENCE_CLOCK;
    }
}

void decide_by_clock(Exclusion *check)
{
    if (check->trace->time)
        sweep_axis(check, false);
}

void decide_by_lines(Exclusion *check)
{
    sweep_axis(check, true);
}
