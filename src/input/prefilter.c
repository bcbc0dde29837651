#include "input/prefilter.h"

#include "input/pattern_syntax.h"

Prefilter prefilter_of(const char *pattern)
{
    Prefilter prefilter = {0};
    PatternTraits traits = syntax_traits(pattern);
    if (traits.unusual || traits.spaced)
        return (Prefilter){0};
    g_autoptr(GString) literal = g_string_new(NULL);
    for (const char *at = pattern; *at;) {
        char byte;
        at = syntax_next_item(at, &byte);
        if (!at)
            return (Prefilter){0};
        /* A repeat may make the whole of a character beyond ASCII optional. */
        const char *after = at;
        while ((*after & 0xc0) == 0x80)
            after++;
        bool optional = *after && strchr("*?{", *after);
        if (!byte || optional || (traits.caseless && (byte & 0x80)))
            g_string_truncate(literal, 0);
        else if (g_string_append_c(literal, byte)->len > prefilter.length)
            prefilter = prefilter_of_literal((Text){literal->str, literal->len});
    }
    prefilter.caseless = traits.caseless;
    return prefilter;
}
