#include "ingest/native_survey.h"

#include "ingest/hold_keys.h"
#include "input/text_parse.h"

enum {
    RECORDS_TO_JUDGE = 12,
    HEADER_WITHIN = 30, /* lines */
    RANKS = 32,
    EPOCH_DIGITS = 9,
    PART_BYTES = 64 * 1024,
    MOST_PARTS = 16,
};

/* One usual key, in the records that have an event. */
typedef struct KeyUse {
    char spelling[KEY_BYTES];
    bool vague;
    unsigned fits, misfits; /* values that suit its meaning, and those that do not */
    unsigned on_holds;      /* entries and exits that have it */
} KeyUse;

typedef struct KeyCount {
    KeyUse uses[KEY_MEANINGS][RANKS];
    unsigned holds;         /* entries and exits */
    char nested[KEY_BYTES]; /* of an object that may name a holder, or "" */
    TimeParser *times;
} KeyCount;

/* A process's last entry, exit or attempt at one lock. */
typedef struct LastStep {
    uint32_t kind;
    bool attempt;
    uint64_t word, thread; /* hashes */
} LastStep;

static void copy_word(char to[KEY_BYTES], Text word)
{
    size_t length = MIN(word.length, KEY_BYTES - 1);
    memcpy(to, length ? word.data : "", length);
    to[length] = '\0';
}

Text logfmt_prefix(Text line)
{
    const char *equals = line.length ? memchr(line.data, '=', line.length) : NULL;
    const char *space = equals ? memrchr(line.data, ' ', equals - line.data) : NULL;
    return text_trim((Text){line.data, space ? (size_t)(space - line.data) : 0});
}

/* Finds the header among the rows, and leaves its cells in `header`. */
static CsvColumns find_header(const LineSample *head, Pairs *header)
{
    Vocabulary keys = {0};
    for (unsigned i = 0; i < MIN(head->count, HEADER_WITHIN); i++) {
        Text line = text_cut(head->lines[i].text, KIB);
        g_autofree char *copy = g_strndup(line.data, line.length);
        for (char *rest = copy, *word; (word = strsep(&rest, ",;\t| \"#"));) {
            uint32_t meaning = usual_key(text_of(word)).meaning;
            if (meaning != NONE)
                vocabulary_add(&keys, text_of(word), meaning);
        }
    }
    CsvColumns columns = keys.words.count > 1 ? columns_survey(head, &keys) : (CsvColumns){0};
    vocabulary_clear(&keys);
    for (unsigned i = 0; i < head->count; i++)
        if (head->lines[i].offset + 1 == columns.first_row)
            pairs_from_csv(header, head->lines[i].text, columns.delimiter);
    return columns;
}

static bool split_any_keys(const NativeSurvey *survey, const Pairs *header, const Line *line, Pairs *record)
{
    Text text = text_trim(line->text);
    if (survey->syntax != SYNTAX_CSV)
        return text.length && (survey->syntax == SYNTAX_JSON ? text.data[0] == '{' && pairs_from_json(record, text)
                                                             : pairs_from_logfmt(record, text));
    if (line->offset < survey->columns.first_row || !pairs_from_csv(record, text, survey->columns.delimiter))
        return false;
    for (unsigned i = 0; i < MIN(record->count, header->count); i++) {
        Text key = header->items[i].value;
        text_skip(&key, "#");
        record->items[i].key = text_trim(key);
    }
    return true;
}

/* The kind of the record's event, or NONE. */
static uint32_t kind_of(const Pairs *record)
{
    for (const Pair *pair = record->items; pair < record->items + record->count; pair++) {
        UsualKey key = usual_key(pair->key);
        uint32_t meaning = key.meaning == FIELD_EVENT && !key.vague ? event_from_word(text_trim(pair->value)) : NONE;
        if (meaning != NONE)
            return meaning % EVENT_KINDS;
    }
    return NONE;
}

bool is_wall_time(TimeParser *parser, Text value)
{
    ParsedTime time;
    Text rest = value;
    return (text_contains(value, ":") || text_contains(value, ".") || text_take_digits(&rest).length >= EPOCH_DIGITS) &&
           time_parse(parser, value, &time) == value.length;
}

