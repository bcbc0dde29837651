#include "input/text.h"

static const char *locate_in_few_places(const char *at, size_t places, Text part)
{
    for (const char *end = at + places; at < end; at++)
        if (*at == *part.data && memcmp(at, part.data, part.length) == 0)
            return at;
    return NULL;
}

/* memmem spends longer on setting up than this does on a line. memchr alone is slow where the first byte is common, as
 * a quote is in JSON. So from that byte on, three of the part's bytes are tested at sixteen places at once. */
const char *text_locate_part(Text text, Text part)
{
    if (!part.length)
        return text.data;
    const char *at = text.length < part.length ? NULL : memchr(text.data, *part.data, text.length - part.length + 1);
    if (!at)
        return NULL;
    size_t places = text.data + text.length - at - part.length + 1, middle = part.length / 2, last = part.length - 1;
    const unsigned char *bytes = (const unsigned char *)part.data;
    for (; places >= sizeof(Lanes); at += sizeof(Lanes), places -= sizeof(Lanes)) {
        SignedLanes alike = (lanes_at(at) == bytes[0]) & (lanes_at(at + middle) == bytes[middle]) &
                            (lanes_at(at + last) == bytes[last]);
        const char *found = lanes_marks((Lanes)alike) ? locate_in_few_places(at, sizeof(Lanes), part) : NULL;
        if (found)
            return found;
    }
    return locate_in_few_places(at, places, part);
}
