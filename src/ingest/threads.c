#include "ingest/threads.h"

void threads_run(unsigned count, GThreadFunc work, void *data)
{
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (unsigned i = 1; i < count; i++) {
        GThread *thread = g_thread_try_new("reader", work, data, NULL);
        if (thread)
            g_ptr_array_add(threads, thread);
    }
    work(data);
    for (unsigned i = 0; i < threads->len; i++)
        g_thread_join(g_ptr_array_index(threads, i));
}
