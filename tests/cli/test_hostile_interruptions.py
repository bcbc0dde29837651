"""Whatever stops a command, its output is the old one or the whole new one. A log may change under any command."""
import json
import os
import resource
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from course import LOCK_RUBRIC
from traces import OVERLAP

LONG = "".join(f"time={i}.1 process=p{i % 3} event=enter\ntime={i}.5 process=p{i % 3} event=exit\n"
               for i in range(20000))
COMMANDS = {
    "ingest": ["ingest", "--force"],
    "report": ["report"],
    "export": ["export", "--to", "jsonl"],
    "grade": ["grade", "--rubric", "rubric.yaml", "--output", "json"],
}


class Rewrite:
    """A command that is about to replace its earlier output, in a folder that holds nothing else."""

    def __init__(self, locktrace, command):
        self.locktrace, self.folder = locktrace, locktrace.folder / "out"
        self.folder.mkdir()
        locktrace.write("rubric.yaml", LOCK_RUBRIC)
        self.arguments = [*command, "-o", "out/file", locktrace.write("a.log", LONG)]
        self.new = self.run()
        locktrace(*self.arguments[:-1], locktrace.write("old.jsonl", OVERLAP), status=0)
        self.old = self.output()

    def run(self):
        self.locktrace(*self.arguments, status=0)
        return self.output()

    def output(self):
        return (self.folder / "file").read_bytes()

    def drafts(self):
        return [path for path in self.folder.iterdir() if path.name != "file"]


@pytest.fixture(params=COMMANDS)
def rewrite(locktrace, request):
    return Rewrite(locktrace, COMMANDS[request.param])


def start(locktrace, *arguments, **popen):
    """In a process group of its own, as a shell starts it."""
    return subprocess.Popen([locktrace.binary, *arguments], cwd=locktrace.folder, start_new_session=True,
                            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **popen)


def wait_until(condition, process):
    while process.poll() is None and not condition():
        time.sleep(0.0005)


@contextmanager
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_signal(rewrite, number):
    for delay in (0, 0.01, 0.03):
        with start(rewrite.locktrace, *rewrite.arguments, stdout=subprocess.PIPE) as process:
            wait_until(rewrite.drafts, process)
            time.sleep(delay)
            if process.poll() is None:
                os.killpg(process.pid, number)
            process.communicate(timeout=60)  # the pipe would stay open if a worker lived on
        assert rewrite.output() in (rewrite.old, rewrite.new)
        assert number == signal.SIGKILL or not rewrite.drafts()
    assert rewrite.run() == rewrite.new and not rewrite.drafts()


@pytest.mark.parametrize("share", [0, 0.5, 0.999])
def test_a_full_disk(rewrite, share):
    room = (int(share * len(rewrite.new)),) * 2
    done = rewrite.locktrace(*rewrite.arguments, status=2,
                             preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room))
    assert "cannot write out/file: File too large" in done.stderr
    assert rewrite.output() == rewrite.old and not rewrite.drafts()


def test_a_closed_pipe(rewrite):
    with closed_pipe() as pipe:
        start(rewrite.locktrace, *rewrite.arguments, stdout=pipe, stderr=pipe).wait()
    assert rewrite.output() == rewrite.new and not rewrite.drafts()


def test_feedback_on_a_full_disk_is_old_or_whole(locktrace):
    locktrace.write("rubric.yaml", LOCK_RUBRIC)
    arguments = ["grade", "--rubric", "rubric.yaml", "--feedback", "out", "--pages", "a.log"]
    locktrace.write("a.log", OVERLAP)
    locktrace(*arguments, status=0)
    old = (locktrace.folder / "out/a.html").read_bytes()
    locktrace.write("a.log", LONG)
    done = locktrace(*arguments, status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000)))
    assert "cannot write out/a.html" in done.stderr and "100" in done.stdout
    assert (locktrace.folder / "out/a.html").read_bytes() == old
    assert sorted(os.listdir(locktrace.folder / "out")) == ["a.html", "a.txt", "index.html"]


