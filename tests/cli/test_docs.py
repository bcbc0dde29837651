"""Runs the `$ ` commands in the manual's console blocks. Those of one page share a scratch copy of samples/."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ELISIONS = "…", "..."


def examples(text):
    """Each command, with its continuation lines, and the lines shown below it."""
    for indent, block in re.findall(r"^( *)```console\n(.*?)^\1```", text, re.M | re.S):
        block = re.sub(f"^{indent}", "", block, flags=re.M)
        for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, *shown = example.splitlines()
            while shown and is_unfinished(command):
                command += "\n" + shown.pop(0)
            yield command, shown


def is_unfinished(command):
    if command.endswith("\\"):
        return True
    # An open quote is an error, and an open here-document a warning.
    return bool(subprocess.run(["bash", "-n", "-c", command], capture_output=True, env={"PATH": os.defpath}).stderr)


def first_missing(shown, printed):
    remaining = (line.rstrip() for line in printed)
    wanted = (line.rstrip() for line in shown if line.strip() not in ("", *ELISIONS))
    return next((line for line in wanted if line not in remaining), None)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_print_what_is_shown(page, locktrace, tmp_path_factory):
    programs = tmp_path_factory.mktemp("bin")
    (programs / "locktrace").symlink_to(locktrace.binary)
    (locktrace.folder / "run").symlink_to(locktrace.binary)
    shutil.copytree(ROOT / "samples", locktrace.folder / "samples")
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GITHUB_")}
    environment["PATH"] = f"{programs}{os.pathsep}{environment['PATH']}"

    for command, shown in examples(page.read_text(encoding="utf-8")):
        done = subprocess.run(["bash", "-c", command], cwd=locktrace.folder, env=environment, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", timeout=120)
        transcript = f"$ {command}\n{done.stdout}"
        # An example may end in an error only if it shows one.
        assert done.returncode in ((0, 1, 2, 3) if shown else (0, 1, 3)), transcript
        assert first_missing(shown, done.stdout.splitlines()) is None, transcript


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_examples_are_found_with_their_continuations():
    page = "```sh\n$ no\n```\n```console\n$ a \\\n  b\nout\n$ c 'd\ne'\n```\n"
    assert list(examples(page)) == [("a \\\n  b", ["out"]), ("c 'd\ne'", [])]


def test_shown_lines_must_keep_their_order():
    assert first_missing(["a", "…", "c"], ["a", "b", "c"]) is None
    assert first_missing(["c", "...", "a"], ["a", "b", "c"]) == "a"
