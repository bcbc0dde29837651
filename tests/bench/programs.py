"""The programs that are timed: locktrace's commands, and peers that only count overlaps or only import rows."""
import base64
import json
import re
import shutil
import sqlite3
import subprocess
import zlib
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from inputs import HERE, Input, gzipped
from syntaxes import TIMEOUTS
from workloads import Answer, RicartAgrawala

DRAFTED_WHOLE = 5000  # events


@dataclass(frozen=True)
class Job:
    """What a program is given. `output` is a path that does not exist when the program starts."""

    locktrace: str
    input: Input
    log: Path
    answer: Answer
    output: Path
    format: str | None  # for --format


@dataclass(frozen=True)
class Command:
    words: list[str]
    expected: object
    found: Callable[[bytes], object]  # from its standard output
    status: int = 0
    program: str | None = None  # the one that does the work, if the first word is a shell


Program = Callable[[Job], Command]


def locktrace(job: Job, *words: str) -> list[str]:
    options = ["--format", job.format] if job.format else []
    return [job.locktrace, *words, *options, str(job.log)]


def check(job: Job) -> Command:
    def found(output: bytes) -> object:
        report = json.loads(output)
        return report["verdict"], report["trace"]["events"], report["trace"]["sections"]

    broken = job.answer.overlaps > 0
    doubtful = TIMEOUTS if job.input.syntax == "jepsen" else 0
    expected = "fail" if broken else "pass", job.answer.events, job.answer.sections + doubtful
    return Command(locktrace(job, "check", "--output", "json"), expected, found, status=int(broken))


def check_coursework(job: Job) -> Command:
    """A draft sees only the start of a long log, and `message-bounds` then cannot pass."""
    if job.answer.events <= DRAFTED_WHOLE:
        return check(job)
    return replace(check(job), expected=("inconclusive", job.answer.events, job.answer.sections), status=3)


def check_views(job: Job) -> Command:
    """Each hold is in two logs, and must be counted once."""
    def found(output: bytes) -> object:
        report = json.loads(output)
        return report["verdict"], report["trace"]["sections"]

    return replace(check(job), expected=("pass", job.answer.sections), found=found)


def check_deadlocks(job: Job) -> Command:
    def found(output: bytes) -> object:
        return next(each["count"] for each in json.loads(output)["checks"] if each["name"] == "starvation-freedom")

    return replace(check(job), expected=job.answer.sections, found=found, status=1)


def given(program: Program, *options: str) -> Program:
    def command(job: Job) -> Command:
        plain = program(job)
        return replace(plain, words=[*plain.words, *options])
    return command


def as_semaphore(program: Program) -> Program:
    """With a permit for each of the lock log's clients, so that no overlap is a fault."""
    return lambda job: given(program, "--capacity", "64")(replace(job, answer=replace(job.answer, overlaps=0)))


def rows_saved(job: Job) -> int:
    with closing(sqlite3.connect(job.output)) as database:
        return int(database.execute("SELECT count(*) FROM events").fetchone()[0])


def ingest(job: Job) -> Command:
    return Command(locktrace(job, "ingest", "-o", str(job.output)), job.answer.events, lambda _: rows_saved(job))


def drafted(program: Program) -> Program:
    return lambda job: program(replace(job, format=None))


def piped(program: Program) -> Program:
    def command(job: Job) -> Command:
        plain = program(replace(job, log=Path("-")))
        return replace(plain, words=["sh", "-c", 'cat "$0" | "$@"', str(job.log), *plain.words],
                       program=plain.program or plain.words[0])
    return command


def on_database(program: Program) -> Program:
    def command(job: Job) -> Command:
        database = job.output.with_name("input.db")
        subprocess.run(locktrace(job, "ingest", "-o", str(database)), check=True, capture_output=True)
        return program(replace(job, log=database, format=None))
    return command


def count_rows(job: Job, source: str, expected: int) -> Command:
    words = locktrace(job, "query", "--output", "csv", f"SELECT count(*) FROM {source}")
    return Command(words, expected, lambda output: int(output.split()[-1]))


