/* The run is shown to SQLite as a virtual table, and one INSERT … SELECT copies it: three times as fast as a statement
 * for each row. The table has only the columns that the run fills. */
#include "store/event_rows.h"

#include <inttypes.h>

#include "order/clocks.h"

enum {
    PROGRESS_STEP = 1 << 14
};

typedef struct Field Field;

typedef struct Rows {
    const Run *run;
    const Trace *trace;
    unsigned number;
    int64_t first_seq;
    uint32_t *lamport;
    uint32_t *section; /* by event: the section that it opens, plus one */
    GPtrArray *fields; /* Field */
    Progress *progress;

    uint32_t event;
    GString *text, *scratch;
} Rows;

struct Field {
    const char *name;
    void (*give)(Rows *rows, sqlite3_context *out); /* a field that gives nothing is null */
    size_t column;                                  /* where in Trace the optional column that it needs is; or ALWAYS */
};

#define ALWAYS 0
#define WITH(name) offsetof(Trace, name)

static void give_number(sqlite3_context *out, int64_t number)
{
    if (number != NO_VALUE)
        sqlite3_result_int64(out, number);
}

static void give_name(sqlite3_context *out, const Names *names, uint32_t id)
{
    if (id != NONE && names->texts[id].length)
        sqlite3_result_text(out, names->texts[id].data, (int)names->texts[id].length, SQLITE_STATIC);
}

static void give_scratch(Rows *rows, sqlite3_context *out)
{
    sqlite3_result_text(out, rows->scratch->str, (int)rows->scratch->len, SQLITE_TRANSIENT);
    g_string_truncate(rows->scratch, 0);
}

static const Section *section_opened(const Rows *rows)
{
    uint32_t section = rows->section[rows->event];
    return section ? &rows->run->order->sections.items[section - 1] : NULL;
}

#define NUMBER_FIELD(name, value)                             \
    static void give_##name(Rows *rows, sqlite3_context *out) \
    {                                                         \
        give_number(out, value);                              \
    }
#define FLAG_FIELD(name, flags, flag) NUMBER_FIELD(name, (flags)[rows->event] & (flag) ? 1 : NO_VALUE)
#define COLUMN_FIELD(name) NUMBER_FIELD(name, rows->trace->name[rows->event])

NUMBER_FIELD(run, rows->number)
NUMBER_FIELD(source, trace_location(rows->trace, rows->event).source)
NUMBER_FIELD(lamport, rows->lamport[rows->event])
NUMBER_FIELD(partner, seq_of(rows->first_seq, order_partner(rows->run->order, rows->event)))
FLAG_FIELD(shared, rows->trace->flags, FLAG_SHARED)
FLAG_FIELD(maybe, rows->trace->flags, FLAG_MAYBE)
FLAG_FIELD(doubled, rows->run->order->marks, MARK_DOUBLE)
COLUMN_FIELD(line)
COLUMN_FIELD(time)
COLUMN_FIELD(clock)
COLUMN_FIELD(stamp)
COLUMN_FIELD(lease)
COLUMN_FIELD(until)
COLUMN_FIELD(earliest)

static void give_fence(Rows *rows, sqlite3_context *out)
{
    if (rows->trace->flags[rows->event] & FLAG_FENCE)
        sqlite3_result_int64(out, trace_fence(rows->trace, rows->event));
}

static void give_process(Rows *rows, sqlite3_context *out)
{
    give_name(out, &rows->trace->processes, rows->trace->process[rows->event]);
}

static void give_event(Rows *rows, sqlite3_context *out)
{
    sqlite3_result_text(out, event_kind_names[rows->trace->kind[rows->event]], -1, SQLITE_STATIC);
}

static void give_lock(Rows *rows, sqlite3_context *out)
{
    give_name(out, &rows->trace->locks, trace_lock(rows->trace, rows->event));
}

static void give_origin(Rows *rows, sqlite3_context *out)
{
    give_name(out, &rows->trace->processes, rows->trace->origin[rows->event]);
}

static void give_peer(Rows *rows, sqlite3_context *out)
{
    uint32_t peer = rows->trace->peer[rows->event];
    if (peer == PEER_ALL)
        sqlite3_result_text(out, "*", 1, SQLITE_STATIC);
    else
        give_name(out, &rows->trace->processes, peer);
}

