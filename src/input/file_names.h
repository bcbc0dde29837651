/* What a file's name says about it. */
#pragma once

#include "input/source.h"

/* Hidden files, and what a Mac or Windows leaves in folders and archives. `path` is relative to the folder. */
bool name_is_clutter(const char *path);
/* Why a file of this name is no log, such as "source code"; NULL if it may be one. */
const char *name_rules_out(const char *path);
/* Whether a glob matches the whole path, or any run of its components. */
bool name_is_excluded(const char *path, const GPtrArray *globs);

/* Sets each source's stream and process, and moves the files of a rotation together, oldest first. */
void sources_arrange(GPtrArray *sources);
