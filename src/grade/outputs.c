#include "grade/outputs.h"

#define X(name) &name##_grades,
const GradeOutput *const grade_outputs[] = {GRADE_OUTPUTS(X)};
#undef X

#define X(name) #name,
const char *const grade_output_names[] = {GRADE_OUTPUTS(X) NULL};
#undef X

void json_set_points(json_object *object, const char *key, double points)
{
    json_set(object, key, json_object_new_double_s(points, points_text(points).text));
}

void json_set_strings(json_object *object, const char *key, const GPtrArray *strings)
{
    json_object *array = json_set(object, key, json_object_new_array());
    for (unsigned i = 0; i < strings->len; i++)
        json_object_array_add(array, json_text(strings->pdata[i]));
}

void json_set_review(json_object *object, const Grade *grade)
{
    json_set(object, "needs_review", json_object_new_boolean(grade_needs_review(grade)));
    json_set_strings(object, "reasons", grade->reasons);
}

bool json_opens_with(Text head, const char *opening)
{
    for (const char *at = head.data; *at && *opening; at++)
        if (!g_ascii_isspace(*at) && *at != *opening++)
            return false;
    return !*opening;
}
