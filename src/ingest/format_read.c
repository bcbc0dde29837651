/* Reads lines with a format file. A record gets its values from these places, and a later place wins: the path, the
 * remembered values, the record's keys, the prefix, the rule's groups, the rule's fields, and its event's fields. */

#include "ingest/format_holds.h"
#include "ingest/format_prefix.h"
#include "ingest/format_rules.h"
#include "ingest/like_events.h"
#include "ingest/usual_words.h"
#include "input/text_parse.h"

enum {
    EVENT_BYTES = 32, /* about what one takes in a trace */
    EXPANDED_BYTES = 8192,
    HIDES_ENTRY = 1 << 16, /* added to a rule's index: the line is two that ran together, and one is an entry */
};

typedef struct FormatState {
    const Format *format;
    Fields lasting; /* from the path, and remembered */
    char *remembered[SLOTS];
    RecordSplitter splitter;
    Match match;
    bool path_ran_away;
    FormatHolds *holds; /* NULL unless a rule asks who holds a lock */

    GStringChunk *expanded; /* the templates of this record, and of some before it */
    size_t expanded_bytes;
    GString *scratch;
    int64_t allowance; /* the bytes of events and templates that the lines so far may still make */

    int64_t last_time; /* of the last line whose `new_run` is a duration, if `timed` */
    bool timed;
    Names started; /* the processes that have had a `new_run: again` line in this run */

    /* The record whose lines are being gathered. */
    GString *gathered;
    Line first_line;
    uint32_t first_source;
    Envelope envelope;
    GStringChunk *envelope_texts;
} FormatState;

static inline void bind(Fields *fields, const FormatPattern *capture, const Match *match)
{
    const Binding *bindings = (const Binding *)capture->bindings->data;
    for (unsigned i = 0; i < capture->bindings->len; i++)
        fields_set(fields, bindings[i].slot, match_group(match, bindings[i].group));
}

static inline Text value_of(const FormatState *state, const TemplatePart *part, const Fields *fields)
{
    if (part->slot == NONE)
        return part->text;
    if (fields_has(fields, part->slot))
        return fields->values[part->slot];
    const Assignment *fallback = assignment_of(state->format->defaults, part->slot);
    return fallback && fallback->constant.data ? fallback->constant : text_of("");
}

/* If none of a template's names has a value, the result is empty: '{ms}ms' does not become "ms". */
static Text expand(FormatState *state, const GArray *template, const Fields *fields, Joins *joins)
{
    const TemplatePart *parts = (const TemplatePart *)template->data;

    unsigned names = 0, filled = 0;
    bool had_value = false;
    GString *out = g_string_truncate(state->scratch, 0);
    for (unsigned i = 0; i < template->len && out->len < LIMIT_PATTERN_BYTES; i++) {
        if (parts[i].fallback && had_value)
            continue;
        Text value = value_of(state, &parts[i], fields);
        had_value = value.length;
        names += parts[i].slot != NONE;
        filled += parts[i].slot != NONE && value.length;
        join_add(joins, out, value);
    }
    if (names && !filled)
        return join_end(joins, (Text){out->str, 0});
    state->expanded_bytes += out->len + 1;
    state->allowance -= (int64_t)out->len;
    return join_end(joins, (Text){g_string_chunk_insert_len(state->expanded, out->str, (gssize)out->len), out->len});
}

/* All templates read the old values, so that two fields can swap. Returns the first constant, or else `end`. */
G_GNUC_NO_INLINE static const Assignment *assign_templates(FormatState *state, const Assignment *first,
                                                           const Assignment *end, Fields *fields, SlotSet wanted,
                                                           Sink *sink)
{
    Fields made;
    made.present = 0;
    for (; first < end && !first->constant.data; first++) {
        const GArray *parts = first->parts;
        if (wanted & SLOT_BIT(first->slot))
            fields_set(&made, first->slot,
                       parts->len == 1 ? value_of(state, (const TemplatePart *)parts->data, fields)
                                       : expand(state, parts, fields, &sink->joins));
    }
    fields_overlay(fields, &made);
    return first;
}

