#include "store/event_rows.h"

#include <inttypes.h>

#include "order/clocks.h"

enum {
    ROWS_PER_STATEMENT = 64
}; /* three times as fast as one */

/* As in schemas/trace.sql. SQLite gives each row its seq. */
typedef enum Column {
    COLUMN_TIME,
    COLUMN_LOCK,
    COLUMN_SOURCE_KIND,
    COLUMN_PEER_PROCESS,
    COLUMN_LAMPORT_LINE,
    COLUMN_REQUEST_EXIT,
    COLUMN_PARTNER,
    COLUMN_STEM_NUMBER,
    COLUMN_CLOCK,
    COLUMN_STAMP,
    COLUMNS,
} Column;

static const char *const column_names[COLUMNS] = {"time",         "lock",         "source_kind", "peer_process",
                                                  "lamport_line", "request_exit", "partner",     "stem_number",
                                                  "clock",        "stamp"};

/* What is known of the run that is being inserted. The maps give its names' ids in the database. */
typedef struct RunRows {
    const Trace *trace;
    const Order *order;
    int64_t first_seq;
    uint32_t *lamport;
    uint32_t *opens; /* by event: the section that it opens, or NONE */
    uint32_t *processes, *words, *locks;
    PairMap kinds;
    uint32_t kinds_before; /* of earlier runs */
} RunRows;

struct EventRows {
    sqlite3 *db;
    const Analysis *analysis;
    const int64_t *first_seqs;
    int64_t seq;         /* the next to insert */
    unsigned run_number; /* from 1 */
    RunRows run;
    Names names, locks; /* an id in the database is one more than here */
    uint32_t everyone;  /* the id of "*" */
    bool used[COLUMNS]; /* naming a column costs time even where it is null */
    sqlite3_stmt *many, *one, *extras, *kinds;
    GString *vector, *queue;
    GError *error;
};

static uint32_t *map_names(Names *to, const Names *from)
{
    uint32_t *map = indexes_new(from->count);
    for (uint32_t id = 0; id < from->count; id++)
        map[id] = names_intern(to, from->texts[id]) + 1;
    return map;
}

static void run_rows_clear(RunRows *run)
{
    g_free(run->lamport);
    g_free(run->opens);
    g_free(run->processes);
    g_free(run->words);
    g_free(run->locks);
    pair_map_clear(&run->kinds);
}

/* The parts of a kind, but for its message. */
enum {
    KIND_SHARED = 0x10,
    KIND_MAYBE = 0x20,
    KIND_DOUBLED = 0x40,
    KIND_LOGGED = 0x80,
    KIND_INFERRED = 0x100,
    KIND_BITS = 0x200,
};

static void start_next_run(EventRows *rows)
{
    uint32_t kinds_before = rows->run.kinds_before + rows->run.kinds.count;
    run_rows_clear(&rows->run);
    const Order *order = rows->analysis->runs[rows->run_number].run.order;
    const Trace *trace = order->trace;
    rows->run = (RunRows){trace,
                          order,
                          rows->first_seqs[rows->run_number++],
                          lamport_times(order),
                          indexes_new(trace->count),
                          map_names(&rows->names, &trace->processes),
                          map_names(&rows->names, &trace->words),
                          map_names(&rows->locks, &trace->locks),
                          .kinds_before = kinds_before};
    pair_map_init(&rows->run.kinds, MESSAGE_KINDS + (trace->label ? trace->words.count : 0), KIND_BITS);
    for (uint32_t i = 0; i < order->sections.count; i++)
        if (!(order->sections.items[i].flags & SECTION_OPENS_INSIDE))
            rows->run.opens[order->sections.items[i].enter] = i;
}

static const char *or_null(const char *text)
{
    return *text ? text : NULL;
}

static uint32_t kind_of(EventRows *rows, uint32_t event, const Section *opened)
{
    RunRows *run = &rows->run;
    const Trace *trace = run->trace;
    unsigned bits = trace->kind[event] | (trace->flags[event] & FLAG_SHARED ? KIND_SHARED : 0) |
                    (trace->flags[event] & FLAG_MAYBE ? KIND_MAYBE : 0) |
                    (run->order->marks[event] & MARK_DOUBLE ? KIND_DOUBLED : 0);
    if (opened)
        bits |= opened->flags & SECTION_INFERRED ? KIND_INFERRED : KIND_LOGGED;
    uint32_t label = trace_label(trace, event), known = run->kinds.count;
    uint32_t kind =
        pair_map_add(&run->kinds, label == NONE ? trace_message(trace, event) : MESSAGE_KINDS + label, bits);
    if (kind == known && !rows->error)
        sql_run_with(rows->kinds, &rows->error, "itttiit", (int64_t)rows->run_number,
                     event_kind_names[trace->kind[event]], or_null(trace_message_name(trace, event)),
                     bits & KIND_SHARED ? "shared" : "exclusive", (int64_t) !!(bits & KIND_MAYBE),
                     (int64_t) !!(bits & KIND_DOUBLED),
                     bits & KIND_INFERRED ? "inferred"
                     : opened             ? "logged"
                                          : NULL);
    return run->kinds_before + kind + 1;
}

