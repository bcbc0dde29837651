/* What a verdict is about: which locks were seen to be held, by whom, and from when to when. A pass says nothing of a
 * lock whose lines were not read, so the reader must be able to see that it is missing. */
#pragma once

#include "checkers/checker.h"

enum {
    COVERAGE_NAMES = 50
};

typedef struct NameTally {
    const char *name;
    uint32_t sections;
} NameTally;

/* The locks, or the holders. */
typedef struct CoveredNames {
    uint32_t count;                    /* all that have a section */
    unsigned listed;                   /* how many of them are in `busiest` */
    NameTally busiest[COVERAGE_NAMES]; /* most sections first, then by name. Of equals, those seen first get in */
} CoveredNames;

typedef struct Coverage {
    CoveredNames locks, holders;
    uint32_t first, last; /* the earliest and the latest event that bounds a section and has a time; or NONE */
} Coverage;

/* The names are the run's. */
Coverage coverage_of(const Run *run);

/* "Covered lock a, held by A and B, from 10:00:01 to 10:00:04 on 2027-01-01 UTC." It stays short however many names
 * there are. NULL if the run has no section. */
char *coverage_sentence(const Run *run);
