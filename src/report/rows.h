/* A query's rows, written as they come. */
#pragma once

#include <stdio.h>

#include "base/base.h"

typedef enum RowsFormat {
    ROWS_TABLE,
    ROWS_CSV,
    ROWS_JSON,
} RowsFormat;

/* Ends with NULL. */
extern const char *const rows_format_names[];

typedef struct Value {
    const char *text; /* NULL for null */
    bool is_number;
} Value;

typedef struct RowWriter RowWriter;

/* `columns` ends with NULL. */
RowWriter *row_writer_new(FILE *stream, RowsFormat format, const char *const *columns);
void row_writer_add(RowWriter *writer, const Value *values);
/* Writes what is left, and frees the writer. */
void row_writer_finish(RowWriter *writer);
