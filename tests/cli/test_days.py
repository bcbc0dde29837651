"""Times that have no date."""
import json

import pytest
from findings import codes_of

STYLES = {
    "logback": lambda time, process, word: f"{time} [main] INFO  c.a.Job - " + (
        {"enter": "Acquired lock report", "exit": "Released lock report", None: "Health check ok"}[word]),
    "logfmt": lambda time, process, word: f"time={time} process={process} " + (
        f"event={word} lock=report" if word else "msg=healthy"),
    "json": lambda time, process, word: json.dumps(
        {"time": time, "process": process, **({"event": word, "lock": "report"} if word else {"msg": "healthy"})}),
}


def clock(hours):
    seconds = round(hours * 3600)
    return f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.000"


def log(process, holds, others=(), style="logfmt"):
    """Holds of six minutes, and other lines, at these hours from the first midnight."""
    steps = [(hour, None) for hour in others] + [(hour, "enter") for hour in holds]
    steps += [(hour + 0.1, "exit") for hour in holds]
    return "".join(STYLES[style](clock(hour), process, word) + "\n" for hour, word in sorted(steps, key=lambda s: s[0]))


def outcome(locktrace, files, *options):
    for name, text in files.items():
        locktrace.write(f"logs/{name}", text)
    report = locktrace.json("check", "logs", *options)
    return report["verdict"], codes_of(report)


