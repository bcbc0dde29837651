#include "input/word_blocks.h"

#ifdef __x86_64__
#include <immintrin.h>

#define IN_BLOCKS __attribute__((target("avx2,popcnt")))

typedef unsigned char Block __attribute__((vector_size(32)));
typedef __m256i Places;

enum {
    BLOCK_READS = sizeof(Block) + SHORTEST_SEARCH_WORD - 1
};

IN_BLOCKS static inline Block block_at(const char *block, int shift)
{
    return (Block)_mm256_loadu_si256((const __m256i *)(block + shift));
}

IN_BLOCKS static inline Block block_look_up(const uint8_t table[16], Block indexes)
{
    return (Block)_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table)),
                                      (__m256i)indexes);
}

IN_BLOCKS static inline Places places_equal(Block bytes, unsigned char byte)
{
    return (Places)(bytes == byte);
}

IN_BLOCKS static inline Places places_at_most(Block bytes, unsigned char most)
{
    return (Places)(bytes <= most);
}

IN_BLOCKS static inline Places places_not_zero(Block bytes)
{
    return (Places)(bytes != 0);
}

IN_BLOCKS static inline bool places_any(Places places, Block bytes)
{
    return !_mm256_testz_si256(places | (__m256i)bytes, places | (__m256i)bytes);
}

IN_BLOCKS static inline uint64_t places_marks(Places places)
{
    return (uint32_t)_mm256_movemask_epi8(places);
}

#include "input/word_blocks_loop.h"

const BlockSearch avx2_search = {sizeof(Block), BLOCK_READS, word_places, next_marked};
#endif
