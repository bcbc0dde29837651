#include "base/pair_map.h"

/* The table's pages are touched only where pairs fall. */
enum {
    TABLE_LIMIT = 1 << 22,
    CELLS_A_LOOKUP = 8, /* with more, fetching the table's pages costs more than hashing */
    FIRST_SLOTS = 1024,
};

static PairSlot *slots_new(uint64_t count)
{
    return memset(column_new(PairSlot, count), 0, count * sizeof(PairSlot));
}

static void init_within(PairMap *map, uint64_t rows, uint64_t columns, uint64_t most_cells)
{
    *map = (PairMap){.columns = columns};
    if ((__uint128_t)rows * columns <= most_cells) {
        map->table = g_new0(uint32_t, rows * columns + 1);
    } else {
        map->slots = slots_new(FIRST_SLOTS);
        map->mask = FIRST_SLOTS - 1;
    }
}

void pair_map_init(PairMap *map, uint64_t rows, uint64_t columns)
{
    init_within(map, rows, columns, TABLE_LIMIT);
}

void pair_map_init_for_names(PairMap *map, uint32_t rows, uint32_t columns, uint32_t lookups)
{
    init_within(map, rows, columns, MIN(TABLE_LIMIT, (uint64_t)CELLS_A_LOOKUP * lookups));
    map->firsts_by_row = rows > columns;
    map->firsts = map->table ? NULL : slots_new(MAX(rows, columns));
}

void pair_map_clear(PairMap *map)
{
    g_free(map->table);
    g_free(map->slots);
    g_free(map->firsts);
    *map = (PairMap){0};
}

static PairSlot *find_slot(const PairMap *map, uint64_t key)
{
    for (uint64_t at = hash_mix(key);; at++) {
        PairSlot *slot = &map->slots[at & map->mask];
        if (!slot->id || slot->key == key)
            return slot;
    }
}

uint32_t pair_map_find(const PairMap *map, uint64_t row, uint64_t column)
{
    if (!map->count)
        return NONE;
    uint64_t key = row * map->columns + column;
    const PairSlot *first = pair_map_first(map, row, column);
    return (map->table ? map->table[key] : first ? first->id : find_slot(map, key)->id) - 1;
}

static void grow(PairMap *map)
{
    g_autofree PairSlot *old = map->slots;
    uint64_t old_size = map->mask + 1;
    map->slots = slots_new(2 * old_size);
    map->mask = 2 * old_size - 1;
    for (uint64_t i = 0; i < old_size; i++)
        if (old[i].id)
            *find_slot(map, old[i].key) = old[i];
}

uint32_t pair_map_add_hashed(PairMap *map, uint64_t key)
{
    if (map->hashed >= map->mask / 4 * 3)
        grow(map);
    PairSlot *slot = find_slot(map, key);
    if (!slot->id) {
        *slot = (PairSlot){key, ++map->count};
        map->hashed++;
    }
    return slot->id - 1;
}
