#include "store/lines.h"

#include "store/blocks.h"

/* Places are decimal so that plain SQL can read them. */
enum {
    PLACE_DIGITS = 9,
    PLACES_SIZE = (LINES_PER_BLOCK + 1) * PLACE_DIGITS,
};

struct LineBatch {
    const Log *log;
    const int64_t *first_seqs;
    int64_t seq, end_seq;
    GThread *reader;
    GPtrArray *blocks; /* GString */
    GError *error;
};

static void put_place(GString *block, unsigned index)
{
    size_t place = block->len + 1;
    for (int digit = PLACE_DIGITS; digit--; place /= 10)
        block->str[index * PLACE_DIGITS + digit] = (char)('0' + place % 10);
}

static size_t get_place(Text block, unsigned index)
{
    size_t place = 0;
    for (int digit = 0; digit < PLACE_DIGITS; digit++)
        place = place * 10 + (size_t)(block.data[index * PLACE_DIGITS + digit] - '0');
    return place;
}

static bool append_line(LineBatch *batch, int64_t seq, GString *line, GString *block)
{
    RunEvent at;
    seq_find(batch->first_seqs, batch->log->runs->len, seq, &at);
    const Trace *trace = log_run(batch->log, at.run);
    if (!*log_text_of(batch->log, trace, at.event, line))
        return error_set(&batch->error, "%s:%u changed while it was being read",
                         log_file_of(batch->log, trace, at.event), trace->line[at.event]);
    g_string_append_len(block, line->str, (gssize)line->len);
    return true;
}

static void *read_lines(void *data)
{
    LineBatch *batch = data;
    g_autoptr(GString) line = g_string_new(NULL);
    for (int64_t seq = batch->seq; seq < batch->end_seq;) {
        GString *block = g_string_set_size(g_string_sized_new(4000), PLACES_SIZE);
        g_ptr_array_add(batch->blocks, block);
        for (unsigned index = 0; index < LINES_PER_BLOCK; index++, seq++) {
            put_place(block, index);
            if (seq < batch->end_seq && !append_line(batch, seq, line, block))
                return NULL;
        }
        put_place(block, LINES_PER_BLOCK);
    }
    return NULL;
}

static void block_free(void *block)
{
    g_string_free(block, TRUE);
}

LineBatch *line_batch_start(const Log *log, const int64_t *first_seqs, int64_t seq, int64_t end_seq)
{
    LineBatch *batch = g_new(LineBatch, 1);
    *batch = (LineBatch){log, first_seqs, seq, end_seq, .blocks = g_ptr_array_new_with_free_func(block_free)};
    batch->reader = log->options->jobs > 1 ? g_thread_try_new("lines", read_lines, batch, NULL) : NULL;
    if (!batch->reader)
        read_lines(batch);
    return batch;
}

bool line_batch_insert(LineBatch *batch, sqlite3 *db, GError **error)
{
    if (batch->reader)
        g_thread_join(batch->reader);
    g_autoptr(sqlite3_stmt) insert = batch->error ? NULL : block_insert_new(db, "line_blocks", &batch->error);
    for (unsigned i = 0; i < batch->blocks->len && !batch->error; i++) {
        const GString *block = batch->blocks->pdata[i];
        block_insert(insert, (batch->seq - 1) / LINES_PER_BLOCK + i, (Text){block->str, block->len}, &batch->error);
    }
    bool inserted = !batch->error;
    if (!inserted)
        g_propagate_error(error, batch->error);
    g_ptr_array_unref(batch->blocks);
    g_free(batch);
    return inserted;
}

bool line_select(sqlite3_stmt *select, int64_t seq, GString *out)
{
    Text block = block_select(select, (seq - 1) / LINES_PER_BLOCK);
    if (block.length < PLACES_SIZE)
        return false;
    unsigned index = (seq - 1) % LINES_PER_BLOCK;
    size_t start = get_place(block, index) - 1, end = get_place(block, index + 1) - 1;
    if (start > end || end > block.length)
        return false;
    g_string_append_len(g_string_truncate(out, 0), block.data + start, (gssize)(end - start));
    return g_utf8_validate(out->str, -1, NULL);
}
