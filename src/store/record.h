/* A row in SQLite's record format (https://www.sqlite.org/fileformat2.html, section 2.1): a header with the type of
 * each value, then the values. */
#pragma once

#include "base/base.h"

enum {
    VARINT_MAX = 9,
    RECORD_COLUMNS = 32, /* with few long strings among them, so that the header's length takes one byte */
};

typedef struct Record {
    uint8_t header[1 + RECORD_COLUMNS * VARINT_MAX];
    size_t header_length;
    size_t header_needed; /* up to the last value that is not null: SQLite takes missing columns for nulls */
    GString *body;
} Record;

/* For values below 2^56. Returns the bytes that it took. */
static inline size_t varint_put(uint8_t *out, uint64_t value)
{
    size_t length = 1;
    for (uint64_t rest = value >> 7; rest; rest >>= 7)
        length++;
    out[length - 1] = value & 0x7f;
    for (size_t i = length - 1; i--;)
        out[i] = 0x80 | (value >>= 7);
    return length;
}

static inline void record_start(Record *record)
{
    record->header[1] = 0;
    record->header_length = 1;
    record->header_needed = 2;
    record->body->len = 0;
}

static inline void record_null(Record *record)
{
    record->header[record->header_length++] = 0;
}

/* Adds a value of the type, and returns room for it and for a word more. */
static inline char *record_value(Record *record, uint64_t type, size_t size)
{
    record->header_length += varint_put(record->header + record->header_length, type);
    record->header_needed = record->header_length;
    GString *body = record->body;
    size_t at = body->len;
    if (at + size + sizeof(uint64_t) >= body->allocated_len)
        g_string_set_size(body, at + size + sizeof(uint64_t));
    body->len = at + size;
    return body->str + at;
}

static inline void record_integer(Record *record, int64_t value)
{
    static const uint8_t type_by_bytes[] = {0, 1, 2, 3, 4, 5, 5, 6, 6}, size_by_type[] = {0, 1, 2, 3, 4, 6, 8};
    unsigned type = type_by_bytes[(64 - __builtin_clrsbll(value) + 7) / 8], size = size_by_type[type];
    uint64_t big_endian = GUINT64_TO_BE((uint64_t)value << (64 - 8 * size));
    memcpy(record_value(record, type, size), &big_endian, sizeof big_endian);
}

/* Null for NO_VALUE. */
static inline void record_number(Record *record, int64_t value)
{
    if (value == NO_VALUE)
        record_null(record);
    else
        record_integer(record, value);
}

/* Null if it is empty. */
static inline void record_text(Record *record, Text text)
{
    if (text.length)
        memcpy(record_value(record, 13 + 2 * text.length, text.length), text.data, text.length);
    else
        record_null(record);
}

static inline void record_blob(Record *record, const void *bytes, size_t length)
{
    memcpy(record_value(record, 12 + 2 * length, length), bytes, length);
}
