/* Starts threads. */
#pragma once

#include "base/base.h"

#include <pthread.h>

/* False if the system has no room for another thread. */
bool thread_start(pthread_t *thread, GThreadFunc work, void *data);
/* The caller's thread is one of the `count`. Returns when all have. */
void threads_run(unsigned count, GThreadFunc work, void *data);
