/* The results.json of a PrairieLearn external grader, as its pl-external-grader-results element shows it. Work that is
 * not gradable costs the student no attempt. */
#include "grade/outputs.h"

static void fill_test(json_object *test, const Mark *mark, const Criterion *criterion)
{
    json_set_text(test, "name", criterion->check);
    json_set_points(test, "points", mark->score);
    json_set_points(test, "max_points", criterion->points);
    json_set_text(test, "message", mark->note);
    if (mark->advice)
        json_set_text(test, "output", mark->advice);
}

static void write_results(const Class *class, FILE *stream)
{
    const Grade *grade = class->submissions->grade;
    g_autoptr(json_object) results = json_object_new_object();
    json_set_text(results, "grader", "locktrace");
    json_set(results, "gradable", json_object_new_boolean(grade->readable));
    json_set_points(results, "score", grade->score / class->rubric->max_score);
    json_set_review(results, grade);
    if (!grade->readable)
        json_set_strings(results, "format_errors", grade->reasons);
    json_set_text(results, "output", grade->feedback);
    json_object *tests = json_set(results, "tests", json_object_new_array());
    for (unsigned i = 0; grade->readable && i < grade->mark_count; i++)
        fill_test(json_append_object(tests), &grade->marks[i], &class->rubric->criteria[i]);
    json_print(stream, results);
}

static bool head_is_ours(Text head)
{
    return json_opens_with(head, "{\"grader\":\"locktrace\"");
}

const GradeOutput prairielearn_grades = {write_results, head_is_ours, EXTRA_FEEDBACK, .for_one = true};
