#include "trace/log.h"

enum {
    REMARKS_OF_A_KIND = 20
};

const char *const unsure_names[UNSURE_KINDS] = {"sections", "messages", "steps", "counts", "locks", "zone"};

void remark_clear(void *data)
{
    Remark *remark = data;
    g_free(remark->file);
    g_free(remark->text);
}

Log *log_new(const Options *options)
{
    Log *log = g_new0(Log, 1);
    log->runs = g_ptr_array_new_with_free_func((GDestroyNotify)trace_free);
    log->sources = g_ptr_array_new_with_free_func(g_free);
    log->options = options_copy(options);
    log->remarks = g_array_new(FALSE, TRUE, sizeof(Remark));
    g_array_set_clear_func(log->remarks, remark_clear);
    return log;
}

void log_free(Log *log)
{
    if (!log)
        return;
    if (log->lines.free)
        log->lines.free(log->lines.data);
    g_ptr_array_unref(log->runs);
    g_ptr_array_unref(log->sources);
    g_array_unref(log->remarks);
    options_free(log->options);
    g_free(log->format);
    g_free(log);
}

void log_remark(Log *log, RemarkKind kind, const char *file, uint32_t line, const char *format, ...)
{
    unsigned alike = 0;
    for (guint i = 0; i < log->remarks->len; i++)
        alike += g_array_index(log->remarks, Remark, i).kind == kind;
    if (alike >= REMARKS_OF_A_KIND)
        return;
    va_list arguments;
    va_start(arguments, format);
    *array_push(log->remarks, Remark) = (Remark){kind, g_strdup(file), line, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
}

const Remark *log_first_remark(const Log *log, RemarkKind kind)
{
    for (guint i = 0; i < log->remarks->len; i++)
        if (g_array_index(log->remarks, Remark, i).kind == kind)
            return &g_array_index(log->remarks, Remark, i);
    return NULL;
}

bool log_may_have_remark(const Log *log, RemarkKind kind, const char *file, uint32_t first, uint32_t last)
{
    unsigned alike = 0;
    for (guint i = 0; i < log->remarks->len; i++) {
        const Remark *remark = &g_array_index(log->remarks, Remark, i);
        bool within = g_strcmp0(remark->file, file) == 0 && remark->line >= first && remark->line <= last;
        if (remark->kind == kind && (within || !remark->line || ++alike == REMARKS_OF_A_KIND))
            return true;
    }
    return false;
}

const char *log_file_of(const Log *log, const Trace *trace, uint32_t event)
{
    return g_ptr_array_index(log->sources, trace_location(trace, event).source);
}

const char *log_text_of(const Log *log, const Trace *trace, uint32_t event, GString *buffer)
{
    if (!log->lines.read || !log->lines.read(log->lines.data, trace_location(trace, event), buffer))
        g_string_truncate(buffer, 0);
    return buffer->str;
}

bool log_guards_unlocks(const Log *log)
{
    return log && g_strcmp0(log->format, "postgresql") == 0;
}
