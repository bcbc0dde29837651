/* Chooses what names the lock and the holder. One measure decides: how many holds the lines then close. Overlaps are
 * counted only where no line says which lock it means, and there a choice that could hide one is marked as unsure. */
#include "draft/service/holds.h"
#include "input/text.h"

enum {
    LEAST_OVERLAPS = 3, /* to show that no one lock guards the holds */
    OFTEN = 5,          /* one hold in so many */
    NEARLY_CHANCE = 3,  /* one in so many of the overlaps that chance would give */
    SELDOM = 10,
    RARELY = 50,
    LEAST_NOUNLESS = 4, /* holds */
};

#define LEAST_STALL (5 * MILLISECOND)
#define MOST_STALL (100 * MILLISECOND)

#define SENTENCE_NAME (COLUMN(BLANK_KIND) | COLUMN(BLANK_LABEL) | COLUMN(BLANK_NAME))

#define FOR_EACH_PHRASE(phrase, service)                               \
    for (Phrase **at_ = (Phrase **)(service)->phrases->pdata, *phrase; \
         at_ < (Phrase **)(service)->phrases->pdata + (service)->phrases->len && (phrase = *at_); at_++)

static bool is_used(const Phrase *phrase)
{
    return !phrase->ignored && !phrase->unread && phrase->sentence.act != ACT_NOTE;
}

static bool is_contenders(const Phrase *phrase)
{
    return phrase->sentence.act >= ACT_REFUSAL && phrase->sentence.act <= ACT_TRY;
}

/* The columns that some phrase of this act has. */
static ColumnSet columns_of(const Service *service, Act act)
{
    ColumnSet columns = 0;
    FOR_EACH_PHRASE(phrase, service)
    columns |= phrase->sentence.act == act && is_used(phrase) ? phrase->has : 0;
    return columns;
}

/* The commonest phrase of the act that is nearest to an entry; NULL if none is used. */
static const Phrase *main_phrase(const Service *service)
{
    const Phrase *best = NULL;
    FOR_EACH_PHRASE(phrase, service)
    if (is_used(phrase) && (!best || phrase->sentence.act > best->sentence.act ||
                            (phrase->sentence.act == best->sentence.act && phrase->lines > best->lines)))
        best = phrase;
    return best;
}

/* How many different values the columns have on the lines of the main phrase's act. */
static unsigned count_distinct(const Service *service, ColumnSet columns)
{
    Names seen = {0};
    Act act = main_phrase(service)->sentence.act;
    for (uint32_t i = 0; i < service->lines->len; i++) {
        const LockLine *line = service_line(service, i);
        uint64_t key = line_key(line, columns);
        if (line->phrase->sentence.act == act && line->phrase->has & columns)
            names_intern(&seen, (Text){(const char *)&key, sizeof key});
    }
    unsigned count = seen.count;
    names_clear(&seen);
    return count;
}

static unsigned count_closed(const Service *service)
{
    g_auto(Holds) holds = holds_of(service);
    return holds.closed;
}

/* Each phrase takes the parts of its sentence that are `wanted`; with no name there, the first such key. */
static void name_locks(Service *service, ColumnSet wanted)
{
    FOR_EACH_PHRASE(phrase, service)
    {
        ColumnSet own = phrase->has & wanted;
        ColumnSet key = first_column(own & columns_with_role(service, ROLE_LOCK));
        key = key ? key : first_column(own & ~SENTENCE_NAME);
        phrase->lock = own & COLUMN(BLANK_NAME) ? own & SENTENCE_NAME : (own & COLUMN(BLANK_KIND)) | key;
    }
}

static void unname_exits(Service *service)
{
    FOR_EACH_PHRASE(phrase, service)
    phrase->lock = phrase->sentence.act == ACT_EXIT ? 0 : phrase->lock;
}

/* An exit may name its lock in fewer words than the entry. A name in the sentence that never changes, beside a key
 * that does, is only a kind of lock. */
static void choose_names(Service *service)
{
    ColumnSet keys = columns_with_role(service, ROLE_LOCK) | columns_with_role(service, ROLE_LOCK_ID);
    bool key_says_more = count_distinct(service, SENTENCE_NAME) <= 1 &&
                         count_distinct(service, columns_with_role(service, ROLE_LOCK)) > 1;
    ColumnSet name = key_says_more ? 0 : COLUMN(BLANK_NAME);
    const ColumnSet choices[] = {(SENTENCE_NAME & ~COLUMN(BLANK_NAME)) | name | keys, COLUMN(BLANK_LABEL) | name | keys,
                                 name | keys, keys};
    ColumnSet best = choices[0];
    unsigned most = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        name_locks(service, choices[i]);
        unsigned closed = count_closed(service);
        /* Without its name a hold pairs with any exit, so that must gain a lot. */
        if (closed > most + most / 2) {
            best = choices[i];
            most = closed;
        }
    }
    /* The exits may call the lock something else, such as a token or a path. The entries then keep their names. */
    bool exits_differ =
        best == keys && best != choices[0] && !(columns_of(service, ACT_ENTER) & columns_of(service, ACT_EXIT) & keys);
    name_locks(service, exits_differ ? choices[0] : best);
    if (exits_differ)
        unname_exits(service);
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

