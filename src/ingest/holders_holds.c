/* Follows the holds that are open at once under one name, and gives each holder a name of its own. */
#include "ingest/holders.h"

#include "input/text_parse.h"
#include "trace/author.h"
#include "trace/each.h"
#include "trace/process_lock_map.h"

enum {
    MOST_OPEN = 64, /* holds, and requests, that are followed for one name at one lock */
};

#define ENDS_OF_LIFE (KIND_BIT(EVENT_START) | KIND_BIT(EVENT_STOP) | KIND_BIT(EVENT_CRASH))

/* One author's hold, with its re-entries. */
typedef struct OpenHold {
    uint32_t enter;
    uint32_t last;      /* its latest event; the others follow from HoldWalk.earlier */
    uint32_t depth;     /* entries less exits */
    uint32_t unsure;    /* a re-entry that is another holder's if it has an exit of its own; or NONE */
    unsigned number;    /* the lowest that no other open hold had */
    unsigned differing; /* a bit for each AuthorPart that tells it from a hold that was open at the same time */
} OpenHold;

/* What the second pass keeps of a name that it follows. */
typedef struct OpenSteps {
    uint32_t life;       /* its process's count of starts, stops and crashes when it was last seen */
    uint32_t last_entry; /* 0 before the first */
    uint32_t last_free;  /* as in NameAtLock */
    bool changes_thread; /* one author asks, and another enters */
    GArray *holds;       /* OpenHold, oldest first */
    GArray *requests;    /* the events of those that are open, oldest first */
} OpenSteps;

/* One process's name at one lock, as the first pass sees it. */
typedef struct NameAtLock {
    uint32_t depth, last_free; /* entries less exits, and the last exit that left none */
    uint32_t renewal;          /* the open hold's first that names a request, plus one; or 0 */
    bool renewed_by_other;     /* a later one names another request */
    bool asks;                 /* a request is open */
    bool followed;             /* it enters again while inside, or asks again while it waits */
} NameAtLock;

typedef struct HoldWalk {
    Holders *holders;
    Trace *trace;
    ProcessLockMap names; /* NameAtLock */
    uint32_t *lives;      /* by process */
    uint32_t *earlier;    /* by event of a hold: the one before it, or NONE */
} HoldWalk;

static const NameAtLock unseen;

static inline NameAtLock *name_at(HoldWalk *walk, uint32_t event)
{
    return process_lock_value(&walk->names, event, &unseen, sizeof unseen);
}

/* Renewals that name one request, then another, and then the first again, come from two holders. */
static void follow_renewal(HoldWalk *walk, NameAtLock *name, uint32_t event)
{
    Text request = author_of(walk->trace, event).parts[AUTHOR_REQUEST];
    if (!request.length || name->depth > 1)
        return;
    if (!name->renewal)
        name->renewal = event + 1;
    bool same = text_equals(request, author_of(walk->trace, name->renewal - 1).parts[AUTHOR_REQUEST]);
    if (same && name->renewed_by_other)
        holders_doubt(walk->holders, event, "renews", "its renewals name two requests or members in turns");
    name->renewed_by_other = !same;
}

/* Returns whether the name is to be followed. It does not branch on the common kinds, since those come in no order that
 * a processor can predict. */
static inline bool count_step(HoldWalk *walk, NameAtLock *name, uint32_t event)
{
    uint8_t kind = walk->trace->kind[event];
    if (kind == EVENT_RENEW) {
        follow_renewal(walk, name, event);
        return false;
    }
    bool asks = kind == EVENT_REQUEST, enters = kind == EVENT_ENTER;
    bool leaves = (kind == EVENT_EXIT) | (kind == EVENT_LOSE), inside = name->depth;
    if (G_UNLIKELY(name->renewal) && (enters || leaves))
        name->renewal = name->renewed_by_other = 0;
    name->last_free ^= (name->last_free ^ event) & -(uint32_t)(leaves & (name->depth == 1));
    name->depth += enters - (leaves & inside);
    name->followed |= (enters & inside) | (asks & name->asks);
    name->asks = asks | (leaves & name->asks);
    return name->followed;
}

