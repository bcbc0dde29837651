/* Any bytes are options and a trace, so that all the effort goes into ordering, replay, the checks and the outputs.
 *
 *     input   two bytes that pick options, a byte for the algorithm, events
 *     event   kind and message, process and peer, two bytes that pick fields, a byte for each of those
 */
#include <stdlib.h>

#include "base/times.h"
#include "tests/fuzz/fuzz.h"

enum {
    PROCESSES = 6,
    LOCKS = 4,
    LONGEST_LIST = 7,
};

typedef struct Decoder {
    Text left;
    Trace *trace;
    int64_t now; /* or NO_VALUE while no event has had a time */
    unsigned digits;
    bool by_process; /* each process has a file of its own */
} Decoder;

static unsigned take_byte(Decoder *in)
{
    if (!in->left.length)
        return 0;
    in->left.length--;
    return (uint8_t)*in->left.data++;
}

static unsigned take_bits(Decoder *in)
{
    unsigned low = take_byte(in);
    return low | take_byte(in) << 8;
}

static bool next_bit(unsigned *bits)
{
    bool bit = *bits & 1;
    *bits >>= 1;
    return bit;
}

/* Mostly small, and sometimes the most that a reader lets through. */
static int64_t take_number(Decoder *in, int64_t unit)
{
    int64_t number = (int64_t)take_byte(in) - 16;
    return number == -16 ? -TIME_LIMIT : number == 239 ? TIME_LIMIT : number * unit;
}

static int64_t take_time(Decoder *in)
{
    int64_t time = (in->now == NO_VALUE ? 0 : in->now) + take_number(in, tick_of(in->digits));
    return CLAMP(time, -TIME_LIMIT, TIME_LIMIT);
}

static uint32_t name_of(Names *names, char letter, unsigned number)
{
    return names_intern(names, (Text){(char[]){letter, (char)('0' + number)}, 2});
}

static uint32_t process_of(Decoder *in, unsigned number)
{
    return name_of(&in->trace->processes, 'P', number % PROCESSES);
}

static uint32_t take_list(Decoder *in, bool counted)
{
    ListItem items[LONGEST_LIST];
    unsigned shape = take_byte(in), length = shape % (LONGEST_LIST + 1);
    for (unsigned i = 0; i < length; i++) {
        unsigned byte = take_byte(in);
        items[i].process = counted && shape & 0x80 ? NONE : process_of(in, byte);
        items[i].count = !counted ? 0 : byte == UINT8_MAX ? INT64_MAX : byte / PROCESSES;
    }
    return trace_add_list(in->trace, items, length);
}

static void take_grant(Decoder *in, Event *event, unsigned fields)
{
    event->flags |= next_bit(&fields) ? FLAG_SHARED : 0;
    if (next_bit(&fields) && event->kind != EVENT_EXIT) {
        event->fence = take_number(in, 1);
        event->flags |= FLAG_FENCE;
    }
    if (event->kind != EVENT_ENTER && event->kind != EVENT_RENEW)
        return;
    if (next_bit(&fields))
        event->lease = llabs(take_number(in, tick_of(in->digits)));
    if (next_bit(&fields))
        event->until = take_time(in);
}

static void take_message(Decoder *in, Event *event, unsigned fields, unsigned peer)
{
    if (!next_bit(&fields))
        event->peer = peer >= 2 * PROCESSES && event->kind == EVENT_SEND ? PEER_ALL : process_of(in, peer);
    if (event->kind == EVENT_DEFER)
        return;
    if (next_bit(&fields))
        event->origin = process_of(in, take_byte(in));
    if (next_bit(&fields)) {
        char id[8];
        g_snprintf(id, sizeof id, "m%u", take_byte(in));
        event->id = trace_intern_id(in->trace, text_of(id));
    }
    if (next_bit(&fields) && event->message == MESSAGE_OTHER)
        event->label = name_of(&in->trace->words, 'w', take_byte(in) % 2);
}

static void take_event(Decoder *in)
{
    /* Half of all events are sends and receives. */
    unsigned what = take_byte(in), kind = what % 32, who = take_byte(in), fields = take_bits(in);
    Event event = event_blank();
    event.kind = kind < EVENT_KINDS ? kind : EVENT_SEND + kind % 2;
    event.process = process_of(in, who % 16);
    event.location = (Location){in->by_process ? who % 16 % PROCESSES : 0, in->trace->count + 1, in->trace->count};
    if (next_bit(&fields)) {
        event.time = in->now = take_time(in);
        event.flags = in->digits;
    }
    if (next_bit(&fields))
        event.earliest = take_time(in);
    if (next_bit(&fields))
        event.lock = name_of(&in->trace->locks, 'L', take_byte(in) % LOCKS);
    if (next_bit(&fields))
        event.clock = take_number(in, 1);
    if (next_bit(&fields))
        event.stamp = take_number(in, 1);
    if (next_bit(&fields))
        event.vector = take_list(in, true);
    event.flags |= next_bit(&fields) ? FLAG_MAYBE : 0;
    if (event.kind == EVENT_SEND || event.kind == EVENT_RECEIVE)
        event.message = what / 32;
    if (event.kind <= EVENT_LOSE)
        take_grant(in, &event, fields);
    else if (event.kind <= EVENT_DEFER)
        take_message(in, &event, fields, who / 16);
    else if (event.kind == EVENT_QUEUE)
        event.queue = take_list(in, false);
    trace_add(in->trace, &event);
}

static Log *take_empty_log(Decoder *in)
{
    static const char *const settings[][2] = {
        {"ending", "complete"}, {"ending", "cut"},   {"order", "line"},  {"exit", "late"},
        {"skew", "0"},          {"skew", "5ms"},     {"lease", "20ms"},  {"fair", "true"},
        {"max-wait", "9ms"},    {"max-hold", "9ms"}, {"processes", "3"}, {"max-overtakes", "1"},
    };
    g_autoptr(Options) options = fuzz_options();
    unsigned bits = take_bits(in), algorithm = take_byte(in) % ALGORITHMS;
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        if (next_bit(&bits))
            options_set(options, settings[i][0], settings[i][1], NULL);
    if (algorithm)
        options_set(options, "algorithm", algorithm_names[algorithm], NULL);
    Log *log = log_new(options);
    log->format = g_strdup("bytes");
    log->drafted = next_bit(&bits);
    in->by_process = next_bit(&bits);
    in->digits = (bits + 1) % 4 * 3;
    for (unsigned i = 0; i < PROCESSES; i++)
        g_ptr_array_add(log->sources, g_strdup_printf("P%u.log", i));
    return log;
}

static bool read_line(G_GNUC_UNUSED void *data, G_GNUC_UNUSED Location location, GString *out)
{
    g_string_assign(out, "a line");
    return true;
}

void fuzz_trace(Text input)
{
    Decoder in = {input, trace_new(), NO_VALUE};
    Log *log = take_empty_log(&in);
    log->lines.read = read_line;
    while (in.left.length)
        take_event(&in);
    trace_finish(in.trace);
    g_ptr_array_add(log->runs, in.trace);
    exercise(log, input);
}
