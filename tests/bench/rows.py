"""What is measured. A new command or reader is a line here, and a function in programs.py or writer in syntaxes.py."""
from dataclasses import dataclass, replace

from inputs import (HERE, Input, file_a_process, gzipped, in_one_array, in_pieces, newest_first, one_file, own_formats,
                    ten_days, whole_class, with_clients, with_hex_ids)
from page_cache import Caching, appended, as_it_is, from_disk
from programs import (Program, alone, as_semaphore, check, check_coursework, check_deadlocks, check_views, drafted,
                      duckdb, given, grade, grade_programs, ingest, mawk, occurrences, on_database, piped, query,
                      query_happens_before, query_join, query_lock, query_second, record, replay_at, report, ripgrep,
                      simulate, sqlite_import, stats, strace)
from workloads import Coordinator, Lamport, LockLog, RicartAgrawala


@dataclass(frozen=True)
class Row:
    name: str
    input: Input
    ours: Program
    peers: tuple[Program, ...] = ()
    caching: Caching = as_it_is

    @property
    def format(self) -> str | None:
        """What --format must say, for the logs that are not recognised."""
        if self.input.syntax == "log":
            return str(HERE / "formats" / f"{self.input.workload.kind}.yaml")
        if self.input.syntax.startswith("service"):
            return str(HERE / "formats" / f"{self.input.syntax}.yaml")
        return self.input.syntax if self.input.syntax.startswith(("shiviz", "oslo-lockutils-external")) else None


def small(row: Row) -> Row:
    """The same on one log of about 200 events, where starting is most of the work."""
    assert isinstance(row.input.workload, LockLog | RicartAgrawala)
    workload = replace(row.input.workload, events=200)
    if isinstance(workload, LockLog):
        workload = replace(workload, clients=4, locks=min(workload.locks, 2))
    else:
        workload = replace(workload, processes=3)
    form = one_file if row.input.form is whole_class else row.input.form
    return Row(f"small-{row.name}", Input(workload, row.input.syntax, form), row.ours)


