# Shared by the suites. Each runs at the top of a scratch copy of the kit, with its own folder $T.

SKIPPED=77

# check NAME COMMAND...: one test. It starts with no output to read, and runs under `set -e`, so it
# fails at the first command that does. `set -e` passes over `a && b`, so write `a; b`.
check() {
    check_name=$1
    shift
    rm -f "$T/out" "$T/err"
    (set -e; "$@") >"$T/log" 2>&1 </dev/null
    case $? in
    0) printf 'ok - %s\n' "$check_name" ;;
    "$SKIPPED") skip "$check_name: $(tail -n 1 "$T/log")" ;;
    *)
        printf 'not ok - %s\n' "$check_name"
        tail -n 25 "$T/log" | cut -c 1-300 | sed 's/^/    /'
        ;;
    esac
}

skip() {
    printf 'skip - %s\n' "$*"
}

# give_up REASON: ends a test as skipped, which is neither a pass nor a failure.
give_up() {
    printf '%s\n' "$*"
    exit $SKIPPED
}

# needs PROGRAM...: skips the test without them. needs_toolchain FLAG...: likewise.
needs() { for program; do installed "$program" || give_up "$program is not installed"; done; }
needs_toolchain() { works $CC "$@" || give_up "$CC $* is not installed"; }

# slow: skips the test unless FULL=1.
slow() { [ -n "$FULL" ] || give_up "it is slow, so only FULL=1 runs it"; }

# run STATUS COMMAND...: keeps the command's output in $T/out and $T/err, and requires its status.
run() {
    wanted_status=$1 status=0
    shift
    "$@" >"$T/out" 2>"$T/err" || status=$?
    cat "$T/out" "$T/err"
    [ $status = "$wanted_status" ] || fail "the status was $status, not $wanted_status"
}

fail() {
    printf '%s\n' "$*"
    exit 1
}

# has FILE PATTERN...: every extended regular expression matches a line of the file.
has() {
    has_file=$1
    shift
    for pattern; do
        [ -n "$pattern" ] || fail "an empty pattern matches anything"
        grep -Eq -e "$pattern" "$has_file" || fail "$has_file has no match for: $pattern"
    done
}

# lacks FILE PATTERN: the file exists, and no line of it matches.
lacks() {
    [ -f "$1" ] || fail "there is no $1"
    ! grep -Eq -e "$2" "$1" || fail "$1 matches: $2"
}

says() { has "$T/out" "$@"; }
complains() { has "$T/err" "$@"; }
never_says() { lacks "$T/out" "$1"; }
installed() { command -v "$1" >/dev/null 2>&1; }

# field KEY: the first value of KEY in the JSON that the last `run` printed.
field() {
    sed -n "s/^ *\"$1\": \(.*\)/\1/p" "$T/out" | sed 's/,$//; q'
}

# is_true CONDITION: arithmetic with fractions.
is_true() {
    awk "BEGIN { exit !($1) }" || fail "false: $1"
}

# build NAME SETTING...: a driver at $T/NAME.
build() {
    build_name=$1
    shift
    make -s mdriver OUTPUT="$T/$build_name" "$@" || fail "$build_name does not build"
}

# copy_kit NAME: a kit of its own at $T/NAME, with the objects built so far, and goes there.
copy_kit() {
    mkdir "$T/$1"
    cp -Rp Makefile LICENSE ./*.md ./*.[ch] docs driver scripts tools traces tuned "$T/$1"
    mkdir "$T/$1/build"
    cp -Rp "$T/../../objects/." "$T/$1/build"
    cd "$T/$1"
}

# works COMPILER FLAG...: whether this toolchain builds a program that runs.
works() {
    printf '#include <errno.h>\nint main(void) { return 0; }\n' >"$T/probe.c"
    "$@" "$T/probe.c" -o "$T/probe" >/dev/null 2>&1 && "$T/probe" 2>/dev/null
}

# for_each_cliff NAME TEST: a test for each trace that is known to be hard, or else a skip.
for_each_cliff() {
    [ -d "$OFFICIAL/inputs/cliffs" ] || skip "$1: set OFFICIAL to a folder that has inputs/cliffs"
    for cliff in "$OFFICIAL"/inputs/cliffs/*.rep; do
        [ ! -f "$cliff" ] || check "$1: ${cliff##*/}" "$2" "$cliff"
    done
}
