"""Small traces that several tests of the commands and outputs share."""


def at(seconds):
    return f"2027-01-01T10:00:{seconds:06.3f}Z"


def section(process, start, end, **fields):
    return [{"time": at(start), "process": process, "event": "enter", **fields},
            {"time": at(end), "process": process, "event": "exit", **fields}]


def message(sender, receiver, sent, received, kind="token"):
    return [{"time": at(sent), "process": sender, "event": "send", "message": kind, "peer": receiver},
            {"time": at(received), "process": receiver, "event": "receive", "message": kind, "peer": sender}]


def overlap(first="P1", second="P2", **fields):
    """Lines 1 and 2 enter, and lines 3 and 4 exit."""
    return sorted(section(first, 1, 5, **fields) + section(second, 2, 6, **fields), key=lambda event: event["time"])


HANDED_ON = section("P1", 1, 2) + message("P1", "P2", 3, 4) + section("P2", 5, 7)
OVERLAP = overlap()

# Would move the cursor, reverse the line, start a workflow command, and break XML, TAP, YAML and Markdown.
NASTY = "\x1b[2J\u202e\x9b\n::error::x ##[error]y\r]]><b>&# TODO \"`|%0A"

TWO_RUNS_FORMAT = """
rules:
  - {match: '^BEGIN', new_run: true}
  - {match: '^(?<time>[\\d.]+) (?<process>\\w+) (?<event>enter|exit)'}
"""
TWO_RUNS = "BEGIN\n1.0 a enter\n2.0 a exit\n3.0 b enter\n4.0 b exit\n" \
           "BEGIN\n11.0 a enter\n12.0 b enter\n15.0 a exit\n16.0 b exit\n"
