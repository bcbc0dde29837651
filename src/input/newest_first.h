/* Notices a log whose newest line is first, and turns it round. */
#pragma once

#include "input/spool.h"
#include "time/parse.h"

/* The first two times in a line, or NO_VALUE. A wrapper's time may be in whole seconds, and the program's finer. */
typedef struct LineTimes {
    int64_t first, second;
    bool unique; /* the first cannot come again on another day, or when the clocks go back */
} LineTimes;

/* Finds times in lines. Starts zeroed. */
typedef struct TimeFinder {
    TimeParser *parser;
    char last[48]; /* the last time that was found, and the byte after it */
    size_t length; /* of that time */
} TimeFinder;

void time_finder_clear(TimeFinder *finder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TimeFinder, time_finder_clear)

/* NO_VALUE if the line has none. */
int64_t first_time_in(TimeFinder *finder, Text line);

/* How often the time rose and fell from one line to the next. */
typedef struct TimeSteps {
    uint64_t rises, falls;
} TimeSteps;

void time_steps_add(TimeSteps *steps, LineTimes before, LineTimes after);

/* Replaces the source with a copy that is oldest first, if its times nearly always fall. */
bool turn_if_newest_first(Spool *spool, Source **source, GError **error);
