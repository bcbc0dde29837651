#include "draft/cues.h"

/* Seconds since a program's start are comparable only within one file, where they must rise. */
static bool is_elapsed_time(const Corpus *corpus, const Shape *shape, int position)
{
    if (!shape->columns[position].decimals || shape->columns[position].distinct < 2)
        return false;
    for (uint32_t i = 1; i < shape->rows->len; i++) {
        uint32_t row = shape_row(shape, i), before = shape_row(shape, i - 1);
        if (corpus_row(corpus, row)->file != corpus_row(corpus, before)->file ||
            corpus_cell(corpus, row, position)->time < corpus_cell(corpus, before, position)->time)
            return false;
    }
    return true;
}

/* The time that leads the line; else the first after the verb, as in "asked at T, entered at T"; else the last. */
static int likeliest_time(const Corpus *corpus, const Shape *shape)
{
    int last = NOWHERE;
    bool leading = true;
    for (int position = 0; position < shape->length; position++) {
        const Token *token = &shape->tokens[position];
        bool may_be_elapsed = token->key ? shape->columns[position].label & MEANS_COUNTER : leading;
        leading &= token->kind != TOKEN_WORD;
        if (!shape->columns[position].times && !(may_be_elapsed && is_elapsed_time(corpus, shape, position)))
            continue;
        if (leading || position > shape->wording.verb)
            return position;
        last = position;
    }
    return last;
}

Cue cue_new(const Corpus *corpus, const Shape *shape, EventKind event, int process)
{
    return (Cue){shape, event, process, NOWHERE, likeliest_time(corpus, shape), NOWHERE};
}

uint32_t cue_process(const Corpus *corpus, const Cue *cue, uint32_t row)
{
    return cue->process == NOWHERE ? corpus_term(corpus, corpus_row(corpus, row)->owner)->identity
                                   : corpus_cell(corpus, row, cue->process)->identity;
}

int64_t cue_time(const Corpus *corpus, const Cue *cue, uint32_t row)
{
    return cue->time == NOWHERE ? corpus_row(corpus, row)->time : corpus_cell(corpus, row, cue->time)->time;
}

const Cue *cues_find(const GArray *cues, const Shape *shape)
{
    for (unsigned i = 0; i < cues->len; i++)
        if (cue_at(cues, i)->shape == shape)
            return cue_at(cues, i);
    return NULL;
}

/* The cue whose next row comes first, or NULL. */
static const Cue *next_cue(const Cue *cues, unsigned count, uint32_t *taken, uint32_t *row)
{
    unsigned first = count;
    *row = NONE;
    for (unsigned i = 0; i < count; i++) {
        bool wanted = cues[i].event == EVENT_ENTER || cues[i].event == EVENT_EXIT;
        if (wanted && taken[i] < cues[i].shape->rows->len && shape_row(cues[i].shape, taken[i]) < *row) {
            *row = shape_row(cues[i].shape, taken[i]);
            first = i;
        }
    }
    if (first == count)
        return NULL;
    taken[first]++;
    return &cues[first];
}

Stays first_stays_of(const Corpus *corpus, const Cue *cues, unsigned count, unsigned most)
{
    Stays stays = {g_array_new(false, false, sizeof(Stay))};
    g_autofree uint32_t *taken = g_new0(uint32_t, count + 1);
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL); /* to one more than a stay's index */
    uint32_t row;
    for (const Cue *cue; stays.items->len < most && (cue = next_cue(cues, count, taken, &row));) {
        uint32_t process = cue_process(corpus, cue, row);
        uint32_t lock = cue->lock == NOWHERE ? NONE : corpus_tokens(corpus, row)[cue->lock].term;
        void *key = GSIZE_TO_POINTER(hash_mix((uint64_t)process << 32 | lock) + corpus_row(corpus, row)->file);
        unsigned found = GPOINTER_TO_UINT(g_hash_table_lookup(latest, key));
        Stay *open = found && stay_at(&stays, found - 1)->exit == NONE ? stay_at(&stays, found - 1) : NULL;
        if (cue->event == EVENT_ENTER) {
            stays.unended += open != NULL;
            Stay stay = {row, NONE, process, lock, cue_time(corpus, cue, row), NO_VALUE};
            g_hash_table_insert(latest, key, GUINT_TO_POINTER(g_array_append_val(stays.items, stay)->len));
        } else if (open) {
            open->exit = row;
            open->end = cue_time(corpus, cue, row);
            stays.closed++;
        } else {
            stays.orphans++;
        }
    }
    return stays;
}

Stays stays_of(const Corpus *corpus, const Cue *cues, unsigned count)
{
    return first_stays_of(corpus, cues, count, UINT_MAX);
}

void stays_clear(Stays *stays)
{
    g_clear_pointer(&stays->items, g_array_unref);
}

double stays_regularity(const Stays *stays)
{
    /* A log may well stop inside a section. */
    double open = stays->items->len - stays->closed - stays->unended;
    return stays->closed ? stays->closed / (stays->closed + stays->unended + stays->orphans + open / 4) : 0;
}

unsigned stays_processes(const Stays *stays)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < stays->items->len; i++)
        g_hash_table_add(seen, GUINT_TO_POINTER(stay_at(stays, i)->process));
    return g_hash_table_size(seen);
}

bool stays_are_timed(const Stays *stays)
{
    for (unsigned i = 0; i < stays->items->len; i++) {
        const Stay *stay = stay_at(stays, i);
        if (stay->start == NO_VALUE || (stay->exit != NONE && stay->end == NO_VALUE))
            return false;
    }
    return true;
}

static int by_lock_and_start(const void *left, const void *right)
{
    const Stay *a = left, *b = right;
    return a->lock != b->lock     ? COMPARE(a->lock, b->lock)
           : a->start != b->start ? COMPARE(a->start, b->start)
                                  : COMPARE(a->end, b->end);
}

unsigned stays_overlaps(const Stays *stays)
{
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(Stay));
    bool timed = stays_are_timed(stays);
    for (unsigned i = 0; i < stays->items->len; i++) {
        Stay span = *stay_at(stays, i);
        span.start = timed ? span.start : span.enter;
        span.end = timed ? span.end : span.exit;
        if (span.exit != NONE)
            g_array_append_val(spans, span);
    }
    g_array_sort(spans, by_lock_and_start);
    unsigned overlaps = 0;
    const Stay *furthest = NULL;
    for (const Stay *span = (Stay *)spans->data, *end = span + spans->len; span < end; span++) {
        bool same_lock = furthest && furthest->lock == span->lock;
        overlaps += same_lock && span->start < furthest->end && span->process != furthest->process;
        furthest = !same_lock || span->end > furthest->end ? span : furthest;
    }
    return overlaps;
}
