/* Groups rows by shape, and describes each shape's columns. */
#include "draft/shapes/steps.h"
#include "ingest/usual_words.h"
#include "input/text.h"

#define ADDRESS_WORDS 3 /* between "to" and a port */
/* A count that would fall outside these years is no time of day. */
#define EARLIEST_EPOCH (DAY * 365 * 30)
#define LATEST_EPOCH (DAY * 365 * 90)

static void shape_free(void *data)
{
    LineShape *shape = data;
    g_array_unref(shape->rows);
    g_free(shape->columns);
    g_free(shape);
}

static int commonest_first(const void *left, const void *right)
{
    const LineShape *a = *(LineShape *const *)left, *b = *(LineShape *const *)right;
    return a->rows->len != b->rows->len ? COMPARE(b->rows->len, a->rows->len)
                                        : COMPARE(shape_row(a, 0), shape_row(b, 0));
}

static LineShape *shape_new(const Token *tokens, int length)
{
    LineShape *shape = g_new(LineShape, 1);
    *shape = (LineShape){tokens, length, 0, g_array_new(false, false, sizeof(uint32_t))};
    while (shape->text_length < length && !tokens[shape->text_length].key)
        shape->text_length++;
    return shape;
}

void corpus_group(Corpus *corpus)
{
    g_clear_pointer(&corpus->shapes, g_ptr_array_unref);
    corpus->shapes = g_ptr_array_new_with_free_func(shape_free);
    Names seen = {0};
    for (uint32_t row = 0; row < corpus->rows->len; row++) {
        uint32_t count = corpus_row(corpus, row)->token_count, code[MOST_TOKENS + MOST_KEYS];
        if (!count || corpus_file(corpus, row_file(corpus, row))->ignored)
            continue;
        g_assert(count <= G_N_ELEMENTS(code));
        const Token *tokens = corpus_tokens(corpus, row);
        for (uint32_t i = 0; i < count; i++)
            code[i] = (tokens[i].kind <= TOKEN_MARK ? tokens[i].term : 0) << 9 | tokens[i].key << 3 | tokens[i].kind;
        uint32_t id = names_intern(&seen, (Text){(const char *)code, count * sizeof *code});
        if (id == corpus->shapes->len)
            g_ptr_array_add(corpus->shapes, shape_new(tokens, (int)count));
        g_array_append_val(corpus_shape(corpus, id)->rows, row);
    }
    names_clear(&seen);
    g_ptr_array_sort(corpus->shapes, commonest_first);
}

/* Marks two stems that occur in one column. They are then part of the name: reader-1 is not writer-1. */
static void compare_stems(const CorpusTerm *a, const CorpusTerm *b, bool *mixed)
{
    if (a->stem != b->stem && a->stem != NONE)
        mixed[a->stem] = true;
    if (a->stem != b->stem && b->stem != NONE)
        mixed[b->stem] = true;
}

static void find_mixed_stems(const Corpus *corpus, const LineShape *shape, int position, bool *mixed)
{
    for (uint32_t i = 1; i < shape->rows->len; i++)
        compare_stems(corpus_cell(corpus, shape_row(shape, 0), position),
                      corpus_cell(corpus, shape_row(shape, i), position), mixed);
}

static void settle_identities(Corpus *corpus)
{
    g_autofree bool *mixed = g_new0(bool, corpus->terms->len + 1);
    for (uint32_t id = 0; id < corpus->shapes->len; id++) {
        const LineShape *shape = corpus_shape(corpus, id);
        for (int position = 0; position < shape->length; position++)
            if (shape->tokens[position].kind == TOKEN_VALUE)
                find_mixed_stems(corpus, shape, position, mixed);
    }
    for (uint32_t row = 1; row < corpus->rows->len; row++)
        compare_stems(corpus_term(corpus, corpus_row(corpus, row - 1)->author),
                      corpus_term(corpus, corpus_row(corpus, row)->author), mixed);
    for (uint32_t id = 0; id < corpus->terms->len; id++) {
        CorpusTerm *term = corpus_term(corpus, id);
        if (term->stem != NONE && mixed[term->stem]) {
            term->stem = NONE;
            term->identity = id;
        }
    }
}

Meaning arrow_at(const Corpus *corpus, const LineShape *shape, int position)
{
    const Token *token = &shape->tokens[position];
    const char *text = names_get(&corpus->names, token->term);
    const char *before = position ? names_get(&corpus->names, token[-1].term) : "";
    if (g_str_equal(text, "→") || (g_str_equal(text, ">") && (*before == '-' || *before == '=')))
        return MEANS_TO;
    return g_str_equal(text, "←") || (g_str_equal(text, "-") && *before == '<') ? MEANS_FROM : 0;
}