static int64_t pair_of(uint64_t high, uint32_t low)
{
    return (int64_t)(high << 32 | low);
}

static uint32_t seq_or_zero(const RunRows *run, uint32_t event)
{
    return event == NONE ? 0 : run->first_seq + event;
}

static void fill_row(EventRows *rows, uint32_t event, int64_t *row)
{
    const RunRows *run = &rows->run;
    const Trace *trace = run->trace;
    const Section *opened = run->opens[event] == NONE ? NULL : &run->order->sections.items[run->opens[event]];
    uint32_t peer = trace_peer(trace, event);
    uint64_t id = trace_id(trace, event);
    row[COLUMN_TIME] = trace_time(trace, event);
    row[COLUMN_LOCK] = run->locks[trace_lock(trace, event)];
    row[COLUMN_SOURCE_KIND] = pair_of(trace_location(trace, event).source, kind_of(rows, event, opened));
    row[COLUMN_PEER_PROCESS] = pair_of(peer == NONE       ? 0
                                       : peer == PEER_ALL ? rows->everyone
                                                          : run->processes[peer],
                                       run->processes[trace->process[event]]);
    row[COLUMN_LAMPORT_LINE] = pair_of(run->lamport[event], trace->line[event]);
    row[COLUMN_REQUEST_EXIT] = opened ? pair_of(seq_or_zero(run, opened->request),
                                                seq_or_zero(run, opened->end != NONE ? opened->end : opened->exit))
                                      : NO_VALUE;
    row[COLUMN_PARTNER] = seq_of(run->first_seq, order_partner(run->order, event));
    row[COLUMN_STEM_NUMBER] = id == NO_ID ? NO_VALUE : pair_of(run->words[id >> 32], (uint32_t)id);
    row[COLUMN_CLOCK] = trace_clock(trace, event);
    row[COLUMN_STAMP] = trace_stamp(trace, event);
}

void append_vector_component(GString *out, const char *process, int64_t count)
{
    g_string_append(out, out->str[out->len - 1] == '{' ? "\"" : ",\"");
    for (const char *c = process; *c; c++) {
        if (*c == '"' || *c == '\\' || (unsigned char)*c < ' ')
            g_string_append_printf(out, "\\u%04x", *c);
        else
            g_string_append_c(out, *c);
    }
    g_string_append_printf(out, "\":%" PRId64, count);
}

static const char *vector_text(const Trace *trace, uint32_t list, GString *out)
{
    if (list == NONE)
        return NULL;
    List vector = trace_list(trace, list);
    g_string_assign(out, "{");
    for (const ListItem *item = vector.items; item < vector.items + vector.length; item++)
        if (item->process != NONE)
            append_vector_component(out, names_get(&trace->processes, item->process), item->count);
    return g_string_append_c(out, '}')->str;
}

static const char *queue_text(const Trace *trace, uint32_t list, GString *out)
{
    if (list == NONE)
        return NULL;
    List queue = trace_list(trace, list);
    g_string_truncate(out, 0);
    for (uint32_t i = 0; i < queue.length; i++)
        g_string_append(g_string_append(out, i ? " " : ""), names_get(&trace->processes, queue.items[i].process));
    return out->str;
}

static void insert_extras(EventRows *rows, uint32_t event)
{
    const Trace *trace = rows->run.trace;
    uint32_t origin = trace_origin(trace, event), vector = trace_vector(trace, event),
             queue = trace_queue(trace, event);
    int64_t lease = trace_lease(trace, event), until = trace_until(trace, event),
            earliest = trace_earliest(trace, event);
    bool fenced = trace->flags[event] & FLAG_FENCE;
    if (rows->error || (!fenced && origin == NONE && vector == NONE && queue == NONE && lease == NO_VALUE &&
                        until == NO_VALUE && earliest == NO_VALUE))
        return;
    sql_run_with(rows->extras, &rows->error, fenced ? "iiiiIitt" : "iiiiiitt", rows->seq,
                 origin == NONE ? NO_VALUE : (int64_t)rows->run.processes[origin], lease, until,
                 fenced ? trace_fence(trace, event) : NO_VALUE, earliest, vector_text(trace, vector, rows->vector),
                 queue_text(trace, queue, rows->queue));
}

