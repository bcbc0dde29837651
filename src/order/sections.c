/* Pairs each process's requests with its entries, and its entries with its exits, in one pass in causal order.
 *
 *     idle ── request ──► waiting ── enter ──► inside ── exit, lose ──► idle
 *                            └─ abort, crash, stop, start, or the end of the log: a Wait
 *
 * An exit, lose, renew or use with no section open shows that the log began inside one, if it is the process's first
 * line for that lock. Otherwise it is an UnheldEvent. Two things are known only once the pass is over, so their
 * sections are made at once and dropped afterwards: whether a second entry was a re-entry, and whether a use at the
 * start lay inside a section. */
#include "base/times.h"
#include "order/permits.h"
#include "order/steps.h"
#include "trace/process_lock_map.h"

/* Flags that do not outlive this file. */
enum {
    SECTION_DROPPED = 0x100,   /* a re-entry, folded into the section around it */
    SECTION_TENTATIVE = 0x200, /* so far only uses or heartbeats at the start of the log show it */
};

/* One process at one lock. */
typedef struct ProcessAtLock {
    uint32_t inside;  /* the innermost open section, or NONE */
    uint32_t request; /* the open request, or NONE */
    uint32_t last;    /* the `enter` of its last section; NONE if it has had none */
} ProcessAtLock;

static const ProcessAtLock unseen = {NONE, NONE, NONE};

typedef struct SectionFinder {
    Order *order;
    const Trace *trace;
    Sections *sections;
    uint32_t capacity;
    ProcessLockMap states;
    uint32_t *outer; /* by section: the one that its process already had open; NULL until some has */
    bool inferring;
    bool sends_ask; /* with no request lines, a request is its first send */

    /* A crash must not search every lock, so each process has a linked list of the locks that it has used since it last
     * went down. An item of the list is one of the process's events for that lock. */
    uint32_t *first_used;     /* by process; NULL if no process goes down */
    ProcessLockMap next_used; /* NONE if the lock is not listed; the last item points to itself */
} SectionFinder;

int64_t lease_deadline(const Trace *trace, uint32_t grant, int64_t default_lease)
{
    if (trace_until(trace, grant) != NO_VALUE)
        return trace->until[grant];
    int64_t lease = trace_lease(trace, grant), time = trace_time(trace, grant);
    lease = lease == NO_VALUE ? default_lease : lease;
    return lease == NO_VALUE || time == NO_VALUE ? NO_VALUE : MIN(time + lease, TIME_LIMIT);
}

int64_t section_deadline(const Trace *trace, const Section *section, int64_t default_lease)
{
    int64_t first = lease_deadline(trace, section->enter, default_lease), entered = trace_time(trace, section->enter);
    return lease_deadline(trace, section->grant,
                          first == NO_VALUE || entered == NO_VALUE ? default_lease
                                                                   : CLAMP(first - entered, 0, TIME_LIMIT));
}

static void list_as_used(SectionFinder *finder, uint32_t event)
{
    uint32_t *first = &finder->first_used[finder->trace->process[event]],
             *next = process_lock_at(&finder->next_used, event);
    if (*next != NONE)
        return;
    *next = *first == NONE ? event : *first;
    *first = event;
}

static inline ProcessAtLock *state_of(SectionFinder *finder, uint32_t event)
{
    if (G_UNLIKELY(finder->first_used))
        list_as_used(finder, event);
    return process_lock_value(&finder->states, event, &unseen, sizeof unseen);
}

static uint32_t outer_of(const SectionFinder *finder, uint32_t section)
{
    return finder->outer ? finder->outer[section] : NONE;
}

static bool is_only_heartbeats(const SectionFinder *finder, uint32_t index)
{
    const Section *section = &finder->sections->items[index];
    return section->flags & SECTION_TENTATIVE && may_be_heartbeat(finder->order, section->enter);
}

static inline void open_section(SectionFinder *finder, ProcessAtLock *state, uint32_t event, uint32_t flags)
{
    uint32_t index = finder->sections->count++;
    if (finder->trace->flags[event] & FLAG_SHARED ||
        (state->request != NONE && finder->trace->flags[state->request] & FLAG_SHARED && flags & SECTION_INFERRED))
        flags |= SECTION_SHARED;
    if (is_semaphore(finder->order, trace_lock(finder->trace, event)))
        flags |= SECTION_SHARED | SECTION_PERMIT;
    finder->sections->items[index] = (Section){state->request, event, NONE, NONE, event, event, flags};
    if (G_UNLIKELY(state->inside != NONE) && !is_only_heartbeats(finder, state->inside)) {
        if (!finder->outer)
            finder->outer = indexes_new(finder->capacity);
        finder->outer[index] = state->inside;
    }
    *state = (ProcessAtLock){index, NONE, event};
}

