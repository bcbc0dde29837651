#include "ingest/usual_words.h"

#include "base/once.h"
#include "ingest/word_cache.h"
#include "input/pattern.h"
#include "input/text.h"

enum {
    LONGEST_KEY = 32,
    JUDGED_BYTES = 1024,   /* of a line */
    SHORT_LINE_BYTES = 18, /* such as "P1 got CS" */
    FIRST_WORD_BYTES = 12,
    CUT_WORD_BYTES = 3, /* the least that shows which word was cut */
    RANK_SHIFT = 8,
    VAGUE_BIT = 1 << 7,
};

/* Best first, in lower case and without punctuation. The keys after a "?" are vague. */
static const char *const usual_keys[KEY_MEANINGS] = {
    [FIELD_PROCESS] = ("proc node nodeid nodename processname worker workerid client clientid actor "
                       "? processid instance instanceid replica rank site holder holderid owner ownerid who"),
    [FIELD_EVENT] = "eventtype eventname evt ? action op operation",
    [FIELD_TIME] =
        ("? timestamp ts datetime eventtime asctime timems timens tsms tsns timestampms timeutc "
         "timestamputc tsutc timeiso loggedat createdat occurredat walltime wall epoch unix now t at when date"),
    [FIELD_LOCK] = "lockname lockkey resource resourcename resourceid mutex ? lockid lockpath lockfile key",
    [FIELD_MESSAGE] = "messagetype msgtype messagekind ? msg type kind payload content",
    [FIELD_PEER] = "peerid",
    [FIELD_ID] = "messageid msgid",
    [FIELD_CAPACITY] = "maxholders maxpermits maxleases maxconcurrency maxconcurrent",
    [FIELD_FENCE] = "fencingtoken fencetoken",
    [FIELD_HOST] = "hostname pod podname container containername containerid machine",
    [FIELD_THREAD] = "threadid tid threadname goroutine goroutineid goid",
    [FIELD_REQUEST_ID] = "reqid correlationid traceid taskid ? token",
    [FIELD_OK] = "success succeeded acquired granted",
    [KEY_TO] = "to dst dest destination receiver recipient target",
    [KEY_FROM] = "from src sender ? source",
    [KEY_STATUS] = "outcome result status",
    [KEY_ERROR] = "error err errormessage exception failed",
    [KEY_MAY_NAME] = ("session sessionid connection connectionid conn connid coroutine coroutineid fiber fiberid task "
                      "taskname transactionid txid jobid uuid"),
    [KEY_TEXT] = "text log",
    [KEY_IGNORED] = "level lvl levelname loglevel severity logger caller",
};

static Text plain_key(Text key, char buffer[LONGEST_KEY])
{
    size_t length = 0;
    for (size_t i = 0; i < key.length && length < LONGEST_KEY; i++)
        if (!g_ascii_ispunct(key.data[i]) && key.data[i] != ' ')
            buffer[length++] = g_ascii_tolower(key.data[i]);
    return (Text){buffer, length};
}

static Vocabulary *keys_new(void)
{
    Vocabulary *keys = g_new0(Vocabulary, 1);
    char buffer[LONGEST_KEY];
    for (unsigned field = 0; field < FIELDS; field++)
        vocabulary_add(keys, plain_key(text_of(field_names[field]), buffer), field);
    for (unsigned meaning = 0; meaning < KEY_MEANINGS; meaning++) {
        g_auto(GStrv) words = g_strsplit(usual_keys[meaning] ? usual_keys[meaning] : "", " ", -1);
        unsigned vague = 0;
        for (unsigned i = 0; words[i]; i++) {
            if (*words[i] == '?')
                vague = VAGUE_BIT;
            else
                vocabulary_add(keys, text_of(words[i]), meaning | vague | (i + 1) << RANK_SHIFT);
        }
    }
    return keys;
}

static uint32_t look_up_key(G_GNUC_UNUSED void *data, Text key)
{
    static Vocabulary *keys;
    ONCE(keys, keys_new());
    char buffer[LONGEST_KEY];
    return vocabulary_find(keys, plain_key(key, buffer));
}

/* Each record of a file asks about the same keys. */
UsualKey usual_key(Text key)
{
    static _Thread_local WordCache recent;
    uint32_t found = word_cache_get(&recent, key, look_up_key, NULL);
    return found == NONE ? (UsualKey){NONE} : (UsualKey){found % VAGUE_BIT, found >> RANK_SHIFT, found & VAGUE_BIT};
}

