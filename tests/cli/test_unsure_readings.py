"""Small logs that can be read in two ways. Each stands beside a near one that can be read in only one."""
import pytest
from findings import codes_of


def step(second, process, event, **fields):
    return {"time": f"2027-01-01T10:{int(second) // 60:02}:{second % 60:06.3f}Z", "process": process, "event": event,
            **fields}


def hold(start, end, process, **fields):
    return [step(start, process, "enter", **fields), step(end, process, "exit", **fields)]


def turns(count=4, start=0, processes="AB", **fields):
    return [event for turn in range(count)
            for event in hold(start + 2 * turn, start + 2 * turn + 1, processes[turn % 2], **fields)]


def message(second, sender, receiver, kind):
    return [step(second, sender, "send", message=kind, peer=receiver),
            step(second + 0.01, receiver, "receive", message=kind, peer=sender)]


def by_time(events):
    return sorted(events, key=lambda event: event["time"])


def verdict(locktrace, log, *options):
    return locktrace.json("check", *options, locktrace.write("a.log", log))["verdict"]


def ask(second, asker, other):
    return [step(second, asker, "request"), *message(second + 0.1, asker, other, "request"),
            *message(second + 0.2, other, asker, "reply")]


@pytest.mark.parametrize("options, expected", [([], "inconclusive"), (["--algorithm", "ricart-agrawala"], "fail")])
def test_a_program_that_never_defers_a_reply_does_not_pass_by_luck(locktrace, options, expected):
    in_turn = ask(0, "A", "B") + hold(1, 2, "A") + ask(3, "B", "A") + hold(4, 5, "B")
    at_once = ask(10, "A", "B") + ask(10.001, "B", "A") + hold(11, 12, "A") + hold(13, 14, "B")
    assert verdict(locktrace, in_turn, *options) == "pass"
    assert verdict(locktrace, by_time(in_turn + at_once), *options) == expected


@pytest.mark.parametrize("lost", "AB")
def test_a_lost_enter_line_hides_no_race(locktrace, lost):
    def without_entry(events):
        return [event for event in by_time(events) if (event["process"], event["event"]) != (lost, "enter")]

    start = ask(0, "A", "B") + hold(1, 2, "A") + ask(3, "B", "A") + hold(4, 5, "B")
    in_turn = ask(10, "A", "B") + hold(11, 12, "A") + ask(12.5, "B", "A") + hold(13, 14, "B")
    at_once = ask(10, "A", "B") + ask(10.001, "B", "A") + hold(11, 12, "A") + hold(13, 14, "B")
    for rest, expected in (in_turn, "pass"), (at_once, "inconclusive"):
        report = locktrace.json("check", locktrace.write("a.log", start + without_entry(rest)))
        assert {check["name"]: check["verdict"] for check in report["checks"]}["mutual-exclusion"] == expected


@pytest.mark.parametrize("lease, expected", [("30s", "fail"), ("1500ms", "pass")])
def test_a_lease_excuses_a_race_only_if_it_may_have_run_out(locktrace, lease, expected):
    log = message(1, "A", "B", "token") + hold(2, 3, "A", lease=lease) + hold(4, 5, "B", lease=lease)
    report = locktrace.json("check", locktrace.write("a.log", log))
    assert {check["name"]: check["verdict"] for check in report["checks"]}["mutual-exclusion"] == expected


def test_without_times_a_token_sent_from_inside_differs_from_the_other_hand_overs(locktrace):
    def untimed(events):
        return [{key: value for key, value in event.items() if key != "time"} for event in by_time(events)]

    late = hold(1, 3, "A") + message(2, "A", "B", "token") + hold(4, 6, "B")
    last = hold(8, 9, "A")
    assert verdict(locktrace, untimed(late + message(5, "B", "A", "token") + last)) == "pass"
    assert verdict(locktrace, untimed(late + message(7, "B", "A", "token") + last)) == "inconclusive"


