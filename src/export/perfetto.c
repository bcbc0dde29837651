/* The Trace Event JSON that Perfetto opens. Each process has one thread, with a slice for each event, since a flow must
 * begin and end in a slice. Waits, holds and leases need not nest, so they are asynchronous slices. */
#include "base/printable.h"
#include "checkers/occupancy.h"
#include "export/export.h"
#include "listing/event_description.h"
#include "output/json_writer.h"
#include "output/printers.h"
#include "report/report.h"

#define SIGNATURE "{\"ph\":\"M\",\"pid\":1,\"name\":\"generator\",\"args\":{\"name\":\"locktrace\"}}"
#define MICROSECOND INT64_C(1000)

enum {
    SLICE_SHARE = 400, /* no event's slice takes more than one part in this many of the run */
    /* Nanoseconds. A flow's ends lie this far inside their slices, so that rounding to microseconds cannot move them
     * outside. */
    INSET = 2,
    LEAST_SLICE = 2 * INSET,
    LEAST_STEP = 2 * LEAST_SLICE,

    BLOCK_ITEMS = 4096, /* events or claims */
    BLOCK_TEXT = 1 << 20,
};

/* What is needed to write one run. Each block gets a copy, with its own `out`, `text` and range of ids. */
typedef struct PerfettoRun {
    const Run *run;
    uint32_t first_pid;
    int64_t last_id;
    GStrv files, locks;  /* quoted */
    int64_t origin, end; /* the time that is written as 0; when the run ends */
    int64_t *starts;     /* by event, from the origin */
    int64_t *lengths;
    const Occupancy *occupancy;
    GString *out;
    GString *text; /* scratch space */
} PerfettoRun;

typedef struct PerfettoBlock {
    PerfettoRun writer;
    uint32_t from, to;
    GString *lines; /* the text of those events, each terminated; NULL if they are claims */
} PerfettoBlock;

/* Perfetto sorts by time, and takes a flow to run from its earlier end. So an event stands at its own time or, if that
 * would not put it after its causes, just after them. With no times it stands at its place in the causal order. */
static void place_events(PerfettoRun *writer)
{
    const Trace *trace = writer->run->trace;
    g_autofree uint32_t *latest = indexes_new(trace->processes.count);
    for (uint32_t position = 0; position < trace->count; position++) {
        uint32_t event = order_event(writer->run->order, position), previous = latest[trace->process[event]];
        int64_t time = trace_time(trace, event),
                step = CLAMP(tick_of(trace_digits(trace, event)) / 100, LEAST_STEP, MICROSECOND);
        int64_t start = writer->origin == NO_VALUE ? position * MILLISECOND
                        : time == NO_VALUE         ? 0
                                                   : MIN(time - writer->origin, TIME_LIMIT);
        Causes causes = order_causes(writer->run->order, event);
        for (uint32_t i = 0; i < causes.count; i++)
            start = MAX(start, writer->starts[causes.events[i]] + step);
        if (previous != NONE) {
            start = MAX(start, writer->starts[previous] + step);
            writer->lengths[previous] = (start - writer->starts[previous]) / 2;
        }
        writer->starts[event] = start;
        writer->lengths[event] = TIME_LIMIT;
        writer->end = MAX(writer->end, start);
        latest[trace->process[event]] = event;
    }
}

/* Leaves the record open. Each record has a local JsonWriter, so that the compiler can work out its commas. Ids start
 * at 1, since 0 is the kernel's idle task. */
JSON_INLINE JsonWriter begin_record(const PerfettoRun *writer, const char *phase, uint32_t process, int64_t time)
{
    int64_t pid = writer->first_pid + trace_name_ranks(writer->run->trace)[process];
    JsonWriter json = {writer->out};
    append(writer->out, ",\n");
    json_begin_object(&json, NULL);
    json_word(&json, "ph", phase);
    json_number(&json, "pid", pid);
    json_number(&json, "tid", pid);
    json_decimal(&json, "ts", time, 3);
    return json;
}

static void put_name(const PerfettoRun *writer, uint32_t process, const char *what, const char *name)
{
    JsonWriter json = begin_record(writer, "M", process, 0);
    json_word(&json, "name", what);
    json_begin_object(&json, "args");
    json_text(&json, "name", name);
    json_end(&json);
    json_end(&json);
}

