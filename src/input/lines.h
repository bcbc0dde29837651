/* A source's lines as readers see them: valid UTF-8, with no line ends, NULs, colour codes or wrapper. */
#pragma once

#include "input/source.h"
#include "input/word_search.h"
#include "input/wrappers.h"

/* The copy's texts are in `storage`. */
Envelope envelope_copy(const Envelope *envelope, GStringChunk *storage);

/* The loaded lines of one part of a source. Starts zeroed, and reuses its memory from one load to the next. */
typedef struct LineBuffer {
    const Wrapper *wrapper; /* taken off each line; may be NULL */
    uint32_t number;        /* of the last line given; the caller resets it */
    bool for_citing;        /* gives an exported record as its host and text, since the rest would hide those */
    /* If set, lines that hold none of these words may be passed over. They are numbered, and counted in `skipped`. */
    const WordSearch *words;
    uint64_t skipped, found;

    char *memory, *buffer; /* the buffer lies in that allocation */
    size_t capacity;
    uint64_t offset; /* of the buffer in the source */
    size_t first, at, end;
    bool reshaped, rewritten;
    uint64_t walked; /* how far lines_walk has loaded */
    bool ends_cut;   /* if the last line is unfinished, whether it looks cut */
    uint32_t *ends;  /* of the next lines */
    uint32_t listed, next_listed;
    uint32_t plain;      /* so many of the first listed lines are ASCII, and have nothing to clean or take off */
    GString *cleaned[2]; /* the line, and the text that was decoded from it */
    Unwrapper unwrapper;
} LineBuffer;

void lines_clear(LineBuffer *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LineBuffer, lines_clear)

/* Sets `words`, and starts `skipped` again. */
void lines_search_for(LineBuffer *lines, const WordSearch *words);
/* Call this after each line. Where most lines have a word, the search only costs time, so this ends it. */
void lines_judge_search(LineBuffer *lines);

/* Loads the lines that start in [from, to), each to its end. Adjacent ranges thus share out a source's lines. */
bool lines_load(LineBuffer *lines, const Source *source, uint64_t from, uint64_t to, GError **error);
/* The loaded lines as they are in the source. */
static inline Text lines_loaded(const LineBuffer *lines)
{
    return lines->end ? (Text){lines->buffer + lines->first, lines->end - lines->first} : text_of("");
}

/* The line lasts until the next call. */
bool lines_next(LineBuffer *lines, Line *line);

/* How many of the next lines are known to be whole. */
static inline unsigned lines_ready(const LineBuffer *lines)
{
    return lines->listed - lines->next_listed;
}

/* One of those lines as it stands in the source, counted from 0. */
Text lines_peek(const LineBuffer *lines, unsigned index);
/* Moves past some of those lines. */
void lines_pass(LineBuffer *lines, unsigned count);

/* Gives each line of the source in turn, loading as it goes. False at the end, and on an error. */
bool lines_walk(LineBuffer *lines, const Source *source, Line *line, GError **error);
/* Makes the line at this offset the next; false if it is not loaded. */
bool lines_seek(LineBuffer *lines, uint64_t offset);

/* Some lines of a source, usually its first, copied into memory. */
typedef struct LineSample {
    const Source *source;
    const Line *lines;
    unsigned count;
    bool whole; /* nothing follows them */
    GStringChunk *storage;
} LineSample;

/* The lines that start in the first `bytes`, without `wrapper`, which is usually the source's. */
LineSample *sample_new(const Source *source, const Wrapper *wrapper, uint64_t bytes, GError **error);

/* The lines that start in [from, to). From `words_from` on, those that hold none of the `words` may be left out. */
typedef struct SamplePart {
    const Wrapper *wrapper;
    uint64_t from, to;
    const WordSearch *words; /* or NULL */
    uint64_t words_from;
} SamplePart;

/* Its lines are numbered from 1. */
LineSample *sample_part(const Source *source, SamplePart part, GError **error);
void sample_free(LineSample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineSample, sample_free)

/* How many of the lines the pattern is found in, counting no further than `enough`. */
unsigned sample_count(const LineSample *sample, const Pattern *pattern, unsigned enough);