@pytest.mark.parametrize("second, expected", [(0, "pass"), (1.05, "pass"), (10, "inconclusive")])
def test_a_first_line_that_is_an_exit_is_compared_with_earlier_entries(locktrace, second, expected):
    log = by_time(turns(start=1) + [step(second, "C", "exit")])
    report = locktrace.json("check", locktrace.write("a.log", log))
    assert {check["name"]: check["verdict"] for check in report["checks"]}["mutual-exclusion"] == expected


@pytest.mark.parametrize("key, first, second", [
    ("session", "s1", "s2"), ("conn_id", 1, 2), ("task", "a", "b"),
    ("kubernetes", {"pod_name": "web-0"}, {"pod_name": "web-1"})])
def test_a_key_that_may_name_a_holder_is_no_re_entry(locktrace, key, first, second):
    for inner, expected in (first, "pass"), (second, "inconclusive"):
        log = turns(**{key: first}) + hold(20, 23, "A", **{key: first}) + hold(21, 22, "A", **{key: inner})
        assert verdict(locktrace, by_time(log)) == expected


def test_keys_that_first_appear_late_are_read(locktrace):
    threads = by_time(hold(900, 903, "A", tid=1) + hold(901, 902, "A", tid=2))
    other_time = [{"ts": event.pop("time"), **event} for event in hold(100.5, 103, "C")]
    assert verdict(locktrace, turns(400) + threads) == "fail"
    assert verdict(locktrace, turns(400) + other_time) == "fail"


@pytest.mark.parametrize("first, second, expected", [
    ("/run/a.lock", "/run//a.lock", "fail"), ("/run/a.lock", "/run/./x/../a.lock", "fail"),
    ("a.lock", ".\\a.lock", "fail"), ("../../a.lock", "x/../../../a.lock", "fail"),
    ("a.lock", "/srv/a.lock", "inconclusive"), ("/var/run/a.lock", "/run/a.lock", "inconclusive"),
    ("/srv/a.lock", "/run/a.lock", "pass"), ("a.lock", "/srv/data.lock", "pass"),
    ("a.lock", "../a.lock", "pass"), ("s3://b/a", "s3:/b/a", "pass")])
def test_spellings_of_one_path_are_one_lock(locktrace, first, second, expected):
    assert verdict(locktrace, by_time(hold(1, 3, "A", lock=first) + hold(2, 4, "B", lock=second))) == expected


@pytest.mark.parametrize("key, first, second, expected", [
    ("path", "/run/a.lock", "/run/b.lock", "pass"), ("name", "orders", "users", "inconclusive"),
    ("name", "app", "app", "fail")])
def test_a_key_that_may_name_the_lock_accuses_nobody(locktrace, key, first, second, expected):
    assert verdict(locktrace, by_time(turns(**{key: first}) + turns(4, 0.5, "CD", **{key: second}))) == expected


def test_a_name_that_goes_with_the_process_is_no_lock(locktrace):
    assert verdict(locktrace, by_time(hold(1, 3, "A", name="alice") + hold(2, 4, "B", name="bob"))) == "fail"


def test_a_release_that_was_refused_accuses_nobody(locktrace):
    assert verdict(locktrace, by_time(turns() + [step(0.5, "B", "release", ok=False)])) != "fail"


@pytest.mark.parametrize("word, expected", [("take", "inconclusive"), ("became_leader", "inconclusive"),
                                            ("cache_miss", "pass")])
def test_an_unknown_event_may_be_an_entry(locktrace, word, expected):
    assert verdict(locktrace, turns() + [step(10, "C", word)]) == expected


PRINTER = ("prefix: '^(?<time>\\S+) (?<process>\\w+) '\n"
           "rules: [{match: '^takes the printer$', event: enter}, {match: '^frees the printer$', event: exit}]\n")


def printer_lines(events):
    return [f"{event['time']} {event['process']} {'takes' if event['event'] == 'enter' else 'frees'} the printer\n"
            for event in events]


@pytest.mark.parametrize("text, expected", [
    ("C take", "inconclusive"), ("C takes the pri", "inconclusive"),
    ("A prints2027-01-01T10:00:00.600Z C takes the printer", "inconclusive"),
    ("C takes the bus", "pass"), ("C talks", "pass")])
