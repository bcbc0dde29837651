/* Who holds and who awaits each lock, as the run is stepped through in causal order. */
#pragma once

#include "checkers/log_extent.h"
#include "order/permits.h"
#include "trace/process_lock_map.h"

/* By section: the event that ends it or shows it to be over, or NONE. The caller frees them. */
uint32_t *sections_over_at(const Order *order);

/* Section indexes, in order: the sections that nothing in the log ends, and that no later entry shows to be over. */
GArray *sections_still_held(const Order *order);

/* How full a lock was. A section counts from its entry to the last line that shows it inside. */
typedef struct Fullness {
    uint32_t capacity; /* or CAPACITY_UNKNOWN */
    uint32_t peak;     /* the most holders at once */
    uint32_t peak_at;  /* the first entry that made so many; or NONE */
    int64_t at_peak;   /* how long it had so many in all; or NO_VALUE */
} Fullness;

/* By lock; NULL if the run has no semaphore. The caller frees them. */
Fullness *find_fullness(const Order *order);
/* Section indexes, in order: those that find_fullness counts just after this entry. */
GArray *holders_at_entry(const Order *order, uint32_t enter);

/* One process's hold on a lock, or its wait for one. */
typedef struct Claim {
    uint32_t event;   /* the enter, or the request */
    uint32_t end;     /* the event that ends it, or NONE */
    uint32_t section; /* its section, or the one that the wait leads to; NONE for a wait that leads to none */
} Claim;

typedef enum ClaimKind {
    CLAIM_HOLD,
    CLAIM_WAIT,
    CLAIM_KINDS,
} ClaimKind;

typedef struct Occupancy Occupancy;

/* Stands before the first event. A section with no logged end is kept until the entry that shows it to be over, so
 * past its `held_until` it is only possibly held. */
Occupancy *occupancy_new(const Order *order);
void occupancy_free(Occupancy *occupancy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Occupancy, occupancy_free)

/* Moves on to just before the event at this position. It never moves back. */
void occupancy_advance(Occupancy *occupancy, uint32_t position);

/* Every claim of the run, wherever the occupancy stands, by an index from 0; NULL past the last. */
const Claim *occupancy_claim(const Occupancy *occupancy, uint32_t index, ClaimKind *kind);

/* A lock's holds or waits, oldest first; NULL past the last. */
const Claim *occupancy_first(const Occupancy *occupancy, ClaimKind kind, uint32_t lock);
const Claim *occupancy_next(const Occupancy *occupancy, const Claim *claim);

/* The wait that the process is in, the latest if it has several; or NULL. */
const Claim *occupancy_wait_of(const Occupancy *occupancy, uint32_t process);
/* How many hold the lock, or wait for it. */
uint32_t occupancy_of_lock(const Occupancy *occupancy, ClaimKind kind, uint32_t lock);
/* How many locks the process holds, or waits for. */
uint32_t occupancy_count(const Occupancy *occupancy, ClaimKind kind, uint32_t process);
