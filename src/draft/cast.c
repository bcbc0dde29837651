/* Once the entries have shown who the processes are, finds them in the other shapes. */
#include "draft/reading.h"

static void enrol(Cast *cast, uint32_t identity)
{
    if (cast->numbers[identity] == NONE)
        cast->numbers[identity] = cast->count++;
}

/* Whether the shape names someone just where, and after the same tokens as, the entry does. */
static bool leads_alike(const Cue *main, const Shape *shape, int position)
{
    const Token *theirs = main->shape->tokens, *ours = shape->tokens;
    if (main->process == NOWHERE || ours[position].kind != TOKEN_VALUE)
        return false;
    if (theirs[main->process].key || ours[position].key)
        return theirs[main->process].key == ours[position].key;
    for (int i = 0; position == main->process && i <= position; i++)
        if (ours[i].kind != theirs[i].kind || (ours[i].kind <= TOKEN_MARK && ours[i].term != theirs[i].term))
            return false;
    return position == main->process;
}

/* Processes that never enter still send and receive. */
static void enrol_bystanders(Cast *cast, const Shape *shape)
{
    const Corpus *corpus = cast->reading->corpus;
    Cue cue = *cue_at(cast->reading->cues, 0);
    for (int position = NOWHERE; position < shape->length; position++) {
        if (position == NOWHERE ? cue.process != NOWHERE : !leads_alike(&cue, shape, position))
            continue;
        cue.process = position;
        for (uint32_t i = 0; i < shape->rows->len; i++)
            enrol(cast, cue_process(corpus, &cue, shape_row(shape, i)));
        return;
    }
}

Cast cast_of(const Reading *reading)
{
    const Corpus *corpus = reading->corpus;
    Cast cast = {reading, indexes_new(corpus->terms->len), 0, indexes_new(corpus->files->len)};
    g_autofree bool *crowded = g_new0(bool, corpus->files->len);
    g_auto(Stays) stays = reading_stays(reading);
    for (unsigned i = 0; i < stays.items->len; i++) {
        const Stay *stay = stay_at(&stays, i);
        uint32_t file = corpus_row(corpus, stay->enter)->file;
        enrol(&cast, stay->process);
        crowded[file] |= cast.writers[file] != NONE && cast.writers[file] != stay->process;
        cast.writers[file] = crowded[file] || corpus->files->len == 1 ? NONE : stay->process;
    }
    for (uint32_t id = 0; id < corpus->shapes->len; id++)
        if (corpus_shape(corpus, id)->wording.direction)
            enrol_bystanders(&cast, corpus_shape(corpus, id));
    return cast;
}

void cast_clear(Cast *cast)
{
    g_free(cast->numbers);
    g_free(cast->writers);
}

/* Whether every row has one of the cast at this position, and with `acting` the file's own process if it has one. */
static bool names_cast(const Cast *cast, const Shape *shape, int position, bool acting)
{
    const Corpus *corpus = cast->reading->corpus;
    if (position != NOWHERE && process_prior(corpus, shape, position) == UNFIT)
        return false;
    Cue cue = {shape, .process = position};
    for (uint32_t i = 0; i < shape->rows->len; i++) {
        uint32_t row = shape_row(shape, i), process = cue_process(corpus, &cue, row);
        uint32_t writer = cast->writers[corpus_row(corpus, row)->file];
        if (cast->numbers[process] == NONE || (acting && writer != NONE && writer != process))
            return false;
    }
    return true;
}

static bool find_actor(const Cast *cast, const Shape *shape, Meaning peers_side, int *actor)
{
    const Cue *main = cue_at(cast->reading->cues, 0);
    for (unsigned round = 0; round < 2 && main->process != NOWHERE; round++)
        for (*actor = 0; *actor < shape->length; ++*actor)
            if ((round ? !(shape->columns[*actor].direction & peers_side) : leads_alike(main, shape, *actor)) &&
                names_cast(cast, shape, *actor, true))
                return true;
    *actor = NOWHERE;
    return names_cast(cast, shape, NOWHERE, true);
}

static int find_peer(const Cast *cast, const Cue *cue, Meaning side)
{
    const Corpus *corpus = cast->reading->corpus;
    const Shape *shape = cue->shape;
    int found = NOWHERE;
    for (int position = 0; position < shape->length; position++) {
        if (position == cue->process || position == cue->lock || !names_cast(cast, shape, position, false))
            continue;
        uint32_t others = 0;
        for (uint32_t i = 0; i < shape->rows->len; i++)
            others += corpus_cell(corpus, shape_row(shape, i), position)->identity !=
                      cue_process(corpus, cue, shape_row(shape, i));
        if (2 * others < shape->rows->len)
            continue;
        if (shape->columns[position].direction & side)
            return position;
        found = found == NOWHERE ? position : found;
    }
    return found;
}

bool cast_cue(const Cast *cast, const Shape *shape, EventKind event, Cue *cue)
{
    const Corpus *corpus = cast->reading->corpus;
    Meaning side = event == EVENT_SEND ? MEANS_TO : event == EVENT_RECEIVE ? MEANS_FROM : 0;
    int actor;
    if (!find_actor(cast, shape, side, &actor))
        return false;
    *cue = cue_new(corpus, shape, event, actor);
    cue->lock = lock_like(corpus, cue_at(cast->reading->cues, 0), shape, actor);
    cue->peer = side ? find_peer(cast, cue, side) : NOWHERE;
    return true;
}
