#include "draft/service/sentence.h"

#include "base/times.h"
#include "draft/service/words.h"
#include "draft/shapes/patterns.h"
#include "input/pattern.h"
#include "input/text.h"

enum {
    MOST_WORDS_READ = 96, /* of a line */
    LONGEST_NAME = 3,     /* in tokens */
    WORD_WEIGHT = 4,      /* against 1 for a blank */
};

/* One token, without the full stop, colon or "!" after it. */
#define VALUE "(?>[^" TOKEN_ENDS "]*[^" TOKEN_ENDS ".:!])"

#define QUOTES "\"'`"

const char *const blank_names[BLANKS] = {"kind", "label", "name", "part", "actor", "place", "rival", "detail"};

typedef struct Word {
    Text text;
    Text gap; /* between the word before and this one */
    Sense sense;
} Word;

typedef struct SentenceReader {
    Word words[MOST_WORDS_READ];
    unsigned count;
    Text text;
    bool is_message; /* the text is a record's message, with no prefix */

    Sentence sentence;
    GString *pattern;
    size_t needed; /* the pattern's length up to the last thing that matters */
    Sense first, later;
    unsigned blanks; /* a bit for each Blank so far */
    bool after_mark; /* a comma, or the like, has ended the first clause */
    bool in_later_clause, skipped;
    const Word *name; /* the last word of the lock's name, or NULL */
} SentenceReader;

/* Whether the token is a word such as "thread", or such a word with a number. */
static bool token_names_actor(Text token)
{
    Text word = name_next_word(&token);
    size_t digits = 0;
    for (size_t i = 0; i < token.length; i++)
        digits += g_ascii_isdigit(token.data[i]) || token.data[i] == '-' || token.data[i] == '_';
    return sense_of(word) & SAYS_ACTOR && digits == token.length;
}

static const char *end_of(Text text)
{
    return text.data + text.length;
}

/* A client is a holder in "by client 7", and may be a lock in "for client 7". "Granted to" names the holder too. */
static Sense sense_in_context(const SentenceReader *reader, Text text)
{
    static const char *const parties[] = {"client", "user", "transaction", "txn", "session",
                                          "task",   "job",  "agent",       NULL};
    if (reader->count && reader->words[reader->count - 1].sense & SAYS_BY && text_is_one_of(text, parties))
        return SAYS_ACTOR;
    /* In "taken over from another node", the other one is no rival any more. */
    if (reader->count && text_is_word(reader->words[reader->count - 1].text, "from") && sense_of(text) & SAYS_BUSY)
        return SAYS_BREAK;
    for (unsigned i = 0; text_is_word(text, "to") && i < reader->count; i++)
        if (text_is_word(reader->words[i].text, "granted"))
            return SAYS_BY;
    return sense_of(text);
}

static void add_word(SentenceReader *reader, Text text)
{
    const char *from = reader->count ? end_of(reader->words[reader->count - 1].text) : reader->text.data;
    Sense sense = sense_in_context(reader, text);
    if (text.length && reader->count < MOST_WORDS_READ)
        reader->words[reader->count++] = (Word){text, {from, text.data - from}, sense};
}

/* A colon may join a sentence to its prefix, as in "INFO:root:Acquired", or a name to its noun, as in "lock:a" and
 * "lock_b". */
static void add_token(SentenceReader *reader, Text token)
{
    Sense before = reader->count ? reader->words[reader->count - 1].sense : 0;
    Text rest = token, noun = name_next_word(&rest);
    bool joins_name = noun.data == token.data && rest.length > 1 && strchr(":_-", *rest.data) &&
                      sense_of(noun) & SAYS_LOCK && !sense_of(text_after(rest, 1)) && !sense_of(token);
    const char *last = token.length ? memrchr(token.data, ':', token.length) : NULL, *cut = NULL;
    bool has_noun = false;
    for (unsigned i = 0; joins_name && i < reader->count; i++)
        has_noun |= (reader->words[i].sense & SAYS_LOCK) != 0;
    if (joins_name && !has_noun && before & (SAYS_AN_ACT | SAYS_FOR))
        cut = rest.data;
    else if (last && !before && sense_of((Text){last + 1, end_of(token) - last - 1}))
        cut = last;
    add_word(reader, cut ? (Text){token.data, cut - token.data} : token);
    if (cut)
        add_word(reader, (Text){cut + 1, end_of(token) - cut - 1});
}

