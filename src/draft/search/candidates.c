#include "draft/search/candidates.h"

/* Seconds since a program's start are comparable only within one file, where they must rise. */
static bool is_elapsed_time(const Corpus *corpus, const LineShape *shape, int position)
{
    if (!shape->columns[position].decimals || shape->columns[position].distinct < 2)
        return false;
    for (uint32_t i = 1; i < shape->rows->len; i++) {
        uint32_t row = shape_row(shape, i), before = shape_row(shape, i - 1);
        if (row_file(corpus, row) != row_file(corpus, before) ||
            corpus_cell(corpus, row, position)->time < corpus_cell(corpus, before, position)->time)
            return false;
    }
    return true;
}

/* As "[worker]" or "node 2", which may stand before the time that leads a line. */
static bool names_the_writer(const Corpus *corpus, const LineShape *shape, int position)
{
    const Token *token = &shape->tokens[position];
    return word_meaning(corpus, token) & (MEANS_PROCESS | MEANS_THREAD) ||
           (position && position + 1 < shape->length && *names_get(&corpus->names, token[-1].term) == '[' &&
            *names_get(&corpus->names, token[1].term) == ']');
}

/* The time that leads the line; else the first after the verb, as in "asked at T, entered at T"; else the last. */
static int likeliest_time(const Corpus *corpus, const LineShape *shape)
{
    int last = NOWHERE;
    bool leading = true;
    for (int position = 0; position < shape->length; position++) {
        const Token *token = &shape->tokens[position];
        bool may_be_elapsed = token->key ? shape->columns[position].label & MEANS_COUNTER : leading;
        leading &= token->kind != TOKEN_WORD || names_the_writer(corpus, shape, position);
        if (!shape->columns[position].times && !(may_be_elapsed && is_elapsed_time(corpus, shape, position)))
            continue;
        if (leading || position > shape->wording.verb)
            return position;
        last = position;
    }
    return last;
}

CandidateRule candidate_new(const Corpus *corpus, const LineShape *shape, EventKind event, int process)
{
    g_assert(process >= NOWHERE && process < shape->length);
    return (CandidateRule){shape,   event,   process, NOWHERE, likeliest_time(corpus, shape),
                           NOWHERE, NOWHERE, NOWHERE, NOWHERE};
}

uint32_t candidate_process(const Corpus *corpus, const CandidateRule *rule, uint32_t row)
{
    return rule->process == NOWHERE ? row_author(corpus, row) : corpus_cell(corpus, row, rule->process)->identity;
}

int64_t candidate_time(const Corpus *corpus, const CandidateRule *rule, uint32_t row)
{
    return rule->time == NOWHERE ? corpus_row(corpus, row)->time : corpus_cell(corpus, row, rule->time)->time;
}

const CandidateRule *candidate_find(const GArray *rules, const LineShape *shape)
{
    for (unsigned i = 0; i < rules->len; i++)
        if (rule_at(rules, i)->shape == shape)
            return rule_at(rules, i);
    return NULL;
}

/* The rule for entering or leaving whose next row comes first, or NULL. */
static const CandidateRule *next_rule(const CandidateRule *rules, unsigned count, uint32_t *taken, uint32_t *row)
{
    unsigned first = count;
    *row = NONE;
    for (unsigned i = 0; i < count; i++) {
        bool wanted = rules[i].event == EVENT_ENTER || rules[i].event == EVENT_EXIT;
        if (wanted && taken[i] < rules[i].shape->rows->len && shape_row(rules[i].shape, taken[i]) < *row) {
            *row = shape_row(rules[i].shape, taken[i]);
            first = i;
        }
    }
    if (first == count)
        return NULL;
    taken[first]++;
    return &rules[first];
}

/* `latest` maps a process, a lock and a `file` to the index of their last section, plus one. */
static void pair_row(const Corpus *corpus, const CandidateRule *rule, uint32_t row, uint32_t file, GHashTable *latest,
                     DraftSections *sections)
{
    uint32_t process = candidate_process(corpus, rule, row);
    uint32_t lock = rule->lock == NOWHERE ? NONE : corpus_tokens(corpus, row)[rule->lock].term;
    void *key = GSIZE_TO_POINTER(hash_mix((uint64_t)process << 32 | lock) + file);
    unsigned found = GPOINTER_TO_UINT(g_hash_table_lookup(latest, key));
    DraftSection *open =
        found && section_at(sections, found - 1)->exit == NONE ? section_at(sections, found - 1) : NULL;
    if (rule->event == EVENT_ENTER) {
        sections->unended += open != NULL;
        DraftSection section = {row, NONE, process, lock, candidate_time(corpus, rule, row), NO_VALUE};
        g_hash_table_insert(latest, key, GUINT_TO_POINTER(g_array_append_val(sections->items, section)->len));
    } else if (open) {
        open->exit = row;
        open->end = candidate_time(corpus, rule, row);
        sections->closed++;
    } else if (found || !rule->also_at_start) {
        sections->unopened++;
    }
}