static void put_names(const PerfettoRun *writer, const char *prefix)
{
    const Names *processes = &writer->run->trace->processes;
    for (uint32_t process = 0; process < processes->count; process++) {
        printable_append(g_string_assign(writer->text, prefix), names_get(processes, process));
        put_name(writer, process, "process_name", writer->text->str);
        put_name(writer, process, "thread_name", "events");
    }
}

static void put_event(const PerfettoRun *writer, uint32_t event, const char *line)
{
    const Run *run = writer->run;
    JsonWriter json = begin_record(writer, "X", run->trace->process[event], writer->starts[event]);
    json_decimal(&json, "dur", MIN(writer->lengths[event], MAX(writer->end / SLICE_SHARE, LEAST_SLICE)), 3);
    json_word(&json, "cat", "event");
    json_text(&json, "name", event_label(run->order, event, writer->text));
    json_begin_object(&json, "args");
    json_raw(&json, "file", writer->files[trace_location(run->trace, event).source]);
    json_number(&json, "line", run->trace->line[event]);
    json_text(&json, "text", line);
    json_end(&json);
    json_end(&json);
}

/* One end of the arrow that has the latest id. */
JSON_INLINE void put_flow_end(const PerfettoRun *writer, uint32_t event, bool arrives)
{
    JsonWriter json =
        begin_record(writer, arrives ? "f" : "s", writer->run->trace->process[event], writer->starts[event] + INSET);
    json_word(&json, "cat", "message");
    json_word(&json, "name", "message");
    if (arrives)
        json_word(&json, "bp", "e");
    json_number(&json, "id", writer->last_id);
    json_end(&json);
}

static void put_interval(PerfettoRun *writer, const char *what, uint32_t event, int64_t end, const char *quoted_lock)
{
    const Trace *trace = writer->run->trace;
    const int64_t times[] = {writer->starts[event], MAX(end, writer->starts[event])};
    writer->last_id++;
    for (unsigned i = 0; i < G_N_ELEMENTS(times); i++) {
        JsonWriter json = begin_record(writer, i ? "e" : "b", trace->process[event], times[i]);
        json_word(&json, "cat", what);
        json_number(&json, "id", writer->last_id);
        GString *name = json_value(&json, "name");
        append(name, "\"");
        append(name, what);
        append(name, *trace_lock_name(trace, event) ? " " : "");
        append(name, quoted_lock + 1); /* past its opening quote */
        json_end(&json);
    }
}

/* When the lease of a hold ends, or NO_VALUE. */
static int64_t lease_end(const PerfettoRun *writer, const Claim *claim, ClaimKind kind)
{
    const Run *run = writer->run;
    if (kind != CLAIM_HOLD || writer->origin == NO_VALUE)
        return NO_VALUE;
    return section_deadline(run->trace, &run->order->sections.items[claim->section], run->options->lease);
}

static void put_claim(PerfettoRun *writer, uint32_t index)
{
    ClaimKind kind;
    const Claim *claim = occupancy_claim(writer->occupancy, index, &kind);
    const char *lock = writer->locks[trace_lock(writer->run->trace, claim->event)], *what = "wait";
    if (kind == CLAIM_HOLD)
        what = writer->run->order->sections.items[claim->section].end == NONE ? "hold (no end logged)" : "hold";
    int64_t end = claim->end == NONE ? writer->end : writer->starts[claim->end],
            deadline = lease_end(writer, claim, kind);
    put_interval(writer, what, claim->event, end, lock);
    if (deadline != NO_VALUE)
        put_interval(writer, "lease", claim->event, MIN(deadline, writer->origin + end) - writer->origin, lock);
}

static void put_events(PerfettoRun *writer, const PerfettoBlock *block)
{
    const char *line = block->lines->str;
    for (uint32_t event = block->from; event < block->to; event++, line += strlen(line) + 1) {
        put_event(writer, event, line);
        Causes causes = order_causes(writer->run->order, event);
        for (uint32_t i = 0; i < causes.count; i++) {
            writer->last_id++;
            put_flow_end(writer, causes.events[i], false);
            put_flow_end(writer, event, true);
        }
    }
}

static void print_block(void *data, GString *out, void *unused G_GNUC_UNUSED)
{
    g_autofree PerfettoBlock *block = data;
    g_autoptr(GString) lines = block->lines;
    g_autoptr(GString) text = g_string_new(NULL);
    block->writer.text = text;
    block->writer.out = out;
    if (lines)
        put_events(&block->writer, block);
    for (uint32_t index = block->from; !lines && index < block->to; index++)
        put_claim(&block->writer, index);
}

