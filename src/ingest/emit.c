/* Turns fields of text into an event. No name is stored until the whole event is known to be good, so that a bad line
 * adds no process to the trace. */
#include "ingest/sink.h"

#include "ingest/holders.h"
#include "ingest/usual_words.h"
#include "input/text_parse.h"

#define OF_ANY_EVENT                                                                                    \
    (FIELD_BIT(PROCESS) | FIELD_BIT(EVENT) | FIELD_BIT(TIME) | FIELD_BIT(EARLIEST) | FIELD_BIT(MAYBE) | \
     FIELD_BIT(LOCK) | FIELD_BIT(CLOCK) | FIELD_BIT(VECTOR) | FIELD_BIT(RUN))
#define OF_A_MESSAGE (FIELD_BIT(MESSAGE) | FIELD_BIT(PEER) | FIELD_BIT(ID) | FIELD_BIT(STAMP) | FIELD_BIT(ORIGIN))
#define OF_A_GRANT (FIELD_BIT(MODE) | FIELD_BIT(LEASE) | FIELD_BIT(UNTIL) | FIELD_BIT(FENCE) | FIELD_BIT(CAPACITY))

#define RARE_VALUES (OF_A_GRANT | FIELD_BIT(EARLIEST) | FIELD_BIT(MAYBE) | FIELD_BIT(VECTOR))

enum {
    QUOTED_BYTES = 60
};

/* The fields that each kind of event has a use for, beyond those of any event. */
static const uint64_t useful_fields[EVENT_KINDS] = {
    [EVENT_REQUEST] = FIELD_BIT(STAMP) | FIELD_BIT(MODE) | FIELD_BIT(CAPACITY),
    [EVENT_ENTER] = OF_A_GRANT,
    [EVENT_RENEW] = OF_A_GRANT,
    [EVENT_EXIT] = FIELD_BIT(MODE),
    [EVENT_ABORT] = FIELD_BIT(MODE),
    [EVENT_LOSE] = FIELD_BIT(MODE),
    [EVENT_USE] = FIELD_BIT(FENCE),
    [EVENT_SEND] = OF_A_MESSAGE,
    [EVENT_RECEIVE] = OF_A_MESSAGE,
    [EVENT_DEFER] = FIELD_BIT(PEER) | FIELD_BIT(STAMP),
    [EVENT_QUEUE] = FIELD_BIT(QUEUE),
    [EVENT_BLOCKED] = FIELD_BIT(PEER) | FIELD_BIT(MESSAGE),
    [EVENT_DEADLOCKED] = FIELD_BIT(PEER) | FIELD_BIT(MESSAGE) | FIELD_BIT(ID),
};

uint64_t fields_in_use(uint64_t present, EventKind kind)
{
    return present & (OF_ANY_EVENT | useful_fields[kind]);
}

#define IS_ONE_OF(text, ...) text_is_one_of(text, (const char *const[]){__VA_ARGS__, NULL})

/* How tables and programs write that they have no value. */
G_GNUC_NO_INLINE static bool is_placeholder(Text text)
{
    return text.length && text.length <= strlen("<nil>") && !g_ascii_isdigit(*text.data) &&
           IS_ONE_OF(text, "-", "null", "none", "nil", "<nil>", "nan", "na", "n/a", "#n/a");
}

/* A spreadsheet may have saved 3 as 3.0 or 3,00. */
static inline bool parse_integer(Text text, int64_t *value)
{
    if (text_to_integer(text, value))
        return true;
    size_t length = text.length;
    while (length && text.data[length - 1] == '0')
        length--;
    return length && text.length - length < 3 && (text.data[length - 1] == '.' || text.data[length - 1] == ',') &&
           text_to_integer((Text){text.data, length - 1}, value);
}

/* Reads "TIME - DURATION", with any number of durations. With no TIME, it is the wrapper's. */
G_GNUC_NO_INLINE static bool parse_earlier_time(Sink *sink, Text text, const Line *line, ParsedTime *time)
{
    int64_t earlier = 0, duration;
    for (const char *minus; text.length && (minus = memrchr(text.data, '-', text.length));) {
        Text after = text_after(text, minus + 1 - text.data);
        if (!text_starts_with(after, " ") || !duration_parse(text_trim(after), &duration) || duration < 0 ||
            duration > TIME_LIMIT - earlier)
            return false;
        earlier += duration;
        text = text_trim((Text){text.data, minus - text.data});
        if (text.length ? parse_whole_time(sink->times, text, time)
                        : line->envelope && parse_whole_time(sink->common_times, line->envelope->time, time))
            return !__builtin_sub_overflow(time->time, earlier, &time->time) && time->time >= -TIME_LIMIT;
    }
    return false;
}

