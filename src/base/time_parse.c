#include "base/time_scan.h"

#define NOT_A_COUNT (-2)

struct TimeParser {
    char *pattern; /* NULL for counts and for the common spellings */
    int decimals;  /* of a count's unit; UNIT_BY_MAGNITUDE for the common spellings; or NOT_A_COUNT */
    DateOrder order;
    DateEvidence evidence;
    struct {
        char text[64];
        size_t length; /* 0 if there is none */
        TimeFields fields;
        const char *rest; /* of the pattern */
    } head;
    struct {
        WrittenDate written;
        bool unordered, year_leads, ambiguous;
        uint32_t julian; /* 0 if there is none */
    } date;
};

static int decimals_of(const char *pattern)
{
    static const struct {
        const char *name;
        int decimals;
    } units[] = {{"s", 0}, {"%s", 0}, {"%s.%f", 0}, {"ms", 3}, {"us", 6}, {"ns", 9}};
    if (!pattern)
        return UNIT_BY_MAGNITUDE;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (strcmp(pattern, units[i].name) == 0)
            return units[i].decimals;
    return NOT_A_COUNT;
}

TimeParser *time_parser_new(const char *pattern)
{
    TimeParser *parser = g_new0(TimeParser, 1);
    parser->decimals = decimals_of(pattern);
    if (parser->decimals == NOT_A_COUNT)
        parser->pattern = time_pattern_expand(pattern);
    return parser;
}

void time_parser_free(TimeParser *parser)
{
    if (parser)
        g_free(parser->pattern);
    g_free(parser);
}

void time_parser_set_order(TimeParser *parser, DateOrder order)
{
    parser->order = order;
    parser->date.julian = 0;
}

static void widen_range(DateEvidence *evidence, DateOrder order, uint32_t julian)
{
    if (julian == 0)
        return;
    uint32_t first = evidence->orders[order].first;
    evidence->orders[order].first = first ? MIN(first, julian) : julian;
    evidence->orders[order].last = MAX(evidence->orders[order].last, julian);
}

void time_parser_gather(const TimeParser *parser, DateEvidence *evidence)
{
    evidence->ambiguous |= parser->evidence.ambiguous;
    evidence->twelve_hours |= parser->evidence.twelve_hours;
    for (DateOrder order = 0; order < DATE_ORDERS; order++) {
        evidence->orders[order].refuted |= parser->evidence.orders[order].refuted;
        widen_range(evidence, order, parser->evidence.orders[order].first);
        widen_range(evidence, order, parser->evidence.orders[order].last);
    }
}

/* Reads a date such as 1/2/27 in the parser's order, or else in the first in which it exists. */
static uint32_t order_date(TimeParser *parser, const TimeFields *fields)
{
    uint32_t readings[DATE_ORDERS];
    for (DateOrder order = 0; order < DATE_ORDERS; order++)
        readings[order] = julian_day_in_order(fields, order);
    uint32_t julian = readings[parser->order];
    for (DateOrder order = 0; order < DATE_ORDERS && julian == 0; order++)
        julian = readings[order];
    if (julian == 0)
        return 0;
    for (DateOrder order = 0; order < DATE_ORDERS; order++) {
        parser->date.ambiguous |= readings[order] && readings[order] != julian;
        parser->evidence.orders[order].refuted |= readings[order] == 0;
        widen_range(&parser->evidence, order, readings[order]);
    }
    parser->evidence.ambiguous |= parser->date.ambiguous;
    parser->evidence.twelve_hours |= fields->meridiem != HOURS_24;
    return julian;
}

static int field_or(int field, int otherwise)
{
    return field == ABSENT ? otherwise : field;
}

static uint32_t day_of(TimeParser *parser, const TimeFields *fields)
{
    WrittenDate date = fields->date;
    if (parser->date.julian && memcmp(&parser->date.written, &date, sizeof date) == 0 &&
        parser->date.unordered == fields->unordered && parser->date.year_leads == fields->year_leads)
        return parser->date.julian;
    parser->date.written = date;
    parser->date.unordered = fields->unordered;
    parser->date.year_leads = fields->year_leads;
    parser->date.ambiguous = false;
    parser->date.julian = fields->unordered ? order_date(parser, fields)
                                            : julian_day(field_or(date.year, UNKNOWN_YEAR), field_or(date.month, 1),
                                                         field_or(date.day, 1));
    return parser->date.julian;
}

