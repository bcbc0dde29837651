/* Writes a simulated run's lines as text. Every value is a number or one of our own words, so nothing needs quoting or
 * escaping. */
#include "base/times.h"
#include "simulate/simulate.h"

enum {
    NUMBER_SIZE = 24,
    FLUSH_SIZE = 1 << 16
};

/* Writes at least `width` digits and returns their end. printf would take most of a run's time. */
static char *put_number(char *out, uint64_t number, int width)
{
    int length = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        length++;
    length = MAX(length, width);
    for (int i = length; i--; number /= 10)
        out[i] = (char)('0' + number % 10);
    return out + length;
}

static Text tagged(char *buffer, char tag, uint64_t number)
{
    *buffer = tag;
    return (Text){buffer, put_number(buffer + 1, number, 1) - buffer};
}

typedef struct Writer {
    NativeSyntax syntax;
    FILE *stream;
    char *buffer, *at;
    int64_t second;
    TimeText second_text;
} Writer;

static inline void put(Writer *writer, const char *text)
{
    size_t length = strlen(text);
    memcpy(writer->at, text, length);
    writer->at += length;
}

/* Begins a field that follows another, and returns whether it is present. */
static inline bool open_field(Writer *writer, const char *name, bool present)
{
    if (writer->syntax == NATIVE_CSV) {
        put(writer, ",");
    } else if (present) {
        put(writer, writer->syntax == NATIVE_JSONL ? ",\"" : " ");
        put(writer, name);
        put(writer, writer->syntax == NATIVE_JSONL ? "\":" : "=");
    }
    return present;
}

static inline void put_quote(Writer *writer)
{
    if (writer->syntax == NATIVE_JSONL)
        put(writer, "\"");
}

static inline void put_word(Writer *writer, const char *name, const char *word)
{
    if (!open_field(writer, name, word))
        return;
    put_quote(writer);
    put(writer, word);
    put_quote(writer);
}

static inline void put_tagged(Writer *writer, const char *name, char tag, uint64_t number, bool present)
{
    if (!open_field(writer, name, present))
        return;
    put_quote(writer);
    writer->at += tagged(writer->at, tag, number).length;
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
        writer->at = put_number(writer->at, value, 1);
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
    put(writer, openings[writer->syntax]);
    put(writer, writer->second_text.text);
    writer->at = put_number(writer->at, time % SECOND / 1000, 6);
    put(writer, "Z");
    put_quote(writer);
}

static void put_queue(Writer *writer, const GArray *queue, bool present)
{
    if (!open_field(writer, "queue", present))
        return;
    put(writer, "\"");
    for (guint i = 0; i < queue->len; i++) {
        put(writer, i ? " " : "");
        writer->at += tagged(writer->at, 'P', g_array_index(queue, uint32_t, i) + 1).length;
    }
    put(writer, "\"");
}

static bool flush(Writer *writer)
{
    size_t length = writer->at - writer->buffer;
    writer->at = writer->buffer;
    return fwrite(writer->buffer, 1, length, writer->stream) == length;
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
    put(writer, writer->syntax == NATIVE_JSONL ? "}\n" : "\n");
    return writer->at - writer->buffer < FLUSH_SIZE || flush(writer);
}

bool simulate_write(const Scenario *scenario, NativeSyntax syntax, FILE *stream)
{
    /* Room for one more line, with every process in its queue. */
    g_autofree char *buffer = g_malloc(FLUSH_SIZE + (size_t)NUMBER_SIZE * (scenario->processes + 16));
    Writer writer = {syntax, stream, buffer, buffer, NO_VALUE};
    if (syntax == NATIVE_CSV)
        put(&writer, "time,process,event,message,peer,origin,stamp,clock,id,queue\n");
    bool whole = simulate(scenario, write_line, &writer);
    return flush(&writer) && whole;
}
