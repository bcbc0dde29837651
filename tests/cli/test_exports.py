"""Logs as they come out of a log store or a container runtime: wrapped, in pieces, twice over, or newest first."""
import csv
import gzip
import io
import json
import random

import pytest

from reading import BASIC, COLUMNS, EVENTS, LOGFMT, ROWS, WORDS, read, read_with

START = 1798797600  # 2027-01-01T10:00:00Z
# The last two are in the same millisecond, so only their order tells which came first.
RECORDS = [(1, "web-a", "enter"), (2, "web-a", "exit"), (3, "web-b", "enter"), (4, "web-b", "exit"),
           (5, "web-a", "enter"), (5, "web-a", "exit")]
EXPECTED = [[f"2027-01-01T10:00:0{second}.000Z", host, event] for second, host, event in RECORDS]


def iso(second):
    return f"2027-01-01T10:00:0{second}.000Z"


def lines(items):
    return "".join((item if isinstance(item, str) else json.dumps(item)) + "\n" for item in items)


def inside(*keys):
    def write(items):
        for key in reversed(keys):
            items = {"took": 1, key: items}
        return json.dumps(items, indent=2)
    return write


def table(*header):
    def write(rows):
        csv.writer(out := io.StringIO()).writerows([header, *rows])
        return out.getvalue()
    return write


def attributes(values):
    return [{"key": key, "value": {"stringValue": value}} for key, value in values.items()]


def otlp(kind, key, host, record):
    return {f"resource{kind}": [{"resource": {"attributes": attributes({"host.name": host})},
                                 f"scope{kind}": [{key: [record]}]}]}


# How to write one record from its id, second, host and text, and how to write them all.
STORES = {
    "filter-log-events": (lambda i, s, h, t: {"logStreamName": h, "timestamp": (START + s) * 1000, "message": t,
                                              "ingestionTime": 1, "eventId": f"e{i}"}, inside("events")),
    "Insights": (lambda i, s, h, t: [{"field": key, "value": value} for key, value in {
        "@timestamp": f"2027-01-01 10:00:0{s}.000", "@message": t, "@logStream": h, "@ptr": f"p{i}"}.items()],
        inside("results")),
    "Insights CSV": (lambda i, s, h, t: [f"2027-01-01 10:00:0{s}.000", t + "\n  at main", h],
                     table("@timestamp", "@message", "@logStream")),
    "logs tail": (lambda i, s, h, t: f"2027-01-01T10:00:0{s}.000000+00:00 {h} {t}", lines),
    "Google": (lambda i, s, h, t: {"insertId": f"i{i}", "jsonPayload": {"event": t[6:]}, "timestamp": iso(s),
                                   "receiveTimestamp": iso(9), "resource": {"labels": {"pod_name": h}}}, inside()),
    "logcli": (lambda i, s, h, t: f'2027-01-01T10:00:0{s}Z {{host="n", pod="{h}"}}   {t}', lines),
    "logcli jsonl": (lambda i, s, h, t: {"labels": {"pod": h}, "line": t, "timestamp": iso(s)}, lines),
    "hits": (lambda i, s, h, t: {"_id": f"i{i}", "_source": {"@timestamp": iso(s), "message": t, "host": {"name": h}}},
             inside("hits", "hits")),
    "Filebeat": (lambda i, s, h, t: {"@timestamp": iso(s), "message": t, "agent": {"type": "filebeat"},
                                     "host": {"name": "n"}, "kubernetes": {"pod": {"name": h}}}, lines),
    "Discover": (lambda i, s, h, t: [f"Jan 1, 2027 @ 10:00:0{s}.000", h, t],
                 table("@timestamp", "host.name", "message")),
    "Datadog CSV": (lambda i, s, h, t: [iso(s), h, "billing", t], table("Date", "Host", "Service", "Content")),
    "Datadog": (lambda i, s, h, t: {"id": f"i{i}", "attributes": {
        "timestamp": iso(s), "host": "n", "tags": ["env:prod", f"pod_name:{h}"], "message": "lock",
        "attributes": {"event": t[6:]}}}, inside("data")),
    "Datadog CSV with a title": (lambda i, s, h, t: [iso(s), h, "billing", t],
                                 lambda rows: "Outage\n\n" + table("Date", "Host", "Service", "Content")(rows)),
    "Splunk": (lambda i, s, h, t: {"preview": False, "result": {"_time": iso(s), "_raw": t, "host": h}}, lines),
    "Splunk CSV": (lambda i, s, h, t: [t, iso(s), h], table("_raw", "_time", "host")),
    "OpenTelemetry": (lambda i, s, h, t: otlp("Logs", "logRecords", h, {
        "timeUnixNano": f"{START + s}000000000", "observedTimeUnixNano": f"{START + 9}000000000",
        "body": {"stringValue": "lock"}, "attributes": attributes({"event": t[6:]})}), lines),
    "journalctl -o export": (lambda i, s, h, t: f"__CURSOR=s={i}\n__REALTIME_TIMESTAMP={START + s}000000\n"
                                                f"_BOOT_ID=b\n_HOSTNAME={h}\nMESSAGE={t}\n", lines),
    "journalctl -o verbose": (lambda i, s, h, t: f"Fri 2027-01-01 10:00:0{s}.000000 UTC [s=1;i={i}]\n"
                                                 f"    _BOOT_ID=b\n    _HOSTNAME={h}\n    MESSAGE={t}", lines),
    "journalctl -o short-full": (lambda i, s, h, t: f"Fri 2027-01-01 11:00:0{s} CET {h} app[1]: {t}", lines),
    "journalctl -o json-sse": (lambda i, s, h, t: "data: " + json.dumps({
        "__REALTIME_TIMESTAMP": f"{START + s}000000", "_HOSTNAME": h, "MESSAGE": list(f"\x1b[1m{t}".encode())}) + "\n",
        lines),
}


