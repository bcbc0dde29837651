#include "ingest/merge.h"

#include "ingest/days.h"
#include "ingest/holders.h"
#include "ingest/peer_names.h"
#include "ingest/unread.h"
#include "input/limits.h"

enum {
    REMARKS_OF_A_FILE = 40,
    LARGEST_FORECAST = 256, /* times the events so far */
};

/* What is known of the file whose batches are arriving. */
typedef struct FileProgress {
    const Source *source;
    uint32_t *undated; /* its count in Merge */
    uint32_t lines;
    uint64_t events, unmatched, bad;
    GArray *unmatched_remarks; /* Remark: kept until the file ends, and dropped if it gave no event */
} FileProgress;

/* How many of a RunPart's events and incomplete times have been taken. */
typedef struct PartPlace {
    uint32_t event, incomplete;
} PartPlace;

struct Merge {
    Log *log;
    const Inputs *inputs;
    const Zones *zones;
    FileProgress file;
    GArray *sentences; /* EntrySentence */
    uint8_t *naming;   /* by source: PROCESS_FROM_ flags */
    uint32_t *undated; /* by source: the events whose time has no date */
    bool has_undated;
    bool process_ids, lock_ids; /* as in EventBatch */

    /* About the current file and the others of its rotation. */
    uint32_t run;
    bool run_has_events;
    int64_t before;

    Names labels; /* of runs, by run */
    int64_t first_time;
    uint64_t bytes, bytes_expected;
    uint64_t events, passed_over_lines;
    DateEvidence dates;
    const char *ambiguous_file;
    uint32_t ambiguous_line;
};

Merge *merge_new(Log *log, const Inputs *inputs, const Zones *zones)
{
    Merge *merge = g_new(Merge, 1);
    *merge = (Merge){log, inputs, zones, .naming = g_new0(uint8_t, inputs->sources->len), .first_time = NO_VALUE};
    merge->file.unmatched_remarks = g_array_new(false, false, sizeof(Remark));
    g_array_set_clear_func(merge->file.unmatched_remarks, remark_clear);
    merge->sentences = entry_sentences_new();
    merge->undated = g_new0(uint32_t, inputs->sources->len);
    g_ptr_array_add(log->runs, trace_new());
    return merge;
}

void merge_free(Merge *merge)
{
    g_array_unref(merge->file.unmatched_remarks);
    names_clear(&merge->labels);
    g_array_unref(merge->sentences);
    g_free(merge->naming);
    g_free(merge->undated);
    g_free(merge);
}

void merge_expect(Merge *merge, uint64_t bytes)
{
    merge->bytes_expected = bytes;
}

void log_remark_once(Log *log, const char *text)
{
    for (unsigned i = 0; i < log->remarks->len; i++)
        if (g_str_equal(g_array_index(log->remarks, Remark, i).text, text))
            return;
    log_remark(log, REMARK_FORMAT, NULL, 0, "%s", text);
}

static void end_file(Merge *merge)
{
    FileProgress *file = &merge->file;
    if (!file->source)
        return;
    bool gave_nothing = !file->events && !file->bad && !file->source->named && file->unmatched;
    if (gave_nothing)
        log_remark(merge->log, REMARK_PASSED_OVER, file->source->name, 0, "no line of it is an event");
    *(gave_nothing ? &merge->passed_over_lines : &merge->log->unmatched_lines) += file->unmatched;
    merge->log->bad_lines += file->bad;
    merge->events += file->events;
    merge->has_undated |= *file->undated > 0;
    for (unsigned i = 0; i < file->unmatched_remarks->len && !gave_nothing; i++) {
        const Remark *remark = &g_array_index(file->unmatched_remarks, Remark, i);
        log_remark(merge->log, remark->kind, file->source->name, remark->line, "%s", remark->text);
    }
}

static void go_to_file(Merge *merge, uint32_t index)
{
    const Source *source = inputs_source(merge->inputs, index);
    if (source == merge->file.source)
        return;
    end_file(merge);
    if (!merge->file.source || !g_str_equal(merge->file.source->stream, source->stream)) {
        merge->run = 0;
        merge->run_has_events = false;
        merge->before = merge->first_time;
    }
    merge->file = (FileProgress){source, &merge->undated[index],
                                 .unmatched_remarks = g_array_set_size(merge->file.unmatched_remarks, 0)};
}

static int64_t complete_time(int64_t time, const IncompleteTime *incomplete, GTimeZone *zone, int64_t before)
{
    if (incomplete->gap != TIME_WHOLE && before != NO_VALUE) {
        int interval = zone ? g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, before / SECOND) : 0;
        time =
            time_complete(time, incomplete->gap, before + (zone ? g_time_zone_get_offset(zone, interval) * SECOND : 0));
    }
    return zone ? time_in_zone(time, zone, before) : time;
}