static bool overlap_often(const Holds *holds)
{
    return holds->overlaps >= LEAST_OVERLAPS && OFTEN * holds->overlaps > holds->closed;
}

/* A lock that works nearly always keeps holds apart far better than chance does. */
static bool overlap_as_if_unguarded(const Holds *holds)
{
    return overlap_often(holds) || (holds->overlaps && NEARLY_CHANCE * holds->overlaps > holds->by_chance);
}

/* Whether chance would give many more overlaps than there are. */
static bool are_kept_apart(const Holds *holds)
{
    return NEARLY_CHANCE * (holds->overlaps + 1) <= holds->by_chance && !overlap_often(holds);
}

/* Adds a column to each lock's name; a phrase without it takes all its `subjects`. */
static void name_locks_by_subject(Service *service, ColumnSet column, ColumnSet subjects)
{
    FOR_EACH_PHRASE(phrase, service)
    {
        ColumnSet own = phrase->has & (phrase->has & column || !column ? column : subjects);
        phrase->lock = (phrase->lock & ~subjects) | own;
    }
}

static Holds holds_by_subject(Service *service, ColumnSet column, ColumnSet subjects)
{
    name_locks_by_subject(service, column, subjects);
    return holds_of(service);
}

/* The keys that may name the lock: those that vary, and are not just another name for the holder. */
static ColumnSet subjects_of(const Service *service)
{
    ColumnSet subjects = 0, all = columns_with_role(service, ROLE_SUBJECT) & columns_of(service, ACT_ENTER);
    unsigned holders = count_distinct(service, service->holder), entries = main_phrase(service)->lines;
    for (; all; all &= all - 1) {
        ColumnSet column = first_column(all);
        unsigned values = count_distinct(service, column);
        bool names_holder =
            values == holders && 2 * values < entries && count_distinct(service, column | service->holder) == holders;
        subjects |= values > 1 && !names_holder ? column : 0;
    }
    ColumnSet of_exits = subjects & columns_of(service, ACT_EXIT);
    return of_exits ? of_exits : subjects;
}

/* Whether a key starts with the word, as orderId does with "order". */
static bool names_a_key(const Service *service, uint32_t word, ColumnSet keys)
{
    for (; keys && word != NONE; keys &= keys - 1) {
        Text text = service->values.texts[word];
        if (!g_ascii_strncasecmp(service->columns[__builtin_ctzll(keys)].name, text.data, text.length))
            return true;
    }
    return false;
}

/* "Billing lock acquired orderId=17" may tell of one lock for all orders. */
static bool is_called_otherwise(const Service *service, ColumnSet subjects)
{
    uint32_t kind = service_line(service, main_phrase(service)->example)->values[BLANK_KIND];
    return kind != NONE && !names_a_key(service, kind, subjects);
}

/* No line names its lock, but there may be one for each order. Holds that overlap often are not under one lock. Of the
 * other choices the widest is taken, since it hides no overlap. Only one that all keys share can fail the run. */
static void choose_subject(Service *service, ColumnSet subjects)
{
    unsigned closed = count_closed(service);
    for (ColumnSet left = subjects; left; left &= left - 1) {
        g_auto(Holds) holds = holds_by_subject(service, first_column(left), first_column(left));
        name_locks_by_subject(service, 0, first_column(left));
        subjects &= 2 * holds.closed < closed ? ~first_column(left) : subjects;
    }
    g_auto(Holds) finest = holds_by_subject(service, subjects, subjects);
    ColumnSet best = subjects;
    unsigned most = finest.overlaps;
    for (ColumnSet column = 0, left = subjects; !finest.overlaps; column = first_column(left), left &= left - 1) {
        g_auto(Holds) holds = holds_by_subject(service, column, subjects);
        if (!overlap_often(&holds) && (holds.overlaps > most || (best == subjects && holds.overlaps == most))) {
            best = column;
            most = holds.overlaps;
        }
        if (!left)
            break;
    }
    name_locks_by_subject(service, best, subjects);
    service->lock_is_guessed = best;
    for (ColumnSet left = best; left; left &= left - 1)
        service->lock_may_be_a_run |= service->columns[__builtin_ctzll(left)].may_name_a_run;
    service->lock_may_be_a_run |= best && (finest.refusals || is_called_otherwise(service, best));
    if (best != subjects && (most || !service->whole))
        service->doubt = UNSURE_OF_LOCK;
}

