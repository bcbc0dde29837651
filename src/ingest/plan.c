#include "ingest/plan.h"

#include "base/threads.h"
#include "ingest/catalog.h"
#include "ingest/masked_text.h"
#include "ingest/usual_words.h"
#include "input/limits.h"
#include "input/series.h"
#include "input/text.h"

#include <stdatomic.h>

#define HEAD_BYTES (4 * KIB)
/* A server's log may go on a long while before it mentions a lock. Files that stay unknown share this many bytes. */
#define DEEP_BYTES (2 * MIB)
#define LEAST_DEEP_BYTES (32 * KIB)
#define SEARCH_BYTES (256 * KIB)

enum {
    ALIKE_LINES_JUDGED = 16,
    /* Among very many files, judging each one's start must not cost more than reading it. */
    MANY_FILES = 500,
    ALIKE_LINES_JUDGED_OF_MANY = 2,
};

typedef struct FileVisit {
    ReadPlan *plan;
    void (*action)(const struct FileVisit *visit, FilePlan *file, Source *source);
    const Reader *const *candidates;
    const SeriesMember *series; /* these two are by source, and only for plan_detect */
    const bool *differs;        /* some sample of this first file's series cannot stand for it */
    atomic_uint next;
} FileVisit;

ReadPlan *plan_new(Inputs *inputs, unsigned jobs)
{
    ReadPlan *plan = g_new(ReadPlan, 1);
    *plan = (ReadPlan){inputs, g_new0(FilePlan, inputs->sources->len), jobs};
    return plan;
}

void plan_free(ReadPlan *plan)
{
    for (unsigned i = 0; i < plan->inputs->sources->len; i++) {
        g_free(plan->files[i].survey);
        g_free(plan->files[i].host);
        g_clear_error(&plan->files[i].error);
    }
    g_free(plan->files);
    g_free(plan);
}

static void choose(FilePlan *file, const Reader *reader, const LineSample *head)
{
    g_auto(Match) match = {0};
    file->reader = reader;
    file->survey = reader->survey ? reader->survey(reader, head) : NULL;
    file->ignored = reader->ignored_files &&
                    pattern_find(reader->ignored_files, text_of(head->source->name), 0, false, &match) == FOUND_MATCH;
}

/* The sample without its repeats: only the first few of the lines that differ only in digits and hashes. A reader that
 * does not know those will not know the rest. Short lines all stay, since one may announce the next, as etcd's PUT
 * does. */
static GArray *without_repeats(const LineSample *sample, unsigned most_alike)
{
    GArray *lines = g_array_new(false, false, sizeof(Line));
    g_autofree uint32_t *counts = g_new0(uint32_t, sample->count);
    Names kinds = {0};
    for (const Line *line = sample->lines; line < sample->lines + sample->count; line++) {
        uint64_t hash = hash_without_hex(line->text);
        if (!hash || counts[names_intern(&kinds, (Text){(const char *)&hash, sizeof hash})]++ < most_alike)
            g_array_append_vals(lines, line, 1);
    }
    names_clear(&kinds);
    return lines;
}

/* `judged` may be NULL. Otherwise it counts the lines at the sample's start that no reader knew when they were judged
 * before, and the readers are asked again only if there are more. */
static const Reader *first_to_detect(const FileVisit *visit, const LineSample *sample, unsigned *judged)
{
    const Reader *const *candidates = visit->candidates;
    bool many = visit->plan->inputs->sources->len > MANY_FILES;
    g_autoptr(GArray) lines = without_repeats(sample, many ? ALIKE_LINES_JUDGED_OF_MANY : ALIKE_LINES_JUDGED);
    if (judged && *judged && *judged == lines->len)
        return NULL;
    if (judged)
        *judged = lines->len;
    LineSample head = {sample->source, (const Line *)lines->data, lines->len, sample->whole};
    for (const Reader *const *reader = candidates ? candidates : readers; *reader; reader++)
        if ((*reader)->detect && (*reader)->detect(*reader, &head))
            return *reader;
    return candidates ? NULL : catalog_detect(&head);
}

