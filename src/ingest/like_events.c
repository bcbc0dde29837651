#include "ingest/like_events.h"

#include "ingest/like_model.h"
#include "input/text.h"

enum {
    GROUP_LINES = 128,
    GROUP_GROWTH = 12,
    MOST_REFUSED = 256, /* lines in a row, before the rest of the chunk is left to the reader */
};

/* It has no branch, since lines with a count and lines without one come in any order. */
static inline int64_t count_at(Text line, ValuePlace place)
{
    uint64_t word = word_at(line.data + place.start + place.length - WORD_BYTES), absent = !place.length;
    return (int64_t)((digits_to_number(last_digits(word, place.length | absent)) & (absent - 1)) |
                     (NO_VALUE & -absent));
}

/* A value with both a digit and a letter is no count and no kind of event, so it is read anew from each line. Any other
 * is trusted to stay what it is, which a part of a hash does not. */
static bool trusts_a_hash(ParseCache *cache, Text raw, Text text, const Fields *fields)
{
    for (SlotSet left = fields->present; left; left &= left - 1) {
        Text value = fields->values[slots_first(left)];
        bool has_letter = false;
        for (size_t i = 0; i < value.length; i++)
            has_letter |= g_ascii_isalpha(value.data[i]);
        if ((has_letter && text_has_digit(value)) || !(text_encloses(raw, value) || text_encloses(text, value)))
            continue;
        const char *start = wrapper_locate(raw, text, value);
        if (parse_cache_masks_letters(cache, raw, start ? (Text){start, value.length} : raw))
            return true;
    }
    return false;
}

/* A wrapper may need a letter in a host's name, and a hash may happen to have none. */
static bool wrapper_trusts_a_hash(ParseCache *cache, const Wrapper *wrapper, Text raw, Text text)
{
    return wrapper && wrapper_ignores(wrapper) < IGNORES_HEX &&
           parse_cache_masks_letters(cache, raw, (Text){raw.data, raw.length - text.length});
}

static uint32_t find_no_values(G_GNUC_UNUSED void *data, G_GNUC_UNUSED Text text, G_GNUC_UNUSED Fields *found)
{
    return 0;
}

/* The cache that has the line as it stands in the file, or NULL. */
static ParseCache *cache_of_line(Sink *sink, CachedParser parser, const Line *line)
{
    ParseCache *cache = *sink_parse_cache(sink, parser);
    Ignored ignored = cache ? parse_cache_has(cache, line->text) : IGNORES_NOTHING;
    const Wrapper *wrapper = sink->source->wrapper;
    if (!ignored || (wrapper && !wrapper_ignores(wrapper)))
        return NULL;
    if (!wrapper)
        return cache;
    Fields none = {0};
    ParseCache **wrapped = sink_parse_cache(sink, PARSER_OF_WRAPPED);
    parse_with_cache(wrapped, ignored, sink->like_events_line, &none, find_no_values, NULL);
    return *wrapped;
}

void like_events_keep(Sink *sink, CachedParser parser, const Fields *fields, const Line *line)
{
    if (line->offset != sink->like_events_missed || sink->saw_semaphore || sink->like_events_refused++ > MOST_REFUSED)
        return;
    ParseCache *cache = cache_of_line(sink, parser, line);
    if (!cache)
        return;
    Text raw = sink->like_events_line;
    g_autofree LikeModel *model = NULL;
    if (!parse_cache_find_note(cache, raw)) {
        size_t size = like_model_make(sink, fields, line, raw, &model);
        if (!size || trusts_a_hash(cache, raw, line->text, fields) ||
            wrapper_trusts_a_hash(cache, sink->source->wrapper, raw, line->text) ||
            !parse_cache_keep_note(cache, raw, model, size))
            return;
    }
    sink->like_events = cache;
    sink->like_events_refused = 0;
}

/* Some lines on their way to the trace. Each step below is a chain of lookups that wait for each other. So all the
 * lines take a step together, and the processor works on several at once. */
