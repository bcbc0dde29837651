#include <unistd.h>

#include "base/embedded.h"
#include "store/event_rows.h"
#include "store/snapshot.h"
#include "store/store.h"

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

static bool insert_run(sqlite3 *db, const RunAnalysis *run, int64_t number, int64_t first_seq, GError **error)
{
    if (!sql_insert(db, error, "runs", "ittii", number, verdict_names[run->verdict], run->algorithm, first_seq,
                    (int64_t)run->run.trace->count))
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

static sqlite3 *make_skeleton(const Analysis *analysis, GError **error)
{
    g_autoptr(sqlite3) db = skeleton_new(error);
    if (!db || !sql_execute(db, embedded_file("schemas/trace.sql")->text, error))
        return NULL;
    g_autofree int64_t *first = first_seqs(analysis->log);
    for (unsigned i = 0; i < analysis->run_count; i++)
        if (!insert_run(db, &analysis->runs[i], i + 1, first[i], error))
            return NULL;
    return insert_reading(db, analysis->log, error) ? g_steal_pointer(&db) : NULL;
}

/* A database that is not kept is never loaded, so it needs no snapshot. */
static bool write_database(const Analysis *analysis, int fd, bool kept, GError **error)
{
    g_autoptr(sqlite3) skeleton = make_skeleton(analysis, error);
    if (!skeleton)
        return false;
    PageFile *file = page_file_new(skeleton, fd, kept);
    if (kept)
        snapshot_write(file, analysis->log);
    event_indexes_write(file, analysis->log);
    bool filled = event_rows_write(file, analysis, error);
    return page_file_finish(file, filled ? error : NULL) && filled;
}

bool store_save(const Analysis *analysis, int fd, GError **error)
{
    return write_database(analysis, fd, true, error);
}

/* A file with no name, so that nothing is left of it however the program ends. */
static GMappedFile *write_temporary(const Analysis *analysis, GError **error)
{
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp(NULL, &path, error);
    if (fd < 0)
        return NULL;
    unlink(path);
    GMappedFile *mapping =
        write_database(analysis, fd, false, error) ? g_mapped_file_new_from_fd(fd, FALSE, error) : NULL;
    close(fd);
    return mapping;
}

static void do_nothing(sqlite3_context *call G_GNUC_UNUSED, int count G_GNUC_UNUSED,
                       sqlite3_value **values G_GNUC_UNUSED)
{
}

sqlite3 *store_build(const Analysis *analysis, GError **error)
{
    g_autoptr(GMappedFile) mapping = write_temporary(analysis, error);
    g_autoptr(sqlite3) db = mapping ? sql_open(NULL, error) : NULL;
    if (!db) {
        g_prefix_error(error, "cannot make a temporary database in %s: ", g_get_tmp_dir());
        return NULL;
    }
    sqlite3_int64 size = (sqlite3_int64)g_mapped_file_get_length(mapping);
    if (sqlite3_deserialize(db, "main", (uint8_t *)g_mapped_file_get_contents(mapping), size, size,
                            SQLITE_DESERIALIZE_READONLY) != SQLITE_OK) {
        sql_fail(db, error);
        return NULL;
    }
    /* A function's destructor is the one way to have something freed when a connection closes. */
    sqlite3_create_function_v2(db, "locktrace_mapping", 0, SQLITE_UTF8, g_steal_pointer(&mapping), do_nothing, NULL,
                               NULL, (GDestroyNotify)g_mapped_file_unref);
    return g_steal_pointer(&db);
}
