/* Chooses what names the holder, and which phrases are events. One measure decides: how many holds the lines then
 * close.
 */
#include "draft/service/choose.h"
#include "input/text.h"

enum {
    SELDOM = 10,
    RARELY = 50,
    LEAST_NOUNLESS = 4, /* holds */
};

#define LEAST_STALL (5 * MILLISECOND)
#define MOST_STALL (100 * MILLISECOND)

static bool is_contenders(const Phrase *phrase)
{
    return phrase->sentence.act >= ACT_REFUSAL && phrase->sentence.act <= ACT_TRY;
}

static void name_holders(Service *service, ColumnSet holder)
{
    ColumnSet rivals = 0;
    for (unsigned i = 0; i < service->column_count; i++)
        rivals |= service->columns[i].may_be_rival ? COLUMN(i) : 0;
    service->holder = holder;
    FOR_EACH_PHRASE(phrase, service)
    phrase->holder = holder & phrase->has & ~(phrase->sentence.act == ACT_REFUSAL && holder & ~rivals ? rivals : 0);
}

static unsigned count_explained_exits(const Service *service)
{
    g_auto(Holds) holds = holds_of(service);
    return holds.closed + MIN(holds.early_exits, holds.closed);
}

/* Whether the column is a token of the prefix that is new on every line, as a line's number is. */
static bool counts_lines(const Service *service, ColumnSet column)
{
    unsigned index = __builtin_ctzll(column);
    g_autofree bool *seen = g_new0(bool, service->values.count);
    for (uint32_t i = 0; i < service->lines->len; i++) {
        uint32_t value = service_line(service, i)->values[index];
        if (value == NONE)
            continue;
        if (seen[value])
            return false;
        seen[value] = true;
    }
    return service->columns[index].by_place;
}

/* The exits may have the holder under another key: "acquired by=ann", "released owner=ann". 0 if they have this one. */
static ColumnSet key_of_exits(const Service *service, ColumnSet column)
{
    ColumnSet exits = columns_of(service, ACT_EXIT);
    return exits & column ? 0
                          : first_column(exits & ~main_phrase(service)->has & columns_with_role(service, ROLE_HOLDER));
}

/* Adds each column that tells more holders apart, unless entries then lose their exits: a task may change threads. */
static void add_holder_columns(Service *service, ColumnSet columns)
{
    for (unsigned closed = count_explained_exits(service); columns; columns &= columns - 1) {
        ColumnSet column = first_column(columns), before = service->holder;
        bool may_vary_later = !service->whole && column & ~columns_with_role(service, ROLE_EITHER) &&
                              count_distinct(service, column) == 1;
        if (count_distinct(service, before | column) <= MAX(count_distinct(service, before), 1) && !may_vary_later)
            continue;
        name_holders(service, before | column | key_of_exits(service, column));
        unsigned now = count_explained_exits(service);
        if (now + closed / SELDOM < closed) {
            name_holders(service, before);
            service->author |= counts_lines(service, column) ? 0 : column & columns_with_role(service, ROLE_HOLDER);
        } else if (now < closed) {
            service->unsure_of_steps = "some exits do not name the holder that their entries do";
        }
    }
}

static void choose_holder(Service *service)
{
    ColumnSet own = main_phrase(service)->has, hosts = columns_with_role(service, ROLE_HOST) & own;
    ColumnSet sure = columns_with_role(service, ROLE_HOLDER) & own,
              unsure = columns_with_role(service, ROLE_EITHER) & own;
    ColumnSet of_waits = own;
    bool exits_name_locks = true;
    FOR_EACH_PHRASE(phrase, service)
    {
        of_waits &= is_contenders(phrase) ? phrase->has : own;
        exits_name_locks &= phrase->sentence.act != ACT_EXIT || phrase->lock;
    }
    add_holder_columns(service, hosts);
    if (count_distinct(service, service->holder) <= 1)
        add_holder_columns(service, COLUMN(COLUMN_FILE));
    add_holder_columns(service, sure & of_waits);
    /* A token that is made for one hold would part it from the wait before it. */
    if (count_distinct(service, service->holder) > 1 && exits_name_locks)
        service->author |= sure & ~of_waits;
    else
        add_holder_columns(service, sure & ~of_waits);
    add_holder_columns(service, unsure);
}

