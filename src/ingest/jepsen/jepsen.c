/* Reads a history's operations from EDN, or from JSON, whose objects are maps with a colon after each key. */

#include "ingest/jepsen/edn.h"
#include "ingest/jepsen/history.h"
#include "input/pattern.h"
#include "input/text_parse.h"

enum {
    QUOTED_BYTES = 40
};

/* An operation's keys, as slots of Fields. */
enum {
    KEY_TYPE,
    KEY_FUNCTION,
    KEY_PROCESS,
    KEY_TIME,
    KEY_VALUE,
    KEYS,
};

static const char *const key_names[KEYS] = {"type", "f", "process", "time", "value"};

typedef struct JepsenFile {
    JepsenHistory *history;
    EdnMaps maps;
    Line first_line; /* of the open map; its text is gone */
} JepsenFile;

/* A keyword's name, or what a string holds. */
static Text name_of(Text form)
{
    if (form.length >= 2 && *form.data == '"')
        return text_trim((Text){form.data + 1, form.length - 2});
    return text_after(form, text_starts_with(form, ":"));
}

/* A test of independent locks gives each operation the value [key value]. */
static Text lock_of(Text value)
{
    if (!text_starts_with(value, "["))
        return text_of("");
    value = text_after(value, 1);
    Text key = edn_take_form(&value), second = edn_take_form(&value);
    return second.length && !edn_take_form(&value).length ? name_of(key) : text_of("");
}

/* A CacheableParser, which returns the OperationType, or NONE if the map is no operation. */
static uint32_t parse_operation(G_GNUC_UNUSED void *data, Text map, Fields *found)
{
    static const char *const types[] = {
        [OPERATION_INVOKE] = "invoke", [OPERATION_OK] = "ok", [OPERATION_FAIL] = "fail", [OPERATION_INFO] = "info"};
    for (Text key; (key = edn_take_form(&map)).length;) {
        Text value = edn_take_form(&map);
        value = text_is(value, ":") ? edn_take_form(&map) : value;
        for (unsigned slot = 0; slot < KEYS; slot++)
            if (text_is(name_of(key), key_names[slot]))
                fields_set(found, slot, slot == KEY_VALUE ? lock_of(name_of(value)) : name_of(value));
    }
    if (!fields_has(found, KEY_FUNCTION) || !fields_has(found, KEY_PROCESS))
        return NONE;
    for (uint32_t type = 0; type < G_N_ELEMENTS(types); type++)
        if (text_is_word(fields_get(found, KEY_TYPE), types[type]))
            return type;
    return NONE;
}

/* NO_VALUE if it is absent or out of range. JSON may give it a fraction. */
static int64_t time_of(Text text)
{
    int64_t time;
    return text_to_integer(text_take_until(&text, "."), &time) && time >= 0 && time <= TIME_LIMIT / 2 ? time : NO_VALUE;
}

static void reject(JepsenFile *state, const Line *line, Sink *sink, const char *cause)
{
    history_add_gap(state->history);
    sink_bad_line(sink, line, "%s", cause);
}

/* As `try-lock` and `acquire-lock` may. */
static bool may_take_lock(Text function)
{
    static Pattern *pattern;
    return pattern_occurs(&pattern, "(?i)acquire|(?<!un|[bc])lock", text_cut(function, QUOTED_BYTES));
}

static void read_operation(JepsenFile *state, Text map, const Line *line, Sink *sink)
{
    Fields keys;
    keys.present = 0;
    uint32_t type =
        parse_with_cache(sink_parse_cache(sink, PARSER_OF_RECORDS), IGNORES_DIGITS, map, &keys, parse_operation, NULL);
    if (type == NONE) {
        reject(state, line, sink, "an operation needs :process, :f, and a :type of :invoke, :ok, :fail or :info");
        return;
    }
    Text function = keys.values[KEY_FUNCTION], process = keys.values[KEY_PROCESS];
    bool releases = text_is_word(function, "release") || text_is_word(function, "unlock");
    if (text_is(process, "nemesis"))
        return;
    bool known = releases || text_is_word(function, "acquire") || text_is_word(function, "lock");
    if (!known && may_take_lock(function))
        sink_may_be_entry(sink, &(Line){.text = map, .number = line->number, .offset = line->offset});
    if (known)
        history_add(state->history,
                    &(JepsenOperation){type, releases, process, fields_get(&keys, KEY_VALUE),
                                       time_of(fields_get(&keys, KEY_TIME)), sink_location(sink, line)});
    else
        sink_bad_line(sink, line, "'%.*s' is not an operation of a mutex", TEXT_ARGS(text_cut(function, QUOTED_BYTES)));
}

/* A map within an operation is indented further than this. */
static bool starts_operation(Text line)
{
    line = text_after(line, text_starts_with(line, " "));
    return text_starts_with(line, "{") || text_starts_with(line, "#jepsen.");
}

static void drop_open_map(JepsenFile *state, Sink *sink)
{
    if (state->maps.depth)
        reject(state, &state->first_line, sink, "its map is not closed");
    state->maps.depth = 0;
}

static void read_line(void *data, const Line *line, Sink *sink)
{
    JepsenFile *state = data;
    if (starts_operation(line->text))
        drop_open_map(state, sink);
    Line here = {text_of(""), .number = line->number, .offset = line->offset};
    Text rest = line->text, map;
    if (!state->maps.depth) {
        state->first_line = here;
        if (!text_locate(rest, "{") && !text_starts_with(text_trim(rest), ";") && text_trim(rest).length > 1) {
            history_add_gap(state->history);
            sink_unmatched(sink, line);
        }
    }
    for (; edn_take_map(&state->maps, &rest, &map); state->first_line = here)
        read_operation(state, map, &state->first_line, sink);
}

static void finish(void *data, Sink *sink)
{
    JepsenFile *state = data;
    drop_open_map(state, sink);
    history_emit(state->history, sink);
}

static bool detect(G_GNUC_UNUSED const Reader *reader, const LineSample *head)
{
    static Pattern *type, *function;
    return sample_count(head, pattern_once(&type, "type(?: +:|\": ?\")invoke"), 1) &&
           sample_count(head, pattern_once(&function, "(?::f +:|\"f\": ?\")(?:acquire|release|lock|unlock)\\b"), 1);
}

static void *open_file(G_GNUC_UNUSED const Reader *reader, const Source *source, G_GNUC_UNUSED const void *survey)
{
    JepsenFile *state = g_new(JepsenFile, 1);
    *state = (JepsenFile){history_new(source), {.gathered = g_string_new(NULL)}};
    return state;
}

static void close_file(void *data)
{
    JepsenFile *state = data;
    history_free(state->history);
    g_string_free(state->maps.gathered, true);
    g_free(state);
}

const Reader jepsen_reader = {
    "jepsen",
    "Jepsen's history of a mutex, as EDN or JSON",
    "A history shows when each operation began and ended, not when it took effect, and shows no leases. A lock is "
    "held until a release that did not fail, or to the last line. Times count from the start of the test.",
    (const char *const[]){"skew", "0", "ending", "cut", NULL},
    .in_order = true,
    .detect = detect,
    .open = open_file,
    .read = read_line,
    .finish = finish,
    .close = close_file,
};
