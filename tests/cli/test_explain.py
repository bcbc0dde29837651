"""`explain`, and the manual's page that is made from the same tables."""
import re


def test_a_code_has_its_meaning_causes_and_fix(locktrace):
    text = locktrace("explain", "SF002", status=0).stdout
    assert text.startswith("SF002  Waiters wait for each other  (starvation-freedom)")
    assert re.findall(r"^(Meaning|Usual causes|Fix) ", text, re.M) == ["Meaning", "Usual causes", "Fix"]


def test_a_code_may_be_typed_as_the_report_prints_it(locktrace):
    assert locktrace("explain", "[le001]").stdout == locktrace("explain", "LE001", status=0).stdout


def test_a_check_stands_for_its_codes(locktrace):
    assert re.findall(r"^CL\d+", locktrace("explain", "clocks").stdout, re.M) == ["CL001", "CL002"]


def test_an_unknown_code_suggests_the_nearest(locktrace):
    done = locktrace("explain", "ME01", status=2)
    assert "did you mean ME001?" in done.stderr and not done.stdout


def test_the_list_names_each_code_once(locktrace):
    codes = re.findall(r"^  ([A-Z]+\d{3})  ", locktrace("explain", status=0).stdout, re.M)
    assert len(codes) == len(set(codes))
    assert {"ME001", "QC004", "SF001", "WF001", "SQL001"} <= set(codes)


def test_the_manual_is_current(locktrace):
    page = (locktrace.root / "docs/codes.md").read_text(encoding="utf-8")
    assert locktrace("explain", "--output", "markdown").stdout == page, \
        "run: build/locktrace explain --output markdown > docs/codes.md"
