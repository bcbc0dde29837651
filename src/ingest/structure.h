/* Splits records of JSON, CSV or logfmt into fields, by a table of keys. The native readers and format files share
 * this. */
#pragma once

#include "ingest/fields.h"
#include "ingest/parse_cache.h"
#include "ingest/reader.h"
#include "ingest/word_cache.h"
#include "input/lines.h"

typedef enum Syntax {
    SYNTAX_TEXT,
    SYNTAX_JSON,
    SYNTAX_CSV,
    SYNTAX_LOGFMT,
} Syntax;

/* A column that some key names. */
typedef struct WantedColumn {
    uint32_t index, slot;
} WantedColumn;

/* The shape of one CSV file. */
typedef struct CsvColumns {
    char delimiter;
    uint64_t first_row; /* no row starts before this offset; the header and titles do */
    bool regular;       /* the first rows all have every column */
    unsigned count;
    size_t first_heading_length, last_heading_length; /* these tell most rows from the header at once */
    SlotSet slots;                                    /* those that some column fills */
    unsigned wanted_count;
    WantedColumn wanted[SLOTS]; /* from left to right; a slot takes the first that names it */
} CsvColumns;

/* Finds the delimiter and the header: the first row that names the most keys. A key that is a number stands for that
 * column, from 1, and needs no header. */
CsvColumns columns_survey(const LineSample *head, const Vocabulary *keys);

typedef enum Split {
    SPLIT_RECORD,
    SPLIT_NOTHING, /* a blank line, a comment, a title or a header */
    SPLIT_FOREIGN, /* text of some other kind */
    SPLIT_BROKEN,
} Split;

typedef struct RecordSplitter {
    Syntax syntax;
    const Vocabulary *keys;    /* to slots */
    bool nested;               /* some key has a dot */
    const CsvColumns *columns; /* for CSV */
    Ignored ignored; /* by the keys. Unless it is nothing, the caller may look at `pairs` only on a file's first line */

    Pairs pairs;
    const Line *line;
    Split split;
    WordCache slots; /* by key */
    GStringChunk *nested_values;
} RecordSplitter;

void record_splitter_clear(RecordSplitter *splitter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RecordSplitter, record_splitter_clear)

/* Adds the record's values to `fields`; they last until the next split. `cache` may be NULL with IGNORES_NOTHING. */
Split record_split(RecordSplitter *splitter, ParseCache **cache, const Line *line, Fields *fields);
/* Why a record is SPLIT_BROKEN. */
const char *record_fault(const RecordSplitter *splitter, const Line *line);
