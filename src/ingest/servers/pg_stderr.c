/* PostgreSQL's stderr log, to records. A line is log_line_prefix, a label, a colon and two spaces; a record goes on
 * over lines that are indented or have a label such as DETAIL. */
#include "ingest/servers/pg_prefix.h"
#include "ingest/servers/pg_server.h"
#include "input/text_parse.h"

enum {
    PG_OTHER = PG_PARTS, /* a part that says nothing about locks, such as HINT */
    LONGEST_PREFIX = 512,
    SQLSTATE_LENGTH = 5,
};

typedef struct StderrLog {
    PgServer server;

    /* The record that later lines may continue. */
    bool open;
    LineTime at;
    GString *parts[PG_OTHER + 1];
    unsigned last_part;
    GArray *detail_lines;
} StderrLog;

static void keep(GString *string, Text text)
{
    string->len = 0;
    append_text(string, text);
}

/* log_error_verbosity = verbose puts a code first. */
static Text without_sqlstate(Text message)
{
    bool coded = message.length > SQLSTATE_LENGTH && g_ascii_isdigit(message.data[SQLSTATE_LENGTH - 1]) &&
                 text_starts_with(text_after(message, SQLSTATE_LENGTH), ": ");
    return coded ? text_after(message, SQLSTATE_LENGTH + 2) : message;
}

/* A CacheableParser. Returns the PgPart that the line holds, PG_OTHER, or NONE if it has no label. The text after the
 * label is put in PG_MESSAGE whatever the part, and PG_TIME is the prefix from its time on. */
static uint32_t parse_labelled(G_GNUC_UNUSED void *data, Text line, Fields *found)
{
    static const struct {
        const char *label;
        unsigned part;
    } labels[] = {{"LOG", PG_MESSAGE},   {"DETAIL", PG_DETAIL},   {"STATEMENT", PG_STATEMENT}, {"ERROR", PG_MESSAGE},
                  {"FATAL", PG_MESSAGE}, {"WARNING", PG_MESSAGE}, {"NOTICE", PG_MESSAGE},      {"INFO", PG_MESSAGE},
                  {"DEBUG", PG_MESSAGE}, {"PANIC", PG_MESSAGE},   {"HINT", PG_OTHER},          {"CONTEXT", PG_OTHER},
                  {"QUERY", PG_OTHER},   {"LOCATION", PG_OTHER},  {"BACKTRACE", PG_OTHER}};
    const char *colon = text_locate((Text){line.data, MIN(line.length, LONGEST_PREFIX)}, ":  ");
    size_t end = colon ? colon - line.data : 0;
    for (size_t i = 0; end && i < G_N_ELEMENTS(labels); i++) {
        size_t length = strlen(labels[i].label);
        if (end < length || !text_is((Text){colon - length, length}, labels[i].label))
            continue;
        Text prefix = {line.data, end - length}, pid = prefix_pid(prefix);
        fields_set(found, PG_TIME, prefix_time(prefix, pid));
        fields_set(found, PG_PID, pid);
        fields_set(found, PG_DATABASE, prefix_database(prefix));
        fields_set(found, PG_SEVERITY, (Text){colon - length, length});
        fields_set(found, PG_MESSAGE, without_sqlstate(text_after(line, end + strlen(":  "))));
        return labels[i].part;
    }
    return NONE;
}

/* Through syslog, each line starts with the numbers of its message and of its piece: [12-1]. */
static bool skip_sequence(Text *text)
{
    Text rest = *text;
    bool numbered = text_skip(&rest, "[") && text_take_digits(&rest).length && text_skip(&rest, "-") &&
                    text_take_digits(&rest).length && text_skip(&rest, "] ");
    *text = numbered ? rest : *text;
    return numbered;
}

static bool skip_indent(Text *text)
{
    return text_skip(text, "\t") || text_skip(text, "#011") || text_skip(text, "  ");
}

/* Heroku has its own words before those numbers: app[postgres.41]: [DATABASE] [12-2]. */
static bool skip_to_later_piece(Text *text)
{
    text_take_until(text, "] ");
    if (!skip_sequence(text) || text_starts_with((Text){text->data - strlen("-1] "), strlen("-1] ")}, "-1] "))
        return false;
    skip_indent(text);
    return true;
}

static void end_record(StderrLog *log, Sink *sink)
{
    if (!log->open)
        return;
    log->open = false;
    PgRecord record = {log->at, .detail_lines = log->detail_lines};
    for (unsigned part = 0; part < PG_PARTS; part++)
        record.parts[part] = text_in(log->parts[part]);
    server_read(&log->server, &record, sink);
}

