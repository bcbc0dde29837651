#include "report/csv_cell.h"

#include "base/printable.h"

static bool is_number(const char *text)
{
    char *end;
    g_ascii_strtod(text, &end);
    return g_ascii_isdigit(text[*text == '-']) && !*end;
}

static bool starts_formula(const char *text)
{
    text += strspn(text, " \"");
    return *text && strchr("=+-@", *text) && !is_number(text);
}

void csv_cell_write(FILE *stream, const char *text)
{
    g_autofree char *safe = printable(text);
    bool quoted = strpbrk(safe, ",;\"");
    if (quoted)
        putc_unlocked('"', stream);
    for (const char *c = safe; *c; c++) {
        /* Where the decimal mark is a comma, spreadsheets start a cell at each semicolon. */
        if ((c == safe || c[-1] == ';') && starts_formula(c))
            putc_unlocked('\'', stream);
        if (*c == '"')
            putc_unlocked('"', stream);
        putc_unlocked(*c, stream);
    }
    if (quoted)
        putc_unlocked('"', stream);
}
