/* Reads only as much of PCRE2's syntax as is needed to find a literal, and gives up on anything unusual. */
#include "input/needle.h"

/* Whether the pattern has a verb, a quotation, a comment, a callout, or the option that makes spaces mean nothing.
 * Notes whether any part of it ignores case. */
static bool is_unusual(const char *pattern, bool *caseless)
{
    for (const char *group = pattern; (group = strstr(group, "(?")); group++) {
        size_t options = strspn(group + 2, "imnsxJU^-");
        *caseless |= memchr(group + 2, 'i', options) != NULL;
        if (memchr(group + 2, 'x', options) || group[2] == '#' || group[2] == 'C')
            return true;
    }
    return strstr(pattern, "(*") || strstr(pattern, "\\Q") || strstr(pattern, "\\E") || strstr(pattern, "\\c") ||
           strstr(pattern, "[:") || strstr(pattern, "{,") || strstr(pattern, "{ ");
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

/* Steps over one item of the pattern. Sets `byte` to the byte that it stands for, or to 0. Returns NULL at an item
 * after which nothing is certain: an alternative, or an escape that takes an argument. */
static const char *next_item(const char *at, char *byte)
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
        return at + 1 + strspn(at + 1, "0123456789, }");
    *byte = strchr(".^$*+?", *at) ? 0 : *at;
    return at + 1;
}

static void keep_longer(Needle *needle, const GString *literal)
{
    if (literal->len <= needle->length)
        return;
    needle->length = literal->len;
    needle->first = literal->str[0] | CASE_BIT;
    needle->middle = literal->str[literal->len / 2] | CASE_BIT;
    needle->last = literal->str[literal->len - 1] | CASE_BIT;
}

Needle needle_of(const char *pattern)
{
    Needle needle = {0};
    if (is_unusual(pattern, &needle.caseless))
        return (Needle){0};
    g_autoptr(GString) literal = g_string_new(NULL);
    for (const char *at = pattern; *at;) {
        char byte;
        at = next_item(at, &byte);
        if (!at)
            return (Needle){0};
        /* A repeat may make the whole of a character beyond ASCII optional. */
        const char *after = at;
        while ((*after & 0xc0) == 0x80)
            after++;
        bool optional = *after && strchr("*?{", *after);
        if (byte && !optional && !(needle.caseless && (byte & 0x80))) {
            g_string_append_c(literal, byte);
            continue;
        }
        keep_longer(&needle, literal);
        g_string_truncate(literal, 0);
    }
    keep_longer(&needle, literal);
    return needle;
}
