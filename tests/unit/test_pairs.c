/* A record must split alike whether or not some other value in it is escaped or quoted. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "input/pairs.h"
#include "input/text.h"

#define PICK(random, choices) (choices)[g_rand_int_range(random, 0, G_N_ELEMENTS(choices))]

static void assert_same_start(const Pairs *cut, const Pairs *parsed)
{
    for (unsigned i = 0; i < cut->count; i++) {
        const Pair *a = &cut->items[i], *b = &parsed->items[i];
        g_autofree char *ours = g_strdup_printf("%.*s=%.*s", TEXT_ARGS(a->key), TEXT_ARGS(a->value));
        g_autofree char *theirs = g_strdup_printf("%.*s=%.*s", TEXT_ARGS(b->key), TEXT_ARGS(b->value));
        assert_string_equal(ours, theirs);
    }
}

static void json_splits_alike_with_and_without_escapes(G_GNUC_UNUSED void **state)
{
    static const char *const values[] = {
        "\"\"",      "\"a b\"", "\"a longer value, with: {braces}\"", "\"é\"", "12", "1.5", "-3", "null", "[1]",
        "\"a\\\"\"", "1e3"};
    static const char damage[] = "\",:{} ";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(Pairs) cut = {0}, parsed = {0};
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) text = g_string_new("{");
        for (int i = g_rand_int_range(random, 1, 4); i > 0; i--)
            g_string_append_printf(text, round % 2 ? "\"k%d\": %s%s" : "\"k%d\":%s%s", i, PICK(random, values),
                                   i > 1 ? "," : "}");
        if (round % 3 == 0)
            text->str[g_rand_int_range(random, 1, (int)text->len)] = damage[g_rand_int_range(random, 0, 6)];
        if (!g_utf8_validate(text->str, -1, NULL))
            continue;
        g_autofree char *escaped = g_strconcat("{\"\\t\":0,", text->str + 1, NULL);
        bool valid = pairs_from_json(&parsed, text_of(escaped));
        assert_true(valid || round % 3 == 0);
        if (pairs_from_json(&cut, text_of(text->str)) != valid)
            fail_msg("%s is %s beside an escape", text->str, valid ? "valid" : "invalid");
        if (valid) {
            assert_int_equal(cut.count + 1, parsed.count);
            assert_same_start(&cut, &(Pairs){parsed.items + 1});
        }
    }
}

static void csv_agrees_with_libcsv(G_GNUC_UNUSED void **state)
{
    static const char *const pieces[] = {",", ",", ";", "\t", " ", "a", "é", "a long stretch of text"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(Pairs) cut = {0}, parsed = {0};
    for (int round = 0; round < 20000; round++) {
        char delimiter = ",;\t "[round % 4];
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = g_rand_int_range(random, 1, 10); i > 0; i--)
            g_string_append(text, PICK(random, pieces));
        g_autofree char *quoted = g_strdup_printf("%s%c\"z\"", text->str, delimiter);
        assert_true(pairs_from_csv(&cut, text_of(text->str), delimiter));
        assert_true(pairs_from_csv(&parsed, text_of(quoted), delimiter));
        assert_int_equal(cut.count + 1, parsed.count);
        assert_same_start(&cut, &parsed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(json_splits_alike_with_and_without_escapes),
                                       cmocka_unit_test(csv_agrees_with_libcsv)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
