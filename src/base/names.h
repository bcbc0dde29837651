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
    NameSlot *slots; /* twice the capacity */
    GStringChunk *storage;
} Names;

uint32_t names_intern(Names *names, Text name);
/* NONE if the name was never interned. */
uint32_t names_find(const Names *names, Text name);
void names_clear(Names *names);

static inline const char *names_get(const Names *names, uint32_t id)
{
    return names->texts[id].data;
}

/* strcmp, with runs of digits compared as numbers: P2 comes before P10. */
int names_compare(const char *a, const char *b);