static void give_message(Rows *rows, sqlite3_context *out)
{
    const char *name = trace_message_name(rows->trace, rows->event);
    if (*name)
        sqlite3_result_text(out, name, -1, SQLITE_STATIC);
}

static void give_section(Rows *rows, sqlite3_context *out)
{
    const Section *section = section_opened(rows);
    if (section)
        sqlite3_result_int(out, section->flags & SECTION_INFERRED ? 2 : 1);
}

static void give_request_seq(Rows *rows, sqlite3_context *out)
{
    const Section *section = section_opened(rows);
    if (section)
        give_number(out, seq_of(rows->first_seq, section->request));
}

static void give_exit_seq(Rows *rows, sqlite3_context *out)
{
    const Section *section = section_opened(rows);
    if (section)
        give_number(out, seq_of(rows->first_seq, section->end != NONE ? section->end : section->exit));
}

/* A line that is gone stops the copy: a database is kept in place of its logs. */
static void give_text(Rows *rows, sqlite3_context *out)
{
    const char *text = log_text_of(rows->run->log, rows->trace, rows->event, rows->text);
    if (*text) {
        sqlite3_result_text(out, text, (int)rows->text->len, SQLITE_STATIC);
        return;
    }
    g_string_printf(rows->scratch, "%s:%u changed while it was being read",
                    log_file_of(rows->run->log, rows->trace, rows->event), rows->trace->line[rows->event]);
    sqlite3_result_error(out, rows->scratch->str, -1);
}

