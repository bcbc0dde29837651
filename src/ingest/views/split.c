#include "ingest/views/split.h"

#include "ingest/cite.h"
#include "ingest/views/story.h"
#include "trace/each.h"

bool reader_is_server(const Reader *reader)
{
    const Reader *const servers[] = {&redis_monitor_reader, &postgresql_stderr_reader, &etcd_plain_reader,
                                     &zookeeper_reader, &mysql_general_reader};
    for (size_t i = 0; reader && i < G_N_ELEMENTS(servers); i++)
        if (g_str_equal(reader->name, servers[i]->name))
            return true;
    return false;
}

/* The files that were passed over, and the format file, go with the part that is `primary`. */
static InputPart part_new(const Inputs *whole, bool primary)
{
    InputPart part = {g_atomic_rc_box_new(Inputs), g_array_new(false, false, sizeof(uint32_t))};
    *part.inputs = (Inputs){g_ptr_array_new(),
                            primary ? g_array_copy(whole->passed_over) : g_array_new(false, false, sizeof(SkippedFile)),
                            primary ? whole->format_file : NULL, -1};
    return part;
}

static void part_add(InputPart *part, const Inputs *whole, uint32_t place)
{
    g_ptr_array_add(part->inputs->sources, inputs_source(whole, place));
    g_array_append_val(part->places, place);
}

InputPart input_part(const ReadPlan *plan, bool servers)
{
    const Inputs *whole = plan->inputs;
    InputPart part = part_new(whole, !servers);
    g_autoptr(GHashTable) streams = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < whole->sources->len; i++)
        if (reader_is_server(plan->files[i].reader))
            g_hash_table_add(streams, inputs_source(whole, i)->stream);
    for (uint32_t i = 0; i < whole->sources->len; i++)
        if (g_hash_table_contains(streams, inputs_source(whole, i)->stream) == servers)
            part_add(&part, whole, i);
    return part;
}

InputPart input_part_by_entries(const InputPart *part, const Log *log, const Inputs *whole, bool with_entries)
{
    g_autoptr(GHashTable) streams = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned run = 0; run < log->runs->len; run++) {
        const Trace *trace = log_run(log, run);
        uint32_t event;
        FOR_EACH_OF_KINDS (event, trace, KIND_BIT(EVENT_ENTER))
            g_hash_table_add(streams, inputs_source(whole, trace_location(trace, event).source)->stream);
    }
    InputPart chosen = part_new(part->inputs, with_entries);
    for (unsigned i = 0; i < part->places->len; i++) {
        uint32_t place = g_array_index(part->places, uint32_t, i);
        if (g_hash_table_contains(streams, inputs_source(whole, place)->stream) == with_entries)
            part_add(&chosen, whole, place);
    }
    return chosen;
}

bool input_part_has_unread_line(const InputPart *part, const Log *log)
{
    for (unsigned i = 0; i < log->remarks->len; i++) {
        const Remark *remark = &g_array_index(log->remarks, Remark, i);
        for (unsigned k = 0; remark->kind == REMARK_UNREAD && k < part->places->len; k++)
            if (g_strcmp0(remark->file, inputs_source(part->inputs, k)->name) == 0)
                return true;
    }
    return false;
}

void input_part_clear(InputPart *part)
{
    part->inputs->format_file = NULL;
    g_array_set_size(part->inputs->passed_over, 0);
    inputs_unref(part->inputs);
    g_array_unref(part->places);
}

void input_part_widen(const InputPart *part, Log *log, Inputs *whole)
{
    for (unsigned run = 0; run < log->runs->len; run++) {
        GArray *spans = log_run(log, run)->spans;
        for (unsigned i = 0; i < spans->len; i++) {
            uint32_t *source = &g_array_index(spans, SourceSpan, i).source;
            *source = g_array_index(part->places, uint32_t, *source);
        }
    }
    g_ptr_array_set_size(log->sources, 0);
    for (unsigned i = 0; i < whole->sources->len; i++)
        g_ptr_array_add(log->sources, g_strdup(inputs_source(whole, i)->name));
    log->lines.free(log->lines.data);
    log->lines = line_reader_new(whole);
}

void log_add_reading(Log *log, const Log *other)
{
    g_autofree char *format = log->format;
    log->format = g_strdup_printf("%s, %s", format, other->format);
    log->unmatched_lines += other->unmatched_lines;
    log->bad_lines += other->bad_lines;
    for (unsigned i = 0; i < other->remarks->len; i++) {
        const Remark *remark = &g_array_index(other->remarks, Remark, i);
        log_remark(log, remark->kind, remark->file, remark->line, "%s", remark->text);
    }
}

void log_add_clients(Log *log, Log *other)
{
    log_add_reading(log, other);
    options_fill(log->options, other->options);
    log->draft_accounts = (!log->drafted || log->draft_accounts) && (!other->drafted || other->draft_accounts);
    log->drafted |= other->drafted;
    log->unsure |= other->unsure;
    Story story = story_start();
    const Trace *firsts[] = {log_run(log, 0), log_run(other, 0)};
    for (size_t i = 0; i < G_N_ELEMENTS(firsts); i++)
        for (uint32_t event = 0; event < firsts[i]->count; event++)
            story_add(&story, firsts[i], event, 0);
    trace_free(log->runs->pdata[0]);
    log->runs->pdata[0] = story_finish(&story);
    while (other->runs->len > 1)
        g_ptr_array_add(log->runs, g_ptr_array_steal_index(other->runs, 1));
}
