/* Numbers pairs, such as (process, lock), from 0 in order of first sight, so that their state can live in an array.
 * It is a plain table while rows × columns is small and a hash table beyond, and unlike GHashTable it inlines. */
#pragma once

#include "base/base.h"

typedef struct PairSlot {
    uint64_t key;
    uint32_t id; /* plus one, so that zero is a free slot */
} PairSlot;

typedef struct PairMap {
    uint32_t count;
    uint64_t columns;
    uint32_t *table; /* ids plus one */
    PairSlot *slots;
    uint64_t mask;
    uint32_t hashed;  /* the count of those in `slots` */
    PairSlot *firsts; /* or NULL */
    bool firsts_by_row;
} PairMap;

/* A pair's row is below `rows` and its column below `columns`; the product must fit in 64 bits. */
void pair_map_init(PairMap *map, uint64_t rows, uint64_t columns);
/* For a trace's locks and processes. A log may have a new one of either for each request, and the hash table would then
 * miss the processor's cache every time. So the first pair of each row, or of each column if those are more, is kept in
 * an array. `lookups` is about how many there will be. */
void pair_map_init_for_names(PairMap *map, uint32_t rows, uint32_t columns, uint32_t lookups);
void pair_map_clear(PairMap *map);
/* NONE if the pair was never added. */
uint32_t pair_map_find(const PairMap *map, uint64_t row, uint64_t column);
uint32_t pair_map_add_hashed(PairMap *map, uint64_t key);

/* The pair's slot among the firsts, if that is free or is its own; else NULL. */
static inline PairSlot *pair_map_first(const PairMap *map, uint64_t row, uint64_t column)
{
    PairSlot *first = map->firsts ? &map->firsts[map->firsts_by_row ? row : column] : NULL;
    return first && (!first->id | (first->key == row * map->columns + column)) ? first : NULL;
}

/* The pair's number. A new pair gets the count of those before it. */
static inline uint32_t pair_map_add(PairMap *map, uint64_t row, uint64_t column)
{
    uint64_t key = row * map->columns + column;
    if (!map->table) {
        PairSlot *first = pair_map_first(map, row, column);
        if (!first)
            return pair_map_add_hashed(map, key);
        /* New pairs may come often and in no order, so there is no branch on that. */
        uint32_t is_new = !first->id;
        map->count += is_new;
        *first = (PairSlot){key, first->id | (map->count & -is_new)};
        return first->id - 1;
    }
    if (!map->table[key])
        map->table[key] = ++map->count;
    return map->table[key] - 1;
}

/* Starts to fetch the hash table's slot at which a search for the pair begins. */
static inline void pair_map_prefetch(const PairMap *map, uint64_t row, uint64_t column)
{
    __builtin_prefetch(&map->slots[hash_mix(row * map->columns + column) & map->mask]);
}
