/* A series is a set of files whose names and first lines differ only in words that have a digit, such as the logs of
 * client-1 to client-9000. They are nearly sure to be of one kind, so a few of them can stand for all. */
#pragma once

#include "input/inputs.h"

enum {
    SERIES_SAMPLES = 64
};

typedef struct SeriesMember {
    uint32_t first; /* the series' first file, which is always a sample */
    bool is_sample; /* SERIES_SAMPLES files are, spread evenly over the series; or all, in a smaller one */
} SeriesMember;

/* A hash that is equal for the files of one series. `head` is the file's start. */
uint64_t series_outline(const char *name, Text head);
/* A hash of the set of the head's lines, each without its digits and hashes. Their order and number do not count. */
uint64_t series_line_shapes(Text head, bool is_whole_file);
/* By source. With `by_line_shapes`, files are instead grouped by the shapes of the lines at their start. Free
 * the result with g_free. */
SeriesMember *series_find(const Inputs *inputs, bool by_line_shapes);
