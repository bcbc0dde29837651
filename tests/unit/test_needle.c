/* A needle must never rule out a text that its pattern matches. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "input/needle.h"
#include "input/pattern.h"

static char *random_text(GRand *random, const char *const *pieces, int choices, int most)
{
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 0, most + 1); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, choices)]);
    return g_string_free(text, false);
}

static void agrees_with_pcre2(G_GNUC_UNUSED void **state)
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
        Needle needle = pattern ? needle_of(written) : (Needle){0};
        for (int texts = 0; needle.length && texts < 100; texts++) {
            g_autofree char *text = random_text(random, letters, G_N_ELEMENTS(letters), texts % 2 ? 4 : 30);
            if (needle_may_be_in(&needle, text_of(text), g_str_is_ascii(text)))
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
    assert_int_equal(needle_of("got (?<message>a|b) from\\.s? \\d+").length, strlen(" from."));
    assert_int_equal(needle_of("enters|leaves").length, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_pcre2),
                                       cmocka_unit_test(takes_the_longest_literal)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
