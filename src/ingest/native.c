/* JSON Lines, CSV and logfmt whose keys are the event's own field names. */
#include "ingest/reader.h"
#include "ingest/structure.h"

enum {
    RECORDS_TO_JUDGE = 12
};

static Syntax syntax_of(const Reader *reader)
{
    return reader == &jsonl_reader ? SYNTAX_JSON : reader == &csv_reader ? SYNTAX_CSV : SYNTAX_LOGFMT;
}

static void *survey(G_GNUC_UNUSED const Reader *reader, const Sample *head)
{
    return columns_survey(head, field_vocabulary());
}

/* A record with no process may name it under a key of its own, unless it has no key that we do not know. */
static bool is_native(const Structure *structure, const Fields *fields)
{
    EventKind kind;
    MessageKind message;
    if (!event_from_word(fields->values[FIELD_EVENT], &kind, &message))
        return false;
    if (fields_has(fields, FIELD_PROCESS))
        return true;
    if (structure->columns)
        return !memchr(structure->columns->slots, SLOTS, structure->columns->count);
    for (unsigned i = 0; i < structure->pairs.count; i++)
        if (vocabulary_find_any_case(structure->keys, structure->pairs.items[i].key) == NONE)
            return false;
    return true;
}

static bool detect(const Reader *reader, const Sample *head)
{
    g_autofree Columns *columns = reader->survey ? survey(reader, head) : NULL;
    if (columns && !columns->first_row)
        return false;
    g_auto(Structure) structure = {syntax_of(reader), field_vocabulary(), .columns = columns};
    unsigned judged = 0, native = 0;
    for (unsigned i = 0; i < head->count && judged < RECORDS_TO_JUDGE; i++) {
        Fields fields;
        fields.present = 0;
        if (structure_split(&structure, &head->lines[i], &fields) == SPLIT_RECORD && fields_has(&fields, FIELD_EVENT)) {
            judged++;
            native += is_native(&structure, &fields);
        }
    }
    return native && 2 * native >= judged;
}

static void *open_file(const Reader *reader, G_GNUC_UNUSED const Source *source, const void *columns)
{
    Structure *structure = g_new(Structure, 1);
    *structure = (Structure){syntax_of(reader), field_vocabulary(), .columns = columns};
    return structure;
}

static void read_line(void *state, const Line *line, Sink *sink)
{
    Fields fields;
    fields.present = 0;
    Split split = structure_split(state, line, &fields);
    if (split == SPLIT_RECORD && fields_has(&fields, FIELD_EVENT))
        sink_emit(sink, &fields, line);
    else if (split == SPLIT_BROKEN || (split != SPLIT_NOTHING && line->unfinished))
        sink_bad_line(sink, line, "%s", structure_fault(state, line));
    else if (split != SPLIT_NOTHING)
        sink_unmatched(sink, line);
}

static void close_file(void *state)
{
    structure_clear(state);
    g_free(state);
}

#define NATIVE .detect = detect, .open = open_file, .read = read_line, .close = close_file

const Reader jsonl_reader = {"jsonl", "JSON Lines, with the event's fields as keys", NATIVE};
const Reader csv_reader = {"csv", "CSV, with the event's fields as its header", NATIVE, .survey = survey};
const Reader logfmt_reader = {"logfmt", "key=value pairs, with the event's fields as keys", NATIVE};