/* The last part of the lock's name, on the phrase's first line. */
static Text example_name(const Service *service, const Phrase *phrase)
{
    return line_value(service, service_line(service, phrase->example), COLUMN(63 - __builtin_clzll(phrase->lock)));
}

/* Whether the name is new at every entry, and so may be that of the hold, as in "acquired lock 8f3a on /data". */
static bool name_may_be_a_token(const Service *service, const Phrase *entry)
{
    return name_is_opaque(example_name(service, entry)) &&
           !(entry->lock & (COLUMN(BLANK_LABEL) | columns_with_role(service, ROLE_LOCK))) &&
           count_distinct(service, entry->lock) >= entry->lines;
}

/* The holds if only these columns named the lock. */
static Holds holds_named_by(Service *service, ColumnSet columns)
{
    g_autofree ColumnSet *kept = g_new(ColumnSet, service->phrases->len);
    for (unsigned i = 0; i < service->phrases->len; i++) {
        kept[i] = service_phrase(service, i)->lock;
        service_phrase(service, i)->lock = service_phrase(service, i)->has & columns;
    }
    Holds holds = holds_of(service);
    for (unsigned i = 0; i < service->phrases->len; i++)
        service_phrase(service, i)->lock = kept[i];
    return holds;
}

/* Whether the name may only tell one hold from the next, and hide an overlap under another name on the line: "billing
 * lock for request 7", "global lock for job 7", "lease 7 on billing", "lock billing epoch 7". */
static bool name_may_be_the_holds(Service *service, const Phrase *entry)
{
    Text label = line_value(service, service_line(service, entry->example), entry->lock & COLUMN(BLANK_LABEL));
    ColumnSet keys = columns_with_role(service, ROLE_LOCK);
    ColumnSet hold_ids = entry->lock & columns_with_role(service, ROLE_LOCK_ID);
    if (!(entry->lock & COLUMN(BLANK_NAME) || hold_ids) || name_is_of_a_thing(label) ||
        !(entry->sentence.of_one_lock || label.length || name_is_an_id(example_name(service, entry))))
        return false;
    ColumnSet others = COLUMN(BLANK_KIND) | COLUMN(BLANK_DETAIL) | keys;
    others |= text_contains(label, " ") ? COLUMN(BLANK_LABEL) : 0;
    others |= hold_ids ? columns_with_role(service, ROLE_SUBJECT) : 0;
    if (!(entry->has & others) && !entry->sentence.of_one_lock)
        return false;
    g_auto(Holds) holds = holds_named_by(service, entry->has & others);
    return holds.overlaps || !service->whole;
}

/* As in "acquired lock for order orderId=17". */
static bool name_is_a_keys(const Service *service, const Phrase *entry, ColumnSet subjects)
{
    return count_distinct(service, entry->lock) <= 1 &&
           names_a_key(service, service_line(service, entry->example)->values[BLANK_NAME], subjects);
}

/* Whether the entries differ in something that no column reads, and that could be a name. */
static bool entries_say_more(const Service *service, const Phrase *entry)
{
    const LockLine *first = service_line(service, entry->example);
    for (const LockLine *line = first; line <= service_line(service, service->lines->len - 1); line++)
        if (line->phrase == entry &&
            !text_equals(text_after(line->text, line->start), text_after(first->text, first->start)))
            return !(entry->has & COLUMN(BLANK_ACTOR));
    return false;
}

/* The holds if each value of these columns had locks of its own. */
static Holds holds_apart(Service *service, ColumnSet columns)
{
    ColumnSet added = columns & ~main_phrase(service)->lock;
    FOR_EACH_PHRASE(phrase, service)
    phrase->lock |= phrase->lock || phrase->sentence.act == ACT_ENTER ? added : 0;
    Holds holds = holds_of(service);
    FOR_EACH_PHRASE(phrase, service)
    phrase->lock &= ~added;
    return holds;
}

/* If hosts did not share the lock, at least half of the overlaps that chance gives would be left. The count must be
 * two standard deviations under that. */
static bool hosts_avoid_each_other(const Holds *holds)
{
    double expected = holds->by_chance / 2.0, missing = expected - holds->overlaps;
    return missing > 0 && missing * missing > 4 * expected && !overlap_often(holds);
}

/* A mutex often is one host's own. So may be any lock that is not said to be shared by hosts, if each host has several
 * holders for it to keep apart. But a lock is shared if it is often refused while no one on that host has it. */
