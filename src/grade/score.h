/* From verdicts to points. */
#pragma once

#include "checkers/analysis.h"
#include "grade/grade.h"

/* All of the grade but its texts for the student. Points that are withheld for anything but a failure come with a
 * reason for review. */
Grade *score_analysis(const Analysis *analysis, const Rubric *rubric);

/* The first of the runs in which the check did worst. */
const RunAnalysis *worst_run(const Analysis *analysis, const char *check);
