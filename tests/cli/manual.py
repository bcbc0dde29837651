"""Finds what a page of the manual claims: its examples, links, names and paths."""
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ELISIONS = "…", "..."
FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.M | re.S)
SPAN = re.compile(r"`([^`]+)`")


def blocks(text, *languages):
    return [re.sub(f"^{indent}", "", block, flags=re.M)
            for indent, language, block in FENCED.findall(text) if language in languages]


def spans(text):
    """What stands between backquotes, outside the fenced blocks."""
    return [" ".join(span.split()) for span in SPAN.findall(FENCED.sub("", text))]


def examples(text):
    """Each `$ ` command, with its continuation lines, and the lines shown below it."""
    for block in blocks(text, "console"):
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


def shows(shown, printed):
    """Whether the printed text is the shown lines, where an elision stands for any lines. An example may show none."""
    lines = (r"(?:.*\n)*?" if line.strip() in ELISIONS else re.escape(line.rstrip()) + r" *\n" for line in shown)
    return not shown or bool(re.fullmatch("".join(lines), printed))


def links(text):
    """The file and the anchor of each link within the project. Either may be empty."""
    return re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", SPAN.sub("", FENCED.sub("", text)))


def anchors(text):
    """The anchors that GitHub gives to the headings."""
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", text), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def command_lines(text):
    """The command and the rest of each call of locktrace that the page shows and the tests do not run."""
    lines = spans(text) + "".join(blocks(text, "sh", "yaml")).splitlines()
    return [call for line in lines for call in re.findall(r"(?:^|[-:] )(?:locktrace|\./run) ([a-z]+)([^|>#]*)", line)]


def options(text):
    return re.findall(r"(?<![\w-])--[a-z][a-z-]*", text)


def lone_options(text):
    """Options in backquotes with no program's name in front, which are therefore locktrace's."""
    return [option for span in spans(text) if span.startswith("--") for option in options(span)]


def codes(text):
    return re.findall(r"\b[A-Z]{2,3}0\d\d\b", FENCED.sub("", text))


def paths(text):
    """The project's files and folders that are named in backquotes or in a shell block."""
    words = " ".join(spans(text) + blocks(text, "sh")).split()
    in_top_folder = r"(src|checkers|schemas|scripts|tests|samples|docs|cmake|\.ci)/[\w./*\[\]-]*"
    return [word for word in words if re.fullmatch(rf"{in_top_folder}|[\w/]+\.(c|h|cpp|py)", word)]


def path_exists(path):
    """A source file may be named by the end of its path, as in `order/handover.h`."""
    folders = ("src/**", "checkers/**", "tests/**") if re.search(r"\.(c|h|cpp|py)$", path) else ()
    return any(any(ROOT.glob(f"{folder}/{path}".rstrip("/"))) for folder in (".", *folders))