static bool may_be_a_lock_a_host(Service *service, const Phrase *entry, const Holds *holds)
{
    ColumnSet hosts = service->holder & (columns_with_role(service, ROLE_HOST) | COLUMN(COLUMN_FILE) | service->pid);
    bool of_all_hosts = entry->sentence.of_all_hosts || entry->has & columns_with_role(service, ROLE_LEASE);
    bool may_be =
        entry->sentence.of_a_host ||
        (!of_all_hosts && count_distinct(service, service->holder | service->author) > count_distinct(service, hosts));
    if (!may_be || !holds->overlaps || hosts_avoid_each_other(holds))
        return false;
    g_auto(Holds) apart = holds_apart(service, hosts);
    return !apart.overlaps && OFTEN * apart.refused_while_free <= apart.refusals;
}

/* The name that was read may be only a part of the lock's, if the rest would part the holds that overlap. */
static bool name_may_be_longer(Service *service, ColumnSet subjects, const Holds *holds)
{
    if (2 * holds->unlike > holds->overlaps && overlap_as_if_unguarded(holds))
        return true;
    /* A key whose values come again is more like a part of a name than the id of one piece of work. */
    bool come_again = subjects & columns_of(service, ACT_EXIT) && count_distinct(service, subjects) < holds->entries;
    if (!subjects || service->lock_is_guessed || !(come_again ? overlap_as_if_unguarded(holds) : overlap_often(holds)))
        return false;
    g_auto(Holds) apart = holds_apart(service, subjects);
    return 2 * apart.overlaps < holds->overlaps;
}

/* An entry may have a second name, as in "resource=order resource_id=7". It may be the rest of the lock's
 * name, or not. So only holds that share both names can fail the run. */
static void weigh_second_names(Service *service, const Phrase *entry)
{
    ColumnSet second = (columns_with_role(service, ROLE_LOCK) | COLUMN(BLANK_PART)) & entry->has & ~entry->lock;
    if (!entry->lock || count_distinct(service, entry->lock | second) == count_distinct(service, entry->lock))
        return;
    g_auto(Holds) together = holds_of(service);
    g_auto(Holds) apart = holds_apart(service, second);
    /* A second name that is never used again is the hold's id, if the first name keeps holds apart. */
    if (count_distinct(service, second) >= together.entries && are_kept_apart(&together))
        return;
    FOR_EACH_PHRASE(phrase, service)
    phrase->lock |= apart.overlaps && phrase->lock ? phrase->has & second : 0;
    if (!apart.overlaps && (together.overlaps || !service->whole))
        service->doubt = UNSURE_OF_LOCK;
}

static void settle_locks(Service *service)
{
    const Phrase *entry = main_phrase(service);
    ColumnSet subjects = subjects_of(service);
    if (entry->lock && name_may_be_a_token(service, entry) && (subjects || entry->has & COLUMN(BLANK_DETAIL))) {
        name_locks(service, COLUMN(BLANK_DETAIL));
        /* In "lock 8f3a for processing", the hash was the name after all. */
        g_auto(Holds) holds = holds_of(service);
        service->doubt = entry->lock && overlap_as_if_unguarded(&holds) ? UNSURE_OF_LOCK : service->doubt;
    }
    bool named = entry->lock & ~COLUMN(BLANK_KIND) && !name_is_a_keys(service, entry, subjects);
    if (!named && subjects)
        choose_subject(service, subjects);
    service->lock_may_be_a_run |= name_may_be_the_holds(service, entry);
    weigh_second_names(service, entry);
    g_auto(Holds) holds = holds_of(service);
    if (may_be_a_lock_a_host(service, entry, &holds) || name_may_be_longer(service, subjects, &holds))
        service->doubt = UNSURE_OF_LOCK;
    bool one_name = !service->lock_is_guessed && count_distinct(service, entry->lock) <= 1;
    ColumnSet either = columns_with_role(service, ROLE_EITHER) & entry->has;
    bool name_may_be_elsewhere = !named && (service->says_more || entries_say_more(service, entry));
    if (one_name &&
        ((name_may_be_elsewhere && overlap_as_if_unguarded(&holds)) || (!named && count_distinct(service, either) > 1)))
        service->doubt = UNSURE_OF_LOCK;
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
        /* A `finally` block also releases after a refusal. And some programs say so after every release. */
        phrase->only_if_held =
            tally->after_refusal || (phrase->lines > 1 && phrase->lines >= main->lines && !tally->paired);
        phrase->after_exit = has_entries && !tally->paired && names_holder && !phrase->only_if_held;
        phrase->only_if_held |= lacks_lock && tally->paired == phrase->lines;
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
