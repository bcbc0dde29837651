"""Times locktrace beside its peers on seeded logs, and checks every answer. Prints a Markdown table."""
import argparse
import fnmatch
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from inputs import DERIVED_FORMS, Input, cache_folder
from programs import Command, Job
from rows import ROWS, Row
from workloads import LockLog, RicartAgrawala

COLUMNS = ("Row", "Program", "Wall, s", "CPU, s", "Peak, MB", "CPU ns an event", "Bytes an event",
           "Wall / ours", "CPU / ours")
WIDTHS = [max(len(row.name) for row in ROWS), 9, *map(len, COLUMNS[2:])]


class WrongAnswer(Exception):
    pass


@dataclass
class Contender:
    command: Command
    peak: int = 0
    walls: list[float] = field(default_factory=list)
    cpus: list[float] = field(default_factory=list)

    @property
    def name(self) -> str:
        return Path(self.command.program or self.command.words[0]).name


def run_checked(contender: Contender, job: Job, wrapper: list[str]) -> tuple[float, float]:
    """Runs the command once, and returns its wall and CPU seconds."""
    command = contender.command
    job.output.unlink(missing_ok=True)
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(wrapper + command.words, stdin=subprocess.DEVNULL, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != command.status:
            raise WrongAnswer(f"{contender.name} exited with {process.returncode}, not {command.status}")
        output.seek(0)
        found = command.found(output.read())
    if found != command.expected:
        raise WrongAnswer(f"{contender.name} found {found}, not {command.expected}")
    return wall, usage.ru_utime + usage.ru_stime


def warm_up(contender: Contender, job: Job) -> None:
    """Also takes the peak memory, through GNU time: a direct child's would count this process's own."""
    with tempfile.NamedTemporaryFile("r") as peak:
        run_checked(contender, job, ["time", "--quiet", "--format=%M", f"--output={peak.name}"])
        contender.peak = int(peak.read()) * 1024


def print_line(*cells: str) -> None:
    print("| " + " | ".join(cell.ljust(width) for cell, width in zip(cells, WIDTHS)) + " |", flush=True)


def measure(row: Row, job: Job, runs: int) -> None:
    contenders = [Contender(row.ours(job))]
    for peer in (Contender(program(job)) for program in row.peers):
        if shutil.which(peer.command.program or peer.command.words[0]):
            contenders.append(peer)
        else:
            print(f"{row.name}: {peer.name} is not installed", file=sys.stderr)
    for contender in contenders:
        warm_up(contender, job)
    # In turn, so that a change in the machine's load falls on all alike.
    for contender in contenders * runs:
        wall, cpu = run_checked(contender, job, [])
        contender.walls.append(wall)
        contender.cpus.append(cpu)

    medians = [(statistics.median(each.walls), statistics.median(each.cpus)) for each in contenders]
    our_wall, our_cpu = medians[0]
    for contender, (wall, cpu) in zip(contenders, medians):
        print_line(row.name, contender.name, f"{wall:.3f}", f"{cpu:.3f}", f"{contender.peak / 1e6:.0f}",
                   f"{cpu * 1e9 / job.answer.events:.0f}", f"{contender.peak / job.answer.events:.0f}",
                   f"{wall / our_wall:.2f}", f"{cpu / our_cpu:.2f}")


def seeded(row: Row, seed: int) -> Row:
    workload = row.input.workload
    if not isinstance(workload, LockLog | RicartAgrawala):
        return row
    return replace(row, input=replace(row.input, workload=replace(workload, seed=seed)))


def write_inputs(rows: list[Row]) -> None:
    """On all cores, but for the logs that are made from another."""
    with ProcessPoolExecutor() as pool:
        list(pool.map(Input.make, {row.input for row in rows if row.input.form not in DERIVED_FORMS}))


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__,
                                     epilog=f"Logs are kept in {cache_folder().parent}; delete it to free the space.")
    parser.add_argument("rows", nargs="*", default=["*"], help="names of rows, or globs such as 'check-*'")
    parser.add_argument("--list", action="store_true", help="print the rows' names")
    parser.add_argument("--inputs", action="store_true", help="only write the rows' logs, and print their paths")
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each program; the median is shown")
    parser.add_argument("--seed", type=int, default=1, help="another seed gives other logs of the same kinds")
    parser.add_argument("--locktrace", default="locktrace", help="the binary to time")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be 1 or more")
    for glob in options.rows:
        if not fnmatch.filter((row.name for row in ROWS), glob):
            parser.error(f"no row is named {glob}; see --list")
    rows = [seeded(row, options.seed) for row in ROWS
            if any(fnmatch.fnmatch(row.name, glob) for glob in options.rows)]
    if not options.list:
        write_inputs(rows)
    if options.list or options.inputs:
        for row in rows:
            print(row.input.make()[0] if options.inputs else row.name)
        return 0

    print_line(*COLUMNS)
    print_line(*("-" * width for width in WIDTHS))
    status = 0
    for row in rows:
        with tempfile.TemporaryDirectory() as scratch:
            log, answer = row.input.make()
            log = row.caching(log, Path(scratch))
            job = Job(options.locktrace, row.input, log, answer, Path(scratch, "output"), row.format)
            try:
                measure(row, job, options.runs)
            except WrongAnswer as error:
                print(f"{row.name}: {error}", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
