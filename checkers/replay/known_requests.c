/* A new request gets a higher stamp than every request that its process has received. So the order of one process's
 * lines shows which stamp is higher, even if no stamp is logged:
 *
 *     A  request ──────────────────────────────── enter      A's request was first,
 *     B       receive, reply ── request ── enter             so B must not enter here
 *
 * A receive with a send line is for the round in which it was sent. Without one, the lines are counted: the third
 * request from A, or the third reply to A, is for A's third round. A lost line then points to an earlier round, which
 * accuses nobody. */
#include "checkers/replay/known_requests.h"

#include "checkers/replay/threads.h"
#include "order/line_gaps.h"
#include "order/reach.h"
#include "trace/process_lock_map.h"

typedef struct Round {
    uint32_t start; /* its request, or else its entry */
    uint32_t entry; /* or NONE */
} Round;

/* Of the requests that a process knows of, the one that is served last. Both are NONE if there is none. */
typedef struct Latest {
    uint32_t line, entry;
} Latest;

typedef struct Requester {
    GArray *rounds;   /* Round */
    Latest seen;      /* by any line */
    Latest answered;  /* by a reply */
    Latest handled;   /* before its last exit, so surely before it chose its next stamp */
    uint32_t request; /* the first line of the request that is open, or NONE. The three above are fixed while it is */
    Latest seen_since, answered_since;
} Requester;

typedef struct KnownSearch {
    const Replay *replay;
    const Order *order;
    ProcessLockMap requesters;
    uint32_t *counts; /* by channel: its requests received, or its replies sent, so far */
    Reach *reach;
    KnownOrder found;
} KnownSearch;

static Requester *requester_of(KnownSearch *search, uint32_t process, uint32_t lock)
{
    static const Requester blank = {NULL, {NONE, NONE}, {NONE, NONE}, {NONE, NONE}, NONE, {NONE, NONE}, {NONE, NONE}};
    Requester *requester = process_lock_value_of(&search->requesters, process, lock, &blank, sizeof blank);
    if (!requester->rounds)
        requester->rounds = g_array_new(false, false, sizeof(Round));
    return requester;
}

static Requester *requester_at(KnownSearch *search, uint32_t event)
{
    return requester_of(search, search->order->trace->process[event], trace_lock(search->order->trace, event));
}

static void list_rounds(KnownSearch *search)
{
    const Sections *sections = &search->order->sections;
    for (const Section *section = sections->items; section < sections->items + sections->count; section++) {
        Round round = {section->request == NONE ? section->enter : section->request,
                       section->flags & (SECTION_INFERRED | SECTION_OPENS_INSIDE) ? NONE : section->enter};
        g_array_append_val(requester_at(search, section->enter)->rounds, round);
    }
    for (guint i = 0; i < sections->waits->len; i++) {
        Round round = {g_array_index(sections->waits, Wait, i).request, NONE};
        g_array_append_val(requester_at(search, round.start)->rounds, round);
    }
    for (uint32_t i = 0; i < search->requesters.index.count; i++)
        g_array_sort_with_data(((Requester *)search->requesters.values)[i].rounds, order_compare,
                               (void *)search->order);
}

