#include "base/pair_map.h"

/* The table's pages are touched only where pairs fall. */
enum {
    TABLE_LIMIT = 1 << 22,
    FIRST_SLOTS = 1024
};

void pair_map_init(PairMap *map, uint64_t rows, uint64_t columns)
{
    *map = (PairMap){.columns = columns};
    if ((__uint128_t)rows * columns <= TABLE_LIMIT) {
        map->table = g_new0(uint32_t, rows * columns + 1);
    } else {
        map->slots = g_new0(PairSlot, FIRST_SLOTS);
        map->mask = FIRST_SLOTS - 1;
    }
}

void pair_map_clear(PairMap *map)
{
    g_free(map->table);
    g_free(map->slots);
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
    return (map->table ? map->table[key] : find_slot(map, key)->id) - 1;
}

static void grow(PairMap *map)
{
    g_autofree PairSlot *old = map->slots;
    uint64_t old_size = map->mask + 1;
    map->slots = memset(column_new(PairSlot, 2 * old_size), 0, 2 * old_size * sizeof(PairSlot));
    map->mask = 2 * old_size - 1;
    for (uint64_t i = 0; i < old_size; i++)
        if (old[i].id)
            *find_slot(map, old[i].key) = old[i];
}

uint32_t pair_map_add_hashed(PairMap *map, uint64_t key)
{
    if (map->count >= map->mask / 4 * 3)
        grow(map);
    PairSlot *slot = find_slot(map, key);
    if (!slot->id)
        *slot = (PairSlot){key, ++map->count};
    return slot->id - 1;
}