inline void sink_complete_time(Sink *sink, ParsedTime *time, Text of_wrapper)
{
    ParsedTime outer;
    if (time->gap != TIME_WHOLE && parse_whole_time(sink->common_times, of_wrapper, &outer) && outer.gap < time->gap) {
        time->time = time_complete(time->time, time->gap, outer.time);
        time->gap = outer.gap;
    }
}

static inline bool read_time(Sink *sink, Event *event, Field field, Text text, const Line *line)
{
    ParsedTime time;
    if (!parse_whole_time(sink->times, text, &time) && !parse_earlier_time(sink, text, line, &time) &&
        (field == FIELD_TIME || !parse_whole_time(sink->common_times, text, &time)))
        return false;
    if (time.ambiguous && !sink->batch->ambiguous_line)
        sink->batch->ambiguous_line = line->number;
    if (line->envelope)
        sink_complete_time(sink, &time, line->envelope->time);
    sink_set_time(sink, event, field, time);
    return true;
}

static bool read_flag(Event *event, uint8_t flag, bool set, bool unset)
{
    event->flags |= set ? flag : 0;
    return set || unset;
}

/* A copy of the text in which each of these bytes is `by`. */
static Text replacing(Sink *sink, Text text, const char *bytes, char by)
{
    append_text(g_string_truncate(sink->list, 0), text);
    return text_of(g_strdelimit(sink->list->str, bytes, by));
}

/* Leaves the components in the sink's pairs. */
static bool split_vector(Sink *sink, Text text)
{
    bool split = pairs_from_json(&sink->pairs, text) ||
                 pairs_from_json(&sink->pairs, replacing(sink, text, "'", '"')) ||
                 pairs_from_csv(&sink->pairs, replacing(sink, text, "[]()<>,;'\"", ' '), ' ');
    int64_t count;
    for (unsigned i = 0; split && i < sink->pairs.count; i++)
        split = text_to_integer(sink->pairs.items[i].value, &count) && count >= 0;
    return split;
}

/* Parses a field that is not a name. Returns NULL, or on failure what the text should have been, such as "a time". */
__attribute__((always_inline)) static inline const char *parse_value(Sink *sink, Event *event, Field field, Text text,
                                                                     const Line *line)
{
    int64_t number = 0;
    switch (field) {
    case FIELD_TIME:
    case FIELD_EARLIEST:
    case FIELD_UNTIL:
        return read_time(sink, event, field, text, line) ? NULL : "a time";
    case FIELD_LEASE:
        return duration_parse(text, &event->lease) ? NULL : "a duration";
    case FIELD_CLOCK:
    case FIELD_STAMP:
    case FIELD_FENCE:
        /* Checkers add to clocks and stamps, and only compare fences. */
        if (!parse_integer(text, &number) || (field != FIELD_FENCE && (number > TIME_LIMIT || number < -TIME_LIMIT)))
            return "a whole number in range";
        *(field == FIELD_CLOCK ? &event->clock : field == FIELD_STAMP ? &event->stamp : &event->fence) = number;
        event->flags |= field == FIELD_FENCE ? FLAG_FENCE : 0;
        return NULL;
    case FIELD_CAPACITY:
        if (parse_integer(text, &number) && number > 0 && number <= INT32_MAX)
            event->max_holders = (uint32_t)number;
        else if (IS_ONE_OF(text, "unknown"))
            event->max_holders = CAPACITY_UNKNOWN;
        return event->max_holders ? NULL : "a whole number from 1, or unknown";
    case FIELD_MAYBE:
        return read_flag(event, FLAG_MAYBE, IS_ONE_OF(text, "true", "yes", "1"), IS_ONE_OF(text, "false", "no", "0"))
                   ? NULL
                   : "true or false";
    case FIELD_MODE:
        return read_flag(event, FLAG_SHARED, word_says_shared(text), word_says_exclusive(text)) ? NULL
                                                                                                : "exclusive or shared";
    default:
        return split_vector(sink, text) ? NULL : "a JSON object or a list of counts";
    }
}

static inline Text value_of(const Sink *sink, const Fields *fields, Field field)
{
    Text value = text_trim(fields->values[field]);
    return sink->renamed & SLOT_BIT(field) ? sink_rename(sink, field, value) : value;
}

