# shellcheck shell=bash
# Programs that Debian lacks come from conda-forge. Source common.sh first.

# from_conda_forge NAME PACKAGE [OPTION...]: unpacks it into build/tools/NAME. Where it cannot be had,
# this fails and leaves the reason in build/tools/NAME.missing.
from_conda_forge() {
    local folder=$PWD/build/tools/$1 reason="$2 comes from conda-forge, and micromamba is not on the PATH"
    [ ! -e "$folder.unpacked" ] || return 0
    mkdir -p build/tools
    if command -v micromamba >/dev/null; then
        say "Unpacking $2 into build/tools"
        rm -rf "$folder"
        if micromamba create --yes --quiet --prefix "$folder" --always-copy --override-channels \
            --channel conda-forge "${@:3}" "$2" >"$folder.log" 2>&1; then
            touch "$folder.unpacked"
            return 0
        fi
        reason="micromamba could not get $2 from conda-forge; see build/tools/$1.log"
    fi
    printf '%s\n' "$reason" | tee "$folder.missing" >&2
    return 1
}

# PowerShell for Windows. Without it, the tests that need it are reported as skipped, and CI fails.
need_powershell() {
    from_conda_forge powershell powershell=7.5 --platform win-64 --no-deps ||
        say "The tests that need PowerShell will be skipped"
}

# Node.js for Windows, on which a test runs Haraka. The same rule holds.
need_windows_node() {
    from_conda_forge node nodejs=22 --platform win-64 --no-deps ||
        say "The tests that need Node.js for Windows will be skipped"
}

# Real receivers of alerts, with the same rule.
need_receivers() {
    local name
    for name in mailpit ntfy; do
        from_conda_forge "$name" "$name" || say "The tests that need $name will be skipped"
    done
}