static uint32_t rounds_begun_by(const Order *order, const GArray *rounds, uint32_t event)
{
    uint32_t low = 0, high = rounds->len;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (order_position(order, g_array_index(rounds, Round, middle).start) <= order_position(order, event))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The entry that served the request that this line receives or answers; NONE if that is not known. */
static uint32_t entry_for(KnownSearch *search, uint32_t event, bool receives)
{
    const Order *order = search->order;
    const Channel *channel = order_channel_of(order, event);
    if (!channel_has_named_ends(channel) || channel->sender == channel->receiver)
        return NONE;
    const GArray *rounds = requester_of(search, receives ? channel->sender : channel->receiver, channel->lock)->rounds;
    uint32_t round = ++search->counts[order->channel_of[event]], partner = order->partner[event];
    bool asks_everyone = search->replay->protocol->service == SERVICE_BY_STAMP;
    if (partner != NONE && (receives || !asks_everyone) && !(order->marks[receives ? event : partner] & MARK_GUESSED))
        round = rounds_begun_by(order, rounds, partner);
    else if (!asks_everyone || (receives ? channel->received : channel->sent) > rounds->len + 1)
        return NONE;
    search->found.visible |= rounds->len > 0;
    return round && round <= rounds->len ? g_array_index(rounds, Round, round - 1).entry : NONE;
}

static void keep_later(const Order *order, Latest *latest, Latest other)
{
    if (other.entry != NONE &&
        (latest->entry == NONE || order_position(order, other.entry) > order_position(order, latest->entry)))
        *latest = other;
}

static void learn(KnownSearch *search, uint32_t event, bool receives)
{
    Latest known = {event, entry_for(search, event, receives)};
    Requester *requester = requester_at(search, event);
    bool waits = requester->request != NONE;
    keep_later(search->order, waits ? &requester->seen_since : &requester->seen, known);
    if (!receives)
        keep_later(search->order, waits ? &requester->answered_since : &requester->answered, known);
}

/* Whether the count that named the round could be too high. */
static bool may_be_miscounted(KnownSearch *search, const KnownRequest *known)
{
    const Order *order = search->order;
    const Channel *channel = order_channel_of(order, known->known_at);
    bool receives = order->trace->kind[known->known_at] == EVENT_RECEIVE;
    const LineGaps *gaps = uncertainty_gaps(search->replay->uncertainty);
    /* Under Roucairol-Carvalho one request may be sent again, and a reply is known only by its receive line. */
    bool lacks_request_line = order->trace->kind_count[EVENT_REQUEST] && known->request != NONE &&
                              order->trace->kind[known->request] != EVENT_REQUEST;
    if (search->replay->protocol->service == SERVICE_AFTER_KNOWN &&
        (lacks_request_line || channel->sent != channel->received))
        return true;
    return gaps->incomplete || order->guessed || order->broken ||
           gaps->processes[order->trace->process[known->entry]].doubled & channel_kinds(channel) ||
           (receives ? channel->received : channel->sent) > requester_at(search, known->their_entry)->rounds->len;
}

/* Whether the thread that chose the stamp may not have known yet what another thread had printed. */
static bool may_be_other_thread(const KnownSearch *search, const KnownRequest *known)
{
    const Trace *trace = search->order->trace;
    const Timing *timing = search->replay->uncertainty->timing;
    if (timing->lines_true || lines_are_far_apart(timing, known->known_at, known->request))
        return false;
    /* Lamport's algorithm replies whatever the stamps are, and a send is often printed after it is made. */
    return trace->kind[known->known_at] == EVENT_RECEIVE ||
           (search->replay->protocol->algorithm == ALGORITHM_LAMPORT && trace->kind[known->request] == EVENT_SEND);
}

static Certainty enters_before(KnownSearch *search, uint32_t first, uint32_t second, Certainty enough)
{
    Certainty by_clock = timing_before(search->replay->uncertainty->timing, first, second);
    if (by_clock >= enough || reach_exhausted(search->reach))
        return by_clock;
    return reach_before(search->reach, first, second) ? CERTAINTY_SURELY : by_clock;
}

/* DOUBT_UNSEEN if the log does not show that the entry came too early. */
static DoubtKind doubt_early_entry(KnownSearch *search, const KnownRequest *known, bool handled)
{
    Certainty early = enters_before(search, known->entry, known->their_entry, CERTAINTY_SURELY);
    if (early == CERTAINTY_NO || (early == CERTAINTY_MAYBE && !search->order->trace->time))
        return DOUBT_UNSEEN;
    if (search->replay->check->interruptions.first_down != NONE)
        return DOUBT_RECOVERY;
    if (early == CERTAINTY_MAYBE)
        return DOUBT_UNORDERED;
    if (may_be_miscounted(search, known))
        return DOUBT_MISPAIRED;
    return !handled && may_be_other_thread(search, known) ? DOUBT_OTHER_THREAD : NO_DOUBT;
}

static bool is_served_after(const Order *order, Latest latest, uint32_t entry)
{
    return latest.entry != NONE && order_position(order, latest.entry) > order_position(order, entry);
}

static void judge_entry(KnownSearch *search, const Requester *requester, uint32_t entry)
{
    const Order *order = search->order;
    KnownOrder *found = &search->found;
    bool handled = requester->request == NONE || is_served_after(order, requester->handled, entry);
    Latest latest = handled                                              ? requester->handled
                    : is_served_after(order, requester->answered, entry) ? requester->answered
                                                                         : requester->seen;
    if (!is_served_after(order, latest, entry)) {
        found->unordered |= latest.entry != NONE && !enters_before(search, latest.entry, entry, CERTAINTY_MAYBE) &&
                            !reach_exhausted(search->reach);
        return;
    }
    KnownRequest known = {latest.line, latest.entry, requester->request, entry};
    DoubtKind doubt = doubt_early_entry(search, &known, handled);
    found->unordered |= doubt == DOUBT_UNSEEN;
    if (doubt != DOUBT_UNSEEN && (!found->faults++ || (found->doubt && !doubt))) {
        found->fault = known;
        found->doubt = doubt;
    }
}

static void enter(KnownSearch *search, uint32_t entry)
{
    Requester before = *requester_at(search, entry);
    if (search->order->trace->kind[entry] == EVENT_ENTER)
        judge_entry(search, &before, entry);
    Requester *requester = requester_at(search, entry);
    requester->request = NONE;
    keep_later(search->order, &requester->seen, requester->seen_since);
    keep_later(search->order, &requester->answered, requester->answered_since);
}

static void take_event(KnownSearch *search, uint32_t event)
{
    const Trace *trace = search->order->trace;
    uint8_t kind = trace->kind[event], marks = search->order->marks[event];
    bool receives = kind == EVENT_RECEIVE;
    uint32_t topic = receives || kind == EVENT_SEND ? order_channel_of(search->order, event)->topic : MESSAGE_OTHER;
    if (marks & MARK_CLOSES) {
        Requester *requester = requester_at(search, event);
        requester->handled = requester->seen;
    }
    if (topic == (receives ? MESSAGE_REQUEST : MESSAGE_REPLY)) {
        learn(search, event, receives);
    } else if (kind == EVENT_REQUEST || topic == MESSAGE_REQUEST) {
        Requester *requester = requester_at(search, event);
        requester->request = requester->request == NONE ? event : requester->request;
    }
    if (marks & MARK_OPENS)
        enter(search, event);
}

KnownOrder check_known_requests(const Replay *replay)
{
    const Order *order = replay->order;
    const Trace *trace = order->trace;
    if (!order->partner || !trace->kind_count[EVENT_ENTER])
        return (KnownOrder){0};
    g_autofree uint32_t *counts = g_new0(uint32_t, channel_count(order));
    g_autoptr(Reach) reach = reach_new(order);
    KnownSearch search = {replay, order, process_lock_new(trace), counts, reach};
    list_rounds(&search);
    for (uint32_t position = 0; position < trace->count; position++)
        if (!(order->marks[order_event(order, position)] & MARK_DOUBLE))
            take_event(&search, order_event(order, position));
    for (uint32_t i = 0; i < search.requesters.index.count; i++)
        g_array_unref(((Requester *)search.requesters.values)[i].rounds);
    process_lock_clear(&search.requesters);
    search.found.visible &= trace->kind_count[EVENT_REQUEST] || order->sends[MESSAGE_REQUEST];
    return search.found;
}
