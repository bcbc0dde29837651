#include "draft/service/tokens.h"

#include "input/text_parse.h"

enum {
    SHORTEST_OPAQUE = 8
};

static bool ends_token(Text text, size_t at)
{
    char c = text.data[at];
    bool apostrophe = c == '\'' && at && at + 1 < text.length && g_ascii_isalpha(text.data[at - 1]) &&
                      strchr("ts", text.data[at + 1]) && (at + 2 == text.length || text.data[at + 2] == ' ');
    return !g_ascii_isalnum(c) && !apostrophe && strchr(" \t\n\v\f\r\"'`,;=()[]\\|", c);
}

Text token_next(Text *text)
{
    while (text->length && ends_token(*text, 0))
        *text = text_after(*text, 1);
    Text token = {text->data, 0};
    while (token.length < text->length && !ends_token(*text, token.length))
        token.length++;
    *text = text_after(*text, token.length);
    return token;
}

Text token_next_bare(Text *text)
{
    Text token = {0};
    while (!token.length && (token = token_next(text)).length)
        while (token.length && strchr(".:!", token.data[token.length - 1]))
            token.length--;
    return token;
}

bool name_is_opaque(Text name)
{
    size_t digits = 0;
    while (digits < name.length && (g_ascii_isxdigit(name.data[digits]) || name.data[digits] == '-'))
        digits++;
    return digits == name.length && digits >= SHORTEST_OPAQUE;
}

bool name_is_an_id(Text name)
{
    int64_t number;
    text_skip(&name, "#");
    return name_is_opaque(name) || text_to_integer(name, &number);
}
