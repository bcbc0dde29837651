/* The alternations must give what trying each pattern in turn gives, on random patterns and texts. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "ingest/first_match.h"

#define PICK(random, choices) (choices)[g_rand_int_range(random, 0, G_N_ELEMENTS(choices))]

static Pattern *random_pattern(GRand *random)
{
    static const char *const starts[] = {"", "", "", "^", "(?i)", "\\b", "(?<=a)", "(?s).*", "(.)\\1", "(?x) ", "c|"};
    static const char *const atoms[] = {"a", "b", "c", "é", "A", "(a|b)", "(?<n>c+)", "(b)?", "\\w", "[ab]{2}", " "};
    static const char *const ends[] = {"", "", "", "$", "(?!a)", "\\Qb", "\\Kc"};
    g_autoptr(GString) text = g_string_new(PICK(random, starts));
    for (int count = g_rand_int_range(random, 2, 5); count > 0; count--)
        g_string_append(text, PICK(random, atoms));
    g_string_append(text, PICK(random, ends));
    return pattern_new(text->str, NULL, NULL);
}

static void assert_agrees(const FirstMatch *set, const GPtrArray *patterns, const char *text, Search *search)
{
    g_auto(Match) match = {0};
    unsigned first = 0;
    while (first < patterns->len &&
           pattern_find(patterns->pdata[first], text_of(text), 0, false, &match) != FOUND_MATCH)
        first++;
    Found found = first_match_find(set, text_of(text), g_str_is_ascii(text), search);
    assert_int_equal(found == FOUND_MATCH ? search->index : patterns->len, first);
    for (unsigned group = 1; found && group <= pattern_info(patterns->pdata[first], PCRE2_INFO_CAPTURECOUNT); group++) {
        Text wanted = match_group(&match, group), got = match_group(search->match, search->first_group + group);
        assert_int_equal(got.length, wanted.length);
        assert_true(!wanted.length || got.data == wanted.data);
    }
}

static void agrees_with_one_by_one(G_GNUC_UNUSED void **state)
{
    static const char *const letters[] = {"a", "a", "b", "b", "c", "é", "A", " "};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 150; round++) {
        g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free);
        for (int count = g_rand_int_range(random, 1, 25); count > 0; count--)
            g_ptr_array_add(patterns, random_pattern(random));
        FirstMatch *set = first_match_new(patterns);
        Search search = {0};
        for (int texts = 0; texts < 100; texts++) {
            g_autoptr(GString) text = g_string_new(NULL);
            for (int length = g_rand_int_range(random, 0, 12); length > 0; length--)
                g_string_append(text, PICK(random, letters));
            assert_agrees(set, patterns, text->str, &search);
        }
        search_clear(&search);
        first_match_free(set);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_one_by_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
