#include "ingest/parse_cache.h"

#include "base/lanes.h"
#include "input/text_parse.h"

enum {
    LONGEST_TEXT = 1024,
    /* Every text takes at least this many lanes. A loop that ended with each line's length would be mispredicted. */
    FEWEST_LANES = 6,
    /* A cache that is full drops all its parses. The first time, it grows from some hundreds to some thousands. */
    SMALL_SLOT_BITS = 10,
    LARGE_SLOT_BITS = 15,
    LANES_A_SLOT = 4,
    TRIES = 8,          /* neighbouring slots that a cached parse may be in */
    SKIPS_A_PARSE = 20, /* texts that skip a large cache, for each one that filled it with few hits */
    SHORTEST_HEX_WORD = 4,
    RECENT_BITS = 8,
    PARSES_ON_TRIAL = 512, /* the first in a cache, which may show that masking those words pays */
    /* Masking shifts all bytes so that those above ANY_DIGIT stay unused. */
    ANY_DIGIT = UINT8_MAX - 9,
    ANY_HEX = UINT8_MAX,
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

typedef struct MaskedText {
    Lanes digits[LONGEST_TEXT / sizeof(Lanes)]; /* with ANY_DIGIT for each digit */
    Lanes hex[LONGEST_TEXT / sizeof(Lanes)];    /* with ANY_HEX for each of 0-9 and a-f; only if that is asked for */
} MaskedText;

struct ParseCache {
    unsigned slot_bits;
    uint32_t *slots; /* a cached parse's place in the store, or 0 */
    Lanes *store;
    size_t used, added, hits, skips_left;
    bool may_mask_hex, masks_hex;      /* that costs time, so it starts only once it would have given a hit */
    uint64_t recent[1 << RECENT_BITS]; /* until then, hashes of texts as it would have masked them */
    MaskedText current;
};

static inline size_t lanes_for(size_t bytes)
{
    return (bytes + sizeof(Lanes) - 1) / sizeof(Lanes);
}

static inline size_t masked_lanes(size_t length)
{
    return MAX(lanes_for(length), FEWEST_LANES);
}

static ParseCache *start_empty(ParseCache *table, unsigned slot_bits)
{
    g_free(table->slots);
    g_free(table->store);
    table->slot_bits = slot_bits;
    table->slots = g_new0(uint32_t, (1U << slot_bits) + TRIES);
    table->store = g_new(Lanes, LANES_A_SLOT << slot_bits);
    table->used = 1;
    table->added = table->hits = 0;
    return table;
}

void parse_cache_free(ParseCache *cache)
{
    g_free(cache->slots);
    g_free(cache->store);
    g_free(cache);
}

/* The last lanes overlap those before them. */
static inline Lanes lane_of(Text text, size_t lane)
{
    return lanes_at(text.data + MIN(lane * sizeof(Lanes), text.length - sizeof(Lanes)));
}

static inline Halves mask_lane(Text text, size_t lane, bool hex, MaskedText *masked, Halves hash)
{
    Lanes bytes = lane_of(text, lane);
    /* The addition makes the digits the ten highest bytes. */
    Lanes result = masked->digits[lane] = lanes_at_most(bytes + (UINT8_MAX - '9'), ANY_DIGIT);
    if (hex)
        result = masked->hex[lane] = result | (Lanes)(result == ANY_DIGIT) | (Lanes)(bytes - 'a' <= 'f' - 'a');
    return hash + hash + (Halves)result;
}

/* Returns the hash of the masked text. */
__attribute__((always_inline)) static inline uint64_t mask_text(Text text, bool hex, MaskedText *masked)
{
    Halves hash = {0};
#pragma GCC unroll 6
    for (size_t lane = 0; lane < FEWEST_LANES; lane++)
        hash = mask_lane(text, lane, hex, masked, hash);
    for (size_t lane = FEWEST_LANES; lane * sizeof(Lanes) < text.length; lane++)
        hash = mask_lane(text, lane, hex, masked, hash);
    return hash_mix(hash[0] + 3 * hash[1]);
}

uint64_t hash_without_hex(Text text)
{
    MaskedText masked;
    return text.length < sizeof(Lanes) ? 0
                                       : mask_text((Text){text.data, MIN(text.length, LONGEST_TEXT)}, true, &masked);
}

static inline Lanes differences_in(const CachedParse *cached, const MaskedText *masked, size_t lane, bool hex)
{
    Lanes differences = cached->masked[lane] ^ masked->digits[lane];
    return hex ? differences & ~(Lanes)(cached->masked[lane] == masked->hex[lane]) : differences;
}

__attribute__((always_inline)) static inline bool matches(const CachedParse *cached, const MaskedText *masked,
                                                          size_t length, bool hex)
{
    if (cached->length != length)
        return false;
    Lanes differences = {0};
#pragma GCC unroll 6
    for (size_t lane = 0; lane < FEWEST_LANES; lane++)
        differences |= differences_in(cached, masked, lane, hex);
    for (size_t lane = FEWEST_LANES; lane * sizeof(Lanes) < length; lane++)
        differences |= differences_in(cached, masked, lane, hex);
    return !lanes_any(differences);
}

/* A value that is only a part of a word may be a count, or the letter for a kind of event. */
static bool cuts_a_value(const CachedParse *cached, const ValueSpan *spans, size_t from, size_t to)
{
    for (const ValueSpan *span = spans; span < spans + cached->span_count; span++) {
        size_t start = span->place.start, end = start + span->place.length;
        if ((start > from && start < to) || (end > from && end < to))
            return true;
    }
    return false;
}

/* Marks the words of a token such as a UUID. False unless one of them has both a digit and a letter. */
static bool mark_hex_words(Text token, char *marks)
{
    bool any = false;
    while (token.length) {
        Text word = text_take_until(&token, "-");
        size_t digits = 0, letters = 0;
        for (size_t i = 0; i < word.length; i++) {
            digits += g_ascii_isdigit(word.data[i]);
            letters += word.data[i] >= 'a' && word.data[i] <= 'f';
        }
        bool is_hex = digits + letters == word.length && word.length >= SHORTEST_HEX_WORD;
        memset(marks, is_hex ? ANY_HEX : 0, word.length);
        marks += word.length + 1;
        any |= is_hex && digits && letters;
    }
    return any;
}

/* Writes the masked text with ANY_HEX in its hexadecimal words. Returns a hash of that, or 0 if it has none. */
static uint64_t mask_hex_words(const CachedParse *cached, const ValueSpan *spans, Text text, Lanes *masked)
{
    char marks[LONGEST_TEXT + 1];
    memset(marks, 0, text.length);
    bool any = false;
    for (size_t from = 0, to = 0; from < text.length; from = ++to) {
        while (to < text.length && (g_ascii_isalnum(text.data[to]) || text.data[to] == '-'))
            to++;
        if (to - from < SHORTEST_HEX_WORD || cuts_a_value(cached, spans, from, to))
            continue;
        if (mark_hex_words((Text){text.data + from, to - from}, marks + from))
            any = true;
        else
            memset(marks + from, 0, to - from);
    }
    if (!any)
        return 0;
    for (size_t lane = 0; lane < masked_lanes(text.length); lane++)
        masked[lane] |= lane_of((Text){marks, text.length}, lane);
    return text_hash((Text){(const char *)masked, masked_lanes(text.length) * sizeof(Lanes)});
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

/* Caches the parse, unless a value was unescaped: such a value lies outside the text, so it has no span. */
static void add_parse(ParseCache *table, uint32_t *slot, Text text, const Fields *found, uint32_t answer)
{
    size_t masked = masked_lanes(text.length);
    size_t size = lanes_for(sizeof(CachedParse) + slots_count(found->present) * sizeof(ValueSpan)) + masked;
    if (table->used + size > (size_t)LANES_A_SLOT << table->slot_bits) {
        bool in_vain = table->slot_bits == LARGE_SLOT_BITS && table->hits < table->added;
        table->skips_left = in_vain ? SKIPS_A_PARSE * table->added : 0;
        start_empty(table, LARGE_SLOT_BITS);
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
    Lanes *own = table->current.digits;
    if (table->masks_hex)
        mask_hex_words(cached, spans, text, own);
    memcpy(cached->masked, own, masked * sizeof(Lanes));
    if (table->may_mask_hex && !table->masks_hex && table->added < PARSES_ON_TRIAL &&
        was_recent(table, mask_hex_words(cached, spans, text, own))) {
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
        if (G_LIKELY(matches(cached, &table->current, text.length, hex)))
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

bool parse_cache_keep_event(ParseCache *cache, Text text, CachedEvent event)
{
    uint32_t *slot;
    CachedParse *cached = find_parse(cache, text, &slot);
    if (!cached)
        return false;
    cached->event = event;
    cached->has_event = true;
    return true;
}

inline const CachedEvent *parse_cache_find_event(ParseCache *cache, Text text)
{
    uint32_t *slot;
    const CachedParse *cached = find_parse(cache, text, &slot);
    if (G_UNLIKELY(!cached || !cached->has_event))
        return NULL;
    cache->hits++;
    return &cached->event;
}
