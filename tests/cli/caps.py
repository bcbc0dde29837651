"""Caps on processor time and memory, to pass as `preexec_fn`. They stop a runaway; tests/bench does the timing."""
import os
import resource


def capped(seconds=30):
    """A sanitizer is slower, and reserves memory that it never uses: with one, only time is capped, and loosely."""
    with open(os.environ["LOCKTRACE"], "rb") as binary:
        sanitized = b"san_init" in binary.read()

    def cap():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (100 if sanitized else seconds,) * 2)
        if not sanitized:
            resource.setrlimit(resource.RLIMIT_DATA, (500 << 20,) * 2)
    return cap
