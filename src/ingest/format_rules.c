#include "ingest/format_rules.h"

#include "base/times.h"
#include "input/limits.h"
#include "input/text_parse.h"

enum {
    SHOWN_AROUND_ERROR = 50 /* bytes of a pattern */
};

uint32_t format_slot(Format *format, Text name, const Yaml *node, GError **error)
{
    uint32_t slot = names_intern(&format->slots, name);
    if (slot < SLOTS)
        return slot;
    yaml_error(node, error, "a format may use no more than %d names of its own", SLOTS - SLOT_PROGRAM - 1);
    return NONE;
}

/* Adds the pattern to the error, with a caret under the place. */
static bool point_into_pattern(const Yaml *node, size_t offset, const char *cause, GError **error)
{
    Text before = text_cut(text_of(node->text), offset);
    Yaml place = *node;
    place.column += g_utf8_strlen(before.data, (gssize)before.length);
    size_t hidden =
        before.length > SHOWN_AROUND_ERROR ? text_cut(before, before.length - SHOWN_AROUND_ERROR).length : 0;
    Text shown = text_cut(text_of(node->text + hidden), before.length - hidden + SHOWN_AROUND_ERROR);
    int indent = (int)g_utf8_strlen(shown.data, (gssize)(before.length - hidden));
    return yaml_error(&place, error, "the pattern is wrong: %s\n    %.*s\n    %*s^", cause, TEXT_ARGS(shown), indent,
                      "");
}

bool capture_load(Format *format, FormatPattern *capture, const Yaml *node, GError **error)
{
    if (!yaml_expect(node, YAML_SCALAR, "a pattern", error))
        return false;
    g_autoptr(GError) failure = NULL;
    size_t offset;
    *capture =
        (FormatPattern){node, pattern_new(node->text, &offset, &failure), g_array_new(false, false, sizeof(Binding))};
    if (!capture->pattern)
        return point_into_pattern(node, offset, failure->message, error);
    const char *name;
    for (unsigned i = 0, group; (name = pattern_group_name(capture->pattern, i, &group)); i++) {
        uint32_t slot = format_slot(format, text_of(name), node, error);
        if (slot == NONE)
            return false;
        *array_push(capture->bindings, Binding) = (Binding){group, slot};
        capture->slots |= SLOT_BIT(slot);
    }
    return true;
}

void capture_clear(FormatPattern *capture)
{
    pattern_free(capture->pattern);
    g_clear_pointer(&capture->bindings, g_array_unref);
}

static void assignment_clear(void *assignment)
{
    g_array_unref(((Assignment *)assignment)->parts);
}

GArray *assignments_new(void)
{
    GArray *assignments = g_array_new(false, false, sizeof(Assignment));
    g_array_set_clear_func(assignments, assignment_clear);
    return assignments;
}

const Assignment *assignment_of(const GArray *assignments, unsigned slot)
{
    for (unsigned i = 0; i < assignments->len; i++)
        if (g_array_index(assignments, Assignment, i).slot == slot)
            return &g_array_index(assignments, Assignment, i);
    return NULL;
}

/* The length of the {name} or {name|name} that the text starts with, or 0. Other braces are text. */
static size_t placeholder_length(const char *text)
{
    if (text[0] != '{' || !(g_ascii_isalpha(text[1]) || text[1] == '_'))
        return 0;
    size_t length = 1;
    while (g_ascii_isalnum(text[length]) || text[length] == '_' || text[length] == '|')
        length++;
    return text[length] == '}' ? length + 1 : 0;
}

/* Adds a part for each name of a {name|name}. */
static bool placeholder_load(Format *format, GArray *parts, Text placeholder, const Yaml *node, GError **error)
{
    Text names = {placeholder.data + 1, placeholder.length - 2};
    for (bool fallback = false; names.length; fallback = true) {
        TemplatePart part = {placeholder, format_slot(format, text_take_until(&names, "|"), node, error), fallback};
        if (part.slot == NONE)
            return false;
        format->reader.uses_file_names |= part.slot == SLOT_FILE;
        g_array_append_val(parts, part);
    }
    return true;
}

static bool template_load(Format *format, GArray *parts, const Yaml *node, GError **error)
{
    if (strlen(node->text) > KIB)
        return yaml_error(node, error, "a value may be no longer than %d bytes", (int)KIB);
    for (const char *at = node->text; *at;) {
        TemplatePart part = {{at, placeholder_length(at)}, NONE};
        if (!part.text.length) {
            part.text.length = 1 + strcspn(at + 1, "{");
            g_array_append_val(parts, part);
        } else if (!placeholder_load(format, parts, part.text, node, error)) {
            return false;
        }
        if (parts->len > LIMIT_TEMPLATE_PARTS)
            return yaml_error(node, error, "a template may have no more than %d parts", LIMIT_TEMPLATE_PARTS);
        at += part.text.length;
    }
    return true;
}

