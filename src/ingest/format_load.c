/* The top-level keys of a format file. A file is loaded before the one that it extends, and the first value wins. */
#include "ingest/built_in_files.h"
#include "ingest/format_loader.h"
#include "ingest/format_prefix.h"
#include "ingest/format_rules.h"
#include "ingest/usual_words.h"
#include "input/pattern_syntax.h"
#include "trace/log.h"

enum {
    LONGEST_EXTENDS_CHAIN = 8
};

static void *member_of(const FormatLoader *loader, const FormatKey *key)
{
    return (char *)loader->format + key->member;
}

static bool load_text(FormatLoader *loader, const FormatKey *key, const Yaml *node, G_GNUC_UNUSED GError **error)
{
    const char **text = member_of(loader, key);
    *text = *text ? *text : node->text;
    return true;
}

static bool load_time(FormatLoader *loader, const FormatKey *key, const Yaml *node, GError **error)
{
    load_text(loader, key, node, error);
    return strchr(node->text, '%') || g_strv_contains((const char *[]){"s", "ms", "us", "ns", NULL}, node->text) ||
           yaml_error(node, error, "time must be a pattern such as '%%Y-%%m-%%d %%H:%%M:%%S.%%f', or s, ms, us or ns");
}

static bool load_pattern(FormatLoader *loader, const FormatKey *key, const Yaml *node, GError **error)
{
    FormatPattern *capture = member_of(loader, key);
    return capture->node || capture_load(loader->format, capture, node, error);
}

static bool load_syntax(FormatLoader *loader, const FormatKey *key, const Yaml *node, GError **error)
{
    static const char *const names[] = {"json", "csv", "logfmt", NULL};
    for (unsigned i = 0; names[i]; i++) {
        if (g_ascii_strcasecmp(node->text, names[i]) == 0) {
            loader->format->syntax = loader->format->syntax ? loader->format->syntax : SYNTAX_JSON + i;
            return true;
        }
    }
    return yaml_unknown(node, key->name, names, error);
}

static bool load_usual_prefix(FormatLoader *loader, G_GNUC_UNUSED const FormatKey *key, const Yaml *node,
                              GError **error)
{
    SlotSet slots = 0;
    for (unsigned i = 0; i < yaml_count_listed(node); i++) {
        const Yaml *name = yaml_listed(node, i);
        if (!yaml_expect(name, YAML_SCALAR, "a field's name", error))
            return false;
        if (!g_strv_contains(usual_prefix_fields, name->text))
            return yaml_unknown(name, "field", usual_prefix_fields, error);
        slots |= SLOT_BIT(vocabulary_find(field_vocabulary(), text_of(name->text)));
    }
    loader->format->usual_prefix = loader->format->usual_prefix ? loader->format->usual_prefix : slots;
    return true;
}

static bool load_gives_way(FormatLoader *loader, const FormatKey *key, const Yaml *node, GError **error)
{
    loader->format->gives_way = g_ascii_isdigit(node->text[0]) && !node->text[1] ? node->text[0] - '0' : 0;
    return loader->format->gives_way || yaml_error(node, error, "%s must be a number from 1 to 9", key->name);
}

/* Adds a word that is found in any case, unless two words differ in nothing else. */
static void add_any_case(Vocabulary *vocabulary, const char *word, uint32_t meaning)
{
    g_autofree char *lower = g_ascii_strdown(word, -1);
    vocabulary_add(vocabulary, text_of(word), meaning);
    vocabulary_add(vocabulary, text_of(lower), meaning);
}

static bool load_field_keys(Format *format, uint32_t slot, const Yaml *node, GError **error)
{
    for (unsigned i = 0; i < MIN(yaml_count_listed(node), SLOTS); i++) {
        const Yaml *key = yaml_listed(node, i);
        if (!yaml_expect(key, YAML_SCALAR, "a record's key", error))
            return false;
        add_any_case(&format->keys, key->text, slot);
        format->nested_keys |= strchr(key->text, '.') != NULL;
    }
    return true;
}

