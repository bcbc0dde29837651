/* The excerpt's events as columns, in causal order. Processes and locks are numbered afresh, since a long run may have
 * far more of them than its excerpt does. */
#include "checkers/replay.h"
#include "listing/event_description.h"
#include "order/clocks.h"
#include "page/data.h"
#include "trace/process_lock_map.h"

/* A column that mostly rises is written as differences, which are small and so compress well. */
typedef enum Coding {
    PLAIN,
    FROM_LAST,     /* from the last value that is not null */
    FROM_LAST_OWN, /* from the last such value of the same process */
} Coding;

#define COLUMNS(X)            \
    X(kind, PLAIN)            \
    X(process, PLAIN)         \
    X(lock, PLAIN)            \
    X(peer, PLAIN)            \
    X(time, FROM_LAST)        \
    X(digits, PLAIN)          \
    X(deadline, FROM_LAST)    \
    X(position, FROM_LAST)    \
    X(lamport, FROM_LAST_OWN) \
    X(own, FROM_LAST_OWN)     \
    X(clock, PLAIN)           \
    X(file, PLAIN)            \
    X(line, FROM_LAST)        \
    X(description, PLAIN)     \
    X(label, PLAIN)           \
    X(queue, PLAIN)           \
    X(token, PLAIN)           \
    X(tokenInFlight, PLAIN)

enum {
#define X(name, coding) COLUMN_##name,
    COLUMNS(X)
#undef X
    COLUMN_COUNT,
    LONGEST_QUEUE = 64,
};

/* NO_VALUE is written as null. */
typedef int64_t EventRow[COLUMN_COUNT];

typedef struct Renumbering {
    uint32_t *numbers; /* by id in the trace: the new number, or NONE */
    GPtrArray *names;  /* by new number; borrowed from the trace */
} Renumbering;

typedef struct PageTimeline {
    const Run *run;
    int64_t origin;
    Renumbering processes, locks;
    Names words;
    GString *word;
    GArray *queue;          /* uint32_t */
    uint32_t *logged_queue; /* by process: its last `queue` event */
    ReplayCursor *cursor;   /* or NULL */
    ProcessLockMap entries; /* the last of each process at each lock, if anything is renewed */
} PageTimeline;

static int64_t renumber(Renumbering *renumbering, const Names *names, uint32_t id)
{
    if (id >= names->count)
        return -1;
    if (renumbering->numbers[id] == NONE) {
        renumbering->numbers[id] = renumbering->names->len;
        g_ptr_array_add(renumbering->names, (char *)names_get(names, id));
    }
    return renumbering->numbers[id];
}

static int64_t process_number(PageTimeline *timeline, uint32_t process)
{
    return renumber(&timeline->processes, &timeline->run->trace->processes, process);
}

static int64_t word_number(PageTimeline *timeline, const char *word)
{
    return names_intern(&timeline->words, text_of(word));
}

/* What is written on an arrow or a hold. */
static const char *label_of(const Trace *trace, uint32_t event, GString *out)
{
    g_string_assign(out, trace_message_name(trace, event));
    if (out->len && trace_stamp(trace, event) != NO_VALUE)
        append_number(g_string_append(out, " "), trace->stamp[event]);
    if (trace->flags[event] & FLAG_FENCE)
        append_number(g_string_append(out, "fence "), trace_fence(trace, event));
    return out->str;
}

/* The queue that the algorithm gives the event's process, or else the one that it logged last. */
static bool find_queue(const PageTimeline *timeline, uint32_t event)
{
    const Trace *trace = timeline->run->trace;
    uint32_t process = trace->process[event], lock = trace_lock(trace, event), logged = timeline->logged_queue[process];
    if (timeline->cursor && replay_cursor_queue(timeline->cursor, process, lock, LONGEST_QUEUE + 1, timeline->queue))
        return true;
    if (logged == NONE || trace_lock(trace, logged) != lock)
        return false;
    List list = trace_list(trace, trace_queue(trace, logged));
    g_array_set_size(timeline->queue, 0);
    for (uint32_t i = 0; i < MIN(list.length, LONGEST_QUEUE + 1); i++)
        g_array_append_val(timeline->queue, list.items[i].process);
    return true;
}

