#include "input/exports.h"

#include "base/sort.h"
#include "input/newest_first.h"
#include "input/spans.h"
#include "input/stores.h"
#include "input/text_parse.h"

#define LONG_HEAD_BYTES (128 * KIB)

/* What has been seen of one host's records. */
typedef struct HostProgress {
    LineTimes last;
    uint64_t instant; /* a number that changes whenever the host's time does */
} HostProgress;

typedef struct Export {
    const Store *store;
    Rewriter rewriter;
    TimeParser *parser;
    GString *buffer;
    Pairs inner;
    GArray *stretches, *shipped; /* Stretch and ShippedLine, by record */
    TimeFinder own_times;        /* in the text of a record */
    TimeSteps steps;
    Names hosts;
    GArray *progress; /* HostProgress, by host */
    RepeatCounter *seen, in_instant;
    uint64_t salt; /* differs from one file to the next */
} Export;

static uint64_t hash_of(const Export *export, const LogRecord *record, Text id)
{
    const Envelope *envelope = &record->envelope;
    /* Files that name no host may come from different ones. */
    uint64_t hash = envelope->host.length || id.length ? text_hash(envelope->host) : export->salt;
    const Text parts[] = {envelope->time, envelope->pid, record->text};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        hash = hash_mix(hash ^ text_hash(parts[i]));
    return hash;
}

static void keep_record(Export *export, const LogRecord *record, ShippedLine shipped)
{
    *array_push(export->stretches, Stretch) = rewriter_add(&export->rewriter, record);
    g_array_append_val(export->shipped, shipped);
}

static void add_record(Export *export, LogRecord record, Text id)
{
    ParsedTime parsed;
    if (!time_parse(export->parser, record.envelope.time, &parsed)) {
        record.flags |= record.text.length ? RECORD_UNREAD : 0; /* its place among the others is unknown */
        keep_record(export, &record, (ShippedLine){.time = NO_VALUE});
        return;
    }
    uint32_t index = names_intern(&export->hosts, record.envelope.host);
    if (index == export->progress->len)
        *array_push(export->progress, HostProgress) = (HostProgress){{NO_VALUE, NO_VALUE}};
    HostProgress *host = &g_array_index(export->progress, HostProgress, index);
    LineTimes times = {parsed.time, first_time_in(&export->own_times, record.text)};
    time_steps_add(&export->steps, host->last, times);
    *host = (HostProgress){times, host->instant + (times.first != host->last.first)};
    uint64_t hash = hash_of(export, &record, id);
    if (!(id.length ? repeat_count(export->seen, hash, text_hash(id)) > 0
                    : came_back(&export->in_instant, export->seen, hash, host->instant)))
        keep_record(export, &record, (ShippedLine){hash, parsed.time, index});
}

static void add_span(Export *export, LogRecord record, Text id, const FlatRecord *span)
{
    GString *line = g_string_truncate(export->buffer, 0);
    if (!span_describe_hold(span, record.envelope.host, line))
        return;
    size_t length = line->len;
    record.text = text_in(g_string_append(line, " event=enter"));
    add_record(export, record, id);
    record.envelope.time = flat_get(span, "", "endTimeUnixNano");
    record.text = text_in(g_string_append(g_string_truncate(line, length), " event=exit"));
    record.raw.length = 0;
    add_record(export, record, id);
}

/* Fluent Bit ships a container's line in a record of its own, inside the store's. */
static void unwrap_shipper(Pairs *pairs, LogRecord *record)
{
    if (!text_contains(record->text, "\"log\"") || !pairs_from_json(pairs, record->text) ||
        !pairs_get(pairs, "log").length || !(pairs_get(pairs, "stream").length || pairs_get(pairs, "source").length))
        return;
    record->text = pairs_get(pairs, "log");
    Text pod = pairs_get_nested(pairs, "kubernetes.pod_name");
    record->envelope.host = pod.length ? pod : record->envelope.host;
}

