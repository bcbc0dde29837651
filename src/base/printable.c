#include "base/printable.h"

enum {
    ZERO_WIDTH_NON_JOINER = 0x200c,
    ZERO_WIDTH_JOINER = 0x200d,
};

bool unichar_is_unsafe(gunichar c)
{
    switch (g_unichar_type(c)) {
    case G_UNICODE_CONTROL:
    case G_UNICODE_LINE_SEPARATOR:
    case G_UNICODE_PARAGRAPH_SEPARATOR:
        return true;
    case G_UNICODE_FORMAT: /* the joiners are part of how Persian, Hindi and emoji are spelled */
        return c != ZERO_WIDTH_NON_JOINER && c != ZERO_WIDTH_JOINER;
    default:
        return c == 0xfffe || c == 0xffff; /* which XML forbids */
    }
}

bool bracket_opens_command(const char *text, const char *at)
{
    return *at == '[' &&
           ((at - text >= 2 && memcmp(at - 2, "##", 2) == 0) || (at - text >= 5 && memcmp(at - 5, "##vso", 5) == 0));
}

static void append_character(GString *out, gunichar c)
{
    if (c == '\t')
        g_string_append_c(out, ' ');
    else if (c == '\n')
        g_string_append(out, "\\n");
    else if (unichar_is_unsafe(c))
        g_string_append_printf(out, c < 0x80 ? "\\x%02x" : c <= 0xffff ? "\\u%04x" : "\\U%08x", c);
    else
        g_string_append_unichar(out, c);
}

void printable_append(GString *out, const char *text)
{
    for (const char *start = text;;) {
        const char *plain = text;
        while (g_ascii_isprint(*text) && (*text != '[' || !bracket_opens_command(start, text)))
            text++;
        g_string_append_len(out, plain, text - plain);
        if (!*text)
            return;
        gunichar c = g_utf8_get_char_validated(text, -1);
        if (c != '[' && g_unichar_validate(c)) {
            append_character(out, c);
            text = g_utf8_next_char(text);
        } else {
            g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
        }
    }
}

char *printable(const char *text)
{
    GString *out = g_string_new(NULL);
    printable_append(out, text);
    return g_string_free(out, FALSE);
}

size_t printable_width(const char *text)
{
    size_t width = 0;
    while (g_ascii_isprint(text[width]))
        width++;
    for (text += width; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        width += c < 0x80 ? 1 : g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
    }
    return width;
}
