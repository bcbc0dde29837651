#include "store/event_tables.h"

/* Three times as fast as one. */
enum {
    ROWS_PER_STATEMENT = 64
};

static const char *const column_names[COLUMNS] = {
    "time", "lock", "clock", "stamp", "kind_process", "lamport_line", "request_exit", "peer_partner", "stem_number"};

struct EventTables {
    sqlite3 *db;
    Column used[COLUMNS]; /* naming a column costs time even where it is null */
    unsigned used_count;
    sqlite3_stmt *many, *one, *extras, *kinds;
    GError *error; /* the first, after which nothing is done */
};

static void find_used_columns(EventTables *tables, const Analysis *analysis)
{
    bool used[COLUMNS] = {[COLUMN_KIND_PROCESS] = true, [COLUMN_LAMPORT_LINE] = true, [COLUMN_REQUEST_EXIT] = true};
    for (unsigned i = 0; i < analysis->run_count; i++) {
        const Order *order = analysis->runs[i].run.order;
        used[COLUMN_TIME] |= order->trace->time != NULL;
        used[COLUMN_LOCK] |= i || order->trace->lock != NULL;
        used[COLUMN_CLOCK] |= order->trace->clock != NULL;
        used[COLUMN_STAMP] |= order->trace->stamp != NULL;
        used[COLUMN_PEER_PARTNER] |= order->trace->peer != NULL || order->partner != NULL;
        used[COLUMN_STEM_NUMBER] |= order->trace->id != NULL;
    }
    for (Column column = 0; column < COLUMNS; column++)
        if (used[column])
            tables->used[tables->used_count++] = column;
}

static sqlite3_stmt *prepare(EventTables *tables, const char *sql)
{
    return tables->error ? NULL : sql_prepare(tables->db, sql, &tables->error);
}

static sqlite3_stmt *prepare_rows(EventTables *tables, unsigned count)
{
    g_autoptr(GString) sql = g_string_new("INSERT OR FAIL INTO event_rows "), marks = g_string_new(NULL);
    for (unsigned i = 0; i < tables->used_count; i++) {
        g_string_append_printf(sql, "%c%s", i ? ',' : '(', column_names[tables->used[i]]);
        g_string_append(marks, i ? ",?" : "(?");
    }
    g_string_append(sql, ") VALUES ");
    for (unsigned row = 0; row < count; row++)
        g_string_append_printf(sql, "%s%s)", row ? "," : "", marks->str);
    return prepare(tables, sql->str);
}

EventTables *event_tables_new(sqlite3 *db, const Analysis *analysis)
{
    EventTables *tables = g_new(EventTables, 1);
    *tables = (EventTables){db};
    find_used_columns(tables, analysis);
    tables->many = prepare_rows(tables, ROWS_PER_STATEMENT);
    tables->one = prepare_rows(tables, 1);
    tables->extras = prepare(tables, "INSERT INTO event_extras VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
    tables->kinds = prepare(tables, "INSERT INTO kinds VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)");
    return tables;
}

void event_tables_free(EventTables *tables)
{
    sqlite3_finalize(tables->many);
    sqlite3_finalize(tables->one);
    sqlite3_finalize(tables->extras);
    sqlite3_finalize(tables->kinds);
    g_clear_error(&tables->error);
    g_free(tables);
}

static void insert_rows(EventTables *tables, const RowBatch *batch)
{
    for (unsigned row = 0; row < batch->count && !tables->error;) {
        bool many = batch->count - row >= ROWS_PER_STATEMENT;
        sqlite3_stmt *insert = many ? tables->many : tables->one;
        int parameter = 0;
        for (unsigned end = row + (many ? ROWS_PER_STATEMENT : 1); row < end; row++)
            for (unsigned i = 0; i < tables->used_count; i++)
                sql_bind_number(insert, ++parameter, batch->rows[row][tables->used[i]]);
        sql_run(insert, &tables->error);
    }
}

static bool pass_on_error(const EventTables *tables, GError **error)
{
    if (tables->error)
        g_propagate_error(error, g_error_copy(tables->error));
    return !tables->error;
}

bool event_tables_insert(EventTables *tables, const RowBatch *batch, GError **error)
{
    insert_rows(tables, batch);
    for (unsigned i = 0; i < batch->kinds->len && !tables->error; i++) {
        const KindRow *kind = &g_array_index(batch->kinds, KindRow, i);
        sql_run_with(tables->kinds, &tables->error, "itttiit", kind->run, kind->event, kind->message, kind->mode,
                     (int64_t)kind->maybe, (int64_t)kind->doubled, kind->opens);
    }
    for (unsigned i = 0; i < batch->extras->len && !tables->error; i++) {
        const ExtrasRow *row = &g_array_index(batch->extras, ExtrasRow, i);
        sql_run_with(tables->extras, &tables->error, row->fenced ? "iiiiIitt" : "iiiiiitt", row->seq, row->origin,
                     row->lease, row->until, row->fence, row->earliest, row->vector, row->queue);
    }
    return pass_on_error(tables, error);
}

static void insert_names(EventTables *tables, const char *sql, const Names *names)
{
    g_autoptr(sqlite3_stmt) insert = prepare(tables, sql);
    for (uint32_t id = 0; id < names->count && !tables->error; id++)
        sql_run_with(insert, &tables->error, "t", names_get(names, id));
}

bool event_tables_finish(EventTables *tables, const EventRows *rows, GError **error)
{
    insert_names(tables, "INSERT INTO names (name) VALUES (?)", event_rows_names(rows));
    insert_names(tables, "INSERT INTO locks (name) VALUES (nullif(?, ''))", event_rows_locks(rows));
    return pass_on_error(tables, error);
}
