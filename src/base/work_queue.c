#include "base/work_queue.h"

#include "base/threads.h"

#include <pthread.h> /* ThreadSanitizer cannot see GLib's locks */

struct WorkTask {
    WorkQueue *queue;
    void *input;
    GQueue results; /* not yet delivered */
    bool finished;
};

struct WorkQueue {
    WorkQueueSetup setup;
    pthread_t *threads;
    unsigned started;

    pthread_mutex_t mutex; /* guards all that follows */
    pthread_cond_t has_task, has_room;
    WorkTask *tasks;                  /* a ring of `most_tasks` */
    uint64_t delivered, taken, added; /* counts of tasks */
    unsigned workers;                 /* started threads that have taken their number; the caller's is 0 */
    bool delivering, stopped, closed;
    GQueue spare_results;
};

static WorkTask *task_at(const WorkQueue *queue, uint64_t number)
{
    g_assert(queue->delivered <= number && number < queue->delivered + queue->setup.most_tasks);
    return &queue->tasks[number % queue->setup.most_tasks];
}

/* The caller holds the mutex. It is released during each delivery. */
static void deliver_ready_results(WorkQueue *queue)
{
    if (queue->delivering)
        return;
    queue->delivering = true;
    while (queue->delivered < queue->taken) {
        WorkTask *oldest = task_at(queue, queue->delivered);
        void *result = g_queue_pop_head(&oldest->results);
        if (result && queue->stopped) {
            queue->setup.free_result(result);
        } else if (result) {
            pthread_mutex_unlock(&queue->mutex);
            bool accepted = queue->setup.deliver(result, queue->setup.data);
            pthread_mutex_lock(&queue->mutex);
            queue->stopped = !accepted;
            g_queue_push_head(&queue->spare_results, result);
        } else if (oldest->finished) {
            queue->delivered++;
            /* Waking the thread that adds tasks can cost more than a small task, so it adds many each time. */
            if (queue->added - queue->delivered <= queue->setup.most_tasks / 2)
                pthread_cond_signal(&queue->has_room);
        } else {
            break;
        }
    }
    queue->delivering = false;
}

/* False if no task waits. The caller holds the mutex. It is released while the task runs. */
static bool run_next_task(WorkQueue *queue, unsigned worker)
{
    if (queue->taken == queue->added)
        return false;
    WorkTask *task = task_at(queue, queue->taken++);
    pthread_mutex_unlock(&queue->mutex);
    queue->setup.run(task, task->input, worker, queue->setup.data);
    pthread_mutex_lock(&queue->mutex);
    task->finished = true;
    deliver_ready_results(queue);
    return true;
}

static void run_waiting_tasks(WorkQueue *queue, unsigned worker)
{
    while (run_next_task(queue, worker))
        ;
}

static void *run_until_closed(void *data)
{
    WorkQueue *queue = data;
    pthread_mutex_lock(&queue->mutex);
    unsigned worker = ++queue->workers;
    for (run_waiting_tasks(queue, worker); !queue->closed; run_waiting_tasks(queue, worker))
        pthread_cond_wait(&queue->has_task, &queue->mutex);
    pthread_mutex_unlock(&queue->mutex);
    return NULL;
}

WorkQueue *work_queue_new(WorkQueueSetup setup)
{
    g_assert(setup.most_tasks >= 2);
    WorkQueue *queue = g_new(WorkQueue, 1);
    *queue = (WorkQueue){setup, g_new(pthread_t, setup.threads), .tasks = g_new(WorkTask, setup.most_tasks)};
    pthread_mutex_init(&queue->mutex, NULL);
    pthread_cond_init(&queue->has_task, NULL);
    pthread_cond_init(&queue->has_room, NULL);
    return queue;
}

bool work_queue_add(WorkQueue *queue, void *input)
{
    pthread_mutex_lock(&queue->mutex);
    while (queue->added - queue->delivered == queue->setup.most_tasks)
        if (!(queue->setup.caller_helps && run_next_task(queue, 0)))
            pthread_cond_wait(&queue->has_room, &queue->mutex);
    *task_at(queue, queue->added++) = (WorkTask){queue, input};
    /* The first task waits here for a second, since most jobs are one task and need no thread. */
    while (queue->added == 2 && queue->started < queue->setup.threads &&
           thread_start(&queue->threads[queue->started], run_until_closed, queue))
        queue->started++;
    if (queue->started)
        pthread_cond_signal(&queue->has_task);
    else if (queue->added > 1 || !queue->setup.threads)
        run_waiting_tasks(queue, 0);
    bool running = !queue->stopped;
    pthread_mutex_unlock(&queue->mutex);
    return running;
}

bool work_queue_finish(WorkQueue *queue)
{
    pthread_mutex_lock(&queue->mutex);
    queue->closed = true;
    pthread_cond_broadcast(&queue->has_task);
    if (!queue->started || queue->setup.caller_helps)
        run_waiting_tasks(queue, 0);
    pthread_mutex_unlock(&queue->mutex);
    for (unsigned i = 0; i < queue->started; i++)
        pthread_join(queue->threads[i], NULL);
    g_assert(queue->delivered == queue->added);

    bool completed = !queue->stopped;
    g_queue_clear_full(&queue->spare_results, queue->setup.free_result);
    pthread_cond_destroy(&queue->has_room);
    pthread_cond_destroy(&queue->has_task);
    pthread_mutex_destroy(&queue->mutex);
    g_free(queue->tasks);
    g_free(queue->threads);
    g_free(queue);
    return completed;
}

bool work_task_submit(WorkTask *task, void *result)
{
    g_assert(result);
    WorkQueue *queue = task->queue;
    pthread_mutex_lock(&queue->mutex);
    g_queue_push_tail(&task->results, result);
    deliver_ready_results(queue);
    bool running = !queue->stopped;
    pthread_mutex_unlock(&queue->mutex);
    return running;
}

void *work_task_reuse(WorkTask *task)
{
    pthread_mutex_lock(&task->queue->mutex);
    void *result = g_queue_pop_head(&task->queue->spare_results);
    pthread_mutex_unlock(&task->queue->mutex);
    return result;
}