static void end_wait(SectionFinder *finder, ProcessAtLock *state, uint32_t end)
{
    if (state->request != NONE)
        *array_push(finder->sections->waits, Wait) = (Wait){state->request, end};
    state->request = NONE;
}

/* For an exit, lose, renew or use with no section open: whether the log began inside one. If not, it is an UnheldEvent.
 */
static bool begins_inside(SectionFinder *finder, ProcessAtLock *state, uint32_t event)
{
    if (state->last == NONE && state->request == NONE) {
        bool used = finder->trace->kind[event] == EVENT_USE || may_be_heartbeat(finder->order, event);
        open_section(finder, state, event, SECTION_OPENS_INSIDE | (used ? SECTION_TENTATIVE : 0));
        return true;
    }
    *array_push(finder->sections->unheld, UnheldEvent) = (UnheldEvent){event, state->last, state->request};
    return false;
}

static inline void end_section(Section *section, uint32_t event)
{
    section->exit = section->end = section->held_until = event;
    section->flags &= ~SECTION_TENTATIVE;
}

static inline void close_section(SectionFinder *finder, ProcessAtLock *state, uint32_t event)
{
    uint8_t kind = finder->trace->kind[event];
    if (G_UNLIKELY(state->inside == NONE) && !begins_inside(finder, state, event)) {
        if (kind == EVENT_EXIT)
            end_wait(finder, state, event);
        return;
    }
    Section *section = &finder->sections->items[state->inside];
    end_section(section, event);
    state->inside = kind == EVENT_LOSE && !(section->flags & SECTION_PERMIT) ? NONE : outer_of(finder, state->inside);
}

static void prolong_section(SectionFinder *finder, ProcessAtLock *state, uint32_t event)
{
    if (state->inside == NONE && !begins_inside(finder, state, event))
        return;
    Section *section = &finder->sections->items[state->inside];
    if (section->enter == state->last) /* an older entry that is still open may only have lost its exit */
        section->held_until = event;
    if (finder->trace->kind[event] == EVENT_RENEW) {
        section->grant = event;
        if (!may_be_heartbeat(finder->order, event) || finder->trace->kind[section->enter] == EVENT_USE)
            section->flags &= ~SECTION_TENTATIVE;
    }
}

/* A crash, stop or start ends whatever its process held or waited for. */
static void go_down(SectionFinder *finder, uint32_t event)
{
    g_assert(finder->first_used);
    uint32_t *first = &finder->first_used[finder->trace->process[event]];
    while (*first != NONE) {
        ProcessAtLock *state = state_of(finder, *first);
        end_wait(finder, state, event);
        for (; state->inside != NONE; state->inside = outer_of(finder, state->inside))
            finder->sections->items[state->inside].exit = event;
        uint32_t *next = process_lock_at(&finder->next_used, *first);
        *first = *next == *first ? NONE : *next;
        *next = NONE;
    }
}

static inline void ask(ProcessAtLock *state, uint32_t event)
{
    if (state->request == NONE)
        state->request = event;
}

static inline void take_message(SectionFinder *finder, uint32_t event)
{
    uint8_t marks = finder->order->marks[event];
    if (finder->inferring && marks & MARK_OPENS) {
        ProcessAtLock *state = state_of(finder, event);
        state->inside = NONE;
        open_section(finder, state, event, SECTION_INFERRED);
    } else if (finder->inferring && marks & MARK_CLOSES) {
        ProcessAtLock *state = state_of(finder, event);
        uint32_t inside = state->inside;
        if (inside != NONE || (state->last == NONE && state->request == NONE))
            close_section(finder, state, event);
        /* With no algorithm to say so, it is only a guess that the next reply or request gave the permission up. */
        if (inside != NONE && !finder->order->options->algorithm &&
            trace_message(finder->trace, event) <= MESSAGE_REPLY)
            finder->sections->items[inside].held_until = finder->sections->items[inside].enter;
    }
    if (finder->sends_ask && finder->trace->kind[event] == EVENT_SEND &&
        trace_message(finder->trace, event) == MESSAGE_REQUEST && !(marks & (MARK_DOUBLE | MARK_MOVED))) {
        ProcessAtLock *state = state_of(finder, event);
        if (state->inside == NONE || finder->sections->items[state->inside].enter != state->last)
            ask(state, event);
    }
}

/* `chosen` is all ones or all zeros. */
static inline uint32_t either(uint32_t chosen, uint32_t yes, uint32_t no)
{
    return no ^ ((yes ^ no) & chosen);
}

/* Takes a request, an exclusive entry from outside, or an exit from inside; false for any other step. These come in no
 * order that the processor can predict, so there is no branch on the kind. A new section is always written after the
 * last one, and is counted only for an entry. */
