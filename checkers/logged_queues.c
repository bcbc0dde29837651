/* A name in a queue stands for one request only if its process asks for that lock once in the whole run. */
#include "checkers/logged_queues.h"

#include "checkers/queue_wording.h"
#include "trace/process_lock_map.h"

enum {
    NEIGHBOURS = 8 /* each place is compared with this many that follow it */
};

typedef struct RequestCounts {
    uint32_t requests, entries;
    int64_t left; /* the time of its exit, or NO_VALUE */
} RequestCounts;

typedef struct Comparison {
    const Trace *trace;
    ProcessLockMap askers; /* RequestCounts */
    PairMap pairs;
    GArray *pair_lines; /* the first line that has the pair in that order */
    bool compared;
} Comparison;

static RequestCounts *counts_of(Comparison *comparison, uint32_t event, uint32_t process)
{
    static const RequestCounts blank = {.left = NO_VALUE};
    return process_lock_value_of(&comparison->askers, process, trace_lock(comparison->trace, event), &blank,
                                 sizeof blank);
}

/* A number for the process's only request, or NONE if it makes several. */
static uint32_t sole_request(Comparison *comparison, uint32_t event, uint32_t process)
{
    const RequestCounts *counts = counts_of(comparison, event, process);
    bool sole = counts->requests <= 1 && counts->entries <= 1;
    return sole ? (uint32_t)(counts - (const RequestCounts *)comparison->askers.values) : NONE;
}

/* Another process's line that has the two in this order, or NONE. */
static uint32_t seen_elsewhere(Comparison *comparison, uint32_t event, uint32_t first, uint32_t second)
{
    uint32_t pair = pair_map_find(&comparison->pairs, first, second);
    uint32_t line = pair == NONE ? NONE : g_array_index(comparison->pair_lines, uint32_t, pair);
    return line != NONE && comparison->trace->process[line] != comparison->trace->process[event] ? line : NONE;
}

/* A line that disagrees with this one, or NONE; `places` are then the two in this one. */
static uint32_t find_disagreement(Comparison *comparison, uint32_t event, const ListItem *places[2])
{
    List queue = trace_list(comparison->trace, trace_queue(comparison->trace, event));
    for (uint32_t i = 0; i < queue.length; i++) {
        uint32_t first = sole_request(comparison, event, queue.items[i].process);
        for (uint32_t k = i + 1; first != NONE && k < MIN(queue.length, i + 1 + NEIGHBOURS); k++) {
            uint32_t second = sole_request(comparison, event, queue.items[k].process);
            if (second == NONE || second == first)
                continue;
            uint32_t other = seen_elsewhere(comparison, event, second, first);
            comparison->compared |= other != NONE || seen_elsewhere(comparison, event, first, second) != NONE;
            if (other != NONE) {
                places[0] = &queue.items[i];
                places[1] = &queue.items[k];
                return other;
            }
            if (pair_map_add(&comparison->pairs, first, second) == comparison->pair_lines->len)
                g_array_append_val(comparison->pair_lines, event);
        }
    }
    return NONE;
}

/* Whether the line reads as a copy of one queue that all share. A list of deferred replies never holds its owner, and a
 * tree node's queue holds neighbours that ask for others, even once they have been served themselves. */
static bool looks_shared(Comparison *comparison, uint32_t event)
{
    const Trace *trace = comparison->trace;
    List queue = trace_list(trace, trace_queue(trace, event));
    bool has_owner = false;
    for (uint32_t i = 0; i < queue.length; i++) {
        int64_t left = counts_of(comparison, event, queue.items[i].process)->left;
        if (left != NO_VALUE && left < trace_time(trace, event))
            return false;
        has_owner |= queue.items[i].process == trace->process[event];
    }
    return has_owner;
}

static void report(const Run *run, Comparison *comparison, const Code *code, uint32_t event, uint32_t other,
                   const ListItem *places[2], CheckResult *result)
{
    const Trace *trace = run->trace;
    bool shared_queue = run->options->algorithm || (looks_shared(comparison, event) && looks_shared(comparison, other));
    Finding *finding =
        result_add_fault(result, code, event, (Basis){.doubt = shared_queue ? NO_DOUBT : DOUBT_UNSHARED_QUEUES});
    if (finding)
        describe_disagreement(trace, event, other, places[0]->process, places[1]->process, finding);
}

bool compare_logged_queues(const Run *run, const Code *code, CheckResult *result)
{
    const Trace *trace = run->trace;
    if (!trace->queue || (run->options->algorithm != ALGORITHM_NONE && run->options->algorithm != ALGORITHM_LAMPORT))
        return false;
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(uint32_t));
    Comparison comparison = {trace, process_lock_new(trace), .pair_lines = lines};
    pair_map_init(&comparison.pairs, NONE, NONE);
    for (uint32_t event = 0; event < trace->count; event++) {
        RequestCounts *counts = counts_of(&comparison, event, trace->process[event]);
        counts->requests += trace->kind[event] == EVENT_REQUEST;
        counts->entries += trace->kind[event] == EVENT_ENTER;
        counts->left = trace->kind[event] == EVENT_EXIT ? trace_time(trace, event) : counts->left;
    }
    for (uint32_t at = 0, other = NONE; at < trace->count && other == NONE; at++) {
        const ListItem *places[2];
        uint32_t event = order_event(run->order, at);
        if ((other = find_disagreement(&comparison, event, places)) != NONE)
            report(run, &comparison, code, event, other, places, result);
    }
    process_lock_clear(&comparison.askers);
    pair_map_clear(&comparison.pairs);
    return comparison.compared;
}
