#include "trace/trace.h"

#include "base/lanes.h"

#include <inttypes.h>

const char *const event_kind_names[EVENT_KINDS] = {"request", "enter", "exit",       "abort",        "renew", "use",
                                                   "lose",    "send",  "receive",    "defer",        "queue", "start",
                                                   "stop",    "crash", "blocked-by", "deadlocked-by"};
const char *const message_kind_names[MESSAGE_KINDS] = {"",      "request", "reply", "release",
                                                       "token", "inquire", "yield", "failed"};

#define FIXED_COLUMNS(X) \
    X(uint8_t, kind, 0) X(uint8_t, flags, 0) X(uint32_t, process, 0) X(uint32_t, line, 0) X(uint32_t, offset, 0)

/* An id such as m17 is packed: the high half is the word "m", and the low half is 17 plus one, or 0 for no number. */
enum {
    ID_DIGITS = 9,
    ID_SHIFT = 32
};

Trace *trace_new(void)
{
    Trace *trace = g_new0(Trace, 1);
    trace->spans = g_array_new(FALSE, TRUE, sizeof(SourceSpan));
    trace->lists = g_array_new(FALSE, TRUE, sizeof(ListItem));
    trace_rewind(trace);
    return trace;
}

void trace_rewind(Trace *trace)
{
#define X(type, name, absent) g_clear_pointer(&trace->name, g_free);
    TRACE_OPTIONAL_COLUMNS(X)
#undef X
    names_forget(&trace->processes);
    names_forget(&trace->locks);
    names_forget(&trace->words);
    names_intern(&trace->locks, text_of(""));
    g_array_set_size(trace->spans, 0);
    g_array_set_size(trace->lists, 0);
    g_clear_pointer(&trace->name_ranks, g_free);
    memset(trace->kind_count, 0, sizeof trace->kind_count);
    trace->count = 0;
}

void trace_free(Trace *trace)
{
    if (!trace)
        return;
    trace_rewind(trace);
#define X(type, name, absent) g_free(trace->name);
    FIXED_COLUMNS(X)
#undef X
    names_clear(&trace->processes);
    names_clear(&trace->locks);
    names_clear(&trace->words);
    g_array_unref(trace->spans);
    g_array_unref(trace->lists);
    g_free(trace);
}

G_GNUC_NO_INLINE void trace_reserve(Trace *trace, uint32_t count)
{
    if (count <= trace->capacity)
        return;
    trace->capacity = (uint32_t)CLAMP(2 * (uint64_t)trace->capacity, MAX(count, 64), UINT32_MAX);
#define X(type, name, absent) trace->name = column_resize(trace->name, trace->capacity, sizeof(type));
    FIXED_COLUMNS(X)
#undef X
#define X(type, name, absent) \
    if (trace->name)          \
        trace->name = column_resize(trace->name, trace->capacity, sizeof(type));
    TRACE_OPTIONAL_COLUMNS(X)
#undef X
}

/* blank_time(trace, from, to) and so on: makes the column if need be, and marks that stretch of it absent. */
#define X(type, name, absent)                                                           \
    G_GNUC_NO_INLINE static void blank_##name(Trace *trace, uint32_t from, uint32_t to) \
    {                                                                                   \
        if (!trace->name) {                                                             \
            trace->name = column_new(type, trace->capacity);                            \
            from = 0;                                                                   \
        }                                                                               \
        for (type *column = trace->name; from < to; from++)                             \
            column[from] = (absent);                                                    \
    }
TRACE_OPTIONAL_COLUMNS(X)
#undef X

G_GNUC_NO_INLINE static const SourceSpan *add_span(Trace *trace, Location location)
{
    SourceSpan *span = array_push(trace->spans, SourceSpan);
    *span = (SourceSpan){trace->count, location.source, location.offset & ~(uint64_t)UINT32_MAX};
    return span;
}

static inline uint32_t offset_in_span(Trace *trace, Location location)
{
    const SourceSpan *span = trace->spans->len ? &g_array_index(trace->spans, SourceSpan, trace->spans->len - 1) : NULL;
    if (G_UNLIKELY(!span || span->source != location.source || location.offset - span->base > UINT32_MAX))
        span = add_span(trace, location);
    return (uint32_t)(location.offset - span->base);
}

#define RARE_BYTES offsetof(Event, kind)
#define IS_RARE(name) (offsetof(Event, name) < RARE_BYTES)

/* Sets the event's value in a column, which is made when it first gets one. */
#define SET_COLUMN(name, absent)                      \
    if (trace->name) {                                \
        trace->name[at] = event->name;                \
    } else if (G_UNLIKELY(event->name != (absent))) { \
        blank_##name(trace, at, at);                  \
        trace->name[at] = event->name;                \
    }

