/* Turns a trace's events into an algorithm's steps, and takes them. */
#pragma once

#include "checkers/protocols/protocol.h"
#include "order/order.h"

/* Why a breach may be no fault of the program's. */
typedef enum Doubt {
    DOUBT_NONE,
    DOUBT_UNSEEN, /* this log does not have the kind of line that would show it: nothing is said */
    DOUBT_UPSET,  /* a crash, an abort or a lease explains it: a note */
    /* The rest make a check inconclusive. */
    DOUBT_LATE_EXIT,
    DOUBT_LOST_EXIT,
    DOUBT_LOST_ENTER,
    DOUBT_LOST_RECEIVE,
    DOUBT_LOST_SEND,
    DOUBT_LATE_SEND,
    DOUBT_DOUBLE,
    DOUBT_UNDELIVERED,
    DOUBT_PEER_DOWN,
    DOUBT_UNORDERED,
    DOUBT_MISPAIRED,
    DOUBT_RECOVERY,
    DOUBT_FOREIGN,
    DOUBTS,
} Doubt;

/* Told of each breach, with any doubt that the process's section casts on it. Returns whether to play on. */
typedef bool (*Listener)(void *data, const Breach *breach, Doubt doubt);

/* A section's place in its lock's order of service. */
typedef struct Served {
    int64_t stamp;
    uint32_t request, previous;
} Served;

/* One end of a channel, as the records that its steps name. */
typedef struct Route {
    Node *node;
    Link *link;
    uint8_t message;
    bool broadcast;
    bool ignored; /* the algorithm has no such message */
} Route;

typedef struct Player {
    const Order *order;
    const Protocol *protocol;
    World *world;
    Route (*routes)[2]; /* by channel: the receiver's end, and the sender's */
    Listener listener;  /* or NULL */
    void *data;
    bool stopped;
    uint32_t next_section;
    Served *served;    /* by section, if the algorithm serves by stamp */
    uint32_t stamped;  /* sections whose request has a stamp */
    uint32_t compared; /* `queue` lines */
} Player;

void player_init(Player *player, const Order *order, const Protocol *protocol, bool high_first);
void player_clear(Player *player);

/* Takes the next event of the causal order. */
void player_step(Player *player, uint32_t event);
/* Takes them all, or until the listener has heard enough. Returns how many it took. */
uint32_t player_run(Player *player);

/* The kind of the channel's messages, as a set; empty for an application's, and for a channel with no lines. */
static inline Kinds channel_kinds(const Channel *channel)
{
    bool used = channel->sent || channel->received;
    return used && channel->topic > MESSAGE_OTHER && channel->topic < MESSAGE_KINDS ? 1U << channel->topic : 0;
}

static inline const Channel *channel_number(const Order *order, uint32_t index)
{
    return &g_array_index(order->channels, Channel, index);
}

static inline uint32_t channel_count(const Order *order)
{
    return order->partner ? order->channels->len : 0;
}
