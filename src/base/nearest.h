/* Guesses what a mistyped word was meant to be. */
#pragma once

#include "base/base.h"

/* The choice within a few typing errors of the word, or else one that holds it; NULL if none. `choices` ends with NULL.
 */
const char *nearest_word(const char *word, const char *const *choices);

/* Sets "unknown WHAT 'word'", followed by the nearest choice or else by them all. Returns false. */
bool error_unknown(GError **error, const char *what, const char *word, const char *const *choices);