/* `others` are the keys that may stand here beside the fields, in a list that ends with NULL. */
static bool assignment_load(Format *format, GArray *assignments, const Yaml *key, const Yaml *value,
                            const char *const *others, GError **error)
{
    uint32_t slot = vocabulary_find(field_vocabulary(), text_of(key->text));
    if (slot == NONE) {
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        g_strv_builder_addv(builder, (const char **)others);
        g_strv_builder_addv(builder, (const char **)field_names);
        g_auto(GStrv) choices = g_strv_builder_end(builder);
        return yaml_unknown(key, *others ? "key" : "field", (const char *const *)choices, error);
    }
    if (!yaml_expect(value, YAML_SCALAR, "a field's value", error))
        return false;
    if (assignment_of(assignments, slot))
        return true;
    Assignment assignment = {value, slot, g_array_new(false, false, sizeof(TemplatePart))};
    bool loaded = template_load(format, assignment.parts, value, error);
    assignment.constant = text_of(value->text);
    for (unsigned i = 0; i < assignment.parts->len; i++)
        if (g_array_index(assignment.parts, TemplatePart, i).slot != NONE)
            assignment.constant = (Text){0};
    g_array_insert_val(assignments, assignment.constant.data ? assignments->len : 0, assignment);
    return loaded;
}

bool assignments_load(Format *format, GArray *assignments, const Yaml *map, GError **error)
{
    if (!yaml_expect(map, YAML_MAP, "an event's fields", error))
        return false;
    for (unsigned i = 0; i < yaml_count(map); i++)
        if (!assignment_load(format, assignments, yaml_key(map, i), yaml_item(map, i), (const char *[]){NULL}, error))
            return false;
    return true;
}

static bool events_load(Format *format, FormatRule *rule, const Yaml *list, GError **error)
{
    if (!yaml_expect(list, YAML_LIST, "events", error))
        return false;
    if (yaml_count(list) > LIMIT_RULE_EVENTS)
        return yaml_error(list, error, "a rule may give no more than %d events", LIMIT_RULE_EVENTS);
    for (unsigned i = 0; i < yaml_count(list); i++) {
        GArray *assignments = assignments_new();
        g_ptr_array_add(rule->events, assignments);
        if (!assignments_load(format, assignments, yaml_item(list, i), error))
            return false;
    }
    return true;
}

static bool remember_load(Format *format, FormatRule *rule, const Yaml *node, GError **error)
{
    for (unsigned i = 0; i < yaml_count_listed(node); i++) {
        const Yaml *name = yaml_listed(node, i);
        uint32_t slot = names_find(&format->slots, text_of(name->text));
        if (slot == NONE)
            return yaml_error(name, error, "there is no group or field '%s' to remember", name->text);
        rule->remember |= SLOT_BIT(slot);
    }
    format->reader.in_order = true;
    return true;
}

static bool flag_load(bool *flag, const Yaml *node, GError **error)
{
    *flag = g_ascii_strcasecmp(node->text, "true") == 0;
    return *flag || g_ascii_strcasecmp(node->text, "false") == 0 ||
           yaml_error(node, error, "this must be true or false");
}

static bool unless_held_load(Format *format, FormatRule *rule, const Yaml *node, GError **error)
{
    bool ignore = g_str_equal(node->text, "ignore");
    if (!ignore && event_from_word(text_of(node->text)) == NONE)
        return yaml_error(node, error, "this must be a kind of event, or 'ignore'");
    rule->unless_held = ignore ? "" : node->text;
    format->asks_who_holds = format->reader.in_order = true;
    return true;
}

static bool rule_key_load(Format *format, FormatRule *rule, const Yaml *key, const Yaml *value, GError **error)
{
    static const char *const keys[] = {"match", "events", "remember", "new_run", "once", "unread", "unless_held", NULL};
    if (g_str_equal(key->text, "events"))
        return events_load(format, rule, value, error);
    if (g_str_equal(key->text, "remember"))
        return remember_load(format, rule, value, error);
    if (g_str_equal(key->text, "unless_held"))
        return unless_held_load(format, rule, value, error);
    if (g_str_equal(key->text, "once")) {
        format->asks_who_holds = format->reader.in_order = true;
        return flag_load(&rule->once, value, error);
    }
    if (g_str_equal(key->text, "new_run") && g_str_equal(value->text, "again")) {
        rule->new_run = rule->only_again = format->reader.in_order = true;
        return true;
    }
    if (g_str_equal(key->text, "new_run") && duration_parse(text_of(value->text), &rule->run_gap) && rule->run_gap) {
        rule->new_run = format->reader.in_order = true;
        return true;
    }
    if (g_str_equal(key->text, "new_run"))
        return flag_load(&rule->new_run, value, error);
    if (g_str_equal(key->text, "unread"))
        return flag_load(&rule->unread, value, error);
    return g_str_equal(key->text, "match") || assignment_load(format, rule->fields, key, value, keys, error);
}

