#include "ingest/samples.h"

#include "ingest/event_text.h"
#include "ingest/ingest.h"

unsigned format_sample_count(const Format *format)
{
    return format->samples ? yaml_count(format->samples) : 0;
}

/* Makes the event that the map describes, so that it may be written in any way that a log could have it. */
static bool emit_expected(Sink *sink, const Yaml *map, const Trace *trace, uint32_t event, GError **error)
{
    Fields fields = {0};
    fields_set(&fields, FIELD_EVENT, text_of(event_kind_names[trace->kind[event]]));
    for (unsigned i = 0; i < yaml_count(map); i++) {
        uint32_t field = vocabulary_find(field_vocabulary(), text_of(yaml_key(map, i)->text));
        if (field == NONE)
            return yaml_unknown(yaml_key(map, i), "field", field_names, error);
        if (!yaml_expect(yaml_item(map, i), YAML_SCALAR, "a field's value", error))
            return false;
        fields_set(&fields, field, text_of(yaml_item(map, i)->text));
    }
    return sink_emit(sink, &fields, &(Line){.number = 1}) ||
           yaml_error(map, error, "%s", g_array_index(sink->batch->remarks, Remark, 0).text);
}

static bool event_agrees(const Yaml *map, const Source *source, const Trace *trace, uint32_t event, GError **error)
{
    SinkSettings rules = {0};
    g_autoptr(EventBatch) batch = batch_new();
    g_auto(Sink) sink = {&rules};
    sink_begin(&sink, batch, &jsonl_reader, source, 0);
    if (!yaml_expect(map, YAML_MAP, "an event", error) || !emit_expected(&sink, map, trace, event, error))
        return false;
    const Trace *expected = sink.part->trace;
    for (unsigned i = 0; i < yaml_count(map); i++) {
        Field field = vocabulary_find(field_vocabulary(), text_of(yaml_key(map, i)->text));
        g_autofree char *wanted = event_field_text(expected, 0, field), *got = event_field_text(trace, event, field);
        bool same = field == FIELD_TIME    ? trace_time(expected, 0) == trace_time(trace, event)
                    : field == FIELD_LEASE ? trace_lease(expected, 0) == trace_lease(trace, event)
                                           : g_str_equal(wanted, got);
        if (!same)
            return yaml_error(yaml_item(map, i), error, "the %s should be '%s', but is '%s'", field_names[field],
                              wanted, got);
    }
    return true;
}

static bool log_agrees(const Yaml *sample, const Source *source, const Log *log, GError **error)
{
    const Yaml *events = yaml_get(sample, "events");
    if (events && !yaml_expect(events, YAML_LIST, "events", error))
        return false;
    for (unsigned i = 0; i < log->remarks->len; i++)
        if (g_array_index(log->remarks, Remark, i).kind == REMARK_BAD_LINE)
            return yaml_error(sample, error, "%s", g_array_index(log->remarks, Remark, i).text);
    unsigned wanted = events ? yaml_count(events) : 0, given = 0;
    for (unsigned run = 0; run < log->runs->len; run++)
        for (uint32_t event = 0; event < log_run(log, run)->count; event++, given++)
            if (given < wanted && !event_agrees(yaml_item(events, given), source, log_run(log, run), event, error))
                return false;
    return given == wanted ||
           yaml_error(sample, error, "the sample should give %u event%s, but gives %u%s", wanted,
                      wanted == 1 ? "" : "s", given, log->unmatched_lines ? ": no rule matches" : "");
}

static char *text_of_sample(const Yaml *sample, GError **error)
{
    static const char *const keys[] = {"line", "lines", "file", "events", NULL};
    if (!yaml_expect_keys(sample, keys, error))
        return NULL;
    const Yaml *lines = yaml_get(sample, yaml_get(sample, "line") ? "line" : "lines");
    if (!lines) {
        yaml_error(sample, error, "this sample has no 'line'");
        return NULL;
    }
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < yaml_count_listed(lines); i++)
        g_string_append_printf(text, "%s\n", yaml_listed(lines, i)->text);
    return g_string_free(text, false);
}

bool format_sample_passes(const Format *format, unsigned index, GError **error)
{
    const Yaml *sample = yaml_item(format->samples, index), *file = yaml_get(sample, "file");
    g_autofree char *text = yaml_expect(sample, YAML_MAP, "a sample", error) ? text_of_sample(sample, error) : NULL;
    if (!text)
        return false;
    g_autoptr(Inputs) inputs = inputs_from_text(file ? file->text : "sample", text);
    g_autoptr(Options) options = options_new();
    g_autoptr(Log) log = ingest_sample(inputs, format, options, UINT64_MAX, NULL, error);
    return log && log_agrees(sample, inputs_source(inputs, 0), log, error);
}
