#include "store/functions.h"

#include <inttypes.h>

#include "order/clocks.h"
#include "order/reach.h"
#include "store/event_rows.h"
#include "store/seqs.h"
#include "time/parse.h"

/* Stored vector clocks take memory for each process at each receive. A run with more processes than this is searched
 * again for each call. */
enum {
    MOST_PROCESSES_STORED = 128
};

/* What answers happens_before for one run. Exactly one of the two is set. */
typedef struct CausalLookup {
    VectorClocks *clocks;
    Reach *reach;
} CausalLookup;

typedef struct SqlFunctionState {
    AnalysisSource source;
    void *data;
    const Analysis *analysis; /* NULL until it is needed */
    int64_t *first_seqs;
    CausalLookup *lookups; /* by run */
    unsigned run_count;
} SqlFunctionState;

static void functions_free(void *data)
{
    SqlFunctionState *functions = data;
    for (unsigned run = 0; run < functions->run_count; run++) {
        vector_clocks_free(functions->lookups[run].clocks);
        reach_free(functions->lookups[run].reach);
    }
    g_free(functions->lookups);
    g_free(functions->first_seqs);
    g_free(functions);
}

static bool load(SqlFunctionState *functions, GError **error)
{
    functions->analysis = functions->source(functions->data, error);
    if (!functions->analysis)
        return false;
    functions->first_seqs = first_seqs(functions->analysis->log);
    functions->run_count = functions->analysis->run_count;
    functions->lookups = g_new(CausalLookup, functions->run_count);
    for (unsigned run = 0; run < functions->run_count; run++) {
        const Order *order = functions->analysis->runs[run].run.order;
        functions->lookups[run] = order->trace->processes.count <= MOST_PROCESSES_STORED
                                      ? (CausalLookup){.clocks = vector_clocks_new(order)}
                                      : (CausalLookup){.reach = reach_new(order)};
    }
    return true;
}

static bool find_seq(SqlFunctionState *functions, sqlite3_value *value, RunEvent *found, GError **error)
{
    if (!functions->analysis && !load(functions, error))
        return false;
    int64_t seq = sqlite3_value_numeric_type(value) == SQLITE_INTEGER ? sqlite3_value_int64(value) : 0;
    return seq_find(functions->first_seqs, functions->run_count, seq, found) ||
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
    const SqlFunctionState *functions = sqlite3_user_data(call);
    RunEvent pair[2] = {0};
    if (!find_arguments(call, count, values, pair))
        return;
    const CausalLookup *lookup = &functions->lookups[pair[0].run];
    sqlite3_result_int(call, pair[0].run == pair[1].run &&
                                 (lookup->clocks ? vector_clocks_before(lookup->clocks, pair[0].event, pair[1].event)
                                                 : reach_before(lookup->reach, pair[0].event, pair[1].event)));
}

/* Counts each process's events in the event's past. The caller frees the counts. */
static uint32_t *walk_vector(const Order *order, uint32_t event)
{
    const Trace *trace = order->trace;
    uint32_t *vector = g_new0(uint32_t, trace->processes.count);
    g_autofree bool *is_cause = g_new0(bool, trace->count);
    is_cause[event] = true;
    for (uint32_t at = order_position(order, event) + 1; at--;) {
        uint32_t here = order_event(order, at), *count = &vector[trace->process[here]];
        if (!is_cause[here] && !*count)
            continue;
        ++*count;
        Causes causes = order_causes(order, here);
        for (uint32_t i = 0; i < causes.count; i++)
            is_cause[causes.events[i]] = true;
    }
    return vector;
}

static void vector_clock(sqlite3_context *call, int count, sqlite3_value **values)
{
    const SqlFunctionState *functions = sqlite3_user_data(call);
    RunEvent found = {0};
    if (!find_arguments(call, count, values, &found))
        return;
    const Trace *trace = log_run(functions->analysis->log, found.run);
    VectorClocks *clocks = functions->lookups[found.run].clocks;
    g_autofree uint32_t *walked =
        clocks ? NULL : walk_vector(functions->analysis->runs[found.run].run.order, found.event);
    const uint32_t *vector = clocks ? vector_clock_of(clocks, found.event) : walked;
    g_autofree uint32_t *by_name = g_new(uint32_t, trace->processes.count);
    for (uint32_t process = 0; process < trace->processes.count; process++)
        by_name[trace_name_ranks(trace)[process]] = process;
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
    SqlFunctionState *functions = g_new(SqlFunctionState, 1);
    *functions = (SqlFunctionState){source, data};
    sqlite3_create_function_v2(db, "happens_before", 2, flags, functions, happens_before, NULL, NULL, functions_free);
    sqlite3_create_function(db, "vector_clock", 1, flags, functions, vector_clock, NULL, NULL);
    sqlite3_create_function(db, "time_of", 1, flags, NULL, time_of, NULL, NULL);
}
