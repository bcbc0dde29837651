/* The events of one run, as columns. An event is its index: files one after another, or merged by time where a
 * process's lines need it. Either way a file's events are in line order, and a process's in their own. */
#pragma once

#include "base/names.h"
#include "trace/event.h"

/* Columns that exist only once some event fills them: type, name, and the value where it is absent. */
#define TRACE_OPTIONAL_COLUMNS(X)      \
    X(int64_t, time, NO_VALUE)         \
    X(uint32_t, lock, 0)               \
    X(uint8_t, message, MESSAGE_OTHER) \
    X(uint32_t, peer, NONE)            \
    X(uint32_t, origin, NONE)          \
    X(uint32_t, label, NONE)           \
    X(uint32_t, vector, NONE)          \
    X(uint32_t, queue, NONE)           \
    X(uint64_t, id, NO_ID)             \
    X(int64_t, earliest, NO_VALUE)     \
    X(int64_t, until, NO_VALUE)        \
    X(int64_t, lease, NO_VALUE)        \
    X(int64_t, clock, NO_VALUE)        \
    X(int64_t, stamp, NO_VALUE)        \
    X(int64_t, fence, NO_VALUE)        \
    X(uint32_t, max_holders, 0)        \
    X(uint32_t, author, NONE)

/* A place in a logged queue (count unused), or a component of a logged vector clock. */
typedef struct ListItem {
    uint32_t process; /* NONE in a plain list until trace_finish places it, and after if it has no place */
    int64_t count;
} ListItem;

typedef struct List {
    const ListItem *items;
    uint32_t length;
} List;

/* A stretch of events from one source, whose offsets are kept relative to `base`. */
typedef struct SourceSpan {
    uint32_t first;
    uint32_t source;
    uint64_t base;
} SourceSpan;

typedef struct Trace {
    uint32_t count;
    uint32_t capacity;

    uint8_t *kind;
    uint8_t *flags;
    uint32_t *process;
    uint32_t *line;
    uint32_t *offset;
#define X(type, name, absent) type *name;
    TRACE_OPTIONAL_COLUMNS(X)
#undef X

    Names processes; /* those named only as a peer too */
    Names locks;     /* 0 is the lock of lines that name none, "" unless trace_finish finds that there is only one */
    Names words;     /* labels, authors, and the stems of ids */
    GArray *spans;   /* SourceSpan */
    GArray *lists;   /* ListItem: each list is a header whose count is its length, then its items */

    uint32_t kind_count[EVENT_KINDS];
    uint32_t locks_in_use; /* set by trace_finish: the count of `locks`, less the unnamed one if nothing uses it */
    uint32_t *name_ranks;  /* use trace_name_ranks */
} Trace;

Trace *trace_new(void);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

void trace_add(Trace *trace, const Event *event);
/* Adds several events that use the trace's own names. Only their count and columns are read. `offset` has the low
 * 32 bits of their offsets; the other bits, and the source, are those of `near`. */
void trace_add_columns(Trace *trace, const Trace *columns, Location near);
/* Makes room for this many events in all. */
void trace_reserve(Trace *trace, uint32_t count);
uint32_t trace_add_list(Trace *trace, const ListItem *items, uint32_t length);
/* Ids such as m1, m2… are kept as one interned stem and a number. */
uint64_t trace_intern_id(Trace *trace, Text id);
/* Appends all of `part`, which has its own name tables. Each thread fills a part, and they are appended in order. */
void trace_append(Trace *trace, const Trace *part);
/* Forgets the events and the names, to fill the trace again in the same memory. */
void trace_rewind(Trace *trace);
/* Gives each process's events to `to[process]`, if `to` is not NULL, and forgets the names that nothing uses. */
void trace_rename_processes(Trace *trace, const uint32_t *to);
/* Call after the last event, and again after processes are renamed. */
void trace_finish(Trace *trace);
/* By process: its place when names are sorted, with numbers compared as numbers. The trace must be finished. */
const uint32_t *trace_name_ranks(const Trace *trace);

/* trace_time(trace, event), trace_lock, trace_peer and so on. */
#define X(type, name, absent)                                           \
    static inline type trace_##name(const Trace *trace, uint32_t event) \
    {                                                                   \
        return trace->name ? trace->name[event] : (absent);             \
    }
TRACE_OPTIONAL_COLUMNS(X)
#undef X

Event trace_event(const Trace *trace, uint32_t event);
/* Whether, among these events, a time is below the one before it. A missing time is below any. */
bool trace_time_falls(const Trace *trace, uint32_t from, uint32_t to);
Location trace_location(const Trace *trace, uint32_t event);
/* The items of trace_vector or trace_queue; empty for NONE. */
List trace_list(const Trace *trace, uint32_t list);
void trace_append_id(const Trace *trace, uint64_t id, GString *out);
/* "request", "token"… or an application message's own word, which may be "". */
const char *trace_message_name(const Trace *trace, uint32_t event);

static inline const char *trace_process_name(const Trace *trace, uint32_t event)
{
    return names_get(&trace->processes, trace->process[event]);
}

static inline const char *trace_lock_name(const Trace *trace, uint32_t event)
{
    return names_get(&trace->locks, trace_lock(trace, event));
}

static inline unsigned trace_digits(const Trace *trace, uint32_t event)
{
    return trace->flags[event] & FLAG_DIGITS;
}

static inline uint32_t trace_span_end(const Trace *trace, unsigned span)
{
    return span + 1 < trace->spans->len ? g_array_index(trace->spans, SourceSpan, span + 1).first : trace->count;
}
