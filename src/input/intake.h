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

typedef struct FileId {
    uint64_t device, inode;
} FileId;

static inline FileId file_id_of(const struct stat *status)
{
    return (FileId){status->st_dev, status->st_ino};
}

typedef struct PreparedFile {
    Source *source; /* for intake_add, or NULL */
    FileId id;
} PreparedFile;

/* Does the work of intake_file for the regular file `name` in the open `folder`, on any thread, and changes nothing in
 * the intake. There is a source only for a small log that is read where it is; intake_file must see any other file. */
PreparedFile intake_prepare(const Intake *intake, const char *path, int folder, const char *name);
bool intake_add(Intake *intake, Source *prepared, GError **error);