def grow(file):
    file.seek(0, os.SEEK_END)
    file.write(b"time=99999.1 process=p0 event=u")
    file.write(b"se\n")


def rotate(file):
    """As logrotate's copytruncate does, under a writer that goes on."""
    file.truncate(0)
    file.seek(0)
    file.write(LONG.replace("process=p", "process=q").encode() * 2)


@pytest.mark.parametrize("change", [grow, rotate, lambda file: file.truncate(len(LONG) // 2)])
@pytest.mark.parametrize("delay", [0, 0.005, 0.02])
def test_a_log_that_changes_is_refused_or_quoted_as_it_was_read(locktrace, change, delay):
    locktrace.write("a.log", LONG)
    query = "SELECT count(*) AS wrong FROM events WHERE text NOT LIKE '% process=' || process || ' event=' || event"
    with open(locktrace.folder / "a.log", "r+b", buffering=0) as file, \
            start(locktrace, "query", query, "a.log", "--output", "json", stdout=subprocess.PIPE,
                  stderr=subprocess.PIPE, encoding="utf-8") as process:
        time.sleep(delay)
        while process.poll() is None:
            change(file)
            time.sleep(0.005)
        output, error = process.communicate()
    if process.returncode == 0 or change is grow:
        assert output and json.loads(output) == [{"wrong": 0}], error
    else:
        assert process.returncode == 2 and "while it was" in error


def test_a_signal_while_feedback_is_written_leaves_no_draft(locktrace):
    locktrace.write("rubric.yaml", LOCK_RUBRIC)
    students = [locktrace.write(f"s{number}.jsonl", OVERLAP) for number in range(200)]
    with start(locktrace, "grade", "--rubric", "rubric.yaml", "--feedback", "fb", "-o", "scores", *students) as process:
        wait_until(lambda: any(locktrace.folder.glob("fb/*")), process)
        process.terminate()
    assert not list(locktrace.folder.rglob(".*draft"))


def large_sparse_log(locktrace):
    """The arguments that read a log which is large enough to be searched for words, and to stay open."""
    other = "2027-01-01 10:00:00 served a page in 3 ms to someone who was far away\n" * 2000
    holds = (f"{other}p{i % 3} takes é\r\n{other}\x1b[1mp{i % 3} drops é\n" for i in range(100))
    rules = r"rules: [{match: '(?<process>\w+) takes', event: enter}, {match: '(?<process>\w+) drops', event: exit}]"
    return ["--format", locktrace.write("f.yaml", rules), locktrace.write("a.log", "".join(holds))]


def test_a_large_log_is_read_as_a_piped_one_is(locktrace):
    *options, log = large_sparse_log(locktrace)
    query = ["query", "SELECT line, process, event, text FROM events ORDER BY seq", *options]
    from_file = locktrace.json(*query, log)
    assert len(from_file) == 200 and from_file[-1]["line"] == 400200
    assert from_file == locktrace.json(*query, "-", input=(locktrace.folder / log).read_bytes().decode())


def test_a_large_log_that_is_truncated_is_refused_or_was_read_whole(locktrace):
    arguments = ["query", "SELECT count(*) AS n FROM sections", "--output", "json", *large_sparse_log(locktrace)]
    log = locktrace.folder / "a.log"
    whole = log.read_bytes()
    for _ in range(200):
        with start(locktrace, *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
            # Only the reading of the log's chunks comes to a megabyte.
            counts = Path(f"/proc/{process.pid}/io")
            while process.poll() is None and int(counts.read_text().split()[1]) < 1 << 20:
                pass
            os.truncate(log, 0)
            output, error = process.communicate()
        if process.returncode:
            break
        assert json.loads(output) == [{"n": 100}]
        log.write_bytes(whole)
    assert (process.returncode, "truncated or rewritten" in error) == (2, True), error
