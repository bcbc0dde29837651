/* A grant only allows an entry. A client that does not wait for it leaves the coordinator's log faultless:
 *
 *     sent request  ──►  ENTERS  ──►  received grant  ──►  leaves  ──►  sent release
 *
 * So grants and releases may stand for the sections only if the clients' own lines lie between them. */
#include "draft/search/reading.h"

enum {
    MOST_SHAPES = 40,
    MOST_UNREAD = 8,
};

static bool share_a_file(const Corpus *corpus, const LineShape *a, const LineShape *b)
{
    g_autofree bool *has_a = g_new0(bool, corpus->files->len);
    for (uint32_t i = 0; i < a->rows->len; i++)
        has_a[row_file(corpus, shape_row(a, i))] = true;
    for (uint32_t i = 0; i < b->rows->len; i++)
        if (has_a[row_file(corpus, shape_row(b, i))])
            return true;
    return false;
}

/* Pairs each row of `second` with an earlier row of `first`: by the lines if they share a file, and else by time. There
 * are no pairs if nothing puts the two in an order. */
static DraftSections pair_in_order(const Corpus *corpus, CandidateRule first, CandidateRule second)
{
    g_autoptr(GArray) rules = g_array_new(false, false, sizeof(CandidateRule));
    first.event = EVENT_ENTER;
    second.event = EVENT_EXIT;
    first.lock = second.lock = NOWHERE;
    g_array_append_val(rules, first);
    g_array_append_val(rules, second);
    return (share_a_file(corpus, first.shape, second.shape) ? sections_of : sections_across_files)(corpus, rules);
}

/* How many rows of `second` are seen to come with no row of `first` before them. */
static unsigned count_early(const Corpus *corpus, CandidateRule first, CandidateRule second)
{
    g_auto(DraftSections) pairs = pair_in_order(corpus, first, second);
    return pairs.unopened;
}

/* Whether the line tells that a client gets its grant, or for EVENT_EXIT that it sends its release. */
static bool is_clients_message(const LineShape *shape, EventKind event)
{
    const Wording *wording = &shape->wording;
    /* An "ok" that nobody is said to receive may be about anything. */
    bool granted = !wording->wants && wording->all & (MEANS_GRANT | MEANS_TOKEN);
    if (event == EVENT_ENTER)
        return says_grant(shape) && (wording->direction ? wording->direction == MEANS_RECEIVE : granted);
    return wording->direction == MEANS_SEND &&
           (wording->message == MESSAGE_RELEASE || wording->message == MESSAGE_TOKEN);
}

/* The reading's grant, or for EVENT_EXIT its release; NULL if it has none. */
static const CandidateRule *read_step(const Reading *grants, EventKind event)
{
    unsigned index = event == EVENT_EXIT;
    return index < grants->rules->len && rule_at(grants->rules, index)->event == event ? rule_at(grants->rules, index)
                                                                                       : NULL;
}

/* The same step as the clients of `own` print it, if they do. The column of its process may then be corrected. */
static CandidateRule clients_step(const Reading *grants, const CandidateRule *step, CandidateRule *own)
{
    const Corpus *corpus = grants->corpus;
    for (uint32_t id = 0; id < MIN(corpus->shapes->len, MOST_SHAPES); id++) {
        const LineShape *shape = corpus_shape(corpus, id);
        /* Samples of several files end at different moments, so their counts need not agree. */
        if (!is_clients_message(shape, step->event) || !counts_agree(shape, corpus->whole ? step->shape : own->shape) ||
            (grants->at_coordinator && candidate_find(grants->rules, shape)))
            continue;
        RulePair after = rule_pair_of(corpus, shape, own->shape), before = rule_pair_of(corpus, own->shape, shape);
        bool follows = pair_score(&after) >= pair_score(&before);
        const RulePair *pair = follows ? &after : &before;
        if (pair->closed) {
            own->process = pair->rules[follows].process;
            return pair->rules[!follows];
        }
    }
    return *step;
}

/* A coordinator may print "client 3 has the lock" just before the grant, once the last holder has released it. */
static bool announces_grant(const Reading *grants, CandidateRule own)
{
    const CandidateRule *release = read_step(grants, EVENT_EXIT);
    if (!release || !share_a_file(grants->corpus, own.shape, release->shape))
        return false;
    g_auto(DraftSections) holds = pair_in_order(grants->corpus, own, *release);
    return sections_regularity(&holds) >= REGULAR && !holds.unended && !sections_overlaps(&holds);
}

/* Whether each row is seen to come after its grant. */
static bool follows_grant(const Reading *grants, CandidateRule own)
{
    if (is_clients_message(own.shape, EVENT_ENTER))
        return true;
    CandidateRule grant = clients_step(grants, read_step(grants, EVENT_ENTER), &own);
    g_auto(DraftSections) pairs = pair_in_order(grants->corpus, grant, own);
    return (pairs.closed && !pairs.unopened) ||
           (!is_clients_message(grant.shape, EVENT_ENTER) && announces_grant(grants, own));
}

/* Whether some release is seen to come before its row. */
static bool may_follow_release(const Reading *grants, CandidateRule own)
{
    if (!read_step(grants, EVENT_EXIT) || is_clients_message(own.shape, EVENT_EXIT))
        return false;
    CandidateRule release = clients_step(grants, read_step(grants, EVENT_EXIT), &own);
    return count_early(grants->corpus, own, release);
}

