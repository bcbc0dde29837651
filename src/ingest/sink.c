#include "ingest/sink.h"

#include "ingest/catalog.h"
#include "ingest/holders.h"
#include "ingest/unread.h"
#include "ingest/unread_records.h"
#include "ingest/usual_words.h"
#include "input/limits.h"
#include "input/text_parse.h"

enum {
    REMARKS_OF_A_BATCH = 20,
    UNREAD_OF_A_BATCH = 3,
    UNMATCHED_TO_EXAMINE = 100, /* in a batch */
    QUOTED_BYTES = 200,
};

static void part_clear(void *data)
{
    RunPart *part = data;
    trace_free(part->trace);
    g_array_unref(part->incomplete);
}

EventBatch *batch_new(void)
{
    EventBatch *batch = g_new0(EventBatch, 1);
    batch->plain_files = g_array_new(false, false, sizeof(PlainFile));
    batch->parts = g_array_new(false, false, sizeof(RunPart));
    g_array_set_clear_func(batch->parts, part_clear);
    batch->labelled = g_array_new(false, false, sizeof(unsigned));
    batch->remarks = g_array_new(false, false, sizeof(Remark));
    g_array_set_clear_func(batch->remarks, remark_clear);
    batch->sentences = entry_sentences_new();
    batch->assumed = g_ptr_array_new_with_free_func(g_free);
    return batch;
}

static void batch_reset(EventBatch *batch)
{
    names_clear(&batch->labels);
    g_clear_error(&batch->error);
    *batch = (EventBatch){.plain_files = g_array_set_size(batch->plain_files, 0),
                          .parts = batch->parts,
                          .labelled = g_array_set_size(batch->labelled, 0),
                          .remarks = g_array_set_size(batch->remarks, 0),
                          .sentences = g_array_set_size(batch->sentences, 0),
                          .assumed = batch->assumed};
    g_ptr_array_set_size(batch->assumed, 0);
}

void batch_free(EventBatch *batch)
{
    batch_reset(batch);
    g_array_unref(batch->plain_files);
    g_array_unref(batch->parts);
    g_array_unref(batch->labelled);
    g_array_unref(batch->remarks);
    g_array_unref(batch->sentences);
    g_ptr_array_unref(batch->assumed);
    g_free(batch);
}

inline ParseCache **sink_parse_cache(Sink *sink, CachedParser parser)
{
    return &sink->parse_caches[parser];
}

static void clear_parse_caches(Sink *sink)
{
    for (CachedParser parser = 0; parser < CACHED_PARSERS; parser++)
        g_clear_pointer(&sink->parse_caches[parser], parse_cache_free);
}

void sink_clear(Sink *sink)
{
    if (!sink->reader)
        return;
    clear_parse_caches(sink);
    time_parser_free(sink->times);
    time_parser_free(sink->common_times);
    g_array_unref(sink->items);
    g_string_free(sink->name, true);
    g_string_free(sink->lock, true);
    g_string_free(sink->list, true);
    g_string_free(sink->entry_line, true);
    pairs_clear(&sink->pairs);
}

static void add_part(Sink *sink, bool starts_run, uint32_t label)
{
    EventBatch *batch = sink->batch;
    if (batch->used == LIMIT_RUNS + 1) {
        if (!batch->error)
            error_set(&batch->error, "the logs hold more runs than the limit of %d", LIMIT_RUNS);
        return;
    }
    if (batch->used == batch->parts->len)
        *array_push(batch->parts, RunPart) = (RunPart){trace_new(), g_array_new(false, false, sizeof(IncompleteTime))};
    RunPart *part = sink->part = &g_array_index(batch->parts, RunPart, batch->used++);
    trace_rewind(part->trace);
    g_array_set_size(part->incomplete, 0);
    part->starts_run = starts_run;
    part->label = label;
    word_cache_reset(&sink->processes);
}

static void set_reader(Sink *sink, const Reader *reader)
{
    clear_parse_caches(sink);
    sink->reader = reader;
    sink->renamed = 0;
    for (unsigned field = 0; reader->renames && field < FIELDS; field++)
        sink->renamed |= reader->renames[field].to.count ? SLOT_BIT(field) : 0;
    word_cache_reset(&sink->kinds);
    word_cache_reset(&sink->messages);
}