/* Some words are a mode only in their place: "a reader lock" but not "the card reader lock", and "for reading" but not
 * "for reading invoices". */
static void find_modes(SentenceReader *reader)
{
    for (Word *word = reader->words, *end = word + reader->count; word < end; word++) {
        bool after_a_name = word > reader->words && !word[-1].sense && text_is(word->gap, " ");
        bool ends_clause = word + 1 == end || !text_is(word[1].gap, " ");
        if (!word->sense && word + 1 < end && word[1].sense & SAYS_LOCK && !after_a_name)
            word->sense = sense_before_noun(word->text);
        else if (ends_clause && word > reader->words && text_is_word(word[-1].text, "for"))
            word->sense |= sense_of_purpose(word->text);
    }
}

static void find_text(SentenceReader *reader, Text line)
{
    static Pattern *message;
    pattern_once(&message, "(?<![\\w.])(?i:msg|@?message|@mt?|event|body|text|RenderedMessage|MessageTemplate)"
                           "(?:\": ?|=)\"(?=[^\"]*?(?i:lock|mutex|lea[sd]e|semaphore))((?:[^\"\\\\]++|\\\\.)++)");
    g_auto(Match) match = {0};
    reader->is_message = pattern_find(message, line, 0, text_is_ascii(line), &match) == FOUND_MATCH;
    const char *json = memmem(line.data, line.length, "{\"", 2);
    reader->text = reader->is_message ? match_group(&match, 1) : json ? (Text){line.data, json - line.data} : line;
}

Text sentence_text(Text line)
{
    SentenceReader reader;
    find_text(&reader, line);
    return reader.text;
}

static bool is_followed_by(const SentenceReader *reader, const Word *word, char c)
{
    return end_of(word->text) < end_of(reader->text) && *end_of(word->text) == c;
}

/* A token that is all marks, such as "-" or "=>". */
static bool is_dash(Text token)
{
    for (const char *at = token.data; at < end_of(token); at = g_utf8_next_char(at))
        if (g_unichar_isalnum(g_utf8_get_char(at)))
            return false;
    return true;
}

/* As "30s", or the 30 of "30 seconds". */
static bool is_quantity(const SentenceReader *reader, unsigned at)
{
    Text text = reader->words[at].text;
    if (!g_ascii_isdigit(*text.data))
        return false;
    static const char *const counted[] = {"attempt", "try", "retry", NULL};
    if (at && text_is_one_of(reader->words[at - 1].text, counted))
        return true;
    if (g_ascii_isdigit(text.data[text.length - 1]) && at + 1 < reader->count &&
        !is_followed_by(reader, &reader->words[at + 1], '='))
        text.length = end_of(reader->words[at + 1].text) - text.data;
    int64_t duration;
    return !g_ascii_isdigit(text.data[text.length - 1]) && duration_parse(text, &duration);
}

static bool gap_has(const Word *word, const char *marks)
{
    for (size_t i = 0; i < word->gap.length; i++)
        if (strchr(marks, word->gap.data[i]))
            return true;
    return false;
}

static void append_text_literal(GString *pattern, Text text)
{
    g_autofree char *copy = g_strndup(text.data, text.length);
    append_literal(pattern, copy);
}

static void write_gap(SentenceReader *reader, const Word *word)
{
    if (reader->skipped)
        g_string_append(reader->pattern, ".*?\\b");
    else if (reader->pattern->len)
        append_text_literal(reader->pattern, word->gap);
    else
        g_string_append(reader->pattern, "\\b");
    reader->skipped = false;
}

static void write_word(SentenceReader *reader, const Word *word, bool matters)
{
    write_gap(reader, word);
    append_text_literal(reader->pattern, word->text);
    reader->sentence.weight += matters * WORD_WEIGHT;
    reader->needed = matters ? reader->pattern->len : reader->needed;
}