def export(store, numbers, records=RECORDS):
    record, write = STORES[store]
    return write([record(i, *records[i][:2], f"event={records[i][2]}") for i in numbers])


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("store", STORES)
def test_an_export_gives_its_lines_oldest_first_with_their_time_and_host(locktrace, store, step):
    assert read(locktrace, BASIC, locktrace.write("a.log", export(store, range(6)[::step]))) == EXPECTED


@pytest.mark.parametrize("store", ["filter-log-events", "Datadog CSV"])
def test_exports_that_overlap_are_read_once_but_real_repeats_stay(locktrace, store):
    locktrace.write("logs/a.log", export(store, range(4)))
    locktrace.write("logs/b.log", export(store, range(2, 6)))
    assert read(locktrace, BASIC, "logs") == EXPECTED
    assert read(locktrace, BASIC, locktrace.write("a.log", export(store, [0, 1, 2, 3, 0, 1, 2, 3, 4, 5]))) == EXPECTED
    locktrace.write("a.log", export(store, range(4), RECORDS[4:] * 2))
    assert read(locktrace, "event", "a.log") == ["enter", "exit"] * 2


@pytest.mark.parametrize("store", ["hits", "Datadog CSV"])
def test_a_batch_that_was_shipped_again_is_read_once_though_its_ids_differ(locktrace, store):
    once = [(second, "web-a", ["enter", "exit"][second % 2]) for second in range(6)]
    locktrace.write("a.log", export(store, range(10), sorted(once + once[1:5])))
    assert read(locktrace, "event", "a.log") == ["enter", "exit"] * 3
    fast = [(second, "web-a", event) for second in range(5) for event in ["enter", "exit"] * 2]
    assert read(locktrace, "event", locktrace.write("a.log", export(store, range(20), fast))) == ["enter", "exit"] * 10


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize("save", [lambda text: text.replace("\n", "\r"), "```\n{}\n```\n".format,
                                  "// saved on Friday\n\n# by hand\n{}".format], ids=["cr", "fence", "comments"])
def test_an_export_reads_the_same_however_it_was_saved(locktrace, store, save):
    assert read(locktrace, BASIC, locktrace.write("a.txt", save(export(store, range(6))))) == EXPECTED


def test_indented_json_may_stand_in_a_fence(locktrace):
    assert read(locktrace, BASIC, locktrace.write("a.txt", f"```json\n{json.dumps(EVENTS, indent=2)}\n```\n")) == ROWS


