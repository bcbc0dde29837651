"""The page as a file. tests/browser opens it."""
import base64
import json
import re
import zlib

import pytest


def data_of(page):
    return json.loads(zlib.decompress(base64.b64decode(re.search(r'id="data">([^<]*)<', page)[1])))


def test_a_failing_run_is_written_with_status_0_and_may_be_written_again(locktrace):
    for _ in range(2):
        done = locktrace("report", locktrace.root / "samples/race", "-o", "run.html", status=0)
        assert done.stdout == "Wrote run.html. Verdict: fail.\n"
    page = (locktrace.folder / "run.html").read_text()
    assert page == locktrace("report", locktrace.root / "samples/race", "-o", "-", status=0).stdout
    assert "<title>race · locktrace</title>" in page and "http:" not in page and "https:" not in page


def test_a_page_that_is_not_ours_is_kept(locktrace):
    mine = locktrace.write("index.html", "<!DOCTYPE html>\n<p>mine")
    done = locktrace("report", locktrace.root / "samples/race", "-o", mine, status=2)
    assert "is not a locktrace page" in done.stderr
    assert (locktrace.folder / mine).read_text().endswith("mine")


def test_a_database_gives_the_same_data(locktrace):
    logs = [locktrace.root / "samples/race", "--algorithm", "ricart-agrawala"]
    locktrace("ingest", *logs, "-o", "run.db", status=0)
    pages = [locktrace("report", *arguments, "-o", "-", status=0).stdout for arguments in (logs, ["run.db"])]
    assert data_of(pages[0])["runs"] == data_of(pages[1])["runs"]


@pytest.mark.parametrize("events, whole", [(120000, True), (120002, False)])
def test_a_run_is_cut_only_past_the_limit(locktrace, events, whole):
    rows = "".join(f"{turn}.0,p{turn % 2},enter\n{turn}.5,p{turn % 2},exit\n" for turn in range(events // 2))
    page = locktrace("report", locktrace.write("long.csv", "time,process,event\n" + rows), "-o", "-", status=0).stdout
    assert (len(data_of(page)["runs"][0]["timeline"]["events"]["text"]) == events) == whole


def test_an_excerpt_keeps_a_wait_that_spans_a_stretch(locktrace):
    def turns(first, last):
        return "".join(f"{turn}.0,p{turn % 2},enter\n{turn}.5,p{turn % 2},exit\n" for turn in range(first, last))

    rows = [turns(0, 40000), "39999.7,slow,request\n", turns(40000, 100000),
            "100000.0,a,enter\n100000.1,b,enter\n100000.7,a,exit\n100000.8,b,exit\n", turns(100001, 160000),
            "159999.6,slow,enter\n159999.7,slow,exit\n", turns(160000, 200000)]
    log = locktrace.write("long.csv", "time,process,event\n" + "".join(rows))
    [run] = data_of(locktrace("report", log, "-o", "-", status=0).stdout)["runs"]
    timeline, finding = run["timeline"], run["summary"]["findings"][0]
    text = timeline["events"]["text"]
    assert [text[event] for event in finding["events"][:2]] == ["100000.0,a,enter", "100000.1,b,enter"]
    [(_, begins, _, ends)] = [bar for bar in timeline["bars"] if bar[0] == "wait"]
    assert (text[begins], text[ends]) == ("39999.7,slow,request", "159999.6,slow,enter")
    assert not any(first <= event <= last for first, last in timeline["stretches"] for event in (begins, ends))


def test_of_many_runs_the_worst_are_kept(locktrace):
    good = [("a", "enter"), ("a", "exit"), ("b", "enter"), ("b", "exit")]
    events = [{"run": run, "process": process, "event": event, "time": step}
              for run in range(300) for step, (process, event) in enumerate(sorted(good, key=lambda step: step[1])
                                                                            if run == 299 else good)]
    data = data_of(locktrace("report", locktrace.write("runs.jsonl", events), "-o", "-", status=0).stdout)
    assert (data["runCount"], len(data["runs"]), data["runs"][0]["number"]) == (300, 240, 300)
