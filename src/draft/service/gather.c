/* Finds the lock lines. Short logs are searched whole. A long one is cut into stretches, and the search of each stops
 * once it has shown enough entries, so that only a log with very few is read to its end. */
#include "base/work_queue.h"
#include "draft/service/service.h"
#include "draft/service/stretch.h"
#include "ingest/format_prefix.h"
#include "input/limits.h"
#include "input/text.h"

#define WHOLE_BYTES (4 * MIB)

enum {
    STRETCHES = 4,
    ENTRIES_OF_SHORT_LOGS = 2048,
    ENTRIES_OF_LONG_LOGS = 256,
    LEAST_ENTRIES = 8, /* of a stretch */
    SPARSE = 16,       /* bytes of the log for each byte of a lock line */
};

typedef struct Gatherer {
    Service *service;
    GHashTable *phrases; /* by pattern */
    TimeParser *times;
    Match match;
    GError **error;
    bool one_file, failed;
    const Source *source; /* of the last stretch */
    uint32_t stretch;
    uint64_t searched, found; /* bytes */
    unsigned logged;          /* lines with a date or a level */
} Gatherer;

bool line_has_a_level(Text line)
{
    static Pattern *level;
    return pattern_occurs(&level,
                          "\\b(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|DBG|INF|WRN)\\b|(?i:level|severity)\"?[:=]"
                          "|[[(](?i:debug|info|warn)[\\])]|\\b(?:info|debug|warn):",
                          text_cut(line, LONGEST_LOCK_LINE));
}

static void phrase_free(void *phrase)
{
    pattern_free(((Phrase *)phrase)->compiled);
    g_free(phrase);
}

static Text keep(Service *service, Text text)
{
    return (Text){g_string_chunk_insert_len(service->texts, text.data, (gssize)text.length), text.length};
}

/* NULL if there are too many. */
static Phrase *phrase_of(Gatherer *gatherer, Sentence sentence, const char *pattern)
{
    Service *service = gatherer->service;
    Phrase *phrase = g_hash_table_lookup(gatherer->phrases, pattern);
    unsigned most = sentence.act >= ACT_EXIT && !sentence.nounless ? MOST_PHRASES : MOST_PHRASES / 2;
    if (phrase || service->phrases->len >= most)
        return phrase;
    Pattern *compiled = pattern_new(pattern, NULL, NULL);
    if (!compiled)
        return NULL;
    if (sentence.name_key.length)
        sentence.name_key = keep(service, sentence.name_key);
    phrase = g_new(Phrase, 1);
    *phrase = (Phrase){sentence, keep(service, text_of(pattern)).data, compiled};
    g_ptr_array_add(service->phrases, phrase);
    g_hash_table_insert(gatherer->phrases, (char *)phrase->pattern, phrase);
    return phrase;
}

static uint32_t value_of(Service *service, Text text)
{
    return text.length ? names_intern(&service->values, text) : NONE;
}

static void add_line(Gatherer *gatherer, const FoundSentence *found, Phrase *phrase)
{
    Service *service = gatherer->service;
    size_t start = found->sentence.start;
    Fields fields = {0};
    usual_prefix_read(found->line, start, SLOT_BIT(FIELD_TIME), &fields, &gatherer->match);
    const Envelope *envelope = &found->envelope;
    ParsedTime time;
    Text spelled = fields_has(&fields, FIELD_TIME) ? fields.values[FIELD_TIME] : envelope->time;
    bool timed = spelled.length && time_parse(gatherer->times, spelled, &time);
    gatherer->logged += (timed && time.gap < TIME_NO_DATE) || line_has_a_level(found->line);
    LockLine *kept = array_push(service->lines, LockLine);
    *kept = (LockLine){keep(service, found->line), phrase, start, gatherer->stretch, timed ? time.time : NO_VALUE};
    memset(kept->values, 0xff, sizeof kept->values);
    kept->values[COLUMN_FILE] = gatherer->one_file ? NONE : value_of(service, text_of(gatherer->source->process));
    kept->values[COLUMN_HOST] = value_of(service, envelope->host);
    kept->values[COLUMN_PID] = value_of(service, envelope->pid);
}

