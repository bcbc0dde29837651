"""The parse cache reads a line that differs from an earlier one only in digits or hashes, with the same result."""
import json
import random
import re

import pytest
from reading import WORDS, read, read_with, remarks

SYNTAXES = {
    "jsonl": lambda event: json.dumps(event),
    "csv": lambda event: ",".join(event.values()),
    "quoted.csv": lambda event: ",".join(f'"{value}"' for value in event.values()),
    "logfmt": lambda event: " ".join(f'{key}="{value}"' for key, value in event.items()),
}


def varied_events(count):
    """With more outlines than the parse cache has room for, and many lines of each."""
    draw = random.Random(1)
    return [{"process": f"node-{draw.randrange(200)}", "event": draw.choice(["request", "enter", "exit"]),
             "lock": f"{'k' * draw.randrange(1, 150)}{draw.randrange(30)}"} for _ in range(count)]


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_native_lines_keep_their_own_values(locktrace, syntax):
    events = varied_events(4000)
    header = ["process,event,lock"] if syntax.endswith("csv") else []
    log = locktrace.write(f"a.{syntax}", "\n".join([*header, *map(SYNTAXES[syntax], events)]) + "\n")
    assert read(locktrace, "process, event, lock", log) == [list(event.values()) for event in events]


def test_free_text_keeps_its_own_values(locktrace):
    events = varied_events(4000)
    log = "".join("INFO {process} did {event} on {lock}\n".format(**event) for event in events)
    rules = r"{prefix: '^\w+ (?<process>\S+) ', rules: [{match: 'did (?<event>\w+) on (?<lock>\S+)'}]}"
    assert read_with(locktrace, "process, event, lock", rules, log) == [list(event.values()) for event in events]


@pytest.mark.parametrize("enters", ["state=1", r"state=\x31", "state=[1-4]", r"(\d) state=\g{-1}"])
def test_a_rule_may_single_out_a_digit(locktrace, enters):
    rules = f"rules: [{{match: '{enters}', event: enter}}, {{match: state, event: exit}}]"
    log = "the lock of node 1 state=1\nthe lock of node 1 state=0\n" * 2
    assert read_with(locktrace, "event", rules, log) == ["enter", "exit"] * 2


def hashed_events(count):
    """Some names look like hashes only in part, or only at times."""
    draw = random.Random(4)
    shapes = ["########-####-####-####-############", "job-####", "####", "x####", "web-#", "##.##"]

    def name():
        return re.sub("#", lambda _: draw.choice("019acef"), draw.choice(shapes))

    return [{"process": name(), "event": draw.choice(["request", "enter", "exit"]), "lock": name()}
            for _ in range(count)]


@pytest.mark.parametrize("syntax", [*SYNTAXES, "text"])
def test_lines_with_hashes_keep_their_own_values(locktrace, syntax):
    events = hashed_events(4000)
    layout = SYNTAXES.get(syntax, lambda event: "INFO {process} did {event} on {lock}".format(**event))
    header = ["process,event,lock"] if syntax.endswith("csv") else []
    log = locktrace.write(f"a.{syntax}", "\n".join([*header, *map(layout, events)]) + "\n")
    rules = r"rules: [{match: '^\w+ (?<process>\S+) did (?<event>\w+) on (?<lock>\S+)'}]"
    chosen = ["--format", locktrace.write("f.yaml", rules)] if syntax == "text" else []
    assert read(locktrace, "process, event, lock", *chosen, log) == [list(event.values()) for event in events]


@pytest.mark.parametrize("enters", [r"state \d", "state [a-c]", "state (?i)A", "state .*f$", "e{2}"])
def test_a_rule_may_single_out_some_hashes(locktrace, enters):
    draw = random.Random(5)
    lines = ["the lock is in state " + "".join(draw.choices("019acef", k=8)) for _ in range(300)]
    rules = f"rules: [{{match: '{enters}', event: enter}}, {{match: in st, event: exit}}]"
    expected = ["enter" if re.search(enters.replace("(?i)A", "a"), line) else "exit" for line in lines]
    assert read_with(locktrace, "event", rules, "\n".join(lines) + "\n") == expected


