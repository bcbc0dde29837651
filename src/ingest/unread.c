#include "ingest/unread.h"

#include "ingest/merge.h"
#include "ingest/unread_records.h"
#include "ingest/usual_words.h"
#include "input/text_parse.h"
#include "trace/each.h"

enum {
    LINES_AHEAD = 8,
    STEPS_BACK = 32,
    SENTENCES_REMARKED = 3,
    QUOTED_BYTES = 200,
    ENTRIES_COMPARED = 8, /* with an unfinished line */
};

/* An entry or an exit that was read. */
typedef struct ReadStep {
    uint64_t place; /* its source, then its line */
    const char *process;
    bool enters;
} ReadStep;

static void sentence_clear(void *sentence)
{
    g_free(((EntrySentence *)sentence)->text);
}

GArray *entry_sentences_new(void)
{
    GArray *sentences = g_array_new(false, false, sizeof(EntrySentence));
    g_array_set_clear_func(sentences, sentence_clear);
    return sentences;
}

/* The texts of the log's first entries. */
static GPtrArray *first_entry_lines(const Log *log)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (unsigned run = 0; run < log->runs->len; run++) {
        uint32_t event;
        FOR_EACH_OF_KINDS (event, log_run(log, run), KIND_BIT(EVENT_ENTER)) {
            g_ptr_array_add(lines, g_strdup(log_text_of(log, log_run(log, run), event, buffer)));
            if (lines->len == ENTRIES_COMPARED)
                return lines;
        }
    }
    return lines;
}

/* Leaves out the records and the unfinished lines that are unlike any entry. The result does not own its texts. */
static GArray *possible_entries(const Log *log, const GArray *candidates)
{
    g_autoptr(GPtrArray) entries = NULL;
    g_autoptr(EntryForm) form = NULL;
    GArray *possible = g_array_new(false, false, sizeof(EntrySentence));
    for (guint i = 0; i < candidates->len; i++) {
        const EntrySentence *sentence = &g_array_index(candidates, EntrySentence, i);
        if (sentence->record && !form)
            form = entry_form_new(log);
        bool may_be_entry = sentence->record ? record_may_be_entry(form, sentence->source, text_of(sentence->text))
                                             : !sentence->unfinished;
        if (sentence->unfinished && !entries)
            entries = first_entry_lines(log);
        for (guint k = 0; sentence->unfinished && !may_be_entry && k < entries->len; k++)
            may_be_entry = line_is_start_of_entry(text_of(sentence->text), text_of(entries->pdata[k]));
        if (may_be_entry)
            g_array_append_vals(possible, sentence, 1);
    }
    return possible;
}

static uint64_t place_of(uint32_t source, uint32_t line)
{
    return (uint64_t)source << 32 | line;
}

static int compare_steps(const void *a, const void *b)
{
    return COMPARE(((const ReadStep *)a)->place, ((const ReadStep *)b)->place);
}

static GArray *read_steps(const Log *log)
{
    GArray *steps = g_array_new(false, false, sizeof(ReadStep));
    for (unsigned run = 0; run < log->runs->len; run++) {
        const Trace *trace = log_run(log, run);
        uint32_t event;
        FOR_EACH_OF_KINDS (event, trace, KIND_BIT(EVENT_ENTER) | KIND_BIT(EVENT_EXIT)) {
            Location location = trace_location(trace, event);
            *array_push(steps, ReadStep) =
                (ReadStep){place_of(location.source, location.line), trace_process_name(trace, event),
                           trace->kind[event] == EVENT_ENTER};
        }
    }
    g_array_sort(steps, compare_steps);
    return steps;
}

/* A number is not found within another, nor within a time. */
static bool has_name(const char *text, const char *name)
{
    bool number = g_ascii_isdigit(*name);
    for (const char *at = text; *name && (at = strstr(at, name)); at++) {
        bool starts = at == text || !(number ? g_ascii_isdigit(at[-1]) : g_ascii_isalnum(at[-1]));
        bool in_time = number && at > text + 1 && strchr(":.-/", at[-1]) && g_ascii_isdigit(at[-2]);
        if (starts && !in_time && !g_ascii_isalnum(at[strlen(name)]))
            return true;
    }
    return false;
}