def quarter(row: Row) -> Row:
    """The same on a quarter of the events. If the time is linear, an event costs no less here."""
    workload = row.input.workload
    if isinstance(workload, Coordinator):
        workload = Coordinator(workload.processes // 4)
    elif isinstance(workload, Lamport):
        workload = Lamport(workload.processes // 2)
    else:
        workload = replace(workload, events=workload.events // 4)
    return Row(f"quarter-{row.name}", replace(row.input, workload=workload), row.ours)


LOCKS, RA = Input(LockLog(), "csv"), Input(RicartAgrawala(), "csv")
SERVICE = LockLog(events=1_000_000)
ONE_LOCK = LockLog(events=1_000_000, clients=3, locks=1)
HOMEWORK = RicartAgrawala(events=5000, processes=5)
SPARSE = LockLog(events=10_000)  # in a service's log, 2M lines

EXPORTED, COURSEWORK = LockLog(events=400_000), RicartAgrawala(events=400_000)
VIEWS = Input(EXPORTED, "redis-monitor", with_clients)
POOL = Input(LockLog(events=400_000, locks=2, barging=1), "csv")
DEADLOCKS = Input(LockLog(events=60_000), "deadlocks")
WITH_IDS = Input(COURSEWORK, "ids.csv")
ALGORITHM = "--algorithm", "ricart-agrawala"
replay = occurrences(b" enter ", "replay")

# These are also run on a quarter of their events.
GROWING = [
    Row("query-join", WITH_IDS, query_join),
    Row("database-query-join", WITH_IDS, on_database(query_join)),
    Row("query-happens-before", WITH_IDS, query_happens_before),
    Row("coursework", Input(COURSEWORK, "coursework"), check_coursework),
    Row("coursework-algorithm", Input(COURSEWORK, "coursework"), given(check_coursework, *ALGORITHM)),
    Row("coursework-files", Input(COURSEWORK, "coursework", file_a_process), check_coursework),
    Row("store-newest-first", Input(EXPORTED, "log", newest_first), check),
    Row("store-cloudwatch", Input(EXPORTED, "cloudwatch.json", in_one_array), check),
    Row("store-loki", Input(EXPORTED, "loki.jsonl", newest_first), check),
    Row("store-loki-ingest", Input(EXPORTED, "loki.jsonl", newest_first), ingest),
    Row("store-opentelemetry", Input(EXPORTED, "otlp.jsonl"), check),
    Row("views-check", VIEWS, check_views),
    Row("views-stats", VIEWS, stats),
    Row("views-report", VIEWS, report),
    Row("semaphore-check", POOL, as_semaphore(check)),
    Row("semaphore-messages", Input(COURSEWORK, "csv"), as_semaphore(check)),
    Row("semaphore-stats", POOL, as_semaphore(stats)),
    Row("semaphore-replay", POOL, as_semaphore(replay)),
    Row("semaphore-report", POOL, as_semaphore(report)),
    Row("deadlocks-check", DEADLOCKS, check_deadlocks),
]
CROWDS = [
    Row("replay-coordinator", Input(Coordinator(32_000), "csv"), replay),
    Row("replay-lamport", Input(Lamport(320), "csv"), replay),
]

PATHS = [
    *(Row(f"check-service-{name}{reading}{state}", Input(SPARSE, syntax), program, (ripgrep,), caching)
      for state, caching in (("", appended), ("-disk", from_disk))
      for reading, program in (("", drafted(check)), ("-format", check))
      for name, syntax in (("text", "service"), ("jsonl", "service.json"))),
    Row("check-service-gzip", Input(SPARSE, "service", gzipped), drafted(check), (ripgrep,)),
    Row("check-service-pipe", Input(SPARSE, "service"), piped(drafted(check)), (piped(ripgrep),)),
    Row("check-locks-text", Input(LockLog(), "log"), check, (mawk,)),
    Row("check-locks-csv", LOCKS, check, (mawk, duckdb)),
    Row("check-locks-jsonl", Input(LockLog(), "jsonl"), check, (mawk, duckdb)),
    Row("check-hex-text", Input(LockLog(), "log", with_hex_ids), check, (mawk,)),
    Row("check-hex-jsonl", Input(LockLog(), "jsonl", with_hex_ids), check, (mawk, duckdb)),
    *(Row(f"check-shape-{syntax}", Input(LockLog(), syntax), check, (mawk,))
      for syntax in ("syslog", "docker", "threads", "requests", "threads.jsonl", "accents.logfmt")),
    Row("check-ra-text", Input(RicartAgrawala(), "log"), check, (mawk,)),
    Row("check-ra-csv", RA, check, (mawk, duckdb)),
    Row("check-ra-jsonl", Input(RicartAgrawala(), "jsonl"), check, (mawk, duckdb)),
    Row("ingest-locks", LOCKS, ingest, (sqlite_import,)),
    Row("ingest-ra", RA, ingest, (sqlite_import,)),
    Row("database-check-locks", LOCKS, on_database(check)),
    Row("database-check-ra", RA, on_database(check)),
    Row("database-query", LOCKS, on_database(query)),
    Row("database-query-lock", LOCKS, on_database(query_lock)),
    Row("database-query-second", LOCKS, on_database(query_second)),
    Row("query", LOCKS, query),
    Row("query-lock", LOCKS, query_lock),
    Row("stats-locks", LOCKS, stats),
    Row("stats-ra", RA, stats),
    Row("replay-table", RA, replay),
    Row("replay-csv", LOCKS, occurrences(b",enter,", "replay", "--output", "csv")),
    Row("replay-json", LOCKS, occurrences(b'"event":"enter"', "replay", "--output", "json")),
    Row("replay-at", LOCKS, replay_at),
    Row("export-jsonl", RA, occurrences(b'"event":"enter"', "export", "--to", "jsonl")),
    Row("export-shiviz", RA, occurrences(b"\nenter ", "export", "--to", "shiviz")),
    Row("export-perfetto", RA, occurrences(b'"name":"enter"', "export", "--to", "perfetto")),
    Row("report-locks", LOCKS, report),
    Row("report-ra", RA, report),
    Row("grade-native", Input(HOMEWORK, "jsonl", whole_class), grade),
    Row("grade-format", Input(HOMEWORK, "log", whole_class), grade),
    Row("grade-drafted", Input(HOMEWORK, "log", whole_class), drafted(grade)),
    Row("grade-coursework", Input(HOMEWORK, "coursework", whole_class), grade),
    Row("simulate", RA, simulate),
    Row("read-logfmt", Input(LockLog(), "logfmt"), check),
    Row("read-gzip", Input(LockLog(), "log", gzipped), check),
    Row("read-drafted-locks", Input(LockLog(), "log"), drafted(check), (mawk,)),
    Row("read-drafted-ra", Input(RicartAgrawala(), "log"), drafted(check_coursework)),
    Row("read-jepsen", Input(LockLog(events=150_000, clients=32, locks=1), "jepsen"), check),
    *(Row(f"read-{syntax}", Input(SERVICE, syntax), check)
      for syntax in ("redis-monitor", "postgresql", "postgresql.csv", "postgresql.json", "etcd-watch",
                     "etcd-watch.json", "zookeeper-txn", "filelock", "oslo-lockutils", "oslo-lockutils-external")),
    *(Row(f"read-{syntax}", Input(SERVICE, syntax, file_a_process), check)
      for syntax in ("kubernetes-leader", "shedlock")),
    Row("read-patroni", Input(ONE_LOCK, "patroni", file_a_process), check),
    *(Row(f"read-{syntax}", Input(ONE_LOCK, syntax), check) for syntax in ("shiviz", "shiviz-clock-last")),
]

ROWS = [
    *PATHS,
    Row("grade-own-format", Input(HOMEWORK, "log", own_formats), drafted(grade)),
    Row("scale-512-processes", Input(RicartAgrawala(processes=512), "log"), check, (mawk,)),
    Row("scale-distinct-locks", Input(LockLog(events=3_000_000, locks=10**9), "log"), check, (mawk,)),
    Row("scale-violations", Input(LockLog(locks=16, barging=0.5), "log"), check, (mawk,)),
    Row("scale-20m-events", Input(LockLog(), "log", ten_days), check),
    Row("scale-10000-files", Input(LockLog(), "log", in_pieces), check),
    Row("scale-10000-files-jsonl", Input(LockLog(), "jsonl", in_pieces), check),
    Row("scale-10000-clients", Input(LockLog(clients=10_000, locks=100_000), "log", file_a_process), check),
    Row("record-busy", Input(LockLog(events=20_000), "csv"), record(0), (alone(0), strace(0))),
    Row("record-waiting", Input(LockLog(events=200), "csv"), record(10_000), (alone(10_000), strace(10_000))),
    Row("grade-programs", Input(LockLog(events=200), "csv"), grade_programs(20)),
    Row("small-grade-programs", Input(LockLog(events=200), "csv"), grade_programs(1)),
    *GROWING,
    *CROWDS,
    *map(quarter, GROWING + CROWDS),
    *(small(row) for row in PATHS + GROWING if row.caching is not from_disk),
]
