/* A folder with a feedback file for each student, and perhaps a page for each and an index. */
#pragma once

#include "grade/class.h"

typedef struct Folder Folder;

/* Makes the folder if it is missing. It may not lie in a submission. */
Folder *folder_open(const char *path, const Class *class, bool pages, GError **error);
void folder_free(Folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Folder, folder_free)

/* A GradeListener whose data is the folder. A file that cannot be written does not stop the others. */
void folder_add(const Class *class, unsigned index, void *data);
/* Writes the index, and reports the first file that could not be written. */
bool folder_finish(Folder *folder, const Class *class, GError **error);
