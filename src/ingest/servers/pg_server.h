/* What PostgreSQL's messages say about locks, whichever of its three log formats they came in. */
#pragma once

#include "ingest/servers/pg_sql.h"
#include "ingest/servers/pg_steps.h"

/* The parts of a message in the server's log. */
typedef enum PgPart {
    PG_MESSAGE,
    PG_DETAIL,
    PG_STATEMENT,
    PG_TIME,
    PG_PID,
    PG_DATABASE,
    PG_SEVERITY,
    PG_PARTS,
} PgPart;

/* One message. Any part may be empty, and `at` stands for PG_TIME. */
typedef struct PgRecord {
    LineTime at;
    Text parts[PG_PARTS];
    const GArray *detail_lines; /* the Location of each line of the detail, or NULL if they have none of their own */
} PgRecord;

typedef struct PgSavepoint {
    uint32_t name;  /* a hash */
    uint32_t grant; /* the transaction's newest grant when the savepoint was set, or NONE */
} PgSavepoint;

typedef struct PgSession {
    uint32_t process;
    LineTime last_message; /* its own */
    uint32_t grants[2];    /* its newest grant that lasts for the session, and for the transaction; or NONE */
    bool in_transaction;
    bool failed;           /* after an error in a transaction, the server runs nothing until a rollback */
    GArray *savepoints;    /* PgSavepoint, oldest first; or NULL */
    GHashTable *prepared;  /* by name, the text of each prepared statement that is about locks; or NULL */
    uint32_t blocked_lock; /* a lock of its own that another has waited for since its last message, or NONE */
    int64_t blocked_at;    /* if so */

    /* Its current statement. */
    bool running;     /* it was logged as it began */
    LineTime began;   /* if so */
    GArray *calls;    /* SqlCall, or NULL */
    unsigned next;    /* the first call that is not known to have returned */
    uint32_t asked;   /* the step of its open request, or NONE */
    bool long_wait;   /* the server has logged that it waits, and so will log the grant */
    uint32_t mode;    /* if so, the mode that it waits for, or NONE */
    uint32_t awaited; /* the grant that ended a long wait before the statement was logged, or NONE */
    uint32_t release; /* the step of its last unlock, or NONE */
    bool refused;     /* the server has warned that an unlock, not yet logged, will fail */
} PgSession;

typedef struct PgServer {
    PendingEvents pending;
    PgSteps steps;
    TimeParser *times;
    size_t time_length; /* of the last time that was read */
    char after_time;
    bool has_statements; /* of any kind */
    GPtrArray *sessions; /* PgSession, by process */
    char *first_database;
    Names tags;      /* advisory locks as the server names them */
    GArray *aliases; /* by tag: the lock that statements name by an expression, plus one */
    GString *key, *name;
} PgServer;

void server_init(PgServer *server, const Source *source);
void server_clear(PgServer *server);
/* Moves the clock on to the time that the text starts with, if any, and returns it. */
int64_t server_clock(PgServer *server, Text text);
void server_read(PgServer *server, const PgRecord *record, Sink *sink);
/* A Reader's `finish`, for a state whose first member is a PgServer. */
void server_finish(void *state, Sink *sink);

/* What the three formats' Readers share. */
extern const char postgresql_cannot_show[];
#define POSTGRESQL_READER                                                                                \
    "postgresql", "PostgreSQL's advisory locks, lock waits and deadlocks, in stderr, csvlog or jsonlog", \
        postgresql_cannot_show, server_assumptions, .in_order = true

/* pg_sessions.c: a session's statements. */
PgSession *session_of(PgServer *server, Text pid);
/* The call that its statement has reached, or NULL. */
const SqlCall *current_call(const PgSession *session);
uint32_t session_add_step(PgServer *server, const PgSession *session, PgStepKind kind, uint32_t lock, unsigned flags,
                          LineTime at);
/* The advisory lock with this key in the record's database. */
uint32_t advisory_lock(PgServer *server, const PgRecord *record, Text key);
/* `duration` is NO_VALUE for a statement that is logged as it begins. */
void session_statement(PgServer *server, PgSession *session, const PgRecord *record, Text sql, int64_t duration,
                       Sink *sink);
/* Notes that its statement has returned by this time. */
void session_idle(PgServer *server, PgSession *session, LineTime at);
/* Moves its statement on to the call that asks for this lock, granting the calls before. False if there is none. */
bool session_reach(PgServer *server, PgSession *session, uint32_t lock, LineTime at);
/* Grants the call that its statement has reached. `flags` are a PgStep's. */
void session_granted(PgServer *server, PgSession *session, unsigned flags, LineTime at);
/* The same, where no line shows the grant: it came as soon as the lock was free, and no later than `by`. */
void grant_unlogged(PgServer *server, PgSession *session, LineTime by);
void session_ask(PgServer *server, PgSession *session, uint32_t lock, unsigned flags, LineTime at);
void session_stop_asking(PgServer *server, PgSession *session, LineTime at);
void session_unlock_refused(PgServer *server, PgSession *session);
void session_error(PgServer *server, PgSession *session, LineTime at);
/* Ends its grants of one duration that are newer than `kept`, which may be NONE. `ending` is STEP_RELEASE or STEP_LOSE.
 */
void session_release(PgServer *server, PgSession *session, bool transactional, uint32_t kept, PgStepKind ending,
                     LineTime at);
void session_end(PgServer *server, PgSession *session, PgStepKind ending, LineTime at);
/* When something began that lasted for `duration` and ended at the record, to the precision of the log's times. */
LineTime session_since(const PgServer *server, const PgSession *session, const PgRecord *record, int64_t duration);

/* pg_transactions.c: how long a transaction's locks last. */
/* Runs a call from CALL_BEGIN on. */
void transaction_control(PgServer *server, PgSession *session, const SqlCall *call, LineTime at);
void transaction_fail(PgServer *server, PgSession *session, LineTime at);

/* pg_statements.c: from a statement's text to the session's calls. */
void statement_parse(PgServer *server, PgSession *session, const PgRecord *record, Text text, Sink *sink);
/* Reads the statement of an ERROR. Call it before session_error. */
void statement_failed(PgServer *server, PgSession *session, const PgRecord *record, Sink *sink);

/* pg_blockers.c: who blocks whom. `wanted` is the mode and the lock, as the record names them. */
void note_blocker(PgServer *server, PgSession *waiter, const PgRecord *record, uint32_t lock, Text wanted);
/* Call before a session's message is read, with the time at which its client next spoke. */
void note_idle_blocker(PgServer *server, PgSession *session, int64_t until);

/* pg_waits.c: each returns false if the message is not of its kind. */
bool read_lock_wait(PgServer *server, const PgRecord *record);
bool read_deadlock(PgServer *server, const PgRecord *record);
/* Reads "50.107 ms" from the front. */
bool take_milliseconds(Text *text, int64_t *duration);
