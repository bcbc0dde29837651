#include "draft/search/steps.h"

#include <math.h>

#define UNORDERED 0.5
/* Below any reading that has an entry. */
#define NO_ENTRIES 0.25

Reading reading_new(const Corpus *corpus, const CandidateRule *rules, unsigned count, float words)
{
    return (Reading){corpus, g_array_append_vals(g_array_new(false, false, sizeof *rules), rules, count), words};
}

void reading_clear(Reading *reading)
{
    g_clear_pointer(&reading->rules, g_array_unref);
}

bool may_be_a_request(const LineShape *shape)
{
    const Wording *wording = &shape->wording;
    /* Other clauses may speak of anything, as in "wants to enter, waiting for replies". */
    if (wording->wants_entry && !wording->direction && !wording->defers && !wording->send_failed)
        return true;
    return wording->wants && !wording->send_failed && !(wording->all & (MEANS_EXIT | MEANS_GREETING)) &&
           (wording->message == MESSAGE_REQUEST || !(wording->all & MEANS_REPLY));
}

bool is_at_coordinator(const Reading *reading, Algorithm algorithm)
{
    if (reading->at_coordinator)
        return true;
    const CandidateRule *main = rule_at(reading->rules, 0);
    const Wording *wording = &main->shape->wording;
    if (main->process == NOWHERE || !has_one_author(reading->corpus, main))
        return false;
    if (main->event == EVENT_REQUEST)
        return algorithm == ALGORITHM_COORDINATOR && wording->direction != MEANS_SEND;
    return (!algorithm || algorithm == ALGORITHM_COORDINATOR) && wording->indirect &&
           wording->message == MESSAGE_REPLY && wording->direction != MEANS_RECEIVE;
}

/* Lines are counted on a log scale, since a log may say much else beside each section. */
static double coverage_of(const Corpus *corpus, unsigned sections)
{
    return 1 + log1p(sections) / log1p(MAX(corpus->rows->len, sections));
}

/* Whether other lines have several names where the entry has its process, as in a run that is stuck after one entry. */
static bool others_are_named_alike(const Corpus *corpus, const CandidateRule *enter)
{
    for (uint32_t id = 0; id < corpus->shapes->len; id++) {
        const LineShape *shape = corpus_shape(corpus, id);
        int position = may_be_a_request(shape) ? position_like(enter, shape) : NOWHERE;
        if (position != NOWHERE && shape->columns[position].distinct > 1)
            return true;
    }
    return false;
}

/* Sections of a single process never overlap. So we need more signs that they are real, and are not prose about locks,
 * or lines of many processes that print no name. */
static bool is_credible_alone(const Reading *reading, const DraftSections *sections)
{
    const CandidateRule *enter = rule_at(reading->rules, 0), *exit = rule_at(reading->rules, reading->rules->len > 1);
    bool named = enter->process != NOWHERE && (enter->shape->columns[enter->process].label & MEANS_PROCESS ||
                                               others_are_named_alike(reading->corpus, enter));
    unsigned signs = (enter->shape->wording.enter >= SURE) + (exit->shape->wording.exit >= SURE) + named +
                     sections_are_timed(sections) + MIN(sections->closed / 2, 2);
    return signs >= 3 && (!sections->unended || (named && !sections->unopened));
}

/* Where a process needs several permissions, the line of one is not its entry. */
static bool is_one_of_many_permissions(const Reading *reading, Algorithm algorithm)
{
    const CandidateRule *enter = rule_at(reading->rules, 0);
    const Wording *wording = &enter->shape->wording;
    const ShapeColumn *column = enter->process == NOWHERE ? NULL : &enter->shape->columns[enter->process];
    if (column && column->direction && !column->follows_author && !has_one_author(reading->corpus, enter))
        return true;
    if (!wording->indirect || reading->at_coordinator)
        return false;
    return (algorithm && algorithm != ALGORITHM_COORDINATOR && !algorithm_has_token(algorithm)) ||
           (wording->direction == MEANS_SEND && !has_one_author(reading->corpus, enter));
}

static double score_without_entries(const Reading *reading)
{
    CandidateRule request = *rule_at(reading->rules, 0);
    request.event = EVENT_ENTER;
    g_auto(DraftSections) waits = pair_sections(reading->corpus, &request, 1, UINT_MAX);
    unsigned processes = sections_processes(&waits);
    /* Nobody was served, so each process should have asked once. */
    return processes > 1 ? NO_ENTRIES * processes / waits.items->len : 0;
}

double reading_score(const Reading *reading, Algorithm algorithm)
{
    const Corpus *corpus = reading->corpus;
    if (rule_at(reading->rules, 0)->event == EVENT_REQUEST)
        return score_without_entries(reading);
    g_auto(DraftSections) sections = sections_of(corpus, reading->rules);
    bool headed = heading_of(corpus, reading->rules, &sections).shape;
    if (is_one_of_many_permissions(reading, algorithm) ||
        (!headed && sections_processes(&sections) < 2 && !is_credible_alone(reading, &sections)))
        return 0;
    double regularity = sections.closed ? sections_regularity(&sections) : HALF_REGULAR;
    double order = headed || sections_are_comparable(corpus, &sections) ? 1 : UNORDERED;
    return (1 + reading->words) * regularity * order *
           coverage_of(corpus, sections.closed ? sections.closed : sections.items->len);
}

bool could_win(const Search *search, float words, unsigned sections)
{
    return (1 + words) * coverage_of(search->corpus, sections) > search->score;
}

static bool passes_filter(const Search *search, const Reading *reading)
{
    if (search->filter == COORDINATORS_GRANTS)
        return reads_grants(reading) && is_at_coordinator(reading, search->options->algorithm);
    return search->filter == ALL_READINGS || !reads_grants(reading);
}

void search_offer(Search *search, Reading *reading)
{
    if (!passes_filter(search, reading))
        return;
    double score = reading_score(reading, search->options->algorithm);
    if (score <= search->score)
        return;
    reading_clear(&search->best);
    search->best = *reading;
    search->score = score;
    reading->rules = NULL;
}
