#include "input/word_search.h"

#include "base/once.h"
#include "input/pattern_syntax.h"
#include "input/text.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
    BLOCK_BYTES = 32,
    BLOCK_READS = BLOCK_BYTES + SHORTEST_SEARCH_WORD - 1,
    FETCHED_AHEAD = 2048, /* bytes. The processor does not fetch past the end of a page by itself */
    ESCAPE = 0x1b,
};

static bool starts_with_word(const WordSearch *search, Text text, unsigned bits)
{
    for (; bits; bits &= bits - 1)
        for (uint32_t words = search->words_of_bit[__builtin_ctz(bits)]; words; words &= words - 1)
            if (text_skip_word(&text, search->words[__builtin_ctz(words)]))
                return true;
    return false;
}

static bool has_word_at(const WordSearch *search, Text text)
{
    unsigned bits = text.length >= SHORTEST_SEARCH_WORD ? UINT8_MAX : 0;
    for (unsigned i = 0; i < SHORTEST_SEARCH_WORD && bits; i++)
        bits &= search->tables[i][text.data[i] & 15];
    return starts_with_word(search, text, bits);
}

/* How many more starts of words the tables would allow, if the word had this bit. Words that share a bit also allow
 * each mixture of their letters: "lock" with "leader" allows "load". */
static unsigned starts_added(const WordSearch *search, Text word, unsigned bit)
{
    unsigned before = 1, after = 1;
    for (unsigned i = 0; i < SHORTEST_SEARCH_WORD; i++) {
        unsigned letters = 0;
        for (unsigned half = 0; half < 16; half++)
            letters += search->tables[i][half] >> bit & 1;
        before *= letters;
        after *= letters + !(search->tables[i][word.data[i] & 15] >> bit & 1);
    }
    return after - before;
}

static unsigned best_bit(const WordSearch *search, Text word)
{
    unsigned best = 0;
    for (unsigned bit = 1; bit < CHAR_BIT; bit++)
        best = starts_added(search, word, bit) < starts_added(search, word, best) ? bit : best;
    return best;
}

static bool add_word(WordSearch *search, Text word)
{
    g_assert(word.length >= SHORTEST_SEARCH_WORD);
    if (search->count == MOST_SEARCH_WORDS)
        return false;
    for (size_t i = 0; i < MIN(word.length, LONGEST_SEARCH_WORD); i++)
        search->words[search->count][i] = g_ascii_tolower(word.data[i]);
    unsigned bit = best_bit(search, word);
    for (unsigned i = 0; i < SHORTEST_SEARCH_WORD; i++)
        search->tables[i][word.data[i] & 15] |= 1 << bit;
    search->words_of_bit[bit] |= 1U << search->count++;
    return true;
}

static WordSearch *search_new(const char *pattern)
{
    WordSearch *search = g_new0(WordSearch, 1);
    if (!word_search_add_pattern(search, pattern))
        g_assert_not_reached();
    return search;
}

const WordSearch *word_search_once(WordSearch **cache, const char *words)
{
    ONCE(*cache, search_new(words));
    return *cache;
}

static bool finds_by_bytes(const WordSearch *search, Text text)
{
    for (; text.length; text = text_after(text, 1))
        if (has_word_at(search, text))
            return true;
    return false;
}

/* A word that is known already costs nothing. Otherwise the longest is likely to be the rarest. */
static bool add_one_of(WordSearch *search, const GPtrArray *words)
{
    Text longest = {0};
    for (unsigned i = 0; i < words->len; i++) {
        Text word = text_of(g_ptr_array_index(words, i));
        if (finds_by_bytes(search, word))
            return true;
        longest = word.length > longest.length ? word : longest;
    }
    return longest.length >= SHORTEST_SEARCH_WORD && add_word(search, longest);
}

/* Each alternative needs a word of its own, or else a group that needs one. */
bool word_search_add_pattern(WordSearch *search, const char *pattern)
{
    g_autoptr(GPtrArray) alternatives = syntax_alternatives(pattern);
    for (unsigned i = 0; alternatives && i < alternatives->len; i++) {
        g_auto(RequiredParts) parts = syntax_required_parts(g_ptr_array_index(alternatives, i));
        bool added = add_one_of(search, parts.words);
        for (unsigned group = 0; group < parts.groups->len && !added; group++) {
            WordSearch tried = *search;
            added = word_search_add_pattern(&tried, g_ptr_array_index(parts.groups, group));
            *search = added ? tried : *search;
        }
        if (!added)
            return false;
    }
    return alternatives;
}

static bool starts_oddly(const WordSearch *search, unsigned char first)
{
    return search->json ? first != '{' : first <= ' ';
}

/* How far a search has come. */
typedef struct SearchPlace {
    size_t at;
    size_t line; /* where the line that holds `at` starts */
    uint32_t lines;
} SearchPlace;

static void search_bytes(const WordSearch *search, Text text, SearchPlace *place)
{
    for (; place->at < text.length; place->at++) {
        const char *at = text.data + place->at;
        if (*at == ESCAPE || has_word_at(search, text_after(text, place->at)) ||
            (place->at == place->line && starts_oddly(search, *at)))
            return;
        if (*at != '\n')
            continue;
        if (search->json && at[at[-1] == '\r' ? -2 : -1] != '}')
            return;
        place->line = place->at + 1;
        place->lines++;
    }
}

#ifdef __x86_64__
#define WITH_AVX2 __attribute__((target("avx2,bmi,popcnt")))

WITH_AVX2 static inline __m256i block_at(const char *bytes)
{
    return _mm256_loadu_si256((const __m256i *)bytes);
}

