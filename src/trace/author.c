#include "trace/author.h"

#include "base/append.h"

#define SEPARATOR '\x1f'

uint32_t author_intern(Trace *trace, const Author *author, GString *buffer)
{
    buffer->len = 0;
    for (unsigned part = 0; part < AUTHOR_PARTS; part++) {
        append_text(buffer, author->parts[part]);
        *append_room(buffer, 1) = SEPARATOR;
    }
    return names_intern(&trace->words, (Text){buffer->str, buffer->len});
}

Author author_of(const Trace *trace, uint32_t event)
{
    uint32_t word = trace_author(trace, event);
    const char *next = word == NONE ? "" : names_get(&trace->words, word);
    Author author;
    for (unsigned part = 0; part < AUTHOR_PARTS; part++) {
        const char *end = strchrnul(next, SEPARATOR);
        author.parts[part] = (Text){next, (size_t)(end - next)};
        next = end + (*end != 0);
    }
    return author;
}
