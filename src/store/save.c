#include "base/embedded.h"
#include "store/event_rows.h"
#include "store/snapshot.h"
#include "store/store.h"

/* The cache, in KiB, holds the pages at which the indexes grow. */
#define BULK_SETUP                                                                    \
    "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; " \
    "PRAGMA secure_delete = OFF; PRAGMA cache_size = -32768; BEGIN"

static bool insert_finding(sqlite3 *db, int64_t run, int64_t first_seq, const char *check, const Finding *finding,
                           GError **error)
{
    if (!sql_insert(db, error, "finding_rows", "iittttti", NO_VALUE, run, check, finding->code->id,
                    severity_names[finding->severity], finding->message, finding->detail,
                    seq_of(first_seq, finding->at)))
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

static bool insert_run(sqlite3 *db, const RunAnalysis *run, int64_t number, int64_t first_seq, Progress *progress,
                       GError **error)
{
    if (!sql_insert(db, error, "runs", "ittii", number, verdict_names[run->verdict], run->algorithm, first_seq,
                    (int64_t)run->run.trace->count))
        return false;
    for (unsigned i = 0; i < run->results->len; i++)
        if (!insert_result(db, number, first_seq, run->results->pdata[i], error))
            return false;
    return event_rows_insert(db, &run->run, number, first_seq, progress, error);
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

static bool create_schema(sqlite3 *db, GError **error)
{
    return sql_execute(db, BULK_SETUP, error) && sql_execute(db, embedded_file("schemas/trace.sql")->text, error);
}

static bool insert_rows(sqlite3 *db, const Analysis *analysis, GError **error)
{
    g_autofree int64_t *first = first_seqs(analysis->log);
    g_autoptr(Progress) progress = progress_start("Storing", first[analysis->run_count]);
    for (unsigned i = 0; i < analysis->run_count; i++)
        if (!insert_run(db, &analysis->runs[i], i + 1, first[i], progress, error))
            return false;
    return insert_reading(db, analysis->log, error);
}

bool store_save(const Analysis *analysis, const char *path, GError **error)
{
    g_autoptr(sqlite3) db = sql_open(path, SQLITE_OPEN_READWRITE, error);
    return db && create_schema(db, error) && snapshot_write(db, analysis->log, error) &&
           insert_rows(db, analysis, error) && sql_execute(db, "COMMIT", error);
}

sqlite3 *store_build(const Analysis *analysis, GError **error)
{
    /* For a single query, an index costs more than the scan that it saves. */
    g_autoptr(sqlite3) db = sql_open(NULL, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error);
    bool built = db && create_schema(db, error) &&
                 sql_execute(db, "DROP INDEX events_by_lock; DROP INDEX events_by_time", error) &&
                 insert_rows(db, analysis, error) && sql_execute(db, "COMMIT", error);
    return built ? g_steal_pointer(&db) : NULL;
}
