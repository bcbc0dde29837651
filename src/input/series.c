#include "input/series.h"

#include "base/names.h"
#include "input/text_parse.h"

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

SeriesMember *series_find(const Inputs *inputs)
{
    unsigned count = inputs->sources->len;
    g_autofree Series *all = g_new0(Series, count);
    g_autofree uint32_t *ids = g_new0(uint32_t, count);
    Names outlines = {0};
    for (unsigned i = 0; i < count; i++) {
        ids[i] = names_intern(&outlines, (Text){(const char *)&inputs_source(inputs, i)->outline, sizeof(uint64_t)});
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
