#include "checkers/replay/shape.h"

#include "checkers/replay/player.h"

/* One process at one lock. */
typedef struct Seat {
    uint32_t lock;
    uint32_t asks; /* other processes; NONE after a broadcast */
    bool grants;
} Seat;

typedef struct LockShape {
    uint32_t members, granters;
} LockShape;

typedef struct Seats {
    PairMap index;
    GArray *items;
} Seats;

static Seat *seat_at(Seats *seats, uint32_t lock, uint32_t process)
{
    uint32_t id = pair_map_add(&seats->index, lock, process);
    if (id == seats->items->len)
        g_array_append_val(seats->items, (Seat){lock});
    return &g_array_index(seats->items, Seat, id);
}

static bool has_named_ends(const Channel *channel)
{
    return channel->sender != NONE && channel->receiver < PEER_ALL;
}

static bool carries_requests(const Order *order, const Channel *channel)
{
    return order_channel(order, channel->receiver, channel->sender, channel->lock, MESSAGE_REQUEST) ||
           order_channel(order, channel->sender, channel->receiver, channel->lock, MESSAGE_REQUEST);
}

static void note_channel(const Order *order, const Channel *channel, Shape *shape, Seats *seats)
{
    Kinds kind = channel_kinds(channel);
    shape->sent |= channel->sent && channel->sender != NONE ? kind : 0;
    shape->received |= channel->received ? kind : 0;
    shape->has_broadcasts |= channel->receiver == PEER_ALL;
    shape->writes_to_self |= channel->sender == channel->receiver;
    if (kind == KIND(TOKEN) && has_named_ends(channel) && !carries_requests(order, channel))
        shape->token_keeps_to_edges = false;
    if (channel->receiver < PEER_ALL)
        seat_at(seats, channel->lock, channel->receiver);
    if (channel->sender == NONE)
        return;
    Seat *sender = seat_at(seats, channel->lock, channel->sender);
    sender->grants |= kind == KIND(REPLY);
    if (kind == KIND(REQUEST) && channel->receiver >= PEER_ALL)
        sender->asks = NONE;
    else if (kind == KIND(REQUEST) && sender->asks != NONE)
        sender->asks += channel->sender != channel->receiver;
}

static void count_seats(const Order *order, const GArray *seats, Shape *shape)
{
    g_autofree LockShape *locks = g_new0(LockShape, order->trace->locks.count);
    for (guint i = 0; i < seats->len; i++) {
        const Seat *seat = &g_array_index(seats, Seat, i);
        LockShape *lock = &locks[seat->lock];
        lock->members++;
        lock->granters += seat->grants;
        shape->members = MAX(shape->members, lock->members);
        shape->one_granter &= lock->granters <= 1;
    }
    uint32_t askers = 0, of_everyone = 0;
    for (guint i = 0; i < seats->len; i++) {
        const Seat *seat = &g_array_index(seats, Seat, i);
        askers += seat->asks > 0;
        of_everyone += seat->asks > 0 && seat->asks >= locks[seat->lock].members - 1;
    }
    shape->asks_everyone = 2 * of_everyone > askers;
}

Shape shape_of(const Order *order)
{
    const Trace *trace = order->trace;
    Shape shape = {.one_granter = true,
                   .token_keeps_to_edges = true,
                   .has_stamps = trace->stamp != NULL,
                   .has_origins = trace->origin != NULL};
    if (!channel_count(order))
        return shape;
    Seats seats = {.items = g_array_new(false, false, sizeof(Seat))};
    pair_map_init(&seats.index, trace->locks.count, trace->processes.count);
    for (uint32_t i = 0; i < channel_count(order); i++)
        if (channel_kinds(channel_number(order, i)))
            note_channel(order, channel_number(order, i), &shape, &seats);
    count_seats(order, seats.items, &shape);
    pair_map_clear(&seats.index);
    g_array_unref(seats.items);
    return shape;
}

/* Who sent requests to whom, on any lock. */
typedef struct Graph {
    uint32_t count;
    uint32_t *first; /* by process, and one more: where its neighbours begin */
    uint32_t *neighbours;
} Graph;

static bool is_edge(const Channel *channel)
{
    return channel_kinds(channel) == KIND(REQUEST) && has_named_ends(channel);
}

