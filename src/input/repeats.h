/* Tells lines that were shipped twice from lines that a program really repeated. Lines are known by a hash of their
 * time, host and text. An instant is a host's lines of one time, which follow each other. */
#pragma once

#include "base/pair_map.h"

/* Starts zeroed. */
typedef struct RepeatCounter {
    PairMap lines;
    GArray *counts; /* uint32_t, by an id in `lines` */
} RepeatCounter;

void repeat_counter_clear(RepeatCounter *counter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RepeatCounter, repeat_counter_clear)

/* Counts the line, and returns how often it was counted before under the same `key`. */
uint32_t repeat_count(RepeatCounter *counter, uint64_t hash, uint64_t key);

/* Equal lines in one instant may be real repeats. But if the log leaves an instant and comes back to it with the same
 * lines, as exports that overlap do, they are copies. `instant` is any number that changes whenever the time does. */
static inline bool came_back(RepeatCounter *in_instant, RepeatCounter *seen, uint64_t hash, uint64_t instant)
{
    return repeat_count(seen, hash, repeat_count(in_instant, hash, instant)) > 0;
}

typedef struct ShippedLine {
    uint64_t hash;
    int64_t time;
    uint32_t host; /* numbered from 0 */
    bool is_copy;
} ShippedLine;

/* A shipper that sends a batch again leaves each line twice, with two ids. This sets `is_copy` on every second one,
 * where that is so for several instants in a row. `order` lists the lines by time. */
void mark_resent_lines(ShippedLine *lines, const uint32_t *order, uint32_t count);
