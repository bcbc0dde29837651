/* Proposes readings by behaviour, where words fail. A process goes round a cycle of shapes:
 *
 *     asks ---- waits ---- enters, prints ---- holds ---- leaves, tells the others
 *
 * The section is the last step of the cycle that takes time. It is never the step that overlaps least: in a broken run
 * that would be one between two lines that are printed together, and the run would pass. */
#include "draft/search/reading.h"

enum {
    MOST_SHAPES = 16,
    MOST_ANCHORS = 6,
};

/* A shape of a cycle. Its `rows` and `time` are its mean distance after the anchor, the shape that we start from. */
typedef struct CycleMember {
    const LineShape *shape;
    double rows, time;
    bool timed;
} CycleMember;

static bool is_message(const LineShape *shape)
{
    return shape->wording.direction && shape->wording.message != MESSAGE_OTHER;
}

/* A menu and a run's totals repeat for each process too. */
static bool is_no_step(const LineShape *shape)
{
    return (shape->wording.prompts || shape->wording.all & MEANS_TOTAL) && !shape->wording.enter &&
           !shape->wording.exit;
}

static float firmness_of(const LineShape *shape)
{
    return MAX(shape->wording.enter, shape->wording.exit);
}

static bool find_member(const Corpus *corpus, const LineShape *anchor, const LineShape *shape, CycleMember *member)
{
    RulePair after = rule_pair_of(corpus, anchor, shape), before = rule_pair_of(corpus, shape, anchor);
    bool follows = pair_score(&after) > pair_score(&before);
    const RulePair *pair = follows ? &after : &before;
    if (pair->regularity < REGULAR)
        return false;
    g_auto(DraftSections) sections = pair_sections(corpus, pair->rules, 2, UINT_MAX);
    *member = (CycleMember){shape, .timed = sections_are_timed(&sections)};
    double weight = (follows ? 1.0 : -1.0) / sections.closed;
    for (unsigned i = 0; i < sections.items->len; i++) {
        const DraftSection *section = section_at(&sections, i);
        member->rows += section->exit == NONE ? 0 : weight * (section->exit - section->enter);
        member->time += section->exit == NONE || !member->timed ? 0 : weight * (double)(section->end - section->start);
    }
    return true;
}

static int by_place(const void *a, const void *b)
{
    return COMPARE(((const CycleMember *)a)->rows, ((const CycleMember *)b)->rows);
}

/* The shapes that alternate with the anchor, and the anchor, in order. */
static unsigned cycle_of(const Corpus *corpus, const LineShape *anchor, CycleMember cycle[MOST_SHAPES + 1])
{
    unsigned count = 0;
    cycle[count++] = (CycleMember){anchor, .timed = true};
    for (uint32_t id = 0, tried = 0; id < corpus->shapes->len && tried < MOST_SHAPES; id++) {
        const LineShape *shape = corpus_shape(corpus, id);
        if (shape == anchor || is_no_step(shape) || !counts_agree(shape, anchor) ||
            (is_message(shape) && shape->wording.direction == MEANS_RECEIVE))
            continue;
        tried++;
        count += find_member(corpus, anchor, shape, &cycle[count]);
    }
    qsort(cycle, count, sizeof *cycle, by_place);
    return count;
}

/* Whether time passes, or other lines come, between a member of the cycle and the one before it. */
static bool step_takes_time(const CycleMember *cycle, unsigned count, unsigned step)
{
    bool timed = true;
    for (unsigned i = 0; i < count; i++)
        timed &= cycle[i].timed;
    double whole = cycle[count - 1].time - cycle->time;
    if (timed && whole > 0)
        return cycle[step].time - cycle[step - 1].time > whole / 50;
    return cycle[step].rows - cycle[step - 1].rows > 1.2;
}

static unsigned place_of(const CycleMember *cycle, const LineShape *shape)
{
    unsigned place = 0;
    while (cycle[place].shape != shape)
        place++;
    return place;
}

/* Chooses the entry and the exit. If the anchor is worded as an entry, the section ends after the next step that takes
 * time. Otherwise it starts before the last such step. If no step takes time, it covers them all. */
static bool choose_ends(const CycleMember *cycle, unsigned count, const LineShape *anchor, unsigned *first,
                        unsigned *last)
{
    const Wording *wording = &anchor->wording;
    if (wording->enter >= SURE && wording->enter > wording->exit) {
        *last = *first = place_of(cycle, anchor);
        while (*last + 1 < count && !step_takes_time(cycle, count, ++*last))
            ;
        /* A line that comes straight after the entry, and says nothing of leaving, is no exit. */
        return *last > *first && (step_takes_time(cycle, count, *last) || cycle[*last].shape->wording.direction ||
                                  cycle[*last].shape->wording.all & (MEANS_SECTION | MEANS_LOCK));
    }
    *first = *last = wording->exit >= SURE ? place_of(cycle, anchor) : count - 1;
    while (*first && !step_takes_time(cycle, count, (*first)--))
        ;
    return *last > *first;
}

/* A line from the middle of a section could be taken for the entry, and hide an overlap. So we prefer an earlier line
 * if the sections then overlap seldom. If they overlap often, that line starts the wait. */
static unsigned widen_start(const Corpus *corpus, const CycleMember *cycle, unsigned first, unsigned last)
{
    for (unsigned earlier = first; earlier-- && !cycle[earlier].shape->wording.wants;) {
        RulePair pair = rule_pair_of(corpus, cycle[earlier].shape, cycle[last].shape);
        if (pair.regularity < REGULAR)
            break;
        g_auto(DraftSections) sections = pair_sections(corpus, pair.rules, 2, UINT_MAX);
        unsigned overlaps = sections_overlaps(&sections);
        if (overlaps)
            return are_seldom(overlaps, &sections) ? earlier : first;
        /* The overlap may lie past the sample. */
        first = corpus->whole ? first : earlier;
    }
    return first;
}

