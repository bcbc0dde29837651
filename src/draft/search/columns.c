/* Decides which columns of an entry and an exit are the process and the lock. It never tries to avoid overlaps: if it
 * took a round's number for the lock, the overlap in a broken run would disappear. */
#include "draft/search/candidates.h"

enum {
    LONGEST_NUMBER = 9, /* digits of one that names a lock */
    MOST_LOCK_CHOICES = 5,
};

bool looks_like_a_file(const Corpus *corpus, const LineShape *shape, int position)
{
    const char *text = names_get(&corpus->names, shape->tokens[position].term), *dot = strrchr(text, '.');
    return strchr(text, '/') || (dot && g_ascii_isalpha(dot[1]));
}

static bool is_first_value(const LineShape *shape, int position)
{
    for (int before = 0; before < position; before++)
        if (shape->tokens[before].kind == TOKEN_VALUE && !shape->columns[before].times &&
            !shape->columns[before].decimals && shape->columns[before].distinct > 1)
            return false;
    return true;
}

static int author_prior(const Corpus *corpus, const LineShape *shape)
{
    for (uint32_t i = 1; i < shape->rows->len; i++)
        if (corpus_row(corpus, shape_row(shape, i))->author != corpus_row(corpus, shape_row(shape, 0))->author)
            return corpus->vectors ? 10 : 2;
    return -2;
}

static int label_prior(const Corpus *corpus, const LineShape *shape, int position)
{
    Meaning label = shape->columns[position].label;
    if (label & MEANS_PROCESS)
        return label & MEANS_LOCK ? -1 : 3;
    if (label & MEANS_THREAD)
        return 2;
    return label & MEANS_LOCK || *names_get(&corpus->names, shape->tokens[position].term) == '/' ? -2 : 0;
}

int process_prior(const Corpus *corpus, const LineShape *shape, int position)
{
    if (position == NOWHERE)
        return author_prior(corpus, shape);
    const ShapeColumn *column = &shape->columns[position];
    if (shape->tokens[position].kind != TOKEN_VALUE || column->times || column->decimals || column->counts_things ||
        token_is_list(corpus, &shape->tokens[position]) ||
        (column->label & MEANS_LOCK && !column->self_labelled && looks_like_a_file(corpus, shape, position)) ||
        (column->label & MEANS_COUNTER && !(column->label & MEANS_PROCESS)))
        return UNFIT;
    int prior = label_prior(corpus, shape, position) + is_first_value(shape, position);
    if (column->follows_author)
        return prior + 4;
    if (column->distinct == 1)
        return prior - (shape->rows->len > 1 ? 4 : 1);
    return prior - (column->distinct == shape->rows->len && column->distinct > 6 ? 2 : 0);
}

unsigned process_choices(const Corpus *corpus, const LineShape *shape, int positions[MOST_CHOICES])
{
    int priors[MOST_CHOICES];
    unsigned count = 0;
    for (int position = 0; position < shape->length; position++) {
        int prior = process_prior(corpus, shape, position);
        if (prior == UNFIT)
            continue;
        unsigned at = count;
        for (; at && priors[at - 1] < prior; at--) {
            priors[at] = priors[at - 1];
            positions[at] = positions[at - 1];
        }
        priors[at] = prior;
        positions[at] = position;
        count = MIN(count + 1, MOST_CHOICES - 1);
    }
    positions[count] = NOWHERE;
    return count + 1;
}

int likeliest_process(const Corpus *corpus, const LineShape *shape)
{
    int positions[MOST_CHOICES];
    process_choices(corpus, shape, positions);
    return process_prior(corpus, shape, *positions) < process_prior(corpus, shape, NOWHERE) ? NOWHERE : *positions;
}

static bool repeats_process(const Corpus *corpus, const CandidateRule *rule, int position)
{
    for (uint32_t i = 0; i < rule->shape->rows->len; i++) {
        uint32_t row = shape_row(rule->shape, i);
        if (corpus_cell(corpus, row, position)->identity != candidate_process(corpus, rule, row))
            return false;
    }
    return true;
}

bool has_one_author(const Corpus *corpus, const CandidateRule *rule)
{
    const LineShape *shape = rule->shape;
    for (int position = 0; position < shape->length; position++)
        if (position != rule->lock && shape->columns[position].distinct > 1 &&
            process_prior(corpus, shape, position) >= 0 && !repeats_process(corpus, rule, position))
            return false;
    uint32_t first = shape_row(shape, 0), last = shape_row(shape, shape->rows->len - 1);
    return row_file(corpus, first) == row_file(corpus, last);
}