static void begin_record(StderrLog *log, const Fields *fields, const Line *line, Sink *sink)
{
    end_record(log, sink);
    Text pid = fields_get(fields, PG_PID), time = fields_get(fields, PG_TIME);
    if (line->envelope) {
        pid = pid.length ? pid : line->envelope->pid;
        time = text_contains(time, ":") ? time : line->envelope->time;
    }
    log->open = true;
    log->at = (LineTime){server_clock(&log->server, time), sink_location(sink, line)};
    keep(log->parts[PG_SEVERITY], fields_get(fields, PG_SEVERITY));
    keep(log->parts[PG_PID], pid);
    if (text_starts_with(pid, ".")) /* the second half of a session id */
        g_string_printf(log->parts[PG_PID], "%lu", strtoul(log->parts[PG_PID]->str + 1, NULL, 16));
    keep(log->parts[PG_DATABASE], fields_get(fields, PG_DATABASE));
    keep(log->parts[PG_DETAIL], text_of(""));
    keep(log->parts[PG_STATEMENT], text_of(""));
    if (log->detail_lines->len)
        g_array_set_size(log->detail_lines, 0);
}

/* False if it has no label. */
static bool read_labelled(StderrLog *log, Text text, const Line *line, Sink *sink)
{
    Fields fields;
    fields.present = 0;
    uint32_t part = parse_with_cache(sink_parse_cache(sink, PARSER_OF_RECORDS), IGNORES_DIGITS, text, &fields,
                                     parse_labelled, NULL);
    if (part == NONE)
        return false;
    if (part == PG_MESSAGE)
        begin_record(log, &fields, line, sink);
    log->last_part = part;
    keep(log->parts[part], fields_get(&fields, PG_MESSAGE));
    return true;
}

static void read_line(void *state, const Line *line, Sink *sink)
{
    StderrLog *log = state;
    Text text = line->text;
    if (line->envelope)
        skip_sequence(&text);
    bool indented = skip_indent(&text), labelled = !indented && read_labelled(log, text, line, sink);
    if (indented || (!labelled && skip_to_later_piece(&text))) {
        append_line(log->parts[log->last_part], text);
    } else if (!labelled) {
        /* This line may have begun a record, whose later lines must not be added to the previous record. */
        if (text_trim(line->text).length)
            end_record(log, sink);
        sink_unmatched(sink, line);
        return;
    }
    if (log->last_part == PG_DETAIL)
        *array_push(log->detail_lines, Location) = sink_location(sink, line);
}

static void finish(void *state, Sink *sink)
{
    end_record(state, sink);
    server_finish(&((StderrLog *)state)->server, sink);
}

/* Other programs print "ERROR:  " too, but not these. */
static bool detect(G_GNUC_UNUSED const Reader *reader, const LineSample *head)
{
    for (unsigned i = 0; i < head->count; i++) {
        Fields fields;
        fields.present = 0;
        if (parse_labelled(NULL, head->lines[i].text, &fields) == NONE)
            continue;
        Text message = fields_get(&fields, PG_MESSAGE);
        if (text_is(fields_get(&fields, PG_SEVERITY), "STATEMENT") || text_starts_with(message, "duration: ") ||
            text_starts_with(message, "statement: ") || text_starts_with(message, "database system is ") ||
            text_starts_with(message, "checkpoint ") || text_starts_with(message, "connection authorized: ") ||
            text_contains(message, "Lock on ") || sql_mentions_locks(message) || text_is(message, "deadlock detected"))
            return true;
    }
    return false;
}

static void *open_log(G_GNUC_UNUSED const Reader *reader, const Source *source, G_GNUC_UNUSED const void *survey)
{
    StderrLog *log = g_new(StderrLog, 1);
    *log = (StderrLog){.detail_lines = g_array_new(false, false, sizeof(Location))};
    for (int part = 0; part <= PG_OTHER; part++)
        log->parts[part] = g_string_new(NULL);
    server_init(&log->server, source);
    return log;
}

static void close_log(void *state)
{
    StderrLog *log = state;
    server_clear(&log->server);
    for (int part = 0; part <= PG_OTHER; part++)
        g_string_free(log->parts[part], true);
    g_array_unref(log->detail_lines);
    g_free(log);
}

const Reader postgresql_stderr_reader = {POSTGRESQL_READER, .detect = detect, .open = open_log,
                                         .read = read_line, .finish = finish, .close = close_log};
