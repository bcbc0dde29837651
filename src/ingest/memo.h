/* Remembers what short words meant. Every line asks about the same few keys, kinds and processes, and this answers
 * without a call. A word may be forgotten at any time, so the caller must be able to work it out again. */
#pragma once

#include "base/base.h"

enum {
    MEMO_BITS = 8,
    MEMO_WORD_BYTES = 16
};

typedef struct MemoSlot {
    uint64_t head, tail; /* with the length, the word itself */
    uint32_t tag;        /* the length, plus the memo's era */
    uint32_t meaning;
} MemoSlot;

/* Starts zeroed. */
typedef struct Memo {
    uint32_t era;
    MemoSlot slots[1 << MEMO_BITS];
} Memo;

static inline void memo_forget(Memo *memo)
{
    memo->era += 2 * MEMO_WORD_BYTES;
    if (memo->era == 0)
        memset(memo, 0, sizeof *memo);
}

/* Loads that overlap take the place of a loop. */
static inline MemoSlot memo_spell(Text word)
{
    MemoSlot spelling = {0};
    const unsigned char *bytes = (const unsigned char *)word.data;
    if (word.length >= 8) {
        memcpy(&spelling.head, bytes, 8);
        memcpy(&spelling.tail, bytes + word.length - 8, 8);
    } else if (word.length >= 4) {
        uint32_t head, tail;
        memcpy(&head, bytes, 4);
        memcpy(&tail, bytes + word.length - 4, 4);
        spelling.head = head;
        spelling.tail = tail;
    } else {
        spelling.head = bytes[0] << 8 | bytes[word.length / 2];
        spelling.tail = bytes[word.length - 1];
    }
    return spelling;
}

/* What `work_out` says that the word means. */
__attribute__((always_inline)) static inline uint32_t
memo_recall(Memo *memo, Text word, uint32_t (*work_out)(void *data, Text word), void *data)
{
    if (word.length - 1 >= MEMO_WORD_BYTES)
        return work_out(data, word);
    MemoSlot spelling = memo_spell(word);
    spelling.tag = memo->era + (uint32_t)word.length;
    uint64_t hash = (spelling.head * 131 + (spelling.tail ^ spelling.tail >> 32)) * UINT64_C(0x9e3779b97f4a7c15);
    MemoSlot *slot = &memo->slots[hash >> (64 - MEMO_BITS)];
    if (G_UNLIKELY(slot->head != spelling.head || slot->tail != spelling.tail || slot->tag != spelling.tag)) {
        spelling.meaning = work_out(data, word);
        *slot = spelling;
    }
    return slot->meaning;
}