static void drop_second_entries(Service *service)
{
    g_auto(Holds) holds = holds_of(service);
    const Phrase *kept = NULL;
    FOR_EACH_PHRASE(phrase, service)
    {
        if (phrase->sentence.act != ACT_ENTER || !is_used(phrase))
            continue;
        phrase->ignored = 10 * holds_tally(&holds, phrase)->repeated >= 9 * phrase->lines && phrase->lines > 1;
        kept = phrase->ignored ? kept : phrase;
    }
    FOR_EACH_PHRASE(phrase, service)
    phrase->ignored &= kept || phrase->sentence.act != ACT_ENTER;
}

/* Whether some line of the phrase has a name that another phrase's entries give their lock. */
static bool names_a_known_lock(const Service *service, const Phrase *phrase)
{
    g_autofree bool *is_lock = g_new0(bool, service->values.count);
    const LockLine *first = service_line(service, 0), *end = first + service->lines->len;
    for (const LockLine *line = first; line < end; line++) {
        ColumnSet names = line->phrase != phrase && line->phrase->sentence.act == ACT_ENTER ? line->phrase->lock : 0;
        for (; names; names &= names - 1)
            if (line->values[__builtin_ctzll(names)] != NONE)
                is_lock[line->values[__builtin_ctzll(names)]] = true;
    }
    for (const LockLine *line = first; line < end; line++)
        if (line->phrase == phrase && line->values[BLANK_NAME] != NONE && is_lock[line->values[BLANK_NAME]])
            return true;
    return false;
}

/* Where other entries have exits, a phrase that has none may tell of another's hold, as "the lock is taken" does. */
static void doubt_endless_entries(Service *service)
{
    g_auto(Holds) holds = holds_of(service);
    FOR_EACH_PHRASE(phrase, service)
    {
        Sentence *sentence = &phrase->sentence;
        const PhraseTally *tally = holds_tally(&holds, phrase);
        if (sentence->act != ACT_ENTER || !is_used(phrase) || 2 * tally->paired >= holds.closed ||
            SELDOM * tally->paired >= phrase->lines)
            continue;
        if (sentence->gives_way || (sentence->tells_state && tally->while_taken == phrase->lines)) {
            sentence->act = ACT_REFUSAL;
        } else if (!tally->paired &&
                   (phrase->has & COLUMN(BLANK_NAME) ? names_a_known_lock(service, phrase) : sentence->tells_state)) {
            sentence->act = ACT_NOTE;
            sentence->says_holding = true;
        }
    }
}

/* An exit could end the wrong hold if it does not name the holder while other exits do, if it does not say which of
 * several locks it means, or if most holds have none. */
static bool exits_may_mislead(const Service *service, const Phrase *entry, const Holds *holds)
{
    ColumnSet who = (service->holder | service->author) & entry->has & columns_of(service, ACT_EXIT);
    FOR_EACH_PHRASE(phrase, service)
    if (phrase->sentence.act == ACT_EXIT && is_used(phrase) && who & ~phrase->has)
        return true;
    return holds->has_unclear_exit || (holds->closed && SELDOM * holds->closed < holds->entries);
}

/* Whether the log leaves out how such requests end. "Queued a task for lock a" is about the task. */
static bool has_no_answers(const Phrase *phrase, const PhraseTally *tally, const Phrase *entry)
{
    if (phrase->sentence.act == ACT_WAIT)
        return !tally->paired && phrase->has & ~entry->has & COLUMN(BLANK_KIND);
    return !tally->paired || tally->paired + 1 + phrase->lines / RARELY < phrase->lines;
}

