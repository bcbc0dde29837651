/* What the words of a log suggest, in many languages. Words are only a hint: how the lines behave decides. */
#pragma once

#include "base/base.h"

/* A set of the flags below. */
typedef uint64_t Meaning;

#define MEANING(bit) ((Meaning)1 << (bit))

#define MEANS_ENTER MEANING(0) /* a verb that is seldom said of anything else */
#define MEANS_HOLD MEANING(1)  /* one that means entering only when said of a lock */
#define MEANS_GRANT MEANING(2)
#define MEANS_EXIT MEANING(3)
#define MEANS_END MEANING(4) /* a word that means leaving only when said of a lock */
#define MEANS_WANT MEANING(5)
#define MEANS_NOT MEANING(6)
#define MEANS_SECTION MEANING(7)
#define MEANS_LOCK MEANING(8) /* a noun that a lock's name may follow */

#define MEANS_SEND MEANING(9)
#define MEANS_RECEIVE MEANING(10)
#define MEANS_REQUEST MEANING(11)
#define MEANS_REPLY MEANING(12)
#define MEANS_RELEASE MEANING(13)
#define MEANS_TOKEN MEANING(14)
#define MEANS_INQUIRE MEANING(15)
#define MEANS_YIELD MEANING(16)
#define MEANS_FAILED MEANING(17)
#define MEANS_ALL MEANING(18)
#define MEANS_TO MEANING(19)
#define MEANS_FROM MEANING(20)

#define MEANS_PROCESS MEANING(21)
#define MEANS_THREAD MEANING(22)
#define MEANS_COUNTER MEANING(23)
#define MEANS_START MEANING(24)
#define MEANS_READ MEANING(25)
#define MEANS_WRITE MEANING(26)
#define MEANS_LEVEL MEANING(27)
#define MEANS_GRAMMAR MEANING(28) /* a word such as "the", which is not a name */
#define MEANS_ID MEANING(29)      /* of a process, unless a lock has just been named */

#define MEANS_DEFER MEANING(30)
#define MEANS_QUEUE MEANING(31)
#define MEANS_CLOCK MEANING(32)    /* a logical clock */
#define MEANS_STAMP MEANING(33)    /* the number that orders a request */
#define MEANS_PROMPT MEANING(34)   /* it tells the user what to type */
#define MEANS_TOTAL MEANING(35)    /* it sums up a run */
#define MEANS_LATER MEANING(36)    /* the step has not begun, as in "sleeps before it asks" */
#define MEANS_GIVE_UP MEANING(37)  /* a wait ends without an entry */
#define MEANS_GREETING MEANING(38) /* a message that no algorithm counts, such as a heartbeat */
#define MEANS_MESSAGE MEANING(39)  /* the noun itself */
#define MEANS_CALL MEANING(40)     /* a function begins, and may yet wait */
#define MEANS_KEY MEANING(41)      /* a lock's name may follow, or it is a permission that is sent */
#define MEANS_STATE MEANING(42)    /* it may name the state of a process, as the textbook's WANTED and HELD do */

#define MEANS_AN_ACT (MEANS_ENTER | MEANS_GRANT | MEANS_EXIT | MEANS_REQUEST | MEANS_SEND | MEANS_RECEIVE)
#define MEANS_A_KIND \
    (MEANS_REQUEST | MEANS_REPLY | MEANS_RELEASE | MEANS_TOKEN | MEANS_INQUIRE | MEANS_YIELD | MEANS_FAILED)

/* Case and accents do not matter. A compound such as enterCS or LOCK_HELD means all that its parts do. */
Meaning meaning_of(Text word);

/* Whether the character is of a script that puts no spaces between words. */
static inline bool is_unspaced(gunichar c)
{
    return c >= 0x2e80 && c < 0xd7b0;
}
