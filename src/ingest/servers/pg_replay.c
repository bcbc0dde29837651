/* Turns the steps into requests and sections. PgSteps are freed once they are replayed, so a PgHold copies those it
 * needs. */
#include "ingest/servers/pg_steps.h"

/* How long after a grant the release that allowed it may still be printed, on a busy server. */
#define LATE_LINE (100 * MILLISECOND)

typedef enum PgMode {
    MODE_NONE,
    MODE_SHARED,
    MODE_EXCLUSIVE,
} PgMode;

/* One session at one lock, while it holds or waits. A session may hold a lock many times over and in both modes; it has
 * one section at a time, in the strongest mode that it holds. */
typedef struct PgHold {
    GList link; /* among its lock's holders */
    SessionLock *session_lock;
    PgMode mode;
    uint32_t depth[2]; /* exclusive and shared */
    PgStep first;      /* that began the hold */
    uint32_t first_index;
    PgStep release;          /* the partner of `first`, if it has one */
    LineTime seen;           /* the last line that shows it held */
    uint32_t enter, request; /* indexes of pending events; `request` is NONE unless it waits */
    PgMode lasting_request;  /* the mode of its request, if that has STEP_LASTING */
} PgHold;

typedef struct PgLock {
    GQueue holders;        /* PgHold */
    int64_t free_since[2]; /* for an exclusive and for a shared grant */
    uint32_t waiters;
    uint32_t
        lasting_requests[MODE_EXCLUSIVE + 1]; /* by mode: each of these waits, or has been granted with no line yet */
    bool known;                               /* it was surely granted, so no holder is left from before the log */
    bool may_be_kept; /* the last session that was surely granted it may have taken it once more than is replayed */
} PgLock;

typedef struct PgReplay {
    PgSteps *steps;
    PendingEvents *pending;
    PgHold **holds; /* by SessionLock; or NULL */
    PgLock *locks;
    int64_t *last_step_time; /* by process: the time of its last step */
    uint32_t now;            /* the index of the step that is being replayed */
    bool shows_releases;
} PgReplay;

static bool is_shared(const PgStep *step)
{
    return step->flags & STEP_SHARED;
}

static uint32_t add_event(const PgReplay *replay, const PgHold *hold, int kind, LineTime at)
{
    return pending_add(replay->pending, kind, hold->session_lock->process, hold->session_lock->lock, 0, at);
}

static int64_t time_of(const PgReplay *replay, uint32_t event)
{
    return pending_at(replay->pending, event)->at.time;
}

static void stop_waiting(const PgReplay *replay, PgHold *hold)
{
    replay->locks[hold->session_lock->lock].waiters -= hold->request != NONE;
    replay->locks[hold->session_lock->lock].lasting_requests[hold->lasting_request] -=
        hold->lasting_request != MODE_NONE;
    hold->request = NONE;
    hold->lasting_request = MODE_NONE;
}

static void open_section(const PgReplay *replay, PgHold *hold, PgMode mode, LineTime at)
{
    g_assert(hold->mode == MODE_NONE && mode != MODE_NONE);
    hold->mode = mode;
    hold->enter = add_event(replay, hold, EVENT_ENTER, at);
    pending_at(replay->pending, hold->enter)->flags = mode == MODE_SHARED ? FLAG_SHARED : 0;
    g_queue_push_tail_link(&replay->locks[hold->session_lock->lock].holders, &hold->link);
    stop_waiting(replay, hold);
}

/* With KIND_DISCARDED, the section is removed, as one that never happened. */
static void close_section(const PgReplay *replay, PgHold *hold, int kind, LineTime at)
{
    g_assert(hold->mode != MODE_NONE);
    PgLock *lock = &replay->locks[hold->session_lock->lock];
    g_queue_unlink(&lock->holders, &hold->link);
    if (kind == KIND_DISCARDED) {
        pending_at(replay->pending, hold->enter)->kind = KIND_DISCARDED;
    } else {
        at.time = MAX(at.time, time_of(replay, hold->enter));
        add_event(replay, hold, kind, at);
        for (int shared = 0; shared <= (hold->mode == MODE_EXCLUSIVE); shared++)
            lock->free_since[shared] = MAX(lock->free_since[shared], at.time);
    }
    hold->mode = MODE_NONE;
}

