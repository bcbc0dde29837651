#include "ingest/parse_cache.h"

#include "base/lanes.h"
#include "input/text.h"

enum {
    LONGEST_TEXT = 1024,
    /* Every text takes at least this many lanes. A loop that ended with each line's length would be mispredicted. */
    FEWEST_LANES = 6,
    SLOT_BITS = 11,
    TRIES = 4,             /* neighbouring slots that a cached parse may be in */
    STORE_LANES = 9000,    /* room for some hundreds of parses; when it is full, all are dropped */
    TEXTS_TO_SKIP = 20000, /* texts that skip the cache after it filled up with few hits */
};

typedef struct ValueSpan {
    uint32_t slot;
    ValuePlace place;
} ValueSpan;

/* In memory, its spans follow its masked text. */
typedef struct CachedParse {
    SlotSet present;
    uint32_t answer;
    uint16_t length;
    uint8_t span_count;
    bool has_event;
    CachedEvent event;
    Lanes masked[];
} CachedParse;

struct ParseCache {
    uint16_t slots[(1 << SLOT_BITS) + TRIES]; /* a cached parse's place in the store, or 0 */
    size_t used, added, hits, skips_left;
    Lanes masked[LONGEST_TEXT / sizeof(Lanes)]; /* of the current text */
    Lanes store[STORE_LANES];
};

static inline size_t lanes_for(size_t bytes)
{
    return (bytes + sizeof(Lanes) - 1) / sizeof(Lanes);
}

static inline size_t masked_lanes(size_t length)
{
    return MAX(lanes_for(length), FEWEST_LANES);
}

static ParseCache *forget_all(ParseCache *table)
{
    memset(table->slots, 0, sizeof table->slots);
    table->used = 1;
    table->added = table->hits = 0;
    return table;
}

static inline Halves mask_lane(Text text, size_t lane, Lanes *masked, Halves hash)
{
    Lanes bytes = lanes_at(text.data + MIN(lane * sizeof(Lanes), text.length - sizeof(Lanes)));
    /* The addition makes the digits the ten highest bytes. */
    masked[lane] = lanes_at_most(bytes + (UINT8_MAX - '9'), UINT8_MAX - 9);
    return hash + hash + (Halves)masked[lane];
}

/* Writes the text with all its digits alike, and returns its hash. The last lanes overlap those before them. */
__attribute__((always_inline)) static inline uint64_t mask_digits(Text text, Lanes *masked)
{
    Halves hash = {0};
#pragma GCC unroll 6
    for (size_t lane = 0; lane < FEWEST_LANES; lane++)
        hash = mask_lane(text, lane, masked, hash);
    for (size_t lane = FEWEST_LANES; lane * sizeof(Lanes) < text.length; lane++)
        hash = mask_lane(text, lane, masked, hash);
    return hash_mix(hash[0] + 3 * hash[1]);
}

uint64_t hash_without_digits(Text text)
{
    Lanes masked[LONGEST_TEXT / sizeof(Lanes)];
    return text.length < sizeof(Lanes) ? 0 : mask_digits((Text){text.data, MIN(text.length, LONGEST_TEXT)}, masked);
}

static inline bool matches(const CachedParse *cached, const Lanes *masked, size_t length)
{
    if (cached->length != length)
        return false;
    Lanes differences = {0};
#pragma GCC unroll 6
    for (size_t lane = 0; lane < FEWEST_LANES; lane++)
        differences |= cached->masked[lane] ^ masked[lane];
    for (size_t lane = FEWEST_LANES; lane * sizeof(Lanes) < length; lane++)
        differences |= cached->masked[lane] ^ masked[lane];
    return !lanes_any(differences);
}

static inline uint32_t use_cached(const CachedParse *cached, Text text, Fields *fields)
{
    const ValueSpan *spans = (const ValueSpan *)&cached->masked[masked_lanes(text.length)];
    for (const ValueSpan *span = spans; span < spans + cached->span_count; span++)
        fields->values[span->slot] = (Text){text.data + span->place.start, span->place.length};
    fields->present |= cached->present;
    return cached->answer;
}

