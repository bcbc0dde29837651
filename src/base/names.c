#include "base/names.h"

/* The bytes of a short name in one word, by loads that overlap rather than a loop. With the length, it is the name. */
static inline uint64_t short_word(const char *data, size_t length)
{
    if (length >= 4) {
        uint32_t head, tail;
        memcpy(&head, data, 4);
        memcpy(&tail, data + length - 4, 4);
        return (uint64_t)head << 32 | tail;
    }
    const unsigned char *bytes = (const unsigned char *)data;
    return length ? (uint64_t)bytes[0] << 16 | (uint64_t)bytes[length / 2] << 8 | bytes[length - 1] : 0;
}

static inline uint32_t hash_name(Text name)
{
    uint64_t hash = hash_mix(name.length), word;
    if (name.length <= 8)
        return (uint32_t)hash_mix(hash ^ short_word(name.data, name.length));
    for (size_t at = 0; at + 8 < name.length; at += 8) {
        memcpy(&word, name.data + at, 8);
        hash = hash_mix(hash ^ word);
    }
    memcpy(&word, name.data + name.length - 8, 8);
    return (uint32_t)hash_mix(hash ^ word);
}

static inline bool same_name(Text a, Text b)
{
    if (a.length != b.length)
        return false;
    return a.length <= 8 ? short_word(a.data, a.length) == short_word(b.data, b.length)
                         : memcmp(a.data, b.data, a.length) == 0;
}

static inline uint32_t slot_mask(const Names *names)
{
    return 2 * names->capacity - 1;
}

/* The name's slot, or the free one where it belongs. */
static inline NameSlot *find_slot(const Names *names, Text name, uint32_t hash)
{
    for (uint32_t at = hash;; at++) {
        NameSlot *slot = &names->slots[at & slot_mask(names)];
        if (!slot->id || (slot->hash == hash && same_name(names->texts[slot->id - 1], name)))
            return slot;
    }
}

G_GNUC_NO_INLINE static void grow(Names *names)
{
    g_autofree NameSlot *old = names->slots;
    uint32_t old_size = 2 * names->capacity;
    if (!names->storage)
        names->storage = g_string_chunk_new(4096);
    names->capacity = MAX(old_size, 32);
    names->texts = g_renew(Text, names->texts, names->capacity);
    names->slots = g_new0(NameSlot, 2 * (size_t)names->capacity);
    for (uint32_t i = 0; i < old_size; i++) {
        if (!old[i].id)
            continue;
        uint32_t at = old[i].hash;
        while (names->slots[at & slot_mask(names)].id)
            at++;
        names->slots[at & slot_mask(names)] = old[i];
    }
}

uint32_t names_intern(Names *names, Text name)
{
    if (G_UNLIKELY(names->count == names->capacity))
        grow(names);
    uint32_t hash = hash_name(name);
    NameSlot *slot = find_slot(names, name, hash);
    if (G_UNLIKELY(!slot->id)) {
        const char *copy = g_string_chunk_insert_len(names->storage, name.length ? name.data : "", (gssize)name.length);
        names->texts[names->count] = (Text){copy, name.length};
        *slot = (NameSlot){hash, ++names->count};
    }
    return slot->id - 1;
}

uint32_t names_find(const Names *names, Text name)
{
    return names->count ? find_slot(names, name, hash_name(name))->id - 1 : NONE;
}

void names_clear(Names *names)
{
    g_free(names->texts);
    g_free(names->slots);
    if (names->storage)
        g_string_chunk_free(names->storage);
    *names = (Names){0};
}

/* Steps over leading zeros, and returns the length of the number that is left. */
static size_t significant_digits(const char **number)
{
    *number += strspn(*number, "0");
    return strspn(*number, "0123456789");
}

int names_compare(const char *a, const char *b)
{
    const char *x = a, *y = b;
    while (*x && *y) {
        size_t length = 1;
        if (g_ascii_isdigit(*x) && g_ascii_isdigit(*y)) {
            length = significant_digits(&x);
            size_t other = significant_digits(&y);
            if (length != other)
                return length < other ? -1 : 1;
        }
        int order = memcmp(x, y, length);
        if (order)
            return order;
        x += length;
        y += length;
    }
    return *x || *y ? (unsigned char)*x - (unsigned char)*y : strcmp(a, b);
}
