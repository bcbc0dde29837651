/* The log stores whose exports are known, and where each keeps the parts of a record. docs/log-stores.md lists them. */
#pragma once

#include "input/record_scan.h"
#include "input/rewrite.h"

/* Most members are lists of keys for flat_find, the best first. */
typedef struct Store {
    const char *mark;   /* text that the start of an export has */
    const char *list;   /* the key of the array of records, in an export that has one */
    const char *prefix; /* of the keys `time`, `text` and `host`, and of the program's own fields */
    const char *time, *text, *host, *id;
    const char *proof;  /* if a program's own log could have the same keys: one of these must be there too */
    const char *fields; /* the start of the keys of the program's own fields, which the store took out of its line */
    const char *whole;  /* a key whose JSON value is the program's line */
    const char *others; /* if set, every key but those of the time and the text starts with this */
    bool spans;
    bool in_order; /* the order of its records is surer than their times */
} Store;

/* The store that a file which starts so was exported from, or NULL. It sets up `scan` to find the records. It sets
 * `may_fit` if a longer head is worth trying, since the first record may not end within this one. */
const Store *store_detect(Text head, RecordScan *scan, bool *may_fit);

/* Fills in the record's envelope and text, and returns the store's id for it, if any. The texts may be in `buffer`. */
Text store_read(const Store *store, const FlatRecord *fields, LogRecord *record, GString *buffer);

/* Appends " key=value", with the value quoted as logfmt needs. */
void append_field(GString *out, Text key, Text value);
