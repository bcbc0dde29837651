/* The lock recipe of ZooKeeper and etcd: each contender adds a node under the lock's path, and the oldest live node
 * holds. A reader also holds if only readers are ahead of it. No line shows a grant; it follows from the queue. */
#pragma once

#include "ingest/servers/journal.h"

typedef struct Queues Queues;

Queues *queues_new(Journal *journal);
void queues_free(Queues *queues);

typedef struct Contender {
    uint32_t node; /* the caller's number for the node's path; they should be dense */
    uint32_t process, lock;
    bool shared;
    int64_t fence; /* or NO_VALUE */
} Contender;

/* Does nothing if the node is live already. */
void queues_join(Queues *queues, const Contender *contender, Moment at);
/* The process of a live node, or NONE. */
uint32_t queues_owner(const Queues *queues, uint32_t node);
/* A live node is gone. If it held the lock, `ending` is its event: EVENT_EXIT or EVENT_LOSE. */
void queues_leave(Queues *queues, uint32_t node, EventKind ending, Moment at);
/* A node from before the log is gone, so those that seemed to hold its lock were still waiting. */
void queues_leave_unseen(Queues *queues, uint32_t lock, Moment at, Sink *sink);

/* Splits a node's path into its lock and its own name; false if it has no parent. */
bool split_node_path(Text path, Text *lock, Text *name);
