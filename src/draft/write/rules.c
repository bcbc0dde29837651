#include "draft/write/writer.h"

enum {
    RULES_TO_FILL_IN = 12
};

const char *writer_key_name(DraftWriter *writer, uint32_t key, const char *field)
{
    for (unsigned other = 0; !writer->key_names[key] && other < MOST_KEYS; other++) {
        if (!g_strcmp0(writer->key_names[other], field)) {
            g_autofree char *name = g_strdup_printf("%s%u", field, key + 1);
            writer->key_names[key] = g_string_chunk_insert(writer->texts, name);
        }
    }
    return writer->key_names[key] = writer->key_names[key] ? writer->key_names[key] : field;
}

/* Captures the value at a position as `wanted`. If it then has another name than the field, appends a template. */
static void capture(DraftWriter *writer, OutputRule *output, int position, const char *field, const char *wanted,
                    GString *out)
{
    if (position == NOWHERE)
        return;
    uint32_t key = output->template.shape->tokens[position].key;
    const char **group = &output->template.groups[key ? 0 : position];
    const char *name = key ? writer_key_name(writer, key - 1, wanted) : (*group = *group ? *group : wanted);
    if (writer->draft->file_in_name && g_str_equal(field, "process"))
        g_string_append_printf(out, ", process: '{file}:{%s}'", name);
    else if (!g_str_equal(name, field))
        g_string_append_printf(out, ", %s: '{%s}'", field, name);
}

int keyed_message(const CandidateRule *rule)
{
    int position = rule->shape->wording.message_word;
    bool is_message = rule->event == EVENT_SEND || rule->event == EVENT_RECEIVE;
    return is_message && !rule->by_coordinator && rule->message == rule->shape->wording.message &&
                   position >= rule->shape->text_length
               ? position
               : NOWHERE;
}

bool goes_by_outcome(const Corpus *corpus, const CandidateRule *rule)
{
    int position = rule->event == EVENT_ENTER ? outcome_position(corpus, rule->shape) : NOWHERE;
    return position != NOWHERE && rule->shape->columns[position].distinct <= MOST_OUTCOMES;
}

static bool says_semaphore(const Corpus *corpus, const LineShape *shape)
{
    Text line = corpus_row(corpus, g_array_index(shape->rows, uint32_t, 0))->text;
    g_autofree char *lower = g_ascii_strdown(line.data, (gssize)line.length);
    return strstr(lower, "semaphore");
}

static void append_event(DraftWriter *writer, OutputRule *output, const CandidateRule *rule, GString *out)
{
    if (goes_by_outcome(writer->corpus, rule))
        g_string_append_printf(out, "event: '{%s}'", writer_key_name(writer, writer->corpus->outcome_key, "outcome"));
    else
        g_string_append_printf(out, "event: %s", event_kind_names[rule->event]);
    MessageKind message = rule->message;
    if (keyed_message(rule) != NOWHERE)
        capture(writer, output, keyed_message(rule), "message", "message", out);
    else if (rule->event == EVENT_SEND || rule->event == EVENT_RECEIVE)
        g_string_append_printf(out, ", message: %s", message == MESSAGE_OTHER ? "other" : message_kind_names[message]);
    bool interval = output->count > 1 && output->rules[0]->time != output->rules[1]->time;
    capture(writer, output, rule->process, "process", "process", out);
    capture(writer, output, rule->time, "time",
            !interval                   ? "time"
            : rule->event == EVENT_EXIT ? "left"
                                        : "entered",
            out);
    capture(writer, output, rule->lock, "lock", "lock", out);
    capture(writer, output, rule->peer, "peer", "peer", out);
    capture(writer, output, rule->stamp, "stamp", "stamp", out);
    capture(writer, output, rule->clock, "clock", "clock", out);
    capture(writer, output, rule->queue, "queue", "queue", out);
    g_string_append(out, rule->by_coordinator     ? ", process: coordinator"
                         : rule->with_coordinator ? ", peer: coordinator"
                                                  : "");
    g_string_append(out, rule->broadcast ? ", peer: '*'" : rule->shared ? ", mode: shared" : "");
    if (rule->event == EVENT_ENTER && says_semaphore(writer->corpus, rule->shape))
        g_string_append(out, ", capacity: unknown");
}

/* A rule's keys as YAML. */
static char *fields_of(DraftWriter *writer, OutputRule *output)
{
    g_autoptr(GPtrArray) events = g_ptr_array_new_with_free_func(g_free);
    const char *condition = "";
    for (unsigned i = 0; i < output->count; i++) {
        GString *event = g_string_new(NULL);
        append_event(writer, output, output->rules[i], event);
        g_ptr_array_add(events, g_string_free(event, false));
        if (output->rules[i]->once)
            condition = ", once: true";
        else if (output->rules[i]->also_at_start)
            condition = ", unless_held: exit";
    }
    unsigned count = events->len;
    g_ptr_array_add(events, NULL);
    g_autofree char *joined = g_strjoinv("}, {", (char **)events->pdata);
    g_autofree char *runs =
        writer->draft->jumps_start_runs ? g_strdup_printf(", new_run: %ds", (int)(LONG_PAUSE / SECOND)) : g_strdup("");
    return g_strdup_printf(count > 1 ? "events: [{%s}]%s%s" : "%s%s%s", joined, condition, runs);
}

void append_rule(GString *out, const char *pattern, const char *fields, bool heads)
{
    g_string_append(out, "  - {match: ");
    append_quoted(out, pattern);
    g_string_append_printf(out, "%s%s%s}\n", *fields ? ", " : "", fields, heads ? ", remember: [process]" : "");
}

