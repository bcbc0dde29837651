/* Finds the line at which a process starts to wait. It may be a wish, the first of the requests that the process sends,
 * or the first of them that arrives. What counts is that it comes before each entry. */
#include "draft/search/steps.h"

enum {
    MOST_CANDIDATES = 12,
    ROWS_TO_A_SLIP = 20, /* a log may lose one line in so many */
    PLAIN_ROWS_TO_A_SLIP = 4,
};

/* How a request line goes with the entries. */
typedef struct RequestFit {
    CandidateRule rule;
    unsigned served;   /* entries that follow a request, and waits that are given up */
    unsigned unasked;  /* entries that follow none */
    unsigned repeated; /* requests of a process that is waiting already */
    unsigned open;     /* waits that no entry ends */
    unsigned inside;   /* requests of a process that holds the lock */
} RequestFit;

typedef DraftSections Pairing(const Corpus *corpus, const GArray *rules);

static RequestFit fit_of(const Draft *draft, CandidateRule request, Pairing *pair)
{
    g_autoptr(GArray) waits = g_array_new(false, false, sizeof(CandidateRule));
    g_autoptr(GArray) pauses = g_array_new(false, false, sizeof(CandidateRule));
    RequestFit fit = {request};
    request.event = EVENT_ENTER;
    g_array_append_val(waits, request);
    g_array_append_val(pauses, request);
    for (unsigned i = 0; i < draft->rules->len; i++) {
        CandidateRule rule = *rule_at(draft->rules, i);
        EventKind event = rule.event;
        rule.event = EVENT_EXIT;
        if (event == EVENT_ENTER || event == EVENT_ABORT)
            g_array_append_val(waits, rule);
        if (event == EVENT_EXIT || event == EVENT_ABORT)
            g_array_append_val(pauses, rule);
    }
    g_auto(DraftSections) until_entry = pair(draft->corpus, waits);
    g_auto(DraftSections) until_exit = pair(draft->corpus, pauses);
    fit.served = until_entry.closed;
    fit.unasked = until_entry.unopened;
    fit.repeated = until_entry.unended;
    fit.open = until_entry.items->len - fit.served - fit.repeated;
    fit.inside = pauses->len > 1 && until_exit.unended > fit.repeated ? until_exit.unended - fit.repeated : 0;
    return fit;
}

static bool any_wait_is_given_up(const Corpus *corpus)
{
    for (uint32_t id = 0; id < corpus->shapes->len; id++)
        if (corpus_shape(corpus, id)->wording.all & MEANS_GIVE_UP)
            return true;
    return false;
}

/* The entries that lack a request. A process that has the token, or every permission, need not ask. */
static unsigned missing_requests(const Draft *draft, const RequestFit *fit)
{
    Algorithm algorithm = draft->options->algorithm;
    bool may_skip = (algorithm_has_token(algorithm) || algorithm == ALGORITHM_ROUCAIROL_CARVALHO) && !fit->repeated;
    return may_skip ? 0 : fit->unasked;
}

static bool is_usable(const Draft *draft, const RequestFit *fit)
{
    /* A second request may follow one that timed out, and the two are then not one wait. */
    const Wording *wording = &fit->rule.shape->wording;
    /* A bare "request" that names nobody may be another process's, printed as it arrives. */
    Meaning asks = wording->direction || fit->rule.process != NOWHERE ? MEANS_REQUEST : 0;
    bool may_repeat = !any_wait_is_given_up(draft->corpus) && wording->all & (asks | MEANS_SECTION | MEANS_ENTER);
    unsigned slips = fit->inside + missing_requests(draft, fit) + (may_repeat ? 0 : fit->repeated);
    /* Plain words need less help from the order of the lines. Any slip puts the draft in doubt. */
    unsigned rows_to_a_slip = wording->wants_entry && may_repeat ? PLAIN_ROWS_TO_A_SLIP : ROWS_TO_A_SLIP;
    return fit->served > fit->unasked && rows_to_a_slip * slips <= fit->served;
}

static bool shows_stamp(const LineShape *shape)
{
    for (int position = 0; position < shape->length; position++)
        if (shape->columns[position].label & MEANS_STAMP && shape->columns[position].digits &&
            !shape->columns[position].times)
            return !shape->wording.direction;
    return false;
}

/* The line that explains more entries; else the one that needs fewer excuses; else a wish with a stamp; else the
 * earlier, which starts the wait. */
static bool fits_better(const RequestFit *a, const RequestFit *b)
{
    if (a->served != b->served)
        return a->served > b->served;
    if ((a->rule.time == NOWHERE) != (b->rule.time == NOWHERE)) /* the other may be what a user typed */
        return b->rule.time == NOWHERE;
    bool a_received = a->rule.shape->wording.direction == MEANS_RECEIVE;
    bool b_received = b->rule.shape->wording.direction == MEANS_RECEIVE;
    if (a_received != b_received)
        return b_received;
    if (a->repeated != b->repeated)
        return a->repeated < b->repeated;
    if (shows_stamp(a->rule.shape) != shows_stamp(b->rule.shape))
        return shows_stamp(a->rule.shape);
    return shape_row(a->rule.shape, 0) < shape_row(b->rule.shape, 0);
}