bool rule_load(Format *format, const Yaml *node, GError **error)
{
    if (!yaml_expect(node, YAML_MAP, "a rule", error))
        return false;
    if (format->rules->len == LIMIT_RULES)
        return yaml_error(node, error, "more rules than the limit of %d", LIMIT_RULES);
    FormatRule *rule = array_push(format->rules, FormatRule);
    rule->fields = assignments_new();
    rule->events = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    const Yaml *match = yaml_get(node, "match");
    if (match && !capture_load(format, &rule->match, match, error))
        return false;
    for (unsigned i = 0; i < yaml_count(node); i++)
        if (!rule_key_load(format, rule, yaml_key(node, i), yaml_item(node, i), error))
            return false;
    if (!match)
        return yaml_error(node, error, "this rule has no 'match'");
    rule->prefilter = prefilter_of(match->text);

    bool names_event = assignment_of(rule->fields, FIELD_EVENT) || rule->match.slots & SLOT_BIT(FIELD_EVENT);
    if (!yaml_get(node, "events") && (names_event || (rule->fields->len && !rule->remember && !rule->new_run)))
        g_ptr_array_add(rule->events, assignments_new());
    return true;
}

void rule_clear(void *data)
{
    FormatRule *rule = data;
    capture_clear(&rule->match);
    g_array_unref(rule->fields);
    g_ptr_array_unref(rule->events);
}

static bool check_event_word(const Format *format, const Assignment *assignment, GError **error)
{
    Text word = text_of(assignment->node->text);
    if (text_contains(word, "{") || event_from_word(word) != NONE ||
        vocabulary_find_any_case(&format->renames[FIELD_EVENT].from, word) != NONE)
        return true;
    const char *kinds[EVENT_KINDS + 1] = {0};
    memcpy((void *)kinds, (const void *)event_kind_names, sizeof event_kind_names);
    return yaml_unknown(assignment->node, "event", kinds, error);
}

/* `filled` are the slots that may have values beforehand, and gains those that the assignments fill. */
static bool check_assignments(const Format *format, const GArray *assignments, SlotSet *filled, GError **error)
{
    SlotSet before = *filled;
    for (unsigned i = 0; i < assignments->len; i++) {
        const Assignment *assignment = &g_array_index(assignments, Assignment, i);
        for (unsigned k = 0; k < assignment->parts->len; k++) {
            const TemplatePart *part = &g_array_index(assignment->parts, TemplatePart, k);
            if (part->slot != NONE && !(before & SLOT_BIT(part->slot)))
                return yaml_error(assignment->node, error, "no group or field gives %.*s a value",
                                  TEXT_ARGS(part->text));
        }
        if (assignment->slot == FIELD_EVENT && !check_event_word(format, assignment, error))
            return false;
        *filled |= SLOT_BIT(assignment->slot);
    }
    return true;
}

/* The slots that may have values whichever rule matches. */
static SlotSet shared_slots(const Format *format)
{
    SlotSet slots = format->file.slots | format->record.slots | format->prefix.slots | format->usual_prefix |
                    SLOT_BIT(SLOT_FILE) | SLOT_BIT(FIELD_HOST) | SLOT_BIT(SLOT_PROGRAM) | SLOT_BIT(FIELD_PID);
    for (uint32_t id = 0; id < format->keys.words.count; id++)
        slots |= SLOT_BIT(format->keys.meanings[id]);
    for (unsigned i = 0; i < format->rules->len; i++)
        slots |= g_array_index(format->rules, FormatRule, i).remember;
    for (unsigned i = 0; i < format->defaults->len; i++)
        slots |= SLOT_BIT(g_array_index(format->defaults, Assignment, i).slot);
    return slots;
}

uint32_t rule_event_kind(const FormatRule *rule, unsigned index)
{
    const Assignment *event = assignment_of(g_ptr_array_index(rule->events, index), FIELD_EVENT);
    event = event ? event : assignment_of(rule->fields, FIELD_EVENT);
    return event ? event_from_word(text_of(event->node->text)) : NONE;
}

const char *rules_entries(const Format *format)
{
    bool all_known = format->rules->len && !format->syntax;
    for (unsigned i = 0; i < format->rules->len; i++) {
        const FormatRule *rule = &g_array_index(format->rules, FormatRule, i);
        for (unsigned k = 0; k < rule->events->len; k++) {
            uint32_t kind = rule_event_kind(rule, k);
            if (kind == EVENT_ENTER)
                return "logged";
            all_known &= kind != NONE;
        }
    }
    return all_known ? "unlogged" : NULL;
}

bool rules_check(const Format *format, GError **error)
{
    SlotSet shared = shared_slots(format), anywhere = shared;
    for (unsigned i = 0; i < format->rules->len; i++) {
        const FormatRule *rule = &g_array_index(format->rules, FormatRule, i);
        SlotSet of_rule = shared | rule->match.slots;
        if (!check_assignments(format, rule->fields, &of_rule, error))
            return false;
        for (unsigned k = 0; k < rule->events->len; k++) {
            SlotSet of_event = of_rule;
            if (!check_assignments(format, g_ptr_array_index(rule->events, k), &of_event, error))
                return false;
            if (!(of_event & SLOT_BIT(FIELD_EVENT)))
                return yaml_error(rule->match.node, error, "this rule sets fields but no 'event'");
            anywhere |= of_event;
        }
    }
    return check_assignments(format, format->defaults, &anywhere, error);
}