def count_sections(job: Job, condition: str, expected: int) -> Command:
    return count_rows(job, f"sections WHERE {condition}", expected)


def query_join(job: Job) -> Command:
    source = "events AS a JOIN events AS b ON a.id = b.id WHERE a.event = 'send' AND b.event = 'receive'"
    return count_rows(job, source, (job.answer.events - 3 * job.answer.sections) // 2)


def query_happens_before(job: Job) -> Command:
    """The manual's query, turned round so that it counts the sections that are in order."""
    source = """(SELECT *, lead(enter_seq) OVER (PARTITION BY run, lock ORDER BY entered) AS next FROM sections)
                WHERE happens_before(exit_seq, next)"""
    return count_rows(job, source, job.answer.sections - 1)


def entries_like(job: Job, pattern: bytes) -> int:
    """Counts the entries in a lock log's CSV."""
    return len(re.findall(pattern, job.input.make()[0].read_bytes()))


def query(job: Job) -> Command:
    return count_sections(job, "true", job.answer.sections)


def query_lock(job: Job) -> Command:
    return count_sections(job, "lock = 'orders/item-0001'", entries_like(job, rb",enter,orders/item-0001\n"))


def query_second(job: Job) -> Command:
    condition = "entered >= time_of('2027-01-01 10:00:00') AND entered < time_of('2027-01-01 10:00:01')"
    return count_sections(job, condition, entries_like(job, rb"T10:00:00\S+,enter,"))


def occurrences(text: bytes, *words: str) -> Program:
    """A command whose output holds the text once for each section."""
    return lambda job: Command(locktrace(job, *words), job.answer.sections, lambda output: output.count(text))


def stats(job: Job) -> Command:
    return Command(locktrace(job, "stats", "--output", "json"), job.answer.sections,
                   lambda output: json.loads(output)["runs"][0]["overall"]["entries"])


def replay_at(job: Job) -> Command:
    """The first holder, at the moment that it enters."""
    with job.log.open() as log:
        time, process, _, lock = next(line for line in log if ",enter," in line).strip().split(",")
    return Command(locktrace(job, "replay", "--at", time, "--output", "json"), [(lock, process)],
                   lambda output: [(row["lock"], row["process"]) for row in json.loads(output)
                                   if row["state"] == "holds"])


def report(job: Job) -> Command:
    def found(page: bytes) -> object:
        data = zlib.decompress(base64.b64decode(page.split(b'id="data">')[1].split(b"<")[0]))
        return json.loads(data)["runs"][0]["summary"]["totals"]["sections"]

    return Command(locktrace(job, "report", "-o", "-"), job.answer.sections, found)


def grade(job: Job) -> Command:
    *words, _ = locktrace(job, "grade", "--rubric", str(HERE / "rubric.yaml"), "--output", "csv")
    submissions = sorted(map(str, job.log.iterdir())) if job.log.is_dir() else [str(job.log)]
    return Command(words + submissions, len(submissions), lambda output: output.count(b",100,100,pass,"))


def ping_pong(job: Job, pause: int) -> list[str]:
    """A program that sends as many messages as the job's log has events, and waits `pause` microseconds a round."""
    program = job.output.with_name("ping_pong")
    subprocess.run(["cc", "-O2", "-o", program, HERE.parent / "record" / "ping_pong.c"], check=True)
    return [str(program), str(job.answer.events // 2), str(pause)]


def record(pause: int) -> Program:
    """The program takes no lock, so the verdict is not a pass. The recording must hold each of its requests."""
    def command(job: Job) -> Command:
        return Command([job.locktrace, "record", "-o", str(job.output), "--", *ping_pong(job, pause)],
                       job.answer.events // 2, lambda _: job.output.read_bytes().count(b'"request"'), status=3)
    return command


def alone(pause: int) -> Program:
    return lambda job: Command(ping_pong(job, pause), b"", bytes)


def strace(pause: int) -> Program:
    def command(job: Job) -> Command:
        words = ["strace", "-f", "--seccomp-bpf", "-e", "trace=%network,read,write", "-o", str(job.output)]
        return Command(words + ping_pong(job, pause), job.answer.events // 2 * 2,
                       lambda _: job.output.read_bytes().count(b'"request"'))
    return command


def grade_programs(students: int) -> Program:
    def command(job: Job) -> Command:
        folders = [job.output.with_name(f"s{student:03}") for student in range(students)]
        for folder in folders:
            shutil.copytree(HERE / "homework", folder)
        words = [job.locktrace, "grade", "--rubric", str(HERE / "programs.yaml"), "--output", "csv"]
        return Command([*words, *map(str, folders)], students, lambda output: output.count(b",100,100,pass,"))
    return command


def simulate(job: Job) -> Command:
    workload = job.input.workload
    assert isinstance(workload, RicartAgrawala)
    entries = job.answer.sections // workload.processes
    words = [job.locktrace, "simulate", "--algorithm", workload.kind, "--processes", str(workload.processes),
             "--entries", str(entries)]
    return Command(words, entries * workload.processes, lambda output: output.count(b'"event":"enter"'))


def sqlite_import(job: Job) -> Command:
    words = ["sqlite3", str(job.output), f'.import --csv "{job.log}" events']
    return Command(words, job.answer.events, lambda _: rows_saved(job))


def overlap_count(job: Job, words: list[str]) -> Command:
    return Command(words, f"{job.answer.sections} {job.answer.overlaps}".encode(), bytes.strip)


# What mawk needs to know: the separator, the lock's field, and the words for an entry and an exit.
LAYOUTS = {
    "log": (" ", "$6", "enter", "exit"),
    "csv": (",", "$4", "enter", "exit"),
    "jsonl": ('"', "$16", "enter", "exit"),
    "syslog": (" ", "$6", "acquired", "released"),
    "docker": ("\\", "substr($1, length($1) - 15)", "acquired", "released"),
    "threads": (" ", "$8", "acquired", "released"),
    "requests": (" ", "$7", "acquired", "released"),
    "threads.jsonl": ('"', "$20", "enter", "exit"),
    "accents.logfmt": (" ", "$4", "enter", "exit"),
}


def mawk(job: Job) -> Command:
    # Patterns in place of comparisons of fields spare mawk from splitting the lines that it has no use for.
    separator, lock, enters, exits = LAYOUTS[job.input.syntax]
    if "lock" not in job.input.workload.fields:
        lock = "0"
    if job.input.syntax == "log":
        enters, exits = (job.input.workload.wording[event].split()[2] for event in (enters, exits))
    script = f"""/{enters}/ {{ sections++; if (holders[{lock}]++) overlaps++; next }}
                 /{exits}/ {{ holders[{lock}]-- }}
                 END {{ print sections + 0, overlaps + 0 }}"""
    return overlap_count(job, ["mawk", "-F", separator, script, str(job.log)])


def ripgrep(job: Job) -> Command:
    script = """{ lock = substr($0, index($0, "ed lock ") + 8, 32) }
                /acquired/ { sections++; if (holders[lock]++) overlaps++; next }
                { holders[lock]-- }
                END { print sections + 0, overlaps + 0 }"""
    search = 'zcat "$2" | rg -F "ed lock"' if job.input.form is gzipped else 'rg -F "ed lock" "$2"'
    return replace(overlap_count(job, ["sh", "-c", search + ' | mawk "$1"', "sh", script, str(job.log)]), program="rg")


def duckdb(job: Job) -> Command:
    partition = "PARTITION BY lock" if "lock" in job.input.workload.fields else ""
    statement = f"""SELECT count(*), count(*) FILTER (holders > 1)
                    FROM (SELECT event, sum(if(event = 'enter', 1, -1))
                                        OVER ({partition} ORDER BY time ROWS UNBOUNDED PRECEDING) AS holders
                          FROM '{job.log}' WHERE event IN ('enter', 'exit'))
                    WHERE event = 'enter'"""
    return overlap_count(job, ["duckdb", "-list", "-noheader", "-separator", " ", "-c", statement])
