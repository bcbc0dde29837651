/* The readers of lock servers' own logs. docs/servers.md says what each makes of its log. */
#pragma once

#include "ingest/reader.h"

extern const Reader redis_monitor_reader;
extern const Reader postgresql_stderr_reader, postgresql_csv_reader, postgresql_json_reader;
extern const Reader etcd_plain_reader, etcd_json_reader;
extern const Reader zookeeper_reader;
