#include "ingest/ingest.h"

#include "ingest/catalog.h"
#include "ingest/cite.h"
#include "ingest/copies.h"
#include "ingest/deadlocks/deadlocks.h"
#include "ingest/pipeline.h"
#include "ingest/views/split.h"
#include "ingest/views/views.h"

enum {
    CLIENT_FORMATS = 8 /* at most, beside one server's log */
};

static void *open_nothing(G_GNUC_UNUSED const Reader *reader, G_GNUC_UNUSED const Source *source,
                          G_GNUC_UNUSED const void *survey)
{
    return NULL;
}

static void read_nothing(G_GNUC_UNUSED void *state, const Line *line, Sink *sink)
{
    sink_unmatched(sink, line);
}

/* Counts the lines of logs that nothing can read. */
static const Reader no_reader = {"none", .open = open_nothing, .read = read_nothing, .close = g_free};

/* Copies the readers' names, caveats and assumed options into the log, and fills `zones`. */
static bool describe_readers(Log *log, const ReadPlan *plan, Zones *zones, GError **error)
{
    g_autoptr(Options) given = options_copy(log->options);
    g_autoptr(GPtrArray) used = g_ptr_array_new(), names = g_ptr_array_new();
    for (unsigned i = 0; i < plan->inputs->sources->len; i++) {
        const Reader *reader = plan->files[i].reader;
        if (plan->files[i].ignored || g_ptr_array_find(used, reader, NULL))
            continue;
        g_ptr_array_add(used, (void *)reader);
        if (!g_ptr_array_find_with_equal_func(names, reader->name, g_str_equal, NULL))
            g_ptr_array_add(names, (void *)reader->name);
        if (reader->cannot_show)
            log_remark_once(log, reader->cannot_show);
        g_autoptr(Options) assumed = options_new();
        for (const char *const *pair = reader->assume; pair && *pair; pair += 2)
            if (!options_set(assumed, pair[0], pair[1], error))
                return false;
        if (!zones_add(zones, assumed->zones, error))
            return false;
        options_fill(log->options, assumed);
    }
    g_ptr_array_add(names, NULL);
    log->format = used->len ? g_strjoinv(", ", (char **)names->pdata) : g_strdup(no_reader.name);
    return zones_add(zones, given->zones, error);
}

/* Whether a file that could not be read is named as a log is. */
static bool is_lost_log(const SkippedFile *file)
{
    return (g_str_equal(file->reason, "not text") || g_str_equal(file->reason, "a broken link")) &&
           g_regex_match_simple("\\.(?:log|jsonl)(?:\\.\\d+)?$", file->name, 0, 0);
}

static void describe_files(Log *log, const ReadPlan *plan)
{
    const Inputs *inputs = plan->inputs;
    for (unsigned i = 0; i < inputs->sources->len; i++) {
        const Source *source = inputs_source(inputs, i);
        g_ptr_array_add(log->sources, g_strdup(source->name));
        if (plan->files[i].ignored)
            log_remark(log, REMARK_PASSED_OVER, source->name, 0, "the format leaves it out");
    }
    for (unsigned i = 0; i < inputs->passed_over->len; i++) {
        const SkippedFile *passed = &g_array_index(inputs->passed_over, SkippedFile, i);
        log_remark(log, is_lost_log(passed) ? REMARK_UNREAD : REMARK_PASSED_OVER, passed->name, 0, "%s",
                   passed->reason);
    }
    log->lines = line_reader_new(plan->inputs);
}

static void remark_missing_locks(Log *log)
{
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (unsigned i = 0; i < log->options->locks->len; i++) {
        const char *lock = g_ptr_array_index(log->options->locks, i);
        bool found = false;
        for (unsigned run = 0; run < log->runs->len; run++)
            found = found || names_find(&log_run(log, run)->locks, plain_lock_name(text_of(lock), buffer)) != NONE;
        if (!found)
            log_remark(log, REMARK_FORMAT, NULL, 0, "No line names the lock '%s'.", lock);
    }
}

