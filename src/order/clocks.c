#include "order/clocks.h"

uint32_t *lamport_times(const Order *order)
{
    const Trace *trace = order->trace;
    uint32_t *times = column_new(uint32_t, trace->count + 1);
    g_autofree uint32_t *latest = g_new0(uint32_t, trace->processes.count);
    for (uint32_t at = 0; at < trace->count; at++) {
        uint32_t event = order_event(order, at), *time = &latest[trace->process[event]];
        Causes causes = order_causes(order, event);
        for (uint32_t i = 0; i < causes.count; i++)
            *time = MAX(*time, times[causes.events[i]]);
        times[event] = ++*time;
    }
    return times;
}

/* An event's vector is a row, shared with the process's earlier events until it learns something, and its own count. */
struct VectorClocks {
    const Order *order;
    uint32_t width;
    uint32_t done;    /* positions filled in */
    uint32_t *row;    /* by event */
    uint32_t *own;    /* by event */
    uint32_t *latest; /* by process: its last event that is filled in */
    GPtrArray *rows;  /* row 0 is zeros */
    uint32_t *scratch;
};

VectorClocks *vector_clocks_new(const Order *order)
{
    const Trace *trace = order->trace;
    uint32_t width = trace->processes.count;
    VectorClocks *clocks = g_new(VectorClocks, 1);
    *clocks = (VectorClocks){order,
                             width,
                             0,
                             column_new(uint32_t, trace->count),
                             column_new(uint32_t, trace->count),
                             indexes_new(width),
                             g_ptr_array_new_with_free_func(g_free),
                             g_new(uint32_t, width)};
    g_ptr_array_add(clocks->rows, g_new0(uint32_t, width));
    return clocks;
}

void vector_clocks_free(VectorClocks *clocks)
{
    if (!clocks)
        return;
    g_free(clocks->row);
    g_free(clocks->own);
    g_free(clocks->latest);
    g_free(clocks->scratch);
    g_ptr_array_unref(clocks->rows);
    g_free(clocks);
}

static const uint32_t *row_of(const VectorClocks *clocks, uint32_t event)
{
    return g_ptr_array_index(clocks->rows, clocks->row[event]);
}

static bool knows(const VectorClocks *clocks, uint32_t event, uint32_t other)
{
    const uint32_t *process = clocks->order->trace->process;
    uint32_t known = process[event] == process[other] ? clocks->own[event] : row_of(clocks, event)[process[other]];
    return known >= clocks->own[other];
}

static void fill_in(VectorClocks *clocks, uint32_t event)
{
    const uint32_t *process = clocks->order->trace->process;
    uint32_t previous = clocks->latest[process[event]], *fresh = NULL;
    clocks->latest[process[event]] = event;
    clocks->row[event] = previous == NONE ? 0 : clocks->row[previous];
    clocks->own[event] = previous == NONE ? 1 : clocks->own[previous] + 1;

    Causes causes = order_causes(clocks->order, event);
    for (uint32_t i = 0; i < causes.count; i++) {
        uint32_t cause = causes.events[i];
        if (knows(clocks, event, cause))
            continue;
        if (!fresh) {
            fresh = g_memdup2(row_of(clocks, event), clocks->width * sizeof *fresh);
            clocks->row[event] = clocks->rows->len;
            g_ptr_array_add(clocks->rows, fresh);
        }
        const uint32_t *theirs = row_of(clocks, cause);
        for (uint32_t p = 0; p < clocks->width; p++)
            fresh[p] = MAX(fresh[p], theirs[p]);
        fresh[process[cause]] = clocks->own[cause];
    }
}

static void fill_through(VectorClocks *clocks, uint32_t event)
{
    while (clocks->done <= order_position(clocks->order, event))
        fill_in(clocks, order_event(clocks->order, clocks->done++));
}

const uint32_t *vector_clock_of(VectorClocks *clocks, uint32_t event)
{
    fill_through(clocks, event);
    memcpy(clocks->scratch, row_of(clocks, event), clocks->width * sizeof *clocks->scratch);
    clocks->scratch[clocks->order->trace->process[event]] = clocks->own[event];
    return clocks->scratch;
}

bool vector_clocks_before(VectorClocks *clocks, uint32_t earlier, uint32_t later)
{
    if (order_position(clocks->order, earlier) >= order_position(clocks->order, later))
        return false;
    fill_through(clocks, later);
    return knows(clocks, later, earlier);
}
