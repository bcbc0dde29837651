/* Finds the values of the lock lines, and what the name of each suggests. */
#include "draft/service/service.h"
#include "draft/service/words.h"
#include "draft/shapes/patterns.h"
#include "ingest/fields.h"
#include "input/text.h"
#include "input/text_parse.h"

enum {
    LINES_SEARCHED = 16, /* of each act, for new columns */
    PREFIX_TOKENS = 16,
};

#define KEY_END "(?:\\\\?\": ?|=| = |: |(?<=Id|_id):)"
/* Each has a %s for the name of its group. */
#define DURATION_VALUE "(?<%s>\\d[\\d.]* ?(?:[num]?s|seconds?|minutes?|hours?|min|[mh])\\b)"
#define TOKEN_VALUE_GROUP "(?<%s>[^" TOKEN_ENDS "]*[^" TOKEN_ENDS ":])"
#define KEYED_VALUE "\\[?\\\\?[\"']?(?<%s>(?<=\")[^\"\\\\]+|[^{}" TOKEN_ENDS "]+)"

/* The first row that matches the key's words, in lower case and each with a space before and after it. */
static const struct {
    Role role;
    const char *words;
} roles[] = {
    {ROLE_LEASE,
     "^ (lock )?(ttl|lease( time| duration)?|expiry|expiration|expires in)( ms| millis| s| secs?| seconds)? $"},
    {ROLE_HELD, "^ (lock )?(held|hold|age)( for| time| duration)?( ms| millis| s| secs?| seconds)? $"},
    {ROLE_WAITED, "^ (lock )?(waited|wait)( for| time| duration)?( ms| millis| s| secs?| seconds)? $"},
    {ROLE_OK, "^ (lock |is )?(ok|success|acquired|locked|granted|obtained|result|outcome) $"},
    {ROLE_MODE, "^ (lock |is )?(mode|type|shared) $"},
    {ROLE_EXCLUSIVE, "^ (is )?exclusive $"},
    {ROLE_NONE, " (t|ts|time|timestamp|asctime|date|at|until|level|levelname|lvl|severity|l|logger|caller|source|line"
                "|lineno|func|function|class|module|msg|message|m|mt|i|template|duration|elapsed|took|wait|waited|held"
                "|hold|attempts?|retry|retries|count|ms|millis|seconds|age|timeout|err|error|reason|status|version|v"
                "|span|expires|fence|fencing|latency) "},
    {ROLE_HOST, " (host|hostname|pod|container|machine|instance|node|server|replica)( name| id)? $"},
    {ROLE_HOLDER, " (pid|process|thread|tid|goroutine|worker|owner|holder|by|req|request|trace|correlation|token|value"
                  "|consumer|executor|jid|actor|agent|runner|identity|tr)( name| id)? $"},
    {ROLE_LOCK_ID, " (lock|lease|mutex) id $"},
    {ROLE_LOCK,
     " (lock|mutex|lease|semaphore|resources?)( name| key| path| file)? $|^ (key|lockname|lockkey|resource id) $"},
    {ROLE_EITHER, " (client|session|connection|conn)( id)? $"},
    {ROLE_SUBJECT, ""},
};

static Role role_of(const char *words)
{
    static Pattern *compiled[G_N_ELEMENTS(roles)];
    size_t i = 0;
    while (!pattern_occurs(&compiled[i], roles[i].words, text_of(words)))
        i++;
    return roles[i].role;
}

static bool name_is_taken(const Service *service, const char *name)
{
    bool taken = vocabulary_find(field_vocabulary(), text_of(name)) != NONE ||
                 g_strv_contains((const char *[]){"text", "program", NULL}, name);
    for (unsigned i = 0; i < service->column_count; i++)
        taken |= g_str_equal(service->columns[i].name, name);
    return taken;
}

typedef struct ColumnFinder {
    Service *service;
    Names seen; /* what stands before each column's value */
    Match match;
} ColumnFinder;

