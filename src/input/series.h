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
/* By source. Free it with g_free. */
SeriesMember *series_find(const Inputs *inputs);
