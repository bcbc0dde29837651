#include "report/rows.h"

#include "report/csv_cell.h"
#include "report/json_stream.h"
#include "report/terminal.h"

enum {
    ROWS_ALIGNED_TOGETHER = 1000
};

const char *const rows_format_names[] = {"table", "csv", "json", NULL};

struct RowWriter {
    FILE *stream;
    RowsFormat format;
    GPtrArray *columns; /* their names, made distinct */
    uint64_t rows;
    Table *table;
    GString *out; /* CSV or JSON, on its way to the stream */
    GStrv keys;   /* by column: what comes before its value in JSON */
};

/* A join often gives two columns one name, and a JSON object would lose one of them. */
static GPtrArray *distinct_names(const char *const *columns)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (; *columns; columns++) {
        char *name = g_utf8_make_valid(*columns, -1);
        for (unsigned copy = 2; g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL); copy++) {
            g_autofree char *valid = g_utf8_make_valid(*columns, -1);
            g_free(name);
            name = g_strdup_printf("%s_%u", valid, copy);
        }
        g_ptr_array_add(names, name);
    }
    return names;
}

static void add_to_csv(RowWriter *writer, const Value *values)
{
    for (unsigned i = 0; i < writer->columns->len; i++) {
        if (values[i].text)
            csv_cell_append(writer->out, values[i].text);
        g_string_append_c(writer->out, i + 1 < writer->columns->len ? ',' : '\n');
    }
}

static void print_table(RowWriter *writer)
{
    Terminal terminal = terminal_on(writer->stream);
    table_print(writer->table, &terminal, 0);
}

static void add_to_table(RowWriter *writer, const Value *values, Style style)
{
    for (unsigned i = 0; i < writer->columns->len; i++)
        table_text(writer->table, style, values[i].text ? values[i].text : "", values[i].is_number);
    table_end_row(writer->table);
    if ((writer->rows + 1) % ROWS_ALIGNED_TOGETHER == 0)
        print_table(writer);
}

static GStrv json_keys(const GPtrArray *names)
{
    GStrv keys = g_new0(char *, names->len + 1);
    for (unsigned i = 0; i < names->len; i++) {
        g_autofree char *quoted = json_quote(names->pdata[i]);
        keys[i] = g_strconcat(i ? "," : "", quoted, ":", NULL);
    }
    return keys;
}

static void add_to_json(RowWriter *writer, const Value *values)
{
    GString *out = writer->out;
    append(out, writer->rows ? ",\n {" : "[{");
    for (unsigned i = 0; i < writer->columns->len; i++) {
        append(out, writer->keys[i]);
        if (values[i].text && !values[i].is_number)
            put_string(out, "", values[i].text);
        else
            append(out, values[i].text ? values[i].text : "null");
    }
    append(out, "}");
}

/* In a table, a heading is aligned like the first value under it. */
static void add_heading(RowWriter *writer, const Value *first_row)
{
    g_autofree Value *names = g_new(Value, writer->columns->len);
    for (unsigned i = 0; i < writer->columns->len; i++)
        names[i] = (Value){writer->columns->pdata[i], first_row && first_row[i].is_number};
    if (writer->format == ROWS_CSV)
        add_to_csv(writer, names);
    else if (writer->format == ROWS_TABLE)
        add_to_table(writer, names, STYLE_BOLD);
}

RowWriter *row_writer_new(FILE *stream, RowsFormat format, const char *const *columns)
{
    RowWriter *writer = g_new(RowWriter, 1);
    GPtrArray *names = distinct_names(columns);
    *writer = (RowWriter){stream, format, names, 0, table_new(), g_string_new(NULL), json_keys(names)};
    return writer;
}

void row_writer_add(RowWriter *writer, const Value *values)
{
    if (!writer->rows)
        add_heading(writer, values);
    if (writer->format == ROWS_CSV)
        add_to_csv(writer, values);
    else if (writer->format == ROWS_JSON)
        add_to_json(writer, values);
    else
        add_to_table(writer, values, STYLE_PLAIN);
    writer->rows++;
    drain_if_full(writer->out, writer->stream);
}

void row_writer_finish(RowWriter *writer)
{
    if (!writer->rows)
        add_heading(writer, NULL);
    if (writer->format == ROWS_JSON)
        append(writer->out, writer->rows ? "]\n" : "[]\n");
    drain(writer->out, writer->stream);
    print_table(writer);
    table_free(writer->table);
    g_ptr_array_unref(writer->columns);
    g_string_free(writer->out, true);
    g_strfreev(writer->keys);
    g_free(writer);
}