static void give_id(Rows *rows, sqlite3_context *out)
{
    if (rows->trace->id[rows->event] == NO_ID)
        return;
    trace_append_id(rows->trace, rows->trace->id[rows->event], rows->scratch);
    give_scratch(rows, out);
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

static void give_vector(Rows *rows, sqlite3_context *out)
{
    if (rows->trace->vector[rows->event] == NONE)
        return;
    List vector = trace_list(rows->trace, rows->trace->vector[rows->event]);
    g_string_append_c(rows->scratch, '{');
    for (const ListItem *item = vector.items; item < vector.items + vector.length; item++)
        if (item->process != NONE)
            append_vector_component(rows->scratch, names_get(&rows->trace->processes, item->process), item->count);
    g_string_append_c(rows->scratch, '}');
    give_scratch(rows, out);
}

static void give_queue(Rows *rows, sqlite3_context *out)
{
    if (rows->trace->queue[rows->event] == NONE)
        return;
    List queue = trace_list(rows->trace, rows->trace->queue[rows->event]);
    for (uint32_t i = 0; i < queue.length; i++) {
        g_string_append(rows->scratch, i ? " " : "");
        g_string_append(rows->scratch, names_get(&rows->trace->processes, queue.items[i].process));
    }
    give_scratch(rows, out);
}

static const Field fields[] = {
    {"run", give_run, ALWAYS},
    {"source", give_source, ALWAYS},
    {"line", give_line, ALWAYS},
    {"lamport", give_lamport, ALWAYS},
    {"process", give_process, ALWAYS},
    {"event", give_event, ALWAYS},
    {"time", give_time, WITH(time)},
    {"lock", give_lock, ALWAYS},
    {"section", give_section, ALWAYS},
    {"request_seq", give_request_seq, ALWAYS},
    {"exit_seq", give_exit_seq, ALWAYS},
    {"message", give_message, ALWAYS},
    {"peer", give_peer, WITH(peer)},
    {"partner", give_partner, ALWAYS},
    {"text", give_text, ALWAYS},
    {"id", give_id, WITH(id)},
    {"clock", give_clock, WITH(clock)},
    {"stamp", give_stamp, WITH(stamp)},
    {"vector", give_vector, WITH(vector)},
    {"origin", give_origin, WITH(origin)},
    {"queue", give_queue, WITH(queue)},
    {"shared", give_shared, ALWAYS},
    {"lease", give_lease, WITH(lease)},
    {"until", give_until, WITH(until)},
    {"fence", give_fence, ALWAYS},
    {"earliest", give_earliest, WITH(earliest)},
    {"maybe", give_maybe, ALWAYS},
    {"doubled", give_doubled, ALWAYS},
};

typedef struct RowsTable {
    sqlite3_vtab base;
    Rows *rows;
} RowsTable;

static Rows *rows_of(sqlite3_vtab_cursor *cursor)
{
    return ((RowsTable *)cursor->pVtab)->rows;
}

static char *field_names(const Rows *rows)
{
    GString *names = g_string_new(NULL);
    for (unsigned i = 0; i < rows->fields->len; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", ((const Field *)rows->fields->pdata[i])->name);
    return g_string_free(names, FALSE);
}

static int table_connect(sqlite3 *db, void *rows, int argc G_GNUC_UNUSED, const char *const *argv G_GNUC_UNUSED,
                         sqlite3_vtab **table, char **message G_GNUC_UNUSED)
{
    RowsTable *made = g_new0(RowsTable, 1);
    made->rows = rows;
    *table = &made->base;
    g_autofree char *names = field_names(rows);
    g_autofree char *declaration = g_strdup_printf("CREATE TABLE x (%s)", names);
    return sqlite3_declare_vtab(db, declaration);
}

static int table_disconnect(sqlite3_vtab *table)
{
    g_free(table);
    return SQLITE_OK;
}

static int table_plan(sqlite3_vtab *table G_GNUC_UNUSED, sqlite3_index_info *plan G_GNUC_UNUSED)
{
    return SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *table G_GNUC_UNUSED, sqlite3_vtab_cursor **cursor)
{
    *cursor = g_new0(sqlite3_vtab_cursor, 1);
    return SQLITE_OK;
}

static int cursor_close(sqlite3_vtab_cursor *cursor)
{
    g_free(cursor);
    return SQLITE_OK;
}

static int cursor_start(sqlite3_vtab_cursor *cursor, int plan G_GNUC_UNUSED, const char *name G_GNUC_UNUSED,
                        int argc G_GNUC_UNUSED, sqlite3_value **argv G_GNUC_UNUSED)
{
    rows_of(cursor)->event = 0;
    return SQLITE_OK;
}

static int cursor_next(sqlite3_vtab_cursor *cursor)
{
    Rows *rows = rows_of(cursor);
    if (++rows->event % PROGRESS_STEP == 0)
        progress_add(rows->progress, PROGRESS_STEP);
    return SQLITE_OK;
}

static int cursor_at_end(sqlite3_vtab_cursor *cursor)
{
    return rows_of(cursor)->event == rows_of(cursor)->trace->count;
}

static int cursor_column(sqlite3_vtab_cursor *cursor, sqlite3_context *out, int column)
{
    Rows *rows = rows_of(cursor);
    ((const Field *)rows->fields->pdata[column])->give(rows, out);
    return SQLITE_OK;
}

static int cursor_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid)
{
    *rowid = rows_of(cursor)->event;
    return SQLITE_OK;
}

static const sqlite3_module module = {.xConnect = table_connect,
                                      .xDisconnect = table_disconnect,
                                      .xBestIndex = table_plan,
                                      .xOpen = cursor_open,
                                      .xClose = cursor_close,
                                      .xFilter = cursor_start,
                                      .xNext = cursor_next,
                                      .xEof = cursor_at_end,
                                      .xColumn = cursor_column,
                                      .xRowid = cursor_rowid};

bool event_rows_insert(sqlite3 *db, const Run *run, unsigned number, int64_t first_seq, Progress *progress,
                       GError **error)
{
    g_autofree uint32_t *lamport = lamport_times(run->order);
    g_autofree uint32_t *opens = g_new0(uint32_t, run->trace->count);
    const Sections *sections = &run->order->sections;
    for (uint32_t i = 0; i < sections->count; i++)
        if (!(sections->items[i].flags & SECTION_OPENS_INSIDE))
            opens[sections->items[i].enter] = i + 1;
    g_autoptr(GPtrArray) filled = g_ptr_array_new();
    for (const Field *field = fields; field < fields + G_N_ELEMENTS(fields); field++)
        if (field->column == ALWAYS || G_STRUCT_MEMBER(void *, run->trace, field->column))
            g_ptr_array_add(filled, (Field *)field);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    Rows rows = {run, run->trace, number, first_seq, lamport, opens, filled, progress, 0, text, scratch};

    /* SQLite numbers the rows itself, which it does without a search, and which gives each its seq. */
    g_autofree char *names = field_names(&rows);
    g_autofree char *sql = g_strdup_printf("INSERT INTO event_rows (%s) SELECT * FROM run_events", names);
    sqlite3_create_module(db, "run_events", &module, &rows);
    bool inserted = sql_execute(db, sql, error);
    sqlite3_create_module(db, "run_events", NULL, NULL);
    return inserted;
}