/* A blank for `count` tokens, of which this is the first. */
static void write_blank(SentenceReader *reader, const Word *word, Blank blank, unsigned count)
{
    write_gap(reader, word);
    g_string_append_printf(reader->pattern, "(?<%s>" VALUE, blank_names[blank]);
    while (--count)
        g_string_append(reader->pattern, " " VALUE);
    g_string_append(reader->pattern, ")(?!=)");
    reader->blanks |= 1U << blank;
    reader->sentence.weight++;
    reader->needed = reader->pattern->len;
}

static bool is_whole(const SentenceReader *reader)
{
    return reader->first & (SAYS_LOCK | SAYS_VERB_ONLY) && reader->first & SAYS_AN_ACT;
}

static bool wants_name(const SentenceReader *reader)
{
    return reader->first & (SAYS_LOCK | SAYS_VERB_ONLY) && !(reader->blanks & 1U << BLANK_NAME) &&
           !reader->in_later_clause && !reader->skipped;
}

/* Reads a name in quotes or brackets, and returns the number of its words; or 0. */
static unsigned read_quoted_name(SentenceReader *reader, unsigned at)
{
    const Word *word = &reader->words[at];
    char open = word->gap.length > 1 ? word->text.data[-1] : ' ', close = open == '[' ? ']' : open;
    const char *end =
        strchr(QUOTES "[", open) ? memchr(word->text.data, close, end_of(reader->text) - word->text.data) : NULL;
    if (!end || memchr(word->text.data, '=', end - word->text.data) || token_names_actor(word->text))
        return 0;
    write_gap(reader, word);
    g_string_append_printf(reader->pattern, "(?<name>[^\\%c\\\\]+)", close);
    reader->blanks |= 1U << BLANK_NAME;
    reader->sentence.weight++;
    reader->needed = reader->pattern->len;
    unsigned count = 1;
    while (at + count < reader->count && word[count].text.data < end)
        count++;
    reader->name = word + count - 1;
    end -= end[-1] == '\\';
    if (at + count < reader->count)
        reader->words[at + count].gap = (Text){end, word[count].text.data - end};
    return count;
}

/* How many tokens a name has from here. One with a digit is its last. */
static unsigned name_length(const SentenceReader *reader, unsigned at)
{
    const Word *word = &reader->words[at];
    unsigned count = 1;
    while (count < LONGEST_NAME && at + count < reader->count && !text_has_digit(word[count - 1].text) &&
           (!word[count].sense || (word[count].sense == SAYS_FILLER && count == 1 && at + 2 < reader->count &&
                                   text_has_digit(word[2].text) && text_is_word(word[1].text, "id"))) &&
           !gap_has(&word[count], ",;(.|") && (count == 1 || text_is(word[count - 1].gap, " ")) &&
           !is_followed_by(reader, &word[count], '=') && !is_quantity(reader, at + count) &&
           !token_names_actor(word[count].text) && !is_dash(word[count].text))
        count++;
    return count;
}

/* Reads a second thing and its value, as in "tenant 1 shard 2", and returns how many words that was. */
static unsigned read_part(SentenceReader *reader, unsigned at)
{
    const Word *word = &reader->words[at];
    if (at + 1 >= reader->count || !text_is(word->gap, " ") || !name_is_of_a_thing(word->text) ||
        name_length(reader, at) < 2 || !text_is(word[1].gap, " ") || !text_has_digit(word[1].text))
        return 0;
    write_word(reader, word, false);
    write_blank(reader, word + 1, BLANK_PART, 1);
    return 2;
}

static unsigned read_name(SentenceReader *reader, unsigned at)
{
    const Word *word = &reader->words[at];
    unsigned count = name_length(reader, at);
    const Word *last = reader->name = word + count - 1;
    if (count > 1)
        write_blank(reader, word, BLANK_LABEL, count - 1);
    if (*last->text.data == '{' && end_of(last->text)[-1] == '}' && reader->is_message) {
        reader->sentence.name_key = (Text){last->text.data + 1, last->text.length - 2};
        reader->blanks |= 1U << BLANK_NAME;
        write_word(reader, last, true);
        return count;
    }
    unsigned quoted = read_quoted_name(reader, at + count - 1);
    if (!quoted)
        write_blank(reader, last, BLANK_NAME, 1);
    count += MAX(quoted, 1) - 1;
    return count + (last == word ? 0 : read_part(reader, at + count));
}

