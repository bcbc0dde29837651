#include "input/lines.h"

#include "input/cut_line.h"
#include "input/json.h"
#include "input/limits.h"
#include "input/prefilter.h"
#include "input/rewrite.h"
#include "input/text.h"

#define ESCAPE '\x1b'
#define SAMPLE_WINDOW_BYTES (64 * KIB)
#define NO_BREAK_SPACE "\xc2\xa0"

enum {
    USUAL_LINE_BYTES = 512,
    MOST_SAMPLE_LINES = 100000,
    BLOCK_BYTES = 64,
    MOST_LISTED = 256, /* line ends at a time */
    LINES_ON_TRIAL = 32,
};

void lines_clear(LineBuffer *lines)
{
    g_free(lines->memory);
    g_free(lines->ends);
    for (size_t i = 0; i < G_N_ELEMENTS(lines->cleaned); i++)
        if (lines->cleaned[i])
            g_string_free(lines->cleaned[i], true);
    unwrapper_clear(&lines->unwrapper);
}

void lines_search_for(LineBuffer *lines, const WordSearch *words)
{
    lines->words = words;
    lines->skipped = lines->found = 0;
}

inline void lines_judge_search(LineBuffer *lines)
{
    if (++lines->found > lines->skipped + LINES_ON_TRIAL)
        lines->words = NULL;
}

/* Keeps the buffer's first `kept` bytes. It is aligned here, because aligned_alloc leaves holes in the heap: some
 * kilobytes for each file. */
static char *make_room(LineBuffer *lines, size_t kept, size_t length)
{
    if (length > lines->capacity) {
        lines->capacity = length + USUAL_LINE_BYTES;
        char *memory = g_malloc(lines->capacity + BLOCK_BYTES), *buffer = memory + -(uintptr_t)memory % BLOCK_BYTES;
        if (kept)
            memcpy(buffer, lines->buffer, kept);
        g_free(lines->memory);
        lines->memory = memory;
        lines->buffer = buffer;
    }
    return lines->buffer;
}

/* Reads on until the buffer holds `length` bytes, or the rest of the source. */
static bool fill(LineBuffer *lines, const Source *source, size_t *filled, uint64_t length, GError **error)
{
    length = MIN(length, source->size - lines->offset);
    size_t start = *filled;
    *filled = length;
    return source_read(source, lines->offset + start, make_room(lines, start, length) + start, length - start, error);
}

static bool is_plain_byte(char byte)
{
    return (signed char)byte > 0 && byte != ESCAPE;
}

/* A bit for each of 64 bytes that is a control character or is beyond ASCII. Nearly all of those are line ends. */
static inline uint64_t odd_bytes(const char *block)
{
    uint64_t marks = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < BLOCK_BYTES; i += sizeof(Lanes))
        marks |= lanes_marks((Lanes)((SignedLanes)lanes_at(block + i) < ' ')) << i;
    return marks;
}

static inline uint64_t line_ends(const char *block)
{
    uint64_t marks = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < BLOCK_BYTES; i += sizeof(Lanes))
        marks |= lanes_marks((Lanes)(lanes_at(block + i) == '\n')) << i;
    return marks;
}

/* Lists the ends of the lines from `at` on. One pass over the buffer finds them for much less than a search in each
 * line would cost. */
static void list_lines(LineBuffer *lines)
{
    lines->listed = lines->next_listed = lines->plain = 0;
    if (lines->words || lines->reshaped || lines->rewritten)
        return;
    lines->ends = lines->ends ? lines->ends : g_new(uint32_t, MOST_LISTED + BLOCK_BYTES);
    const char *buffer = lines->buffer;
    uint32_t *ends = lines->ends, listed = 0, plain = lines->wrapper ? 0 : UINT32_MAX;
    for (size_t at = lines->at, end = lines->end; at + BLOCK_BYTES <= end && listed < MOST_LISTED; at += BLOCK_BYTES) {
        for (uint64_t marks = plain == UINT32_MAX ? odd_bytes(buffer + at) : line_ends(buffer + at); marks;
             marks &= marks - 1) {
            ends[listed] = (uint32_t)(at + __builtin_ctzll(marks));
            if (G_UNLIKELY(!is_plain_byte(buffer[ends[listed]])))
                plain = MIN(plain, listed);
            listed += buffer[ends[listed]] == '\n';
        }
    }
    lines->listed = listed;
    lines->plain = MIN(plain, listed);
}