static TimeGap gap_of(const TimeFields *fields)
{
    if (fields->date.year != ABSENT)
        return TIME_WHOLE;
    if (fields->date.day != ABSENT)
        return TIME_NO_YEAR;
    return fields->hour != ABSENT ? TIME_NO_DATE : TIME_NO_HOUR;
}

/* False if there is no such time. A leap second, 60, is the next minute's first. */
static bool time_of_fields(TimeParser *parser, const TimeFields *fields, ParsedTime *parsed)
{
    int hour = field_or(fields->hour, 0);
    if (fields->meridiem != HOURS_24 && hour <= 12)
        hour = hour % 12 + (fields->meridiem == HOURS_PM ? 12 : 0);
    int64_t day = day_of(parser, fields);
    if (day == 0 || hour > 23 || fields->minute > 59 || fields->second > 60)
        return false;
    int64_t seconds = (day - JULIAN_1970) * 86400 + hour * 3600 + fields->minute * 60 + fields->second - fields->offset;
    if (ABS(seconds) >= TIME_LIMIT / SECOND)
        return false;
    *parsed = (ParsedTime){.time = seconds * SECOND + fields->nanosecond,
                           .digits = fields->digits,
                           .gap = gap_of(fields),
                           .local = !fields->zoned,
                           .ambiguous = parser->date.ambiguous};
    return true;
}

static bool scan_tail(const TimeParser *parser, Scan *scan, TimeFields *fields)
{
    return parser->pattern ? scan_pattern_tail(scan, parser->head.rest, fields) : scan_common_tail(scan, fields);
}

static bool resume_after_head(const TimeParser *parser, Scan *scan, TimeFields *fields)
{
    size_t length = parser->head.length;
    if (length == 0 || !scan_sees_digit(scan, length) || memcmp(scan->at, parser->head.text, length) != 0)
        return false;
    *fields = parser->head.fields;
    Scan tail = {scan->at + length, scan->end};
    if (!scan_tail(parser, &tail, fields))
        return false;
    *scan = tail;
    return true;
}

static TimeHead scan_head(TimeParser *parser, Scan *scan, TimeFields *fields)
{
    const char *start = scan->at, *rest = parser->pattern;
    *fields = NO_TIME_FIELDS;
    TimeHead head = rest ? scan_pattern_head(scan, &rest, fields) : scan_common_head(scan, fields);
    if (head == HEAD_FOUND) {
        size_t length = scan->at - start;
        parser->head.length = length <= sizeof parser->head.text ? length : 0;
        memcpy(parser->head.text, start, parser->head.length);
        parser->head.fields = *fields;
        parser->head.rest = rest;
    }
    return head;
}

/* Whether a number that ends here is only the start of a date, a time or an address. */
static bool number_goes_on(const Scan *scan)
{
    char next = scan_peek(scan, 0);
    return next && strchr("-/:.T", next) && g_ascii_isalnum(scan_peek(scan, 1));
}

size_t time_parse(TimeParser *parser, Text text, ParsedTime *parsed)
{
    if (text.length == 0)
        return 0;
    Scan scan = {text.data, text.data + text.length}, count = scan;
    if (parser->decimals >= 0)
        return scan_count(&count, parser->decimals, parsed) ? count.at - text.data : 0;

    TimeFields fields;
    if (!resume_after_head(parser, &scan, &fields)) {
        bool counted = !parser->pattern && scan_count(&count, UNIT_BY_MAGNITUDE, parsed);
        if (counted && count.at == count.end)
            return text.length;
        TimeHead head = scan_head(parser, &scan, &fields);
        if (head == HEAD_NONE)
            return counted && !number_goes_on(&count) ? count.at - text.data : 0;
        if (head == HEAD_FOUND && !scan_tail(parser, &scan, &fields))
            return 0;
    }
    return time_of_fields(parser, &fields, parsed) ? scan.at - text.data : 0;
}
