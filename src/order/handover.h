/* The causal test for mutual exclusion, without vectors. Sections are numbered in causal order, and each process and
 * message carries the highest section of its lock whose end it knows of:
 *
 *     P1   enter#1 ── exit ── send ┐                    carries 1
 *     P2                           └► receive ── enter#2   knows 1, as it must
 *
 * An entry that knows the section before it is ordered after it, and so after all earlier ones. */
#pragma once

#include "order/order.h"

/* By section: the highest section of the same lock whose end surely happens before its entry, or NONE. Only messages
 * about that lock are followed, so with several locks there may be a higher one. The caller frees it. */
uint32_t *find_known_sections(const Order *order);