/* Caches the parse, unless a value was unescaped: such a value lies outside the text, so it has no span. */
static void add_parse(ParseCache *table, uint16_t *slot, Text text, const Fields *found, uint32_t answer)
{
    size_t masked = masked_lanes(text.length);
    size_t size = lanes_for(sizeof(CachedParse) + slots_count(found->present) * sizeof(ValueSpan)) + masked;
    if (table->used + size > STORE_LANES) {
        table->skips_left = table->hits < table->added / 4 ? TEXTS_TO_SKIP : 0;
        forget_all(table);
        return;
    }
    CachedParse *cached = (CachedParse *)&table->store[table->used];
    *cached = (CachedParse){found->present, answer, text.length};
    ValueSpan *spans = (ValueSpan *)&cached->masked[masked];
    for (SlotSet left = found->present; left; left &= left - 1) {
        Text value = found->values[slots_first(left)];
        if (!text_encloses(text, value))
            return;
        spans[cached->span_count++] = (ValueSpan){slots_first(left), {value.data - text.data, value.length}};
    }
    memcpy(cached->masked, table->masked, masked * sizeof(Lanes));
    *slot = table->used;
    table->used += size;
    table->added++;
}

/* Caches the result in `slot`, unless that is NULL. */
G_GNUC_NO_INLINE static uint32_t parse_afresh(ParseCache *table, uint16_t *slot, Text text, Fields *fields,
                                              CacheableParser *parse, void *data)
{
    Fields found;
    found.present = 0;
    uint32_t answer = parse(data, text, &found);
    if (slot && answer != NONE)
        add_parse(table, slot, text, &found, answer);
    fields_overlay(fields, &found);
    return answer;
}

/* The parse of a text like this one, or NULL. Then `slot` is where one may be added, or is NULL too. */
__attribute__((always_inline)) static inline CachedParse *find_parse(ParseCache *table, Text text, uint16_t **slot)
{
    *slot = NULL;
    if (text.length < sizeof(Lanes) || text.length > LONGEST_TEXT || !parse_cache_is_in_use(table))
        return NULL;
    *slot = &table->slots[mask_digits(text, table->masked) >> (64 - SLOT_BITS)];
    for (int tries = 1; **slot; ++*slot) {
        CachedParse *cached = (CachedParse *)&table->store[**slot];
        if (G_LIKELY(matches(cached, table->masked, text.length)))
            return cached;
        if (tries++ == TRIES)
            break;
    }
    return NULL;
}

inline uint32_t parse_with_cache(ParseCache **cache, Text text, Fields *fields, CacheableParser *parse, void *data)
{
    if (!cache)
        return parse_afresh(NULL, NULL, text, fields, parse, data);
    if (G_UNLIKELY(!*cache)) {
        *cache = forget_all(g_new(ParseCache, 1));
        (*cache)->skips_left = 0;
    }
    ParseCache *table = *cache;
    uint16_t *slot;
    const CachedParse *cached = find_parse(table, text, &slot);
    table->skips_left -= table->skips_left > 0;
    if (!cached)
        return parse_afresh(table, slot, text, fields, parse, data);
    table->hits++;
    return use_cached(cached, text, fields);
}

bool parse_cache_is_in_use(const ParseCache *cache)
{
    return !cache->skips_left;
}

void parse_cache_keep_event(ParseCache *cache, Text text, CachedEvent event)
{
    uint16_t *slot;
    CachedParse *cached = find_parse(cache, text, &slot);
    if (!cached)
        return;
    cached->event = event;
    cached->has_event = true;
}

inline const CachedEvent *parse_cache_find_event(ParseCache *cache, Text text)
{
    uint16_t *slot;
    const CachedParse *cached = find_parse(cache, text, &slot);
    if (G_UNLIKELY(!cached || !cached->has_event))
        return NULL;
    cache->hits++;
    return &cached->event;
}
