/* A line that gave no event and says that a lock was taken keeps mutual exclusion from passing. But many programs tell
 * of one entry twice, and a format reads only one of the two lines:
 *
 *     Node 1 has all replies, entering critical section        no event
 *     Node 1 ENTERED                                           enter
 *
 * So such a line does no harm if the process that it names is inside, or enters within the next few lines.
 *
 * A file's last line may have been cut before it could say that much. It counts if it starts as an entry's line does,
 * in that file or another. */
#pragma once

#include "input/inputs.h"
#include "trace/log.h"

typedef struct EntrySentence {
    uint32_t source, line;
    char *text;
    bool unfinished; /* it says nothing of an entry, but it has no line end */
    bool record;     /* only a value of the record says so. The text is then the whole line */
} EntrySentence;

/* An array of EntrySentence that frees their texts. */
GArray *entry_sentences_new(void);
/* Adds a REMARK_UNREAD for the first few of the sentences that tell of no entry in the log's runs. */
void remark_unread_sentences(Log *log, const Inputs *inputs, const GArray *candidates);
