#include "input/pattern_syntax.h"

#define DIGITS "0123456789"

PatternTraits syntax_traits(const char *pattern)
{
    static const char *const oddities[] = {"(*", "(?#", "(?C", "\\Q", "\\E", "\\c", "[:", "{,", "{ "};
    PatternTraits traits = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(oddities); i++)
        traits.unusual |= strstr(pattern, oddities[i]) != NULL;
    for (const char *group = pattern; (group = strstr(group, "(?")); group++) {
        size_t options = strspn(group + 2, "imnsxJU^-");
        traits.caseless |= memchr(group + 2, 'i', options) != NULL;
        traits.spaced |= memchr(group + 2, 'x', options) != NULL;
    }
    traits.unusual |= traits.spaced && (strchr(pattern, '#') || strstr(pattern, "xx"));
    return traits;
}

static const char *skip_class(const char *at)
{
    at += 1 + (at[1] == '^');
    at += *at == ']';
    while (*at && *at != ']')
        at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at != 0);
}

static const char *skip_group(const char *at)
{
    unsigned depth = 0;
    do {
        depth += (*at == '(') - (*at == ')');
        at = *at == '[' ? skip_class(at) : at + (*at == '\\' && at[1] ? 2 : 1);
    } while (*at && depth);
    return at;
}

const char *syntax_next_item(const char *at, char *byte)
{
    *byte = 0;
    if (*at == '(')
        return skip_group(at);
    if (*at == '[')
        return skip_class(at);
    if (*at == '|' || (*at == '\\' && g_ascii_isalnum(at[1]) && !strchr("AbBdDhHnrRsStwWzZ", at[1])))
        return NULL;
    if (*at == '\\') {
        *byte = g_ascii_isalnum(at[1]) ? 0 : at[1];
        return at + 2;
    }
    if (*at == '{')
        return at + 1 + strspn(at + 1, DIGITS ", }");
    *byte = strchr(".^$*+?", *at) ? 0 : *at;
    return at + 1;
}

GPtrArray *syntax_alternatives(const char *pattern)
{
    PatternTraits traits = syntax_traits(pattern);
    if (traits.unusual || traits.spaced)
        return NULL;
    g_autoptr(GPtrArray) alternatives = g_ptr_array_new_with_free_func(g_free);
    for (const char *start = pattern, *at = pattern; at;) {
        char byte;
        if (*at && *at != '|') {
            at = syntax_next_item(at, &byte);
            continue;
        }
        g_ptr_array_add(alternatives, g_strndup(start, at - start));
        if (!*at)
            return g_steal_pointer(&alternatives);
        start = ++at;
    }
    return NULL;
}

/* Where the pattern inside a plain or named group starts; NULL for any other group, such as a look-ahead. */
static const char *inside_group(const char *group)
{
    if (group[1] != '?')
        return group + 1;
    if (strchr(":|>", group[2]))
        return group + 3;
    const char *name = group + 3 + (group[2] == 'P');
    return name[-1] == '<' && (g_ascii_isalpha(*name) || *name == '_') ? strchr(name, '>') + 1 : NULL;
}

RequiredParts syntax_required_parts(const char *alternative)
{
    RequiredParts parts = {g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)};
    const char *word = alternative;
    for (const char *at = alternative, *next; *at; at = next) {
        char byte;
        next = syntax_next_item(at, &byte);
        g_assert(next);
        bool optional = *next && strchr("*?{", *next);
        const char *inside = *at == '(' && !optional ? inside_group(at) : NULL;
        if (inside)
            g_ptr_array_add(parts.groups, g_strndup(inside, next - 1 - inside));
        bool in_word = g_ascii_isalpha(byte) && !optional;
        if (!in_word || !*next)
            g_ptr_array_add(parts.words, g_strndup(word, (in_word ? next : at) - word));
        word = in_word ? word : next;
    }
    return parts;
}

void required_parts_clear(RequiredParts *parts)
{
    g_ptr_array_unref(parts->words);
    g_ptr_array_unref(parts->groups);
}

/* The length of the {2}, {2,} or {2,4} that stands here, or 0. */
static size_t count_length(const char *at)
{
    size_t length = 1 + (*at == '{' ? strspn(at + 1, DIGITS) : 0);
    if (length == 1)
        return 0;
    if (at[length] == ',')
        length += 1 + strspn(at + length + 1, DIGITS);
    return at[length] == '}' ? length + 1 : 0;
}

/* Apart from back references, a pattern can tell digits apart only if it contains a digit, perhaps as a code such as
 * \x37. Digits in a count such as {2}, in the range 0-9 or in a group's name are harmless. */
bool syntax_tells_digits_apart(const char *pattern)
{
    const char *at = pattern, *class_end = at;
    if (syntax_traits(at).unusual || strstr(at, "(?P="))
        return true;
    while (*at) {
        bool in_class = at < class_end;
        if (*at == '\\' && strchr(DIGITS "gkox", at[1]))
            return true;
        if (*at == '[' && !in_class)
            class_end = skip_class(at);
        if (in_class && g_str_has_prefix(at, "0-9") && at[-1] != '-')
            at += strlen("0-9");
        else if (!in_class && *at == '(' && inside_group(at))
            at = inside_group(at);
        else if (g_ascii_isdigit(*at))
            return true;
        else
            at += *at == '\\' ? 2 : in_class ? 1 : MAX(count_length(at), 1);
    }
    return false;
}

/* Whether a class such as [\w.] takes all of 0-9 and a-f, or none. */
static bool takes_hex_alike(const char *start, const char *end, bool caseless)
{
    int length = (int)(end - start);
    g_autofree char *all_or_none = g_strdup_printf("^(?:%.*s++|(?:(?!%.*s).)++)$", length, start, length, start);
    return g_regex_match_simple(all_or_none, DIGITS "abcdef", 0, 0) &&
           (!caseless || g_regex_match_simple(all_or_none, DIGITS "abcdef", G_REGEX_CASELESS, 0));
}

/* Steps over a run of letters, with their repeats. It cannot match inside a hexadecimal word if it needs a letter after
 * f, as "acquired" does, or has none before g. */
static bool skip_harmless_letters(const char **at)
{
    bool has_hex = false, needs_other = false;
    while (g_ascii_isalpha(**at)) {
        bool is_hex = g_ascii_isxdigit(*(*at)++);
        const char *repeat = *at;
        *at += count_length(*at);
        *at += strspn(*at, "*+?");
        has_hex |= is_hex;
        needs_other |= !is_hex && *at == repeat;
    }
    return needs_other || !has_hex;
}

bool syntax_tells_hex_apart(const char *pattern)
{
    PatternTraits traits = syntax_traits(pattern);
    for (const char *at = pattern; *at && !traits.spaced;) {
        const char *start = at;
        if (g_ascii_isalpha(*at)) {
            if (!skip_harmless_letters(&at))
                return true;
        } else if (*at == '[') {
            if (!takes_hex_alike(start, at = skip_class(at), traits.caseless))
                return true;
        } else if (*at == '\\' && strchr("dDpP", at[1])) {
            return true;
        } else {
            at = *at == '(' && inside_group(at) ? inside_group(at) : at + 1 + (*at == '\\');
        }
    }
    return traits.spaced;
}

Ignored syntax_ignores(const char *pattern)
{
    return syntax_tells_digits_apart(pattern) ? IGNORES_NOTHING
           : syntax_tells_hex_apart(pattern)  ? IGNORES_DIGITS
                                              : IGNORES_HEX;
}
