/* ZooKeeper's transaction log, as TxnLogToolkit or the older LogFormatter prints it:
 *
 *   1/2/27, 9:23:54 AM UTC session 0x1000 cxid 0x6 zxid 0xb create /a/lock-0000000000,data,[31,s{'world,'anyone}
 *   ],true,1
 *
 * Dumps of several files are often joined out of order, so transactions are gathered and then replayed by zxid. */
#include "base/sort.h"
#include "ingest/servers/queues.h"
#include "ingest/servers/scan.h"
#include "ingest/servers/servers.h"

enum {
    SEQUENCE_DIGITS = 10,
    LONGEST_IDENTIFIER = 64,
};

typedef enum Operation {
    OPERATION_NONE,
    OPERATION_CREATE,
    OPERATION_DELETE,
    OPERATION_CLOSE,
    OPERATION_EXPIRE,
} Operation;

typedef struct Transaction {
    Location location;
    ParsedTime time; /* NO_VALUE if it could not be read */
    uint32_t session, node;
    Operation operation;
} Transaction;

typedef struct Session {
    bool named;
    uint32_t process;
    uint32_t newest; /* its last create in the replay, plus one */
} Session;

typedef struct Dump {
    Journal journal;
    GArray *transactions;
    GArray *zxids;    /* int64_t, by transaction */
    GArray *sessions; /* Session */
    Names session_ids, nodes;
    bool in_create; /* the last transaction is a create whose flags are on a later line */
} Dump;

typedef struct Header {
    Text time, session, cxid, operation, rest;
    int64_t zxid;
} Header;

static bool take_labelled(Text *text, const char *label, Text *value)
{
    if (!text_skip(text, label))
        return false;
    *value = text_take_until(text, " ");
    return value->length;
}

static bool parse_header(Text text, Header *header)
{
    Text zxid;
    header->time = text_take_until(&text, " session 0x");
    header->session = text_take_until(&text, " ");
    if (!take_labelled(&text, "cxid 0x", &header->cxid) || !take_labelled(&text, "zxid 0x", &zxid))
        return false;
    uint64_t number = 0;
    for (size_t i = 0; i < zxid.length; i++) {
        if (!g_ascii_isxdigit(zxid.data[i]))
            return false;
        number = number << 4 | (unsigned)g_ascii_xdigit_value(zxid.data[i]);
    }
    header->zxid = (int64_t)(number & INT64_MAX);
    header->operation = text_take_until(&text, " ");
    text_skip(&text, "'");
    header->rest = text;
    return true;
}

static bool contains_any(Text text, const char *const *parts)
{
    while (*parts && !text_locate(text, *parts))
        parts++;
    return *parts;
}

/* Sequential nodes also serve as queue items, semaphore leases and group members, which exclude nobody. */
static bool is_lock_node(Text path)
{
    static const char *const of_lock[] = {"lock",   "latch-", "__READ__", "__WRIT__",  "read-",
                                          "write-", "leader", "elect",    "candidate", NULL};
    Text parent, name;
    int64_t sequence;
    if (!split_node_path(path, &parent, &name) || name.length < SEQUENCE_DIGITS ||
        !text_to_integer(text_after(name, name.length - SEQUENCE_DIGITS), &sequence))
        return false;
    return contains_any(name, of_lock) || text_starts_with(name, "x-") || text_starts_with(name, "n_") ||
           (contains_any(parent, (const char *const[]){"lock", "elect", NULL}) && !text_locate(name, "lease"));
}

static bool is_reader(Text name)
{
    return contains_any(name, (const char *const[]){"__rlock__", "__READ__", "-read-", NULL}) ||
           text_starts_with(name, "read-");
}

/* kazoo keeps the client's identifier in the node, and Curator its address. */
static void name_session(Dump *dump, uint32_t id, Text data)
{
    Session *session = array_reach(dump->sessions, Session, id);
    if (session->named)
        return;
    bool readable = data.length && data.length <= LONGEST_IDENTIFIER && g_ascii_isalnum(data.data[0]);
    g_autofree char *name = g_strdup_printf("%.*s%s0x%s", readable ? (int)data.length : 0, data.data,
                                            readable ? "@" : "", names_get(&dump->session_ids, id));
    *session = (Session){true, names_intern(&dump->journal.processes, text_of(name))};
}

/* A create ends with its list of ACLs, whether it is ephemeral, and a version. A lasting node is no contender. */
static void read_create_tail(Dump *dump, Text text)
{
    if (text_locate(text, "],false,") || text_locate(text, "},F,"))
        g_array_index(dump->transactions, Transaction, dump->transactions->len - 1).operation = OPERATION_NONE;
}

static Operation operation_of(const Header *header)
{
    if (text_is(header->operation, "create") || text_is(header->operation, "create2"))
        return OPERATION_CREATE;
    if (text_is(header->operation, "delete"))
        return OPERATION_DELETE;
    if (text_is(header->operation, "closeSession")) /* a client numbers its requests from 1 */
        return text_is(header->cxid, "0") ? OPERATION_EXPIRE : OPERATION_CLOSE;
    return OPERATION_NONE;
}

static void read_transaction(Dump *dump, Header *header, const Line *line, Sink *sink)
{
    Transaction transaction = {sink_location(sink, line), .node = NONE, .operation = operation_of(header)};
    if (transaction.operation == OPERATION_NONE)
        return;
    if (transaction.operation <= OPERATION_DELETE) {
        Text path = text_trim(text_take_until(&header->rest, ","));
        if (!is_lock_node(path))
            return;
        transaction.node = names_intern(&dump->nodes, path);
    }
    if (!sink_parse_time(sink, text_trim(header->time), &transaction.time)) {
        transaction.time.time = NO_VALUE;
        sink_caveat(sink, "Some times could not be read. Run TxnLogToolkit with -Duser.language=en for English ones.");
    }
    transaction.session = names_intern(&dump->session_ids, header->session);
    g_array_append_val(dump->transactions, transaction);
    g_array_append_val(dump->zxids, header->zxid);
    dump->in_create = transaction.operation == OPERATION_CREATE;
    if (dump->in_create) {
        read_create_tail(dump, header->rest);
        name_session(dump, transaction.session, text_take_until(&header->rest, ","));
    }
}

