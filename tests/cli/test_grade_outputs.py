"""The gradebook, the feedback folder, and the autograders' results."""
import csv
import io
import json
import os
import shutil
import subprocess

import pytest

from course import LOCK_RUBRIC, grades, racy, run_grade, simulated
from traces import HANDED_ON, NASTY, OVERLAP, overlap

OUTPUTS = "text", "json", "csv", "gradescope", "prairielearn"


def names(locktrace, *paths):
    for path in paths:
        locktrace.write(path, HANDED_ON)
    return [grade["name"] for grade in grades(locktrace, *paths)]


def test_submissions_are_named_by_what_tells_them_apart(locktrace):
    assert names(locktrace, "class/s1.log", "class/s.2.tar.gz", "class/s.3") == ["s1", "s.2", "s.3"]
    assert names(locktrace, "a/logs/out.log", "b/logs/out.log") == ["a", "b"]
    assert names(locktrace, "x/s1.log", "y/s1.csv", "y/s2.log") == ["x/s1.log", "y/s1.csv", "s2"]


def test_the_table_shows_scores_reasons_and_the_commonest_findings(locktrace):
    paths = [locktrace.write(f"s{i}.log", log) for i, log in enumerate([HANDED_ON, OVERLAP, overlap(NASTY), ""])]
    text = run_grade(locktrace, *paths, rubric=LOCK_RUBRIC).stdout
    assert text.splitlines()[1].split() == ["s0", "100/100", "pass"]
    assert "2 of 4  ME002  Two sections overlap on the clock" in text
    assert "Needs review\n   s3: " in text
    assert "\x1b" not in text and "\n::error" not in text


def test_a_name_cannot_become_a_formula(locktrace):
    paths = [locktrace.write(name, OVERLAP) for name in ("=1+1.log", 'a,"b.log')]
    rows = list(csv.DictReader(io.StringIO(run_grade(locktrace, *paths, "--output", "csv", rubric=LOCK_RUBRIC).stdout)))
    assert [row["name"] for row in rows] == ["'=1+1", 'a,"b']
    assert rows[1] == {"name": 'a,"b', "score": "0", "max_score": "100", "verdict": "fail", "needs_review": "false",
                       "mutual-exclusion": "0", "same_as": "", "reasons": ""}


def results(locktrace, output, log):
    return json.loads(run_grade(locktrace, locktrace.write("work.log", log), "--output", output).stdout)


def test_gradescope_gets_plain_text_and_a_test_for_each_check(locktrace):
    result = results(locktrace, "gradescope", racy(locktrace))
    assert (result["score"], result["output_format"]) == (50, "text")
    assert [(test["name"], test["score"], test["max_score"], test["status"], test["output_format"])
            for test in result["tests"]] == [("mutual-exclusion", 0, 50, "failed", "text"),
                                             ("starvation-freedom", 30, 30, "passed", "text"),
                                             ("message-bounds", 20, 20, "passed", "text")]
    assert "work.log:" in result["tests"][0]["output"] and "Fix: " in result["tests"][0]["output"]


def test_prairielearn_gets_a_fraction_or_no_grade(locktrace):
    result = results(locktrace, "prairielearn", racy(locktrace))
    assert (result["gradable"], result["score"]) == (True, 0.5)
    assert [(test["points"], test["max_points"]) for test in result["tests"]] == [(0, 50), (30, 30), (20, 20)]
    assert results(locktrace, "prairielearn", simulated(locktrace))["score"] == 1
    unreadable = results(locktrace, "prairielearn", "Segmentation fault\n")
    assert (unreadable["gradable"], unreadable["format_errors"]) == (False, ["no line could be read as an event"])


def test_prairielearn_results_stay_under_its_limit(locktrace):
    log = locktrace.write("work.log", overlap("a" * 2_000_000))
    assert len(run_grade(locktrace, log, "--output", "prairielearn").stdout) < 1 << 20


