#include "order/handover.h"

#include "order/pools.h"
#include "trace/process_lock_map.h"

/* What a process knows of one lock. Sections are stored as their index plus one, so that 0 means none. */
typedef struct LockKnowledge {
    uint32_t knows;
    uint32_t inside; /* its latest section, plus one */
} LockKnowledge;

typedef struct HandoverPass {
    const Order *order;
    uint32_t *carried; /* by event: what its process knew after it */
    uint32_t *known;   /* by section */
} HandoverPass;

static void run_pass(const HandoverPass *pass, const uint32_t *pooled)
{
    const Order *order = pass->order;
    const Trace *trace = order->trace;
    static const LockKnowledge blank;
    g_auto(ProcessLockMap) states = process_lock_new(trace);

    for (uint32_t at = 0, sections = 0; at < trace->count; at++) {
        uint32_t event = order_event(order, at), lock = trace_lock(trace, event);
        LockKnowledge *state = process_lock_value(&states, event, &blank, sizeof blank);
        uint8_t marks = order->marks[event];
        Causes causes = order_causes(order, event);
        for (uint32_t i = 0; i < causes.count; i++) {
            uint32_t cause = causes.events[i];
            if (G_UNLIKELY(pooled && marks & MARK_GUESSED && cause == order->partner[event]))
                state->knows = MAX(state->knows, pooled[event]);
            else if (trace_lock(trace, cause) == lock)
                state->knows = MAX(state->knows, pass->carried[cause]);
        }
        if (marks & MARK_OPENS) {
            pass->known[sections] = state->knows - 1;
            state->inside = ++sections;
        }
        if (marks & MARK_CLOSES)
            state->knows = MAX(state->knows, state->inside);
        pass->carried[event] = state->knows;
    }
}

static int compare_carried(const void *a, const void *b, void *carried)
{
    const uint32_t *values = carried;
    return COMPARE(values[*(const uint32_t *)a], values[*(const uint32_t *)b]);
}

/* We do not know which send a pooled receive got. But after k receives, the process knows at least the k-th lowest
 * value that the pool's sends carry. Stores that in `pooled`, and returns whether any value changed. */
static bool bound_pooled(const HandoverPass *pass, uint32_t *pooled)
{
    const Order *order = pass->order;
    g_autoptr(SendPools) pools = pools_new(order);
    for (uint32_t event = 0; event < order->trace->count; event++)
        pools_offer(pools, event);
    bool changed = false;
    for (uint32_t event = 0; event < order->trace->count; event++) {
        SendPool *pool = order->marks[event] & MARK_GUESSED ? pool_of(pools, event) : NULL;
        if (!pool)
            continue;
        if (!pool->taken)
            g_array_sort_with_data(pool->sends, compare_carried, pass->carried);
        uint32_t least = pass->carried[g_array_index(pool->sends, uint32_t, pool->taken++)];
        changed |= pooled[event] != least;
        pooled[event] = least;
    }
    return changed;
}

uint32_t *find_known_sections(const Order *order)
{
    enum {
        ROUNDS = 6
    };
    g_autofree uint32_t *carried = column_new(uint32_t, order->trace->count);
    HandoverPass pass = {order, carried, g_new(uint32_t, order->sections.count + 1)};
    run_pass(&pass, NULL);
    if (!order->guessed)
        return pass.known;

    /* If a pass leaves the bounds unchanged, they hold however the guessed receives are paired. */
    g_autofree uint32_t *pooled = indexes_new(order->trace->count);
    for (int round = 0; round < ROUNDS; round++) {
        if (!bound_pooled(&pass, pooled))
            return pass.known;
        run_pass(&pass, pooled);
    }
    memset(pooled, 0, order->trace->count * sizeof *pooled);
    run_pass(&pass, pooled);
    return pass.known;
}
