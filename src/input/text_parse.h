/* Parses text from left to right. A `take` or `skip` function removes what it reads from the front of the text. */
#pragma once

#include "base/append.h"
#include "base/names.h"
#include "input/limits.h"
#include "input/text.h"

static inline Text text_in(const GString *string)
{
    return (Text){string->str, string->len};
}

/* Adds a line to a record that is being gathered, unless it is as long as a line may be. */
static inline void append_line(GString *record, Text line)
{
    if (record->len < LIMIT_LINE_BYTES)
        append_text(g_string_append_c(record, '\n'), line);
}

/* Drops the prefix, if the text starts with it. */
static inline bool text_skip(Text *text, const char *prefix)
{
    if (!text_starts_with(*text, prefix))
        return false;
    *text = text_after(*text, strlen(prefix));
    return true;
}

/* What comes before the separator, or all of the text if there is none. The text keeps what comes after. */
__attribute__((always_inline)) static inline Text text_take_until(Text *text, const char *separator)
{
    const char *found = text_locate(*text, separator);
    Text taken = {text->data, found ? (size_t)(found - text->data) : text->length};
    *text = text_after(*text, taken.length + (found ? strlen(separator) : 0));
    return taken;
}

/* Removes the digits that the text starts with, and returns them. */
static inline Text text_take_digits(Text *text)
{
    Text digits = {text->data, 0};
    while (digits.length < text->length && g_ascii_isdigit(text->data[digits.length]))
        digits.length++;
    *text = text_after(*text, digits.length);
    return digits;
}

/* Whether the text has this shape at its start, where 0 stands for a digit and x for anything. */
static inline bool text_has_shape(Text text, const char *shape)
{
    for (size_t i = 0; shape[i]; i++)
        if (i == text.length ||
            (shape[i] == '0' ? !g_ascii_isdigit(text.data[i]) : shape[i] != 'x' && text.data[i] != shape[i]))
            return false;
    return true;
}

/* A 64-bit hash. Callers use it in place of the text, when they compare only a few texts at one time. */
static inline uint64_t text_hash(Text text)
{
    TextEnds ends = text_ends(text);
    uint64_t hash = hash_mix(hash_mix(text.length) ^ ends.head), word;
    for (size_t at = sizeof word; at + sizeof word < text.length; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        hash = hash_mix(hash ^ word);
    }
    return hash_mix(hash ^ ends.tail);
}
