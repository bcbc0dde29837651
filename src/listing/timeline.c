#include "listing/timeline.h"

#include "base/append.h"
#include "checkers/occupancy.h"
#include "checkers/replay.h"
#include "listing/event_description.h"
#include "listing/vector_walk.h"
#include "order/clocks.h"

/* A row must not grow with the number of processes. */
enum {
    NAMES_SHOWN = 8,
    VECTOR_PROCESSES = 16,
};

typedef enum TimelineColumn {
    COLUMN_RUN,
    COLUMN_TIME,
    COLUMN_PROCESS,
    COLUMN_EVENT,
    COLUMN_LOCK,
    COLUMN_LAMPORT,
    COLUMN_VECTOR,
    COLUMN_HOLDER,
    COLUMN_PERMITS,
    COLUMN_WAITING,
    COLUMN_QUEUE,
    COLUMN_TOKEN,
    COLUMN_LINE,
    COLUMNS,
} TimelineColumn;

static const char *const column_names[COLUMNS] = {"run",    "time",    "process", "event", "lock",  "lamport", "vector",
                                                  "holder", "permits", "waiting", "queue", "token", "line"};

typedef struct TimelineListing {
    RowWriter *writer;
    bool shown[COLUMNS];
    bool dated;    /* times carry their date */
    GArray *queue; /* uint32_t */
} TimelineListing;

/* The walk through one run. */
typedef struct TimelineRun {
    const Run *run;
    unsigned number;
    uint32_t *lamport;   /* NULL if it is not shown */
    VectorWalk *vectors; /* or NULL */
    Occupancy *occupancy;
    ReplayCursor *cursor; /* or NULL */
} TimelineRun;

static bool has_vectors(const Run *run)
{
    return order_has_edges(run->order) && run->trace->processes.count <= VECTOR_PROCESSES;
}

static void choose_columns(TimelineListing *timeline, const Run *run)
{
    const Trace *trace = run->trace;
    bool *shown = timeline->shown;
    shown[COLUMN_PROCESS] = shown[COLUMN_EVENT] = shown[COLUMN_HOLDER] = shown[COLUMN_LINE] = true;
    shown[COLUMN_TIME] |= trace->time != NULL;
    shown[COLUMN_LOCK] |= trace->locks_in_use > 1;
    shown[COLUMN_PERMITS] |= run->order->sections.capacities != NULL;
    shown[COLUMN_LAMPORT] |= order_has_edges(run->order);
    shown[COLUMN_VECTOR] |= has_vectors(run);
    shown[COLUMN_WAITING] |= trace->kind_count[EVENT_REQUEST] || run->order->sends[MESSAGE_REQUEST];

    g_autoptr(ReplayCursor) cursor = replay_cursor_new(run->replay);
    if (cursor && trace->count) {
        shown[COLUMN_QUEUE] |=
            replay_cursor_queue(cursor, trace->process[0], trace_lock(trace, 0), NAMES_SHOWN + 1, timeline->queue);
        shown[COLUMN_TOKEN] |= run->order->sends[MESSAGE_TOKEN] || run->order->receives[MESSAGE_TOKEN];
    }
    uint32_t first = earliest_event(trace);
    timeline->dated |=
        trace->time && first != NONE && trace->time[first] / DAY != trace->time[latest_event(trace)] / DAY;
}

/* False once the list is full. */
static bool add_name(const Trace *trace, uint32_t process, unsigned index, GString *out)
{
    if (index)
        g_string_append_c(out, ' ');
    append(out, index < NAMES_SHOWN ? names_get(&trace->processes, process) : "...");
    return index < NAMES_SHOWN;
}

static void list_claims(const TimelineRun *walk, ClaimKind kind, uint32_t event, GString *out)
{
    const Order *order = walk->run->order;
    const Claim *claim = occupancy_first(walk->occupancy, kind, trace_lock(order->trace, event));
    for (unsigned i = 0; claim && add_name(order->trace, order->trace->process[claim->event], i, out); i++) {
        const Section *section = kind == CLAIM_HOLD ? &order->sections.items[claim->section] : NULL;
        if (section && section->exit == NONE &&
            order_position(order, event) > order_position(order, section->held_until))
            g_string_append_c(out, '?');
        claim = occupancy_next(walk->occupancy, claim);
    }
}

static void write_permits(const TimelineRun *walk, uint32_t lock, GString *out)
{
    uint32_t capacity = lock_capacity(walk->run->order, lock);
    if (capacity > 1)
        append_number(out, occupancy_of_lock(walk->occupancy, CLAIM_HOLD, lock));
    if (capacity > 1 && capacity != CAPACITY_UNKNOWN)
        append_number(g_string_append(out, " of "), capacity);
}

/* Its components are in the order of the processes' names. */
static void write_vector(const TimelineRun *walk, uint32_t event, GString *out)
{
    const Trace *trace = walk->run->trace;
    const uint32_t *vector = vector_walk_step(walk->vectors, event);
    uint32_t ranked[VECTOR_PROCESSES] = {0};
    for (uint32_t process = 0; process < trace->processes.count; process++)
        ranked[trace_name_ranks(trace)[process]] = vector[process];
    for (uint32_t rank = 0; rank < trace->processes.count; rank++) {
        *append_room(out, 1) = rank ? ',' : '[';
        append_number(out, ranked[rank]);
    }
    g_string_append_c(out, ']');
}

