#include "ingest/like_events.h"

#include "input/text.h"

#define COMMON_FIELDS \
    (FIELD_BIT(PROCESS) | FIELD_BIT(LOCK) | FIELD_BIT(PEER) | FIELD_BIT(TIME) | FIELD_BIT(CLOCK) | FIELD_BIT(STAMP))

enum {
    WORD_BYTES = sizeof(uint64_t),
    GROUP_LINES = 128,
    GROUP_GROWTH = 12,
    MOST_REFUSED = 256, /* lines in a row, before the rest of the chunk is left to the reader */
};

/* The fields of one line, while their places are found. */
typedef struct PlaceSearch {
    const Fields *fields;
    uint64_t used;
    Text line;
    bool failed;
} PlaceSearch;

static ValuePlace place_of(PlaceSearch *search, Field field)
{
    if (!(search->used & SLOT_BIT(field)))
        return (ValuePlace){0};
    Text value = text_trim(search->fields->values[field]);
    search->failed |= !value.length || !text_encloses(search->line, value);
    return (ValuePlace){value.data - search->line.data, value.length};
}

/* A count is read as the end of a word, so it must have a word's worth of the line up to its end. */
static ValuePlace place_of_count(PlaceSearch *search, Field field)
{
    ValuePlace place = place_of(search, field);
    if (search->failed || !place.length)
        return (ValuePlace){WORD_BYTES, 0}; /* count_at reads the line's first word, and drops it */
    size_t end = place.start + place.length;
    uint64_t count;
    search->failed = place.length > WORD_BYTES || end < WORD_BYTES ||
                     !word_to_number(word_at(search->line.data + end - WORD_BYTES), place.length, &count);
    return place;
}

/* It has no branch, since lines with a count and lines without one come in any order. */
static inline int64_t count_at(Text line, ValuePlace place)
{
    uint64_t word = word_at(line.data + place.start + place.length - WORD_BYTES), absent = !place.length;
    return (int64_t)((digits_to_number(last_digits(word, place.length | absent)) & (absent - 1)) |
                     (NO_VALUE & -absent));
}

static void keep_event(ParseCache *cache, Sink *sink, uint32_t meaning, const Fields *fields, Text line)
{
    EventKind kind = meaning % EVENT_KINDS;
    MessageKind message = meaning / EVENT_KINDS;
    uint64_t in_meaning = FIELD_BIT(EVENT) | (message == MESSAGE_OTHER ? 0 : FIELD_BIT(MESSAGE));
    PlaceSearch search = {fields, fields_in_use(fields->present, kind) & ~in_meaning, line};
    if (search.used & (~COMMON_FIELDS | sink->renamed) || kind == EVENT_QUEUE)
        return;
    CachedEvent event = {kind,
                         message,
                         place_of(&search, FIELD_PROCESS),
                         place_of(&search, FIELD_LOCK),
                         place_of(&search, FIELD_PEER),
                         place_of(&search, FIELD_TIME),
                         place_of_count(&search, FIELD_CLOCK),
                         place_of_count(&search, FIELD_STAMP)};
    if (search.failed || !parse_cache_keep_event(cache, line, fields, event))
        return;
    sink->like_events = cache;
    sink->like_events_refused = 0;
}

void like_events_keep(Sink *sink, CachedParser parser, const Fields *fields, const Line *line)
{
    ParseCache *cache = *sink_parse_cache(sink, parser);
    if (!cache || line->offset != sink->like_events_missed || fields->present & (AUTHOR_FIELDS | FIELD_BIT(OK)) ||
        sink->prefix.length || sink->saw_semaphore || sink->like_events_refused++ > MOST_REFUSED)
        return;
    uint32_t meaning = sink_meaning(sink, fields);
    if (meaning != NONE)
        keep_event(cache, sink, meaning, fields, line->text);
}

/* Some lines on their way to the trace. Each step below is a chain of lookups that wait for each other. So all the
 * lines take a step together, and the processor works on several at once. */
typedef struct LineGroup {
    Text text[GROUP_LINES];
    const CachedEvent *like[GROUP_LINES];
    ParsedTime parsed[GROUP_LINES];

    uint8_t kind[GROUP_LINES], flags[GROUP_LINES], message[GROUP_LINES];
    uint32_t line[GROUP_LINES], offset[GROUP_LINES], lock[GROUP_LINES], process[GROUP_LINES], peer[GROUP_LINES];
    int64_t time[GROUP_LINES], clock[GROUP_LINES], stamp[GROUP_LINES];
} LineGroup;

static inline Text text_at(Text line, ValuePlace place)
{
    return (Text){line.data + place.start, place.length};
}

/* This step and the next end the group before the first line that the reader must read. */
static unsigned find_events(ParseCache *cache, const LineBuffer *lines, LineGroup *group, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        group->text[i] = lines_peek(lines, i);
        if (!(group->like[i] = parse_cache_find_event(cache, group->text[i])))
            return i;
    }
    return count;
}

static unsigned read_times(Sink *sink, LineGroup *group, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        ValuePlace place = group->like[i]->time;
        ParsedTime *time = &group->parsed[i];
        if (!place.length)
            *time = (ParsedTime){NO_VALUE};
        else if (!parse_whole_time(sink->times, text_at(group->text[i], place), time) ||
                 (time->ambiguous && !sink->batch->ambiguous_line))
            return i;
    }
    return count;
}

/* Returns the number of lines that are left, once those of the locks that are not wanted are taken out. */
static unsigned read_locks(Sink *sink, const LineBuffer *lines, LineGroup *group, unsigned count)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < count; i++) {
        sink_note_entry(sink, group->like[i]->kind, group->text[i]);
        group->lock[kept] = sink_lock(sink, text_at(group->text[i], group->like[i]->lock));
        group->line[kept] = lines->number + 1 + i;
        if (G_UNLIKELY(group->lock[kept] == NONE))
            continue;
        if (G_UNLIKELY(kept < i)) {
            group->text[kept] = group->text[i];
            group->like[kept] = group->like[i];
            group->parsed[kept] = group->parsed[i];
        }
        kept++;
    }
    return kept;
}

static void read_processes(Sink *sink, LineGroup *group, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        const CachedEvent *like = group->like[i];
        group->process[i] = sink_process(sink, text_at(group->text[i], like->process), NULL);
        group->peer[i] = like->peer.length ? sink_peer(sink, like->kind, text_at(group->text[i], like->peer)) : NONE;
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
        const CachedEvent *like = group->like[i];
        ParsedTime time = group->parsed[i];
        group->kind[i] = like->kind;
        group->message[i] = like->message;
        group->offset[i] = (uint32_t)(lines->offset + (group->text[i].data - lines->buffer));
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
    unsigned taken = read_times(sink, &group, find_events(sink->like_events, lines, &group, wanted));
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
}