static inline bool take_usual_step(SectionFinder *finder, ProcessAtLock *state, uint32_t event)
{
    uint8_t kind = finder->trace->kind[event];
    ProcessAtLock was = *state;
    uint32_t asks = -(kind == EVENT_REQUEST), enters = -(kind == EVENT_ENTER), exits = -(kind == EVENT_EXIT);
    if (G_UNLIKELY(!(asks | either(-(was.inside == NONE), enters, exits)) || finder->trace->flags[event] & FLAG_SHARED))
        return false;
    Section *items = finder->sections->items;
    uint32_t next = finder->sections->count, left = either(exits, was.inside, next);
    end_section(&items[left], event);
    items[next] = (Section){was.request, event, NONE, NONE, event, event};
    finder->sections->count = next + (enters & 1);
    state->inside = either(enters, next, either(exits, outer_of(finder, left & exits), was.inside));
    state->request = either(asks & -(was.request == NONE), event, was.request | enters);
    state->last = either(enters, event, was.last);
    return true;
}

static inline void take_lock_step(SectionFinder *finder, ProcessAtLock *state, uint32_t event)
{
    if (G_UNLIKELY(finder->first_used))
        list_as_used(finder, event);
    if (G_LIKELY(!finder->sections->capacities && take_usual_step(finder, state, event)))
        return;
    uint8_t kind = finder->trace->kind[event];
    if (kind == EVENT_REQUEST)
        ask(state, event);
    else if (kind == EVENT_ENTER)
        open_section(finder, state, event, 0);
    else if (kind == EVENT_EXIT || kind == EVENT_LOSE)
        close_section(finder, state, event);
    else if (kind == EVENT_ABORT)
        end_wait(finder, state, event);
    else
        prolong_section(finder, state, event);
}

static void take_block(SectionFinder *finder, const uint32_t *events, unsigned count)
{
    const Trace *trace = finder->trace;
    uint32_t places[PROCESS_LOCK_BLOCK];
    process_lock_places(&finder->states, events, count, &unseen, sizeof unseen, places);
    for (unsigned i = 0; i < count; i++) {
        if (places[i] != NONE)
            take_lock_step(finder, (ProcessAtLock *)finder->states.values + places[i], events[i]);
        else if (kind_ends_process(trace->kind[events[i]]))
            go_down(finder, events[i]);
        else if ((finder->inferring || finder->sends_ask) && is_message(trace, events[i]))
            take_message(finder, events[i]);
    }
}

static void take_events(SectionFinder *finder)
{
    const Order *order = finder->order;
    bool messages_matter = finder->inferring || finder->sends_ask;
    unsigned kinds = order->sorted || messages_matter ? ~0U : ~(KIND_BIT(EVENT_SEND) | KIND_BIT(EVENT_RECEIVE));
    KindCursor cursor = first_of_kinds(finder->trace, kinds);
    uint32_t events[PROCESS_LOCK_BLOCK];
    for (unsigned count; (count = take_of_kinds(&cursor, finder->trace, events, PROCESS_LOCK_BLOCK));) {
        for (unsigned i = 0; order->sorted && i < count; i++)
            events[i] = order_event(order, events[i]);
        take_block(finder, events, count);
    }
    for (uint32_t i = 0; i < finder->states.index.count; i++)
        end_wait(finder, (ProcessAtLock *)finder->states.values + i, NONE);
}

static uint32_t later_of(const SectionFinder *finder, uint32_t a, uint32_t b)
{
    return order_position(finder->order, a) > order_position(finder->order, b) ? a : b;
}

/* A second entry by the holder is a re-entry if exits balance it. Otherwise the first one's exit was lost. At a
 * semaphore it takes another permit, and stays a section. */
static void fold_reentries(SectionFinder *finder)
{
    Section *items = finder->sections->items;
    for (uint32_t i = 0; finder->outer && i < finder->sections->count; i++) {
        if (finder->outer[i] == NONE)
            continue;
        uint32_t outer = finder->outer[i], around = finder->outer[outer];
        if (items[i].flags & SECTION_PERMIT && items[outer].end != NONE) {
            finder->outer[i] = around != NONE && items[around].end != NONE ? around : outer;
            continue;
        }
        outer = items[outer].flags & SECTION_DROPPED ? around : outer;
        if (items[outer].end == NONE) {
            items[outer].flags |= SECTION_EXIT_LOST;
            continue;
        }
        /* A shared hold that was made exclusive for a while is a section of its own. */
        if (items[outer].flags & ~items[i].flags & SECTION_SHARED)
            continue;
        items[outer].flags |= SECTION_REENTERED;
        items[outer].grant = later_of(finder, items[outer].grant, items[i].grant);
        items[i].flags |= SECTION_DROPPED;
        finder->outer[i] = outer;
    }
}

