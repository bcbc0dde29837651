/* Keeps a guess from accusing a correct run: finds the reasons why an overlap might be the draft's own mistake. */
#include "draft/search/steps.h"

enum {
    MOST_SHAPES = 40,
    MOST_RIVALS = 6,
};

/* As "requesting access", but not "requesting the next page". */
static bool asks_for_the_lock(const Wording *wording)
{
    return wording->wants && !wording->direction && wording->message == MESSAGE_REQUEST &&
           wording->all & (MEANS_SECTION | MEANS_LOCK | MEANS_HOLD);
}

/* Whether a line inside a section could be where it really starts, or ends. */
static bool could_be_a_bound(const Wording *wording, bool start)
{
    if (start && wording->direction == MEANS_SEND)
        return wording->enter >= 2 || wording->message == MESSAGE_REQUEST;
    if (start)
        return wording->enter >= 2 || asks_for_the_lock(wording) ||
               (wording->direction && (wording->message == MESSAGE_REPLY || wording->message == MESSAGE_TOKEN));
    return wording->exit >= 2 || (wording->direction == MEANS_SEND &&
                                  (wording->message == MESSAGE_RELEASE || wording->message == MESSAGE_TOKEN));
}

/* The holder's last or first row of the rule inside the section; NONE if there is none. */
static uint32_t row_inside(const Corpus *corpus, const CandidateRule *rule, const DraftSection *section, uint32_t *next,
                           bool last)
{
    const LineShape *shape = rule->shape;
    while (*next && shape_row(shape, *next - 1) > section->enter)
        --*next;
    while (*next < shape->rows->len && shape_row(shape, *next) <= section->enter)
        ++*next;
    uint32_t found = NONE;
    for (uint32_t i = *next; section->exit != NONE && i < shape->rows->len && shape_row(shape, i) < section->exit; i++)
        if (candidate_process(corpus, rule, shape_row(shape, i)) == section->process && (last || found == NONE))
            found = shape_row(shape, i);
    return found;
}

/* Moves the sections' starts or ends inwards to the rule's rows, if most sections hold such a row. True if so. */
static bool narrow(const Corpus *corpus, const CandidateRule *rule, DraftSections *sections, bool start)
{
    g_autofree uint32_t *rows = g_new(uint32_t, sections->items->len);
    unsigned inside = 0;
    for (uint32_t i = 0, next = 0; i < sections->items->len; i++)
        inside += (rows[i] = row_inside(corpus, rule, section_at(sections, i), &next, start)) != NONE;
    for (unsigned i = 0; 2 * inside > sections->closed && i < sections->items->len; i++) {
        DraftSection *section = section_at(sections, i);
        if (rows[i] == NONE || (section->start != NO_VALUE && candidate_time(corpus, rule, rows[i]) == NO_VALUE))
            continue;
        *(start ? &section->enter : &section->exit) = rows[i];
        *(start ? &section->start : &section->end) = candidate_time(corpus, rule, rows[i]);
    }
    return 2 * inside > sections->closed;
}

/* Narrows the sections to the lines inside them that may be their true ends. True if they then start at the
 * sending of a request, or the arrival of a permission. */
static bool narrow_all(const Draft *draft, const KnownProcesses *known, DraftSections *sections)
{
    const Corpus *corpus = draft->corpus;
    bool moved = false;
    for (uint32_t id = 0; id < MIN(corpus->shapes->len, MOST_SHAPES); id++) {
        const LineShape *shape = corpus_shape(corpus, id);
        const CandidateRule *chosen = candidate_find(draft->rules, shape);
        CandidateRule rule;
        if (chosen && (chosen->event == EVENT_ENTER || chosen->event == EVENT_EXIT))
            continue;
        for (unsigned start = 0; start < 2; start++)
            if (could_be_a_bound(&shape->wording, start) && candidate_for(known, shape, EVENT_USE, &rule))
                moved |= narrow(corpus, &rule, sections, start) && start &&
                         (shape->wording.direction || asks_for_the_lock(&shape->wording));
    }
    return moved;
}

static bool requests_name_other_locks(const Draft *draft, const KnownProcesses *known)
{
    const Corpus *corpus = draft->corpus;
    for (uint32_t id = 0; id < MIN(corpus->shapes->len, MOST_SHAPES); id++) {
        const LineShape *shape = corpus_shape(corpus, id);
        CandidateRule rule;
        if (shape->wording.wants && candidate_for(known, shape, EVENT_REQUEST, &rule) &&
            names_other_locks(corpus, rule))
            return true;
    }
    return false;
}

