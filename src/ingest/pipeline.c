#include "ingest/pipeline.h"

#include "base/progress.h"
#include "base/work_queue.h"
#include "ingest/deadlocks/deadlocks.h"
#include "ingest/like_events.h"
#include "ingest/read_tasks.h"

#include <pthread.h>

#define WINDOW_BYTES (256 * KIB) /* of a chunk, read at once: it stays in the core's cache while it is used */

enum {
    TASKS_AHEAD = 8, /* for each thread */
};

/* What a thread keeps from one task to the next. */
typedef struct ReadWorker {
    LineBuffer lines;
    Sink sink;
} ReadWorker;

typedef struct ReadPipeline {
    const ReadPlan *plan;
    const SinkSettings *rules;
    Merge *merge;
    GError **error;
    ReadWorker **workers;
    Progress *progress;
    pthread_mutex_t dates_mutex; /* guards merge_dates */
} ReadPipeline;

static bool merge_result(void *batch, void *data)
{
    ReadPipeline *pipeline = data;
    return merge_batch(pipeline->merge, batch, pipeline->error);
}

/* Adds what the sink has learned about the order of day and month to what the other threads have. */
static void gather_dates(ReadPipeline *pipeline, const Sink *sink)
{
    pthread_mutex_lock(&pipeline->dates_mutex);
    time_parser_gather(sink->times, merge_dates(pipeline->merge));
    time_parser_gather(sink->common_times, merge_dates(pipeline->merge));
    pthread_mutex_unlock(&pipeline->dates_mutex);
}

static inline void read_line(const Reader *reader, void *state, const Line *line, Sink *sink)
{
    if (G_UNLIKELY(line->unread))
        sink_unread(sink, line);
    else
        reader->read(state, line, sink);
}

static void note_deadlock(FilePlan *file, Text bytes, bool at_start)
{
    if (!file->may_state_deadlock && may_state_deadlock(bytes, at_start))
        file->may_state_deadlock = true;
}

/* Reads into the batch that the worker's sink has begun. */
static void read_chunk(ReadWorker *worker, FilePlan *file, void *state, const Source *source, uint64_t from,
                       uint64_t to)
{
    EventBatch *batch = worker->sink.batch;
    const Reader *reader = file->reader;
    LineBuffer *lines = &worker->lines;
    batch->bytes += to - from;
    lines->wrapper = source->wrapper;
    /* Only a large file is worth it, since a line that was cut before its word is passed over too. */
    lines_search_for(lines, worker->sink.rules->watcher || source->size <= CHUNK_BYTES ? NULL : reader->words);
    for (; from < to && !batch->error; from += WINDOW_BYTES) {
        if (!lines_load(lines, source, from, MIN(from + WINDOW_BYTES, to), &batch->error))
            break;
        if (!from && lines->words)
            note_deadlock(file, lines_loaded(lines), true);
        for (Line line; !batch->error && lines_next(lines, &line);) {
            note_deadlock(file, line.text, !from);
            read_line(reader, state, &line, &worker->sink);
            like_events_read(&worker->sink, lines);
            lines_judge_search(lines);
        }
    }
    batch->unmatched += lines->skipped;
}

/* A task while it runs. */
typedef struct TaskProgress {
    ReadPipeline *pipeline;
    ReadWorker *worker;
    const ReadTask *task;
    WorkTask *queued;
    EventBatch *batch; /* not yet submitted, or NULL */
    bool in_first_run; /* the batch began with a stream. A later file of a rotation may be in any run */
    bool stopped;
} TaskProgress;

static void submit_batch(TaskProgress *progress)
{
    if (!progress->batch)
        return;
    gather_dates(progress->pipeline, &progress->worker->sink);
    bool failed = progress->batch->error;
    progress->stopped = !work_task_submit(progress->queued, g_steal_pointer(&progress->batch)) || failed;
}

/* False if the reading has stopped. */
static bool begin_chunk(TaskProgress *progress, uint32_t index)
{
    const ReadPlan *plan = progress->pipeline->plan;
    Sink *sink = &progress->worker->sink;
    if (progress->batch && !progress->task->in_order && batch_can_go_on(progress->batch) &&
        (progress->in_first_run || !inputs_begins_stream(plan->inputs, index))) {
        sink_next_file(sink, inputs_source(plan->inputs, index), index);
        return true;
    }
    submit_batch(progress);
    if (progress->stopped)
        return false;
    EventBatch *spare = work_task_reuse(progress->queued);
    progress->batch = spare ? spare : batch_new();
    progress->in_first_run = inputs_begins_stream(plan->inputs, index);
    sink_begin(sink, progress->batch, plan->files[index].reader, inputs_source(plan->inputs, index), index);
    return true;
}