static void count_keys(KeyCount *count, const Pairs *record, uint32_t kind)
{
    bool of_hold = kind == EVENT_ENTER || kind == EVENT_EXIT;
    count->holds += of_hold;
    for (const Pair *pair = record->items; pair < record->items + record->count; pair++) {
        UsualKey key = usual_key(pair->key);
        Text value = text_trim(pair->value);
        if (key.meaning == NONE || pair->key.length >= KEY_BYTES || (!value.length && key.vague))
            continue;
        g_assert(key.rank < RANKS);
        KeyUse *use = &count->uses[key.meaning][key.rank];
        copy_word(use->spelling, pair->key);
        use->vague = key.vague;
        use->on_holds += of_hold && value.length;
        bool fits = !key.vague                     ? true
                    : key.meaning == FIELD_TIME    ? is_wall_time(count->times, value)
                    : key.meaning == FIELD_MESSAGE ? message_from_word(value) != MESSAGE_OTHER
                                                   : key.meaning != FIELD_EVENT;
        *(fits ? &use->fits : &use->misfits) += 1;
    }
}

/* Log shippers put the host in an object, as in `kubernetes.pod_name`, and loggers the thread, as in `ctx.thread`. But
 * `db.host` names no holder, so such an object only may name one. */
static void find_nested_key(KeyCount *count, const Pairs *record)
{
    g_auto(Pairs) inner = {0};
    for (const Pair *outer = record->items; outer < record->items + record->count; outer++) {
        if (!text_starts_with(outer->value, "{") || !pairs_from_json(&inner, outer->value))
            continue;
        for (const Pair *pair = inner.items; pair < inner.items + inner.count; pair++) {
            uint32_t meaning = usual_key(pair->key).meaning;
            if (meaning >= FIELD_HOST && meaning <= FIELD_THREAD)
                copy_word(count->nested, outer->key);
        }
    }
}

/* The best of the keys from this rank on, or "". */
static const char *best_key(const KeyCount *count, unsigned meaning, unsigned from)
{
    for (unsigned rank = from; rank < RANKS; rank++) {
        const KeyUse *use = &count->uses[meaning][rank];
        bool on_every_hold = rank && !from && (meaning == FIELD_PROCESS || (meaning == FIELD_LOCK && use->vague));
        if (use->fits > use->misfits && (!on_every_hold || use->on_holds == count->holds))
            return use->spelling;
    }
    return "";
}

static void fill_if_empty(char to[KEY_BYTES], const char *key)
{
    if (!*to)
        copy_word(to, text_of(key));
}

/* A second key for the lock that every hold has, or "". Beside a name, `lock_id` is the id of one hold. */
static const char *second_lock_key(const KeyCount *count, const char *first)
{
    for (const KeyUse *use = count->uses[FIELD_LOCK]; use < count->uses[FIELD_LOCK] + RANKS; use++)
        if (use->on_holds && use->on_holds == count->holds && !g_str_equal(use->spelling, first) &&
            !key_may_be_holds_id(use->spelling))
            return use->spelling;
    return "";
}

static void use_hold_keys(NativeSurvey *survey, const HoldKeys *others)
{
    fill_if_empty(survey->keys[FIELD_MODE], hold_keys_mode(others));
    survey->mode_inverted |= !*survey->keys[FIELD_MODE] && *hold_keys_exclusive_flag(others);
    fill_if_empty(survey->keys[FIELD_MODE], hold_keys_exclusive_flag(others));
    if (!*survey->keys[FIELD_MODE])
        fill_if_empty(survey->unsure_mode, hold_keys_unsure_mode(others));
    fill_if_empty(survey->keys[FIELD_LOCK], hold_keys_lock(others));
    /* Reading every line as one lock's would accuse the holders of two locks. */
    if (!*survey->keys[FIELD_LOCK])
        fill_if_empty(survey->unsure_lock, hold_keys_unsure_lock(others));
    fill_if_empty(survey->keys[KEY_MAY_NAME], hold_keys_unsure_holder(others));
}

