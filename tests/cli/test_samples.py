"""Each sample shows what samples/README.md says it does."""
import pytest


@pytest.mark.parametrize("arguments, failing", [
    ("samples/correct.jsonl", set()),
    ("samples/race", {"mutual-exclusion"}),
    ("samples/starved.csv --ending complete", {"starvation-freedom"}),
    ("samples/free-text/printers.log --format samples/free-text/format.yaml", set()),
])
def test_verdict(locktrace, arguments, failing):
    report = locktrace.json("check", *arguments.split(), cwd=locktrace.root, status=1 if failing else 0)
    assert {check["name"] for check in report["checks"] if check["verdict"] == "fail"} == failing
    assert report["trace"]["unmatched_lines"] == 0
