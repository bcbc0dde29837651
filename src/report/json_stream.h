/* JSON for millions of events, written straight to a stream, where a tree of json-c objects would cost too much. json-c
 * still spells every string. One thread at a time may use the stream. */
#pragma once

#include <stdio.h>

#include "base/names.h"

/* Text that is JSON already. */
static inline void put(FILE *stream, const char *json)
{
    fwrite_unlocked(json, 1, strlen(json), stream);
}

/* Each writes `before`, such as ",\"line\":", and then the value. */
void put_number(FILE *stream, const char *before, int64_t number);
/* The number divided by ten to the power of `decimals`, which is at most 9. */
void put_decimal(FILE *stream, const char *before, int64_t number, unsigned decimals);
void put_string(FILE *stream, const char *before, const char *text);
/* For text that is known to need no escapes. */
void put_word(FILE *stream, const char *before, const char *word);

/* The text as a JSON string. The caller frees it. */
char *json_quote(const char *text);
/* Every name as a JSON string, by id. */
GStrv json_quote_names(const Names *names);
