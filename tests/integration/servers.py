"""Starts servers of the tests' own on loopback, and checks their logs.

No test depends on how fast the machine is: each waits for the state that it needs, and PATIENCE only ends a hang.
"""
import contextlib
import json
import os
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HOST = "127.0.0.1"
PATIENCE = 120
LOCKTRACE = os.environ.get("LOCKTRACE", Path(__file__).resolve().parents[2] / "build/locktrace")


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)


def has_text(path, text):
    return path.exists() and text in path.read_text(errors="replace")


def free_port():
    with socket.socket() as listener:
        listener.bind((HOST, 0))
        return listener.getsockname()[1]


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen([str(word) for word in command], **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(PATIENCE)
            finally:
                process.kill()


def wait_until_ready(server, log, text):
    """No client connects before the server itself says that the port is its own."""
    wait_until(lambda: has_text(log, text) or server.poll() is not None, "the server to start")
    assert server.poll() is None, log.read_text() if log.exists() else "the server did not start"


def in_threads(*jobs):
    with ThreadPoolExecutor(len(jobs)) as pool:
        return [future.result(PATIENCE) for future in [pool.submit(job) for job in jobs]]


class Report:
    def __init__(self, log):
        done = subprocess.run([LOCKTRACE, "check", "--output", "json", log], capture_output=True, timeout=PATIENCE)
        assert done.stdout, done.stderr
        report = json.loads(done.stdout)
        self.verdict, self.sections = report["verdict"], report["trace"]["sections"]
        self.findings = [finding for check in report["checks"] for finding in check["findings"]
                         if finding["severity"] != "note"]
        self.codes = sorted(finding["code"] for finding in self.findings)

    def processes(self, code):
        """Those whose lines the findings of this code cite."""
        return {event["process"] for finding in self.findings if finding["code"] == code for event in finding["events"]}
