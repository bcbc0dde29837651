#include "ingest/days.h"

#include "base/append.h"
#include "input/lines.h"
#include "input/text.h"
#include "time/parse.h"

/* A clock goes back this far when summer time ends. */
#define LONGEST_STEP_BACK HOUR
/* Of two days on which a file meets the others, one is sure if they share this much more time on it. */
#define CLEAR_LEAD (DAY / 2)
/* Pasted logs take up a day each. Processes that follow one another faster than this are the runs of one job. */
#define SHORTEST_PASTED (DAY / 4)
#define ZONE_STEP (HOUR / 4)
/* Over a longer time, a zone's offset may well have changed. */
#define SAME_OFFSET (7 * DAY)

typedef struct Period {
    int64_t first, last;
} Period;

#define NO_PERIOD ((Period){INT64_MAX, INT64_MIN})

/* The events of one stream in one run. */
typedef struct StreamEvents {
    uint32_t from, to;
    Period period; /* of all its lines */
} StreamEvents;

/* The first time of day in a line. */
typedef struct LineClock {
    ParsedTime parsed;
    Text minute; /* the line, up to the end of the minutes */
    char before; /* the byte, or NUL at the line's start */
} LineClock;

typedef struct Days {
    Log *log;
    const Inputs *inputs;
    Trace *trace;
    TimeParser *parser;

    /* About the stream that is being followed. */
    LineBuffer lines;
    uint32_t source, end_source; /* those whose lines are still to be read */
    LineClock model;             /* of its first event */
    int64_t offset;              /* of the times in its lines from UTC */
    GString *minute;             /* of the last line that was followed since an event, or "" */
    int64_t now;
    int64_t before_line; /* `now` before the last line, if that lies between two events; else NO_VALUE */
    bool between_events;
    bool guessed; /* a day, since the last event */
    Period period;
} Days;

static void widen(Period *period, int64_t time)
{
    *period = (Period){MIN(period->first, time), MAX(period->last, time)};
}

static void doubt_day(const Days *days, Location at, const char *reason)
{
    log_remark(days->log, REMARK_UNSURE_DAY, inputs_source(days->inputs, at.source)->name, at.line,
               "its time has no date, and %s", reason);
}

static void move_event(Trace *trace, uint32_t event, int64_t by)
{
    int64_t *columns[] = {trace->time, trace->earliest, trace->until};
    for (size_t i = 0; by && i < G_N_ELEMENTS(columns); i++)
        if (columns[i] && columns[i][event] != NO_VALUE)
            columns[i][event] = CLAMP(columns[i][event] + by, -TIME_LIMIT, TIME_LIMIT);
}

static bool find_clock(TimeParser *parser, Text line, LineClock *clock)
{
    const char *end = line.data + line.length;
    for (const char *colon = line.data; colon < end && (colon = memchr(colon, ':', end - colon)); colon++) {
        const char *start = colon;
        while (start > line.data && g_ascii_isdigit(start[-1]))
            start--;
        Text rest = {start, end - start};
        if (start < colon && time_parse(parser, rest, &clock->parsed) && clock->parsed.gap == TIME_NO_DATE) {
            clock->before = start > line.data ? start[-1] : '\0';
            clock->minute = text_cut(line, colon - line.data + strlen(":00"));
            return true;
        }
    }
    return false;
}

/* Moves the clock on to the next line's time of day. One process does not go back by hours, so it was silent until that
 * time came round. But the lines of another process may be a second log, pasted after the first. And a silence that
 * lasts overnight may as well have lasted for a weekend. If the clock goes on from where it was two lines ago, the line
 * between more likely had a time of another kind, such as `00:00:02 elapsed`. */
static void advance(Days *days, int64_t time, bool same_process)
{
    int64_t before = days->now, resumed = time_complete(time, TIME_NO_DATE, days->before_line);
    days->now = time_complete(time, TIME_NO_DATE, before);
    if (before != NO_VALUE && days->now < before - LONGEST_STEP_BACK) {
        days->now += same_process ? DAY : 0;
        days->guessed |=
            !same_process || floor_divide(before + days->offset, DAY) != floor_divide(days->now + days->offset, DAY);
    }
    if (days->before_line != NO_VALUE && resumed != days->now && resumed >= days->before_line &&
        resumed < days->before_line + HOUR) {
        days->now = resumed;
        days->guessed = true;
    }
    days->before_line = NO_VALUE;
    widen(&days->period, days->now);
}

static void start_source(Days *days, uint32_t source)
{
    lines_clear(&days->lines);
    days->source = source;
    days->lines = (LineBuffer){source < days->end_source ? inputs_source(days->inputs, source)->wrapper : NULL};
}

