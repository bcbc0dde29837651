/* Names, pairs, sorting, counts, durations and output files. */
#include <unistd.h>

#include "base/counts.h"
#include "base/output_file.h"
#include "base/sort.h"
#include "base/threads.h"
#include "base/times.h"
#include "tests/support/script.h"

static void names_keep_their_numbers_as_the_table_grows(G_GNUC_UNUSED void **state)
{
    Names names = {0};
    assert_int_equal(names_find(&names, text_of("x")), NONE);
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < 5000; i++) {
            g_autofree char *name = g_strdup_printf("%.*s%u", (int)(i % 20), "a-long-common-prefix", i);
            assert_int_equal(names_intern(&names, text_of(name)), i);
            assert_string_equal(names_get(&names, i), name);
        }
    }
    assert_int_equal(names_find(&names, text_of("x")), NONE);
    names_clear(&names);
}

static void numbers_in_names_compare_as_numbers(G_GNUC_UNUSED void **state)
{
    const char *sorted[] = {"", "0", "2", "10", "P", "P02", "P2", "P2a", "P10", "Q1"};
    for (size_t i = 0; i < G_N_ELEMENTS(sorted); i++)
        for (size_t k = 0; k < G_N_ELEMENTS(sorted); k++)
            assert_int_equal(COMPARE(names_compare(sorted[i], sorted[k]), 0), COMPARE(i, k));
}

static void pairs_are_numbered_alike_in_a_table_and_in_a_hash(G_GNUC_UNUSED void **state)
{
    PairMap small, large, by_row, by_column;
    pair_map_init(&small, 100, 100);
    pair_map_init(&large, NONE, NONE);
    pair_map_init_for_names(&by_row, 100000, 100, UINT32_MAX);
    pair_map_init_for_names(&by_column, 100, 100000, UINT32_MAX);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        uint32_t row = g_rand_int(random) % 100, column = g_rand_int(random) % 100;
        uint32_t found = pair_map_find(&small, row, column), added = pair_map_add(&small, row, column);
        for (PairMap **map = (PairMap *[]){&large, &by_row, &by_column, NULL}; *map; map++) {
            assert_int_equal(pair_map_find(*map, row, column), found);
            assert_int_equal(pair_map_add(*map, row, column), added);
        }
    }
    pair_map_clear(&small);
    pair_map_clear(&large);
    pair_map_clear(&by_row);
    pair_map_clear(&by_column);
}

static void sorting_is_stable(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (uint32_t count = 0; count < 200000; count += count < 300 ? 1 : 70001) {
        g_autofree int64_t *keys = g_new(int64_t, count);
        g_autofree uint32_t *items = g_new(uint32_t, count);
        for (uint32_t i = 0; i < count; i++) {
            items[i] = i;
            keys[i] = i % 97 == 5 ? NO_VALUE : (int64_t)(count % 2 ? i : 0) - g_rand_int(random) % 20;
            if (count % 3 == 2 && keys[i] != NO_VALUE) /* of very different sizes */
                keys[i] = (int64_t)g_rand_int(random) * (INT64_C(1) << 30) >> g_rand_int(random) % 62;
        }
        sort_by_key(items, count, keys);
        for (uint32_t i = 1; i < count; i++)
            assert_true(keys[items[i - 1]] < keys[items[i]] ||
                        (keys[items[i - 1]] == keys[items[i]] && items[i - 1] < items[i]));
    }
}

static void durations_are_read_and_written(G_GNUC_UNUSED void **state)
{
    const char *cases[][2] = {{"0", "0 s"},
                              {"1.5", "1.5 s"},
                              {"250ms", "250 ms"},
                              {"2m30s", "2 min 30 s"},
                              {"1,5 H", "1 h 30 min"},
                              {"999999ns", "1000 µs"},
                              {"2 days", "2 d"},
                              {".25us", "250 ns"}};
    int64_t duration;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_true(duration_parse(text_of(cases[i][0]), &duration));
        assert_string_equal(duration_text(duration).text, cases[i][1]);
    }
    const char *wrong[] = {"", "s", "-1s", "5 parsecs", "1m30", "1.2.3", "99999999999999999999", "60000d"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_false(duration_parse(text_of(wrong[i]), &duration));
}

static void times_are_written_with_their_digits(G_GNUC_UNUSED void **state)
{
    assert_string_equal(time_text(1798797603120456789, 3).text, "2027-01-01T10:00:03.120Z");
    assert_string_equal(time_text(-1, 9).text, "1969-12-31T23:59:59.999999999Z");
    assert_string_equal(time_of_day_text(1798797603120456789, 0).text, "10:00:03");
}

typedef struct Contest {
    const char *path;
    int refusals;
} Contest;

static void *open_and_discard(void *data)
{
    Contest *contest = data;
    for (int i = 0; i < 10000; i++) {
        g_autoptr(OutputFile) file = output_file_open(contest->path, &(OutputGuard){0}, NULL);
        g_atomic_int_add(&contest->refusals, !file);
    }
    return NULL;
}

static void writers_of_one_file_wait_their_turn(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL), *path = g_build_filename(folder, "out", NULL);
    Contest contest = {path};
    threads_run(4, open_and_discard, &contest);
    assert_int_equal(rmdir(folder), 0);
    assert_int_equal(contest.refusals, 0);
}

static void counts_are_written_in_groups_of_three_digits(G_GNUC_UNUSED void **state)
{
    assert_string_equal(count_text(999).text, "999");
    assert_string_equal(count_text(1002003).text, "1,002,003");
    assert_string_equal(counted(1, "line", "lines").text, "1 line");
    assert_string_equal(counted(1000, "line", "lines").text, "1,000 lines");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_keep_their_numbers_as_the_table_grows),
        cmocka_unit_test(numbers_in_names_compare_as_numbers),
        cmocka_unit_test(pairs_are_numbered_alike_in_a_table_and_in_a_hash),
        cmocka_unit_test(sorting_is_stable),
        cmocka_unit_test(counts_are_written_in_groups_of_three_digits),
        cmocka_unit_test(durations_are_read_and_written),
        cmocka_unit_test(times_are_written_with_their_digits),
        cmocka_unit_test(writers_of_one_file_wait_their_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
