"""Exports, held to the rules of the programs that read them."""
import json
import re
from collections import Counter, defaultdict

import pytest

EVERY_FIELD = [
    {"process": "a \"b\"", "event": "request", "time": "2027-01-01T10:00:00.100Z", "lock": "x\ty", "stamp": 4,
     "mode": "shared"},
    {"process": "a \"b\"", "event": "enter", "time": "2027-01-01T10:00:00.123456789Z", "lock": "x\ty",
     "lease": 1.234567, "earliest": "2027-01-01T10:00:00.11Z", "maybe": True, "fence": -2 ** 63, "clock": 7},
    {"process": "a \"b\"", "event": "renew", "time": "2027-01-01T10:00:01Z", "lock": "z",
     "until": "2027-01-01T10:00:09Z"},
    {"process": "c", "event": "send", "message": "héllo", "peer": "*", "id": "m007", "origin": "d", "lock": "z",
     "vector": {"c": 1, "d": 0}},
    {"process": "c", "event": "queue", "queue": ["d", "a \"b\""], "lock": "z"},
]


def verdicts(report):
    return report["verdict"], report["trace"], [(check["name"], check["verdict"], check["count"])
                                                for check in report["checks"]]


def simulated(locktrace, algorithm, *options):
    return locktrace.write("run.jsonl", locktrace("simulate", "--algorithm", algorithm, *options, status=0).stdout)


def test_json_lines_keep_every_field(locktrace):
    lines = locktrace("export", locktrace.write("in.jsonl", EVERY_FIELD), "--to", "jsonl", status=0).stdout
    events = [json.loads(line) for line in lines.splitlines()]
    assert (events[0].pop("exported_by"), events[0].pop("assume")) == ("locktrace", {})
    assert events == EVERY_FIELD
    assert locktrace("export", "-", "--to", "jsonl", input=lines, status=0).stdout == lines


@pytest.mark.parametrize("arguments", [
    ["samples/race", "--algorithm", "ricart-agrawala"],
    ["samples/starved.csv", "--ending", "complete", "--fair", "--require", "clocks", "--require", "leases"],
    ["samples/free-text"],
    ["samples/correct.jsonl", "--max-hold", "1us"],
])
def test_json_lines_read_back_to_the_same_verdicts_with_no_options(locktrace, arguments):
    original = locktrace.json("check", *arguments, cwd=locktrace.root)
    original["trace"]["unmatched_lines"] = 0
    lines = locktrace("export", *arguments, "--to", "jsonl", cwd=locktrace.root, status=0).stdout
    assert verdicts(locktrace.json("check", "-", input=lines)) == verdicts(original)


def test_joining_files_does_not_put_their_lines_in_order(locktrace):
    files = [locktrace.write(f"{name}.jsonl", [{"process": name, "event": event} for event in ("enter", "exit")])
             for name in "ab"]
    lines = locktrace("export", *files, "--order", "line", "--to", "jsonl", status=0).stdout
    assert locktrace.json("check", "-", input=lines)["verdict"] == "inconclusive"


def test_an_export_says_that_its_format_was_a_guess(locktrace):
    log = locktrace.write("printers.log", (locktrace.root / "samples/free-text/printers.log").read_text())
    assert locktrace.json("check", log)["drafted"]
    lines = locktrace("export", log, "--to", "jsonl", status=0).stdout
    assert locktrace.json("check", "-", input=lines)["drafted"]


def test_runs_stay_apart(locktrace):
    log = locktrace.write("runs.jsonl", [{"run": run, "process": run, "event": "enter"} for run in "ab"])
    lines = locktrace("export", log, "--to", "jsonl", status=0).stdout
    assert len(locktrace.json("check", "-", input=lines)["runs"]) == 2
    assert [len(run) for run in read_as_shiviz(locktrace("export", log, "--to", "shiviz", status=0).stdout)] == [1, 1]


def read_as_shiviz(text):
    """Each execution's events, as (host, clock, text)."""
    pattern, delimiter, log = text.split("\n", 2)
    executions = re.split("^" + delimiter.replace("(?<trace>", "(?:") + "$", log, flags=re.M) if delimiter else [log]
    event = re.compile("^" + pattern.replace("(?<", "(?P<") + "$", re.M)
    return [[(match["host"], json.loads(match["clock"]), match["event"]) for match in event.finditer(execution)]
            for execution in executions if execution.strip()]


