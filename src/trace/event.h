/* One event, as readers hand it to a trace. docs/events.md says what each field means. */
#pragma once

#include "base/base.h"

typedef enum EventKind {
    EVENT_REQUEST,
    EVENT_ENTER,
    EVENT_EXIT,
    EVENT_ABORT,
    EVENT_RENEW,
    EVENT_USE,
    EVENT_LOSE,
    EVENT_SEND,
    EVENT_RECEIVE,
    EVENT_DEFER,
    EVENT_QUEUE,
    EVENT_START,
    EVENT_STOP,
    EVENT_CRASH,
    /* Both say that `peer`, which may be NONE, blocks the process. The label says what the process waits for or runs.
     */
    EVENT_BLOCKED,
    EVENT_DEADLOCKED, /* one side of a deadlock that the log states; the sides are adjacent, and share an id */
    EVENT_KINDS,
} EventKind;

/* A start, stop or crash ends all that the process held or waited for. */
static inline bool kind_ends_process(unsigned kind)
{
    return kind >= EVENT_START && kind <= EVENT_CRASH;
}

typedef enum MessageKind {
    MESSAGE_OTHER, /* an application message, whose word is the event's label; also any event that is no message */
    MESSAGE_REQUEST,
    MESSAGE_REPLY,
    MESSAGE_RELEASE,
    MESSAGE_TOKEN,
    MESSAGE_INQUIRE,
    MESSAGE_YIELD,
    MESSAGE_FAILED,
    MESSAGE_KINDS,
} MessageKind;

extern const char *const event_kind_names[EVENT_KINDS];
extern const char *const message_kind_names[MESSAGE_KINDS];

enum {
    FLAG_DIGITS = 0x0f, /* mask: the decimals of a second that the time was written with */
    FLAG_SHARED = 0x10,
    FLAG_MAYBE = 0x20,
    FLAG_FENCE = 0x40, /* the fence is present: every 64-bit value is a valid one */
    FLAG_CUT = 0x80,   /* its line looks cut short, so its last value may be only the start of one */
};

#define PEER_ALL (NONE - 1)   /* a broadcast */
#define CAPACITY_UNKNOWN NONE /* the lock is a semaphore, and its lines do not say how many holders it admits */
#define NO_ID UINT64_MAX

/* Where an event's line is. */
typedef struct Location {
    uint32_t source; /* index into the log's sources */
    uint32_t line;   /* from 1 */
    uint64_t offset; /* whatever the log's LineReader needs to find the text again */
} Location;

/* Names are ids in the tables of the trace that the event is added to. Start from event_blank. */
typedef struct Event {
    /* Most logs have none of these, so trace_add tests them together. */
    uint32_t origin;                       /* a process or NONE */
    uint32_t label;                        /* a word or NONE */
    uint32_t author;                       /* from author_spell, or NONE */
    uint32_t vector;                       /* from trace_add_list, or NONE */
    uint32_t queue;                        /* likewise */
    uint32_t max_holders;                  /* the `capacity` field, or 0 */
    uint64_t id;                           /* from trace_intern_id, or NO_ID */
    int64_t earliest, until, lease, fence; /* or NO_VALUE */

    uint8_t kind;    /* EventKind */
    uint8_t message; /* MessageKind */
    uint8_t flags;
    uint32_t process;
    uint32_t lock;              /* 0 if the line names none */
    uint32_t peer;              /* a process, PEER_ALL or NONE */
    int64_t time, clock, stamp; /* or NO_VALUE */
    Location location;
} Event;

static inline Event event_blank(void)
{
    return (Event){.peer = NONE,
                   .origin = NONE,
                   .label = NONE,
                   .author = NONE,
                   .vector = NONE,
                   .queue = NONE,
                   .id = NO_ID,
                   .time = NO_VALUE,
                   .earliest = NO_VALUE,
                   .until = NO_VALUE,
                   .lease = NO_VALUE,
                   .clock = NO_VALUE,
                   .stamp = NO_VALUE,
                   .fence = NO_VALUE};
}