static OutputRule *output_for(DraftWriter *writer, const LineShape *shape)
{
    for (unsigned i = 0; i < writer->outputs->len; i++)
        if (g_array_index(writer->outputs, OutputRule, i).template.shape == shape)
            return &g_array_index(writer->outputs, OutputRule, i);
    OutputRule *output = array_push(writer->outputs, OutputRule);
    output->template = (Template){shape, .numbers_only = writer->numbers_only};
    return output;
}

static void output_clear(void *output)
{
    g_free(((OutputRule *)output)->fields);
}

/* Names are captured whole, unless one process has several: node-2 in one line, and 2 in another. */
static void choose_names(DraftWriter *writer)
{
    const GArray *rules = writer->draft->rules;
    const CandidateRule *main = rule_at(rules, 0);
    uint32_t stem = main->process == NOWHERE ? NONE : main->shape->columns[main->process].stem;
    bool named_on_lines = false;
    for (unsigned i = 0; i < rules->len; i++) {
        const CandidateRule *rule = rule_at(rules, i);
        writer->author_acts |= rule->process == NOWHERE && !rule->by_coordinator;
        for (const int *position = (int[]){rule->process, rule->peer}, *end = position + 2; position < end;
             position++) {
            named_on_lines |= *position != NOWHERE;
            writer->numbers_only |= *position != NOWHERE && rule->shape->columns[*position].stem != stem;
        }
    }
    writer->author_acts &= named_on_lines;
    writer->numbers_only |= writer->author_acts || writer->draft->aliases->len;
}

/* A rule that makes no event, but captures all that an event would need. */
static OutputRule *blank_output(DraftWriter *writer, const CandidateRule *rule, GString *templates)
{
    OutputRule *output = output_for(writer, rule->shape);
    capture(writer, output, rule->process, "process", "process", templates);
    capture(writer, output, rule->time, "time", "time", templates);
    capture(writer, output, rule->lock, "lock", "lock", templates);
    return output;
}

static void gather_unread(DraftWriter *writer)
{
    g_autoptr(GString) templates = g_string_new(NULL);
    for (unsigned i = 0; i < writer->draft->unread->len; i++) {
        OutputRule *output = blank_output(writer, rule_at(writer->draft->unread, i), templates);
        output->fields = output->fields ? output->fields : g_strdup("unread: true");
    }
}

static void gather_outputs(DraftWriter *writer)
{
    static const EventKind order[] = {EVENT_RECEIVE, EVENT_REQUEST, EVENT_ENTER, EVENT_EXIT,
                                      EVENT_ABORT,   EVENT_SEND,    EVENT_DEFER, EVENT_QUEUE};
    const Draft *draft = writer->draft;
    choose_names(writer);
    for (unsigned i = 0; i < draft->rules->len; i++)
        output_for(writer, rule_at(draft->rules, i)->shape);
    for (size_t k = 0; k < G_N_ELEMENTS(order); k++) {
        for (unsigned i = 0; i < draft->rules->len; i++) {
            const CandidateRule *rule = rule_at(draft->rules, i);
            OutputRule *output = output_for(writer, rule->shape);
            if (rule->event == order[k] && output->count < MOST_EVENTS)
                output->rules[output->count++] = rule;
        }
    }
    for (unsigned i = 0; i < writer->outputs->len; i++) {
        OutputRule *output = &g_array_index(writer->outputs, OutputRule, i);
        output->fields = fields_of(writer, output);
    }
    if (draft->heading.shape) {
        OutputRule *output = output_for(writer, draft->heading.shape);
        output->template.groups[draft->heading.process] = "process";
        output->fields = output->fields ? output->fields : g_strdup("");
    }
    if (draft->run_start) {
        OutputRule *output = output_for(writer, draft->run_start);
        int time = candidate_new(writer->corpus, draft->run_start, EVENT_START, NOWHERE).time;
        if (time != NOWHERE && time < draft->run_start->text_length)
            output->template.groups[time] = "time";
        int process = draft->each_starts ? likeliest_process(writer->corpus, draft->run_start) : NOWHERE;
        if (process != NOWHERE && process < draft->run_start->text_length)
            output->template.groups[process] = "process";
        output->fields = g_strdup(draft->each_starts ? "new_run: again" : "new_run: true");
    }
    gather_unread(writer);
    for (unsigned i = 0; i < draft->explained->len; i++) {
        OutputRule *output = output_for(writer, draft->explained->pdata[i]);
        output->fields = output->fields ? output->fields : g_strdup("");
    }
}

static void gather_blanks(DraftWriter *writer)
{
    const Corpus *corpus = writer->corpus;
    for (uint32_t id = 0; id < MIN(corpus->shapes->len, RULES_TO_FILL_IN); id++) {
        const LineShape *shape = corpus_shape(corpus, id);
        CandidateRule rule = candidate_new(corpus, shape, EVENT_USE, likeliest_process(corpus, shape));
        g_autoptr(GString) templates = g_string_new(NULL);
        OutputRule *output = blank_output(writer, &rule, templates);
        output->fields = g_strdup(templates->str + (templates->len ? strlen(", ") : 0));
    }
}

void writer_gather(DraftWriter *writer)
{
    g_array_set_clear_func(writer->outputs, output_clear);
    (writer->draft->rules->len ? gather_outputs : gather_blanks)(writer);
}
