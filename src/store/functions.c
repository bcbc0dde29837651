#include "store/functions.h"

#include <inttypes.h>

#include "base/time_parse.h"
#include "order/clocks.h"
#include "store/event_rows.h"

typedef struct Functions {
    AnalysisSource source;
    void *data;
    const Analysis *analysis; /* NULL until it is needed */
    int64_t *first_seqs;
    GPtrArray *clocks; /* VectorClocks, by run */
} Functions;

static void functions_free(void *data)
{
    Functions *functions = data;
    g_clear_pointer(&functions->clocks, g_ptr_array_unref);
    g_free(functions->first_seqs);
    g_free(functions);
}

static bool load(Functions *functions, GError **error)
{
    functions->analysis = functions->source(functions->data, error);
    if (!functions->analysis)
        return false;
    functions->first_seqs = first_seqs(functions->analysis->log);
    functions->clocks = g_ptr_array_new_with_free_func((GDestroyNotify)vector_clocks_free);
    for (unsigned run = 0; run < functions->analysis->run_count; run++)
        g_ptr_array_add(functions->clocks, vector_clocks_new(functions->analysis->runs[run].run.order));
    return true;
}

static bool find_seq(Functions *functions, sqlite3_value *value, RunEvent *found, GError **error)
{
    if (!functions->analysis && !load(functions, error))
        return false;
    int64_t seq = sqlite3_value_numeric_type(value) == SQLITE_INTEGER ? sqlite3_value_int64(value) : 0;
    return seq_find(functions->first_seqs, functions->analysis->run_count, seq, found) ||
           error_set(error, "no event has the seq '%s'; happens_before and vector_clock take seqs, not times",
                     sqlite3_value_text(value));
}

/* False if the call has its result already: null for a null argument, or an error. */
static bool find_arguments(sqlite3_context *call, int count, sqlite3_value **values, RunEvent *found)
{
    for (int i = 0; i < count; i++) {
        g_autoptr(GError) error = NULL;
        if (sqlite3_value_type(values[i]) == SQLITE_NULL)
            return false;
        if (!find_seq(sqlite3_user_data(call), values[i], &found[i], &error)) {
            sqlite3_result_error(call, error->message, -1);
            return false;
        }
    }
    return true;
}

static void happens_before(sqlite3_context *call, int count, sqlite3_value **values)
{
    const Functions *functions = sqlite3_user_data(call);
    RunEvent pair[2] = {0};
    if (find_arguments(call, count, values, pair))
        sqlite3_result_int(call,
                           pair[0].run == pair[1].run && vector_clocks_before(functions->clocks->pdata[pair[0].run],
                                                                              pair[0].event, pair[1].event));
}

static void vector_clock(sqlite3_context *call, int count, sqlite3_value **values)
{
    const Functions *functions = sqlite3_user_data(call);
    RunEvent found = {0};
    if (!find_arguments(call, count, values, &found))
        return;
    const Trace *trace = log_run(functions->analysis->log, found.run);
    const uint32_t *vector = vector_clock_of(functions->clocks->pdata[found.run], found.event);
    g_autofree uint32_t *by_name = g_new(uint32_t, trace->processes.count);
    for (uint32_t process = 0; process < trace->processes.count; process++)
        by_name[trace->name_rank[process]] = process;
    GString *json = g_string_new("{");
    for (uint32_t rank = 0; rank < trace->processes.count; rank++)
        append_vector_component(json, names_get(&trace->processes, by_name[rank]), vector[by_name[rank]]);
    g_string_append_c(json, '}');
    sqlite3_result_text(call, g_string_free(json, FALSE), -1, g_free);
}

static void time_of(sqlite3_context *call, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    const char *text = (const char *)sqlite3_value_text(values[0]);
    if (!text)
        return;
    g_autoptr(TimeParser) parser = time_parser_new(NULL);
    ParsedTime parsed;
    if (*text && time_parse(parser, text_of(text), &parsed) == strlen(text) && parsed.gap == TIME_WHOLE) {
        sqlite3_result_int64(call, parsed.time);
        return;
    }
    g_autofree char *message = g_strdup_printf("time_of takes a time such as '2027-01-01 10:00:03', not '%s'", text);
    sqlite3_result_error(call, message, -1);
}

void functions_register(sqlite3 *db, AnalysisSource source, void *data)
{
    const int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
    Functions *functions = g_new(Functions, 1);
    *functions = (Functions){source, data};
    sqlite3_create_function_v2(db, "happens_before", 2, flags, functions, happens_before, NULL, NULL, functions_free);
    sqlite3_create_function(db, "vector_clock", 1, flags, functions, vector_clock, NULL, NULL);
    sqlite3_create_function(db, "time_of", 1, flags, NULL, time_of, NULL, NULL);
}
