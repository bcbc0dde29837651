/* A run stepped through its algorithm, once, before the checkers, which read the result. */
#pragma once

#include "checkers/checker.h"

/* Replays the given algorithm, or else the one that the trace obeys, if any. Never NULL. */
Replay *replay_new(const Order *order);
void replay_free(Replay *replay);

/* Given or recognised; ALGORITHM_NONE if neither. */
Algorithm replay_algorithm(const Replay *replay);

/* Adds what replay knows of a request that was never served to the finding about it: who owes the waiter what, or
 * where the token was last seen, with the lines. False, with nothing added, if it knows nothing. */
bool replay_explain_wait(const Replay *replay, uint32_t request, Finding *finding);

/* The requests of waiters that the algorithm leaves waiting for each other for good, whatever the log's ending: one
 * array of uint32_t for each cycle. Only cycles that no lost line could explain. */
const GPtrArray *replay_deadlocks(const Replay *replay);

/* A request that holders who had received it passed over more often than the algorithm allows. */
typedef struct PassedOver {
    uint32_t request;
    uint32_t times;
    uint32_t first, last; /* the first and last entry or hand-over that passed it over */
} PassedOver;

/* PassedOver, earliest first. */
const GArray *replay_passed_over(const Replay *replay);