static void end_hold(const PgReplay *replay, PgHold *hold, int kind, LineTime at)
{
    close_section(replay, hold, kind, at);
    hold->depth[0] = hold->depth[1] = 0;
}

/* Whether no line is expected at the hold's end: its statement was not logged, or the log shows no releases at all. */
static bool end_is_unlogged(const PgReplay *replay, const PgHold *hold)
{
    return !(hold->first.flags & STEP_STATED) || !replay->shows_releases;
}

/* Ends a hold that must be over by the time `by`, though no line has said so yet. */
static void force_end(const PgReplay *replay, PgHold *hold, LineTime by)
{
    const PgStep *first = &hold->first, *release = first->partner == NONE ? NULL : &hold->release;
    if (first->flags & STEP_UNSURE) {
        end_hold(replay, hold, KIND_DISCARDED, by);
    } else if (release) {
        LineTime at = {MIN(by.time, release->at.time), release->at.location};
        end_hold(replay, hold, release->kind == STEP_LOSE ? EVENT_LOSE : EVENT_EXIT, at);
    } else if (end_is_unlogged(replay, hold) || first->flags & STEP_TRANSACTIONAL ||
               replay->last_step_time[hold->session_lock->process] > by.time) {
        end_hold(replay, hold, EVENT_EXIT, hold->seen);
    } else if (by.time != NO_VALUE && replay->pending->clock.time - by.time < LATE_LINE) {
        end_hold(replay, hold, EVENT_EXIT, by); /* its release may be just past the end of the log */
    } else {
        end_hold(replay, hold, EVENT_LOSE, by); /* the session ended without a line */
    }
}

/* Another's hold that rules out this grant, or NULL. Several holders are all shared. */
static PgHold *conflicting_hold(const PgReplay *replay, const PgHold *hold, bool shared)
{
    GList *link = replay->locks[hold->session_lock->lock].holders.head;
    link = link && link->data == hold ? link->next : link;
    PgHold *other = link ? link->data : NULL;
    return other && (!shared || other->mode == MODE_EXCLUSIVE) ? other : NULL;
}

static PgMode mode_held(const PgHold *hold)
{
    return hold->depth[0] ? MODE_EXCLUSIVE : hold->depth[1] ? MODE_SHARED : MODE_NONE;
}

/* A wait shows that the lock is held. So the only holder that was seen during a wait still holds it as the wait ends.
 */
static void see_blocker(const PgReplay *replay, const PgHold *waiter, LineTime at)
{
    const GQueue *holders = &replay->locks[waiter->session_lock->lock].holders;
    PgHold *holder = holders->length == 1 ? holders->head->data : NULL;
    if (holder && holder != waiter && waiter->request != NONE && !(holder->first.flags & STEP_STATED) &&
        time_of(replay, waiter->request) <= holder->seen.time && holder->seen.time < at.time)
        holder->seen = at;
}

