/* Reads a shape's words, a clause at a time: "got every reply, entering" enters, and "asks to enter" does not. */
#include "draft/shapes/shapes.h"
#include "draft/shapes/steps.h"
#include "input/text.h"

typedef struct Clause {
    int count;
    int positions[MOST_TOKENS + MOST_KEYS];
    Meaning meanings[MOST_TOKENS + MOST_KEYS + 1]; /* a zero follows the last */
    Meaning all;
    bool question;
    bool addressed; /* its line has a value that something goes to */
} Clause;

static bool is_infinitive(const Clause *clause, int i)
{
    return i && clause->meanings[i - 1] == MEANS_TO && clause->positions[i - 1] + 2 == clause->positions[i];
}

/* Whether the clause's i-th word tells of something that is only wanted, or denied. */
static bool is_wanted_or_denied(const Clause *clause, int i)
{
    if (clause->question || clause->all & (MEANS_NOT | MEANS_TOTAL))
        return true;
    if (clause->meanings[i] & MEANS_GRANT) /* as in "request granted" */
        return false;
    for (int k = 0; k <= i + 1; k++)
        if (clause->meanings[k] & MEANS_WANT)
            return true;
    return false;
}

/* How firmly the clause's i-th word has one of these meanings: 3 for `strong` and 1 for `weak`, plus 2 if the clause
 * names a lock. A word that shows it only indirectly, as in "sent release", scores 2 in all. */
static float score_of(const Clause *clause, int i, Meaning strong, Meaning weak, bool *indirect)
{
    Meaning meaning = clause->meanings[i], others = meaning & MEANS_SECTION;
    if (!(meaning & (strong | weak)) || is_wanted_or_denied(clause, i))
        return 0;
    for (int k = 0; k < clause->count; k++)
        others |= k != i || meaning & strong ? clause->meanings[k] : 0;
    bool object = others & (MEANS_SECTION | MEANS_LOCK);
    bool in_message = clause->all & (MEANS_SEND | MEANS_RECEIVE) && clause->all & MEANS_A_KIND;
    bool granted = clause->all & MEANS_GRANT && (clause->addressed || !object);
    bool gets_request = meaning & MEANS_RECEIVE && clause->all & MEANS_REQUEST; /* as in "got CS request" */
    *indirect =
        (granted && !(meaning & MEANS_ENTER)) || (in_message && (meaning & MEANS_A_KIND || !object)) || gets_request;
    if (*indirect)
        return meaning & (strong | MEANS_GRANT) ? 2 : 0;
    bool bare_lock = meaning & MEANS_LOCK && clause->count <= 2 && i + 1 == clause->count;
    return (meaning & strong ? 3.0F : meaning & MEANS_GRANT || bare_lock ? 2.0F : 1.0F) + (object ? 2.0F : 0.0F);
}

bool is_progressive(const Corpus *corpus, const Token *token)
{
    Text word = corpus->names.texts[token->term];
    return word.length > 3 && (!g_ascii_strcasecmp(word.data + word.length - 3, "ing") ||
                               !g_ascii_strcasecmp(word.data + word.length - 3, "ndo"));
}

static void weigh_verbs(const Corpus *corpus, const LineShape *shape, const Clause *clause, Wording *wording)
{
    bool ends = false;
    for (int i = 0; i < clause->count; i++)
        ends |= clause->meanings[i] & (MEANS_EXIT | MEANS_END) && !is_wanted_or_denied(clause, i);
    /* "Finished executing" and "released the lock" leave, but "entered at the end" does not. */
    bool leaves = ends && (clause->all & MEANS_EXIT || !(clause->all & MEANS_ENTER));
    for (int i = 0; i < clause->count; i++) {
        bool indirect = false;
        float score = leaves ? score_of(clause, i, MEANS_EXIT, MEANS_END, &indirect)
                             : score_of(clause, i, MEANS_ENTER, MEANS_HOLD | MEANS_GRANT, &indirect);
        /* We prefer "entered" and "leaving": "entering" may come before the wait, and "left" after the hand-over. */
        if (score > 0 && is_progressive(corpus, &shape->tokens[clause->positions[i]]) == leaves)
            score += 0.25F;
        /* As in "csEnter called" and "ready to enter", which may come before the wait. */
        if (!leaves && (clause->all & MEANS_CALL || is_infinitive(clause, i)))
            score = MIN(score, SURE);
        if (score > MAX(wording->enter, wording->exit)) {
            wording->verb = clause->positions[i];
            wording->indirect = indirect;
        }
        float *best = leaves ? &wording->exit : &wording->enter;
        *best = MAX(*best, score);
    }
}

