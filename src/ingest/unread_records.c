#include "ingest/unread_records.h"

#include "ingest/usual_words.h"
#include "input/text_parse.h"
#include "trace/each.h"

static bool split_record(Text line, Pairs *pairs)
{
    Text text = text_trim(line);
    if (text_starts_with(text, "{"))
        return pairs_from_json(pairs, text);
    if (text_contains(text, "="))
        return pairs_from_logfmt(pairs, text);
    return pairs_from_csv(pairs, text, ',') && pairs->count > 2;
}

static bool says_enter(const Pair *pair, uint32_t meaning)
{
    return meaning != FIELD_LOCK && meaning != KEY_IGNORED && event_from_word(text_trim(pair->value)) == EVENT_ENTER;
}

/* A CSV file's first line is its header, in which `lock` is no value. */
bool record_has_entry_word(const Line *line, Pairs *pairs)
{
    if (!split_record(line->text, pairs))
        return false;
    for (const Pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++)
        if ((pair->key.length || line->offset) && says_enter(pair, usual_key(pair->key).meaning))
            return !denies_entry(line->text);
    return false;
}

/* Splits the line into `form->record`. The cells of a CSV row get their keys from the file's first line. */
static bool split_with_keys(EntryForm *form, uint32_t source, Text line)
{
    Pairs *record = &form->record, *header = &form->header;
    const LineReader *lines = &form->log->lines;
    if (!split_record(line, record) || !record->count)
        return false;
    if (record->items[0].key.length)
        return true;
    if (form->header_source != source &&
        !(lines->read && lines->read(lines->data, (Location){source, 1}, form->header_text) &&
          pairs_from_csv(header, text_in(form->header_text), ',')))
        header->count = 0;
    form->header_source = source;
    for (unsigned i = 0; i < MIN(record->count, header->count); i++)
        record->items[i].key = header->items[i].value;
    return true;
}

static void add_keys(EntryForm *form, const Trace *trace, uint32_t event)
{
    g_autoptr(GString) buffer = g_string_new(NULL);
    Text line = text_of(log_text_of(form->log, trace, event, buffer));
    if (!split_with_keys(form, trace_location(trace, event).source, line))
        return;
    for (const Pair *pair = form->record.items; pair < form->record.items + form->record.count; pair++)
        if (pair->value.length)
            names_intern(&form->keys, pair->key);
}

EntryForm *entry_form_new(const Log *log)
{
    EntryForm *form = g_new(EntryForm, 1);
    *form = (EntryForm){log, .header_text = g_string_new(NULL), .header_source = NONE};
    g_autofree bool *seen = g_new0(bool, log->sources->len);
    for (unsigned run = 0; run < log->runs->len; run++) {
        const Trace *trace = log_run(log, run);
        uint32_t event;
        FOR_EACH_OF_KINDS (event, trace, KIND_BIT(EVENT_ENTER)) {
            uint32_t source = trace_location(trace, event).source;
            names_intern(&form->processes, text_of(trace_process_name(trace, event)));
            if (*trace_lock_name(trace, event))
                names_intern(&form->locks, text_of(trace_lock_name(trace, event)));
            if (!seen[source])
                add_keys(form, trace, event);
            seen[source] = true;
        }
    }
    return form;
}

void entry_form_free(EntryForm *form)
{
    names_clear(&form->locks);
    names_clear(&form->processes);
    names_clear(&form->keys);
    pairs_clear(&form->record);
    pairs_clear(&form->header);
    g_string_free(form->header_text, true);
    g_free(form);
}

static bool is_key_of_any_entry(uint32_t meaning)
{
    return meaning == FIELD_TIME || meaning == FIELD_PROCESS || meaning == FIELD_EVENT || meaning == FIELD_LOCK ||
           meaning == KEY_IGNORED;
}

/* Under a key such as `state` or `type`, the word may be about anything, so the record must name a lock of the log.
 * There, `lock` itself says only what kind of record it is. Under a key for an event, less will do. */
bool record_may_be_entry(EntryForm *form, uint32_t source, Text line)
{
    if (!split_with_keys(form, source, line))
        return false;
    bool as_event = false, as_other = false;
    bool known_lock = false, new_lock = false, new_process = false, new_key = false;
    for (const Pair *pair = form->record.items; pair < form->record.items + form->record.count; pair++) {
        UsualKey key = usual_key(pair->key);
        if (!pair->value.length || key.meaning == KEY_IGNORED)
            continue;
        if (says_enter(pair, key.meaning)) {
            as_event |= key.meaning == FIELD_EVENT;
            as_other |= !text_is_word(pair->value, "lock");
        } else if (key.meaning == FIELD_PROCESS) {
            new_process |= names_find(&form->processes, pair->value) == NONE;
        } else {
            known_lock |= names_find(&form->locks, pair->value) != NONE;
            new_lock |= key.meaning == FIELD_LOCK && !key.rank;
            new_key |= !is_key_of_any_entry(key.meaning) && names_find(&form->keys, pair->key) == NONE;
        }
    }
    return (as_other && known_lock) ||
           (as_event && (known_lock || new_lock || !new_key || (new_process && !form->locks.count)));
}