/* `before` matches from the start of the line up to the value. NULL if the column is known, or there is no room. */
static Column *add_column(ColumnFinder *finder, Role role, const char *words, const char *before, const char *value)
{
    Service *service = finder->service;
    uint32_t known = finder->seen.count;
    if (!role || service->column_count == MOST_COLUMNS || names_intern(&finder->seen, text_of(before)) < known)
        return NULL;
    g_autofree char *joined = g_strdelimit(g_strstrip(g_strndup(words, 24)), " ", '_');
    g_autoptr(GString) name = g_string_new(g_ascii_isalpha(*joined) ? joined : "value");
    if (name_is_taken(service, name->str))
        g_string_append_printf(name, "_%u", service->column_count);
    g_autoptr(GString) pattern = g_string_new(before);
    g_string_append_printf(pattern, value, name->str);
    Column *column = &service->columns[service->column_count++];
    *column = (Column){role, g_string_chunk_insert(service->texts, name->str),
                       g_string_chunk_insert(service->texts, pattern->str)};
    return column;
}

static void add_key(ColumnFinder *finder, const Phrase *phrase, Text key)
{
    static Pattern *rival;
    g_autofree char *words = words_of(key), *literal = g_strndup(key.data, key.length);
    /* A jump from one of the key's first letters to the next is three times as fast as .*? is. But a class that
     * names one of a to f would keep lines with hashes out of the parse cache. */
    g_autoptr(GString) before = g_string_new(NULL);
    g_string_printf(before, g_ascii_isalpha(*literal) && !g_ascii_isxdigit(*literal) ? "(?:.[^%c]*+)*?" : ".*?",
                    *literal);
    g_string_append(before, "(?<![\\w.@-])");
    append_literal(before, literal);
    g_string_append(before, KEY_END);
    Role role = text_equals(key, phrase->sentence.name_key) ? ROLE_LOCK : role_of(words);
    Column *column = add_column(finder, role, words, before->str, KEYED_VALUE);
    if (!column)
        return;
    column->is_pid = g_str_equal(words, " pid ");
    column->may_name_a_run = !name_is_of_a_thing(key);
    column->may_be_rival = pattern_occurs(&rival, " (owner|holder|by|current) ", text_of(words));
    column->unit = strstr(words, " ms ") || strstr(words, " millis ") ? "ms" : strstr(words, " s") ? "s" : NULL;
}

/* Before the sentence, "name: " is a logger and no key. The id in {"req":{"id":7}} goes with the key around it. */
static void find_keys(ColumnFinder *finder, const LockLine *line)
{
    static Pattern *key;
    pattern_once(&key,
                 "(?<![\\w.@/?&-])((?:\\w+\": ?\\{\"(?=(?:id|name)\"))?[A-Za-z_@][\\w.@-]*+)(" KEY_END ")(?!\\{)");
    Match *match = &finder->match;
    for (size_t from = 0; pattern_find(key, line->text, from, false, match) == FOUND_MATCH; from = match->bounds[1]) {
        Text name = match_group(match, 1);
        bool in_prose = text_is(match_group(match, 2), ": ");
        if (!in_prose || (match->bounds[0] > line->start && !(sense_of(name) & (SAYS_LOCK | SAYS_TAKEN))))
            add_key(finder, line->phrase, name);
    }
}

/* As in "waited 2s, held for 5 ms" and "acquired 30s ago". */
static void find_durations(ColumnFinder *finder, const LockLine *line)
{
    Text sentence = text_after(line->text, line->start);
    if (text_contains(sentence, "held "))
        add_column(finder, ROLE_HELD, "held", ".*?\\bheld (?:it |by \\S+ )?(?:for )?", DURATION_VALUE);
    if (text_contains(sentence, " ago"))
        add_column(finder, ROLE_HELD, "age", ".*?\\b(?:acquired|taken|created) (?=\\S+(?: \\w+)? ago)", DURATION_VALUE);
    if (text_contains(sentence, "aited "))
        add_column(finder, ROLE_WAITED, "waited", ".*?\\b[Ww]aited (?:for )?", DURATION_VALUE);
}

