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

void sort_by_key(uint32_t *items, uint32_t count, const int64_t *keys)
{
    g_autofree uint32_t *spare = g_new(uint32_t, count);
    if (count)
        sort_stretches(items, count, keys, spare, 32);
}
