#pragma once

#include "base/base.h"

/* Sorts indexes by keys[index], stably. Logs are a few sorted stretches, or sorted but for jitter; unlike qsort, this
 * costs little more than a scan on those. */
void sort_by_key(uint32_t *items, uint32_t count, const int64_t *keys);