static void acquire(const PgReplay *replay, PgHold *hold, const PgStep *step)
{
    if (step->kind == STEP_GRANT && !(step->flags & STEP_BACKDATED) && conflicting_hold(replay, hold, is_shared(step)))
        see_blocker(replay, hold, step->at);
    for (PgHold *other; (other = conflicting_hold(replay, hold, is_shared(step)));)
        force_end(replay, other, step->at);
    LineTime at = step->at;
    if (step->flags & STEP_BACKDATED && hold->request != NONE)
        at.time =
            MAX(time_of(replay, hold->request), replay->locks[hold->session_lock->lock].free_since[is_shared(step)]);
    if (hold->mode == MODE_NONE) {
        hold->first = *step;
        hold->first_index = replay->now;
        if (step->partner != NONE)
            hold->release = *step_at(replay->steps, step->partner);
    }
    PgLock *lock = &replay->locks[hold->session_lock->lock];
    if ((step->flags & (STEP_STATED | STEP_UNSURE | STEP_SHARED)) == STEP_STATED) {
        lock->known = true;
        lock->may_be_kept = hold->session_lock->try_dropped;
    }
    hold->seen = step->at;
    hold->depth[is_shared(step)]++;
    if (mode_held(hold) == hold->mode)
        return;
    if (hold->mode != MODE_NONE) {
        at.time = MAX(at.time, time_of(replay, hold->enter));
        close_section(replay, hold, EVENT_EXIT, at);
    }
    open_section(replay, hold, mode_held(hold), at);
    if (step->flags & STEP_UNSURE && lock->may_be_kept)
        pending_at(replay->pending, hold->enter)->flags |= FLAG_MAYBE;
}

/* When a session asks for a lock, any unsure hold that it had on that lock is over. But a try for a lock that was known
 * to be free succeeded, and the session now asks for it a second time. */
static void end_unsure_hold(const PgReplay *replay, PgHold *hold, LineTime at)
{
    bool may_have_failed = hold->first.flags & STEP_UNSURE && !replay->locks[hold->session_lock->lock].known;
    if (hold->mode == MODE_NONE || !(end_is_unlogged(replay, hold) || may_have_failed))
        return;
    hold->session_lock->try_dropped |= may_have_failed;
    if (hold->first.kind == STEP_SEEN && hold->seen.time >= at.time)
        end_hold(replay, hold, KIND_DISCARDED, at); /* a list of holders showed this same grant early */
    else
        force_end(replay, hold, at);
}

static void ask(const PgReplay *replay, PgHold *hold, const PgStep *step)
{
    if (!(step->flags & STEP_DEADLOCK))
        end_unsure_hold(replay, hold, step->at);
    bool needless = hold->mode >= (is_shared(step) ? MODE_SHARED : MODE_EXCLUSIVE);
    if (hold->request != NONE || needless)
        return;
    hold->request = add_event(replay, hold, EVENT_REQUEST, step->at);
    pending_at(replay->pending, hold->request)->flags = is_shared(step) ? FLAG_SHARED : 0;
    replay->locks[hold->session_lock->lock].waiters++;
    if (step->flags & STEP_LASTING) {
        hold->lasting_request = is_shared(step) ? MODE_SHARED : MODE_EXCLUSIVE;
        replay->locks[hold->session_lock->lock].lasting_requests[hold->lasting_request]++;
    }
}

static void give_up(const PgReplay *replay, PgHold *hold, LineTime at)
{
    see_blocker(replay, hold, at);
    if (hold->request != NONE)
        add_event(replay, hold, EVENT_ABORT, (LineTime){MAX(at.time, time_of(replay, hold->request)), at.location});
    stop_waiting(replay, hold);
}

/* Whether a backdated grant's own statement released it too. Such a hold may lie anywhere before the session's next
 * line, so it shows nothing about a session that holds the lock now. */
static bool is_momentary(const PgReplay *replay, const PgStep *step)
{
    return step->flags & STEP_BACKDATED && step->partner != NONE &&
           step_at(replay->steps, step->partner)->at.location.line == step->at.location.line;
}

/* The server refuses a try that conflicts with an earlier request, whether that has been granted or still waits. */
static bool is_behind_request(const PgReplay *replay, const PgHold *hold, const PgStep *step)
{
    const uint32_t *requests = replay->locks[hold->session_lock->lock].lasting_requests;
    return hold->mode < (is_shared(step) ? MODE_SHARED : MODE_EXCLUSIVE) &&
           (requests[MODE_EXCLUSIVE] || (!is_shared(step) && requests[MODE_SHARED]));
}

