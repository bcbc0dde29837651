/* What is read off a pattern's text, to spare calls to PCRE2, must agree with PCRE2. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "input/pattern_syntax.h"
#include "input/prefilter.h"
#include "tests/support/random_text.h"

static void a_prefilter_rules_out_no_match(G_GNUC_UNUSED void **state)
{
    static const char *const syntax[] = {
        "a",    "b",    "ab",  "k",   "é",     "É",   "\u212a", " ",   "1",    "\\.",       "\\é",        ".",
        "?",    "*",    "+",   "{0}", "{1,2}", "{",   "}",      "|",   "(",    ")",         "(?:",        "(?!",
        "(?i)", "(?x)", "(?#", "[",   "]",     "[^",  "^",      "\\b", "\\d",  "\\1",       "\\x61",      "\\141",
        "\\pL", "\\Q",  "\\E", "\\)", "\\]",   "(a)", "(b|)",   "[)]", "[]a]", "(*ACCEPT)", "[[:alpha:]]"};
    static const char *const letters[] = {"a", "a", "b", "ab", "A", "k", "K", "\u212a",
                                          "é", "É", " ", "1",  ".", "{", "}"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(Match) match = {0};
    unsigned ruled_out = 0;
    for (int round = 0; round < 6000; round++) {
        g_autofree char *written = random_text(random, syntax, G_N_ELEMENTS(syntax), 6);
        g_autoptr(Pattern) pattern = pattern_new(written, NULL, NULL);
        Prefilter prefilter = pattern ? prefilter_of(written) : (Prefilter){0};
        for (int texts = 0; prefilter.length && texts < 100; texts++) {
            g_autofree char *text = random_text(random, letters, G_N_ELEMENTS(letters), texts % 2 ? 4 : 30);
            if (prefilter_allows(&prefilter, text_of(text), g_str_is_ascii(text)))
                continue;
            ruled_out++;
            if (pattern_find(pattern, text_of(text), 0, g_str_is_ascii(text), &match) != FOUND_NOTHING)
                fail_msg("'%s' matches '%s'", written, text);
        }
    }
    assert_true(ruled_out > 10000);
}

static void takes_the_longest_literal(G_GNUC_UNUSED void **state)
{
    assert_int_equal(prefilter_of("got (?<message>a|b) from\\.s? \\d+").length, strlen(" from."));
    assert_int_equal(prefilter_of("enters|leaves").length, 0);
}

/* Where each group matched. */
static char *bounds_in(const Pattern *pattern, const char *text)
{
    g_auto(Match) match = {0};
    GString *bounds = g_string_new(NULL);
    pattern_find(pattern, text_of(text), 0, g_str_is_ascii(text), &match);
    for (unsigned i = 0; i < 2 * match.groups; i++)
        g_string_append_printf(bounds, "%zu ", match.bounds[i]);
    return g_string_free(bounds, false);
}

/* Tries the pattern on random texts, and on what `outline_of` makes of each. Returns how many of them it matched. */
static unsigned assert_blind(const Pattern *pattern, GRand *random, const char *const *letters, size_t letter_count,
                             char *(*outline_of)(const char *text))
{
    unsigned matched = 0;
    for (int texts = 0; texts < 30; texts++) {
        g_autofree char *text = random_text(random, letters, letter_count, 12), *outline = outline_of(text);
        g_autofree char *found = bounds_in(pattern, text), *expected = bounds_in(pattern, outline);
        if (!g_str_equal(found, expected))
            fail_msg("'%s' tells '%s' from '%s'", pattern_text(pattern), text, outline);
        matched += *found != 0;
    }
    return matched;
}

static char *with_digits_as_zeros(const char *text)
{
    return g_strdelimit(g_strdup(text), "19", '0');
}