static inline bool needs_rare_columns(const Trace *trace, const Event *event)
{
    const Event blank = event_blank();
    Lanes differences = {0};
    for (size_t at = 0; at < RARE_BYTES; at += sizeof(Lanes))
        differences |= lanes_at((const char *)event + at) ^ lanes_at((const char *)&blank + at);
#define X(type, name, absent) | (IS_RARE(name) ? (uintptr_t)trace->name : 0)
    return lanes_any(differences) TRACE_OPTIONAL_COLUMNS(X);
#undef X
}
G_STATIC_ASSERT(RARE_BYTES % sizeof(Lanes) == 0);

G_GNUC_NO_INLINE static void set_rare_columns(Trace *trace, uint32_t at, const Event *event)
{
#define X(type, name, absent)    \
    if (IS_RARE(name)) {         \
        SET_COLUMN(name, absent) \
    }
    TRACE_OPTIONAL_COLUMNS(X)
#undef X
}

void trace_add(Trace *trace, const Event *event)
{
    uint32_t at = trace->count;
    if (G_UNLIKELY(at == trace->capacity))
        trace_reserve(trace, at + 1);
    trace->offset[at] = offset_in_span(trace, event->location);
    trace->line[at] = event->location.line;
    trace->process[at] = event->process;
    trace->kind[at] = event->kind;
    trace->flags[at] = event->flags;
#define X(type, name, absent)    \
    if (!IS_RARE(name)) {        \
        SET_COLUMN(name, absent) \
    }
    TRACE_OPTIONAL_COLUMNS(X)
#undef X
    if (G_UNLIKELY(needs_rare_columns(trace, event)))
        set_rare_columns(trace, at, event);
    trace->kind_count[event->kind]++;
    trace->count = at + 1;
}

uint32_t trace_add_list(Trace *trace, const ListItem *items, uint32_t length)
{
    uint32_t list = trace->lists->len;
    *array_push(trace->lists, ListItem) = (ListItem){NONE, length};
    g_array_append_vals(trace->lists, items, length);
    return list;
}

List trace_list(const Trace *trace, uint32_t list)
{
    if (list == NONE)
        return (List){0};
    const ListItem *header = &g_array_index(trace->lists, ListItem, list);
    return (List){header + 1, (uint32_t)header->count};
}

uint64_t trace_intern_id(Trace *trace, Text id)
{
    size_t stem = id.length;
    while (stem && id.length - stem < ID_DIGITS && g_ascii_isdigit(id.data[stem - 1]))
        stem--;
    while (stem + 1 < id.length && id.data[stem] == '0')
        stem++;
    uint64_t number = 0;
    for (size_t i = stem; i < id.length; i++)
        number = number * 10 + (uint64_t)(id.data[i] - '0');
    return (uint64_t)names_intern(&trace->words, (Text){id.data, stem}) << ID_SHIFT | (number + (stem < id.length));
}

void trace_append_id(const Trace *trace, uint64_t id, GString *out)
{
    g_string_append(out, names_get(&trace->words, id >> ID_SHIFT));
    if ((uint32_t)id)
        g_string_append_printf(out, "%" PRIu32, (uint32_t)id - 1);
}

static void rename_column(uint32_t *column, uint32_t from, uint32_t to, const uint32_t *map)
{
    for (; column && from < to; from++)
        if (column[from] < PEER_ALL)
            column[from] = map[column[from]];
}

static void shift_column(uint32_t *column, uint32_t from, uint32_t to, uint32_t shift)
{
    for (; column && from < to; from++)
        if (column[from] != NONE)
            column[from] += shift;
}

/* Turns the part's ids into the trace's, in the events that were copied from it. */
static void adopt_names(Trace *trace, const Trace *part, uint32_t from, uint32_t to)
{
    g_autofree uint32_t *processes = names_merge(&trace->processes, &part->processes);
    g_autofree uint32_t *locks = names_merge(&trace->locks, &part->locks);
    g_autofree uint32_t *words = names_merge(&trace->words, &part->words);
    rename_column(trace->process, from, to, processes);
    rename_column(trace->peer, from, to, processes);
    rename_column(trace->origin, from, to, processes);
    rename_column(trace->lock, from, to, locks);
    rename_column(trace->label, from, to, words);
    rename_column(trace->author, from, to, words);
    for (uint32_t e = from; trace->id && e < to; e++)
        if (trace->id[e] != NO_ID)
            trace->id[e] = (uint64_t)words[trace->id[e] >> ID_SHIFT] << ID_SHIFT | (uint32_t)trace->id[e];

    uint32_t first_list = trace->lists->len;
    shift_column(trace->vector, from, to, first_list);
    shift_column(trace->queue, from, to, first_list);
    g_array_append_vals(trace->lists, part->lists->data, part->lists->len);
    for (uint32_t i = first_list; i < trace->lists->len; i++)
        rename_column(&g_array_index(trace->lists, ListItem, i).process, 0, 1, processes);
}

