/* A database file under construction: a skeleton that SQLite made, then the pages that store/btree.h appends. */
#pragma once

#include "store/sql.h"

enum {
    PAGE_SIZE = 8192
};

typedef struct PageFile PageFile;

/* An in-memory database, for the schema and the small tables. */
sqlite3 *skeleton_new(GError **error);

/* Begins a copy of the skeleton in the empty file. A durable one is sent on to the disk as it grows, so that the final
 * fsync has little to wait for. */
PageFile *page_file_new(sqlite3 *skeleton, int fd, bool durable);
/* The root page of one of the skeleton's tables or indexes, to be overwritten. */
uint8_t *page_file_root(PageFile *file, const char *name, bool *is_table);
/* The number that the next page will have. */
uint32_t page_file_next(const PageFile *file);
/* Room for that page, to be filled before the next call. */
uint8_t *page_file_append(PageFile *file);
/* True once a write has failed, after which nothing more is written. */
bool page_file_failed(const PageFile *file);
/* Frees the file. */
bool page_file_finish(PageFile *file, GError **error);

static inline void put_16(uint8_t *out, uint32_t value)
{
    out[0] = value >> 8;
    out[1] = value;
}

static inline void put_32(uint8_t *out, uint32_t value)
{
    put_16(out, value >> 16);
    put_16(out + 2, value);
}