static void found_record(void *data, uint32_t number, Text raw, const FlatRecord *fields)
{
    Export *export = data;
    LogRecord record = {number, RECORD_UNWRAPPED, .raw = raw};
    if (!fields) {
        record = (LogRecord){number, RECORD_UNWRAPPED | RECORD_UNREAD, .text = text_take_until(&raw, "\n")};
        keep_record(export, &record, (ShippedLine){.time = NO_VALUE});
        return;
    }
    Text id = store_read(export->store, fields, &record, export->buffer);
    unwrap_shipper(&export->inner, &record);
    if (export->store->spans)
        add_span(export, record, id, fields);
    else
        add_record(export, record, id);
}

/* Records of one time keep their order, or the reverse of it if the export is newest first. A CSV header has no time,
 * and so stays first. */
static GArray *oldest_first(const Export *export)
{
    uint32_t count = export->stretches->len;
    bool reversed = !export->store->spans && export->steps.falls > export->steps.rises;
    g_autofree uint32_t *records = indexes_new(count);
    g_autofree int64_t *times = g_new(int64_t, count);
    ShippedLine *shipped = (ShippedLine *)export->shipped->data;
    for (uint32_t i = 0; i < count; i++) {
        records[i] = reversed ? count - 1 - i : i;
        times[i] = shipped[i].time;
    }
    if (count && !export->store->in_order)
        sort_by_key(records, count, times);
    mark_resent_lines(shipped, records, count);
    GArray *order = g_array_sized_new(false, false, sizeof(Stretch), count);
    for (uint32_t i = 0; i < count; i++)
        if (!shipped[records[i]].is_copy)
            g_array_append_val(order, g_array_index(export->stretches, Stretch, records[i]));
    return order;
}

static Source *unwrap(Spool *spool, const Source *source, const Store *store, RecordScan *scan, RepeatCounter *seen,
                      GError **error)
{
    g_autoptr(TimeParser) parser = time_parser_new(NULL);
    g_autoptr(GString) buffer = g_string_new(NULL);
    g_autoptr(GArray) stretches = g_array_new(false, false, sizeof(Stretch));
    g_autoptr(GArray) shipped = g_array_new(false, false, sizeof(ShippedLine));
    g_autoptr(GArray) progress = g_array_new(false, false, sizeof(HostProgress));
    Export export = {store,
                     rewriter_begin(spool, source),
                     parser,
                     buffer,
                     .stretches = stretches,
                     .shipped = shipped,
                     .progress = progress,
                     .seen = seen,
                     .salt = seen->lines.count};
    scan->found = found_record;
    scan->data = &export;
    g_autoptr(GError) failure = NULL;
    if (!export.rewriter.error)
        record_scan_source(scan, source, &failure);
    scan->data = NULL;
    if (!export.rewriter.error)
        export.rewriter.error = g_steal_pointer(&failure);
    g_autoptr(GArray) order = oldest_first(&export);
    pairs_clear(&export.inner);
    names_clear(&export.hosts);
    time_finder_clear(&export.own_times);
    repeat_counter_clear(&export.in_instant);
    return rewriter_finish(&export.rewriter, order, error);
}

bool unwrap_if_export(Spool *spool, Source **source, Text head, RepeatCounter *seen, GError **error)
{
    g_auto(RecordScan) scan = {0};
    bool may_fit = false;
    const Store *store = store_detect(head, &scan, &may_fit);
    if (!store && head.length < (*source)->size && may_fit) {
        size_t length = MIN((*source)->size, LONG_HEAD_BYTES);
        g_autofree char *longer = g_malloc(length);
        if (!source_read(*source, 0, longer, length, error))
            return false;
        store = store_detect((Text){longer, length}, &scan, &may_fit);
    }
    return !store || source_replace(source, unwrap(spool, *source, store, &scan, seen, error));
}
