/* Chooses what names the lock, by how many holds the lines then close. Overlaps are counted only where the lines leave
 * open which lock they mean, and there a choice that could hide one, or make one, is marked as unsure. */
#include "draft/service/choose.h"
#include "draft/service/words.h"
#include "input/text.h"

enum {
    LEAST_OVERLAPS = 3, /* to show that no one lock guards the holds */
    OFTEN = 5,          /* one hold in so many */
    NEARLY_CHANCE = 3,  /* one in so many of the overlaps that chance would give */
};

#define SENTENCE_NAME (COLUMN(BLANK_KIND) | COLUMN(BLANK_LABEL) | COLUMN(BLANK_NAME))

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
void choose_names(Service *service)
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

void settle_locks(Service *service)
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
