/* JSON Lines, CSV and logfmt whose keys are the event's own field names, or the usual other names for them. */
#include "ingest/like_events.h"
#include "ingest/native_survey.h"
#include "input/text_parse.h"

#define PEER_KEYS (SLOT_BIT(KEY_TO) | SLOT_BIT(KEY_FROM))
#define OTHER_KEYS (PEER_KEYS | SLOT_BIT(KEY_STATUS) | SLOT_BIT(KEY_ERROR) | SLOT_BIT(KEY_OTHER_TIME))

typedef struct NativeState {
    RecordSplitter splitter;
    const NativeSurvey *survey;
    Vocabulary keys;
    bool plain;    /* its words and processes need no change */
    bool unsure;   /* the sink is still to be told what is unsure about the keys */
    GString *name; /* of a process that is made from other fields */
    GString *prefix;
} NativeState;

static Syntax syntax_of(const Reader *reader)
{
    return reader == &csv_reader ? SYNTAX_CSV : reader == &jsonl_reader ? SYNTAX_JSON : SYNTAX_LOGFMT;
}

static bool detect(const Reader *reader, const LineSample *head)
{
    return native_detect(syntax_of(reader), head);
}

static void *survey_file(const Reader *reader, const LineSample *head)
{
    NativeSurvey survey = native_survey(syntax_of(reader), head);
    return g_memdup2(&survey, sizeof survey);
}

/* A process that was never served has only `acquire` lines, so the other files must say what that word means. */
static void share_survey(void *to, const void *from)
{
    NativeSurvey *survey = to;
    if (!survey->attempts && ((const NativeSurvey *)from)->attempts == USE_FOLLOWED)
        survey->attempts = USE_FOLLOWED;
}

static void *open_file(G_GNUC_UNUSED const Reader *reader, G_GNUC_UNUSED const Source *source, const void *data)
{
    const NativeSurvey *survey = data;
    NativeState *state = g_new0(NativeState, 1);
    native_survey_keys(survey, &state->keys);
    state->splitter = (RecordSplitter){survey->syntax, &state->keys, .ignored = IGNORES_HEX,
                                       .columns = survey->syntax == SYNTAX_CSV ? &survey->columns : NULL};
    state->survey = survey;
    state->plain = survey->attempts != USE_FOLLOWED && !*survey->second_exit && !survey->prefixed &&
                   !*survey->keys[KEY_MAY_NAME] && !survey->mode_inverted && !survey->with_lock_ids;
    state->unsure = true;
    state->name = g_string_new(NULL);
    state->prefix = g_string_new(NULL);
    return state;
}

/* An exported trace carries the options that its format assumed, and what was unsure about the reading. */
static void read_assumptions(const Pairs *record, const Line *line, Sink *sink)
{
    if (text_is(pairs_get(record, "drafted"), "true"))
        sink_mark_drafted(sink);
    sink_mark_unsure(sink, pairs_get(record, "unsure"));
    sink->batch->lock_ids |= pairs_get(record, "exported_by").length > 0; /* it calls every kind of id `id` */
    sink_remark(sink, REMARK_UNREAD, line, pairs_get(record, "unread"));
    sink_remark(sink, REMARK_SAME_NAME, line, pairs_get(record, "same_name"));
    sink_remark(sink, REMARK_UNSURE_HOLD, line, pairs_get(record, "unsure_hold"));
    /* The export does not say where the guess was. */
    sink_remark(sink, REMARK_UNSURE_DAY, &(Line){0}, pairs_get(record, "unsure_day"));
    g_auto(Pairs) options = {0};
    if (!pairs_from_json(&options, pairs_get(record, "assume")))
        return;
    for (const Pair *pair = options.items; pair < options.items + options.count; pair++) {
        g_autofree char *name = g_strndup(pair->key.data, pair->key.length);
        g_autofree char *value = g_strndup(pair->value.data, pair->value.length);
        sink_assume(sink, name, value);
    }
}

/* After `acquire` or `lock`, an error or an HTTP status such as 409 is about the attempt. On other events it may be
 * about the work that was done under the lock. */
static void use_result_of_attempt(Fields *fields)
{
    static const char *const no_error[] = {"",     "-",   "0",     "false", "no", "none",
                                           "null", "nil", "<nil>", "n/a",   "ok", NULL};
    static const char *const waits[] = {"pending", "waiting", "queued", "blocked", "started", NULL};
    Text status = text_trim(fields_get(fields, KEY_STATUS));
    bool refused = status.length == 3 && text_has_shape(status, "000") && *status.data >= '4';
    if (refused || !text_is_one_of(text_trim(fields_get(fields, KEY_ERROR)), no_error))
        fields_set(fields, FIELD_OK, text_of("false"));
    else if (text_is_one_of(status, waits))
        fields_set(fields, FIELD_EVENT, text_of("request"));
}