static bool is_about(const EntrySentence *sentence, const Source *source, const ReadStep *step)
{
    return has_name(sentence->text, step->process) || has_name(source->process, step->process) ||
           has_name(step->process, source->process);
}

/* `next` is the index of the first step that comes after the sentence. */
static bool tells_of_read_entry(const EntrySentence *sentence, const Source *source, const GArray *steps, guint next)
{
    const ReadStep *step = (const ReadStep *)steps->data;
    for (guint i = next; i < steps->len && step[i].place <= place_of(sentence->source, sentence->line) + LINES_AHEAD;
         i++) {
        if (!step[i].enters)
            break;
        if (is_about(sentence, source, &step[i]))
            return true;
    }
    for (guint i = next; i-- && next - i <= STEPS_BACK && step[i].place >= place_of(sentence->source, 0);)
        if (is_about(sentence, source, &step[i]))
            return step[i].enters;
    return false;
}

/* `next` is the index of the first step that comes after some line of the source. */
static bool has_steps(uint32_t source, const GArray *steps, guint next)
{
    const ReadStep *step = (const ReadStep *)steps->data;
    return (next && step[next - 1].place >> 32 == source) || (next < steps->len && step[next].place >> 32 == source);
}

/* Whether `count` entries were read elsewhere of the process that the file is named after. `entries` counts them by
 * process. */
static bool repeats_other_file(const Source *source, guint count, GHashTable *entries)
{
    const char *number = source->process + strcspn(source->process, "0123456789");
    return count == GPOINTER_TO_UINT(g_hash_table_lookup(entries, source->process)) ||
           count == GPOINTER_TO_UINT(g_hash_table_lookup(entries, number));
}

static GHashTable *count_entries(const GArray *steps)
{
    GHashTable *entries = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < steps->len; i++) {
        const ReadStep *step = &g_array_index(steps, ReadStep, i);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(entries, step->process)) + step->enters;
        g_hash_table_insert(entries, (char *)step->process, GUINT_TO_POINTER(count));
    }
    return entries;
}

/* How many sentences of one file start at this index; 0 if it is not the file's first. */
static guint sentences_of_file(const GArray *sentences, guint first)
{
    const EntrySentence *all = (const EntrySentence *)sentences->data;
    if (first && all[first - 1].source == all[first].source)
        return 0;
    guint end = first;
    while (end < sentences->len && all[end].source == all[first].source)
        end++;
    return end - first;
}

void remark_unread_sentences(Log *log, const Inputs *inputs, const GArray *candidates)
{
    g_autoptr(GArray) sentences = possible_entries(log, candidates);
    if (!sentences->len)
        return;
    g_autoptr(GArray) steps = read_steps(log);
    g_autoptr(GHashTable) entries = count_entries(steps);
    for (guint i = 0, next = 0, remarked = 0; i < sentences->len && remarked < SENTENCES_REMARKED; i++) {
        const EntrySentence *sentence = &g_array_index(sentences, EntrySentence, i);
        const Source *source = inputs_source(inputs, sentence->source);
        while (next < steps->len &&
               g_array_index(steps, ReadStep, next).place < place_of(sentence->source, sentence->line))
            next++;
        guint count = sentences_of_file(sentences, i);
        bool file_is_unread = !has_steps(sentence->source, steps, next);
        if (count && file_is_unread && repeats_other_file(source, count, entries)) {
            i += count - 1;
            continue;
        }
        if (tells_of_read_entry(sentence, source, steps, next))
            continue;
        if (file_is_unread && steps->len && !log->drafted)
            log_remark_once(
                log, "Some files tell of entries in a form that the other files' format does not read. To check them "
                     "together, log them all in one form, or write a format file with rules for each form.");
        Text quoted = text_cut(text_trim(text_of(sentence->text)), QUOTED_BYTES);
        log_remark(log, REMARK_UNREAD, source->name, sentence->line, "%.*s", (int)quoted.length, quoted.data);
        remarked++;
    }
}
