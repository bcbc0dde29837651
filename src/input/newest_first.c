#include "input/newest_first.h"

#include "input/repeats.h"
#include "input/rewrite.h"
#include "input/text_parse.h"

enum {
    SEARCHED_BYTES = 1024, /* of a line */
    /* A clock that steps back, or files that were joined, give a few falls among many rises. */
    LEAST_FALLS = 3,
    FALLS_FOR_A_RISE = 4,
    /* Most logs are oldest first, or have no times. These end the search early. */
    RISES_TO_DECIDE = 8,
    UNTIMED_LINES_TO_DECIDE = 64,
    EQUAL_LINES_TO_DECIDE = 4096,
};

/* Small numbers and bare dates are too often something else. */
static bool is_surely_time(Text text)
{
    return text_has_shape(text, "0000000000") || (text.length >= strlen("0:00:00") && text_contains(text, ":"));
}

void time_finder_clear(TimeFinder *finder)
{
    time_parser_free(finder->parser);
}

static size_t parse_sure_time(TimeFinder *finder, Text text, ParsedTime *parsed)
{
    finder->parser = finder->parser ? finder->parser : time_parser_new(NULL);
    size_t length = time_parse(finder->parser, text, parsed);
    return is_surely_time((Text){text.data, length}) ? length : 0;
}

/* The length of the time that the text starts with, or 0. The parser is far quicker on a text that is just one time. So
 * where the text is spelled as the last time was, it gets only that many bytes. */
static size_t parse_start(TimeFinder *finder, Text text, ParsedTime *parsed)
{
    size_t length = finder->length;
    if (length && length < text.length && same_but_for_digits(text.data, finder->last, length + 1))
        return parse_sure_time(finder, (Text){text.data, length}, parsed);
    length = parse_sure_time(finder, text, parsed);
    if (length && length < MIN(text.length, sizeof finder->last)) {
        memcpy(finder->last, text.data, length + 1);
        finder->length = length;
    }
    return length;
}

static LineTimes find_times(TimeFinder *finder, Text line, bool only_first)
{
    LineTimes times = {NO_VALUE, NO_VALUE};
    const int64_t *last = only_first ? &times.first : &times.second;
    for (size_t at = 0; at < MIN(line.length, SEARCHED_BYTES) && *last == NO_VALUE; at++) {
        if (!(g_ascii_isdigit(line.data[at]) || g_ascii_isupper(line.data[at])) ||
            (at && (g_ascii_isalnum(line.data[at - 1]) || line.data[at - 1] == '.')))
            continue;
        ParsedTime parsed;
        size_t length = parse_start(finder, text_after(line, at), &parsed);
        if (length) {
            if (times.first == NO_VALUE)
                times.unique = parsed.gap <= TIME_NO_YEAR && (!parsed.local || parsed.digits >= 3);
            *(times.first == NO_VALUE ? &times.first : &times.second) = parsed.time;
            at += length;
        }
    }
    return times;
}

int64_t first_time_in(TimeFinder *finder, Text line)
{
    return find_times(finder, line, true).first;
}

void time_steps_add(TimeSteps *steps, LineTimes before, LineTimes after)
{
    if (before.first == after.first) {
        before.first = before.second;
        after.first = after.second;
    }
    if (before.first == NO_VALUE || after.first == NO_VALUE)
        return;
    steps->rises += after.first > before.first;
    steps->falls += after.first < before.first;
}

/* An indented line goes on from the one before, whatever times it quotes. */
static LineTimes record_times(TimeFinder *finder, Text line, bool only_first)
{
    bool indented = text_starts_with(line, "\t") || text_starts_with(line, "  ");
    return find_times(finder, (Text){line.data, indented ? 0 : line.length}, only_first);
}

/* Later times in a line may be anything, so they decide only if the first ones never change. */
static bool first_times_decide(TimeSteps first)
{
    return first.rises || first.falls >= LEAST_FALLS;
}

static bool is_newest_first(const Source *source, TimeFinder *finder, GError **error)
{
    g_auto(LineBuffer) lines = {0};
    TimeSteps first = {0}, both = {0};
    LineTimes before = {NO_VALUE, NO_VALUE};
    for (Line line; lines_walk(&lines, source, &line, error);) {
        LineTimes times = record_times(finder, line.text, first_times_decide(first));
        if (times.first != NO_VALUE) {
            time_steps_add(&first, (LineTimes){before.first, NO_VALUE}, times);
            time_steps_add(&both, before, times);
            before = times;
        }
        if ((first.rises >= RISES_TO_DECIDE && 2 * first.rises > first.falls) ||
            (!both.falls && line.number > (before.first == NO_VALUE ? UNTIMED_LINES_TO_DECIDE : EQUAL_LINES_TO_DECIDE)))
            return false;
    }
    TimeSteps steps = first_times_decide(first) ? first : both;
    return steps.falls >= LEAST_FALLS && steps.falls > FALLS_FOR_A_RISE * steps.rises;
}

/* Adds a Stretch for what comes before the first time, and then one for each record that is not a copy. A line with no
 * time stays after the line before it. So a header stays first, and a stack trace with its message. */
static void copy_records(Rewriter *rewriter, const Source *source, TimeFinder *finder, GArray *order)
{
    g_auto(LineBuffer) lines = {0};
    g_auto(RepeatCounter) in_instant = {0}, seen = {0};
    *array_push(order, Stretch) = (Stretch){0};
    int64_t time = NO_VALUE;
    uint64_t instant = 0;
    bool is_copy = false;
    for (Line line; !rewriter->error && lines_walk(&lines, source, &line, &rewriter->error);) {
        LineTimes times = record_times(finder, line.text, true);
        if (times.first != NO_VALUE) {
            instant += times.first != time;
            time = times.first;
            is_copy = times.unique && came_back(&in_instant, &seen, text_hash(line.text), instant);
        }
        if (is_copy)
            continue;
        Stretch added =
            rewriter_add(rewriter, &(LogRecord){line.number, line.looks_cut ? RECORD_CUT : 0, .raw = line.text});
        if (times.first != NO_VALUE)
            g_array_append_val(order, added);
        else
            g_array_index(order, Stretch, order->len - 1).length += added.length;
    }
}

static Source *turn(Spool *spool, const Source *source, TimeFinder *finder, GError **error)
{
    Rewriter rewriter = rewriter_begin(spool, source);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(Stretch));
    copy_records(&rewriter, source, finder, order);
    for (Stretch *low = (Stretch *)order->data + 1, *high = low + order->len - 2; low < high; low++, high--) {
        Stretch kept = *low;
        *low = *high;
        *high = kept;
    }
    return rewriter_finish(&rewriter, order, error);
}

bool turn_if_newest_first(Spool *spool, Source **source, GError **error)
{
    g_auto(TimeFinder) finder = {0};
    GError *failure = NULL;
    bool newest_first = is_newest_first(*source, &finder, &failure);
    if (failure) {
        g_propagate_error(error, failure);
        return false;
    }
    return !newest_first || source_replace(source, turn(spool, *source, &finder, error));
}
