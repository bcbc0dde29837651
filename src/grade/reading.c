#include "grade/reading.h"

#include "draft/draft.h"
#include "grade/runs.h"

static Log *read_watched(const char *path, const Options *options, const Rubric *rubric, const Watcher *watcher,
                         GError **error)
{
    IngestSetup setup = {.draft = draft_format,
                         .watcher = watcher,
                         .submission = true,
                         .max_bytes = rubric->limits.size,
                         .max_time = rubric->limits.time};
    return ingest_paths_with((const char *[]){path, NULL}, options, &setup, error);
}

static Log *read_files(const char *path, const Options *options, const Rubric *rubric, GError **error)
{
    return read_watched(path, options, rubric, NULL, error);
}

static void exclude_file(Options *options, const char *name)
{
    g_autoptr(GString) glob = g_string_new(NULL);
    for (; *name; name++)
        g_string_append_printf(glob, "%s%c", strchr("*?[\\", *name) ? "\\" : "", *name);
    options_set(options, "exclude", glob->str, NULL);
}

static Log *read_part(const char *path, const Options *options, const Rubric *rubric, const Log *whole,
                      const Division *division, unsigned part, GError **error)
{
    g_autoptr(Options) narrowed = options_copy(options);
    for (unsigned i = 0; i < whole->sources->len; i++)
        if (division->part_of[i] != part)
            exclude_file(narrowed, whole->sources->pdata[i]);
    return read_files(path, narrowed, rubric, error);
}

static Log *read_runs(const char *path, const Options *options, const Rubric *rubric, GError **error)
{
    g_autoptr(Log) whole = read_files(path, options, rubric, error);
    if (!whole)
        return NULL;
    Division division = divide_into_runs(whole);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)log_free);
    for (Log *part;
         parts->len < division.count && (part = read_part(path, options, rubric, whole, &division, parts->len, error));)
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

static Log *read_in_any_format(const char *path, const Options *options, const Rubric *rubric, GError **error)
{
    Log *log = read_runs(path, options, rubric, error);
    if (!log || !options->format || count_events(log) || log_has_own_format(log))
        return log;
    log_free(log);
    g_autoptr(Options) unformatted = options_without(options, "format");
    return read_runs(path, unformatted, rubric, error);
}

Log *submission_read(const char *path, const Rubric *rubric, GError **error)
{
    return read_in_any_format(path, rubric->options, rubric, error);
}

Log *submission_read_plainly(const char *path, const Rubric *rubric, GError **error)
{
    g_autoptr(Options) options = options_copy(rubric->options);
    exclude_file(options, "format.yaml");
    exclude_file(options, "format.yml");
    return read_in_any_format(path, options, rubric, error);
}

Log *submission_watch(const char *path, const Rubric *rubric, const Watcher *watcher)
{
    return read_watched(path, rubric->options, rubric, watcher, NULL);
}

bool log_has_own_format(const Log *log)
{
    for (unsigned i = 0; i < log->remarks->len; i++)
        if (g_str_has_suffix(g_array_index(log->remarks, Remark, i).text, "which came with the logs."))
            return true;
    return false;
}
