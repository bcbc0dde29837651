/* Small questions about borrowed text. */
#pragma once

#include "base/lanes.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The arguments of "%.*s". */
#define TEXT_ARGS(text) (int)(text).length, (text).data

static inline bool text_equals(Text a, Text b)
{
    return a.length == b.length && (!a.length || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool text_is(Text text, const char *string)
{
    return text_equals(text_of(string), text);
}

static inline bool text_starts_with(Text text, const char *prefix)
{
    return text.length >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

/* For text_locate: the text is not empty. */
const char *text_locate_part(Text text, Text part);

/* Where the literal first occurs, or NULL. */
__attribute__((always_inline)) static inline const char *text_locate(Text text, const char *literal)
{
    if (!text.length)
        return NULL;
    return strlen(literal) == 1 ? memchr(text.data, *literal, text.length) : text_locate_part(text, text_of(literal));
}

static inline bool text_contains(Text text, const char *part)
{
    return text_locate(text, part);
}

/* Whether `part` is a stretch of the text itself, and no copy. */
static inline bool text_encloses(Text text, Text part)
{
    return (uintptr_t)part.data - (uintptr_t)text.data < text.length;
}

static inline Text text_after(Text text, size_t count)
{
    return (Text){text.data + count, text.length - count};
}

/* Drops the prefix, which is in lower case, if the text starts with it in any case. */
static inline bool text_skip_word(Text *text, const char *prefix)
{
    size_t i = 0;
    for (; prefix[i]; i++)
        if (i == text->length ||
            (g_ascii_isupper(text->data[i]) ? text->data[i] - 'A' + 'a' : text->data[i]) != prefix[i])
            return false;
    *text = text_after(*text, i);
    return true;
}

static inline bool text_is_word(Text text, const char *word)
{
    return text_skip_word(&text, word) && !text.length;
}

/* `words` are in lower case, and end with NULL. */
static inline bool text_is_one_of(Text text, const char *const *words)
{
    while (*words && !text_is_word(text, *words))
        words++;
    return *words;
}

/* Without the spaces and control characters at its ends. */
static inline Text text_trim(Text text)
{
    if (G_LIKELY(!text.length ||
                 ((unsigned char)text.data[0] > ' ' && (unsigned char)text.data[text.length - 1] > ' ')))
        return text;
    while (text.length && (unsigned char)text.data[0] <= ' ')
        text = text_after(text, 1);
    while (text.length && (unsigned char)text.data[text.length - 1] <= ' ')
        text.length--;
    return text;
}

/* At most `length` bytes of UTF-8, cut between characters. */
static inline Text text_cut(Text text, size_t length)
{
    if (text.length <= length)
        return text;
    while (length && (text.data[length] & 0xc0) == 0x80)
        length--;
    return (Text){text.data, length};
}

static inline bool text_is_ascii(Text text)
{
    uint64_t bits = 0, words[4];
    for (; text.length >= sizeof words; text = text_after(text, sizeof words)) {
        memcpy(words, text.data, sizeof words);
        bits |= words[0] | words[1] | words[2] | words[3];
    }
    for (size_t i = 0; i < text.length; i++)
        bits |= (unsigned char)text.data[i];
    return !(bits & UINT64_C(0x8080808080808080));
}

/* A decimal integer with an optional sign, and nothing else. */
static inline bool text_to_integer(Text text, int64_t *value)
{
    bool negative = text.length && text.data[0] == '-';
    size_t i = negative || (text.length && text.data[0] == '+');
    if (i == text.length || text.length - i > 19)
        return false;
    uint64_t magnitude = 0;
    if (!i && text.length >= 4 && text.length <= 8) { /* two loads that overlap hold all the digits */
        uint32_t head, tail;
        memcpy(&head, text.data, sizeof head);
        memcpy(&tail, text.data + text.length - sizeof tail, sizeof tail);
        uint64_t word = (uint64_t)GUINT32_FROM_LE(tail) << 32 | (uint64_t)GUINT32_FROM_LE(head)
                                                                    << 8 * (8 - text.length);
        bool whole = word_to_number(word, text.length, &magnitude);
        *value = (int64_t)magnitude;
        return whole;
    }
    for (; i < text.length; i++) {
        unsigned digit = (unsigned char)text.data[i] - '0';
        if (digit > 9)
            return false;
        magnitude = magnitude * 10 + digit;
    }
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return magnitude <= (uint64_t)INT64_MAX + negative;
}

static inline bool same_but_for_digits(const char *a, const char *b, size_t length)
{
    while (length &&
           (a[length - 1] == b[length - 1] || (g_ascii_isdigit(a[length - 1]) && g_ascii_isdigit(b[length - 1]))))
        length--;
    return !length;
}

static inline bool text_has_digit(Text text)
{
    while (text.length && !g_ascii_isdigit(*text.data))
        text = text_after(text, 1);
    return text.length;
}