static void grant(const PgReplay *replay, PgHold *hold, const PgStep *step)
{
    end_unsure_hold(replay, hold, step->at);
    const PgHold *other = conflicting_hold(replay, hold, is_shared(step));
    bool came_first = other && hold->request != NONE && is_momentary(replay, step) &&
                      time_of(replay, hold->request) <= time_of(replay, other->enter);
    bool refused =
        step->flags & STEP_UNSURE && (other || step->flags & STEP_DISPROVED || is_behind_request(replay, hold, step));
    if (!came_first && !refused) {
        acquire(replay, hold, step);
        return;
    }
    if (step->partner != NONE)
        step_at(replay->steps, step->partner)->kind = STEP_DISCARDED;
    if (refused && hold->mode == MODE_NONE && hold->request == NONE)
        add_event(replay, hold, EVENT_ABORT, step->at);
    if (came_first) {
        pending_at(replay->pending, hold->request)->kind = KIND_DISCARDED;
        stop_waiting(replay, hold);
    }
}

/* A list of holders may be printed before the holder's own line, or after its release. */
static void see_holding(const PgReplay *replay, PgHold *hold, const PgStep *step)
{
    bool proves_deadlock = step->flags & STEP_DEADLOCK;
    if (hold->mode >= (proves_deadlock && !is_shared(step) ? MODE_EXCLUSIVE : MODE_SHARED))
        hold->seen = step->at;
    else if (proves_deadlock || (hold->request == NONE && !(hold->session_lock->stated && replay->shows_releases)))
        acquire(replay, hold, step);
}

static void release(const PgReplay *replay, PgHold *hold, const PgStep *step)
{
    int kind = step->kind == STEP_LOSE ? EVENT_LOSE : EVENT_EXIT;
    if (hold->mode == MODE_NONE)
        return;
    if (step->partner == NONE) {
        if (end_is_unlogged(replay, hold))
            end_hold(replay, hold, kind, step->at);
        return;
    }
    if (step->partner < hold->first_index || !hold->depth[is_shared(step)])
        return;
    hold->depth[is_shared(step)]--;
    if (kind == EVENT_LOSE) {
        end_hold(replay, hold, kind, step->at);
    } else if (mode_held(hold) != hold->mode) {
        close_section(replay, hold, kind, step->at);
        if (mode_held(hold) != MODE_NONE)
            open_section(replay, hold, mode_held(hold),
                         pending_at(replay->pending, replay->pending->events.count - 1)->at);
    }
}

static PgHold *hold_of(const PgReplay *replay, uint32_t session_lock)
{
    PgHold **hold = &replay->holds[session_lock];
    if (!*hold) {
        *hold = g_new(PgHold, 1);
        **hold = (PgHold){{*hold}, session_lock_at(replay->steps, session_lock), .request = NONE};
    }
    return *hold;
}

static void replay_step(const PgReplay *replay, const PgStep *step)
{
    PgHold *hold = hold_of(replay, step->session_lock);
    hold->session_lock->stated |= step->flags & STEP_STATED;
    switch (step->kind) {
    case STEP_ASK:
        ask(replay, hold, step);
        break;
    case STEP_ABORT:
        give_up(replay, hold, step->at);
        break;
    case STEP_GRANT:
        grant(replay, hold, step);
        break;
    case STEP_SEEN:
        see_holding(replay, hold, step);
        break;
    case STEP_RELEASE:
    case STEP_LOSE:
        release(replay, hold, step);
        break;
    case STEP_REFUSED:
        if (hold->mode == MODE_NONE)
            add_event(replay, hold, EVENT_EXIT, step->at);
        break;
    default:
        break;
    }
    if (hold->mode == MODE_NONE && hold->request == NONE)
        g_clear_pointer(&replay->holds[step->session_lock], g_free);
}

/* A lock statement with nothing after it was granted at once, or still waits, or came and went unseen. */
static void decide_last_request(const PgReplay *replay, const PgStep *step)
{
    PgHold *hold = replay->holds[step->session_lock];
    if (!hold || hold->request == NONE || conflicting_hold(replay, hold, is_shared(step)))
        return;
    if (replay->locks[hold->session_lock->lock].free_since[is_shared(step)] <= step->at.time)
        acquire(replay, hold, step);
    else
        give_up(replay, hold, step->at);
}