static int64_t queue_number(PageTimeline *timeline, uint32_t event)
{
    if (!find_queue(timeline, event))
        return -1;
    GString *text = g_string_truncate(timeline->word, 0);
    for (unsigned i = 0; i < MIN(timeline->queue->len, LONGEST_QUEUE + 1) && text->len <= LONGEST_SHOWN; i++) {
        uint32_t process = g_array_index(timeline->queue, uint32_t, i);
        g_string_append(text, i ? ", " : "");
        shown_append(text, i == LONGEST_QUEUE ? "…" : names_get(&timeline->run->trace->processes, process));
    }
    return word_number(timeline, text->str);
}

/* When the lease that the event grants runs out. */
static int64_t deadline_of(PageTimeline *timeline, uint32_t event)
{
    const Run *run = timeline->run;
    const Trace *trace = run->trace;
    if (trace->kind[event] != EVENT_RENEW)
        return trace->kind[event] == EVENT_ENTER ? lease_deadline(trace, event, run->options->lease) : NO_VALUE;
    uint32_t entry = *process_lock_at(&timeline->entries, event);
    Section section = {.enter = entry == NONE ? event : entry, .grant = event};
    return section_deadline(trace, &section, run->options->lease);
}

static int64_t from_origin(const PageTimeline *timeline, int64_t time)
{
    return time == NO_VALUE ? NO_VALUE : MIN(time, TIME_LIMIT) - timeline->origin;
}

/* The count that the program gave the event. A received stamp is the sender's. */
static int64_t logged_clock(const Trace *trace, uint32_t event)
{
    int64_t clock = trace_clock(trace, event);
    return clock == NO_VALUE && trace->kind[event] != EVENT_RECEIVE ? trace_stamp(trace, event) : clock;
}

static void fill_row(PageTimeline *timeline, uint32_t event, bool with_line, int64_t *row)
{
    const Run *run = timeline->run;
    const Trace *trace = run->trace;
    TokenPlace token = {NONE};
    if (timeline->cursor)
        token = replay_cursor_token(timeline->cursor, trace_lock(trace, event));
    row[COLUMN_kind] = trace->kind[event];
    row[COLUMN_process] = process_number(timeline, trace->process[event]);
    row[COLUMN_lock] = renumber(&timeline->locks, &trace->locks, trace_lock(trace, event));
    row[COLUMN_peer] = process_number(timeline, trace_peer(trace, event));
    row[COLUMN_time] = from_origin(timeline, trace_time(trace, event));
    row[COLUMN_digits] = trace_digits(trace, event);
    row[COLUMN_deadline] = from_origin(timeline, deadline_of(timeline, event));
    row[COLUMN_position] = order_position(run->order, event);
    row[COLUMN_file] = word_number(timeline, log_file_of(run->log, trace, event));
    row[COLUMN_line] = trace->line[event];
    describe_event(run->order, event, g_string_truncate(timeline->word, 0));
    row[COLUMN_description] = word_number(timeline, timeline->word->str);
    row[COLUMN_label] = word_number(timeline, label_of(trace, event, timeline->word));
    row[COLUMN_clock] = with_line ? logged_clock(trace, event) : NO_VALUE;
    row[COLUMN_queue] = with_line ? queue_number(timeline, event) : -1;
    row[COLUMN_token] = process_number(timeline, token.process);
    row[COLUMN_tokenInFlight] = token.in_flight;
}

static void step(PageTimeline *timeline, uint32_t event)
{
    const Trace *trace = timeline->run->trace;
    if (timeline->cursor)
        replay_cursor_step(timeline->cursor, event);
    if (trace->kind[event] == EVENT_QUEUE)
        timeline->logged_queue[trace->process[event]] = event;
    if (trace->kind[event] == EVENT_ENTER && trace->kind_count[EVENT_RENEW])
        *process_lock_at(&timeline->entries, event) = event;
}

