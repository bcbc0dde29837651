"""Files as they come: archives, rotations, encodings and wrappers, and the limits on them."""
import bz2
import gzip
import io
import json
import lzma
import os
import tarfile
import zipfile

import pytest

from caps import capped
from reading import BASIC, LOGFMT, ROWS, WORDS, read, read_with, refusal, remarks

LOG = LOGFMT.encode()
LINES = LOG.splitlines(keepends=True)


def tar(members):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


def zipped(members):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def zstd(content):
    """A frame of one block that is stored as it is."""
    return b"\x28\xb5\x2f\xfd\x00\x58" + (len(content) << 3 | 1).to_bytes(3, "little") + content


def flipped(content):
    return content.replace(b"process=B", b"process=C", 1)


SAVED = {
    "gzip": gzip.compress(LOG), "gzip in parts": b"".join(map(gzip.compress, LINES)) + bytes(9), "zstd": zstd(LOG),
    "xz": lzma.compress(LOG), "bzip2": bz2.compress(LOG), "tar.gz": gzip.compress(tar({"./a.log": LOG})),
    "zip from a Mac": zipped({"x/a.log.gz": gzip.compress(LOG), "__MACOSX/x/._a.log": LOG, "x/.DS_Store": LOG}),
    "NULs first": bytes(10000) + LOG, "NULs first, compressed": lzma.compress(bytes(2048) + LOG),
    "NULs within": LINES[0] + bytes(3000) + b"".join(LINES[1:]),
    "byte-order marks": b"\xef\xbb\xbf".join([b"", *LINES]),
    "UTF-16": LOGFMT.replace("\n", "\r\n").encode("utf-16"), "UTF-16BE": ("\ufeff" + LOGFMT).encode("utf-16-be"),
    "UTF-16, cut": LOGFMT.encode("utf-16") + b"\x20", "stray bytes": LOG.replace(b" event", b" x=\xe9\xff event"),
    "colours": LOG.replace(b"process=", b"\x1b[1;32mprocess\x1b(B\x1b[m="),
    "no-break spaces": LOGFMT.replace(" ", "\xa0").encode(),
}


@pytest.mark.parametrize("kind", SAVED)
def test_a_saved_log_reads_and_cites_the_same(locktrace, kind):
    assert read(locktrace, BASIC, locktrace.write("log", SAVED[kind])) == ROWS
    line, text = read(locktrace, "line, text", "log")[3]
    assert line == 4 and text.startswith("time=2027-01-01T10:00:03.400Z process=B") and text.endswith("event=exit")


def test_an_archive_on_standard_input(locktrace):
    done = locktrace("check", "-", "--output", "json", input=SAVED["tar.gz"], status=0)
    assert json.loads(done.stdout)["trace"]["events"] == 4


@pytest.mark.parametrize("pack", [tar, zipped])
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_members_keep_names_in_any_script(locktrace, pack, locale):
    locktrace.write("logs", pack({"节点.log": b"event=enter\n", "узел.log": b"event=enter\n"}))
    assert read(locktrace, "process", "logs", env={"LC_ALL": locale}) == ["узел", "节点"]


def test_encoding(locktrace):
    locktrace.write("a", "process=Zoë event=enter\n".encode("cp1252") + b"x=\x81 process=B event=enter\n")
    assert read(locktrace, "process", "--encoding", "cp1252", "a") == ["Zoë", "B"]
    assert "unknown encoding 'klingon'" in refusal(locktrace, "--encoding", "klingon", "a")


DAMAGED = {
    "gzip, cut": gzip.compress(LOG)[:-4], "gzip, flipped": flipped(gzip.compress(LOG, 0)),
    "xz, cut": lzma.compress(LOG)[:-20], "zstd, cut": zstd(LOG)[:-9], "zip, cut": zipped({"a": LOG, "b": LOG})[:-30],
    "zip, flipped": flipped(zipped({"a": LOG})), "tar, cut in a member": tar({"a": LOG})[:600],
    "tar, cut between members": tar({"a": LOG, "b": LOG})[:1024],
}


@pytest.mark.parametrize("kind", DAMAGED)
def test_a_damaged_archive_is_an_error(locktrace, kind):
    assert "log: the archive is damaged" in refusal(locktrace, locktrace.write("log", DAMAGED[kind]))


def test_an_archive_is_never_unpacked_to_its_paths(locktrace):
    locktrace.write("in/logs.tar", tar({"../escaped.log": LOG}))
    assert read(locktrace, "file", "in")[0] == "in/logs.tar/../escaped.log"
    assert sorted(path.name for path in locktrace.folder.rglob("*")) == ["in", "logs.tar"]