/* A time counts if it stands as the model's does, since a line with no time of its own may mention one. One line of
 * each minute is enough. */
static void follow_line(Days *days, const Line *line, bool same_process)
{
    GString *minute = days->minute;
    LineClock clock;
    if (minute->len && line->text.length >= minute->len && memcmp(line->text.data, minute->str, minute->len) == 0)
        return;
    if (!find_clock(days->parser, line->text, &clock) || clock.before != days->model.before ||
        !clock.parsed.digits != !days->model.parsed.digits)
        return;
    append_text(g_string_truncate(minute, 0), clock.minute);
    int64_t before = days->between_events ? days->now : NO_VALUE;
    advance(days, clock.parsed.time - days->offset, same_process);
    days->before_line = before;
}

/* Follows the lines up to the one at `end`, and passes over that one. */
static void follow_lines(Days *days, Location end, bool same_process)
{
    g_string_truncate(days->minute, 0);
    for (; days->source < days->end_source && days->source <= end.source; start_source(days, days->source + 1)) {
        const Source *source = inputs_source(days->inputs, days->source);
        bool is_last = days->source == end.source;
        if (is_last && days->lines.number >= end.line)
            return;
        for (Line line; lines_walk(&days->lines, source, &line, NULL);) {
            if (is_last && line.offset >= end.offset)
                return;
            follow_line(days, &line, same_process);
        }
    }
}

/* False if the first time in the event's line is not the event's own, in any zone. */
static bool take_model(Days *days, uint32_t event)
{
    Location at = trace_location(days->trace, event);
    const Source *source = inputs_source(days->inputs, at.source);
    g_auto(LineBuffer) lines = {source->wrapper};
    Line line;
    if (!lines_load(&lines, source, at.offset, at.offset + 1, NULL) || !lines_next(&lines, &line) ||
        !find_clock(days->parser, line.text, &days->model))
        return false;
    int64_t offset = time_complete(days->model.parsed.time - days->trace->time[event], TIME_NO_DATE, 0);
    days->offset = offset % ZONE_STEP ? 0 : offset;
    return days->offset == offset;
}

static uint32_t end_of_stream(const Inputs *inputs, uint32_t source)
{
    do
        source++;
    while (source < inputs->sources->len && !inputs_begins_stream(inputs, source));
    return source;
}

/* In a log of several runs, nothing says which run the other lines belong to. */
static void start_stream(Days *days, uint32_t event)
{
    uint32_t source = trace_location(days->trace, event).source;
    while (!inputs_begins_stream(days->inputs, source))
        source--;
    days->now = days->before_line = NO_VALUE;
    days->offset = 0;
    days->period = NO_PERIOD;
    days->end_source = days->log->runs->len == 1 && take_model(days, event) ? end_of_stream(days->inputs, source) : 0;
    start_source(days, source);
}

/* The stream's first event, which has a time, stays on its day. A guess before it, or after the last, moves no event
 * away from another. */
static void follow_stream(Days *days, StreamEvents *stream)
{
    Trace *trace = days->trace;
    start_stream(days, stream->from);
    int64_t shift = 0;
    for (uint32_t event = stream->from, last = event; event < stream->to; event++) {
        if (trace->time[event] == NO_VALUE)
            continue;
        bool same_process = trace->process[event] == trace->process[last];
        Location at = trace_location(trace, event);
        days->between_events = event != stream->from;
        follow_lines(days, at, same_process);
        advance(days, trace->time[event], same_process);
        if (days->guessed && days->between_events)
            doubt_day(days, at, "may be hours before the last event's or on a later day");
        days->guessed = false;
        shift = event == stream->from ? trace->time[event] - days->now : shift;
        move_event(trace, event, days->now + shift - trace->time[event]);
        last = event;
    }
    days->between_events = false;
    follow_lines(days, (Location){NONE}, true);
    stream->period = (Period){days->period.first + shift, days->period.last + shift};
}

/* Logs of over 12 hours that are pasted into one file seem to follow one another, a day apart. The sign is a place in
 * the file that no process has events on both sides of. `last` is by process, for this function to fill. */
static void doubt_pasted_logs(const Days *days, const StreamEvents *stream, uint32_t *last)
{
    const Trace *trace = days->trace;
    Period events = NO_PERIOD;
    for (uint32_t event = stream->from; event < stream->to; event++) {
        last[trace->process[event]] = event;
        if (trace->time[event] != NO_VALUE)
            widen(&events, trace->time[event]);
    }
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t event = stream->from, reach = event; event < stream->to; event++) {
        if (event > reach)
            g_array_append_val(starts, event);
        reach = MAX(reach, last[trace->process[event]]);
    }
    int64_t length = events.last - events.first;
    for (guint i = 0; i < starts->len && length >= DAY && length / (starts->len + 1) >= SHORTEST_PASTED; i++)
        doubt_day(days, trace_location(trace, g_array_index(starts, uint32_t, i)),
                  "no earlier process goes on, so it may begin a second log of the same days");
}

