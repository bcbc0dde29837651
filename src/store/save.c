#include <errno.h>

#include "base/embedded.h"
#include "base/progress.h"
#include "store/event_tables.h"
#include "store/lines.h"
#include "store/seal.h"
#include "store/snapshot.h"
#include "store/store.h"
#include "store/write_back.h"

enum {
    BATCH_EVENTS = 512 * LINES_PER_BLOCK,
    LARGE_TRACE = 100000, /* events, from which large pages are worth their size */
    JITTER_EVENTS = 64,
};

#define TIME_INDEX "CREATE INDEX IF NOT EXISTS events_by_time ON event_rows (time) WHERE time IS NOT NULL"
#define LOCK_INDEX "CREATE INDEX events_by_lock ON event_rows (lock)"

static bool insert_finding(sqlite3 *db, int64_t run, int64_t first_seq, const char *check, const Finding *finding,
                           GError **error)
{
    if (!sql_insert(db, error, "finding_rows", "iittttti", NO_VALUE, run, check, finding->code->id,
                    severity_names[finding->severity], finding->message, finding->detail,
                    seq_of(first_seq, finding->at == NONE && finding->event_count ? finding->events[0] : finding->at)))
        return false;
    int64_t number = sqlite3_last_insert_rowid(db);
    for (unsigned i = 0; i < finding->event_count; i++)
        if (!sql_insert(db, error, "citation_rows", "ii", number, seq_of(first_seq, finding->events[i])))
            return false;
    return true;
}

static bool insert_result(sqlite3 *db, int64_t run, int64_t first_seq, const CheckResult *result, GError **error)
{
    if (!sql_insert(db, error, "checks", "itttti", run, result->name, verdict_names[result->verdict], result->evidence,
                    result->summary, (int64_t)result->count))
        return false;
    for (unsigned i = 0; i < result->findings->len; i++)
        if (!insert_finding(db, run, first_seq, result->name, result->findings->pdata[i], error))
            return false;
    return true;
}

static bool insert_spans(sqlite3 *db, const GArray *spans, int64_t first_seq, GError **error)
{
    g_autoptr(sqlite3_stmt) insert = sql_prepare(db, "REPLACE INTO spans VALUES (?, ?)", error);
    for (unsigned i = 0; insert && i < spans->len; i++) {
        const Span *span = &g_array_index(spans, Span, i);
        if (!sql_run_with(insert, error, "ii", first_seq + span->first, (int64_t)span->source))
            return false;
    }
    return insert;
}

static bool insert_run(sqlite3 *db, const RunAnalysis *run, int64_t number, int64_t first_seq, GError **error)
{
    if (!sql_insert(db, error, "runs", "ittii", number, verdict_names[run->verdict], run->algorithm, first_seq,
                    (int64_t)run->run.trace->count) ||
        !insert_spans(db, run->run.trace->spans, first_seq, error))
        return false;
    for (unsigned i = 0; i < run->results->len; i++)
        if (!insert_result(db, number, first_seq, run->results->pdata[i], error))
            return false;
    return true;
}

static bool insert_reading(sqlite3 *db, const Log *log, GError **error)
{
    g_autoptr(GPtrArray) settings = settings_to_keep(log->options);
    for (unsigned i = 0; i < settings->len; i++) {
        const Setting *setting = settings->pdata[i];
        if (!sql_insert(db, error, "settings", "tt", setting->name, setting->value))
            return false;
    }
    for (unsigned i = 0; i < log->sources->len; i++)
        if (!sql_insert(db, error, "sources", "it", (int64_t)i, log->sources->pdata[i]))
            return false;
    return true;
}

static bool create_schema(sqlite3 *db, const Log *log, int64_t events, GError **error)
{
    g_autofree char *setup = g_strdup_printf(
        "PRAGMA page_size = %d; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF; "
        "PRAGMA threads = %d; BEGIN",
        events < LARGE_TRACE ? 4096 : 65536, log->options->jobs > 1 ? (int)log->options->jobs : 0);
    return sql_execute(db, setup, error) && sql_execute(db, embedded_file("schemas/trace.sql")->text, error);
}

/* An index that grows at its end is cheaper to keep up than to build afterwards; any other is far dearer. */
static bool times_mostly_rise(const Log *log, int64_t events)
{
    int64_t latest = NO_VALUE, late = 0;
    for (unsigned run = 0; run < log->runs->len; run++) {
        const Trace *trace = log_run(log, run);
        for (uint32_t event = JITTER_EVENTS; trace->time && event < trace->count; event++) {
            latest = MAX(latest, trace->time[event - JITTER_EVENTS]);
            late += trace->time[event] < latest;
        }
    }
    return late < events / 10;
}

typedef struct Saving {
    sqlite3 *db;
    const Analysis *analysis;
    const int64_t *first_seqs;
    int64_t events;
    OutputFile *file; /* NULL for a temporary database, which needs no snapshot and no index */
    bool with_lines;
} Saving;

