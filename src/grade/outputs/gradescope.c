/* Gradescope's results.json. Text with no declared format is read as HTML, and ours quotes the student's log. */
#include "grade/outputs.h"

static void fill_test(json_object *test, const Mark *mark, const Criterion *criterion)
{
    bool passed = mark->verdict == VERDICT_PASS && mark->score == criterion->points;
    json_set_text(test, "name", criterion->check);
    json_set_text(test, "name_format", "text");
    json_set_points(test, "score", mark->score);
    json_set_points(test, "max_score", criterion->points);
    json_set_text(test, "status", passed ? "passed" : "failed");
    json_set_text(test, "output", mark->advice ? mark->advice : mark->note);
    json_set_text(test, "output_format", "text");
}

static void write_results(const Class *class, FILE *stream)
{
    const Grade *grade = class->submissions->grade;
    g_autoptr(json_object) results = json_object_new_object();
    json_object *extra = json_set(results, "extra_data", json_object_new_object());
    json_set_text(extra, "grader", "locktrace");
    json_set_text(extra, "verdict", verdict_names[grade->verdict]);
    json_set_review(extra, grade);
    json_set_points(results, "score", grade->score);
    json_set_text(results, "output", grade->feedback);
    json_set_text(results, "output_format", "text");
    json_set_text(results, "test_output_format", "text");
    json_object *tests = json_set(results, "tests", json_object_new_array());
    for (unsigned i = 0; i < grade->mark_count; i++)
        fill_test(json_append_object(tests), &grade->marks[i], &class->rubric->criteria[i]);
    json_print(stream, results);
}

static bool head_is_ours(Text head)
{
    return json_opens_with(head, "{\"extra_data\":{\"grader\":\"locktrace\"");
}

const GradeOutput gradescope_grades = {write_results, head_is_ours, EXTRA_FEEDBACK, .for_one = true};
