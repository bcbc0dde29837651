/* A row for each submission, for a gradebook. */
#include "grade/outputs.h"
#include "report/csv_cell.h"

#define FIRST_COLUMNS "name,score,max_score,verdict,needs_review"

static void write_next(FILE *stream, const char *text)
{
    putc(',', stream);
    csv_cell_write(stream, text);
}

static void write_row(FILE *stream, const Submission *submission, const Rubric *rubric)
{
    const Grade *grade = submission->grade;
    g_autofree char *same_as = strings_join(submission->same_as, "; "), *reasons = strings_join(grade->reasons, "; ");
    csv_cell_write(stream, submission->name);
    write_next(stream, points_text(grade->score).text);
    write_next(stream, points_text(rubric->max_score).text);
    write_next(stream, verdict_names[grade->verdict]);
    write_next(stream, grade_needs_review(grade) ? "true" : "false");
    for (unsigned i = 0; i < grade->mark_count; i++)
        write_next(stream, points_text(grade->marks[i].score).text);
    write_next(stream, same_as);
    write_next(stream, reasons);
    putc('\n', stream);
}

static void write_csv(const Class *class, FILE *stream)
{
    fputs(FIRST_COLUMNS, stream);
    for (unsigned i = 0; i < class->rubric->criterion_count; i++)
        write_next(stream, class->rubric->criteria[i].check);
    fputs(",same_as,reasons\n", stream);
    for (unsigned i = 0; i < class->count; i++)
        write_row(stream, &class->submissions[i], class->rubric);
}

/* A gradebook to which the teacher has added columns is no longer ours. */
static bool head_is_ours(Text head)
{
    return g_str_has_prefix(head.data, FIRST_COLUMNS) && strstr(head.data, ",same_as,reasons\n");
}

const GradeOutput csv_grades = {write_csv, head_is_ours};
