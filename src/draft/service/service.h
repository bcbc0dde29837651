/* Drafts a format for a service's log, in which few lines are about locks and those are English sentences.
 *
 *     stretch.c    finds the lock lines in one stretch of a log
 *     gather.c     has stretches all over the logs searched, and groups their lines by phrase
 *     columns.c    finds the values on those lines: blanks in the sentence, keys, and tokens of the prefix
 *     choose.c     chooses the columns that name the holder, by how entries and exits then pair up
 *     locks.c      does the same for the lock
 *     rules.c      writes the format file
 *
 * Each value is read with the pattern that the format file will have, so the choice is tested on what will be read. */
#pragma once

#include "base/names.h"
#include "base/times.h"
#include "draft/search/choices.h"
#include "draft/service/sentence.h"
#include "input/pattern.h"

/* The first columns are the blanks. */
enum {
    COLUMN_FILE = BLANKS,
    COLUMN_HOST, /* this and the next are a wrapper's */
    COLUMN_PID,
    FIXED_COLUMNS,
    MOST_COLUMNS = 42, /* a format file has room for so many names */
};

/* A bit for each column. */
typedef uint64_t ColumnSet;
#define COLUMN(index) ((ColumnSet)1 << (index))

typedef enum Role {
    ROLE_NONE,
    ROLE_HOST,
    ROLE_HOLDER,
    ROLE_EITHER, /* it is probably the holder, and may be the lock */
    ROLE_LOCK,
    ROLE_LOCK_ID, /* the lock, or just one hold of it */
    ROLE_SUBJECT, /* what the work is about, such as an order. It may have a lock of its own */
    ROLE_LEASE,
    ROLE_HELD,
    ROLE_WAITED,
    ROLE_OK,
    ROLE_MODE,
    ROLE_EXCLUSIVE, /* true or false */
} Role;

typedef struct Column {
    Role role;
    const char *name;    /* of its group */
    const char *pattern; /* from the start of the line; NULL for the fixed columns */
    const char *unit;    /* of a duration that is a bare number, or NULL */
    bool is_pid;
    bool by_place;       /* it is a token of the prefix, so a line with a shorter prefix does not have it */
    bool may_name_a_run; /* it names no thing such as an order, and may only tell one hold from the next */
    bool may_be_rival;   /* a refusal may name the present holder under this key */
} Column;

/* The lines that one rule reads. */
typedef struct Phrase {
    Sentence sentence;
    const char *pattern;
    Pattern *compiled;
    unsigned lines;
    uint32_t example; /* its first line */
    ColumnSet has;    /* the columns that its lines have */

    ColumnSet lock, holder;
    bool ignored, unread;
    bool only_if_held;
    bool after_exit;        /* of ACT_DISOWNED: the exit is logged before it */
    ColumnSet held, waited; /* of a line that tells of a whole hold, at its end */
} Phrase;

typedef struct LockLine {
    Text text;
    Phrase *phrase;
    size_t start;                  /* of its sentence */
    uint32_t stretch;              /* no lock line is left out between two lines of one stretch */
    int64_t time;                  /* or NO_VALUE */
    uint32_t values[MOST_COLUMNS]; /* or NONE */
} LockLine;

typedef struct Service {
    GArray *lines;      /* LockLine, file after file */
    GPtrArray *phrases; /* Phrase, in the order of their rules */
    Names values;
    GStringChunk *texts;
    bool whole;        /* these are all the lock lines */
    bool sparse;       /* the logs are long, and nearly all about other things */
    bool says_more;    /* most lines are not about locks */
    bool has_a_logger; /* most lock lines have a date or a level */

    Column columns[MOST_COLUMNS];
    unsigned column_count;

    ColumnSet holder;
    ColumnSet author; /* it tells holders apart, but cannot be a part of their names */
    ColumnSet lease;
    ColumnSet pid;
    int64_t stall; /* how long an exit's line may follow the release */
    bool lock_is_guessed;
    bool lock_may_be_a_run; /* the guess may be only the id of one hold */
    DraftDoubt doubt;
    const char *unsure_of_steps;
} Service;

static inline LockLine *service_line(const Service *service, uint32_t index)
{
    return &g_array_index(service->lines, LockLine, index);
}

static inline Phrase *service_phrase(const Service *service, unsigned index)
{
    return g_ptr_array_index(service->phrases, index);
}

/* The lowest column of the set, as a set. */
static inline ColumnSet first_column(ColumnSet columns)
{
    return columns & -columns;
}

Service *service_gather(const Inputs *inputs, unsigned jobs, GError **error);
void service_free(Service *service);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Service, service_free)
/* Whether the line has a level, or is a record with a message. */
bool line_has_a_level(Text line);

void service_find_columns(Service *service);
ColumnSet columns_with_role(const Service *service, Role role);
/* False if the lines tell of no hold, wait or loss. */
bool service_choose(Service *service);
char *service_write(const Service *service);
void service_remarks(const Service *service, GPtrArray *remarks);
