/* What a finding or a pass takes for granted, besides the lines that it cites. checkers/doubts.h tests these. */
#pragma once

/* A set of the values below. */
typedef unsigned Assumptions;

enum {
    /* Every finding and every pass assumes these, unless it says that it does not. */
    ASSUMES_RIGHT_FORMAT = 1 << 0, /* the format read each line rightly, and missed none that matters */
    ASSUMES_WHOLE_LINE = 1 << 1,   /* the line at which it went wrong was not cut short */
    ASSUMES_STEP_ORDER = 1 << 2,   /* each process's entries and messages are in their true order */
    ASSUMES_RIGHT_DAYS = 1 << 25,  /* each time that has no date was put on its true day */
    ASSUMED_BY_DEFAULT = ASSUMES_RIGHT_FORMAT | ASSUMES_WHOLE_LINE | ASSUMES_STEP_ORDER | ASSUMES_RIGHT_DAYS,

    ASSUMES_ONE_RUN = 1 << 3,         /* the times come from one run, with no restart that the format missed */
    ASSUMES_ALGORITHM = 1 << 4,       /* the program was meant to follow the algorithm that replay used */
    ASSUMES_ENTRIES_READ = 1 << 5,    /* every line that shows an entry or an exit was read, with its holder */
    ASSUMES_EFFECT = 1 << 6,          /* both of the basis's `events` took effect */
    ASSUMES_ONE_LOCK = 1 << 7,        /* both of the basis's `events` are about the same lock */
    ASSUMES_PROMPT_EXIT = 1 << 8,     /* the basis's `exit` had not taken effect by `exit_by` */
    ASSUMES_RIGHT_SECTIONS = 1 << 20, /* the lines read as entries and exits are those of one exclusive lock */
    ASSUMES_MESSAGES_READ = 1 << 21,  /* every line that shows a message was read */
    ASSUMES_RIGHT_STEPS = 1 << 24,    /* ASSUMES_RIGHT_FORMAT, but only of requests, entries, exits and restarts */

    /* For a protocol's rules. Replay tests these, because they depend on the state of the algorithm. */
    ASSUMES_INSIDE = 1 << 9,       /* the process had not left its section */
    ASSUMES_NO_ENTRY = 1 << 10,    /* it had not entered since its request */
    ASSUMES_SAME_ROUND = 1 << 11,  /* it had not been served since its request, which its messages can also show */
    ASSUMES_DELIVERY = 1 << 12,    /* the message arrived, and so did the equal one before it */
    ASSUMES_ORDER = 1 << 13,       /* the first cited line happened before the step */
    ASSUMES_PEER_UP = 1 << 14,     /* the peer was running */
    ASSUMES_OF_PEER = 1 << 15,     /* the peer's log also has all the lines that the rule needs */
    ASSUMES_OF_EVERYONE = 1 << 16, /* every process's log has them */
    ASSUMES_COUNT_ONLY = 1 << 17,  /* receives that name no sender were counted, so they hide nothing */
    ASSUMES_WHOLE_START = 1 << 18, /* the process's log begins where the process did */
    ASSUMES_ASKERS = 1 << 19,      /* the sender of each request that it received is known */
};
