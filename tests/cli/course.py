"""Rubrics and submissions that the tests of `grade` share."""
import json
from datetime import datetime, timedelta

RUBRIC = """\
algorithm: ricart-agrawala
ending: complete
processes: 4
entries: 3
points: {mutual-exclusion: 50, starvation-freedom: 30, message-bounds: 20}
"""
LOCK_RUBRIC = "points: {mutual-exclusion: 100}\n"


def simulated(locktrace, *options, seed=1, processes=4, entries=3, algorithm="ricart-agrawala"):
    done = locktrace("simulate", "--algorithm", algorithm, "--processes", processes, "--entries", entries,
                     "--seed", seed, *options, status=0)
    return [json.loads(line) for line in done.stdout.splitlines()]


def racy(locktrace, **shape):
    return simulated(locktrace, "--bug", "reply-while-inside", **shape)


def shifted(events, seconds):
    spelling = "%Y-%m-%dT%H:%M:%S.%fZ"
    return [{**event, "time": (datetime.strptime(event["time"], spelling) + timedelta(seconds=seconds))
             .strftime(spelling)} for event in events]


def without(events, *keys):
    return [{key: value for key, value in event.items() if key not in keys} for event in events]


def write_by_process(locktrace, pattern, events):
    for process in {event["process"] for event in events}:
        locktrace.write(pattern.format(process), [event for event in events if event["process"] == process])


def run_grade(locktrace, *arguments, rubric=RUBRIC, status=0, **options):
    return locktrace("grade", "--rubric", locktrace.write("rubric.yaml", rubric), *arguments, status=status, **options)


def grades(locktrace, *arguments, rubric=RUBRIC):
    done = run_grade(locktrace, *arguments, "--output", "json", rubric=rubric)
    assert done.stderr == ""
    return json.loads(done.stdout)["submissions"]


def grade_of(locktrace, submission, rubric=RUBRIC):
    """The submission is a path, or a list of events."""
    path = submission if isinstance(submission, str) else locktrace.write("work.jsonl", submission)
    [grade] = grades(locktrace, path, rubric=rubric)
    return grade


def outcome(grade):
    return grade["score"], grade["verdict"], grade["needs_review"]


FULL_MARKS = 100, "pass", False
