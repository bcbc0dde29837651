#include "input/text.h"

#include "input/prefilter.h"

/* memmem spends longer on setting up than this does on a line. memchr alone is slow where the first byte is common, as
 * a quote is in JSON. */
const char *text_locate_part(Text text, Text part)
{
    if (!part.length)
        return text.data;
    const char *at = text.length < part.length ? NULL : memchr(text.data, *part.data, text.length - part.length + 1);
    Prefilter prefilter = prefilter_of_literal(part);
    while (at && (at = prefilter_next(&prefilter, at, text.data + text.length)) &&
           memcmp(at, part.data, part.length) != 0)
        at++;
    return at;
}
