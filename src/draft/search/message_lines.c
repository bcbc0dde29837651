#include "draft/search/message_lines.h"

#include "input/text.h"

enum {
    MOST_LINES = 64,
    NEARBY_ROWS = 12, /* in a file that several processes write */
    ROWS_TO_A_SLIP = 10,
    MOST_WORDINGS = 8,
};

uint32_t message_process(const KnownProcesses *known, const CandidateRule *rule, uint32_t row)
{
    return rule->by_coordinator ? known->count : known_at(known, row, rule->process);
}

uint32_t message_peer(const KnownProcesses *known, const CandidateRule *rule, uint32_t row)
{
    return rule->with_coordinator ? known->count : rule->peer == NOWHERE ? NONE : known_at(known, row, rule->peer);
}

/* The column after "to" or "from", or else the one with the most clients; or NOWHERE. */
static int client_position(const KnownProcesses *known, const LineShape *shape, Meaning side)
{
    int best = NOWHERE;
    for (int position = 0; position < shape->length; position++) {
        if (!has_known_processes(known, shape, position, false))
            continue;
        if (shape->columns[position].direction & side)
            return position;
        if (!shape->columns[position].direction &&
            (best == NOWHERE || shape->columns[position].distinct > shape->columns[best].distinct))
            best = position;
    }
    /* One name on many lines is more likely the coordinator's own. */
    return best != NOWHERE && shape->columns[best].distinct == 1 && shape->rows->len > known->count ? NOWHERE : best;
}

/* With a coordinator, the kind and the direction say which end printed the line. A token is a grant on its way to the
 * client, and a release on its way back. */
static bool coordinator_rule(const KnownProcesses *known, const LineShape *shape, EventKind event, CandidateRule *rule)
{
    bool sends = event == EVENT_SEND;
    int client = client_position(known, shape, sends ? MEANS_TO : MEANS_FROM);
    MessageKind kind = shape->wording.message;
    if (kind == MESSAGE_TOKEN) {
        bool client_is_peer = client != NOWHERE && shape->columns[client].direction & (sends ? MEANS_TO : MEANS_FROM);
        kind = client_is_peer == sends ? MESSAGE_REPLY : MESSAGE_RELEASE;
    }
    bool by_coordinator = (kind == MESSAGE_REPLY) == sends;
    *rule = candidate_new(known->draft->corpus, shape, event, NOWHERE);
    bool found = by_coordinator ? client != NOWHERE : candidate_for(known, shape, EVENT_USE, rule);
    rule->event = event;
    rule->message = kind;
    rule->by_coordinator = by_coordinator;
    rule->with_coordinator = !by_coordinator;
    rule->peer = by_coordinator ? client : NOWHERE;
    return found;
}

/* Whether the coordinator goes by a name as the other processes do: every message line names both of its ends. */
static bool coordinator_has_name(const KnownProcesses *known)
{
    const Corpus *corpus = known->draft->corpus;
    for (uint32_t id = 0; id < corpus->shapes->len; id++) {
        const LineShape *shape = corpus_shape(corpus, id);
        EventKind event = shape->wording.direction == MEANS_SEND ? EVENT_SEND : EVENT_RECEIVE;
        CandidateRule rule;
        if (shape->wording.direction && shape->wording.message != MESSAGE_OTHER &&
            (shape->wording.message == MESSAGE_TOKEN || !candidate_for(known, shape, event, &rule) ||
             rule.peer == NOWHERE))
            return false;
    }
    return true;
}

static int verb_position(const Corpus *corpus, const LineShape *shape)
{
    for (int position = 0; position < shape->text_length; position++)
        if (word_meaning(corpus, &shape->tokens[position]) & (MEANS_SEND | MEANS_RECEIVE))
            return position;
    return NOWHERE;
}

/* In node 1's own log, "node 2 replied" tells of a receive. "Dequeued 2, passing the token" does not. */
static bool peer_is_subject(const Corpus *corpus, const CandidateRule *rule)
{
    int verb = verb_position(corpus, rule->shape);
    if (rule->peer == NOWHERE || rule->shape->columns[rule->peer].direction || rule->peer > verb)
        return false;
    for (int position = rule->peer; position < verb; position++)
        if (*names_get(&corpus->names, rule->shape->tokens[position].term) == ',')
            return false;
    return true;
}

