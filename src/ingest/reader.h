/* A reader turns one kind of log into events. To add one, write a file that defines a Reader and list it in
 * readers.c; a log that one pattern a line can read needs only a file in schemas/formats. */
#pragma once

#include "ingest/parse_cache.h"
#include "input/lines.h"
#include "time/parse.h"

typedef struct Reader Reader;
/* Receives a reader's output: events, bad lines and notes for the report. */
typedef struct Sink Sink;

/* A format file's `values` for one field. */
typedef struct Renames {
    Vocabulary from; /* to an id in `to` */
    Names to;
} Renames;

struct Reader {
    const char *name; /* readers that share one are variants, such as a server's text and JSON logs */
    const char *description;
    const char *cannot_show;      /* for the report: what this kind of log leaves unknown; or NULL */
    const char *const *assume;    /* names and values of options in turn, ending with NULL; or NULL */
    const char *time;             /* how sink_emit and sink_parse_time read times; NULL for the common spellings */
    const Renames *renames;       /* by Field; or NULL */
    const Pattern *ignored_files; /* or NULL */
    bool uses_file_names;         /* the fields that it gives may come from a file's name */

    /* If set, a line that holds none of these words is sure to be unmatched, and the reader need not get it. */
    const WordSearch *words;

    /* If set, one state sees all the lines of a file and its rotation, in order. Otherwise each chunk of a file gets a
     * state of its own, on any thread, and its lines are numbered from the chunk's start until they are merged. */
    bool in_order;

    /* Whether a file that starts with these lines is of this kind. May be NULL. */
    bool (*detect)(const Reader *reader, const LineSample *head);
    /* Finds what every chunk must know about the file's start, such as its columns. `open` gets the result, which is
     * freed with g_free. May be NULL. */
    void *(*survey)(const Reader *reader, const LineSample *head);
    /* Adds to one file's survey what another file of the log shows. May be NULL. */
    void (*share)(void *survey, const void *other);

    void *(*open)(const Reader *reader, const Source *source, const void *survey);
    /* Gets blank lines too. A line for which it calls nothing on the sink is known and ignored. */
    void (*read)(void *state, const Line *line, Sink *sink);
    /* After the last line. May be NULL. */
    void (*finish)(void *state, Sink *sink);
    GDestroyNotify close;
};

/* The readers written in C, in the order that they are tried; ends with NULL. */
extern const Reader *const *readers;
extern const Reader jsonl_reader, csv_reader, logfmt_reader, redis_monitor_reader, postgresql_stderr_reader,
    postgresql_csv_reader, postgresql_json_reader, etcd_plain_reader, etcd_json_reader, zookeeper_reader, jepsen_reader,
    mysql_general_reader, innodb_reader, jvm_threads_reader;
/* Adds one reader from a higher layer. Call it before anything is read. */
void readers_put_first(const Reader *reader);

/* Makes an event of text, as docs/events.md describes it. If it cannot, it counts a bad line and returns false. */
bool sink_emit(Sink *sink, const Fields *fields, const Line *line);

/* A reader may have a parser for its lines, and another for a text within them. */
typedef enum CachedParser {
    PARSER_OF_RECORDS,
    PARSER_OF_TEXT,
    PARSER_OF_WRAPPED, /* not the reader's: it has whole lines, for ingest/like_events.h */
    CACHED_PARSERS,
} CachedParser;

/* For parse_with_cache. It lasts for as long as this thread uses one reader or, if that has a survey, reads one file.
 */
ParseCache **sink_parse_cache(Sink *sink, CachedParser parser);

/* For a reader that works an event out for itself: start from event_blank, and set the kind, location, flags, times and
 * numbers. The location may be that of an earlier line. An empty process is the file's, and an empty lock the only one.
 */
void sink_add(Sink *sink, Event *event, Text process, Text lock);
Location sink_location(const Sink *sink, const Line *line);
/* Reads the whole text as a time. */
bool sink_parse_time(Sink *sink, Text text, ParsedTime *time);
/* Sets FIELD_TIME, FIELD_EARLIEST or FIELD_UNTIL of the next event to be added. Unlike a plain assignment, this
 * records the time's resolution and has its zone and missing date applied. */
void sink_set_time(Sink *sink, Event *event, Field field, ParsedTime time);

/* Starts the file's next run. Does nothing if the current run has no events yet. */
void sink_new_run(Sink *sink);
/* A line that is not known. A blank one is not counted. If it says that a lock was taken, it is also unread. */
void sink_unmatched(Sink *sink, const Line *line);
/* A line that may be an entry or an exit, and gives no event. Mutual exclusion then cannot pass. */
void sink_unread(Sink *sink, const Line *line);
/* The same for a line that is counted in another way, such as a bad line. */
void sink_may_be_entry(Sink *sink, const Line *line);
/* A line that should have been an event. Returns false. */
bool sink_bad_line(Sink *sink, const Line *line, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* A sentence for the report about what this log cannot show. It is said once, however often it is given. */
void sink_caveat(Sink *sink, const char *text);
/* Like Reader.assume, for an option that only the lines reveal. It cannot set a zone: those are fixed before reading.
 */
void sink_assume(Sink *sink, const char *option, const char *value);
/* The events come from a draft, and are to be judged as cautiously. */
void sink_mark_drafted(Sink *sink);
/* The events come from a format that was unsure of these things: a list of `unsure_names`. */
void sink_mark_unsure(Sink *sink, Text names);
/* Stops the whole reading with this error, which is given the file's name and the line's number. */
void sink_fail(Sink *sink, const Line *line, const char *format, ...) G_GNUC_PRINTF(3, 4);