static bool may_be_a_lock(const LineShape *shape, int position, int process)
{
    const ShapeColumn *column = &shape->columns[position];
    return position != process && shape->tokens[position].kind == TOKEN_VALUE && !column->times && !column->decimals &&
           (column->label & MEANS_LOCK || !(column->label & (MEANS_COUNTER | MEANS_THREAD | MEANS_PROCESS)));
}

/* Fills `positions` with the columns that may be the lock, labelled ones first, and returns how many. */
static unsigned lock_choices(const LineShape *shape, int process, int positions[MOST_LOCK_CHOICES])
{
    unsigned count = 0;
    for (unsigned round = 0; round < 2; round++) {
        for (int position = 0; position < shape->length && count < MOST_LOCK_CHOICES; position++) {
            const ShapeColumn *column = &shape->columns[position];
            bool labelled = column->label & MEANS_LOCK;
            if (may_be_a_lock(shape, position, process) && labelled == !round)
                positions[count++] = position;
        }
    }
    return count;
}

/* The share of one column's rows whose values are also in another. */
static double share_in(const Corpus *corpus, const LineShape *shape, int position, const LineShape *other,
                       int other_position)
{
    g_autofree bool *there = g_new0(bool, corpus->terms->len);
    for (uint32_t i = 0; i < other->rows->len; i++)
        there[corpus_tokens(corpus, shape_row(other, i))[other_position].term] = true;
    double found = 0;
    uint32_t rows = MIN(shape->rows->len, SECTIONS_TO_JUDGE);
    for (uint32_t i = 0; i < rows; i++)
        found += there[corpus_tokens(corpus, shape_row(shape, i))[position].term];
    return found / rows;
}

int lock_like(const Corpus *corpus, const CandidateRule *rule, const LineShape *shape, int process)
{
    int best = NOWHERE;
    double most = 0.5;
    int positions[MOST_LOCK_CHOICES];
    for (unsigned i = 0, count = rule->lock == NOWHERE ? 0 : lock_choices(shape, process, positions); i < count; i++) {
        int position = positions[i];
        double share = share_in(corpus, shape, position, rule->shape, rule->lock);
        share += shape->columns[position].label & MEANS_LOCK && share > 0.5 ? 0.25 : 0;
        if (share > most) {
            most = share;
            best = position;
        }
    }
    return best;
}

/* How a column's values go with the processes. */
typedef struct ValueUse {
    bool shared;  /* two processes have one value */
    bool counts;  /* no process comes back to a value that it has left, and some move on */
    bool is_self; /* it is the process's own name */
} ValueUse;

static ValueUse value_use_of(const Corpus *corpus, const CandidateRule *rule)
{
    g_autofree uint32_t *user = indexes_new(corpus->terms->len), *last = indexes_new(corpus->terms->len);
    ValueUse use = {.is_self = true};
    bool rises = true;
    for (uint32_t i = 0; i < rule->shape->rows->len; i++) {
        uint32_t row = shape_row(rule->shape, i), process = candidate_process(corpus, rule, row);
        uint32_t value = corpus_cell(corpus, row, rule->lock)->identity, before = last[process];
        use.shared |= user[value] != NONE && user[value] != process;
        use.is_self &= value == process;
        if (before != NONE && before != value) {
            use.counts = true;
            rises &= names_compare(names_get(&corpus->names, before), names_get(&corpus->names, value)) < 0;
        }
        user[value] = process;
        last[process] = value;
    }
    use.counts &= rises;
    return use;
}

typedef enum LockEvidence {
    LOCK_UNLIKELY,
    LOCK_POSSIBLE,
    LOCK_HINTED, /* it never changes, and only its own text speaks of a lock, as a source file's name may */
    LOCK_LIKELY,
    LOCK_LABELLED,
} LockEvidence;

static LockEvidence lock_evidence(const Corpus *corpus, const CandidateRule *rule)
{
    const ShapeColumn *column = &rule->shape->columns[rule->lock];
    bool labelled = column->label & MEANS_LOCK;
    if (column->distinct == 1)
        return !labelled || column->digits ? LOCK_UNLIKELY : column->self_labelled ? LOCK_HINTED : LOCK_LABELLED;
    ValueUse use = value_use_of(corpus, rule);
    /* A name that never comes again may be a ticket, and a long number an object's address. */
    bool address =
        column->digits && strlen(names_get(&corpus->names, rule->shape->tokens[rule->lock].term)) > LONGEST_NUMBER;
    if (labelled && !use.is_self && (address || column->distinct == rule->shape->rows->len))
        return LOCK_POSSIBLE;
    if (labelled && column->label & MEANS_PROCESS && !(column->label & MEANS_ID))
        return use.is_self ? LOCK_UNLIKELY : LOCK_POSSIBLE;
    if (!use.shared)
        return !labelled || use.is_self ? LOCK_UNLIKELY : column->digits ? LOCK_POSSIBLE : LOCK_LABELLED;
    if (labelled)
        return column->digits && use.counts ? LOCK_POSSIBLE : LOCK_LABELLED;
    if (corpus_term(corpus, rule->shape->tokens[rule->lock].term)->meaning == MEANS_GRAMMAR) /* true, false, yes, no */
        return LOCK_UNLIKELY;
    if (column->names || looks_like_a_file(corpus, rule->shape, rule->lock))
        return LOCK_LIKELY;
    return use.counts ? LOCK_UNLIKELY : LOCK_POSSIBLE;
}

