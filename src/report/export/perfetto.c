/* The Trace Event JSON that Perfetto opens. Each process has one thread, with a slice for each event, since a flow must
 * begin and end in a slice. Waits, holds and leases need not nest, so they are asynchronous slices. */
#include "base/printable.h"
#include "checkers/occupancy.h"
#include "report/export.h"
#include "report/json_stream.h"
#include "report/phrase.h"
#include "report/report.h"

#define MARK "{\"ph\":\"M\",\"pid\":1,\"name\":\"generator\",\"args\":{\"name\":\"locktrace\"}}"
#define MICROSECOND INT64_C(1000)

enum {
    SLICE_SHARE = 400, /* no event's slice takes more than one part in this many of the run */
    /* Nanoseconds. A flow's ends lie this far inside their slices, where no rounding of microseconds can part them. */
    INSET = 2,
    LEAST_SLICE = 2 * INSET,
    LEAST_STEP = 2 * LEAST_SLICE,
};

typedef struct Writer {
    FILE *stream;
    GString *out; /* on its way to the stream */
    const Run *run;
    uint32_t first_pid;
    int64_t last_id;
    int64_t origin, end; /* the time that is written as 0; when the run ends */
    int64_t *starts;     /* by event, from the origin */
    int64_t *lengths;
    GString *text;
} Writer;

/* Perfetto sorts by time, and takes a flow to run from its earlier end. So an event stands at its own time or, if that
 * would not put it after its causes, just after them. With no times it stands at its place in the causal order. */
static void place_events(Writer *writer)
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

/* Leaves the record open. Ids start at 1, since 0 is the kernel's idle task. */
static inline void begin_record(const Writer *writer, const char *phase, uint32_t process, int64_t time)
{
    int64_t pid = writer->first_pid + writer->run->trace->name_rank[process];
    drain_if_full(writer->out, writer->stream);
    put_word(writer->out, ",\n{\"ph\":", phase);
    put_number(writer->out, ",\"pid\":", pid);
    put_number(writer->out, ",\"tid\":", pid);
    put_decimal(writer->out, ",\"ts\":", time, 3);
}

static void begin_record_at(const Writer *writer, const char *phase, uint32_t event)
{
    begin_record(writer, phase, writer->run->trace->process[event], writer->starts[event]);
}

static void put_names(const Writer *writer, const char *prefix)
{
    const Names *processes = &writer->run->trace->processes;
    for (uint32_t process = 0; process < processes->count; process++) {
        printable_append(g_string_assign(writer->text, prefix), names_get(processes, process));
        begin_record(writer, "M", process, 0);
        put_string(writer->out, ",\"name\":\"process_name\",\"args\":{\"name\":", writer->text->str);
        append(writer->out, "}}");
        begin_record(writer, "M", process, 0);
        append(writer->out, ",\"name\":\"thread_name\",\"args\":{\"name\":\"events\"}}");
    }
}

static void put_event(const Writer *writer, uint32_t event, char *const *files)
{
    const Run *run = writer->run;
    GString *out = writer->out;
    begin_record_at(writer, "X", event);
    put_decimal(out, ",\"dur\":", MIN(writer->lengths[event], MAX(writer->end / SLICE_SHARE, LEAST_SLICE)), 3);
    put_string(out, ",\"cat\":\"event\",\"name\":", event_phrase(run->order, event, writer->text));
    append(out, ",\"args\":{\"file\":");
    append(out, files[trace_location(run->trace, event).source]);
    put_number(out, ",\"line\":", run->trace->line[event]);
    put_string(out, ",\"text\":", log_text_of(run->log, run->trace, event, writer->text));
    append(out, "}}");
}

static void put_flow(Writer *writer, uint32_t send, uint32_t receive)
{
    const uint32_t *process = writer->run->trace->process;
    begin_record(writer, "s", process[send], writer->starts[send] + INSET);
    put_number(writer->out, ",\"cat\":\"message\",\"name\":\"message\",\"id\":", ++writer->last_id);
    append(writer->out, "}");
    begin_record(writer, "f", process[receive], writer->starts[receive] + INSET);
    put_number(writer->out, ",\"cat\":\"message\",\"name\":\"message\",\"bp\":\"e\",\"id\":", writer->last_id);
    append(writer->out, "}");
}

