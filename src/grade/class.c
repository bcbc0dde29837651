#include "grade/class.h"

#include "grade/feedback.h"
#include "grade/naming.h"
#include "grade/workers.h"

enum {
    /* If a whole class hands in the handout, naming every pair would take the square of its size. */
    SAME_AS_LISTED = 20
};

Class *class_new(const Rubric *rubric, const char *const *paths, unsigned count)
{
    Class *class = g_new(Class, 1);
    *class = (Class){rubric, g_new(Submission, count), count};
    g_autofree char **names = submission_names(paths, count);
    for (unsigned i = 0; i < count; i++)
        class->submissions[i] = (Submission){paths[i], names[i], .same_as = g_ptr_array_new()};
    return class;
}

void class_free(Class *class)
{
    for (unsigned i = 0; i < class->count; i++) {
        g_free(class->submissions[i].name);
        g_clear_pointer(&class->submissions[i].grade, grade_free);
        g_ptr_array_unref(class->submissions[i].same_as);
    }
    g_free(class->submissions);
    g_free(class);
}

/* From a fingerprint to the names of the submissions that have it. */
static GHashTable *index_fingerprints(const Class *class)
{
    GHashTable *owners = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = 0; i < class->count; i++) {
        const GPtrArray *fingerprints = class->submissions[i].grade->fingerprints;
        for (unsigned j = 0; j < fingerprints->len; j++) {
            GPtrArray *names = g_hash_table_lookup(owners, fingerprints->pdata[j]);
            if (!names)
                g_hash_table_insert(owners, fingerprints->pdata[j], names = g_ptr_array_new());
            g_ptr_array_add(names, class->submissions[i].name);
        }
    }
    return owners;
}

static void find_same_runs(Submission *submission, GHashTable *owners)
{
    const GPtrArray *fingerprints = submission->grade->fingerprints;
    for (unsigned i = 0; i < fingerprints->len; i++) {
        const GPtrArray *names = g_hash_table_lookup(owners, fingerprints->pdata[i]);
        for (unsigned j = 0; j < names->len && submission->same_as->len < SAME_AS_LISTED; j++)
            if (names->pdata[j] != submission->name && !g_ptr_array_find(submission->same_as, names->pdata[j], NULL))
                g_ptr_array_add(submission->same_as, names->pdata[j]);
    }
}

typedef struct Grading {
    Class *class;
    unsigned threads; /* for each worker */
    Extras extras;
    GradeListener *listener;
    void *data;
} Grading;

static GBytes *grade_in_worker(unsigned index, void *data)
{
    const Grading *grading = data;
    Rubric rubric = *grading->class->rubric;
    g_autoptr(Options) options = rubric.options = options_copy(rubric.options);
    g_autofree char *threads = g_strdup_printf("%u", grading->threads);
    options_set(options, "jobs", threads, NULL);
    g_autoptr(Grade) grade = submission_grade(&grading->class->submissions[index], &rubric, grading->extras);
    return grade_pack(grade);
}

static void take_grade(unsigned index, GBytes *result, const char *mishap, void *data)
{
    const Grading *grading = data;
    const Rubric *rubric = grading->class->rubric;
    Submission *submission = &grading->class->submissions[index];
    if (result) {
        submission->grade = grade_unpack(rubric, result);
    } else {
        g_autofree char *why = g_strconcat("checking it ", mishap, NULL);
        submission->grade = grade_new_unreadable(rubric, why);
        feedback_write(submission->grade, submission->name, NULL, rubric);
    }
    if (grading->listener)
        grading->listener(grading->class, index, grading->data);
    g_clear_pointer(&submission->grade->page, g_free);
}

bool class_grade(Class *class, Extras extras, GradeListener *listener, void *data, GError **error)
{
    const Rubric *rubric = class->rubric;
    unsigned jobs = rubric->options->jobs, workers = MIN(jobs, class->count);
    Grading grading = {class, jobs / workers, extras, listener, data};
    Work work = {class->count, workers, rubric->limits.time, rubric->limits.memory, grade_in_worker,
                 take_grade,   &grading};
    if (!work_run(&work, error))
        return false;
    g_autoptr(GHashTable) owners = index_fingerprints(class);
    for (unsigned i = 0; i < class->count; i++)
        find_same_runs(&class->submissions[i], owners);
    return true;
}
