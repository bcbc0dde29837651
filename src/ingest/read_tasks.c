#include "ingest/read_tasks.h"

static bool can_join(const ReadPlan *plan, const ReadTask *last, const ReadTask *file)
{
    if (last->last_source + 1 != file->source || plan->files[last->source].reader != plan->files[file->source].reader)
        return false;
    return file->in_order ? !inputs_begins_stream(plan->inputs, file->source)
                          : last->from + last->bytes + file->bytes <= CHUNK_BYTES;
}

static void add_file(GArray *tasks, const ReadPlan *plan, ReadTask file)
{
    ReadTask *last = tasks->len ? &g_array_index(tasks, ReadTask, tasks->len - 1) : NULL;
    if (last && can_join(plan, last, &file)) {
        last->last_source = file.source;
        last->bytes += file.bytes;
    } else if (file.in_order || file.bytes <= CHUNK_BYTES) {
        g_array_append_val(tasks, file);
    } else {
        for (uint64_t from = 0, to; from < file.bytes; from = to) {
            to = MIN(from + CHUNK_BYTES, file.bytes);
            *array_push(tasks, ReadTask) = (ReadTask){file.source, file.source, from, to, to - from};
        }
    }
}

GArray *read_tasks_new(const ReadPlan *plan, uint64_t bytes, bool all_in_order)
{
    GArray *tasks = g_array_new(false, false, sizeof(ReadTask));
    for (uint32_t source = 0; source < plan->inputs->sources->len; source++) {
        const FilePlan *file = &plan->files[source];
        uint64_t size = MIN(inputs_source(plan->inputs, source)->size, bytes);
        if (!file->ignored)
            add_file(tasks, plan, (ReadTask){source, source, 0, bytes, size, all_in_order || file->reader->in_order});
    }
    return tasks;
}
