/* The English words in which services tell of their locks. */
#pragma once

#include "draft/service/sentence.h"

/* A set of the flags below. */
typedef uint32_t Sense;

enum {
    SAYS_LOCK = 1 << 0,
    SAYS_TAKEN = 1 << 1,
    SAYS_TAKE = 1 << 2, /* the attempt, unless a word for success goes with it */
    SAYS_SUCCESS = 1 << 3,
    SAYS_WAIT = 1 << 4,
    SAYS_RELEASE = 1 << 5,
    SAYS_RENEW = 1 << 6,
    SAYS_LOST = 1 << 7,
    SAYS_NOT = 1 << 8,
    SAYS_BUSY = 1 << 9,
    SAYS_GIVE_UP = 1 << 10,
    SAYS_HELD = 1 << 11,
    SAYS_NO_LONGER = 1 << 12,
    SAYS_STALE = 1 << 13,
    SAYS_MAYBE = 1 << 14, /* "will", "if": it has not happened */
    SAYS_BY = 1 << 15,

    SAYS_FILLER = 1 << 16,
    SAYS_FOR = 1 << 17,   /* a name follows */
    SAYS_BREAK = 1 << 18, /* another clause starts */
    SAYS_ACTOR = 1 << 19,
    SAYS_SHARED = 1 << 20,
    SAYS_LOOSE = 1 << 21,
    SAYS_LEADER = 1 << 22,
    SAYS_PAST = 1 << 23,
    SAYS_VERB_ONLY = 1 << 24, /* "locked" needs no noun */
    SAYS_JOINED = 1 << 25,    /* several words in one token */

    SAYS_ANSWER = 1 << 26, /* as in "acquired: false" */

    SAYS_OF_A_HOST = 1 << 27, /* each host may have such a lock of its own */
    SAYS_SEMAPHORE = 1 << 28,
    SAYS_OF_ALL_HOSTS = 1 << 29,
    SAYS_STATE = 1 << 30, /* "the lock is taken" does not say who took it */

    SAYS_AN_ACT = SAYS_TAKEN | SAYS_TAKE | SAYS_WAIT | SAYS_RELEASE | SAYS_RENEW | SAYS_LOST | SAYS_BUSY |
                  SAYS_GIVE_UP | SAYS_HELD | SAYS_NO_LONGER,
};

/* 0 for any other token. A token such as lock_acquired says what its parts do, if all of them are known. */
Sense sense_of(Text token);
/* 0, or the mode that a word gives the noun after it, as in "reader lock". Elsewhere, a "reader" may take any lock. */
Sense sense_before_noun(Text token);
/* The same for the word in "for reading". */
Sense sense_of_purpose(Text token);
/* Whether a key or a label, such as orderId, names a usual thing to lock. */
bool name_is_of_a_thing(Text name);
/* " order id " for orderId. */
char *words_of(Text key);
/* What happened, by the words of the first clause and by those after it. */
Act act_of(Sense first, Sense later);
/* Cuts the next word off a name such as orderId or lock_key. It is empty at the end. */
Text name_next_word(Text *name);
