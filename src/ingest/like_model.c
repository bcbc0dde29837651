#include "ingest/like_model.h"

#include "input/text.h"

#define COMMON_FIELDS \
    (FIELD_BIT(PROCESS) | FIELD_BIT(LOCK) | FIELD_BIT(PEER) | FIELD_BIT(TIME) | FIELD_BIT(CLOCK) | FIELD_BIT(STAMP))

typedef struct ModelMaker {
    Sink *sink;
    const Fields *fields;
    uint64_t used; /* the fields that the event has a use for */
    const Line *line;
    Text raw;
    TailCopy copies[MOST_TAIL_COPIES];
    char tail[LONGEST_TAIL];
    size_t copy_count, tail_length;
    bool failed;
} ModelMaker;

static bool is_from_line(const ModelMaker *maker, Text value)
{
    return text_encloses(maker->raw, value) || text_encloses(maker->line->text, value);
}

static ValuePlace place_in_line(ModelMaker *maker, Text value)
{
    const char *start = wrapper_locate(maker->raw, maker->line->text, value);
    maker->failed |= !start;
    return (ValuePlace){start ? start - maker->raw.data : 0, value.length};
}

static bool is_joined(const Joins *joins, Text value)
{
    for (unsigned i = 0; i < joins->count; i++)
        if (joins->pieces[i].value == value.data)
            return true;
    return false;
}

/* Notes which bytes of a value, which is at `to` in the tail, come from the line. All others are constants. A piece can
 * only be made of those that were recorded `before` it. */
static void add_copies(ModelMaker *maker, Text value, size_t to, unsigned before)
{
    if (!value.length)
        return;
    if (is_from_line(maker, value)) {
        maker->failed |= maker->copy_count == MOST_TAIL_COPIES;
        if (!maker->failed)
            maker->copies[maker->copy_count++] =
                (TailCopy){to - IN_TAIL, place_in_line(maker, value).start, value.length};
        return;
    }
    const JoinedPiece *pieces = maker->sink->joins.pieces;
    for (unsigned i = 0; i < before; i++)
        if (pieces[i].value == value.data)
            add_copies(maker, pieces[i].from, to + pieces[i].at, i);
}

/* The caller adds the copies. */
static ValuePlace place_in_tail(ModelMaker *maker, Text value)
{
    maker->failed |= value.length > LONGEST_TAIL - maker->tail_length;
    if (maker->failed)
        return (ValuePlace){0};
    ValuePlace place = {IN_TAIL + maker->tail_length, value.length};
    memcpy(maker->tail + maker->tail_length, value.data, value.length);
    maker->tail_length += value.length;
    return place;
}

/* The spaces around a value are left out. */
static ValuePlace place_of(ModelMaker *maker, Text value)
{
    if (!value.length)
        return (ValuePlace){0};
    Text trimmed = text_trim(value);
    maker->failed |= !trimmed.length;
    if (is_from_line(maker, value))
        return place_in_line(maker, trimmed);
    ValuePlace place = place_in_tail(maker, value);
    add_copies(maker, value, place.start, maker->sink->joins.count);
    return (ValuePlace){place.start + (trimmed.data - value.data), trimmed.length};
}

static Text used_value(const ModelMaker *maker, Field field)
{
    return maker->used & SLOT_BIT(field) ? maker->fields->values[field] : text_of("");
}

/* A count is read as the end of a word, so it must be in the line, with a word's worth of that up to its end. */
static ValuePlace place_of_count(ModelMaker *maker, Field field)
{
    Text value = text_trim(used_value(maker, field));
    ValuePlace place = place_of(maker, used_value(maker, field));
    if (!place.length)
        return (ValuePlace){WORD_BYTES, 0}; /* the line's first word is read, and dropped */
    for (size_t i = 0; i < value.length; i++)
        maker->failed |= !g_ascii_isdigit(value.data[i]);
    maker->failed |= place.length > WORD_BYTES || place.start + place.length < WORD_BYTES || place.start >= IN_TAIL;
    return place;
}