/* A node's data may run over any number of lines, so no line counts as unknown. */
static void read_line(void *state, const Line *line, Sink *sink)
{
    Dump *dump = state;
    Header header;
    if (!parse_header(line->text, &header)) {
        if (dump->in_create)
            read_create_tail(dump, line->text);
        return;
    }
    dump->in_create = false;
    if (text_starts_with(header.time, "CRC "))
        sink_bad_line(sink, line, "the transaction's checksum is wrong");
    else
        read_transaction(dump, &header, line, sink);
}

typedef struct Replay {
    Dump *dump;
    Queues *queues;
    uint32_t *older; /* by create: its session's one before, plus one */
    Sink *sink;
} Replay;

/* Newest first, so that the lock does not pass to another node of the same session on the way. */
static void end_session(const Replay *replay, Session *session, EventKind ending, Moment at)
{
    for (; session->newest; session->newest = replay->older[session->newest - 1]) {
        uint32_t node = g_array_index(replay->dump->transactions, Transaction, session->newest - 1).node;
        if (queues_owner(replay->queues, node) == session->process)
            queues_leave(replay->queues, node, ending, at);
    }
}

static void replay_transaction(const Replay *replay, uint32_t index)
{
    Dump *dump = replay->dump;
    const Transaction *transaction = &g_array_index(dump->transactions, Transaction, index);
    Session *session = array_reach(dump->sessions, Session, transaction->session);
    const ParsedTime *time = transaction->time.time == NO_VALUE ? NULL : &transaction->time;
    Moment at = {journal_clock(&dump->journal, time), transaction->location};
    if (transaction->operation >= OPERATION_CLOSE) {
        end_session(replay, session, transaction->operation == OPERATION_EXPIRE ? EVENT_LOSE : EVENT_EXIT, at);
        return;
    }
    Text parent = {0}, name = {0};
    split_node_path(dump->nodes.texts[transaction->node], &parent, &name);
    uint32_t lock = names_intern(&dump->journal.locks, parent), owner = queues_owner(replay->queues, transaction->node);
    if (transaction->operation == OPERATION_CREATE) {
        int64_t zxid = g_array_index(dump->zxids, int64_t, index);
        queues_join(replay->queues, &(Contender){transaction->node, session->process, lock, is_reader(name), zxid}, at);
        replay->older[index] = session->newest;
        session->newest = index + 1;
    } else if (owner == NONE) {
        queues_leave_unseen(replay->queues, lock, at, replay->sink);
    } else {
        bool own = session->named && session->process == owner;
        queues_leave(replay->queues, transaction->node, own ? EVENT_EXIT : EVENT_LOSE, at);
    }
}

static void replay_dump(Dump *dump, Sink *sink)
{
    uint32_t count = dump->transactions->len;
    const int64_t *zxids = (const int64_t *)dump->zxids->data;
    g_autofree uint32_t *order = g_new(uint32_t, count), *older = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    sort_by_key(order, count, zxids);
    Replay replay = {dump, queues_new(&dump->journal), older, sink};
    for (uint32_t i = 0; i < count; i++) {
        bool repeated = i && zxids[order[i]] == zxids[order[i - 1]];
        if (!repeated && g_array_index(dump->transactions, Transaction, order[i]).operation != OPERATION_NONE)
            replay_transaction(&replay, order[i]);
    }
    queues_free(replay.queues);
}

static void drop_transactions(Dump *dump)
{
    g_clear_pointer(&dump->transactions, g_array_unref);
    g_clear_pointer(&dump->zxids, g_array_unref);
    names_clear(&dump->nodes);
}

static void finish_dump(void *state, Sink *sink)
{
    Dump *dump = state;
    replay_dump(dump, sink);
    drop_transactions(dump); /* before the trace needs the room */
    journal_emit(&dump->journal, sink);
}

static bool detect(G_GNUC_UNUSED const Reader *reader, const Sample *head)
{
    Header header;
    for (unsigned i = 0; i < head->count; i++)
        if (parse_header(head->lines[i].text, &header))
            return true;
    return false;
}

static void *open_dump(G_GNUC_UNUSED const Reader *reader, const Source *source, G_GNUC_UNUSED const void *survey)
{
    Dump *dump = g_new(Dump, 1);
    *dump = (Dump){journal_start(source), g_array_new(false, false, sizeof(Transaction)),
                   g_array_new(false, false, sizeof(int64_t)), g_array_new(false, true, sizeof(Session))};
    return dump;
}

static void close_dump(void *state)
{
    Dump *dump = state;
    journal_clear(&dump->journal);
    drop_transactions(dump);
    g_array_unref(dump->sessions);
    names_clear(&dump->session_ids);
    g_free(dump);
}

const Reader zookeeper_reader = {
    "zookeeper-txn",
    "ZooKeeper's transaction log as TxnLogToolkit prints it, with the lock recipe",
    "ZooKeeper's transaction log shows whose turn it was, to the second, and not when a client learned of it. A holder "
    "that went on working after its session expired shows only in its own log.",
    server_assumptions,
    .in_order = true,
    .detect = detect,
    .open = open_dump,
    .read = read_line,
    .finish = finish_dump,
    .close = close_dump,
};
