/* Passes over the lines that hold none of a few words, without splitting them. Most lines of a service's log are not
 * about locks, so this decides how fast such a log is read.
 *
 * The search looks at 32 or 64 places at once. For each of the four bytes that start at a place, a table gives the
 * words that have such a byte there, as bits. The bits that all four share are then checked one by one. The tables are
 * indexed by the low half of a byte, which is what one vector instruction can do, and which is the same in both cases
 * of a letter.
 */
#pragma once

#include "base/base.h"

enum {
    SHORTEST_SEARCH_WORD = 4,
    LONGEST_SEARCH_WORD = 8, /* only the start of a longer word is looked for */
    MOST_SEARCH_WORDS = 32,
};

/* Which vector registers a search may use. The tests compare the results. */
typedef enum Registers {
    REGISTERS_ANY,
    REGISTERS_NARROW,
    REGISTERS_NONE,
} Registers;

/* Starts zeroed. */
typedef struct WordSearch {
    uint8_t tables[SHORTEST_SEARCH_WORD][16];
    char words[MOST_SEARCH_WORDS][LONGEST_SEARCH_WORD + 1]; /* in lower case */
    uint32_t words_of_bit[CHAR_BIT]; /* for each bit of the tables, the set of words that have it */
    unsigned count;
    bool json;         /* a line that is not in braces is never passed over */
    bool skips_clocks; /* "clock" and "block" do not count as "lock". Some logs have one on every line */
    Registers registers;
} WordSearch;

/* A search for words such as "lock|mutex", made on first use and kept in a static `cache`. Each word has at least
 * SHORTEST_SEARCH_WORD letters, and is found in any case. */
const WordSearch *word_search_once(WordSearch **cache, const char *words);
/* Adds a text of SHORTEST_SEARCH_WORD bytes or more, whose first and third are letters, @ or _. False if the search is
 * full. */
bool word_search_add(WordSearch *search, Text word);
/* Adds words so that the search finds every line in which the valid pattern matches. False if that cannot be done. */
bool word_search_add_pattern(WordSearch *search, const char *pattern);

/* Whether the text holds one of the words. */
bool word_search_finds(const WordSearch *search, Text text);
/* The length of the whole lines at the text's start that can be passed over. Their count is added to `lines`. It stops
 * before a line with a word, and before one that must be cleaned to be judged: a line that may be blank, has a colour
 * code, or has no end. */
size_t word_search_skip(const WordSearch *search, Text text, uint32_t *lines);
