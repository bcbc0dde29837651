/* What the first records of a native file show: which of the usual keys it uses for each field, and what it means by a
 * word such as `acquire`. */
#pragma once

#include "ingest/structure.h"
#include "ingest/usual_words.h"
#include "time/parse.h"

enum {
    KEY_BYTES = 32
};

/* Starts with no evidence for either. */
typedef enum WordUse {
    USE_UNKNOWN,
    USE_ALONE,    /* `acquire` and then `release` */
    USE_FOLLOWED, /* `acquire` and then `acquired` */
} WordUse;

typedef struct NativeSurvey {
    Syntax syntax;
    CsvColumns columns;
    char keys[KEY_MEANINGS][KEY_BYTES]; /* by meaning: the key as the file spells it, or "" */
    unsigned records, native;           /* those with an event, and those of them that need no draft */
    char unsure_lock[KEY_BYTES];        /* a key such as `name`, whose values vary as those of a lock would; or "" */
    char unsure_mode[KEY_BYTES];        /* a key such as `type`, whose values may mark the shared holds; or "" */
    bool mode_inverted;                 /* the mode's key is like `exclusive`, so `false` means shared */
    bool with_process;
    bool with_messages;
    bool with_lock_ids;          /* the steps of a lock keep the value of KEY_LOCK_ID */
    bool prefixed;               /* some text stands before a record's first key */
    bool thread_changes;         /* a hold is released on another thread */
    WordUse attempts;            /* of `lock`, `acquire` and `entering` */
    char second_exit[KEY_BYTES]; /* a word for an exit that only repeats another, as `released` after `release` */
} NativeSurvey;

/* Whether a file that starts with these lines can be read with no format file. */
bool native_detect(Syntax syntax, const LineSample *head);
/* Keys that are no field are also judged by lines from all over the file. */
NativeSurvey native_survey(Syntax syntax, const LineSample *head);
/* Fills an empty vocabulary with the keys, whose slots are their meanings. */
void native_survey_keys(const NativeSurvey *survey, Vocabulary *keys);
/* A small whole number under `ts` is more likely a logical clock. */
bool is_wall_time(TimeParser *parser, Text value);
/* What stands before the first key of a logfmt record. */
Text logfmt_prefix(Text line);
