#include "ingest/pipeline.h"

#include "base/progress.h"
#include "base/work_queue.h"
#include "ingest/deadlocks/deadlocks.h"
#include "ingest/like_events.h"
#include "input/limits.h"

#include <pthread.h>

#define CHUNK_BYTES (1024 * KIB)
#define WINDOW_BYTES (256 * KIB) /* of a chunk, read at once: it stays in the core's cache while it is used */

enum {
    TASKS_AHEAD = 8, /* for each thread */
};

typedef struct ReadTask {
    uint32_t source, last_source;
    uint64_t from, to; /* in bytes; `to` applies to each of the sources */
    uint64_t bytes;    /* in all */
} ReadTask;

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
    GArray *tasks;
    Mapping **mappings; /* by source; NULL for most */
    ReadWorker **workers;
    Progress *progress;
    pthread_mutex_t dates_mutex; /* guards merge_dates */
} ReadPipeline;

static bool is_in_order(const ReadPipeline *pipeline, uint32_t source)
{
    return pipeline->plan->files[source].reader->in_order || pipeline->rules->watcher;
}

static bool begins_stream(const Inputs *inputs, uint32_t source)
{
    return !source || !g_str_equal(inputs_source(inputs, source - 1)->stream, inputs_source(inputs, source)->stream);
}

/* Whether the file joins the last task: as the next of a rotation that is read in order, or as one more small file. */
static bool joins_task(const ReadPipeline *pipeline, const ReadTask *last, uint32_t source, uint64_t size)
{
    const ReadPlan *plan = pipeline->plan;
    if (last->last_source + 1 != source || plan->files[last->source].reader != plan->files[source].reader)
        return false;
    if (is_in_order(pipeline, source))
        return !begins_stream(plan->inputs, source);
    /* A stream begins in the first run, while a later file of a rotation may be in any. */
    return last->from + last->bytes + size <= CHUNK_BYTES &&
           (begins_stream(plan->inputs, last->source) || !begins_stream(plan->inputs, source));
}

/* Returns the bytes to be read. */
static uint64_t add_tasks(ReadPipeline *pipeline, uint32_t source, uint64_t bytes)
{
    GArray *tasks = pipeline->tasks;
    uint64_t size = MIN(inputs_source(pipeline->plan->inputs, source)->size, bytes);
    ReadTask *last = tasks->len ? &g_array_index(tasks, ReadTask, tasks->len - 1) : NULL;
    if (last && joins_task(pipeline, last, source, size)) {
        last->last_source = source;
        last->bytes += size;
    } else if (is_in_order(pipeline, source) || (size && size <= CHUNK_BYTES)) {
        *array_push(tasks, ReadTask) = (ReadTask){source, source, 0, bytes, size};
    } else {
        for (uint64_t from = 0, to; from < size; from = to) {
            to = MIN(from + CHUNK_BYTES, size);
            *array_push(tasks, ReadTask) = (ReadTask){source, source, from, to, to - from};
        }
    }
    return size;
}

static bool merge_result(void *result, void *data)
{
    ReadPipeline *pipeline = data;
    EventBatch *batch = result;
    if (pipeline->mappings[batch->source])
        mapping_pass(pipeline->mappings[batch->source], batch->bytes);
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
    if (lines->mapping && !batch->error)
        mapping_is_intact(lines->mapping, &batch->error);
}

/* A task while it runs. */
typedef struct TaskProgress {
    ReadPipeline *pipeline;
    ReadWorker *worker;
    WorkTask *queued;
    EventBatch *batch; /* not yet submitted, or NULL */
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
    if (progress->batch && !is_in_order(progress->pipeline, index) && batch_can_go_on(progress->batch)) {
        sink_next_file(sink, inputs_source(plan->inputs, index), index);
        return true;
    }
    submit_batch(progress);
    if (progress->stopped)
        return false;
    EventBatch *spare = work_task_reuse(progress->queued);
    progress->batch = spare ? spare : batch_new();
    sink_begin(sink, progress->batch, plan->files[index].reader, inputs_source(plan->inputs, index), index);
    return true;
}

static void read_file(TaskProgress *progress, const ReadTask *task, uint32_t index, void *state)
{
    ReadPipeline *pipeline = progress->pipeline;
    const Source *source = inputs_source(pipeline->plan->inputs, index);
    uint64_t from = task->from, end = MIN(source->size, task->to);
    progress->worker->lines.number = 0;
    do {
        uint64_t to = MIN(from + CHUNK_BYTES, end);
        if (!begin_chunk(progress, index))
            return;
        progress_add(pipeline->progress, to - from);
        /* Each line must be copied from a mapping, so it pays only where the last chunk's search did. */
        LineBuffer *lines = &progress->worker->lines;
        lines->mapping = lines->words ? pipeline->mappings[index] : NULL;
        read_chunk(progress->worker, &pipeline->plan->files[index], state, source, from, to);
        progress->batch->lines = is_in_order(pipeline, index) ? 0 : lines->number;
        from = to;
    } while (from < end);
}

/* Reads the files from `first` to `last` with one state of their reader. */
static void read_files(TaskProgress *progress, const ReadTask *task, uint32_t first, uint32_t last)
{
    const ReadPlan *plan = progress->pipeline->plan;
    const Reader *reader = plan->files[first].reader;
    void *state = reader->open(reader, inputs_source(plan->inputs, first), plan->files[first].survey);
    for (uint32_t index = first; index <= last && !progress->stopped; index++)
        read_file(progress, task, index, state);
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
    TaskProgress progress = {pipeline, pipeline->workers[worker], queued};
    if (is_in_order(pipeline, task->source))
        read_files(&progress, task, task->source, task->last_source);
    else
        for (uint32_t index = task->source; index <= task->last_source && !progress.stopped; index++)
            read_files(&progress, task, index, index);
    submit_batch(&progress);
}

static bool run_tasks(ReadPipeline *pipeline, unsigned threads)
{
    g_autofree ReadWorker **workers = pipeline->workers = g_new0(ReadWorker *, threads);
    WorkQueue *queue = work_queue_new((WorkQueueSetup){threads - 1, TASKS_AHEAD * threads, run_task, merge_result,
                                                       (GDestroyNotify)batch_free, pipeline, .caller_helps = true});
    for (unsigned i = 0; i < pipeline->tasks->len; i++)
        if (!work_queue_add(queue, &g_array_index(pipeline->tasks, ReadTask, i)))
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
    g_autoptr(GArray) tasks = g_array_new(false, false, sizeof(ReadTask));
    g_autoptr(GPtrArray) mappings = g_ptr_array_new_with_free_func((GDestroyNotify)mapping_free);
    for (uint32_t source = 0; source < plan->inputs->sources->len; source++)
        g_ptr_array_add(mappings, bytes == UINT64_MAX ? mapping_new(inputs_source(plan->inputs, source)) : NULL);
    ReadPipeline pipeline = {plan, rules, merge, error, tasks, (Mapping **)mappings->pdata, .dates_mutex = PTHREAD_MUTEX_INITIALIZER};
    uint64_t total = 0;
    for (uint32_t source = 0; source < plan->inputs->sources->len; source++)
        if (!plan->files[source].ignored)
            total += add_tasks(&pipeline, source, bytes);
    unsigned threads = rules->watcher ? 1 : MIN(MIN(plan->jobs, tasks->len), 1 + total / CHUNK_BYTES);

    merge_expect(merge, total);
    pipeline.progress = progress_start("Reading", total);
    bool merged = run_tasks(&pipeline, MAX(threads, 1));
    progress_end(pipeline.progress);
    if (merged)
        merge_finish(merge);
    return merged;
}
