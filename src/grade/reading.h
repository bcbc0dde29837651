/* A submission's files to a log, within the rubric's limit on size. */
#pragma once

#include "grade/rubric.h"
#include "ingest/ingest.h"

typedef struct Reading {
    const char *path;
    const Rubric *rubric;
    bool plain;             /* as if it had no format file */
    const Watcher *watcher; /* or NULL */
    bool own_format;        /* set if its own format file was used */
} Reading;

/* Reads with the submission's own format; else with the course's; else, or if that finds no event, with a format that
 * is recognised or drafted. Files that are runs in themselves become runs of the log. */
Log *submission_read(Reading *reading, GError **error);
/* Only its first step: all the files together, with the first of those formats. */
Log *submission_read_whole(Reading *reading, GError **error);