static void write_queue(const TimelineListing *timeline, const TimelineRun *walk, uint32_t event, GString *out)
{
    const Trace *trace = walk->run->trace;
    if (!replay_cursor_queue(walk->cursor, trace->process[event], trace_lock(trace, event), NAMES_SHOWN + 1,
                             timeline->queue))
        return;
    for (unsigned i = 0; i < timeline->queue->len; i++)
        if (!add_name(trace, g_array_index(timeline->queue, uint32_t, i), i, out))
            break;
}

static void write_token(const TimelineRun *walk, uint32_t event, GString *out)
{
    const Trace *trace = walk->run->trace;
    TokenPlace token = replay_cursor_token(walk->cursor, trace_lock(trace, event));
    if (token.process >= trace->processes.count)
        return;
    append(out, token.in_flight ? "to " : "");
    append(out, names_get(&trace->processes, token.process));
}

static void write_cell(const TimelineListing *timeline, const TimelineRun *walk, TimelineColumn column, uint32_t event,
                       GString *out)
{
    const Trace *trace = walk->run->trace;
    /* A start, stop or crash is about no one lock. */
    bool has_lock = trace->kind[event] < EVENT_START || trace->kind[event] == EVENT_BLOCKED || trace->locks_in_use <= 1;
    if (column == COLUMN_RUN)
        append_number(out, walk->number);
    else if (column == COLUMN_TIME && trace_time(trace, event) != NO_VALUE)
        append(out,
               (timeline->dated ? time_text : time_of_day_text)(trace->time[event], trace_digits(trace, event)).text);
    else if (column == COLUMN_PROCESS)
        append(out, trace_process_name(trace, event));
    else if (column == COLUMN_EVENT)
        describe_event(walk->run->order, event, out);
    else if (column == COLUMN_LOCK && has_lock)
        append(out, trace_lock_name(trace, event));
    else if (column == COLUMN_LAMPORT)
        append_number(out, walk->lamport[event]);
    else if (column == COLUMN_VECTOR && walk->vectors)
        write_vector(walk, event, out);
    else if ((column == COLUMN_HOLDER || column == COLUMN_WAITING) && has_lock)
        list_claims(walk, column == COLUMN_HOLDER ? CLAIM_HOLD : CLAIM_WAIT, event, out);
    else if (column == COLUMN_PERMITS && has_lock)
        write_permits(walk, trace_lock(trace, event), out);
    else if (column == COLUMN_QUEUE && walk->cursor)
        write_queue(timeline, walk, event, out);
    else if (column == COLUMN_TOKEN && walk->cursor)
        write_token(walk, event, out);
    else if (column == COLUMN_LINE)
        append_file_and_line(walk->run->log, trace, event, out);
}

static bool write_row(const TimelineListing *timeline, const TimelineRun *walk, uint32_t event)
{
    for (TimelineColumn column = 0; column < COLUMNS; column++) {
        if (!timeline->shown[column])
            continue;
        write_cell(timeline, walk, column, event, row_writer_text(timeline->writer));
        row_writer_end_cell(timeline->writer, column == COLUMN_RUN || column == COLUMN_LAMPORT);
    }
    return row_writer_end_row(timeline->writer);
}

/* False once the stream has failed. */
static bool write_run(const TimelineListing *timeline, const Run *run, unsigned number)
{
    const bool *shown = timeline->shown;
    g_autofree uint32_t *lamport = shown[COLUMN_LAMPORT] ? lamport_times(run->order) : NULL;
    g_autoptr(VectorWalk) vectors = has_vectors(run) ? vector_walk_new(run->order) : NULL;
    g_autoptr(Occupancy) occupancy = occupancy_new(run->order);
    g_autoptr(ReplayCursor) cursor = shown[COLUMN_QUEUE] || shown[COLUMN_TOKEN] ? replay_cursor_new(run->replay) : NULL;
    TimelineRun walk = {run, number, lamport, vectors, occupancy, cursor};
    for (uint32_t position = 0; position < run->trace->count; position++) {
        uint32_t event = order_event(run->order, position);
        occupancy_advance(occupancy, position + 1);
        if (cursor)
            replay_cursor_step(cursor, event);
        if (!write_row(timeline, &walk, event))
            return false;
    }
    return true;
}

void timeline_write(FILE *stream, RowsFormat format, const Analysis *analysis)
{
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(uint32_t));
    TimelineListing timeline = {
        .shown[COLUMN_RUN] = analysis->run_count > 1, .dated = format != ROWS_TABLE, .queue = queue};
    for (unsigned i = 0; i < analysis->run_count; i++)
        choose_columns(&timeline, &analysis->runs[i].run);
    const char *names[COLUMNS + 1] = {NULL}, **name = names;
    for (TimelineColumn column = 0; column < COLUMNS; column++)
        if (timeline.shown[column])
            *name++ = column_names[column];
    timeline.writer = row_writer_new(stream, format, names, analysis->log->options->jobs);
    for (unsigned i = 0; i < analysis->run_count; i++)
        if (!write_run(&timeline, &analysis->runs[i].run, i + 1))
            break;
    row_writer_finish(timeline.writer);
}
