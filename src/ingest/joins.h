/* Records where the bytes of a joined value came from, such as those of "web-1/4008" for the template '{host}/{pid}'.
 * ingest/like_events.h can then join the same pieces of a later line. */
#pragma once

#include "base/append.h"

enum {
    MOST_JOINED_PIECES = 24 /* of a line */
};

typedef struct JoinedPiece {
    const char *value; /* the start of the joined value; NULL until that is complete */
    size_t at;         /* where the piece starts in that value */
    Text from;
} JoinedPiece;

/* Those of one line. Starts zeroed. */
typedef struct Joins {
    unsigned count; /* above MOST_JOINED_PIECES if some were not recorded */
    JoinedPiece pieces[MOST_JOINED_PIECES];
} Joins;

/* Adds a piece to the value that is being made in `out`. */
static inline void join_add(Joins *joins, GString *out, Text piece)
{
    if (joins->count < MOST_JOINED_PIECES)
        joins->pieces[joins->count] = (JoinedPiece){NULL, out->len, piece};
    joins->count += joins->count <= MOST_JOINED_PIECES;
    append_text(out, piece);
}

/* Says where the complete value is kept, and returns it. */
static inline Text join_end(Joins *joins, Text value)
{
    for (unsigned i = joins->count <= MOST_JOINED_PIECES ? joins->count : 0; i && !joins->pieces[i - 1].value; i--)
        joins->pieces[i - 1].value = value.data;
    return value;
}
