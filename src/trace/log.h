/* Everything that was read: the runs, where they came from, and the way back from an event to its line's text. */
#pragma once

#include "trace/options.h"
#include "trace/trace.h"

/* Gives a line's text again, from the files or from a database. */
typedef struct LineReader {
    /* Replaces `out` with valid UTF-8, without the line's end. False if the text is no longer to be had. */
    bool (*read)(void *data, Location location, GString *out);
    GDestroyNotify free;
    void *data;
} LineReader;

typedef enum RemarkKind {
    REMARK_BAD_LINE,    /* a line that should have been an event and could not be read */
    REMARK_UNMATCHED,   /* a line that nothing matched, and that looks as if it mattered */
    REMARK_PASSED_OVER, /* a file that is no log */
    REMARK_FORMAT,      /* how the log was read, or what this kind of log cannot show; may have several lines */
    REMARK_UNREAD,      /* a line or a file that may hold an entry, and was not read */
    REMARK_SAME_NAME,   /* an entry that may be a re-entry, or another holder's under the same name */
    REMARK_UNSURE_HOLD, /* a hold that several logs of one lock do not settle */
    REMARK_UNSURE_DAY,  /* a time with no date, whose day the log does not settle */
} RemarkKind;

/* Something about the reading that the report should say. */
typedef struct Remark {
    RemarkKind kind;
    char *file;    /* or NULL */
    uint32_t line; /* or 0 */
    char *text;
} Remark;

/* For g_array_set_clear_func. */
void remark_clear(void *data);

/* What a format file says that its rules may have wrong, under its key `unsure`. */
typedef enum Unsure {
    UNSURE_SECTIONS, /* which lines are entries and exits, or of which lock */
    UNSURE_MESSAGES, /* some lines may be messages, and are not read */
    UNSURE_STEPS,    /* anything else: requests, stamps, restarts */
    UNSURE_COUNTS,   /* the lines that are read as messages may count too many or too few */
    UNSURE_LOCKS,    /* what is read as the name of a lock may be the id of one hold */
    UNSURE_ZONE,     /* lines name no zone and their deadlines do, so a lease may seem hours too long */
    UNSURE_KINDS,
} Unsure;

extern const char *const unsure_names[UNSURE_KINDS];

typedef struct Log {
    GPtrArray *runs;    /* Trace, finished; at least one, which may be empty */
    GPtrArray *sources; /* the files' names, as they are cited */
    LineReader lines;
    Options *options; /* those given, then what the format or the database assumes */

    char *format;             /* the name of the format that was used */
    bool drafted;             /* the format is a guess */
    bool draft_accounts;      /* and yet it accounts for every line that could matter */
    bool joined;              /* it tells a server's view and its clients' as one */
    unsigned unsure;          /* a bit for each Unsure */
    uint64_t unmatched_lines; /* lines that gave no event and were not known, bad ones included */
    uint64_t bad_lines;
    GArray *remarks; /* Remark; only the first few of each kind */
} Log;

/* An empty log with no runs and a copy of the options. */
Log *log_new(const Options *options);
void log_free(Log *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Log, log_free)

void log_remark(Log *log, RemarkKind kind, const char *file, uint32_t line, const char *format, ...)
    G_GNUC_PRINTF(5, 6);

/* NULL if the log has none of that kind. */
const Remark *log_first_remark(const Log *log, RemarkKind kind);

/* Whether a remark of that kind may be about these lines of the file, which may be NULL. A remark with no line is about
 * every line of the log, and so are those that were too many to keep. */
bool log_may_have_remark(const Log *log, RemarkKind kind, const char *file, uint32_t first, uint32_t last);

/* Whether the log is that of a server which refuses an unlock by anyone but the holder. `log` may be NULL. */
bool log_guards_unlocks(const Log *log);

static inline const Trace *log_run(const Log *log, unsigned run)
{
    return g_ptr_array_index(log->runs, run);
}

const char *log_file_of(const Log *log, const Trace *trace, uint32_t event);
/* The text of the event's line, in `buffer`; "" if it is gone. It may hold control characters. One thread at a time. */
const char *log_text_of(const Log *log, const Trace *trace, uint32_t event, GString *buffer);