static void find_used_columns(EventRows *rows)
{
    for (Column column = COLUMN_LOCK; column <= COLUMN_REQUEST_EXIT; column++)
        rows->used[column] = true;
    for (unsigned i = 0; i < rows->analysis->run_count; i++) {
        const Order *order = rows->analysis->runs[i].run.order;
        rows->used[COLUMN_TIME] |= order->trace->time != NULL;
        rows->used[COLUMN_PARTNER] |= order->partner != NULL;
        rows->used[COLUMN_STEM_NUMBER] |= order->trace->id != NULL;
        rows->used[COLUMN_CLOCK] |= order->trace->clock != NULL;
        rows->used[COLUMN_STAMP] |= order->trace->stamp != NULL;
    }
}

static sqlite3_stmt *prepare(EventRows *rows, const char *sql)
{
    return rows->error ? NULL : sql_prepare(rows->db, sql, &rows->error);
}

static sqlite3_stmt *prepare_rows(EventRows *rows, unsigned count)
{
    g_autoptr(GString) sql = g_string_new("INSERT OR FAIL INTO event_rows "), marks = g_string_new(NULL);
    for (Column column = 0; column < COLUMNS; column++) {
        if (!rows->used[column])
            continue;
        g_string_append_printf(sql, "%c%s", marks->len ? ',' : '(', column_names[column]);
        g_string_append(marks, marks->len ? ",?" : "(?");
    }
    g_string_append(sql, ") VALUES ");
    for (unsigned row = 0; row < count; row++)
        g_string_append_printf(sql, "%s%s)", row ? "," : "", marks->str);
    return prepare(rows, sql->str);
}

EventRows *event_rows_new(sqlite3 *db, const Analysis *analysis, const int64_t *first_seqs)
{
    EventRows *rows = g_new(EventRows, 1);
    *rows = (EventRows){db, analysis, first_seqs, .seq = 1, .vector = g_string_new(NULL), .queue = g_string_new(NULL)};
    rows->everyone = names_intern(&rows->names, text_of("*")) + 1;
    find_used_columns(rows);
    rows->many = prepare_rows(rows, ROWS_PER_STATEMENT);
    rows->one = prepare_rows(rows, 1);
    rows->extras = prepare(rows, "INSERT INTO event_extras VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
    rows->kinds = prepare(rows, "INSERT INTO kinds VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)");
    return rows;
}

static void insert_rows(EventRows *rows, sqlite3_stmt *insert, unsigned count)
{
    for (int parameter = 0; count--; rows->seq++) {
        while (rows->seq == rows->first_seqs[rows->run_number])
            start_next_run(rows);
        uint32_t event = rows->seq - rows->run.first_seq;
        int64_t row[COLUMNS];
        fill_row(rows, event, row);
        insert_extras(rows, event);
        for (Column column = 0; column < COLUMNS; column++)
            if (rows->used[column])
                sql_bind_number(insert, ++parameter, row[column]);
    }
    if (!rows->error)
        sql_run(insert, &rows->error);
}

static bool pass_on_error(EventRows *rows, GError **error)
{
    if (!rows->error)
        return true;
    g_propagate_error(error, g_error_copy(rows->error));
    return false;
}

bool event_rows_insert(EventRows *rows, int64_t end_seq, GError **error)
{
    while (!rows->error && end_seq - rows->seq >= ROWS_PER_STATEMENT)
        insert_rows(rows, rows->many, ROWS_PER_STATEMENT);
    while (!rows->error && rows->seq < end_seq)
        insert_rows(rows, rows->one, 1);
    return pass_on_error(rows, error);
}

static void insert_names(EventRows *rows, const char *sql, const Names *names)
{
    g_autoptr(sqlite3_stmt) insert = prepare(rows, sql);
    for (uint32_t id = 0; id < names->count && !rows->error; id++)
        sql_run_with(insert, &rows->error, "t", names_get(names, id));
}

bool event_rows_finish(EventRows *rows, GError **error)
{
    insert_names(rows, "INSERT INTO names (name) VALUES (?)", &rows->names);
    insert_names(rows, "INSERT INTO locks (name) VALUES (nullif(?, ''))", &rows->locks);
    return pass_on_error(rows, error);
}

uint32_t event_rows_lock_count(const EventRows *rows)
{
    return rows->locks.count;
}

void event_rows_free(EventRows *rows)
{
    run_rows_clear(&rows->run);
    names_clear(&rows->names);
    names_clear(&rows->locks);
    sqlite3_finalize(rows->many);
    sqlite3_finalize(rows->one);
    sqlite3_finalize(rows->extras);
    sqlite3_finalize(rows->kinds);
    g_string_free(rows->vector, TRUE);
    g_string_free(rows->queue, TRUE);
    g_clear_error(&rows->error);
    g_free(rows);
}