/* The meaning of the nearest word before a position, which is moved to it. No value may stand between. */
static Meaning word_before(const Corpus *corpus, const LineShape *shape, int *position)
{
    while (--*position >= 0 && shape->tokens[*position].kind < TOKEN_VALUE) {
        const Token *token = &shape->tokens[*position];
        if (token->kind == TOKEN_WORD)
            return corpus_term(corpus, token->term)->meaning;
        if (arrow_at(corpus, shape, *position))
            return arrow_at(corpus, shape, *position);
    }
    *position = 0;
    return 0;
}

/* Whether what looks like a process may be the lock, as in "lock id=7", "lock on node-2" and "lock for user 7". The
 * position is that of the further of the two words. */
static bool may_name_the_lock(const Corpus *corpus, const LineShape *shape, Meaning near, Meaning far, int position)
{
    if (near & MEANS_ID || near == MEANS_GRAMMAR)
        return far & MEANS_LOCK;
    return far == MEANS_GRAMMAR && word_before(corpus, shape, &position) & MEANS_LOCK;
}

static Meaning key_meaning(Text key)
{
    static const Meaning meanings[KEY_MEANINGS] = {
        [FIELD_PROCESS] = MEANS_PROCESS, [FIELD_HOST] = MEANS_PROCESS, [FIELD_THREAD] = MEANS_THREAD,
        [FIELD_LOCK] = MEANS_LOCK,       [KEY_TO] = MEANS_TO,          [KEY_FROM] = MEANS_FROM};
    UsualKey usual = usual_key(key);
    return meaning_of(key) | (usual.meaning == NONE ? 0 : meanings[usual.meaning]);
}

/* As in "votes for 3" and "grant for node 3". */
static bool follows_reply_for(const Corpus *corpus, const LineShape *shape, int position)
{
    Meaning near = word_before(corpus, shape, &position);
    if (near & MEANS_PROCESS)
        word_before(corpus, shape, &position);
    return position && text_is(corpus->names.texts[shape->tokens[position].term], "for") &&
           word_before(corpus, shape, &position) & MEANS_REPLY;
}

static void label_column(const Corpus *corpus, const LineShape *shape, int position, ShapeColumn *column)
{
    const Token *token = &shape->tokens[position];
    Meaning own = corpus_term(corpus, token->term)->meaning & (MEANS_PROCESS | MEANS_THREAD | MEANS_LOCK);
    Meaning near = token->key ? key_meaning(corpus->keys.texts[token->key - 1]) : word_before(corpus, shape, &position);
    Meaning far = !token->key && near & (MEANS_PROCESS | MEANS_GRAMMAR) ? word_before(corpus, shape, &position) : 0;
    /* In "lock user-7" the word "lock" beats the stem "user-". In "lock_id", the part "lock" beats "id". */
    column->self_labelled = own && !(near & MEANS_LOCK) && !column->names;
    column->label = column->self_labelled ? own : near;
    if (column->label == MEANS_GRAMMAR && !column->digits) /* as in "lock on orders" */
        column->label |= far & MEANS_LOCK;
    if (column->label & MEANS_LOCK)
        column->label &= ~MEANS_PROCESS;
    else if (column->label & MEANS_PROCESS && !token->key && may_name_the_lock(corpus, shape, near, far, position))
        column->label |= MEANS_LOCK;
    if (!near && !token->key) /* as in "to philosopher 3" */
        far = word_before(corpus, shape, &position);
    column->direction = (near | far) & (MEANS_TO | MEANS_FROM);
}

/* An address has its direction before the host, as in "to localhost:5002" and "to {ip='10.0.0.2', port=5002}". */
static Meaning direction_of_address(const Corpus *corpus, const LineShape *shape, int position)
{
    const Token *token = &shape->tokens[position];
    bool is_port = shape->columns[position].label & MEANS_PROCESS;
    for (int at = position - 1; at >= 0 && shape->tokens[at].kind != TOKEN_WORD && at >= position - 2; at--)
        is_port |= text_is(corpus->names.texts[shape->tokens[at].term], ":");
    for (int at = position - 1, words = 0; is_port && !token->key && at >= 0 && words <= ADDRESS_WORDS; at--) {
        Meaning meaning = arrow_at(corpus, shape, at) | word_meaning(corpus, &shape->tokens[at]);
        if (meaning & (MEANS_TO | MEANS_FROM))
            return meaning & (MEANS_TO | MEANS_FROM);
        if (meaning & (MEANS_AN_ACT | MEANS_COUNTER) || shape->columns[at].distinct > 1 || shape->columns[at].digits)
            break;
        words += shape->tokens[at].kind == TOKEN_WORD;
    }
    return 0;
}