@pytest.mark.parametrize("algorithm", ["lamport", "suzuki-kasami", "maekawa"])
def test_shiviz_clocks_count_from_one_and_follow_messages(locktrace, algorithm):
    log = simulated(locktrace, algorithm, "--processes", "4")
    [events] = read_as_shiviz(locktrace("export", log, "--to", "shiviz", status=0).stdout)
    assert len(events) == locktrace.json("check", log)["trace"]["events"]
    clocks = defaultdict(lambda: [{}])
    for host, clock, text in events:
        expected = Counter(clocks[host][-1]) + Counter([host])
        if (sender := re.match(r"receive \w+ from (\w+)", text)) and sender[1] != host:
            expected |= Counter(clocks[sender[1]][clock[sender[1]]])
        assert clock == dict(expected)
        clocks[host].append(clock)


def test_shiviz_hosts_are_distinct_words(locktrace):
    names = ["a b", "a_b", "constructor", "__proto__", "q\"} {", "line\nbreak", "x\u2028y"]
    log = locktrace.write("odd.jsonl", [{"process": name, "event": "enter"} for name in names])
    [events] = read_as_shiviz(locktrace("export", log, "--to", "shiviz", status=0).stdout)
    hosts = {host for host, _, _ in events}
    assert len(hosts) == len(names) and not hosts & {"constructor", "__proto__"}
    assert all(clock == {host: 1} for host, clock, _ in events)


@pytest.mark.parametrize("processes, status", [(1024, 0), (1025, 2)])
def test_shiviz_refuses_too_many_processes(locktrace, processes, status):
    log = locktrace.write("wide.jsonl", [{"process": f"p{i}", "event": "start"} for i in range(processes)])
    assert ("limit of 1024" in locktrace("export", log, "--to", "shiviz", status=status).stderr) == bool(status)


def perfetto(locktrace, *arguments):
    records = defaultdict(list)
    for record in json.loads(locktrace("export", *arguments, "--to", "perfetto", status=0).stdout)["traceEvents"]:
        records[record["ph"]].append(record)
    return records


@pytest.mark.parametrize("retime", [
    lambda event: event["time"],
    lambda event: None,
    lambda event: event["time"][:19] + "Z",
    lambda event: event["time"].replace("T00", "T01") if event["process"] == "P1" else event["time"],
], ids=["as logged", "no times", "whole seconds", "an hour ahead"])
def test_perfetto_flows_run_forwards_between_slices_that_never_overlap(locktrace, retime):
    lines = locktrace("simulate", "--algorithm", "lamport", "--broadcasts", status=0).stdout.splitlines()
    events = [{**event, "time": retime(event)} for event in map(json.loads, lines)]
    records = perfetto(locktrace, locktrace.write("run.jsonl", events))
    slices = sorted((record["tid"], record["ts"], record["ts"] + record["dur"], record["name"])
                    for record in records["X"])
    assert len(slices) == len(events)
    assert all(one[0] != other[0] or one[2] < other[1] for one, other in zip(slices, slices[1:]))

    def enclosing(flow):
        [name] = [name for tid, start, end, name in slices if tid == flow["tid"] and start < flow["ts"] < end]
        return name

    assert len({flow["id"] for flow in records["s"]}) == sum(event["event"] == "receive" for event in events)
    for start, finish in zip(records["s"], records["f"], strict=True):
        assert (start["id"], finish["bp"]) == (finish["id"], "e") and start["ts"] < finish["ts"]
        assert enclosing(start).startswith("send") and enclosing(finish).startswith("receive")


def test_perfetto_has_waits_holds_leases_and_findings(locktrace):
    steps = [(0, "request"), (1, "enter"), (5, "exit")]
    log = locktrace.write("late.jsonl", [{"time": 1798797600 + second, "process": "w", "event": event, "lock": "l\"k"}
                                         for second, event in steps])
    records = perfetto(locktrace, log, "--lease", "2s")
    assert {begin["name"]: (begin["ts"], end["ts"]) for begin, end in zip(records["b"], records["e"])} == {
        "wait l\"k": (0, 1e6), "hold l\"k": (1e6, 5e6), "lease l\"k": (1e6, 3e6)}
    assert [record["ts"] for record in records["i"] if record["name"].startswith("LE001: ")] == [5e6]


@pytest.mark.parametrize("kind", ["jsonl", "shiviz", "perfetto"])
def test_only_an_earlier_export_is_replaced(locktrace, kind):
    log = simulated(locktrace, "coordinator")
    for _ in range(2):
        locktrace("export", log, "--to", kind, "-o", "out", status=0)
    assert (locktrace.folder / "out").read_text() == locktrace("export", log, "--to", kind, status=0).stdout
    other = locktrace.write("other.jsonl", EVERY_FIELD)
    assert "is not an earlier export" in locktrace("export", log, "--to", kind, "-o", other, status=2).stderr
    assert "is also an input" in locktrace("export", "out", "--to", kind, "-o", "out", status=2).stderr


def test_no_events_is_an_error(locktrace):
    assert "no events" in locktrace("export", locktrace.write("empty.log", ""), "--to", "jsonl", status=2).stderr
