/* Finds the day of times that have no date. The merge has put each one nearest to the event before it, but a file's
 * events may be many hours apart. So this follows the clock through the file's other lines too:
 *
 *     11:00:00 Acquired lock       day 1
 *     22:00:00 Health check ok
 *     06:00:00 Health check ok     midnight has passed
 *     11:00:50 Acquired lock       day 2
 *
 * Logs that are checked together are taken to cover one period. So each file then moves, by whole days, to where it
 * shares the most time with the others. Where another day fits about as well, the log gets a REMARK_UNSURE_DAY
 * at the first event that rests on the guess. */
#pragma once

#include "input/inputs.h"
#include "trace/log.h"

/* `undated` counts, by source, the events whose time has no date. `zoned` says that the log has a zone besides UTC. */
void days_settle(Log *log, const Inputs *inputs, const uint32_t *undated, bool zoned);