/* A key's second value may come late. A small file is read whole, and a large one in evenly spaced parts. */
static void survey_whole_file(NativeSurvey *survey, const Source *source, const Pairs *header)
{
    g_autoptr(HoldKeys) others = hold_keys_new();
    g_auto(Pairs) record = {0};
    uint64_t stride = MAX(PART_BYTES, source->size / MOST_PARTS);
    for (uint64_t from = 0; from < source->size; from += stride) {
        /* The reading itself reports a file that cannot be read. */
        g_autoptr(LineSample) part = sample_part(source, (SamplePart){source->wrapper, from, from + PART_BYTES}, NULL);
        for (unsigned i = 0; part && i < part->count; i++) {
            uint32_t kind = split_any_keys(survey, header, &part->lines[i], &record) ? kind_of(&record) : NONE;
            if (kind == EVENT_ENTER || kind == EVENT_EXIT)
                hold_keys_add(others, &record, kind == EVENT_ENTER);
        }
        if (stride > PART_BYTES)
            hold_keys_skip(others);
    }
    use_hold_keys(survey, others);
}

/* True if the rest of the file must be searched, to judge the keys that are no field. */
static bool choose_keys(NativeSurvey *survey, const LineSample *head, const Pairs *header)
{
    g_autofree KeyCount *count = NULL;
    g_autoptr(HoldKeys) others = NULL;
    g_auto(Pairs) record = {0};
    for (const Line *line = head->lines; line < head->lines + head->count; line++) {
        uint32_t kind = split_any_keys(survey, header, line, &record) ? kind_of(&record) : NONE;
        if (kind == NONE)
            continue;
        if (!count) {
            count = g_new0(KeyCount, 1);
            count->times = time_parser_new(NULL);
            others = hold_keys_new();
        }
        count_keys(count, &record, kind);
        if (kind == EVENT_ENTER || kind == EVENT_EXIT)
            hold_keys_add(others, &record, kind == EVENT_ENTER);
        if (kind == EVENT_ENTER && !*count->nested)
            find_nested_key(count, &record);
    }
    if (!count)
        return false;
    time_parser_free(count->times);
    for (unsigned meaning = 0; meaning < KEY_MEANINGS; meaning++)
        copy_word(survey->keys[meaning], text_of(best_key(count, meaning, 0)));
    /* Beside `process`, a key such as `worker` names a part of the process. */
    if (count->uses[FIELD_PROCESS][0].fits && !*survey->keys[FIELD_THREAD])
        copy_word(survey->keys[FIELD_THREAD], text_of(best_key(count, FIELD_PROCESS, 1)));
    /* With no `process`, a file that has the keys below needs a draft, which looks at them itself. */
    if (!count->uses[FIELD_PROCESS][0].fits) {
        *survey->keys[KEY_MAY_NAME] = '\0';
        if (g_ascii_strcasecmp(hold_keys_lock_id(others), field_names[FIELD_ID]) == 0)
            fill_if_empty(survey->keys[KEY_LOCK_ID], hold_keys_lock_id(others));
        return false;
    }
    fill_if_empty(survey->keys[KEY_LOCK_ID], second_lock_key(count, survey->keys[FIELD_LOCK]));
    fill_if_empty(survey->keys[KEY_LOCK_ID], hold_keys_lock_id(others));
    if (!*survey->keys[KEY_MAY_NAME])
        copy_word(survey->keys[KEY_MAY_NAME], text_of(count->nested));
    use_hold_keys(survey, others);
    return !head->whole && hold_keys_any(others);
}

