"""./run on machines made of stand-ins for the package and build tools."""
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
UTILITIES = "bash", "cat", "cp", "dirname", "env", "mkdir", "nproc", "readlink", "sed", "sort", "tr"


class Machine:
    def __init__(self, folder):
        self.folder = folder
        self.project = folder / "a project"
        shutil.copytree(ROOT / "scripts", self.project / "scripts")
        shutil.copy(ROOT / "run", self.project)
        (folder / "bin").mkdir()
        for utility in UTILITIES:
            (folder / "bin" / utility).symlink_to(shutil.which(utility))
        self.program("locktrace", 'echo "$PWD" "$@"; cat; exit 3')
        self.program("cmake", f'cat; echo "ninja: no work to do."; cp "$PATH/locktrace" "{self.project}/build"')

    def program(self, name, script):
        path = self.folder / "bin" / name
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def debian(self, user, missing):
        self.program("id", f"echo {user}")
        self.program("dpkg-query", f'for name; do [ "$name" = "{missing}" ] || echo "<installed $name>"; done')
        self.program("apt-get", 'cat; echo apt-get "$@"')

    def run(self):
        return subprocess.run([self.project / "run", "check", "-"], cwd=self.folder, input="a log\n", text=True,
                              env={"PATH": str(self.folder / "bin")}, capture_output=True, timeout=60)

    def chatter(self):
        """What a run that reaches locktrace, with the caller's directory, arguments and input, says on the way."""
        done = self.run()
        assert (done.returncode, done.stdout) == (3, f"{self.folder} check -\na log\n"), done.stderr
        return done.stderr.splitlines()


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_up_to_date_is_quiet_and_needs_no_test_package(machine):
    machine.debian(user=0, missing="libcmocka-dev")
    assert machine.chatter() == []


@pytest.mark.parametrize("user", [0, 1000])
def test_missing_package_is_announced_then_installed(machine, user):
    machine.debian(user, missing="libcsv-dev")
    machine.program("sudo", 'echo sudo; "$@"')
    said = machine.chatter()
    assert said[0] == "Installing with apt-get: libcsv-dev"
    assert said[-1] == "apt-get -qq install -y --no-install-recommends libcsv-dev"
    assert ("sudo" in said) == (user != 0)


def test_without_sudo_a_failed_build_names_what_is_missing(machine):
    machine.debian(user=1000, missing="libcsv-dev")
    machine.program("cmake", "exit 1")
    done = machine.run()
    assert done.returncode == 2
    assert done.stderr == "These packages are needed, as Debian and Ubuntu name them: libcsv-dev\n"


def test_elsewhere_packages_are_named_only_if_the_build_fails(machine):
    assert machine.chatter() == []
    machine.program("cmake", "exit 1")
    done = machine.run()
    assert done.returncode == 2
    assert "libpcre2-dev" in done.stderr
