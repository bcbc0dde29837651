/* Logged queues held against each other, in a log that has no messages to rebuild them from. */
#pragma once

#include "checkers/checker.h"

/* Adds a finding with this code if two processes order the same requests differently. False if no two queues could be
 * compared. */
bool compare_logged_queues(const Run *run, const Code *code, CheckResult *result);