/* Whether the word is what a lock with a mere id is for, as in "acquired lock 8f3a for resource billing" and "lock for
 * job 7 on billing". */
static bool follows_an_id(const SentenceReader *reader, unsigned at)
{
    while (reader->words[at - 1].sense & SAYS_FILLER && at > 1)
        at--;
    return reader->name && name_is_an_id(reader->name->text) && reader->words[at - 1].sense & SAYS_FOR &&
           !reader->skipped && !(reader->blanks & 1U << BLANK_DETAIL);
}

/* The blank for a token that names a process; BLANKS if it does not. */
static Blank actor_blank(const SentenceReader *reader, unsigned at)
{
    const Word *word = &reader->words[at], *before = word - 1;
    bool labelled = before->sense & SAYS_ACTOR;
    Sense lead = labelled && at > 1 ? before[-1].sense : before->sense;
    if (!labelled && !(lead & SAYS_BY) && !token_names_actor(word->text))
        return BLANKS;
    Act act = act_of(reader->first, reader->later);
    if (act != ACT_ENTER && act != ACT_EXIT && act != ACT_RENEW &&
        (reader->first | reader->later) & (SAYS_HELD | SAYS_BUSY | SAYS_TAKEN))
        return BLANK_RIVAL;
    return lead & SAYS_FOR ? BLANK_PLACE : BLANK_ACTOR;
}

/* Reads tokens that are no known words, and returns how many. */
static unsigned read_unknown(SentenceReader *reader, unsigned at)
{
    const Word *word = &reader->words[at];
    if (!(reader->first & (SAYS_LOCK | SAYS_VERB_ONLY)) && !(reader->blanks & 1U << BLANK_KIND)) {
        unsigned count = 1;
        while (at + count < reader->count && !word[count].sense)
            count++;
        int64_t number;
        bool counts = text_to_integer(word->text, &number); /* "acquired 3 locks" */
        reader->first |= counts && !is_quantity(reader, at) ? SAYS_MAYBE : 0;
        if (counts || is_quantity(reader, at))
            reader->skipped = true;
        else
            write_blank(reader, word, BLANK_KIND, count);
        return count;
    }
    Blank actor = actor_blank(reader, at);
    bool value = !is_quantity(reader, at) && !is_dash(word->text);
    if (value && actor != BLANKS && !(reader->blanks & 1U << actor) && !reader->skipped && *word->text.data != '{') {
        write_blank(reader, word, actor, 1);
    } else if (value && wants_name(reader)) {
        return read_name(reader, at);
    } else if (value && follows_an_id(reader, at)) {
        write_blank(reader, word, BLANK_DETAIL, name_length(reader, at));
        return name_length(reader, at);
    } else if (value && text_has_digit(word->text) && !(reader->blanks & (1U << BLANK_DETAIL | 1U << BLANK_NAME)) &&
               reader->skipped && !word[-1].sense && !text_has_digit(word[-1].text) &&
               g_ascii_isalpha(*word[-1].text.data) && act_of(reader->first, reader->later) == ACT_ENTER) {
        write_word(reader, word - 1, false);
        write_blank(reader, word, BLANK_DETAIL, 1);
    } else if (is_dash(word->text) && !reader->skipped) {
        write_word(reader, word, false);
    } else {
        reader->skipped = true;
    }
    return 1;
}

/* Whether the lock's name comes after this word at last, as in "acquired lock in 3ms for order 17". */
static bool leads_to_name(const SentenceReader *reader, unsigned at)
{
    const Word *word = &reader->words[at];
    unsigned next = at + 1;
    while (next < reader->count && reader->words[next].sense & SAYS_FILLER)
        next++;
    if (!is_whole(reader) || reader->blanks & 1U << BLANK_NAME || next == reader->count || reader->words[next].sense ||
        is_quantity(reader, next) || is_followed_by(reader, &reader->words[next], '='))
        return false;
    Text name = reader->words[next].text;
    static const char *const labels[] = {"key", "name", NULL};
    if (text_is_word(word->text, "with"))
        return text_is_one_of(word[1].text, labels) && !reader->after_mark;
    return text_is_word(word->text, "at") ? text_contains(name, "/") : word->sense & SAYS_FOR && !reader->after_mark;
}

