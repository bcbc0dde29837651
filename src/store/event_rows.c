#include "store/event_rows.h"

#include <inttypes.h>

#include "base/progress.h"
#include "order/clocks.h"

enum {
    PROGRESS_STEP = 1 << 14
};

/* One run on its way into the table. */
typedef struct Rows {
    const Run *run;
    const Trace *trace;
    unsigned number;
    int64_t first_seq;
    const uint32_t *lamport;
    const uint32_t *opens; /* by event: the section that it opens, or NONE */
    Record *record;
    GString *scratch;
} Rows;

static void add_name(const Rows *rows, const Names *names, uint32_t id)
{
    record_text(rows->record, id == NONE ? (Text){0} : id == PEER_ALL ? text_of("*") : names->texts[id]);
}

static void add_flag(const Rows *rows, bool set)
{
    record_number(rows->record, set ? 1 : NO_VALUE);
}

static void add_seq(const Rows *rows, uint32_t event)
{
    record_number(rows->record, seq_of(rows->first_seq, event));
}

static void add_scratch(const Rows *rows)
{
    record_text(rows->record, (Text){rows->scratch->str, rows->scratch->len});
    rows->scratch->len = 0;
}

static void add_section(const Rows *rows, uint32_t event)
{
    const Section *section = rows->opens[event] == NONE ? NULL : &rows->run->order->sections.items[rows->opens[event]];
    record_number(rows->record, !section ? NO_VALUE : section->flags & SECTION_INFERRED ? 2 : 1);
    add_seq(rows, section ? section->request : NONE);
    add_seq(rows, !section ? NONE : section->end != NONE ? section->end : section->exit);
}

static void add_id(const Rows *rows, uint64_t id)
{
    if (id != NO_ID)
        trace_append_id(rows->trace, id, rows->scratch);
    add_scratch(rows);
}

void append_vector_component(GString *out, const char *process, int64_t count)
{
    g_string_append(out, out->str[out->len - 1] == '{' ? "\"" : ",\"");
    for (const char *c = process; *c; c++) {
        if (*c == '"' || *c == '\\' || (unsigned char)*c < ' ')
            g_string_append_printf(out, "\\u%04x", *c);
        else
            g_string_append_c(out, *c);
    }
    g_string_append_printf(out, "\":%" PRId64, count);
}

static void add_vector(const Rows *rows, uint32_t list)
{
    if (list != NONE) {
        List vector = trace_list(rows->trace, list);
        g_string_append_c(rows->scratch, '{');
        for (const ListItem *item = vector.items; item < vector.items + vector.length; item++)
            if (item->process != NONE)
                append_vector_component(rows->scratch, names_get(&rows->trace->processes, item->process), item->count);
        g_string_append_c(rows->scratch, '}');
    }
    add_scratch(rows);
}

static void add_queue(const Rows *rows, uint32_t list)
{
    List queue = list == NONE ? (List){0} : trace_list(rows->trace, list);
    for (uint32_t i = 0; i < queue.length; i++) {
        g_string_append(rows->scratch, i ? " " : "");
        g_string_append(rows->scratch, names_get(&rows->trace->processes, queue.items[i].process));
    }
    add_scratch(rows);
}

static void add_rare_columns(const Rows *rows, uint32_t event)
{
    const Trace *trace = rows->trace;
    Record *record = rows->record;
    add_id(rows, trace_id(trace, event));
    record_number(record, trace_clock(trace, event));
    record_number(record, trace_stamp(trace, event));
    add_vector(rows, trace_vector(trace, event));
    add_name(rows, &trace->processes, trace_origin(trace, event));
    add_queue(rows, trace_queue(trace, event));
    add_flag(rows, trace->flags[event] & FLAG_SHARED);
    record_number(record, trace_lease(trace, event));
    record_number(record, trace_until(trace, event));
    if (trace->flags[event] & FLAG_FENCE)
        record_integer(record, trace_fence(trace, event));
    else
        record_null(record);
    record_number(record, trace_earliest(trace, event));
    add_flag(rows, trace->flags[event] & FLAG_MAYBE);
    add_flag(rows, rows->run->order->marks[event] & MARK_DOUBLE);
}

/* In the order of the columns in schemas/trace.sql. */
static bool fill_row(const Rows *rows, uint32_t event, GError **error)
{
    const Trace *trace = rows->trace;
    Record *record = rows->record;
    record_start(record);
    record_null(record);
    record_integer(record, rows->number);
    record_integer(record, trace_location(trace, event).source);
    record_integer(record, trace->line[event]);
    record_integer(record, rows->lamport[event]);
    add_name(rows, &trace->processes, trace->process[event]);
    record_text(record, text_of(event_kind_names[trace->kind[event]]));
    record_number(record, trace_time(trace, event));
    add_name(rows, &trace->locks, trace_lock(trace, event));
    add_section(rows, event);
    record_text(record, text_of(trace_message_name(trace, event)));
    add_name(rows, &trace->processes, trace_peer(trace, event));
    add_seq(rows, order_partner(rows->run->order, event));
    if (!*log_text_of(rows->run->log, trace, event, rows->scratch))
        return error_set(error, "%s:%u changed while it was being read", log_file_of(rows->run->log, trace, event),
                         trace->line[event]);
    add_scratch(rows);
    add_rare_columns(rows, event);
    return true;
}

static uint32_t *sections_by_opening(const Order *order)
{
    uint32_t *opens = indexes_new(order->trace->count);
    for (uint32_t i = 0; i < order->sections.count; i++)
        if (!(order->sections.items[i].flags & SECTION_OPENS_INSIDE))
            opens[order->sections.items[i].enter] = i;
    return opens;
}

bool event_rows_write(PageFile *file, const Analysis *analysis, GError **error)
{
    g_autofree int64_t *first = first_seqs(analysis->log);
    g_autoptr(Progress) progress = progress_start("Storing", first[analysis->run_count]);
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GString) body = g_string_new(NULL);
    Record record = {.body = body};
    Btree *table = btree_new(file, "event_rows");
    bool filled = true;
    for (unsigned i = 0; i < analysis->run_count && filled; i++) {
        const Run *run = &analysis->runs[i].run;
        g_autofree uint32_t *lamport = lamport_times(run->order);
        g_autofree uint32_t *opens = sections_by_opening(run->order);
        Rows rows = {run, run->trace, i + 1, first[i], lamport, opens, &record, scratch};
        for (uint32_t event = 0; event < run->trace->count && filled && !page_file_failed(file); event++) {
            filled = fill_row(&rows, event, error);
            btree_add(table, &record);
            if ((event + 1) % PROGRESS_STEP == 0)
                progress_add(progress, PROGRESS_STEP);
        }
    }
    btree_finish(table);
    return filled;
}
