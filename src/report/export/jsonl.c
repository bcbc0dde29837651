/* Native JSON Lines. Events keep the order of their files, and the first carries the options that describe the run. */
#include "report/export.h"
#include "report/json_stream.h"
#include "report/json_writer.h"

#define MARK "\"exported_by\":\"locktrace\""

typedef struct Writer {
    FILE *stream;
    const Trace *trace;
    GStrv processes, locks, words; /* quoted */
    GString *id;
} Writer;

static void put_name(const Writer *writer, const char *before, const char *quoted)
{
    put(writer->stream, before);
    put(writer->stream, quoted);
}

static void put_process(const Writer *writer, const char *before, uint32_t process)
{
    if (process != NONE)
        put_name(writer, before, process == PEER_ALL ? "\"*\"" : writer->processes[process]);
}

static void put_time(FILE *stream, const char *before, int64_t time, unsigned digits)
{
    if (time == NO_VALUE)
        return;
    while (time % tick_of(digits))
        digits++;
    put_word(stream, before, time_text(time, digits).text);
}

static void put_present(FILE *stream, const char *before, int64_t number)
{
    if (number != NO_VALUE)
        put_number(stream, before, number);
}

static void put_message(const Writer *writer, const Event *event)
{
    if (event->message != MESSAGE_OTHER)
        put_word(writer->stream, ",\"message\":", message_kind_names[event->message]);
    else if (event->label != NONE)
        put_name(writer, ",\"message\":", writer->words[event->label]);
    put_process(writer, ",\"peer\":", event->peer);
    put_process(writer, ",\"origin\":", event->origin);
    if (event->id != NO_ID) {
        trace_append_id(writer->trace, event->id, g_string_truncate(writer->id, 0));
        put_string(writer->stream, ",\"id\":", writer->id->str);
    }
}

static void put_grant(FILE *stream, const Event *event)
{
    if (event->flags & FLAG_SHARED)
        put(stream, ",\"mode\":\"shared\"");
    if (event->lease != NO_VALUE)
        put_decimal(stream, ",\"lease\":", event->lease, 9);
    put_time(stream, ",\"until\":", event->until, 0);
    if (event->flags & FLAG_FENCE)
        put_number(stream, ",\"fence\":", event->fence);
}

/* A queue is an array of names, and a vector an object of counts. */
static void put_list(const Writer *writer, uint32_t index, bool counted)
{
    if (index == NONE)
        return;
    put(writer->stream, counted ? ",\"vector\":{" : ",\"queue\":[");
    List list = trace_list(writer->trace, index);
    const char *separator = "";
    for (const ListItem *item = list.items; item < list.items + list.length; item++) {
        if (item->process == NONE)
            continue;
        put_process(writer, separator, item->process);
        if (counted)
            put_number(writer->stream, ":", item->count);
        separator = ",";
    }
    put(writer->stream, counted ? "}" : "]");
}

static void put_fields(const Writer *writer, uint32_t index)
{
    FILE *stream = writer->stream;
    Event event = trace_event(writer->trace, index);
    put_process(writer, "\"process\":", event.process);
    put_word(stream, ",\"event\":", event_kind_names[event.kind]);
    put_time(stream, ",\"time\":", event.time, trace_digits(writer->trace, index));
    put_time(stream, ",\"earliest\":", event.earliest, 0);
    if (event.flags & FLAG_MAYBE)
        put(stream, ",\"maybe\":true");
    if (*trace_lock_name(writer->trace, index))
        put_name(writer, ",\"lock\":", writer->locks[event.lock]);
    put_message(writer, &event);
    put_present(stream, ",\"stamp\":", event.stamp);
    put_present(stream, ",\"clock\":", event.clock);
    put_grant(stream, &event);
    put_list(writer, event.vector, true);
    put_list(writer, event.queue, false);
}

/* The times are in UTC now, and the order of lines says nothing across what were several files. */
static bool still_holds(const OptionSpec *spec, const Log *log)
{
    return spec->describes_run && !g_str_equal(spec->name, "zone") &&
           (log->sources->len == 1 || !g_str_equal(spec->name, "order"));
}

static void put_assumptions(FILE *stream, const Log *log)
{
    const Options *options = log->options;
    g_autoptr(json_object) assume = json_object_new_object();
    for (unsigned i = 0; i < options->settings->len; i++) {
        const Setting *setting = &g_array_index(options->settings, Setting, i);
        const OptionSpec *spec = option_spec(setting->name);
        if (!still_holds(spec, log))
            continue;
        const char *earlier = spec->repeats ? json_object_get_string(json_object_object_get(assume, spec->name)) : NULL;
        g_autofree char *value = g_strjoin(",", setting->value, earlier, NULL);
        json_set_text(assume, spec->name, value);
    }
    put(stream, MARK ",\"assume\":");
    json_print_compact(stream, assume);
    put(stream, log->drafted ? ",\"drafted\":true," : ",");
}

static void write_jsonl(const Analysis *analysis, FILE *stream)
{
    bool first = true;
    g_autoptr(GString) id = g_string_new(NULL);
    for (unsigned run = 0; run < analysis->run_count; run++) {
        const Trace *trace = analysis->runs[run].run.trace;
        g_auto(GStrv) processes = json_quote_names(&trace->processes);
        g_auto(GStrv) locks = json_quote_names(&trace->locks);
        g_auto(GStrv) words = json_quote_names(&trace->words);
        Writer writer = {stream, trace, processes, locks, words, id};
        for (uint32_t event = 0; event < trace->count; event++, first = false) {
            put(stream, "{");
            if (first)
                put_assumptions(stream, analysis->log);
            put_fields(&writer, event);
            if (analysis->run_count > 1)
                put_number(stream, ",\"run\":", run + 1);
            put(stream, "}\n");
        }
    }
}

const Export jsonl_export = {write_jsonl, MARK};
