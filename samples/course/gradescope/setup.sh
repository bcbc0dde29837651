#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail

cd "${AUTOGRADER:-/autograder}/source"
mkdir -p locktrace
tar -xf locktrace.tar.gz -C locktrace
apt-get update
grep -v '^#' locktrace/scripts/packages.txt | DEBIAN_FRONTEND=noninteractive xargs apt-get install -y
cmake -S locktrace -B locktrace/build -G Ninja
cmake --build locktrace/build
cmake --install locktrace/build