static bool request_for(const KnownProcesses *known, const LineShape *shape, CandidateRule *rule)
{
    const Draft *draft = known->draft;
    Meaning direction = shape->wording.direction;
    Algorithm algorithm = draft->options->algorithm;
    /* A node of a tree also sends the requests of others. */
    if (direction && (algorithm == ALGORITHM_RAYMOND || algorithm == ALGORITHM_NEILSEN_MIZUNO))
        return false;
    if (direction != MEANS_RECEIVE || draft->at_coordinator || algorithm == ALGORITHM_COORDINATOR)
        return candidate_for(known, shape,
                             direction == MEANS_SEND && !draft->at_coordinator ? EVENT_SEND : EVENT_REQUEST, rule);
    if (draft->aliases->len || !candidate_for(known, shape, EVENT_RECEIVE, rule) || rule->peer == NOWHERE)
        return false;
    rule->process = rule->peer;
    return true;
}

/* A wait that comes only once for each process may be for anything, unless its words say otherwise. */
static bool names_what_it_wants(const LineShape *shape)
{
    return shape->wording.all & (MEANS_SECTION | MEANS_LOCK | MEANS_REQUEST | MEANS_ENTER | MEANS_TOKEN | MEANS_STATE);
}

/* A request that is printed after its entry would seem never to be served. */
static void doubt_late_requests(Draft *draft, const RequestFit *fit)
{
    if (missing_requests(draft, fit))
        draft_doubt_steps(draft, "some entries follow no request, so requests may be printed late");
}

/* The fit of the likeliest request line; `served` is 0 if there is none. `plainest` is the best of those whose words
 * name what they want. */
static RequestFit best_request(const KnownProcesses *known, RequestFit *plainest)
{
    const Draft *draft = known->draft;
    const Corpus *corpus = draft->corpus;
    RequestFit best = {0};
    *plainest = best;
    for (uint32_t id = 0, tried = 0; id < corpus->shapes->len && tried < MOST_CANDIDATES; id++) {
        const LineShape *shape = corpus_shape(corpus, id);
        CandidateRule rule;
        if (!may_be_a_request(shape) || !(names_what_it_wants(shape) || shape->rows->len > known->count) ||
            candidate_find(draft->rules, shape) || !request_for(known, shape, &rule))
            continue;
        tried++;
        rule.event = EVENT_REQUEST;
        rule.peer = NOWHERE;
        RequestFit fit = fit_of(draft, rule, sections_of);
        /* A process may print its wishes in one file, and its entries in another. `once` does not span files. */
        if (!fit.served && !shape->wording.direction && (fit = fit_of(draft, rule, sections_across_files)).repeated)
            continue;
        if (is_usable(draft, &fit) && (!best.served || fits_better(&fit, &best)))
            best = fit;
        if (is_usable(draft, &fit) && names_what_it_wants(shape) && fit.served > plainest->served)
            *plainest = fit;
    }
    return best;
}

/* Adds a line such as "timeout waiting for replies", if each one ends a wait, and the process then asks anew. */
static void add_give_up(Draft *draft, const KnownProcesses *known)
{
    const Corpus *corpus = draft->corpus;
    for (uint32_t id = 0, tried = 0; id < corpus->shapes->len && tried < MOST_CANDIDATES; id++) {
        const LineShape *shape = corpus_shape(corpus, id);
        CandidateRule rule;
        if (!(shape->wording.all & MEANS_GIVE_UP) || shape->wording.direction || candidate_find(draft->rules, shape) ||
            !candidate_for(known, shape, EVENT_ABORT, &rule))
            continue;
        tried++;
        g_array_append_val(draft->rules, rule);
        RequestFit plainest, best = best_request(known, &plainest);
        if (best.served && !best.unasked && !best.repeated && !best.inside)
            return;
        g_array_set_size(draft->rules, draft->rules->len - 1);
    }
}

void add_requests(Draft *draft, const KnownProcesses *known)
{
    for (unsigned i = 0; i < draft->rules->len; i++) {
        if (rule_at(draft->rules, i)->event != EVENT_REQUEST)
            continue;
        RequestFit fit = fit_of(draft, *rule_at(draft->rules, i), sections_of);
        doubt_late_requests(draft, &fit);
        return;
    }
    add_give_up(draft, known);
    RequestFit plainest, best = best_request(known, &plainest);
    if (!best.served)
        return;
    const Wording *wording = &best.rule.shape->wording;
    best.rule.once = best.repeated;
    g_array_append_val(draft->rules, best.rule);
    doubt_late_requests(draft, &best);
    /* A wish in vague words is a request if a plainer line shows the same waits. */
    bool plain = names_what_it_wants(best.rule.shape) || (plainest.served == best.served && plainest.open == best.open);
    if (!plain || best.inside || (best.repeated && wording->direction != MEANS_SEND))
        draft_doubt_steps(draft, "the line that is taken for a request may not always be one");
}
