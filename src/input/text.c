#include "input/text.h"

/* memmem spends longer on setting up than this does on a line. It tests three of the part's bytes at sixteen places at
 * once. */
const char *text_locate_longer(Text text, Text part)
{
    if (text.length < part.length)
        return NULL;
    size_t places = text.length - part.length + 1, middle = part.length / 2, last = part.length - 1;
    const unsigned char *bytes = (const unsigned char *)part.data;
    for (size_t place = 0; place < places; place += sizeof(Lanes)) {
        const char *at = text.data;
        uint64_t marks = (1U << places % sizeof(Lanes)) - 1;
        if (places >= sizeof(Lanes)) {
            at += MIN(place, places - sizeof(Lanes));
            marks = lanes_marks((Lanes)((lanes_at(at) == bytes[0]) & (lanes_at(at + middle) == bytes[middle]) &
                                        (lanes_at(at + last) == bytes[last])));
        }
        for (; marks; marks &= marks - 1) {
            const char *found = at + __builtin_ctzll(marks);
            if (*found == *part.data && memcmp(found, part.data, part.length) == 0)
                return found;
        }
    }
    return NULL;
}
