/* An index's entries are in order of their key, and then of seq. Both sorts here are stable, which gives that. */
#include "base/sort.h"
#include "store/event_rows.h"

/* SQLite's BINARY collation. */
static int compare_texts(const void *left, const void *right)
{
    const Text *a = left, *b = right;
    int order = memcmp(a->data, b->data, MIN(a->length, b->length));
    return order ? order : COMPARE(a->length, b->length);
}

/* Fills `sorted` with the names of every run's locks, in the index's order. */
static void sort_lock_names(const Log *log, Names *sorted)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Text));
    for (unsigned run = 0; run < log->runs->len; run++)
        g_array_append_vals(all, log_run(log, run)->locks.texts, log_run(log, run)->locks.count);
    g_array_sort(all, compare_texts);
    for (unsigned i = 0; i < all->len; i++)
        names_intern(sorted, g_array_index(all, Text, i));
}

/* By row: its lock's id in `names`. */
static uint32_t *locks_of_rows(const Log *log, uint32_t rows, const Names *names)
{
    uint32_t *locks = g_new0(uint32_t, rows), row = 0;
    for (unsigned run = 0; run < log->runs->len; run++) {
        const Trace *trace = log_run(log, run);
        g_autofree uint32_t *ids = indexes_new(trace->locks.count);
        for (uint32_t lock = 0; lock < trace->locks.count; lock++)
            ids[lock] = names_find(names, trace->locks.texts[lock]);
        for (uint32_t event = 0; event < trace->count; event++)
            locks[row++] = ids[trace_lock(trace, event)];
    }
    return locks;
}

static void write_lock_index(Btree *index, const Log *log, uint32_t rows, Record *record)
{
    Names names = {0};
    sort_lock_names(log, &names);
    /* Chains each lock's rows, the first at the head. */
    g_autofree uint32_t *next = locks_of_rows(log, rows, &names);
    g_autofree uint32_t *head = indexes_new(names.count);
    for (uint32_t row = rows; row--;) {
        uint32_t lock = next[row];
        next[row] = head[lock];
        head[lock] = row;
    }
    for (uint32_t lock = 0; lock < names.count; lock++) {
        for (uint32_t row = head[lock]; row != NONE && names.texts[lock].length; row = next[row]) {
            record_start(record);
            record_text(record, names.texts[lock]);
            record_integer(record, row + 1);
            btree_add(index, record);
        }
    }
    names_clear(&names);
    btree_finish(index);
}

static void write_time_index(Btree *index, const Log *log, uint32_t rows, Record *record)
{
    g_autofree int64_t *times = g_new0(int64_t, rows);
    g_autofree uint32_t *timed = g_new0(uint32_t, rows);
    uint32_t row = 0, count = 0;
    for (unsigned run = 0; run < log->runs->len; run++) {
        const Trace *trace = log_run(log, run);
        for (uint32_t event = 0; event < trace->count; event++, row++) {
            times[row] = trace_time(trace, event);
            if (times[row] != NO_VALUE)
                timed[count++] = row;
        }
    }
    sort_by_key(timed, count, times);
    for (uint32_t i = 0; i < count; i++) {
        record_start(record);
        record_integer(record, times[timed[i]]);
        record_integer(record, timed[i] + 1);
        btree_add(index, record);
    }
    btree_finish(index);
}

void event_indexes_write(PageFile *file, const Log *log)
{
    g_autofree int64_t *first = first_seqs(log);
    uint32_t rows = first[log->runs->len] - 1;
    g_autoptr(GString) body = g_string_new(NULL);
    Record record = {.body = body};
    write_lock_index(btree_new(file, "events_by_lock"), log, rows, &record);
    write_time_index(btree_new(file, "events_by_time"), log, rows, &record);
}
