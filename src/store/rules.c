#include "store/rules.h"

#include "base/times.h"
#include "store/functions.h"
#include "store/seqs.h"
#include "store/store.h"

enum {
    STEPS_BETWEEN_TIME_CHECKS = 1000, /* steps of SQLite's virtual machine */
    LONGEST_VALUE = 64 << 20,
};

#define BASE_TIME_LIMIT (10 * SECOND)
#define TIME_LIMIT_PER_EVENT (10 * SECOND / 1000000)

const Code rule_code = {
    "SQL001",
    "A rule of your own gave a row",
    "A statement in a --rules file selected this row. The check's name is the rule's.",
    "It depends on the rule. Read the comment above it.",
    "Run the statement with 'locktrace query' to see all its rows.",
};

typedef struct SqlRule {
    const char *name; /* interned */
    Severity severity;
    int64_t time_limit;
    sqlite3_stmt *statement;
} SqlRule;

typedef struct SqlRuleRunner {
    Analysis *analysis;
    sqlite3 *db;
    const int64_t *first_seqs;
} SqlRuleRunner;

static bool set_heading(SqlRule *rule, const char *key, const char *value, GError **error)
{
    if (g_ascii_strcasecmp(key, "name") == 0) {
        rule->name = g_intern_string(value);
        return true;
    }
    if (g_ascii_strcasecmp(key, "timeout") == 0)
        return duration_parse(text_of(value), &rule->time_limit) ||
               error_set(error, "timeout takes a duration such as 30s, not '%s'", value);
    for (rule->severity = 0; rule->severity < SEVERITIES; rule->severity++)
        if (g_ascii_strcasecmp(value, severity_names[rule->severity]) == 0)
            return true;
    return error_set(error, "severity is error, warning or note, not '%s'", value);
}

/* Reads the comments before a statement, and moves `*sql` past them. */
static bool read_headings(SqlRule *rule, const char **sql, GError **error)
{
    for (;;) {
        *sql += strspn(*sql, " \t\r\n;");
        if (g_str_has_prefix(*sql, "/*") && strstr(*sql + 2, "*/")) {
            *sql = strstr(*sql + 2, "*/") + 2;
            continue;
        }
        if (!g_str_has_prefix(*sql, "--"))
            return true;
        g_autofree char *comment = g_strndup(*sql, strcspn(*sql, "\n"));
        g_auto(GStrv) parts =
            g_regex_split_simple("^--\\s*(name|severity|timeout)\\s*:\\s*(\\S.*?)\\s*$", comment, G_REGEX_CASELESS, 0);
        if (g_strv_length(parts) > 2 && !set_heading(rule, parts[1], parts[2], error))
            return false;
        *sql += strlen(comment);
    }
}

static bool column_is(sqlite3_stmt *statement, int column, const char *pattern)
{
    return sqlite3_strlike(pattern, sqlite3_column_name(statement, column), '\\') == 0;
}

/* The run and the events that a row names. */
typedef struct RowCitation {
    unsigned run;
    uint32_t events[FINDING_EVENTS];
    unsigned count;
} RowCitation;

static bool column_cites(sqlite3_stmt *statement, int column)
{
    return column_is(statement, column, "seq") || column_is(statement, column, "%\\_seq");
}

static bool citation_of_row(const SqlRuleRunner *runner, sqlite3_stmt *statement, RowCitation *cited, GError **error)
{
    unsigned runs = runner->analysis->run_count;
    for (int i = 0; i < sqlite3_column_count(statement) && cited->count < FINDING_EVENTS; i++) {
        bool cites = column_cites(statement, i), names_run = !cited->count && column_is(statement, i, "run");
        if ((!cites && !names_run) || sqlite3_column_type(statement, i) == SQLITE_NULL)
            continue;
        int64_t number = sqlite3_column_int64(statement, i);
        RunEvent found;
        if (names_run) {
            cited->run = CLAMP(number, 1, runs) - 1;
        } else if (!seq_find(runner->first_seqs, runs, number, &found)) {
            return error_set(error, "%s is '%s', which is not the seq of any event", sqlite3_column_name(statement, i),
                             sqlite3_column_text(statement, i));
        } else if (!cited->count || found.run == cited->run) {
            cited->run = found.run;
            cited->events[cited->count++] = found.event;
        }
    }
    return true;
}

/* The column `message` says what is wrong, and the other values follow the cited lines. */
static void describe_row(Finding *finding, sqlite3_stmt *statement)
{
    g_autoptr(GString) values = g_string_new(NULL);
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *text = (const char *)sqlite3_column_text(statement, i);
        if (!text || column_cites(statement, i))
            continue;
        if (column_is(statement, i, "message"))
            finding_say(finding, "%s", text);
        else
            g_string_append_printf(values, "%s%s = %s", values->len ? ", " : "", sqlite3_column_name(statement, i),
                                   text);
    }
    if (values->len)
        finding_explain(finding, "%s", values->str);
}

