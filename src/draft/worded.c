/* Finds the entry and the exit among the shapes whose words suggest them. */
#include "draft/reading.h"

enum {
    MOST_CANDIDATES = 6,
    MOST_VARIANTS = 24,
};

static float score_for(const Shape *shape, EventKind event)
{
    const Wording *wording = &shape->wording;
    bool leaves = wording->exit >= wording->enter;
    return (event == EVENT_EXIT) != leaves ? 0 : leaves ? wording->exit : wording->enter;
}

typedef struct Candidate {
    const Shape *shape;
    double weight;
} Candidate;

static int weightiest_first(const void *a, const void *b)
{
    return COMPARE(((const Candidate *)b)->weight, ((const Candidate *)a)->weight);
}

static GArray *candidates_for(const Corpus *corpus, EventKind event, unsigned most)
{
    GArray *candidates = g_array_new(false, false, sizeof(Candidate));
    for (uint32_t id = 0; id < corpus->shapes->len; id++) {
        const Shape *shape = corpus_shape(corpus, id);
        Candidate candidate = {shape, score_for(shape, event) + g_bit_storage(shape->rows->len) / 2.0};
        if (score_for(shape, event) > 0)
            g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, weightiest_first);
    return g_array_set_size(candidates, MIN(candidates->len, most));
}

static const Shape *candidate_at(const GArray *candidates, unsigned index)
{
    return g_array_index(candidates, Candidate, index).shape;
}

static int faults_of(const Stays *stays)
{
    return (int)(stays->items->len - stays->closed + stays->orphans);
}

/* A variant closes sections that had no end, or opens those that had no start, and spoils few. */
static bool try_variant(Reading *reading, const Shape *shape, EventKind event)
{
    const Corpus *corpus = reading->corpus;
    g_auto(Stays) before = reading_stays(reading);
    if (!faults_of(&before) || cues_find(reading->cues, shape))
        return false;
    int positions[MOST_CHOICES];
    unsigned count = process_choices(corpus, shape, positions);
    for (unsigned i = 0; i < count; i++) {
        const Cue *main = cue_at(reading->cues, 0);
        Cue cue = cue_new(corpus, shape, event, positions[i]);
        cue.lock = lock_like(corpus, main, shape, cue.process);
        if ((cue.process == NOWHERE) != (main->process == NOWHERE))
            continue;
        g_array_append_val(reading->cues, cue);
        g_auto(Stays) after = reading_stays(reading);
        if (2 * (faults_of(&before) - faults_of(&after)) >= (int)shape->rows->len)
            return true;
        g_array_set_size(reading->cues, reading->cues->len - 1);
    }
    return false;
}

/* Whether two shapes have the same words but for one, as "took read lock" and "took write lock" do. */
static bool nearly_same_words(const Shape *a, const Shape *b)
{
    unsigned differences = 0;
    for (int i = 0, k = 0;; i++, k++) {
        while (i < a->length && a->tokens[i].kind != TOKEN_WORD)
            i++;
        while (k < b->length && b->tokens[k].kind != TOKEN_WORD)
            k++;
        if (i == a->length || k == b->length)
            return i == a->length && k == b->length && differences < 2;
        differences += a->tokens[i].term != b->tokens[k].term;
    }
}

/* A second entry with an exit of its own counts if it is worded like the first, or is that of other processes. */
static void try_second_couple(Reading *reading, const Shape *enter, const Shape *exit)
{
    if (cues_find(reading->cues, enter) || cues_find(reading->cues, exit))
        return;
    Couple couple = couple_of(reading->corpus, enter, exit);
    if (couple.regularity < 0.8 || (couple.cues->process == NOWHERE) != (cue_at(reading->cues, 0)->process == NOWHERE))
        return;
    for (unsigned i = 0; i < 2 && couple.cues[i].lock == NOWHERE; i++)
        couple.cues[i].lock =
            lock_like(reading->corpus, cue_at(reading->cues, 0), couple.cues[i].shape, couple.cues[i].process);
    g_auto(Stays) before = reading_stays(reading);
    g_auto(Stays) own = stays_of(reading->corpus, couple.cues, 2);
    g_array_append_vals(reading->cues, couple.cues, 2);
    g_auto(Stays) after = reading_stays(reading);
    bool alike = nearly_same_words(enter, cue_at(reading->cues, 0)->shape) &&
                 nearly_same_words(exit, cue_at(reading->cues, 1)->shape);
    bool strangers = stays_processes(&after) == stays_processes(&before) + stays_processes(&own) &&
                     score_for(enter, EVENT_ENTER) >= SURE && score_for(exit, EVENT_EXIT) >= SURE;
    if (faults_of(&after) > faults_of(&before) + faults_of(&own) || !(alike || strangers))
        g_array_set_size(reading->cues, reading->cues->len - 2);
}

static void add_single_variants(Reading *reading, const GArray *candidates, EventKind event)
{
    float least = MIN(score_for(cue_at(reading->cues, event == EVENT_EXIT)->shape, event), SURE) - 0.5F;
    for (unsigned i = 0; i < candidates->len; i++)
        if (score_for(candidate_at(candidates, i), event) >= least)
            try_variant(reading, candidate_at(candidates, i), event);
}

