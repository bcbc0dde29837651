# shellcheck shell=bash
# Installing and building, for the project's scripts to source. Nothing here reads standard input, writes standard
# output or changes directory: those belong to the command that ./run was given.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." >/dev/null && pwd)
cores=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
# What was asked for and could not be installed. It may be there under another name, so only a failure brings it up.
unconfirmed=()

# need PACKAGE...: installs those that are missing.
need() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        unconfirmed+=("$@")
        return
    fi
    local installed package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    installed=$(dpkg-query --show --showformat='<${db:Status-Status} ${Package}>' "$@" 2>/dev/null || true)
    for package; do
        [[ $installed == *"<installed $package>"* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if [[ $(id -u) != 0 ]]; then
        if ! command -v sudo >/dev/null; then
            unconfirmed+=("${missing[@]}")
            return
        fi
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing with apt-get: ${missing[*]}" >&2
    # One unreachable repository fails the update, and the packages may well come from another.
    "${apt[@]}" update </dev/null >&2 || true
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >&2 || unconfirmed+=("${missing[@]}")
}

# need_listed FILE...: the same for files that list a package a line.
need_listed() {
    local packages
    read -ra packages <<<"$(sed 's/#.*//' "$@" | sort -u | tr '\n' ' ')"
    need "${packages[@]}"
}

need_test_packages() {
    need_listed "$root/scripts/packages.txt" "$root"/tests/packages/*.txt
}

name_unconfirmed() {
    if (($? != 0 && ${#unconfirmed[@]})); then
        echo "These packages are needed, as Debian and Ubuntu name them: ${unconfirmed[*]}" >&2
    fi
}
trap name_unconfirmed EXIT

# configure DIRECTORY [CMAKE_OPTION...]: a directory that is already set up keeps its generator and other options.
configure() {
    local directory=$1 generator="Unix Makefiles"
    shift
    if (($# == 0)) && [[ -f $directory/build.ninja || -f $directory/Makefile ]]; then
        return
    fi
    command -v ninja >/dev/null && generator=Ninja
    CMAKE_GENERATOR=${CMAKE_GENERATOR:-$generator} cmake -S "$root" -B "$directory" "$@" </dev/null >/dev/null
}

# build DIRECTORY TARGET [CMAKE_OPTION...]: says nothing when there is nothing to do. It fails with 2, as locktrace
# does when it cannot run, since 1 is a verdict.
build() {
    local directory=$1 target=$2 idle='no work to do|Re-checking globbed|Built target'
    shift 2
    mkdir -p "$directory" || exit 2
    (
        # Two builds at once would spoil each other's files.
        exec 9<"$directory"
        if command -v flock >/dev/null; then flock 9; fi
        configure "$directory" "$@" &&
            cmake --build "$directory" --target "$target" --parallel "$cores" </dev/null |
            while IFS= read -r line; do [[ $line =~ $idle ]] || echo "$line"; done
    ) >&2 || exit 2
}

# run_tests DIRECTORY [CTEST_OPTION...]
run_tests() {
    ctest --test-dir "$1" --parallel "$cores" --output-on-failure --no-tests=error "${@:2}"
}

# project_files GLOB...: those in git's index or not ignored, from the root, with a NUL after each.
project_files() {
    git -C "$root" ls-files -z --cached --others --exclude-standard -- "$@"
}
