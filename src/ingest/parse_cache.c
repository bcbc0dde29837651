#include "ingest/parse_cache.h"

#include "ingest/masked_text.h"
#include "input/text.h"

enum {
    /* A cache that is full drops all its parses. The first time, it grows from some hundreds to some thousands. */
    SMALL_SLOT_BITS = 10,
    LARGE_SLOT_BITS = 15,
    LANES_A_SLOT = 5,
    TRIES = 8,          /* neighbouring slots that a cached parse may be in */
    SKIPS_A_PARSE = 20, /* texts that skip a large cache, for each one that filled it with few hits */
    RECENT_BITS = 8,
    PARSES_ON_TRIAL = 512, /* the first in a cache, which may show that masking hashes pays */
};

typedef struct ValueSpan {
    uint32_t slot;
    ValuePlace place;
} ValueSpan;

/* In memory, its spans follow its masked text. */
typedef struct CachedParse {
    SlotSet present;
    uint32_t answer;
    uint32_t note; /* its place in the store, or 0 */
    uint16_t length;
    uint8_t span_count;
    Lanes masked[];
} CachedParse;

struct ParseCache {
    unsigned slot_bits;
    uint32_t *slots; /* a cached parse's place in the store, or 0 */
    Lanes *store;
    size_t notes_from; /* those before this place in the store are dropped */
    size_t used, added, hits, skips_left;
    bool may_mask_hex, masks_hex;      /* that costs time, so it starts only once it would have given a hit */
    uint64_t recent[1 << RECENT_BITS]; /* until then, hashes of texts as it would have masked them */
    MaskedText current;
};

static ParseCache *start_empty(ParseCache *table, unsigned slot_bits)
{
    g_free(table->slots);
    g_free(table->store);
    table->slot_bits = slot_bits;
    table->slots = g_new0(uint32_t, (1U << slot_bits) + TRIES);
    table->store = g_new(Lanes, LANES_A_SLOT << slot_bits);
    table->used = table->notes_from = 1;
    table->added = table->hits = 0;
    return table;
}

void parse_cache_free(ParseCache *cache)
{
    g_free(cache->slots);
    g_free(cache->store);
    g_free(cache);
}

/* Whether a recent text had this hash too. */
static bool was_recent(ParseCache *table, uint64_t hash)
{
    uint64_t *recent = &table->recent[hash >> (64 - RECENT_BITS)], before = *recent;
    *recent = hash;
    return hash && hash == before;
}

static inline uint32_t use_cached(const CachedParse *cached, Text text, Fields *fields)
{
    const ValueSpan *spans = (const ValueSpan *)&cached->masked[masked_lanes(text.length)];
    for (const ValueSpan *span = spans; span < spans + cached->span_count; span++)
        fields->values[span->slot] = (Text){text.data + span->place.start, span->place.length};
    fields->present |= cached->present;
    return cached->answer;
}

/* False if the store was full. It is then emptied. */
static bool find_room(ParseCache *table, size_t lanes)
{
    if (table->used + lanes <= (size_t)LANES_A_SLOT << table->slot_bits)
        return true;
    bool in_vain = table->slot_bits == LARGE_SLOT_BITS && table->hits < table->added;
    table->skips_left = in_vain ? SKIPS_A_PARSE * table->added : 0;
    start_empty(table, LARGE_SLOT_BITS);
    return false;
}

/* Caches the parse, unless a value was unescaped: such a value lies outside the text, so it has no span. */
static void add_parse(ParseCache *table, uint32_t *slot, Text text, const Fields *found, uint32_t answer)
{
    size_t masked = masked_lanes(text.length);
    size_t size = lanes_for(sizeof(CachedParse) + slots_count(found->present) * sizeof(ValueSpan)) + masked;
    if (!find_room(table, size))
        return;
    CachedParse *cached = (CachedParse *)&table->store[table->used];
    *cached = (CachedParse){found->present, answer, .length = text.length};
    ValueSpan *spans = (ValueSpan *)&cached->masked[masked];
    for (SlotSet left = found->present; left; left &= left - 1) {
        Text value = found->values[slots_first(left)];
        if (!text_encloses(text, value))
            return;
        spans[cached->span_count++] = (ValueSpan){slots_first(left), {value.data - text.data, value.length}};
    }
    Lanes *own = table->current.digits;
    if (table->masks_hex)
        mask_hex_words(text, own);
    memcpy(cached->masked, own, masked * sizeof(Lanes));
    if (table->may_mask_hex && !table->masks_hex && table->added < PARSES_ON_TRIAL &&
        was_recent(table, mask_hex_words(text, own))) {
        start_empty(table, table->slot_bits)->masks_hex = true;
        return;
    }
    *slot = table->used;
    table->used += size;
    table->added++;
}