static Role role_in_prefix(Text token, Text before)
{
    static Pattern *never, *holder, *clock;
    /* The milliseconds of "10:00:03,692". */
    if (before.data + before.length + 1 == token.data && token.data[-1] == ',' &&
        pattern_occurs(&clock, ":\\d\\d$", before))
        return ROLE_NONE;
    /* "Order 5: lock acquired" */
    if (token.data[token.length - 1] == ':' && name_is_of_a_thing(before))
        return ROLE_SUBJECT;
    if (pattern_occurs(
            &never, "^(?:[\\d/-]+T)?\\d+:\\d\\d|^\\d+[-/]\\d+[-/]\\d+$|^[^[:alnum:]]+$|^[IWEF]\\d{4}$|\\.\\w+:\\d+:?$",
            token) ||
        line_has_a_level(token))
        return ROLE_NONE;
    bool labelled =
        sense_of(before) & SAYS_ACTOR ||
        pattern_occurs(&holder, "(?i)thread|worker|exec|pool|sched|main|node|pod|host|web|app|api|req|^[\\da-f-]{16,}$",
                       token);
    return labelled || (g_ascii_isdigit(*token.data) && !g_ascii_isalpha(*before.data)) ? ROLE_HOLDER : ROLE_EITHER;
}

/* Python joins a prefix with colons, as in "INFO:app:Thread-1:". False if the token is no such prefix. */
static bool find_joined_tokens(ColumnFinder *finder, Text token, const char *up_to_token)
{
    Text before = text_take_until(&token, ":");
    if (!token.length || !line_has_a_level(before))
        return false;
    for (unsigned i = 1; token.length && i < PREFIX_TOKENS; i++) {
        Text part = text_take_until(&token, ":");
        g_autofree char *pattern = g_strdup_printf("%s(?:[^:\\s]*+:){%u}", up_to_token, i);
        if (part.length)
            add_column(finder, role_in_prefix(part, before), "part", pattern, "(?<%s>[^:\\s]+)");
        before = part;
    }
    return true;
}

static void find_prefix_tokens(ColumnFinder *finder, const LockLine *line)
{
    Text rest = {line->text.data, line->start}, before = text_of(" ");
    if (text_contains(rest, "\":"))
        return;
    Text token;
    for (unsigned i = 0; i < PREFIX_TOKENS && (token = token_next(&rest)).length; i++, before = token) {
        if ((rest.length && *rest.data == '=') || (i && token.data[-1] == '=') ||
            (i && token.data[-1] == '"' && token.data[-2] == '='))
            continue;
        g_autofree char *pattern =
            g_strdup_printf("(?:[" TOKEN_ENDS "]*+[^" TOKEN_ENDS "]++){%u}[" TOKEN_ENDS "]*+", i);
        g_autofree char *name = g_strdup_printf("word%u", i + 1);
        if (find_joined_tokens(finder, token, pattern))
            continue;
        int64_t number;
        bool is_pid = i && ((token.data[-1] == '[' && text_to_integer(token, &number)) || *token.data == '#');
        Column *column =
            add_column(finder, is_pid ? ROLE_HOLDER : role_in_prefix(token, before), name, pattern, TOKEN_VALUE_GROUP);
        if (column) {
            column->is_pid = is_pid;
            column->by_place = true;
        }
    }
}

static void set_value(Service *service, LockLine *line, unsigned column, Text value)
{
    value = text_trim(value);
    line->values[column] = value.length ? names_intern(&service->values, value) : NONE;
}

