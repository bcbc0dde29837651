/* The advice that replaces a code's own when the run shows a situation. Of a code's rows, the first that fits wins. */
#include "report/advice.h"

const char *const situation_titles[SITUATIONS] = {
    [AFTER_WRONG_STEP] = "After a wrong step",
    [UNDER_LAMPORT] = "In Lamport's algorithm",
    [UNDER_DEFERRED_REPLIES] = "In Ricart-Agrawala or Roucairol-Carvalho",
    [UNDER_COORDINATOR] = "With a coordinator",
    [UNDER_VOTES] = "In Maekawa's algorithm",
    [UNDER_TOKEN] = "With a token",
    [UNDER_UNKNOWN_ALGORITHM] = "With messages that fit no known algorithm",
    [LEASE_RAN_OUT] = "If the first holder's lease had run out",
    [LEASE_WAS_RUNNING] = "If the first holder's lease had not run out",
    [HOLDER_STAYED] = "If the last holder never left",
    [HOLDER_LEFT] = "If the lock is free",
    [READERS_OF_ONE_LOCK] = "Among the readers of one lock",
    [UNLOCK_REFUSED] = "If the server refused the unlock",
    [FORMAT_DRAFTED] = "With a drafted format",
};

/* Two holders at once, however the log shows it. */
#define TWO_HOLDERS(code)                                                                                             \
    {code, AFTER_WRONG_STEP},                                                                                         \
        {code, UNDER_LAMPORT,                                                                                         \
         "A process enters before it has heard from every other; the queue is not in (stamp, process) order; "        \
         "messages overtake each other.",                                                                             \
         "Enter only when your request is first in the queue and every other process has sent a later message. "      \
         "Send the release after the exit."},                                                                         \
        {code, UNDER_DEFERRED_REPLIES,                                                                                \
         "A reply is sent while inside; a process enters before it has every reply; both sides of a tie win.",        \
         "Defer a request while you are inside, and while your own (stamp, process) is lower. Enter only when every " \
         "other process has given its permission."},                                                                  \
        {code, UNDER_COORDINATOR,                                                                                     \
         "The coordinator grants before the last release has come; a client does not wait for its grant.",            \
         "Grant only when there is no holder. In the client, wait for the grant, and release after the exit."},       \
        {code, UNDER_VOTES, "A member has two votes out at once; two quorums have no member in common.",              \
         "Vote again only after a release or a yield. Check at start-up that every two quorums share a member."},     \
    {                                                                                                                 \
        code, UNDER_TOKEN,                                                                                            \
            "The token is sent while inside; a process still uses a token that it has sent; several processes start " \
            "with one.",                                                                                              \
            "Start with exactly one token. Send it only after the exit, and clear your own flag before the send."     \
    }