DraftSections pair_sections(const Corpus *corpus, const CandidateRule *rules, unsigned count, unsigned most)
{
    DraftSections sections = {g_array_new(false, false, sizeof(DraftSection))};
    g_autofree uint32_t *taken = g_new0(uint32_t, count + 1);
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    uint32_t row;
    for (const CandidateRule *rule; sections.items->len < most && (rule = next_rule(rules, count, taken, &row));)
        pair_row(corpus, rule, row, row_file(corpus, row), latest, &sections);
    return sections;
}

typedef struct TimedRow {
    int64_t time;
    uint32_t row;
    const CandidateRule *rule;
} TimedRow;

static int by_time(const void *a, const void *b)
{
    return COMPARE(((const TimedRow *)a)->time, ((const TimedRow *)b)->time);
}

DraftSections sections_across_files(const Corpus *corpus, const GArray *rules)
{
    DraftSections sections = {g_array_new(false, false, sizeof(DraftSection))};
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(TimedRow));
    for (const CandidateRule *rule = rule_at(rules, 0); rule < rule_at(rules, rules->len); rule++) {
        for (uint32_t i = 0; i < rule->shape->rows->len; i++) {
            uint32_t row = shape_row(rule->shape, i);
            *array_push(rows, TimedRow) = (TimedRow){candidate_time(corpus, rule, row), row, rule};
            if (candidate_time(corpus, rule, row) == NO_VALUE)
                return sections;
        }
    }
    g_array_sort(rows, by_time);
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    for (const TimedRow *at = (const TimedRow *)rows->data, *end = at + rows->len; at < end; at++)
        pair_row(corpus, at->rule, at->row, 0, latest, &sections);
    return sections;
}

void draft_sections_clear(DraftSections *sections)
{
    g_clear_pointer(&sections->items, g_array_unref);
}

double sections_regularity(const DraftSections *sections)
{
    /* A section that is open at the end counts little, since a log may stop inside one. */
    double open = sections->items->len - sections->closed - sections->unended;
    return sections->closed ? sections->closed / (sections->closed + sections->unended + sections->unopened + open / 4)
                            : 0;
}

unsigned sections_processes(const DraftSections *sections)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < sections->items->len; i++)
        g_hash_table_add(seen, GUINT_TO_POINTER(section_at(sections, i)->process));
    return g_hash_table_size(seen);
}

bool sections_are_timed(const DraftSections *sections)
{
    for (unsigned i = 0; i < sections->items->len; i++) {
        const DraftSection *section = section_at(sections, i);
        if (section->start == NO_VALUE || (section->exit != NONE && section->end == NO_VALUE))
            return false;
    }
    return true;
}

bool sections_are_comparable(const Corpus *corpus, const DraftSections *sections)
{
    for (unsigned i = 1; i < sections->items->len; i++) {
        const DraftSection *a = section_at(sections, i - 1), *b = section_at(sections, i);
        if (a->process != b->process && (row_file(corpus, a->enter) == row_file(corpus, b->enter) ||
                                         (a->start != NO_VALUE && b->start != NO_VALUE)))
            return true;
    }
    return false;
}

static int by_lock_and_start(const void *left, const void *right)
{
    const DraftSection *a = left, *b = right;
    return a->lock != b->lock     ? COMPARE(a->lock, b->lock)
           : a->start != b->start ? COMPARE(a->start, b->start)
                                  : COMPARE(a->end, b->end);
}

unsigned sections_overlaps(const DraftSections *sections)
{
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(DraftSection));
    bool timed = sections_are_timed(sections);
    for (unsigned i = 0; i < sections->items->len; i++) {
        DraftSection span = *section_at(sections, i);
        span.start = timed ? span.start : span.enter;
        span.end = timed ? span.end : span.exit;
        if (span.exit != NONE)
            g_array_append_val(spans, span);
    }
    g_array_sort(spans, by_lock_and_start);
    unsigned overlaps = 0;
    const DraftSection *furthest = NULL;
    for (const DraftSection *span = (DraftSection *)spans->data, *end = span + spans->len; span < end; span++) {
        bool same_lock = furthest && furthest->lock == span->lock;
        overlaps += same_lock && span->start < furthest->end && span->process != furthest->process;
        furthest = !same_lock || span->end > furthest->end ? span : furthest;
    }
    return overlaps;
}
