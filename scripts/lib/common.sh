# shellcheck shell=bash
# Shared by the scripts: moves to the project's root and installs what is missing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
root=$PWD

say() { printf '==> %s\n' "$*"; }

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# need PACKAGE...: installs those that are missing.
need() {
    local package missing=()
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "Installing ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# is_fresh FILE: whether it was written in the last day.
is_fresh() { [ -n "$(find "$1" -mtime -1 2>/dev/null)" ]; }

# Prints "URI SUITE COMPONENT" for each Debian archive that the system's apt uses.
debian_archives() {
    [ -n "$(apt-get indextargets 'Origin: Debian')" ] || as_root apt-get update -qq >&2
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' 'Origin: Debian' | sort -u
}

# The two sets of sources that private_apt knows. Both use only the system's own mirrors.
sources_of_this_release() { debian_archives | sed 'h; s/^/deb /p; g; s/^/deb-src /'; }
sources_of_every_release() {
    debian_archives | awk '$3 == "main" {
        n = split($2 ~ /-security$/ ? "stable-security" : "stable testing unstable", suites)
        suites[0] = $2
        for (i = 0; i <= n; i++) print "deb-src", $1, suites[i], $3 }' | sort -u
}

# private_apt this_release|every_release apt-get|apt-cache ARGUMENT...: runs it with lists of its
# own, leaving the system's as they are. apt checks their signatures as usual.
private_apt() {
    local apt=$root/build/deps/apt/$1
    "$2" -qq -o "Dir::Etc::SourceList=$apt/sources.list" -o "Dir::Etc::SourceParts=$apt/none" \
        -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt/cache" -o "APT::Sandbox::User=$(id -un)" "${@:3}"
}

# need_lists this_release|every_release: fetches private_apt's lists, unless they are a day old or less.
need_lists() {
    local apt=$root/build/deps/apt/$1
    ! is_fresh "$apt/ready" || return 0
    mkdir -p "$apt"/{none,lists/partial,cache/archives/partial}
    "sources_of_$1" >"$apt/sources.list"
    # apt names each suite that fails, and the others still serve.
    if private_apt "$1" apt-get update --error-on=any >&2; then touch "$apt/ready"; fi
}

# unpack PACKAGE: puts a server's files in build/tools without installing or starting it.
unpack() {
    local tools=$root/build/tools
    [ ! -e "$tools/$1.unpacked" ] || return 0
    say "Unpacking $1 into build/tools"
    need_lists this_release
    mkdir -p "$tools"
    (cd "$tools" && private_apt this_release apt-get download "$1" && dpkg -x "$1"_*.deb . && rm "$1"_*.deb)
    # Such a program would ignore LD_LIBRARY_PATH, and lend its owner's rights to any user.
    find "$tools" -type f -perm /6000 -exec chmod ug-s {} +
    touch "$tools/$1.unpacked"
}

# glibc loads its unwinder when the first thread exits. If that is at the program's end, Wine may kill the
# thread in mid-load, and a clean exit then reads as 127 or SIGKILL. The harness preloads this library,
# which has glibc load it at the start.
need_early_unwinder() {
    [ ! -e build/wine/unwinder.so ] || return 0
    need gcc libc6-dev
    gcc -shared -fPIC -include execinfo.h -x c -o build/wine/unwinder.so - \
        <<<'__attribute__((constructor)) static void load(void) { void *frame; backtrace(&frame, 1); }'
}

# Makes build/wine, the prefix that every test and demonstration copies.
need_wine() {
    need wine wine64 python3 mount util-linux
    mkdir -p build/wine
    need_early_unwinder
    [ ! -e build/wine/ready ] || return 0
    say "Making a Wine prefix in build/wine"
    (
        export WINEPREFIX=$root/build/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
        wine wineboot --init 2>build/wineboot.log
        /usr/lib/wine/wineserver --wait
    )
    touch build/wine/ready
}

# isolated COMMAND...: runs it as root with mounts of its own, then hands build/ back to the caller.
# Addresses are not randomised: in about one start of 7,000, Linux would put the heap of Debian's Wine on
# the page that Windows fixes for shared data, and Wine would exit with 1 before it ran the program.
isolated() {
    local status=0
    as_root setarch -R unshare --mount env "PATH=$PATH" PYTHONDONTWRITEBYTECODE=1 "$@" || status=$?
    [ "$(id -u)" = 0 ] || as_root chown -R "$(id -u):$(id -g)" build
    return $status
}

# need_libraries_of PACKAGE...: installs the libraries that they link to, whose names vary by release.
need_libraries_of() {
    local depends libraries
    need_lists this_release
    depends=$(private_apt this_release apt-cache depends --important "$@")
    mapfile -t libraries < <(sed -n 's/^  Depends: \(lib.*\)/\1/p' <<<"$depends" | sort -u)
    need "${libraries[@]}"
}

# The servers are unpacked, not installed: installing one would replace the machine's own mail server.
need_mail_tools() {
    local package
    need swaks openssl netbase m4 iproute2
    need_libraries_of postfix exim4-daemon-heavy sendmail-bin
    for package in postfix exim4-daemon-heavy sendmail-bin sendmail-cf sendmail-base; do
        unpack "$package"
    done
}

# Installs the Haraka that tests/system/haraka pins into build/tools/haraka.
need_haraka() {
    local pinned=tests/system/haraka folder=build/tools/haraka
    command -v npm >/dev/null || need nodejs npm
    ! cmp -s "$pinned/package-lock.json" "$folder/installed" || return 0
    say "Installing Haraka into build/tools"
    mkdir -p "$folder"
    cp "$pinned"/package*.json "$folder"
    (cd "$folder" && npm ci --ignore-scripts --omit=optional --no-audit --no-fund --loglevel=error)
    cp "$pinned/package-lock.json" "$folder/installed"
}
