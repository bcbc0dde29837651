/* A quick test that rules out most texts that a pattern cannot match, for a tenth of the cost of a call to PCRE2. It
 * looks for three bytes of the longest literal that every match must hold, sixteen places at a time. */
#pragma once

#include "base/lanes.h"

typedef struct Prefilter {
    size_t length; /* of the literal; 0 if none is known, and every text may match */
    bool caseless;
    unsigned char first, middle, last; /* with the bit of case set */
} Prefilter;

/* The pattern must be a valid one. */
Prefilter prefilter_of(const char *pattern);

enum {
    CASE_BIT = 0x20
};

static inline Prefilter prefilter_of_literal(Text literal)
{
    g_assert(literal.length);
    return (Prefilter){literal.length, false, literal.data[0] | CASE_BIT, literal.data[literal.length / 2] | CASE_BIT,
                       literal.data[literal.length - 1] | CASE_BIT};
}

/* The first place from `at` on where the literal may start, and end by `end`; or NULL. */
static inline const char *prefilter_next(const Prefilter *prefilter, const char *at, const char *end)
{
    if ((size_t)(end - at) < prefilter->length)
        return NULL;
    size_t places = end - at - prefilter->length + 1, middle = prefilter->length / 2, last = prefilter->length - 1;
    if (places < sizeof(Lanes)) {
        for (; places--; at++)
            if ((unsigned char)(*at | CASE_BIT) == prefilter->first &&
                (unsigned char)(at[last] | CASE_BIT) == prefilter->last)
                return at;
        return NULL;
    }
    for (size_t place = 0; place < places; place += sizeof(Lanes)) {
        const char *lane = at + MIN(place, places - sizeof(Lanes));
        uint64_t marks = lanes_marks((Lanes)(((lanes_at(lane) | CASE_BIT) == prefilter->first) &
                                             ((lanes_at(lane + middle) | CASE_BIT) == prefilter->middle) &
                                             ((lanes_at(lane + last) | CASE_BIT) == prefilter->last)));
        if (marks)
            return lane + __builtin_ctzll(marks);
    }
    return NULL;
}

/* False only if the pattern cannot match. Beyond ASCII, a letter's other case may be any bytes. */
static inline bool prefilter_allows(const Prefilter *prefilter, Text text, bool ascii)
{
    return !prefilter->length || (prefilter->caseless && !ascii) ||
           (text.length && prefilter_next(prefilter, text.data, text.data + text.length));
}