/* Most logs have no second entry or request, and need only this pass. */
static bool find_second_steps(HoldWalk *walk)
{
    const Trace *trace = walk->trace;
    unsigned by_author = trace->author ? KIND_BIT(EVENT_REQUEST) | KIND_BIT(EVENT_ABORT) | KIND_BIT(EVENT_RENEW) : 0;
    KindCursor cursor =
        first_of_kinds(trace, by_author | KIND_BIT(EVENT_ENTER) | KIND_BIT(EVENT_EXIT) | KIND_BIT(EVENT_LOSE));
    uint32_t events[PROCESS_LOCK_BLOCK], places[PROCESS_LOCK_BLOCK];
    bool found = false;
    for (unsigned count; (count = take_of_kinds(&cursor, trace, events, PROCESS_LOCK_BLOCK));) {
        process_lock_places(&walk->names, events, count, &unseen, sizeof unseen, places);
        for (unsigned i = 0; i < count; i++)
            found |= count_step(walk, (NameAtLock *)walk->names.values + places[i], events[i]);
    }
    return found;
}

/* A format gives "*" for a part that it knows to vary, and cannot read. */
static bool is_anyone(Text part)
{
    return text_is(part, "*");
}

/* The first part that both authors give, and in which they differ; else AUTHOR_PARTS. */
static AuthorPart first_difference(const Author *a, const Author *b)
{
    AuthorPart part = 0;
    while (part < AUTHOR_PARTS && (!a->parts[part].length || !b->parts[part].length ||
                                   (text_equals(a->parts[part], b->parts[part]) && !is_anyone(a->parts[part]))))
        part++;
    return part;
}

/* Higher if the two lines are more likely one author's. */
static unsigned likeness(const Trace *trace, uint32_t a, uint32_t b)
{
    Author first = author_of(trace, a), second = author_of(trace, b);
    unsigned score = 0;
    for (AuthorPart part = 0; part < AUTHOR_PARTS; part++)
        score = 2 * score + text_equals(first.parts[part], second.parts[part]);
    return score;
}

static OpenHold *hold_at(const OpenSteps *name, guint index)
{
    return &g_array_index(name->holds, OpenHold, index);
}

static void add_to_hold(HoldWalk *walk, OpenHold *hold, uint32_t event)
{
    walk->earlier[event] = hold->last;
    hold->last = event;
}

/* Gives the hold a process of its own, if another was open beside it. */
static void close_hold(HoldWalk *walk, OpenSteps *name, guint index)
{
    const OpenHold *hold = hold_at(name, index);
    if (hold->differing) {
        Author author = author_of(walk->trace, hold->enter);
        g_autoptr(GString) suffix = g_string_new(NULL);
        for (AuthorPart part = 0; part < AUTHOR_PARTS; part++) {
            if (hold->differing & 1U << part && is_anyone(author.parts[part]))
                g_string_append_printf(suffix, "/#%u", hold->number);
            else if (hold->differing & 1U << part)
                append_text(g_string_append_c(suffix, '/'), author.parts[part]);
        }
        uint32_t process = holders_name(walk->holders, trace_process_name(walk->trace, hold->enter), suffix->str + 1);
        for (uint32_t event = hold->last; event != NONE; event = walk->earlier[event])
            walk->trace->process[event] = process;
    }
    g_array_remove_index(name->holds, index);
}

/* Ends the open requests of the event's author, or else the oldest. They become part of `hold`, which may be NULL. */
static void take_requests(HoldWalk *walk, OpenSteps *name, uint32_t event, OpenHold *hold)
{
    GArray *requests = name->requests;
    Author author = author_of(walk->trace, event);
    guint before = requests->len;
    for (guint i = before; i--;) {
        uint32_t request = g_array_index(requests, uint32_t, i);
        Author asker = author_of(walk->trace, request);
        bool differs = first_difference(&author, &asker) < AUTHOR_PARTS;
        if (differs && (i || requests->len < before))
            continue;
        name->changes_thread |= differs && name->last_entry; /* the first may have asked before the log */
        if (hold)
            add_to_hold(walk, hold, request);
        g_array_remove_index(requests, i);
    }
}

static bool names_nobody(const HoldWalk *walk, uint32_t event)
{
    const Holders *holders = walk->holders;
    Author author = author_of(walk->trace, event);
    if (author.parts[AUTHOR_PID].length || author.parts[AUTHOR_THREAD].length || author.parts[AUTHOR_REQUEST].length)
        return false;
    return holders->naming[trace_location(walk->trace, event).source] & PROCESS_FROM_FILE ||
           (holders->log->drafted && walk->trace->processes.count == 1);
}

static bool fences_differ(const Trace *trace, uint32_t a, uint32_t b)
{
    return trace->flags[a] & trace->flags[b] & FLAG_FENCE && trace_fence(trace, a) != trace_fence(trace, b);
}