/* As "lock taken, skipping". */
static bool gives_way(const SentenceReader *reader)
{
    return reader->first & SAYS_STATE && reader->later & (SAYS_GIVE_UP | SAYS_WAIT);
}

/* As "(shared)" and "in read mode". */
static bool says_mode(const SentenceReader *reader, unsigned at)
{
    const Word *word = &reader->words[at];
    return word->sense & SAYS_SHARED && ((gap_has(word, "(") && is_followed_by(reader, word, ')')) ||
                                         (at + 1 < reader->count && text_is_word(word[1].text, "mode")));
}

static void read_known(SentenceReader *reader, unsigned at)
{
    const Word *word = &reader->words[at];
    if (leads_to_name(reader, at)) {
        reader->in_later_clause = false;
        write_word(reader, word, false);
        return;
    }
    /* "timeout 30s" is a setting. */
    bool setting = word->sense & SAYS_GIVE_UP && at + 1 < reader->count && g_ascii_isdigit(*word[1].text.data);
    /* "lock metrics enabled: false" is one too, since no attempt stands before the answer. */
    setting |= word->sense & SAYS_ANSWER && !(reader->first & (SAYS_TAKEN | SAYS_TAKE | SAYS_RELEASE | SAYS_RENEW));
    /* "Leader election took 49ms" says only how long. */
    bool duration = text_is_word(word->text, "took") && (reader->first & (SAYS_LOCK | SAYS_TAKE)) == SAYS_LOCK;
    Sense sense = setting || duration ? SAYS_BREAK : word->sense;
    reader->in_later_clause |=
        is_whole(reader) && (sense & SAYS_BREAK || (sense & SAYS_MAYBE && !(reader->first & SAYS_WAIT)));
    Act before = act_of(reader->first, reader->later);
    bool gave_way = gives_way(reader), is_mode = says_mode(reader, at);
    *(reader->in_later_clause && !is_mode ? &reader->later : &reader->first) |= sense;
    bool matters = act_of(reader->first, reader->later) != before || gives_way(reader) != gave_way || is_mode ||
                   (!reader->in_later_clause && sense & (SAYS_LOCK | SAYS_AN_ACT | SAYS_SHARED));
    if (matters || !reader->in_later_clause || sense & (SAYS_BY | SAYS_ACTOR))
        write_word(reader, word, matters);
    else
        reader->skipped = true;
}

/* In "acquired lock for release 17", the verb is a part of the name. */
static bool stands_for_a_name(const SentenceReader *reader, const Word *word)
{
    return wants_name(reader) && !text_equals(word->text, word[-1].text) &&
           (word->sense & SAYS_JOINED || (reader->first & (SAYS_TAKEN | SAYS_RELEASE) && word[-1].sense & SAYS_FOR &&
                                          word->sense & (SAYS_AN_ACT | SAYS_SHARED) && !sense_of_purpose(word->text)));
}

/* A token in brackets, or the last of the text, is no clause: "lock acquired (billing)", "lock acquired, jobs:1". */
static bool stands_alone(const SentenceReader *reader, unsigned at)
{
    if (at == reader->count)
        return false;
    const Word *word = &reader->words[at];
    bool is_verb = word->text.length > 3 && !memcmp(end_of(word->text) - 3, "ing", 3) && gap_has(word, ",;.");
    return !word->sense && !is_verb &&
           (at + 1 == reader->count || (gap_has(word, "(") && is_followed_by(reader, word, ')')));
}

/* Returns how many it took. */
static unsigned read_words(SentenceReader *reader, unsigned at)
{
    const Word *word = &reader->words[at];
    /* As in 'acquired the "mail" lock'. */
    bool before_noun = reader->first & SAYS_AN_ACT && !is_whole(reader) && !reader->blanks && gap_has(word, QUOTES);
    unsigned quoted = wants_name(reader) || before_noun ? read_quoted_name(reader, at) : 0;
    if (quoted)
        return quoted;
    if (!word->sense || stands_for_a_name(reader, word))
        return read_unknown(reader, at);
    read_known(reader, at);
    return 1;
}

