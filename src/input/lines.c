#include "input/lines.h"

#include "input/limits.h"
#include "input/text.h"
#include "input/wrappers.h"

#define ESCAPE '\x1b'
#define NO_BREAK_SPACE "\xc2\xa0"

enum {
    USUAL_LINE_BYTES = 512
};

void lines_clear(Lines *lines)
{
    g_free(lines->buffer);
    if (lines->cleaned)
        g_string_free(lines->cleaned, true);
    match_clear(&lines->match);
    pairs_clear(&lines->pairs);
}

/* Reads on until the buffer holds `length` bytes, or the rest of the source. */
static bool fill(Lines *lines, const Source *source, size_t *filled, uint64_t length, GError **error)
{
    length = MIN(length, source->size - lines->offset);
    if (length > lines->capacity) {
        lines->capacity = length;
        lines->buffer = g_realloc(lines->buffer, length);
    }
    size_t start = *filled;
    *filled = length;
    return source_read(source, lines->offset + start, lines->buffer + start, length - start, error);
}

bool lines_load(Lines *lines, const Source *source, uint64_t from, uint64_t to, GError **error)
{
    to = MIN(to, source->size);
    lines->first = lines->at = lines->end = 0;
    lines->reshaped = source->reshaped;
    if (from >= to)
        return true;
    /* The byte before `from` says whether a line starts there. */
    lines->offset = from - (from > 0);
    size_t last = to - 1 - lines->offset, filled = 0;
    if (!fill(lines, source, &filled, last + USUAL_LINE_BYTES, error))
        return false;
    const char *before = from ? memchr(lines->buffer, '\n', last) : NULL;
    if (from && !before)
        return true;
    size_t first = before ? before + 1 - lines->buffer : 0;

    const char *newline;
    while (!(newline = memchr(lines->buffer + last, '\n', filled - last)) && lines->offset + filled < source->size &&
           filled - last <= LIMIT_LINE_BYTES)
        if (!fill(lines, source, &filled, last + MIN(4 * (filled - last), LIMIT_LINE_BYTES + 1), error))
            return false;
    if (!newline && filled - last > LIMIT_LINE_BYTES)
        return error_set(error, "%s: the line at byte %" G_GUINT64_FORMAT " is longer than the limit of %d MiB",
                         source->name, to - 1, (int)(LIMIT_LINE_BYTES / MIB));
    lines->first = lines->at = first;
    lines->end = newline ? (size_t)(newline + 1 - lines->buffer) : filled;
    Text all = {lines->buffer + first, lines->end - first};
    lines->plain = text_is_ascii(all) && !memchr(all.data, ESCAPE, all.length) && !memchr(all.data, 0, all.length);
    return true;
}

/* The length of the ECMA-48 control sequence that the text starts with, such as a colour. */
static size_t sequence_length(Text text)
{
    if (text.length < 2 || (text.data[1] != '[' && text.data[1] != '('))
        return 1;
    size_t length = 2;
    while (length < text.length && text.data[length] >= ' ' && text.data[length] < '@')
        length++;
    return length + (length < text.length && text.data[length] >= '@');
}

/* Appends what is worth keeping of the text's start, and returns how many bytes that dealt with. */
static size_t clean_start(Text text, GString *kept)
{
    if (*text.data == ESCAPE)
        return sequence_length(text);
    if (text_starts_with(text, BYTE_ORDER_MARK)) /* of a file that was joined to another */
        return strlen(BYTE_ORDER_MARK);
    bool no_break = text_starts_with(text, NO_BREAK_SPACE);
    if (*text.data)
        g_string_append_c(kept, no_break ? ' ' : *text.data);
    return no_break ? strlen(NO_BREAK_SPACE) : 1;
}

static void clean(Lines *lines, Line *line)
{
    Text text = line->text;
    if (memchr(text.data, ESCAPE, text.length) || text_contains(text, NO_BREAK_SPACE) ||
        text_contains(text, BYTE_ORDER_MARK) || !g_utf8_validate_len(text.data, text.length, NULL)) {
        /* The text may already be in the old string. */
        GString *kept = g_string_sized_new(text.length);
        while (text.length)
            text = text_after(text, clean_start(text, kept));
        g_autofree char *valid = g_utf8_make_valid(kept->str, (gssize)kept->len);
        if (lines->cleaned)
            g_string_free(lines->cleaned, true);
        lines->cleaned = g_string_assign(kept, valid);
        line->text = (Text){kept->str, kept->len};
    }
    line->ascii = text_is_ascii(line->text);
}

bool lines_next(Lines *lines, Line *line)
{
    if (lines->at >= lines->end)
        return false;
    const char *start = lines->buffer + lines->at, *newline = memchr(start, '\n', lines->end - lines->at);
    size_t length = newline ? (size_t)(newline - start) : lines->end - lines->at;
    *line = (Line){{start, length}, true, !newline, ++lines->number, lines->offset + lines->at, NULL};
    lines->at += length + 1;
    if (lines->reshaped && text_starts_with(line->text, SAME_LINE_MARK)) {
        line->text = text_after(line->text, 1);
        line->number = --lines->number;
    }
    while (line->text.length && line->text.data[line->text.length - 1] == '\r')
        line->text.length--;
    if (!lines->plain)
        clean(lines, line);
    if (lines->wrapper && wrapper_remove(lines, line) == UNWRAPPED_DECODED)
        clean(lines, line);
    return true;
}

bool lines_seek(Lines *lines, uint64_t offset)
{
    if (offset < lines->offset + lines->first || offset >= lines->offset + lines->end)
        return false;
    lines->at = offset - lines->offset;
    return true;
}

static Text keep(GStringChunk *storage, Text text)
{
    return (Text){text.length ? g_string_chunk_insert_len(storage, text.data, (gssize)text.length) : "", text.length};
}

Envelope envelope_copy(const Envelope *envelope, GStringChunk *storage)
{
    return (Envelope){keep(storage, envelope->time), keep(storage, envelope->host), keep(storage, envelope->program),
                      keep(storage, envelope->pid)};
}

Sample *sample_new(const Source *source, const Wrapper *wrapper, uint64_t bytes, GError **error)
{
    g_auto(Lines) lines = {.wrapper = wrapper};
    if (!lines_load(&lines, source, 0, bytes, error))
        return NULL;
    GStringChunk *storage = g_string_chunk_new(lines.end + 1);
    GArray *kept = g_array_new(false, false, sizeof(Line));
    for (Line line; lines_next(&lines, &line);) {
        line.text = keep(storage, line.text);
        if (line.envelope) {
            Envelope copy = envelope_copy(line.envelope, storage);
            line.envelope = g_memdup2(&copy, sizeof copy);
        }
        g_array_append_val(kept, line);
    }
    Sample *sample = g_new(Sample, 1);
    *sample = (Sample){source, NULL, kept->len, lines.end == source->size, storage};
    sample->lines = (Line *)g_array_free(kept, false);
    return sample;
}

void sample_free(Sample *sample)
{
    for (unsigned i = 0; i < sample->count; i++)
        g_free((void *)sample->lines[i].envelope);
    g_free((void *)sample->lines);
    g_string_chunk_free(sample->storage);
    g_free(sample);
}

unsigned sample_count(const Sample *sample, const Pattern *pattern, unsigned enough)
{
    g_auto(Match) match = {0};
    unsigned count = 0;
    for (const Line *line = sample->lines; line < sample->lines + sample->count && count < enough; line++)
        count += pattern_find(pattern, line->text, 0, line->ascii, &match) == FOUND_MATCH;
    return count;
}
