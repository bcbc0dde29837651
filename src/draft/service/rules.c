/* Writes a service's draft as a format file, and as sentences for a report. */
#include "base/printable.h"
#include "draft/service/holds.h"
#include "draft/shapes/patterns.h"
#include "draft/write/write.h"
#include "ingest/usual_words.h"
#include "input/text.h"

enum {
    EXAMPLE_BYTES = 140,
    PHRASES_REMARKED = 3, /* of each act */
};

typedef struct RuleWriter {
    const Service *service;
    GString *out;
    ColumnSet used;
} RuleWriter;

static void write_field(RuleWriter *writer, const char *field, ColumnSet columns, const char *between, const char *unit)
{
    if (!columns)
        return;
    writer->used |= columns;
    g_string_append_printf(writer->out, "    %s: '", field);
    for (; columns; columns &= columns - 1)
        g_string_append_printf(writer->out, "{%s}%s", writer->service->columns[__builtin_ctzll(columns)].name,
                               columns & (columns - 1) ? between : "");
    g_string_append_printf(writer->out, "%s'\n", unit ? unit : "");
}

/* The first column of the phrase in which every value is a mode. */
static ColumnSet mode_column(const Service *service, const Phrase *phrase)
{
    ColumnSet column = first_column(phrase->has & columns_with_role(service, ROLE_MODE));
    for (uint32_t i = 0; column && i < service->lines->len; i++) {
        uint32_t value = service_line(service, i)->values[__builtin_ctzll(column)];
        Text mode = value == NONE ? text_of("write") : service->values.texts[value];
        column = word_says_shared(mode) || word_says_exclusive(mode) ? column : 0;
    }
    return column;
}

static void append_earlier(RuleWriter *writer, ColumnSet duration)
{
    const Column *column = &writer->service->columns[__builtin_ctzll(duration)];
    writer->used |= duration;
    g_string_append_printf(writer->out, " - {%s}%s", column->name, column->unit ? column->unit : "");
}

static void write_whole_hold(RuleWriter *writer, const Phrase *phrase)
{
    g_string_append(writer->out, "    events:\n");
    if (phrase->waited) {
        g_string_append(writer->out, "      - {event: request, time: '{time}");
        append_earlier(writer, phrase->held);
        append_earlier(writer, phrase->waited);
        g_string_append(writer->out, "'}\n");
    }
    g_string_append(writer->out, "      - {event: enter, time: '{time}");
    append_earlier(writer, phrase->held);
    g_string_append(writer->out, "'}\n      - {event: exit}\n");
}

static void write_event(RuleWriter *writer, const Phrase *phrase)
{
    static const char *const events[] = {
        [ACT_DISOWNED] = "events: [{event: lose}, {event: exit}]",
        [ACT_LOSE] = "event: lose",
        [ACT_REFUSAL] = "event: abort",
        [ACT_WAIT] = "event: request",
        [ACT_TRY] = "event: request",
        [ACT_RENEW] = "event: renew",
        [ACT_EXIT] = "event: exit",
        [ACT_ENTER] = "event: enter",
    };
    if (phrase->held)
        write_whole_hold(writer, phrase);
    else
        g_string_append_printf(writer->out, "    %s\n",
                               phrase->after_exit
                                   ? "events: [{event: enter, maybe: true}, {event: lose}, {event: exit}]"
                                   : events[phrase->sentence.act]);
    g_string_append(writer->out, phrase->only_if_held ? "    unless_held: ignore\n" : "");

    g_string_append(writer->out, phrase->sentence.shared ? "    mode: shared\n" : "");
    if (phrase->sentence.semaphore && phrase->sentence.act == ACT_ENTER)
        g_string_append(writer->out, "    capacity: unknown\n");
}

static void write_fields(RuleWriter *writer, const Phrase *phrase)
{
    const Service *service = writer->service;
    Act act = phrase->sentence.act;
    write_field(writer, "process", phrase->holder, "/", NULL);
    write_field(writer, "lock", phrase->lock, " ", NULL);
    if (!phrase->lock && phrase->sentence.leads)
        g_string_append(writer->out, "    lock: leader\n");
    write_field(writer, "host",
                first_column(phrase->holder & columns_with_role(service, ROLE_HOST) & ~COLUMN(COLUMN_HOST)), "", NULL);
    write_field(writer, "pid", phrase->has & service->pid, "", NULL);
    write_field(writer, "thread", phrase->has & service->author, "/", NULL);
    if (act == ACT_ENTER || act == ACT_RENEW) {
        ColumnSet lease = phrase->has & service->lease;
        write_field(writer, "lease", lease, "", lease ? service->columns[__builtin_ctzll(lease)].unit : NULL);
        write_field(writer, "ok", first_column(phrase->has & columns_with_role(service, ROLE_OK)), "", NULL);
    }
    if (!phrase->sentence.shared)
        write_field(writer, "mode", mode_column(service, phrase), "", NULL);
}

static void write_rule(RuleWriter *writer, const Phrase *phrase)
{
    const LockLine *line = service_line(writer->service, phrase->example);
    g_autofree char *example =
        example_of(text_after(line->text, line->text.length > EXAMPLE_BYTES ? line->start : 0), EXAMPLE_BYTES);
    g_string_append_printf(writer->out, "  # %s\n  - match: ", example);
    append_quoted(writer->out, phrase->pattern);
    g_string_append_c(writer->out, '\n');
    if (phrase->unread) {
        g_string_append(writer->out, "    unread: true\n");
    } else if (!phrase->ignored && phrase->sentence.act != ACT_NOTE) {
        write_event(writer, phrase);
        write_fields(writer, phrase);
    }
}

