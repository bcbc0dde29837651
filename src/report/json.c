#include "report/json.h"

#include "base/times.h"
#include "report/coverage.h"

enum {
    REPORT_VERSION = 1
};

static const char *const remark_kind_names[] = {
    [REMARK_BAD_LINE] = "bad-line",       [REMARK_UNMATCHED] = "unmatched-line", [REMARK_PASSED_OVER] = "passed-over",
    [REMARK_FORMAT] = "format",           [REMARK_UNREAD] = "unread-line",       [REMARK_SAME_NAME] = "same-name",
    [REMARK_UNSURE_HOLD] = "unsure-hold", [REMARK_UNSURE_DAY] = "unsure-day"};

static void put_time(JsonWriter *json, const char *key, const Trace *trace, uint32_t event)
{
    if (event != NONE && trace_time(trace, event) != NO_VALUE)
        json_text(json, key, time_text(trace_time(trace, event), trace_digits(trace, event)).text);
}

static void put_event(JsonWriter *json, const Run *run, uint32_t event)
{
    json_begin_object(json, NULL);
    const Trace *trace = run->trace;
    g_autoptr(GString) buffer = g_string_new(NULL);
    json_text(json, "file", log_file_of(run->log, trace, event));
    json_number(json, "line", trace->line[event]);
    json_text(json, "process", trace_process_name(trace, event));
    json_text(json, "event", event_kind_names[trace->kind[event]]);
    if (*trace_lock_name(trace, event))
        json_text(json, "lock", trace_lock_name(trace, event));
    put_time(json, "time", trace, event);
    json_text(json, "text", log_text_of(run->log, trace, event, buffer));
    json_end(json);
}

static void put_finding(JsonWriter *json, const char *key, const Run *run, const Finding *finding)
{
    json_begin_object(json, key);
    json_text(json, "code", finding->code->id);
    json_text(json, "severity", severity_names[finding->severity]);
    json_text(json, "message", finding->message);
    if (finding->detail)
        json_text(json, "detail", finding->detail);
    json_begin_array(json, "events");
    for (unsigned i = 0; i < finding->event_count; i++)
        put_event(json, run, finding->events[i]);
    json_end(json);
    json_end(json);
}

typedef struct RunFinding {
    const Run *run;
    const Finding *finding;
} RunFinding;

void json_check_members(JsonWriter *json, const CheckSum *check)
{
    json_text(json, "name", check->name);
    json_text(json, "verdict", verdict_names[check->verdict]);
    json_text(json, "evidence", check->evidence);
    json_text(json, "summary", check->summary);
    if (check->of_one_run)
        json_number(json, "count", check->count);
    json_begin_array(json, "findings");
    for (unsigned i = 0; i < check->findings->len; i++) {
        RunFinding item = g_array_index(check->findings, RunFinding, i);
        put_finding(json, NULL, item.run, item.finding);
    }
    json_end(json);
    if (!check->of_one_run)
        json_number(json, "count", check->count);
}

void json_totals_members(JsonWriter *json, Totals totals)
{
    json_number(json, "events", totals.events);
    json_number(json, "processes", totals.processes);
    json_number(json, "locks", totals.locks);
    json_number(json, "sections", totals.sections);
    json_number(json, "messages", totals.messages);
}

/* What the report says at the top of one run, of a log's runs, or of all the logs. */
typedef struct ReportSum {
    GArray *checks;  /* CheckSum */
    bool of_one_run; /* then it shows every finding that was kept; a sum of several shows the first FINDINGS_KEPT */
    Totals totals;
    uint64_t unmatched_lines, bad_lines;
    const char *algorithm; /* the first that was named */
    bool algorithms_differ;
} ReportSum;

static void check_sum_clear(void *check)
{
    g_array_unref(((CheckSum *)check)->findings);
}

static ReportSum sum_new(bool of_one_run)
{
    ReportSum sum = {g_array_new(false, true, sizeof(CheckSum)), of_one_run};
    g_array_set_clear_func(sum.checks, check_sum_clear);
    return sum;
}

static void add_check(ReportSum *sum, const Run *run, const CheckResult *result, unsigned most_of_a_run)
{
    CheckSum *check = NULL;
    for (unsigned i = 0; i < sum->checks->len; i++)
        if (g_str_equal(g_array_index(sum->checks, CheckSum, i).name, result->name))
            check = &g_array_index(sum->checks, CheckSum, i);
    if (!check || result->verdict > check->verdict) {
        GArray *findings = check ? g_array_set_size(check->findings, 0) : g_array_new(false, true, sizeof(RunFinding));
        check = check ? check : array_push(sum->checks, CheckSum);
        *check = (CheckSum){result->name, result->evidence, result->summary, result->verdict,
                            check->count, findings,         sum->of_one_run};
    }
    check->count += result->count;
    unsigned wanted = result->verdict == check->verdict ? MIN(result->findings->len, most_of_a_run) : 0;
    for (unsigned i = 0; i < wanted && (sum->of_one_run || check->findings->len < FINDINGS_KEPT); i++)
        *array_push(check->findings, RunFinding) = (RunFinding){run, result->findings->pdata[i]};
}

