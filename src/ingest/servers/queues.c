#include "ingest/servers/queues.h"

#include "input/text.h"

typedef struct Node {
    GList link; /* in its queue's holders or waiters */
    Contender contender;
    uint32_t request, enter; /* entries; no enter while it waits */
} Node;

typedef struct Queue {
    GQueue holders, waiters; /* Node */
} Queue;

struct Queues {
    Journal *journal;
    GArray *queues; /* Queue, by lock */
    GArray *nodes;  /* Node *, by node: NULL unless it is live */
};

static void node_clear(void *node)
{
    g_free(*(Node **)node);
}

Queues *queues_new(Journal *journal)
{
    Queues *queues = g_new(Queues, 1);
    *queues = (Queues){journal, g_array_new(false, true, sizeof(Queue)), g_array_new(false, true, sizeof(Node *))};
    g_array_set_clear_func(queues->nodes, node_clear);
    return queues;
}

void queues_free(Queues *queues)
{
    g_array_unref(queues->queues);
    g_array_unref(queues->nodes);
    g_free(queues);
}

static uint32_t add_entry(const Queues *queues, const Node *node, EventKind kind, Moment at)
{
    uint32_t index = journal_add(queues->journal, kind, node->contender.process, node->contender.lock, at);
    queues->journal->entries[index].flags = node->contender.shared ? FLAG_SHARED : 0;
    return index;
}

/* Holders are all shared or all exclusive, so any one of them stands for the rest. */
static bool may_enter(Queue *queue, const Node *waiter)
{
    const Node *holder = g_queue_peek_head(&queue->holders);
    return !holder || (holder->contender.shared && waiter->contender.shared);
}

static void grant(const Queues *queues, Queue *queue, Moment at)
{
    for (Node *node; (node = g_queue_peek_head(&queue->waiters)) && may_enter(queue, node);) {
        g_queue_push_tail_link(&queue->holders, g_queue_pop_head_link(&queue->waiters));
        /* The line that names the holder is its own node's, not the one that made way for it. */
        Location created = queues->journal->entries[node->request].at.location;
        node->enter = add_entry(queues, node, EVENT_ENTER, (Moment){at.time, created});
        Entry *entries = queues->journal->entries;
        entries[node->request].flags &= ~FLAG_MAYBE;
        entries[node->enter].value = node->contender.fence;
        entries[node->enter].flags |= node->contender.fence == NO_VALUE ? 0 : FLAG_FENCE;
    }
}

void queues_join(Queues *queues, const Contender *contender, Moment at)
{
    Node **node = array_reach(queues->nodes, Node *, contender->node);
    if (*node)
        return;
    *node = g_new(Node, 1);
    **node = (Node){{*node}, *contender, NONE, NONE};
    (*node)->request = add_entry(queues, *node, EVENT_REQUEST, at);
    /* Until it is served, it may be a mere try, or one thread of many in its session: no proof of a deadlock. */
    queues->journal->entries[(*node)->request].flags |= FLAG_MAYBE;
    Queue *queue = array_reach(queues->queues, Queue, contender->lock);
    g_queue_push_tail_link(&queue->waiters, &(*node)->link);
    grant(queues, queue, at);
}

uint32_t queues_owner(const Queues *queues, uint32_t node)
{
    const Node *live = node < queues->nodes->len ? g_array_index(queues->nodes, Node *, node) : NULL;
    return live ? live->contender.process : NONE;
}

void queues_leave(Queues *queues, uint32_t node, EventKind ending, Moment at)
{
    g_autofree Node *gone = g_steal_pointer(&g_array_index(queues->nodes, Node *, node));
    Queue *queue = &g_array_index(queues->queues, Queue, gone->contender.lock);
    g_queue_unlink(gone->enter == NONE ? &queue->waiters : &queue->holders, &gone->link);
    add_entry(queues, gone, gone->enter == NONE ? EVENT_ABORT : ending, at);
    grant(queues, queue, at);
}

void queues_leave_unseen(Queues *queues, uint32_t lock, Moment at, Sink *sink)
{
    sink_caveat(sink, "Some contenders were queued before this log begins. They are left out, and the first holders "
                      "shown may have waited longer than it seems.");
    const Node *holder = g_queue_peek_head(&array_reach(queues->queues, Queue, lock)->holders);
    /* Readers may have held beside it. */
    if (holder && !holder->contender.shared)
        queues->journal->entries[holder->enter].at.time = at.time;
}

bool split_node_path(Text path, Text *lock, Text *name)
{
    const char *slash = path.length ? memrchr(path.data, '/', path.length) : NULL;
    if (!slash)
        return false;
    *lock = (Text){path.data, MAX(slash - path.data, 1)};
    *name = text_after(path, slash + 1 - path.data);
    return true;
}
