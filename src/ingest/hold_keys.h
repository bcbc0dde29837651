/* What a key that is no field may mean, judged by how its values go with the entries and exits in a sample of a file.
 *
 *     process=A event=enter shard=7        `shard` may name the lock: the processes are inside together, but never
 *     process=B event=enter shard=9        with the same value, though they do share values
 *
 *     process=A event=enter ip=10.0.0.1    `ip` may name a holder: each exit repeats the value of its entry, and no
 *     process=A event=enter ip=10.0.0.2    two processes share a value
 */
#pragma once

#include "ingest/structure.h"

typedef struct HoldKeys HoldKeys;

HoldKeys *hold_keys_new(void);
void hold_keys_free(HoldKeys *keys);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HoldKeys, hold_keys_free)

/* Takes the records in the order of their lines. Each is an entry or an exit. Only hold_keys_lock_id does without a
 * `process`. */
void hold_keys_add(HoldKeys *keys, const Pairs *record, bool enters);

/* The next record does not follow the last one in the file. */
void hold_keys_skip(HoldKeys *keys);
/* Whether there is any such key. */
bool hold_keys_any(const HoldKeys *keys);

/* Each returns a key, or "". */
const char *hold_keys_mode(const HoldKeys *keys);
const char *hold_keys_exclusive_flag(const HoldKeys *keys); /* `false` means shared */
const char *hold_keys_unsure_mode(const HoldKeys *keys);
const char *hold_keys_lock(const HoldKeys *keys);
const char *hold_keys_unsure_lock(const HoldKeys *keys);
const char *hold_keys_lock_id(const HoldKeys *keys);
const char *hold_keys_unsure_holder(const HoldKeys *keys);