G_GNUC_NO_INLINE static void use_other_keys(Fields *fields, Sink *sink)
{
    if (!fields_has(fields, FIELD_TIME) && is_wall_time(sink->times, fields_get(fields, KEY_OTHER_TIME)))
        fields_set(fields, FIELD_TIME, fields_get(fields, KEY_OTHER_TIME));
    bool receives = event_from_word(text_trim(fields->values[FIELD_EVENT])) % EVENT_KINDS == EVENT_RECEIVE;
    bool defers = !receives && !fields_has(fields, KEY_TO) &&
                  event_from_word(text_trim(fields->values[FIELD_EVENT])) == EVENT_DEFER;
    if (!fields_has(fields, FIELD_PEER))
        fields_set(fields, FIELD_PEER, fields_get(fields, receives || defers ? KEY_FROM : KEY_TO));
    if (!fields_has(fields, FIELD_OK) && word_may_be_attempt(text_trim(fields->values[FIELD_EVENT])))
        use_result_of_attempt(fields);
    if (!fields_has(fields, FIELD_OK) && !text_is(fields_get(fields, KEY_STATUS), "0"))
        fields_set(fields, FIELD_OK, fields_get(fields, KEY_STATUS));
}

/* In a file with no `process`, the host, pid and thread name it together. */
G_GNUC_NO_INLINE static void name_by_author(NativeState *state, Fields *fields, Joins *joins)
{
    GString *name = g_string_truncate(state->name, 0);
    for (Field field = FIELD_HOST; field <= (state->survey->thread_changes ? FIELD_PID : FIELD_THREAD); field++)
        if (fields_has(fields, field))
            join_add(joins, name->len ? g_string_append_c(name, '/') : name, fields->values[field]);
    fields_set(fields, FIELD_PROCESS, join_end(joins, text_in(name)));
}

/* `start`, and then the line's prefix without its times of day, since those differ from line to line. */
static Text timeless_prefix(NativeState *state, Text line, Text start)
{
    GString *kept = g_string_truncate(state->prefix, 0);
    append_text(kept, start);
    for (Text rest = logfmt_prefix(line); rest.length;) {
        if (!text_has_shape(rest, "00:00:00") && !text_has_shape(rest, "0000000000")) {
            g_string_append_c(kept, *rest.data);
            rest = text_after(rest, 1);
            continue;
        }
        while (rest.length && (g_ascii_isdigit(*rest.data) || strchr(":.,", *rest.data)))
            rest = text_after(rest, 1);
    }
    return text_in(kept);
}

/* As 2 does for worker-2. */
static bool repeats_process(Text id, Text process)
{
    size_t start = process.length;
    while (start && g_ascii_isdigit(process.data[start - 1]))
        start--;
    return text_equals(id, process) || text_equals(id, text_after(process, start));
}

/* The key `id` keeps its own slot. */
static void take_lock_id(const Fields *fields, Sink *sink)
{
    bool named = fields_has(fields, KEY_LOCK_ID);
    sink->lock_id = text_trim(fields_get(fields, named ? KEY_LOCK_ID : FIELD_ID));
    if (!sink->lock_id.length)
        return;
    if (!named && repeats_process(sink->lock_id, text_trim(fields_get(fields, FIELD_PROCESS))))
        sink->batch->process_ids = true;
    else
        sink->batch->lock_ids = true;
}

/* False if the record is to be ignored. */
G_GNUC_NO_INLINE static bool use_survey(NativeState *state, Fields *fields, const Line *line, Sink *sink)
{
    const NativeSurvey *survey = state->survey;
    Text word = text_trim(fields->values[FIELD_EVENT]);
    if (survey->attempts == USE_FOLLOWED && word_may_be_attempt(word))
        fields_set(fields, FIELD_EVENT, text_of("request"));
    if (survey->mode_inverted && fields_has(fields, FIELD_MODE))
        fields_set(fields, FIELD_MODE,
                   text_of(text_is_word(fields->values[FIELD_MODE], "false") ? "shared" : "exclusive"));
    if (survey->with_lock_ids)
        take_lock_id(fields, sink);
    Text may_name = fields_get(fields, KEY_MAY_NAME);
    sink->prefix = survey->prefixed ? timeless_prefix(state, line->text, may_name) : may_name;
    return !*survey->second_exit || !text_is(word, survey->second_exit);
}

