/* The inside of a sink: one thread's parsers and buffers, and the batch that it is filling. Readers need only reader.h.
 */
#pragma once

#include "base/append.h"
#include "ingest/joins.h"
#include "ingest/reader.h"
#include "ingest/word_cache.h"
#include "input/inputs.h"
#include "trace/author.h"
#include "trace/log.h"

/* Told of each line as it is read, in order and on one thread. */
typedef struct Watcher {
    /* The reader is a format file's, and `rule` an index into its rules. */
    void (*matched)(void *data, Location location, Text text, const Reader *reader, unsigned rule);
    /* `cause` is NULL unless it is a bad line. */
    void (*unmatched)(void *data, Location location, Text text, const char *cause);
    void *data;
} Watcher;

/* A time that lacks its date or zone. The merge completes it from the time before, which may be in another chunk. */
typedef struct IncompleteTime {
    uint32_t event;
    uint8_t field; /* Field */
    uint8_t gap;   /* TimeGap */
    bool local;
} IncompleteTime;

/* The events of one run within one batch. */
typedef struct RunPart {
    Trace *trace;
    GArray *incomplete; /* IncompleteTime */
    bool starts_run;
    uint32_t label; /* its events' `run` field, among the batch's labels; or NONE */
} RunPart;

/* A whole file that gave nothing but events of one run, and lines that are only counted. */
typedef struct PlainFile {
    uint32_t source;
    uint32_t end; /* of its events, in the batch's first part */
    uint64_t events, unmatched;
    uint8_t naming;
} PlainFile;

/* All that was read from one chunk of a file. Small files share a batch, so that its names are interned only once. */
typedef struct EventBatch {
    GArray *plain_files; /* PlainFile: those before `source`. The counts below leave them out, but for `bytes` */
    uint32_t source;
    uint64_t bytes;
    uint32_t lines; /* how many, if they are numbered from the chunk's start; else 0 */
    GArray *parts;  /* RunPart; those from `used` on are kept for their memory */
    unsigned used;
    Names labels;
    GArray *labelled; /* by label: the index of its RunPart */
    uint64_t events;  /* including those that --lock leaves out */
    uint64_t unmatched, bad, unread;
    GArray *remarks;    /* Remark, with no file */
    GArray *sentences;  /* EntrySentence */
    GPtrArray *assumed; /* names and values of options in turn */
    bool drafted;
    bool process_ids;        /* some step's `id` beside its lock only repeats the number of its process */
    bool lock_ids;           /* some step has any other id there */
    unsigned unsure;         /* as in Log */
    uint8_t naming;          /* the PROCESS_FROM_ flags of ingest/holders.h */
    uint32_t ambiguous_line; /* the first whose date could be read in two ways, or 0 */
    GError *error;
    uint32_t error_line; /* or 0 if the error names its own place */
} EventBatch;

EventBatch *batch_new(void);
void batch_free(EventBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventBatch, batch_free)

/* Which parts of a wrapper's envelope name the process. */
typedef enum Naming {
    NAMING_HOST,
    NAMING_PID,          /* there is only one host */
    NAMING_HOST_AND_PID, /* some host runs a program twice at once */
} Naming;

/* What is the same for every thread. */
typedef struct SinkSettings {
    Names locks; /* keep only these, unless it is empty */
    bool zoned;  /* local times are not all UTC */
    Naming naming;
    bool untrusted;    /* the lines may assume no option */
    bool keeps_tokens; /* for ingest/views/views.h */
    bool detected;     /* nobody chose the format, so the lines of another one are not left out on purpose */
    DateOrder date_order;
    const Watcher *watcher;
} SinkSettings;

/* Starts zeroed but for its rules. */
struct Sink {
    const SinkSettings *rules;
    const Reader *reader;
    const Source *source;
    Text file_process;
    Text prefix;  /* of the current line, or a value in it, if that may name a holder */
    Text lock_id; /* of the current line: see KEY_LOCK_ID */
    EventBatch *batch;
    RunPart *part;
    uint64_t fields_given; /* how many events named their process, plus how many their time */