/* The entry of `own`, if several processes print it in plain words; else NULL. A coordinator's "lock is held by 3" has
 * only a weak verb, and no exit of its own. */
static const CandidateRule *plain_entry(const Reading *grants, const Reading *own)
{
    const CandidateRule *enter = own->rules ? read_step(own, EVENT_ENTER) : NULL;
    if (!enter || enter->shape->wording.enter < SURE || candidate_find(grants->rules, enter->shape))
        return NULL;
    const CandidateRule *exit = read_step(own, EVENT_EXIT);
    bool plain = enter->shape->wording.enter > SURE + 1 || enter->shape->wording.held_state ||
                 (exit && !candidate_find(grants->rules, exit->shape)) || !has_one_author(own->corpus, enter);
    g_auto(DraftSections) sections = sections_of(own->corpus, own->rules);
    return plain && sections_processes(&sections) > 1 ? enter : NULL;
}

/* Whether some rows come before their grants. A line that does so as a rule is part of the wait. */
static bool is_sometimes_early(const Corpus *corpus, CandidateRule grant, CandidateRule own)
{
    g_auto(DraftSections) pairs = pair_in_order(corpus, grant, own);
    return pairs.unopened && pairs.unopened <= MIN(pairs.closed, count_early(corpus, own, grant));
}

bool sections_exceed_grants(const Reading *grants, const Reading *own)
{
    const CandidateRule *plain = plain_entry(grants, own), *exit = plain ? read_step(own, EVENT_EXIT) : NULL;
    /* Sections that do not even meet their grants may be those of another lock. */
    if (!exit || !follows_grant(grants, *exit) || may_follow_release(grants, *plain))
        return false;
    if (follows_grant(grants, *plain))
        return !grants->corpus->whole || may_follow_release(grants, *exit);
    CandidateRule enter = *plain, grant = clients_step(grants, read_step(grants, EVENT_ENTER), &enter);
    return is_sometimes_early(grants->corpus, grant, enter);
}

/* One process prints the grants, so their order needs no clocks. They are read in place of states, which say no more
 * than they do, and of sections that seem to overlap though their grants do not. */
bool grants_give_the_order(const Reading *grants, const Reading *own)
{
    const CandidateRule *enter = plain_entry(grants, own), *exit = enter ? read_step(own, EVENT_EXIT) : NULL;
    if (!exit || grants->doubt || !read_step(grants, EVENT_EXIT) || !follows_grant(grants, *enter) ||
        may_follow_release(grants, *exit))
        return false;
    g_auto(DraftSections) granted = sections_of(grants->corpus, grants->rules);
    g_auto(DraftSections) entered = sections_of(own->corpus, own->rules);
    if (granted.unended || granted.items->len < entered.items->len)
        return false;
    return enter->shape->wording.held_state || (sections_overlaps(&entered) && !sections_overlaps(&granted));
}

bool clocks_may_explain_overlaps(const Reading *grants, const Reading *own)
{
    const Corpus *corpus = grants->corpus;
    const CandidateRule *enter = plain_entry(grants, own), *exit = enter ? read_step(own, EVENT_EXIT) : NULL;
    if (!exit || !read_step(grants, EVENT_EXIT) ||
        share_a_file(corpus, enter->shape, read_step(grants, EVENT_ENTER)->shape))
        return false;
    g_auto(DraftSections) granted = sections_of(corpus, grants->rules);
    g_auto(DraftSections) entered = sections_of(corpus, own->rules);
    if (!sections_are_timed(&entered) || !sections_overlaps(&entered) || sections_overlaps(&granted) || granted.unended)
        return false;
    CandidateRule leave = *exit, release = clients_step(grants, read_step(grants, EVENT_EXIT), &leave);
    return follows_grant(grants, *enter) &&
           !(share_a_file(corpus, leave.shape, release.shape) && count_early(corpus, leave, release));
}

/* In any words, a line that comes once for each grant may be the entry. */
static bool may_be_an_early_entry(const Reading *grants, CandidateRule *own)
{
    const Wording *wording = &own->shape->wording;
    const CandidateRule *step = read_step(grants, EVENT_ENTER);
    if (wording->direction || wording->wants || says_grant(own->shape) || shape_score(own->shape, EVENT_EXIT) ||
        !counts_agree(own->shape, step->shape))
        return false;
    CandidateRule grant = clients_step(grants, step, own);
    return grant.shape->rows->len == own->shape->rows->len && is_sometimes_early(grants->corpus, grant, *own);
}

void find_entries_without_grants(const Reading *grants, const Reading *own, GArray *unread)
{
    const Corpus *corpus = grants->corpus;
    const CandidateRule *enter = plain_entry(grants, own);
    for (uint32_t id = 0; id < corpus->shapes->len && unread->len < MOST_UNREAD; id++) {
        const LineShape *shape = corpus_shape(corpus, id);
        bool is_main = enter && shape == enter->shape;
        bool plain = is_main || (shape_score(shape, EVENT_ENTER) > SURE + 1 && shape->wording.all & MEANS_SECTION);
        if (candidate_find(grants->rules, shape) || (!plain && id >= MOST_SHAPES))
            continue;
        CandidateRule rule =
            is_main ? *enter : candidate_new(corpus, shape, EVENT_ENTER, likeliest_process(corpus, shape));
        if (plain ? !corpus->whole || !follows_grant(grants, rule) : !enter && may_be_an_early_entry(grants, &rule))
            g_array_append_val(unread, rule);
    }
}