static void enter_again(HoldWalk *walk, OpenHold *hold, uint32_t event)
{
    const Holders *holders = walk->holders;
    bool by_reader = holders->naming[trace_location(walk->trace, event).source] & PROCESS_FROM_READER;
    Author author = author_of(walk->trace, event);
    /* A format gives "?" if it knows that a re-entry has no exit line of its own. */
    bool guessed =
        (holders->log->drafted && !author.parts[AUTHOR_THREAD].length) || text_is(author.parts[AUTHOR_REQUEST], "?");
    if (names_nobody(walk, event))
        holders_doubt(walk->holders, event, "enters again", "the lines do not say who enters");
    else if (!by_reader && (guessed || fences_differ(walk->trace, hold->enter, event)))
        hold->unsure = event;
    hold->depth++;
}

/* Why a difference in this part does not prove two holders; NULL if it does. */
static const char *why_unsure(HoldWalk *walk, uint32_t event, const Author *a, const Author *b, AuthorPart part)
{
    Text request = a->parts[AUTHOR_REQUEST];
    if (part == AUTHOR_PREFIX)
        return "the line differs in text that may name a holder";
    if (part == AUTHOR_THREAD && request.length && !is_anyone(request) &&
        text_equals(request, b->parts[AUTHOR_REQUEST]))
        return "the line names the same request and another thread";
    return holders_may_rename(walk->holders, walk->trace->process[event])
               ? NULL
               : "the line names another host, pid, thread or request";
}

/* The open hold that the entry is a part of; NULL if it is surely a new holder's. */
static OpenHold *hold_entered_again(HoldWalk *walk, const OpenSteps *name, uint32_t event)
{
    Author author = author_of(walk->trace, event);
    for (guint i = name->holds->len; i--;) {
        Author holder = author_of(walk->trace, hold_at(name, i)->enter);
        AuthorPart part = first_difference(&author, &holder);
        const char *why = part == AUTHOR_PARTS ? NULL : why_unsure(walk, event, &author, &holder, part);
        if (why)
            holders_doubt(walk->holders, event, "enters again", why);
        if (why || part == AUTHOR_PARTS)
            return hold_at(name, i);
    }
    return NULL;
}

static OpenHold *open_hold(HoldWalk *walk, OpenSteps *name, uint32_t event)
{
    if (name->holds->len == MOST_OPEN)
        close_hold(walk, name, 0);
    OpenHold hold = {event, NONE, 1, NONE};
    Author author = author_of(walk->trace, event);
    uint64_t numbers = 0;
    for (guint i = 0; i < name->holds->len; i++) {
        OpenHold *other = hold_at(name, i);
        Author holder = author_of(walk->trace, other->enter);
        unsigned part = 1U << first_difference(&author, &holder);
        other->differing |= part;
        hold.differing |= part;
        numbers |= UINT64_C(1) << (other->number - 1);
    }
    hold.number = 1 + __builtin_ctzll(~numbers);
    g_array_append_val(name->holds, hold);
    return hold_at(name, name->holds->len - 1);
}

static void take_entry(HoldWalk *walk, OpenSteps *name, uint32_t event)
{
    OpenHold *hold = hold_entered_again(walk, name, event);
    if (hold)
        enter_again(walk, hold, event);
    else
        hold = open_hold(walk, name, event);
    take_requests(walk, name, event, hold);
    add_to_hold(walk, hold, event);
    name->last_entry = event;
}

/* The hold whose author is most like the event's. Of equals it is the oldest, unless some hold never ends: the oldest
 * may then only have lost its exit. */
static guint likeliest_hold(const HoldWalk *walk, const OpenSteps *name, uint32_t event)
{
    guint best = 0;
    unsigned most = 0;
    for (guint i = 0; name->holds->len > 1 && i < name->holds->len; i++) {
        unsigned score = 1 + likeness(walk->trace, hold_at(name, i)->enter, event);
        if (score > most || (score == most && event > name->last_free)) {
            best = i;
            most = score;
        }
    }
    return best;
}

static bool have_one_time(const Trace *trace, uint32_t a, uint32_t b)
{
    return trace_time(trace, a) != NO_VALUE && trace->time[a] == trace->time[b];
}

/* Whether the hold's two entries, and its two exits, are lines that were printed twice. */
static bool is_doubled(const HoldWalk *walk, const OpenHold *hold)
{
    const Trace *trace = walk->trace;
    return !walk->holders->log->drafted && !fences_differ(trace, hold->enter, hold->unsure) &&
           have_one_time(trace, hold->enter, hold->unsure) &&
           have_one_time(trace, hold->last, walk->earlier[hold->last]);
}

