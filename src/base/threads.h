/* Runs one function on several threads. */
#pragma once

#include "base/base.h"

/* The caller's thread is one of the `count`. Returns when all have. */
void threads_run(unsigned count, GThreadFunc work, void *data);
