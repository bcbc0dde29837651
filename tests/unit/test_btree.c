/* SQLite itself judges the pages that the loader writes. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "store/btree.h"
#include "tests/support/script.h"

/* Row i's text sorts by i, whatever its length. */
static char *text_of_row(unsigned row, size_t padding)
{
    return g_strdup_printf("%08u%*s", row, (int)padding, "");
}

/* Numbers of every width, and both signs. */
static int64_t number_of_row(unsigned row)
{
    int64_t edge = (int64_t)((UINT64_C(1) << row % 64) - row / 64 % 2);
    return row / 128 % 2 ? ~edge : edge;
}

static void load(PageFile *file, const size_t *paddings, unsigned rows)
{
    g_autoptr(GString) body = g_string_new(NULL);
    Record record = {.body = body};
    Btree *table = btree_new(file, "t"), *index = btree_new(file, "i");
    for (unsigned row = 0; row < rows; row++) {
        g_autofree char *text = text_of_row(row, paddings[row]);
        record_start(&record);
        record_null(&record);
        record_text(&record, text_of(text));
        record_integer(&record, number_of_row(row));
        record_null(&record);
        btree_add(table, &record);
        record_start(&record);
        record_text(&record, text_of(text));
        record_integer(&record, row + 1);
        btree_add(index, &record);
    }
    btree_finish(table);
    btree_finish(index);
}

static void assert_reads_back(const char *path, const size_t *paddings, unsigned rows)
{
    g_autoptr(sqlite3) db = sql_open(path, NULL);
    g_autoptr(sqlite3_stmt) check = sql_prepare(db, "PRAGMA integrity_check", NULL);
    assert_int_equal(sqlite3_step(check), SQLITE_ROW);
    assert_string_equal(sqlite3_column_text(check, 0), "ok");
    g_autoptr(sqlite3_stmt) select = sql_prepare(db, "SELECT * FROM t", NULL);
    for (unsigned row = 0; row < rows; row++) {
        g_autofree char *text = text_of_row(row, paddings[row]);
        assert_int_equal(sqlite3_step(select), SQLITE_ROW);
        assert_int_equal(sqlite3_column_int64(select, 0), row + 1);
        assert_string_equal(sqlite3_column_text(select, 1), text);
        assert_int_equal(sqlite3_column_int64(select, 2), number_of_row(row));
        assert_int_equal(sqlite3_column_type(select, 3), SQLITE_NULL);
    }
    assert_int_equal(sqlite3_step(select), SQLITE_DONE);
}

/* The rows' paddings are spread at random from `least` to `most`. */
static void assert_round_trip(unsigned rows, int least, int most)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(rows);
    g_autofree size_t *paddings = g_new0(size_t, rows + 1);
    for (unsigned row = 0; row < rows; row++)
        paddings[row] = g_rand_int_range(random, least, most + 1);
    g_autoptr(sqlite3) skeleton = skeleton_new(NULL);
    assert_true(
        sql_execute(skeleton, "CREATE TABLE t (id INTEGER PRIMARY KEY, a, b, c); CREATE INDEX i ON t (a)", NULL));
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp(NULL, &path, NULL);
    PageFile *file = page_file_new(skeleton, fd, false);
    load(file, paddings, rows);
    assert_true(page_file_finish(file, NULL));
    close(fd);
    assert_reads_back(path, paddings, rows);
    g_unlink(path);
}

/* Four index entries fill a page, so these counts end at every place in a tree of up to four levels. */
static void every_count_of_rows_makes_a_sound_tree(void **state G_GNUC_UNUSED)
{
    for (unsigned rows = 0; rows <= 160; rows++)
        assert_round_trip(rows, 1900, 1900);
}

static void records_around_the_overflow_limits_read_back(void **state G_GNUC_UNUSED)
{
    assert_round_trip(500, 1990, 2050);
    assert_round_trip(500, PAGE_SIZE - 80, PAGE_SIZE);
    assert_round_trip(300, 0, 5 * PAGE_SIZE);
}

static void a_table_of_three_levels_reads_back(void **state G_GNUC_UNUSED)
{
    assert_round_trip(2500, PAGE_SIZE / 2, PAGE_SIZE / 2);
    assert_round_trip(40000, 0, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_count_of_rows_makes_a_sound_tree),
        cmocka_unit_test(records_around_the_overflow_limits_read_back),
        cmocka_unit_test(a_table_of_three_levels_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
