#include "input/wrappers.h"

#include "base/once.h"
#include "input/prefilter.h"
#include "input/text_parse.h"

#include <stdio.h>

#define ISO_TIME "\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?(?:Z|[-+]\\d\\d:?\\d\\d)"
/* Docker and Kubernetes write nine decimals, which few programs do. */
#define NANO_TIME "\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.\\d{9}(?:Z|[-+]\\d\\d:\\d\\d)"
#define BSD_TIME "[A-Z][a-z]{2} [ \\d]?\\d \\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?"
#define NO_LEVEL "(?!(?i:trace|debug|info|notice|warn|warning|error|fatal|critical)\\b)"
#define SYSLOG_TAG " " NO_LEVEL "(?<host>[\\w.-]+) (?<program>[^\\s:\\[]+)"
#define SPACE "(?: |$)"
#define SYSLOG_PID "(?:\\[(?<pid>\\d+)\\])?:" SPACE
/* The start of a JSON or logfmt record. */
#define BEFORE_RECORD "(?=\\{\"|[\\w.@]+=|\\[?(?:\\d{4}[-/]\\d\\d[-/]|\\d\\d:\\d\\d:)\\d\\d)"
#define LOKI_LABEL(names) "(?=[^}]*?(?<![\\w])(?:" names ")=\"(?<host>[^\"]*)\")"

enum {
    LINES_TO_DECIDE = 20
};

struct Wrapper {
    const char *mark;    /* text that every wrapped line has; only lines with it are tried */
    const char *pattern; /* the wrapper, with groups named as in Envelope */
    const char *proof;   /* where a program's own lines may look alike: a pattern that some line must match too */
    bool (*decode)(Unwrapper *unwrapper, Line *line); /* in place of a pattern */
    bool hosts_repeat; /* a program may number its own lines so; but then few numbers come twice */
};

/* A wrapper's pattern, with the numbers of its groups in the order of Envelope's members. */
typedef struct WrapperPatterns {
    Pattern *pattern, *proof;
    unsigned groups[4];
    Ignored ignored;
} WrapperPatterns;

static Text without_line_end(Text text)
{
    while (text.length && (text.data[text.length - 1] == '\n' || text.data[text.length - 1] == '\r'))
        text.length--;
    return text;
}

static bool decode_docker(Unwrapper *unwrapper, Line *line)
{
    if (!pairs_from_json(&unwrapper->pairs, line->text) || !pairs_get(&unwrapper->pairs, "stream").length)
        return false;
    line->text = without_line_end(pairs_get(&unwrapper->pairs, "log"));
    unwrapper->envelope = (Envelope){.time = pairs_get(&unwrapper->pairs, "time")};
    return true;
}

/* The first byte of the JSON that follows "MESSAGE":, which tells a string from null or an array. */
static char message_type(Text record)
{
    text_take_until(&record, "\"MESSAGE\"");
    text_take_until(&record, ":");
    record = text_trim(record);
    return record.length ? *record.data : '"';
}

/* False unless the array holds bytes. It holds strings if the entry had several messages. */
static bool decode_bytes(Unwrapper *unwrapper, Text array, Text *text)
{
    GString *bytes = unwrapper->bytes = unwrapper->bytes ? g_string_truncate(unwrapper->bytes, 0) : g_string_new(NULL);
    for (Text rest = {array.data + 1, array.length - 2}; rest.length;) {
        int64_t byte;
        if (!text_to_integer(text_trim(text_take_until(&rest, ",")), &byte))
            return false;
        g_string_append_c(bytes, (char)byte);
    }
    *text = without_line_end(text_in(bytes));
    return true;
}