def test_a_text_line_may_be_a_damaged_entry(locktrace, text, expected):
    lines = printer_lines(turns())
    lines.insert(1, f"2027-01-01T10:00:00.500Z {text}\n")
    assert verdict(locktrace, "".join(lines), "--format", locktrace.write("f.yaml", PRINTER)) == expected


@pytest.mark.parametrize("label", ["[{}] ", "{}: "])
def test_the_rank_before_a_time_is_a_wrapper(locktrace, label):
    log = "".join(label.format(index // 2 % 2) + line for index, line in enumerate(printer_lines(turns())))
    assert verdict(locktrace, log, "--format", locktrace.write("f.yaml", PRINTER)) == "pass"


@pytest.mark.parametrize("leader, standby", [
    ("core: acquired lock, enabling active operation", "core: entering standby mode"),
    ("beat: Acquired lock", "beat: Acquiring lock...")], ids=["vault", "redbeat"])
def test_a_standby_is_a_contender(locktrace, leader, standby):
    locktrace.write("a.log", f"2027-01-01 10:00:00,000 {standby}\n2027-01-01 10:00:01,000 {leader}\n")
    locktrace.write("b.log", f"2027-01-01 10:00:02,000 {standby}\n")
    assert locktrace.json("check", "a.log")["verdict"] == "inconclusive"
    assert locktrace.json("check", "a.log", "b.log")["verdict"] == "pass"


def test_a_try_that_postgresql_refused_is_a_contender(locktrace):
    calls = [(11, "advisory_lock"), (12, "try_advisory_lock"), (11, "advisory_unlock")]
    log = "".join(f"2027-01-01 10:00:0{second}.000 UTC [{pid}] LOG:  statement: SELECT pg_{call}(1)\n"
                  for second, (pid, call) in enumerate(calls))
    assert verdict(locktrace, log) == "pass"


def test_a_line_that_was_not_read_is_listed_once(locktrace):
    log = "".join(printer_lines(turns())) + "C acquired the lock\n"
    report = locktrace("check", "--format", locktrace.write("f.yaml", PRINTER), locktrace.write("a.log", log), status=3)
    assert report.stdout.count("C acquired the lock") == 1


@pytest.mark.parametrize("options", [["--ending", "complete"], ["--fair"], ["--max-wait", "2s"]], ids=" ".join)
@pytest.mark.parametrize("others, expected", [
    ([], "fail"), ([step(0.3, "D", "request"), step(0.6, "D", "abort")], "inconclusive"),
    ([step(0.3, "D", "request"), step(0.6, "D", "abort"), step(0.7, "E", "request")], "fail")])
def test_one_abort_line_may_be_lost_if_the_log_has_others(locktrace, options, others, expected):
    later = [step(second, "A", "request") for second in (3.5, 7.5)]
    assert verdict(locktrace, by_time(turns(6) + later + [step(0.2, "C", "request")] + others), *options) == expected


@pytest.mark.parametrize("waited, expected", [(0.7, "pass"), (0.9, "inconclusive")])
def test_the_last_wait_of_a_window_may_be_the_longest(locktrace, waited, expected):
    served = [step(2 * turn + 0.6, "AB"[turn % 2], "request") for turn in range(6)] + turns(6, start=1)
    ending = [step(20, "A", "enter"), step(20.05, "B", "request"), step(20.05 + waited, "A", "use")]
    assert verdict(locktrace, by_time(served + ending)) == expected


@pytest.mark.parametrize("key", ["ip", "user", "span_id"])
def test_any_key_that_goes_with_the_holds_may_name_a_holder(locktrace, key):
    before = hold(1, 2, "B", **{key: "one"}) + hold(3, 4, "A", **{key: "two"})
    for inner, expected in ("two", "pass"), ("three", "inconclusive"):
        log = before + hold(20, 23, "A", **{key: "two"}) + hold(21, 22, "A", **{key: inner})
        assert verdict(locktrace, by_time(log)) == expected


def test_a_depth_names_no_holder(locktrace):
    log = hold(1, 2, "B", depth=0) + hold(20, 23, "A", depth=1) + hold(21, 22, "A", depth=2)
    assert verdict(locktrace, by_time(log)) == "pass"


@pytest.mark.parametrize("key", ["shard", "order_id", "id"])
def test_any_key_may_name_the_lock_if_only_its_different_values_overlap(locktrace, key):
    assert verdict(locktrace, by_time(turns(**{key: 1}) + turns(4, 0.5, "CD", **{key: 2}))) == "inconclusive"
    assert verdict(locktrace, by_time(turns(**{key: 1}) + turns(4, 0.5, "CD", **{key: 1}))) == "fail"
    assert verdict(locktrace, by_time(turns(20, **{key: 1}) + turns(2, 0.5, "CD", **{key: 2}))) == "fail"


@pytest.mark.parametrize("result, expected", [
    ({"error": "held by A"}, "pass"), ({"failed": True}, "pass"), ({"status": 409}, "pass"),
    ({"status": "waiting"}, "pass"), ({"result": "would_block"}, "pass"),
    ({"error": None}, "fail"), ({"err": "<nil>"}, "fail"), ({"failed": False}, "fail"), ({"status": 200}, "fail")])
def test_an_attempt_may_say_in_other_ways_that_it_took_nothing(locktrace, result, expected):
    log = [step(0, "A", "acquire"), step(1, "B", "acquire", **result), step(2, "A", "release")]
    log += [step(3, "B", "acquire")] * (expected == "pass") + [step(4, "B", "release")]
    assert verdict(locktrace, log) == expected


def test_two_exports_that_share_some_lines_accuse_nobody(locktrace):
    log = by_time(turns(6, start=1) + [step(2 * turn + 0.5, "AB"[turn % 2], "request") for turn in range(6)])
    for start in range(1, 12):
        for end in range(start + 1, start + 7):
            names = locktrace.write("a.log", log[:end]), locktrace.write("b.log", log[start:])
            assert locktrace.json("check", *names)["verdict"] == "pass", (start, end)


def test_paths_that_may_be_one_lock_pass_if_they_are_held_in_turn(locktrace):
    assert verdict(locktrace, hold(1, 2, "A", lock="a.lock") + hold(3, 4, "B", lock="/srv/a.lock")) == "pass"


@pytest.mark.parametrize("releases, expected", [(1, "pass"), (2, "inconclusive")])
def test_a_second_release_of_a_filelock_is_another_holders(locktrace, releases, expected):
    take, release = "Lock 9001 acquired", "Attempting to release lock 9001"
    steps = [(11, take), (11, release), (12, take), (12, take)] + [(12, release)] * releases
    assert verdict(locktrace, "".join(f"2027-01-01 10:00:0{second},000 {pid} {text} on a.lock\n"
                                      for second, (pid, text) in enumerate(steps))) == expected


@pytest.mark.parametrize("deleters, expected", [([4], "pass"), ([1, 3], "inconclusive")])
def test_one_redis_del_too_many_shows_that_a_loser_may_have_freed_the_lock(locktrace, deleters, expected):
    def take(client):
        return client, f"SET job {str(client) * 16} NX PX 60000"

    steps = [take(5), (5, "DEL job"), take(1), take(2), (2, "DEL job"), take(3)]
    steps += [(client, "DEL job") for client in deleters]
    log = "".join(f"{1800000000 + second}.000000 [0 10.0.0.{client}:5000] "
                  + " ".join(f'"{word}"' for word in command.split()) + "\n"
                  for second, (client, command) in enumerate(steps))
    assert verdict(locktrace, log) == expected


@pytest.mark.parametrize("asks, expected", [(1.5, "pass"), (2.5, "inconclusive")])
def test_a_thread_is_a_contender_if_it_asks_while_another_holds(locktrace, asks, expected):
    log = hold(1, 2, "app", thread="a") + [step(asks, "app", "request", thread="b")] + hold(3, 4, "app", thread="b")
    assert verdict(locktrace, by_time(log)) == expected


@pytest.mark.parametrize("second", [1.5, 2.5, 3.01, 3.5, 3.99, 7.5])
def test_a_first_line_that_is_an_exit_does_not_pass_after_another_entered(locktrace, second):
    assert verdict(locktrace, by_time(turns(start=1) + [step(second, "C", "exit")])) != "pass"


@pytest.mark.parametrize("key, shared, exclusive", [
    ("type", "shared", "exclusive"), ("lockType", "read", "write"), ("lock_mode", "S", "X"), ("shared", True, False)])
def test_the_mode_may_be_under_another_key(locktrace, key, shared, exclusive):
    for second, expected in (shared, "pass"), (exclusive, "fail"):
        log = hold(1, 3, "A", **{key: shared}) + hold(2, 4, "B", **{key: second})
        assert verdict(locktrace, by_time(log)) == expected


@pytest.mark.parametrize("fields", [{"query": "read"}, {"volume": "shared"}])
def test_the_work_under_a_lock_is_not_its_mode(locktrace, fields):
    assert verdict(locktrace, by_time(hold(1, 3, "A", **fields) + hold(2, 4, "B", **fields))) == "fail"


TWO_IN_TURN = "".join(
    f'{{"time": "2027-01-04T10:00:0{second}Z", "process": "{process}", "event": "{event}", "lock": "db"}}\n'
    for second, process, event in ((0, "A", "enter"), (4, "A", "exit"), (5, "B", "enter"), (6, "B", "exit")))


@pytest.mark.parametrize("name, text, codes", [
    ("c.jsonl", '{"process": "C", "op": "acquire", "lock": "db"}\n', ["ME009"]),
    ("c.jsonl", '{"who": "C", "action": "LOCK"}\n', ["ME009"]),
    ("c.jsonl", '{"process": "C", "state": "locked", "resource": "db"}\n', ["ME009"]),
    ("c.log", "process=C operation=acquire name=db\n", ["ME009"]),
    ("c.csv", "process,op,lock\nC,acquire,db\n", ["ME009"]),
    ("c.jsonl", '{"process": "C", "op": "acquire", "lock": "mail", "tries": 1}\n', ["ME009"]),
    ("c.jsonl", '{"process": "A", "op": "acquire", "component": "pool", "ms": 3}\n', []),
    ("c.jsonl", '{"process": "C", "action": "lock", "user": "bob"}\n', []),
    ("c.jsonl", '{"process": "A", "type": "account", "state": "locked", "resource": "user/7"}\n', []),
    ("c.csv", "process,lock,waits\nC,db,7\n", []),
    ("c.jsonl", '{"process": "C", "op": "acquire", "lock": "db", "result": "failed"}\n', []),
    ("c.jsonl", '{"user": "C", "state": "locked"}\n', []),
    ("c.jsonl", '{"type": "lock", "level": "crit", "lock": "db", "waiters": 7}\n', []),
])
def test_an_entry_under_another_key_is_not_passed_over(locktrace, name, text, codes):
    locktrace.write("logs/a.jsonl", TWO_IN_TURN)
    locktrace.write(f"logs/{name}", text)
    assert codes_of(locktrace.json("check", "logs")) == codes
    if name.endswith("jsonl"):
        assert codes_of(locktrace.json("check", locktrace.write("one.jsonl", TWO_IN_TURN + text))) == codes


@pytest.mark.parametrize("key, value, lock, codes", [
    ("status", "locked", "", []), ("result", "locked", "", []), ("level", "crit", "db", []),
    ("logger", "lock", "db", []),
    ("category", "lock", "db", []), ("state", "locked", "db", ["ME009"])])
def test_a_cell_is_judged_by_its_column(locktrace, key, value, lock, codes):
    holds = "".join(f"{process},enter,db,\n{process},exit,db,\n" for process in "ABA")
    text = f"process,event,lock,{key}\n{holds}B,,{lock},{value}\n"
    assert codes_of(locktrace.json("check", locktrace.write("a.csv", text))) == codes


@pytest.mark.parametrize("fields, codes", [
    ('"process": "A", "seq": 2', ["ME009"]), ('"process": "C", "tries": 2', ["ME009"]),
    ('"process": "A", "pool": "db"', [])])
def test_a_record_is_compared_with_entries_that_name_no_lock(locktrace, fields, codes):
    text = TWO_IN_TURN.replace('"lock": "db"', '"seq": 1') + f'{{{fields}, "op": "acquire"}}\n'
    assert codes_of(locktrace.json("check", locktrace.write("a.jsonl", text))) == codes


def test_files_of_another_form_are_named_as_the_cause(locktrace):
    locktrace.write("logs/a.jsonl", TWO_IN_TURN.replace('"B"', '"A"'))
    locktrace.write("logs/b.log",
                    "2027-01-04 10:00:08 INFO Acquired lock db\n2027-01-04 10:00:09 INFO Released lock db\n")
    report = " ".join(locktrace("check", "logs", status=3).stdout.split())
    assert "in a form that the other files' format does not read" in report and "Add the logs" not in report


def holds_with_ids(holds, keys=("process", "resource", "resource_id")):
    """Each hold is (process, id, first second, last second)."""
    steps = sorted((second, process, event, number) for process, number, *seconds in holds
                   for second, event in zip(seconds, ("enter", "exit")))
    return "".join(f"time=2027-01-04T10:00:{second:02}Z {keys[0]}={process} "
                   f"event={event} {keys[1]}=order {keys[2]}={number}\n"
                   for second, process, event, number in steps)


@pytest.mark.parametrize("keys", [
    ("process", "resource", "resource_id"), ("process", "lock_name", "lock_key"), ("process", "lock", "key"),
    ("process", "resource", "id"), ("worker", "resource", "id"), ("process", "lock", "orderId")])
@pytest.mark.parametrize("holds, verdict", [
    ([("A", 1, 0, 9), ("B", 2, 3, 6)], "inconclusive"),
    ([("A", 1, 0, 9), ("B", 1, 3, 6)], "fail"),
    ([("A", 1, 0, 30), ("B", 2, 3, 12), ("C", 2, 6, 9)], "fail"),
    ([("A", 1, 0, 6), ("A", 2, 3, 20), ("B", 1, 9, 12)], "inconclusive"),
    ([("A", 1, 0, 3), ("B", 2, 6, 9)], "pass"),
])
def test_an_id_beside_the_name_may_say_which_lock(locktrace, keys, holds, verdict):
    for process in {hold[0] for hold in holds}:
        locktrace.write(f"logs/{process}.log", holds_with_ids([hold for hold in holds if hold[0] == process], keys))
    whole = locktrace.write("whole.log", holds_with_ids(holds, keys))
    locktrace("export", whole, "--to", "jsonl", "-o", "run.jsonl", status=0)
    assert [locktrace.json("check", name)["verdict"] for name in ("logs", whole, "run.jsonl")] == [verdict] * 3


def test_ids_that_name_no_lock_hide_no_overlap(locktrace):
    text = holds_with_ids([("A", 1, 0, 9), ("B", 2, 3, 6)], ("process", "lock", "id"))
    assert "--scope run" in locktrace("check", locktrace.write("a.log", text), status=3).stdout
    locktrace("check", "a.log", "--scope", "run", status=1)
    numbered = "".join(f"{line[:-1]}{number}\n" for number, line in enumerate(text.splitlines()))
    locktrace("check", locktrace.write("b.log", numbered), status=1)


def test_a_lock_id_beside_the_name_is_the_holds_own(locktrace):
    text = holds_with_ids([("A", 1, 0, 9), ("B", 2, 3, 6)], ("process", "lock", "lock_id"))
    assert codes_of(locktrace.json("check", locktrace.write("a.log", text))) == ["ME002"]


@pytest.mark.parametrize("key, second, verdict", [
    ("id", 2, "fail"), ("id", 7, "inconclusive"), ("resource_id", 2, "inconclusive")])
def test_an_id_that_repeats_the_process_names_no_lock(locktrace, key, second, verdict):
    for hold in (("P1", 1, 0, 9), ("P2", second, 3, 6)):
        locktrace.write(f"logs/{hold[0]}.log", holds_with_ids([hold], ("process", "resource", key)))
    locktrace("export", "logs", "--to", "jsonl", "-o", "run.jsonl", status=0)
    assert [locktrace.json("check", name)["verdict"] for name in ("logs", "run.jsonl")] == [verdict] * 2