/* A score for how well the reader reads the lines: first by their events, then by how many name a process and a time.
 */
static uint64_t reader_score(const Reader *reader, const LineSample *head)
{
    SinkSettings rules = {0};
    g_autoptr(EventBatch) batch = batch_new();
    g_auto(Sink) sink = {&rules};
    sink_begin(&sink, batch, reader, head->source, 0);
    g_autofree void *survey = reader->survey ? reader->survey(reader, head) : NULL;
    void *state = reader->open(reader, head->source, survey);
    for (unsigned i = 0; i < head->count && !batch->error; i++)
        reader->read(state, &head->lines[i], &sink);
    reader->close(state);
    /* A format file's fields may be meant to come from the wrapper. Other readers find fields there by accident. */
    return batch->events << 32 | (format_of(reader) ? sink.fields_given : 0);
}

static void note_host(FilePlan *file, const LineSample *head)
{
    for (unsigned i = 0; i < head->count; i++) {
        const Envelope *envelope = head->lines[i].envelope;
        if (!envelope || !envelope->host.length)
            continue;
        if (!file->host)
            file->host = g_strndup(envelope->host.data, envelope->host.length);
        else if (!text_is(envelope->host, file->host))
            *file->host = 0;
    }
}

/* Whether a pid logs again after a newer pid of the same host and program has logged. Then two copies run at once:
 * after a mere restart, the old pid is silent. */
static bool pids_interleave(const LineSample *head)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) newest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < head->count; i++) {
        const Envelope *envelope = head->lines[i].envelope;
        if (!envelope || !envelope->pid.length)
            continue;
        g_autofree char *program =
            g_strdup_printf("%.*s %.*s", TEXT_ARGS(envelope->host), TEXT_ARGS(envelope->program));
        g_autofree char *process = g_strdup_printf("%s %.*s", program, TEXT_ARGS(envelope->pid));
        if (!g_hash_table_contains(seen, process)) {
            g_hash_table_insert(newest, g_steal_pointer(&program), process);
            g_hash_table_add(seen, g_steal_pointer(&process));
        } else if (!g_str_equal(g_hash_table_lookup(newest, program), process)) {
            return true;
        }
    }
    return false;
}

/* A program's own lines may look like a wrapper, and a format may be written for the wrapped lines. So the wrapper is
 * left in the lines if the reader scores better that way. */
static const LineSample *choose_wrapping(Source *source, const Reader *reader, const LineSample *raw,
                                         const LineSample *unwrapped)
{
    if (reader_score(reader, raw) <= reader_score(reader, unwrapped))
        return unwrapped;
    source->wrapper = NULL;
    return raw;
}

/* Searches the whole file, for format files only: the `detect` of a reader written in C expects the first lines. */
static const Reader *search_whole(const FileVisit *visit, FilePlan *file, const Source *source)
{
    if (visit->candidates && !format_of(visit->candidates[0]))
        return NULL;
    for (uint64_t from = 0; from < source->size; from += SEARCH_BYTES) {
        SamplePart place = {source->wrapper, from, from + SEARCH_BYTES, visit->candidates ? NULL : catalog_words()};
        g_autoptr(LineSample) part = sample_part(source, place, &file->error);
        const Reader *reader = !part               ? NULL
                               : visit->candidates ? first_to_detect(visit, part, NULL)
                                                   : catalog_search(part);
        if (reader || !part)
            return reader;
    }
    return NULL;
}

