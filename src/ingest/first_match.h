/* Finds the first of many patterns that matches a text, faster than by trying each in turn.
 *
 * Patterns are joined into alternations. An alternation finds the match that starts leftmost, which need not be of the
 * first pattern. So when pattern k is found, the search goes on to its right with the alternation of those before k. */
#pragma once

#include "input/pattern.h"

typedef struct FirstMatch FirstMatch;

/* Borrows the array of Pattern. Threads share the result. */
FirstMatch *first_match_new(const GPtrArray *patterns);
void first_match_free(FirstMatch *set);

/* One thread's search and its result. Starts zeroed. */
typedef struct Search {
    unsigned index;     /* of the pattern that matched, or that ran away */
    const Match *match; /* its group g is this match's group `first_group + g`, for g from 1 */
    unsigned first_group;
    Match matches[2];
} Search;

void search_clear(Search *search);

Found first_match_find(const FirstMatch *set, Text subject, bool ascii, Search *search);
