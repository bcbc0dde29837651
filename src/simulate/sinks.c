/* Where a simulated run's lines go: into a trace, or out as text. Every value is a number or one of our own words, so
 * nothing needs quoting or escaping. */
#include "base/append.h"
#include "base/times.h"
#include "simulate/simulate.h"

static void append_tagged(GString *out, char tag, uint64_t number)
{
    append_digits(g_string_append_c(out, tag), number, 1);
}

typedef struct Collector {
    Trace *trace;
    GString *name;
} Collector;

static Text tagged(Collector *collector, char tag, uint64_t number)
{
    append_tagged(g_string_truncate(collector->name, 0), tag, number);
    return (Text){collector->name->str, collector->name->len};
}

static bool add_to_trace(void *data, const Event *line, const GArray *queue)
{
    Collector *collector = data;
    Trace *trace = collector->trace;
    Event event = *line;
    if (event.id != NO_ID)
        event.id = trace_intern_id(trace, tagged(collector, 'm', event.id));
    if (event.kind == EVENT_QUEUE) {
        g_autofree ListItem *items = g_new0(ListItem, queue->len + 1);
        for (guint i = 0; i < queue->len; i++)
            items[i].process = g_array_index(queue, uint32_t, i);
        event.queue = trace_add_list(trace, items, queue->len);
    }
    trace_add(trace, &event);
    return true;
}

Trace *simulate_trace(const Scenario *scenario)
{
    Trace *trace = trace_new();
    g_autoptr(GString) name = g_string_new(NULL);
    Collector collector = {trace, name};
    for (uint32_t process = 0; process < scenario->processes; process++)
        names_intern(&trace->processes, tagged(&collector, 'P', process + 1));
    simulate(scenario, add_to_trace, &collector);
    trace_finish(trace);
    return trace;
}

typedef struct Writer {
    NativeSyntax syntax;
    FILE *stream;
    GString *out;
    int64_t second;
    TimeText second_text;
} Writer;

/* Begins a field that follows another, and returns whether it is present. */
static inline bool open_field(Writer *writer, const char *name, bool present)
{
    if (writer->syntax == NATIVE_CSV) {
        append(writer->out, ",");
    } else if (present) {
        append(writer->out, writer->syntax == NATIVE_JSONL ? ",\"" : " ");
        append(writer->out, name);
        append(writer->out, writer->syntax == NATIVE_JSONL ? "\":" : "=");
    }
    return present;
}

static inline void put_quote(Writer *writer)
{
    if (writer->syntax == NATIVE_JSONL)
        append(writer->out, "\"");
}

static inline void put_word(Writer *writer, const char *name, const char *word)
{
    if (!open_field(writer, name, word))
        return;
    put_quote(writer);
    append(writer->out, word);
    put_quote(writer);
}

static inline void put_tagged(Writer *writer, const char *name, char tag, uint64_t number, bool present)
{
    if (!open_field(writer, name, present))
        return;
    put_quote(writer);
    append_tagged(writer->out, tag, number);
    put_quote(writer);
}

static inline void put_process(Writer *writer, const char *name, uint32_t process)
{
    if (process == PEER_ALL)
        put_word(writer, name, "*");
    else
        put_tagged(writer, name, 'P', process + 1, process != NONE);
}

static inline void put_counter(Writer *writer, const char *name, int64_t value)
{
    if (open_field(writer, name, value != NO_VALUE))
        append_number(writer->out, value);
}

static void put_time(Writer *writer, int64_t time)
{
    static const char *const openings[] = {
        [NATIVE_JSONL] = "{\"time\":\"", [NATIVE_CSV] = "", [NATIVE_LOGFMT] = "time="};
    if (time / SECOND != writer->second) {
        writer->second = time / SECOND;
        writer->second_text = time_text(writer->second * SECOND, 0);
        *strchr(writer->second_text.text, 'Z') = '.';
    }
    append(writer->out, openings[writer->syntax]);
    append(writer->out, writer->second_text.text);
    append_digits(writer->out, time % SECOND / 1000, 6);
    append(writer->out, "Z");
    put_quote(writer);
}

static void put_queue(Writer *writer, const GArray *queue, bool present)
{
    if (!open_field(writer, "queue", present))
        return;
    append(writer->out, "\"");
    for (guint i = 0; i < queue->len; i++) {
        append(writer->out, i ? " " : "");
        append_tagged(writer->out, 'P', g_array_index(queue, uint32_t, i) + 1);
    }
    append(writer->out, "\"");
}

static bool write_line(void *data, const Event *event, const GArray *queue)
{
    Writer *writer = data;
    put_time(writer, event->time);
    put_process(writer, "process", event->process);
    put_word(writer, "event", event_kind_names[event->kind]);
    put_word(writer, "message", event->message == MESSAGE_OTHER ? NULL : message_kind_names[event->message]);
    put_process(writer, "peer", event->peer);
    put_process(writer, "origin", event->origin);
    put_counter(writer, "stamp", event->stamp);
    put_counter(writer, "clock", event->clock);
    put_tagged(writer, "id", 'm', event->id, event->id != NO_ID);
    put_queue(writer, queue, event->kind == EVENT_QUEUE);
    append(writer->out, writer->syntax == NATIVE_JSONL ? "}\n" : "\n");
    drain_if_full(writer->out, writer->stream);
    return !ferror_unlocked(writer->stream);
}

bool simulate_write(const Scenario *scenario, NativeSyntax syntax, FILE *stream)
{
    g_autoptr(GString) out = g_string_new(NULL);
    Writer writer = {syntax, stream, out, NO_VALUE};
    if (syntax == NATIVE_CSV)
        append(out, "time,process,event,message,peer,origin,stamp,clock,id,queue\n");
    bool whole = simulate(scenario, write_line, &writer);
    drain(out, stream);
    return whole && !ferror(stream);
}
