/* Files, folders, archives and standard input to a log. */
#pragma once

#include "trace/log.h"

/* Reads the paths, a list that ends with NULL in which "-" is standard input. A bad line is a remark in the log; what
 * stops the whole reading is an error. Calls on different threads share nothing. */
Log *ingest_paths(const char *const *paths, const Options *options, GError **error);