static Graph request_graph(const Order *order)
{
    uint32_t count = order->trace->processes.count, channels = channel_count(order);
    Graph graph = {count, g_new0(uint32_t, count + 1), g_new(uint32_t, 2 * (size_t)channels + 1)};
    for (uint32_t i = 0; i < channels; i++) {
        const Channel *channel = channel_number(order, i);
        if (is_edge(channel)) {
            graph.first[channel->sender]++;
            graph.first[channel->receiver]++;
        }
    }
    for (uint32_t process = 0; process < count; process++)
        graph.first[process + 1] += graph.first[process];
    for (uint32_t i = 0; i < channels; i++) {
        const Channel *channel = channel_number(order, i);
        if (is_edge(channel)) {
            graph.neighbours[--graph.first[channel->sender]] = channel->receiver;
            graph.neighbours[--graph.first[channel->receiver]] = channel->sender;
        }
    }
    return graph;
}

/* Searches breadth first through processes whose depth is still 0, and returns the last that it reaches. */
static uint32_t farthest_from(const Graph *graph, uint32_t start, uint32_t *depths, uint32_t *queue)
{
    uint32_t length = 0;
    queue[length++] = start;
    depths[start] = 1;
    for (uint32_t at = 0; at < length; at++) {
        for (uint32_t i = graph->first[queue[at]]; i < graph->first[queue[at] + 1]; i++) {
            if (!depths[graph->neighbours[i]]) {
                depths[graph->neighbours[i]] = depths[queue[at]] + 1;
                queue[length++] = graph->neighbours[i];
            }
        }
    }
    return queue[length - 1];
}

/* Of the part of the tree that requests used. In a tree, the farthest from anywhere is an end of a longest path. */
static uint32_t diameter_of(const Order *order)
{
    Graph graph = request_graph(order);
    g_autofree uint32_t *seen = g_new0(uint32_t, graph.count + 1), *depths = g_new0(uint32_t, graph.count + 1);
    g_autofree uint32_t *queue = g_new(uint32_t, graph.count + 1);
    uint32_t diameter = 0;
    for (uint32_t process = 0; process < graph.count; process++) {
        if (seen[process])
            continue;
        uint32_t end = farthest_from(&graph, farthest_from(&graph, process, seen, queue), depths, queue);
        diameter = MAX(diameter, depths[end] - 1);
    }
    g_free(graph.first);
    g_free(graph.neighbours);
    return diameter;
}

/* The most processes that any one asks about one lock. */
static uint32_t quorum_of(const Order *order)
{
    Seats seats = {.items = g_array_new(false, false, sizeof(Seat))};
    pair_map_init(&seats.index, order->trace->locks.count, order->trace->processes.count);
    uint32_t quorum = 0;
    for (uint32_t i = 0; i < channel_count(order); i++) {
        const Channel *channel = channel_number(order, i);
        uint32_t asks = is_edge(channel) ? ++seat_at(&seats, channel->lock, channel->sender)->asks : 0;
        quorum = MAX(quorum, asks);
    }
    pair_map_clear(&seats.index);
    g_array_unref(seats.items);
    return quorum;
}

static Bound bound_of(const Order *order, const Shape *shape, const Formula *formula)
{
    int64_t processes = shape->members ? shape->members : order->trace->processes.count;
    int64_t value = formula->constant + formula->per_n * processes;
    value += formula->per_d ? formula->per_d * (int64_t)diameter_of(order) : 0;
    value += formula->per_k ? formula->per_k * (int64_t)quorum_of(order) : 0;
    Bound bound = {formula->text, MAX(value, 0)};
    if (formula->per_n || formula->per_d || formula->per_k)
        g_snprintf(bound.text, sizeof bound.text, "%s = %" G_GUINT64_FORMAT "%s%s", formula->text, bound.value,
                   formula->caveat ? " " : "", formula->caveat ? formula->caveat : "");
    else
        g_strlcpy(bound.text, formula->text, sizeof bound.text);
    return bound;
}

Bounds bounds_of(const Order *order, const Shape *shape, const Protocol *protocol)
{
    bool with_self = shape->writes_to_self && protocol->messages_with_self.text;
    return (Bounds){bound_of(order, shape, with_self ? &protocol->messages_with_self : &protocol->messages),
                    bound_of(order, shape, &protocol->delay)};
}
