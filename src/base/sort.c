#include "base/sort.h"

/* Merges the sorted stretches [0, middle) and [middle, count), moving only the part where they cross. */
static void merge(uint32_t *items, uint32_t middle, uint32_t count, const int64_t *keys, uint32_t *spare)
{
    uint32_t from = middle;
    for (int64_t least = keys[items[middle]]; from && keys[items[from - 1]] > least;)
        from--;
    uint32_t length = middle - from, left = 0, right = middle;
    memcpy(spare, items + from, length * sizeof *items);
    while (left < length && right < count) {
        uint32_t a = spare[left], b = items[right];
        bool take_right = keys[b] < keys[a];
        items[from++] = take_right ? b : a;
        right += take_right;
        left += !take_right;
    }
    memcpy(items + from, spare + left, (length - left) * sizeof *items);
}

/* Sorts at least the first item, and up to 2^depth sorted stretches. Returns how many items that was. */
static uint32_t sort_stretches(uint32_t *items, uint32_t count, const int64_t *keys, uint32_t *spare, int depth)
{
    uint32_t done = 1;
    while (done < count && keys[items[done - 1]] <= keys[items[done]])
        done++;
    for (int level = 0; level < depth && done < count; level++) {
        uint32_t more = sort_stretches(items + done, count - done, keys, spare, level);
        merge(items, done, done + more, keys, spare);
        done += more;
    }
    return done;
}

enum {
    MOST_BUCKETS = 4096,
    FEW_STRETCHES = 16,
    FEW_ITEMS = 16,
};

typedef struct Buckets {
    int64_t least; /* but for NO_VALUE, which goes in the first */
    unsigned shift;
    uint32_t count;
} Buckets;

static inline uint32_t bucket_of(Buckets buckets, int64_t key)
{
    return (uint32_t)(((uint64_t)MAX(key, buckets.least) - (uint64_t)buckets.least) >> buckets.shift);
}

/* About as many as there are items. None if the items are few sorted stretches, which are quicker to merge. */
static Buckets buckets_for(const uint32_t *items, uint32_t count, const int64_t *keys)
{
    Buckets buckets = {INT64_MAX};
    int64_t most = NO_VALUE, before = NO_VALUE;
    uint32_t falls = 0;
    for (uint32_t i = 0; i < count; i++) {
        int64_t key = keys[items[i]];
        buckets.least = MIN(buckets.least, key == NO_VALUE ? INT64_MAX : key);
        most = MAX(most, key);
        falls += key < before;
        before = key;
    }
    if (falls < FEW_STRETCHES || most == buckets.least)
        return buckets;
    uint64_t range = (uint64_t)most - (uint64_t)buckets.least;
    while (range >> buckets.shift >= MIN(2 * (uint64_t)count, MOST_BUCKETS))
        buckets.shift++;
    buckets.count = (range >> buckets.shift) + 1;
    return buckets;
}

static void insert_each(uint32_t *items, uint32_t count, const int64_t *keys)
{
    for (uint32_t i = 1; i < count; i++) {
        uint32_t item = items[i], at = i;
        for (; at && keys[items[at - 1]] > keys[item]; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

/* Merging thousands of files would fetch each key from memory a dozen times. So the items are first put into buckets,
 * by their keys' leading bits. A large bucket is sorted in the same way. A run of small ones is then nearly in order.
 */
static void sort_items(uint32_t *items, uint32_t count, const int64_t *keys, uint32_t *spare)
{
    Buckets buckets = buckets_for(items, count, keys);
    if (!buckets.count) {
        sort_stretches(items, count, keys, spare, 32);
        return;
    }
    uint32_t ends[MOST_BUCKETS + 1];
    memset(ends, 0, (buckets.count + 1) * sizeof *ends);
    for (uint32_t i = 0; i < count; i++)
        ends[bucket_of(buckets, keys[items[i]]) + 1]++;
    for (uint32_t bucket = 1; bucket < buckets.count; bucket++)
        ends[bucket] += ends[bucket - 1];
    for (uint32_t i = 0; i < count; i++)
        spare[ends[bucket_of(buckets, keys[items[i]])]++] = items[i];
    memcpy(items, spare, count * sizeof *items);
    uint32_t sorted = 0;
    for (uint32_t bucket = 0, from = 0; bucket < buckets.count; from = ends[bucket++]) {
        if (ends[bucket] - from <= FEW_ITEMS)
            continue;
        insert_each(items + sorted, from - sorted, keys);
        sort_items(items + from, ends[bucket] - from, keys, spare);
        sorted = ends[bucket];
    }
    insert_each(items + sorted, count - sorted, keys);
}

void sort_by_key(uint32_t *items, uint32_t count, const int64_t *keys)
{
    g_autofree uint32_t *spare = column_new(uint32_t, count);
    if (count)
        sort_items(items, count, keys, spare);
}

int compare_indexes(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

int compare_name_pointers(const void *a, const void *b)
{
    return names_compare(*(char *const *)a, *(char *const *)b);
}

int compare_name_ids(const void *a, const void *b, void *names)
{
    return names_compare(names_get(names, *(const uint32_t *)a), names_get(names, *(const uint32_t *)b));
}