/* Takes the stretches in their order in the logs. False once there is no room for more lines. */
static bool take_stretch(void *result, void *data)
{
    LogStretch *stretch = result;
    Gatherer *gatherer = data;
    Service *service = gatherer->service;
    gatherer->failed = stretch->error;
    if (gatherer->failed) {
        g_propagate_error(gatherer->error, g_steal_pointer(&stretch->error));
        return false;
    }
    gatherer->stretch += gatherer->source && !g_str_equal(stretch->source->stream, gatherer->source->stream);
    gatherer->source = stretch->source;
    gatherer->searched += stretch->searched_bytes;
    gatherer->found += stretch->found_bytes;
    service->whole &= !stretch->stopped && !stretch->left_out;
    for (unsigned i = 0; i < stretch->found->len; i++) {
        if (service->lines->len == MOST_LOCK_LINES) {
            service->whole = false;
            return false;
        }
        const FoundSentence *found = &g_array_index(stretch->found, FoundSentence, i);
        Phrase *phrase = phrase_of(gatherer, found->sentence, found->pattern);
        if (phrase && found->line.length)
            add_line(gatherer, found, phrase);
        service->whole &= phrase || !sentence_changes_a_hold(found->sentence);
    }
    gatherer->stretch += stretch->stopped;
    return true;
}

static void search_stretch(WorkTask *task, void *stretch, unsigned worker G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    LogStretch *taken = work_task_reuse(task);
    if (taken)
        stretch_free(taken);
    stretch_search(stretch);
    work_task_submit(task, stretch);
}

static bool search_all(Gatherer *gatherer, const Inputs *inputs, unsigned jobs)
{
    uint64_t size = inputs_size(inputs);
    bool is_long = size > WHOLE_BYTES;
    unsigned files = inputs->sources->len, stretches = is_long ? MAX(STRETCHES / files, 1) : 1;
    unsigned entries = is_long ? ENTRIES_OF_LONG_LOGS : ENTRIES_OF_SHORT_LOGS;
    unsigned enough = MAX(entries / (files * stretches), LEAST_ENTRIES);
    WorkQueue *queue =
        work_queue_new((WorkQueueSetup){is_long && jobs > 1 ? jobs - 1 : 0, STRETCHES * MAX(jobs, 1), search_stretch,
                                        take_stretch, (GDestroyNotify)stretch_free, gatherer, .caller_helps = true});
    bool wants_more = true;
    for (unsigned i = 0; i < files * stretches && wants_more; i++) {
        const Source *source = inputs_source(inputs, i / stretches);
        uint64_t from = source->size * (i % stretches), to = from + source->size;
        LogStretch stretch = {source, from / stretches, to / stretches, enough};
        wants_more = work_queue_add(queue, g_memdup2(&stretch, sizeof stretch));
    }
    work_queue_finish(queue);
    gatherer->service->says_more = gatherer->found * 2 < gatherer->searched;
    gatherer->service->sparse = is_long && gatherer->found * SPARSE < gatherer->searched;
    return !gatherer->failed;
}

/* The first rule that matches wins, so "not acquired" must come before "acquired". */
static int in_order_of_rules(const void *a, const void *b)
{
    const Sentence *first = &(*(Phrase *const *)a)->sentence, *second = &(*(Phrase *const *)b)->sentence;
    if ((first->act >= ACT_EXIT) != (second->act >= ACT_EXIT))
        return first->act >= ACT_EXIT ? 1 : -1;
    return COMPARE(second->weight, first->weight);
}

Service *service_gather(const Inputs *inputs, unsigned jobs, GError **error)
{
    g_autoptr(Service) service = g_new0(Service, 1);
    service->lines = g_array_new(false, false, sizeof(LockLine));
    service->phrases = g_ptr_array_new_with_free_func(phrase_free);
    service->texts = g_string_chunk_new(16 * KIB);
    service->whole = true;
    g_autoptr(GHashTable) phrases = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(TimeParser) times = time_parser_new(NULL);
    Gatherer gatherer = {service, phrases, times, .error = error, .one_file = inputs->sources->len == 1};
    bool read = !inputs->sources->len || search_all(&gatherer, inputs, jobs);
    match_clear(&gatherer.match);
    service->has_a_logger = 2 * gatherer.logged > service->lines->len;
    g_ptr_array_sort(service->phrases, in_order_of_rules);
    return read ? g_steal_pointer(&service) : NULL;
}

void service_free(Service *service)
{
    g_array_unref(service->lines);
    g_ptr_array_unref(service->phrases);
    names_clear(&service->values);
    g_string_chunk_free(service->texts);
    g_free(service);
}