@pytest.mark.parametrize("names", [
    ["app.log.10.gz", "app.log.2", "app.log.1", "app.log"],
    ["app.log-20261231", "app.log-20270101.gz", "app.log-20270102", "app.log"],
    ["app-2026-12-31.log", "app-2027-01-01.1.log", "app-2027-01-01.2.log.gz", "app.log"],
    ["app.log.2026-12-31", "app.log.2027-01-01", "app.previous.log", "app.log"],
])
def test_rotated_files_are_one_log_oldest_first(locktrace, names):
    for clock, name in enumerate(names):
        line = f"event=use clock={clock}\n".encode()
        locktrace.write("logs/" + name, gzip.compress(line) if name.endswith("gz") else line)
    assert read(locktrace, "process, clock", "logs") == [["app", clock] for clock in range(4)]


def test_numbered_files_with_no_current_one_are_processes(locktrace):
    for name in ("out.1", "out.2"):
        locktrace.write("logs/" + name, "event=enter\n")
    assert read(locktrace, "process", "logs") == ["out.1", "out.2"]


def test_what_is_no_log_is_passed_over_and_listed(locktrace):
    files = {"a.log": LOG, "main.go": LOG, "report.pdf": b"%PDF-1.4", "node": b"\x7fELF" + b"\0\1\2x" * 50,
             ".git/log": LOG, "old/b.log": LOG}
    for name, content in files.items():
        locktrace.write("work/" + name, content)
    os.mkfifo(locktrace.folder / "work/pipe")
    os.symlink(".", locktrace.folder / "work/loop")
    os.symlink("gone", locktrace.folder / "work/broken")
    assert read(locktrace, BASIC, "work", "work/a.log", "--exclude", "old") == ROWS
    assert {file: text for file, _, text in remarks(locktrace, "work", "--exclude", "b.*")} == {
        "work/main.go": "source code", "work/report.pdf": "a document", "work/node": "not text",
        "work/pipe": "not a regular file", "work/broken": "a broken link"}
    assert "work/node: this is not text" in refusal(locktrace, "work/node")
    assert "missing.log: No such file" in refusal(locktrace, "missing.log")


NANO = "2027-01-01T10:00:0{second}.000000000Z"
WRAPPERS = {
    "Docker": ('{{"log":"\\u001b[1m{text}\\r\\n","stream":"stderr","time":"' + NANO + '"}}', ["a", "a"]),
    "journalctl": ('{{"__REALTIME_TIMESTAMP":"179879760{second}000000","_HOSTNAME":"{host}","MESSAGE":"{text}"}}',
                   ["n1", "n2"]),
    "kubectl": ("[pod/{host}/app] " + NANO + " {text}", ["n1", "n2"]),
    "kubectl --timestamps": (NANO + " {text}", ["a", "a"]),
    "containerd": (NANO + " stdout F {text}", ["a", "a"]),
    "Compose": ("\x1b[36m{host}-1  | \x1b[0m" + NANO + " {text}", ["n1-1", "n2-1"]),
    "mpirun": ("Fri Jan  1 10:00:0{second} 2027[1,{second}]<stdout>:{text}", ["1", "2"]),
    "syslog": ("Jan  1 10:00:0{second} {host} app[7]: {text}", ["n1", "n2"]),
    "syslog of one host": ("2027-01-01T10:00:0{second}+0000 box app[{second}]: {text}", ["app[1]", "app[2]"]),
    "RFC 5424": ('<14>1 2027-01-01T10:00:0{second}Z {host} app 7 - [x a="\\]"] {text}', ["n1", "n2"]),
}


@pytest.mark.parametrize("kind", WRAPPERS)
def test_a_wrapper_gives_its_host_and_time_to_lines_that_lack_them(locktrace, kind):
    def wrapped(text):
        return "".join(pattern.format(second=n, host=f"n{n}", text=text) + "\n" for n in (1, 2))

    pattern, processes = WRAPPERS[kind]
    columns = "process, substr(utc, 6, 14)"
    expected = [[process, f"01-01T10:00:0{n}"] for n, process in enumerate(processes, 1)]
    assert read_with(locktrace, columns, "rules: [{match: '^takes$', event: enter}]", wrapped("takes")) == expected
    locktrace.write("b.log", wrapped("time=10:00:09 process=P event=enter"))
    assert [[process.split("/")[0], time] for process, time in read(locktrace, columns, "b.log")] == [
        ["P", "01-01T10:00:09"]] * 2


@pytest.mark.parametrize("senders, processes", [
    ("a:1 b:1 a:2 b:1", ["a/1", "b", "a/2", "b"]),
    ("a:1 b:1 a:2 a:1", ["a/app[1]", "b/app[1]", "a/app[2]", "a/app[1]"]),
])
def test_a_host_is_one_process_across_restarts_but_not_if_it_runs_two(locktrace, senders, processes):
    log = "".join("Jan  1 10:00:00 {} app[{}]: takes\n".format(*sender.split(":")) for sender in senders.split())
    assert read_with(locktrace, "process", WORDS, log) == processes