@pytest.mark.parametrize("output", ["gradescope", "prairielearn"])
def test_an_autograder_takes_one_submission(locktrace, output):
    assert "give their folder" in run_grade(locktrace, "a", "b", "--output", output, status=2).stderr


@pytest.mark.parametrize("output", OUTPUTS)
def test_an_output_replaces_only_its_own_kind(locktrace, output):
    log = locktrace.write("s.log", OVERLAP)
    printed = run_grade(locktrace, log, "--output", output).stdout
    for _ in range(2):
        assert run_grade(locktrace, log, "--output", output, "-o", "out").stdout == ""
    assert (locktrace.folder / "out").read_text() == printed
    for other in log, locktrace.write("mine", "name,score\n{}"):
        before = (locktrace.folder / other).read_bytes()
        run_grade(locktrace, log, "--output", output, "-o", other, status=2)
        assert (locktrace.folder / other).read_bytes() == before


def test_feedback_cites_lines_gives_the_fix_and_names_nobody_else(locktrace):
    run = racy(locktrace)
    paths = locktrace.write("s1.log", run), locktrace.write("s2.log", run), locktrace.write("s3.log", "")
    for _ in range(2):
        run_grade(locktrace, *paths, "--feedback", "out/new", "--pages")
    folder = locktrace.folder / "out/new"
    assert sorted(os.listdir(folder)) == ["index.html", "s1.html", "s1.txt", "s2.html", "s2.txt", "s3.html", "s3.txt"]
    text = (folder / "s1.txt").read_text()
    assert text.startswith("locktrace feedback for s1: 50 of 100 points\n")
    assert "s1.log:" in text and "First wrong step" in text and "Fix: " in text and "s2" not in text
    assert "Why a teacher should look at this score" in (folder / "s3.txt").read_text()
    assert 'href="./s1.html"' in (folder / "index.html").read_text()


def test_feedback_files_have_safe_and_distinct_names(locktrace):
    paths = "in/-rf.log", "in/.x.log", "in/a b.log", "in/A_b.log", "in/é\n.log", "in/index.log", "in/" + "n" * 250
    run_grade(locktrace, *(locktrace.write(path, HANDED_ON) for path in paths), "--feedback", "out")
    assert set(os.listdir(locktrace.folder / "out")) == \
        {"_rf.txt", "_x.txt", "a_b.txt", "A_b-2.txt", "é_.txt", "index-2.txt", "n" * 100 + ".txt"}


def test_feedback_never_replaces_a_file_that_is_not_ours(locktrace):
    mine = locktrace.write("out/s1.txt", "my own notes")
    done = run_grade(locktrace, locktrace.write("s1.log", OVERLAP), locktrace.write("s2.log", OVERLAP),
                     "--feedback", "out", status=2)
    assert "out/s1.txt exists" in done.stderr and "2 submissions" in done.stdout
    assert (locktrace.folder / mine).read_text() == "my own notes"
    assert (locktrace.folder / "out/s2.txt").exists()


def test_feedback_never_changes_a_submission(locktrace):
    locktrace.write("s1/out.log", OVERLAP)
    assert "would change the submission s1" in run_grade(locktrace, "s1", "--feedback", "s1/a/b", status=2).stderr
    assert os.listdir(locktrace.folder / "s1") == ["out.log"]
    run_grade(locktrace, locktrace.write("s2.txt", ""), "--feedback", ".", status=2)
    assert (locktrace.folder / "s2.txt").read_text() == ""


def test_the_sample_autograder(locktrace):
    course, home = locktrace.root / "samples/course", locktrace.folder
    shutil.copytree(course / "class/s02", home / "submission")
    locktrace.write("source/rubric.yaml", (course / "rubric.yaml").read_text())
    (home / "results").mkdir()
    (home / "locktrace").symlink_to(locktrace.binary)
    subprocess.run([course / "gradescope/run_autograder"], check=True,
                   env={**os.environ, "AUTOGRADER": str(home), "PATH": f"{home}{os.pathsep}{os.environ['PATH']}"})
    assert json.loads((home / "results/results.json").read_text())["score"] == 50
