#include "draft/service/stretch.h"

#include "input/limits.h"
#include "input/pattern.h"
#include "input/text.h"

#define WINDOW_BYTES (128 * KIB)

enum {
    LINES_AN_ENTRY = 3 /* of each other act */
};

typedef struct StretchSearch {
    LogStretch *stretch;
    LineBuffer lines;
    WordSearch words;
    Match match;
    GString *pattern;
    GHashTable *patterns; /* those in `found` */
    unsigned acts[ACT_ENTER + 1];
} StretchSearch;

static Text keep(LogStretch *stretch, Text text)
{
    return (Text){text.length ? g_string_chunk_insert_len(stretch->texts, text.data, (gssize)text.length) : "",
                  text.length};
}

/* "block", "clock" and "release" are far commoner than the words that they hold. */
static bool has_lock_word(StretchSearch *search, const Line *line)
{
    static Pattern *word;
    pattern_once(&word, "(?i)(?<![bc])lock|mutex|(?<!re|p)lease|leader|semaphore");
    return pattern_find(word, line->text, 0, line->ascii, &search->match) == FOUND_MATCH;
}

/* Lines such as "account 17 locked" must not use up the room for entries, nor end the search. */
static Act counted_act(Sentence sentence)
{
    return sentence.nounless && sentence.act == ACT_ENTER ? ACT_NONE : sentence.act;
}

bool sentence_changes_a_hold(Sentence sentence)
{
    return counted_act(sentence) > ACT_NOTE;
}

static void take_line(StretchSearch *search, const Line *line)
{
    LogStretch *stretch = search->stretch;
    Sentence sentence = sentence_read(text_cut(line->text, LONGEST_LOCK_LINE), search->pattern);
    if (!sentence.act)
        return;
    stretch->found_bytes += line->text.length;
    bool has_room = search->acts[counted_act(sentence)]++ < LINES_AN_ENTRY * stretch->enough &&
                    line->text.length <= LONGEST_LOCK_LINE;
    stretch->left_out |= !has_room && sentence_changes_a_hold(sentence);
    if (!has_room && (g_hash_table_size(search->patterns) >= MOST_PHRASES ||
                      g_hash_table_contains(search->patterns, search->pattern->str)))
        return;
    char *pattern = g_string_chunk_insert_const(stretch->texts, search->pattern->str);
    g_hash_table_add(search->patterns, pattern);
    sentence.name_key = keep(stretch, sentence.name_key);
    FoundSentence found = {sentence, pattern, keep(stretch, has_room ? line->text : text_of(""))};
    if (line->envelope)
        found.envelope = envelope_copy(line->envelope, stretch->texts);
    g_array_append_val(stretch->found, found);
}

/* Returns where the search has come to: the window's end, unless the stretch has shown enough. */
static uint64_t search_window(StretchSearch *search, uint64_t from, uint64_t to)
{
    LogStretch *stretch = search->stretch;
    lines_search_for(&search->lines, &search->words);
    if (!lines_load(&search->lines, stretch->source, from, to, &stretch->error))
        return from;
    for (Line line; lines_next(&search->lines, &line);) {
        stretch->stopped = search->acts[ACT_ENTER] >= stretch->enough || stretch->found->len == MOST_LOCK_LINES;
        if (stretch->stopped)
            return line.offset;
        if (has_lock_word(search, &line))
            take_line(search, &line);
        lines_judge_search(&search->lines);
    }
    return to;
}

void stretch_search(LogStretch *stretch)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    g_autoptr(GHashTable) patterns = g_hash_table_new(g_str_hash, g_str_equal);
    StretchSearch search = {stretch, {stretch->source->wrapper}, .pattern = pattern, .patterns = patterns};
    static WordSearch *words;
    search.words = *word_search_once(&words, "lock|mutex|lease|leader|semaphore");
    search.words.skips_clocks = true;
    stretch->found = g_array_new(false, false, sizeof(FoundSentence));
    stretch->texts = g_string_chunk_new(16 * KIB);
    uint64_t at = stretch->from;
    while (at < stretch->to && !stretch->stopped && !stretch->error)
        at = search_window(&search, at, MIN(at + WINDOW_BYTES, stretch->to));
    stretch->searched_bytes = at - stretch->from;
    lines_clear(&search.lines);
    match_clear(&search.match);
}

void stretch_free(LogStretch *stretch)
{
    g_array_unref(stretch->found);
    g_string_chunk_free(stretch->texts);
    g_clear_error(&stretch->error);
    g_free(stretch);
}