/* False if the line is bad. A field whose value is a placeholder is removed from `present`. */
__attribute__((always_inline)) static inline bool read_value(Sink *sink, Event *event, const Fields *fields,
                                                             Field field, uint64_t *present, const Line *line)
{
    if (!(*present & SLOT_BIT(field)))
        return true;
    Text text = value_of(sink, fields, field);
    const char *wanted = parse_value(sink, event, field, text, line);
    if (G_LIKELY(!wanted))
        return true;
    *present &= ~SLOT_BIT(field);
    return !text.length || is_placeholder(text) ||
           sink_bad_line(sink, line, "the %s '%.*s' is not %s", field_names[field],
                         TEXT_ARGS(text_cut(text, QUOTED_BYTES)), wanted);
}

G_GNUC_NO_INLINE static bool read_rare_values(Sink *sink, Event *event, const Fields *fields, uint64_t *present,
                                              const Line *line)
{
    ParsedTime time;
    if (line->envelope && event->time == NO_VALUE && parse_whole_time(sink->common_times, line->envelope->time, &time))
        sink_set_time(sink, event, FIELD_TIME, time);
    for (uint64_t left = *present & RARE_VALUES; left; left &= left - 1)
        if (!read_value(sink, event, fields, __builtin_ctzll(left), present, line))
            return false;
    return true;
}

/* The commonest fields have a call each, so that the compiler makes a copy of read_value for each of them. */
static bool read_values(Sink *sink, Event *event, const Fields *fields, uint64_t *present, const Line *line)
{
    return read_value(sink, event, fields, FIELD_TIME, present, line) &&
           read_value(sink, event, fields, FIELD_CLOCK, present, line) &&
           read_value(sink, event, fields, FIELD_STAMP, present, line) &&
           (!(line->envelope || *present & RARE_VALUES) || read_rare_values(sink, event, fields, present, line));
}

G_GNUC_NO_INLINE static uint32_t look_up_kind(void *sink, Text word)
{
    return event_from_word(sink_rename(sink, FIELD_EVENT, text_trim(word)));
}

G_GNUC_NO_INLINE static uint32_t look_up_message(void *sink, Text word)
{
    return message_from_word(sink_rename(sink, FIELD_MESSAGE, text_trim(word)));
}

G_GNUC_NO_INLINE static uint32_t look_up_process(void *data, Text name)
{
    Sink *sink = data;
    name = sink_rename(sink, FIELD_PROCESS, text_trim(name));
    if (!name.length || text_is(name, "-"))
        return NONE;
    return text_is(name, "*") ? PEER_ALL : names_intern(&sink->part->trace->processes, name);
}

/* A process, PEER_ALL or NONE. */
static inline uint32_t intern_process(Sink *sink, Text name)
{
    return word_cache_get(&sink->processes, name, look_up_process, sink);
}

G_GNUC_NO_INLINE static uint32_t add_list(Sink *sink, bool counted)
{
    g_array_set_size(sink->items, 0);
    for (const Pair *pair = sink->pairs.items; pair < sink->pairs.items + sink->pairs.count; pair++) {
        ListItem item = {intern_process(sink, counted ? pair->key : pair->value), 0};
        if (counted)
            text_to_integer(pair->value, &item.count);
        if (item.process < PEER_ALL || (counted && !pair->key.length))
            g_array_append_val(sink->items, item);
    }
    return trace_add_list(sink->part->trace, (const ListItem *)sink->items->data, sink->items->len);
}

G_GNUC_NO_INLINE static uint32_t add_queue(Sink *sink, Text text)
{
    if (!pairs_from_json(&sink->pairs, text))
        pairs_from_csv(&sink->pairs, replacing(sink, text, "[],;'\"\t\n", ' '), ' ');
    return add_list(sink, false);
}

G_GNUC_NO_INLINE static uint32_t intern_label(Sink *sink, Text word)
{
    g_string_ascii_down(g_string_append_len(g_string_truncate(sink->name, 0), word.data, (gssize)word.length));
    return word.length ? names_intern(&sink->part->trace->words, text_in(sink->name)) : NONE;
}

inline uint32_t sink_peer(Sink *sink, EventKind kind, Text name)
{
    uint32_t peer = intern_process(sink, name);
    /* Only a send can go to everyone. */
    return peer == PEER_ALL && kind != EVENT_SEND ? NONE : peer;
}