static bool counts_things(const Corpus *corpus, const LineShape *shape, int position)
{
    const Token *token = &shape->tokens[position];
    if (position + 2 >= shape->text_length || token[1].kind != TOKEN_SPACE ||
        shape->columns[position].label & MEANS_PROCESS)
        return false;
    Meaning next = word_meaning(corpus, &token[2]);
    return next & (MEANS_ALL | MEANS_DEFER) ||
           (next & MEANS_PROCESS && g_str_has_suffix(names_get(&corpus->names, token[2].term), "s"));
}

/* By term. Each column has a number, its mark, so this need not be cleared between columns. */
typedef struct TermSeen {
    uint32_t as_value, as_author, as_first_value; /* the mark of the last column that used the term so */
    uint32_t first_value;                         /* of an author; NONE once it has had another */
} TermSeen;

static bool follows_author(const Corpus *corpus, const LineShape *shape, int position, TermSeen *seen, uint32_t mark)
{
    unsigned authors = 0, first_values = 0, varied = 0;
    for (uint32_t i = 0; i < shape->rows->len; i++) {
        uint32_t row = shape_row(shape, i), value = corpus_tokens(corpus, row)[position].term;
        TermSeen *author = &seen[corpus_row(corpus, row)->author];
        if (author->as_author != mark) {
            author->as_author = mark;
            author->first_value = value;
            authors++;
            first_values += seen[value].as_first_value != mark;
            seen[value].as_first_value = mark;
        } else if (author->first_value != value && author->first_value != NONE) {
            author->first_value = NONE;
            varied++;
        }
    }
    return varied <= 1 && authors > 1 + varied && first_values + varied >= authors;
}

static ShapeColumn column_of(const Corpus *corpus, const LineShape *shape, int position, TermSeen *seen, uint32_t mark)
{
    const CorpusTerm *first = corpus_cell(corpus, shape_row(shape, 0), position);
    ShapeColumn column = {.stem = first->stem, .digits = true, .names = true, .times = true, .decimals = true};
    for (uint32_t i = 0; i < shape->rows->len; i++) {
        uint32_t row = shape_row(shape, i), id = corpus_tokens(corpus, row)[position].term;
        const CorpusTerm *term = corpus_term(corpus, id);
        column.distinct += seen[id].as_value != mark;
        seen[id].as_value = mark;
        column.stem = term->stem == column.stem ? column.stem : NONE;
        column.digits &= term->digits;
        column.names &= !term->has_digit;
        column.decimals &= !term->digits && term->time != NO_VALUE;
        column.times &= term->time >= EARLIEST_EPOCH && term->time <= LATEST_EPOCH;
    }
    column.times |= shape->tokens[position].kind == TOKEN_TIME;
    column.follows_author = follows_author(corpus, shape, position, seen, mark);
    label_column(corpus, shape, position, &column);
    return column;
}

void corpus_describe_shapes(Corpus *corpus)
{
    settle_identities(corpus);
    g_autofree TermSeen *seen = g_new0(TermSeen, corpus->terms->len + 1);
    for (uint32_t id = 0, mark = 0; id < corpus->shapes->len; id++) {
        LineShape *shape = corpus->shapes->pdata[id];
        g_free(shape->columns);
        shape->columns = g_new0(ShapeColumn, shape->length);
        for (int position = 0; position < shape->length; position++)
            if (shape->tokens[position].kind >= TOKEN_VALUE)
                shape->columns[position] = column_of(corpus, shape, position, seen, ++mark);
        for (int position = 0; position < shape->length; position++) {
            ShapeColumn *column = &shape->columns[position];
            column->counts_things = column->digits && counts_things(corpus, shape, position);
            if (!column->direction && shape->tokens[position].kind == TOKEN_VALUE && position < shape->text_length &&
                follows_reply_for(corpus, shape, position))
                column->direction = MEANS_TO;
            if (!column->direction && column->digits)
                column->direction = direction_of_address(corpus, shape, position);
        }
        shape->wording = wording_of(corpus, shape);
    }
}