/* Reads dates such as 01/02/03 in `rules->date_order`, and then sets that to the order that the log's dates suggest. */
static Log *read_once(const ReadPlan *plan, const Options *options, uint64_t bytes, SinkSettings *rules, GError **error)
{
    g_autoptr(Log) log = log_new(options);
    log->drafted = plan->drafted;
    g_auto(Zones) zones = {0};
    if (!describe_readers(log, plan, &zones, error))
        return NULL;
    describe_files(log, plan);
    rules->zoned = zones.usual || zones.by_process;
    g_autoptr(Merge) merge = merge_new(log, plan->inputs, &zones);
    if (!pipeline_run(plan, rules, bytes, merge, error))
        return NULL;
    if (bytes == UINT64_MAX && !rules->watcher && !deadlocks_add(log, plan, &zones, error))
        return NULL;
    rules->date_order = date_order_of(merge_dates(merge));
    remark_missing_locks(log);
    return g_steal_pointer(&log);
}

static Log *read_plan(const ReadPlan *plan, const Options *options, uint64_t bytes, const IngestSetup *setup,
                      GError **error)
{
    SinkSettings rules = {.untrusted = setup->submission,
                          .naming = plan_naming(plan),
                          .keeps_tokens = plan->keeps_tokens,
                          .detected = plan->detected && !plan->drafted && !plan->inputs->format_file,
                          .date_order = DAY_FIRST,
                          .watcher = setup->watcher};
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (unsigned i = 0; i < options->locks->len; i++)
        names_intern(&rules.locks, plain_lock_name(text_of(g_ptr_array_index(options->locks, i)), buffer));
    plan_share_surveys(plan);
    Log *log = read_once(plan, options, bytes, &rules, error);
    if (log && rules.date_order != DAY_FIRST) {
        log_free(log);
        rules.watcher = NULL;
        log = read_once(plan, options, bytes, &rules, error);
    }
    names_clear(&rules.locks);
    return log;
}

static Inputs *open_inputs(const char *const *paths, const Options *options, const IngestSetup *setup, GError **error)
{
    InputSettings rules = {options->encoding, options->excludes, setup->submission, setup->max_bytes, options->jobs};
    g_autoptr(Inputs) inputs = inputs_open(paths, &rules, error);
    return inputs && copies_pass_over(inputs, error) ? g_steal_pointer(&inputs) : NULL;
}

Inputs *ingest_open(const char *const *paths, const Options *options, GError **error)
{
    g_autoptr(Inputs) inputs = open_inputs(paths, options, &(IngestSetup){0}, error);
    if (!inputs)
        return NULL;
    g_autoptr(ReadPlan) plan = plan_new(inputs, options->jobs);
    return plan_detect(plan, (const Reader *[]){&no_reader, NULL}, error) ? inputs_ref(inputs) : NULL;
}

Log *ingest_sample(Inputs *inputs, const Format *format, const Options *options, uint64_t bytes, const Watcher *watcher,
                   GError **error)
{
    g_autoptr(ReadPlan) plan = plan_new(inputs, options->jobs);
    IngestSetup setup = {.watcher = watcher};
    return plan_assign(plan, &format->reader, error) ? read_plan(plan, options, bytes, &setup, error) : NULL;
}

/* How the logs are to be read. */
typedef struct FormatChoice {
    Format *format; /* one that was loaded or drafted for these logs, or NULL */
    GPtrArray *remarks;
} FormatChoice;

static bool use_format(ReadPlan *plan, FormatChoice *choice, Format *owned, GError **error)
{
    choice->format = owned;
    return owned && plan_detect(plan, (const Reader *[]){&owned->reader, NULL}, error);
}

/* The last resort, since it reads everything twice: a service may log for hours before it takes a lock. */
static bool use_full_search(ReadPlan *plan, FormatChoice *choice, GError **error)
{
    if (!plan_search(plan, error))
        return false;
    const Reader *reader = plan_main_reader(plan);
    if (reader)
        g_ptr_array_set_size(choice->remarks, 0);
    return plan_assign(plan, reader ? reader : &no_reader, error);
}

