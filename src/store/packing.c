#include "store/packing.h"

enum {
    PART_SIZE = 1 << 18
}; /* stays in the processor's cache from the copy to the checksum */

#define NULL_STRING UINT64_MAX

/* Against accidents, not forgery, and many times as fast as any GChecksum. Each step is a bijection of its lane, so a
 * change within one word always shows. */
static int64_t checksum_of(int64_t part, const uint8_t *bytes, size_t length)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t lanes[4] = {(uint64_t)part, length}, words[4];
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

struct Packer {
    Btree *table;
    Record record;
    int64_t part;
    size_t length;
    uint8_t bytes[PART_SIZE];
};

Packer *packer_new(PageFile *file)
{
    Packer *packer = g_new0(Packer, 1);
    packer->table = btree_new(file, "snapshot");
    packer->record.body = g_string_new(NULL);
    return packer;
}

static void write_part(Packer *packer)
{
    record_start(&packer->record);
    record_null(&packer->record);
    record_integer(&packer->record, checksum_of(++packer->part, packer->bytes, packer->length));
    record_blob(&packer->record, packer->bytes, packer->length);
    btree_add(packer->table, &packer->record);
    packer->length = 0;
}

void pack_bytes(Packer *packer, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        size_t step = MIN(length - done, PART_SIZE - packer->length);
        memcpy(packer->bytes + packer->length, (const uint8_t *)bytes + done, step);
        packer->length += step;
        done += step;
        if (packer->length == PART_SIZE)
            write_part(packer);
    }
}

void pack_number(Packer *packer, uint64_t number)
{
    pack_bytes(packer, &number, sizeof number);
}

void pack_text(Packer *packer, Text text)
{
    pack_number(packer, text.length);
    pack_bytes(packer, text.data, text.length);
}

void pack_string(Packer *packer, const char *string)
{
    if (string)
        pack_text(packer, text_of(string));
    else
        pack_number(packer, NULL_STRING);
}

void packer_finish(Packer *packer)
{
    if (packer->length)
        write_part(packer);
    btree_finish(packer->table);
    g_string_free(packer->record.body, TRUE);
    g_free(packer);
}

struct Unpacker {
    sqlite3_stmt *select;
    int64_t part;
    const uint8_t *bytes; /* what is left of the part */
    size_t length;
    uint64_t budget; /* the most that can be left of the stream */
    bool damaged;
    GString *text;
};

Unpacker *unpacker_new(sqlite3 *db, uint64_t file_size)
{
    Unpacker *unpacker = g_new0(Unpacker, 1);
    unpacker->select = sql_prepare(db, "SELECT checksum, bytes FROM snapshot ORDER BY part", NULL);
    unpacker->damaged = !unpacker->select;
    unpacker->budget = file_size;
    unpacker->text = g_string_new(NULL);
    return unpacker;
}

bool unpacker_expect(Unpacker *unpacker, bool condition)
{
    unpacker->damaged |= !condition;
    return !unpacker->damaged;
}

bool unpacker_is_sound(const Unpacker *unpacker)
{
    return !unpacker->damaged;
}

static bool read_part(Unpacker *unpacker)
{
    if (sqlite3_step(unpacker->select) != SQLITE_ROW)
        return false;
    unpacker->bytes = sqlite3_column_blob(unpacker->select, 1);
    unpacker->length = sqlite3_column_bytes(unpacker->select, 1);
    return unpacker->bytes && checksum_of(++unpacker->part, unpacker->bytes, unpacker->length) ==
                                  sqlite3_column_int64(unpacker->select, 0);
}

void unpack_bytes(Unpacker *unpacker, void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        if (unpacker->damaged || !unpacker_expect(unpacker, unpacker->length || read_part(unpacker))) {
            memset(bytes, 0, length);
            return;
        }
        size_t step = MIN(length - done, unpacker->length);
        memcpy((uint8_t *)bytes + done, unpacker->bytes, step);
        unpacker->bytes += step;
        unpacker->length -= step;
        unpacker_expect(unpacker, step <= unpacker->budget);
        unpacker->budget -= step;
        done += step;
    }
}

uint64_t unpack_number(Unpacker *unpacker)
{
    uint64_t number;
    unpack_bytes(unpacker, &number, sizeof number);
    return number;
}

uint32_t unpack_count(Unpacker *unpacker, size_t size)
{
    uint64_t count = unpack_number(unpacker);
    return unpacker_expect(unpacker, count < PEER_ALL && count * size <= unpacker->budget) ? count : 0;
}

Text unpack_text(Unpacker *unpacker)
{
    uint64_t length = unpack_number(unpacker);
    if (length == NULL_STRING)
        return (Text){0};
    g_string_set_size(unpacker->text, unpacker_expect(unpacker, length <= unpacker->budget) ? length : 0);
    unpack_bytes(unpacker, unpacker->text->str, unpacker->text->len);
    return (Text){unpacker->text->str, unpacker->text->len};
}

bool unpacker_finish(Unpacker *unpacker)
{
    bool sound = !unpacker->damaged;
    sqlite3_finalize(unpacker->select);
    g_string_free(unpacker->text, TRUE);
    g_free(unpacker);
    return sound;
}
