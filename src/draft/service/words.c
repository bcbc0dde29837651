#include "draft/service/words.h"

#include "base/once.h"
#include "ingest/fields.h"
#include "input/pattern.h"
#include "input/text.h"

enum {
    LONGEST_WORDS = 40 /* bytes of a token */
};

static const struct {
    Sense sense;
    const char *words;
} senses[] = {
    {SAYS_LOCK, "lock locks"},
    {SAYS_LOCK | SAYS_OF_ALL_HOSTS, "lease redlock"},
    {SAYS_LOCK | SAYS_OF_A_HOST, "mutex lockfile flock rwlock"},
    {SAYS_LOCK | SAYS_SEMAPHORE, "semaphore"},
    {SAYS_LOCK | SAYS_LEADER, "leader leadership"},
    {SAYS_TAKEN, "acquired reacquired acquires aquired obtained got took grabbed granted gained became claimed "
                 "secured won"},
    {SAYS_TAKEN | SAYS_STATE, "taken"},
    {SAYS_TAKEN | SAYS_STATE | SAYS_VERB_ONLY, "locked"},
    {SAYS_TAKE, "acquire reacquire acquiring acquisition obtain obtaining get getting take taking grab claim claiming "
                "requesting requested become"},
    {SAYS_TAKE | SAYS_VERB_ONLY, "locking"},
    {SAYS_SUCCESS, "success successful successfully succeeded ok"},
    {SAYS_WAIT, "wait waiting waits awaiting retry retrying blocked blocking queued sleeping"},
    {SAYS_RELEASE, "release releasing releases relinquishing freeing dropping resigning stepping"},
    {SAYS_RELEASE | SAYS_PAST, "released relinquished freed dropped resigned stepped deleted removed cleared"},
    {SAYS_RELEASE | SAYS_VERB_ONLY, "unlock unlocking"},
    {SAYS_RELEASE | SAYS_VERB_ONLY | SAYS_PAST, "unlocked"},
    {SAYS_RENEW, "renew renewed renewing renewal extend extended extending extension refresh refreshed refreshing"},
    {SAYS_LOST, "lost expired revoked stolen"},
    {SAYS_NOT, "not no never cannot can't couldn't didn't don't doesn't wasn't isn't unable fail failed fails failure "
               "error exception without"},
    {SAYS_BUSY, "busy already another other someone somebody elsewhere contended contention unavailable denied refused "
                "rejected conflict"},
    {SAYS_GIVE_UP,
     "timeout exceeded timed giving gave skip skipping skipped aborting aborted cancelled canceled interrupted"},
    {SAYS_HELD, "held hold holds holding own owns owned"},
    {SAYS_NO_LONGER, "longer anymore"},
    {SAYS_STALE, "stale orphaned abandoned force forced forcibly"},
    {SAYS_MAYBE, "will would should must may if when until once be"},
    {SAYS_BY, "by"},
    {SAYS_ANSWER, "true"},
    {SAYS_ANSWER | SAYS_NOT, "false"},
    {SAYS_LOCK | SAYS_TAKE, "trylock"},
    {SAYS_HELD | SAYS_BREAK, "waited"},
    {SAYS_FILLER,
     "the a an is was are has have had been being it its it's that's this that our my we i you to could can "
     "did do does now still currently just out up down as try trying tried attempt attempting about going "
     "exclusive write file key name named id resource path cleanly else"},
    {SAYS_FILLER | SAYS_OF_ALL_HOSTS, "distributed redis advisory global"},
    {SAYS_FOR, "for on of over from"},
    {SAYS_BREAK, "after before with within in at and but because since so then while  due  ttl expires "
                 "expiry token using via"},
    {SAYS_ACTOR, "thread worker process pid node nodename host hostname pod instance owner holder goroutine replica"},
    {SAYS_SHARED, "read shared"},
    {SAYS_LOOSE, "local internal"},
};

static Vocabulary *senses_new(void)
{
    Vocabulary *vocabulary = g_new0(Vocabulary, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(senses); i++) {
        g_auto(GStrv) words = g_strsplit(senses[i].words, " ", -1);
        for (char **word = words; *word; word++)
            vocabulary_add(vocabulary, text_of(*word), senses[i].sense);
    }
    return vocabulary;
}

static Sense sense_of_word(Text word)
{
    static Vocabulary *vocabulary;
    ONCE(vocabulary, senses_new());
    uint32_t sense = vocabulary_find_any_case(vocabulary, word);
    return sense == NONE ? 0 : sense;
}

