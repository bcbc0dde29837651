/* The inner loop of word_search.h, which looks at a block of places at once. There is a version for each size of vector
 * register. They share word_blocks_loop.h. */
#pragma once

#include "input/word_search.h"

/* What the search saw in one block: a bit for each place. */
typedef struct BlockMarks {
    uint64_t line_ends, words;
    uint64_t odd; /* the other places at which the search must stop, there or at the next byte */
} BlockMarks;

typedef struct BlockSearch {
    size_t places; /* in a block */
    size_t reads;  /* bytes, from the block's start */
    /* The places at which a word may start. */
    uint64_t (*word_places)(const WordSearch *search, const char *block);
    /* Moves `at` on to the first block that has an odd place or may have a word, and adds the lines that it passes to
     * `lines`. With no such block, it stops near the text's end and gives no marks. */
    BlockMarks (*next_marked)(const WordSearch *search, Text text, size_t *at, uint32_t *lines);
} BlockSearch;

enum {
    MOST_BLOCK_READS = 80,
    ESCAPE_BYTE = 0x1b,
};

#ifdef __x86_64__
extern const BlockSearch avx2_search, avx512_search;
#endif
