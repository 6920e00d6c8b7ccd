#!/bin/sh
# Usage: build.sh [OPTION...] OUTPUT SOURCE [NAME=value]...
# Builds the allocator in SOURCE, of any edition, into the module OUTPUT, and where the handout has
# a memlib.c, into OUTPUT.timed with that. The settings are make's.
#   -L OBJECTS   link it with these into a program, instead
#   -M FLAGS     the driver's word size and sanitizers
#   -H HANDOUT   the course's folder, and -F FLAGS what handout.sh says of it
#   -U FOLDER    the user's folder, where SOURCE is looked for first
#   -W FOLDER    an empty folder to work in, which the caller removes
#   -w HOW       have it report each load and store, as plain code or optimized
set -e
export LC_ALL=C # Source files come in any encoding.
kit=${0%/driver/allocator/build.sh}
. "$kit/driver/allocator/compile.sh"
. "$kit/driver/allocator/detect.sh"
. "$kit/driver/allocator/link.sh"

refuse() {
    printf '%s\n' "$*" >&2
    exit 2
}

driver= machine= handout= course_words= from=$PWD work= watched=
while getopts L:M:H:F:U:W:w: option; do
    case $option in
    L) driver=$OPTARG ;;
    M) machine=$OPTARG ;;
    H) handout=$OPTARG ;;
    F) course_words=$OPTARG ;;
    U) from=$OPTARG ;;
    W) work=$OPTARG ;;
    w) watched=$OPTARG ;;
    esac
done
shift $((OPTIND - 1))
output=$1 source=$2
shift 2

CFLAGS='-O2 -g' EDITION= ALIGNMENT= SANITIZE= MM_OPTIONS= given= flags= settings=
for setting; do
    name=${setting%%=*}
    [ -n "${setting#*=}" ] || [ "$name" = CFLAGS ] || continue
    given="$given $name " settings="$settings$(c_string "$setting"),"
    case $name in
    CC | AR | CFLAGS | CPPFLAGS | LDFLAGS | BITS | SANITIZE | MM_OPTIONS) eval "$name=\${setting#*=}" ;;
    EDITION | ALIGNMENT) eval "$name=\${setting#*=}" && flags="$flags $setting" ;;
    *) flags="$flags $setting" ;;
    esac
done
CC=${CC:-cc}
policy=$(set -f && set -- $flags && . "$kit/scripts/policy.sh")

(cd "$from" && [ -f "$source" ]) 2>/dev/null || from=$PWD
case $source in /*) path=$source ;; *) path=$from/$source ;; esac
[ -f "$path" ] || refuse "$source: there is no such file (looked from $from)"
folder=${path%/*}

if [ -z "$work" ]; then
    work=$(mktemp -d)
    trap 'wait; rm -rf "$work"' EXIT
    trap 'exit 130' INT TERM HUP
fi

follow_course
use_compiler "${course_compiler:-$CC}" || use_compiler "$CC" || refuse "$CC cannot be run"
{ compile_course_memlib && compile_runtime; } &
runtime_job=$!
copy_sources
find_how_it_compiles || explain_failure
detect_interface
[ -z "$policy" ] || has_symbol probe_has_policy ||
    refuse "$source has no policy flags, so$flags would do nothing. They belong to the kit's own mm.c."
link_somehow
! predefines __APPLE__ || dsymutil "$output" # The lines stay in the objects, which are about to go.