/* In node 1's own log, "node 2 requested the token" tells of a receive too. */
static bool peer_asks(const KnownProcesses *known, const LineShape *shape)
{
    const Wording *wording = &shape->wording;
    CandidateRule rule;
    if (wording->direction || wording->message != MESSAGE_REQUEST ||
        wording->all & (MEANS_NOT | MEANS_QUEUE | MEANS_TOTAL | MEANS_REPLY | MEANS_EXIT) ||
        !candidate_for(known, shape, EVENT_RECEIVE, &rule) || rule.peer == NOWHERE)
        return false;
    int verb = rule.peer + 2;
    return verb == wording->message_word || (verb + 2 == wording->message_word &&
                                             text_is_one_of(known->draft->corpus->names.texts[shape->tokens[verb].term],
                                                            (const char *const[]){"has", "is", NULL}));
}

static bool any_message_says(const Corpus *corpus, Meaning meaning)
{
    for (uint32_t id = 0; id < corpus->shapes->len; id++)
        if (corpus_shape(corpus, id)->wording.direction && corpus_shape(corpus, id)->wording.all & meaning)
            return true;
    return false;
}

/* Under a token algorithm, a grant is the token. So is any reply, if no line sends or receives a token by that name. */
static bool hands_over_token(const Draft *draft, const Wording *wording)
{
    if (!algorithm_has_token(draft->options->algorithm) || wording->message != MESSAGE_REPLY)
        return false;
    return wording->all & (MEANS_GRANT | MEANS_TOKEN) || !any_message_says(draft->corpus, MEANS_GRANT | MEANS_TOKEN);
}

/* Where the algorithm has only requests and replies, a reply may be called a key. If no line calls it a reply, it may
 * also be called a release, as in "sent release to 3". */
static MessageKind kind_under_algorithm(const Draft *draft, const CandidateRule *rule)
{
    const Wording *wording = &rule->shape->wording;
    Algorithm algorithm = draft->options->algorithm;
    bool only_replies = algorithm == ALGORITHM_RICART_AGRAWALA || algorithm == ALGORITHM_ROUCAIROL_CARVALHO;
    if (only_replies && wording->message == MESSAGE_OTHER && wording->all & MEANS_KEY)
        return MESSAGE_REPLY;
    if (only_replies && wording->message == MESSAGE_RELEASE && rule->peer != NOWHERE &&
        !any_message_says(draft->corpus, MEANS_REPLY))
        return MESSAGE_REPLY;
    return hands_over_token(draft, wording) ? MESSAGE_TOKEN : wording->message;
}

static void add_line(const KnownProcesses *known, bool central, const LineShape *shape, EventKind event, GArray *lines)
{
    const Draft *draft = known->draft;
    const Wording *wording = &shape->wording;
    MessageLine line = {candidate_new(draft->corpus, shape, event, NOWHERE)};
    CandidateRule *rule = &line.rule;
    if (central && wording->message != MESSAGE_OTHER) {
        line.usable = coordinator_rule(known, shape, event, rule);
        /* The coordinator's lines are the clients' entries already. */
        line.retold = draft->at_coordinator && !rule->by_coordinator;
    } else {
        line.usable = candidate_for(known, shape, event, rule);
        if (line.usable && event != EVENT_DEFER && peer_is_subject(draft->corpus, rule)) {
            line.usable = event == EVENT_SEND;
            rule->event = EVENT_RECEIVE;
        }
        rule->message = event == EVENT_DEFER ? MESSAGE_REPLY : kind_under_algorithm(draft, rule);
        rule->broadcast = event == EVENT_SEND && rule->peer == NOWHERE &&
                          (rule->message == MESSAGE_REQUEST || rule->message == MESSAGE_RELEASE);
        line.usable &=
            names_peer(rule) || rule->broadcast || (event == EVENT_RECEIVE && rule->message != MESSAGE_OTHER);
    }
    g_array_append_val(lines, line);
}

/* The messages that a coordinator's request, grant and release lines stand for. */
static void add_coordinators_line(const CandidateRule *step, GArray *lines)
{
    MessageLine line = {*step, true};
    line.rule.event = step->event == EVENT_ENTER ? EVENT_SEND : EVENT_RECEIVE;
    line.rule.message = step->event == EVENT_ENTER  ? MESSAGE_REPLY
                        : step->event == EVENT_EXIT ? MESSAGE_RELEASE
                                                    : MESSAGE_REQUEST;
    line.rule.peer = step->process;
    line.rule.process = NOWHERE;
    line.rule.by_coordinator = true;
    line.rule.once = false;
    g_array_append_val(lines, line);
}

