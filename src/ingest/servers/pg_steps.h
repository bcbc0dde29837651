/* What PostgreSQL's sessions did, in the order of the log, and the sections that follow from it.
 *
 * The server never grants a lock twice, but its lines come late or early: a grant is often printed before the release
 * that allowed it. So a grant ends any hold that conflicts with it, and the only question is how that hold ended.
 * PgSteps are replayed after the whole log is read, when each grant has been paired with its release. */
#pragma once

#include "base/pair_map.h"
#include "ingest/pending_events.h"

typedef enum PgStepKind {
    STEP_DISCARDED,
    STEP_ASK,
    STEP_ABORT,
    STEP_GRANT,
    STEP_SEEN, /* another session's line names this one as a holder */
    STEP_RELEASE,
    STEP_LOSE,
    STEP_REFUSED, /* an unlock by a session that did not hold the lock */
} PgStepKind;

enum {
    STEP_SHARED = 1,    /* so that it can index what is kept by mode */
    STEP_STATED = 2,    /* a grant whose statement is logged, so that its release should be too */
    STEP_UNSURE = 4,    /* a try that no unlock confirms, or a request whose session logs nothing more */
    STEP_BACKDATED = 8, /* a grant that came as soon as the lock was free, at some time before this step's */
    STEP_DEADLOCK = 16, /* from the server's report of a deadlock, which wins over all other lines */
    STEP_TRANSACTIONAL = 32,
    STEP_LASTING = 64,    /* a request whose grant will outlast its statement */
    STEP_DISPROVED = 128, /* an unsure try: another session is granted the lock before anything ends it */
};

typedef struct PgStep {
    LineTime at;
    uint32_t session_lock;
    uint32_t partner;      /* a grant's release, and a release's grant; or NONE */
    uint32_t below, older; /* of a grant: the previous one of its SessionLock, and of its session */
    uint8_t kind;          /* PgStepKind */
    uint8_t flags;
} PgStep;

/* One session at one lock. */
typedef struct SessionLock {
    uint32_t process, lock;
    uint32_t top[2];  /* the last grant that an unlock could undo, exclusive and shared; or NONE */
    bool stated;      /* in the replay: the session's own statements about this lock are in the log */
    bool try_dropped; /* in the replay: one of its tries was taken to have failed, and may not have */
} SessionLock;

typedef struct PgSteps {
    Fifo items;            /* PgStep */
    GArray *session_locks; /* SessionLock */
    PairMap session_lock_index;
} PgSteps;

void steps_init(PgSteps *steps);
void steps_clear(PgSteps *steps);
uint32_t steps_session_lock(PgSteps *steps, uint32_t process, uint32_t lock);
uint32_t steps_add(PgSteps *steps, PgStepKind kind, uint32_t session_lock, unsigned flags, LineTime at);

static inline PgStep *step_at(const PgSteps *steps, uint32_t step)
{
    return fifo_at(&steps->items, PgStep, step);
}

static inline SessionLock *session_lock_at(const PgSteps *steps, uint32_t session_lock)
{
    return &g_array_index(steps->session_locks, SessionLock, session_lock);
}

/* pg_replay.c. Adds the requests and sections to `pending`, whose names the steps use. It frees steps as it goes. */
void steps_replay(PgSteps *steps, PendingEvents *pending);
