#include "store/btree.h"

enum {
    POINTER_SIZE = 4, /* of a page's number */

    /* How much of a record stays in its cell; the rest goes to overflow pages. */
    MOST_LOCAL_IN_TABLE = PAGE_SIZE - 35,
    MOST_LOCAL_IN_INDEX = (PAGE_SIZE - 12) * 64 / 255 - 23,
    LEAST_LOCAL = (PAGE_SIZE - 12) * 32 / 255 - 23,

    /* A page's type. */
    INDEX_PAGE = 0x02,
    TABLE_PAGE = 0x05,
    LEAF_PAGE = 0x08,
};

/* A cell, less the child that it starts with on an interior page. */
typedef struct Cell {
    uint32_t child;
    size_t size;
    uint8_t bytes[PAGE_SIZE];
} Cell;

/* The page that is being filled at one height. Cells grow down from its end, and their offsets up from its header. */
typedef struct Level {
    bool is_leaf;
    uint8_t page[PAGE_SIZE];
    size_t count, content, last_size;
    /* The cell that did not fit. It moves up to divide this page from the next, once the next is sure to have one. */
    Cell held;
    struct Level *above;
} Level;

struct Btree {
    PageFile *file;
    uint8_t *root;
    bool is_table;
    uint64_t rows;
    Level *leaves;
    Cell cell;
};

static Level *level_new(bool is_leaf)
{
    Level *level = g_new0(Level, 1);
    level->is_leaf = is_leaf;
    level->content = PAGE_SIZE;
    return level;
}

static size_t child_size(const Level *level)
{
    return level->is_leaf ? 0 : POINTER_SIZE;
}

static size_t offsets_end(const Level *level)
{
    return 8 + child_size(level) + 2 * level->count;
}

static bool fits(const Level *level, const Cell *cell)
{
    return offsets_end(level) + 2 + child_size(level) + cell->size <= level->content;
}

static void put_cell(Level *level, const Cell *cell)
{
    level->content -= child_size(level) + cell->size;
    if (!level->is_leaf)
        put_32(level->page + level->content, cell->child);
    memcpy(level->page + level->content + child_size(level), cell->bytes, cell->size);
    put_16(level->page + offsets_end(level), level->content);
    level->count++;
    level->last_size = cell->size;
}

static void take_last_cell(Level *level, Cell *cell)
{
    uint32_t child = 0;
    memcpy(&child, level->page + level->content, child_size(level));
    cell->child = GUINT32_FROM_BE(child);
    cell->size = level->last_size;
    memcpy(cell->bytes, level->page + level->content + child_size(level), cell->size);
    level->content += child_size(level) + cell->size;
    level->count--;
}

/* Completes the page in `out`, and leaves the level empty. */
static void seal_page(const Btree *tree, Level *level, uint32_t last_child, uint8_t *out)
{
    uint8_t *page = level->page;
    page[0] = (tree->is_table ? TABLE_PAGE : INDEX_PAGE) | (level->is_leaf ? LEAF_PAGE : 0);
    put_16(page + 3, level->count);
    put_16(page + 5, level->content);
    if (!level->is_leaf)
        put_32(page + 8, last_child);
    memset(page + offsets_end(level), 0, level->content - offsets_end(level));
    memcpy(out, page, PAGE_SIZE);
    level->count = 0;
    level->content = PAGE_SIZE;
}

static uint32_t write_page(const Btree *tree, Level *level, uint32_t last_child)
{
    uint32_t number = page_file_next(tree->file);
    seal_page(tree, level, last_child, page_file_append(tree->file));
    return number;
}

static void add_cell(const Btree *tree, Level *level, const Cell *cell);

/* Ends the page at the divider, which moves up and points to it. */
static void divide(const Btree *tree, Level *level, Cell *divider)
{
    divider->child = write_page(tree, level, divider->child);
    if (!level->above)
        level->above = level_new(false);
    add_cell(tree, level->above, divider);
    divider->size = 0;
}

static void add_cell(const Btree *tree, Level *level, const Cell *cell)
{
    if (level->held.size)
        divide(tree, level, &level->held);
    if (fits(level, cell)) {
        put_cell(level, cell);
    } else if (tree->is_table && level->is_leaf) {
        /* A table keeps all its rows in leaves, and divides them by rowid. */
        level->held.size = varint_put(level->held.bytes, tree->rows - 1);
        add_cell(tree, level, cell);
    } else {
        level->held = *cell;
    }
}

/* Returns the first page's number. */
static uint32_t write_overflow(PageFile *file, const char *bytes, size_t length)
{
    uint32_t first = page_file_next(file);
    while (length) {
        size_t step = MIN(length, PAGE_SIZE - POINTER_SIZE);
        uint8_t *page = page_file_append(file);
        put_32(page, step < length ? page_file_next(file) : 0);
        memcpy(page + POINTER_SIZE, bytes, step);
        memset(page + POINTER_SIZE + step, 0, PAGE_SIZE - POINTER_SIZE - step);
        bytes += step;
        length -= step;
    }
    return first;
}

static size_t local_size(const Btree *tree, size_t size)
{
    size_t most = tree->is_table ? MOST_LOCAL_IN_TABLE : MOST_LOCAL_IN_INDEX;
    if (size <= most)
        return size;
    size_t filling_pages = LEAST_LOCAL + (size - LEAST_LOCAL) % (PAGE_SIZE - POINTER_SIZE);
    return filling_pages <= most ? filling_pages : LEAST_LOCAL;
}

Btree *btree_new(PageFile *file, const char *name)
{
    Btree *tree = g_new0(Btree, 1);
    tree->file = file;
    tree->root = page_file_root(file, name, &tree->is_table);
    tree->leaves = level_new(true);
    return tree;
}

void btree_add(Btree *tree, Record *record)
{
    size_t header = record->header_needed, size = header + record->body->len, local = local_size(tree, size);
    g_assert(header < 0x80);
    record->header[0] = header;
    tree->rows++;

    uint8_t *out = tree->cell.bytes;
    out += varint_put(out, size);
    if (tree->is_table)
        out += varint_put(out, tree->rows);
    out = mempcpy(out, record->header, header);
    out = mempcpy(out, record->body->str, local - header);
    if (local < size) {
        put_32(out, write_overflow(tree->file, record->body->str + local - header, size - local));
        out += POINTER_SIZE;
    }
    tree->cell.size = out - tree->cell.bytes;
    add_cell(tree, tree->leaves, &tree->cell);
}

void btree_finish(Btree *tree)
{
    uint32_t last_child = 0;
    for (Level *level = tree->leaves, *above; level; level = above) {
        if (level->held.size) {
            /* No page may be empty, so the cell before the held one divides, and the held one gets the last page. */
            take_last_cell(level, &tree->cell);
            divide(tree, level, &tree->cell);
            put_cell(level, &level->held);
        }
        above = level->above;
        if (above)
            last_child = write_page(tree, level, last_child);
        else
            seal_page(tree, level, last_child, tree->root);
        g_free(level);
    }
    g_free(tree);
}
