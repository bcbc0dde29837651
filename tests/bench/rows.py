"""What is measured. A new command or reader is a line here, with a function in programs.py or a writer in inputs.py."""
from dataclasses import dataclass

from inputs import Input
from programs import Program, check, duckdb, ingest, mawk, query, sqlite_import
from workloads import LockLog, RicartAgrawala


@dataclass(frozen=True)
class Row:
    name: str
    input: Input
    ours: Program
    peers: tuple[Program, ...] = ()


ROWS = [
    Row("check-locks-text", Input(LockLog(), "log"), check, (mawk,)),
    Row("check-locks-csv", Input(LockLog(), "csv"), check, (mawk, duckdb)),
    Row("check-locks-jsonl", Input(LockLog(), "jsonl"), check, (mawk, duckdb)),
    Row("check-ra-text", Input(RicartAgrawala(), "log"), check, (mawk,)),
    Row("check-ra-csv", Input(RicartAgrawala(), "csv"), check, (mawk, duckdb)),
    Row("check-ra-jsonl", Input(RicartAgrawala(), "jsonl"), check, (mawk, duckdb)),
    Row("ingest-locks-csv", Input(LockLog(), "csv"), ingest, (sqlite_import,)),
    Row("ingest-ra-csv", Input(RicartAgrawala(), "csv"), ingest, (sqlite_import,)),
    Row("query-locks-csv", Input(LockLog(), "csv"), query),
    Row("read-logfmt", Input(LockLog(), "logfmt"), check),
    Row("read-gzip", Input(LockLog(), "log.gz"), check),
    Row("scale-200-lines", Input(LockLog(events=200, clients=4, locks=2), "log"), check, (mawk,)),
    Row("scale-512-processes", Input(RicartAgrawala(processes=512), "log"), check, (mawk,)),
    Row("scale-distinct-locks", Input(LockLog(events=3_000_000, locks=10**9), "log"), check, (mawk,)),
    Row("scale-violations", Input(LockLog(locks=16, barging=0.5), "log"), check, (mawk,)),
]