static void read_message(Sink *sink, Event *event, const Fields *fields, uint64_t present)
{
    Trace *trace = sink->part->trace;
    if (G_UNLIKELY(event->kind >= EVENT_BLOCKED) && present & FIELD_BIT(MESSAGE)) {
        event->label = names_intern(&trace->words, value_of(sink, fields, FIELD_MESSAGE));
    } else if (present & FIELD_BIT(MESSAGE) && event->message == MESSAGE_OTHER) {
        event->message = word_cache_get(&sink->messages, fields->values[FIELD_MESSAGE], look_up_message, sink);
        if (event->message == MESSAGE_OTHER)
            event->label = intern_label(sink, value_of(sink, fields, FIELD_MESSAGE));
    }
    if (present & FIELD_BIT(PEER))
        event->peer = sink_peer(sink, event->kind, value_of(sink, fields, FIELD_PEER));
    if (present & FIELD_BIT(ORIGIN))
        event->origin = intern_process(sink, value_of(sink, fields, FIELD_ORIGIN));
    if (present & FIELD_BIT(ID))
        event->id = trace_intern_id(trace, value_of(sink, fields, FIELD_ID));
    if (event->origin == PEER_ALL)
        event->origin = NONE;
}

Text sink_wrapper_process(Sink *sink, const Envelope *envelope)
{
    if (!envelope || !envelope->pid.length || sink->rules->naming == NAMING_HOST)
        return envelope ? envelope->host : text_of("");
    GString *name = g_string_truncate(sink->name, 0);
    if (sink->rules->naming == NAMING_HOST_AND_PID) {
        join_add(&sink->joins, name, envelope->host.length ? envelope->host : sink->file_process);
        append(name, "/");
    }
    join_add(&sink->joins, name, envelope->program);
    append(name, "[");
    join_add(&sink->joins, name, envelope->pid);
    append(name, "]");
    return join_end(&sink->joins, text_in(name));
}

/* The process of a line that names none: its wrapper's, or else the file's. */
G_GNUC_NO_INLINE static uint32_t implied_process(Sink *sink, const Envelope *envelope)
{
    if (!envelope || !(envelope->host.length || envelope->pid.length))
        sink->batch->naming |= PROCESS_FROM_FILE;
    unsigned joins = sink->joins.count;
    Text name = sink_wrapper_process(sink, envelope);
    sink->joins.count = joins; /* that name does not last */
    uint32_t process = intern_process(sink, name.length ? name : sink->file_process);
    return process < PEER_ALL ? process : names_intern(&sink->part->trace->processes, sink->file_process);
}

inline uint32_t sink_process(Sink *sink, Text name, const Envelope *envelope)
{
    uint32_t process = name.length ? intern_process(sink, name) : NONE;
    return G_LIKELY(process < PEER_ALL) ? process : implied_process(sink, envelope);
}

bool sink_author(const Sink *sink, EventKind kind, const Fields *fields, const Envelope *envelope, Author *author)
{
    if (G_LIKELY(!(fields->present & AUTHOR_FIELDS || envelope || sink->prefix.length)) || kind > EVENT_LOSE)
        return false;
    *author = (Author){.parts[AUTHOR_PREFIX] = sink->prefix};
    if (envelope) {
        author->parts[AUTHOR_HOST] = envelope->host;
        author->parts[AUTHOR_PID] = envelope->pid;
    }
    size_t length = sink->prefix.length;
    for (Field field = FIELD_HOST; field <= FIELD_REQUEST_ID; field++) {
        Text value = fields_has(fields, field) ? value_of(sink, fields, field) : text_of("");
        if (value.length && !is_placeholder(value))
            author->parts[field - FIELD_HOST] = value;
        length += author->parts[field - FIELD_HOST].length;
    }
    return length;
}

static void read_names(Sink *sink, Event *event, const Fields *fields, uint64_t present, const Line *line)
{
    event->process = sink_process(sink, fields_get(fields, FIELD_PROCESS), line->envelope);
    Author author;
    if (sink_author(sink, event->kind, fields, line->envelope, &author))
        event->author = names_intern(&sink->part->trace->words, author_spell(&author, sink->name));
    if (G_UNLIKELY(sink->lock_id.length) && event->kind <= EVENT_LOSE)
        event->id = trace_intern_id(sink->part->trace, sink->lock_id);
    if (present & FIELD_BIT(VECTOR))
        event->vector = add_list(sink, true);
    if (event->kind == EVENT_QUEUE)
        event->queue = add_queue(sink, present & FIELD_BIT(QUEUE) ? value_of(sink, fields, FIELD_QUEUE) : text_of(""));
    if (present & OF_A_MESSAGE)
        read_message(sink, event, fields, present);
}

