# Shared by the scripts here. Each runs from the top of the kit, and ends with `N passed, N failed`.
set -eu

TOOLS=${CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/mdriver-ci} # where install.sh puts conda-forge's

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM HUP
mkdir "$work/bin"
PATH=$work/bin:$PATH

# stand_in NAME COMMAND: for the rest of this script, the program NAME is this command.
stand_in() {
    rm -f "$work/bin/$1"
    printf '#!/bin/sh\nexec %s "$@"\n' "$2" >"$work/bin/$1"
    chmod +x "$work/bin/$1"
}