static void begin_file(Sink *sink, const Source *source, uint32_t source_index)
{
    sink->file_process = text_of(source->process);
    /* A parse depends only on the reader and its survey. But a line's model may hold a value from the file's name. */
    const Source *before = sink->source;
    bool uses_name = sink->reader->uses_file_names || source->wrapper;
    if (source != before && sink->reader->survey)
        clear_parse_caches(sink);
    bool models_differ = before && source != before && (uses_name || before->wrapper);
    for (CachedParser parser = 0; models_differ && parser < CACHED_PARSERS; parser++)
        if (sink->parse_caches[parser])
            parse_cache_drop_notes(sink->parse_caches[parser]);
    sink->source = source;
    sink->like_events_refused = 0;
    sink->batch->source = source_index;
    sink->prefix = sink->lock_id = text_of("");
    sink->like_events = NULL;
    sink->like_events_missed = UINT64_MAX;
    g_string_truncate(sink->entry_line, 0);
}

void sink_begin(Sink *sink, EventBatch *batch, const Reader *reader, const Source *source, uint32_t source_index)
{
    if (sink->reader) {
        time_parser_free(sink->times);
        time_parser_free(sink->common_times);
    } else {
        sink->items = g_array_new(false, false, sizeof(ListItem));
        sink->name = g_string_new(NULL);
        sink->lock = g_string_new(NULL);
        sink->list = g_string_new(NULL);
        sink->entry_line = g_string_new(NULL);
    }
    sink->times = time_parser_new(reader->time);
    sink->common_times = time_parser_new(NULL);
    time_parser_set_order(sink->times, sink->rules->date_order);
    time_parser_set_order(sink->common_times, sink->rules->date_order);
    if (reader != sink->reader)
        set_reader(sink, reader);
    sink->batch = batch;
    batch_reset(batch);
    add_part(sink, false, NONE);
    begin_file(sink, source, source_index);
}

bool batch_can_go_on(const EventBatch *batch)
{
    return batch->used == 1 && !batch->error && !batch->bad && !batch->unread && !batch->remarks->len &&
           !batch->sentences->len && !batch->ambiguous_line;
}

void sink_next_file(Sink *sink, const Source *source, uint32_t source_index)
{
    EventBatch *batch = sink->batch;
    g_assert(batch_can_go_on(batch));
    *array_push(batch->plain_files, PlainFile) =
        (PlainFile){batch->source, sink->part->trace->count, batch->events, batch->unmatched, batch->naming};
    batch->events = batch->unmatched = batch->naming = 0;
    begin_file(sink, source, source_index);
}

void sink_new_run(Sink *sink)
{
    if (sink->part->trace->count || !sink->part->starts_run)
        add_part(sink, true, NONE);
}

G_GNUC_NO_INLINE void sink_select_run(Sink *sink, Text label)
{
    EventBatch *batch = sink->batch;
    uint32_t id = names_intern(&batch->labels, label);
    if (id == batch->labelled->len) {
        add_part(sink, false, id);
        *array_push(batch->labelled, unsigned) = batch->used - 1;
    }
    RunPart *part = &g_array_index(batch->parts, RunPart, g_array_index(batch->labelled, unsigned, id));
    if (part != sink->part)
        word_cache_reset(&sink->processes);
    sink->part = part;
}

G_GNUC_NO_INLINE Text sink_rename(const Sink *sink, Field field, Text value)
{
    const Renames *renames = sink->reader->renames;
    if (!(sink->renamed & SLOT_BIT(field)))
        return value;
    bool any_case = field == FIELD_EVENT || field == FIELD_MESSAGE;
    uint32_t id = (any_case ? vocabulary_find_any_case : vocabulary_find)(&renames[field].from, value);
    return id == NONE ? value : renames[field].to.texts[id];
}

