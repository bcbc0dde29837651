/* Adds requests that lead to the entries, and each kind of message whose two sides balance. */
#include "draft/reading.h"

enum {
    MOST_REQUESTS = 8,
    MOST_SHAPES = 8, /* of one kind of message; every subset is tried */
    MOST_PROCESSES = 64,
};

/* How many entries a request of this cue comes before; 0 unless the two alternate. */
static unsigned entries_asked_for(const Reading *reading, Cue request)
{
    g_autoptr(GArray) cues = g_array_new(false, false, sizeof(Cue));
    request.event = EVENT_ENTER;
    g_array_append_val(cues, request);
    for (unsigned i = 0; i < reading->cues->len; i++) {
        Cue cue = *cue_at(reading->cues, i);
        if (cue.event == EVENT_ENTER) {
            cue.event = EVENT_EXIT;
            g_array_append_val(cues, cue);
        }
    }
    g_auto(Stays) waits = stays_of(reading->corpus, cue_at(cues, 0), cues->len);
    return 20 * (waits.unended + waits.orphans) <= waits.closed ? waits.closed : 0;
}

void add_requests(Reading *reading, const Cast *cast)
{
    const Corpus *corpus = reading->corpus;
    Cue best = {0};
    unsigned most = 0;
    for (uint32_t id = 0, tried = 0; id < corpus->shapes->len && tried < MOST_REQUESTS; id++) {
        const Shape *shape = corpus_shape(corpus, id);
        bool second_hand = cue_at(reading->cues, 0)->shape->wording.second_hand;
        Cue cue;
        /* What each process waits for only once may be anything. */
        bool to_the_point = shape->wording.all & (MEANS_SECTION | MEANS_LOCK | MEANS_REQUEST | MEANS_ENTER) ||
                            shape->rows->len > cast->count;
        if (!shape->wording.wants || !to_the_point || shape->wording.all & (MEANS_EXIT | MEANS_REPLY) ||
            cues_find(reading->cues, shape) || (shape->wording.direction == MEANS_RECEIVE && !second_hand) ||
            !cast_cue(cast, shape, EVENT_REQUEST, &cue))
            continue;
        tried++;
        /* Of two that do as well, the earlier starts the wait. */
        unsigned entries = entries_asked_for(reading, cue);
        if (entries > most || (entries && entries == most && shape_row(shape, 0) < shape_row(best.shape, 0))) {
            most = entries;
            best = cue;
        }
    }
    if (most)
        g_array_append_val(reading->cues, best);
}

/* One shape's messages, counted by receiver and sender. Receives that name no sender are counted as from oneself. */
typedef struct Traffic {
    Cue cue;
    int counts[MOST_PROCESSES][MOST_PROCESSES];
} Traffic;

static bool count_traffic(const Cast *cast, const Shape *shape, MessageKind kind, Traffic *traffic)
{
    const Corpus *corpus = cast->reading->corpus;
    const Wording *wording = &shape->wording;
    bool sends = wording->direction != MEANS_RECEIVE;
    Cue *cue = &traffic->cue;
    if (!cast_cue(cast, shape, sends ? EVENT_SEND : EVENT_RECEIVE, cue))
        return false;
    cue->message = kind;
    cue->broadcast = sends && (wording->all & MEANS_ALL || cue->peer == NOWHERE);
    cue->peer = cue->broadcast ? NOWHERE : cue->peer;
    if (cue->peer == NOWHERE &&
        (kind == MESSAGE_OTHER || (sends && kind != MESSAGE_REQUEST && kind != MESSAGE_RELEASE)))
        return false;
    for (uint32_t i = 0; i < cast->count; i++)
        memset(traffic->counts[i], 0, cast->count * sizeof(int));
    for (uint32_t i = 0; i < shape->rows->len; i++) {
        uint32_t row = shape_row(shape, i), self = cast->numbers[cue_process(corpus, cue, row)];
        uint32_t peer = cue->peer == NOWHERE ? self : cast->numbers[corpus_cell(corpus, row, cue->peer)->identity];
        for (uint32_t other = 0; cue->broadcast && other < cast->count; other++)
            traffic->counts[other][self] += other != self;
        if (!cue->broadcast)
            traffic->counts[sends ? peer : self][sends ? self : peer]++;
    }
    return true;
}