/* Uses at the start of a log show a section only if an exit, lose or renew confirms it. */
static void keep_real_sections(SectionFinder *finder)
{
    Sections *sections = finder->sections;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < sections->count; i++) {
        Section section = sections->items[i];
        if (G_UNLIKELY(section.flags & SECTION_TENTATIVE)) {
            *array_push(sections->unheld, UnheldEvent) = (UnheldEvent){section.enter, NONE, NONE};
            if (section.held_until != section.enter)
                *array_push(sections->unheld, UnheldEvent) = (UnheldEvent){section.held_until, NONE, NONE};
        }
        if (section.flags & (SECTION_TENTATIVE | SECTION_DROPPED))
            continue;
        sections->entries += !(section.flags & SECTION_OPENS_INSIDE);
        if (kept != i)
            sections->items[kept] = section;
        kept++;
    }
    sections->count = kept;
    g_array_sort_with_data(sections->waits, order_compare, finder->order);
    g_array_sort_with_data(sections->unheld, order_compare, finder->order);
}

static void find_waiters_that_acted(Order *order)
{
    const GArray *unheld = order->sections.unheld, *waits = order->sections.waits;
    if (!unheld->len)
        return;
    g_autofree bool *acted = g_new0(bool, order->trace->count); /* by request */
    for (guint i = 0; i < unheld->len; i++)
        if (g_array_index(unheld, UnheldEvent, i).request != NONE)
            acted[g_array_index(unheld, UnheldEvent, i).request] = true;
    for (guint i = 0; i < waits->len; i++)
        g_array_index(waits, Wait, i).acted = acted[g_array_index(waits, Wait, i).request];
}

static void mark_sections(Order *order, bool inferred)
{
    for (uint32_t e = 0; inferred && e < order->trace->count; e++)
        order->marks[e] &= ~(MARK_OPENS | MARK_CLOSES);
    for (uint32_t i = 0; i < order->sections.count; i++) {
        const Section *section = &order->sections.items[i];
        order->marks[section->enter] |= MARK_OPENS;
        if (section->end != NONE)
            order->marks[section->end] |= MARK_CLOSES;
    }
}

/* In the tree algorithms, a process also forwards the requests of others. */
static bool requests_are_own(const Order *order)
{
    int algorithm = order->options->algorithm;
    if (algorithm == ALGORITHM_NONE)
        return !order->sends[MESSAGE_TOKEN] && !order->receives[MESSAGE_TOKEN];
    return algorithm != ALGORITHM_RAYMOND && algorithm != ALGORITHM_NEILSEN_MIZUNO;
}

void find_sections(Order *order)
{
    const Trace *trace = order->trace;
    const uint32_t *counts = trace->kind_count;
    SectionFinder finder = {order, trace, &order->sections, .inferring = !counts[EVENT_ENTER] && order->partner};
    finder.sends_ask = !counts[EVENT_REQUEST] && requests_are_own(order);
    /* Any line can begin a section that the log opens inside; pages that stay unused cost nothing. */
    finder.capacity = finder.inferring ? trace->count
                                       : counts[EVENT_ENTER] + counts[EVENT_EXIT] + counts[EVENT_LOSE] +
                                             counts[EVENT_RENEW] + counts[EVENT_USE];
    order->sections = (Sections){.items = column_new(Section, finder.capacity + 1),
                                 .waits = g_array_new(FALSE, TRUE, sizeof(Wait)),
                                 .unheld = g_array_new(FALSE, TRUE, sizeof(UnheldEvent)),
                                 .capacities = find_capacities(trace, order->options)};
    finder.states = process_lock_new(trace);
    if (counts[EVENT_START] || counts[EVENT_STOP] || counts[EVENT_CRASH]) {
        finder.first_used = indexes_new(trace->processes.count);
        finder.next_used = process_lock_new(trace);
    }

    if (finder.inferring)
        infer_sections(order);
    take_events(&finder);
    g_assert(order->sections.count <= finder.capacity);
    fold_reentries(&finder);
    if (finder.outer && order->sections.capacities)
        end_oldest_permits_first(order, finder.outer);
    keep_real_sections(&finder);
    find_waiters_that_acted(order);
    if (finder.inferring)
        flag_guessed_sections(order);
    if (counts[EVENT_EXIT] && (counts[EVENT_SEND] || counts[EVENT_QUEUE]))
        find_late_exits(order);
    mark_sections(order, finder.inferring);

    process_lock_clear(&finder.states);
    process_lock_clear(&finder.next_used);
    g_free(finder.outer);
    g_free(finder.first_used);
}
