/* All the submissions, graded by one rubric. */
#pragma once

#include "grade/submission.h"

typedef struct Class {
    const Rubric *rubric;
    Submission *submissions; /* in the order given */
    unsigned count;
} Class;

/* Names the submissions. The rubric and the paths must outlive the class. */
Class *class_new(const Rubric *rubric, const char *const *paths, unsigned count);
void class_free(Class *class);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Class, class_free)

/* Told of each grade as it comes, before same_as is known. Its page is dropped afterwards. */
typedef void GradeListener(const Class *class, unsigned index, void *data);

/* Gives each submission a grade, and finds those with the same runs. The listener may be NULL. */
bool class_grade(Class *class, Extras extras, GradeListener *listener, void *data, GError **error);
