"""The usual steps of a lock are taken with no branch on their kind. The sections must be those of the general rules."""
import random

import pytest

EVENTS = ["request", "enter", "exit"] * 4 + ["abort", "use", "renew", "lose", "crash"]


@pytest.mark.parametrize("seed", range(5))
def test_a_semaphore_elsewhere_changes_no_section(locktrace, seed):
    """With a semaphore in the run, every step goes by the general rules."""
    draw = random.Random(seed)
    events = [{"process": draw.choice("ABCDEFGH"), "lock": draw.choice("abcdef"), "event": draw.choice(EVENTS),
               "mode": draw.choice(["exclusive"] * 9 + ["shared"])} for _ in range(1000)]
    log = locktrace.write("a.jsonl", [*events, {"process": "Z", "lock": "pool", "event": "request"}])

    def sections(*options):
        return locktrace.json("query", "SELECT * FROM sections", *options, log, status=0)

    assert len(sections()) > 50
    assert sections() == sections("--capacity", "pool=2")
