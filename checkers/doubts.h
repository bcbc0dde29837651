/* Could the log be misleading us? This is the one place that answers.
 *
 *     order/uncertainty.h      checkers/assumptions.h       here
 *     what is unsure       +   what a finding or a pass  =  a doubt, which sets the severity
 *     about the log            takes for granted            and says what would settle it
 *
 * A checker does not choose between an error and a warning. It gives the Basis of its finding. An empty basis is safe,
 * because the assumptions in ASSUMED_BY_DEFAULT are tested anyway. To add a doubt, add its name here, and a row to the
 * table in doubts.c. */
#pragma once

#include "checkers/assumptions.h"
#include "order/uncertainty.h"

typedef enum DoubtKind {
    NO_DOUBT,

    /* Each of these has a test in doubts.c. If several hold, the first is reported. */
    DOUBT_UNREAD_ENTRY,
    DOUBT_SAME_NAME,
    DOUBT_UNSURE_HOLD,
    DOUBT_HOLDS_DAY,
    DOUBT_DAY,
    DOUBT_UNREAD_MESSAGE,
    DOUBT_DRAFT_SECTIONS,
    DOUBT_DRAFT,
    DOUBT_DRAFT_STEPS,
    DOUBT_DRAFT_RESTART,
    DOUBT_GUESSED_ALGORITHM,
    DOUBT_TWO_LOCKS,
    DOUBT_LOCK_IDS,
    DOUBT_STALL,
    DOUBT_NO_EFFECT,
    DOUBT_CUT_LINE,
    DOUBT_SPLIT_LOG,

    /* A checker's search finds these. */
    DOUBT_IN_FINDING, /* the finding's own text says what is unsure, with figures */
    DOUBT_DECLARED_SKEW,
    DOUBT_STILL_RUNNING,
    DOUBT_ORDER,
    DOUBT_RETRY,
    DOUBT_LOST_ABORT,
    DOUBT_INFERRED_SECTIONS,
    DOUBT_UNLOGGED_ARRIVAL,
    DOUBT_UNSHARED_QUEUES,
    DOUBT_SHARED_HOLD,
    DOUBT_OPEN_HOLD,
    DOUBT_NO_HOLDER,
    DOUBT_UNKNOWN_ENDING,
    DOUBT_CUT_ENDING,
    DOUBT_LATE_CLOCK_LINE,
    DOUBT_TIME_GOES_BACK,
    DOUBT_LOST_START,
    DOUBT_LATE_SEND_CLOCK,
    DOUBT_STAMP_PASSED,
    DOUBT_OTHER_SEND,
    DOUBT_EARLY_RECEIVE_CLOCK,
    DOUBT_WAITER_LOG_ENDS,
    DOUBT_UNLOGGED_REQUESTS,
    DOUBT_ONE_SIDE_ONLY,
    DOUBT_LEASE_SKEW,
    DOUBT_LEASE_ZONE,
    DOUBT_LATE_RELEASE,
    DOUBT_UNLOGGED_RENEWAL,
    DOUBT_LOST_RENEWAL,
    DOUBT_ASKED_AGAIN,
    DOUBT_THREADS,
    DOUBT_WAITS_APART,
    DOUBT_LEASE_ENDS_CYCLE,
    DOUBT_NO_RELEASES,
    DOUBT_SERVED_AFTER_LOG,
    DOUBT_UNSEEN_DURATION,
    DOUBT_LIMIT_SKEW,
    DOUBT_ACTS_AS_HOLDER,
    DOUBT_MAYBE_REQUEST,
    DOUBT_UNREAD_LATER_LINE,
    DOUBT_NO_EXITS,
    DOUBT_NO_ENTRIES,
    DOUBT_HAS_PERMISSION,
    DOUBT_ONE_SIDED,
    DOUBT_ONE_CONTENDER,
    DOUBT_LOST_MESSAGE,
    DOUBT_UNKNOWN_MESSAGE,
    DOUBT_UNLOGGED_RELEASES,
    DOUBT_NO_START,
    DOUBT_HOLD_IDS,
    DOUBT_SAME_PATH,
    DOUBT_OWN_LOCKS,
    DOUBT_MANY_LATE_EXITS,
    DOUBT_DOWNGRADE,
    DOUBT_TASK_START,
    DOUBT_UNSTATED_MODE,
    DOUBT_SILENT_PEER,
    DOUBT_CLOCK_STEP,
    DOUBT_HEARTBEAT,
    DOUBT_MEANT_TIMEOUTS,

    /* Replay finds these. */
    DOUBT_UNSEEN, /* the log never has the kind of line that the rule needs, so nothing is reported */
    DOUBT_INTERRUPTED,
    DOUBT_LATE_EXIT,
    DOUBT_LOST_EXIT,
    DOUBT_LOST_ENTER,
    DOUBT_LOST_RECEIVE,
    DOUBT_LOST_SEND,
    DOUBT_LATE_SEND,
    DOUBT_LATE_START,
    DOUBT_DOUBLE,
    DOUBT_UNDELIVERED,
    DOUBT_PEER_DOWN,
    DOUBT_UNORDERED,
    DOUBT_MISPAIRED,
    DOUBT_UNNAMED,
    DOUBT_RECOVERY,
    DOUBT_OTHER_THREAD,
    DOUBT_TO_SELF,
    DOUBT_QUEUE_THREADS,
    DOUBT_UNCOUNTED,
    DOUBT_TOKEN_BY_TIMES,
    DOUBT_FOREIGN,
    DOUBT_GAVE_UP,
    DOUBT_KINDS,
} DoubtKind;

/* What a finding rests on. Set only the fields that its assumptions or its doubt use. */
typedef struct Basis {
    Assumptions assumes; /* besides ASSUMED_BY_DEFAULT */
    uint32_t events[2];
    uint32_t exit;
    int64_t exit_by;
    Assumptions does_not_assume; /* the defaults that it can do without */
    DoubtKind doubt;             /* one that the search has already found; it is reported before any other */
    bool harmless;               /* it is a note even if there is no doubt */
    const char *process,
        *peer; /* {P} and {Q} in the doubt's text; {P} is otherwise the process of the finding's line */
} Basis;

/* `at` is the event at which the finding went wrong, or NONE. */
typedef bool DoubtTest(Uncertainty *uncertainty, const Basis *basis, uint32_t at);

typedef struct DoubtRow {
    const char *text;                     /* why the log may mislead, and what would settle it; or NULL */
    DoubtTest *holds;                     /* or NULL if only a search can find it */
    Assumptions undermines;               /* `holds` is asked of whatever assumes one of these */
    bool explains;                        /* it is a full and innocent explanation, so the finding is only a note */
    bool lost_line;                       /* it suspects that a line is lost, doubled or late */
    const char *pass_code, *pass_message; /* if set, it also keeps a check from passing, with this warning */
} DoubtRow;

extern const DoubtRow doubt_table[DOUBT_KINDS];

/* The first reason not to trust a finding with this basis, or NO_DOUBT. */
DoubtKind doubt_find(Uncertainty *uncertainty, const Basis *basis, uint32_t at);
/* Whether the doubt keeps a check from passing, if its pass has this basis. */
bool doubt_blocks_pass(Uncertainty *uncertainty, DoubtKind doubt, const Basis *basis);
/* The doubt's text with its names filled in, or NULL. {U} is the place of the remark that the doubt is about. The
 * caller frees it. */
char *doubt_sentence(const Uncertainty *uncertainty, DoubtKind doubt, const Basis *basis, uint32_t at);