/* Only those of the `wanted` slots are applied. */
static inline void assign(FormatState *state, const GArray *assignments, Fields *fields, SlotSet wanted, Sink *sink)
{
    if (!assignments->len)
        return;
    const Assignment *assignment = (const Assignment *)assignments->data, *end = assignment + assignments->len;
    if (!assignment->constant.data)
        assignment = assign_templates(state, assignment, end, fields, wanted, sink);
    for (; assignment < end; assignment++)
        if (wanted & SLOT_BIT(assignment->slot))
            fields_set(fields, assignment->slot, assignment->constant);
}

G_GNUC_NO_INLINE static void remember(FormatState *state, SlotSet slots, const Fields *fields)
{
    char *forgotten[SLOTS];
    unsigned count = 0;
    for (SlotSet left = slots & fields->present; left; left &= left - 1) {
        unsigned slot = slots_first(left);
        forgotten[count++] = state->remembered[slot];
        state->remembered[slot] = g_strndup(fields->values[slot].data, fields->values[slot].length);
        fields_set(&state->lasting, slot, text_of(state->remembered[slot]));
    }
    while (count)
        g_free(forgotten[--count]);
}

/* Applies `unless_held` and `once` of the rule, which may be NULL, and notes the event. False if there is no event. */
G_GNUC_NO_INLINE static bool follow_holds(FormatState *state, const FormatRule *rule, Fields *fields, const Sink *sink)
{
    const char *unless_held = rule ? rule->unless_held : NULL;
    uint32_t kind = event_from_word(sink_rename(sink, FIELD_EVENT, text_trim(fields_get(fields, FIELD_EVENT))));
    if (rule && rule->once && kind == EVENT_REQUEST && holds_state(state->holds, fields) == HOLD_WAITING)
        return false;
    HoldState hold = unless_held ? holds_state(state->holds, fields) : HOLD_HELD;
    if (hold == HOLD_WAITING && *unless_held) {
        fields_set(fields, FIELD_EVENT, text_of(unless_held));
        kind = event_from_word(text_of(unless_held));
    } else if (hold != HOLD_HELD && !(hold == HOLD_NONE && (kind == EVENT_START || kind == EVENT_ABORT))) {
        return false;
    }
    if (kind < EVENT_KINDS)
        holds_update(state->holds, fields, kind);
    return true;
}

static inline bool emit(FormatState *state, const FormatRule *rule, Fields *fields, const Line *line, Sink *sink)
{
    assign(state, state->format->defaults, fields, ~fields->present, sink);
    if (state->holds && !follow_holds(state, rule, fields, sink)) {
        if (rule && rule->unread && rule->unless_held)
            sink_unread(sink, line);
        return true;
    }
    state->allowance -= EVENT_BYTES;
    if (state->allowance < 0)
        sink_fail(sink, line, "the format's rules produce more than the limit of %d times the log's size",
                  LIMIT_RULE_GROWTH);
    return sink_emit(sink, fields, line);
}

static bool time_jumps(FormatState *state, const FormatRule *rule, const Fields *fields, Sink *sink)
{
    ParsedTime parsed;
    if (!sink_parse_time(sink, text_trim(fields_get(fields, FIELD_TIME)), &parsed))
        return false;
    bool jumps = state->timed && ABS(parsed.time - state->last_time) > rule->run_gap;
    state->timed = true;
    state->last_time = parsed.time;
    return jumps;
}

G_GNUC_NO_INLINE static void start_run(FormatState *state, const FormatRule *rule, const Fields *fields, Sink *sink)
{
    Text process = fields_get(fields, FIELD_PROCESS);
    if (rule->run_gap ? time_jumps(state, rule, fields, sink)
                      : !rule->only_again || names_find(&state->started, process) != NONE) {
        sink_new_run(sink);
        names_clear(&state->started);
        g_clear_pointer(&state->holds, holds_free);
        state->holds = state->format->asks_who_holds ? holds_new() : NULL;
    }
    if (rule->only_again)
        names_intern(&state->started, process);
}

/* Notes a line whose time is read as UTC for want of a zone, while its deadline is in a known zone. */
static void note_unknown_zone(const Fields *fields, Sink *sink)
{
    ParsedTime time, until;
    if (!sink->rules->zoned && !(sink->batch->unsure & 1U << UNSURE_ZONE) &&
        parse_whole_time(sink->times, fields_get(fields, FIELD_TIME), &time) && time.local &&
        parse_whole_time(sink->common_times, fields_get(fields, FIELD_UNTIL), &until) && !until.local)
        sink->batch->unsure |= 1U << UNSURE_ZONE;
}

