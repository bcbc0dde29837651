"""The logging code in docs/logging.md, built and run."""
import os
import re
import shutil
import subprocess
import sys

import pytest

# By language: the tool, files whose main logs each argument as "event:fields", and how to build and run them.
PROGRAMS = {
    "c": ("cc", {"main.c": """CODE
#include <string.h>
int main(int count, char **steps)
{
    for (int i = 1; i < count; i++) {
        char *colon = strchr(steps[i], ':');
        *colon = 0;
        trace(steps[i], colon + 1);
    }
}"""}, ["cc", "-std=c11", "-Wall", "-Werror", "-o", "main", "main.c"], ["./main"]),
    "python": (sys.executable, {"main.py": """CODE
import sys
for step in sys.argv[1:]:
    trace(*step.split(":"))"""}, None, [sys.executable, "main.py"]),
    "java": ("javac", {"Main.java": """CODE
class Main {
    public static void main(String[] steps) {
        for (String step : steps) Trace.trace(step.split(":", -1)[0], step.split(":", -1)[1]);
    }
}"""}, ["javac", "Main.java"], ["java", "-cp", ".", "Main"]),
    "go": ("go", {"trace.go": "CODE", "main.go": """package main
import ("os"; "strings")
func main() {
    for _, step := range os.Args[1:] {
        parts := strings.Split(step, ":")
        trace(parts[0], parts[1])
    }
}"""}, ["go", "build", "-o", "main", "main.go", "trace.go"], ["./main"]),
}
STEPS = {
    "P1": ["request:", "enter:", "exit:", "send:message=token peer=P2"],
    "P2": ["request:", "receive:message=token peer=P1", "enter:", "exit:"],
}


@pytest.mark.parametrize("language", PROGRAMS)
def test_the_manuals_logging_gives_a_causal_verdict(locktrace, language):
    tool, files, build, run = PROGRAMS[language]
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    page = (locktrace.root / "docs/logging.md").read_text(encoding="utf-8")
    code = re.search(f"^```{language}\n(.*?)^```", page, re.M | re.S)[1]
    for name, text in files.items():
        locktrace.write(name, text.replace("CODE", code) + "\n")
    if build:
        subprocess.run(build, cwd=locktrace.folder, check=True)
    for process, steps in STEPS.items():
        subprocess.run([*run, *steps], cwd=locktrace.folder, env={**os.environ, "PROCESS": process}, check=True)
    report = locktrace.json("check", "P1.log", "P2.log", status=0)
    assert (report["format"], report["trace"]["sections"], report["checks"][0]["evidence"]) == ("logfmt", 2, "causal")