static bool decode_journal(Unwrapper *unwrapper, Line *line)
{
    const Pairs *pairs = &unwrapper->pairs;
    int64_t micros;
    Text record = line->text;
    text_skip(&record, "data: "); /* json-sse */
    if (!pairs_from_json(&unwrapper->pairs, record) ||
        !text_to_integer(pairs_get(pairs, "__REALTIME_TIMESTAMP"), &micros))
        return false;
    snprintf(unwrapper->time, sizeof unwrapper->time, "%" G_GINT64_FORMAT ".%06d", micros / 1000000,
             (int)(micros % 1000000));
    Text message = pairs_get(pairs, "MESSAGE");
    char type = message.length && *message.data != '[' ? '"' : message_type(record);
    line->unread = type == 'n' || (type == '[' && (message.length < 2 || !decode_bytes(unwrapper, message, &message)));
    line->text = line->unread ? text_of("journalctl left out this MESSAGE; run it with --all") : message;
    unwrapper->envelope = (Envelope){text_of(unwrapper->time), pairs_get(pairs, "_HOSTNAME"),
                                     pairs_get(pairs, "SYSLOG_IDENTIFIER"), pairs_get(pairs, "_PID")};
    return true;
}

/* lines_next has taken this one off already. */
static const Wrapper export_wrapper = {0};

static const Wrapper wrappers[] = {
    /* Docker's json-file */
    {"\"log\":", .decode = decode_docker},
    /* journalctl's JSON */
    {"\"__REALTIME_TIMESTAMP\"", .decode = decode_journal},
    /* kubectl */
    {"pod/", "^\\[pod/(?<host>[^/\\]]+)/(?<program>[^\\]]+)\\]" SPACE "(?:(?<time>" NANO_TIME ")" SPACE ")?"},
    /* a container runtime */
    {" std", "^(?<time>" ISO_TIME ") std(?:out|err) [FP](?::\\S*)?" SPACE},
    /* Swarm */
    {" |", "^(?:(?<time>" NANO_TIME ") )?(?<host>[\\w-]+\\.[\\w.-]+)@[\\w.-]+ +\\|" SPACE},
    /* Compose */
    {" |",
     "^" NO_LEVEL "(?!\\d{4}-\\d\\d-)(?<host>\\d*[A-Za-z][\\w.-]*) +\\|" SPACE "(?:(?<time>" NANO_TIME ")" SPACE ")?",
     "^(?:[\\w.-]+[-_]\\d+ +|[\\w.-]+\\d  +)\\| |^Attaching to "},
    /* mpirun */
    {"]<std", "^(?:\\[?(?<time>\\w{3} " BSD_TIME " \\d{4})\\]?)?\\[(?:[^\\],]+,)?(?<host>\\d+)\\](?:\\[[^\\]]*\\])?"
              "<std(?:out|err|diag)>: ?"},
    /* MPICH's mpiexec -l. Before a time, the number is more often a pid, unless some line has the number 0. */
    {"] ", "^\\[(?<host>\\d{1,6})\\] " BEFORE_RECORD, "^\\[(?:0\\] |\\d\\] (?:\\{|[\\w.@]+=))", .hosts_repeat = true},
    /* srun --label */
    {": ", "^ *(?<host>\\d{1,6}): " BEFORE_RECORD, "^ *\\d: ", .hosts_repeat = true},
    /* logcli */
    {" {",
     "^(?<time>" ISO_TIME ") \\{(?=\\}|\\w+=\")(?|" LOKI_LABEL("pod|pod_name|k8s_pod_name") "|" LOKI_LABEL(
         "instance|container") "|" LOKI_LABEL("host|hostname") "|)(?:[^\"}]|\"(?:[^\"\\\\]|\\\\.)*+\")*+\\}(?: +|$)"},
    /* syslog, by RFC 5424 */
    {">1 ", "^<\\d+>\\d (?:-|(?<time>" ISO_TIME ")) (?<host>\\S+) (?<program>\\S+) (?:-|(?<pid>\\S+)) \\S+ "
            "(?:-|(?:\\[(?:[^\\]\\\\]|\\\\.)*+\\])++)" SPACE},
    /* syslog, by RFC 3164 */
    {": ", "^(?:<\\d+>)?(?<time>" BSD_TIME ")" SYSLOG_TAG SYSLOG_PID},
    /* journalctl's short-full and with-unit */
    {": ",
     "^[A-Z][a-z]{2} (?<time>\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d (?:[A-Z]{3,5}|[-+]\\d+))" SYSLOG_TAG SYSLOG_PID,
     "\\[\\d+\\]: "},
    /* journalctl's short-monotonic and short-delta. Each host counts from its own boot, so the time is not used. */
    {": ", "^\\[ *\\d+\\.\\d{6}(?: <[ \\d.*]+>| +)?\\]" SYSLOG_TAG SYSLOG_PID, "\\] \\S+ [^\\s:\\[]+\\[\\d+\\]: "},
    /* rsyslog and journalctl, with a full time */
    {": ", "^(?<time>" ISO_TIME "|\\d{10}\\.\\d{6})" SYSLOG_TAG SYSLOG_PID, "^\\S+ \\S+ [^\\s:\\[]+\\[\\d+\\]: "},
    /* --timestamps */
    {"T", "^(?<time>" NANO_TIME ")" SPACE},
    /* aws logs tail, whose times are whole milliseconds */
    {"+00:00 ", "^(?<time>[\\d-]{10}T[\\d:]{8}(?:\\.\\d{3}000)?\\+00:00) (?<host>[\\w.]+[/-][^\\s=:]*)" SPACE,
     "^\\S+\\.\\d{3}000\\+"},
    /* CloudWatch's export to S3, aws logs tail --format short, and logcli --no-labels */
    {"T", "^(?<time>" ISO_TIME "|[\\d-]{10}T[\\d:]{8}) (?=\\{\"|\\[?\\d{4}-\\d\\d-\\d\\d|(?:time|ts)=)"},
};

