"""Every threaded path gives on many threads what it gives on one. CI also runs this file under ThreadSanitizer."""
import csv
import gzip
import io
import json

import pytest
from course import LOCK_RUBRIC
from hostile_shapes import STRICT, log_of

FORMAT = "rules: [{match: '^(?<time>[\\d: -]+\\.\\d+) (?<process>\\w+) (?<event>\\w+) lock (?<lock>\\w+)'}]"


def prose(number):
    """Sections that overlap now and then, with local times."""
    return "".join(f"2027-01-01 10:{i // 60:02}:{i % 60:02}.{part} w{number} {verb} lock l{(i + number) % 97}\n"
                   for i in range(300) for part, verb in ((100, "acquired"), (900, "released")))


def table(events):
    writer = csv.DictWriter(out := io.StringIO(), sorted({key for event in events for key in event}))
    writer.writeheader()
    writer.writerows(events)
    return out.getvalue()


def same_on_any_threads(locktrace, *arguments):
    one, many = (locktrace(*arguments, "--jobs", jobs) for jobs in (1, 4))
    assert (one.returncode, one.stdout, one.stderr) == (many.returncode, many.stdout, many.stderr)
    assert one.returncode != 2, one.stderr
    return one.stdout


def simulated(locktrace, entries):
    return locktrace("simulate", "--algorithm", "ricart-agrawala", "--processes", 5, "--entries", entries, "--seed", 1,
                     "--bug", "tie-both-reply", status=0).stdout


SAVED = {
    "jsonl": lambda text: text,
    "csv": lambda text: table([json.loads(line) for line in text.splitlines()]),
    "gzip": lambda text: gzip.compress(text.encode(), 1),
    "docker": lambda text: "".join(json.dumps({"log": line, "stream": "stdout", "time": "2027-01-01T10:00:00Z"}) + "\n"
                                   for line in text.splitlines(True)),
}


@pytest.mark.parametrize("kind", SAVED)
def test_one_file_in_chunks(locktrace, kind):
    log = locktrace.write("log", SAVED[kind](simulated(locktrace, 200)))
    assert "ricart-agrawala" in same_on_any_threads(locktrace, "check", log)


@pytest.mark.parametrize("options", [[], ["--format", "f.yaml", "--zone", "Europe/Berlin"]], ids=["drafted", "given"])
def test_many_files(locktrace, options):
    locktrace.write("f.yaml", FORMAT + "\nvalues: {event: {acquired: enter, released: exit}}")
    for number in range(130):
        locktrace.write(f"logs/w{number}.log", prose(number))
    assert "ME00" in same_on_any_threads(locktrace, "check", "logs", *options)


def test_files_that_are_each_read_in_order(locktrace):
    for number in range(4):
        locktrace.write(f"logs/{number}.log", "".join(
            f'{1800000000 + i}.000001 [0 10.0.0.1:{number}] "SET" "job{number}" "token{i:016}" "NX" "PX" "100"\n'
            for i in range(6000)))
    assert "redis-monitor" in same_on_any_threads(locktrace, "check", "logs", "--output", "json")


def test_a_large_trace_is_checked_and_stored(locktrace):
    log = locktrace.write("a.jsonl", simulated(locktrace, 700))
    report = same_on_any_threads(locktrace, "check", log)
    same_on_any_threads(locktrace, "ingest", log, "-o", "a.db", "--force")
    assert same_on_any_threads(locktrace, "check", "a.db") == report


@pytest.mark.parametrize("shape", ["leases", "shared holders", "vectors that grow apart", "many cycles of messages"])
def test_checkers_that_run_side_by_side(locktrace, shape):
    same_on_any_threads(locktrace, "check", locktrace.write("a.log", log_of(shape, 6000)), *STRICT)


def test_a_class_is_graded(locktrace):
    logs = [locktrace.write(f"{entries}.jsonl", simulated(locktrace, entries)) for entries in (2, 3, 4, 5, 200)]
    rubric = locktrace.write("rubric.yaml", LOCK_RUBRIC + "limits: {time: 2m, memory: 4GiB}")
    assert "checking it" not in same_on_any_threads(locktrace, "grade", "--rubric", rubric, *logs, "--output", "csv")
    assert "checking it" not in same_on_any_threads(locktrace, "grade", "--rubric", rubric, logs[-1], "--output", "csv")
