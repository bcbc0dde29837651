/* The codes of each check. Their texts are in checkers/codes. Each table ends with a null id. */
#pragma once

#include "checkers/checker.h"

typedef enum ExclusionCode {
    ME_CONCURRENT,
    ME_OVERLAP,
    ME_LINES_OVERLAP,
    ME_WITHIN_SKEW,
    ME_SAME_TICK,
    ME_NO_END,
    ME_NO_EVIDENCE,
    ME_EXIT_UNSURE,
    ME_UNREAD,
    ME_ONE_CONTENDER,
    ME_CLOCK_STEP,
    ME_SAME_NAME,
    ME_SILENT_HOLDER,
    ME_OVER_CAPACITY,
    ME_CAPACITY_UNKNOWN,
    ME_TWO_SPELLINGS,
    ME_VIEWS_UNSURE,
    ME_DAY_UNSURE,
} ExclusionCode;

enum {
    LEASE_OVERRUN,
    LEASE_ACTS_AFTER_LOSS,
    LEASE_USE_WITHOUT,
    LEASE_FOREIGN_RELEASE,
    LEASE_FENCE,
    LEASE_TAKEN,
    LEASE_BORN_EXPIRED,
    LEASE_STALE_TOKEN,
    LEASE_LOST_BEFORE_ENTRY,
};

enum {
    STARVATION_UNSERVED,
    STARVATION_DEADLOCK,
    STARVATION_PASSED_OVER,
    STARVATION_LONG_WAIT,
    STARVATION_LONG_HOLD,
    STARVATION_OVERTAKEN,
    STARVATION_STILL_HELD,
    STARVATION_TIMEOUTS,
    STARVATION_PILE_UP,
    STARVATION_DEAD_HOLDER,
};

enum {
    QUEUE_OUT_OF_ORDER,
    QUEUE_MISMATCH,
    QUEUE_DISAGREES,
    QUEUE_UNFAIR,
};

enum {
    CLOCK_GOES_BACK,
    CLOCK_NOT_PASSED,
};

enum {
    WF_UNREAD,
    WF_LOST,
    WF_DOUBLED,
    WF_LATE,
    WF_LONE_ENTRANT,
    WF_TOO_FEW,
    WF_APART,
    WF_SILENT,
};

extern const Code exclusion_codes[], queue_codes[], message_codes[], starvation_codes[], protocol_codes[],
    clock_codes[], lease_codes[], well_formed_codes[];
