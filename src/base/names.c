#include "base/names.h"

#include "base/lanes.h"

enum {
    CACHED_NAMES = 4096, /* a larger table does not stay in the processor's cache */
    FETCHED_AHEAD = 12,  /* names */
};

static inline uint32_t hash_name(Text name, TextEnds ends)
{
    uint64_t hash = ends.tail + name.length;
    for (size_t at = 8; at + 8 < name.length; at += 8)
        hash = hash_mix(hash) ^ word_at(name.data + at);
    return (uint32_t)hash_mix(hash_mix(ends.head) ^ hash);
}

static inline bool same_name(Text known, Text name, TextEnds ends)
{
    if (known.length != name.length)
        return false;
    TextEnds other = text_ends(known);
    return other.head == ends.head && other.tail == ends.tail &&
           (name.length <= TEXT_ENDS_BYTES || memcmp(known.data, name.data, name.length) == 0);
}

/* A table that is small enough to stay in the cache is kept sparse, since there a collision is what costs most. */
static inline uint32_t slot_count(uint32_t capacity)
{
    return MAX(2 * capacity, MIN(8 * (uint64_t)capacity, 8192));
}

static inline uint32_t slot_mask(const Names *names)
{
    return slot_count(names->capacity) - 1;
}

/* The name's slot, or the free one where it belongs. */
static inline NameSlot *find_slot(const Names *names, Text name, uint32_t *hash)
{
    TextEnds ends = text_ends(name);
    for (uint32_t at = *hash = hash_name(name, ends);; at++) {
        NameSlot *slot = &names->slots[at & slot_mask(names)];
        if (!slot->id || (slot->hash == *hash && same_name(names->texts[slot->id - 1], name, ends)))
            return slot;
    }
}

G_GNUC_NO_INLINE static void grow(Names *names)
{
    g_autofree NameSlot *old = names->slots;
    uint32_t old_size = slot_count(names->capacity);
    if (!names->storage)
        names->storage = g_string_chunk_new(4096);
    names->capacity = MAX(2 * names->capacity, 16);
    size_t size = slot_count(names->capacity);
    names->texts = column_resize(names->texts, names->capacity, sizeof(Text));
    names->slots = memset(column_new(NameSlot, size), 0, size * sizeof(NameSlot));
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
    uint32_t hash;
    NameSlot *slot = find_slot(names, name, &hash);
    if (G_UNLIKELY(!slot->id)) {
        const char *copy = g_string_chunk_insert_len(names->storage, name.length ? name.data : "", (gssize)name.length);
        names->texts[names->count] = (Text){copy, name.length};
        *slot = (NameSlot){hash, ++names->count};
    }
    return slot->id - 1;
}

uint32_t *names_merge(Names *to, const Names *from)
{
    uint32_t *ids = indexes_new(from->count);
    for (uint32_t id = 0; id < from->count; id++) {
        if (to->count > CACHED_NAMES && id + FETCHED_AHEAD < from->count) {
            Text later = from->texts[id + FETCHED_AHEAD];
            __builtin_prefetch(&to->slots[hash_name(later, text_ends(later)) & slot_mask(to)]);
        }
        ids[id] = names_intern(to, from->texts[id]);
    }
    return ids;
}

uint32_t names_find(const Names *names, Text name)
{
    uint32_t hash;
    return names->count ? find_slot(names, name, &hash)->id - 1 : NONE;
}

void names_forget(Names *names)
{
    if (names->count < names->capacity / 8) {
        names_clear(names);
    } else if (names->count) {
        memset(names->slots, 0, slot_count(names->capacity) * sizeof(NameSlot));
        g_string_chunk_clear(names->storage);
        names->count = 0;
    }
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
    while (**number == '0')
        ++*number;
    size_t length = 0;
    while (g_ascii_isdigit((*number)[length]))
        length++;
    return length;
}

int names_compare(const char *a, const char *b)
{
    size_t same = 0;
    while (a[same] && a[same] == b[same])
        same++;
    while (same && g_ascii_isdigit(a[same - 1]))
        same--;
    const char *x = a + same, *y = b + same;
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