/* Steps through every event, also those outside the excerpt, since queues and the token depend on them all. */
static EventRow *fill_rows(PageTimeline *timeline, const Excerpt *excerpt)
{
    const Trace *trace = timeline->run->trace;
    EventRow *rows = g_new0(EventRow, excerpt->events->len);
    g_autofree uint32_t *lamport = lamport_times(timeline->run->order);
    g_autofree uint32_t *own = g_new0(uint32_t, trace->processes.count);
    for (uint32_t position = 0; position < trace->count; position++) {
        uint32_t event = order_event(timeline->run->order, position), process = trace->process[event];
        own[process]++;
        step(timeline, event);
        if (excerpt->index[event] == NONE)
            continue;
        int64_t *row = rows[excerpt->index[event]];
        fill_row(timeline, event, excerpt->with_line[event], row);
        row[COLUMN_lamport] = lamport[event];
        row[COLUMN_own] = own[process];
    }
    return rows;
}

static void put_column(JsonWriter *json, const char *name, const Excerpt *excerpt, EventRow *rows, unsigned column,
                       Coding coding)
{
    g_autofree int64_t *lasts = g_new0(int64_t, excerpt->analysis->run.trace->processes.count + 1);
    json_begin_array(json, name);
    for (unsigned i = 0; i < excerpt->events->len; i++) {
        int64_t value = rows[i][column], *last = &lasts[coding == FROM_LAST_OWN ? rows[i][COLUMN_process] : 0];
        json_optional(json, NULL, value == NO_VALUE ? NO_VALUE : value - *last);
        if (coding != PLAIN && value != NO_VALUE)
            *last = value;
    }
    json_end(json);
}

static void put_events(JsonWriter *json, PageTimeline *timeline, const Excerpt *excerpt)
{
    const Run *run = timeline->run;
    g_autofree EventRow *rows = fill_rows(timeline, excerpt);
    json_begin_object(json, "events");
    json_begin_array(json, "text");
    for (unsigned i = 0; i < excerpt->events->len; i++) {
        uint32_t event = g_array_index(excerpt->events, uint32_t, i);
        if (excerpt->with_line[event])
            json_shown(json, NULL, log_text_of(run->log, run->trace, event, timeline->word));
        else
            json_raw(json, NULL, "null");
    }
    json_end(json);
#define X(name, coding) put_column(json, #name, excerpt, rows, COLUMN_##name, coding);
    COLUMNS(X)
#undef X
    json_end(json);
}

static void put_names(JsonWriter *json, const char *key, const char *const *names, unsigned count)
{
    json_begin_array(json, key);
    for (unsigned i = 0; i < count; i++)
        json_shown(json, NULL, names[i]);
    json_end(json);
}

static void put_tables(JsonWriter *json, const PageTimeline *timeline)
{
    const GPtrArray *processes = timeline->processes.names, *locks = timeline->locks.names;
    put_names(json, "processes", (const char *const *)processes->pdata, processes->len);
    put_names(json, "locks", (const char *const *)locks->pdata, locks->len);
    json_begin_array(json, "words");
    for (uint32_t id = 0; id < timeline->words.count; id++)
        json_shown(json, NULL, names_get(&timeline->words, id));
    json_end(json);
    put_names(json, "kinds", event_kind_names, EVENT_KINDS);
}

void put_timeline(JsonWriter *json, const Excerpt *excerpt)
{
    const Run *run = &excerpt->analysis->run;
    const Trace *trace = run->trace;
    g_autofree uint32_t *process_numbers = indexes_new(trace->processes.count),
                        *lock_numbers = indexes_new(trace->locks.count),
                        *logged_queue = indexes_new(trace->processes.count);
    g_autoptr(GPtrArray) processes = g_ptr_array_new(), locks = g_ptr_array_new();
    g_autoptr(GString) word = g_string_new(NULL);
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(ReplayCursor) cursor = replay_cursor_new(run->replay);
    PageTimeline timeline = {
        run,          origin_of(trace), {process_numbers, processes}, {lock_numbers, locks}, {0}, word, queue,
        logged_queue, cursor,           process_lock_new(trace)};
    json_begin_object(json, "timeline");
    json_number(json, "origin", timeline.origin / SECOND);
    put_events(json, &timeline, excerpt);
    put_links(json, excerpt);
    put_tables(json, &timeline);
    json_end(json);
    names_clear(&timeline.words);
    process_lock_clear(&timeline.entries);
}
