/* Runs tasks on several threads, and delivers their results one at a time, in the order in which the tasks were added.
 *
 *   tasks:   | done | done | running | done | running | waiting | waiting |
 *                            ^ the oldest whose results are not all delivered
 *
 * A task may submit any number of results. Whichever thread finds the oldest result ready delivers it, so no thread
 * waits for its turn. Only the number of unfinished tasks is limited, which limits the memory in use. */
#pragma once

#include "base/base.h"

typedef struct WorkQueue WorkQueue;
typedef struct WorkTask WorkTask;

typedef struct WorkQueueSetup {
    unsigned threads;    /* to start. With 0, or if there is only one task, the caller's thread does the work. */
    unsigned most_tasks; /* that may be unfinished at once; at least 2 */
    /* Called once for every task, even after the queue has stopped. `worker` is at most `threads`, and no two calls
     * that run at the same time have the same one. */
    void (*run)(WorkTask *task, void *input, unsigned worker, void *data);
    /* Returning false stops the queue: later results are freed without being delivered. */
    bool (*deliver)(void *result, void *data);
    GDestroyNotify free_result;
    void *data;
    /* The caller runs tasks instead of waiting. The kernel may leave one more thread on a busy core for a while. */
    bool caller_helps;
} WorkQueueSetup;

WorkQueue *work_queue_new(WorkQueueSetup setup);
/* Waits until there is room for the task. False once the queue has stopped. */
bool work_queue_add(WorkQueue *queue, void *input);
/* Waits for every task, and frees the queue. False if it had stopped. */
bool work_queue_finish(WorkQueue *queue);

/* The queue takes the result. False once the queue has stopped. */
bool work_task_submit(WorkTask *task, void *result);
/* A result that has been delivered, so that the task can use its memory again; or NULL. */
void *work_task_reuse(WorkTask *task);
