#include "grade/outputs.h"

static json_object *check_named(json_object *checks, const char *name)
{
    for (size_t i = 0; i < json_object_array_length(checks); i++) {
        json_object *check = json_object_array_get_idx(checks, i);
        if (g_str_equal(json_object_get_string(json_object_object_get(check, "name")), name))
            return check;
    }
    json_object *unchecked = json_append_object(checks);
    json_set_text(unchecked, "name", name);
    json_set_text(unchecked, "evidence", NULL);
    json_set_number(unchecked, "count", 0);
    json_set(unchecked, "findings", json_object_new_array());
    return unchecked;
}

/* The report's checks, in which those that carry points speak as their marks do. */
static json_object *json_of_checks(const Grade *grade, const Rubric *rubric)
{
    json_object *checks = grade->checks ? json_tokener_parse(grade->checks) : json_object_new_array();
    for (unsigned i = 0; i < grade->mark_count; i++) {
        json_object *check = check_named(checks, rubric->criteria[i].check);
        json_set_text(check, "verdict", verdict_names[grade->marks[i].verdict]);
        json_set_text(check, "summary", grade->marks[i].note);
        json_set_points(check, "score", grade->marks[i].score);
        json_set_points(check, "max_score", rubric->criteria[i].points);
    }
    return checks;
}

static void fill_submission(json_object *object, const Submission *submission, const Rubric *rubric)
{
    const Grade *grade = submission->grade;
    json_set_text(object, "name", submission->name);
    json_set_text(object, "path", submission->path);
    json_set_points(object, "score", grade->score);
    json_set_points(object, "max_score", rubric->max_score);
    json_set_text(object, "verdict", verdict_names[grade->verdict]);
    json_set_review(object, grade);
    json_set_strings(object, "same_as", submission->same_as);
    json_set(object, "own_format", json_object_new_boolean(grade->own_format));
    json_set(object, "checks", json_of_checks(grade, rubric));
}

static void write_json(const Class *class, FILE *stream)
{
    g_autoptr(json_object) root = json_object_new_object();
    json_object *submissions = json_set(root, "submissions", json_object_new_array());
    for (unsigned i = 0; i < class->count; i++)
        fill_submission(json_append_object(submissions), &class->submissions[i], class->rubric);
    json_print(stream, root);
}

static bool head_is_ours(Text head)
{
    return json_opens_with(head, "{\"submissions\":[{\"name\":") && strstr(head.data, "\"needs_review\"");
}

const GradeOutput json_grades = {write_json, head_is_ours, EXTRA_CHECKS};
