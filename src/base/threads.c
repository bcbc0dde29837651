#include "base/threads.h"

#include <pthread.h>

void threads_run(unsigned count, GThreadFunc work, void *data)
{
    g_autofree pthread_t *threads = g_new(pthread_t, count);
    unsigned started = 0;
    while (started + 1 < count && pthread_create(&threads[started], NULL, work, data) == 0)
        started++;
    work(data);
    while (started)
        pthread_join(threads[--started], NULL);
}