WITH_AVX2 static inline __m256i equal_to(__m256i bytes, char byte)
{
    return _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte));
}

/* For each place in the block, the bits of the words that may start there. */
WITH_AVX2 static inline __m256i word_bits(const WordSearch *search, const char *block)
{
    __m256i bits = _mm256_set1_epi8(-1);
#pragma GCC unroll 4
    for (unsigned i = 0; i < SHORTEST_SEARCH_WORD; i++) {
        /* A negative index gives no bits. So digits, which share their low halves with letters, start no word. */
        __m256i index = i % 2 ? block_at(block + i) : _mm256_sub_epi8(block_at(block + i), _mm256_set1_epi8('@'));
        bits &= _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)search->tables[i])),
                                    index);
    }
    return bits;
}

WITH_AVX2 static inline uint32_t places_not_zero(__m256i bytes)
{
    return ~(uint32_t)_mm256_movemask_epi8(equal_to(bytes, 0));
}

/* The last block overlaps the one before it. */
WITH_AVX2 static bool finds_by_blocks(const WordSearch *search, Text text)
{
    char padded[BLOCK_READS] = "";
    if (text.length < BLOCK_READS)
        text = (Text){memcpy(padded, text.data, text.length), BLOCK_READS};
    size_t last = text.length - BLOCK_READS;
    for (size_t next = 0; next < last + BLOCK_BYTES; next += BLOCK_BYTES) {
        size_t at = MIN(next, last);
        for (uint32_t places = places_not_zero(word_bits(search, text.data + at)); places; places &= places - 1)
            if (has_word_at(search, text_after(text, at + __builtin_ctz(places))))
                return true;
    }
    return false;
}

/* The places in a block, other than those of words, at which search_bytes would stop now or at the next byte. */
WITH_AVX2 static inline __m256i odd_places(bool json, __m256i bytes, __m256i next, __m256i ends)
{
    __m256i odd = equal_to(bytes, ESCAPE);
    if (!json)
        return odd | (ends & _mm256_cmpeq_epi8(_mm256_min_epu8(next, _mm256_set1_epi8(' ')), next));
    return odd | (ends & ~equal_to(next, '{')) |
           (((equal_to(next, '\n') & ~equal_to(bytes, '\r')) | equal_to(next, '\r')) & ~equal_to(bytes, '}'));
}

/* What the search saw in one block: a bit for each place. */
typedef struct BlockMarks {
    uint32_t line_ends, odd, words;
} BlockMarks;

/* Moves on to the first block that has an odd place or may have a word. This loop calls nothing, so that its tables
 * stay in registers. */
WITH_AVX2 __attribute__((always_inline)) static inline BlockMarks next_marked_block(const WordSearch *search, bool json,
                                                                                    Text text, SearchPlace *place)
{
    size_t at = place->at, end = text.length - BLOCK_READS;
    uint32_t lines = place->lines;
    BlockMarks marks = {0};
    for (; at <= end; at += BLOCK_BYTES) {
        __builtin_prefetch(text.data + at + FETCHED_AHEAD);
        __m256i bytes = block_at(text.data + at), ends = equal_to(bytes, '\n');
        __m256i odd = odd_places(json, bytes, block_at(text.data + at + 1), ends),
                words = word_bits(search, text.data + at);
        if (G_UNLIKELY(!_mm256_testz_si256(odd | words, odd | words))) {
            marks = (BlockMarks){_mm256_movemask_epi8(ends), _mm256_movemask_epi8(odd), places_not_zero(words)};
            break;
        }
        lines += __builtin_popcount(_mm256_movemask_epi8(ends));
    }
    *place = (SearchPlace){at, .lines = lines};
    return marks;
}

WITH_AVX2 G_GNUC_NO_INLINE static BlockMarks find_marks(const WordSearch *search, Text text, SearchPlace *place)
{
    return search->json ? next_marked_block(search, true, text, place) : next_marked_block(search, false, text, place);
}

/* Goes up to the first place that search_bytes must judge, or nearly to the text's end. */
WITH_AVX2 static void search_blocks(const WordSearch *search, Text text, SearchPlace *place)
{
    for (uint32_t stops = 0; !stops;) {
        BlockMarks marks = find_marks(search, text, place);
        stops = marks.odd | marks.words;
        if (!stops)
            break;
        while (stops && !(marks.odd & stops & -stops) &&
               !has_word_at(search, text_after(text, place->at + __builtin_ctz(stops))))
            stops &= stops - 1;
        place->lines += __builtin_popcount(marks.line_ends & ((stops & -stops) - 1));
        place->at += stops ? __builtin_ctz(stops) : BLOCK_BYTES;
    }
    const char *end = memrchr(text.data, '\n', place->at);
    place->line = end ? end + 1 - text.data : 0;
}
#endif

bool word_search_finds(const WordSearch *search, Text text)
{
#ifdef __x86_64__
    if (text.length && __builtin_cpu_supports("avx2"))
        return finds_by_blocks(search, text);
#endif
    return finds_by_bytes(search, text);
}

size_t word_search_skip(const WordSearch *search, Text text, uint32_t *lines)
{
    if (!text.length || starts_oddly(search, *text.data))
        return 0;
    SearchPlace place = {0};
#ifdef __x86_64__
    if (text.length >= BLOCK_READS && __builtin_cpu_supports("avx2"))
        search_blocks(search, text, &place);
#endif
    search_bytes(search, text, &place);
    *lines += place.lines;
    return place.line;
}