@pytest.mark.parametrize("syntax, layout", [({}, "the worker got token {}"),
                                            ({"syntax": "json"}, '{{"text": "got token {}"}}')])
def test_one_letter_of_a_hash_may_name_the_event(locktrace, syntax, layout):
    draw = random.Random(6)
    codes = [draw.choice("ef") + "".join(draw.choices("019ac", k=7)) for _ in range(300)]
    rules = {**syntax, "rules": [{"match": r"got token (?<event>.)\w+"}],
             "values": {"event": {"e": "enter", "f": "exit"}}}
    events = read_with(locktrace, "event", json.dumps(rules), "".join(layout.format(code) + "\n" for code in codes))
    assert events == ["enter" if code[0] == "e" else "exit" for code in codes]


def test_a_key_may_hold_a_digit(locktrace):
    log = "".join(json.dumps({"event": "use", key: "main"}) + "\n" for key in ["who1", "who1", "who2"])
    assert read_with(locktrace, "process", "{syntax: json, fields: {process: who1}}", log) == ["main", "main", "a"]


def test_the_digits_of_an_escape_matter(locktrace):
    log = '{"process": "A", "event": "enter"}\n{"process": 7, "\\u0066vent": "exit"}\n' \
          '{"process": 7, "\\u0065vent": "exit"}\n'
    assert read(locktrace, "event", locktrace.write("a.jsonl", log)) == ["enter", "exit"]


def test_a_vector_survives_naming_the_process_after_its_wrapper(locktrace):
    log = "".join(f"Jan  1 10:00:0{i} host app[{pid}]: at [{vector}] {word}\n" for i, (pid, vector, word) in
                  enumerate([(11, "1 0", "enter"), (11, "2 0", "exit"), (12, "2 1", "enter"), (12, "2 2", "exit")]))
    vectors = read_with(locktrace, "vector", r"rules: [{match: 'at (?<vector>\[.*\]) (?<event>\w+)'}]", log)
    assert json.loads(vectors[-1]) == {"app[11]": 2, "app[12]": 2}