static bool has_direction(const LineShape *shape)
{
    for (int position = 0; position < shape->length; position++)
        if (shape->columns[position].direction)
            return true;
    return false;
}

/* Not a greeting, a count such as "got all 4 replies", or a verb such as "got" that is said of something else. */
static bool may_tell_of_a_message(const LineShape *shape)
{
    const Wording *wording = &shape->wording;
    bool counts = wording->direction == MEANS_RECEIVE && wording->all & MEANS_ALL && !has_direction(shape);
    if (!wording->direction || counts || wording->all & MEANS_TOTAL)
        return false;
    return wording->message != MESSAGE_OTHER ||
           (!(wording->all & (MEANS_GREETING | MEANS_START)) && (wording->all & MEANS_MESSAGE || has_direction(shape)));
}

static bool defers_replies(const KnownProcesses *known, const LineShape *shape)
{
    Algorithm algorithm = known->draft->options->algorithm;
    bool permissions = algorithm == ALGORITHM_RICART_AGRAWALA || algorithm == ALGORITHM_ROUCAIROL_CARVALHO;
    const Wording *wording = &shape->wording;
    bool queues = wording->all & MEANS_QUEUE && wording->direction != MEANS_SEND && !(wording->all & MEANS_NOT);
    return (wording->defers && (permissions || !algorithm) && !(wording->all & (MEANS_EXIT | MEANS_ALL))) ||
           (permissions && queues && wording->message == MESSAGE_REQUEST);
}

/* With `central`, every message has a coordinator at one end, which the lines need not name. */
static void add_lines_of(const KnownProcesses *known, bool central, const LineShape *shape, GArray *lines)
{
    const Draft *draft = known->draft;
    const Wording *wording = &shape->wording;
    const CandidateRule *step = candidate_find(draft->rules, shape);
    if (draft->at_coordinator && row_file(draft->corpus, shape_row(shape, 0)) !=
                                     row_file(draft->corpus, shape_row(rule_at(draft->rules, 0)->shape, 0)))
        return;
    if (step && draft->at_coordinator) {
        add_coordinators_line(step, lines);
        return;
    }
    if ((may_tell_of_a_message(shape) && !(step && wording->message == MESSAGE_OTHER)) ||
        (!step && !central && peer_asks(known, shape))) {
        add_line(known, central, shape, wording->direction == MEANS_SEND ? EVENT_SEND : EVENT_RECEIVE, lines);
        MessageLine reply = *line_at(lines, lines->len - 1);
        reply.rule.event = EVENT_SEND;
        reply.rule.message = MESSAGE_REPLY;
        reply.usable &= names_peer(&reply.rule);
        if (wording->also_replies)
            g_array_append_val(lines, reply);
    } else if (step && step->event == EVENT_REQUEST && !step->once && !wording->direction) {
        MessageLine line = {*step, true, .optional = true};
        line.rule.event = EVENT_SEND;
        line.rule.message = MESSAGE_REQUEST;
        line.rule.with_coordinator = central;
        line.rule.broadcast = !line.rule.with_coordinator;
        g_array_append_val(lines, line);
    }
    if (!step && defers_replies(known, shape))
        add_line(known, central, shape, EVENT_DEFER, lines);
}

/* The rows of the message lines, for finding which lines come together. */
typedef struct MessageRows {
    const KnownProcesses *known;
    const GArray *lines;
    uint32_t *line_of; /* by row: the index of its shape's first line, or NONE */
} MessageRows;

static bool may_be_one(uint32_t a, uint32_t b)
{
    return a == b || a == NONE || b == NONE;
}

/* Looks from a row of `line`, in one direction, for a row of `original` that tells of the same message. If that is
 * NULL, any line that names its kind will do. A message the other way, of that kind or with that peer, ends the search.
 */
static bool finds_original(const MessageRows *rows, const CandidateRule *line, uint32_t row, int step,
                           const CandidateRule *original)
{
    const KnownProcesses *known = rows->known;
    const Corpus *corpus = known->draft->corpus;
    uint32_t process = message_process(known, line, row), peer = message_peer(known, line, row);
    for (uint32_t at = row + step, left = NEARBY_ROWS;
         left-- && at < corpus->rows->len && row_file(corpus, at) == row_file(corpus, row); at += step) {
        const CandidateRule *other = rows->line_of[at] == NONE ? NULL : &line_at(rows->lines, rows->line_of[at])->rule;
        if (!other || !may_be_one(process, message_process(known, other, at)))
            continue;
        uint32_t others_peer = message_peer(known, other, at);
        bool fits =
            original ? other->shape == original->shape : other->event == line->event && other->message != MESSAGE_OTHER;
        if (fits && may_be_one(peer, others_peer))
            return true;
        if (other->event != line->event &&
            (!original || other->message == original->message || (peer != NONE && peer == others_peer)))
            break;
    }
    return false;
}