/* False if the line is bad. */
static bool apply_rule(FormatState *state, const FormatRule *rule, Fields *fields, const Line *line, Sink *sink)
{
    assign(state, rule->fields, fields, ALL_SLOTS, sink);
    if (fields_has(fields, FIELD_UNTIL))
        note_unknown_zone(fields, sink);
    if (rule->new_run)
        start_run(state, rule, fields, sink);
    if (rule->unread && !rule->unless_held)
        sink_unread(sink, line);
    bool good = true;
    for (unsigned i = 0; i < rule->events->len && good; i++) {
        Fields copy, *own = i + 1 < rule->events->len || rule->remember ? &copy : fields;
        if (own == &copy)
            fields_copy(own, fields);
        assign(state, g_ptr_array_index(rule->events, i), own, ALL_SLOTS, sink);
        good = emit(state, rule, own, line, sink);
    }
    if (rule->remember)
        remember(state, rule->remember, fields);
    return good;
}

static void report_runaway(const FormatPattern *capture, const Line *line, Sink *sink)
{
    const Yaml *node = capture->node;
    sink_fail(
        sink, line,
        "the pattern at %s:%u:%u backtracks past the limit of %d steps a byte on this line; look for a repeat within a "
        "repeat, such as (\\w+ ?)+\n    %.*s",
        node->file, node->line, node->column, LIMIT_PATTERN_STEPS, TEXT_ARGS(text_cut(text_of(node->text), 200)));
}

static inline bool find(FormatState *state, const FormatPattern *capture, Text text, bool ascii, const Line *line,
                        Sink *sink)
{
    Found found = pattern_find(capture->pattern, text, 0, ascii, &state->match);
    if (found == FOUND_RUNAWAY)
        report_runaway(capture, line, sink);
    return found == FOUND_MATCH;
}

/* For a line that gave one event, with these fields, and did nothing else. */
static void keep_like_event(FormatState *state, const Fields *fields, const Line *line, Sink *sink)
{
    if (state->format->lines_stand_alone && !fields_has(fields, FIELD_UNTIL) && !sink->rules->watcher)
        like_events_keep(sink, state->format->syntax ? PARSER_OF_RECORDS : PARSER_OF_TEXT, fields, line);
}

/* With no rule for it, a record is still an event if its keys or its prefix name one. */
G_GNUC_NO_INLINE static void read_without_rule(FormatState *state, Fields *fields, const Line *line, Sink *sink)
{
    if (fields_has(fields, FIELD_EVENT) &&
        event_from_word(sink_rename(sink, FIELD_EVENT, text_trim(fields->values[FIELD_EVENT]))) != NONE) {
        if (emit(state, NULL, fields, line, sink))
            keep_like_event(state, fields, line, sink);
    } else if (fields_has(fields, FIELD_EVENT) && name_says_entry(fields->values[FIELD_EVENT])) {
        sink_unread(sink, line);
    } else {
        sink_unmatched(sink, line);
    }
}

/* What is known of a text that the prefix and the rules are tried on. */
typedef struct MatchContext {
    FormatState *state;
    bool ascii;
    const Line *line;
    Sink *sink;
} MatchContext;

/* Returns the index of the first rule that matches, or else the count of the rules. */
static uint32_t match_rules(void *data, Text text, Fields *found)
{
    const MatchContext *context = data;
    FormatState *state = context->state;
    const Format *format = state->format;
    Text whole = text;
    const FormatRule *rules = (const FormatRule *)format->rules->data;
    unsigned first = 0;
    while (first < format->rules->len && !prefilter_allows(&rules[first].prefilter, text, context->ascii))
        first++;
    /* A record that no rule reads needs its prefix only if it may still be an event. */
    bool needs_prefix = first < format->rules->len || format->syntax || !format->reader.words;
    if (needs_prefix && format->prefix.pattern &&
        find(state, &format->prefix, text, context->ascii, context->line, context->sink)) {
        bind(found, &format->prefix, &state->match);
        text = text_after(text, state->match.bounds[1]);
    }
    for (unsigned i = first; i < format->rules->len && !context->sink->batch->error; i++) {
        if (prefilter_allows(&rules[i].prefilter, text, context->ascii) &&
            find(state, &rules[i].match, text, context->ascii, context->line, context->sink)) {
            bind(found, &rules[i].match, &state->match);
            if (format->usual_prefix && rules[i].events->len)
                usual_prefix_read(whole, text.data - whole.data + state->match.bounds[0], format->usual_prefix, found,
                                  &state->match);
            return !format->syntax && glued_line_has_entry(whole) ? i + HIDES_ENTRY : i;
        }
    }
    return context->sink->batch->error ? NONE : format->rules->len;
}