static WrapperPatterns *compile(const Wrapper *wrapper)
{
    static const char *const members[] = {"time", "host", "program", "pid"};
    WrapperPatterns *compiled = g_new0(WrapperPatterns, 1);
    compiled->pattern = pattern_new(wrapper->pattern, NULL, NULL);
    compiled->proof = wrapper->proof ? pattern_new(wrapper->proof, NULL, NULL) : NULL;
    g_assert(compiled->pattern && !compiled->proof == !wrapper->proof);
    compiled->ignored = syntax_ignores(wrapper->pattern);
    for (size_t member = 0; member < G_N_ELEMENTS(members); member++) {
        compiled->groups[member] = UINT16_MAX;
        const char *name;
        for (unsigned i = 0, group; (name = pattern_group_name(compiled->pattern, i, &group)); i++)
            if (g_str_equal(name, members[member]))
                compiled->groups[member] = group;
    }
    return compiled;
}

static const WrapperPatterns *compiled_of(const Wrapper *wrapper)
{
    static WrapperPatterns *cache[G_N_ELEMENTS(wrappers)];
    WrapperPatterns **compiled = &cache[wrapper - wrappers];
    ONCE(*compiled, compile(wrapper));
    return *compiled;
}

void unwrapper_clear(Unwrapper *unwrapper)
{
    match_clear(&unwrapper->match);
    pairs_clear(&unwrapper->pairs);
    if (unwrapper->bytes)
        g_string_free(unwrapper->bytes, true);
}

static bool cut_prefix(const WrapperPatterns *compiled, Unwrapper *unwrapper, Line *line)
{
    Match *match = &unwrapper->match;
    if (pattern_find(compiled->pattern, line->text, 0, line->ascii, match) != FOUND_MATCH)
        return false;
    unwrapper->envelope = (Envelope){match_group(match, compiled->groups[0]), match_group(match, compiled->groups[1]),
                                     match_group(match, compiled->groups[2]), match_group(match, compiled->groups[3])};
    line->text = text_after(line->text, match->bounds[1]);
    /* journalctl prints "[48B blob data]" in place of a message that is not plain text. */
    line->unread =
        line->text.length < 24 && text_starts_with(line->text, "[") && text_contains(line->text, " blob data]");
    return true;
}

Unwrapped wrapper_remove(const Wrapper *wrapper, Unwrapper *unwrapper, Line *line)
{
    if (wrapper == &export_wrapper)
        return UNWRAPPED_CUT;
    if (!(wrapper->decode ? wrapper->decode(unwrapper, line) : cut_prefix(compiled_of(wrapper), unwrapper, line)))
        return UNWRAPPED_NOT;
    line->envelope = &unwrapper->envelope;
    return wrapper->decode ? UNWRAPPED_DECODED : UNWRAPPED_CUT;
}