bool key_may_be_holds_id(const char *key)
{
    UsualKey usual = usual_key(text_of(key));
    return usual.meaning == FIELD_LOCK && usual.rank == usual_key(text_of("lock_id")).rank;
}

bool word_says_failure(Text value)
{
    static const char *const words[] = {
        "false",     "no",        "0",        "fail",        "failed",      "failure",      "error",
        "denied",    "refused",   "rejected", "busy",        "timeout",     "timed_out",    "conflict",
        "cancelled", "contended", "canceled", "would_block", "unavailable", "not_acquired", NULL};
    return text_is_one_of(text_trim(value), words);
}

bool word_says_shared(Text value)
{
    return text_is_one_of(value, (const char *const[]){"shared", "share", "read", "r", "s", "true", NULL});
}

bool word_says_exclusive(Text value)
{
    return text_is_one_of(value, (const char *const[]){"exclusive", "write", "w", "x", "false", NULL});
}

bool word_may_be_attempt(Text word)
{
    return text_is_one_of(event_word_stem(word), (const char *const[]){"lock", "acquire", "entering", NULL});
}

/* A word starts after anything but a letter, or at a capital within camelCase. */
#define START "(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))"
#define END "(?:(?![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))"
#define TAKEN "(?:(?:re)?acquire[ds]|obtain(?:ed|s)|got|took|taken|grabbed|granted|enter(?:s|ed|ing)?)"
#define LOCK "(?:lock|mutex|critical.?(?:section|region)|cs)"
#define NOT_TAKEN                                                                                                  \
    "(?i)n't|^\\W*\\d\\d?[.)] +enter |" START                                                                      \
    "(?:not?|never|cannot|unable|fail\\w*|denied|refused|already|false|time.?out|timed.?out|to.enter"              \
    "|(?:be|before|after|until|when|if|for|last)\\W(?:acquire|obtain|take|grant|enter)\\w*|wait(?:s|ing)?|try\\w*" \
    "|attempt(?:s|ing)|want\\w*|releas\\w*|that|times|press|hit|total|count|average|avg|rate)" END

static bool has(Pattern **pattern, const char *source, Text text)
{
    return pattern_occurs(pattern, source, text_cut(text, JUDGED_BYTES));
}

bool denies_entry(Text text)
{
    static Pattern *pattern;
    return has(&pattern, NOT_TAKEN, text);
}

#define ENTRY_WORDS "lock|mutex|crit|enter|acquir"

const WordSearch *section_words(void)
{
    static WordSearch *words;
    return word_search_once(&words, ENTRY_WORDS "|exit|leav|leas|leader");
}

bool may_speak_of_entry(Text line)
{
    static WordSearch *words;
    return line.length <= SHORT_LINE_BYTES ||
           word_search_finds(word_search_once(&words, ENTRY_WORDS), text_cut(line, JUDGED_BYTES));
}

#define TOOK_LOCK START TAKEN "[ _.-]?(?:[\\w'-]+ ){0,2}?" LOCK END
#define LOCK_TAKEN START LOCK END "[ _.:-]{0,2}(?:\\S+ ){0,2}?" TAKEN END
#define ONLY_VERB "(?:^|[\\s=\",:])(?:enter(?:s|ed)?|acquired)(?:\\W*$|\"|,)|=enter\\b"

bool sentence_says_entry(Text line)
{
    static Pattern *verb, *pattern;
    /* Each test is a few times as slow as the one before it. */
    return may_speak_of_entry(line) && has(&verb, "(?i)" START TAKEN, line) &&
           has(&pattern, "(?i)" TOOK_LOCK "|" LOCK_TAKEN "|" ONLY_VERB, line) && !denies_entry(line);
}

#define BEGINS "(?:start|begin|hold|holding|take|grant|get|in|acq|acquire|ok|success)"
#define CUT_OR_SPOILED "^(?:e|en|ent|ente|acq|acqu|acqui|acquir)$|^(?:en|ac|lo|\\x{fffd})\\w*\\x{fffd}|^\\x{fffd}"

bool name_says_entry(Text name)
{
    static Pattern *pattern;
    return sentence_says_entry(name) ||
           (has(&pattern,
                "(?i)^(?:" TAKEN "|holding|inside|critical|cs|acquire[_.-]?(?:ok|success\\w*)"
                "|(?:[rw]|rd|wr|read|write|shared|exclusive)[_. -]?lock(?:ed)?"
                "|(?:take|grab|obtain|hold)s?|held|claim(?:s|ed)?|elected|bec[ao]mes?[_. "
                "-]?(?:leader|owner))$|" CUT_OR_SPOILED "|" START BEGINS "[ _.-]?" LOCK END "|" START LOCK
                "[ _.-]?" BEGINS END,
                name) &&
            !denies_entry(name));
}

