/* Native JSON Lines. Events keep the order of their files, and the first carries the options that describe the run. */
#include "export/export.h"
#include "order/permits.h"
#include "output/json_writer.h"
#include "output/printers.h"
#include "trace/author.h"

#define SIGNATURE "\"exported_by\":\"locktrace\""

enum {
    BLOCK_EVENTS = 8192
};

/* A block of one run's events, and where their text goes. */
typedef struct JsonlBlock {
    const Log *log;
    unsigned run;
    const Trace *trace;
    const Order *order;
    GStrv processes, locks, words; /* by id: as JSON strings */
    bool opens_file;               /* no earlier run has an event */
    uint32_t from, to;
    JsonWriter *json;
    GString *id; /* scratch space */
} JsonlBlock;

JSON_INLINE void put_process(const JsonlBlock *block, const char *key, uint32_t process)
{
    if (process != NONE)
        json_raw(block->json, key, process == PEER_ALL ? "\"*\"" : block->processes[process]);
}

JSON_INLINE void put_time(JsonWriter *json, const char *key, int64_t time, unsigned digits)
{
    if (time == NO_VALUE)
        return;
    while (time % tick_of(digits))
        digits++;
    json_word(json, key, time_text(time, digits).text);
}

JSON_INLINE void put_present(JsonWriter *json, const char *key, int64_t number)
{
    if (number != NO_VALUE)
        json_number(json, key, number);
}

static void put_message(const JsonlBlock *block, const Event *event)
{
    if (event->message != MESSAGE_OTHER)
        json_word(block->json, "message", message_kind_names[event->message]);
    else if (event->label != NONE)
        json_raw(block->json, "message", block->words[event->label]);
    put_process(block, "peer", event->peer);
    put_process(block, "origin", event->origin);
    if (event->id != NO_ID) {
        trace_append_id(block->trace, event->id, g_string_truncate(block->id, 0));
        json_text(block->json, "id", block->id->str);
    }
}

static void put_grant(JsonWriter *json, const Event *event)
{
    if (event->flags & FLAG_SHARED)
        json_word(json, "mode", "shared");
    if (event->lease != NO_VALUE)
        json_decimal(json, "lease", event->lease, 9);
    put_time(json, "until", event->until, 0);
    if (event->flags & FLAG_FENCE)
        json_number(json, "fence", event->fence);
    if (event->max_holders == CAPACITY_UNKNOWN)
        json_word(json, "capacity", "unknown");
    else if (event->max_holders)
        json_number(json, "capacity", event->max_holders);
}

/* A queue is an array of names, and a vector an object of counts. */
static void put_list(const JsonlBlock *block, uint32_t index, bool counted)
{
    if (index == NONE)
        return;
    json_begin(block->json, counted ? "vector" : "queue", !counted);
    List list = trace_list(block->trace, index);
    for (const ListItem *item = list.items; item < list.items + list.length; item++) {
        if (!counted) {
            put_process(block, NULL, item->process);
        } else if (item->process != NONE) {
            json_quoted_key(block->json, block->processes[item->process]);
            json_number(block->json, NULL, item->count);
        }
    }
    json_end(block->json);
}

/* A pid with no host means something only within its own file. */
static void put_author(const JsonlBlock *block, uint32_t event)
{
    static const char *const keys[] = {"host", "pid", "thread", "request_id"};
    Author author = author_of(block->trace, event);
    if (!author.parts[AUTHOR_HOST].length && block->log->sources->len > 1)
        author.parts[AUTHOR_PID].length = 0;
    for (size_t part = 0; part < G_N_ELEMENTS(keys); part++) {
        Text value = author.parts[part];
        if (value.length)
            json_text(block->json, keys[part],
                      g_string_append_len(g_string_truncate(block->id, 0), value.data, (gssize)value.length)->str);
    }
}

static void put_fields(const JsonlBlock *block, uint32_t index)
{
    JsonWriter *json = block->json;
    Event event = trace_event(block->trace, index);
    put_process(block, "process", event.process);
    json_word(json, "event", event_kind_names[event.kind]);
    put_time(json, "time", event.time, trace_digits(block->trace, index));
    put_time(json, "earliest", event.earliest, 0);
    if (event.flags & FLAG_MAYBE)
        json_bool(json, "maybe", true);
    if (*trace_lock_name(block->trace, index))
        json_raw(block->json, "lock", block->locks[event.lock]);
    put_message(block, &event);
    put_present(json, "stamp", event.stamp);
    put_present(json, "clock", event.clock);
    if (block->log->options->capacities->len &&
        (event.max_holders || (event.kind == EVENT_ENTER && is_semaphore(block->order, event.lock))))
        event.max_holders = lock_capacity(block->order, event.lock);
    put_grant(json, &event);
    put_list(block, event.vector, true);
    put_list(block, event.queue, false);
    if (event.author != NONE)
        put_author(block, index);
}

