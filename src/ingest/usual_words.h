/* The keys and words that programs usually log. The native readers and the drafts share them. The words for each kind
 * of event and message are in ingest/fields.h. */
#pragma once

#include "ingest/fields.h"
#include "input/word_search.h"

/* What a record's key may hold, besides a Field. */
enum {
    KEY_TO = FIELDS, /* a message's receiver */
    KEY_FROM,        /* its sender */
    KEY_STATUS,      /* like FIELD_OK, but 0 may mean success */
    KEY_ERROR,       /* why an attempt failed, if it did */
    KEY_OTHER_TIME,  /* the time of a record that lacks the key which its file has for that */
    KEY_MAY_NAME,    /* it may name a holder, as `session` may, or only a piece of work */
    KEY_TEXT,        /* a sentence */
    KEY_IGNORED,     /* it names neither a holder nor a lock, as `level` */
    KEY_LOCK_ID,     /* beside a lock's name, it may say which lock of that name, as `resource_id` may */
    KEY_MEANINGS,
};

typedef struct UsualKey {
    uint32_t meaning; /* a Field or one of the above; NONE if the key is not a usual one */
    unsigned rank;    /* among the keys of one meaning, the lowest is the best; a field's own name has 0 */
    bool vague;       /* it often means something else, as `key` does, so look at its values */
} UsualKey;

/* Case and punctuation do not count: `lockName`, `lock_name` and `lock.name` are one key. */
UsualKey usual_key(Text key);
/* Whether the key is `lock_id`, in any spelling. */
bool key_may_be_holds_id(const char *key);

/* Whether the value of a key such as `ok` or `result` says that the step failed: false, denied, timeout… */
bool word_says_failure(Text value);
/* For the values of `mode`. They include true and false, since that field may be under the key `shared`. */
bool word_says_shared(Text value);
bool word_says_exclusive(Text value);
/* Whether a word for an entry means only the attempt in a log where another follows it, as `acquire` before
 * `acquired`. */
bool word_may_be_attempt(Text word);

/* Nearly every line that tells of a section holds one of these words. */
const WordSearch *section_words(void);
/* A quick test for sentence_says_entry, since most lines of a service's log are about other things. */
bool may_speak_of_entry(Text line);
/* Whether a line says that a lock was taken, as "worker 3 acquired the lock" does and "failed to acquire lock" does
 * not. */
bool sentence_says_entry(Text line);
/* The same for the name of an event, such as `gotIt`, which need not speak of a lock. */
bool name_says_entry(Text name);
/* Whether the text has a word such as `not` or `waiting`, and so tells of no entry. */
bool denies_entry(Text text);
/* Whether the line is two that ran together, as its first word shows by coming again, and one of them says so. */
bool glued_line_has_entry(Text line);
/* Whether the line is like `entry`, a line that was read as one, but is cut inside a word or follows another line with
 * no line end between. This needs no English. */
bool line_is_damaged_entry(Text line, Text entry);
/* The same for a line that has no line end, and so is likely to be cut. One letter of a word is then enough. */
bool line_is_start_of_entry(Text line, Text entry);
/* Whether a record that is cut, or glued to another, could have been an entry: it has a word for one, or no word for
 * any other event. */
bool fragment_may_be_entry(Text line);
