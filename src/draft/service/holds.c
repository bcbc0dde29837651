#include "draft/service/holds.h"

#include "draft/service/words.h"
#include "ingest/usual_words.h"
#include "input/text.h"

enum {
    MOST_OPEN = 256 /* the oldest is forgotten */
};

/* A hold, or a request. */
typedef struct Span {
    uint64_t holder, lock;
    const LockLine *first;
    int64_t start, end, length;
    const LockLine *last;
} Span;

typedef struct Pairing {
    const Service *service;
    Holds holds;
    bool has_closed;                         /* in this stretch */
    unsigned strays;                         /* exits with no entry, until then */
    GArray *held, *asked, *refused, *closed; /* Span */
} Pairing;

uint64_t line_key(const LockLine *line, ColumnSet columns)
{
    uint64_t key = 0;
    for (; columns; columns &= columns - 1)
        key = (key + line->values[__builtin_ctzll(columns)] + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return key;
}

Text line_value(const Service *service, const LockLine *line, ColumnSet columns)
{
    columns &= line->phrase->has;
    uint32_t value = columns ? line->values[__builtin_ctzll(columns)] : NONE;
    return value == NONE ? text_of("") : service->values.texts[value];
}

bool line_duration(const Service *service, const LockLine *line, ColumnSet column, int64_t *duration)
{
    Text value = line_value(service, line, column);
    const char *unit = value.length ? service->columns[__builtin_ctzll(column)].unit : NULL;
    if (!value.length || (!unit && g_ascii_isdigit(value.data[value.length - 1])))
        return false;
    g_autofree char *text = g_strconcat(value.data, unit, NULL);
    return duration_parse(text_of(text), duration);
}

/* Whether the line's `ok` key, or the like, says that the step failed. */
static bool line_failed(const Service *service, const LockLine *line)
{
    return word_says_failure(line_value(service, line, columns_with_role(service, ROLE_OK)));
}

PhraseTally *holds_tally(const Holds *holds, const Phrase *phrase)
{
    return g_hash_table_lookup(holds->tallies, phrase);
}

static Span *span_at(const GArray *spans, unsigned index)
{
    return &g_array_index(spans, Span, index);
}

/* The holder's latest span of that lock; a line that names no lock goes with any. NONE if there is none. */
static uint32_t find_own(const GArray *spans, const Span *own)
{
    for (unsigned i = spans->len; i--;) {
        const Span *span = span_at(spans, i);
        if (span->holder == own->holder && (span->lock == own->lock || !span->lock || !own->lock))
            return i;
    }
    return NONE;
}

static void open_span(GArray *spans, const Span *span)
{
    if (spans->len == MOST_OPEN)
        g_array_remove_index(spans, 0);
    g_array_append_vals(spans, span, 1);
}

static void answer(Pairing *pairing, const Span *own)
{
    for (uint32_t at; (at = find_own(pairing->asked, own)) != NONE;) {
        holds_tally(&pairing->holds, span_at(pairing->asked, at)->first->phrase)->paired++;
        g_array_remove_index(pairing->asked, at);
    }
}

/* Whether the lock is held, by an entry of any phrase but `except`, which may be NULL. */
static bool is_taken(const Pairing *pairing, const Span *own, const Phrase *except)
{
    for (unsigned i = 0; i < pairing->held->len; i++) {
        const Span *hold = span_at(pairing->held, i);
        if (hold->first->phrase != except && (!own->lock || hold->lock == own->lock))
            return true;
    }
    return false;
}

static void refuse(Pairing *pairing, const Span *own)
{
    if (find_own(pairing->refused, own) == NONE)
        open_span(pairing->refused, own);
    pairing->holds.refusals++;
    pairing->holds.refused_while_free += !is_taken(pairing, own, NULL);
    answer(pairing, own);
}

static void enter(Pairing *pairing, const Span *own)
{
    uint32_t at = find_own(pairing->held, own);
    const Span *open = at == NONE ? NULL : span_at(pairing->held, at);
    /* Of two lines for one entry, the later is surely inside the hold. But one that names the lock says more. */
    if (open && open->first->phrase != own->first->phrase)
        holds_tally(&pairing->holds, (open->lock && !own->lock ? own : open)->first->phrase)->repeated++;
    if (own->first->phrase->sentence.tells_state)
        holds_tally(&pairing->holds, own->first->phrase)->while_taken += is_taken(pairing, own, own->first->phrase);
    uint32_t refusal = find_own(pairing->refused, own);
    if (refusal != NONE)
        g_array_remove_index(pairing->refused, refusal);
    answer(pairing, own);
    open_span(pairing->held, own);
    pairing->holds.entries++;
}

static void close_hold(Pairing *pairing, uint32_t at, const LockLine *line, int64_t end)
{
    Span hold = *span_at(pairing->held, at);
    g_array_remove_index(pairing->held, at);
    pairing->holds.early_exits += pairing->has_closed ? 0 : pairing->strays;
    pairing->has_closed = true;
    hold.last = line;
    hold.end = end;
    hold.length = end > hold.start ? (int64_t)MIN((uint64_t)end - (uint64_t)hold.start, INT64_MAX) : 0;
    g_array_append_val(pairing->closed, hold);
    holds_tally(&pairing->holds, hold.first->phrase)->paired++;
    int64_t lease;
    pairing->holds.outlasted +=
        line_duration(pairing->service, hold.first, pairing->service->lease, &lease) && hold.length > lease;
}

static bool enters_next(const Service *service, const LockLine *line, uint64_t holder)
{
    return line++ < service_line(service, service->lines->len - 1) && line->phrase->sentence.act == ACT_ENTER &&
           line_key(line, line->phrase->holder) == holder;
}

static void take_line(Pairing *pairing, const LockLine *line, int64_t time)
{
    const Phrase *phrase = line->phrase;
    Span own = {line_key(line, phrase->holder), line_key(line, phrase->lock), line, time};
    Act act = phrase->sentence.act;
    if (act == ACT_REFUSAL || (act == ACT_ENTER && line_failed(pairing->service, line))) {
        refuse(pairing, &own);
    } else if (act == ACT_ENTER) {
        int64_t length;
        bool is_whole = line_duration(pairing->service, line, phrase->held, &length) &&
                        !__builtin_sub_overflow(time, length, &own.start);
        enter(pairing, &own);
        if (is_whole)
            close_hold(pairing, pairing->held->len - 1, line, time);
    } else if (act == ACT_WAIT || act == ACT_TRY) {
        open_span(pairing->asked, &own);
    } else if (act == ACT_NOTE) {
        own.lock = 0;
        holds_tally(&pairing->holds, phrase)->paired +=
            find_own(pairing->held, &own) != NONE || enters_next(pairing->service, line, own.holder);
    } else {
        uint32_t at = find_own(pairing->held, &own);
        holds_tally(&pairing->holds, phrase)->paired += at != NONE;
        holds_tally(&pairing->holds, phrase)->after_refusal += at == NONE && find_own(pairing->refused, &own) != NONE;
        pairing->strays += at == NONE && act == ACT_EXIT;
        for (unsigned i = 0; act == ACT_EXIT && !own.lock && at != NONE && i < at; i++)
            pairing->holds.has_unclear_exit |= span_at(pairing->held, i)->holder == own.holder &&
                                               span_at(pairing->held, i)->lock != span_at(pairing->held, at)->lock;
        if (at != NONE && act != ACT_RENEW)
            close_hold(pairing, at, line, time);
    }
}

static int by_lock_and_start(const void *a, const void *b)
{
    const Span *first = a, *second = b;
    return first->lock != second->lock ? COMPARE(first->lock, second->lock) : COMPARE(first->start, second->start);
}

static int by_length(const void *a, const void *b)
{
    const Span *first = a, *second = b;
    return COMPARE(first->length, second->length);
}

static int64_t usual_length(GArray *closed)
{
    g_array_sort(closed, by_length);
    return closed->len ? span_at(closed, closed->len / 2)->length : 0;
}

Text sentence_of(const LockLine *line)
{
    Text message = sentence_text(line->text);
    size_t end = message.data + message.length - line->text.data;
    return text_after((Text){line->text.data, end}, MIN(line->start, end));
}

static bool sentence_has(const LockLine *line, Text wanted)
{
    Text rest = sentence_of(line);
    for (Text word; (word = token_next_bare(&rest)).length;)
        if (text_equals(word, wanted))
            return true;
    return false;
}

static bool is_in_a_column(const Service *service, const LockLine *line, Text word)
{
    for (unsigned i = 0; i < service->column_count; i++)
        if (i != BLANK_DETAIL && line->values[i] != NONE && text_equals(service->values.texts[line->values[i]], word))
            return true;
    return false;
}

/* Whether the entry and the exit of `hold` share a word that no column reads, where the entry of `other` has another.
 * In "lock for hotel 7 on floor 2", the name that was read is "hotel 7", and such a word is the 2. */
static bool has_own_word(const Service *service, const Span *hold, const Span *other)
{
    Text rest = sentence_of(hold->first), others = sentence_of(other->first);
    for (Text word; hold->first != hold->last && (word = token_next_bare(&rest)).length;)
        if (!text_equals(word, token_next_bare(&others)) && !sense_of(word) && !sense_before_noun(word) &&
            !sense_of_purpose(word) && !is_in_a_column(service, hold->first, word) && sentence_has(hold->last, word))
            return true;
    return false;
}

static void count_overlaps(const Service *service, GArray *closed, Holds *holds)
{
    g_array_sort(closed, by_lock_and_start);
    const Span *latest = NULL; /* the hold of this lock that ends last */
    for (unsigned i = 0; i < closed->len; i++) {
        const Span *hold = span_at(closed, i);
        bool same_lock = latest && latest->lock == hold->lock;
        if (same_lock && hold->start < latest->end &&
            !(hold->first->phrase->sentence.shared && latest->first->phrase->sentence.shared)) {
            holds->overlaps++;
            holds->unlike += has_own_word(service, hold, latest);
        }
        latest = same_lock && latest->end > hold->end ? latest : hold;
    }
}

/* A hold that begins at a random time finds the lock taken as often as the others keep it busy. The holds are sorted
 * by lock and start. */
static unsigned count_chance_overlaps(const GArray *closed)
{
    double overlaps = 0;
    for (unsigned first = 0, next; first < closed->len; first = next) {
        const Span *earliest = span_at(closed, first);
        double busy = 0, span = 1;
        for (next = first; next < closed->len && span_at(closed, next)->lock == earliest->lock; next++) {
            busy += (double)span_at(closed, next)->length;
            span = MAX(span, (double)span_at(closed, next)->end - (double)earliest->start);
        }
        overlaps += (next - first - 1) * MIN(busy / span, 1);
    }
    return (unsigned)overlaps;
}

Holds holds_of(const Service *service)
{
    g_autoptr(GArray) held = g_array_new(false, false, sizeof(Span));
    g_autoptr(GArray) asked = g_array_new(false, false, sizeof(Span));
    g_autoptr(GArray) refused = g_array_new(false, false, sizeof(Span));
    g_autoptr(GArray) closed = g_array_new(false, false, sizeof(Span));
    Pairing pairing = {service,
                       {.tallies = g_hash_table_new_full(NULL, NULL, NULL, g_free)},
                       .held = held,
                       .asked = asked,
                       .refused = refused,
                       .closed = closed};
    for (unsigned i = 0; i < service->phrases->len; i++)
        g_hash_table_insert(pairing.holds.tallies, service_phrase(service, i), g_new0(PhraseTally, 1));
    int64_t time = 0;
    for (uint32_t i = 0; i < service->lines->len; i++) {
        const LockLine *line = service_line(service, i);
        if (i && line->stretch != line[-1].stretch) {
            g_array_set_size(held, 0);
            g_array_set_size(asked, 0);
            g_array_set_size(refused, 0);
            pairing.has_closed = false;
            pairing.strays = 0;
        }
        time = line->time == NO_VALUE ? time + 1 : line->time;
        if (!line->phrase->ignored && !line->phrase->unread)
            take_line(&pairing, line, time);
    }
    pairing.holds.closed = closed->len;
    pairing.holds.usual_length = usual_length(closed);
    count_overlaps(service, closed, &pairing.holds);
    pairing.holds.by_chance = count_chance_overlaps(closed);
    return pairing.holds;
}

void holds_clear(Holds *holds)
{
    g_clear_pointer(&holds->tallies, g_hash_table_unref);
}
