/* Receives that name no sender. Those of one process and kind draw on a pool of the sends that could have reached
 * them: the k-th follows at least k sends. */
#pragma once

#include "order/order.h"

typedef struct Pool {
    uint32_t receiver;
    uint32_t orphans; /* how many more receives there are than sends; they are taken to be the first */
    GArray *sends;    /* uint32_t, as they were offered */
    uint32_t taken;
} Pool;

typedef struct Pools Pools;

/* NULL if every receive names its sender. */
Pools *pools_new(const Order *order);
void pools_free(Pools *pools);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pools, pools_free)

/* The pool that the event draws on, or NULL. */
Pool *pool_of(const Pools *pools, uint32_t event);

/* Adds the event, if it is a send that no named receive took, to each pool that it could reach. Returns those pools,
 * until the next call. */
const GPtrArray *pools_offer(Pools *pools, uint32_t event);