/* At the end of the log, ends each hold whose release would not be logged where it was last seen. If someone still
 * waits for the lock, the hold stays open. */
static void end_unlogged_holds(const PgReplay *replay)
{
    for (uint32_t session_lock = 0; session_lock < replay->steps->session_locks->len; session_lock++) {
        PgHold *hold = replay->holds[session_lock];
        if (hold && hold->mode != MODE_NONE && end_is_unlogged(replay, hold) &&
            !replay->locks[hold->session_lock->lock].waiters)
            end_hold(replay, hold, EVENT_EXIT, hold->seen);
    }
}

/* The next sure grant of a lock, and the next one after it that goes to another session. */
typedef struct NextGrants {
    uint32_t process, step, others_step;
} NextGrants;

/* The next grant to a session other than this one, or 0. */
static uint32_t next_to_other(const NextGrants *next, uint32_t process)
{
    return next->process == process ? next->others_step : next->step;
}

/* This is done before the replay, because a try that counts as a hold takes in its session's later grants of that lock.
 * They would be removed with it. */
static void disprove_tries(const PgReplay *replay)
{
    /* By lock, and by the mode of a try that they conflict with. */
    g_autofree NextGrants *conflicts = g_new0(NextGrants, 2 * (size_t)replay->pending->locks.count);
    for (uint32_t i = replay->steps->items.count; i--;) {
        PgStep *step = step_at(replay->steps, i);
        if (step->kind != STEP_GRANT || is_momentary(replay, step))
            continue;
        const SessionLock *owner = session_lock_at(replay->steps, step->session_lock);
        NextGrants *next = &conflicts[2 * (size_t)owner->lock];
        if (step->flags & STEP_UNSURE) {
            uint32_t rival = next_to_other(&next[is_shared(step)], owner->process);
            step->flags |= rival && rival < step->partner ? STEP_DISPROVED : 0;
            continue;
        }
        for (int shared = 0; shared <= !is_shared(step); shared++)
            next[shared] = (NextGrants){owner->process, i, next_to_other(&next[shared], owner->process)};
    }
}

/* Notes what the replay must know in advance, and copies the requests that nothing follows. */
static void scan_steps(PgReplay *replay, GArray *last_requests)
{
    for (uint32_t i = 0; i < replay->steps->items.count; i++) {
        const PgStep *step = step_at(replay->steps, i);
        replay->last_step_time[session_lock_at(replay->steps, step->session_lock)->process] = step->at.time;
        replay->shows_releases |= step->kind == STEP_RELEASE;
        if (step->kind == STEP_ASK && step->flags & STEP_UNSURE)
            g_array_append_vals(last_requests, step, 1);
    }
}

void steps_replay(PgSteps *steps, PendingEvents *pending)
{
    g_autofree PgHold **holds = g_new0(PgHold *, steps->session_locks->len);
    g_autofree PgLock *locks = g_new(PgLock, pending->locks.count);
    g_autofree int64_t *last_step_time = g_new(int64_t, pending->processes.count);
    g_autoptr(GArray) last_requests = g_array_new(false, false, sizeof(PgStep));
    for (uint32_t i = 0; i < pending->locks.count; i++)
        locks[i] = (PgLock){.free_since = {NO_VALUE, NO_VALUE}};
    PgReplay replay = {steps, pending, holds, locks, last_step_time};
    scan_steps(&replay, last_requests);
    disprove_tries(&replay);
    for (; replay.now < steps->items.count; replay.now++) {
        fifo_free_before(&steps->items, step_at(steps, replay.now));
        replay_step(&replay, step_at(steps, replay.now));
    }
    end_unlogged_holds(&replay);
    for (unsigned i = 0; i < last_requests->len; i++)
        decide_last_request(&replay, &g_array_index(last_requests, PgStep, i));
    for (uint32_t session_lock = 0; session_lock < steps->session_locks->len; session_lock++)
        g_free(holds[session_lock]);
}