static bool use_draft(ReadPlan *plan, FormatChoice *choice, const Options *options, DraftFunction *draft,
                      GError **error)
{
    GError *failure = NULL;
    g_autofree char *text =
        draft && plan->inputs->sources->len ? draft(plan->inputs, options, choice->remarks, &failure) : NULL;
    if (failure) {
        g_propagate_error(error, failure);
        return false;
    }
    if (!text)
        return use_full_search(plan, choice, error);
    plan->drafted = true;
    choice->format = format_from_text("draft", text, error);
    return choice->format && plan_assign(plan, &choice->format->reader, error);
}

static bool use_own_format(ReadPlan *plan, FormatChoice *choice, const IngestSetup *setup, GError **error)
{
    const Source *own = plan->inputs->format_file;
    g_ptr_array_add(choice->remarks, g_strdup_printf("Read with %s, which came with the logs.", own->name));
    if (setup->used_own_format)
        *setup->used_own_format = true;
    return use_format(plan, choice, format_from_document(yaml_from_source(own, error), !setup->submission, error),
                      error);
}

/* Whether every log is in the folder of the format file, or below it. */
static bool own_format_covers_all(const Inputs *inputs)
{
    const char *name = inputs->format_file->name;
    for (unsigned i = 0; i < inputs->sources->len; i++)
        if (strncmp(inputs_source(inputs, i)->name, name, strrchr(name, '/') + 1 - name) != 0)
            return false;
    return true;
}

/* Whether the reader would hide another lock, if it were given the files that were not recognised. */
static bool hides_other_lock(const ReadPlan *plan, const Reader *reader)
{
    for (unsigned i = 0; i < plan->inputs->sources->len; i++)
        if (!plan->files[i].reader && catalog_gives_way(reader, inputs_source(plan->inputs, i)))
            return true;
    return false;
}

static bool choose(ReadPlan *plan, FormatChoice *choice, const Options *options, const IngestSetup *setup,
                   GError **error)
{
    if (setup->readers)
        return plan_detect(plan, setup->readers, error);
    bool has_own = plan->inputs->format_file;
    if (has_own && (setup->submission || (!options->format && own_format_covers_all(plan->inputs))))
        return use_own_format(plan, choice, setup, error);
    if (options->format) {
        g_autofree const Reader **variants = catalog_find(options->format);
        return variants ? plan_detect(plan, variants, error)
                        : use_format(plan, choice, format_load(options->format, error), error);
    }
    if (!plan_detect(plan, NULL, error))
        return false;
    if (has_own && !plan_is_complete(plan))
        return use_own_format(plan, choice, setup, error);
    const Reader *reader = plan_main_reader(plan);
    return reader && !hides_other_lock(plan, reader) ? plan_assign(plan, reader, error)
                                                     : use_draft(plan, choice, options, setup->draft, error);
}

static bool reads_only_servers(const ReadPlan *plan)
{
    for (unsigned i = 0; i < plan->inputs->sources->len; i++)
        if (!reader_is_server(plan->files[i].reader))
            return false;
    return plan->inputs->sources->len > 1;
}

static Log *choose_and_read(ReadPlan *plan, const Options *options, const IngestSetup *setup, GError **error)
{
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    FormatChoice choice = {.remarks = remarks};
    bool chosen = choose(plan, &choice, options, setup, error);
    plan->keeps_tokens |= chosen && reads_only_servers(plan);
    Log *log = chosen ? read_plan(plan, options, UINT64_MAX, setup, error) : NULL;
    unsigned unsure = choice.format ? choice.format->unsure : 0;
    format_free(choice.format);
    if (!log)
        return NULL;
    log->draft_accounts = plan->drafted && !(unsure & ~(1U << UNSURE_SECTIONS));
    log->unsure |= unsure;
    for (unsigned i = 0; i < choice.remarks->len; i++)
        log_remark_once(log, g_ptr_array_index(choice.remarks, i));
    if (plan->keeps_tokens)
        views_join_servers(log);
    return log;
}

