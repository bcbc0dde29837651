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
    {"both": log("a", [9, 13, 17]) + log("b", [9.05, 14])},
    {"both": log("a", [22, 26]) + log("b", [22.05, 25])},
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
