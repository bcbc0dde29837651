"""`replay`: the run in causal order, and the state at one moment."""
import pytest
from event_lines import events

DAY = "2027-01-01T"


def replay(locktrace, lines, *options):
    return locktrace.json("replay", locktrace.write("run.jsonl", events(*lines)), *options, status=0)


def state_at(locktrace, time, *lines):
    return [(row["state"], row["process"]) for row in replay(locktrace, lines, "--at", time)]


def test_a_receive_follows_its_send_whatever_the_clocks_say(locktrace):
    lines = ("1.0 B receive token A", "1.1 B enter", "5.0 A enter", "5.1 A exit", "5.2 A send token B")
    rows = replay(locktrace, lines, "--algorithm", "token-ring")
    assert [(row["process"], row["event"], row["lamport"], row["vector"], row["holder"]) for row in rows] == [
        ("A", "enter", 1, "[1,0]", "A"), ("A", "exit", 2, "[2,0]", None), ("A", "send token to B", 3, "[3,0]", None),
        ("B", "receive token from A", 4, "[3,1]", None), ("B", "enter", 5, "[3,2]", "B")]
    assert [row["token"] for row in rows[2:4]] == ["to B", "B"]


def test_the_coordinators_queue_is_shown(locktrace):
    rows = replay(locktrace, ("1 A request", "1 A send request C", "2 B request", "2 B send request C",
                              "3 C receive request B", "4 C receive request A"), "--algorithm", "coordinator")
    assert (rows[-1]["waiting"], rows[-1]["queue"], rows[-1]["line"]) == ("A B", "B A", "run.jsonl:6")


def test_a_holder_with_no_exit_is_marked(locktrace):
    rows = replay(locktrace, ("- A enter", "- B request", "- B enter"))
    assert [row["holder"] for row in rows] == ["A", "A?", "B"]
    assert list(rows[0]) == ["process", "event", "holder", "waiting", "line"]


TURNS = ("1.000 A enter", "2.000 B request", "4.000 A exit", "5.000 B enter", "6.000 B exit", "7.000 C start")


@pytest.mark.parametrize("time, expected", [
    ("0.5", [("unknown", None)]), ("1", [("holds", "A")]), ("3", [("holds", "A"), ("waits", "B")]),
    ("4", [("free", None), ("waits", "B")]), ("6.5", [("free", None)]), ("8", [("unknown", None)]),
])
def test_who_held_and_who_waited(locktrace, time, expected):
    assert state_at(locktrace, time, *TURNS) == expected


def test_a_hold_with_no_end_is_known_only_until_its_last_line(locktrace):
    lines = ("1.000 A enter", "3.000 A use", "9.000 B enter", "12.000 B exit")
    assert state_at(locktrace, "2", *lines) == [("holds", "A")]
    assert state_at(locktrace, "5", *lines) == [("unknown", "A")]
    assert state_at(locktrace, "10", *lines) == [("holds", "B")]
    assert state_at(locktrace, "5", "1.000 A enter lease=2s", *lines[2:]) == [("expired", "A")]
    assert state_at(locktrace, "5", "1.000 A enter", "6.000 A crash") == [("holds", "A")]


def test_a_holder_past_its_lease_is_shown_beside_the_next(locktrace):
    rows = replay(locktrace, ("1.000 A enter lease=2s", "4.000 B enter", "6.000 A exit", "7.000 B exit"), "--at", "5")
    assert [(row["state"], row["process"], row["for"]) for row in rows] == \
        [("holds", "A", "4 s"), ("holds", "B", "1 s")]
    assert "lease ran out" in rows[0]["note"]


def test_uncertain_lines_leave_the_state_unknown(locktrace):
    assert state_at(locktrace, "2", "0.000 B start", "3.000 A enter earliest=1", "5.000 A exit") == [("unknown", "A")]
    assert state_at(locktrace, "2", "0.000 B start", "3.000 A exit") == [("unknown", "A")]
    assert state_at(locktrace, "2", "1.000 A request", "3.000 A exit") == [("unknown", "A")]
    assert state_at(locktrace, "3.5", "1 A enter", "3 A exit", "9 B start") == [("unknown", "A")]


def test_idle_locks_are_counted(locktrace):
    lines = [f"{i}.000 A {event} lock=k{i}" for i in range(1, 4) for event in ("enter", "exit")]
    rows = replay(locktrace, (*lines, "5.000 A enter lock=k1", "7.000 A exit lock=k1"), "--at", "6")
    assert [(row["lock"], row["state"]) for row in rows] == [("k1", "holds"), ("(2 other locks)", "free")]


@pytest.mark.parametrize("options", [("--at", "10:00:02"), ("--at", "2027-01-01 10:00:02"),
                                     ("--at", DAY + "13:00:02+03:00"), ("--at", "02:00:02", "--zone", "-08:00")])
def test_a_time_is_read_as_the_logs_own_are(locktrace, options):
    rows = replay(locktrace, (DAY + "10:00:01.000Z A enter", DAY + "10:00:03.000Z A exit"), *options)
    assert (rows[0]["state"], rows[0]["for"]) == ("holds", "1 s")


def test_at_needs_a_time_and_a_log_with_times(locktrace):
    log = locktrace.write("run.jsonl", events("- A enter"))
    assert "not 'noon'" in locktrace("replay", "--at", "noon", log, status=2).stderr
    assert "no line of the log has one" in locktrace("replay", "--at", "10:00:00", log, status=2).stderr


@pytest.mark.parametrize("time", ["10:01", "2027-01-01 10:01", DAY + "11:01+01:00"])
def test_the_seconds_may_be_left_out(locktrace, time):
    rows = replay(locktrace, (DAY + "10:00:58.000Z A enter", DAY + "10:02:00.000Z A exit"), "--at", time)
    assert rows[0]["for"] == "2 s"