static int is_overdue(void *deadline)
{
    return g_get_monotonic_time() > *(const int64_t *)deadline;
}

static bool add_findings(const SqlRuleRunner *runner, const SqlRule *rule, CheckResult **results, GError **error)
{
    int step;
    while ((step = sqlite3_step(rule->statement)) == SQLITE_ROW) {
        RowCitation cited = {.events = {NONE}};
        if (!citation_of_row(runner, rule->statement, &cited, error))
            return false;
        Finding *finding = result_add(results[cited.run], &rule_code, rule->severity, cited.events[0]);
        if (!finding)
            continue;
        describe_row(finding, rule->statement);
        for (unsigned i = 0; i < cited.count; i++)
            finding_cite(finding, cited.events[i]);
    }
    if (step == SQLITE_INTERRUPT)
        return error_set(error, "the rule ran past its time limit of %s; '-- timeout: DURATION' above it sets another",
                         duration_text(rule->time_limit).text);
    return step == SQLITE_DONE || sql_fail(runner->db, error);
}

static bool run_rule(const SqlRuleRunner *runner, const SqlRule *rule, GError **error)
{
    Analysis *analysis = runner->analysis;
    if (analysis_result(analysis->runs, rule->name))
        return error_set(error, "there is already a check named '%s'; put '-- name: NAME' above the rule", rule->name);
    g_autofree CheckResult **results = g_new(CheckResult *, analysis->run_count);
    for (unsigned run = 0; run < analysis->run_count; run++)
        results[run] = analysis_add_result(&analysis->runs[run], rule->name);
    int64_t deadline = g_get_monotonic_time() + rule->time_limit / (SECOND / G_USEC_PER_SEC);
    sqlite3_progress_handler(runner->db, STEPS_BETWEEN_TIME_CHECKS, is_overdue, &deadline);
    bool finished = add_findings(runner, rule, results, error);
    sqlite3_progress_handler(runner->db, 0, NULL, NULL);
    return finished;
}

/* A rule with no name of its own takes its file's: holds, holds-2, holds-3… */
static const char *default_name(const char *path, unsigned number)
{
    g_autofree char *stem = g_path_get_basename(path);
    if (g_str_has_suffix(stem, ".sql"))
        *strrchr(stem, '.') = '\0';
    g_autofree char *numbered = g_strdup_printf("%s-%u", stem, number);
    return g_intern_string(number == 1 ? stem : numbered);
}

/* On an error, `*sql` is left at the line at fault. */
static bool run_statements(const SqlRuleRunner *runner, const char *path, const char **sql, GError **error)
{
    int64_t events = runner->first_seqs[runner->analysis->run_count];
    for (unsigned number = 1;; number++) {
        SqlRule rule = {default_name(path, number), SEVERITY_ERROR, BASE_TIME_LIMIT + events * TIME_LIMIT_PER_EVENT};
        if (!read_headings(&rule, sql, error))
            return false;
        const char *rest = *sql;
        g_autoptr(sqlite3_stmt) statement = rule.statement = sql_prepare_reading(runner->db, &rest, error);
        if (!statement)
            return !*error && (number > 1 || error_set(error, "the file holds no rule"));
        if (!run_rule(runner, &rule, error))
            return false;
        *sql = rest;
    }
}

static bool run_file(const SqlRuleRunner *runner, const char *path, GError **error)
{
    g_autofree char *text = NULL;
    size_t length;
    if (!g_file_get_contents(path, &text, &length, error))
        return false;
    if (!g_utf8_validate_len(text, length, NULL))
        return error_set(error, "%s is not UTF-8 text", path);
    const char *sql = g_str_has_prefix(text, "\ufeff") ? g_utf8_next_char(text) : text;
    if (run_statements(runner, path, &sql, error))
        return true;
    unsigned line = 1;
    for (const char *c = text; c < sql; c++)
        line += *c == '\n';
    g_prefix_error(error, "%s:%u: ", path, line);
    return false;
}

static const Analysis *already_analysed(void *analysis, GError **error G_GNUC_UNUSED)
{
    return analysis;
}

bool rules_apply(Analysis *analysis, GError **error)
{
    const GPtrArray *paths = analysis->log->options->rules;
    if (!paths->len)
        return true;
    g_autoptr(sqlite3) db = store_build(analysis, NULL, error);
    if (!db)
        return false;
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, LONGEST_VALUE);
    functions_register(db, already_analysed, analysis);
    g_autofree int64_t *first = first_seqs(analysis->log);
    SqlRuleRunner runner = {analysis, db, first};
    GError *failure = NULL;
    for (unsigned i = 0; i < paths->len; i++) {
        if (!run_file(&runner, paths->pdata[i], &failure)) {
            g_propagate_error(error, failure);
            return false;
        }
    }
    analysis_settle(analysis);
    return true;
}
