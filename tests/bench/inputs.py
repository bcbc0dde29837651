"""Writes workloads as logs, once: they are kept in a cache folder until the code that writes them changes."""
import gzip
import hashlib
import json
import os
import random
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, astuple, dataclass
from pathlib import Path

from workloads import Answer, Event, Workload

HERE = Path(__file__).resolve().parent
START = 1_798_797_600  # 2027-01-01T10:00:00Z

Writer = Callable[[Workload, Iterator[tuple[str, Event]]], Iterator[str]]


def times() -> Iterator[str]:
    draw = random.Random(2).random
    second, microsecond = START, 0
    while True:
        prefix = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(second))
        while microsecond < 1_000_000:
            yield f"{prefix}.{microsecond:06}Z"
            microsecond += 50 + int(draw() * 400)
        second, microsecond = second + 1, microsecond - 1_000_000


def text_lines(workload: Workload, events: Iterator[tuple[str, Event]]) -> Iterator[str]:
    for when, event in events:
        yield f"{when} {workload.wording[str(event[1])].format(*event).removesuffix(' ts=')}\n"


def csv_lines(workload: Workload, events: Iterator[tuple[str, Event]]) -> Iterator[str]:
    yield ",".join(("time", *workload.fields)) + "\n"
    row = ",%s" * len(workload.fields) + "\n"
    for when, event in events:
        yield when + row % event


def json_lines(workload: Workload, events: Iterator[tuple[str, Event]]) -> Iterator[str]:
    for when, event in events:
        members = [f',"{field}":{value!r}' for field, value in zip(workload.fields, event) if value != ""]
        yield f'{{"time":"{when}"' + "".join(members).replace("'", '"') + "}\n"


def logfmt_lines(workload: Workload, events: Iterator[tuple[str, Event]]) -> Iterator[str]:
    for when, event in events:
        pairs = [f" {field}={value}" for field, value in zip(workload.fields, event) if value != ""]
        yield f"time={when}{''.join(pairs)}\n"


WRITERS: dict[str, Writer] = {"log": text_lines, "csv": csv_lines, "jsonl": json_lines, "logfmt": logfmt_lines}


def cache_folder() -> Path:
    code = (HERE / "workloads.py").read_bytes() + (HERE / "inputs.py").read_bytes()
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return home / "locktrace-bench" / hashlib.sha256(code).hexdigest()[:12]


@dataclass(frozen=True)
class Input:
    workload: Workload
    suffix: str  # a key of WRITERS, with .gz after it if compressed

    @property
    def syntax(self) -> str:
        return self.suffix.removesuffix(".gz")

    @property
    def format_file(self) -> Path:
        return HERE / "formats" / f"{self.workload.kind}.yaml"

    def make(self) -> tuple[Path, Answer]:
        name = "-".join(map(str, (self.workload.kind, *astuple(self.workload))))
        path = cache_folder() / f"{name}.{self.suffix}"
        # The answer is written last, so a log whose writing was interrupted is written again.
        answer_path = path.with_name(f"{path.name}.answer")
        if not (answer_path.exists() and path.exists()):
            path.parent.mkdir(parents=True, exist_ok=True)
            answer = self.write(path) if self.suffix == self.syntax else self.compress(path)
            answer_path.write_text(json.dumps(asdict(answer)))
        return path, Answer(**json.loads(answer_path.read_text()))

    def write(self, path: Path) -> Answer:
        answer = Answer()

        def timed_events() -> Iterator[tuple[str, Event]]:
            for answer.events, pair in enumerate(zip(times(), self.workload.run(answer)), 1):
                yield pair

        with path.open("w") as log:
            log.writelines(WRITERS[self.syntax](self.workload, timed_events()))
        return answer

    def compress(self, path: Path) -> Answer:
        plain_path, answer = Input(self.workload, self.syntax).make()
        with plain_path.open("rb") as plain, gzip.open(path, "wb", compresslevel=6) as packed:
            shutil.copyfileobj(plain, packed)
        return answer
