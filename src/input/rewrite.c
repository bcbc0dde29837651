#include "input/rewrite.h"

#include "input/text_parse.h"

Rewriter rewriter_begin(Spool *spool, const Source *source)
{
    Rewriter rewriter = {spool, .unwritten = g_string_new(NULL)};
    rewriter.copy = spool_begin(spool, source->name, &rewriter.error);
    return rewriter;
}

static void flush(Rewriter *rewriter, size_t least)
{
    GString *unwritten = rewriter->unwritten;
    if (unwritten->len < least)
        return;
    if (!rewriter->error)
        spool_append(rewriter->spool, rewriter->copy, unwritten->str, unwritten->len, &rewriter->error);
    g_string_truncate(unwritten, 0);
}

static void append_part(GString *out, Text part)
{
    append(out, PART_SEPARATOR);
    char *copy = append_room(out, part.length);
    for (size_t i = 0; i < part.length; i++)
        copy[i] = (char)(part.data[i] == '\n' || part.data[i] == *PART_SEPARATOR ? ' ' : part.data[i]);
}

Stretch rewriter_add(Rewriter *rewriter, const LogRecord *record)
{
    if (rewriter->error)
        return (Stretch){0};
    GString *out = rewriter->unwritten;
    size_t start = out->len;
    const Envelope *envelope = &record->envelope;
    Text rest = record->text.length ? record->text : text_of(""), raw = record->raw;
    do {
        Text text = text_take_until(&rest, "\n");
        while (text.length && text.data[text.length - 1] == '\r')
            text.length--;
        append_number(out, record->number);
        append(out, PART_SEPARATOR);
        append_number(out, record->flags);
        const Text parts[] = {envelope->time, envelope->host, envelope->program, envelope->pid, text, raw};
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
            append_part(out, parts[i]);
        g_string_append_c(out, '\n');
        raw.length = 0;
    } while (rest.length);
    Stretch stretch = {rewriter->copy->size + start, out->len - start};
    flush(rewriter, SPOOL_BLOCK_BYTES);
    return stretch;
}

static bool is_whole_in_order(const GArray *order, uint64_t size)
{
    uint64_t end = 0;
    for (unsigned i = 0; i < order->len; end += g_array_index(order, Stretch, i++).length)
        if (g_array_index(order, Stretch, i).offset != end)
            return false;
    return end == size;
}

/* Widens `whole` over the stretches from `next` on that touch it at either end, so that a log that is turned round is
 * not read line by line. Returns the index after the last of them. */
static unsigned join_neighbours(const GArray *order, unsigned next, Stretch *whole)
{
    for (; next < order->len && whole->length < SPOOL_BLOCK_BYTES; next++) {
        Stretch stretch = g_array_index(order, Stretch, next);
        if (stretch.offset != whole->offset + whole->length && stretch.offset + stretch.length != whole->offset)
            break;
        *whole = (Stretch){MIN(whole->offset, stretch.offset), whole->length + stretch.length};
    }
    return next;
}

static void reorder(Rewriter *rewriter, const GArray *order)
{
    g_autoptr(Source) first = rewriter->copy;
    rewriter->copy = spool_begin(rewriter->spool, first->name, &rewriter->error);
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (unsigned i = 0; i < order->len && !rewriter->error;) {
        Stretch whole = g_array_index(order, Stretch, i);
        unsigned end = join_neighbours(order, i + 1, &whole);
        if (!source_read(first, whole.offset, g_string_set_size(bytes, whole.length)->str, whole.length,
                         &rewriter->error))
            break;
        for (; i < end; i++) {
            Stretch stretch = g_array_index(order, Stretch, i);
            append_text(rewriter->unwritten, (Text){bytes->str + (stretch.offset - whole.offset), stretch.length});
        }
        flush(rewriter, SPOOL_BLOCK_BYTES);
    }
    flush(rewriter, 0);
}

Source *rewriter_finish(Rewriter *rewriter, const GArray *order, GError **error)
{
    flush(rewriter, 0);
    if (!rewriter->error && order && !is_whole_in_order(order, rewriter->copy->size))
        reorder(rewriter, order);
    g_string_free(rewriter->unwritten, true);
    if (rewriter->error) {
        g_propagate_error(error, rewriter->error);
        source_free(rewriter->copy);
        return NULL;
    }
    rewriter->copy->rewritten = true;
    return rewriter->copy;
}

LogRecord record_from_line(Text line)
{
    Text parts[PARTS];
    for (unsigned i = 0; i < PARTS; i++)
        parts[i] = text_take_until(&line, PART_SEPARATOR);
    int64_t number = 0, flags = 0;
    text_to_integer(parts[PART_NUMBER], &number);
    text_to_integer(parts[PART_FLAGS], &flags);
    return (LogRecord){(uint32_t)number,
                       (unsigned)flags,
                       {parts[PART_TIME], parts[PART_HOST], parts[PART_PROGRAM], parts[PART_PID]},
                       parts[PART_TEXT],
                       parts[PART_RAW]};
}
