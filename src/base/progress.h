/* A line on standard error that shows how far long work has come. It appears only on a terminal, after a second. */
#pragma once

#include "base/base.h"

/* Work may be counted from any thread. While one task is under way, those started inside it stay silent, so grading a
 * class shows submissions and not each one's bytes. */
typedef struct Progress Progress;

/* `what` is a static string such as "Reading". `total` is in any unit, or 0 if unknown. */
Progress *progress_start(const char *what, uint64_t total);
void progress_add(Progress *progress, uint64_t done);
/* Erases the line. */
void progress_end(Progress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Progress, progress_end)
