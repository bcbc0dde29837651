#include "ingest/servers/redis_claims.h"

#include "input/text.h"

static unsigned hash_claim(const void *data)
{
    const Claim *claim = data;
    uint64_t hash = claim->key;
    for (size_t at = 0; at < claim->token.length; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, claim->token.data + at, MIN(sizeof word, claim->token.length - at));
        hash = hash_mix(hash ^ word);
    }
    return (unsigned)hash;
}

static int claims_equal(const void *left, const void *right)
{
    const Claim *a = left, *b = right;
    return a->key == b->key && a->token.length == b->token.length &&
           memcmp(a->token.data, b->token.data, a->token.length) == 0;
}

Keys *keys_new(Journal *journal)
{
    Keys *keys = g_new(Keys, 1);
    *keys = (Keys){journal, g_array_new(false, true, sizeof(Key)),
                   g_hash_table_new_full(hash_claim, claims_equal, g_free, NULL),
                   .latest = g_array_new(false, true, sizeof(Claim *))};
    pair_map_init(&keys->seats, INT32_MAX, INT32_MAX);
    return keys;
}

void keys_free(Keys *keys)
{
    g_array_unref(keys->keys);
    g_hash_table_unref(keys->claims);
    pair_map_clear(&keys->seats);
    g_array_unref(keys->latest);
    g_free(keys);
}

static Text identity_of(const Access *access)
{
    return is_distinctive(access->token) ? access->token : access->connection;
}

/* Clients of a Unix socket all have the same address, so they go by their tokens. */
uint32_t process_of(const Keys *keys, const Access *access)
{
    bool anonymous = text_starts_with(access->connection, "unix:");
    return names_intern(&keys->journal->processes, anonymous ? identity_of(access) : access->connection);
}

Claim *claim_find(const Keys *keys, const Access *access)
{
    return g_hash_table_lookup(keys->claims, &(Claim){access->key, identity_of(access)});
}

Claim *claim_of_connection(const Keys *keys, const Access *access)
{
    uint32_t seat = pair_map_find(&keys->seats, process_of(keys, access), access->key);
    return seat == NONE ? NULL : g_array_index(keys->latest, Claim *, seat);
}

static void take_seat(Keys *keys, Claim *claim)
{
    claim->seat = pair_map_add(&keys->seats, claim->process, claim->key);
    Claim **latest = array_reach(keys->latest, Claim *, claim->seat);
    if (*latest)
        (*latest)->seat = NONE;
    *latest = claim;
}

Claim *claim_for_attempt(Keys *keys, const Access *access, Claim *known)
{
    if (known && known->state == CLAIM_WAITING)
        return known;
    if (known)
        claim_free(keys, known);
    Text token = identity_of(access);
    Claim *claim = g_malloc(sizeof *claim + token.length);
    *claim = (Claim){access->key,
                     {memcpy(claim + 1, token.data, token.length), token.length},
                     .process = process_of(keys, access),
                     .request = NONE,
                     .enter = NONE,
                     .grant = NONE,
                     .ending = NONE,
                     .thief = NONE};
    take_seat(keys, claim);
    g_hash_table_add(keys->claims, claim);
    return claim;
}

void claim_free(Keys *keys, Claim *claim)
{
    if (claim->seat != NONE)
        g_array_index(keys->latest, Claim *, claim->seat) = NULL;
    g_hash_table_remove(keys->claims, claim);
}

void claim_confirm_theft(const Keys *keys, Claim *claim)
{
    if (claim->thief == NONE)
        return;
    entry_of(keys, claim->ending)->process = claim->thief;
    claim->ending = claim->thief = NONE;
}
