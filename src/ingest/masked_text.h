/* A text in which every digit is the same byte, so that lines of one shape compare equal. Hashes and UUIDs also differ
 * in their letters, so a hexadecimal word can be masked whole. That is a word of four or more of 0-9 and a-f, which has
 * both a digit and a letter, or is joined by - to such a word. A text must fill one lane, and may not be longer than
 * LONGEST_TEXT. */
#pragma once

#include "base/lanes.h"

enum {
    LONGEST_TEXT = 1024,
    /* Every text takes at least this many lanes. A loop that ended with each line's length would be mispredicted. */
    FEWEST_LANES = 6,
    /* Masking shifts all bytes so that those above ANY_DIGIT stay unused. */
    ANY_DIGIT = UINT8_MAX - 9,
    ANY_HEX = UINT8_MAX,
};

typedef struct MaskedText {
    Lanes digits[LONGEST_TEXT / sizeof(Lanes)]; /* with ANY_DIGIT for each digit */
    Lanes hex[LONGEST_TEXT / sizeof(Lanes)];    /* with ANY_HEX for each of 0-9 and a-f; only if that is asked for */
} MaskedText;

static inline size_t lanes_for(size_t bytes)
{
    return (bytes + sizeof(Lanes) - 1) / sizeof(Lanes);
}

static inline size_t masked_lanes(size_t length)
{
    return MAX(lanes_for(length), FEWEST_LANES);
}

/* The last lanes overlap those before them. */
static inline size_t lane_start(Text text, size_t lane)
{
    return MIN(lane * sizeof(Lanes), text.length - sizeof(Lanes));
}

static inline Lanes lane_of(Text text, size_t lane)
{
    return lanes_at(text.data + lane_start(text, lane));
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

static inline Lanes differences_in(const Lanes *kept, const MaskedText *masked, size_t lane, bool hex)
{
    Lanes differences = kept[lane] ^ masked->digits[lane];
    return hex ? differences & ~(Lanes)(kept[lane] == masked->hex[lane]) : differences;
}

/* `kept` is `digits` of a text of the same length, perhaps after mask_hex_words. */
__attribute__((always_inline)) static inline bool masked_matches(const Lanes *kept, const MaskedText *masked,
                                                                 size_t length, bool hex)
{
    Lanes differences = {0};
#pragma GCC unroll 6
    for (size_t lane = 0; lane < FEWEST_LANES; lane++)
        differences |= differences_in(kept, masked, lane, hex);
    for (size_t lane = FEWEST_LANES; lane * sizeof(Lanes) < length; lane++)
        differences |= differences_in(kept, masked, lane, hex);
    return !lanes_any(differences);
}

/* Puts ANY_HEX in the hexadecimal words of `masked`, which is the text's `digits`. Returns a hash of the result, or 0
 * if there are no such words. */
uint64_t mask_hex_words(Text text, Lanes *masked);
/* Whether that has put ANY_HEX in this part of the text. */
bool masked_has_hex(const Lanes *masked, Text text, Text part);

/* Equal for texts of any length that differ only in 0-9 and a-f; 0 for a text that does not fill a lane. */
uint64_t hash_without_hex(Text text);
