#include "store/blocks.h"

/* Each step is a bijection of its lane, so a change within one word always shows. */
int64_t block_checksum(int64_t number, Text block)
{
    const char *bytes = block.data;
    size_t length = block.length;
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t lanes[4] = {(uint64_t)number, length}, words[4];
    for (size_t at = 0; at < length; at += sizeof words) {
        if (length - at >= sizeof words)
            memcpy(words, bytes + at, sizeof words);
        else
            memcpy(memset(words, 0, sizeof words), bytes + at, length - at);
        for (size_t i = 0; i < G_N_ELEMENTS(lanes); i++)
            lanes[i] = ((lanes[i] << 29 | lanes[i] >> 35) ^ words[i]) * odd;
    }
    uint64_t sum = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(lanes); i++)
        sum = (sum ^ lanes[i]) * odd;
    return (int64_t)sum;
}

sqlite3_stmt *block_insert_new(sqlite3 *db, const char *table, GError **error)
{
    g_autofree char *sql = g_strdup_printf("INSERT INTO %s VALUES (?, ?, ?)", table);
    return sql_prepare(db, sql, error);
}

bool block_insert(sqlite3_stmt *insert, int64_t number, Text bytes, GError **error)
{
    sqlite3_bind_int64(insert, 1, number);
    sqlite3_bind_int64(insert, 2, block_checksum(number, bytes));
    sqlite3_bind_blob64(insert, 3, bytes.data, bytes.length, SQLITE_STATIC);
    return sql_run(insert, error);
}

sqlite3_stmt *block_select_new(sqlite3 *db, const char *table)
{
    g_autofree char *sql = g_strdup_printf("SELECT checksum, bytes FROM %s WHERE rowid = ?", table);
    return sql_prepare(db, sql, NULL);
}

Text block_select(sqlite3_stmt *select, int64_t number)
{
    sqlite3_reset(select);
    sqlite3_bind_int64(select, 1, number);
    if (sqlite3_step(select) != SQLITE_ROW)
        return (Text){0};
    Text bytes = {sqlite3_column_blob(select, 1)};
    bytes.length = sqlite3_column_bytes(select, 1);
    bool sound = bytes.data && block_checksum(number, bytes) == sqlite3_column_int64(select, 0);
    return sound ? bytes : (Text){0};
}
