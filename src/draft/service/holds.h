/* Pairs the lock lines into holds, by the columns that their phrases now take for the lock and the holder. */
#pragma once

#include "draft/service/service.h"

/* What became of one phrase's lines. */
typedef struct PhraseTally {
    unsigned paired;        /* an entry that ended, a request that was answered, or another line inside its own hold */
    unsigned repeated;      /* an entry that another phrase also tells of */
    unsigned while_taken;   /* an entry inside a hold that another phrase began */
    unsigned after_refusal; /* an end of a hold, from one whose last try was refused */
} PhraseTally;

typedef struct Holds {
    unsigned entries, closed;
    unsigned early_exits;  /* with no entry, before a stretch's first closed hold: they began before the stretch */
    unsigned overlaps;     /* closed holds that begin inside another of their lock */
    unsigned by_chance;    /* about so many would overlap if nothing kept them apart */
    unsigned unlike;       /* overlaps of holds that differ in a word that could be a part of the lock's name */
    bool has_unclear_exit; /* it names no lock, and its holder has several */
    unsigned refusals, refused_while_free;
    unsigned outlasted;   /* closed holds that last longer than the entry's lease */
    int64_t usual_length; /* the median, of closed holds */
    GHashTable *tallies;
} Holds;

Holds holds_of(const Service *service);
void holds_clear(Holds *holds);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Holds, holds_clear)
PhraseTally *holds_tally(const Holds *holds, const Phrase *phrase);

/* From the start of the sentence to the end of the message. */
Text sentence_of(const LockLine *line);
/* One number for the line's values in these columns, whichever columns hold them. */
uint64_t line_key(const LockLine *line, ColumnSet columns);
/* The value in the first of these columns that the line's phrase has; or "". */
Text line_value(const Service *service, const LockLine *line, ColumnSet columns);
/* False if the line has no duration in the column, or one with no unit. */
bool line_duration(const Service *service, const LockLine *line, ColumnSet column, int64_t *duration);
