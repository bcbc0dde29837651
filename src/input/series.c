#include "input/series.h"

#include "base/names.h"
#include "input/masked_text.h"
#include "input/text_parse.h"

enum {
    MOST_LINE_SHAPES = 32
};

typedef struct Series {
    uint32_t first, files, placed;
} Series;

/* Words that have a digit add nothing. */
static uint64_t hash_outline(Text text)
{
    uint64_t hash = 0, before_word = 0;
    bool has_digit = false;
    for (size_t i = 0; i < text.length; i++) {
        bool in_word = g_ascii_isalnum(text.data[i]);
        has_digit |= g_ascii_isdigit(text.data[i]);
        hash = has_digit ? before_word : hash;
        has_digit &= in_word;
        hash = has_digit ? hash : hash * 1021 + (unsigned char)text.data[i];
        before_word = in_word ? before_word : hash;
    }
    return hash;
}

uint64_t series_outline(const char *name, Text head)
{
    head = text_trim(head);
    return hash_mix(hash_outline(text_of(name))) ^ hash_outline(text_take_until(&head, "\n"));
}

uint64_t series_line_shapes(Text head, bool is_whole_file)
{
    uint64_t shapes[MOST_LINE_SHAPES], sum = 0;
    unsigned count = 0;
    for (Text rest = head; rest.length;) {
        Text line = text_take_until(&rest, "\n");
        if (!rest.length && !is_whole_file)
            break;
        uint64_t shape = line.length <= LONGEST_TEXT ? hash_without_hex(line) : 0;
        shape = shape ? shape : text_hash(line);
        shape += !count && !text_has_digit(line); /* a header counts as one only at the top */
        bool known = false;
        for (unsigned i = 0; i < count; i++)
            known |= shapes[i] == shape;
        if (known)
            continue;
        if (count == MOST_LINE_SHAPES)
            return text_hash(head);
        sum += shapes[count++] = shape;
    }
    return count ? sum : text_hash(head);
}

SeriesMember *series_find(const Inputs *inputs, bool by_line_shapes)
{
    unsigned count = inputs->sources->len;
    g_autofree Series *all = g_new0(Series, count);
    g_autofree uint32_t *ids = g_new0(uint32_t, count);
    Names outlines = {0};
    for (unsigned i = 0; i < count; i++) {
        const Source *source = inputs_source(inputs, i);
        const uint64_t *key = by_line_shapes ? &source->line_shapes : &source->outline;
        ids[i] = names_intern(&outlines, (Text){(const char *)key, sizeof *key});
        if (!all[ids[i]].files++)
            all[ids[i]].first = i;
    }
    names_clear(&outlines);
    SeriesMember *members = g_new(SeriesMember, count);
    for (unsigned i = 0; i < count; i++) {
        Series *series = &all[ids[i]];
        members[i] =
            (SeriesMember){series->first, (uint64_t)series->placed++ * SERIES_SAMPLES % series->files < SERIES_SAMPLES};
    }
    return members;
}
