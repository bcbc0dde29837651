/* What ingest/like_events.h keeps of a line's event: its kind, and the places of its values.
 *
 * A value that does not stand in the line as one piece gets a place in a second text, the tail. A later line gets the
 * same tail, with its own bytes copied over those that came from the line:
 *
 *     10:04:17 web-1 app[4008]: acquired lock orders        web-1/4008
 *              [ a ]     [b ]                               [ a ] [b ]     the process is '{host}/{pid}'
 */
#pragma once

#include "ingest/sink.h"

enum {
    WORD_BYTES = sizeof(uint64_t), /* a count is read as one word */
    LONGEST_TAIL = 208,
    IN_TAIL = 0x8000, /* added to the start of a place in the tail */
    MOST_TAIL_COPIES = 12,
};

typedef struct TailCopy {
    uint16_t to, from, length;
} TailCopy;

/* A value that the line lacks has a length of 0. The tail's text follows the copies in memory. */
typedef struct LikeModel {
    uint8_t kind, message;
    uint8_t copy_count;
    uint16_t tail_length;
    ValuePlace process, lock, peer, time, wrapper_time, clock, stamp, author;
    TailCopy copies[];
} LikeModel;

static inline const char *like_model_tail(const LikeModel *model)
{
    return (const char *)&model->copies[model->copy_count];
}

/* `raw` is the line as it stands in the file. Returns the model's size in bytes, or 0 if the event cannot have one.
 * The caller frees the model with g_free. */
size_t like_model_make(Sink *sink, const Fields *fields, const Line *line, Text raw, LikeModel **made);
