/* Matches the clients with each server in turn, keeps the holds that only a client shows, and says what was found. */
#include "ingest/merge.h"
#include "ingest/views/pairs.h"
#include "ingest/views/second_logs.h"
#include "ingest/views/tokens.h"
#include "ingest/views/views.h"

/* How long after a release a client may log it, while the next holder is inside. */
#define USUAL_LAG (10 * MILLISECOND)
#define ANY_ERROR (365 * DAY)

enum {
    CLIENTS_NAMED = 12,
    CONNECTIONS_NAMED = 3,
};

/* What is known of one client. */
typedef struct ClientPlace {
    uint32_t server; /* the run with which most of its holds matched, or NONE */
    ClientClock clock;
    bool in_two_logs;
} ClientPlace;

/* One server's run, as it is being told again. */
typedef struct ServerStory {
    View *view;
    Matching matching;
    Story story; /* zeroed if no hold matched */
} ServerStory;

typedef struct Join {
    Log *log;
    const Log *client_log;
    const Inputs *inputs;
    View clients;
    const TokenPlace *tokens; /* by the clients' hold */
    bool *matched;            /* by the clients' hold */
    ClientPlace *places;      /* by client */
    ServerStory *servers;
} Join;

static void append_connections(GString *text, const Matching *matching, uint32_t client)
{
    const View *server = matching->server, *clients = matching->clients;
    Names connections = {0};
    for (const Hold *hold = clients->holds; hold < clients->holds + clients->count; hold++)
        if (hold->partner != NONE && clients->trace->process[hold->enter] == client)
            names_intern(&connections, text_of(trace_process_name(server->trace, server->holds[hold->partner].enter)));
    for (uint32_t i = 0; i < MIN(connections.count, CONNECTIONS_NAMED); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", names_get(&connections, i));
    if (connections.count > CONNECTIONS_NAMED)
        g_string_append_printf(text, " and %u more", connections.count - CONNECTIONS_NAMED);
    names_clear(&connections);
}

static void remark_clients(Log *log, const Matching *matching)
{
    const Names *names = &matching->clients->trace->processes;
    g_autoptr(GString) text = g_string_new(NULL);
    const GArray *spans = matching->server->trace->spans;
    uint32_t first_source = NONE; /* the first of a Redlock's nodes gives the clock */
    for (unsigned i = 0; i < spans->len; i++)
        first_source = MIN(first_source, g_array_index(spans, SourceSpan, i).source);
    g_string_printf(text, "The clients' holds were matched with those in %s. All times are given on that log's clock.",
                    (const char *)g_ptr_array_index(log->sources, first_source));
    unsigned named = 0;
    for (uint32_t client = 0; client < names->count; client++) {
        const ClientClock *clock = &matching->clocks[client];
        if (!clock->matched || ++named > CLIENTS_NAMED)
            continue;
        g_string_append_printf(text, "\n%s is ", names_get(names, client));
        append_connections(text, matching, client);
        g_string_append_printf(text, " (holds matched: %u of %u). Its clock ", clock->matched, clock->holds);
        int64_t tick = MAX(matching->server->tick, matching->clients->tick);
        int64_t offset = clock->offset;
        if (ABS(offset) > YEAR_UNKNOWN)
            offset -= floor_divide(offset + DAY / 2, DAY) * DAY;
        append_clock_offset(text, ABS(offset) < tick ? 0 : offset);
        g_string_append(text, " the server's.");
    }
    if (named > CLIENTS_NAMED)
        g_string_append_printf(text, "\n%u more clients were matched.", named - CLIENTS_NAMED);
    log_remark(log, REMARK_FORMAT, NULL, 0, "%s", text->str);
}

/* Leaves out the holds that repeat matched ones. Their lines are not checked, so the run cannot pass. Their client may
 * have two clocks, so its other holds can prove no fault. */
static void leave_out_repeats(Join *join, const Matching *matching, const bool *settled)
{
    const View *clients = &join->clients;
    g_autofree uint32_t *repeated = find_repeated_holds(matching, settled, join->inputs);
    for (uint32_t hold = 0; hold < clients->count; hold++) {
        if (repeated[hold] == NONE)
            continue;
        uint32_t enter = clients->holds[hold].enter;
        ClientPlace *place = &join->places[clients->trace->process[enter]];
        join->matched[hold] = true;
        if (place->in_two_logs)
            continue;
        place->in_two_logs = true;
        g_autofree char *reason =
            g_strdup_printf("%s seems to show the same hold. If these are two logs of one client, give only one",
                            log_file_of(join->log, clients->trace, clients->holds[repeated[hold]].enter));
        remark_unsure_hold(join->log, clients->trace, enter, reason);
    }
}

static void join_server(Join *join, uint32_t run)
{
    ServerStory *server = &join->servers[run];
    g_autofree uint32_t *by_token = indexes_new(join->clients.count);
    g_autofree bool *settled = g_new(bool, join->clients.count);
    for (uint32_t hold = 0; hold < join->clients.count; hold++) {
        TokenPlace token = join->tokens[hold];
        by_token[hold] = token.hold;
        settled[hold] = join->matched[hold] || (token.server != NONE && token.server != run);
    }
    server->matching = match_views(server->view, &join->clients, by_token, settled);
    bool any = false;
    for (uint32_t client = 0; client < join->clients.trace->processes.count; client++) {
        ClientClock clock = server->matching.clocks[client];
        any |= clock.matched > 0;
        if (clock.matched > join->places[client].clock.matched)
            join->places[client] = (ClientPlace){run, clock, join->places[client].in_two_logs};
    }
    if (!any)
        return;
    for (uint32_t hold = 0; hold < join->clients.count; hold++)
        join->matched[hold] |= join->clients.holds[hold].partner != NONE;
    leave_out_repeats(join, &server->matching, settled);
    server->story = story_start();
    pairs_tell(&server->story, &server->matching, join->log, join->client_log->options);
    remark_clients(join->log, &server->matching);
}

/* The servers' options say that there is one clock. So what is unsure about a client's log goes into its events: each
 * may have happened `error` earlier. With ANY_ERROR it can prove no fault. */
static Event *tell_client_event(const Join *join, Story *story, uint32_t index, int64_t offset, int64_t error)
{
    const Log *log = join->client_log;
    Event *event = story_add(story, join->clients.trace, index, -offset);
    bool guessed = (log->drafted && !log->draft_accounts) || log->unsure & ~(1U << UNSURE_LOCKS | 1U << UNSURE_ZONE) ||
                   log->runs->len > 1 || log->options->scope > SCOPE_RUN || log->options->late_exit;
    if (log->options->renewals == RENEWALS_UNLOGGED || guessed)
        event->lease = event->until = NO_VALUE;
    error = MAX(error, log->options->skew) + (event->kind == EVENT_EXIT ? MAX(log->options->stall, 0) : 0);
    error = guessed ? ANY_ERROR : MIN(error, ANY_ERROR);
    if (event->time != NO_VALUE)
        event->earliest = MAX((event->earliest == NO_VALUE ? event->time : event->earliest) - error, -TIME_LIMIT);
    else if (event->kind <= EVENT_LOSE)
        event->flags |= FLAG_MAYBE;
    return event;
}

/* The times between which a server has holds that no client's log accounts for, by its lock. */
typedef struct Unmatched {
    int64_t first, last;
} Unmatched;

static Unmatched *find_unmatched(const View *view)
{
    Unmatched *spans = g_new0(Unmatched, view->trace->locks.count);
    for (uint32_t lock = 0; lock < view->trace->locks.count; lock++)
        spans[lock] = (Unmatched){TIME_LIMIT, -TIME_LIMIT};
    for (uint32_t event = 0; event < view->trace->count; event++) {
        uint32_t hold = view->hold_of[event];
        EventKind kind = view->trace->kind[event];
        Unmatched *span = &spans[trace_lock(view->trace, event)];
        if (kind == EVENT_REQUEST || kind == EVENT_ABORT || (hold != NONE && view->holds[hold].partner != NONE))
            continue;
        int64_t time = view_time(view, event); /* an event with no time may be anywhere */
        span->first = MIN(span->first, time == NO_VALUE ? -TIME_LIMIT : time);
        span->last = MAX(span->last, time == NO_VALUE ? TIME_LIMIT : time);
    }
    return spans;
}

/* Adds a line of a hold that the server does not show, or a use outside any hold. Beside a hold that only the server
 * shows, it may belong to that one. */
static void tell_lone_line(const Join *join, ServerStory *server, const Unmatched *unmatched, uint32_t index)
{
    const View *clients = &join->clients;
    const Hold *hold = clients->hold_of[index] == NONE ? &(Hold){.enter = index, .last = index}
                                                       : &clients->holds[clients->hold_of[index]];
    const ClientPlace *place = &join->places[clients->trace->process[index]];
    ClientClock clock = place->clock;
    int64_t offset = clock.offset, error = CLOCK_ERROR + server->view->tick + clients->tick;
    uint32_t lock = server->matching.locks[trace_lock(clients->trace, index)];
    bool may_be_servers = lock != NONE && view_time(clients, hold->last) >= unmatched[lock].first + offset - error &&
                          view_time(clients, hold->enter) <= unmatched[lock].last + offset + error;
    bool is_placed = clock.shown && !may_be_servers && !place->in_two_logs;
    Event *event = tell_client_event(join, &server->story, index, offset, is_placed ? error + clock.spread : ANY_ERROR);
    if (view_time(clients, index) == NO_VALUE)
        remark_unsure_hold(join->log, clients->trace, index, "it has no time, so it matches no hold of the server's");
    if (lock == NONE)
        return;
    event->lock = names_intern(&server->story.trace->locks, server->view->trace->locks.texts[lock]);
    event->flags &= ~FLAG_FENCE;
    event->fence = NO_VALUE;
}

/* Whether --lock leaves the event in, by the client's name of its lock or by a server's. */
static bool is_wanted(const Join *join, uint32_t event)
{
    GPtrArray *wanted = join->log->options->locks;
    const char *name = trace_lock_name(join->clients.trace, event);
    for (uint32_t run = 0; wanted->len && run < join->log->runs->len; run++)
        if (join->servers[run].matching.locks[trace_lock(join->clients.trace, event)] != NONE)
            return true;
    return !wanted->len || !*name || g_ptr_array_find_with_equal_func(wanted, name, g_str_equal, NULL);
}

static void tell_lone_holds(const Join *join, uint32_t run)
{
    const View *clients = &join->clients;
    g_autofree Unmatched *unmatched = find_unmatched(join->servers[run].view);
    for (uint32_t event = 0; event < clients->trace->count; event++) {
        uint32_t hold = clients->hold_of[event];
        bool is_lone = hold == NONE ? clients->trace->kind[event] == EVENT_USE : !join->matched[hold];
        if (is_lone && join->places[clients->trace->process[event]].server == run && is_wanted(join, event))
            tell_lone_line(join, &join->servers[run], unmatched, event);
    }
}

/* The checks pass an overlap that the error in a time can explain. Where it involves a hold that only a client shows,
 * nothing else shows that the two were apart. */
static void doubt_lone_overlaps(const Join *join, const Trace *story)
{
    g_auto(View) view = view_of(story);
    g_autofree bool *is_clients = g_new0(bool, join->log->sources->len); /* by source */
    for (unsigned i = 0; i < join->clients.trace->spans->len; i++)
        is_clients[g_array_index(join->clients.trace->spans, SourceSpan, i).source] = true;
    g_autofree uint32_t *longest = indexes_new(story->locks.count); /* by lock: the hold that ends last so far */
    for (uint32_t i = 0; i < view.count; i++) {
        const Hold *hold = &view.holds[i];
        uint32_t *latest = &longest[trace_lock(story, hold->enter)];
        const Hold *before = *latest == NONE ? NULL : &view.holds[*latest];
        bool is_lone = is_clients[trace_location(story, hold->enter).source];
        if (before && (is_lone || is_clients[trace_location(story, before->enter).source]) &&
            story->process[before->enter] != story->process[hold->enter] &&
            !(story->flags[before->enter] & story->flags[hold->enter] & FLAG_SHARED) &&
            view_entered(&view, i) != NO_VALUE &&
            view_entered(&view, i) + USUAL_LAG < view_time(&view, before->last) + join->clients.tick)
            remark_unsure_hold(join->log, story, (is_lone ? hold : before)->enter,
                               "the server does not show this hold, and it may overlap another");
        if (!before || view_time(&view, hold->last) > view_time(&view, before->last))
            *latest = i;
    }
}

/* The run of the clients that match no server, or NULL if none of them enters or uses a lock. */
static Trace *tell_unmatched_clients(const Join *join)
{
    const Trace *trace = join->clients.trace;
    g_autofree bool *unmatched = g_new0(bool, trace->processes.count);
    bool any = false;
    for (uint32_t event = 0; event < trace->count; event++) {
        uint32_t client = trace->process[event];
        bool is_inside = trace->kind[event] == EVENT_ENTER || trace->kind[event] == EVENT_USE;
        if (!is_inside || join->places[client].server != NONE || unmatched[client] || !is_wanted(join, event))
            continue;
        any = unmatched[client] = true;
        remark_unsure_hold(join->log, trace, event, "this client's holds match none of the server's");
    }
    if (!any)
        return NULL;
    log_remark_once(join->log,
                    "Clients whose holds match none of the server's are checked as a run of their own. Check "
                    "that the logs have times, and cover the same period and the same lock.");
    Story story = story_start();
    for (uint32_t event = 0; event < trace->count; event++)
        if (unmatched[trace->process[event]] &&
            (trace->kind[event] <= EVENT_LOSE ? is_wanted(join, event) : trace->kind[event] >= EVENT_START))
            tell_client_event(join, &story, event, 0, CLOCK_ERROR);
    return story_finish(&story);
}

/* A draft may take a restart for a new run. The server's clock goes on, so its clients are matched as one. */
static Trace *all_runs_of(const Log *log)
{
    Story story = story_start();
    for (unsigned run = 0; run < log->runs->len; run++)
        for (uint32_t event = 0; event < log_run(log, run)->count; event++)
            story_add(&story, log_run(log, run), event, 0);
    return story_finish(&story);
}

void views_join_clients(Log *log, const Log *client_log, const Inputs *inputs)
{
    g_autoptr(Trace) all = client_log->runs->len > 1 ? all_runs_of(client_log) : NULL;
    g_auto(View) clients = view_of(all ? all : log_run(client_log, 0));
    g_autofree bool *matched = g_new0(bool, clients.count);
    g_autofree ClientPlace *places = g_new(ClientPlace, clients.trace->processes.count);
    g_autofree ServerStory *servers = g_new0(ServerStory, log->runs->len);
    for (uint32_t client = 0; client < clients.trace->processes.count; client++)
        places[client] = (ClientPlace){NONE};
    g_autofree View *views = g_new(View, log->runs->len);
    for (uint32_t run = 0; run < log->runs->len; run++) {
        views[run] = view_of(log_run(log, run));
        servers[run].view = &views[run];
    }
    g_autofree TokenPlace *tokens = find_token_places(log, views, &clients);
    Join join = {log, client_log, inputs, clients, tokens, matched, places, servers};
    for (uint32_t run = 0; run < log->runs->len; run++)
        join_server(&join, run);
    Trace *rest = tell_unmatched_clients(&join);
    for (uint32_t run = 0; run < log->runs->len; run++) {
        bool is_joined = servers[run].story.trace;
        if (is_joined) {
            tell_lone_holds(&join, run);
            trace_free(log->runs->pdata[run]);
            log->runs->pdata[run] = story_finish(&servers[run].story);
            log->joined = true;
        }
        views_forget_tokens(log->runs->pdata[run]);
        if (is_joined)
            doubt_lone_overlaps(&join, log_run(log, run));
        view_clear(&views[run]);
    }
    for (uint32_t run = 0; run < log->runs->len; run++)
        matching_clear(&servers[run].matching);
    if (rest)
        g_ptr_array_add(log->runs, rest);
}