static void add_envelope(Fields *fields, const Envelope *envelope)
{
    const Text values[] = {envelope->host, envelope->program, envelope->pid};
    const unsigned slots[] = {FIELD_HOST, SLOT_PROGRAM, FIELD_PID};
    for (size_t i = 0; i < G_N_ELEMENTS(slots); i++)
        if (!fields_has(fields, slots[i]))
            fields_set(fields, slots[i], values[i]);
}

/* The text that the rules are to see; its `data` is NULL if the line is no record. */
G_GNUC_NO_INLINE static Text split_record(FormatState *state, Fields *fields, MatchContext *context)
{
    const Line *line = context->line;
    Split split = record_split(&state->splitter, sink_parse_cache(context->sink, PARSER_OF_RECORDS), line, fields);
    if (split == SPLIT_BROKEN && sentence_says_entry(line->text))
        sink_may_be_entry(context->sink, line);
    if (split == SPLIT_BROKEN)
        sink_bad_line(context->sink, line, "%s", record_fault(&state->splitter, line));
    else if (split == SPLIT_FOREIGN)
        sink_unmatched(context->sink, line);
    if (split != SPLIT_RECORD)
        return (Text){0};
    Text text = fields_has(fields, SLOT_TEXT) ? fields->values[SLOT_TEXT] : line->text;
    context->ascii = state->format->rules->len && text_is_ascii(text);
    return text;
}

G_GNUC_NO_INLINE static void read_with_rule(FormatState *state, uint32_t rule, Fields *fields, const Line *line,
                                            Sink *sink)
{
    if (G_UNLIKELY(rule >= HIDES_ENTRY))
        sink_may_be_entry(sink, line);
    const Watcher *watcher = sink->rules->watcher;
    if (watcher)
        watcher->matched(watcher->data, sink_location(sink, line), line->text, sink->reader, rule % HIDES_ENTRY);
    const FormatRule *applied = &g_array_index(state->format->rules, FormatRule, rule % HIDES_ENTRY);
    if (apply_rule(state, applied, fields, line, sink) && rule < HIDES_ENTRY && applied->events->len == 1 &&
        !applied->new_run && !applied->unread)
        keep_like_event(state, fields, line, sink);
}

static void read_record(FormatState *state, const Line *line, Sink *sink)
{
    const Format *format = state->format;
    if (state->expanded_bytes > EXPANDED_BYTES / 2) {
        g_string_chunk_clear(state->expanded);
        state->expanded_bytes = 0;
    }
    state->allowance += LIMIT_RULE_GROWTH * (int64_t)(line->text.length + 1);
    Fields fields;
    fields_copy(&fields, &state->lasting);
    if (line->envelope)
        add_envelope(&fields, line->envelope);
    if (format->record.slots && find(state, &format->record, line->text, line->ascii, line, sink))
        bind(&fields, &format->record, &state->match);
    MatchContext context = {state, line->ascii, line, sink};
    Text text = format->syntax == SYNTAX_TEXT ? line->text : split_record(state, &fields, &context);
    if (!text.data)
        return;
    uint32_t rule = parse_with_cache(sink_parse_cache(sink, PARSER_OF_TEXT), format->rules_ignore, text, &fields,
                                     match_rules, &context);
    if (rule == format->rules->len)
        read_without_rule(state, &fields, line, sink);
    else if (rule != NONE)
        read_with_rule(state, rule, &fields, line, sink);
}

