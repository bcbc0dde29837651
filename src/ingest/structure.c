#include "ingest/structure.h"

#include "input/limits.h"
#include "input/text.h"

enum {
    HEADER_WITHIN = 30 /* lines */
};

static uint32_t slot_of_heading(const Vocabulary *keys, Text heading)
{
    if (text_starts_with(heading, "#"))
        heading = text_trim(text_after(heading, 1));
    int64_t number;
    return text_to_integer(heading, &number) ? NONE : vocabulary_find_any_case(keys, heading);
}

static unsigned count_headings(const Pairs *cells, const Vocabulary *keys)
{
    unsigned count = 0;
    for (unsigned i = 0; i < cells->count; i++)
        count += slot_of_heading(keys, cells->items[i].value) != NONE;
    return count;
}

static CsvColumns columns_of(const Pairs *cells, const Vocabulary *keys, char delimiter, bool headed)
{
    CsvColumns columns = {delimiter, .count = cells->count};
    if (headed) {
        columns.first_heading_length = cells->items[0].value.length;
        columns.last_heading_length = cells->items[columns.count - 1].value.length;
    }
    for (unsigned i = 0; i < columns.count; i++) {
        char position[16];
        g_snprintf(position, sizeof position, "%u", i + 1);
        uint32_t slot = vocabulary_find(keys, text_of(position));
        if (slot == NONE && headed)
            slot = slot_of_heading(keys, cells->items[i].value);
        if (slot != NONE && !(columns.slots & SLOT_BIT(slot))) {
            columns.slots |= SLOT_BIT(slot);
            columns.wanted[columns.wanted_count++] = (WantedColumn){i, slot};
        }
    }
    return columns;
}

static bool rows_are_regular(const LineSample *head, const CsvColumns *columns, Pairs *cells)
{
    for (unsigned i = 0; i < MIN(head->count, HEADER_WITHIN); i++) {
        const Line *line = &head->lines[i];
        if (line->offset >= columns->first_row && line->text.length && !line->unfinished &&
            pairs_from_csv(cells, line->text, columns->delimiter) && cells->count != columns->count)
            return false;
    }
    return true;
}

CsvColumns columns_survey(const LineSample *head, const Vocabulary *keys)
{
    g_auto(Pairs) cells = {0};
    CsvColumns best = columns_of(&cells, keys, ',', false);
    unsigned most_headings = 0;
    for (const char *delimiter = ",;\t| "; *delimiter && most_headings < 3; delimiter++) {
        for (const Line *line = head->lines; line < head->lines + MIN(head->count, HEADER_WITHIN); line++) {
            if (!memchr(line->text.data, *delimiter, line->text.length) ||
                !pairs_from_csv(&cells, line->text, *delimiter))
                continue;
            unsigned headings = count_headings(&cells, keys);
            /* With no header, the widest row gives the columns. Spaces would often win, so they need a header. */
            bool wider = !most_headings && cells.count > best.count && (*delimiter != ' ' || !best.count);
            if ((headings < 2 || headings <= most_headings) && !wider)
                continue;
            most_headings = headings < 2 ? 0 : headings;
            best = columns_of(&cells, keys, *delimiter, most_headings);
            best.first_row = most_headings ? line->offset + 1 : 0;
        }
    }
    best.regular = rows_are_regular(head, &best, &cells);
    return best;
}

void record_splitter_clear(RecordSplitter *splitter)
{
    pairs_clear(&splitter->pairs);
    g_clear_pointer(&splitter->nested_values, g_string_chunk_free);
}

/* Files that were joined repeat their header. */
static bool repeats_header(const RecordSplitter *splitter)
{
    const CsvColumns *columns = splitter->columns;
    if (!columns->first_row || splitter->pairs.count < columns->count ||
        splitter->pairs.items[0].value.length != columns->first_heading_length ||
        splitter->pairs.items[columns->count - 1].value.length != columns->last_heading_length)
        return false;
    for (const WantedColumn *column = columns->wanted; column < columns->wanted + columns->wanted_count; column++)
        if (slot_of_heading(splitter->keys, splitter->pairs.items[column->index].value) != column->slot)
            return false;
    return true;
}

static bool are_empty_from(const Pairs *cells, unsigned first)
{
    while (first < cells->count && !cells->items[first].value.length)
        first++;
    return first == cells->count;
}

