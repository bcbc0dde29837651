#include "ingest/servers/pg_server.h"

#include "input/text_parse.h"

const char postgresql_cannot_show[] =
    "PostgreSQL's log shows the server's side only. A try counts as a hold if an unlock follows or the lock was free, "
    "and a client that kept working after its session ended shows only in its own log.";

static void session_free(void *data)
{
    PgSession *session = data;
    if (session->calls)
        g_array_unref(session->calls);
    g_clear_pointer(&session->savepoints, g_array_unref);
    g_clear_pointer(&session->prepared, g_hash_table_unref);
    g_free(session);
}

void server_init(PgServer *server, const Source *source)
{
    *server = (PgServer){pending_start(source, FIELD_UNTIL),
                         .times = time_parser_new(NULL),
                         .sessions = g_ptr_array_new_with_free_func(session_free),
                         .aliases = g_array_new(false, true, sizeof(uint32_t)),
                         .key = g_string_new(NULL),
                         .name = g_string_new(NULL)};
    steps_init(&server->steps);
}

void server_clear(PgServer *server)
{
    pending_clear(&server->pending);
    steps_clear(&server->steps);
    time_parser_free(server->times);
    g_ptr_array_unref(server->sessions);
    g_free(server->first_database);
    names_clear(&server->tags);
    g_array_unref(server->aliases);
    g_string_free(server->key, true);
    g_string_free(server->name, true);
}

/* The parser is quickest given the time alone, which is most likely as long as
 * the last one and followed by the same character. */
int64_t server_clock(PgServer *server, Text text)
{
    ParsedTime time;
    size_t length = server->time_length;
    bool like_last = length && length < text.length && text.data[length] == server->after_time;
    if (!like_last || time_parse(server->times, (Text){text.data, length}, &time) != length)
        length = text.length ? time_parse(server->times, text, &time) : 0;
    if (length <= strlen("00:00:00"))
        return pending_clock(&server->pending, NULL);
    server->time_length = length < text.length ? length : 0;
    server->after_time = text.data[server->time_length];
    return pending_clock(&server->pending, &time);
}

/* "statement: SQL" or "execute NAME: SQL", perhaps after a duration. The parse and bind of a prepared statement run
 * nothing, and a fetch only goes on with what was executed. */
static bool read_statement(PgServer *server, PgSession *session, const PgRecord *record, Sink *sink)
{
    Text text = record->parts[PG_MESSAGE];
    int64_t duration = NO_VALUE;
    if (text_skip(&text, "duration: ") && take_milliseconds(&text, &duration))
        text = text_trim(text);
    if (G_UNLIKELY(session->blocked_lock != NONE) && record->at.time != NO_VALUE)
        note_idle_blocker(server, session, record->at.time - MAX(duration, 0));
    if (text_starts_with(text, "statement: ") ||
        (text_starts_with(text, "execute ") && !text_starts_with(text, "execute fetch from "))) {
        text_take_until(&text, ": ");
        server->has_statements = true;
        session_statement(server, session, record, text, duration, sink);
    } else if (duration != NO_VALUE && !text_starts_with(text, "plan:")) {
        session_idle(server, session, record->at);
    } else {
        return false;
    }
    return true;
}

/* A new connection shows that the last with its pid has ended. */
static bool says_client_left(Text message)
{
    static const char *const starts[] = {"disconnection: ",
                                         "connection received: ",
                                         "connection to client lost",
                                         "could not receive data from client",
                                         "unexpected EOF on client connection",
                                         NULL};
    for (const char *const *start = starts; *start; start++)
        if (text_starts_with(message, *start))
            return true;
    return false;
}

static void read_own_message(PgServer *server, PgSession *session, const PgRecord *record, Sink *sink)
{
    if (text_is(record->parts[PG_SEVERITY], "LOG") && read_statement(server, session, record, sink))
        return;
    if (text_is(record->parts[PG_SEVERITY], "ERROR"))
        statement_failed(server, session, record, sink);
    if (text_is(record->parts[PG_SEVERITY], "FATAL") && text_contains(record->parts[PG_MESSAGE], "idle-in-transaction"))
        note_idle_blocker(server, session, record->at.time);
    if (says_client_left(record->parts[PG_MESSAGE]))
        session_end(server, session, STEP_RELEASE, record->at);
    else if (text_is(record->parts[PG_SEVERITY], "FATAL"))
        session_end(server, session, STEP_LOSE, record->at);
    else if (text_is(record->parts[PG_SEVERITY], "ERROR"))
        session_error(server, session, record->at);
    else if (text_contains(record->parts[PG_MESSAGE], "t own a lock of type "))
        session_unlock_refused(server, session);
}

void server_read(PgServer *server, const PgRecord *record, Sink *sink)
{
    bool about_waits = read_lock_wait(server, record) || read_deadlock(server, record);
    if (!record->parts[PG_PID].length) {
        sink_caveat(sink, "Lines with no process id cannot be told apart by session. Put [%p] in log_line_prefix.");
        return;
    }
    PgSession *session = session_of(server, record->parts[PG_PID]);
    if (!about_waits)
        read_own_message(server, session, record, sink);
    session->last_message = record->at;
}

void server_finish(void *state, Sink *sink)
{
    PgServer *server = state;
    PgSteps *steps = &server->steps;
    for (unsigned i = 0; i < server->sessions->len; i++) {
        const PgSession *session = g_ptr_array_index(server->sessions, i);
        if (session->asked != NONE && !session->long_wait)
            step_at(steps, session->asked)->flags |= STEP_UNSURE;
    }
    bool stated = false;
    for (uint32_t i = 0; i < steps->items.count && !stated; i++)
        stated = step_at(steps, i)->flags & STEP_STATED;
    if (!stated && steps->items.count)
        sink_caveat(sink,
                    server->has_statements
                        ? "This log has no call of an advisory lock. It shows a hold of any other lock only while "
                          "someone waited for it."
                        : "This log has waits and no lock statements, so it shows a hold only while someone waited for "
                          "it. log_min_duration_statement = 0 would show every advisory lock.");
    steps_replay(steps, &server->pending);
    steps_clear(steps); /* before the trace needs the room */
    pending_emit(&server->pending, sink);
}