/* Caches the result in `slot`, unless that is NULL. */
G_GNUC_NO_INLINE static uint32_t parse_afresh(ParseCache *table, uint32_t *slot, Text text, Fields *fields,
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

__attribute__((always_inline)) static inline CachedParse *find_masked(ParseCache *table, Text text, bool hex,
                                                                      uint32_t **slot)
{
    *slot = &table->slots[mask_text(text, hex, &table->current) >> (64 - table->slot_bits)];
    for (int tries = 1; **slot; ++*slot) {
        CachedParse *cached = (CachedParse *)&table->store[**slot];
        if (G_LIKELY(cached->length == text.length &&
                     masked_matches(cached->masked, &table->current, text.length, hex)))
            return cached;
        if (tries++ == TRIES)
            break;
    }
    return NULL;
}

/* The parse of a text like this one, or NULL. Then `slot` is where one may be added, or is NULL too. */
__attribute__((always_inline)) static inline CachedParse *find_parse(ParseCache *table, Text text, uint32_t **slot)
{
    *slot = NULL;
    if (text.length < sizeof(Lanes) || text.length > LONGEST_TEXT || table->skips_left)
        return NULL;
    return table->masks_hex ? find_masked(table, text, true, slot) : find_masked(table, text, false, slot);
}

inline uint32_t parse_with_cache(ParseCache **cache, Ignored ignored, Text text, Fields *fields, CacheableParser *parse,
                                 void *data)
{
    if (!ignored)
        return parse_afresh(NULL, NULL, text, fields, parse, data);
    if (G_UNLIKELY(!*cache)) {
        *cache = start_empty(g_new0(ParseCache, 1), SMALL_SLOT_BITS);
        (*cache)->may_mask_hex = ignored == IGNORES_HEX;
    }
    ParseCache *table = *cache;
    uint32_t *slot;
    const CachedParse *cached = find_parse(table, text, &slot);
    table->skips_left -= table->skips_left > 0;
    if (!cached)
        return parse_afresh(table, slot, text, fields, parse, data);
    table->hits++;
    return use_cached(cached, text, fields);
}

Ignored parse_cache_has(ParseCache *cache, Text text)
{
    uint32_t *slot;
    return !find_parse(cache, text, &slot) ? IGNORES_NOTHING : cache->may_mask_hex ? IGNORES_HEX : IGNORES_DIGITS;
}

bool parse_cache_masks_letters(ParseCache *cache, Text text, Text part)
{
    uint32_t *slot;
    const CachedParse *cached = cache->masks_hex ? find_parse(cache, text, &slot) : NULL;
    return cached && masked_has_hex(cached->masked, text, part);
}

bool parse_cache_keep_note(ParseCache *cache, Text text, const void *note, size_t size)
{
    uint32_t *slot;
    CachedParse *cached = find_parse(cache, text, &slot);
    if (!cached || !find_room(cache, lanes_for(size)))
        return false;
    cached->note = cache->used;
    memcpy(&cache->store[cache->used], note, size);
    cache->used += lanes_for(size);
    return true;
}

void parse_cache_drop_notes(ParseCache *cache)
{
    cache->notes_from = cache->used;
}

inline const void *parse_cache_find_note(ParseCache *cache, Text text)
{
    uint32_t *slot;
    const CachedParse *cached = find_parse(cache, text, &slot);
    if (G_UNLIKELY(!cached || cached->note < cache->notes_from))
        return NULL;
    cache->hits++;
    return &cache->store[cached->note];
}