def test_pages_that_overlap_in_a_plain_log_are_read_once(locktrace):
    log = [f"time={iso(n)} process=P event=use" for n in range(9, -1, -1)]
    assert len(read(locktrace, "line", locktrace.write("a.log", lines(log[:6] + log[4:])))) == 10


def test_an_export_on_one_line_may_be_longer_than_a_line(locktrace):
    record = STORES["filter-log-events"][0]
    noise = [record(n, 0, "web-a", "x" * 20000) for n in range(6, 900)]
    events = [record(n, second, host, f"event={event}") for n, (second, host, event) in enumerate(RECORDS)]
    locktrace.write("a.json", json.dumps({"events": events[:3] + noise + events[3:]}))
    assert read(locktrace, BASIC, "--format", "logfmt", "a.json") == EXPECTED


def test_a_record_is_cited_where_it_starts_and_a_cut_one_is_unread(locktrace):
    whole = export("filter-log-events", range(6)[::-1])
    assert read(locktrace, "line, text", locktrace.write("a.json", whole))[0] == [39, "web-a | event=enter"]
    assert locktrace.json("check", "a.json")["verdict"] == "pass"
    whole = export("filter-log-events", range(6))
    locktrace.write("a.json", whole[:whole.rindex("event=enter")])
    assert locktrace.json("check", "a.json")["verdict"] == "inconclusive"


def test_a_format_that_was_written_for_the_export_still_sees_it(locktrace):
    text = "prefix: '^(?<time>[^,]+),(?<process>[^,]+),billing,'\nrules: [{match: '^event=enter', event: enter}]"
    assert read_with(locktrace, "line", text, export("Datadog CSV", range(6)[::-1])) == [7, 5, 3]


@pytest.mark.parametrize("log", [
    lines([{"timestamp": iso(1), "line": "main.go:12", "msg": "takes"}]),
    "Date,Time,Service,Message\n2027-01-01,10:00:01,billing,takes\n",
])
def test_a_program_s_own_log_with_a_store_s_keys_is_left_alone(locktrace, log):
    assert read_with(locktrace, "text", WORDS, log) == log.splitlines()[-1:]


def test_only_a_span_that_times_a_hold_is_a_section(locktrace):
    def verdict(name, second_start):
        return locktrace.json("check", locktrace.write("a.json", lines(otlp("Spans", "spans", "web", {
            "traceId": f"t{start}", "spanId": f"s{start}", "name": span, "attributes": attributes({"lock.name": "x"}),
            "startTimeUnixNano": f"{START + start}000000000", "endTimeUnixNano": f"{START + start + 20}000000000"})
            for span, start in [("lock.hold", 0), (name, second_start), ("lock.hold", 90)])))["verdict"]

    assert [verdict("lock.hold", 5), verdict("lock.hold", 30), verdict("lock.acquire", 5)] == ["fail", "pass", "pass"]


@pytest.mark.parametrize("content, numbers", [
    (lines(LOGFMT.splitlines()[::-1]), [4, 3, 2, 1]),
    (gzip.compress(lines(EVENTS[::-1]).encode()), [4, 3, 2, 1]),
    (table(*COLUMNS)(ROWS[::-1]), [5, 4, 3, 2]),
    (json.dumps(EVENTS[::-1], indent=1), [17, 12, 7, 2]),
])
def test_a_log_that_is_newest_first_is_turned_and_keeps_its_line_numbers(locktrace, content, numbers):
    locktrace.write("a.log", content)
    assert read(locktrace, BASIC + ", line", "a.log") == [[*row, number] for row, number in zip(ROWS, numbers)]


@pytest.mark.parametrize("times", [["10:00:06.123456789 -0500", "10:00:05.123 -0500", "10:00:04.123456789 -0500",
                                    "10:00:03.12345678 -0500"],
                                   ["01:00:06.25 PM", "01:00:05 PM", "01:00:04.25 PM", "01:00:03 PM"]])
def test_times_of_changing_length_are_read_to_their_ends(locktrace, times):
    log = lines(f"2027-01-01 {time} P takes" for time in times)
    assert read_with(locktrace, "line", WORDS, log) == [4, 3, 2, 1]