static void write_prefix(GString *out, const Service *service, ColumnSet used)
{
    g_autoptr(GString) prefix = g_string_new("^");
    for (unsigned i = FIXED_COLUMNS; i < service->column_count; i++)
        if (used & COLUMN(i))
            g_string_append_printf(prefix, "(?:(?=%s)|)", service->columns[i].pattern);
    if (prefix->len == 1)
        return;
    g_string_append(out, "# Each (?=...) finds one value, by its key or by its place on the line.\nprefix: ");
    append_quoted(out, prefix->str);
    g_string_append_c(out, '\n');
}

static void write_doubts(GString *out, const Service *service)
{
    if (service->stall)
        g_string_append_printf(out, "# The exit is logged after the release.\nassume: {stall: %dms}\n",
                               (int)(service->stall / MILLISECOND));
    if (service->doubt || service->unsure_of_steps || service->lock_may_be_a_run)
        g_string_append(out, UNSURE_HEADING);
    if (service->lock_may_be_a_run)
        g_string_append(out,
                        "  # Holds that overlap cannot pass if no lock has two users, since its name may be the id "
                        "of one hold.\n  - locks\n");
    if (service->doubt)
        g_string_append_printf(out, UNSURE_OF_SECTIONS, draft_doubt_text(service->doubt));
    if (service->unsure_of_steps)
        g_string_append_printf(out, UNSURE_OF_STEPS, service->unsure_of_steps);
}

char *service_write(const Service *service)
{
    g_autoptr(GString) rules = g_string_new("rules:\n");
    RuleWriter writer = {service, rules};
    for (unsigned i = 0; i < service->phrases->len; i++)
        write_rule(&writer, service_phrase(service, i));
    GString *out = g_string_new(DRAFT_HEADING "name: draft\nusual_prefix: [time]\n");
    write_prefix(out, service, writer.used);
    g_string_append(out, rules->str);
    write_doubts(out, service);
    return g_string_free(out, false);
}

/* "the holder is a/req-1" for the example of a rule. */
static void append_values(GString *out, const Service *service, const LockLine *line, const char *what,
                          ColumnSet columns, char between)
{
    for (ColumnSet left = columns; left; left &= left - 1) {
        uint32_t value = line->values[__builtin_ctzll(left)];
        if (left == columns)
            g_string_append_printf(out, "  [%s ", what);
        g_string_append_printf(out, "%.60s%c", value == NONE ? "" : names_get(&service->values, value),
                               left & (left - 1) ? between : ']');
    }
}

/* The greatest age that the phrase's lines give the hold which kept them out. */
static void append_age(GString *out, const Service *service, const Phrase *phrase)
{
    int64_t oldest = NO_VALUE, age;
    for (uint32_t i = phrase->example; i < service->lines->len; i++) {
        const LockLine *line = service_line(service, i);
        if (line->phrase == phrase &&
            line_duration(service, line, first_column(phrase->has & columns_with_role(service, ROLE_HELD)), &age))
            oldest = oldest == NO_VALUE ? age : MAX(oldest, age);
    }
    if (oldest != NO_VALUE)
        g_string_append_printf(out, "  [held for up to %s]", duration_text(oldest).text);
}

static void remark_phrases(const Service *service, Act act, const char *title, GPtrArray *remarks)
{
    for (unsigned i = 0, remarked = 0; i < service->phrases->len && remarked < PHRASES_REMARKED; i++) {
        const Phrase *phrase = service_phrase(service, i);
        if (phrase->sentence.act != act || phrase->ignored || phrase->unread)
            continue;
        const LockLine *line = service_line(service, phrase->example);
        g_autofree char *example = example_of(sentence_of(line), EXAMPLE_BYTES);
        g_autoptr(GString) remark = g_string_new(NULL);
        g_string_printf(remark, "%s %s", title, example);
        append_values(remark, service, line, "process", phrase->holder, '/');
        append_values(remark, service, line, "lock", phrase->lock, ' ');
        append_values(remark, service, line, "held by", phrase->has & COLUMN(BLANK_RIVAL), ' ');
        if (act == ACT_WAIT || act == ACT_REFUSAL)
            append_age(remark, service, phrase);
        g_autofree char *valid = g_utf8_make_valid(remark->str, -1);
        g_ptr_array_add(remarks, printable(valid));
        remarked++;
    }
}

void service_remarks(const Service *service, GPtrArray *remarks)
{
    remark_phrases(service, ACT_ENTER, "Entering:", remarks);
    remark_phrases(service, ACT_EXIT, "Leaving:", remarks);
    remark_phrases(service, ACT_TRY, "Asking:", remarks);
    remark_phrases(service, ACT_WAIT, "Waiting:", remarks);
    remark_phrases(service, ACT_REFUSAL, "Refused:", remarks);
    if (service->lock_is_guessed)
        g_ptr_array_add(
            remarks,
            g_strdup("No line names its lock, and many holds overlap. The draft takes each value that is shown "
                     "as [lock] for a lock of its own: please check that."));
}
