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

static void put_clock(GString *out, char *const *hosts, const uint32_t *clock)
{
    const char *separator = " {";
    for (uint32_t process = 0; hosts[process]; process++) {
        if (!clock[process])
            continue;
        put_word(out, separator, hosts[process]);
        put_number(out, ":", clock[process]);
        separator = ",";
    }
    append(out, "}\n");
}

static void write_run(const Run *run, GString *out, FILE *stream)
{
    const Trace *trace = run->trace;
    g_auto(GStrv) hosts = name_hosts(trace);
    g_autoptr(VectorClocks) clocks = vector_clocks_new(run->order);
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t position = 0; position < trace->count; position++) {
        uint32_t event = order_event(run->order, position);
        append(out, hosts[trace->process[event]]);
        put_clock(out, hosts, vector_clock_of(clocks, event));
        append(out, event_phrase(run->order, event, text));
        append(out, " [");
        printable_append(out, log_file_of(run->log, trace, event));
        put_number(out, ":", trace->line[event]);
        append(out, "]\n");
        drain_if_full(out, stream);
    }
}

static void write_shiviz(const Analysis *analysis, FILE *stream)
{
    g_autoptr(GString) out = g_string_new(NULL);
    bool several = analysis->run_count > 1;
    append(out, several ? PATTERN "\n=== (?<trace>.*) ===\n" : PATTERN "\n\n");
    for (unsigned run = 0; run < analysis->run_count; run++) {
        if (several)
            g_string_append_printf(out, "=== run %u ===\n", run + 1);
        write_run(&analysis->runs[run].run, out, stream);
    }
    drain(out, stream);
}

/* Every event carries a count for every process. */
const Export shiviz_export = {write_shiviz, PATTERN, .most_processes = 1024};