static void take_holders_step(HoldWalk *walk, OpenSteps *name, uint32_t event)
{
    uint8_t kind = walk->trace->kind[event];
    guint index = likeliest_hold(walk, name, event);
    OpenHold *hold = hold_at(name, index);
    add_to_hold(walk, hold, event);
    if (kind == EVENT_EXIT && !--hold->depth && hold->unsure != NONE && !is_doubled(walk, hold))
        holders_doubt(walk->holders, hold->unsure, "enters again",
                      fences_differ(walk->trace, hold->enter, hold->unsure) ? "the line has another fence"
                      : walk->holders->log->drafted ? "the draft may have missed what tells the holders apart"
                                                    : "it has an exit of its own, which a re-entry would not");
    if (kind == EVENT_LOSE || !hold->depth)
        close_hold(walk, name, index);
}

/* If the process went down since, the oldest hold keeps its name, so that the crash, stop or start still ends it. */
static void close_all(HoldWalk *walk, OpenSteps *name)
{
    if (name->holds->len && name->life != walk->lives[walk->trace->process[hold_at(name, 0)->enter]])
        hold_at(name, 0)->differing = 0;
    while (name->holds->len)
        close_hold(walk, name, 0);
    g_array_set_size(name->requests, 0);
}

static void take_step(HoldWalk *walk, OpenSteps *name, uint32_t event)
{
    uint8_t kind = walk->trace->kind[event];
    uint32_t life = walk->lives[walk->trace->process[event]];
    if (name->life != life)
        close_all(walk, name);
    name->life = life;
    if (kind == EVENT_REQUEST) {
        if (name->requests->len == MOST_OPEN)
            g_array_remove_index(name->requests, 0);
        g_array_append_val(name->requests, event);
    } else if (kind == EVENT_ABORT || (kind == EVENT_EXIT && !name->holds->len)) { /* or its entry is lost */
        take_requests(walk, name, event, NULL);
    } else if (kind == EVENT_ENTER) {
        take_entry(walk, name, event);
    } else if (name->holds->len) {
        take_holders_step(walk, name, event);
    }
}

/* Gives a process of its own to each request that is still open, though another thread has entered since. That thread
 * may only have tried again for it, so the request is marked as unsure. */
static void separate_waiters(HoldWalk *walk, const OpenSteps *name)
{
    Trace *trace = walk->trace;
    for (guint i = 0; !name->changes_thread && i < name->requests->len; i++) {
        uint32_t request = g_array_index(name->requests, uint32_t, i), process = trace->process[request];
        if (request > name->last_entry || name->life != walk->lives[process] ||
            !holders_may_rename(walk->holders, process))
            return;
        Author asker = author_of(trace, request), holder = author_of(trace, name->last_entry);
        AuthorPart part = first_difference(&asker, &holder);
        if (part > AUTHOR_THREAD || is_anyone(asker.parts[part]))
            continue;
        g_autofree char *suffix = g_strndup(asker.parts[part].data, asker.parts[part].length);
        trace->process[request] = holders_name(walk->holders, trace_process_name(trace, request), suffix);
        trace->flags[request] |= FLAG_MAYBE;
    }
}

static OpenSteps *open_steps_at(ProcessLockMap *followed, uint32_t event, const NameAtLock *name)
{
    OpenSteps *steps = process_lock_value(followed, event, &(OpenSteps){.last_free = name->last_free}, sizeof *steps);
    if (!steps->holds) {
        steps->holds = g_array_new(false, false, sizeof(OpenHold));
        steps->requests = g_array_new(false, false, sizeof(uint32_t));
    }
    return steps;
}

static void follow_holds(HoldWalk *walk)
{
    Trace *trace = walk->trace;
    g_autofree uint32_t *lives = walk->lives = g_new0(uint32_t, trace->processes.count);
    g_autofree uint32_t *earlier = g_new(uint32_t, trace->count);
    walk->earlier = earlier;
    g_auto(ProcessLockMap) followed = process_lock_new(trace);
    uint32_t event;
    FOR_EACH_OF_KINDS (event, trace, LOCK_STEPS | ENDS_OF_LIFE) {
        const NameAtLock *name = trace->kind[event] <= EVENT_LOSE ? name_at(walk, event) : NULL;
        if (!name)
            lives[trace->process[event]]++;
        else if (name->followed)
            take_step(walk, open_steps_at(&followed, event, name), event);
    }
    for (uint32_t i = 0; i < followed.index.count; i++) {
        OpenSteps *steps = (OpenSteps *)followed.values + i;
        separate_waiters(walk, steps);
        close_all(walk, steps);
        g_array_unref(steps->holds);
        g_array_unref(steps->requests);
    }
}

void holders_separate_holds(Holders *holders)
{
    HoldWalk walk = {holders, holders->trace, process_lock_new(holders->trace)};
    if (find_second_steps(&walk))
        follow_holds(&walk);
    process_lock_clear(&walk.names);
}
