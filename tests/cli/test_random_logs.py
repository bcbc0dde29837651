"""Properties that hold of any log, tried on seeded random ones."""
import json
import random

import pytest

KINDS = ["request", "enter", "exit", "send", "receive"] * 3 + \
    ["abort", "renew", "use", "lose", "defer", "start", "stop", "crash"]
LIMITS = ["--fair", "--max-wait", "2s", "--max-hold", "2s", "--max-overtakes", "0", "--lease", "3s"]


def nonsense(seed):
    """Events in no sensible order, with a random choice of fields."""
    rng = random.Random(seed)
    fields = {"time": lambda: f"{rng.uniform(0, 20):.{seed % 4}f}", "lock": lambda: rng.choice("abc"),
              "mode": lambda: "shared", "lease": lambda: "1s", "until": lambda: str(rng.randrange(20)),
              "earliest": lambda: str(rng.randrange(20)), "maybe": lambda: True, "clock": lambda: rng.randrange(9),
              "fence": lambda: rng.choice([-2**63, 2**63 - 1, 0, 1]), "peer": lambda: rng.choice("ABCD*"),
              "vector": lambda: {rng.choice("ABC"): rng.randrange(5)},
              "message": lambda: rng.choice(["request", "reply", "release", "token", "note"])}
    rates = {name: rng.choice([0, 0, 0.2, 0.9, 1]) for name in fields} | {"time": rng.choice([0.8, 1, 1])}
    return [{"process": rng.choice("ABC"), "event": rng.choice(KINDS),
             **{name: value() for name, value in fields.items() if rng.random() < rates[name]}}
            for _ in range(rng.choice([8, 30, 80]))]


@pytest.mark.parametrize("seed", range(25))
def test_every_command_makes_sense_of_nonsense(locktrace, seed):
    events = nonsense(seed)
    logs = [locktrace.write("a.jsonl", events[::2]), locktrace.write("b.jsonl", events[1::2])]
    report = locktrace.json("check", *logs, *LIMITS[:seed % 2 * len(LIMITS)])
    for check in report["checks"]:
        assert all(finding["events"] for finding in check["findings"] if finding["severity"] == "error")
    stats = locktrace.json("stats", *logs, status=0)["runs"][0]
    assert sum(row["entries"] for row in stats["by_lock"]) == report["trace"]["sections"]
    assert stats["messages"]["count"] + stats["messages"]["application"] == report["trace"]["messages"]
    assert locktrace("stats", *logs, status=0).stdout
    assert len(locktrace.json("replay", *logs, status=0)) == report["trace"]["events"]
    assert locktrace.json("replay", "--at", "10", *logs, status=0)


def fair_leased_run(rng):
    """A correct lock server's clients: served in turn, within their leases, with rising fencing tokens."""
    events, free, ready = [], 0, dict.fromkeys("ABCD", 0)
    asked = 0
    for fence in range(12):
        process = min(ready, key=ready.get)
        asked = max(asked, ready[process]) + rng.uniform(0.2, 1)
        entered = max(asked, free) + 0.01
        free = ready[process] = entered + 2
        events += [{"time": f"{time:.3f}", "process": process, "event": event, **more} for time, event, more in (
            (asked, "request", {}), (entered, "enter", {"lease": "5s", "fence": fence}), (entered + 1, "use", {}),
            (free, "exit", {}))]
    return sorted(events, key=lambda event: float(event["time"]))


@pytest.mark.parametrize("seed", range(40))
def test_a_correct_run_with_a_damaged_log_does_not_fail(locktrace, seed):
    rng = random.Random(seed)
    events = fair_leased_run(rng)
    options = ["--fair", "--max-overtakes", "0", "--max-hold", "3s", "--max-wait", "10s", "--ending"]
    locktrace("check", locktrace.write("whole.jsonl", events), *options, "complete", status=0)
    at = rng.randrange(1, len(events))
    lost, doubled, late, cut = events[:at] + events[at + 1:], events[:at] + events[at - 1:], events[at:], events[:at]
    damaged, ending = rng.choice([(lost, "complete"), (doubled, "complete"), (late, "complete"), (cut, "cut")])
    report = locktrace.json("check", locktrace.write("damaged.jsonl", damaged), *options, ending)
    assert report["verdict"] != "fail", json.dumps([check for check in report["checks"] if check["verdict"] == "fail"])
