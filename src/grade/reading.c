#include "grade/reading.h"

#include "draft/draft.h"
#include "grade/runs.h"

static Log *read_files(Reading *reading, const Options *options, GError **error)
{
    IngestSetup setup = {.draft = draft_format,
                         .watcher = reading->watcher,
                         .submission = true,
                         .max_bytes = reading->rubric->limits.size,
                         .used_own_format = &reading->own_format};
    return ingest_paths_with((const char *[]){reading->path, NULL}, options, &setup, error);
}

static void exclude_file(Options *options, const char *name)
{
    g_autoptr(GString) glob = g_string_new(NULL);
    for (; *name; name++)
        g_string_append_printf(glob, "%s%c", strchr("*?[\\", *name) ? "\\" : "", *name);
    options_set(options, "exclude", glob->str, NULL);
}

static Log *read_part(Reading *reading, const Options *options, const Log *whole, const Division *division,
                      unsigned part, GError **error)
{
    g_autoptr(Options) narrowed = options_copy(options);
    for (unsigned i = 0; i < whole->sources->len; i++)
        if (division->part_of[i] != part)
            exclude_file(narrowed, whole->sources->pdata[i]);
    return read_files(reading, narrowed, error);
}

static Log *read_runs(Reading *reading, const Options *options, GError **error)
{
    g_autoptr(Log) whole = read_files(reading, options, error);
    if (!whole)
        return NULL;
    Division division = divide_into_runs(whole);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)log_free);
    for (Log *part;
         parts->len < division.count && (part = read_part(reading, options, whole, &division, parts->len, error));)
        g_ptr_array_add(parts, part);
    g_free(division.part_of);
    if (parts->len < division.count)
        return NULL;
    if (parts->len && !parts_are_one_run(whole, parts))
        adopt_runs(whole, parts);
    return g_steal_pointer(&whole);
}

static uint64_t count_events(const Log *log)
{
    uint64_t count = 0;
    for (unsigned run = 0; run < log->runs->len; run++)
        count += log_run(log, run)->count;
    return count;
}

static Options *options_without(const Options *options, const char *name)
{
    Options *rest = options_new();
    for (unsigned i = 0; i < options->settings->len; i++) {
        const Setting *setting = &g_array_index(options->settings, Setting, i);
        if (!g_str_equal(setting->name, name))
            options_set(rest, setting->name, setting->value, NULL);
    }
    return rest;
}

Log *submission_read(Reading *reading, GError **error)
{
    g_autoptr(Options) options = options_copy(reading->rubric->options);
    if (reading->plain) {
        exclude_file(options, "format.yaml");
        exclude_file(options, "format.yml");
    }
    Log *log = read_runs(reading, options, error);
    if (!log || !options->format || count_events(log) || reading->own_format)
        return log;
    log_free(log);
    g_autoptr(Options) unformatted = options_without(options, "format");
    return read_runs(reading, unformatted, error);
}

Log *submission_read_whole(Reading *reading, GError **error)
{
    return read_files(reading, reading->rubric->options, error);
}