static void read_event(NativeState *state, Fields *fields, const Line *line, Sink *sink)
{
    if (G_UNLIKELY(fields->present & OTHER_KEYS))
        use_other_keys(fields, sink);
    if (G_UNLIKELY(!state->plain) && !use_survey(state, fields, line, sink))
        return;
    if (G_UNLIKELY(!fields_has(fields, FIELD_PROCESS))) {
        if (state->survey->with_process) {
            if (event_from_word(text_trim(fields->values[FIELD_EVENT])) == EVENT_ENTER)
                sink_may_be_entry(sink, line);
            sink_bad_line(sink, line, "it names no process, though the log has that field");
            return;
        }
        if (fields->present & AUTHOR_FIELDS && !state->survey->with_messages)
            name_by_author(state, fields, &sink->joins);
    }
    /* The digits of a status, an error or a time can decide what it means. */
    if (sink_emit(sink, fields, line) && state->plain && !(fields->present & OTHER_KEYS & ~PEER_KEYS))
        like_events_keep(sink, PARSER_OF_RECORDS, fields, line);
}

/* Whether a logfmt line has only the keys that come before an event's, as when the rest of it is lost. */
static bool stops_before_event(const NativeState *state, const Fields *fields, const Line *line)
{
    uint64_t leading = SLOT_BIT(FIELD_TIME) | SLOT_BIT(FIELD_PROCESS) | SLOT_BIT(FIELD_LOCK);
    int keys = 0;
    for (size_t i = 0; i < line->text.length; i++)
        keys += line->text.data[i] == '=';
    return state->survey->syntax == SYNTAX_LOGFMT && fields->present && !(fields->present & ~leading) &&
           keys - text_contains(line->text, "event=") == slots_count(fields->present);
}

G_GNUC_NO_INLINE static void read_other_line(NativeState *state, Split split, const Fields *fields, const Line *line,
                                             Sink *sink)
{
    if (split == SPLIT_NOTHING)
        return;
    bool native = state->survey->native;
    if (native && (split == SPLIT_BROKEN || line->unfinished)) {
        bool starts_record = split != SPLIT_FOREIGN || sentence_says_entry(line->text);
        if (starts_record && fragment_may_be_entry(line->text))
            sink_may_be_entry(sink, line);
        sink_bad_line(sink, line, "%s", record_fault(&state->splitter, line));
    } else if (native && split == SPLIT_RECORD && stops_before_event(state, fields, line)) {
        sink_may_be_entry(sink, line);
        sink_bad_line(sink, line, "it names no event");
    } else {
        sink_unmatched(sink, line);
    }
}

/* If the key has that meaning, an overlap may be no fault. */
static void doubt_key(const char *key, const char *meaning, Sink *sink)
{
    if (!*key)
        return;
    g_autofree char *text = g_strdup_printf(
        "The key `%s` may name the %s. If it does, say so under `fields` in a format file.", key, meaning);
    sink_caveat(sink, text);
    sink_assume(sink, "scope", "process");
}

G_GNUC_NO_INLINE static void doubt_keys(NativeState *state, Sink *sink)
{
    doubt_key(state->survey->unsure_lock, "lock", sink);
    doubt_key(state->survey->unsure_mode, "mode", sink);
    if (key_may_be_holds_id(state->survey->keys[FIELD_LOCK]))
        sink_mark_unsure(sink, text_of(unsure_names[UNSURE_LOCKS]));
    state->unsure = false;
}

static void read_line(void *data, const Line *line, Sink *sink)
{
    NativeState *state = data;
    Fields fields;
    fields.present = 0;
    Split split = record_split(&state->splitter, sink_parse_cache(sink, PARSER_OF_RECORDS), line, &fields);
    if (split == SPLIT_RECORD && line->offset == 0)
        read_assumptions(&state->splitter.pairs, line, sink);
    if (G_UNLIKELY(state->unsure))
        doubt_keys(state, sink);
    if (split == SPLIT_RECORD && fields_has(&fields, FIELD_EVENT))
        read_event(state, &fields, line, sink);
    else
        read_other_line(state, split, &fields, line, sink);
}

static void close_file(void *data)
{
    NativeState *state = data;
    record_splitter_clear(&state->splitter);
    vocabulary_clear(&state->keys);
    g_string_free(state->name, true);
    g_string_free(state->prefix, true);
    g_free(state);
}

#define NATIVE                                                                                            \
    .detect = detect, .survey = survey_file, .share = share_survey, .open = open_file, .read = read_line, \
    .close = close_file

const Reader jsonl_reader = {"jsonl", "JSON Lines, with the event's fields as keys", NATIVE};
const Reader csv_reader = {"csv", "CSV, with the event's fields as its header", NATIVE};
const Reader logfmt_reader = {"logfmt", "key=value pairs, with the event's fields as keys", NATIVE};