const SituationAdvice situation_advice[] = {
    TWO_HOLDERS("ME001"),
    TWO_HOLDERS("ME002"),
    {"ME002", LEASE_RAN_OUT,
     "The first holder's work took longer than its lease; it was paused; its renewals stopped or came too late.",
     "Make the lease longer than the slowest run, or renew it. Stop the work when a renewal fails. A pause can be "
     "longer than any lease, so also have the protected resource check a fencing token."},
    {"ME002", LEASE_WAS_RUNNING,
     "The lock's server lost the lock in a failover or a restart; another client deleted it; the clocks differ.",
     "Look at what happened to the server between the two entries. Release a lock only if you still own it, and have "
     "the protected resource check a fencing token. If the clocks differ, say so with --skew."},
    {"ME002", UNDER_UNKNOWN_ALGORITHM, "Permission is given too early; a process does not wait for it.",
     "Make each entry wait for a message that the last holder sends after its exit. Pass --algorithm to see the first "
     "wrong step."},
    {"ME003", AFTER_WRONG_STEP},
    {"ME009", FORMAT_DRAFTED,
     "The program prints its entries in two ways, and the draft follows only one; a new kind of line first appears "
     "late in a long log.",
     "Save the draft with `locktrace format draft`, and find the rules that say `unread: true`. If a rule's lines are "
     "entries, write `event: enter` there instead. If they are exits, write `event: exit`. If they are neither, delete "
     "the rule."},

    {"LE004", UNLOCK_REFUSED,
     "An unlock in a `finally` after a failed try; a second unlock; a pooler sent the unlock over another connection.",
     "Check the result of each try, and unlock only after one that succeeded. Lock and unlock on one connection, or "
     "use "
     "a transaction's lock."},

    {"QC001", UNDER_LAMPORT,
     "The queue is kept in order of arrival; equal stamps are not ordered by process; the clock ignores the stamps "
     "that it receives.",
     "Keep the queue in (stamp, process) order. On each receive, set the clock to max(own, received) + 1."},
    {"QC001", UNDER_DEFERRED_REPLIES,
     "Requests are compared with the current clock and not with the request's stamp; the clock ignores the stamps "
     "that it receives.",
     "Stamp each request above every stamp that you have received. Save that stamp, and compare (stamp, process)."},
    {"QC001", UNDER_COORDINATOR, "The waiters are kept in a stack, a set or a map; each waiter has its own thread.",
     "Keep the waiters in one first-in, first-out queue, and always grant the lock to the first."},
    {"QC001", UNDER_TOKEN, "The holder always looks at the same process first; waiters are kept in a stack or a set.",
     "Keep the waiters in a first-in, first-out queue, or go round the processes from the one after the holder."},

    {"SF001", AFTER_WRONG_STEP},
    {"SF001", UNDER_LAMPORT,
     "A release or a reply is never sent; a release removes the wrong request, or arrives before its request; a "
     "process quits while others need it.",
     "On exit, send a release to every process, and remove a request by its owner. Keep each peer's messages in order. "
     "Test whether you may enter after every message. Keep answering until all processes are done."},
    {"SF001", UNDER_DEFERRED_REPLIES,
     "A deferred reply is never sent; a process quits while others still need its replies.",
     "On exit, reply to every deferred request. Keep answering until all processes are done."},
    {"SF001", UNDER_COORDINATOR,
     "A client never sends its release; the coordinator does not grant again after a release, or drops a request.",
     "Send a release on every path out of the section. On each release, grant the lock to the first waiter."},
    {"SF001", UNDER_VOTES, "A release does not reach every member; a member does not vote again after one.",
     "On exit, send a release to the whole quorum. After a release or a yield, vote for the first request in the "
     "queue."},
    {"SF001", UNDER_TOKEN, "The token is lost; a holder that is not inside keeps it; a process quits with it.",
     "Pass the token on at the exit, and also when a request arrives while you are not inside. Keep running until all "
     "processes are done."},
    {"SF001", UNDER_UNKNOWN_ALGORITHM, "A message that the waiter needs is never sent; a process quits too early.",
     "Find which message the waiter needs, and who should send it. Pass --algorithm to have that worked out."},
    {"SF001", HOLDER_STAYED,
     "An error path skips the release; the holder is stuck, or has died; the log was cut short.",
     "Look at what the holder did last. Release the lock on every path, also after an error. Say how the log ends with "
     "`--ending`."},
    {"SF001", HOLDER_LEFT,
     "The waiter was not woken when the lock became free; it was dropped from the queue; it gave up, and no line says "
     "so.",
     "Queue the waiters, and wake the first at each release. Log an `abort` when a waiter gives up. Say how the log "
     "ends with `--ending`."},

    {"SF002", AFTER_WRONG_STEP},
    {"SF002", UNDER_LAMPORT, "Two processes put the same two requests in opposite orders.",
     "Order every queue by (stamp, process), with the same rule for equal stamps in every process."},
    {"SF002", UNDER_DEFERRED_REPLIES, "Two requests have equal stamps, and each process defers the other's.",
     "Compare (stamp, process) pairs, the same way in every process, so that exactly one of two requests wins."},
    {"SF002", UNDER_VOTES, "Each waiter has some of the votes that another needs, and none gives a vote back.",
     "When an earlier request arrives, a member sends `inquire` to the process that has its vote. To a later request "
     "it sends `failed`. A waiter that has both an `inquire` and a `failed` gives the vote back with `yield`."},
    {"SF002", READERS_OF_ONE_LOCK, "Two readers both ask to write, and each waits for the other to stop reading.",
     "Give up the read lock before you ask to write, or take the write lock from the start."},

    {"PR001", UNDER_LAMPORT,
     "The process does not wait for a message from every other; its queue is not in (stamp, process) order.",
     "Enter only when your request is first in the queue and every other process has sent a later message."},
    {"PR001", UNDER_DEFERRED_REPLIES,
     "The count of replies is off by one, or is not reset between requests; a permission that was given away still "
     "counts; the wait ends on a time-out.",
     "Keep the set of processes whose permission you have, and enter only when it holds all the others."},
    {"PR001", UNDER_COORDINATOR, "The client does not wait for the grant; it takes another message for the grant.",
     "After each request, wait for the coordinator's grant, and check the kind of the message."},
    {"PR001", UNDER_VOTES, "The count of votes is off by one; a vote that was given back still counts.",
     "Keep the set of members whose vote you have, and remove a member when you yield. Enter only with the whole "
     "quorum."},
    {"PR001", UNDER_TOKEN, "A flag still says that the process has the token after it was sent away.",
     "Clear the flag before you send the token, under the same mutex as the test for entry."},
    {"PR004", UNDER_VOTES, "A member votes for an earlier request without first getting its vote back.",
     "Remember who has the vote. Vote again only after that process has sent a release or a yield."},
    {"PR007", UNDER_VOTES, "The quorums are built wrongly, or for another number of processes.",
     "Check at start-up that every two quorums share a member. One row and one column of a grid always do."},
    {"PR007", UNDER_TOKEN, "The pointer toward the token is not updated when a request or the token passes.",
     "Update the pointer in the same step as the send."},
    {"MB003", UNDER_COORDINATOR, "A request stays in the queue after it was granted.",
     "Take a request out of the queue when you grant it."},
    {NULL},
};