/* "Locked billing" and "holding lock billing", from one who has not entered, may be entries in other words. */
static bool may_be_unread_entry(const Service *service, const Phrase *phrase, const PhraseTally *tally)
{
    return phrase->sentence.says_holding && 2 * tally->paired < phrase->lines &&
           (phrase->has & COLUMN(BLANK_NAME) ? names_a_known_lock(service, phrase) : !phrase->sentence.nounless);
}

/* A line is an event only if it behaves as one: a watchdog's renewal, say, does not name the holder. */
static void settle_phrase(Service *service, Phrase *phrase, const PhraseTally *tally, const Phrase *main)
{
    bool has_entries = main->sentence.act == ACT_ENTER;
    bool names_holder = phrase->holder == main->holder;
    bool lacks_lock = !phrase->lock && main->lock && !phrase->sentence.leads;
    switch (phrase->sentence.act) {
    case ACT_ENTER:
        phrase->unread = lacks_lock || (!names_holder && !tally->paired);
        if (phrase->sentence.loose || count_distinct(service, columns_with_role(service, ROLE_EXCLUSIVE)) > 1)
            service->doubt = UNSURE_OF_MODE;
        break;
    case ACT_EXIT:
        phrase->only_if_held = lacks_lock || 2 * tally->paired < phrase->lines;
        phrase->ignored = has_entries && !tally->paired;
        break;
    case ACT_RENEW:
    case ACT_LOSE:
        phrase->only_if_held = true;
        phrase->ignored = !tally->paired && (phrase->sentence.act == ACT_RENEW || !names_holder);
        break;
    case ACT_DISOWNED:
        /* A `finally` block also releases after a refusal, and that worker held nothing. */
        phrase->only_if_held =
            (lacks_lock || tally->after_refusal) && tally->paired + tally->after_refusal == phrase->lines;
        phrase->after_exit = has_entries && !tally->paired && names_holder && !phrase->only_if_held;
        if (tally->after_refusal && !phrase->only_if_held) {
            service->doubt = UNSURE_OF_BOUNDS;
            service->unsure_of_steps = "some who were refused also try to release the lock";
        }
        break;
    case ACT_TRY:
    case ACT_WAIT:
        phrase->ignored = has_entries && (!names_holder || lacks_lock || has_no_answers(phrase, tally, main));
        break;
    case ACT_NOTE:
        phrase->unread = has_entries && may_be_unread_entry(service, phrase, tally);
        break;
    default:
        break;
    }
}

/* A client may renew without a line. So a lease is read only if no hold outlasts it, or if the renewals are logged. */
static void choose_lease(Service *service, const Phrase *entry)
{
    service->lease = first_column(columns_with_role(service, ROLE_LEASE) & entry->has);
    bool readable = true, renewed = false;
    for (uint32_t i = 0; i < service->lines->len; i++) {
        const LockLine *line = service_line(service, i);
        Act act = line->phrase->sentence.act;
        int64_t lease;
        renewed |= act == ACT_RENEW && is_used(line->phrase);
        readable &= (line->phrase != entry && act != ACT_RENEW) ||
                    (is_used(line->phrase) && line->time != NO_VALUE &&
                     line_duration(service, line, service->lease, &lease) && lease > 0);
    }
    g_auto(Holds) holds = holds_of(service);
    if (!readable || (!renewed && (holds.outlasted || !service->whole)))
        service->lease = 0;
}

/* "Released" is logged after the release, so the next holder's line may come first. That explains only an overlap that
 * is short, also beside the holds. */
static void choose_stall(Service *service, const Holds *holds)
{
    FOR_EACH_PHRASE(phrase, service)
    if (((phrase->sentence.act == ACT_EXIT && phrase->sentence.past) || phrase->held) && is_used(phrase))
        service->stall = CLAMP(holds->usual_length / 4, LEAST_STALL, MOST_STALL);
    /* A length such as "held 5s" is rounded. */
    int64_t step = 0;
    for (uint32_t i = 0; i < service->lines->len; i++) {
        const LockLine *line = service_line(service, i);
        int64_t length;
        if (!line_duration(service, line, line->phrase->held, &length))
            continue;
        for (step = step ? step : SECOND; step > MILLISECOND && length % step;)
            step /= 10;
    }
    service->stall += step;
}

