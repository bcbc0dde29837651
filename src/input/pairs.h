/* Splits a record of JSON, logfmt or CSV, which must be valid UTF-8, into keys and values. */
#pragma once

#include "base/base.h"

typedef struct Pair {
    Text key; /* empty for a CSV cell or an array's item */
    Text value;
} Pair;

/* Starts zeroed and is reused. Its texts last until the next split, and no longer than the record. */
typedef struct Pairs {
    Pair *items;
    unsigned count;
    bool too_many; /* the split failed because the record is past the limit on values */

    unsigned capacity;
    GString *unescaped;
    struct JsonParser *json;
    struct csv_parser *csv;
    struct Pairs *nested;
} Pairs;

void pairs_clear(Pairs *pairs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pairs, pairs_clear)

/* Each is false if the record is malformed. */
/* An object's members or an array's items. A nested value stays JSON text, for another Pairs to split; null is "". */
bool pairs_from_json(Pairs *pairs, Text record);
/* Words that are not key=value are left out. */
bool pairs_from_logfmt(Pairs *pairs, Text record);
/* Cells lose their quotes and the spaces around them. If the delimiter is a space, a run of them counts as one. */
bool pairs_from_csv(Pairs *pairs, Text record, char delimiter);

/* The value of a key; empty if there is none. */
Text pairs_get(const Pairs *pairs, const char *key);
/* The same, where "a.b" also finds b in the JSON object a. The result lasts until the next such call. */
Text pairs_get_nested(Pairs *pairs, const char *path);
