/* A file for ShiViz to upload. Its first line is the pattern of an event, and its second the pattern that parts
 * executions, or empty. ShiViz wants each host's own count to run from 1 in steps of 1, and no count of 0, so the
 * clocks are the rebuilt ones, whatever the log had. */
#include "base/printable.h"
#include "order/clocks.h"
#include "report/export.h"
#include "report/json_stream.h"
#include "report/phrase.h"

#define PATTERN "(?<host>\\S+) (?<clock>{.*})\\n(?<event>.*) \\[(?<logged>.*:\\d+)\\]"

/* ShiViz keeps hosts as the keys of plain JavaScript objects, which have these already. */
static const char *const taken_names[] = {"constructor",    "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable",
                                          "toLocaleString", "toString",       "valueOf",       NULL};

static bool ends_a_host(gunichar c)
{
    return g_unichar_isspace(c) || unichar_is_unsafe(c) || (c < 0x80 && strchr("\"\\[", (int)c));
}

/* By process: its name as one word that JSON spells the same, and unlike any other. */
static GStrv name_hosts(const Trace *trace)
{
    Names seen = {0};
    GStrv hosts = g_new0(char *, trace->processes.count + 1);
    g_autoptr(GString) host = g_string_new(NULL);
    for (uint32_t process = 0; process < trace->processes.count; process++) {
        g_autofree char *name = g_utf8_make_valid(names_get(&trace->processes, process), -1);
        g_string_assign(host, g_str_has_prefix(name, "__") || g_strv_contains(taken_names, name) ? "~" : "");
        for (const char *at = name; *at; at = g_utf8_next_char(at))
            g_string_append_unichar(host, ends_a_host(g_utf8_get_char(at)) ? '_' : g_utf8_get_char(at));
        while (!host->len || names_intern(&seen, text_of(host->str)) != process)
            g_string_append_printf(host, "~%u", process + 1);
        hosts[process] = g_strdup(host->str);
    }
    names_clear(&seen);
    return hosts;
}

static void put_clock(FILE *stream, char *const *hosts, const uint32_t *clock)
{
    const char *separator = " {";
    for (uint32_t process = 0; hosts[process]; process++) {
        if (!clock[process])
            continue;
        put_word(stream, separator, hosts[process]);
        put_number(stream, ":", clock[process]);
        separator = ",";
    }
    put(stream, "}\n");
}

static void write_run(const Run *run, FILE *stream)
{
    const Trace *trace = run->trace;
    g_auto(GStrv) hosts = name_hosts(trace);
    g_autoptr(VectorClocks) clocks = vector_clocks_new(run->order);
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t position = 0; position < trace->count; position++) {
        uint32_t event = order_event(run->order, position);
        put(stream, hosts[trace->process[event]]);
        put_clock(stream, hosts, vector_clock_of(clocks, event));
        event_phrase(run->order, event, text);
        printable_append(g_string_append(text, " ["), log_file_of(run->log, trace, event));
        put(stream, text->str);
        put_number(stream, ":", trace->line[event]);
        put(stream, "]\n");
    }
}

static void write_shiviz(const Analysis *analysis, FILE *stream)
{
    bool several = analysis->run_count > 1;
    put(stream, several ? PATTERN "\n=== (?<trace>.*) ===\n" : PATTERN "\n\n");
    for (unsigned run = 0; run < analysis->run_count; run++) {
        if (several)
            fprintf(stream, "=== run %u ===\n", run + 1);
        write_run(&analysis->runs[run].run, stream);
    }
}

/* Every event carries a count for every process. */
const Export shiviz_export = {write_shiviz, PATTERN, .most_processes = 1024};