static bool load_fields(FormatLoader *loader, G_GNUC_UNUSED const FormatKey *key, const Yaml *node, GError **error)
{
    for (unsigned i = 0; i < yaml_count(node); i++) {
        const Yaml *name = yaml_key(node, i), *keys = yaml_item(node, i);
        uint32_t slot = format_slot(loader->format, text_of(name->text), name, error);
        if (slot == NONE)
            return false;
        if (loader->keyed_slots & SLOT_BIT(slot))
            continue;
        if (loader->depth == 0 && vocabulary_find(&loader->format->keys, text_of(keys->text)) != NONE)
            return yaml_error(keys, error,
                              "'%s' fills another field already; copy that with a template under "
                              "'defaults'",
                              keys->text);
        loader->keyed_slots |= SLOT_BIT(slot);
        if (!load_field_keys(loader->format, slot, keys, error))
            return false;
    }
    return true;
}

static bool load_rules(FormatLoader *loader, G_GNUC_UNUSED const FormatKey *key, const Yaml *node, GError **error)
{
    for (unsigned i = 0; i < yaml_count(node); i++)
        if (!rule_load(loader->format, yaml_item(node, i), error))
            return false;
    return true;
}

static bool load_defaults(FormatLoader *loader, G_GNUC_UNUSED const FormatKey *key, const Yaml *node, GError **error)
{
    return assignments_load(loader->format, loader->format->defaults, node, error);
}

static bool load_renames(Renames *renames, Field field, const Yaml *map, GError **error)
{
    if (!yaml_expect(map, YAML_MAP, "a field's renamings", error))
        return false;
    for (unsigned i = 0; i < yaml_count(map); i++) {
        if (!yaml_expect(yaml_item(map, i), YAML_SCALAR, "a new name", error))
            return false;
        uint32_t to = names_intern(&renames->to, text_of(yaml_item(map, i)->text));
        if (field == FIELD_EVENT || field == FIELD_MESSAGE)
            add_any_case(&renames->from, yaml_key(map, i)->text, to);
        else
            vocabulary_add(&renames->from, text_of(yaml_key(map, i)->text), to);
    }
    return true;
}

static bool load_values(FormatLoader *loader, G_GNUC_UNUSED const FormatKey *key, const Yaml *node, GError **error)
{
    loader->format->reader.renames = loader->format->renames;
    for (unsigned i = 0; i < yaml_count(node); i++) {
        const Yaml *name = yaml_key(node, i);
        uint32_t field = vocabulary_find(field_vocabulary(), text_of(name->text));
        if (field == NONE)
            return yaml_unknown(name, "field", field_names, error);
        if (!load_renames(&loader->format->renames[field], field, yaml_item(node, i), error))
            return false;
    }
    return true;
}

static bool load_samples(FormatLoader *loader, const FormatKey *key, const Yaml *node, GError **error)
{
    loader->format->samples = node;
    return yaml_expect(node, YAML_LIST, key->name, error);
}

static bool load_unsure(FormatLoader *loader, const FormatKey *key, const Yaml *node, GError **error)
{
    for (unsigned i = 0; i < yaml_count_listed(node); i++) {
        const Yaml *item = yaml_listed(node, i);
        Unsure kind = 0;
        while (kind < UNSURE_KINDS && !g_str_equal(item->text, unsure_names[kind]))
            kind++;
        if (kind == UNSURE_KINDS)
            return yaml_error(item, error, "'%s' may list sections, messages, counts, steps, locks and zone",
                              key->name);
        loader->format->unsure |= 1U << kind;
    }
    return true;
}

#define MEMBER(name) offsetof(Format, name)