/* Whether an option is also true of the export. `zone` is not, since times are written in UTC. `order` is not if
 * several files were joined. `capacity` is written on the entries. */
static bool still_holds(const OptionSpec *spec, const Log *log)
{
    return spec->describes_run && !g_str_equal(spec->name, "zone") && !g_str_equal(spec->name, "capacity") &&
           (log->sources->len == 1 || !g_str_equal(spec->name, "order"));
}

/* A remark that keeps the log from passing must keep the export from passing too. */
static void put_remark(JsonWriter *json, const char *key, const Remark *remark)
{
    if (remark)
        json_text(json, key, remark->text);
}

static void put_assumptions(JsonWriter *json, const Log *log)
{
    const GArray *settings = log->options->settings;
    g_autoptr(GHashTable) values = g_hash_table_new_full(NULL, NULL, NULL, g_free); /* by OptionSpec */
    for (unsigned i = 0; i < settings->len; i++) {
        const Setting *setting = &g_array_index(settings, Setting, i);
        const OptionSpec *spec = option_spec(setting->name);
        const char *earlier = spec->repeats ? g_hash_table_lookup(values, spec) : NULL;
        if (still_holds(spec, log))
            g_hash_table_insert(values, (void *)spec, g_strjoin(",", setting->value, earlier, NULL));
    }
    json_word(json, "exported_by", "locktrace");
    json_begin_object(json, "assume");
    for (unsigned i = 0; i < settings->len; i++) {
        const OptionSpec *spec = option_spec(g_array_index(settings, Setting, i).name);
        if (g_hash_table_contains(values, spec))
            json_text(json, spec->name, g_hash_table_lookup(values, spec));
        g_hash_table_remove(values, spec);
    }
    json_end(json);
    if (log->drafted)
        json_bool(json, "drafted", true);
    g_autoptr(GString) unsure = g_string_new(NULL);
    for (Unsure kind = 0; kind < UNSURE_KINDS; kind++)
        if (log->unsure >> kind & 1)
            g_string_append_printf(unsure, "%s%s", unsure->len ? " " : "", unsure_names[kind]);
    if (unsure->len)
        json_text(json, "unsure", unsure->str);
    put_remark(json, "unread", log_first_remark(log, REMARK_UNREAD));
    put_remark(json, "same_name", log_first_remark(log, REMARK_SAME_NAME));
    put_remark(json, "unsure_hold", log_first_remark(log, REMARK_UNSURE_HOLD));
    put_remark(json, "unsure_day", log_first_remark(log, REMARK_UNSURE_DAY));
}

static void print_block(void *data, GString *out, void *unused G_GNUC_UNUSED)
{
    g_autofree JsonlBlock *block = data;
    g_autoptr(GString) id = g_string_new(NULL);
    block->id = id;
    JsonWriter *json = block->json = &(JsonWriter){out};
    for (uint32_t event = block->from; event < block->to; event++) {
        json_begin_object(json, NULL);
        if (block->opens_file && !event)
            put_assumptions(json, block->log);
        put_fields(block, event);
        if (block->log->runs->len > 1)
            json_number(json, "run", block->run + 1);
        json_end(json);
        append(out, "\n");
    }
}

static void write_run(const Analysis *analysis, unsigned run, bool opens_file, FILE *stream)
{
    const Log *log = analysis->log;
    const Trace *trace = log_run(log, run);
    g_auto(GStrv) processes = json_quote_names(&trace->processes);
    g_auto(GStrv) locks = json_quote_names(&trace->locks);
    g_auto(GStrv) words = json_quote_names(&trace->words);
    g_autoptr(Printers) printers = printers_new(stream, printers_for(log->options->jobs), print_block, NULL);
    JsonlBlock block = {log, run, trace, analysis->runs[run].run.order, processes, locks, words, opens_file};
    for (; block.to < trace->count; block.from = block.to) {
        block.to += MIN(BLOCK_EVENTS, trace->count - block.from);
        if (!printers_add(printers, g_memdup2(&block, sizeof block)))
            break;
    }
}

static void write_jsonl(const Analysis *analysis, FILE *stream)
{
    bool opens_file = true;
    for (unsigned run = 0; run < analysis->run_count && !ferror(stream); run++) {
        write_run(analysis, run, opens_file, stream);
        opens_file &= !log_run(analysis->log, run)->count;
    }
}

const Export jsonl_export = {write_jsonl, SIGNATURE};