/* These two make the block that starts at `from`, and reserve the ids that it will use. They return NULL at the end. */
static PerfettoBlock *next_events(PerfettoRun *writer, uint32_t from)
{
    const Run *run = writer->run;
    if (from == run->trace->count)
        return NULL;
    PerfettoBlock block = {*writer, from, from, g_string_new(NULL)};
    for (; block.to < run->trace->count && block.to - from < BLOCK_ITEMS && block.lines->len < BLOCK_TEXT; block.to++) {
        const char *line = log_text_of(run->log, run->trace, block.to, writer->text);
        append_text(block.lines, (Text){line, strlen(line) + 1});
        writer->last_id += order_causes(run->order, block.to).count;
    }
    return g_memdup2(&block, sizeof block);
}

static PerfettoBlock *next_claims(PerfettoRun *writer, uint32_t from)
{
    PerfettoBlock block = {*writer, from, from};
    const Claim *claim;
    ClaimKind kind;
    for (; block.to - from < BLOCK_ITEMS && (claim = occupancy_claim(writer->occupancy, block.to, &kind)); block.to++)
        writer->last_id += 1 + (lease_end(writer, claim, kind) != NO_VALUE);
    return block.to > from ? g_memdup2(&block, sizeof block) : NULL;
}

static void write_blocks(PerfettoRun *writer, PerfettoBlock *(*next)(PerfettoRun *, uint32_t), FILE *stream)
{
    g_autoptr(Printers) printers = printers_new(stream, printers_for(writer->run->options->jobs), print_block, NULL);
    uint32_t from = 0;
    for (PerfettoBlock *block; (block = next(writer, from));) {
        from = block->to;
        if (!printers_add(printers, block))
            break;
    }
}

static void put_findings(const PerfettoRun *writer, const CheckResult *result)
{
    for (unsigned i = 0; i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        uint32_t event = finding_place(finding);
        if (event == NONE)
            continue;
        printable_append(g_string_append(g_string_assign(writer->text, finding->code->id), ": "), finding->message);
        JsonWriter json = begin_record(writer, "i", writer->run->trace->process[event], writer->starts[event]);
        json_word(&json, "s", "g");
        json_word(&json, "cat", severity_names[finding->severity]);
        json_text(&json, "name", writer->text->str);
        json_end(&json);
    }
}

static void write_run(PerfettoRun *writer, const RunAnalysis *analysis, const char *prefix, FILE *stream)
{
    const Run *run = &analysis->run;
    g_autofree int64_t *starts = g_new0(int64_t, run->trace->count);
    g_autofree int64_t *lengths = column_new(int64_t, run->trace->count);
    g_auto(GStrv) locks = json_quote_names(&run->trace->locks);
    uint32_t first = earliest_event(run->trace);
    int64_t origin = first == NONE ? NO_VALUE : run->trace->time[first];
    *writer = (PerfettoRun){run,    writer->first_pid, writer->last_id,    writer->files,       locks, origin, 0,
                            starts, lengths,           .out = writer->out, .text = writer->text};
    place_events(writer);
    put_names(writer, prefix);
    drain(writer->out, stream);
    write_blocks(writer, next_events, stream);
    g_autoptr(Occupancy) occupancy = occupancy_new(run->order);
    writer->occupancy = occupancy;
    write_blocks(writer, next_claims, stream);
    for (unsigned i = 0; i < analysis->results->len; i++)
        put_findings(writer, analysis->results->pdata[i]);
    writer->first_pid += run->trace->processes.count;
}

static void write_perfetto(const Analysis *analysis, FILE *stream)
{
    const GPtrArray *sources = analysis->log->sources;
    g_auto(GStrv) files = g_new0(char *, sources->len + 1);
    for (unsigned i = 0; i < sources->len; i++)
        files[i] = json_quote(sources->pdata[i]);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) out = g_string_new("{\"traceEvents\":[" SIGNATURE);
    PerfettoRun writer = {.first_pid = 1, .files = files, .out = out, .text = text};
    for (unsigned run = 0; run < analysis->run_count && !ferror(stream); run++) {
        g_autofree char *prefix = analysis->run_count > 1 ? g_strdup_printf("run %u: ", run + 1) : g_strdup("");
        write_run(&writer, &analysis->runs[run], prefix, stream);
    }
    append(out, "\n]}\n");
    drain(out, stream);
}

const Export perfetto_export = {write_perfetto, SIGNATURE};
