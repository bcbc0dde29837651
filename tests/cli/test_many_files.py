"""Small files share a batch, and a long series of files is judged by a sample. Neither may change what is read."""
import gzip
import json
import random

import pytest
from reading import WORDS, read, remarks

RULES = r"""
prefix: '^(?<time>[\d:.]+) '
rules:
  - {match: 'takes (?<lock>\w+)', event: enter}
  - {match: 'drops (?<lock>\w+)', event: exit}
  - {match: 'again', new_run: true}
"""
PLAIN = ["takes a", "drops a", "takes b", "drops b", "is idle"]


def random_file(draw):
    """Most have only events and lines that are counted. The others end their batch, each in its own way."""
    texts = draw.choices(PLAIN, k=draw.randrange(5))
    for odd in ["again", "acquired the lock", "will unlock"]:
        if draw.random() < 0.1:
            texts.insert(draw.randrange(len(texts) + 1), odd)
    lines = [f"{draw.choice(['23:59', '00:00', '12:30'])}:{second:02}.5 {text}" for second, text in enumerate(texts)]
    return "".join(f"{line}\n" for line in lines + ["99:99:99 takes a"] * (draw.random() < 0.1))


@pytest.mark.parametrize("seed", range(4))
def test_small_files_are_read_as_they_are_with_a_batch_each(locktrace, seed):
    """A format that remembers a value gets a batch for each file."""
    draw = random.Random(seed)
    for process in range(40):
        for suffix in ["", ".1", ".2"][:draw.choice([1, 1, 3])]:
            locktrace.write(f"logs/p{process}.log{suffix}", random_file(draw))

    def result(rules):
        arguments = ["--format", locktrace.write("f.yaml", rules), "logs"]
        return read(locktrace, "*", *arguments), locktrace.json("check", *arguments)

    shared = result(RULES)
    assert len(shared[0]) > 50
    assert shared == result(RULES + "  - {match: 'never (?<lock>here)', remember: [lock]}\n")


def write_series(locktrace, text_of):
    for number in range(300):
        locktrace.write(f"logs/client-{number}.log", text_of(number))


def hold(number, layout):
    return "".join(layout(f"2027-01-01T10:{number // 60:02}:{number % 60:02}.{tenth}00Z", event) + "\n"
                   for tenth, event in [(1, "enter"), (5, "exit")])


def as_json(time, event):
    return json.dumps({"time": time, "event": event})


def test_a_file_that_starts_unlike_its_series_gets_its_own_reader(locktrace):
    write_series(locktrace, lambda n: hold(n, "time={} event={}".format if n == 2 else as_json))
    assert read(locktrace, "process", "logs") == [f"client-{n}" for n in range(300) for _ in range(2)]


def test_a_series_whose_samples_differ_is_judged_file_by_file(locktrace):
    write_series(locktrace, lambda n: "# a log\n" + hold(n, "time={} event={}".format if n % 7 else as_json))
    assert len(read(locktrace, "process", "logs")) == 600
    assert not remarks(locktrace, "logs")


def test_each_wrapped_file_of_a_series_names_its_own_host(locktrace):
    write_series(locktrace, lambda n: hold(n, f"{{}} web{int(n == 2)} app[7]: event={{}}".format))
    assert set(read(locktrace, "process", "logs")) == {"web0", "web1"}


def test_a_series_whose_samples_say_nothing_of_locks_is_judged_file_by_file(locktrace):
    write_series(locktrace, lambda n: "Starting up\n" + (hold(0, as_json) if n in (1, 2) else "Nothing to do\n"))
    assert read(locktrace, "process", "logs") == ["client-1", "client-1", "client-2", "client-2"]


def test_each_file_of_a_series_shows_for_itself_whether_holds_change_thread(locktrace):
    """Only the digits of the lines tell client-2 from the others."""
    def text_of(number):
        threads = {"enter": [11, 12], "exit": [12, 11] if number == 2 else [11, 12]}
        return "".join(hold(2 * number + turn, lambda time, event: f"time={time} host=web{number:03} "
                            f"thread={threads[event][turn]} event={event}") for turn in range(2))

    write_series(locktrace, text_of)
    locktrace("check", "logs", status=0)


@pytest.mark.parametrize("keys", ["defaults: {lock: 'of {file}'}", r"file: '(?<lock>client-\d+)'"])
def test_like_lines_take_values_from_the_name_of_their_own_file(locktrace, keys):
    write_series(locktrace, lambda n: "10:00:00.5 takes the lock\n10:00:00.6 drops the lock\n" * 5)
    rules = locktrace.write("f.yaml", f"{keys}\n{WORDS}")
    locks = read(locktrace, "lock", "--format", rules, "logs")
    assert [lock.removeprefix("of ") for lock in locks] == [f"client-{n}" for n in range(300) for _ in range(10)]


def test_a_large_folder_is_opened_on_several_threads_as_on_one(locktrace):
    """Most files are read where they are. The others need the spool, or are no logs."""
    def text_of(number):
        text = hold(number, as_json)
        falling = "".join(reversed((text + hold(number + 400, as_json)).splitlines(keepends=True)))
        odd = [gzip.compress(text.encode()), text.encode("utf-16"), text.replace("\n", "\r"), falling, b"\1\2\3" * 99]
        return odd[number % 10] if number % 10 < len(odd) else text

    write_series(locktrace, text_of)
    locktrace.write("logs/main.c", "int main;")
    (locktrace.folder / "logs/same.log").hardlink_to(locktrace.folder / "logs/client-9.log")
    one, many = (locktrace.json("check", "--jobs", jobs, "--exclude", "client-8.log", "logs") for jobs in "14")
    assert one == many
    assert one["trace"]["sections"] == 300 - 1
