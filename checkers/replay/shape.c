#include "checkers/replay/shape.h"

#include "trace/process_lock_map.h"

/* One process at one lock. */
typedef struct Participant {
    uint32_t lock;
    uint32_t asks;   /* other processes; NONE after a broadcast */
    uint32_t quorum; /* those that it asks by name, itself too */
    bool grants;
} Participant;

typedef struct LockShape {
    uint32_t members, granters;
} LockShape;

static Participant *participant_at(ProcessLockMap *participants, uint32_t lock, uint32_t process)
{
    return process_lock_value_of(participants, process, lock, &(Participant){lock}, sizeof(Participant));
}

static bool carries_requests(const Order *order, const Channel *channel)
{
    return order_channel(order, channel->receiver, channel->sender, channel->lock, MESSAGE_REQUEST) ||
           order_channel(order, channel->sender, channel->receiver, channel->lock, MESSAGE_REQUEST);
}

static void note_channel(const Order *order, const Channel *channel, RunShape *shape, ProcessLockMap *participants)
{
    Kinds kind = channel_kinds(channel);
    shape->sent |= channel->sent && channel->sender != NONE ? kind : 0;
    shape->received |= channel->received ? kind : 0;
    shape->sent_by_name |= channel->sent && channel->sender != NONE && channel->receiver != NONE ? kind : 0;
    shape->received_by_name |= channel->received && channel->sender != NONE ? kind : 0;
    shape->has_broadcasts |= channel->receiver == PEER_ALL;
    shape->writes_to_self |= channel->sender == channel->receiver;
    if (kind == KIND(TOKEN) && channel_has_named_ends(channel) && !carries_requests(order, channel))
        shape->token_keeps_to_edges = false;
    if (channel->receiver < PEER_ALL)
        participant_at(participants, channel->lock, channel->receiver);
    if (channel->sender == NONE)
        return;
    Participant *sender = participant_at(participants, channel->lock, channel->sender);
    sender->grants |= kind == KIND(REPLY);
    sender->quorum += kind == KIND(REQUEST) && channel->receiver < PEER_ALL;
    if (kind == KIND(REQUEST) && channel->receiver >= PEER_ALL)
        sender->asks = NONE;
    else if (kind == KIND(REQUEST) && sender->asks != NONE)
        sender->asks += channel->sender != channel->receiver;
}

static void count_participants(const Order *order, const ProcessLockMap *participants, RunShape *shape)
{
    g_autofree LockShape *locks = g_new0(LockShape, order->trace->locks.count);
    for (guint i = 0; i < participants->index.count; i++) {
        const Participant *participant = (const Participant *)participants->values + i;
        LockShape *lock = &locks[participant->lock];
        lock->members++;
        lock->granters += participant->grants;
        shape->members = MAX(shape->members, lock->members);
        shape->quorum = MAX(shape->quorum, participant->quorum);
        shape->one_granter &= lock->granters <= 1;
    }
    uint32_t askers = 0, of_everyone = 0;
    for (guint i = 0; i < participants->index.count; i++) {
        const Participant *participant = (const Participant *)participants->values + i;
        askers += participant->asks > 0;
        of_everyone += participant->asks > 0 && participant->asks >= locks[participant->lock].members - 1;
    }
    shape->asks_everyone = 2 * of_everyone > askers;
}

RunShape shape_of(const Order *order)
{
    const Trace *trace = order->trace;
    RunShape shape = {.one_granter = true,
                      .token_keeps_to_edges = true,
                      .has_stamps = trace->stamp != NULL,
                      .has_origins = trace->origin != NULL};
    if (!channel_count(order))
        return shape;
    g_auto(ProcessLockMap) participants = process_lock_new(trace);
    for (uint32_t i = 0; i < channel_count(order); i++)
        if (channel_kinds(channel_number(order, i)))
            note_channel(order, channel_number(order, i), &shape, &participants);
    count_participants(order, &participants, &shape);
    return shape;
}