/* False if the words from here are no sentence about a lock. */
static bool read_from(SentenceReader *reader, unsigned at)
{
    for (unsigned start = at, taken; at < reader->count; at += taken) {
        const Word *word = &reader->words[at];
        bool key = is_followed_by(reader, word, '=') && !(word->sense & SAYS_LOCK && !(reader->first & SAYS_LOCK));
        bool lone_name =
            wants_name(reader) && (stands_alone(reader, at) || (word[-1].sense & SAYS_FOR && !word->sense) ||
                                   (is_dash(word->text) && stands_alone(reader, at + 1)));
        bool breaks = at > start && !lone_name &&
                      (gap_has(word, ",;(.|") || (gap_has(word, ":") && word->sense && !(word->sense & SAYS_ANSWER)));
        /* The lock is not what "door lock ok, locked" and "lock checker (sleeping for 30s)" tell of. */
        bool new_verb = breaks && ((word->sense & SAYS_VERB_ONLY && gap_has(word, ",")) ||
                                   (text_is_word(word->text, "sleeping") && gap_has(word, ",(")));
        if (!is_whole(reader) &&
            (key || new_verb || (breaks && gap_has(word, ";")) || (reader->skipped && !word->sense)))
            return false;
        reader->after_mark |= is_whole(reader) && (breaks || key || (is_dash(word->text) && !lone_name));
        reader->in_later_clause |= reader->after_mark;
        bool keyed = key || (at > start && gap_has(word, "=") && reader->skipped);
        reader->skipped |= keyed;
        taken = keyed ? 1 : read_words(reader, at);
    }
    return is_whole(reader);
}

/* As the word after "[exec-3]". */
static bool follows_a_thread(const Word *word)
{
    return gap_has(word, "]") && g_ascii_isalpha(*word[-1].text.data) && text_has_digit(word[-1].text);
}

/* The first word of a quotation that ends just before the noun and follows a space; or the noun. */
static unsigned start_of_quotation(const SentenceReader *reader, unsigned noun)
{
    const Word *words = reader->words;
    for (unsigned at = noun; gap_has(&words[noun], QUOTES) && at > 1 && noun - at < LONGEST_NAME;)
        if (gap_has(&words[--at], QUOTES))
            return *words[at].gap.data == ' ' && words[at - 1].sense ? at : noun;
    return noun;
}

/* The first word of "another node has" or "someone else", if such a subject stands before the verb; or the verb. */
static unsigned start_of_rival(const SentenceReader *reader, unsigned verb)
{
    static const char *const others[] = {"another", "other", "someone", "somebody", NULL};
    const Word *words = reader->words;
    for (unsigned at = verb; words[verb].sense & (SAYS_TAKEN | SAYS_HELD) && at && verb - at <= LONGEST_NAME;) {
        if (!text_is(words[at].gap, " ") || words[--at].sense & ~(SAYS_ACTOR | SAYS_FILLER | SAYS_BUSY))
            break;
        if (text_is_one_of(words[at].text, others))
            return at;
    }
    return verb;
}

/* Where the sentence with this noun starts: at a verb shortly before it, and at any known words before that. */
static unsigned start_of(const SentenceReader *reader, unsigned noun)
{
    const Word *words = reader->words;
    unsigned start = noun;
    unsigned quotation = start_of_quotation(reader, noun);
    for (unsigned at = quotation, unknown = 0;
         at && (text_is(words[at].gap, " ") || (at == quotation && at < noun)) && unknown <= LONGEST_NAME; at--) {
        Sense sense = words[at - 1].sense;
        if ((!sense && words[start].sense & SAYS_AN_ACT) || (sense & SAYS_ACTOR && start < noun))
            break;
        unknown += !sense;
        if (sense & SAYS_AN_ACT || (!unknown && sense & (SAYS_NOT | SAYS_MAYBE | SAYS_STALE | SAYS_SHARED | SAYS_LOOSE |
                                                         SAYS_SEMAPHORE | SAYS_OF_ALL_HOSTS))) {
            start = at - 1;
            unknown = 0;
        }
    }
    /* "Billing lock acquired". A word in lower case there may belong to the prefix, unless that has ended. */
    const Word *before = start ? &words[start - 1] : NULL;
    bool kind = before && start == noun && !before->sense && text_is(words[noun].gap, " ") &&
                g_ascii_islower(*words[noun].text.data) && !text_has_digit(before->text) &&
                ((reader->is_message && start == 1) || (start > 1 && follows_a_thread(before)) ||
                 (g_ascii_isupper(*before->text.data) && g_ascii_islower(end_of(before->text)[-1])));
    return start_of_rival(reader, start) - kind;
}