/* Drops each `.` and doubled slash, and each `..` with the folder before it. */
G_GNUC_NO_INLINE Text shortest_path(Text path, GString *result)
{
    if (text_contains(path, "://"))
        return path;
    if (text_starts_with(path, ".\\"))
        path = text_after(path, 2);
    g_string_assign(result, text_starts_with(path, "/") ? "/" : "");
    size_t fixed = result->len; /* no `..` removes the root, or an earlier `..` */
    for (Text rest = path; rest.length;) {
        const char *slash = memchr(rest.data, '/', rest.length);
        Text part = {rest.data, slash ? (size_t)(slash - rest.data) : rest.length};
        Text with_slash = {rest.data, part.length + (slash != NULL)};
        rest = text_after(rest, with_slash.length);
        if (slash && text_is(part, "..") && result->len > fixed) {
            const char *before = memrchr(result->str, '/', result->len - 1);
            g_string_truncate(result, before ? before + 1 - result->str : 0);
        } else if (!slash || (part.length && !text_is(part, "."))) {
            append_text(result, with_slash);
            fixed = text_is(part, "..") ? result->len : fixed;
        }
    }
    return result->len ? text_in(result) : path;
}

void sink_push(Sink *sink, const Event *event)
{
    if (G_UNLIKELY(sink->next_time_count)) {
        g_array_append_vals(sink->part->incomplete, sink->next_times, sink->next_time_count);
        sink->next_time_count = 0;
    }
    trace_add(sink->part->trace, event);
}

void sink_add(Sink *sink, Event *event, Text process, Text lock)
{
    if (!sink_wants(sink, lock))
        return;
    sink->batch->naming |= PROCESS_FROM_READER;
    event->process = names_intern(&sink->part->trace->processes, process.length ? process : sink->file_process);
    event->lock = lock.length ? names_intern(&sink->part->trace->locks, lock) : 0;
    sink_push(sink, event);
}

Location sink_location(const Sink *sink, const Line *line)
{
    return (Location){sink->batch->source, line->number, line->offset};
}

bool sink_parse_time(Sink *sink, Text text, ParsedTime *time)
{
    return parse_whole_time(sink->times, text, time);
}

void sink_set_time(Sink *sink, Event *event, Field field, ParsedTime time)
{
    *(field == FIELD_TIME ? &event->time : field == FIELD_UNTIL ? &event->until : &event->earliest) = time.time;
    if (field == FIELD_TIME)
        event->flags = (event->flags & ~FLAG_DIGITS) | time.digits;
    g_assert(field == FIELD_TIME || field == FIELD_UNTIL || field == FIELD_EARLIEST);
    if (sink_must_complete(sink, time) && sink->next_time_count < G_N_ELEMENTS(sink->next_times))
        sink->next_times[sink->next_time_count++] =
            (IncompleteTime){sink->part->trace->count, field, time.gap, time.local};
}

static void add_remark(EventBatch *batch, RemarkKind kind, uint32_t line, char *text)
{
    *array_push(batch->remarks, Remark) = (Remark){kind, NULL, line, text};
}

void sink_remark(Sink *sink, RemarkKind kind, const Line *line, Text text)
{
    text = text_cut(text_trim(text), QUOTED_BYTES);
    if (text.length)
        add_remark(sink->batch, kind, line->number, g_strndup(text.data, text.length));
}

/* The line names a lock, or has the verb with nothing after it but a name or "it", as "P1 leaves" has and "Exit code:
 * 0" has not. */
static bool is_about_a_lock(Text line)
{
    static Pattern *pattern;
    return pattern_occurs(
        &pattern,
        "(?i)(?<![bc])lock|mutex|semaphore|critical.?(?:sec|reg)|(?<![a-z])(?:lease|cs|section)(?![a-z])"
        "|(?<![a-z.-])(?:enter|exit|leav|acquir|releas)[a-z]*+(?:[\",;|]|\\W*$| \\w+=| it\\b| [a-z]*-?\\d+\\W*$)",
        line);
}

static bool looks_as_if_it_mattered(Text line)
{
    static Pattern *stems;
    return pattern_occurs(&stems, "(?i)(?<![a-z])(?:enter|exit|leav|acquir|releas|unlock|critical sec)", line) &&
           is_about_a_lock(line);
}

static void count_unmatched(Sink *sink, const Line *line, const char *cause)
{
    const Watcher *watcher = sink->rules->watcher;
    if (watcher)
        watcher->unmatched(watcher->data, sink_location(sink, line), line->text, cause);
    sink->batch->unmatched++;
}

/* A file is read with one format. If it has another library's lines too, that library's lock was not checked. */
static bool remark_other_format(Sink *sink, const Line *line)
{
    if (!sink->rules->detected || !format_of(sink->reader) || sink->batch->unread > UNREAD_OF_A_BATCH)
        return false;
    const char *other = catalog_other_format(sink->reader, line);
    if (!other)
        return false;
    g_autofree char *advice = g_strdup_printf(
        "A file is read with one format, and this log has lines of two. Check it with --format %s, and again with "
        "--format %s.",
        sink->reader->name, other);
    sink_caveat(sink, advice);
    sink_may_be_entry(sink, line);
    return true;
}