typedef struct LineGroup {
    Text text[GROUP_LINES];
    const LikeModel *like[GROUP_LINES];
    ParsedTime parsed[GROUP_LINES];

    uint8_t kind[GROUP_LINES], flags[GROUP_LINES], message[GROUP_LINES];
    uint32_t line[GROUP_LINES], offset[GROUP_LINES], lock[GROUP_LINES], process[GROUP_LINES], peer[GROUP_LINES],
        author[GROUP_LINES];
    int64_t time[GROUP_LINES], clock[GROUP_LINES], stamp[GROUP_LINES];

    char tail[GROUP_LINES][LONGEST_TAIL];
} LineGroup;

static inline Text value_at(const LineGroup *group, unsigned i, ValuePlace place)
{
    return (Text){place.start < IN_TAIL ? group->text[i].data + place.start : group->tail[i] + (place.start - IN_TAIL),
                  place.length};
}

/* Most pieces are short, and a call to memcpy would cost more than the copy. */
static inline void copy_piece(char *to, const char *from, size_t length)
{
    if (length > 2 * sizeof(Lanes)) {
        memcpy(to, from, length);
    } else if (length >= sizeof(Lanes)) {
        memcpy(to, from, sizeof(Lanes));
        memcpy(to + length - sizeof(Lanes), from + length - sizeof(Lanes), sizeof(Lanes));
    } else if (length >= WORD_BYTES) {
        memcpy(to, from, WORD_BYTES);
        memcpy(to + length - WORD_BYTES, from + length - WORD_BYTES, WORD_BYTES);
    } else if (length >= 4) {
        memcpy(to, from, 4);
        memcpy(to + length - 4, from + length - 4, 4);
    } else {
        to[0] = from[0];
        to[length / 2] = from[length / 2];
        to[length - 1] = from[length - 1];
    }
}

static inline void make_tail(char *tail, const LikeModel *like, Text line)
{
    copy_piece(tail, like_model_tail(like), like->tail_length);
    for (const TailCopy *copy = like->copies; copy < like->copies + like->copy_count; copy++)
        copy_piece(tail + copy->to, line.data + copy->from, copy->length);
}

/* This step and the next end the group before the first line that the reader must read. */
static unsigned find_models(Sink *sink, const LineBuffer *lines, LineGroup *group, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        group->text[i] = lines_peek(lines, i);
        group->offset[i] = (uint32_t)(lines->offset + (group->text[i].data - lines->buffer));
        group->like[i] = parse_cache_find_note(sink->like_events, group->text[i]);
        if (!group->like[i] || G_UNLIKELY(sink_awaits_entry(sink, group->like[i]->kind)))
            return i;
    }
    return count;
}

static void make_tails(LineGroup *group, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (group->like[i]->tail_length)
            make_tail(group->tail[i], group->like[i], group->text[i]);
}

static unsigned read_times(Sink *sink, LineGroup *group, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        const LikeModel *like = group->like[i];
        ValuePlace place = like->time.length ? like->time : like->wrapper_time;
        ParsedTime *time = &group->parsed[i];
        if (!place.length)
            *time = (ParsedTime){NO_VALUE};
        else if (!parse_whole_time(like->time.length ? sink->times : sink->common_times, value_at(group, i, place),
                                   time) ||
                 (time->ambiguous && !sink->batch->ambiguous_line))
            return i;
        else if (like->time.length && like->wrapper_time.length)
            sink_complete_time(sink, time, value_at(group, i, like->wrapper_time));
    }
    return count;
}

/* Returns the number of lines that are left, once those of the locks that are not wanted are taken out. */
static unsigned read_locks(Sink *sink, const LineBuffer *lines, LineGroup *group, unsigned count)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < count; i++) {
        group->lock[kept] = sink_lock(sink, value_at(group, i, group->like[i]->lock));
        group->line[kept] = lines->number + 1 + i;
        if (G_UNLIKELY(group->lock[kept] == NONE))
            continue;
        if (G_UNLIKELY(kept < i)) {
            group->text[kept] = group->text[i];
            group->offset[kept] = group->offset[i];
            group->like[kept] = group->like[i];
            memcpy(group->tail[kept], group->tail[i], group->like[i]->tail_length);
            group->parsed[kept] = group->parsed[i];
        }
        kept++;
    }
    return kept;
}

