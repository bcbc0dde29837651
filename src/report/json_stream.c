#include "report/json_stream.h"

#include "report/json_writer.h"

static void put_digits(FILE *stream, int64_t number, unsigned decimals)
{
    char buffer[sizeof "-9223372036854775808."], *end = buffer + sizeof buffer, *at = end;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    for (unsigned place = 0; rest || place <= decimals; place++, rest /= 10) {
        if (place && place == decimals)
            *--at = '.';
        *--at = (char)('0' + rest % 10);
    }
    if (number < 0)
        *--at = '-';
    fwrite_unlocked(at, 1, end - at, stream);
}

void put_number(FILE *stream, const char *before, int64_t number)
{
    put_decimal(stream, before, number, 0);
}

void put_decimal(FILE *stream, const char *before, int64_t number, unsigned decimals)
{
    put(stream, before);
    put_digits(stream, number, decimals);
}

void put_string(FILE *stream, const char *before, const char *text)
{
    g_autoptr(json_object) string = json_text(text);
    put(stream, before);
    json_print_compact(stream, string);
}

void put_word(FILE *stream, const char *before, const char *word)
{
    put(stream, before);
    putc_unlocked('"', stream);
    put(stream, word);
    putc_unlocked('"', stream);
}

char *json_quote(const char *text)
{
    char *quoted = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&quoted, &length);
    put_string(stream, "", text);
    fclose(stream);
    return quoted; /* g_free is free */
}

GStrv json_quote_names(const Names *names)
{
    GStrv quoted = g_new0(char *, names->count + 1);
    for (uint32_t id = 0; id < names->count; id++)
        quoted[id] = json_quote(names_get(names, id));
    return quoted;
}
