/* Loads a database's large tables and indexes by writing their pages.
 *
 * SQLite has no bulk loader. Its fastest way in, INSERT … SELECT from a virtual table, spends longer on each column and
 * on each index than locktrace spends on reading and checking the whole log. Rows that come in order need none of that
 * work: they fill one leaf after another, and each level above holds the cells that divide the pages below.
 *
 *     skeleton, made by SQLite            pages appended here
 *     ┌────────┬──────────────┬───────┬──────┬──────┬──────────┬──────┬──────────┬─
 *     │ schema │ small tables │ roots │ leaf │ leaf │ interior │ leaf │ overflow │ …
 *     └────────┴──────────────┴───────┴──────┴──────┴──────────┴──────┴──────────┴─
 *
 * The layout is that of https://www.sqlite.org/fileformat2.html, which SQLite keeps stable. */
#pragma once

#include "store/page_file.h"
#include "store/record.h"

typedef struct Btree Btree;

/* `name` is an empty table or index of the skeleton. */
Btree *btree_new(PageFile *file, const char *name);
/* A table's rows get the rowids 1, 2, 3…, and have a null in the place of an INTEGER PRIMARY KEY. An index's entries
 * are its columns and then the rowid, and must come in order. */
void btree_add(Btree *tree, Record *record);
/* Frees the tree. */
void btree_finish(Btree *tree);
