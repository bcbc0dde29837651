#include "report/csv_cell.h"

#include "base/append.h"
#include "base/printable.h"

static bool is_number(const char *text)
{
    char *end;
    g_ascii_strtod(text, &end);
    return g_ascii_isdigit(text[*text == '-']) && !*end;
}

static bool starts_formula(const char *text)
{
    while (*text == ' ' || *text == '"')
        text++;
    return (*text == '=' || *text == '+' || *text == '-' || *text == '@') && !is_number(text);
}

void csv_cell_append(GString *out, const char *text)
{
    size_t start = out->len;
    printable_append(out, text);
    bool quoted = strpbrk(text, ",;\"");
    if (!quoted && !starts_formula(out->str + start))
        return;
    g_autofree char *safe = g_strdup(out->str + start);
    append(g_string_truncate(out, start), quoted ? "\"" : "");
    for (const char *c = safe; *c; c++) {
        /* Where the decimal mark is a comma, spreadsheets start a cell at each semicolon. */
        if ((c == safe || c[-1] == ';') && starts_formula(c))
            g_string_append_c(out, '\'');
        if (*c == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *c);
    }
    append(out, quoted ? "\"" : "");
}