def test_a_format_that_reads_the_wrapper_itself_still_sees_it(locktrace):
    text = "prefix: '^(?<time>.{15}) \\S+ (?<process>\\w+)\\[\\d+\\]: '\n" + WORDS
    assert read_with(locktrace, "process", text, "Jan  1 10:00:01 box worker[7]: takes\n") == ["worker"]


@pytest.mark.parametrize("line", ["INFO  | takes", "2027-01-01T10:00:01Z P1 elector: takes", "state | takes"])
def test_lines_that_only_resemble_a_wrapper_are_left_alone(locktrace, line):
    assert read_with(locktrace, "process", WORDS, line + "\n") == ["a"]


def nested(content, depth):
    return nested(zipped({"inner": content}), depth - 1) if depth else content


PAST_A_LIMIT = {
    ":5: the line is longer than the limit of 16 MiB": lambda: LOG + b"x" * (17 << 20),
    "nested deeper than the limit of 6": lambda: nested(LOG, 7),
    "more than the limit of 200 times its size": lambda: gzip.compress(b"\n" * (1 << 20)) * 300,
    "more runs than the limit of 10000": lambda: "".join(f"run={n} process=A event=use\n" for n in range(10001)),
    "limit of 1000000 processes": lambda: "process,event\n" + "".join(f"{n},send\n" for n in range(1000001)),
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_by_name(locktrace, limit):
    locktrace.write("log", PAST_A_LIMIT[limit]())
    assert limit in refusal(locktrace, "log", "--jobs", 2, preexec_fn=capped())


def test_input_within_the_limits_is_read(locktrace):
    long_line = b"note=" + b"x" * (2 << 20) + b" "
    assert read(locktrace, BASIC, locktrace.write("log", nested(LINES[0] + long_line + b"".join(LINES[1:]), 6))) == ROWS


def test_a_record_of_too_many_values_is_a_bad_line(locktrace):
    locktrace.write("log", "process,event\nA,enter\nA,exit" + "," * 15000000 + "\n")
    report = locktrace.json("check", "log", preexec_fn=capped())
    assert [remark["text"] for remark in report["remarks"]] == ["it has more values than the limit of 65536"]


def test_rules_cannot_blow_a_log_up(locktrace):
    locktrace.write("f.yaml", "rules: [{match: '(?<n>.+)', event: use, lock: '{n}" + "x" * 1000 + "'}]")
    locktrace.write("log", "".join(f"{n}\n" for n in range(1000000)))
    assert "limit of 32 times the log's size" in refusal(locktrace, "--format", "f.yaml", "log", preexec_fn=capped())


def test_a_hole_of_any_size_is_skipped(locktrace):
    with open(locktrace.folder / "log", "wb") as log:
        log.seek((5 << 30) + 100)
        log.write(LOG)
    assert read(locktrace, BASIC, "log") == ROWS


def test_a_pattern_cannot_spread_its_work_over_a_long_line(locktrace):
    locktrace.write("f.yaml", "rules: [{match: 'a{0,30}?a{0,30}?a{0,30}?[bc]', event: use}]")
    locktrace.write("log", "a" * 60000 + "\n")
    assert "backtracks past the limit" in refusal(locktrace, "--format", "f.yaml", "log", preexec_fn=capped())


def test_ordinary_patterns_read_a_long_line(locktrace):
    text = r"rules: [{match: '(?<process>.*) takes (.*) never'}, {match: '(?<process>\w+) takes', event: enter}]"
    assert read_with(locktrace, "process", text, "some words " * 5000 + "x A takes it\n") == ["A"]


def test_a_built_in_format_is_found_late_in_a_log(locktrace):
    locks = "".join(f"Lock 140211893472656 {verb} on /tmp/a.lock\n" for verb in ("acquired", "released"))
    report = locktrace.json("check", locktrace.write("log", "nothing to report\n" * 600000 + locks))
    assert (report["format"], report["trace"]["sections"]) == ("filelock", 1)


def test_a_server_s_log_is_recognised_among_very_many_files(locktrace):
    """Its first lines repeat, and only a later one shows what it is."""
    for number in range(600):
        locktrace.write(f"logs/idle-{number}.log", f"worker {number} has nothing to do today\n" * 200)
    locktrace.write("logs/redis.log", "waiting for the server to answer\n" * 200 +
                    '1798797601.000000 [0 10.0.0.1:5001] "SET" "job" "aaaaaaaaaaaaaaaa" "NX" "PX" "2000"\n'
                    '1798797602.000000 [0 10.0.0.1:5001] "DEL" "job"\n')
    assert "as redis-monitor" in locktrace("check", "logs").stdout


def test_a_lock_log_may_name_a_new_holder_for_each_request(locktrace):
    holds = "".join(f"r{n},enter,\nr{n},exit,\n" for n in range(1000001))
    log = locktrace.write("a.csv", f"process,event,peer\nr0,blocked,r1\n{holds}")
    assert locktrace.json("check", log)["trace"]["sections"] == 1000001
