/* What locktrace refuses to read, well above real use. docs/files.md lists these for users. */
#pragma once

#include <stdint.h>

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)

#define LIMIT_LINE_BYTES (16 * MIB)
#define LIMIT_NESTING 32 /* of YAML, and of folders */
#define LIMIT_YAML_BYTES MIB
#define LIMIT_FILES 200000
#define LIMIT_ARCHIVE_DEPTH 6 /* a .tar.gz counts as two */
/* Archives may unpack to this many times their size, and always to LIMIT_EXPANSION_FLOOR. */
#define LIMIT_EXPANSION 200
#define LIMIT_EXPANSION_FLOOR (256 * MIB)
#define LIMIT_PROCESSES 1000000 /* with messages. A lock log may name a new holder for each request */
#define LIMIT_RUNS 10000
#define LIMIT_RECORD_VALUES 65536
#define LIMIT_RULES 1000
#define LIMIT_TEMPLATE_PARTS 32
#define LIMIT_ASSUMPTIONS 1000
#define LIMIT_RULE_GROWTH 32 /* how many times its own size rules may make of a log */
#define LIMIT_RULE_EVENTS 16
#define LIMIT_PATTERN_GROUPS 200
/* A pattern may take this many steps for each byte of a record, and always LIMIT_PATTERN_STEPS_FLOOR. */
#define LIMIT_PATTERN_STEPS 1000
#define LIMIT_PATTERN_STEPS_FLOOR 100000
#define LIMIT_PATTERN_BYTES (64 * KIB) /* patterns see this much of a record */
