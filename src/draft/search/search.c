/* First chooses the reading of the sections, which also shows who the processes are. Then reads the rest of the
 * protocol around it. */
#include "draft/search/search.h"

#include "draft/search/steps.h"

/* The order only saves work, and settles ties. */
static Proposer *const proposers[] = {propose_worded_pairs, propose_coordinator,  propose_intervals,
                                      propose_cycles,       propose_lone_entries, propose_lone_requests};

static Reading best_reading(const Draft *draft, ReadingFilter filter)
{
    Search search = {draft->corpus, draft->options, draft->needs_words, filter};
    for (size_t i = 0; i < G_N_ELEMENTS(proposers); i++)
        proposers[i](&search);
    return search.best;
}

static void use_reading(Draft *draft, const Reading *reading)
{
    g_array_append_vals(draft->rules, reading->rules->data, reading->rules->len);
    draft->doubt = reading->doubt;
    draft->by_behaviour = !reading->words && reading->doubt;
    draft->at_coordinator = is_at_coordinator(reading, draft->options->algorithm);
}

static bool choose_reading(Draft *draft)
{
    g_array_set_size(draft->rules, 0);
    g_array_set_size(draft->unread, 0);
    g_auto(Reading) best = best_reading(draft, ALL_READINGS);
    if (!best.rules)
        return false;
    bool grants_won = reads_grants(&best);
    g_auto(Reading) other = best_reading(draft, grants_won ? WITHOUT_GRANTS : COORDINATORS_GRANTS);
    const Reading *grants = grants_won ? &best : &other, *own = grants_won ? &other : &best;
    bool use_grants =
        (grants_won || (grants->rules && grants_give_the_order(grants, own))) && !sections_exceed_grants(grants, own);
    use_reading(draft, use_grants ? grants : own);
    draft->has_coordinator = grants->rules && !grants->doubt && is_at_coordinator(grants, draft->options->algorithm);
    if (use_grants)
        find_entries_without_grants(grants, own, draft->unread);
    else if (draft->has_coordinator && !draft->doubt && clocks_may_explain_overlaps(grants, own))
        draft->doubt = UNSURE_OF_CLOCKS;
    return true;
}

/* A client may print that it asks, in the coordinator's file, before or after the requests of others arrive. */
static bool requests_may_not_be_arrivals(const Draft *draft)
{
    for (unsigned i = 0; draft->at_coordinator && i < draft->rules->len; i++) {
        const LineShape *shape = rule_at(draft->rules, i)->shape;
        const Wording *wording = &shape->wording;
        if (rule_at(draft->rules, i)->event == EVENT_REQUEST && wording->direction != MEANS_RECEIVE &&
            !has_code(draft->corpus, shape))
            return wording->all & MEANS_SEND || wording->message != MESSAGE_REQUEST ||
                   is_progressive(draft->corpus, &shape->tokens[wording->message_word]);
    }
    return false;
}

/* An order or a job may be "HELD" too, so something else must show an algorithm. And a state that is printed again may
 * be polled, long after it changed. */
static bool states_may_not_be_steps(const Draft *draft, const DraftSections *sections)
{
    bool of_algorithm = draft->options->algorithm || draft_reads_messages(draft);
    for (const CandidateRule *rule = rule_at(draft->rules, 0); rule < rule_at(draft->rules, draft->rules->len); rule++)
        of_algorithm |= rule->event == EVENT_REQUEST && rule->shape->wording.all & MEANS_STATE;
    return rule_at(draft->rules, 0)->shape->wording.held_state &&
           (!of_algorithm || sections->unended || sections->unopened);
}

/* A failure other than an overlap rests on every line of the log being read rightly. */
static void weigh_whole_draft(Draft *draft)
{
    g_auto(DraftSections) sections = draft_sections(draft);
    if (!draft->doubt && states_may_not_be_steps(draft, &sections))
        draft->doubt = UNSURE_OF_WORDS;
    if (!draft->corpus->whole)
        draft_doubt_steps(draft, "the draft has seen only the start of the logs");
    if (draft->heading.shape || draft->file_in_name)
        draft_doubt_steps(draft, "some lines do not clearly say which process printed them");
    if (sections.unended || sections.unopened || draft->unread->len)
        draft_doubt_steps(draft, "some entries or exits have no partner");
    if (requests_may_not_be_arrivals(draft))
        draft_doubt_steps(draft, "the requests may have reached the coordinator in another order than their lines");
    /* At a coordinator, the order of a client's three lines confirms what the words leave open. */
    if (draft->doubt && (!draft->at_coordinator || sections_overlaps(&sections)))
        draft_doubt_steps(draft, "the real entries and exits may be other lines");
}

static bool any_words_say_entering(const Corpus *corpus)
{
    g_autoptr(GPtrArray) enters = shapes_worded_as(corpus, EVENT_ENTER, 1);
    return enters->len && shape_score(enters->pdata[0], EVENT_ENTER) > 1;
}

void draft_search(Draft *draft)
{
    g_assert(!draft->rules->len && !draft->unread->len);
    if (draft->options->algorithm == ALGORITHM_COORDINATOR && !any_words_say_entering(draft->corpus) &&
        corpus_find_codes(draft->corpus, true))
        corpus_regroup(draft->corpus);
    if (!choose_reading(draft))
        return;
    if (ignore_repeated_files(draft)) {
        corpus_regroup(draft->corpus);
        if (!choose_reading(draft))
            return;
    }
    follow_headings(draft);
    find_shared_names(draft);
    g_auto(KnownProcesses) known = known_processes_of(draft);
    weigh_doubts(draft, &known);
    find_aliases(draft, &known);
    add_requests(draft, &known);
    add_messages(draft, &known);
    add_counters(draft, &known);
    add_queues(draft, &known);
    find_unread_sections(draft, &known);
    find_run_start(draft);
    weigh_late_receives(draft, &known);
    weigh_whole_draft(draft);
}
