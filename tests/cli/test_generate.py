"""The man page and the completions, each run by the program that it is for."""
import os
import pty
import select
import subprocess

import pytest


@pytest.fixture
def generated(locktrace):
    locktrace.write("my.log", "")
    return lambda kind, name: locktrace.write(name, locktrace("generate", kind, status=0).stdout)


def output_of(locktrace, *command):
    done = subprocess.run(command, cwd=locktrace.folder, capture_output=True, text=True, check=True,
                          env={**os.environ, "HOME": str(locktrace.folder), "LC_ALL": "C.UTF-8"})
    assert done.stderr == ""
    return done.stdout


def test_the_man_page_renders_with_no_warning(locktrace, generated):
    generated("man", "locktrace.1")
    page = output_of(locktrace, "groff", "-man", "-ww", "-Tutf8", "-P-cbou", "locktrace.1")
    for phrase in "locktrace ingest LOGS -o FILE.db", "--max-wait DURATION", "starvation-freedom", "EXIT STATUS":
        assert phrase in page


COMPLETIONS = [("che", "check"), ("check --max-w", "--max-wait"), ("check --output sa", "sarif"),
               ("check --algorithm suz", "suzuki-kasami"), ("check --require starv", "starvation-freedom"),
               ("check --format logf", "logfmt"), ("check --fair my", "my.log"), ("ingest -o my", "my.log"),
               ("generate fi", "fish")]


@pytest.mark.parametrize("typed, offered", COMPLETIONS + [("check --output = sa", "sarif")])
def test_bash(locktrace, generated, typed, offered):
    script = f"source ./{generated('bash', 'script')}; COMP_WORDS=(locktrace {typed}); " \
             "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _locktrace; echo ${COMPREPLY[@]}"
    assert output_of(locktrace, "bash", "-c", script).split() == [offered]


@pytest.mark.parametrize("typed, offered", COMPLETIONS)
def test_fish(locktrace, generated, typed, offered):
    script = f"function locktrace; end; source {generated('fish', 'script')}; complete -C 'locktrace {typed}'"
    assert output_of(locktrace, "fish", "--no-config", "-c", script).split()[0] == offered


def test_zsh(locktrace, generated):
    generated("zsh", "_locktrace")
    master, terminal = pty.openpty()
    with subprocess.Popen(["zsh", "-fi"], cwd=locktrace.folder, stdin=terminal, stdout=terminal, stderr=terminal,
                          start_new_session=True, env={**os.environ, "TERM": "xterm"}) as shell:
        def type_line(line):
            os.write(master, line.encode())
            seen = b""
            while b"DONE" not in seen:
                assert select.select([master], [], [], 30)[0], seen
                seen += os.read(master, 4096)

        try:
            type_line("fpath=($PWD $fpath); autoload compinit; compinit -uD; "
                      "locktrace() { print -r -- ${@[-1]} >>got; echo DO''NE }; echo DO''NE\n")
            for typed, _ in COMPLETIONS:
                type_line(f"locktrace {typed}\t\n")
        finally:
            shell.kill()
    assert (locktrace.folder / "got").read_text().replace("=", "").split() == [offered for _, offered in COMPLETIONS]