/* Reports the line that holds the byte at `offset`. Its number is counted here, since a buffer may begin anywhere. */
static bool refuse_long_line(LineBuffer *lines, const Source *source, uint64_t offset, GError **error)
{
    uint64_t number = 1;
    char *block = make_room(lines, 0, SAMPLE_WINDOW_BYTES);
    for (uint64_t from = 0; from < offset; from += lines->capacity) {
        size_t length = MIN(offset - from, lines->capacity);
        if (!source_read(source, from, block, length, error))
            return false;
        for (size_t i = 0; i < length; i++)
            number += block[i] == '\n';
    }
    return error_set(error, "%s:%" G_GUINT64_FORMAT ": the line is longer than the limit of %d MiB", source->name,
                     number, (int)(LIMIT_LINE_BYTES / MIB));
}

bool lines_load(LineBuffer *lines, const Source *source, uint64_t from, uint64_t to, GError **error)
{
    to = MIN(to, source->size);
    lines->first = lines->at = lines->end = lines->listed = lines->next_listed = lines->plain = 0;
    lines->reshaped = source->reshaped;
    lines->rewritten = source->rewritten;
    if (from >= to)
        return true;
    /* The byte before `from` says whether a line starts there. The kernel copies whole cache lines fastest. */
    uint64_t earliest = from - (from > 0);
    size_t slack = earliest % BLOCK_BYTES;
    lines->offset = earliest - slack;
    size_t last = to - 1 - lines->offset, filled = 0;
    if (!fill(lines, source, &filled, last + USUAL_LINE_BYTES, error))
        return false;
    const char *before = from ? memchr(lines->buffer + slack, '\n', last - slack) : NULL;
    if (from && !before)
        return true;
    size_t first = before ? before + 1 - lines->buffer : 0;

    const char *newline;
    while (!(newline = memchr(lines->buffer + last, '\n', filled - last)) && lines->offset + filled < source->size &&
           filled - last <= LIMIT_LINE_BYTES)
        if (!fill(lines, source, &filled, last + MIN(4 * (filled - last), LIMIT_LINE_BYTES + 1), error))
            return false;
    if (!newline && filled - last > LIMIT_LINE_BYTES)
        return refuse_long_line(lines, source, to - 1, error);
    lines->first = lines->at = first;
    lines->end = newline ? (size_t)(newline + 1 - lines->buffer) : filled;
    return newline || source_looks_cut(source, &lines->ends_cut, error);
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

/* Copies the text without NULs, control sequences and byte-order marks, and returns the copy's length. */
static size_t strip(Text text, char *out)
{
    size_t length = 0;
    while (text.length) {
        size_t step = 1;
        if (*text.data == ESCAPE) {
            step = sequence_length(text);
        } else if (text_starts_with(text, BYTE_ORDER_MARK)) { /* of a file that was joined to another */
            step = strlen(BYTE_ORDER_MARK);
        } else if (text_starts_with(text, NO_BREAK_SPACE)) {
            step = strlen(NO_BREAK_SPACE);
            out[length++] = ' ';
        } else if (*text.data) {
            out[length++] = *text.data;
        }
        text = text_after(text, step);
    }
    return length;
}

static bool needs_stripping(Text text, bool ascii)
{
    return memchr(text.data, ESCAPE, text.length) || memchr(text.data, 0, text.length) ||
           (!ascii &&
            (memchr(text.data, *NO_BREAK_SPACE, text.length) || memchr(text.data, *BYTE_ORDER_MARK, text.length)));
}

/* Whether the text is sure to need no cleaning. */
static bool is_plain(Text text)
{
    Lanes odd = {0};
    for (size_t at = 0; text.length >= sizeof(Lanes) && at < text.length; at += sizeof(Lanes)) {
        Lanes bytes = lanes_at(text.data + MIN(at, text.length - sizeof(Lanes)));
        odd |= (Lanes)((SignedLanes)bytes <= 0) | (Lanes)(bytes == ESCAPE);
    }
    return text.length >= sizeof(Lanes) && !lanes_any(odd);
}

G_GNUC_NO_INLINE static void clean(Line *line, GString **copy)
{
    line->ascii = text_is_ascii(line->text);
    GString *cleaned = *copy = *copy ? *copy : g_string_new(NULL);
    if (needs_stripping(line->text, line->ascii)) {
        g_string_set_size(cleaned, line->text.length);
        line->text = (Text){cleaned->str, strip(line->text, cleaned->str)};
    }
    if (!line->ascii && !is_valid_utf8(line->text.data, line->text.length)) {
        g_autofree char *valid = g_utf8_make_valid(line->text.data, (gssize)line->text.length);
        line->text = text_of(g_string_assign(cleaned, valid)->str);
    }
}

static Text with_host(const LogRecord *record, GString **copy)
{
    *copy = *copy ? *copy : g_string_new(NULL);
    Text host = record->envelope.host;
    g_string_printf(*copy, "%.*s%s%.*s", TEXT_ARGS(host), host.length ? " | " : "", TEXT_ARGS(record->text));
    return text_of((*copy)->str);
}

/* Such a line carries its own number, so the buffer's count stays at 0. */
G_GNUC_NO_INLINE static void read_rewritten(LineBuffer *lines, Line *line)
{
    LogRecord record = record_from_line(line->text);
    lines->number = 0;
    line->number = record.number;
    line->exported = record.flags & RECORD_UNWRAPPED;
    line->unread = record.flags & RECORD_UNREAD;
    line->unfinished = line->looks_cut = record.flags & RECORD_CUT;
    line->text = record.raw;
    if (line->exported && lines->wrapper) {
        lines->unwrapper.envelope = record.envelope;
        line->envelope = &lines->unwrapper.envelope;
        line->text = record.text;
    } else if (lines->for_citing && record.text.length) {
        line->text = with_host(&record, &lines->cleaned[1]);
    }
}

G_GNUC_NO_INLINE static void skip_to_word(LineBuffer *lines)
{
    uint32_t before = lines->number;
    lines->at +=
        word_search_skip(lines->words, (Text){lines->buffer + lines->at, lines->end - lines->at}, &lines->number);
    lines->skipped += lines->number - before;
}

static inline Text line_at(const LineBuffer *lines, size_t at, size_t length)
{
    while (G_UNLIKELY(length && lines->buffer[at + length - 1] == '\r'))
        length--;
    return (Text){lines->buffer + at, length};
}

static inline void take_line(LineBuffer *lines, size_t length, Line *line)
{
    *line = (Line){line_at(lines, lines->at, length), true, false, ++lines->number, lines->offset + lines->at, NULL};
    lines->at += length + 1;
}

G_GNUC_NO_INLINE static bool next_with_care(LineBuffer *lines, Line *line)
{
    /* The lines of a copy are not numbered by counting. */
    if (lines->words && lines->at < lines->end && !lines->reshaped && !lines->rewritten)
        skip_to_word(lines);
    if (lines->at >= lines->end)
        return false;
    const char *start = lines->buffer + lines->at, *newline = memchr(start, '\n', lines->end - lines->at);
    take_line(lines, newline ? (size_t)(newline - start) : lines->end - lines->at, line);
    line->unfinished = !newline;
    line->looks_cut = !newline && lines->ends_cut;
    if (lines->reshaped && text_starts_with(line->text, SAME_LINE_MARK)) {
        line->text = text_after(line->text, 1);
        line->number = --lines->number;
    }
    if (!is_plain(line->text))
        clean(line, &lines->cleaned[0]);
    if (lines->rewritten)
        read_rewritten(lines, line);
    if (lines->wrapper && wrapper_remove(lines->wrapper, &lines->unwrapper, line) == UNWRAPPED_DECODED)
        clean(line, &lines->cleaned[1]);
    if (lines_ready(lines))
        lines->next_listed++;
    else if (!lines->for_citing)
        list_lines(lines);
    return true;
}

inline bool lines_next(LineBuffer *lines, Line *line)
{
    if (G_UNLIKELY(lines->next_listed >= lines->plain))
        return next_with_care(lines, line);
    take_line(lines, lines->ends[lines->next_listed++] - lines->at, line);
    return true;
}

inline Text lines_peek(const LineBuffer *lines, unsigned index)
{
    const uint32_t *end = &lines->ends[lines->next_listed + index];
    size_t at = index ? end[-1] + 1 : lines->at;
    return line_at(lines, at, *end - at);
}

void lines_pass(LineBuffer *lines, unsigned count)
{
    g_assert(count <= lines_ready(lines));
    lines->number += count;
    lines->next_listed += count;
    lines->at = count ? lines->ends[lines->next_listed - 1] + 1 : lines->at;
}

bool lines_walk(LineBuffer *lines, const Source *source, Line *line, GError **error)
{
    while (!lines_next(lines, line)) {
        uint64_t from = MAX(lines->walked, lines->offset + lines->end);
        /* It starts small, since many callers stop after a few lines. */
        lines->walked = from + CLAMP(from, 4 * KIB, 128 * KIB);
        if (from >= source->size || !lines_load(lines, source, from, lines->walked, error))
            return false;
    }
    return true;
}

bool lines_seek(LineBuffer *lines, uint64_t offset)
{
    if (offset < lines->offset + lines->first || offset >= lines->offset + lines->end)
        return false;
    lines->at = offset - lines->offset;
    lines->next_listed = lines->listed;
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

static void keep_loaded(LineBuffer *lines, GArray *kept, GStringChunk *storage)
{
    for (Line line; kept->len < MOST_SAMPLE_LINES && lines_next(lines, &line);) {
        line.text = keep(storage, line.text);
        if (line.envelope) {
            Envelope copy = envelope_copy(line.envelope, storage);
            line.envelope = g_memdup2(&copy, sizeof copy);
        }
        g_array_append_val(kept, line);
    }
}

LineSample *sample_part(const Source *source, SamplePart part, GError **error)
{
    g_auto(LineBuffer) lines = {.wrapper = part.wrapper};
    uint64_t end = MIN(part.to, source->size);
    g_autoptr(LineSample) sample = g_new0(LineSample, 1);
    *sample = (LineSample){source, .storage = g_string_chunk_new(MIN(end, SAMPLE_WINDOW_BYTES) + USUAL_LINE_BYTES)};
    GArray *kept = g_array_new(false, false, sizeof(Line));
    bool loaded = true;
    for (uint64_t at = part.from; at < end && loaded && kept->len < MOST_SAMPLE_LINES; at += SAMPLE_WINDOW_BYTES) {
        lines.words = at >= part.words_from ? part.words : NULL;
        loaded = lines_load(&lines, source, at, MIN(at + SAMPLE_WINDOW_BYTES, end), error);
        sample->whole = part.from == 0 && (lines.end ? lines.offset + lines.end >= source->size : sample->whole);
        if (loaded)
            keep_loaded(&lines, kept, sample->storage);
    }
    sample->whole = (sample->whole && !lines.skipped && kept->len < MOST_SAMPLE_LINES) || !source->size;
    sample->count = kept->len;
    sample->lines = (Line *)g_array_free(kept, false);
    return loaded ? g_steal_pointer(&sample) : NULL;
}

LineSample *sample_new(const Source *source, const Wrapper *wrapper, uint64_t bytes, GError **error)
{
    return sample_part(source, (SamplePart){wrapper, .to = bytes}, error);
}

void sample_free(LineSample *sample)
{
    for (unsigned i = 0; i < sample->count; i++)
        g_free((void *)sample->lines[i].envelope);
    g_free((void *)sample->lines);
    g_string_chunk_free(sample->storage);
    g_free(sample);
}

unsigned sample_count(const LineSample *sample, const Pattern *pattern, unsigned enough)
{
    g_auto(Match) match = {0};
    Prefilter prefilter = prefilter_of(pattern_text(pattern));
    unsigned count = 0;
    for (const Line *line = sample->lines; line < sample->lines + sample->count && count < enough; line++)
        count += prefilter_allows(&prefilter, line->text, line->ascii) &&
                 pattern_find(pattern, line->text, 0, line->ascii, &match) == FOUND_MATCH;
    return count;
}