static void finish(void *data, Sink *sink)
{
    FormatState *state = data;
    if (!state->gathered->len)
        return;
    state->first_line.text = text_in(state->gathered);
    /* The record may have begun in the rotated file before this one. */
    uint32_t source = sink->batch->source;
    sink->batch->source = state->first_source;
    read_record(state, &state->first_line, sink);
    sink->batch->source = source;
    g_string_truncate(state->gathered, 0);
}

G_GNUC_NO_INLINE static void gather(FormatState *state, const Line *line, Sink *sink)
{
    if (find(state, &state->format->record, line->text, line->ascii, line, sink) || !state->gathered->len) {
        finish(state, sink);
        state->first_line = *line;
        state->first_source = sink->batch->source;
        if (line->envelope) {
            g_string_chunk_clear(state->envelope_texts);
            state->envelope = envelope_copy(line->envelope, state->envelope_texts);
            state->first_line.envelope = &state->envelope;
        }
    } else if (state->gathered->len < LIMIT_LINE_BYTES) {
        g_string_append_c(state->gathered, '\n');
    } else {
        return;
    }
    append_text(state->gathered, line->text);
    state->first_line.ascii &= line->ascii;
    state->first_line.unfinished = line->unfinished;
    state->first_line.looks_cut = line->looks_cut;
}

static void read_line(void *data, const Line *line, Sink *sink)
{
    FormatState *state = data;
    if (state->path_ran_away)
        report_runaway(&state->format->file, line, sink);
    else if (line->text.length)
        (state->format->record.pattern ? gather : read_record)(state, line, sink);
}

/* The file's own name is tried first, so that the names of the folders above it cannot mislead the pattern. */
static void read_path(FormatState *state, const char *path)
{
    const FormatPattern *file = &state->format->file;
    Found found = FOUND_NOTHING;
    for (const char *tail = path + strlen(path); tail > path && found == FOUND_NOTHING;) {
        while (--tail > path && tail[-1] != '/')
            ;
        found = pattern_find(file->pattern, text_of(tail), 0, false, &state->match);
    }
    if (found == FOUND_MATCH)
        bind(&state->lasting, file, &state->match);
    state->path_ran_away = found == FOUND_RUNAWAY;
}

static void *open_file(const Reader *reader, const Source *source, const void *columns)
{
    const Format *format = format_of(reader);
    FormatState *state = g_new0(FormatState, 1);
    state->format = format;
    state->allowance = 64 * KIB;
    state->splitter =
        (RecordSplitter){format->syntax, &format->keys, format->nested_keys, columns, format->keys_ignore};
    state->expanded = g_string_chunk_new(EXPANDED_BYTES);
    state->envelope_texts = g_string_chunk_new(512);
    state->holds = format->asks_who_holds ? holds_new() : NULL;
    state->scratch = g_string_new(NULL);
    state->gathered = g_string_new(NULL);
    fields_set(&state->lasting, SLOT_FILE, text_of(source->process));
    if (format->file.pattern)
        read_path(state, source->stream);
    return state;
}

static void close_file(void *data)
{
    FormatState *state = data;
    for (unsigned slot = 0; slot < SLOTS; slot++)
        g_free(state->remembered[slot]);
    names_clear(&state->started);
    record_splitter_clear(&state->splitter);
    g_clear_pointer(&state->holds, holds_free);
    match_clear(&state->match);
    g_string_chunk_free(state->expanded);
    g_string_chunk_free(state->envelope_texts);
    g_string_free(state->scratch, true);
    g_string_free(state->gathered, true);
    g_free(state);
}

static bool detect(const Reader *reader, const LineSample *head)
{
    const Pattern *pattern = format_of(reader)->detect.pattern;
    return pattern && sample_count(head, pattern, 1);
}

static void *survey(const Reader *reader, const LineSample *head)
{
    CsvColumns columns = columns_survey(head, &format_of(reader)->keys);
    return g_memdup2(&columns, sizeof columns);
}

void format_reader_init(Reader *reader)
{
    reader->open = open_file;
    reader->read = read_line;
    reader->finish = finish;
    reader->close = close_file;
    reader->detect = detect;
    reader->survey = format_of(reader)->syntax == SYNTAX_CSV ? survey : NULL;
}

const Format *format_of(const Reader *reader)
{
    return reader->open == open_file ? (const Format *)reader : NULL;
}
