"""Runs the binary that $LOCKTRACE names, in a folder of the test's own."""
import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


class Locktrace:
    def __init__(self, folder):
        self.binary = str(Path(os.environ.get("LOCKTRACE", ROOT / "build/locktrace")).resolve())
        self.folder = folder
        self.root = ROOT

    def __call__(self, *arguments, status=None, input="", env=None, **popen):
        """The finished process. `status`, if given, is the exit code that it must have."""
        environment = {key: value for key, value in os.environ.items() if not key.startswith("GITHUB_")}
        popen = {"cwd": self.folder, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 120, **popen}
        done = subprocess.run([self.binary, *map(str, arguments)], input=input, env={**environment, **(env or {})},
                              encoding="utf-8" if isinstance(input, str) else None, **popen)
        assert done.returncode in ((0, 1, 2, 3) if status is None else (status,)), (done.stdout, done.stderr)
        return done

    def json(self, *arguments, **options):
        """The command's output with `--output json`, parsed."""
        done = self(*arguments, "--output", "json", **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def write(self, name, content):
        """Writes text, bytes, or a list of events as JSON Lines, and returns the name."""
        if isinstance(content, list):
            content = "".join(json.dumps(event) + "\n" for event in content)
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name


@pytest.fixture
def locktrace(tmp_path):
    return Locktrace(tmp_path)
