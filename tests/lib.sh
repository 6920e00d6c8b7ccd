# Shared by the suites. Each runs at the top of a scratch copy of the kit, with its own folder $T.

# check NAME COMMAND...: one test, which passes if the command succeeds.
check() {
    check_name=$1
    shift
    if ("$@") >"$T/log" 2>&1; then
        printf 'ok - %s\n' "$check_name"
    else
        printf 'not ok - %s\n' "$check_name"
        tail -n 25 "$T/log" | cut -c 1-300 | sed 's/^/    /'
    fi
}

skip() {
    printf 'skip - %s\n' "$*"
}

# run STATUS COMMAND...: keeps the command's output in $T/out and $T/err, and requires its status.
run() {
    wanted_status=$1
    shift
    "$@" >"$T/out" 2>"$T/err"
    status=$?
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
        grep -Eq -e "$pattern" "$has_file" || fail "$has_file has no match for: $pattern"
    done
}

says() { has "$T/out" "$@"; }
complains() { has "$T/err" "$@"; }
never_says() { ! grep -Eq -e "$1" "$T/out" || fail "the output matches: $1"; }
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
    make -s mdriver OUTPUT="$T/$build_name" "$@"
}

# works COMPILER FLAG...: whether this toolchain builds a program that runs.
works() {
    printf '#include <errno.h>\nint main(void) { return 0; }\n' >"$T/probe.c"
    "$@" "$T/probe.c" -o "$T/probe" >/dev/null 2>&1 && "$T/probe" 2>/dev/null
}
