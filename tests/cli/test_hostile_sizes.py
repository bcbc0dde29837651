"""Below the limits, time and memory grow with the log, however it is shaped."""
import json
import subprocess

import pytest
from caps import capped
from course import simulated
from hostile_shapes import SHAPES, STRICT, UNPAID_STEPS, log_of

SIZE = 20000


def finishes(locktrace, *arguments, seconds=3):
    done = locktrace(*arguments, "--jobs", 1, stdout=subprocess.DEVNULL, preexec_fn=capped(seconds))
    assert done.returncode != 2, done.stderr


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_is_checked_and_measured(locktrace, shape):
    """`stats` runs the checks too."""
    finishes(locktrace, "stats", locktrace.write("a.log", log_of(shape, SIZE)), *STRICT)


@pytest.mark.parametrize("algorithm", ["lamport", "ricart-agrawala"])
def test_an_entry_with_no_replies_costs_nothing_for_each_process(locktrace, algorithm):
    log = locktrace.write("a.log", log_of("broadcasts that nobody receives", SIZE))
    finishes(locktrace, "check", log, "--algorithm", algorithm)


@pytest.mark.parametrize("shape, algorithm",
                         [(name, algorithm) for name in UNPAID_STEPS for algorithm in UNPAID_STEPS[name][0]])
def test_steps_that_concern_many_peers_take_linear_time(locktrace, shape, algorithm):
    """Replay uses up its limit on work here. Under Lamport's algorithm, each of those lookups misses the cache."""
    log = locktrace.write("a.log", log_of(shape, 2 * SIZE))
    finishes(locktrace, "check", log, "--algorithm", algorithm, *STRICT, seconds=10 if algorithm == "lamport" else 3)


@pytest.mark.parametrize("shape", ["a chain of processes", "shared holders"])
@pytest.mark.parametrize("command", [["replay"], ["report", "-o", "-"], ["export", "--to", "perfetto"]],
                         ids=lambda command: command[0])
def test_wide_runs_are_written_out(locktrace, command, shape):
    finishes(locktrace, *command, locktrace.write("a.log", log_of(shape, SIZE)))


def test_sql_follows_a_long_chain_of_processes(locktrace):
    query = "SELECT happens_before(1, max(seq)) AS ordered, vector_clock(max(seq)) AS vector FROM events"
    [row] = locktrace.json("query", query, locktrace.write("a.log", log_of("a chain of processes", SIZE)),
                           preexec_fn=capped(3))
    assert row["ordered"] and sum(json.loads(row["vector"]).values()) == 4 * SIZE - 1


def test_idle_processes_change_no_answer_in_sql(locktrace):
    events = simulated(locktrace, entries=2)
    idle = [{"process": f"idle{number}", "event": "start"} for number in range(1000)]
    query = (f"WITH busy AS (SELECT seq FROM events WHERE seq <= {len(events)}) "
             "SELECT json_extract(vector_clock(a.seq), '$.P1', '$.P2', '$.P3', '$.P4'), "
             "(SELECT group_concat(happens_before(a.seq, seq)) FROM busy) FROM busy AS a")
    narrow, wide = (locktrace.json("query", query, locktrace.write("a.jsonl", log)) for log in (events, events + idle))
    assert len(narrow) == len(events) and narrow == wide