/* It is less than 0 by the time between them, if they do not meet. */
static int64_t shared_time(Period period, int64_t shift, Period others)
{
    return MIN(period.last + shift, others.last) - MAX(period.first + shift, others.first);
}

static int64_t middle_of(Period period)
{
    return period.first + (period.last - period.first) / 2;
}

/* Two periods share the most time when their middles are nearest. */
static void place_stream(const Days *days, const StreamEvents *stream, Period *others, bool zoned)
{
    Period own = stream->period;
    int64_t shift = 0;
    if (others->first <= others->last) {
        shift = time_complete(middle_of(own), TIME_NO_DATE, middle_of(*others)) - middle_of(own);
        int64_t second = MAX(shared_time(own, shift - DAY, *others), shared_time(own, shift + DAY, *others));
        Location at = trace_location(days->trace, stream->from);
        if (zoned && ABS(shift) > SAME_OFFSET)
            doubt_day(days, (Location){at.source}, "its zone's offset may be another on the day of the other logs");
        else if (second > 0 && shared_time(own, shift, *others) - second < CLEAR_LEAD)
            doubt_day(days, at, "its file fits the other logs on more than one day");
    }
    for (uint32_t event = stream->from; shift && event < stream->to; event++)
        move_event(days->trace, event, shift);
    widen(others, own.first + shift);
    widen(others, own.last + shift);
}

static int longest_first(const void *a, const void *b)
{
    Period first = ((const StreamEvents *)a)->period, second = ((const StreamEvents *)b)->period;
    return COMPARE(second.last - second.first, first.last - first.first);
}

/* `dated` is by source. A stream with a date on any event stays where it is. */
static void settle_run(Days *days, const bool *dated, bool zoned)
{
    const Trace *trace = days->trace;
    g_autoptr(GArray) undated = g_array_new(false, false, sizeof(StreamEvents));
    g_autofree uint32_t *last_events = g_new(uint32_t, trace->processes.count);
    Period placed = NO_PERIOD;
    for (uint32_t event = 0; trace->time && event < trace->count;) {
        if (trace->time[event] == NO_VALUE) {
            event++;
            continue;
        }
        StreamEvents stream = {event, .period = NO_PERIOD};
        bool stays = false;
        uint32_t source, end = end_of_stream(days->inputs, trace_location(trace, event).source);
        for (; event < trace->count && (source = trace_location(trace, event).source) < end; event++) {
            stays |= dated[source];
            if (trace->time[event] != NO_VALUE)
                widen(&stream.period, trace->time[event]);
        }
        stream.to = event;
        if (stays) {
            widen(&placed, stream.period.first);
            widen(&placed, stream.period.last);
        } else {
            follow_stream(days, &stream);
            doubt_pasted_logs(days, &stream, last_events);
            g_array_append_val(undated, stream);
        }
    }
    g_array_sort(undated, longest_first);
    for (guint i = 0; i < undated->len; i++)
        place_stream(days, &g_array_index(undated, StreamEvents, i), &placed, zoned);
}

/* By source: whether some event's time has a date. */
static bool *find_dated(const Log *log, const uint32_t *undated)
{
    bool *dated = g_new0(bool, log->sources->len);
    g_autofree uint32_t *timed = g_new0(uint32_t, log->sources->len);
    for (unsigned run = 0; run < log->runs->len; run++) {
        const Trace *trace = log_run(log, run);
        for (uint32_t event = 0; trace->time && event < trace->count; event++) {
            uint32_t source = trace_location(trace, event).source;
            timed[source] += trace->time[event] != NO_VALUE;
            dated[source] = timed[source] > undated[source];
        }
    }
    return dated;
}

void days_settle(Log *log, const Inputs *inputs, const uint32_t *undated, bool zoned)
{
    g_autofree bool *dated = find_dated(log, undated);
    g_autoptr(TimeParser) parser = time_parser_new(NULL);
    g_autoptr(GString) minute = g_string_new(NULL);
    Days days = {log, inputs, .parser = parser, .minute = minute};
    for (unsigned run = 0; run < log->runs->len; run++) {
        days.trace = g_ptr_array_index(log->runs, run);
        settle_run(&days, dated, zoned);
    }
    lines_clear(&days.lines);
}
