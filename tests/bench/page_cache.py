"""Puts a log into the kernel's cache in a known way. A program that maps the log is twice as fast on large pages."""
import os
import shutil
from collections.abc import Callable
from pathlib import Path

# Takes a log and an empty folder, and gives the log to read.
Caching = Callable[[Path, Path], Path]


def as_it_is(log: Path, _folder: Path) -> Path:
    return log


def appended(log: Path, folder: Path) -> Path:
    """A copy that is written a little at a time, as a service writes. That leaves it in small pages."""
    with log.open("rb") as source, (folder / log.name).open("wb", buffering=0) as copy:
        shutil.copyfileobj(source, copy, 1024)
    return folder / log.name


def from_disk(log: Path, _folder: Path) -> Path:
    """Read back in one go, as an old log is. Newer kernels then keep it in large pages."""
    with log.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        while file.read(1 << 20):
            pass
    return log
