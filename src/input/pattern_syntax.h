/* Reads enough of a pattern's syntax to avoid some calls to PCRE2, and gives up on anything unusual. */
#pragma once

#include "input/pattern.h"

/* What is true of any part of a pattern. */
typedef struct PatternTraits {
    bool caseless;
    bool spaced;  /* spaces mean nothing */
    bool unusual; /* it has a verb, a quotation, a comment or a callout */
} PatternTraits;

PatternTraits syntax_traits(const char *pattern);

/* Steps over one item of a pattern that is neither unusual nor spaced. Sets `byte` to the byte that it stands for, or
 * to 0. Returns NULL at an item after which nothing is certain: an alternative, or an escape that takes an argument. */
const char *syntax_next_item(const char *at, char *byte);

/* The texts between the pattern's outermost `|`. NULL if it is unusual or spaced, or has an escape with an argument. */
GPtrArray *syntax_alternatives(const char *pattern);

/* What every match of one such alternative holds. */
typedef struct RequiredParts {
    GPtrArray *words;  /* runs of ASCII letters */
    GPtrArray *groups; /* the pattern inside each */
} RequiredParts;

RequiredParts syntax_required_parts(const char *alternative);
void required_parts_clear(RequiredParts *parts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RequiredParts, required_parts_clear)

/* False only if the pattern finds the same in any two texts that differ in nothing but their digits. */
bool syntax_tells_digits_apart(const char *pattern);
/* For a pattern that cannot do that. False only if it also finds the same in any two texts that differ in nothing but
 * words of 0-9 and a-f. A word ends at anything but an ASCII letter or digit. */
bool syntax_tells_hex_apart(const char *pattern);

/* What a parser cannot see. */
typedef enum Ignored {
    IGNORES_NOTHING,
    IGNORES_DIGITS, /* which digit stands in a place */
    IGNORES_HEX,    /* also which of 0-9 and a-f does, within a word that has only those */
} Ignored;

Ignored syntax_ignores(const char *pattern);