static void note_times(Merge *merge, const Trace *events, uint32_t from, uint32_t to)
{
    for (uint32_t event = from; events->time && event < to && merge->first_time == NO_VALUE; event++)
        merge->first_time = events->time[event];
    for (uint32_t event = to; events->time && event > from; event--) {
        if (events->time[event - 1] != NO_VALUE) {
            merge->before = events->time[event - 1];
            return;
        }
    }
}

/* Takes the part's events up to `end`, which are of the current file. */
static void take_events(Merge *merge, const RunPart *part, PartPlace *place, uint32_t end)
{
    Trace *events = part->trace;
    uint32_t noted = place->event;
    merge->run_has_events |= end > place->event;
    for (; place->incomplete < part->incomplete->len; place->incomplete++) {
        const IncompleteTime *incomplete = &g_array_index(part->incomplete, IncompleteTime, place->incomplete);
        if (incomplete->event >= end)
            break;
        /* An event's other times are completed from its own. */
        uint32_t up_to = incomplete->event + (incomplete->field != FIELD_TIME);
        note_times(merge, events, noted, up_to);
        noted = up_to;
        *merge->file.undated += incomplete->field == FIELD_TIME && incomplete->gap == TIME_NO_DATE;
        int64_t *column = incomplete->field == FIELD_TIME    ? events->time
                          : incomplete->field == FIELD_UNTIL ? events->until
                                                             : events->earliest;
        GTimeZone *zone =
            incomplete->local ? zones_find(merge->zones, trace_process_name(events, incomplete->event)) : NULL;
        if (column && column[incomplete->event] != NO_VALUE)
            column[incomplete->event] = complete_time(column[incomplete->event], incomplete, zone, merge->before);
    }
    note_times(merge, events, noted, end);
    for (uint32_t event = place->event, before = merge->file.lines, *line = events->line; event < end; event++)
        line[event] += before;
    place->event = end;
}

/* Reserves room for the number of events that the bytes so far predict. Columns that get their full length early lie in
 * huge pages, and never have to move. */
static void make_room(const Merge *merge, Trace *run, uint32_t count)
{
    if (count <= run->capacity || merge->log->runs->len > 1)
        return;
    double forecast = 1.1 * (double)merge->bytes_expected / (double)MAX(merge->bytes, 1);
    trace_reserve(run, (uint32_t)MIN(count * MIN(forecast, LARGEST_FORECAST), INT32_MAX));
}

/* An empty run takes the part's trace instead of copying it, since that part may be the whole log. */
static const Trace *add_to_run(Merge *merge, RunPart *part)
{
    Trace **run = (Trace **)&g_ptr_array_index(merge->log->runs, merge->run), *events = part->trace;
    if ((*run)->count) {
        make_room(merge, *run, (*run)->count + events->count);
        trace_append(*run, events);
    } else {
        part->trace = *run;
        *run = events;
    }
    return *run;
}

static bool merge_part(Merge *merge, const EventBatch *batch, RunPart *part, PartPlace place, GError **error)
{
    if (part->starts_run && merge->run_has_events) {
        merge->run++;
        merge->run_has_events = false;
    }
    Trace *events = part->trace;
    if (!events->count)
        return true;
    if (part->label != NONE)
        merge->run = names_intern(&merge->labels, batch->labels.texts[part->label]);
    if (merge->run >= LIMIT_RUNS)
        return error_set(error, "the logs hold more runs than the limit of %d", LIMIT_RUNS);
    while (merge->log->runs->len <= merge->run)
        g_ptr_array_add(merge->log->runs, trace_new());
    if (events->count > INT32_MAX - log_run(merge->log, merge->run)->count)
        return error_set(error, "%s: past the limit of %d events in a run", merge->file.source->name, INT32_MAX);

    take_events(merge, part, &place, events->count);
    const Trace *run = add_to_run(merge, part);
    const uint32_t *count = run->kind_count;
    bool has_messages =
        run->vector || count[EVENT_SEND] || count[EVENT_RECEIVE] || count[EVENT_DEFER] || count[EVENT_QUEUE];
    return !has_messages || run->processes.count <= LIMIT_PROCESSES ||
           error_set(error, "%s: past the limit of %d processes in a run with messages", merge->file.source->name,
                     LIMIT_PROCESSES);
}