/* Gives the line to the first phrase that matches it, as the format file will, and reads its blanks. */
static void read_blanks(Service *service, LockLine *line, Match *match)
{
    for (unsigned i = 0; i < service->phrases->len; i++) {
        Phrase *phrase = service_phrase(service, i);
        if (pattern_find(phrase->compiled, line->text, 0, text_is_ascii(line->text), match) != FOUND_MATCH)
            continue;
        line->phrase = phrase;
        unsigned group;
        const char *name;
        for (unsigned k = 0; (name = pattern_group_name(phrase->compiled, k, &group)); k++)
            for (Blank blank = 0; blank < BLANKS; blank++)
                if (g_str_equal(name, blank_names[blank]))
                    set_value(service, line, blank, match_group(match, group));
        return;
    }
}

static void read_column(Service *service, unsigned column, Match *match)
{
    g_autofree char *anchored = g_strconcat("^", service->columns[column].pattern, NULL);
    g_autoptr(Pattern) pattern = pattern_new(anchored, NULL, NULL);
    for (uint32_t i = 0; pattern && i < service->lines->len; i++) {
        LockLine *line = service_line(service, i);
        if (pattern_find(pattern, line->text, 0, text_is_ascii(line->text), match) == FOUND_MATCH &&
            !(service->columns[column].by_place && match_group(match, 1).data >= line->text.data + line->start))
            set_value(service, line, column, match_group(match, 1));
    }
}

static void note_columns_of(const Service *service, Phrase *phrase)
{
    unsigned counts[MOST_COLUMNS] = {0};
    for (uint32_t i = phrase->example; i < service->lines->len; i++) {
        const LockLine *line = service_line(service, i);
        for (unsigned column = 0; line->phrase == phrase && column < service->column_count; column++)
            counts[column] += line->values[column] != NONE;
    }
    for (unsigned column = 0; column < service->column_count; column++)
        phrase->has |= counts[column] ? COLUMN(column) : 0;
}

void service_find_columns(Service *service)
{
    static const Role blank_roles[BLANKS] = {
        [BLANK_ACTOR] = ROLE_HOLDER, [BLANK_PLACE] = ROLE_EITHER, [BLANK_DETAIL] = ROLE_SUBJECT};
    for (Blank blank = 0; blank < BLANKS; blank++)
        service->columns[blank] = (Column){blank_roles[blank], blank_names[blank]};
    service->columns[COLUMN_FILE] = (Column){ROLE_NONE, "file"};
    service->columns[COLUMN_HOST] = (Column){ROLE_HOST, "host"};
    service->columns[COLUMN_PID] = (Column){ROLE_HOLDER, "pid"};
    service->column_count = FIXED_COLUMNS;

    ColumnFinder finder = {service};
    for (uint32_t i = 0; i < service->lines->len; i++) {
        LockLine *line = service_line(service, i);
        read_blanks(service, line, &finder.match);
        if (!line->phrase->lines++)
            line->phrase->example = i;
    }
    /* The entries' columns come first, since there may not be room for all. */
    for (Act act = ACT_ENTER; act >= ACT_NOTE; act--) {
        for (uint32_t i = 0, searched = 0; i < service->lines->len; i++) {
            const LockLine *line = service_line(service, i);
            if (line->phrase->sentence.act != act || (i != line->phrase->example && searched++ >= LINES_SEARCHED))
                continue;
            find_keys(&finder, line);
            find_durations(&finder, line);
            find_prefix_tokens(&finder, line);
        }
    }
    for (unsigned column = FIXED_COLUMNS; column < service->column_count; column++)
        read_column(service, column, &finder.match);
    for (unsigned i = service->phrases->len; i--;) {
        if (service_phrase(service, i)->lines)
            note_columns_of(service, service_phrase(service, i));
        else
            g_ptr_array_remove_index(service->phrases, i);
    }
    names_clear(&finder.seen);
    match_clear(&finder.match);
}

ColumnSet columns_with_role(const Service *service, Role role)
{
    ColumnSet columns = 0;
    for (unsigned i = 0; i < service->column_count; i++)
        columns |= service->columns[i].role == role ? COLUMN(i) : 0;
    return columns;
}