static void a_blind_pattern_finds_the_same_whatever_the_digits(G_GNUC_UNUSED void **state)
{
    static const char *const syntax[] = {
        "a",    "1",       "0-9", "[0-9]",   "[+-0-9]", "[^0-9]",      "[1-9]",    "[",       "]",      "[^",
        "-",    "\\d",     "\\w", ".",       "+",       "{1}",         "{1,2}",    "{,1}",    "{",      "}",
        "\\",   "\\{",     "\\[", "(.)",     "\\1",     "\\g{1}",      "(?<n>.)",  "\\k<n>",  "(?P=n)", "\\x31",
        "\\b",  "\\x{31}", "|",   "\\o{61}", "\\061",   "(?i)",        "\\Q",      "\\p{Nd}", "[!-~]",  "[[:digit:]]",
        "(?x)", "(?xx)",   " ",   "#[",      "\n",      "(?(<n>)a|.)", "(?<n1>.)", "(?<=1)",  "(1)"};
    static const char *const letters[] = {"0", "1", "1", "9", "a", "-", "{", "}", ",", "[", "é"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned matched = 0;
    for (int round = 0; round < 4000; round++) {
        g_autofree char *written = random_text(random, syntax, G_N_ELEMENTS(syntax), 4);
        g_autoptr(Pattern) pattern = pattern_new(written, NULL, NULL);
        if (pattern && !syntax_tells_digits_apart(written))
            matched += assert_blind(pattern, random, letters, G_N_ELEMENTS(letters), with_digits_as_zeros);
    }
    assert_true(matched > 5000);
}

static void counts_ranges_and_names_of_groups_tell_no_digits_apart(G_GNUC_UNUSED void **state)
{
    assert_false(syntax_tells_digits_apart("^(?<time>\\d{4}-[0-9]{1,2}) \\[(?<word3>[a-f0-9]+)\\]"));
}

/* A copy with a 0 for each byte of a word that has only 0-9 and a-f. */
static char *with_hex_words_as_zeros(const char *text)
{
    char *copy = g_strdup(text);
    for (char *at = copy; *at;) {
        size_t length = strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS);
        if (strspn(at, "abcdef" G_CSET_DIGITS) == length)
            memset(at, '0', length);
        at += MAX(length, 1);
    }
    return copy;
}

static void a_blind_pattern_finds_the_same_whatever_the_hex_words(G_GNUC_UNUSED void **state)
{
    static const char *const syntax[] = {
        "a",    "F",    "k",     "ak",    "k?",   "k{0}", "k*",      "+",      "?",     "{2}",      " ",        "|",
        ".",    "\\d",  "\\D",   "\\w",   "\\S+", "\\b",  "\\pL",    "[0-9]",  "[a-f]", "[0-9a-f]", "[\\dA-F]", "[^k]",
        "[^a]", "[^A]", "[!-z]", "[:-z]", "(?i)", "(?x)", "(?<a>.)", "(?<=a)", "(?!k)", "(?:k|a)",  "(k?a)",    "é"};
    static const char *const letters[] = {"0", "1", "a", "a", "f", "k", "F", " ", " ", "_", "é"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned matched = 0;
    for (int round = 0; round < 6000; round++) {
        g_autofree char *written = random_text(random, syntax, G_N_ELEMENTS(syntax), 4);
        g_autoptr(Pattern) pattern = pattern_new(written, NULL, NULL);
        if (pattern && !syntax_tells_digits_apart(written) && !syntax_tells_hex_apart(written))
            matched += assert_blind(pattern, random, letters, G_N_ELEMENTS(letters), with_hex_words_as_zeros);
    }
    assert_true(matched > 5000);
}

static void usual_words_and_classes_tell_no_hex_words_apart(G_GNUC_UNUSED void **state)
{
    assert_false(syntax_tells_hex_apart("^(?<time>\\S+) \\[([\\w.-]+)\\] (?i)acquired? lock (?<face>[0-9a-f]{8})"));
    assert_true(syntax_tells_hex_apart("lock is dead"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_prefilter_rules_out_no_match),
                                       cmocka_unit_test(takes_the_longest_literal),
                                       cmocka_unit_test(a_blind_pattern_finds_the_same_whatever_the_digits),
                                       cmocka_unit_test(counts_ranges_and_names_of_groups_tell_no_digits_apart),
                                       cmocka_unit_test(a_blind_pattern_finds_the_same_whatever_the_hex_words),
                                       cmocka_unit_test(usual_words_and_classes_tell_no_hex_words_apart)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
