#include "grade/extent.h"

typedef struct Part {
    uint32_t entries; /* those that count */
    bool logs;        /* it has lines of its own */
    bool starved;
} Part;

/* Who wanted a lock, and how. */
typedef struct Demand {
    uint32_t process; /* the last, plus one */
    bool several, exclusive;
} Demand;

typedef struct Census {
    const Trace *trace;
    Part *parts;     /* by process */
    Demand *demands; /* by lock */
    uint32_t coordinator;
    uint32_t entries;
} Census;

static void add_demand(Census *census, uint32_t event)
{
    const Trace *trace = census->trace;
    Demand *demand = &census->demands[trace_lock(trace, event)];
    demand->several |= demand->process && demand->process != trace->process[event] + 1;
    demand->process = trace->process[event] + 1;
    demand->exclusive |= !(trace->flags[event] & FLAG_SHARED);
}

static bool is_an_entry(const Trace *trace, const Section *section)
{
    return !(section->flags & SECTION_OPENS_INSIDE) && !(trace->flags[section->enter] & FLAG_MAYBE);
}

/* A process that starved could not make its entries, and has paid for that where starvation carries points. */
static void excuse_starved(Census *census, const RunAnalysis *run, const Rubric *rubric)
{
    const Criterion *criterion = rubric_criterion(rubric, "starvation-freedom");
    if (!criterion || criterion->points == 0 || analysis_result(run, criterion->check)->verdict != VERDICT_FAIL)
        return;
    const GArray *waits = run->run.order->sections.waits;
    for (unsigned i = 0; i < waits->len; i++) {
        const Wait *wait = &g_array_index(waits, Wait, i);
        if (wait->end != NONE)
            continue;
        census->parts[census->trace->process[wait->request]].starved = true;
        add_demand(census, wait->request);
    }
}

/* An entry counts only where there was someone to exclude: locks of one's own, or all shared, put nothing to the test.
 */
static void count_entries(Census *census, const Sections *sections)
{
    const Trace *trace = census->trace;
    const Section *end = sections->items + sections->count;
    for (const Section *section = sections->items; section < end; section++)
        if (is_an_entry(trace, section))
            add_demand(census, section->enter);
    for (const Section *section = sections->items; section < end; section++) {
        const Demand *demand = &census->demands[trace_lock(trace, section->enter)];
        bool counts = is_an_entry(trace, section) && demand->several && demand->exclusive;
        census->parts[trace->process[section->enter]].entries += counts;
        census->entries += counts;
    }
}

/* A coordinator need neither enter nor log. */
static uint32_t find_coordinator(Census *census)
{
    const Trace *trace = census->trace;
    for (uint32_t event = 0; event < trace->count; event++) {
        uint32_t granter = trace->kind[event] == EVENT_SEND ? trace->process[event] : trace_peer(trace, event);
        if (trace_message(trace, event) == MESSAGE_REPLY && granter < PEER_ALL && !census->parts[granter].entries)
            return granter;
    }
    return NONE;
}

static Extent extent_by_processes(const Census *census, uint32_t expected)
{
    uint32_t present = 0;
    for (uint32_t process = 0; process < census->trace->processes.count; process++)
        present += census->parts[process].logs || process == census->coordinator;
    if (present >= expected)
        return (Extent){1};
    return (Extent){(double)present / expected,
                    g_strdup_printf("the log has lines from %u %s, and the rubric asks for %u", present,
                                    plural(present, "process", "processes"), expected)};
}

static Extent extent_by_entries(const Census *census, uint32_t expected_processes, uint32_t each)
{
    const Names *names = &census->trace->processes;
    uint64_t made = 0;
    uint32_t least = NONE;
    for (uint32_t process = 0; process < names->count; process++) {
        const Part *part = &census->parts[process];
        if (process == census->coordinator)
            continue;
        made += part->starved ? each : MIN(part->entries, each);
        if (!part->starved && part->entries < (least == NONE ? each : census->parts[least].entries))
            least = process;
    }
    uint64_t asked = (uint64_t)each * (MAX(names->count, expected_processes) - (census->coordinator != NONE));
    if (made == asked)
        return (Extent){1};
    Extent extent = {(double)made / (double)asked};
    if (least != NONE)
        extent.shortfall =
            g_strdup_printf("%s entered %u %s, and the rubric asks for %u", names_get(names, least),
                            census->parts[least].entries, plural(census->parts[least].entries, "time", "times"), each);
    return extent;
}

Extent extent_of(const RunAnalysis *run, const Rubric *rubric)
{
    const Trace *trace = run->run.trace;
    const Sections *sections = &run->run.order->sections;
    g_autofree Part *parts = g_new0(Part, trace->processes.count);
    g_autofree Demand *demands = g_new0(Demand, trace->locks.count);
    Census census = {trace, parts, demands, NONE};
    for (uint32_t event = 0; event < trace->count; event++)
        parts[trace->process[event]].logs = true;
    excuse_starved(&census, run, rubric);
    count_entries(&census, sections);
    if (!census.entries)
        return (Extent){0, g_strdup(sections->entries
                                        ? "no two processes had to exclude each other, so nothing was put to the test"
                                        : "no process entered")};
    if (g_strcmp0(run->algorithm, algorithm_names[ALGORITHM_COORDINATOR]) == 0)
        census.coordinator = find_coordinator(&census);

    uint32_t processes = MAX(rubric->options->processes, 0);
    Extent present = extent_by_processes(&census, processes);
    Extent entered = extent_by_entries(&census, processes, rubric->entries);
    if (!present.shortfall)
        return entered;
    g_free(entered.shortfall);
    return (Extent){MIN(present.share, entered.share), present.shortfall};
}
