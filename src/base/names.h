/* Interned names, numbered from 0 in order of first sight. One thread at a time; a zeroed table is empty. */
#pragma once

#include "base/base.h"

typedef struct NameSlot {
    uint32_t hash;
    uint32_t id; /* plus one, so that zero is a free slot */
} NameSlot;

typedef struct Names {
    uint32_t count;
    Text *texts; /* by id; each is also terminated */
    uint32_t capacity;
    NameSlot *slots; /* at least twice the capacity */
    GStringChunk *storage;
} Names;

uint32_t names_intern(Names *names, Text name);
/* Interns all of `from`, and returns the ids in `to`, by those in `from`. Free them with g_free. */
uint32_t *names_merge(Names *to, const Names *from);
/* NONE if the name was never interned. */
uint32_t names_find(const Names *names, Text name);
/* Empties the table, and keeps its memory if it was well used. */
void names_forget(Names *names);
void names_clear(Names *names);

static inline const char *names_get(const Names *names, uint32_t id)
{
    return names->texts[id].data;
}

/* strcmp, with runs of digits compared as numbers: P2 comes before P10. */
int names_compare(const char *a, const char *b);

/* A text's first and last bytes. With its length, they are the whole of a text of up to TEXT_ENDS_BYTES. */
typedef struct TextEnds {
    uint64_t head, tail;
} TextEnds;

enum {
    TEXT_ENDS_BYTES = sizeof(TextEnds)
};

/* Loads that overlap take the place of a loop. */
static inline TextEnds text_ends(Text text)
{
    const unsigned char *bytes = (const unsigned char *)text.data;
    TextEnds ends = {0};
    if (text.length >= 8) {
        memcpy(&ends.head, bytes, 8);
        memcpy(&ends.tail, bytes + text.length - 8, 8);
    } else if (text.length >= 4) {
        uint32_t head, tail;
        memcpy(&head, bytes, 4);
        memcpy(&tail, bytes + text.length - 4, 4);
        ends = (TextEnds){head, tail};
    } else if (text.length) {
        ends = (TextEnds){bytes[0] << 8 | bytes[text.length / 2], bytes[text.length - 1]};
    }
    return ends;
}
