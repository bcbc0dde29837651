/* The parts of stats_new. */
#pragma once

#include "report/stats.h"

/* stats_messages.c: fills in the counts and the delay, and adds to the totals by process and by lock. */
void stats_count_messages(Stats *stats, uint64_t *by_process, uint64_t *by_lock);
void stats_measure_delay(Stats *stats);

/* stats_spells.c: fills in the lists. The samples are sorted, and run from `other` to `event`. */
void stats_find_spells(Stats *stats, const GArray *waits, const GArray *holds, const GArray *vacancies,
                       uint32_t list_length);