/* As "holding lock a" and "locked a". A line that says "still", or how long, tells of a hold that began earlier. */
static bool says_holding(const SentenceReader *reader, unsigned start)
{
    const Word *word = &reader->words[start];
    for (unsigned at = start; at < reader->count; at++)
        if (is_quantity(reader, at))
            return false;
    return text_is_one_of(word->text, (const char *const[]){"holding", "locked", NULL}) && !gives_way(reader) &&
           !(start && text_is_one_of(word[-1].text, (const char *const[]){"still", "is", "finished", NULL}));
}

static Sentence finish(SentenceReader *reader, unsigned start, Text line)
{
    Sentence sentence = reader->sentence;
    Sense first = reader->first;
    g_string_truncate(reader->pattern, reader->needed);
    if (g_ascii_isalpha(reader->pattern->str[reader->needed - 1]))
        g_string_append(reader->pattern, "\\b");
    sentence.act = act_of(first, reader->later);
    /* "No longer holding the lock" alone is also said after a normal release. */
    if (sentence.act == ACT_DISOWNED && text_is_word(reader->words[start].text, "no") &&
        !((first | reader->later) & (SAYS_RELEASE | SAYS_RENEW)))
        sentence.act = ACT_LOSE;
    /* A refusal may come only later in the log than the lines that the draft saw. */
    if (sentence.act == ACT_ENTER)
        g_string_prepend(reader->pattern, "(?<!not )");
    sentence.start = reader->words[start].text.data - line.data;
    sentence.shared = first & SAYS_SHARED;
    sentence.loose = first & SAYS_LOOSE;
    sentence.semaphore = first & SAYS_SEMAPHORE;
    Text said = text_after(line, sentence.start);
    sentence.of_a_host = first & SAYS_OF_A_HOST || text_contains(said, ".lock") || text_contains(said, "file lock") ||
                         text_contains(said, "lock file");
    sentence.of_all_hosts = first & (SAYS_OF_ALL_HOSTS | SAYS_LEADER);
    sentence.leads = first & SAYS_LEADER;
    sentence.past = first & (SAYS_PAST | SAYS_SUCCESS);
    sentence.nounless = !(first & SAYS_LOCK);
    sentence.tells_state = first & SAYS_STATE && text_contains(said, " is ");
    sentence.gives_way = gives_way(reader);
    sentence.says_holding = says_holding(reader, start);
    sentence.of_one_lock = sentence.leads || text_contains(said, "lobal ");
    return sentence;
}

/* The first sentence whose noun is at `noun` or later. Moves `noun` past it. */
static Sentence next_sentence(const SentenceReader *words, unsigned *noun, Text line)
{
    while (*noun < words->count) {
        if (!(words->words[(*noun)++].sense & (SAYS_LOCK | SAYS_VERB_ONLY)))
            continue;
        SentenceReader reader = *words;
        unsigned start = start_of(&reader, *noun - 1);
        g_string_truncate(reader.pattern, 0);
        if (read_from(&reader, start))
            return finish(&reader, start, line);
    }
    return (Sentence){ACT_NONE};
}

Sentence sentence_read(Text line, GString *pattern)
{
    SentenceReader words = {.pattern = pattern};
    find_text(&words, line);
    Text rest = words.text;
    for (Text token; words.count < MOST_WORDS_READ && (token = token_next_bare(&rest)).length;)
        add_token(&words, token);
    find_modes(&words);
    unsigned noun = 0;
    Sentence first = next_sentence(&words, &noun, line);
    /* "The previous lock expired, acquired lock a" tells of an entry. */
    g_autoptr(GString) later = words.pattern = first.act == ACT_LOSE ? g_string_new(NULL) : NULL;
    Sentence second = later ? next_sentence(&words, &noun, line) : first;
    if (!later || second.act != ACT_ENTER)
        return first;
    g_string_assign(pattern, later->str);
    return second;
}
