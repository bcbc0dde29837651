#include "input/repeats.h"

#include "base/sort.h"

/* A fast loop may enter and leave twice in each instant. It never has an instant of just one line, twice. */
enum {
    LEAST_INSTANTS = 4,
    LEAST_ONE_LINE_INSTANTS = 2,
};

void repeat_counter_clear(RepeatCounter *counter)
{
    pair_map_clear(&counter->lines);
    g_clear_pointer(&counter->counts, g_array_unref);
}

uint32_t repeat_count(RepeatCounter *counter, uint64_t hash, uint64_t key)
{
    if (!counter->counts) {
        counter->counts = g_array_new(false, false, sizeof(uint32_t));
        pair_map_init(&counter->lines, 1, UINT64_MAX);
    }
    uint32_t id = pair_map_add(&counter->lines, 0, hash ^ hash_mix(key + 1));
    if (id == counter->counts->len)
        *array_push(counter->counts, uint32_t) = 0;
    return g_array_index(counter->counts, uint32_t, id)++;
}

static uint32_t instant_end(const ShippedLine *lines, const uint32_t *order, uint32_t start, uint32_t count)
{
    const ShippedLine *first = &lines[order[start]];
    while (start < count && lines[order[start]].time == first->time && lines[order[start]].host == first->host)
        start++;
    return start;
}

/* The end of the instants from `start` on in which every line comes twice, and whether they are enough to judge. */
static uint32_t doubled_end(const ShippedLine *lines, const uint32_t *order, uint32_t start, uint32_t count,
                            bool *enough)
{
    unsigned instants = 0, one_line_instants = 0;
    for (uint32_t host = lines[order[start]].host; start < count && lines[order[start]].host == host; instants++) {
        uint32_t end = instant_end(lines, order, start, count);
        uint64_t unpaired = 0; /* equal hashes cancel */
        for (uint32_t i = start; i < end; i++)
            unpaired ^= lines[order[i]].hash;
        if (unpaired || lines[order[start]].time == NO_VALUE)
            break;
        one_line_instants += end - start == 2;
        start = end;
    }
    *enough = instants >= LEAST_INSTANTS && one_line_instants >= LEAST_ONE_LINE_INSTANTS;
    return start;
}

void mark_resent_lines(ShippedLine *lines, const uint32_t *order, uint32_t count)
{
    if (!count)
        return;
    g_autofree uint32_t *by_host = g_memdup2(order, count * sizeof *order);
    g_autofree int64_t *hosts = g_new(int64_t, count);
    for (uint32_t i = 0; i < count; i++)
        hosts[i] = lines[i].host;
    sort_by_key(by_host, count, hosts);
    g_auto(RepeatCounter) counter = {0};
    for (uint32_t start = 0; start < count;) {
        bool enough;
        uint32_t end = doubled_end(lines, by_host, start, count, &enough);
        for (uint32_t i = start; enough && i < end; i++)
            lines[by_host[i]].is_copy = repeat_count(&counter, lines[by_host[i]].hash, 0) % 2;
        start = end > start ? end : instant_end(lines, by_host, start, count);
    }
}
