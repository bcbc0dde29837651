/* A bounded sample of the logs, cut into tokens and grouped by shape.
 *
 *     10:00:03.120 [node-2] took lock orders/17      a row
 *     TIME         [VALUE ] took lock VALUE          its shape, with three columns
 *
 * A structured record's row is the tokens of its text, followed by one token for each other key. */
#pragma once

#include "draft/shapes/lexicon.h"
#include "ingest/structure.h"
#include "input/inputs.h"
#include "time/parse.h"
#include "trace/event.h"

enum {
    MOST_TOKENS = 120, /* of a row; the rest is ignored */
    MOST_KEYS = 40,
    NOWHERE = -1, /* an absent position in a shape */
};

typedef enum TokenKind {
    TOKEN_WORD,
    TOKEN_MARK,
    TOKEN_SPACE,
    /* These may differ between the rows of one shape. */
    TOKEN_VALUE,
    TOKEN_TIME,
    TOKEN_LEVEL,
} TokenKind;

typedef struct Token {
    uint32_t term;
    uint8_t kind; /* TokenKind */
    uint8_t key;  /* 0 in the text, else one more than the key's id */
} Token;

/* A term is a distinct text: all tokens with that text share it. */
typedef struct CorpusTerm {
    Meaning meaning;
    uint32_t stem;     /* "node-" of node-2; else NONE */
    uint32_t identity; /* a term that is the same for node-2, Node2 and 2, unless a column mixes stems */
    int64_t time;      /* what it is as a time, or NO_VALUE */
    bool digits;       /* it has only digits */
    bool has_digit;
    bool plain_word; /* it has no digit, and is no path */
} CorpusTerm;

typedef struct TokenRow {
    uint32_t first_token, token_count;
    uint32_t file;
    uint32_t author; /* a term for the process that wrote it, going by its file, wrapper or heading */
    int64_t time;    /* by its wrapper, or NO_VALUE */
    Text text;
} TokenRow;

/* The values at one position of a shape. */
typedef struct ShapeColumn {
    Meaning label;      /* the meaning of its key, of its stem, or of the word before it */
    bool self_labelled; /* the label is from its own text */
    Meaning direction;  /* MEANS_TO or MEANS_FROM, from a word shortly before it */
    bool counts_things; /* as the 2 of "sent to 2 peers" */
    uint32_t distinct;  /* the number of different values */
    uint32_t stem;      /* the stem that all values share, or NONE */
    bool digits, names; /* all values are only digits; none has any */
    bool times;         /* all are spelled as times, or are counts since 1970 */
    bool decimals;
    bool follows_author; /* each author has a value of its own; one author may have several */
} ShapeColumn;

/* What a shape's words say. Scores run from 0 to 5. From SURE up, a person would agree with them. */
typedef struct Wording {
    float enter, exit;
    bool indirect;       /* it shows an entry or exit only through a message, or a grant to another */
    bool wants;          /* it asks for the lock, or waits */
    bool wants_entry;    /* it says in so many words that it wants to enter */
    bool may_share;      /* it speaks of a read lock or a shared lock */
    bool held_state;     /* it shows an entry only by naming a state, as "state: HELD" does */
    int verb;            /* the position of the word that says most, or NOWHERE */
    int message_word;    /* the position of the word that names its message, or NOWHERE */
    Meaning direction;   /* MEANS_SEND, MEANS_RECEIVE or 0 */
    MessageKind message; /* if it has a direction */
    bool prompts;        /* it is part of a menu, or asks the user to type */
    bool also_replies;   /* it receives a request, and answers on the same line */
    bool defers;         /* it puts off a reply */
    bool send_failed;    /* it tells of a message that could not be sent */
    Meaning all;         /* the meanings of all its words, but for those of a menu */
} Wording;

#define SURE 3

typedef struct LineShape {
    const Token *tokens; /* of its first row */
    int length;
    int text_length;      /* the tokens before those of keys */
    GArray *rows;         /* uint32_t, rising */
    ShapeColumn *columns; /* by position */
    Wording wording;
} LineShape;

typedef struct CorpusFile {
    const Source *source;
    bool ignored;
} CorpusFile;

/* Where a ShiViz log has the line with the host and its vector clock. */
typedef enum VectorLine {
    VECTORS_NONE,
    VECTORS_BEFORE,
    VECTORS_AFTER,
} VectorLine;

typedef struct Corpus {
    GArray *files; /* CorpusFile */
    GArray *rows;  /* TokenRow, file after file */
    Token *tokens;
    uint32_t token_count, token_capacity;
    GPtrArray *shapes;        /* LineShape, commonest first */
    Names names;              /* of terms */
    GArray *terms;            /* CorpusTerm */
    uint32_t byte_terms[256]; /* by byte: the term that is just that byte, plus one; or 0 */
    bool whole;               /* the logs hold nothing more */
    bool indented;
    char *file_stem; /* what stands before the number in the files' names, if numbers tell them apart; else NULL */

    Syntax syntax;
    Names keys;
    uint32_t text_key, message_key, outcome_key; /* or NONE */
    Names refusals;                              /* the outcomes of attempts that failed */
    VectorLine vectors;

    GPtrArray *samples; /* which own the rows' text */
    TimeParser *times;
    Text last_time; /* the last time that was found, pointing into its line */
} Corpus;

static inline TokenRow *corpus_row(const Corpus *corpus, uint32_t row)
{
    return &g_array_index(corpus->rows, TokenRow, row);
}

static inline CorpusTerm *corpus_term(const Corpus *corpus, uint32_t term)
{
    return &g_array_index(corpus->terms, CorpusTerm, term);
}

static inline Token *corpus_tokens(const Corpus *corpus, uint32_t row)
{
    return &corpus->tokens[corpus_row(corpus, row)->first_token];
}

static inline const CorpusTerm *corpus_cell(const Corpus *corpus, uint32_t row, int position)
{
    return corpus_term(corpus, corpus_tokens(corpus, row)[position].term);
}

static inline CorpusFile *corpus_file(const Corpus *corpus, uint32_t file)
{
    return &g_array_index(corpus->files, CorpusFile, file);
}

static inline const LineShape *corpus_shape(const Corpus *corpus, uint32_t shape)
{
    return g_ptr_array_index(corpus->shapes, shape);
}

static inline uint32_t row_file(const Corpus *corpus, uint32_t row)
{
    return corpus_row(corpus, row)->file;
}

/* The identity of the process that wrote the row. */
static inline uint32_t row_author(const Corpus *corpus, uint32_t row)
{
    return corpus_term(corpus, corpus_row(corpus, row)->author)->identity;
}

/* 0 unless the token is a word. */
static inline Meaning word_meaning(const Corpus *corpus, const Token *token)
{
    return token->kind == TOKEN_WORD ? corpus_term(corpus, token->term)->meaning : 0;
}

/* What stands round and between the items of a printed queue. */
#define LIST_MARKS "[], '\""

/* Whether the token is a whole queue, such as "[3, 1]". */
static inline bool token_is_list(const Corpus *corpus, const Token *token)
{
    return token->kind == TOKEN_VALUE && !token->key && *names_get(&corpus->names, token->term) == '[';
}

static inline uint32_t shape_row(const LineShape *shape, uint32_t index)
{
    return g_array_index(shape->rows, uint32_t, index);
}