/* In the order that they are loaded: a rule can remember a group of the prefix. */
static const FormatKey keys[] = {
    {"name", load_text, MEMBER(reader.name), .kind = YAML_SCALAR, .own = true},
    {"description", load_text, MEMBER(reader.description), .kind = YAML_SCALAR, .own = true},
    {"cannot_show", load_text, MEMBER(reader.cannot_show), .kind = YAML_SCALAR},
    {"detect", load_pattern, MEMBER(detect), .kind = YAML_ANY, .own = true},
    {"gives_way", load_gives_way, .kind = YAML_SCALAR, .own = true},
    {"ignore_files", load_pattern, MEMBER(ignore_files), .kind = YAML_ANY},
    {"file", load_pattern, MEMBER(file), .kind = YAML_ANY},
    {"record", load_pattern, MEMBER(record), .kind = YAML_ANY},
    {"syntax", load_syntax, .kind = YAML_ANY},
    {"fields", load_fields, .kind = YAML_MAP},
    {"prefix", load_pattern, MEMBER(prefix), .kind = YAML_ANY},
    {"usual_prefix", load_usual_prefix, .kind = YAML_ANY},
    {"time", load_time, MEMBER(reader.time), .kind = YAML_SCALAR},
    {"zone", load_zone, .kind = YAML_ANY},
    {"rules", load_rules, .kind = YAML_LIST},
    {"defaults", load_defaults, .kind = YAML_ANY},
    {"values", load_values, .kind = YAML_MAP},
    {"assume", load_assume, .kind = YAML_MAP},
    {"unsure", load_unsure, .kind = YAML_ANY},
    {"samples", load_samples, .kind = YAML_ANY, .own = true},
    {"extends"},
};