/* A stretch of events, which another thread gets ready while the one before it is inserted. */
typedef struct Batch {
    const Saving *saving;
    EventRows *maker;
    int64_t seq;
    GThread *thread; /* or NULL */
    RowBatch rows;
    GPtrArray *lines; /* or NULL */
    GError *error;
} Batch;

static void *make_batch(void *data)
{
    Batch *batch = data;
    const Saving *saving = batch->saving;
    unsigned count = MIN(BATCH_EVENTS, saving->events + 1 - batch->seq);
    batch->rows = event_rows_next(batch->maker, count);
    if (saving->with_lines)
        batch->lines = line_blocks_read(saving->analysis->log, saving->first_seqs, batch->seq, count, &batch->error);
    return NULL;
}

/* NULL past the last event. */
static Batch *batch_start(const Saving *saving, EventRows *maker, int64_t seq)
{
    if (seq > saving->events)
        return NULL;
    Batch *batch = g_new(Batch, 1);
    *batch = (Batch){saving, maker, seq};
    if (seq > 1 && saving->analysis->log->options->jobs > 1)
        batch->thread = g_thread_try_new("rows", make_batch, batch, NULL);
    if (!batch->thread)
        make_batch(batch);
    return batch;
}

static void batch_await(Batch *batch)
{
    g_clear_pointer(&batch->thread, g_thread_join);
}

static void batch_free(Batch *batch)
{
    batch_await(batch);
    row_batch_clear(&batch->rows);
    g_clear_pointer(&batch->lines, g_ptr_array_unref);
    g_clear_error(&batch->error);
    g_free(batch);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_free)

static bool insert_events(const Saving *saving, EventRows *rows, GError **error)
{
    g_autoptr(Progress) progress = progress_start("Storing", saving->events);
    g_autoptr(EventTables) tables = event_tables_new(saving->db, saving->analysis);
    g_autoptr(Batch) next = batch_start(saving, rows, 1);
    while (next) {
        g_autoptr(Batch) batch = g_steal_pointer(&next);
        batch_await(batch);
        if (batch->error)
            return error_set(error, "%s", batch->error->message);
        next = batch_start(saving, rows, batch->seq + BATCH_EVENTS);
        if (!event_tables_insert(tables, &batch->rows, error) ||
            (batch->lines && !line_blocks_insert(saving->db, batch->lines, batch->seq, error)))
            return false;
        progress_add(progress, batch->rows.count);
    }
    return event_tables_finish(tables, rows, error);
}

static bool insert_indexed_events(const Saving *saving, GError **error)
{
    sqlite3 *db = saving->db;
    if (saving->file && times_mostly_rise(saving->analysis->log, saving->events) && !sql_execute(db, TIME_INDEX, error))
        return false;
    g_autoptr(EventRows) rows = event_rows_new(saving->analysis, saving->first_seqs);
    if (!insert_events(saving, rows, error))
        return false;
    return !saving->file || (sql_execute(db, TIME_INDEX, error) &&
                             (event_rows_locks(rows)->count < 2 || sql_execute(db, LOCK_INDEX, error)));
}

static sqlite3 *write_database(const Analysis *analysis, OutputFile *file, const char *query, GError **error)
{
    const Log *log = analysis->log;
    g_autofree int64_t *first = first_seqs(log);
    g_autoptr(sqlite3) db = sql_open(file ? file->draft : NULL, SQLITE_OPEN_READWRITE, error);
    Saving saving = {db, analysis, first, first[analysis->run_count] - 1, file, !query || may_read_lines(query)};
    if (!db || !create_schema(db, log, saving.events, error) || !insert_reading(db, log, error))
        return NULL;
    for (unsigned i = 0; i < analysis->run_count; i++)
        if (!insert_run(db, &analysis->runs[i], i + 1, first[i], error))
            return NULL;
    bool written = (!file || snapshot_write(db, log, error)) && insert_indexed_events(&saving, error) &&
                   sql_execute(db, "COMMIT", error);
    return written ? g_steal_pointer(&db) : NULL;
}

bool store_save(const Analysis *analysis, OutputFile *file, GError **error)
{
    WriteBack *write_back = write_back_start(fileno(file->stream));
    g_autoptr(sqlite3) db = write_database(analysis, file, NULL, error);
    int failure = write_back_stop(write_back);
    if (db && !failure && !seal_file(fileno(file->stream)))
        failure = errno;
    bool saved = db && (!failure || error_set(error, "%s", g_strerror(failure)));
    if (!saved)
        g_prefix_error(error, "cannot write %s: ", file->name);
    return saved;
}

sqlite3 *store_build(const Analysis *analysis, const char *query, GError **error)
{
    sqlite3 *db = write_database(analysis, NULL, query, error);
    if (!db)
        g_prefix_error(error, "cannot make a temporary database: ");
    return db;
}
