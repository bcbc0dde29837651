/* The functions of a BlockSearch. The file that includes this one first defines these for its registers:
 *
 *     Block, BLOCK_READS     a vector of bytes; how many bytes block_at may read
 *     Places                 a set of a block's places, which the operators & | ~ work on
 *     IN_BLOCKS              the attributes of a function that uses the registers
 *     block_at, block_look_up, places_equal, places_at_most, places_not_zero, places_any, places_marks */
#pragma once

#include "input/word_blocks.h"

G_STATIC_ASSERT((int)BLOCK_READS <= (int)MOST_BLOCK_READS && SHORTEST_SEARCH_WORD == 4);

/* For each place in the block, the bits of the words that may start there. A negative index gives no bits. So digits,
 * which share their low halves with letters, start no word. */
IN_BLOCKS static inline Block word_bits(const WordSearch *search, const char *block)
{
    return block_look_up(search->tables[0], block_at(block, 0) - '@') &
           block_look_up(search->tables[1], block_at(block, 1)) &
           block_look_up(search->tables[2], block_at(block, 2) - '@') &
           block_look_up(search->tables[3], block_at(block, 3));
}

IN_BLOCKS static uint64_t word_places(const WordSearch *search, const char *block)
{
    return places_marks(places_not_zero(word_bits(search, block)));
}

IN_BLOCKS static inline Places odd_places(bool json, Block bytes, Block next, Places ends)
{
    Places odd = places_equal(bytes, ESCAPE_BYTE);
    if (!json)
        return odd | (ends & places_at_most(next, ' '));
    return odd | (ends & ~places_equal(next, '{')) |
           (((places_equal(next, '\n') & ~places_equal(bytes, '\r')) | places_equal(next, '\r')) &
            ~places_equal(bytes, '}'));
}

/* This loop calls nothing, so that its tables stay in registers. */
IN_BLOCKS __attribute__((always_inline)) static inline BlockMarks
pass_blocks(const WordSearch *search, bool json, Text text, size_t *place, uint32_t *line_count)
{
    size_t at = *place;
    uint32_t lines = *line_count;
    BlockMarks marks = {0};
    for (; at + BLOCK_READS <= text.length; at += sizeof(Block)) {
        const char *block = text.data + at;
        Places ends = places_equal(block_at(block, 0), '\n');
        Places odd = odd_places(json, block_at(block, 0), block_at(block, 1), ends);
        Block words = word_bits(search, block);
        if (G_UNLIKELY(places_any(odd, words))) {
            marks = (BlockMarks){places_marks(ends), places_marks(places_not_zero(words)), places_marks(odd)};
            break;
        }
        lines += __builtin_popcountll(places_marks(ends));
    }
    *place = at;
    *line_count = lines;
    return marks;
}

IN_BLOCKS static BlockMarks next_marked(const WordSearch *search, Text text, size_t *at, uint32_t *lines)
{
    return search->json ? pass_blocks(search, true, text, at, lines) : pass_blocks(search, false, text, at, lines);
}
