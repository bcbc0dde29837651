/* Takes a line apart from its front. */
#pragma once

#include "input/text.h"

/* Drops the prefix, if the text starts with it. */
static inline bool text_skip(Text *text, const char *prefix)
{
    if (!text_starts_with(*text, prefix))
        return false;
    *text = text_after(*text, strlen(prefix));
    return true;
}

/* What comes before the separator, or all of the text if there is none. The text keeps what comes after. */
static inline Text text_take_until(Text *text, const char *separator)
{
    size_t length = strlen(separator);
    const char *found = !text->length ? NULL
                        : length == 1 ? memchr(text->data, *separator, text->length)
                                      : memmem(text->data, text->length, separator, length);
    Text taken = {text->data, found ? (size_t)(found - text->data) : text->length};
    *text = text_after(*text, taken.length + (found ? length : 0));
    return taken;
}

/* The digits that the text starts with, which it loses. */
static inline Text text_take_digits(Text *text)
{
    Text digits = {text->data, 0};
    while (digits.length < text->length && g_ascii_isdigit(text->data[digits.length]))
        digits.length++;
    *text = text_after(*text, digits.length);
    return digits;
}

/* Whether the text is this word, which is in lower case, in any case. */
static inline bool text_is_word(Text text, const char *word)
{
    size_t length = strlen(word);
    for (size_t i = 0; i < length && text.length == length; i++)
        if ((text.data[i] >= 'A' && text.data[i] <= 'Z' ? text.data[i] - 'A' + 'a' : text.data[i]) != word[i])
            return false;
    return text.length == length;
}
