#include "ingest/masked_text.h"

#include "input/text_parse.h"

enum {
    SHORTEST_HEX_WORD = 4
};

/* Marks the words of a token such as a UUID. False unless one of them has both a digit and a letter. */
static bool mark_hex_words(Text token, char *marks)
{
    bool any = false;
    while (token.length) {
        Text word = text_take_until(&token, "-");
        size_t digits = 0, letters = 0;
        for (size_t i = 0; i < word.length; i++) {
            digits += g_ascii_isdigit(word.data[i]);
            letters += word.data[i] >= 'a' && word.data[i] <= 'f';
        }
        bool is_hex = digits + letters == word.length && word.length >= SHORTEST_HEX_WORD;
        memset(marks, is_hex ? ANY_HEX : 0, word.length);
        marks += word.length + 1;
        any |= is_hex && digits && letters;
    }
    return any;
}

uint64_t mask_hex_words(Text text, Lanes *masked)
{
    char marks[LONGEST_TEXT + 1];
    memset(marks, 0, text.length);
    bool any = false;
    for (size_t from = 0, to = 0; from < text.length; from = ++to) {
        while (to < text.length && (g_ascii_isalnum(text.data[to]) || text.data[to] == '-'))
            to++;
        if (to - from < SHORTEST_HEX_WORD)
            continue;
        if (mark_hex_words((Text){text.data + from, to - from}, marks + from))
            any = true;
        else
            memset(marks + from, 0, to - from);
    }
    if (!any)
        return 0;
    for (size_t lane = 0; lane < masked_lanes(text.length); lane++)
        masked[lane] |= lane_of((Text){marks, text.length}, lane);
    return text_hash((Text){(const char *)masked, masked_lanes(text.length) * sizeof(Lanes)});
}

bool masked_has_hex(const Lanes *masked, Text text, Text part)
{
    for (size_t at = part.data - text.data, end = at + part.length; at < end; at++)
        if (masked[at / sizeof(Lanes)][at - lane_start(text, at / sizeof(Lanes))] == ANY_HEX)
            return true;
    return false;
}

uint64_t hash_without_hex(Text text)
{
    MaskedText masked;
    return text.length < sizeof(Lanes) ? 0
                                       : mask_text((Text){text.data, MIN(text.length, LONGEST_TEXT)}, true, &masked);
}
