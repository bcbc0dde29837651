#include "checkers/codes.h"

const Code lease_codes[] = {
    [LEASE_OVERRUN] = {"LE001", "A holder acts after its lease ran out",
                       "A holder used, renewed or released the lock after its lease had ended. From the deadline on, "
                       "the lock could be granted to another.",
                       "Work that takes longer than the lease; a pause for garbage collection, swapping or a frozen "
                       "VM; a renewal thread that was starved or died.",
                       "Make the lease longer than the slowest run, or renew it, and stop work when a renewal fails. "
                       "No lease survives every pause: have the protected resource check a fencing token."},
    [LEASE_ACTS_AFTER_LOSS] = {"LE002", "A process acts after it lost the lock",
                               "The lock was taken from its holder, which then used, renewed or released it.",
                               "The callback for a lost session or lease does not stop the work in progress; the "
                               "holder was paused and never looked again.",
                               "Cancel the work when the lock is lost, and have the protected resource check a fencing "
                               "token."},
    [LEASE_USE_WITHOUT] = {"LE003", "Work is done without the lock",
                           "A process that had not entered did work that needs the lock, or renewed it. That fails if "
                           "another held the lock then, and is inconclusive otherwise, as an enter line may be lost.",
                           "A stale \"I am the leader\" flag; a failed acquire whose result is ignored; a task that "
                           "goes on after the release.",
                           "Check the result of every acquire, and stop the work before the lock is released."},
    [LEASE_FOREIGN_RELEASE] = {"LE004", "A lock is released by a process that does not hold it",
                               "A process released the lock while another held it. If the release took effect, a "
                               "third could enter beside the holder.",
                               "An unlock in a `finally` after a failed acquire; a second release; a plain delete of "
                               "the lock's key with no test of its owner.",
                               "Store an owner token in the lock, and compare and delete in one atomic step."},
    [LEASE_FENCE] = {"LE005", "A fencing token does not rise",
                     "An entry got a token no higher than the entry before it, so a resource that checks tokens would "
                     "accept a stale holder or refuse the true one.",
                     "A 32-bit counter wrapped; the counter was lost in a failover or expired with the lock's key; "
                     "each server or client counts on its own.",
                     "Take tokens from one durable 64-bit counter, in the same atomic step as the grant."},
    [LEASE_TAKEN] = {"LE006", "The lock was taken from its holder",
                     "The server ended the hold, and no line shows that the holder knew. It may have died, which is "
                     "harmless, or kept working beside the next holder.",
                     "A session or lease that expired during a pause or a partition; a crash; an administrator ending "
                     "the session.",
                     "Add the holder's own log. In a format file, map its work to `use` and its death to `crash`."},
    [LEASE_BORN_EXPIRED] = {"LE007", "A lease ends before it begins",
                            "A grant's deadline lies before the time of its own line, so the two are not on one clock. "
                            "Such leases are not checked.",
                            "Lines are stamped in local time with no zone, and deadlines are in UTC.",
                            "Give the zone of the lines with `--zone`."},
    [LEASE_STALE_TOKEN] = {"LE008", "A use has an older fencing token than one already used",
                           "Work was done with a token below one that had already been used under the same lock. So an "
                           "earlier holder wrote after a later one.",
                           "A holder was paused, or its request was delayed; the resource does not check tokens, or "
                           "checks and writes in two steps.",
                           "Have the resource keep the highest token that it has seen, and refuse a lower one in the "
                           "same atomic step as the write."},
    [LEASE_LOST_BEFORE_ENTRY] =
        {"LE009", "A process enters on a lease that it had already lost",
         "A waiter's lease or session ended, and the same request then led to an entry. The lock was not the waiter's "
         "to take.",
         "The client does not look at its lease again after a long wait.",
         "Check the lease when the wait ends. If it is gone, ask again with a new one, and log that request."},
    {NULL},
};
