/* Tells plain text from JSON, logfmt, CSV and ShiViz logs, and makes a row of each record. */
#include "draft/corpus.h"
#include "input/text.h"

enum {
    LINES_TO_JUDGE = 40,
    DEEPEST_KEY = 3,
};

#define DIGITS "0123456789"

/* Splits the records of one file. */
typedef struct Splitter {
    Syntax syntax;
    char delimiter;
    GPtrArray *headings;
    const Line *header;
    Pairs levels[DEEPEST_KEY];
} Splitter;

static void splitter_clear(Splitter *splitter)
{
    g_clear_pointer(&splitter->headings, g_ptr_array_unref);
    for (unsigned i = 0; i < DEEPEST_KEY; i++)
        pairs_clear(&splitter->levels[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Splitter, splitter_clear)

/* Free text may hold a few key=value pairs; logfmt is little else. */
static bool is_all_pairs(const Pairs *pairs, Text text)
{
    size_t length = 0;
    for (unsigned i = 0; i < pairs->count; i++) {
        Text value = pairs->items[i].value;
        length += pairs->items[i].key.length + value.length + 2;
        for (size_t k = 0; k < value.length; k++)
            length += value.data[k] == '"';
        length += value.data > text.data && value.data < text.data + text.length && value.data[-1] != '"' ? 0 : 2;
    }
    return pairs->count > 1 && length >= text.length;
}

static bool split(Splitter *splitter, const Line *line)
{
    Pairs *pairs = splitter->levels;
    Text text = text_trim(line->text);
    if (splitter->syntax == SYNTAX_JSON)
        return text_starts_with(text, "{") &&
               pairs_from_json(pairs, (Text){text.data, text.length - (text.data[text.length - 1] == ',')});
    if (splitter->syntax == SYNTAX_LOGFMT)
        return text_contains(text, "=") && pairs_from_logfmt(pairs, text) && is_all_pairs(pairs, text);
    return line > splitter->header && pairs_from_csv(pairs, line->text, splitter->delimiter) &&
           pairs->count == splitter->headings->len;
}

static bool splits_most(Splitter *splitter, const Sample *sample)
{
    unsigned lines = 0, records = 0;
    for (unsigned i = 0; i < sample->count && lines < LINES_TO_JUDGE; i++) {
        lines += sample->lines[i].text.length > 0;
        records += split(splitter, &sample->lines[i]);
    }
    return 2 * records > lines;
}

/* Headings are distinct, start with no digit, and do not come again as data. */
static bool take_header(Splitter *splitter, const Sample *sample, const Line *line)
{
    Pairs *cells = splitter->levels;
    if (!memchr(line->text.data, splitter->delimiter, line->text.length) ||
        !pairs_from_csv(cells, line->text, splitter->delimiter) || cells->count < 2)
        return false;
    g_clear_pointer(&splitter->headings, g_ptr_array_unref);
    splitter->headings = g_ptr_array_new_with_free_func(g_free);
    splitter->header = line;
    for (unsigned i = 0; i < MIN(cells->count, MOST_KEYS); i++) {
        char *heading = g_strndup(cells->items[i].value.data, cells->items[i].value.length);
        g_ptr_array_add(splitter->headings, heading);
        if (strpbrk(heading, DIGITS))
            return false;
    }
    for (const Line *row = line + 1; row < sample->lines + MIN(sample->count, LINES_TO_JUDGE); row++) {
        unsigned again = 0;
        for (unsigned i = 0, count = split(splitter, row) ? cells->count : 0; i < count; i++)
            again += cells->items[i].value.length && text_is(cells->items[i].value, splitter->headings->pdata[i]);
        if (again && again < cells->count)
            return false;
    }
    return splits_most(splitter, sample);
}

static void splitter_init(Splitter *splitter, const Sample *sample)
{
    static const Syntax keyed[] = {SYNTAX_JSON, SYNTAX_LOGFMT};
    for (size_t i = 0; i < G_N_ELEMENTS(keyed); i++) {
        splitter->syntax = keyed[i];
        if (splits_most(splitter, sample))
            return;
    }
    splitter->syntax = SYNTAX_CSV;
    for (unsigned i = 0; i < MIN(sample->count, 3); i++) {
        for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
            splitter->delimiter = *delimiter;
            if (take_header(splitter, sample, &sample->lines[i]))
                return;
        }
    }
    splitter->syntax = SYNTAX_TEXT;
}

/* Sets `values`, by key, from the record that was split last. */
static void flatten(Corpus *corpus, Splitter *splitter, unsigned depth, const char *above, uint32_t *values)
{
    const Pairs *pairs = &splitter->levels[depth];
    for (unsigned i = 0; i < pairs->count; i++) {
        Pair pair = pairs->items[i];
        if (splitter->syntax == SYNTAX_CSV)
            pair.key = text_of(splitter->headings->pdata[i]);
        g_autofree char *path = above ? g_strdup_printf("%s.%.*s", above, TEXT_ARGS(pair.key)) : NULL;
        Text name = path ? text_of(path) : pair.key;
        if (splitter->syntax == SYNTAX_JSON && text_starts_with(pair.value, "{") && depth + 1 < DEEPEST_KEY &&
            pairs_from_json(&splitter->levels[depth + 1], pair.value)) {
            g_autofree char *inner = g_strndup(name.data, name.length);
            flatten(corpus, splitter, depth + 1, inner, values);
        } else if (name.length && pair.value.length) {
            uint32_t key =
                (corpus->keys.count < MOST_KEYS ? names_intern(&corpus->keys, name) : names_find(&corpus->keys, name));
            if (key != NONE)
                values[key] = corpus_intern(corpus, pair.value);
        }
    }
}

/* A record as terms by key, NONE where it has no value. */
typedef struct Record {
    uint32_t file;
    const Line *line;
    uint32_t values[MOST_KEYS];
} Record;

/* What a key's values say, where they are words. */
typedef struct Speech {
    Meaning all;
    unsigned records, telling; /* with words; with one of the meanings sought */
    bool varies;
} Speech;

static Speech speech_of(const Corpus *corpus, const GArray *records, uint32_t key, Meaning sought)
{
    Speech speech = {0};
    uint32_t first = NONE;
    for (unsigned i = 0; i < records->len; i++) {
        uint32_t id = g_array_index(records, Record, i).values[key];
        const Term *term = id == NONE ? NULL : corpus_term(corpus, id);
        if (!term || term->time != NO_VALUE || term->meaning == MEANS_LEVEL ||
            (term->has_digit && !strchr(names_get(&corpus->names, id), ' ')))
            continue;
        first = first == NONE ? id : first;
        speech.varies |= id != first;
        speech.all |= term->meaning;
        speech.records++;
        speech.telling += (term->meaning & sought) != 0;
    }
    return speech;
}

/* The key that says what happened. */
static uint32_t find_text_key(const Corpus *corpus, const GArray *records)
{
    uint32_t best = NONE;
    double most = 0;
    for (uint32_t key = 0; key < corpus->keys.count; key++) {
        Speech speech = speech_of(corpus, records, key, MEANS_AN_ACT);
        bool names = meaning_of(corpus->keys.texts[key]) & (MEANS_PROCESS | MEANS_THREAD | MEANS_LOCK);
        bool enters = speech.all & (MEANS_ENTER | MEANS_HOLD | MEANS_GRANT),
             leaves = speech.all & (MEANS_EXIT | MEANS_END);
        double score = 2.0 * (enters + leaves + !names) + 2.0 * ((speech.all & MEANS_SECTION) != 0) +
                       (2.0 * speech.records + speech.telling) / records->len;
        if (speech.varies && (!names || (enters && leaves)) && score > most) {
            most = score;
            best = key;
        }
    }
    return best;
}

/* Another that names the kind of a message. */
static uint32_t find_message_key(const Corpus *corpus, const GArray *records)
{
    for (uint32_t key = 0; key < corpus->keys.count; key++) {
        Speech speech = speech_of(corpus, records, key, MEANS_REQUEST | MEANS_REPLY | MEANS_RELEASE | MEANS_TOKEN);
        if (key != corpus->text_key && 2 * speech.telling > speech.records)
            return key;
    }
    return NONE;
}

/* Numbers stand for the files' processes if they tell the files apart: node1.log and node2.log, but no node1-b.log. */
static void find_file_stem(Corpus *corpus)
{
    Names numbers = {0};
    bool distinct = true;
    for (unsigned i = 0; i < corpus->files->len; i++) {
        const char *name = corpus_file(corpus, i)->source->process;
        size_t stem = strcspn(name, DIGITS);
        if (!name[stem])
            continue;
        corpus->file_stem = corpus->file_stem ? corpus->file_stem : g_strndup(name, stem);
        uint32_t seen = numbers.count;
        distinct &= text_is((Text){name, stem}, corpus->file_stem) &&
                    names_intern(&numbers, (Text){name + stem, strspn(name + stem, DIGITS)}) == seen;
    }
    if (!distinct || numbers.count < 2)
        g_clear_pointer(&corpus->file_stem, g_free);
    names_clear(&numbers);
}

static Row *add_row(Corpus *corpus, uint32_t file, const Line *line)
{
    Text owner = text_of(corpus_file(corpus, file)->source->process);
    const char *number = corpus->file_stem ? strpbrk(owner.data, DIGITS) : NULL;
    const Envelope *envelope = line->envelope;
    if (envelope && envelope->host.length)
        owner = envelope->pid.length ? envelope->pid : envelope->host;
    else if (number)
        owner = (Text){number, strspn(number, DIGITS)};
    ParsedTime parsed;
    bool timed = envelope && time_parse(corpus->times, envelope->time, &parsed);
    Row *row = array_push(corpus->rows, Row);
    *row = (Row){corpus->token_count, 0, file, NONE, corpus_intern(corpus, owner), timed ? parsed.time : NO_VALUE,
                 line->text};
    return row;
}

static void add_records(Corpus *corpus, const GArray *records)
{
    corpus->text_key = find_text_key(corpus, records);
    corpus->message_key = find_message_key(corpus, records);
    for (unsigned i = 0; i < records->len; i++) {
        const Record *record = &g_array_index(records, Record, i);
        if (corpus->text_key != NONE && record->values[corpus->text_key] == NONE)
            continue;
        add_row(corpus, record->file, record->line);
        if (corpus->text_key != NONE)
            corpus_add_text(corpus, corpus->names.texts[record->values[corpus->text_key]]);
        for (uint32_t key = 0; key < corpus->keys.count; key++)
            if (key != corpus->text_key && record->values[key] != NONE)
                corpus_add_cell(corpus, key, corpus->names.texts[record->values[key]]);
    }
}

/* The syntax is that of most of the lines. Returns their records, or none if they are text. */
static GArray *find_records(Corpus *corpus)
{
    GArray *records = g_array_new(false, false, sizeof(Record));
    unsigned other_lines = 0;
    for (uint32_t file = 0; file < corpus->samples->len; file++) {
        const Sample *sample = corpus->samples->pdata[file];
        g_auto(Splitter) splitter = {0};
        splitter_init(&splitter, sample);
        corpus->syntax = corpus->syntax ? corpus->syntax : splitter.syntax;
        if (splitter.syntax == SYNTAX_TEXT || splitter.syntax != corpus->syntax) {
            other_lines += sample->count;
            continue;
        }
        for (const Line *line = sample->lines; line < sample->lines + sample->count; line++) {
            if (!split(&splitter, line))
                continue;
            Record record = {file, line};
            memset(record.values, 0xff, sizeof record.values);
            flatten(corpus, &splitter, 0, NULL, record.values);
            g_array_append_val(records, record);
        }
    }
    if (records->len <= other_lines)
        corpus->syntax = SYNTAX_TEXT;
    return records;
}

/* The host of a line such as `alice {"alice":3, "bob":1}`, which GoVector may start with a time; else empty. */
static Text vector_host(Text line, Text *time)
{
    line = text_trim(line);
    const char *brace = line.length ? memmem(line.data, line.length, " {\"", 3) : NULL;
    if (!brace || line.data[line.length - 1] != '}')
        return (Text){"", 0};
    const char *space = memrchr(line.data, ' ', brace - line.data), *start = space ? space + 1 : line.data;
    Text host = {start, brace - start};
    *time = (Text){line.data, space ? space - line.data : 0};
    int64_t count;
    bool own_entry = memmem(brace, line.data + line.length - brace, host.data, host.length);
    return own_entry && (!space || text_to_integer(*time, &count)) ? host : (Text){"", 0};
}

/* Which line of a record comes first shows at the start of a file. */
static Vectors find_vectors(const Corpus *corpus)
{
    unsigned lines = 0, vectors = 0, before = 0, after = 0;
    for (unsigned file = 0; file < corpus->samples->len; file++) {
        const Sample *sample = corpus->samples->pdata[file];
        unsigned texts = 0, own = 0;
        for (unsigned i = 0; i < MIN(sample->count, LINES_TO_JUDGE); i++) {
            Text text = sample->lines[i].text, time;
            bool vector = vector_host(text, &time).length;
            own += vector;
            lines += text.length > 0;
            /* A file for ShiViz may open with the pattern that reads it, and GoVector may mark an execution. */
            texts += !own && text_trim(text).length && !text_contains(text, "(?<") && !text_starts_with(text, "===");
        }
        vectors += own;
        *(texts ? &after : &before) += own;
    }
    return 3 * vectors <= lines ? VECTORS_NONE : before >= after ? VECTORS_BEFORE : VECTORS_AFTER;
}

static void add_lines(Corpus *corpus, uint32_t file)
{
    const Sample *sample = corpus->samples->pdata[file];
    for (unsigned i = 0; i < sample->count; i++) {
        const Line *line = &sample->lines[i];
        unsigned beside = corpus->vectors == VECTORS_BEFORE ? i - 1 : i + 1;
        Text time = {"", 0};
        Text host = corpus->vectors && beside < sample->count ? vector_host(sample->lines[beside].text, &time) : time;
        if (!text_trim(line->text).length || (corpus->vectors && !host.length))
            continue;
        Row *row = add_row(corpus, file, line);
        ParsedTime parsed;
        row->owner = host.length ? corpus_intern(corpus, host) : row->owner;
        row->time = time_parse(corpus->times, time, &parsed) ? parsed.time : row->time;
        corpus_add_text(corpus, line->text);
    }
}

void corpus_add_rows(Corpus *corpus)
{
    g_autoptr(GArray) records = find_records(corpus);
    corpus->vectors = corpus->syntax == SYNTAX_TEXT ? find_vectors(corpus) : VECTORS_NONE;
    bool wrapped = false;
    for (unsigned i = 0; i < corpus->samples->len; i++) {
        const Sample *sample = corpus->samples->pdata[i];
        wrapped |= sample->count && sample->lines->envelope && sample->lines->envelope->host.length;
    }
    if (!corpus->vectors && !wrapped)
        find_file_stem(corpus);
    if (corpus->syntax != SYNTAX_TEXT)
        add_records(corpus, records);
    for (uint32_t file = 0; corpus->syntax == SYNTAX_TEXT && file < corpus->samples->len; file++)
        add_lines(corpus, file);
}