static void put_interval(Writer *writer, const char *what, uint32_t event, int64_t end, const char *quoted_lock)
{
    const Trace *trace = writer->run->trace;
    const int64_t times[] = {writer->starts[event], MAX(end, writer->starts[event])};
    writer->last_id++;
    for (unsigned i = 0; i < G_N_ELEMENTS(times); i++) {
        begin_record(writer, i ? "e" : "b", trace->process[event], times[i]);
        put_word(writer->out, ",\"cat\":", what);
        put_number(writer->out, ",\"id\":", writer->last_id);
        append(writer->out, ",\"name\":\"");
        append(writer->out, what);
        append(writer->out, *trace_lock_name(trace, event) ? " " : "");
        append(writer->out, quoted_lock + 1);
        append(writer->out, "}");
    }
}

static void put_claims(Writer *writer)
{
    const Run *run = writer->run;
    g_autoptr(Occupancy) occupancy = occupancy_new(run->order);
    g_auto(GStrv) locks = json_quote_names(&run->trace->locks);
    const Claim *claim;
    ClaimKind kind;
    for (uint32_t index = 0; (claim = occupancy_claim(occupancy, index, &kind)); index++) {
        const char *lock = locks[trace_lock(run->trace, claim->event)];
        int64_t end = claim->end == NONE ? writer->end : writer->starts[claim->end];
        if (kind == CLAIM_WAIT) {
            put_interval(writer, "wait", claim->event, end, lock);
            continue;
        }
        const Section *section = &run->order->sections.items[claim->section];
        put_interval(writer, section->end == NONE ? "hold (no end logged)" : "hold", claim->event, end, lock);
        int64_t deadline = section_deadline(run->trace, section, run->options->lease);
        if (deadline != NO_VALUE && writer->origin != NO_VALUE)
            put_interval(writer, "lease", claim->event, MIN(deadline, writer->origin + end) - writer->origin, lock);
    }
}

static void put_findings(const Writer *writer, const CheckResult *result)
{
    for (unsigned i = 0; i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        if (finding_place(finding) == NONE)
            continue;
        printable_append(g_string_append(g_string_assign(writer->text, finding->code->id), ": "), finding->message);
        begin_record_at(writer, "i", finding_place(finding));
        put_word(writer->out, ",\"s\":\"g\",\"cat\":", severity_names[finding->severity]);
        put_string(writer->out, ",\"name\":", writer->text->str);
        append(writer->out, "}");
    }
}

static void write_run(Writer *writer, const RunAnalysis *analysis, const char *prefix, char *const *files)
{
    const Run *run = &analysis->run;
    g_autofree int64_t *starts = g_new0(int64_t, run->trace->count);
    g_autofree int64_t *lengths = g_new(int64_t, run->trace->count);
    uint32_t first = earliest_event(run->trace);
    int64_t origin = first == NONE ? NO_VALUE : run->trace->time[first];
    *writer = (Writer){writer->stream, writer->out, run,    writer->first_pid, writer->last_id,
                       origin,         0,           starts, lengths,           writer->text};
    place_events(writer);
    put_names(writer, prefix);
    for (uint32_t event = 0; event < run->trace->count; event++) {
        put_event(writer, event, files);
        Causes causes = order_causes(run->order, event);
        for (uint32_t i = 0; i < causes.count; i++)
            put_flow(writer, causes.events[i], event);
    }
    put_claims(writer);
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
    g_autoptr(GString) out = g_string_new(NULL);
    Writer writer = {stream, out, .first_pid = 1, .text = text};
    append(out, "{\"traceEvents\":[" MARK);
    for (unsigned run = 0; run < analysis->run_count; run++) {
        g_autofree char *prefix = analysis->run_count > 1 ? g_strdup_printf("run %u: ", run + 1) : g_strdup("");
        write_run(&writer, &analysis->runs[run], prefix, files);
    }
    append(out, "\n]}\n");
    drain(out, stream);
}

const Export perfetto_export = {write_perfetto, MARK};
