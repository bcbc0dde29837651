/* Students hand in run1/ and run2/, or light.log and heavy.log. Read as one, two correct runs can look like a broken
 * one. Files are taken apart where each part is a run in itself, with two processes that enter, and the parts have the
 * same cast. */
#include "grade/runs.h"

#include "input/file_names.h"
#include "order/order.h"

/* The name of the part that a file would belong to. */
typedef char *PartName(const char *stream);

static char *by_folder(const char *stream)
{
    return g_path_get_dirname(stream);
}

/* run2/node1/out.log and test_2-P1.log. */
static char *by_numbered_word(const char *stream)
{
    g_auto(GStrv) pieces =
        g_regex_split_simple("^.*(?<![a-z])((?:run|test|trial)[-_ ]?\\d+)", stream, G_REGEX_CASELESS, 0);
    return g_strdup(g_strv_length(pieces) > 1 ? pieces[1] : "");
}

static char *by_file(const char *stream)
{
    return g_strdup(stream);
}

/* By source: the name that the files of a rotation share. */
static GStrv streams_of(const Log *log)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
    for (unsigned i = 0; i < log->sources->len; i++)
        g_ptr_array_add(sources, source_new(log->sources->pdata[i]));
    g_autofree Source **in_order = g_memdup2(sources->pdata, sources->len * sizeof *in_order);
    sources_arrange(sources);
    GStrv streams = g_new0(char *, sources->len + 1);
    for (unsigned i = 0; i < sources->len; i++)
        streams[i] = g_strdup(in_order[i]->stream);
    return streams;
}

/* A process that takes the lock, as one file shows it. */
typedef struct Role {
    uint32_t source;
    const char *name;
} Role;

/* Where files name the processes and two files have one name, a process is known by its path; that leaves the name. */
static const char *role_name(const Trace *trace, uint32_t event)
{
    const char *name = trace_process_name(trace, event), *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

static void add_roles(GArray *roles, const Trace *trace)
{
    g_autofree uint32_t *seen_in = indexes_new(trace->processes.count);
    for (uint32_t event = 0; event < trace->count; event++) {
        if (trace->kind_count[EVENT_ENTER] && trace->kind[event] != EVENT_ENTER && trace->kind[event] != EVENT_REQUEST)
            continue;
        Role role = {trace_location(trace, event).source, role_name(trace, event)};
        if (seen_in[trace->process[event]] != role.source)
            g_array_append_val(roles, role);
        seen_in[trace->process[event]] = role.source;
    }
}

static bool parts_are_runs(const Division *division, const GArray *roles)
{
    g_autofree const char **first_role = g_new0(const char *, division->count);
    g_autofree bool *has_two = g_new0(bool, division->count);
    g_autoptr(GHashTable) part_by_role = g_hash_table_new(g_str_hash, g_str_equal);
    bool cast_recurs = false;
    for (unsigned i = 0; i < roles->len; i++) {
        const Role *role = &g_array_index(roles, Role, i);
        uint32_t part = division->part_of[role->source];
        first_role[part] = first_role[part] ? first_role[part] : role->name;
        has_two[part] |= !g_str_equal(first_role[part], role->name);
        void *earlier = g_hash_table_lookup(part_by_role, role->name);
        cast_recurs |= earlier && earlier != &has_two[part];
        g_hash_table_insert(part_by_role, (char *)role->name, &has_two[part]);
    }
    return cast_recurs && !memchr(has_two, false, division->count);
}

static Division divide_by(PartName *part_name, const Log *log, GStrv streams)
{
    Division division = {0, indexes_new(log->sources->len)};
    Names parts = {0};
    for (unsigned run = 0; run < log->runs->len; run++) {
        const GArray *spans = log_run(log, run)->spans;
        for (unsigned i = 0; i < spans->len; i++) {
            uint32_t source = g_array_index(spans, Span, i).source;
            g_autofree char *name = division.part_of[source] == NONE ? part_name(streams[source]) : NULL;
            if (name)
                division.part_of[source] = names_intern(&parts, text_of(name));
        }
    }
    division.count = parts.count;
    names_clear(&parts);
    return division;
}

static bool some_role_recurs(const GArray *roles)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < roles->len; i++)
        if (!g_hash_table_add(names, (char *)g_array_index(roles, Role, i).name))
            return true;
    return false;
}

Division divide_into_runs(const Log *whole)
{
    static PartName *const ways[] = {by_file, by_folder, by_numbered_word};
    g_autoptr(GArray) roles = g_array_new(false, false, sizeof(Role));
    for (unsigned run = 0; whole->sources->len > 1 && run < whole->runs->len; run++)
        add_roles(roles, log_run(whole, run));
    if (!some_role_recurs(roles))
        return (Division){0};
    g_auto(GStrv) streams = streams_of(whole);
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        Division division = divide_by(ways[i], whole, streams);
        if (parts_are_runs(&division, roles))
            return division;
        g_free(division.part_of);
    }
    return (Division){0};
}

/* Steps whose beginning the log lacks. */
static uint64_t count_loose_ends(const Log *log)
{
    uint64_t count = 0;
    for (unsigned run = 0; run < log->runs->len; run++) {
        g_autoptr(Order) order = order_build(log_run(log, run), log->options);
        const Sections *sections = &order->sections;
        count += order->orphans + sections->strays->len;
        for (uint32_t i = 0; i < sections->count; i++)
            count += sections->items[i].request == NONE;
    }
    return count;
}

bool parts_are_one_run(const Log *whole, const GPtrArray *parts)
{
    uint64_t apart = 0;
    for (unsigned i = 0; i < parts->len; i++)
        apart += count_loose_ends(parts->pdata[i]);
    return apart && count_loose_ends(whole) < apart;
}

void adopt_runs(Log *whole, const GPtrArray *parts)
{
    g_ptr_array_set_size(whole->runs, 0);
    for (unsigned i = 0; i < parts->len; i++) {
        Log *part = parts->pdata[i];
        while (part->runs->len) {
            Trace *trace = g_ptr_array_steal_index(part->runs, 0);
            for (unsigned j = 0; j < trace->spans->len; j++) {
                uint32_t *source = &g_array_index(trace->spans, Span, j).source;
                g_ptr_array_find_with_equal_func(whole->sources, part->sources->pdata[*source], g_str_equal, source);
            }
            g_ptr_array_add(whole->runs, trace);
        }
    }
}