static void weigh_others(const Clause *clause, Wording *wording)
{
    bool later = false, wish = false;
    for (int i = 0; i < clause->count; i++) {
        Meaning meaning = clause->meanings[i], phrase = meaning | clause->meanings[i + 1];
        wording->may_share |= meaning & MEANS_READ && phrase & MEANS_LOCK && phrase & MEANS_HOLD;
        wording->wants |= meaning & MEANS_WANT && !(clause->all & (MEANS_NOT | MEANS_TOTAL));
        later |= meaning & MEANS_LATER;
        wish |= meaning & MEANS_WANT && !(meaning & MEANS_QUEUE);
        wording->wants_entry |= wish && meaning & (MEANS_ENTER | MEANS_SECTION) &&
                                !(clause->all & (MEANS_NOT | MEANS_TOTAL | MEANS_LATER | MEANS_EXIT | MEANS_REPLY));
    }
    wording->wants &= !later;
}

static bool token_is(const Corpus *corpus, const LineShape *shape, int position, const char *const *texts)
{
    return position < shape->text_length && text_is_one_of(corpus->names.texts[shape->tokens[position].term], texts);
}

#define TOKEN_IS(position, ...) token_is(corpus, shape, position, (const char *const[]){__VA_ARGS__, NULL})

/* As "Enter 1 to ask for the lock", "Enter your choice" and "type 'go'". */
static bool is_prompt(const Corpus *corpus, const LineShape *shape, const Clause *clause)
{
    for (int i = 0; i < clause->count; i++) {
        int verb = clause->positions[i], next = verb + 2;
        if (!TOKEN_IS(verb, "enter", "type", "input", "ingrese") || !TOKEN_IS(verb + 1, " ") ||
            next >= shape->text_length)
            continue;
        bool offers_key = shape->columns[next].distinct == 1 && clause->meanings[i + 1] & MEANS_TO;
        bool asks_for_a_value =
            !i && TOKEN_IS(next, "the", "a", "an", "number") && !(clause->all & (MEANS_SECTION | MEANS_LOCK));
        if (offers_key || asks_for_a_value || TOKEN_IS(next, "your") || (!i && TOKEN_IS(next, "'", "\"")))
            return true;
    }
    return clause->count && clause->meanings[0] & MEANS_PROMPT;
}

/* Whether the value is one digit, the same in every row, that stands alone and that no word just before it names. */
static bool may_number_an_item(const Corpus *corpus, const LineShape *shape, int position)
{
    const Token *token = &shape->tokens[position];
    const ShapeColumn *column = &shape->columns[position];
    return column->digits && column->distinct == 1 && corpus->names.texts[token->term].length == 1 &&
           (!position || (token[-1].kind == TOKEN_SPACE && !(column->label & MEANS_COUNTER) &&
                          (position < 2 || token[-2].kind != TOKEN_WORD)));
}

/* As "2. Leave", "2) Leave" and "2 - Exit", before any other word for a step. */
static bool is_menu_item(const Corpus *corpus, const LineShape *shape)
{
    for (int at = 0; at < shape->text_length && !(word_meaning(corpus, &shape->tokens[at]) & MEANS_AN_ACT); at++) {
        if (TOKEN_IS(at, "("))
            break;
        if (may_number_an_item(corpus, shape, at) &&
            ((TOKEN_IS(at + 1, ".", ")") && TOKEN_IS(at + 2, " ")) ||
             (TOKEN_IS(at + 2, "-") && TOKEN_IS(at + 4, "enter", "exit", "request", "release"))))
            return true;
    }
    return false;
}

static void end_clause(const Corpus *corpus, const LineShape *shape, Clause *clause, LineWords *words, Wording *wording)
{
    clause->meanings[clause->count] = 0;
    if (is_prompt(corpus, shape, clause)) {
        wording->prompts = true;
    } else {
        weigh_verbs(corpus, shape, clause, wording);
        weigh_others(clause, wording);
        wording->all |= clause->all;
        for (int i = 0; i < clause->count && !clause->question; i++)
            words->items[words->count++] = (LineWord){clause->meanings[i], clause->positions[i], clause->positions[0]};
    }
    clause->count = 0;
    clause->all = 0;
    clause->question = false;
}

/* As the first state of "WANTED -> HELD" and of "from HELD to RELEASED". */
static bool is_former_state(const Corpus *corpus, const LineShape *shape, int position)
{
    Meaning states = MEANS_WANT | MEANS_STATE | MEANS_EXIT | MEANS_END;
    Meaning first = word_meaning(corpus, &shape->tokens[position]);
    if (!(first & states))
        return false;
    bool after_from = position >= 2 && TOKEN_IS(position - 2, "from"), changes = false;
    for (int at = position + 1; at < shape->text_length && shape->tokens[at].kind < TOKEN_VALUE; at++) {
        Meaning second = word_meaning(corpus, &shape->tokens[at]);
        if (arrow_at(corpus, shape, at) == MEANS_TO || (after_from && TOKEN_IS(at, "to")))
            changes = true;
        else if (shape->tokens[at].kind == TOKEN_WORD)
            return changes && second & states && (first | second) & MEANS_STATE;
    }
    return false;
}