/* A column that no word calls a lock may be a priority or a kind of job. Taken for the lock, it hides overlaps. */
static bool guessed_lock_hides_overlaps(const Draft *draft)
{
    const CandidateRule *main = rule_at(draft->rules, 0);
    if (main->lock == NOWHERE || main->shape->columns[main->lock].label & MEANS_LOCK ||
        looks_like_a_file(draft->corpus, main->shape, main->lock))
        return false;
    g_auto(DraftSections) sections = draft_sections(draft);
    for (unsigned i = 0; i < sections.items->len; i++)
        section_at(&sections, i)->lock = NONE;
    return are_seldom(sections_overlaps(&sections), &sections);
}

/* An entry whose time is cut to a whole second seems to come before an exit whose time is not. */
static bool only_entries_lack_fractions(const DraftSections *sections)
{
    bool starts = false, ends = false;
    for (unsigned i = 0; i < sections->items->len; i++) {
        const DraftSection *section = section_at(sections, i);
        starts |= section->start == NO_VALUE || section->start % SECOND;
        ends |= section->end != NO_VALUE && section->end % SECOND;
    }
    return ends && !starts;
}

/* Whether they do, and the overlaps would all be gone if each entry came at the end of its second. */
static bool cut_times_explain_overlaps(const Draft *draft)
{
    g_auto(DraftSections) sections = draft_sections(draft);
    if (!only_entries_lack_fractions(&sections))
        return false;
    for (unsigned i = 0; i < sections.items->len; i++)
        section_at(&sections, i)->start = MIN(section_at(&sections, i)->start + SECOND, section_at(&sections, i)->end);
    return !sections_overlaps(&sections);
}

static bool may_be_the_true_line(const Draft *draft, const LineShape *shape, EventKind event)
{
    Meaning noun = rule_at(draft->rules, 0)->shape->wording.all & MEANS_SECTION ? MEANS_SECTION : MEANS_LOCK;
    return shape_score(shape, event) >= SURE && !shape->wording.indirect && shape->wording.all & noun &&
           !candidate_find(draft->rules, shape);
}

/* Whether two other lines, in plain words, give the same processes at least as many sections, and none that overlap. */
static bool has_rival_reading(const Draft *draft, const DraftSections *read)
{
    const Corpus *corpus = draft->corpus;
    g_autoptr(GPtrArray) enters = shapes_worded_as(corpus, EVENT_ENTER, MOST_RIVALS);
    g_autoptr(GPtrArray) exits = shapes_worded_as(corpus, EVENT_EXIT, MOST_RIVALS);
    for (unsigned i = 0; i < enters->len * exits->len; i++) {
        const LineShape *enter = enters->pdata[i / exits->len], *exit = exits->pdata[i % exits->len];
        if (!may_be_the_true_line(draft, enter, EVENT_ENTER) || !may_be_the_true_line(draft, exit, EVENT_EXIT))
            continue;
        RulePair pair = rule_pair_of(corpus, enter, exit);
        if (pair.regularity < REGULAR)
            continue;
        g_auto(DraftSections) rival = pair_sections(corpus, pair.rules, 2, UINT_MAX);
        if (rival.closed >= read->closed && sections_processes(&rival) == sections_processes(read) &&
            pair.rules->lock == NOWHERE && sections_are_comparable(corpus, &rival) && !sections_overlaps(&rival))
            return true;
    }
    return false;
}

void weigh_doubts(Draft *draft, const KnownProcesses *known)
{
    if (!draft->doubt && rule_at(draft->rules, 0)->lock == NOWHERE && requests_name_other_locks(draft, known))
        draft->doubt = UNSURE_OF_LOCK;
    g_auto(DraftSections) sections = draft_sections(draft);
    bool comparable = sections_are_comparable(draft->corpus, &sections), overlap = sections_overlaps(&sections);
    if (!draft->doubt && overlap && has_rival_reading(draft, &sections))
        draft->doubt = UNSURE_OF_BOUNDS;
    if (!draft->doubt && (overlap || (!comparable && sections.items->len > 1))) {
        /* "Entering" may be printed before the wait. So may any entry, if no order shows that it cannot be. */
        const LineShape *entry = rule_at(draft->rules, 0)->shape;
        bool may_be_early = !comparable || (entry->wording.verb != NOWHERE &&
                                            is_progressive(draft->corpus, &entry->tokens[entry->wording.verb]));
        if ((narrow_all(draft, known, &sections) && may_be_early && !draft->at_coordinator) ||
            (comparable && !sections_overlaps(&sections)))
            draft->doubt = UNSURE_OF_BOUNDS;
    }
    if (!draft->doubt && overlap && cut_times_explain_overlaps(draft))
        draft->doubt = UNSURE_OF_TIMES;
    if (!overlap && guessed_lock_hides_overlaps(draft)) {
        for (unsigned i = 0; i < draft->rules->len; i++)
            rule_at(draft->rules, i)->lock = NOWHERE;
        draft->doubt = UNSURE_OF_LOCK;
    }
}
