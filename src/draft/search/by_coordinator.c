/* Proposes to read one file as a coordinator's own log. There, each client goes round three lines in turn:
 *
 *     received 1 from client 7  ──►  grant to client 7  ──►  received 3 from client 7
 *
 * Their order tells the request, the grant and the release apart, even where the kinds are only numbers. */
#include "draft/search/reading.h"

enum {
    MOST_SHAPES = 8
};

static bool is_in_one_file(const Corpus *corpus, const LineShape *a, const LineShape *b)
{
    return row_file(corpus, shape_row(a, 0)) == row_file(corpus, shape_row(b, b->rows->len - 1)) &&
           row_file(corpus, shape_row(b, 0)) == row_file(corpus, shape_row(a, a->rows->len - 1));
}

static bool may_arrive_as(const Corpus *corpus, const LineShape *shape, MessageKind kind)
{
    const Wording *wording = &shape->wording;
    bool arrives = wording->direction ? wording->direction == MEANS_RECEIVE : has_code(corpus, shape);
    return arrives && (wording->message == kind || wording->message == MESSAGE_OTHER);
}

static void propose_steps(Search *search, const LineShape *request, const LineShape *grant, const LineShape *release)
{
    const Corpus *corpus = search->corpus;
    if (release == request || release == grant || grant == request ||
        !(may_arrive_as(corpus, release, MESSAGE_RELEASE) || may_arrive_as(corpus, release, MESSAGE_TOKEN)) ||
        !is_in_one_file(corpus, grant, release))
        return;
    RulePair hold = rule_pair_of(corpus, grant, release), whole = rule_pair_of(corpus, request, release);
    CandidateRule rules[] = {hold.rules[0], hold.rules[1], whole.rules[0]};
    if (hold.regularity < REGULAR || whole.regularity < FAIRLY_REGULAR || hold.rules->process == NOWHERE ||
        whole.rules[1].process != hold.rules[1].process || !has_one_author(corpus, hold.rules))
        return;
    rules[2].event = EVENT_REQUEST;
    /* Three lines that keep this order say as much as a plain entry and exit. With codes, no other reading can
     * account for the requests, so they count too. */
    float words = MAX(grant->wording.enter, SURE) + SURE + (request->wording.message == MESSAGE_OTHER ? SURE : 0);
    g_auto(Reading) reading = reading_new(corpus, rules, G_N_ELEMENTS(rules), words);
    reading.at_coordinator = true;
    reading.doubt = says_grant(grant) || grant->wording.direction == MEANS_SEND ? DRAFT_SURE : UNSURE_OF_WORDS;
    g_auto(DraftSections) sections = sections_of(corpus, reading.rules);
    /* A line that only repeats the request would make nearly all sections overlap. */
    if (!reading.doubt || 2 * sections_overlaps(&sections) < sections.closed)
        search_offer(search, &reading);
}

void propose_coordinator(Search *search)
{
    const Corpus *corpus = search->corpus;
    Algorithm algorithm = search->options->algorithm;
    if (algorithm && algorithm != ALGORITHM_COORDINATOR)
        return;
    const LineShape *shapes[MOST_SHAPES];
    unsigned count = 0;
    for (uint32_t id = 0; id < corpus->shapes->len && count < MOST_SHAPES; id++) {
        const LineShape *shape = corpus_shape(corpus, id);
        if (shape->rows->len > 1 && is_in_one_file(corpus, shape, shape) && likeliest_process(corpus, shape) != NOWHERE)
            shapes[count++] = shape;
    }
    for (const LineShape **request = shapes; request < shapes + count; request++) {
        for (const LineShape **grant = shapes;
             may_arrive_as(corpus, *request, MESSAGE_REQUEST) && grant < shapes + count; grant++) {
            if ((*grant)->wording.direction == MEANS_RECEIVE || (*grant)->wording.all & MEANS_QUEUE ||
                !(algorithm || says_grant(*grant)) || !is_in_one_file(corpus, *request, *grant) ||
                rule_pair_of(corpus, *request, *grant).regularity < FAIRLY_REGULAR)
                continue;
            for (unsigned i = 0; i < count; i++)
                propose_steps(search, *request, *grant, shapes[i]);
        }
    }
}
