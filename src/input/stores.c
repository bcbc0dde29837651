#include "input/stores.h"

#include "base/once.h"
#include "input/newest_first.h"
#include "input/reshape.h"
#include "input/text_parse.h"
#include "input/word_search.h"

#define POD_KEYS "kubernetes.pod.name kubernetes.pod_name k8s.pod.name pod_name pod "
#define ELASTIC                                                                 \
    .time = "@timestamp", .text = "message log msg", .id = "_id", .fields = "", \
    .host = POD_KEYS "container.name container.id host.name host.hostname hostname host agent.hostname agent.name"
#define OTEL_HOST                                                                                                \
    "resource.attributes.k8s.pod.name resource.attributes.service.instance.id resource.attributes.container.id " \
    "resource.attributes.host.name resource.attributes.service.name"
#define SPLUNK .time = "_time", .text = "_raw", .host = POD_KEYS "host"

enum {
    TITLE_ROWS = 5
};

static const Store stores[] = {
    /* CloudWatch: filter-log-events and get-log-events */
    {"\"ingestionTime\"", "events", "", "timestamp", "message", "logStreamName", "eventId", "ingestionTime"},
    /* Google Cloud Logging */
    {"\"insertId\"", "entries", "", "timestamp", "textPayload jsonPayload",
     "resource.labels.pod_name labels.instanceId resource.labels.instance_id labels.instance_name "
     "resource.labels.node_name",
     "insertId", "insertId", .whole = "jsonPayload"},
    /* logcli --output jsonl */
    {"\"line\"", NULL, "", "timestamp", "line",
     "labels.pod labels.pod_name labels.k8s_pod_name labels.instance labels.container labels.host labels.hostname",
     .others = "labels."},
    /* Elasticsearch: search hits */
    {"\"_source\"", "hits", "_source.", ELASTIC},
    {"\"_index\"", "hits", "fields.", ELASTIC},
    /* Datadog: the search API, and the JSON of its log explorer */
    {"\"attributes\"", "data", "attributes.", "timestamp", "message", POD_KEYS "host", "id", "id", "attributes."},
    {"\"content\"", "logs", "content.", "timestamp", "message", POD_KEYS "host", "id", "id", "attributes."},
    /* Splunk: JSON of the export API, of a job's results, and CSV */
    {"\"_raw\"", NULL, "result.", SPLUNK},
    {"_raw", "results", "", SPLUNK},
    /* OpenTelemetry */
    {"\"resourceLogs\"", "logRecords", "", "timeUnixNano observedTimeUnixNano", "body", OTEL_HOST,
     .fields = "attributes."},
    {"\"resourceSpans\"", "spans", "", "startTimeUnixNano", "name", OTEL_HOST, "spanId", .spans = true},
    /* CloudWatch Logs Insights: JSON and CSV */
    {"@message", "results", "", "@timestamp", "@message", "@logStream", "@ptr"},
    /* Elasticsearch: documents alone, as a shipper wrote them */
    {"\"@timestamp\"", NULL, "", ELASTIC, .proof = "agent.type kubernetes.pod.name kubernetes.pod_name"},
    /* journalctl's verbose and export modes */
    {"_BOOT_ID=", NULL, "", "__REALTIME_TIMESTAMP", "MESSAGE", "_HOSTNAME", "__CURSOR", "_BOOT_ID", .in_order = true},
};

/* CSV alone: as JSON, these keys are as likely a program's own. */
static const Store tables[] = {
    /* Kibana's Discover */
    {"@timestamp", NULL, "", ELASTIC},
    /* Datadog */
    {"Service", NULL, "", "Date", "Content Message", POD_KEYS "Host", NULL, "Service Host", ""},
    /* CloudWatch's console */
    {"timestamp,message", NULL, "", "timestamp", "message", "logStreamName", NULL, "logStreamName"},
};

/* Fields that say how a line was shipped, and not what it means. */
static bool is_shipping_field(Text key)
{
    static const char *const names[] = {"agent",   "ecs",          "host",          "kubernetes", "container", "cloud",
                                        "input",   "log",          "data_stream",   "docker",     "stream",    "tags",
                                        "service", "orchestrator", "elastic_agent", NULL};
    return text_starts_with(key, "_") || text_starts_with(key, "@") || text_starts_with(key, "event.") ||
           text_is_one_of(text_take_until(&key, "."), names);
}

void append_field(GString *out, Text key, Text value)
{
    bool quoted = false;
    for (size_t i = 0; i < value.length; i++)
        quoted |= (unsigned char)value.data[i] <= ' ' || value.data[i] == '"';
    g_string_append_printf(out, "%s%.*s=%s", out->len ? " " : "", TEXT_ARGS(key), quoted ? "\"" : "");
    for (size_t i = 0; i < value.length; i++) {
        char byte = value.data[i];
        if (quoted && (byte == '"' || byte == '\\' || byte == '\n'))
            g_string_append_c(out, '\\');
        g_string_append_c(out, byte == '\n' ? 'n' : byte);
    }
    g_string_append(out, quoted ? "\"" : "");
}