static void detect_within(const FileVisit *visit, FilePlan *file, Source *source, uint64_t bytes, bool last)
{
    const Reader *const *candidates = visit->candidates;
    /* Far into a file, only the lines about sections tell more. But each line of a wrapper may name a new host. */
    SamplePart start = {NULL, 0, bytes, source->wrapper ? NULL : section_words(), LEAST_DEEP_BYTES};
    g_autoptr(LineSample) raw = sample_part(source, start, &file->error);
    if (!raw)
        return;
    last = last || raw->whole;
    source->wrapper = wrapper_detect(raw->lines, raw->count, &source->wrappers_ruled_out);
    if (source->wrapper && !last)
        return;
    g_autoptr(LineSample) unwrapped = source->wrapper ? sample_new(source, source->wrapper, bytes, &file->error) : NULL;
    if (file->error)
        return;
    const LineSample *head = unwrapped ? unwrapped : raw;
    note_host(file, head);
    file->pids_interleave = unwrapped && pids_interleave(unwrapped);
    const Reader *reader =
        candidates && !candidates[1] ? candidates[0] : first_to_detect(visit, head, unwrapped ? NULL : &file->judged);
    if (!reader && unwrapped)
        reader = first_to_detect(visit, raw, NULL);
    if (!reader && candidates && last && !raw->whole)
        reader = search_whole(visit, file, source);
    if (!reader && candidates && last)
        reader = candidates[0];
    bool may_be_sample = !reader && visit->plan->inputs->sources->len > SERIES_SAMPLES;
    for (unsigned i = 0; may_be_sample && i < head->count && !file->tells_of_entry; i++)
        file->tells_of_entry = sentence_says_entry(head->lines[i].text);
    if (reader)
        choose(file, reader, unwrapped ? choose_wrapping(source, reader, raw, unwrapped) : raw);
}

/* `reader` may be NULL. */
static void assign(FilePlan *file, const Source *source, const Reader *reader)
{
    g_autoptr(LineSample) head =
        reader ? sample_new(source, source->wrapper, reader->survey ? HEAD_BYTES : 0, &file->error) : NULL;
    if (head)
        choose(file, reader, head);
}

/* Gives the file the only candidate or, with no candidates, the built-in format file that a search finds. */
static void visit_to_assign(const FileVisit *visit, FilePlan *file, Source *source)
{
    assign(file, source, visit->candidates ? visit->candidates[0] : search_whole(visit, file, source));
}

static void detect(const FileVisit *visit, FilePlan *file, Source *source)
{
    /* With one candidate, only the wrapper is to be found. */
    if (visit->candidates && !visit->candidates[1] && wrappers_all_ruled_out(source->wrappers_ruled_out)) {
        visit_to_assign(visit, file, source);
        return;
    }
    file->judged = 0;
    source_keep_start(source, SOURCE_JUDGED_BYTES);
    detect_within(visit, file, source, HEAD_BYTES, false);
    uint64_t deep = MAX(DEEP_BYTES / visit->plan->inputs->sources->len, LEAST_DEEP_BYTES);
    if (!file->reader && !file->error && source->size > HEAD_BYTES)
        detect_within(visit, file, source, source->wrapper ? MIN(deep, 8 * LEAST_DEEP_BYTES) : deep, true);
    source_keep_start(source, 0);
}

static void visit_sample(const FileVisit *visit, FilePlan *file, Source *source)
{
    if (visit->series[file - visit->plan->files].is_sample)
        detect(visit, file, source);
}

static void visit_rest_of_series(const FileVisit *visit, FilePlan *file, Source *source)
{
    SeriesMember member = visit->series[file - visit->plan->files];
    if (member.is_sample)
        return;
    if (visit->differs[member.first] || source->rewritten)
        detect(visit, file, source);
    else
        assign(file, source, visit->plan->files[member.first].reader);
}

static void *visit_files(void *data)
{
    FileVisit *visit = data;
    const Inputs *inputs = visit->plan->inputs;
    for (unsigned i; (i = visit->next++) < inputs->sources->len;) {
        FilePlan *file = &visit->plan->files[i];
        if (!file->reader)
            visit->action(visit, file, inputs_source(inputs, i));
        if (file->error)
            visit->next = inputs->sources->len;
    }
    return NULL;
}

