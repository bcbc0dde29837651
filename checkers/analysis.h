/* A log, ordered, replayed and checked: what every report is made from. */
#pragma once

#include "checkers/checker.h"

typedef struct RunAnalysis {
    Run run;
    const char *algorithm; /* given or recognised; or NULL */
    GPtrArray *results;    /* CheckResult: one a checker, then any that were added */
    /* The `protocol` check's earliest error, to show beside the other failures; or NULL. */
    const Finding *first_wrong_step;
    Verdict verdict; /* never skipped */
} RunAnalysis;

typedef struct Analysis {
    const Log *log;
    RunAnalysis *runs;
    unsigned run_count;
    Verdict verdict; /* the worst of the runs' */
} Analysis;

/* The log must outlive the analysis. */
Analysis *analysis_new(const Log *log);
void analysis_free(Analysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analysis, analysis_free)

/* For checks from outside the table, such as SQL rules: add a result, fill it in, then settle the verdicts again. The
 * name and the findings' codes must outlive the analysis. */
CheckResult *analysis_add_result(RunAnalysis *run, const char *name);
void analysis_settle(Analysis *analysis);

/* NULL if there is no such check. */
const CheckResult *analysis_result(const RunAnalysis *run, const char *name);

/* Whether skipping this check leaves the run inconclusive. */
bool check_is_required(const Options *options, const char *check);