/* Messages seen on both sides less those seen on one, for a subset of the shapes; 0 if it does not balance. */
static int balance_of(const Cast *cast, const Traffic *traffic, unsigned count, unsigned subset)
{
    unsigned named[2] = {0}, unnamed[2] = {0}; /* sends, and receives */
    for (unsigned i = 0; i < count; i++)
        (traffic[i].cue.peer == NOWHERE ? unnamed : named)[traffic[i].cue.event == EVENT_RECEIVE] += subset >> i & 1;
    /* A line with a peer beside one without most likely tells of the same message. */
    if ((named[0] && unnamed[0]) || (named[1] && unnamed[1]))
        return 0;
    bool anonymous = unnamed[1];
    int both = 0, one = 0, worst = 0;
    for (uint32_t to = 0; to < cast->count; to++) {
        int sides[2] = {0};
        for (uint32_t from = 0; from < cast->count; from++) {
            for (unsigned i = 0; i < count; i++)
                sides[traffic[i].cue.event == EVENT_RECEIVE] += subset >> i & 1 ? traffic[i].counts[to][from] : 0;
            if (anonymous && from + 1 < cast->count)
                continue;
            both += MIN(sides[0], sides[1]);
            one += ABS(sides[0] - sides[1]);
            worst = MAX(worst, ABS(sides[0] - sides[1]));
            sides[0] = sides[1] = 0;
        }
    }
    /* A log ends with a few in flight. Samples of several files also end at different moments. */
    const Corpus *corpus = cast->reading->corpus;
    bool ragged = !corpus->whole && corpus->files->len > 1;
    return 4 * one <= both && (ragged || worst <= (anonymous ? (int)cast->count : 2)) ? both - one : 0;
}

/* One process may end up with the token. If more take it and never pass it on, the log does not show how it leaves. */
static bool token_moves_on(const Cast *cast, const Traffic *traffic, unsigned count, unsigned subset)
{
    unsigned keepers = 0;
    for (uint32_t process = 0; process < cast->count; process++) {
        int sent = 0, received = 0;
        for (unsigned i = 0; i < count; i++) {
            for (uint32_t other = 0; subset >> i & 1 && other < cast->count; other++) {
                if (traffic[i].cue.event == EVENT_SEND)
                    sent += traffic[i].counts[other][process];
                else
                    received += traffic[i].counts[process][other];
            }
        }
        keepers += received && !sent;
    }
    return keepers <= 1;
}

static void add_kind(Reading *reading, const Cast *cast, MessageKind kind, Traffic *traffic)
{
    const Corpus *corpus = reading->corpus;
    unsigned count = 0, best = 0;
    for (uint32_t id = 0; id < corpus->shapes->len && count < MOST_SHAPES; id++) {
        const Shape *shape = corpus_shape(corpus, id);
        const Cue *known = cues_find(reading->cues, shape);
        /* The line that asks for the lock may be all that there is of a broadcast. */
        if (shape->wording.direction ? shape->wording.message == kind
                                     : kind == MESSAGE_REQUEST && known && known->event == EVENT_REQUEST)
            count += count_traffic(cast, shape, kind, &traffic[count]);
    }
    int most = 0;
    for (unsigned subset = 1; subset < 1U << count; subset++) {
        int balance = balance_of(cast, traffic, count, subset);
        best = balance > most ? subset : best;
        most = MAX(most, balance);
    }
    if (kind == MESSAGE_TOKEN && !token_moves_on(cast, traffic, count, best))
        return;
    for (unsigned i = 0; i < count; i++)
        if (best >> i & 1)
            g_array_append_val(reading->cues, traffic[i].cue);
}

void add_messages(Reading *reading, const Cast *cast)
{
    if (cast->count < 2 || cast->count > MOST_PROCESSES || reading->file_in_name)
        return;
    g_autofree Traffic *traffic = g_new(Traffic, MOST_SHAPES);
    for (MessageKind kind = 0; kind < MESSAGE_KINDS; kind++)
        add_kind(reading, cast, kind, traffic);
}