void sink_unmatched(Sink *sink, const Line *line)
{
    Text text = text_cut(text_trim(line->text), QUOTED_BYTES);
    if (!text.length)
        return;
    count_unmatched(sink, line, NULL);
    if (remark_other_format(sink, line))
        return;
    bool damaged = line_is_damaged_entry(line->text, text_in(sink->entry_line));
    bool like_entry =
        damaged || (line->unfinished && line_is_start_of_entry(line->text, text_in(sink->entry_line))) ||
        (may_speak_of_entry(line->text) && (sentence_says_entry(line->text) || glued_line_has_entry(line->text)));
    bool record = !like_entry && may_speak_of_entry(line->text) && record_has_entry_word(line, &sink->pairs);
    Text kept = record ? line->text : text;
    if (damaged && line->text.length > sink->entry_line->len) /* two lines: the first may name the holder */
        sink_may_be_entry(sink, line);
    else if (like_entry || record || line->unfinished)
        *array_push(sink->batch->sentences, EntrySentence) =
            (EntrySentence){sink->batch->source, line->number, g_strndup(kept.data, kept.length),
                            !like_entry && line->unfinished, record};
    if (sink->batch->unmatched <= UNMATCHED_TO_EXAMINE && sink->batch->remarks->len < REMARKS_OF_A_BATCH &&
        looks_as_if_it_mattered(text))
        sink_remark(sink, REMARK_UNMATCHED, line, text);
}

void sink_may_be_entry(Sink *sink, const Line *line)
{
    if (++sink->batch->unread <= UNREAD_OF_A_BATCH)
        sink_remark(sink, REMARK_UNREAD, line, line->text);
}

void sink_unread(Sink *sink, const Line *line)
{
    sink->batch->unmatched++;
    sink_may_be_entry(sink, line);
}

G_GNUC_NO_INLINE bool sink_bad_line(Sink *sink, const Line *line, const char *format, ...)
{
    g_autofree char *cause = NULL;
    bool remarked = ++sink->batch->bad <= REMARKS_OF_A_BATCH;
    if (remarked || sink->rules->watcher) {
        va_list arguments;
        va_start(arguments, format);
        cause = g_strdup_vprintf(format, arguments);
        va_end(arguments);
    }
    sink->next_time_count = 0;
    count_unmatched(sink, line, cause);
    if (remarked)
        add_remark(sink->batch, REMARK_BAD_LINE, line->number, g_steal_pointer(&cause));
    return false;
}

void sink_caveat(Sink *sink, const char *text)
{
    for (unsigned i = 0; i < sink->batch->remarks->len; i++)
        if (g_str_equal(g_array_index(sink->batch->remarks, Remark, i).text, text))
            return;
    add_remark(sink->batch, REMARK_FORMAT, 0, g_strdup(text));
}

void sink_assume(Sink *sink, const char *option, const char *value)
{
    const OptionSpec *spec = option_spec(option);
    if (!spec || !spec->describes_run || sink->rules->untrusted)
        return;
    GPtrArray *assumed = sink->batch->assumed;
    for (unsigned i = 0; i < assumed->len; i += 2)
        if (g_str_equal(g_ptr_array_index(assumed, i), option))
            return;
    g_ptr_array_add(assumed, g_strdup(option));
    g_ptr_array_add(assumed, g_strdup(value));
}

void sink_mark_drafted(Sink *sink)
{
    sink->batch->drafted = !sink->rules->untrusted;
}

void sink_mark_unsure(Sink *sink, Text names)
{
    for (Unsure kind = 0; kind < UNSURE_KINDS && !sink->rules->untrusted; kind++)
        sink->batch->unsure |= (unsigned)text_contains(names, unsure_names[kind]) << kind;
}

void sink_fail(Sink *sink, const Line *line, const char *format, ...)
{
    if (sink->batch->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    sink->batch->error = g_error_new_valist(LOCKTRACE_ERROR, 0, format, arguments);
    va_end(arguments);
    sink->batch->error_line = line->number;
}
