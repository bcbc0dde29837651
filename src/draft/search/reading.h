/* A reading says which shapes of a log are its entries and exits. Several proposers offer readings, and the one with
 * the highest score wins:
 *
 *     score = (1 + words) x regularity x coverage x order
 *
 *     words        how plainly its lines say entering and leaving: 0 to 5 for each
 *     regularity   the share of its entries and exits that alternate. Entries with no exits count as half
 *     coverage     from 1 to 2, as its sections account for more of the log's lines
 *     order        1 if its lines put different processes' sections in an order, and else one half
 *
 * Whether the run then passes is no part of the score. A reading of grants must also agree with the holders' own lines
 * (grants.c). To read a new kind of log, add a proposer to search.c. */
#pragma once

#include "draft/search/choices.h"

typedef struct Reading {
    const Corpus *corpus;
    GArray *rules; /* CandidateRule; the first is the main entry, and the second its exit */
    float words;
    DraftDoubt doubt;
    bool at_coordinator;
} Reading;

Reading reading_new(const Corpus *corpus, const CandidateRule *rules, unsigned count, float words);
void reading_clear(Reading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

/* Whether its entries are only the permissions to enter. */
static inline bool reads_grants(const Reading *reading)
{
    const CandidateRule *main = rule_at(reading->rules, 0);
    return main->event == EVENT_ENTER && (reading->at_coordinator || main->shape->wording.indirect);
}

/* Whether the main rule is a grant that one process printed for all the others, or a request that it received. */
bool is_at_coordinator(const Reading *reading, Algorithm algorithm);

/* 0 if the reading cannot be right, whatever else the log has. */
double reading_score(const Reading *reading, Algorithm algorithm);

/* Which readings a search may choose. */
typedef enum ReadingFilter {
    ALL_READINGS,
    WITHOUT_GRANTS, /* only a holder's own entries will do */
    COORDINATORS_GRANTS,
} ReadingFilter;

/* The best reading so far. Its rules are NULL until there is one. */
typedef struct Search {
    const Corpus *corpus;
    const Options *options;
    bool needs_words;
    ReadingFilter filter;
    Reading best;
    double score;
} Search;

/* Takes the reading's rules if it scores higher than all before it. */
void search_offer(Search *search, Reading *reading);
/* Whether a perfectly regular reading could score higher. It spares a proposer the work on one that cannot. */
bool could_win(const Search *search, float words, unsigned sections);

typedef void Proposer(Search *search);

/* by_words.c */
Proposer propose_worded_pairs, propose_lone_entries, propose_lone_requests;
/* by_behaviour.c */
Proposer propose_intervals, propose_cycles;
/* by_coordinator.c */
Proposer propose_coordinator;

/* grants.c compares a reading of grants with the holders' own lines. `own` is the best reading of those, and its rules
 * may be NULL. Whether its sections go with the grants, but one starts before its grant or ends after its release, or
 * may do so past the sample. */
bool sections_exceed_grants(const Reading *grants, const Reading *own);
/* Whether a coordinator's grants tell the order of the sections better than `own`, which has the higher score. */
bool grants_give_the_order(const Reading *grants, const Reading *own);
/* Whether its sections overlap only by the clocks: their grants do not, each entry follows its grant, and no client's
 * own lines show that it stays after its release. */
bool clocks_may_explain_overlaps(const Reading *grants, const Reading *own);
/* Adds to `unread` the lines that may be entries, and are not seen to wait for their grants. */
void find_entries_without_grants(const Reading *grants, const Reading *own, GArray *unread);

static inline bool says_grant(const LineShape *shape)
{
    return shape->wording.message == MESSAGE_REPLY || shape->wording.message == MESSAGE_TOKEN;
}

/* Whether the shape's words ask for the lock, or tell of a request on its way. */
bool may_be_a_request(const LineShape *shape);
/* files.c: a line that names the process of the nameless sections below it. Its shape is NULL if there is none. */
CandidateRule heading_of(const Corpus *corpus, const GArray *rules, const DraftSections *sections);
