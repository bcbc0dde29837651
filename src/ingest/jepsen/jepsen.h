/* The reader of Jepsen's mutex histories. docs/libraries.md says what it makes of one. */
#pragma once

#include "ingest/reader.h"

extern const Reader jepsen_reader;