void native_survey_keys(const NativeSurvey *survey, Vocabulary *keys)
{
    /* These may first appear long after the file's start. */
    static const char *const late_keys[] = {"to",        "from",     "resource", "lock_name", "success",
                                            "outcome",   "result",   "tid",      "thread_id", "thread_name",
                                            "goroutine", "hostname", "pod",      "error",     "err"};
    static const char *const time_keys[] = {"ts", "timestamp", "@timestamp"};
    for (unsigned field = 0; field < FIELDS; field++)
        vocabulary_add(keys, text_of(field_names[field]), field);
    for (unsigned meaning = 0; meaning < KEY_MEANINGS; meaning++)
        if (*survey->keys[meaning])
            vocabulary_add(keys, text_of(survey->keys[meaning]), meaning);
    for (size_t i = 0; i < G_N_ELEMENTS(late_keys); i++) {
        uint32_t meaning = usual_key(text_of(late_keys[i])).meaning;
        if (!*survey->keys[meaning])
            vocabulary_add(keys, text_of(late_keys[i]), meaning);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(time_keys) && *survey->keys[FIELD_TIME]; i++)
        vocabulary_add(keys, text_of(time_keys[i]), KEY_OTHER_TIME);
}

static bool knows_key(const Vocabulary *keys, Text key)
{
    return vocabulary_find_any_case(keys, key) != NONE || usual_key(key).meaning == KEY_IGNORED;
}

static bool knows_every_key(const RecordSplitter *splitter, const Pairs *header)
{
    const Pairs *pairs = splitter->columns ? header : &splitter->pairs;
    for (const Pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        Text key = splitter->columns ? pair->value : pair->key;
        text_skip(&key, "#");
        if (!knows_key(splitter->keys, text_trim(key)))
            return false;
    }
    return true;
}

static uint64_t hash_of(const Fields *fields, uint64_t slots)
{
    uint64_t hash = 0;
    for (; slots; slots &= slots - 1)
        hash = hash_mix(hash + text_hash(fields_get(fields, __builtin_ctzll(slots))));
    return hash;
}

/* Compares a step with the last one of its process at its lock. */
static void judge_step(NativeSurvey *survey, LastStep *last, const Fields *fields, uint32_t meaning)
{
    Text word = text_trim(fields->values[FIELD_EVENT]);
    LastStep step = {meaning, word_may_be_attempt(word), text_hash(word), hash_of(fields, SLOT_BIT(FIELD_THREAD))};
    bool grants = !step.attempt && (meaning == EVENT_ENTER || meaning / EVENT_KINDS != MESSAGE_OTHER);
    if (!grants && meaning != EVENT_ENTER && meaning != EVENT_EXIT)
        return;
    if (last->attempt && grants)
        survey->attempts = USE_FOLLOWED;
    else if (last->attempt && meaning == EVENT_EXIT && !survey->attempts)
        survey->attempts = USE_ALONE;
    if (meaning == EVENT_EXIT && last->kind == EVENT_EXIT && last->word != step.word && last->thread == step.thread &&
        word.length > 2 && text_is_word(text_after(event_word_stem(word), event_word_stem(word).length - 2), "ed"))
        copy_word(survey->second_exit, word);
    *last = step;
}

typedef struct RecordJudge {
    NativeSurvey *survey;
    GHashTable *last_steps; /* a hash of the process and lock, to its LastStep */
    GHashTable *entered;    /* hashes of the threads that have entered */
} RecordJudge;

static void judge_event(RecordJudge *judge, const Fields *fields, uint32_t meaning)
{
    NativeSurvey *survey = judge->survey;
    uint64_t slots = SLOT_BIT(FIELD_PROCESS) | SLOT_BIT(FIELD_LOCK) | SLOT_BIT(FIELD_HOST) | SLOT_BIT(FIELD_PID);
    void *who = GSIZE_TO_POINTER(hash_of(fields, slots | SLOT_BIT(FIELD_THREAD)));
    LastStep *last = g_hash_table_lookup(judge->last_steps, who);
    /* The first exit may end a hold that began before the log. */
    survey->thread_changes |= meaning == EVENT_EXIT && !last && g_hash_table_size(judge->entered);
    if (meaning == EVENT_ENTER)
        g_hash_table_add(judge->entered, who);
    if (!last && meaning != EVENT_REQUEST)
        g_hash_table_insert(judge->last_steps, who, last = g_new0(LastStep, 1));
    if (last)
        judge_step(survey, last, fields, meaning);
    survey->with_process |= fields_has(fields, FIELD_PROCESS);
    survey->with_messages |= meaning == EVENT_SEND || meaning == EVENT_RECEIVE;
}

