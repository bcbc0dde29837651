/* Remembers what short words meant. Every line asks about the same few keys, kinds and processes, and this answers
 * without a call. A word may be forgotten at any time, so the caller must be able to work it out again. */
#pragma once

#include "base/names.h"

enum {
    MEMO_BITS = 9,
    MEMO_TRIES = 4, /* neighbouring slots that a word may be in */
};

typedef struct MemoSlot {
    TextEnds ends; /* with the length, the word itself */
    uint32_t tag;  /* the length, plus the memo's era */
    uint32_t meaning;
} MemoSlot;

/* Starts zeroed. */
typedef struct Memo {
    uint32_t era;
    MemoSlot slots[(1 << MEMO_BITS) + MEMO_TRIES];
} Memo;

static inline void memo_forget(Memo *memo)
{
    memo->era += 2 * TEXT_ENDS_BYTES;
    if (memo->era == 0)
        memset(memo, 0, sizeof *memo);
}

/* What `work_out` says that the word means. */
__attribute__((always_inline)) static inline uint32_t
memo_recall(Memo *memo, Text word, uint32_t (*work_out)(void *data, Text word), void *data)
{
    if (word.length - 1 >= TEXT_ENDS_BYTES)
        return work_out(data, word);
    TextEnds ends = text_ends(word);
    uint32_t tag = memo->era + (uint32_t)word.length;
    uint64_t hash = (ends.head * 131 + (ends.tail ^ ends.tail >> 32)) * UINT64_C(0x9e3779b97f4a7c15);
    MemoSlot *slot = &memo->slots[hash >> (64 - MEMO_BITS)];
    for (int tries = 1; G_UNLIKELY(slot->ends.head != ends.head || slot->ends.tail != ends.tail || slot->tag != tag);
         slot++) {
        if (slot->tag <= memo->era || tries++ == MEMO_TRIES) {
            *slot = (MemoSlot){ends, tag, work_out(data, word)};
            break;
        }
    }
    return slot->meaning;
}