static bool check_keys(const Yaml *root, GError **error)
{
    const char *names[G_N_ELEMENTS(keys) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        names[i] = keys[i].name;
    return yaml_expect_keys(root, names, error);
}

static const Yaml *find_extended(FormatLoader *loader, const Yaml *name, GError **error)
{
    const Yaml *built_in = built_in_document(name->text);
    if (built_in)
        return built_in;
    g_autofree char *folder = g_path_get_dirname(name->file);
    g_autofree char *path =
        g_path_is_absolute(name->text) ? g_strdup(name->text) : g_build_filename(folder, name->text, NULL);
    if (!loader->trusted || !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        yaml_error(name, error, "'%s' is %s", name->text,
                   loader->trusted ? "neither a built-in format file nor a file beside this one"
                                   : "not a built-in format file, and a submission's format may extend no other");
        return NULL;
    }
    YamlDocument *document = yaml_load(path, error);
    if (document)
        g_ptr_array_add(loader->format->documents, document);
    return document ? document->root : NULL;
}

static bool load_document(FormatLoader *loader, const Yaml *root, GError **error)
{
    if (!yaml_expect(root, YAML_MAP, "a format file", error) || !check_keys(root, error))
        return false;
    for (const FormatKey *key = keys; key->load; key++) {
        const Yaml *node = yaml_get(root, key->name);
        bool left_empty = node && node->kind == YAML_SCALAR && !*node->text;
        if (!node || left_empty || (key->own && loader->depth))
            continue;
        if (!yaml_expect(node, key->kind, key->name, error) || !key->load(loader, key, node, error))
            return false;
    }
    const Yaml *name = yaml_get(root, "extends");
    if (!name)
        return true;
    if (++loader->depth == LONGEST_EXTENDS_CHAIN)
        return yaml_error(name, error, "formats extend each other in a circle, or more than %d deep", loader->depth);
    const Yaml *extended = find_extended(loader, name, error);
    return extended && load_document(loader, extended, error);
}

static void ignore_no_more_than(Ignored *ignored, const char *pattern)
{
    Ignored own = *ignored ? syntax_ignores(pattern) : IGNORES_NOTHING;
    *ignored = MIN(*ignored, own);
}

static void allow_caching(Format *format)
{
    /* A pid or a thread is known by its digits. */
    format->rules_ignore = format->usual_prefix & ~SLOT_BIT(FIELD_TIME) ? IGNORES_DIGITS : IGNORES_HEX;
    if (format->prefix.pattern)
        ignore_no_more_than(&format->rules_ignore, pattern_text(format->prefix.pattern));
    bool remembers = false;
    for (unsigned i = 0; i < format->rules->len; i++) {
        const FormatRule *rule = &g_array_index(format->rules, FormatRule, i);
        ignore_no_more_than(&format->rules_ignore, pattern_text(rule->match.pattern));
        remembers = remembers || rule->remember;
    }
    /* The keys' cache also keeps the events that the rules make. */
    format->keys_ignore = MAX(format->rules_ignore, IGNORES_DIGITS);
    for (uint32_t id = 0; id < format->keys.words.count; id++) {
        g_autofree char *pattern = g_regex_escape_string(names_get(&format->keys.words, id), -1);
        ignore_no_more_than(&format->keys_ignore, pattern);
    }
    format->reader.uses_file_names |= format->file.pattern != NULL;
    format->lines_stand_alone =
        format->rules_ignore && !remembers && !format->record.pattern && !format->asks_who_holds;
}

/* Holders that share a name must be told apart even if the format's writer did not think of these keys. */
static void add_author_keys(FormatLoader *loader)
{
    static const char *const names[] = {"hostname", "tid", "thread_id", "threadid", "req_id", "reqid", "requestid"};
    for (size_t i = 0; loader->format->syntax && i < G_N_ELEMENTS(names); i++) {
        uint32_t field = usual_key(text_of(names[i])).meaning;
        if (!(loader->keyed_slots & SLOT_BIT(field)))
            vocabulary_add(&loader->format->keys, text_of(names[i]), field);
    }
}

static bool finish(FormatLoader *loader, const Yaml *root, GError **error)
{
    Format *format = loader->format;
    if (loader->keyed_slots && !format->syntax)
        return yaml_error(root, error, "'fields' needs a 'syntax': json, csv or logfmt");
    for (unsigned slot = 0; format->syntax && slot <= SLOT_TEXT; slot++)
        if (!(loader->keyed_slots & SLOT_BIT(slot)) && slot != FIELD_RUN)
            vocabulary_add(&format->keys, format->slots.texts[slot], slot);
    add_author_keys(loader);
    if (!rules_check(format, error))
        return false;
    allow_caching(format);
    const char *entries = rules_entries(format);
    if (entries && !(loader->trusted && g_hash_table_contains(loader->assumed, "entries"))) {
        g_ptr_array_add(format->assume, g_strdup("entries"));
        g_ptr_array_add(format->assume, g_strdup(entries));
    }
    g_ptr_array_add(format->assume, NULL);
    Reader *reader = &format->reader;
    reader->name = reader->name ? reader->name : root->file;
    reader->assume = (const char *const *)format->assume->pdata;
    reader->ignored_files = format->ignore_files.pattern;
    reader->in_order |= format->record.node != NULL;
    reader->words = format_find_words(format) ? &format->words : NULL;
    format_reader_init(reader);
    return true;
}

Format *format_new(YamlDocument *document, const Yaml *root, bool trusted, GError **error)
{
    static const char *const shared_names[] = {"text", "file", "program"};
    g_autoptr(Format) format = g_new0(Format, 1);
    format->rules = g_array_new(false, true, sizeof(FormatRule));
    g_array_set_clear_func(format->rules, rule_clear);
    format->defaults = assignments_new();
    format->assume = g_ptr_array_new_with_free_func(g_free);
    format->documents = g_ptr_array_new_with_free_func((GDestroyNotify)yaml_document_free);
    g_ptr_array_add(format->documents, document);
    for (unsigned slot = 0; slot <= SLOT_PROGRAM; slot++)
        names_intern(&format->slots, text_of(slot < FIELDS ? field_names[slot] : shared_names[slot - FIELDS]));

    g_autoptr(GHashTable) assumed = g_hash_table_new(g_str_hash, g_str_equal);
    FormatLoader loader = {format, trusted, .assumed = assumed};
    return load_document(&loader, root, error) && finish(&loader, root, error) ? g_steal_pointer(&format) : NULL;
}

Format *format_from_document(YamlDocument *document, bool trusted, GError **error)
{
    return document ? format_new(document, document->root, trusted, error) : NULL;
}

Format *format_from_text(const char *name, const char *text, GError **error)
{
    return format_from_document(yaml_parse(name, text_of(text), error), true, error);
}

void format_free(Format *format)
{
    if (!format)
        return;
    FormatPattern *captures[] = {&format->file, &format->record, &format->prefix, &format->detect,
                                 &format->ignore_files};
    for (size_t i = 0; i < G_N_ELEMENTS(captures); i++)
        capture_clear(captures[i]);
    for (unsigned field = 0; field < FIELDS; field++) {
        vocabulary_clear(&format->renames[field].from);
        names_clear(&format->renames[field].to);
    }
    names_clear(&format->slots);
    vocabulary_clear(&format->keys);
    g_array_unref(format->rules);
    g_array_unref(format->defaults);
    g_ptr_array_unref(format->assume);
    g_ptr_array_unref(format->documents);
    g_free(format);
}
