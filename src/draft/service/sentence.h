/* Reads one English sentence about a lock, wherever it stands on a line, and gives the pattern for all lines like it.
 *
 *     10:00:03 INFO [web-2] Acquired billing lock for order 17 after waiting 2s
 *                           Acquired <kind>  lock for <label> <name>                 ACT_ENTER
 *
 * The first clause says what happened. A later one can only change a refusal into a wait, and the like. */
#pragma once

#include "draft/service/tokens.h"

typedef enum Act {
    ACT_NONE,     /* the line is not about a lock */
    ACT_NOTE,     /* it is, but changes no hold: "failed to renew the lock" */
    ACT_DISOWNED, /* the holder learns that it went on without the lock */
    ACT_LOSE,
    ACT_REFUSAL,
    ACT_WAIT,
    ACT_TRY, /* it may end with no further line */
    ACT_RENEW,
    ACT_EXIT,
    ACT_ENTER,
} Act;

/* The groups that a sentence's pattern may have. */
typedef enum Blank {
    BLANK_KIND,
    BLANK_LABEL,
    BLANK_NAME,
    BLANK_PART,   /* the 2 of "for tenant 1 shard 2" */
    BLANK_ACTOR,  /* "by worker-3" */
    BLANK_PLACE,  /* "on node-3", which may be the holder or the lock */
    BLANK_RIVAL,  /* "held by worker-3" */
    BLANK_DETAIL, /* the first later value, as in "lock acquired, charging order 17" */
    BLANKS,
} Blank;

extern const char *const blank_names[BLANKS];

typedef struct Sentence {
    Act act;
    size_t start;    /* in the line */
    unsigned weight; /* of two patterns that match a line, the heavier says more of it */
    bool shared;     /* a read lock */
    bool loose;      /* a lock within one process: two may rightly be inside */
    bool semaphore;
    bool of_a_host;    /* a mutex, or a lock on a file */
    bool of_all_hosts; /* a lease, or a "distributed" lock */
    bool leads;        /* the lock is the role of leader */
    bool past;         /* "released", which is printed a moment after the release */
    bool nounless;     /* "locked 17", which is also said of accounts and screens */
    bool tells_state;  /* "the lock is taken", which may tell of another's hold */
    bool gives_way;    /* "the lock is taken, skipping" */
    bool says_holding; /* of a note: it says that its process has the lock, as "holding the lock" does */
    bool of_one_lock;  /* the "global" or "leader" lock, whatever name follows */
    Text name_key;     /* the key in "Acquired lock {Key}", or empty */
} Sentence;

/* Replaces the text of `pattern`. */
Sentence sentence_read(Text line, GString *pattern);
/* The part of the line that may hold a sentence: a record's message, or the line up to any JSON at its end. */
Text sentence_text(Text line);