static void map_processes(Trace *trace, const uint32_t *map)
{
    rename_column(trace->process, 0, trace->count, map);
    rename_column(trace->peer, 0, trace->count, map);
    rename_column(trace->origin, 0, trace->count, map);
    for (uint32_t i = 0; i < trace->lists->len; i++)
        rename_column(&g_array_index(trace->lists, ListItem, i).process, 0, 1, map);
}

static void mark_used(const uint32_t *column, uint32_t count, bool *used)
{
    for (uint32_t i = 0; column && i < count; i++)
        if (column[i] < PEER_ALL)
            used[column[i]] = true;
}

void trace_rename_processes(Trace *trace, const uint32_t *to)
{
    if (to)
        map_processes(trace, to);
    Names old = trace->processes;
    g_autofree bool *used = g_new0(bool, old.count);
    mark_used(trace->process, trace->count, used);
    mark_used(trace->peer, trace->count, used);
    mark_used(trace->origin, trace->count, used);
    for (uint32_t i = 0; i < trace->lists->len; i++)
        mark_used(&g_array_index(trace->lists, ListItem, i).process, 1, used);
    trace->processes = (Names){0};
    g_autofree uint32_t *kept = indexes_new(old.count);
    for (uint32_t process = 0; process < old.count; process++)
        if (used[process])
            kept[process] = names_intern(&trace->processes, old.texts[process]);
    map_processes(trace, kept);
    names_clear(&old);
}

/* Copies the part's columns to the end of the trace's, which does not count them yet. */
static void copy_columns(Trace *trace, const Trace *part)
{
    uint32_t from = trace->count, to = from + part->count;
    trace_reserve(trace, to);
#define X(type, name, absent)        \
    if (!trace->name != !part->name) \
        blank_##name(trace, from, part->name ? from : to);
    TRACE_OPTIONAL_COLUMNS(X)
#undef X
#define X(type, name, absent) \
    if (part->name)           \
        memcpy(trace->name + from, part->name, part->count * sizeof(type));
    FIXED_COLUMNS(X)
    TRACE_OPTIONAL_COLUMNS(X)
#undef X
}

void trace_add_columns(Trace *trace, const Trace *columns, Location near)
{
    if (!columns->count)
        return;
    copy_columns(trace, columns);
    offset_in_span(trace, near);
    for (uint32_t event = 0; event < columns->count; event++)
        trace->kind_count[columns->kind[event]]++;
    trace->count += columns->count;
}

void trace_append(Trace *trace, const Trace *part)
{
    if (!part->count)
        return;
    g_assert(trace != part);
    uint32_t from = trace->count, to = from + part->count;
    copy_columns(trace, part);
    adopt_names(trace, part, from, to);

    for (guint i = 0; i < part->spans->len; i++) {
        SourceSpan span = g_array_index(part->spans, SourceSpan, i);
        const SourceSpan *last = from ? &g_array_index(trace->spans, SourceSpan, trace->spans->len - 1) : NULL;
        span.first += from;
        if (!last || last->source != span.source || last->base != span.base)
            g_array_append_val(trace->spans, span);
    }
    for (int kind = 0; kind < EVENT_KINDS; kind++)
        trace->kind_count[kind] += part->kind_count[kind];
    trace->count = to;
}

bool trace_time_falls(const Trace *trace, uint32_t from, uint32_t to)
{
    for (uint32_t event = from + 1; trace->time && event < to; event++)
        if (trace->time[event] < trace->time[event - 1])
            return true;
    return false;
}

Location trace_location(const Trace *trace, uint32_t event)
{
    g_assert(event < trace->count);
    const SourceSpan *spans = &g_array_index(trace->spans, SourceSpan, 0);
    uint32_t low = 0, high = trace->spans->len;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(spans[middle].first <= event ? &low : &high) = middle;
    }
    return (Location){spans[low].source, trace->line[event], spans[low].base + trace->offset[event]};
}

Event trace_event(const Trace *trace, uint32_t event)
{
    Event result = {.kind = trace->kind[event],
                    .flags = trace->flags[event],
                    .process = trace->process[event],
                    .location = trace_location(trace, event)};
#define X(type, name, absent) result.name = trace_##name(trace, event);
    TRACE_OPTIONAL_COLUMNS(X)
#undef X
    return result;
}

const char *trace_message_name(const Trace *trace, uint32_t event)
{
    uint32_t label = trace_label(trace, event);
    return label == NONE ? message_kind_names[trace_message(trace, event)] : names_get(&trace->words, label);
}
