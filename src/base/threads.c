#include "base/threads.h"

#include <sched.h>

/* In a virtual machine, the kernel often puts a new thread on its parent's core, where it waits for some milliseconds
 * while another core is idle. So it is first kept off that core, and then allowed on all. */
bool thread_start(pthread_t *thread, GThreadFunc work, void *data)
{
    cpu_set_t allowed = {0};
    sched_getaffinity(0, sizeof allowed, &allowed);
    cpu_set_t others = allowed;
    CPU_CLR(sched_getcpu(), &others);
    if (pthread_create(thread, NULL, work, data) != 0)
        return false;
    pthread_setaffinity_np(*thread, sizeof others, &others);
    pthread_setaffinity_np(*thread, sizeof allowed, &allowed);
    return true;
}

void threads_run(unsigned count, GThreadFunc work, void *data)
{
    g_autofree pthread_t *threads = g_new(pthread_t, count);
    unsigned started = 0;
    while (started + 1 < count && thread_start(&threads[started], work, data))
        started++;
    work(data);
    while (started)
        pthread_join(threads[--started], NULL);
}