/* Puts the program's own fields back in its line, as key=value after the message's first line. */
static Text with_own_fields(const Store *store, const FlatRecord *fields, const LogRecord *record, GString *out)
{
    Text rest = record->text;
    append_text(g_string_truncate(out, 0), text_take_until(&rest, "\n"));
    for (unsigned i = 0; i < fields->pairs->len; i++) {
        Pair pair = g_array_index(fields->pairs, Pair, i);
        const char *value = pair.value.data;
        if (value != record->text.data && value != record->envelope.time.data && value != record->envelope.host.data &&
            text_skip(&pair.key, store->prefix) &&
            (text_skip(&pair.key, store->fields) || text_skip(&pair.key, "body.")) && !is_shipping_field(pair.key))
            append_field(out, pair.key, pair.value);
    }
    if (rest.length)
        append_line(out, rest);
    return text_in(out);
}

/* Datadog names the pod in a tag. */
static Text tagged_pod(const FlatRecord *fields)
{
    for (unsigned i = 0; i < fields->pairs->len; i++) {
        Pair pair = g_array_index(fields->pairs, Pair, i);
        if (g_str_has_suffix(pair.key.data, "tags") && text_skip(&pair.value, "pod_name:"))
            return pair.value;
    }
    return text_of("");
}

Text store_read(const Store *store, const FlatRecord *fields, LogRecord *record, GString *buffer)
{
    Text pod = tagged_pod(fields);
    record->envelope = (Envelope){
        flat_get(fields, store->prefix, store->time), pod.length ? pod : flat_get(fields, store->prefix, store->host),
        flat_get(fields, "", "SYSLOG_IDENTIFIER"), flat_get(fields, "", "_PID resource.attributes.process.pid")};
    record->text = flat_get(fields, store->prefix, store->text);
    if (store->fields && !store->spans && !text_starts_with(record->text, "{"))
        record->text = with_own_fields(store, fields, record, buffer);
    return flat_get(fields, "", store->id);
}

/* How many of a file's first records are like a store's. */
typedef struct Trial {
    const Store *store;
    TimeFinder *times;
    unsigned records, alike;
} Trial;

static bool has_only_known_keys(const Store *store, const FlatRecord *fields)
{
    for (unsigned i = 0; store->others && i < fields->pairs->len; i++) {
        Text key = g_array_index(fields->pairs, Pair, i).key;
        if (!text_is(key, store->time) && !text_is(key, store->text) && !text_starts_with(key, store->others))
            return false;
    }
    return true;
}

static void try_record(void *data, G_GNUC_UNUSED uint32_t number, G_GNUC_UNUSED Text raw, const FlatRecord *fields)
{
    Trial *trial = data;
    const Store *store = trial->store;
    if (!fields || !fields->pairs->len)
        return;
    trial->records++;
    bool has_time = first_time_in(trial->times, flat_get(fields, store->prefix, store->time)) != NO_VALUE;
    bool has_text = flat_find(fields, store->prefix, store->text) || (store->fields && store->list);
    bool is_native = flat_find(fields, "", "event");
    trial->alike += has_time && has_text && !is_native && has_only_known_keys(store, fields) &&
                    (!store->proof || flat_find(fields, "", store->proof));
}

static bool fits(const Store *store, Text head, const RecordScan *setup)
{
    g_auto(TimeFinder) times = {0};
    Trial trial = {store, &times};
    g_auto(RecordScan) scan = {setup->syntax, setup->list, setup->whole, setup->header, try_record, &trial};
    for (uint32_t number = 1; head.length; number++)
        record_scan_line(&scan, text_trim(text_take_until(&head, "\n")), number);
    record_scan_end(&scan);
    return 2 * trial.alike > trial.records;
}

/* Those that may hold a CSV header. */
static Text first_rows(Text head)
{
    Text rest = head;
    for (unsigned row = 0; row <= TITLE_ROWS; row++)
        text_take_until(&rest, "\n");
    return (Text){head.data, head.length - rest.length};
}

static RecordSyntax syntax_of(Text head)
{
    Text start = after_asides(head);
    if (text_starts_with(start, "__CURSOR=") || text_locate(head, "\n    _BOOT_ID="))
        return RECORDS_JOURNAL;
    return text_starts_with(start, "{") || text_starts_with(start, "[") ? RECORDS_JSON : RECORDS_CSV;
}

static const Store *first_to_fit(const Store *first, size_t count, Text head, RecordScan *scan, bool *has_mark)
{
    Text marked = scan->syntax == RECORDS_CSV ? first_rows(head) : head;
    for (const Store *store = first; store < first + count; store++) {
        if (!text_locate(marked, store->mark))
            continue;
        *has_mark = true;
        scan->whole = store->whole;
        scan->header = store->mark;
        scan->list = NULL;
        if (fits(store, head, scan))
            return store;
        scan->list = store->list;
        if (store->list && fits(store, head, scan))
            return store;
    }
    return NULL;
}

static WordSearch *search_for_marks(void)
{
    WordSearch *search = g_new0(WordSearch, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(stores); i++) {
        Text mark = text_of(stores[i].mark);
        text_skip(&mark, "\"");
        if (!word_search_add(search, mark))
            g_assert_not_reached();
    }
    return search;
}

/* One search for all the marks spares most files a search for each. */
static bool may_have_mark(Text head)
{
    static WordSearch *marks;
    ONCE(marks, search_for_marks());
    return word_search_finds(marks, head);
}

const Store *store_detect(Text head, RecordScan *scan, bool *may_fit)
{
    scan->syntax = syntax_of(head);
    const Store *store = may_have_mark(head) ? first_to_fit(stores, G_N_ELEMENTS(stores), head, scan, may_fit) : NULL;
    return store || scan->syntax != RECORDS_CSV ? store
                                                : first_to_fit(tables, G_N_ELEMENTS(tables), head, scan, &(bool){0});
}
