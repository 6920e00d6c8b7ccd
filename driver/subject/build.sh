#!/bin/sh
# Usage: build.sh OUTPUT SOURCE [FLAG=value]...
# Links the allocator in SOURCE, of any edition, into the program OUTPUT. Run it through make, from
# the top of the kit. The Makefile sets:
#   CC, MM_CFLAGS       the compiler and its options
#   MM_LINK             the objects and libraries to link with
#   EDITION, ALIGNMENT  overrides, or empty
#   KIT_HANDOUT         the course's folder, or empty
#   KIT_FROM            the folder that the user is in
#   KIT_SETTINGS        the build settings that the user gave, quoted for the shell
set -e
export LC_ALL=C # Source files come in any encoding.
output=$1 source=$2 kit=$PWD
shift 2
. driver/subject/compile.sh
. driver/subject/detect.sh
. driver/subject/link.sh

refuse() {
    printf '%s\n' "$*" >&2
    exit 2
}

# The user's own file comes before the kit's of the same name.
from=$kit
[ -z "$KIT_MM" ] || ! (cd "$KIT_FROM" && [ -f "$source" ]) 2>/dev/null || from=$KIT_FROM
case $source in /*) path=$source ;; *) path=$from/$source ;; esac
[ -f "$path" ] || refuse "$source: there is no such file (looked from $kit)"
folder=$(dirname -- "$path")
handout=${KIT_HANDOUT:+$(cd "$KIT_HANDOUT" && pwd)}
policy=$(sh scripts/policy.sh "$@")

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM HUP

copy_sources
find_how_it_compiles || explain_failure
detect_interface
[ -z "$policy" ] || has_symbol probe_has_policy ||
    refuse "$source has no policy flags, so $* would do nothing. They belong to the kit's own mm.c."
link_somehow

mkdir -p -- "$(dirname -- "$output")"
mv -f "$work/program" "$output"
! predefines __APPLE__ || dsymutil "$output" # The lines stay in the objects, which are about to go.
