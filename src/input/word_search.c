#include "input/word_search.h"

#include "base/once.h"
#include "input/pattern_syntax.h"
#include "input/text.h"
#include "input/word_blocks.h"

static bool starts_with_word(const WordSearch *search, Text text, unsigned bits)
{
    for (; bits; bits &= bits - 1)
        for (uint32_t words = search->words_of_bit[__builtin_ctz(bits)]; words; words &= words - 1)
            if (text_skip_word(&text, search->words[__builtin_ctz(words)]))
                return true;
    return false;
}

static bool ends_block_or_clock(Text text, size_t at)
{
    char before = at ? (char)(text.data[at - 1] | ' ') : ' ';
    text = text_after(text, at);
    return (before == 'b' || before == 'c') && text_skip_word(&text, "lock");
}

static bool has_word_at(const WordSearch *search, Text text, size_t at)
{
    if (search->skips_clocks && ends_block_or_clock(text, at))
        return false;
    text = text_after(text, at);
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

bool word_search_add(WordSearch *search, Text word)
{
    g_assert(word.length >= SHORTEST_SEARCH_WORD && word.data[0] >= '@' && word.data[2] >= '@');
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
    for (size_t at = 0; at < text.length; at++)
        if (has_word_at(search, text, at))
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
    return longest.length >= SHORTEST_SEARCH_WORD && word_search_add(search, longest);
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
        if (*at == ESCAPE_BYTE || has_word_at(search, text, place->at) ||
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

/* The widest that the processor has and the search allows, or NULL. */
static const BlockSearch *block_search(G_GNUC_UNUSED const WordSearch *search)
{
#ifdef __x86_64__
    if (search->registers == REGISTERS_ANY && __builtin_cpu_supports("avx512bw"))
        return &avx512_search;
    if (search->registers != REGISTERS_NONE && __builtin_cpu_supports("avx2"))
        return &avx2_search;
#endif
    return NULL;
}

static bool finds_by_blocks(const WordSearch *search, const BlockSearch *blocks, Text text)
{
    char padded[MOST_BLOCK_READS];
    for (size_t at = 0; at < text.length; at += blocks->places) {
        Text rest = text_after(text, at);
        const char *block =
            rest.length < blocks->reads ? memcpy(memset(padded, 0, sizeof padded), rest.data, rest.length) : rest.data;
        for (uint64_t places = blocks->word_places(search, block); places; places &= places - 1)
            if ((size_t)__builtin_ctzll(places) < rest.length &&
                has_word_at(search, text, at + __builtin_ctzll(places)))
                return true;
    }
    return false;
}

/* Goes up to the first place that search_bytes must judge, or nearly to the text's end. */
static void search_blocks(const WordSearch *search, const BlockSearch *blocks, Text text, SearchPlace *place)
{
    for (uint64_t stops = 0; !stops;) {
        BlockMarks marks = blocks->next_marked(search, text, &place->at, &place->lines);
        stops = marks.odd | marks.words;
        if (!stops)
            break;
        while (stops && !(marks.odd & stops & -stops) && !has_word_at(search, text, place->at + __builtin_ctzll(stops)))
            stops &= stops - 1;
        for (uint64_t ends = marks.line_ends & ((stops & -stops) - 1); ends; ends &= ends - 1)
            place->lines++;
        place->at += stops ? (size_t)__builtin_ctzll(stops) : blocks->places;
    }
    const char *end = memrchr(text.data, '\n', place->at);
    place->line = end ? end + 1 - text.data : 0;
}

bool word_search_finds(const WordSearch *search, Text text)
{
    const BlockSearch *blocks = block_search(search);
    return blocks ? finds_by_blocks(search, blocks, text) : finds_by_bytes(search, text);
}

size_t word_search_skip(const WordSearch *search, Text text, uint32_t *lines)
{
    if (!text.length || starts_oddly(search, *text.data))
        return 0;
    SearchPlace place = {0};
    const BlockSearch *blocks = block_search(search);
    if (blocks)
        search_blocks(search, blocks, text, &place);
    search_bytes(search, text, &place);
    *lines += place.lines;
    return place.line;
}
