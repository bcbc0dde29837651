/* Passing over lines by their words must lose no line that matters. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "input/pattern.h"
#include "input/text.h"
#include "input/word_search.h"
#include "tests/support/random_text.h"

static bool must_be_read(const char *line, bool json)
{
    if (strcasestr(line, "lock") || strcasestr(line, "semaphor") || strchr(line, '\x1b'))
        return true;
    return json ? *line != '{' || !(g_str_has_suffix(line, "}") || g_str_has_suffix(line, "}\r"))
                : (unsigned char)*line <= ' ';
}

static void stops_at_the_first_line_that_must_be_read(G_GNUC_UNUSED void **state)
{
    static const char *const usual[] = {"}\n{", "}\r\n{", "some other text ", "é", "loc", "|?c+", "0123456789", "sema"};
    static const char *const rare[] = {"LOCK", "semaphore", "\n", "\n ", "\x1b[0m", "\n{", "}\nx", "\r\n{", "k"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    WordSearch search = {0};
    assert_true(word_search_add_pattern(&search, "lock|semaphore"));
    uint32_t all_skipped = 0;
    for (int round = 0; round < 5000; round++) {
        g_autofree char *before = random_text(random, usual, G_N_ELEMENTS(usual), 30);
        g_autofree char *odd = random_text(random, rare, G_N_ELEMENTS(rare), 1);
        g_autofree char *after = random_text(random, usual, G_N_ELEMENTS(usual), 10);
        g_autofree char *text = g_strconcat("{", before, odd, after, NULL);
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        search.json = round % 2;
        search.registers = round % (REGISTERS_NONE + 1);
        size_t length = 0;
        uint32_t count = 0, skipped = 0;
        for (; lines[count + 1] && !must_be_read(lines[count], search.json); count++)
            length += strlen(lines[count]) + 1;
        assert_int_equal(word_search_skip(&search, text_of(text), &skipped), length);
        assert_int_equal(skipped, count);
        assert_int_equal(word_search_finds(&search, text_of(text)),
                         strcasestr(text, "lock") || strcasestr(text, "semaphor"));
        all_skipped += skipped;
    }
    assert_true(all_skipped > 10000);
}

static void finds_every_text_that_a_pattern_matches(G_GNUC_UNUSED void **state)
{
    static const char *const syntax[] = {"take", "take", "gave", "gave", "s",   " ",   "?",    "*",     "+",    "{0}",
                                         "|",    "(",    ")",    ")",    "(?:", "(?!", "(?<!", "(?<a>", "(?i)", "[",
                                         "]",    "\\b",  "\\w",  "\\1",  "\\Q", ".",   "(?x)", "(?|"};
    static const char *const pieces[] = {"take", "TAKE", "gave", "tak", "gav", "s", " ", "e"};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_auto(Match) match = {0};
    unsigned matched = 0;
    for (int round = 0; round < 20000; round++) {
        g_autofree char *written = random_text(random, syntax, G_N_ELEMENTS(syntax), 6);
        g_autoptr(Pattern) pattern = pattern_new(written, NULL, NULL);
        WordSearch search = {0};
        bool usable = pattern && word_search_add_pattern(&search, written);
        for (int texts = 0; usable && texts < 20; texts++) {
            g_autofree char *text = random_text(random, pieces, G_N_ELEMENTS(pieces), 5);
            if (pattern_find(pattern, text_of(text), 0, true, &match) != FOUND_MATCH)
                continue;
            matched++;
            if (!word_search_finds(&search, text_of(text)))
                fail_msg("'%s' matches '%s'", written, text);
        }
    }
    assert_true(matched > 1000);
}

static void takes_as_few_words_as_it_can(G_GNUC_UNUSED void **state)
{
    WordSearch search = {0};
    assert_true(word_search_add_pattern(&search, "lock"));
    assert_true(word_search_add_pattern(&search, "successfully unlocked (?<lock>\\S+)"));
    assert_int_equal(search.count, 1);
    assert_true(word_search_add_pattern(&search, "(?<verb>took|gave) it"));
    assert_int_equal(search.count, 3);
    assert_false(word_search_add_pattern(&search, "got it"));
}

static void words_that_start_alike_share_a_bit(G_GNUC_UNUSED void **state)
{
    WordSearch search = {0};
    assert_true(word_search_add_pattern(&search, "lock|mutex|crit|enter|acquir|exit|leav|take|leader"));
    unsigned bits = UINT8_MAX;
    for (unsigned i = 0; i < SHORTEST_SEARCH_WORD; i++)
        bits &= search.tables[i]["load"[i] & 15];
    assert_int_equal(bits, 0);
    assert_true(word_search_finds(&search, text_of("a leader")));
    assert_true(word_search_finds(&search, text_of("it leaves")));
}

static void can_pass_over_clocks_and_blocks(G_GNUC_UNUSED void **state)
{
    WordSearch search = {.skips_clocks = true};
    assert_true(word_search_add_pattern(&search, "lock|mutex"));
    assert_false(word_search_finds(&search, text_of("Clock=7, BLOCK=8")));
    assert_true(word_search_finds(&search, text_of("clock=7 unlock")));
    assert_true(word_search_finds(&search, text_of("grabMutex")));
    assert_true(word_search_finds(&search, text_of("lock")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stops_at_the_first_line_that_must_be_read),
        cmocka_unit_test(finds_every_text_that_a_pattern_matches), cmocka_unit_test(takes_as_few_words_as_it_can),
        cmocka_unit_test(can_pass_over_clocks_and_blocks), cmocka_unit_test(words_that_start_alike_share_a_bit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