Text name_next_word(Text *name)
{
    while (name->length && !g_ascii_isalnum(*name->data))
        *name = text_after(*name, 1);
    Text word = {name->data, name->length > 0};
    while (word.length < name->length && g_ascii_isalpha(word.data[word.length]) &&
           !(g_ascii_isupper(word.data[word.length]) && g_ascii_islower(word.data[word.length - 1])))
        word.length++;
    *name = text_after(*name, word.length);
    return word;
}

Sense sense_of(Text token)
{
    if (token.length > LONGEST_WORDS || !token.length || !g_ascii_isalpha(*token.data) || text_is(token, "ERROR"))
        return 0;
    Sense all = sense_of_word(token);
    if (all)
        return all;
    for (Text word; (word = name_next_word(&token)).length;) {
        Sense sense = sense_of_word(word);
        if (!sense)
            return 0;
        all |= sense;
    }
    return all & SAYS_LOCK && all & SAYS_AN_ACT ? all | SAYS_JOINED : 0;
}

Sense sense_before_noun(Text token)
{
    static const char *const shared[] = {"reader", "read-only", "readonly", "non-exclusive", "nonexclusive", NULL};
    static const char *const exclusive[] = {"writer", "read-write", NULL};
    return text_is_one_of(token, shared) ? SAYS_SHARED : text_is_one_of(token, exclusive) ? SAYS_FILLER : 0;
}

Sense sense_of_purpose(Text token)
{
    return text_is_word(token, "reading") ? SAYS_SHARED : text_is_word(token, "writing") ? SAYS_FILLER : 0;
}

char *words_of(Text key)
{
    GString *words = g_string_new(" ");
    for (Text word; (word = name_next_word(&key)).length;)
        g_string_append_printf(words, "%.*s ", TEXT_ARGS(word));
    return g_string_free(g_string_ascii_down(words), false);
}

#define THING_WORDS                                                                                              \
    "order|tenant|account|customer|user|invoice|payment|wallet|cart|booking|shard|partition|table|row|file|path" \
    "|document|key|resource|item|product|sku|seat|room|device|project|conversation"

bool name_is_of_a_thing(Text name)
{
    static Pattern *thing;
    g_autofree char *words = words_of(name);
    return pattern_occurs(&thing, " (" THING_WORDS ") ?(id|uuid|name|no|number)? $", text_of(words));
}

static Act act_of_contender(Sense first, Sense later)
{
    Sense all = first | later;
    bool refused = first & (SAYS_NOT | SAYS_BUSY | SAYS_GIVE_UP) || (first & SAYS_HELD && first & SAYS_BY) ||
                   (first & SAYS_TAKEN && first & SAYS_BY && later & (SAYS_GIVE_UP | SAYS_WAIT));
    if (refused)
        return all & SAYS_WAIT && !(first & (SAYS_WAIT | SAYS_TAKEN) && first & SAYS_GIVE_UP) &&
                       !(first & SAYS_WAIT && first & SAYS_NOT) && !(later & (SAYS_GIVE_UP | SAYS_NOT))
                   ? ACT_WAIT
                   : ACT_REFUSAL;
    if (first & SAYS_WAIT)
        return ACT_WAIT;
    if (first & SAYS_MAYBE)
        return ACT_NOTE;
    if (first & SAYS_TAKEN || (first & SAYS_TAKE && first & SAYS_SUCCESS))
        return ACT_ENTER;
    return first & SAYS_TAKE ? ACT_TRY : ACT_NOTE;
}

Act act_of(Sense first, Sense later)
{
    Sense all = first | later;
    if (!(first & SAYS_AN_ACT))
        return ACT_NONE;
    if (first & SAYS_LEADER && all & SAYS_NO_LONGER)
        return ACT_LOSE;
    if (all & SAYS_NO_LONGER && all & SAYS_HELD && !(first & (SAYS_TAKEN | SAYS_TAKE | SAYS_WAIT)))
        return ACT_DISOWNED;
    if (first & SAYS_STALE && !(first & SAYS_TAKEN))
        return ACT_NOTE;
    if (first & SAYS_LOST && !(first & (SAYS_TAKEN | SAYS_TAKE | SAYS_WAIT)))
        return first & (SAYS_NOT | SAYS_MAYBE | SAYS_RELEASE) ? ACT_NOTE
               : later & SAYS_RELEASE                         ? ACT_DISOWNED
                                                              : ACT_LOSE;
    if (first & (SAYS_RELEASE | SAYS_RENEW) && !(first & SAYS_WAIT)) {
        if (first & (SAYS_NOT | SAYS_MAYBE | SAYS_BUSY | SAYS_GIVE_UP))
            return first & SAYS_NOT && later & SAYS_LOST ? ACT_DISOWNED : ACT_NOTE;
        return first & SAYS_RELEASE ? ACT_EXIT : ACT_RENEW;
    }
    return act_of_contender(first, later);
}
