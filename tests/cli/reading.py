"""What the tests of reading share: a small log, and a way to see what was read."""

COLUMNS = ["time", "process", "event"]
ROWS = [["2027-01-01T10:00:00.100Z", "A", "enter"], ["2027-01-01T10:00:01.200Z", "A", "exit"],
        ["2027-01-01T10:00:02.300Z", "B", "enter"], ["2027-01-01T10:00:03.400Z", "B", "exit"]]
EVENTS = [dict(zip(COLUMNS, row)) for row in ROWS]
LOGFMT = "".join(f"time={time} process={process} event={event}\n" for time, process, event in ROWS)
CSV = "".join(",".join(row) + "\n" for row in [COLUMNS, *ROWS])
# The columns of `read` that the small log fills, and what they hold.
BASIC = "substr(utc, 1, 23) || 'Z', process, event"
WORDS = "rules: [{match: 'takes', event: enter}, {match: 'drops', event: exit}]\n"


def read(locktrace, columns, *arguments, **options):
    """Each event's values of these columns of the `events` view; the value alone if there is one column."""
    rows = locktrace.json("query", f"SELECT {columns} FROM events ORDER BY seq", *arguments, status=0, **options)
    return [list(row.values()) if len(row) > 1 else next(iter(row.values())) for row in rows]


def read_with(locktrace, columns, format_text, log, *arguments):
    locktrace.write("f.yaml", format_text)
    return read(locktrace, columns, "--format", "f.yaml", locktrace.write("a.log", log), *arguments)


def remarks(locktrace, *arguments):
    return [(remark.get("file"), remark.get("line"), remark["text"])
            for remark in locktrace.json("check", *arguments)["remarks"]]


def refusal(locktrace, *arguments, **options):
    return locktrace("check", *arguments, status=2, **options).stderr