static void mark_shared(Reading *reading)
{
    Meaning modes = 0;
    for (unsigned i = 0; i < reading->cues->len; i++)
        modes |= cue_at(reading->cues, i)->shape->wording.all;
    for (unsigned i = 0; i < reading->cues->len; i++) {
        Cue *cue = cue_at(reading->cues, i);
        Meaning own = cue->shape->wording.all & (MEANS_READ | MEANS_WRITE);
        cue->shared = own == MEANS_READ && modes & MEANS_WRITE;
    }
}

/* The other ways in which the log words the same entry or exit. */
static void add_variants(Reading *reading)
{
    g_autoptr(GArray) enters = candidates_for(reading->corpus, EVENT_ENTER, MOST_VARIANTS);
    g_autoptr(GArray) exits = candidates_for(reading->corpus, EVENT_EXIT, MOST_VARIANTS);
    add_single_variants(reading, enters, EVENT_ENTER);
    add_single_variants(reading, exits, EVENT_EXIT);
    for (unsigned i = 0; i < MIN(enters->len, MOST_CANDIDATES); i++)
        for (unsigned k = 0; k < MIN(exits->len, MOST_CANDIDATES); k++)
            try_second_couple(reading, candidate_at(enters, i), candidate_at(exits, k));
    mark_shared(reading);
}

/* A grant in a coordinator's own log is an entry; one among many voters' is not. */
static bool has_one_voice(const Corpus *corpus, const Cue *cue)
{
    const Shape *shape = cue->shape;
    for (int position = 0; position < shape->length; position++)
        if (position != cue->process && position != cue->lock && shape->columns[position].distinct > 1 &&
            process_prior(corpus, shape, position) >= 0)
            return false;
    return corpus_row(corpus, shape_row(shape, 0))->file ==
           corpus_row(corpus, shape_row(shape, shape->rows->len - 1))->file;
}

static Doubt doubt_of(const Corpus *corpus, const Couple *couple)
{
    const Wording *enter = &couple->cues[0].shape->wording, *exit = &couple->cues[1].shape->wording;
    bool plain = enter->enter >= SURE && exit->exit >= SURE;
    if (!plain && (enter->enter < 2 || exit->exit < 2 || !has_one_voice(corpus, couple->cues)))
        return DOUBT_WORDS;
    return couple->unsure_lock ? DOUBT_LOCK : DOUBT_NONE;
}

/* Sets the reading to the couple and its variants, and returns their merit; 0 if they do not behave. */
static double try_couple(Reading *reading, const Couple *couple, bool with_variants)
{
    g_array_append_vals(g_array_set_size(reading->cues, 0), couple->cues, 2);
    if (with_variants)
        add_variants(reading);
    g_auto(Stays) stays = reading_stays(reading);
    double enter = couple->cues[0].shape->wording.enter, exit = couple->cues[1].shape->wording.exit;
    double regularity = stays_regularity(&stays);
    bool plain = enter >= 2 && exit >= 2;
    /* Every process also starts and finishes, once. */
    bool lifetimes = stays.items->len <= stays_processes(&stays) && MAX(enter, exit) < SURE + 1;
    if (regularity < (plain ? 0.5 : 0.85) || (!plain && lifetimes && (stays.closed < 2 || stays_overlaps(&stays))))
        return 0;
    return 8 * regularity + MIN(couple->prior, 1) + enter + exit + g_bit_storage(stays.closed) +
           (stays_are_timed(&stays) ? 0.5 : 0);
}

bool find_worded_sections(Reading *reading)
{
    const Corpus *corpus = reading->corpus;
    g_autoptr(GArray) enters = candidates_for(corpus, EVENT_ENTER, MOST_CANDIDATES);
    g_autoptr(GArray) exits = candidates_for(corpus, EVENT_EXIT, MOST_CANDIDATES);
    Couple best = {0};
    double most = 0;
    for (unsigned i = 0; i < enters->len; i++) {
        for (unsigned k = 0; k < exits->len; k++) {
            Couple couple = couple_of(corpus, candidate_at(enters, i), candidate_at(exits, k));
            double merit = couple.closed ? try_couple(reading, &couple, couple.regularity < 0.95) : 0;
            if (merit > most) {
                most = merit;
                best = couple;
            }
        }
    }
    g_array_set_size(reading->cues, 0);
    if (!best.closed)
        return false;
    try_couple(reading, &best, true);
    reading->doubt = doubt_of(corpus, &best);
    return true;
}

bool find_lone_entries(Reading *reading)
{
    const Corpus *corpus = reading->corpus;
    g_autoptr(GArray) enters = candidates_for(corpus, EVENT_ENTER, MOST_VARIANTS);
    for (unsigned i = 0; i < enters->len; i++) {
        const Shape *shape = candidate_at(enters, i);
        bool named = shape->wording.enter >= SURE && shape->wording.all & (MEANS_SECTION | MEANS_LOCK);
        if (reading->cues->len ? !nearly_same_words(shape, cue_at(reading->cues, 0)->shape) ||
                                     shape->wording.enter != cue_at(reading->cues, 0)->shape->wording.enter
                               : !named)
            continue;
        int positions[MOST_CHOICES];
        process_choices(corpus, shape, positions);
        bool by_owner = process_prior(corpus, shape, *positions) < process_prior(corpus, shape, NOWHERE);
        Cue cue = cue_new(corpus, shape, EVENT_ENTER, by_owner ? NOWHERE : *positions);
        g_array_append_val(reading->cues, cue);
    }
    return reading->cues->len;
}
