#include "ingest/reader.h"

const Reader *const readers[] = {
    &jsonl_reader,
    &csv_reader,
    &logfmt_reader,
    NULL,
};