static void read_processes(Sink *sink, LineGroup *group, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        const LikeModel *like = group->like[i];
        group->process[i] = sink_process(sink, value_at(group, i, like->process), NULL);
        group->peer[i] = like->peer.length ? sink_peer(sink, like->kind, value_at(group, i, like->peer)) : NONE;
        group->author[i] =
            like->author.length ? names_intern(&sink->part->trace->words, value_at(group, i, like->author)) : NONE;
    }
}

/* A column in which no event has a value is left out, so that the trace does not make it. */
#define COLUMN_IF_FILLED(name, absent)                    \
    for (unsigned i = 0; i < count && !columns.name; i++) \
        columns.name = group->name[i] == (absent) ? NULL : group->name;

static void add_events(Sink *sink, const LineBuffer *lines, LineGroup *group, unsigned count)
{
    Trace *trace = sink->part->trace;
    unsigned counted = 0;
    for (unsigned i = 0; i < count; i++) {
        const LikeModel *like = group->like[i];
        ParsedTime time = group->parsed[i];
        group->kind[i] = like->kind;
        group->message[i] = like->message;
        group->time[i] = time.time;
        group->flags[i] = time.digits;
        counted |= like->clock.length | like->stamp.length;
        if (G_UNLIKELY(sink_must_complete(sink, time)))
            *array_push(sink->part->incomplete, IncompleteTime) =
                (IncompleteTime){trace->count + i, FIELD_TIME, time.gap, time.local};
    }
    for (unsigned i = 0; counted && i < count; i++) {
        group->clock[i] = count_at(group->text[i], group->like[i]->clock);
        group->stamp[i] = count_at(group->text[i], group->like[i]->stamp);
    }
    Trace columns = {count, count, group->kind, group->flags, group->process, group->line, group->offset};
    COLUMN_IF_FILLED(time, NO_VALUE)
    COLUMN_IF_FILLED(lock, 0)
    COLUMN_IF_FILLED(message, MESSAGE_OTHER)
    COLUMN_IF_FILLED(peer, NONE)
    COLUMN_IF_FILLED(author, NONE)
    if (counted) {
        COLUMN_IF_FILLED(clock, NO_VALUE)
        COLUMN_IF_FILLED(stamp, NO_VALUE)
    }
    trace_add_columns(trace, &columns, (Location){sink->batch->source, .offset = lines->offset});
}

/* True if every line of the group was read. */
G_GNUC_NO_INLINE __attribute__((flatten)) static bool read_group(Sink *sink, LineBuffer *lines, unsigned wanted)
{
    LineGroup group;
    unsigned found = find_models(sink, lines, &group, wanted);
    make_tails(&group, found);
    unsigned taken = read_times(sink, &group, found);
    if (!taken)
        return false;
    unsigned kept = read_locks(sink, lines, &group, taken);
    read_processes(sink, &group, kept);
    add_events(sink, lines, &group, kept);
    lines_pass(lines, taken);
    return taken == wanted;
}

inline void like_events_read(Sink *sink, LineBuffer *lines)
{
    /* trace_add_columns cannot take lines from both sides of a multiple of 4 GiB. */
    bool offsets_fit = lines->offset >> 32 == (lines->offset + lines->end) >> 32;
    /* A bad time ends a group, and wastes the lookups of the lines after it. So groups start small. */
    unsigned most = 1;
    while (sink->like_events && offsets_fit && lines_ready(lines) &&
           read_group(sink, lines, MIN(lines_ready(lines), most)))
        most = MIN(most * GROUP_GROWTH, GROUP_LINES);
    sink->like_events_missed = lines_ready(lines) ? lines->offset + lines->at : UINT64_MAX;
    if (lines_ready(lines))
        sink->like_events_line = lines_peek(lines, 0);
    sink->joins.count = 0;
}