/* A line starts with a time or a name such as P2. Where that comes again at the end of a word, another line starts.
 * Returns the offset of that line, or 0. */
static size_t find_second_line(Text line)
{
    size_t length = 0, mark = SIZE_MAX, digits = 0; /* of the first word; `mark` is its first byte that is no digit */
    for (; length < MIN(line.length, FIRST_WORD_BYTES) && (line.data[length] != ' ' || !digits); length++) {
        digits += g_ascii_isdigit(line.data[length]);
        mark = mark == SIZE_MAX && !g_ascii_isdigit(line.data[length]) ? length : mark;
    }
    if (!digits || mark == SIZE_MAX)
        return 0;
    const char *end = line.data + line.length;
    for (const char *at = line.data + length + mark; at < end && (at = memchr(at, line.data[mark], end - at)); at++) {
        const char *start = at - mark;
        bool joined = g_ascii_islower(start[-1]) || (digits > 3 && (g_ascii_isalnum(start[-1]) || start[-1] == '.'));
        if (joined && length <= (size_t)(end - start) && same_but_for_digits(line.data, start, length))
            return start - line.data;
    }
    return 0;
}

bool glued_line_has_entry(Text line)
{
    line = text_cut(line, JUDGED_BYTES);
    size_t second = find_second_line(line);
    return second && (sentence_says_entry((Text){line.data, second}) || sentence_says_entry(text_after(line, second)));
}

static Text take_word(Text *text)
{
    const char *space = memchr(text->data, ' ', text->length);
    Text word = {text->data, space ? (size_t)(space - text->data) : text->length};
    *text = text_trim(text_after(*text, word.length));
    return word;
}

/* Where a line stops, compared with a longer one. */
typedef enum Stop {
    STOP_AT_END,
    STOP_INSIDE_WORD, /* and enough is left to show which word it was */
    STOP_AT_LETTER,
} Stop;

/* Whether the line has the first words of `entry`, but for digits and one name, and stops at such a place. */
static bool starts_like(Text line, Text entry, Stop stop)
{
    for (unsigned differing = 0; line.length && entry.length && differing <= 1;) {
        Text word = take_word(&line), model = take_word(&entry);
        bool begins = word.length <= model.length && same_but_for_digits(word.data, model.data, word.length);
        if (!line.length && stop == STOP_AT_END)
            return begins && word.length == model.length && !entry.length;
        if (!line.length && stop == STOP_AT_LETTER)
            return begins && g_ascii_isalpha(word.data[word.length - 1]) &&
                   (word.length < model.length || entry.length);
        if (!line.length)
            return begins && word.length >= CUT_WORD_BYTES && word.length < model.length &&
                   g_ascii_isalpha(word.data[word.length - 1]) && g_ascii_isalpha(model.data[word.length]);
        differing += !begins || word.length != model.length;
    }
    return false;
}

bool line_is_damaged_entry(Text line, Text entry)
{
    line = text_trim(text_cut(line, JUDGED_BYTES));
    entry = text_trim(entry);
    if (line.length <= entry.length)
        return starts_like(line, entry, STOP_INSIDE_WORD);
    /* The quick test spares most long lines the search for a second line. */
    size_t tail = MIN(entry.length, CUT_WORD_BYTES);
    bool ends_alike =
        tail && same_but_for_digits(line.data + line.length - tail, entry.data + entry.length - tail, tail);
    size_t second = ends_alike ? find_second_line(line) : 0;
    return second && starts_like(text_after(line, second), entry, STOP_AT_END);
}

bool line_is_start_of_entry(Text line, Text entry)
{
    return starts_like(text_trim(text_cut(line, JUDGED_BYTES)), text_trim(entry), STOP_AT_LETTER);
}

bool fragment_may_be_entry(Text line)
{
    static Pattern *entry, *other;
    return has(&entry, "(?i)ent(?:er|ry)|acquire|crit|granted|event\\W+(?:lock|en|ac)|(?<!un)locked", line) ||
           !has(&other, "(?i)req|exit|releas|unlock|leav|abort|renew|sen[dt]|rec[ev]|defer|queue|reply|token", line);
}