/* Threads of one pid share a clock. */
static void choose_pid(Service *service, const Phrase *main)
{
    for (unsigned i = service->column_count; i-- > FIXED_COLUMNS;)
        if (service->columns[i].is_pid && main->has & COLUMN(i) &&
            (service->holder & COLUMN(i) || count_distinct(service, COLUMN(i)) == 1))
            service->pid = COLUMN(i);
}

/* "Account 17 locked" is no entry. Such lines count only where nothing else tells of a lock, and they pair up well. */
static void drop_nounless(Service *service)
{
    FOR_EACH_PHRASE(phrase, service)
    if (phrase->sentence.nounless && phrase->sentence.act != ACT_EXIT && phrase->sentence.act != ACT_DISOWNED)
        phrase->sentence.act = ACT_NOTE;
}

static bool tells_a_story(const Service *service, const Holds *holds)
{
    const Phrase *main = main_phrase(service);
    if (main && main->sentence.nounless)
        return holds->closed >= LEAST_NOUNLESS && 10 * holds->closed >= 9 * holds->entries;
    return holds->entries || columns_of(service, ACT_WAIT) || columns_of(service, ACT_REFUSAL) ||
           columns_of(service, ACT_DISOWNED);
}

/* With no line for entering, one that says how long the lock was held tells of a whole hold. */
static void find_whole_holds(Service *service)
{
    FOR_EACH_PHRASE(phrase, service)
    if (phrase->sentence.act == ACT_ENTER && !phrase->sentence.nounless)
        return;
    FOR_EACH_PHRASE(phrase, service)
    {
        const LockLine *line = service_line(service, phrase->example);
        ColumnSet held = first_column(phrase->has & columns_with_role(service, ROLE_HELD));
        ColumnSet waited = first_column(phrase->has & columns_with_role(service, ROLE_WAITED));
        int64_t length;
        if ((phrase->sentence.act != ACT_EXIT && phrase->sentence.act != ACT_NOTE) || line->time == NO_VALUE ||
            !line_duration(service, line, held, &length))
            continue;
        /* "Lock held for 30s" may be a warning that comes again and again. */
        if (phrase->sentence.act == ACT_NOTE && !line_duration(service, line, waited, &length))
            continue;
        phrase->sentence.act = ACT_ENTER;
        phrase->held = held;
        phrase->waited = line_duration(service, line, waited, &length) ? waited : 0;
    }
}

bool service_choose(Service *service)
{
    find_whole_holds(service);
    bool has_noun = false;
    FOR_EACH_PHRASE(phrase, service)
    has_noun |= phrase->sentence.act == ACT_ENTER && !phrase->sentence.nounless;
    if (has_noun)
        drop_nounless(service);
    if (!main_phrase(service))
        return false;
    choose_names(service);
    choose_holder(service);
    const Phrase *first = main_phrase(service);
    drop_second_entries(service);
    doubt_endless_entries(service);
    if (main_phrase(service) != first)
        choose_holder(service);
    const Phrase *main = main_phrase(service);
    choose_pid(service, main);
    if (main->sentence.act == ACT_ENTER)
        settle_locks(service);
    g_auto(Holds) before = holds_of(service);
    FOR_EACH_PHRASE(phrase, service)
    if (!phrase->ignored)
        settle_phrase(service, phrase, holds_tally(&before, phrase), main);
    choose_lease(service, main);
    g_auto(Holds) holds = holds_of(service);
    choose_stall(service, &holds);
    if (main->sentence.act == ACT_ENTER && exits_may_mislead(service, main, &holds))
        service->doubt = UNSURE_OF_BOUNDS;
    if (main->sentence.nounless && !service->doubt)
        service->doubt = UNSURE_OF_WORDS;
    return tells_a_story(service, &holds);
}
