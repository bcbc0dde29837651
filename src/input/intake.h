/* Turns one file or pipe into sources: unpacks it, decodes it, and makes it one record a line and oldest first. */
#pragma once

#include "input/inputs.h"
#include "input/repeats.h"
#include "input/spool.h"

typedef struct Intake {
    Inputs *inputs; /* gets the sources */
    const InputSettings *rules;
    Spool spool;
    RepeatCounter *exported; /* the records of the exports so far */
    uint64_t bytes;
    unsigned files, open_files;
} Intake;

bool intake_file(Intake *intake, const char *path, const struct stat *status, bool named, GError **error);
bool intake_pipe(Intake *intake, const char *name, int fd, GError **error);
/* Lists the file as passed over, and returns true. */
bool intake_skip(Intake *intake, const char *name, const char *reason);

/* Does the work of intake_file for a file in a folder, on any thread, and changes nothing in the intake. The result is
 * for intake_add. It is NULL unless the file is a small log that is read where it is; intake_file must then see it. */
Source *intake_prepare(const Intake *intake, const char *path, const struct stat *status);
bool intake_add(Intake *intake, Source *prepared, GError **error);
