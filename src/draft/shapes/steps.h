/* The steps of corpus_new, in their order. A step calls only those above it. Private to src/draft/shapes. */
#pragma once

#include "draft/shapes/corpus.h"

#define LINES_TO_JUDGE 40 /* how many lines at the start of a file decide its syntax */
#define DIGITS "0123456789"

/* tokens.c: gives a text's term; and adds tokens to the last row. */
uint32_t corpus_intern(Corpus *corpus, Text text);
void corpus_add_text(Corpus *corpus, Text text);
void corpus_add_cell(Corpus *corpus, uint32_t key, Text value);

/* One line of JSON, logfmt or CSV. */
typedef struct KeyedRecord {
    uint32_t file;
    const Line *line;
    uint32_t values[MOST_KEYS]; /* by key: a term, or NONE */
} KeyedRecord;

/* records.c: sets the corpus's syntax and keys. The records that it returns count only if the syntax is not text. */
GArray *records_of(Corpus *corpus);
/* Whether the key, such as "ok" or "status", says how an attempt went. */
bool names_an_outcome(const Corpus *corpus, uint32_t key);
/* rows.c: makes the rows of corpus->samples. */
void corpus_add_rows(Corpus *corpus);
/* outcomes.c: finds the outcome's key, and empties the rows of attempts that failed. */
void corpus_drop_refusals(Corpus *corpus);
/* lock_names.c: turns the words that name locks into values. */
void corpus_find_lock_names(Corpus *corpus);
/* name_words.c: turns one group of words that are names, such as alice and bob, into values. False if it finds none. */
bool corpus_find_names(Corpus *corpus);
/* The words of a shape that state something: those of its questions and prompts are left out. */
typedef struct LineWord {
    Meaning meaning;
    int position;
    int clause; /* the position of its clause's first word */
} LineWord;

typedef struct LineWords {
    int count;
    LineWord items[MOST_TOKENS + MOST_KEYS];
} LineWords;

/* group.c: MEANS_TO if the token is the head of an arrow to the right, MEANS_FROM for one to the left, and else 0. */
Meaning arrow_at(const Corpus *corpus, const LineShape *shape, int position);
/* message_words.c: fills in what the wording says about messages. */
void read_message_words(const Corpus *corpus, const LineShape *shape, const LineWords *words, Wording *wording);
/* wording.c: the shape's columns must be described already. */
Wording wording_of(const Corpus *corpus, const LineShape *shape);
/* group.c: makes the shapes from the rows of the files that are not ignored; and fills in their columns and wording. */
void corpus_group(Corpus *corpus);
void corpus_describe_shapes(Corpus *corpus);