def test_a_record_of_several_lines_is_turned_as_one(locktrace):
    log = "".join(f"10:00:0{n} P\n  {word}\n" for n, word in [(4, "drops"), (3, "takes"), (2, "drops"), (1, "takes")])
    assert read_with(locktrace, "line, event", "record: '^(?<time>\\d\\S+) '\n" + WORDS, log) == [
        [7, "enter"], [5, "exit"], [3, "enter"], [1, "exit"]]


def test_a_clock_that_steps_back_does_not_turn_the_log(locktrace):
    log = lines(f"time=10:00:0{n} process=P event=use" for n in [7, 8, 5, 6, 3, 4, 1, 2])
    assert read(locktrace, "line", locktrace.write("a.log", log)) == list(range(1, 9))


def cri(stream, text, last):
    return f"2027-01-01T10:00:00.123456789Z {stream} {'F' if last else 'P'} {text}"


def docker(stream, text, last):
    return json.dumps({"log": text + "\n" * last, "stream": stream, "time": iso(0)}, separators=(",", ":"))


@pytest.mark.parametrize("runtime", [cri, docker])
@pytest.mark.parametrize("seed", range(3))
def test_pieces_are_joined_across_streams_and_rotations(locktrace, runtime, seed):
    rng, size, written = random.Random(seed), 16384, []
    rows = [[time.replace("10:00", f"10:0{minute}"), *rest] for minute in range(10) for time, *rest in ROWS]
    for row in rows:
        text = json.dumps({"pad": "x" * rng.randrange(4 * size), **dict(zip(COLUMNS, row))})
        for at in range(0, len(text), size):
            written.append(runtime("stdout", text[at:at + size], at + size >= len(text)))
            written += [runtime("stderr", "noise", True)] * rng.randrange(2)
    cut = rng.choice([i for i, line in enumerate(written) if len(line) > size]) + 1
    locktrace.write("logs/0.log.1", lines(written[:cut]))
    locktrace.write("logs/0.log", lines(written[cut:]))
    assert read(locktrace, BASIC, "logs") == rows


@pytest.mark.parametrize("runtime", [cri, docker])
@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_the_only_split_line_of_a_large_log_is_joined(locktrace, runtime, stream):
    other = [runtime("stdout", "process=A event=use", True)] * 20000
    text = f"process=B pad={'x' * 16384} event=enter"
    split = [runtime(stream, text[:16384], False), runtime(stream, text[16384:], True)]
    log = locktrace.write("0.log", lines(other * 2 + split + other))
    assert locktrace.json("query", "SELECT process FROM events WHERE event = 'enter'", log) == [{"process": "B"}]


def test_a_message_that_journalctl_left_out_could_be_an_entry(locktrace):
    def verdict(message):
        return locktrace.json("check", locktrace.write("a.log", lines(
            {"__REALTIME_TIMESTAMP": f"{START}000000", "MESSAGE": text}
            for text in [*LOGFMT.splitlines(), message])))["verdict"]

    assert [verdict(""), verdict("[1, 2]"), verdict(None)] == ["pass", "pass", "inconclusive"]


@pytest.mark.parametrize("prefix, process", [
    ("[Fri Jan  1 10:00:00 2027][1,{}]<stdout>: ", "{}"), ("[1,{}][node:77]<stdout>: ", "{}"), ("[{}]<stdout>: ", "{}"),
    ("[{}] ", "{}"), (" {}: ", "{}"), ("web.{}.k3j2h1@node-1    | ", "web.{}.k3j2h1"), ("2pc-{}  | ", "2pc-{}"),
    ("[   12.000001] n{} app[7]: ", "n{}"), ("[   12.000001 <    0.000001 >] n{} app[7]: ", "n{}"),
    ("Fri 2027-01-01 10:00:00 UTC n{} app.service[7]: ", "n{}"),
])
def test_a_prefix_names_the_process(locktrace, prefix, process):
    log = lines(f"{prefix.format(n)}event={event}" for n in (1, 2) for event in ("enter", "exit"))
    assert read(locktrace, "process", locktrace.write("a.log", log)) == [process.format(n) for n in (1, 1, 2, 2)]


def test_numbered_lines_are_not_ranks(locktrace):
    log = lines(f"{n}: event={event}" for n, event in enumerate(["enter", "exit"] * 2))
    assert len(set(read(locktrace, "process", locktrace.write("a.log", log)))) == 1