/* If the name is a placeholder, sink_process needs the wrapper's values. */
static ValuePlace place_of_process(ModelMaker *maker)
{
    const Envelope *envelope = maker->line->envelope;
    Text name = used_value(maker, FIELD_PROCESS);
    name = name.length ? name : sink_wrapper_process(maker->sink, envelope);
    maker->failed |= envelope && (text_is(text_trim(name), "-") || text_is(text_trim(name), "*"));
    maker->failed |= maker->sink->joins.count > MOST_JOINED_PIECES;
    return maker->failed ? (ValuePlace){0} : place_of(maker, name);
}

static ValuePlace place_of_author(ModelMaker *maker, EventKind kind)
{
    Author author;
    if (!sink_author(maker->sink, kind, maker->fields, maker->line->envelope, &author))
        return (ValuePlace){0};
    g_autoptr(GString) word = g_string_new(NULL);
    ValuePlace place = place_in_tail(maker, author_spell(&author, word));
    Author spelled = author_from_word(word->str);
    for (AuthorPart part = 0; part < AUTHOR_PARTS; part++) {
        /* A joined part that was trimmed would be taken for a constant. */
        Text given = part < AUTHOR_PREFIX ? fields_get(maker->fields, FIELD_HOST + part) : text_of("");
        maker->failed |= spelled.parts[part].length != author.parts[part].length ||
                         (!is_from_line(maker, given) && text_trim(given).length != given.length);
        add_copies(maker, author.parts[part], place.start + (spelled.parts[part].data - word->str),
                   maker->sink->joins.count);
    }
    return place;
}

static size_t finish_model(const ModelMaker *maker, const LikeModel *head, LikeModel **made)
{
    size_t copies = maker->copy_count * sizeof(TailCopy), size = sizeof *head + copies + maker->tail_length;
    LikeModel *model = *made = g_malloc(size);
    *model = *head;
    model->copy_count = maker->copy_count;
    model->tail_length = maker->tail_length;
    memcpy(model->copies, maker->copies, copies);
    memcpy((char *)like_model_tail(model), maker->tail, maker->tail_length);
    return size;
}

size_t like_model_make(Sink *sink, const Fields *fields, const Line *line, Text raw, LikeModel **made)
{
    uint32_t meaning = sink_meaning(sink, fields);
    if (meaning == NONE || fields_has(fields, FIELD_OK) || sink->prefix.length ||
        sink->joins.count > MOST_JOINED_PIECES || is_joined(&sink->joins, fields->values[FIELD_EVENT]) ||
        is_joined(&sink->joins, fields_get(fields, FIELD_MESSAGE)) ||
        !wrapper_locate(raw, line->text, (Text){line->text.data, 0}))
        return 0;
    LikeModel head = {meaning % EVENT_KINDS, meaning / EVENT_KINDS};
    uint64_t in_meaning = FIELD_BIT(EVENT) | (head.message == MESSAGE_OTHER ? 0 : FIELD_BIT(MESSAGE));
    ModelMaker maker = {sink, fields, fields_in_use(fields->present, head.kind) & ~in_meaning, line, raw};
    if (maker.used & ~COMMON_FIELDS || (maker.used | (fields->present & AUTHOR_FIELDS)) & sink->renamed ||
        head.kind == EVENT_QUEUE)
        return 0;
    Text wrapper_time = line->envelope ? line->envelope->time : text_of("");
    maker.failed = wrapper_time.length && !is_from_line(&maker, wrapper_time);
    head.wrapper_time = place_of(&maker, wrapper_time);
    head.time = place_of(&maker, used_value(&maker, FIELD_TIME));
    head.lock = place_of(&maker, used_value(&maker, FIELD_LOCK));
    head.peer = place_of(&maker, used_value(&maker, FIELD_PEER));
    head.clock = place_of_count(&maker, FIELD_CLOCK);
    head.stamp = place_of_count(&maker, FIELD_STAMP);
    head.author = place_of_author(&maker, head.kind);
    head.process = place_of_process(&maker);
    return maker.failed ? 0 : finish_model(&maker, &head, made);
}
