#include "ingest/first_match.h"

#include "input/limits.h"

enum {
    BLOCK_PATTERNS = 16,
    BLOCK_BYTES = 4096
};

/* Consecutive patterns, joined. Each alternative ends in an empty group, so the highest group that a match set tells
 * which one matched. */
typedef struct Block {
    unsigned first, count;
    unsigned groups_before[BLOCK_PATTERNS + 1];
    Pattern *whole;                   /* NULL if it is one pattern, which is then used as it is */
    Pattern *earlier[BLOCK_PATTERNS]; /* those before each one; made when first needed */
    unsigned first_unanchored;        /* no pattern before it can match right of the start */
} Block;

struct FirstMatch {
    const GPtrArray *patterns;
    GArray *blocks;
};

/* Whether the pattern means the same within an alternation: it has no reference to a group by number, no verb, and
 * nothing that would swallow the closing parenthesis or move the match's start. */
static bool can_join(const Pattern *pattern)
{
    static Pattern *unfit;
    g_auto(Match) match = {0};
    pattern_once(&unfit, "\\(\\*|\\\\[KGQgk]|\\(\\?(?:[-+]?\\d|[R&(]|P[>=]|[a-zA-Z^]*x)");
    return pattern_info(pattern, PCRE2_INFO_BACKREFMAX) == 0 &&
           pattern_find(unfit, text_of(pattern_text(pattern)), 0, false, &match) == FOUND_NOTHING;
}

static Pattern *join(const FirstMatch *set, const Block *block, unsigned count)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(text, "%s(?:%s)()", i ? "|" : "", pattern_text(set->patterns->pdata[block->first + i]));
    return pattern_new(text->str, NULL, NULL);
}

/* PCRE2 also calls a pattern anchored if it starts with a dot-all .*; such a one has matched at the start or nowhere.
 */
static bool is_anchored(const Pattern *pattern)
{
    return pattern_info(pattern, PCRE2_INFO_ALLOPTIONS) & PCRE2_ANCHORED;
}

static Block block_from(const FirstMatch *set, unsigned first)
{
    Block block = {first};
    for (size_t bytes = 0; first + block.count < set->patterns->len && block.count < BLOCK_PATTERNS; block.count++) {
        const Pattern *pattern = g_ptr_array_index(set->patterns, first + block.count);
        unsigned groups = block.groups_before[block.count] + pattern_info(pattern, PCRE2_INFO_CAPTURECOUNT) + 1;
        bytes += strlen(pattern_text(pattern));
        if (groups > LIMIT_PATTERN_GROUPS || bytes > BLOCK_BYTES || !can_join(pattern))
            break;
        block.groups_before[block.count + 1] = groups;
        block.first_unanchored += block.first_unanchored == block.count && is_anchored(pattern);
    }
    block.whole = block.count > 1 ? join(set, &block, block.count) : NULL;
    block.count = block.whole ? block.count : 1;
    return block;
}

FirstMatch *first_match_new(const GPtrArray *patterns)
{
    FirstMatch *set = g_new(FirstMatch, 1);
    *set = (FirstMatch){patterns, g_array_new(false, false, sizeof(Block))};
    for (unsigned first = 0; first < patterns->len;) {
        Block block = block_from(set, first);
        g_array_append_val(set->blocks, block);
        first += block.count;
    }
    return set;
}

void first_match_free(FirstMatch *set)
{
    if (!set)
        return;
    for (unsigned i = 0; i < set->blocks->len; i++) {
        Block *block = &g_array_index(set->blocks, Block, i);
        pattern_free(block->whole);
        for (unsigned k = 0; k < block->count; k++)
            pattern_free(block->earlier[k]);
    }
    g_array_unref(set->blocks);
    g_free(set);
}

void search_clear(Search *search)
{
    match_clear(&search->matches[0]);
    match_clear(&search->matches[1]);
}

static Found find_one_by_one(const FirstMatch *set, const Block *block, Text subject, bool ascii, Search *search)
{
    search->match = search->matches;
    search->first_group = 0;
    for (search->index = block->first; search->index < block->first + block->count; search->index++) {
        Found found = pattern_find(set->patterns->pdata[search->index], subject, 0, ascii, search->matches);
        if (found != FOUND_NOTHING)
            return found;
    }
    return FOUND_NOTHING;
}

static Found find_joined(const FirstMatch *set, Block *block, Text subject, bool ascii, Search *search)
{
    Match *match = search->matches;
    Found found = pattern_find(block->whole, subject, 0, ascii, match);
    while (found == FOUND_MATCH) {
        unsigned k = 0;
        while (block->groups_before[k + 1] < match->groups - 1)
            k++;
        search->index = block->first + k;
        search->match = match;
        search->first_group = block->groups_before[k];
        size_t from = match->bounds[0];
        if (k <= block->first_unanchored || from == subject.length)
            break;
        do
            from++;
        while (from < subject.length && (subject.data[from] & 0xc0) == 0x80);
        if (g_once_init_enter(&block->earlier[k]))
            g_once_init_leave(&block->earlier[k], join(set, block, k));
        match = &search->matches[match == search->matches];
        found = pattern_find(block->earlier[k], subject, from, ascii, match);
        if (found == FOUND_NOTHING)
            return FOUND_MATCH;
    }
    return found;
}

Found first_match_find(const FirstMatch *set, Text subject, bool ascii, Search *search)
{
    for (unsigned i = 0; i < set->blocks->len; i++) {
        Block *block = &g_array_index(set->blocks, Block, i);
        Found found = block->whole ? find_joined(set, block, subject, ascii, search) : FOUND_RUNAWAY;
        /* An alternation does not say which of its patterns ran away, and may do so where none would alone. */
        if (found == FOUND_RUNAWAY)
            found = find_one_by_one(set, block, subject, ascii, search);
        if (found != FOUND_NOTHING)
            return found;
    }
    return FOUND_NOTHING;
}
