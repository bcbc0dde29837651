/* A format file, compiled. docs/formats.md describes its keys. It does not change once loaded, so threads share it. */
#pragma once

#include "ingest/reader.h"
#include "ingest/structure.h"
#include "input/prefilter.h"
#include "input/yaml.h"

/* Names that every format has beside the fields. */
enum {
    SLOT_TEXT = FIELDS,
    SLOT_FILE,
    SLOT_PROGRAM,
};

/* A named group, and the slot that it fills. */
typedef struct Binding {
    uint16_t group;
    uint8_t slot;
} Binding;

typedef struct FormatPattern {
    const Yaml *node; /* NULL if the format has no such pattern */
    Pattern *pattern;
    GArray *bindings; /* Binding */
    SlotSet slots;
} FormatPattern;

/* A stretch of a template: text, or the value in a slot. */
typedef struct TemplatePart {
    Text text;
    uint32_t slot; /* NONE for text */
    bool fallback; /* the b of {a|b}: it is used only if the part before has no value */
} TemplatePart;

typedef struct Assignment {
    const Yaml *node;
    uint8_t slot;
    GArray *parts; /* TemplatePart */
    Text constant; /* its text, if it has no {name}; constants come last in a list of assignments */
} Assignment;

typedef struct FormatRule {
    FormatPattern match;
    Prefilter prefilter;
    GArray *fields;          /* Assignment: shared by all its events */
    GPtrArray *events;       /* a GArray of Assignment for each */
    SlotSet remember;        /* slots */
    const char *unless_held; /* the event for a process that only waits for the lock; "" for none; or NULL */
    bool new_run, unread;
    bool only_again; /* it starts a run only if its process has had such a line in this one */
    bool once;       /* its request is left out if the process is waiting already */
    int64_t run_gap; /* it starts a run only if the time has jumped by more than this; or 0 */
} FormatRule;

typedef struct Format {
    Reader reader;
    Names slots;
    Syntax syntax;
    Vocabulary keys; /* of a structured record, to slots */
    bool nested_keys;
    FormatPattern file, record, prefix, detect, ignore_files;
    GArray *rules;                     /* FormatRule */
    Ignored keys_ignore, rules_ignore; /* for a ParseCache */
    bool lines_stand_alone;            /* no line depends on an earlier one, and no rule on a digit */

    WordSearch words;     /* see Reader.words */
    SlotSet usual_prefix; /* the slots that are looked for in the usual layouts */
    bool asks_who_holds;  /* some rule has `unless_held` or `once` */
    unsigned gives_way;   /* of a built-in format: 0, or its rank among those that any other lock's lines replace */
    unsigned unsure;      /* as in Log */

    GArray *defaults; /* Assignment */
    Renames renames[FIELDS];
    const Yaml *samples; /* a list, or NULL */

    GPtrArray *assume;
    GPtrArray *documents; /* those that it owns */
} Format;

/* Errors give the file, line and column. A format that is not `trusted` assumes and inherits no option but zones, and
 * extends only built-in formats. It owns `document`, which is NULL if `root` is a built-in file's. */
Format *format_new(YamlDocument *document, const Yaml *root, bool trusted, GError **error);
/* The same for a whole document. Returns NULL if that is NULL. */
Format *format_from_document(YamlDocument *document, bool trusted, GError **error);
Format *format_from_text(const char *name, const char *text, GError **error);
void format_free(Format *format);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Format, format_free)

/* Fills in `words`. False if a line that holds none of them might still matter. */
bool format_find_words(Format *format);
/* Fills in the functions of the format's reader. */
void format_reader_init(Reader *reader);
/* The format that the reader is a part of; NULL for a reader written in C. */
const Format *format_of(const Reader *reader);