/* The runs are those of one log. If they name different algorithms, the log names none. */
static void add_runs(ReportSum *sum, const RunAnalysis *runs, unsigned count, unsigned most_of_a_run)
{
    const char *algorithm = NULL;
    bool differ = false;
    for (const RunAnalysis *run = runs; run < runs + count; run++) {
        totals_add(&sum->totals, run);
        for (unsigned i = 0; i < run->results->len; i++)
            add_check(sum, &run->run, run->results->pdata[i], most_of_a_run);
        algorithm = algorithm ? algorithm : run->algorithm;
        differ |= run->algorithm && !g_str_equal(run->algorithm, algorithm);
    }
    if (differ || !algorithm)
        return;
    sum->algorithm = sum->algorithm ? sum->algorithm : algorithm;
    sum->algorithms_differ |= !g_str_equal(sum->algorithm, algorithm);
}

static void add_analysis(ReportSum *sum, const Analysis *analysis)
{
    if (!analysis)
        return;
    add_runs(sum, analysis->runs, analysis->run_count, UINT_MAX);
    sum->unmatched_lines += analysis->log->unmatched_lines;
    sum->bad_lines += analysis->log->bad_lines;
}

GArray *sum_checks(const Analysis *analysis, unsigned most_of_a_run)
{
    ReportSum sum = sum_new(analysis->run_count == 1);
    add_runs(&sum, analysis->runs, analysis->run_count, most_of_a_run);
    return sum.checks;
}

/* Leaves the report's object open, and frees the sum's checks. */
static void begin_report(JsonWriter *json, Verdict verdict, ReportSum sum)
{
    json_begin_object(json, NULL);
    json_number(json, "version", REPORT_VERSION);
    json_text(json, "verdict", verdict_names[verdict]);
    json_text(json, "algorithm", sum.algorithms_differ ? NULL : sum.algorithm);
    json_begin_object(json, "trace");
    json_totals_members(json, sum.totals);
    json_number(json, "unmatched_lines", sum.unmatched_lines);
    json_number(json, "bad_lines", sum.bad_lines);
    json_end(json);
    json_begin_array(json, "checks");
    for (unsigned i = 0; i < sum.checks->len; i++) {
        json_begin_object(json, NULL);
        json_check_members(json, &g_array_index(sum.checks, CheckSum, i));
        json_end(json);
    }
    json_end(json);
    g_array_unref(sum.checks);
}

static void put_covered_names(JsonWriter *json, const char *key, const CoveredNames *names)
{
    json_begin_object(json, key);
    json_number(json, "count", names->count);
    json_begin_array(json, "busiest");
    for (unsigned i = 0; i < names->listed; i++) {
        json_begin_object(json, NULL);
        json_text(json, "name", names->busiest[i].name);
        json_number(json, "sections", names->busiest[i].sections);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}

static void put_coverage(JsonWriter *json, const Run *run)
{
    Coverage coverage = coverage_of(run);
    json_begin_object(json, "covered");
    put_covered_names(json, "locks", &coverage.locks);
    put_covered_names(json, "holders", &coverage.holders);
    put_time(json, "from", run->trace, coverage.first);
    put_time(json, "to", run->trace, coverage.last);
    json_end(json);
}

/* The members that a sum of several runs does not have. */
static void put_run_members(JsonWriter *json, const RunAnalysis *run)
{
    put_coverage(json, &run->run);
    if (run->first_wrong_step)
        put_finding(json, "first_wrong_step", &run->run, run->first_wrong_step);
}

static void put_runs(JsonWriter *json, const Analysis *analysis)
{
    json_begin_array(json, "runs");
    for (const RunAnalysis *run = analysis->runs; run < analysis->runs + analysis->run_count; run++) {
        ReportSum sum = sum_new(true);
        add_runs(&sum, run, 1, UINT_MAX);
        begin_report(json, run->verdict, sum);
        put_run_members(json, run);
        json_end(json);
    }
    json_end(json);
}

static void put_reading(JsonWriter *json, const Log *log)
{
    json_text(json, "format", log->format);
    json_bool(json, "drafted", log->drafted);
    json_begin_array(json, "remarks");
    for (unsigned i = 0; i < log->remarks->len; i++) {
        const Remark *remark = &g_array_index(log->remarks, Remark, i);
        json_begin_object(json, NULL);
        json_text(json, "kind", remark_kind_names[remark->kind]);
        if (remark->file)
            json_text(json, "file", remark->file);
        if (remark->line)
            json_number(json, "line", remark->line);
        json_text(json, "text", remark->text);
        json_end(json);
    }
    json_end(json);
}

static void put_subject(JsonWriter *json, const Subject *subject, bool named)
{
    const Analysis *analysis = subject->analysis;
    ReportSum sum = sum_new(analysis && analysis->run_count == 1);
    add_analysis(&sum, analysis);
    begin_report(json, analysis ? analysis->verdict : VERDICT_INCONCLUSIVE, sum);
    if (!analysis)
        json_text(json, "error", subject->error);
    else if (analysis->run_count == 1)
        put_run_members(json, analysis->runs);
    else
        put_runs(json, analysis);
    if (analysis)
        put_reading(json, analysis->log);
    if (named)
        json_text(json, "name", subject->name);
    json_end(json);
}

static bool write_json(const Report *report, FILE *stream, GError **error G_GNUC_UNUSED)
{
    g_autoptr(JsonWriter) json = json_writer_new();
    if (report->each) {
        ReportSum sum = sum_new(false);
        for (unsigned i = 0; i < report->subject_count; i++)
            add_analysis(&sum, report->subjects[i].analysis);
        begin_report(json, report_verdict(report), sum);
        json_begin_array(json, "runs");
    }
    for (unsigned i = 0; i < report->subject_count; i++)
        put_subject(json, &report->subjects[i], report->each);
    json_print(stream, json);
    return true;
}

const Output json_output = {write_json};
