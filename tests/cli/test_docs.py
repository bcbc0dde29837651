"""Holds the manual to the program. Each kind of claim has a test, which runs on the pages that make such claims."""
import os
import re
import shutil
import subprocess

import pytest
import yaml

import manual
from manual import ROOT

PAGES = {str(page.relative_to(ROOT)): page.read_text(encoding="utf-8")
         for pattern in ("README.md", "CONTRIBUTING.md", "docs/*.md", "samples/**/README.md")
         for page in sorted(ROOT.glob(pattern))}
# CONTRIBUTING.md shows how to add these, so they must not exist.
INVENTED = {"checkers/aborts.c", "schemas/formats/turnstile.yaml", "src/report/brief.c", "AB001"}


def yaml_blocks(text):
    return manual.blocks(text, "yaml")


def shows_output(text):
    return any(line not in manual.ELISIONS for _, shown in manual.examples(text) for line in shown)


def pages_with(find):
    return pytest.mark.parametrize("page", [page for page, text in PAGES.items() if find(text)])


@pytest.mark.parametrize("page", PAGES)
def test_each_page_makes_a_claim_that_is_checked(page):
    """Links do not count: they say nothing about the program."""
    finders = shows_output, yaml_blocks, manual.command_lines, manual.lone_options, manual.codes, manual.paths
    assert any(find(PAGES[page]) for find in finders)


@pages_with(lambda text: manual.blocks(text, "console"))
def test_examples_print_what_is_shown(page, locktrace, tmp_path_factory):
    """The examples of one page share a scratch folder, with a copy of samples/."""
    programs = tmp_path_factory.mktemp("bin")
    (programs / "locktrace").symlink_to(locktrace.binary)
    (locktrace.folder / "run").symlink_to(locktrace.binary)
    shutil.copytree(ROOT / "samples", locktrace.folder / "samples")
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GITHUB_")}
    environment["PATH"] = f"{programs}{os.pathsep}{environment['PATH']}"

    examples = list(manual.examples(PAGES[page]))
    assert examples
    for command, shown in examples:
        done = subprocess.run(["bash", "-c", command], cwd=locktrace.folder, env=environment, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", timeout=120)
        transcript = f"{page}\n$ {command}\n{done.stdout}"
        # An example may end in an error only if it shows one.
        shows_error = any(line.startswith("locktrace:") for line in shown)
        assert done.returncode in ((2,) if shows_error else (0, 1, 3)), transcript
        assert manual.shows(shown, done.stdout), transcript


@pages_with(yaml_blocks)
def test_yaml_examples_load(page, locktrace):
    """locktrace loads those that are its own kinds of file. The rest are for CI services."""
    shutil.copy(ROOT / "samples/rules.sql", locktrace.folder)
    shutil.copy(ROOT / "samples/free-text/format.yaml", locktrace.folder)
    log = ROOT / "samples/correct.jsonl"
    for block in yaml_blocks(PAGES[page]):
        keys = yaml.safe_load(block).keys()
        file = locktrace.write("example.yaml", block)
        if "points" in keys:
            locktrace("grade", "--rubric", file, log, status=0)
        elif keys & {"algorithm", "ending"}:
            assert locktrace("check", "--settings", file, log).returncode != 2, block
        elif keys & {"rules", "extends", "fields", "samples"}:
            locktrace("format", "test", file, status=0)


@pages_with(manual.command_lines)
def test_commands_take_the_options_shown(page, locktrace):
    for command, rest in manual.command_lines(PAGES[page]):
        assert set(manual.options(rest)) <= set(manual.options(locktrace(command, "--help", status=0).stdout)), command


def all_options(locktrace):
    commands = re.findall(r"^  ([a-z]+)  ", locktrace("--help", status=0).stdout, re.M)
    return {option for command in commands for option in manual.options(locktrace(command, "--help", status=0).stdout)}


@pages_with(manual.lone_options)
def test_options_exist(page, locktrace):
    assert set(manual.lone_options(PAGES[page])) - all_options(locktrace) == set()


def test_every_option_is_in_the_manual(locktrace):
    assert all_options(locktrace) - set(manual.options("".join(PAGES.values()))) == set()


@pages_with(manual.codes)
def test_codes_exist(page, locktrace):
    known = manual.codes(locktrace("explain", "--output", "markdown", status=0).stdout)
    assert set(manual.codes(PAGES[page])) - set(known) - INVENTED == set()


@pages_with(manual.paths)
def test_paths_exist(page):
    assert [path for path in manual.paths(PAGES[page]) if path not in INVENTED and not manual.path_exists(path)] == []


@pages_with(manual.links)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in manual.links(PAGES[page]):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        assert not anchor or anchor in manual.anchors(target.read_text(encoding="utf-8")), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    listed = {file for file, _ in manual.links(PAGES["README.md"])}
    assert {page for page in PAGES if page.startswith("docs/")} - listed == set()


def test_examples_are_found_with_their_continuations():
    page = "```sh\n$ no\n```\n```console\n$ a \\\n  b\nout\n$ c 'd\ne'\n```\n"
    assert list(manual.examples(page)) == [("a \\\n  b", ["out"]), ("c 'd\ne'", [])]


def test_shown_lines_keep_their_order_and_say_where_some_are_left_out():
    assert manual.shows(["a", "…", "c"], "a\nb\nc\n")
    assert not manual.shows(["c", "...", "a"], "a\nb\nc\n")
    assert not manual.shows(["a", "c"], "a\nb\nc\n")


def test_claims_are_found_in_prose():
    page = "# A `b`, c?\n`locktrace check --x`, `--y 1`, `git --z`, ME001, `src/a.c`, `P1.log`, [d](e.md#f), [g](#h)\n"
    assert manual.anchors(page) == {"a-b-c"}
    assert manual.command_lines(page) == [("check", " --x")]
    assert (manual.lone_options(page), manual.codes(page), manual.paths(page)) == (["--y"], ["ME001"], ["src/a.c"])
    assert manual.links(page) == [("e.md", "f"), ("", "h")]
    assert manual.path_exists("samples/race/") and not manual.path_exists("src/a.c")