@pytest.mark.parametrize("syntax", ["text", "json"])
def test_passing_over_a_large_logs_other_lines_changes_nothing(locktrace, syntax):
    draw = random.Random(2)
    others = ["served /index in 3 ms"] * 300 + ["", "  ", "café ☕", "clock tick", "A acquired the lock again"]
    ours = ["A TOOK it", "A gave it", "\x1b[1mB to\x1b[0mok it", "B gave it"]
    texts = [ours[i // 100 % 4] if i % 100 == 99 else draw.choice(others) for i in range(70_000)]
    lines = [f'{{"text": "{text}"}}' if syntax == "json" and text.strip() else text for text in texts]
    lines[5000] = lines[5000][:15]
    log = locktrace.write("a.log", "\r\n".join(lines))
    rules = [{"match": "(?i)(?<process>[AB]) took", "event": "enter"},
             {"match": "(?<process>[AB]) gave", "event": "exit"}]

    def check(rules):
        text = json.dumps({"rules": rules} | ({"syntax": "json"} if syntax == "json" else {}))
        report = locktrace.json("check", "--format", locktrace.write("f.yaml", text), log)
        return report["checks"], report["trace"] | {"format": None}

    passed_over, read_whole = check(rules), check([*rules, {"match": "^~$", "event": "use"}])
    assert passed_over[1]["sections"] == 350
    assert passed_over == read_whole


def messages_log(draw, times):
    """Lines of few shapes, so that most are like an earlier one. Some have a value that needs a closer look."""
    numbers = ["#" * digits for digits in range(1, 11)] + ["", "", "-", "-#", "#.0", "x#"]
    choices = {"process": ["P#", "P##", "P# ", "-"], "lock": ["a#", "a#", "./a#", "b##"], "clock": numbers,
               "event": ["request", "enter", "exit", "send", "send", "receive", "receive", "defer", "queue"],
               "message": ["request", "reply", "hello", "v#"], "peer": ["P#", "P#", "*", "-"], "stamp": numbers}
    shapes = [{key: draw.choice(values) for key, values in choices.items()} for _ in range(100)]
    for i in range(3000):
        shape = draw.choice(shapes) | ({"lock": "semaphore#"} if i > 2900 and i % 2 else {})
        second = 99 if i % 101 == 100 else i // 25 % 60
        yield {"time": times.format(i // 1500, second, i % 997),
               **{key: re.sub("#", lambda _: draw.choice("0119"), value) for key, value in shape.items()}}


@pytest.mark.parametrize("options", [[], ["--lock", "a1"], ["--zone", "+03:00"]])
@pytest.mark.parametrize("times", ["2027-01-01T10:0{}:{:02}.{}Z", "10:0{}:{:02}.{:03}", "1/2/27 10:0{}:{:02}.{:03}"])
@pytest.mark.parametrize("reader", ["native", "groups", "templates", "keys"])
def test_like_lines_give_the_events_that_the_reader_would(locktrace, reader, times, options):
    """A line with a colour code always goes to the reader."""
    events = list(messages_log(random.Random(3), times))
    keys = list(events[0])
    formats = {"groups": {"rules": [{"match": "^" + ",".join(f"(?<{key}>[^,]*)" for key in keys)}]},
               "templates": {"rules": [{"match": "^" + ",".join(f"(?<{key}1>[^,]*)" for key in keys),
                                        **{key: f"{{{key}1}}" for key in keys}}]},
               "keys": {"syntax": "csv"}}
    chosen = "csv" if reader == "native" else locktrace.write("f.yaml", json.dumps(formats[reader]))

    def exported(ending):
        rows = [[*keys, "note"]] * (reader in ("native", "keys")) + [[*event.values(), ending] for event in events]
        log = locktrace.write("a.log", "".join(",".join(row) + "\r\n" for row in rows))
        arguments = ["--format", chosen, *options, log]
        without_text = [row[:-1] for row in read(locktrace, "*", *arguments)]
        return without_text, locktrace.json("check", *arguments)["trace"]["bad_lines"]

    plain = exported("e")
    assert len(plain[0]) > 500 and plain[1] > 10
    assert plain == exported("é") == exported("e\x1b[0m")


@pytest.mark.parametrize("reader", ["csv", "rules"])
def test_a_bad_line_is_no_model_for_lines_like_it(locktrace, reader):
    rows = [f"2027-01-01 10:00:{second:02}.000,P1,{event},file" for second, event in enumerate(["enter", "exit"] * 3)]
    rows += ["0000-00-00 00:00:00.000,P3,enter,db-semaphore"]
    rows += [f"2027-01-01 10:00:2{process}.000,P{process},enter,db-semaphore" for process in (1, 2)]
    log = locktrace.write("a.csv", "\n".join(["time,process,event,lock", *rows, *rows[:2]]) + "\n")
    rules = "rules: [{match: '^(?<time>[\\d :.-]+),(?<process>\\w+),(?<event>\\w+),(?<lock>.+)'}]"
    chosen = "csv" if reader == "csv" else locktrace.write("f.yaml", rules)
    events = map(json.loads, locktrace("export", "--to", "jsonl", "--format", chosen, log).stdout.splitlines())
    assert [event.get("capacity") for event in events if event.get("lock") == "db-semaphore"] == ["unknown"] * 2


WRAPPERS = {
    "none": lambda text, **_: text,
    "syslog": "{time}Z {host} app[{pid}]: {text}".format,
    "one host": "{time}Z box app[{pid}]: {text}".format,
    "rfc5424": "<14>1 {time}Z {host} app {pid} - - {text}".format,
    "compose": "web-{pid}  | {text}".format,
    "docker": lambda text, time, **_: json.dumps({"log": text + "\n", "stream": "stdout", "time": time + "Z"},
                                                 separators=(",", ":"), ensure_ascii=False),
}
SENTENCE = '{day} {hour} "{host}" {thread} é {event} {kind} {name}'
GROUPS = r'^(?<day>\S+) (?<hour>\S+) "(?<box>[^"]*)" (?<task>\S+) é (?<event>\w+) (?<kind>\S+) (?<name>\w+)'
JOINED = {
    "wrapper's": (SENTENCE, {"lock": "{name}"}),
    "templates": (SENTENCE, {"time": "{day} {hour}", "process": "{box}/{task}", "lock": "{kind}:{name}-1"}),
    "time of day": (SENTENCE, {"time": "{hour}", "process": "{box}", "lock": "{name}"}),
    "constants": (SENTENCE, {"process": "{file}", "lock": "main-1", "thread": "{task}", "host": "{box}"}),
    "nested": (SENTENCE, {"process": "{box}", "lock": "{kind}{name}", "request_id": "{task}@{name}",
                          "events": [{"lock": "{lock}/{box}", "thread": "{task}!"}]}),
    "spaces": (SENTENCE, {"process": " {box}-{task} ", "lock": " {name}"}),
    "author with spaces": (SENTENCE, {"process": "{box}", "lock": "{name}", "thread": " {task}"}),
    "native": ('{{"host":"{host}","thread":"{thread}","event":"{event}","lock":"{name}","note":""}}', None),
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("values", JOINED)
def test_joined_and_wrapped_values_are_those_that_the_reader_would_give(locktrace, wrapper, values):
    draw = random.Random(7)
    layout, fields = JOINED[values]

    def fill(*shapes):
        return re.sub("[#%]", lambda blank: draw.choice("0119" if blank[0] == "#" else "09af"), draw.choice(shapes))

    lines = []
    for i in range(3000):
        day, hour = f"2027-01-{1 + i // 200:02}", f"10:{i // 600:02}:{i // 10 % 60:02}.{i % 10}00000"
        host = fill("web-#", "web-#", "db#")
        text = layout.format(day=day, hour=hour, host=host, thread=fill("t#", "t#", "-", "%%%%"), kind=fill("#", "k"),
                             event=draw.choice(["request", "enter", "exit"]), name=fill("a#", "#", "ab%%%%"))
        lines.append({"text": text, "time": f"{day}T{hour}", "host": host, "pid": fill("4#")})
    chosen = locktrace.write("f.yaml", json.dumps({"rules": [{"match": GROUPS, **fields}]})) if fields else "jsonl"

    def events(ending):
        log = "".join(WRAPPERS[wrapper](**line | {"text": line["text"] + ending}) + "\n" for line in lines)
        exported = locktrace("export", "--to", "jsonl", "--format", chosen, locktrace.write("a.log", log), status=0)
        return [line for line in exported.stdout.splitlines() if '"event":' in line]

    like = events("")
    assert len(like) == len(lines)
    assert like == events("\x1b[0m")


def test_a_host_that_is_a_hash_is_read_as_the_reader_would_read_it(locktrace):
    """Compose's wrapper needs a letter in the host, and one of these has none."""
    hosts = ["3fa4b2c1d9e0", "7be91c02aa41", "3fa4b2c1d9e0", "481920374655"]

    def processes(ending):
        log = "".join(f"{hosts[i // 2 % 4]}  | {['takes', 'drops'][i % 2]} the orders{ending}\n" for i in range(200))
        return read_with(locktrace, "process", WORDS, f"Attaching to x\n{log}")

    assert processes("") == processes("\x1b[0m")


def test_a_harmless_line_does_not_hide_one_that_differs_in_a_letter_of_a_word(locktrace):
    locktrace.write("f.yaml", WORDS)
    log = locktrace.write("a.log", "takes\ndrops\nworker: block released to pool\nworker: flock released to pool\n")
    assert [line for _, line, _ in remarks(locktrace, "--format", "f.yaml", log)] == [4]
