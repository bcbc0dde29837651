#include "input/word_blocks.h"

#ifdef __x86_64__
#include <immintrin.h>

#define IN_BLOCKS __attribute__((target("avx512bw,popcnt")))

typedef unsigned char Block __attribute__((vector_size(64)));
typedef uint64_t Places;

enum {
    LANE_BYTES = 16,
    BLOCK_READS = sizeof(Block) + LANE_BYTES,
};

/* A load of this size nearly always spans two cache lines. So two loads serve for all the shifts. */
#define block_at(block, shift)                                                                                        \
    ((Block)((shift) ? _mm512_alignr_epi8(_mm512_loadu_si512((block) + LANE_BYTES), _mm512_loadu_si512(block), shift) \
                     : _mm512_loadu_si512(block)))

IN_BLOCKS static inline Block block_look_up(const uint8_t table[16], Block indexes)
{
    return (Block)_mm512_shuffle_epi8(_mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)table)),
                                      (__m512i)indexes);
}

IN_BLOCKS static inline Places places_equal(Block bytes, unsigned char byte)
{
    return _mm512_cmpeq_epi8_mask((__m512i)bytes, _mm512_set1_epi8((char)byte));
}

IN_BLOCKS static inline Places places_at_most(Block bytes, unsigned char most)
{
    return _mm512_cmple_epu8_mask((__m512i)bytes, _mm512_set1_epi8((char)most));
}

IN_BLOCKS static inline Places places_not_zero(Block bytes)
{
    return _mm512_test_epi8_mask((__m512i)bytes, (__m512i)bytes);
}

IN_BLOCKS static inline bool places_any(Places places, Block bytes)
{
    return places | places_not_zero(bytes);
}

static inline uint64_t places_marks(Places places)
{
    return places;
}

#include "input/word_blocks_loop.h"

const BlockSearch avx512_search = {sizeof(Block), BLOCK_READS, word_places, next_marked};
#endif
