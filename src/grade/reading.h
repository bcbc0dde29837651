/* A submission's files to a log, within the rubric's limits. */
#pragma once

#include "grade/rubric.h"
#include "ingest/ingest.h"

/* Reads with the submission's own format; else with the course's; else, or if that finds no event, with a format that
 * is recognised or drafted. Files that are runs in themselves become runs of the log. */
Log *submission_read(const char *path, const Rubric *rubric, GError **error);
/* The same, as if it had no format file. */
Log *submission_read_plainly(const char *path, const Rubric *rubric, GError **error);
/* Shows the watcher each line as the first reading sees it. NULL if that fails. */
Log *submission_watch(const char *path, const Rubric *rubric, const Watcher *watcher);

bool log_has_own_format(const Log *log);
