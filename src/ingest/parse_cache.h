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

/* What a parser cannot see. */
typedef enum Ignored {
    IGNORES_NOTHING,
    IGNORES_DIGITS, /* which digit stands in a place */
    IGNORES_HEX,    /* also which of 0-9 and a-f does, within a word that has only those */
} Ignored;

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

/* What ingest/like_events.h keeps with a parse. A field that the line lacks has a length of 0. */
typedef struct CachedEvent {
    uint8_t kind, message;
    ValuePlace process, lock, peer, time, clock, stamp;
} CachedEvent;

/* Keeps the event that was made of these fields with the text's parse. False if that cannot be done. */
bool parse_cache_keep_event(ParseCache *cache, Text text, const Fields *fields, CachedEvent event);
/* The event that was kept for a text like this one, or NULL. It lasts until the next text is parsed. */
const CachedEvent *parse_cache_find_event(ParseCache *cache, Text text);
