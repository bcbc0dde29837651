#include "report/coverage.h"

#include "report/evidence.h"

enum {
    ALL_NAMES_SAID = 5,  /* a sentence lists up to this many names */
    SOME_NAMES_SAID = 3, /* and this many, if there are more */
    LONGEST_NAME = 60,   /* characters */
};

static bool is_busier(NameTally a, NameTally b)
{
    return a.sections != b.sections ? a.sections > b.sections : names_compare(a.name, b.name) < 0;
}

static void find_busiest(CoveredNames *covered, const Names *names, const uint32_t *sections)
{
    for (uint32_t id = 0; id < names->count; id++) {
        NameTally tally = {names_get(names, id), sections[id]};
        if (!tally.sections)
            continue;
        covered->count++;
        if (covered->listed < COVERAGE_NAMES)
            covered->listed++;
        else if (tally.sections <= covered->busiest[COVERAGE_NAMES - 1].sections)
            continue;
        unsigned place = covered->listed - 1;
        for (; place && is_busier(tally, covered->busiest[place - 1]); place--)
            covered->busiest[place] = covered->busiest[place - 1];
        covered->busiest[place] = tally;
    }
}

/* The first or last line of a section that has this time. The search starts at the likelier end. */
static uint32_t event_at(const Trace *trace, const Sections *sections, int64_t time, bool from_end)
{
    for (uint32_t i = 0; i < sections->count; i++) {
        const Section *section = &sections->items[from_end ? sections->count - 1 - i : i];
        if (trace->time[section->enter] == time)
            return section->enter;
        if (trace->time[section->held_until] == time)
            return section->held_until;
    }
    g_assert_not_reached();
}

Coverage coverage_of(const Run *run)
{
    const Trace *trace = run->trace;
    const Sections *sections = &run->order->sections;
    Coverage coverage = {.first = NONE, .last = NONE};
    int64_t first = INT64_MAX, last = NO_VALUE;
    g_autofree uint32_t *by_lock = g_new0(uint32_t, trace->locks.count);
    g_autofree uint32_t *by_holder = g_new0(uint32_t, trace->processes.count);
    for (uint32_t i = 0; i < sections->count; i++) {
        const Section *section = &sections->items[i];
        by_lock[trace_lock(trace, section->enter)]++;
        by_holder[trace->process[section->enter]]++;
        int64_t entered = trace_time(trace, section->enter), left = trace_time(trace, section->held_until);
        first = MIN(first, MIN(entered == NO_VALUE ? INT64_MAX : entered, left == NO_VALUE ? INT64_MAX : left));
        last = MAX(last, MAX(entered, left));
    }
    if (last != NO_VALUE) {
        coverage.first = event_at(trace, sections, first, false);
        coverage.last = event_at(trace, sections, last, true);
    }
    find_busiest(&coverage.locks, &trace->locks, by_lock);
    find_busiest(&coverage.holders, &trace->processes, by_holder);
    return coverage;
}

static int compare_names(const void *a, const void *b)
{
    return names_compare(((const NameTally *)a)->name, ((const NameTally *)b)->name);
}

/* Long names often differ only at their ends, so the middle is left out. */
static void append_name(GString *out, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(*name ? name : "(no name)", -1);
    g_autofree char *cut = NULL;
    long length = g_utf8_strlen(valid, -1);
    if (length > LONGEST_NAME) {
        g_autofree char *head = g_utf8_substring(valid, 0, LONGEST_NAME / 2);
        cut = g_strconcat(head, "…", g_utf8_offset_to_pointer(valid, length - LONGEST_NAME / 2), NULL);
    }
    g_string_append(out, cut ? cut : valid);
}

/* "a, b and c", or "a, b, c and 997 more". It puts the names that it says in order. */
static void append_names(GString *out, CoveredNames *names)
{
    unsigned said = names->count <= ALL_NAMES_SAID ? names->count : SOME_NAMES_SAID;
    qsort(names->busiest, said, sizeof *names->busiest, compare_names);
    for (unsigned i = 0; i < said; i++) {
        if (i)
            g_string_append(out, i + 1 == names->count ? " and " : ", ");
        append_name(out, names->busiest[i].name);
    }
    if (said < names->count)
        g_string_append_printf(out, " and %s more", count_text(names->count - said).text);
}

static void append_period(GString *out, const Trace *trace, uint32_t first, uint32_t last)
{
    int64_t from = trace_time(trace, first), to = trace_time(trace, last);
    bool dated = from >= FIRST_REAL_DATE, one_day = floor_divide(from, DAY) == floor_divide(to, DAY);
    TimeText (*spell)(int64_t, unsigned) = dated && !one_day ? time_text : time_of_day_text;
    g_string_append_printf(out, ", from %s to %s", spell(from, trace_digits(trace, first)).text,
                           spell(to, trace_digits(trace, last)).text);
    if (dated && one_day)
        g_string_append_printf(out, " on %.*s UTC", DATE_LENGTH, time_text(from, 0).text);
    else if (!dated && !one_day)
        g_string_append_printf(out, ", %s later", duration_text(to - from).text);
}

char *coverage_sentence(const Run *run)
{
    Coverage coverage = coverage_of(run);
    if (!coverage.locks.count)
        return NULL;
    GString *out = g_string_new("Covered ");
    if (coverage.locks.count == 1 && !*coverage.locks.busiest[0].name) {
        g_string_append(out, "one lock");
    } else {
        g_string_append(out, plural(coverage.locks.count, "the lock ", "the locks "));
        append_names(out, &coverage.locks);
    }
    g_string_append(out, ", held by ");
    append_names(out, &coverage.holders);
    if (coverage.first != NONE)
        append_period(out, run->trace, coverage.first, coverage.last);
    g_string_append_c(out, '.');
    return g_string_free(out, false);
}