/* "Finished" usually comes before "passing the token". If it sometimes comes after, that last line hides an overlap. */
static unsigned widen_end(const Corpus *corpus, const CycleMember *cycle, unsigned first, unsigned last)
{
    for (unsigned earlier = first + 1; earlier < last; earlier++) {
        if (!shape_score(cycle[earlier].shape, EVENT_EXIT))
            continue;
        RulePair pair = rule_pair_of(corpus, cycle[first].shape, cycle[earlier].shape);
        if (pair.regularity < REGULAR)
            continue;
        g_auto(DraftSections) sections = pair_sections(corpus, pair.rules, 2, UINT_MAX);
        if (are_seldom(sections_overlaps(&sections), &sections))
            return earlier;
    }
    return last;
}

static void propose_cycle(Search *search, const LineShape *anchor, bool worded)
{
    const Corpus *corpus = search->corpus;
    CycleMember cycle[MOST_SHAPES + 1];
    unsigned count = cycle_of(corpus, anchor, cycle), first, last;
    if (!choose_ends(cycle, count, anchor, &first, &last) || cycle[first].shape->wording.wants ||
        cycle[last].shape->wording.wants)
        return;
    if (cycle[first].shape->wording.enter < SURE)
        first = widen_start(corpus, cycle, first, last);
    if (is_message(cycle[last].shape))
        last = widen_end(corpus, cycle, first, last);
    RulePair pair = rule_pair_of(corpus, cycle[first].shape, cycle[last].shape);
    if (pair.regularity < REGULAR)
        return;
    g_auto(DraftSections) sections = pair_sections(corpus, pair.rules, 2, UINT_MAX);
    /* Without words as evidence, intervals are not sections if most overlap, or if no process has two. */
    unsigned processes = sections_processes(&sections);
    if (!worded &&
        (processes < 2 || sections.closed <= processes || 2 * sections_overlaps(&sections) > sections.closed))
        return;
    g_auto(Reading) reading = reading_new(corpus, pair.rules, 2, worded ? firmness_of(anchor) : 0);
    reading.doubt = UNSURE_OF_WORDS;
    search_offer(search, &reading);
}

void propose_cycles(Search *search)
{
    const Corpus *corpus = search->corpus;
    unsigned tried[2] = {0}; /* without words, and with */
    for (uint32_t id = 0; id < corpus->shapes->len; id++) {
        const LineShape *shape = corpus_shape(corpus, id);
        bool worded = firmness_of(shape) >= SURE;
        if ((!worded && (search->needs_words || is_message(shape) || is_no_step(shape))) ||
            tried[worded]++ >= MOST_ANCHORS)
            continue;
        if (could_win(search, worded ? firmness_of(shape) : 0, shape->rows->len))
            propose_cycle(search, shape, worded);
    }
}

/* Finds the shape's last two times, if the second is never before the first. */
static bool find_two_times(const Corpus *corpus, const LineShape *shape, CandidateRule *enter, CandidateRule *exit)
{
    enter->time = exit->time = NOWHERE;
    for (int position = 0; position < shape->length; position++) {
        if (shape->columns[position].times) {
            enter->time = exit->time;
            exit->time = position;
        }
    }
    uint32_t lasting = 0;
    for (uint32_t i = 0; enter->time != NOWHERE && i < shape->rows->len; i++) {
        int64_t start = candidate_time(corpus, enter, shape_row(shape, i)),
                end = candidate_time(corpus, exit, shape_row(shape, i));
        if (end < start && start - end < DAY / 2) /* further back, it is past midnight */
            return false;
        lasting += end > start;
    }
    return 2 * lasting > shape->rows->len;
}

/* One line may hold a whole section: a process, and when it entered and left. */
void propose_intervals(Search *search)
{
    const Corpus *corpus = search->corpus;
    for (uint32_t id = 0; id < MIN(corpus->shapes->len, MOST_ANCHORS); id++) {
        const LineShape *shape = corpus_shape(corpus, id);
        CandidateRule rules[] = {candidate_new(corpus, shape, EVENT_ENTER, NOWHERE),
                                 candidate_new(corpus, shape, EVENT_EXIT, NOWHERE)};
        if (shape->rows->len < 2 || shape->wording.direction || !find_two_times(corpus, shape, &rules[0], &rules[1]))
            continue;
        Meaning words = shape->wording.all;
        for (unsigned i = 0; i < 2; i++)
            words |= shape->columns[rules[i].time].label;
        bool plain = words & MEANS_ENTER && words & MEANS_EXIT;
        /* An entry may also tell when it was asked for, or when it expires. */
        if (!plain && shape->wording.enter >= SURE && !(words & (MEANS_END | MEANS_EXIT)))
            continue;
        RulePair pair = rule_pair_of(corpus, shape, shape);
        for (unsigned i = 0; i < 2; i++)
            pair.rules[i].time = rules[i].time;
        /* Two times in order say as much as one plain word. */
        g_auto(Reading) reading = reading_new(corpus, pair.rules, 2, plain ? 2 * SURE : SURE);
        reading.doubt = !plain ? UNSURE_OF_WORDS : pair.unsure_lock ? UNSURE_OF_LOCK : DRAFT_SURE;
        search_offer(search, &reading);
    }
}