static bool always_stands_beside(const MessageRows *rows, const CandidateRule *line, const CandidateRule *original)
{
    uint32_t count = line->shape->rows->len, alone = 0;
    for (uint32_t i = 0; i < count && ROWS_TO_A_SLIP * alone <= count; i++) {
        uint32_t row = shape_row(line->shape, i);
        alone += !finds_original(rows, line, row, -1, original) && !finds_original(rows, line, row, 1, original);
    }
    return ROWS_TO_A_SLIP * alone <= count;
}

/* As "message received", printed beside the line of each kind. It comes as often as those do. */
static bool retells_every_kind(const MessageRows *rows, const CandidateRule *line)
{
    uint32_t with_kinds = 0;
    for (unsigned i = 0; i < rows->lines->len; i++) {
        const MessageLine *other = line_at(rows->lines, i);
        if (other->rule.event == line->event && other->rule.message != MESSAGE_OTHER && !other->optional)
            with_kinds += other->rule.shape->rows->len;
    }
    uint32_t own = line->shape->rows->len;
    return line->message == MESSAGE_OTHER && own <= with_kinds && ROWS_TO_A_SLIP * (with_kinds - own) <= own &&
           always_stands_beside(rows, line, NULL);
}

static bool retells(const MessageRows *rows, const MessageLine *line, const MessageLine *original)
{
    const CandidateRule *ours = &line->rule, *theirs = &original->rule;
    const GArray *own_rows = ours->shape->rows;
    bool one_is_deferred = (ours->shape->wording.all ^ theirs->shape->wording.all) & MEANS_DEFER;
    /* A broadcast of no kind, beside a wish, is that wish on its way. */
    bool sends_wish = ours->message == MESSAGE_OTHER && ours->shape->wording.all & MEANS_ALL;
    if (!original->usable || original->retold || (original->optional && !sends_wish) || ours->shape == theirs->shape ||
        ours->event != theirs->event || (ours->message != theirs->message && ours->message != MESSAGE_OTHER) ||
        (one_is_deferred && names_peer(ours)) ||
        (names_peer(ours) && (!names_peer(theirs) || own_rows->len > theirs->shape->rows->len)))
        return false;
    /* A rare line may stand beside a common one by chance. */
    return MOST_WORDINGS * own_rows->len >= theirs->shape->rows->len && always_stands_beside(rows, ours, theirs);
}

/* Of two lines that come together, the rarer or the later is the one that retells. */
static void mark_retold(const KnownProcesses *known, GArray *lines)
{
    g_autofree uint32_t *line_of = indexes_new(known->draft->corpus->rows->len);
    for (unsigned i = lines->len; i--;)
        for (uint32_t k = 0; k < line_at(lines, i)->rule.shape->rows->len; k++)
            line_of[shape_row(line_at(lines, i)->rule.shape, k)] = i;
    MessageRows rows = {known, lines, line_of};
    for (unsigned i = lines->len; i--;) {
        MessageLine *line = line_at(lines, i);
        bool is_step = known->draft->at_coordinator && candidate_find(known->draft->rules, line->rule.shape);
        line->retold |= !is_step && retells_every_kind(&rows, &line->rule);
        for (unsigned k = 0; k < lines->len && !line->retold && !is_step; k++)
            line->retold = retells(&rows, line, line_at(lines, k));
    }
}

GArray *message_lines_of(const KnownProcesses *known)
{
    const Corpus *corpus = known->draft->corpus;
    GArray *lines = g_array_new(false, false, sizeof(MessageLine));
    const Draft *draft = known->draft;
    bool has_coordinator = draft->has_coordinator || draft->options->algorithm == ALGORITHM_COORDINATOR;
    bool central = draft->at_coordinator || (has_coordinator && !coordinator_has_name(known));
    for (uint32_t id = 0; id < corpus->shapes->len; id++)
        add_lines_of(known, central, corpus_shape(corpus, id), lines);
    if (lines->len <= MOST_LINES)
        mark_retold(known, lines);
    return lines;
}