G_GNUC_NO_INLINE static bool reject_event_word(Sink *sink, const Fields *fields, const Line *line)
{
    Text word = value_of(sink, fields, FIELD_EVENT);
    if (name_says_entry(word))
        sink_may_be_entry(sink, line);
    return sink_bad_line(sink, line, "'%.*s' is not a kind of event", TEXT_ARGS(text_cut(word, QUOTED_BYTES)));
}

/* What a step is if its `ok` says that it failed; NONE if it is then no event. */
static uint32_t failed_step(uint32_t meaning)
{
    if (meaning == EVENT_REQUEST || meaning == EVENT_ENTER)
        return EVENT_ABORT;
    return meaning == EVENT_RENEW || meaning == EVENT_USE ? NONE : meaning;
}

static bool names_semaphore(Text lock)
{
    return text_contains(lock, "emaphore");
}

/* NONE if the events of this lock are not kept. */
G_GNUC_NO_INLINE static uint32_t add_lock(Sink *sink, Text name)
{
    name = plain_lock_name(name, sink->lock);
    sink->saw_semaphore |= names_semaphore(name);
    return sink_wants(sink, name) ? names_intern(&sink->part->trace->locks, name) : NONE;
}

/* Only a name that is new to the batch needs a closer look. */
inline uint32_t sink_lock(Sink *sink, Text name)
{
    uint32_t lock = name.length ? names_find(&sink->part->trace->locks, name) : 0;
    if (G_UNLIKELY(lock == NONE))
        return add_lock(sink, name);
    sink->batch->events++;
    return lock;
}

static inline bool read_lock(Sink *sink, Event *event, const Fields *fields, uint64_t present)
{
    const Names *locks = &sink->part->trace->locks;
    event->lock = sink_lock(sink, present & FIELD_BIT(LOCK) ? value_of(sink, fields, FIELD_LOCK) : text_of(""));
    if (event->lock == NONE)
        return false;
    if (G_UNLIKELY(sink->saw_semaphore) && event->kind == EVENT_ENTER && !event->max_holders &&
        names_semaphore(locks->texts[event->lock]))
        event->max_holders = CAPACITY_UNKNOWN;
    return true;
}

uint32_t sink_meaning(Sink *sink, const Fields *fields)
{
    Text event = fields_get(fields, FIELD_EVENT), message = fields_get(fields, FIELD_MESSAGE);
    uint32_t meaning =
        event.length && !text_has_digit(event) ? word_cache_get(&sink->kinds, event, look_up_kind, sink) : NONE;
    if ((meaning == EVENT_SEND || meaning == EVENT_RECEIVE) && message.length && !text_has_digit(message))
        meaning += EVENT_KINDS * word_cache_get(&sink->messages, message, look_up_message, sink);
    return meaning;
}

/* Most lines of a log may pass through here, so all but the rare paths are compiled as one function. */
__attribute__((flatten)) bool sink_emit(Sink *sink, const Fields *fields, const Line *line)
{
    if (!fields_has(fields, FIELD_EVENT))
        return sink_bad_line(sink, line, "it names no event");
    uint32_t meaning = word_cache_get(&sink->kinds, fields->values[FIELD_EVENT], look_up_kind, sink);
    if (meaning == NONE)
        return reject_event_word(sink, fields, line);
    bool failed = G_UNLIKELY(fields_has(fields, FIELD_OK)) && word_says_failure(value_of(sink, fields, FIELD_OK));
    if (failed)
        meaning = failed_step(meaning);
    if (meaning == NONE)
        return true;
    Event event = event_blank();
    event.kind = meaning % EVENT_KINDS;
    event.message = meaning / EVENT_KINDS;
    event.flags = (line->looks_cut ? FLAG_CUT : 0) | (failed && meaning == EVENT_EXIT ? FLAG_MAYBE : 0);
    event.location = sink_location(sink, line);
    uint64_t present = fields_in_use(fields->present, event.kind);
    if (present & FIELD_BIT(RUN))
        sink_select_run(sink, value_of(sink, fields, FIELD_RUN));
    if (!read_values(sink, &event, fields, &present, line)) {
        if (event.kind == EVENT_ENTER)
            sink_may_be_entry(sink, line);
        return false;
    }
    if (G_UNLIKELY(sink_awaits_entry(sink, event.kind)))
        append_text(sink->entry_line, line->text);
    sink->fields_given += fields_has(fields, FIELD_PROCESS) + fields_has(fields, FIELD_TIME);
    if (read_lock(sink, &event, fields, present)) {
        read_names(sink, &event, fields, present, line);
        sink_push(sink, &event);
    }
    return true;
}
