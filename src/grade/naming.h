/* What submissions and their feedback files are called. */
#pragma once

#include "base/base.h"

/* A name for each path: s01 for class/s01, class/s01.tar.gz or, if all the paths end so, class/s01/logs.
 * Where two would have one name, each is its path. */
GStrv submission_names(const char *const *paths, unsigned count);

/* A name that is safe for a file on any system, and that differs in more than case from those in `taken`, a set of
 * owned strings to which it is added. */
char *file_stem_for(const char *name, GHashTable *taken);
