/* PostgreSQL's csvlog and jsonlog, to records. */
#include "ingest/servers/pg_server.h"
#include "input/text_parse.h"

/* Each version has only added columns at the end. */
static const struct {
    unsigned column;
    const char *key;
} places[PG_PARTS] = {
    [PG_TIME] = {0, "timestamp"},           [PG_PID] = {3, "pid"},          [PG_DATABASE] = {2, "dbname"},
    [PG_SEVERITY] = {11, "error_severity"}, [PG_MESSAGE] = {13, "message"}, [PG_DETAIL] = {14, "detail"},
    [PG_STATEMENT] = {19, "statement"},
};

enum {
    LEAST_COLUMNS = 22
};

typedef struct StructuredLog {
    PgServer server;
    Pairs pairs;
    Location location; /* of the record's first line */
    GString *row;      /* the lines so far of a row whose quoted cell is open; else empty */
} StructuredLog;

/* False if `parse` finds no record in the text. */
static bool read_record(StructuredLog *log, Text text, CacheableParser *parse, Sink *sink)
{
    Fields fields;
    fields.present = 0;
    /* The digits of a JSON escape do matter. */
    Ignored ignored = memchr(text.data, '\\', text.length) ? IGNORES_NOTHING : IGNORES_DIGITS;
    if (parse_with_cache(sink_parse_cache(sink, PARSER_OF_RECORDS), ignored, text, &fields, parse, &log->pairs) == NONE)
        return false;
    PgRecord record = {{server_clock(&log->server, fields_get(&fields, PG_TIME)), log->location}};
    for (unsigned part = 0; part < PG_PARTS; part++)
        record.parts[part] = fields_get(&fields, part);
    server_read(&log->server, &record, sink);
    return true;
}

static bool starts_row(Text text)
{
    text_skip(&text, "\"");
    return text_has_shape(text, "0000-00-00 00:00:00.000 ");
}

static bool has_odd_quotes(Text text)
{
    unsigned quotes = 0;
    for (size_t i = 0; i < text.length; i++)
        quotes += text.data[i] == '"';
    return quotes % 2;
}

/* A spreadsheet may have saved it with another delimiter. The first cell is a time, and holds none. */
static bool split_row(Pairs *cells, Text row)
{
    size_t at = 0;
    while (at < row.length && row.data[at] != ',' && row.data[at] != ';' && row.data[at] != '\t')
        at++;
    return at < row.length && pairs_from_csv(cells, row, row.data[at]) && cells->count >= LEAST_COLUMNS &&
           text_has_shape(cells->items[places[PG_PID].column].value, "0");
}

static uint32_t parse_row(void *pairs, Text row, Fields *found)
{
    Pairs *cells = pairs;
    if (!split_row(cells, row))
        return NONE;
    for (unsigned slot = 0; slot < PG_PARTS; slot++)
        fields_set(found, slot, cells->items[places[slot].column].value);
    Text after_pid = found->values[PG_PID];
    text_take_digits(&after_pid);
    return after_pid.length ? NONE : 0;
}

/* A quoted cell may hold line ends. A row that lost its closing quote ends where the next begins. */
static void read_csv(void *state, const Line *line, Sink *sink)
{
    StructuredLog *log = state;
    GString *row = log->row;
    bool sound = true;
    if (starts_row(line->text)) {
        if (row->len)
            sink_bad_line(sink, line, "the row before this one is cut short");
        row->len = 0;
        log->location = sink_location(sink, line);
        sound = read_record(log, line->text, parse_row, sink);
        if (!sound && has_odd_quotes(line->text) && !line->unfinished)
            g_string_append_len(row, line->text.data, (gssize)line->text.length);
    } else if (row->len) {
        append_line(row, line->text);
        if (has_odd_quotes(line->text)) {
            sound = read_record(log, text_in(row), parse_row, sink);
            row->len = 0;
        }
    } else {
        sink_unmatched(sink, line);
    }
    if (!sound && !row->len)
        sink_bad_line(sink, line, "it is not a whole row of csvlog with a plain process id");
}

static uint32_t parse_object(void *members, Text object, Fields *found)
{
    if (!pairs_from_json(members, object))
        return NONE;
    for (unsigned slot = 0; slot < PG_PARTS; slot++)
        fields_set(found, slot, pairs_get(members, places[slot].key));
    return 0;
}

static void read_json(void *state, const Line *line, Sink *sink)
{
    StructuredLog *log = state;
    Text text = text_trim(line->text);
    log->location = sink_location(sink, line);
    if (!text_starts_with(text, "{"))
        sink_unmatched(sink, line);
    else if (!read_record(log, text, parse_object, sink))
        sink_bad_line(sink, line, "it is not one whole JSON object");
}

static bool detect_csv(G_GNUC_UNUSED const Reader *reader, const LineSample *head)
{
    g_auto(Pairs) cells = {0};
    for (const Line *line = head->lines; line < head->lines + head->count; line++)
        if (starts_row(line->text) && split_row(&cells, line->text))
            return true;
    return false;
}

static bool detect_json(G_GNUC_UNUSED const Reader *reader, const LineSample *head)
{
    for (const Line *line = head->lines; line < head->lines + head->count; line++)
        if (text_starts_with(line->text, "{") && text_contains(line->text, "\"error_severity\"") &&
            text_contains(line->text, "\"session_id\""))
            return true;
    return false;
}

static void *open_log(G_GNUC_UNUSED const Reader *reader, const Source *source, G_GNUC_UNUSED const void *survey)
{
    StructuredLog *log = g_new(StructuredLog, 1);
    *log = (StructuredLog){.row = g_string_new(NULL)};
    server_init(&log->server, source);
    return log;
}

static void close_log(void *state)
{
    StructuredLog *log = state;
    server_clear(&log->server);
    pairs_clear(&log->pairs);
    g_string_free(log->row, true);
    g_free(log);
}

#define STRUCTURED POSTGRESQL_READER, .open = open_log, .finish = server_finish, .close = close_log

const Reader postgresql_csv_reader = {STRUCTURED, .detect = detect_csv, .read = read_csv};
const Reader postgresql_json_reader = {STRUCTURED, .detect = detect_json, .read = read_json};