static void read_file(TaskProgress *progress, uint32_t index, void *state)
{
    ReadPipeline *pipeline = progress->pipeline;
    const Source *source = inputs_source(pipeline->plan->inputs, index);
    uint64_t from = progress->task->from, end = MIN(source->size, progress->task->to);
    progress->worker->lines.number = 0;
    do {
        uint64_t to = MIN(from + CHUNK_BYTES, end);
        if (!begin_chunk(progress, index))
            return;
        progress_add(pipeline->progress, to - from);
        read_chunk(progress->worker, &pipeline->plan->files[index], state, source, from, to);
        progress->batch->lines = progress->task->in_order ? 0 : progress->worker->lines.number;
        from = to;
    } while (from < end);
}

/* Reads the files from `first` to `last` with one state of their reader. */
static void read_files(TaskProgress *progress, uint32_t first, uint32_t last)
{
    const ReadPlan *plan = progress->pipeline->plan;
    const Reader *reader = plan->files[first].reader;
    void *state = reader->open(reader, inputs_source(plan->inputs, first), plan->files[first].survey);
    for (uint32_t index = first; index <= last && !progress->stopped; index++)
        read_file(progress, index, state);
    if (reader->finish && progress->batch && !progress->batch->error)
        reader->finish(state, &progress->worker->sink);
    reader->close(state);
}

static void run_task(WorkTask *queued, void *input, unsigned worker, void *data)
{
    ReadPipeline *pipeline = data;
    const ReadTask *task = input;
    /* Each thread allocates its own, so that two do not write to the same cache line. */
    if (!pipeline->workers[worker])
        pipeline->workers[worker] = g_memdup2(&(ReadWorker){.sink = {pipeline->rules}}, sizeof(ReadWorker));
    TaskProgress progress = {pipeline, pipeline->workers[worker], task, queued};
    if (task->in_order)
        read_files(&progress, task->source, task->last_source);
    else
        for (uint32_t index = task->source; index <= task->last_source && !progress.stopped; index++)
            read_files(&progress, index, index);
    submit_batch(&progress);
}

static bool run_tasks(ReadPipeline *pipeline, const GArray *tasks, unsigned threads)
{
    g_autofree ReadWorker **workers = pipeline->workers = g_new0(ReadWorker *, threads);
    WorkQueue *queue = work_queue_new((WorkQueueSetup){threads - 1, TASKS_AHEAD * threads, run_task, merge_result,
                                                       (GDestroyNotify)batch_free, pipeline, .caller_helps = true});
    for (unsigned i = 0; i < tasks->len; i++)
        if (!work_queue_add(queue, &g_array_index(tasks, ReadTask, i)))
            break;
    bool merged = work_queue_finish(queue);
    for (unsigned i = 0; i < threads; i++) {
        if (!workers[i])
            continue;
        lines_clear(&workers[i]->lines);
        sink_clear(&workers[i]->sink);
        g_free(workers[i]);
    }
    return merged;
}

bool pipeline_run(const ReadPlan *plan, const SinkSettings *rules, uint64_t bytes, Merge *merge, GError **error)
{
    g_autoptr(GArray) tasks = read_tasks_new(plan, bytes, rules->watcher);
    ReadPipeline pipeline = {plan, rules, merge, error, .dates_mutex = PTHREAD_MUTEX_INITIALIZER};
    uint64_t total = 0;
    for (unsigned i = 0; i < tasks->len; i++)
        total += g_array_index(tasks, ReadTask, i).bytes;
    unsigned threads = rules->watcher ? 1 : MIN(MIN(plan->jobs, tasks->len), 1 + total / CHUNK_BYTES);

    merge_expect(merge, total);
    pipeline.progress = progress_start("Reading", total);
    bool merged = run_tasks(&pipeline, tasks, MAX(threads, 1));
    progress_end(pipeline.progress);
    if (merged)
        merge_finish(merge, bytes == UINT64_MAX);
    return merged;
}