static bool run_visit(FileVisit *visit, GError **error)
{
    ReadPlan *plan = visit->plan;
    threads_run(MIN(plan->jobs, plan->inputs->sources->len / FILES_WORTH_A_THREAD), visit_files, visit);
    for (unsigned i = 0; i < plan->inputs->sources->len; i++) {
        if (plan->files[i].error) {
            g_propagate_error(error, g_steal_pointer(&plan->files[i].error));
            return false;
        }
    }
    return true;
}

/* Each file's wrapper names its own hosts. And a file that says nothing of locks shows nothing of how the others do. */
static bool can_stand_for_series(const ReadPlan *plan, unsigned sample, unsigned first)
{
    const FilePlan *file = &plan->files[sample];
    return !inputs_source(plan->inputs, sample)->wrapper && !file->host && file->reader == plan->files[first].reader &&
           (file->reader || file->tells_of_entry);
}

bool plan_detect(ReadPlan *plan, const Reader *const *candidates, GError **error)
{
    if (!candidates && plan->detected)
        return true;
    plan->detected |= !candidates;
    g_autofree SeriesMember *series = series_find(plan->inputs);
    if (!run_visit(&(FileVisit){plan, visit_sample, candidates, series}, error))
        return false;
    g_autofree bool *differs = g_new0(bool, plan->inputs->sources->len);
    for (unsigned i = 0; i < plan->inputs->sources->len; i++)
        differs[series[i].first] |= series[i].is_sample && !can_stand_for_series(plan, i, series[i].first);
    return run_visit(&(FileVisit){plan, visit_rest_of_series, candidates, series, differs}, error);
}

bool plan_search(ReadPlan *plan, GError **error)
{
    return run_visit(&(FileVisit){plan, visit_to_assign}, error);
}

bool plan_assign(ReadPlan *plan, const Reader *reader, GError **error)
{
    return run_visit(&(FileVisit){plan, visit_to_assign, &reader}, error);
}

/* The first file of those that share collects from all the others, and then tells them. */
void plan_share_surveys(const ReadPlan *plan)
{
    const FilePlan *first = NULL, *end = plan->files + plan->inputs->sources->len;
    for (const FilePlan *file = plan->files; file < end; file++) {
        first = first || !file->reader->share ? first : file;
        if (first && file->reader->share == first->reader->share)
            first->reader->share(first->survey, file->survey);
    }
    for (const FilePlan *file = first; file && file < end; file++)
        if (file->reader->share == first->reader->share)
            first->reader->share(file->survey, first->survey);
}

const Reader *plan_main_reader(const ReadPlan *plan)
{
    const Reader *reader = NULL;
    uint64_t largest = 0;
    for (unsigned i = 0; i < plan->inputs->sources->len; i++) {
        if (plan->files[i].reader && inputs_source(plan->inputs, i)->size >= largest) {
            reader = plan->files[i].reader;
            largest = inputs_source(plan->inputs, i)->size;
        }
    }
    return reader;
}

bool plan_is_complete(const ReadPlan *plan)
{
    for (unsigned i = 0; i < plan->inputs->sources->len; i++)
        if (!plan->files[i].reader)
            return false;
    return true;
}

Naming plan_naming(const ReadPlan *plan)
{
    const char *first = NULL;
    bool several_hosts = false, pids_interleave = false;
    for (const FilePlan *file = plan->files; file < plan->files + plan->inputs->sources->len; file++) {
        first = first ? first : file->host;
        several_hosts = several_hosts || (file->host && (!*file->host || !g_str_equal(file->host, first)));
        pids_interleave = pids_interleave || file->pids_interleave;
    }
    return !several_hosts ? NAMING_PID : pids_interleave ? NAMING_HOST_AND_PID : NAMING_HOST;
}