    TimeParser *times, *common_times;
    IncompleteTime next_times[3]; /* of the event that is being made */
    unsigned next_time_count;
    GArray *items;      /* ListItem */
    bool saw_semaphore; /* in the name of a lock */
    GString *name, *lock;
    GString *list; /* what `pairs` may point into */
    Pairs pairs;
    GString *entry_line;                  /* the batch's first line that was an entry, or "" */
    WordCache kinds, messages, processes; /* by a field's text as it was found */
    ParseCache *parse_caches[CACHED_PARSERS];
    ParseCache *like_events;      /* has events for like_events_read, or is NULL */
    uint64_t like_events_missed;  /* the offset of the only line whose event may now be kept */
    Text like_events_line;        /* that line, as it stands in the file */
    unsigned like_events_refused; /* lines of this chunk whose events could not be kept, since the last that was */
    Joins joins;                  /* of the current line */
    uint64_t renamed;             /* the fields that the reader has `values` for */
};

void sink_clear(Sink *sink);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sink, sink_clear)

/* Empties the batch and starts to fill it. */
void sink_begin(Sink *sink, EventBatch *batch, const Reader *reader, const Source *source, uint32_t source_index);
/* Whether the file that has just been read is a PlainFile, so that the batch can take another. */
bool batch_can_go_on(const EventBatch *batch);
/* Goes on to another file of the same reader, in the same batch. */
void sink_next_file(Sink *sink, const Source *source, uint32_t source_index);
/* Adds a remark about the line, unless the text is empty. */
void sink_remark(Sink *sink, RemarkKind kind, const Line *line, Text text);
/* Later events go to the run of this name. */
void sink_select_run(Sink *sink, Text label);
/* Adds an event whose process and lock are set. */
void sink_push(Sink *sink, const Event *event);

/* The steps of sink_emit that like_events.h takes too. */

/* What the fields' words for the event and the message mean, as event_from_word gives it. It must hold for like lines
 * too, so it is NONE if the event's word has a digit, and leaves out a message that has one. */
uint32_t sink_meaning(Sink *sink, const Fields *fields);
/* Those of the `present` fields that an event of this kind has a use for. */
uint64_t fields_in_use(uint64_t present, EventKind kind);
/* Gives a time the date or year that it lacks, if its wrapper's time has that. */
void sink_complete_time(Sink *sink, ParsedTime *time, Text of_wrapper);
/* Counts an event of this lock. NONE if those are not kept. */
uint32_t sink_lock(Sink *sink, Text name);
/* With no name, it is the wrapper's process or the file's. */
uint32_t sink_process(Sink *sink, Text name, const Envelope *envelope);
/* The name that a wrapper gives the process, or "". It lasts until the sink is next used. */
Text sink_wrapper_process(Sink *sink, const Envelope *envelope);
/* False if the event has no author. */
bool sink_author(const Sink *sink, EventKind kind, const Fields *fields, const Envelope *envelope, Author *author);
/* A process, PEER_ALL or NONE. */
uint32_t sink_peer(Sink *sink, EventKind kind, Text name);

/* Whether such an event's line would become the `entry_line`. */
static inline bool sink_awaits_entry(const Sink *sink, EventKind kind)
{
    return !sink->entry_line->len && kind == EVENT_ENTER;
}

/* Counts an event, and says whether those of its lock are kept. */
static inline bool sink_wants(Sink *sink, Text lock)
{
    sink->batch->events++;
    if (!sink->rules->locks.count || !lock.length || names_find(&sink->rules->locks, lock) != NONE)
        return true;
    sink->next_time_count = 0;
    return false;
}

Text shortest_path(Text path, GString *result);

/* `./run//a.lock` and `run/a.lock` are one file. The result may be in `buffer`. */
static inline Text plain_lock_name(Text lock, GString *buffer)
{
    for (size_t i = 1; i < lock.length; i++)
        if (G_UNLIKELY(lock.data[i] == '/' || lock.data[i] == '\\') &&
            (lock.data[i - 1] == '.' || lock.data[i - 1] == '/'))
            return shortest_path(lock, buffer);
    return lock;
}

/* Whether the time needs an IncompleteTime. */
static inline bool sink_must_complete(const Sink *sink, ParsedTime time)
{
    return time.gap != TIME_WHOLE || (time.local && sink->rules->zoned);
}

static inline bool parse_whole_time(TimeParser *parser, Text text, ParsedTime *time)
{
    return text.length && time_parse(parser, text, time) == text.length;
}

/* The value under the reader's `values` for that field. */
Text sink_rename(const Sink *sink, Field field, Text value);