/* A record with no `process` may name it under a key that we do not know. */
static bool needs_no_draft(const NativeSurvey *survey, const RecordSplitter *splitter, const Pairs *header,
                           const Fields *fields)
{
    bool own_names = g_ascii_strcasecmp(survey->keys[FIELD_PROCESS], "process") == 0 &&
                     g_ascii_strcasecmp(survey->keys[FIELD_EVENT], "event") == 0;
    return (own_names && fields_has(fields, FIELD_PROCESS)) || knows_every_key(splitter, header);
}

static void judge_records(NativeSurvey *survey, const LineSample *head, const Vocabulary *keys, const Pairs *header)
{
    g_auto(RecordSplitter) splitter = {survey->syntax, keys, .columns = header->count ? &survey->columns : NULL};
    g_autoptr(GHashTable) last_steps = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL);
    RecordJudge judge = {survey, last_steps, entered};
    for (const Line *line = head->lines; line < head->lines + head->count; line++) {
        Fields fields;
        fields.present = 0;
        if (record_split(&splitter, NULL, line, &fields) != SPLIT_RECORD || !fields_has(&fields, FIELD_EVENT))
            continue;
        uint32_t meaning = event_from_word(text_trim(fields.values[FIELD_EVENT]));
        if (survey->records < RECORDS_TO_JUDGE) {
            survey->records++;
            survey->native += meaning != NONE && needs_no_draft(survey, &splitter, header, &fields);
        }
        if (meaning == NONE)
            continue;
        judge_event(&judge, &fields, meaning);
        survey->prefixed |= survey->syntax == SYNTAX_LOGFMT && logfmt_prefix(line->text).length;
    }
}

/* Judges the records, once the keys are chosen. */
static void finish_survey(NativeSurvey *survey, const LineSample *head, const Pairs *header)
{
    Vocabulary keys = {0};
    native_survey_keys(survey, &keys);
    if (survey->syntax == SYNTAX_CSV) {
        survey->columns = columns_survey(head, &keys);
        survey->with_process = survey->columns.slots & SLOT_BIT(FIELD_PROCESS);
    }
    if (*survey->keys[FIELD_EVENT] && (survey->syntax != SYNTAX_CSV || survey->columns.first_row))
        judge_records(survey, head, &keys, header);
    vocabulary_clear(&keys);
    /* With no process, only a draft can find which key the peers' names refer to. */
    bool names_others = *survey->keys[FIELD_HOST] || *survey->keys[FIELD_PID] || *survey->keys[FIELD_THREAD] ||
                        *survey->keys[KEY_TO] || *survey->keys[KEY_FROM];
    if (!survey->with_process && survey->with_messages && names_others)
        survey->native = 0;
    /* Where there are messages, an id on a hold is that of its request. */
    survey->with_lock_ids = *survey->keys[KEY_LOCK_ID] && !survey->with_messages;
}

/* False for CSV that has no header. */
static bool begin_survey(NativeSurvey *survey, const LineSample *head, Pairs *header)
{
    if (survey->syntax == SYNTAX_CSV)
        survey->columns = find_header(head, header);
    return survey->syntax != SYNTAX_CSV || header->count;
}

bool native_detect(Syntax syntax, const LineSample *head)
{
    NativeSurvey survey = {syntax};
    g_auto(Pairs) header = {0};
    if (begin_survey(&survey, head, &header))
        choose_keys(&survey, head, &header);
    if (*survey.keys[FIELD_EVENT])
        finish_survey(&survey, head, &header);
    return survey.native && 2 * survey.native >= survey.records;
}

NativeSurvey native_survey(Syntax syntax, const LineSample *head)
{
    NativeSurvey survey = {syntax};
    g_auto(Pairs) header = {0};
    if (!begin_survey(&survey, head, &header))
        return (NativeSurvey){syntax, columns_survey(head, field_vocabulary())};
    if (choose_keys(&survey, head, &header))
        survey_whole_file(&survey, head->source, &header);
    finish_survey(&survey, head, &header);
    return survey;
}