static void merge_remarks(Merge *merge, EventBatch *batch)
{
    FileProgress *file = &merge->file;
    for (unsigned i = 0; i < batch->remarks->len; i++) {
        Remark *remark = &g_array_index(batch->remarks, Remark, i);
        remark->line += file->lines;
        if (remark->kind == REMARK_FORMAT) {
            log_remark_once(merge->log, remark->text);
        } else if (remark->kind != REMARK_UNMATCHED) {
            log_remark(merge->log, remark->kind, file->source->name, remark->line, "%s", remark->text);
        } else if (file->unmatched_remarks->len < REMARKS_OF_A_FILE) {
            g_array_append_val(file->unmatched_remarks, *remark);
            remark->text = NULL;
        }
    }
    for (unsigned i = 0; i < batch->sentences->len; i++) {
        EntrySentence *sentence = &g_array_index(batch->sentences, EntrySentence, i);
        sentence->line += file->lines;
        g_array_append_val(merge->sentences, *sentence);
        sentence->text = NULL;
    }
    for (unsigned i = 0; i < batch->assumed->len; i += 2)
        if (!options_has(merge->log->options, batch->assumed->pdata[i]))
            options_set(merge->log->options, batch->assumed->pdata[i], batch->assumed->pdata[i + 1], NULL);
}

/* Returns where the events of the batch's last file start, in its first part. */
static PartPlace merge_plain_files(Merge *merge, const EventBatch *batch)
{
    PartPlace place = {0};
    for (unsigned i = 0; i < batch->plain_files->len; i++) {
        const PlainFile *plain = &g_array_index(batch->plain_files, PlainFile, i);
        go_to_file(merge, plain->source);
        take_events(merge, &g_array_index(batch->parts, RunPart, 0), &place, plain->end);
        merge->naming[plain->source] = plain->naming;
        merge->file.events = plain->events;
        merge->file.unmatched = plain->unmatched;
    }
    return place;
}

bool merge_batch(Merge *merge, EventBatch *batch, GError **error)
{
    PartPlace first = merge_plain_files(merge, batch);
    go_to_file(merge, batch->source);
    merge->process_ids |= batch->process_ids;
    merge->lock_ids |= batch->lock_ids;
    FileProgress *file = &merge->file;
    const Source *source = file->source;
    if (batch->error) {
        if (batch->error_line)
            g_prefix_error(&batch->error, "%s:%u: ", source->name, file->lines + batch->error_line);
        g_propagate_error(error, g_steal_pointer(&batch->error));
        return false;
    }
    merge->bytes += batch->bytes;
    for (unsigned i = 0; i < batch->used; i++)
        if (!merge_part(merge, batch, &g_array_index(batch->parts, RunPart, i), i ? (PartPlace){0} : first, error))
            return false;
    merge_remarks(merge, batch);
    merge->log->drafted |= batch->drafted;
    merge->log->unsure |= batch->unsure;
    merge->naming[batch->source] |= batch->naming;
    if (batch->ambiguous_line && !merge->ambiguous_file) {
        merge->ambiguous_file = source->name;
        merge->ambiguous_line = file->lines + batch->ambiguous_line;
    }
    file->lines += batch->lines;
    file->events += batch->events;
    file->unmatched += batch->unmatched;
    file->bad += batch->bad;
    return true;
}

DateEvidence *merge_dates(Merge *merge)
{
    return &merge->dates;
}

static void remark_date_order(const Merge *merge)
{
    static const char *const orders[DATE_ORDERS] = {"day", "month", "year"};
    unsigned possible = 0;
    for (unsigned order = 0; order < DATE_ORDERS; order++)
        possible += !merge->dates.orders[order].refuted;
    if (merge->ambiguous_file && possible > 1)
        log_remark(merge->log, REMARK_FORMAT, merge->ambiguous_file, merge->ambiguous_line,
                   "This date is ambiguous, and was read with the %s first. A format file's `time` pattern can say "
                   "otherwise.",
                   orders[date_order_of(&merge->dates)]);
}

static void drop_lock_ids(Trace *trace)
{
    for (uint32_t event = 0; trace->id && event < trace->count; event++)
        if (trace->kind[event] <= EVENT_LOSE)
            trace->id[event] = NO_ID;
}

void merge_finish(Merge *merge, bool whole)
{
    end_file(merge);
    if (whole && merge->has_undated)
        days_settle(merge->log, merge->inputs, merge->undated, merge->zones->usual || merge->zones->by_process);
    if (!merge->events)
        merge->log->unmatched_lines += merge->passed_over_lines;
    remark_date_order(merge);
    if (merge->events)
        remark_unread_sentences(merge->log, merge->inputs, merge->sentences);
    for (unsigned run = 0; run < merge->log->runs->len; run++) {
        Trace *trace = g_ptr_array_index(merge->log->runs, run);
        if (merge->process_ids && !merge->lock_ids)
            drop_lock_ids(trace);
        peer_names_resolve(trace);
        holders_separate(merge->log, trace, merge->inputs, merge->naming);
    }
}