static Split split_row(RecordSplitter *splitter, const Line *line, Fields *fields)
{
    const CsvColumns *columns = splitter->columns;
    const Pairs *cells = &splitter->pairs;
    if (line->offset < columns->first_row)
        return SPLIT_NOTHING;
    if (!pairs_from_csv(&splitter->pairs, line->text, columns->delimiter) ||
        (line->unfinished && columns->regular && cells->count < columns->count))
        return SPLIT_BROKEN;
    unsigned count = MIN(cells->count, columns->count);
    for (unsigned i = 0; i < columns->wanted_count && columns->wanted[i].index < count; i++)
        fields_set(fields, columns->wanted[i].slot, cells->items[columns->wanted[i].index].value);
    if (columns->first_row && !are_empty_from(cells, count))
        return SPLIT_BROKEN;
    if (are_empty_from(cells, 0) || repeats_header(splitter))
        return SPLIT_NOTHING;
    return cells->count == 1 ? SPLIT_FOREIGN : SPLIT_RECORD;
}

static void find_nested(RecordSplitter *splitter, Text record, Fields *fields)
{
    if (!splitter->nested_values)
        splitter->nested_values = g_string_chunk_new(1024);
    g_string_chunk_clear(splitter->nested_values);
    const Names *keys = &splitter->keys->words;
    for (uint32_t id = 0; id < keys->count; id++) {
        Text value =
            text_contains(keys->texts[id], ".") ? pairs_get_nested(&splitter->pairs, names_get(keys, id)) : (Text){0};
        if (value.length && !text_encloses(record, value))
            value.data = g_string_chunk_insert_len(splitter->nested_values, value.data, (gssize)value.length);
        fields_set(fields, splitter->keys->meanings[id], value);
    }
}

static Split split_pairs(Pairs *pairs, Syntax syntax, Text text)
{
    bool json = syntax == SYNTAX_JSON;
    if (json && text.data[0] == '{')
        return pairs_from_json(pairs, text) ? SPLIT_RECORD : SPLIT_BROKEN;
    if (!json && pairs_from_logfmt(pairs, text))
        return SPLIT_RECORD;
    return text_contains(text, json ? "\":" : "=") ? SPLIT_BROKEN : SPLIT_FOREIGN;
}

static uint32_t look_up_slot(void *splitter, Text key)
{
    return vocabulary_find_any_case(((RecordSplitter *)splitter)->keys, key);
}

static Split split_line(RecordSplitter *splitter, const Line *line, Fields *fields)
{
    Text text = text_trim(line->text);
    if (!text.length || text.data[0] == '#')
        return SPLIT_NOTHING;
    if (splitter->syntax == SYNTAX_CSV)
        return split_row(splitter, line, fields);
    Pairs *pairs = &splitter->pairs;
    Split split = split_pairs(pairs, splitter->syntax, text);
    if (split != SPLIT_RECORD)
        return split;
    SlotSet seen = 0;
    for (const Pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        uint32_t slot = word_cache_get(&splitter->slots, pair->key, look_up_slot, splitter);
        if (slot == NONE)
            continue;
        /* Two lines have run together, and nothing shows which value belongs to which event. */
        if (slot == FIELD_EVENT && seen & SLOT_BIT(slot) && splitter->syntax == SYNTAX_LOGFMT)
            return SPLIT_BROKEN;
        seen |= SLOT_BIT(slot);
        fields_set(fields, slot, pair->value);
    }
    if (splitter->nested)
        find_nested(splitter, text, fields);
    return SPLIT_RECORD;
}

/* A record with a backslash is not cached, since the digits of an escape such as \u0065
 * do matter. */
static uint32_t parse_record(void *data, Text text, Fields *found)
{
    RecordSplitter *splitter = data;
    splitter->split = split_line(splitter, splitter->line, found);
    return splitter->split != SPLIT_RECORD || memchr(text.data, '\\', text.length) ? NONE : SPLIT_RECORD;
}

Split record_split(RecordSplitter *splitter, ParseCache **cache, const Line *line, Fields *fields)
{
    /* How a line at either end of a file is read depends on more than its text. */
    bool inner = line->offset > (splitter->columns ? splitter->columns->first_row : 0) && !line->unfinished;
    splitter->line = line;
    uint32_t answer = parse_with_cache(cache, inner ? splitter->ignored : IGNORES_NOTHING, line->text, fields,
                                       parse_record, splitter);
    return answer == NONE ? splitter->split : SPLIT_RECORD;
}

const char *record_fault(const RecordSplitter *splitter, const Line *line)
{
    if (splitter->pairs.too_many)
        return "it has more values than the limit of " G_STRINGIFY(LIMIT_RECORD_VALUES);
    if (line->unfinished)
        return "the last line is cut short";
    if (splitter->syntax == SYNTAX_CSV)
        return "a quote is out of place, or there are more cells than the header has";
    return splitter->syntax == SYNTAX_JSON ? "it is not one whole JSON object"
                                           : "a quote is left open, or two lines have run together";
}
