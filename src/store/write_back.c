#include "store/write_back.h"

#include <errno.h>
#include <unistd.h>

enum {
    PAUSE_MICROSECONDS = 50000
};

struct WriteBack {
    int fd;
    GAsyncQueue *stop; /* any item is the signal */
    GThread *thread;   /* or NULL */
};

static void *sync_until_stopped(void *data)
{
    const WriteBack *write_back = data;
    while (!g_async_queue_timeout_pop(write_back->stop, PAUSE_MICROSECONDS))
        if (fdatasync(write_back->fd))
            return GINT_TO_POINTER(errno);
    return NULL;
}

WriteBack *write_back_start(int fd)
{
    WriteBack *write_back = g_new(WriteBack, 1);
    *write_back = (WriteBack){fd, g_async_queue_new()};
    write_back->thread = g_thread_try_new("write-back", sync_until_stopped, write_back, NULL);
    return write_back;
}

int write_back_stop(WriteBack *write_back)
{
    g_async_queue_push(write_back->stop, write_back);
    int failure = write_back->thread ? GPOINTER_TO_INT(g_thread_join(write_back->thread)) : 0;
    g_async_queue_unref(write_back->stop);
    g_free(write_back);
    return failure;
}
