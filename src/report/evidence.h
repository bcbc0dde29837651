/* A finding's cited lines and explanation, as every report for people shows them. */
#pragma once

#include "report/report.h"
#include "report/terminal.h"

/* The lines in columns, with the date of their times, then the detail. */
void evidence_print(Terminal *terminal, const Run *run, const Finding *finding);

/* Shows the run's first wrong step, if it has one that may lie behind this failure. */
void evidence_print_first_wrong_step(Terminal *terminal, const RunAnalysis *run, const Finding *finding);

/* Both, as plain text for the body of a CI message. */
char *evidence_text(const RunAnalysis *run, const Finding *finding);
