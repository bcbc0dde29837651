/* Checks written in SQL: each statement of a rules file is a check, and each row that it gives is a finding. */
#pragma once

#include "checkers/analysis.h"

/* The code of all their findings. */
extern const Code rule_code;

/* Adds to each run a result for each rule in the files that the log's options name, and settles the verdicts. */
bool rules_apply(Analysis *analysis, GError **error);