static void measure(const Corpus *corpus, RulePair *pair)
{
    g_auto(DraftSections) sections = pair_sections(corpus, pair->rules, 2, SECTIONS_TO_JUDGE);
    pair->regularity = sections_regularity(&sections);
    pair->closed = sections.closed;
}

/* A column can be the lock if both shapes have it, and they alternate no worse when each lock is taken alone. */
static void find_lock(const Corpus *corpus, RulePair *pair)
{
    const RulePair plain = *pair;
    LockEvidence best = LOCK_POSSIBLE;
    int positions[MOST_LOCK_CHOICES];
    for (unsigned i = 0, count = lock_choices(plain.rules->shape, plain.rules->process, positions); i < count; i++) {
        int position = positions[i];
        RulePair tried = plain;
        CandidateRule *enter = &tried.rules[0], *exit = &tried.rules[1];
        enter->lock = position;
        LockEvidence evidence = lock_evidence(corpus, enter);
        if (evidence < best || (evidence == best && best > LOCK_POSSIBLE))
            continue;
        exit->lock = lock_like(corpus, enter, exit->shape, exit->process);
        if (exit->lock != NOWHERE)
            measure(corpus, &tried);
        if (exit->lock == NOWHERE || tried.regularity < plain.regularity - 0.05) {
            pair->unsure_lock |=
                best == LOCK_POSSIBLE && evidence > best && enter->shape->columns[position].distinct > 1;
        } else if (evidence == LOCK_POSSIBLE) {
            pair->unsure_lock = true;
        } else {
            *pair = tried;
            best = evidence;
        }
    }
}

bool names_other_locks(const Corpus *corpus, CandidateRule rule)
{
    int positions[MOST_LOCK_CHOICES];
    if (rule.lock != NOWHERE && rule.shape->columns[rule.lock].distinct > 1)
        return false;
    for (unsigned i = 0, count = lock_choices(rule.shape, rule.process, positions); i < count; i++) {
        rule.lock = positions[i];
        if (rule.shape->columns[rule.lock].distinct > 1 && lock_evidence(corpus, &rule) == LOCK_LABELLED)
            return true;
    }
    return false;
}

RulePair rule_pair_of(const Corpus *corpus, const LineShape *enter, const LineShape *exit)
{
    int entering[MOST_CHOICES], leaving[MOST_CHOICES];
    unsigned enter_count = process_choices(corpus, enter, entering),
             exit_count = process_choices(corpus, exit, leaving);
    bool labelled = false;
    for (int position = 0; position < enter->length; position++)
        labelled |= enter->columns[position].label & MEANS_LOCK;
    RulePair best = {.prior = UNFIT};
    CandidateRule enter_rule = candidate_new(corpus, enter, EVENT_ENTER, NOWHERE),
                  exit_rule = candidate_new(corpus, exit, EVENT_EXIT, NOWHERE);
    /* One exit too many may be real, in a log that starts inside a section. */
    exit_rule.also_at_start =
        enter->wording.held_state && !exit->wording.direction && exit->rows->len > enter->rows->len + 1;
    for (unsigned i = 0; i < enter_count; i++) {
        for (unsigned k = 0; k < exit_count; k++) {
            enter_rule.process = entering[i];
            exit_rule.process = leaving[k];
            double prior = (process_prior(corpus, enter, entering[i]) + process_prior(corpus, exit, leaving[k])) / 4.0;
            if ((entering[i] == NOWHERE) != (leaving[k] == NOWHERE) ||
                pair_score(&(RulePair){.regularity = 1, .prior = prior}) <= pair_score(&best))
                continue;
            RulePair pair = {{enter_rule, exit_rule}, .prior = prior};
            measure(corpus, &pair);
            if (!pair.closed)
                continue;
            /* If a process holds several locks at once, its lines alternate only for each lock alone. */
            if (labelled)
                find_lock(corpus, &pair);
            best = pair_score(&pair) > pair_score(&best) ? pair : best;
        }
    }
    if (!labelled && best.closed && best.regularity > 0.4)
        find_lock(corpus, &best);
    for (unsigned i = 0; best.closed && i < 2; i++)
        best.unsure_lock |= names_other_locks(corpus, best.rules[i]);
    return best;
}
