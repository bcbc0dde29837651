"""The programs that are timed: locktrace's commands, and peers that only count overlaps or only import rows."""
import json
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from inputs import Input
from workloads import Answer


@dataclass(frozen=True)
class Job:
    """What a program is given. `output` is a path that does not exist when the program starts."""

    locktrace: str
    input: Input
    log: Path
    answer: Answer
    output: Path


@dataclass(frozen=True)
class Command:
    words: list[str]
    expected: object
    found: Callable[[str], object]  # from its standard output
    status: int = 0


Program = Callable[[Job], Command]


def locktrace(job: Job, *words: str) -> list[str]:
    options = ["--format", str(job.input.format_file)] if job.input.syntax == "log" else []
    return [job.locktrace, *words, *options, str(job.log)]


def check(job: Job) -> Command:
    def found(output: str) -> object:
        report = json.loads(output)
        return report["verdict"], report["trace"]["events"], report["trace"]["sections"]

    broken = job.answer.overlaps > 0
    expected = "fail" if broken else "pass", job.answer.events, job.answer.sections
    return Command(locktrace(job, "check", "--output", "json"), expected, found, status=int(broken))


def rows_saved(job: Job) -> int:
    with closing(sqlite3.connect(job.output)) as database:
        return int(database.execute("SELECT count(*) FROM events").fetchone()[0])


def ingest(job: Job) -> Command:
    return Command(locktrace(job, "ingest", "-o", str(job.output)), job.answer.events, lambda _: rows_saved(job))


def query(job: Job) -> Command:
    words = locktrace(job, "query", "--output", "csv", "SELECT count(*) FROM sections")
    return Command(words, job.answer.sections, lambda output: int(output.split()[-1]))


def sqlite_import(job: Job) -> Command:
    words = ["sqlite3", str(job.output), f'.import --csv "{job.log}" events']
    return Command(words, job.answer.events, lambda _: rows_saved(job))


def overlap_count(job: Job, words: list[str]) -> Command:
    return Command(words, f"{job.answer.sections} {job.answer.overlaps}", str.strip)


def mawk(job: Job) -> Command:
    # Patterns in place of comparisons of fields spare mawk from splitting the lines that it has no use for.
    separator, lock = {"log": (" ", "$6"), "csv": (",", "$4"), "jsonl": ('"', "$16")}[job.input.syntax]
    if "lock" not in job.input.workload.fields:
        lock = "0"
    enters, exits = "enter", "exit"
    if job.input.syntax == "log":
        enters, exits = (job.input.workload.wording[event].split()[2] for event in (enters, exits))
    script = f"""/{enters}/ {{ sections++; if (holders[{lock}]++) overlaps++; next }}
                 /{exits}/ {{ holders[{lock}]-- }}
                 END {{ print sections + 0, overlaps + 0 }}"""
    return overlap_count(job, ["mawk", "-F", separator, script, str(job.log)])


def duckdb(job: Job) -> Command:
    partition = "PARTITION BY lock" if "lock" in job.input.workload.fields else ""
    statement = f"""SELECT count(*), count(*) FILTER (holders > 1)
                    FROM (SELECT event, sum(if(event = 'enter', 1, -1))
                                        OVER ({partition} ORDER BY time ROWS UNBOUNDED PRECEDING) AS holders
                          FROM '{job.log}' WHERE event IN ('enter', 'exit'))
                    WHERE event = 'enter'"""
    return overlap_count(job, ["duckdb", "-list", "-noheader", "-separator", " ", "-c", statement])