PASS, FAIL, UNSURE = ("pass", []), ("fail", ["ME002"]), ("inconclusive", ["ME018"])
DAY, TWO_DAYS = range(6, 24, 4), range(6, 54, 4)
CASES = {
    "holds far apart in one day": (([8, 22.05], DAY), ([7, 9, 14, 18, 22], DAY), FAIL),
    "the same with no other lines": (([8, 22.05], []), ([7, 9, 14, 18, 22], []), FAIL),
    "the same in turn": (([8, 21], []), ([7, 9, 14, 18, 22], []), PASS),
    "one time of day on two days": (([7, 11, 49], TWO_DAYS), ([8, 35.05, 48], TWO_DAYS), PASS),
    "an overlap on the second day": (([7, 35], TWO_DAYS), ([35.05], TWO_DAYS), FAIL),
    "a log that starts late in the day": (([7, 23], DAY), ([23.05], []), FAIL),
    "a log that starts after midnight": (([22, 25], [23]), ([25.05], []), FAIL),
    "a short log beside a long one": (([7, 11, 49], TWO_DAYS), ([12], []), UNSURE),
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("case", CASES)
def test_each_hold_is_put_on_its_day(locktrace, case, style):
    first, second, expected = CASES[case]
    for names in (("web1", "web2"), ("web4", "web3")):
        files = {f"{name}.log": log(name, *lines, style) for name, lines in zip(names, (first, second))}
        assert outcome(locktrace, files, "--exclude", "web[12].log" if "web3" in names else "none") == expected


@pytest.mark.parametrize("files", [
    {"a": log("a", [7, 11, 49], TWO_DAYS), "b": log("b", [11.05])},
    {"a": log("a", [9, 17, 33.05]), "b": log("b", [9.2, 17.2, 33])},
    {"both": log("a", [8, 21]) + log("b", [8.05])},
    {"both": log("a", [20, 27, 33]) + log("b", [20.05])},
    {"all": log("a", [2, 11, 17]) + log("b", [4, 13, 18]) + log("c", [7, 13.05, 19])},
    {"a": log("a", [17]).replace("17:06", "09:00"), "b": log("b", [12])},
])
def test_no_verdict_rests_on_a_guessed_day(locktrace, files):
    verdict, codes = outcome(locktrace, files)
    assert verdict == "inconclusive" and "ME018" in codes
    assert "its time has no date" in " ".join(locktrace("check", "logs").stdout.split())


def test_the_doubt_is_kept_in_an_export_and_a_database(locktrace):
    assert outcome(locktrace, {"a": log("a", [7, 49], TWO_DAYS), "b": log("b", [12])}) == UNSURE
    locktrace("export", "logs", "--to", "jsonl", "-o", "run.jsonl", status=0)
    locktrace("ingest", "logs", "-o", "run.db", status=0)
    assert [codes_of(locktrace.json("check", name)) for name in ("run.jsonl", "run.db")] == [["ME018"]] * 2


def test_a_rotated_file_with_no_event_is_followed(locktrace):
    files = {"a.log.2": log("a", [7], [6]), "a.log.1": log("a", [], range(10, 34, 4)), "a.log": log("a", [35], [38]),
             "b.log": log("b", [8, 35.05], range(6, 40, 4))}
    assert outcome(locktrace, files) == FAIL


def test_a_time_that_a_line_only_mentions_is_not_followed(locktrace):
    first = log("a", [7]) + "  next run at 15:00:00.000\n  and at 23:00:00.000\n" + log("a", [9])
    assert outcome(locktrace, {"a": first, "b": log("b", [7.5, 9.05])}) == FAIL


def test_lines_are_followed_in_their_zone(locktrace):
    files = {"a": log("a", [7, 35], TWO_DAYS), "b": log("b", [17, 44.05], range(15, 63, 4))}
    assert outcome(locktrace, files, "--zone", "b=+09:00") == FAIL


@pytest.mark.parametrize("dated", ["a", "c"])
def test_a_log_with_dates_gives_the_day(locktrace, dated):
    files = {dated: log("a", [7, 22]).replace("time=", "time=2027-01-04T"), "b": log("b", [8, 22.05], DAY)}
    assert outcome(locktrace, files) == FAIL


@pytest.mark.parametrize("files", [
    {"both": log("a", [9, 13, 17]) + log("b", [9.05, 14])},
    {"both": log("a", [22, 26]) + log("b", [22.05, 25])},
    {"a": log("a", [7, 9]), "b": log("b", [33.05, 48])},
    {"a.log.1": log("a", [17, 33]), "a.log": log("a", [35]), "b.log": log("b", [35.05], range(17, 36, 3))},
])
def test_an_overlap_across_a_guess_is_no_failure(locktrace, files):
    assert outcome(locktrace, files)[0] == "inconclusive"


def shared(*holds):
    """One file for all the processes. Each hold is (process, hour)."""
    steps = sorted((hour + later, process, word) for process, hour in holds
                   for later, word in ((0, "enter"), (0.1, "exit")))
    return "".join(STYLES["logfmt"](clock(hour), process, word) + "\n" for hour, process, word in steps)


def with_stray_line(text, after):
    lines = text.splitlines(keepends=True)
    return "".join(lines[:after]) + log("a", [], [0.001]) + "".join(lines[after:])


HARMLESS_GUESSES = {
    "before the first event": lambda b: {"all": log("a", [], [17]) + shared(("a", 10), ("b", 10 + b))},
    "after the last event": lambda b: {"all": shared(("a", 17), ("b", 17 + b)) + log("a", [], [10])},
    "after the first run": lambda b: {"all": shared(("a", 18), ("b", 18 + b), ("a", 33), ("b", 34))},
    "before the second run": lambda b: {"all": shared(("a", 18), ("b", 19), ("a", 33), ("b", 33 + b))},
    "at a stray line": lambda b: {"all": with_stray_line(shared(("a", 9), ("b", 9 + b)), 3)},
    "at a stray line after noon": lambda b: {"all": with_stray_line(shared(("a", 15), ("b", 15 + b)), 3)},
}


@pytest.mark.parametrize("later, verdict", [(0.05, "fail"), (0.2, "pass")])
@pytest.mark.parametrize("case", HARMLESS_GUESSES)
def test_a_guess_that_cannot_matter_leaves_the_verdict(locktrace, case, later, verdict):
    assert outcome(locktrace, HARMLESS_GUESSES[case](later))[0] == verdict
    locktrace("ingest", "logs", "-o", "run.db", status=0)
    assert locktrace.json("check", "run.db")["verdict"] == verdict


def test_files_that_lie_within_a_day_pass_despite_a_guess(locktrace):
    assert outcome(locktrace, {"a": log("a", [18, 33]), "b": log("b", [18.2, 34])}) == PASS


def test_an_export_does_not_make_an_overlap_across_a_guess_sure(locktrace):
    locktrace.write("both.log", log("a", [9, 17]) + log("b", [9.05]))
    locktrace("export", "both.log", "--to", "jsonl", "-o", "run.jsonl", status=0)
    locktrace("check", "run.jsonl", status=3)


@pytest.mark.parametrize("holds", [
    [("a", 23.5), ("b", 24.5)],
    [(f"job{hour}", hour) for hour in range(0, 60, 2)],
    [("ab"[hour % 2], hour) for hour in range(0, 60, 7)],
])
def test_a_shared_log_is_not_taken_for_pasted_ones(locktrace, holds):
    assert outcome(locktrace, {"all": shared(*holds)}) == PASS
