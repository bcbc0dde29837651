/* The causes and the fix that fit one finding.
 *
 * A code has advice for any run. But one code can mean different mistakes: a deadlock among database rows is not mended
 * as one among Maekawa's votes is. So a code may also have advice for some situations, and a finding gets the first of
 * those that its run shows. Then anything about an option that cannot help the run is left out. */
#pragma once

#include "report/report.h"

typedef enum Situation {
    AFTER_WRONG_STEP, /* the finding follows from the run's first wrong step, and gets that step's advice */

    /* The finding is about one lock, which this kind of algorithm guards. */
    UNDER_LAMPORT,
    UNDER_DEFERRED_REPLIES,
    UNDER_COORDINATOR,
    UNDER_VOTES,
    UNDER_TOKEN,
    UNDER_UNKNOWN_ALGORITHM,

    LEASE_RAN_OUT,     /* a cited section's lease had ended when it went wrong */
    LEASE_WAS_RUNNING, /* one had a lease, which had not */
    HOLDER_STAYED,     /* a cited section has no exit */
    HOLDER_LEFT,       /* none lacks one, and an exit is cited */
    READERS_OF_ONE_LOCK,
    UNLOCK_REFUSED,
    FORMAT_DRAFTED,
    SITUATIONS,
} Situation;

/* Such as "With a token". */
extern const char *const situation_titles[SITUATIONS];

typedef struct SituationAdvice {
    const char *code;
    Situation situation;
    const char *causes, *fix; /* NULL for AFTER_WRONG_STEP */
} SituationAdvice;

/* Ends with a null code. */
extern const SituationAdvice situation_advice[];

typedef struct Advice {
    const Finding *about; /* the finding, or the wrong step that it follows from */
    char *causes, *fix;   /* either may be empty */
} Advice;

Advice advice_for(const RunAnalysis *run, const Finding *finding);
void advice_clear(Advice *advice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Advice, advice_clear)