Ignored wrapper_ignores(const Wrapper *wrapper)
{
    if (wrapper->pattern)
        return compiled_of(wrapper)->ignored;
    return wrapper->decode == decode_docker ? IGNORES_HEX : IGNORES_NOTHING;
}

/* Whether each escape in the JSON is one whose letter cannot be taken for a part of a hash, and that has no digits. */
static bool has_only_plain_escapes(Text json)
{
    for (size_t at = 0; at + 1 < json.length; at++)
        if (json.data[at] == '\\' && !strchr("\"\\/nrt", json.data[++at]))
            return false;
    return true;
}

const char *wrapper_locate(Text raw, Text text, Text part)
{
    if (text_encloses(raw, part))
        return part.data;
    if (!text_skip(&raw, "{\"log\":\"") || !has_only_plain_escapes(raw))
        return NULL;
    Text found = {0};
    for (const char *byte = text.data; byte < text.data + text.length; byte++) {
        if (raw.length < 2 || (*raw.data != '\\' && *raw.data != *byte))
            return NULL;
        found = byte == part.data ? (Text){raw.data, MIN(part.length, raw.length)} : found;
        raw = text_after(raw, *raw.data == '\\' ? 2 : 1);
    }
    return found.data && !memchr(found.data, '\\', found.length) ? found.data : NULL;
}

static bool hosts_repeat(const Wrapper *wrapper, Unwrapper *unwrapper, const Line *lines, unsigned count)
{
    Names hosts = {0};
    for (unsigned i = 0; i < count; i++) {
        Line line = lines[i];
        if (wrapper_remove(wrapper, unwrapper, &line) != UNWRAPPED_NOT)
            names_intern(&hosts, line.envelope->host);
    }
    bool repeat = 2 * hosts.count <= count;
    names_clear(&hosts);
    return repeat;
}

#define WRAPPER_BIT(wrapper) (1U << ((wrapper)-wrappers))
G_STATIC_ASSERT(G_N_ELEMENTS(wrappers) < 32);

/* Compose and journalctl add lines of their own, so not every line need be wrapped. */
static bool wraps_most(const Wrapper *wrapper, const Line *lines, unsigned count, uint32_t *ruled_out)
{
    Unwrapper unwrapper = {0};
    Prefilter mark = prefilter_of_literal(text_of(wrapper->mark));
    unsigned judged = 0, wrapped = 0;
    unsigned majority = MIN(count / 2 + 1, LINES_TO_DECIDE);
    for (unsigned i = 0; i < count && MAX(wrapped, judged - wrapped) < majority; i++) {
        Line line = lines[i];
        judged += line.text.length > 0;
        wrapped += prefilter_allows(&mark, line.text, line.ascii) &&
                   wrapper_remove(wrapper, &unwrapper, &line) != UNWRAPPED_NOT;
    }
    *ruled_out |= judged - wrapped == LINES_TO_DECIDE ? WRAPPER_BIT(wrapper) : 0;
    bool proven = !wrapper->proof;
    for (const Line *line = lines; 2 * wrapped > judged && !proven && line < lines + count; line++)
        proven = pattern_find(compiled_of(wrapper)->proof, line->text, 0, line->ascii, &unwrapper.match) == FOUND_MATCH;
    bool wraps =
        2 * wrapped > judged && proven && (!wrapper->hosts_repeat || hosts_repeat(wrapper, &unwrapper, lines, count));
    unwrapper_clear(&unwrapper);
    return wraps;
}

const Wrapper *wrapper_detect(const Line *lines, unsigned count, uint32_t *ruled_out)
{
    if (count && lines->exported)
        return &export_wrapper;
    for (const Wrapper *wrapper = wrappers; wrapper < wrappers + G_N_ELEMENTS(wrappers); wrapper++)
        if (!(*ruled_out & WRAPPER_BIT(wrapper)) && wraps_most(wrapper, lines, count, ruled_out))
            return wrapper;
    return NULL;
}

bool wrappers_all_ruled_out(uint32_t ruled_out)
{
    return __builtin_popcount(ruled_out) == G_N_ELEMENTS(wrappers);
}
