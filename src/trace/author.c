#include "trace/author.h"

#include "base/append.h"

#define SEPARATOR '\x1f'

Text author_spell(const Author *author, GString *buffer)
{
    g_string_truncate(buffer, 0);
    for (unsigned part = 0; part < AUTHOR_PARTS; part++) {
        append_text(buffer, author->parts[part]);
        *append_room(buffer, 1) = SEPARATOR;
    }
    return (Text){buffer->str, buffer->len};
}

Author author_from_word(const char *word)
{
    const char *next = word;
    Author author;
    for (unsigned part = 0; part < AUTHOR_PARTS; part++) {
        const char *end = strchrnul(next, SEPARATOR);
        author.parts[part] = (Text){next, (size_t)(end - next)};
        next = end + (*end != 0);
    }
    return author;
}

Author author_of(const Trace *trace, uint32_t event)
{
    uint32_t word = trace_author(trace, event);
    return author_from_word(word == NONE ? "" : names_get(&trace->words, word));
}
