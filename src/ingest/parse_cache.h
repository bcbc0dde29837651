/* Most lines of a log differ from an earlier one only in their digits. A parser that treats all digits alike finds its
 * values at the same places in both. So this cache keeps those places, and the next such line is not parsed:
 *
 *     10:04:17.250 P3 sent reply to P7      the line
 *     00:00:00.000 P0 sent reply to P0      the line with its digits masked, which is the cache's key
 *     [   time   ] []      [   ]    []      the spans of its values, which the cache keeps
 *
 * The letters of hashes are masked too, if the parser cannot see those either (ingest/masked_text.h).
 *
 * Any line may miss the cache, and then goes to the parser. */
#pragma once

#include "ingest/fields.h"
#include "input/pattern_syntax.h"

/* Serves one parser. Start with a NULL pointer, which parse_with_cache fills on first use. */
typedef struct ParseCache ParseCache;

void parse_cache_free(ParseCache *cache);

/* Parses `text` into `found`, which starts empty. Returns a number of its own choice, or NONE if the text failed in a
 * way that must be reported each time. Both must depend on the text alone, and not on what the parser ignores. */
typedef uint32_t CacheableParser(void *data, Text text, Fields *found);

/* Sets the values that `parse` finds in the text in `fields`, and returns its number. With IGNORES_NOTHING, the
 * text is parsed; otherwise `ignored` must be the same in every call. */
uint32_t parse_with_cache(ParseCache **cache, Ignored ignored, Text text, Fields *fields, CacheableParser *parse,
                          void *data);

typedef struct ValuePlace {
    uint16_t start, length;
} ValuePlace;

/* What the parser ignores, if the cache has a parse of a text like this one; else IGNORES_NOTHING. Each value of such a
 * parse lies in the text. */
Ignored parse_cache_has(ParseCache *cache, Text text);
/* Whether a text may differ from this one in the letters of this part, and still be taken for like it. */
bool parse_cache_masks_letters(ParseCache *cache, Text text, Text part);

/* Keeps a copy of some bytes with the text's parse. False if that cannot be done. */
bool parse_cache_keep_note(ParseCache *cache, Text text, const void *note, size_t size);
void parse_cache_drop_notes(ParseCache *cache);
/* The note that was kept for a text like this one, or NULL. It lasts until the next text is parsed. */
const void *parse_cache_find_note(ParseCache *cache, Text text);