/* The meaning of a word in its line. "To other nodes" means to all, and "took 3ms" takes no lock. */
static Meaning meaning_at(const Corpus *corpus, const LineShape *shape, int position)
{
    if (is_former_state(corpus, shape, position))
        return 0;
    if (TOKEN_IS(position, "took") && position + 2 < shape->text_length &&
        g_ascii_isdigit(*names_get(&corpus->names, shape->tokens[position + 2].term)))
        return 0;
    Meaning meaning = word_meaning(corpus, &shape->tokens[position]);
    bool plural = g_str_has_suffix(names_get(&corpus->names, shape->tokens[position].term), "s");
    bool all = meaning & MEANS_PROCESS && plural && position >= 2 && TOKEN_IS(position - 2, "other");
    return all ? meaning | MEANS_ALL : meaning;
}

/* "Sending: RELEASE" is one clause. */
static bool ends_clause(char mark, TokenKind before)
{
    return strchr(",.;!?(]|", mark) || (mark == ':' && before >= TOKEN_VALUE) || (mark == '-' && before == TOKEN_SPACE);
}

/* As "state: held" and "HELD, clock 7", which say no more than that. "Held 5 ms" and "held by 2" name no state. */
static bool ends_in_held_state(const Corpus *corpus, const LineShape *shape, const LineWords *words)
{
    int last = words->count - 1;
    while (last >= 0 && words->items[last].meaning & (MEANS_COUNTER | MEANS_GRAMMAR))
        last--;
    if (last < 0 || words->items[last].meaning != (MEANS_HOLD | MEANS_STATE))
        return false;
    Text word = corpus->names.texts[shape->tokens[words->items[last].position].term];
    return g_ascii_isupper(word.data[word.length - 1]) ||
           (last && last + 1 == words->count && words->items[last - 1].meaning & (MEANS_GRAMMAR | MEANS_TO));
}

Wording wording_of(const Corpus *corpus, const LineShape *shape)
{
    Wording wording = {.verb = NOWHERE, .message_word = NOWHERE, .message = MESSAGE_OTHER};
    Clause clause = {0};
    LineWords words;
    words.count = 0;
    wording.prompts = is_menu_item(corpus, shape);
    if (wording.prompts)
        return wording;
    for (int position = 0; position < shape->length; position++)
        clause.addressed |= shape->columns[position].direction & MEANS_TO;
    for (int position = 0; position < shape->length; position++) {
        const Token *token = &shape->tokens[position];
        char mark = token->kind == TOKEN_MARK ? *names_get(&corpus->names, token->term) : 0;
        /* In "already has the token and enters", only the first half is no news. */
        if (clause.all & MEANS_NOT && TOKEN_IS(position, "and", "so", "but"))
            end_clause(corpus, shape, &clause, &words, &wording);
        if (token->kind == TOKEN_WORD) {
            clause.positions[clause.count] = position;
            clause.all |= clause.meanings[clause.count++] = meaning_at(corpus, shape, position);
        }
        clause.question = mark == '?';
        if (mark && ends_clause(mark, position ? token[-1].kind : TOKEN_MARK))
            end_clause(corpus, shape, &clause, &words, &wording);
    }
    end_clause(corpus, shape, &clause, &words, &wording);
    read_message_words(corpus, shape, &words, &wording);
    /* A line about a message may mention the state too. */
    wording.held_state = wording.enter > wording.exit && wording.enter < SURE && wording.message == MESSAGE_OTHER &&
                         !wording.direction && !wording.defers && ends_in_held_state(corpus, shape, &words);
    wording.enter = wording.held_state ? SURE : wording.enter;
    return wording;
}

float shape_score(const LineShape *shape, EventKind event)
{
    const Wording *wording = &shape->wording;
    bool leaves = wording->exit >= wording->enter;
    return (event == EVENT_EXIT) != leaves ? 0 : leaves ? wording->exit : wording->enter;
}

static double weight_of(const LineShape *shape)
{
    return MAX(shape->wording.enter, shape->wording.exit) + g_bit_storage(shape->rows->len) / 2.0;
}

static int weightiest_first(const void *a, const void *b)
{
    return COMPARE(weight_of(*(const LineShape *const *)b), weight_of(*(const LineShape *const *)a));
}

GPtrArray *shapes_worded_as(const Corpus *corpus, EventKind event, unsigned most)
{
    GPtrArray *shapes = g_ptr_array_new();
    for (uint32_t id = 0; id < corpus->shapes->len; id++)
        if (shape_score(corpus_shape(corpus, id), event) > 0)
            g_ptr_array_add(shapes, corpus->shapes->pdata[id]);
    g_ptr_array_sort(shapes, weightiest_first);
    g_ptr_array_set_size(shapes, (int)MIN(shapes->len, most));
    return shapes;
}
