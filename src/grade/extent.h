/* How much of what the rubric asks for a run shows. A run that does little passes every check. */
#pragma once

#include "checkers/analysis.h"
#include "grade/rubric.h"

typedef struct Extent {
    double share;    /* from 0 to 1 */
    char *shortfall; /* what is missing, if the share is below 1; the caller frees it */
} Extent;

Extent extent_of(const RunAnalysis *run, const Rubric *rubric);