static Log *read_part(const InputPart *part, Inputs *whole, bool servers, const Options *options,
                      const IngestSetup *setup, GError **error)
{
    g_autoptr(ReadPlan) plan = plan_new(part->inputs, options->jobs);
    plan->keeps_tokens = servers;
    Options own = *options;
    own.format = servers ? NULL : options->format;
    /* --lock gives the server's name of a lock. A client may have another for it, which only the matching finds. */
    g_autoptr(GPtrArray) all_locks = g_ptr_array_new();
    own.locks = servers ? options->locks : all_locks;
    Log *log = choose_and_read(plan, &own, setup, error);
    if (log)
        input_part_widen(part, log, whole);
    return log;
}

static bool has_entries(const Log *log)
{
    for (unsigned run = 0; run < log->runs->len; run++)
        if (log_run(log, run)->kind_count[EVENT_ENTER])
            return true;
    return false;
}

/* Clients may be different programs. If the files that gave no entry have lines that may be entries, those files get a
 * format of their own. The server's log then shows which holds are distinct, and of which lock. */
static Log *read_clients(const InputPart *part, Inputs *whole, unsigned formats_left, const Options *options,
                         const IngestSetup *setup, GError **error)
{
    g_autoptr(Log) all = read_part(part, whole, false, options, setup, error);
    if (!all || !has_entries(all) || options->format || formats_left == 1)
        return g_steal_pointer(&all);
    g_auto(InputPart) unread = input_part_by_entries(part, all, whole, false);
    if (!input_part_has_unread_line(&unread, all))
        return g_steal_pointer(&all);
    g_autoptr(Log) others = read_clients(&unread, whole, formats_left - 1, options, setup, error);
    if (!others || !has_entries(others))
        return others ? g_steal_pointer(&all) : NULL;
    g_auto(InputPart) read = input_part_by_entries(part, all, whole, true);
    Log *log = read_part(&read, whole, false, options, setup, error);
    if (log)
        log_add_clients(log, others);
    return log;
}

/* Sets `joined` if the detected files are servers' logs and their clients'. */
static bool read_views(const ReadPlan *plan, const Options *options, const IngestSetup *setup, Log **joined,
                       GError **error)
{
    g_auto(InputPart) servers = input_part(plan, true);
    if (!servers.places->len)
        return true;
    g_auto(InputPart) others = input_part(plan, false);
    if (!others.places->len)
        return true;
    g_autoptr(Log) clients = read_clients(&others, plan->inputs, CLIENT_FORMATS, options, setup, error);
    if (!clients || !has_entries(clients))
        return clients;
    *joined = read_part(&servers, plan->inputs, true, options, setup, error);
    if (!*joined)
        return false;
    if (clients->drafted)
        log_remark_once(*joined, "The clients' logs were read with a drafted format. To see it, give those logs alone "
                                 "to 'locktrace format draft'.");
    log_add_reading(*joined, clients);
    views_join_clients(*joined, clients, plan->inputs);
    return true;
}

static bool may_have_views(const Inputs *inputs, const Options *options, const IngestSetup *setup)
{
    g_autofree const Reader **named = options->format ? catalog_find(options->format) : NULL;
    return inputs->sources->len > 1 && !setup->submission && !setup->readers && !setup->watcher &&
           !(named && reader_is_server(*named));
}

Log *ingest_paths_with(const char *const *paths, const Options *options, const IngestSetup *setup, GError **error)
{
    g_autoptr(Inputs) inputs = open_inputs(paths, options, setup, error);
    if (!inputs)
        return NULL;
    g_autoptr(ReadPlan) plan = plan_new(inputs, options->jobs);
    Log *log = NULL;
    if (may_have_views(inputs, options, setup) &&
        (!plan_detect(plan, NULL, error) || !read_views(plan, options, setup, &log, error) || log))
        return log;
    if (options->format || inputs->format_file) {
        plan_free(plan);
        plan = plan_new(inputs, options->jobs);
    }
    log = choose_and_read(plan, options, setup, error);
    for (unsigned run = 0; log && plan->keeps_tokens && run < log->runs->len; run++)
        views_forget_tokens(log->runs->pdata[run]);
    return log;
}

Log *ingest_paths(const char *const *paths, const Options *options, GError **error)
{
    return ingest_paths_with(paths, options, &(IngestSetup){0}, error);
}
