/* A record that gave no event may be an entry under another key, or be about something else:
 *
 *     process=A event=enter lock=db               an entry that was read
 *     process=B op=acquire lock=db                may be an entry
 *     process=B op=acquire component=dbpool       is not
 *
 * So it is compared with the log's entries, once they are all read. */
#pragma once

#include "input/lines.h"
#include "input/pairs.h"
#include "trace/log.h"

/* Whether the line is a record that has a word for an entry as a whole value. `pairs` is overwritten. */
bool record_has_entry_word(const Line *line, Pairs *pairs);

/* What the log's entries are like. */
typedef struct EntryForm {
    const Log *log;
    Names locks, processes;
    Names keys;   /* of the first entry of each file */
    Pairs record; /* the last that was split */
    Pairs header; /* the first line of a CSV file */
    GString *header_text;
    uint32_t header_source; /* or NONE */
} EntryForm;

EntryForm *entry_form_new(const Log *log);
void entry_form_free(EntryForm *form);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EntryForm, entry_form_free)

bool record_may_be_entry(EntryForm *form, uint32_t source, Text line);
