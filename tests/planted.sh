# Each planted bug is caught, placed, explained and shrunk.
. tests/lib/check.sh

# Its word size is stated, so that each failure is not tried again at 32 bits.
build planted MM=tests/fixtures/planted.c BITS=64

# Lines 1 to 4 are the header, so `a 0 24` is line 5.
printf '%s\n' 20000 6 13 1 'a 0 24' 'a 1 16' 'a 2 100' 'f 1' 'a 3 16' 'a 4 16' 'r 2 2000' \
    'r 2 3000' 'f 0' 'f 3' 'f 4' 'a 5 48' 'f 2' >"$T/steps.rep"
printf '%s\n' 'a 0 400' 'a 1 8' 'f 0' 'r 1 400' >"$T/copy-down.rep"
printf '%s\n' 'a 0 24' 'a 1 100' >"$T/left-live.rep"
./mmtrace generate coalesce --size 8000 -o "$T/much.rep"
./mmtrace generate doubling --ops 3000 -o "$T/long.rep"

# catches VERDICT BUG TRACE KIND LINE PATTERN...
catches() {
    verdict=$1
    shift
    export BUG="$1"
    if [ "$verdict" = error ]; then
        case $3 in hang) limit='-s 0.4' ;; *) limit= ;; esac
        run 1 "$T/planted" --json -f "$T/$2.rep" $limit
        says '"perfidx": 0'
    else
        run 1 "$T/planted" --json -f "$T/$2.rep" --strict
        [ "$(field valid) $(field kind)" = "false \"$3\"" ] || fail "--strict does not fail it as $3"
        run 0 "$T/planted" --json -f "$T/$2.rep"
        says '"perfidx": [1-9]' 'the score stands'
        never_says '"error"'
    fi
    [ "$(field kind)" = "\"$3\"" ] || fail "the kind is not $3"
    [ "$4" = any ] || [ "$(field line)" = "$4" ] || fail "the line is not $4"
    says "$2.rep:$(field line): " '(gdb -q|lldb -o) .*--debug'
    never_says BITS=32
    shift 4
    says "$@"
}

placed() { if installed addr2line; then echo "$1"; else echo 'Install addr2line'; fi; }
crash_line=$(grep -n '^ *.nowhere = 1;' tests/fixtures/planted.c | cut -d: -f1)

while IFS='|' read -r verdict bug trace kind line pattern second_pattern; do
    check "catches $bug in $trace" catches "$verdict" "$bug" "$trace" "$kind" "$line" "$pattern" ${second_pattern:+"$second_pattern"}
done <<EOF
error|misaligned|steps|misaligned|6|mm_malloc\(16\) for id 1|4 past a multiple of 8
error|not-in-heap|steps|outside-heap|5|outside the heap
error|sticks-out|steps|outside-heap|5|ends 8 bytes past brk
error|stays-listed|steps|overlap|10|overlaps id 3 .*allocated on line 9|new block is id 4 .*line 10
error|encloses|steps|overlap|7|overlaps id 1 .*line 6|share 16 bytes
error|scribble|steps|payload-changed|7|changed the live payload of id 1 .*offset 5 of 16|noticed on line 8
error|scribble|left-live|payload-changed|2|offset 5 of 24|at the end of the trace
error|set-bit|left-live|payload-changed|2|offset 0 of 24
error|short-copy|steps|realloc-lost-data|12|mm_realloc\(0x[0-9a-f]+, 3000\) for id 2, from 2,000 bytes to 3,000|offset 1991 of 3000
warning|long-copy|copy-down|realloc-read-past-brk|4|old block was id 1
warning|calloc-partial|steps|calloc-not-zero|5|mm_calloc\(3, 8\)|offset 8 of 24
warning|calloc-null|steps|null|5|mm_calloc
warning|past-brk|steps|wrote-past-brk|5|16 bytes past brk|watch
warning|far-past-brk|steps|crash|5|65,536 bytes past brk
warning|before-heap|steps|crash|5|4 bytes before the heap
warning|expects-zeros|steps|crash|5|--strict looks for its cause
error|trusts-payload|steps|abort|11|$(placed 'In mm_free')
error|stale-list|steps|outside-heap|5|$(placed 'mm_init did not reset it')
error|null-write|steps|crash|8|which is NULL|$(placed "planted.c:$crash_line")
error|recursion|steps|stack-overflow|8|$(placed 'recurse, tests/fixtures/planted.c')
error|abort|steps|abort|8|$(placed 'from mm_free, ')
error|exit|steps|exit|8|called exit\(0\)|$(placed 'from mm_free, ')
error|hang|steps|hang|8|endless loop|$(placed 'planted.c:[0-9]')
error|timed-crash|steps|crash|8|replay 3 of the timed run
error|timed-exit|steps|exit|8|timed run
error|timed-hang|steps|hang|8|timed run
error|timed-null|steps|null|5|timed run
error|timed-init-fails|steps|init-failed|0|timed run
error|leak|much|heap-exhausted|any|mem_sbrk\([0-9]+\) was refused: the heap is 20,9.* are live
error|gives-up|steps|null|9|NULL with room left
error|init-fails|steps|init-failed|0|mm_init\(\) failed
EOF

passes() {
    export BUG="$1"
    run 0 "$T/planted" -g -D -f "$T/steps.rep" -f "$T/long.rep"
    says '^correct:2$'
    [ "$(grep -c -e correct: -e perfidx: "$T/out")" = 2 ] || fail "a score line was forged"
    [ "$(wc -c <"$T/err")" -lt 20000 ] || fail "the allocator's output was not capped"
}
for quirk in none chatty calls-mem-init; do
    check "does not fail a correct allocator: $quirk" passes $quirk
done

# As on macOS, where a handler stays in place for a trap, and the plain clock ticks in microseconds.
as_on_macos() {
    [ "$(uname -sm)" = 'Linux x86_64' ] || give_up "it needs LD_PRELOAD"
    $CC -D_GNU_SOURCE -shared -fPIC tests/fixtures/darwin_shim.c -o "$T/shim.so" -ldl
    run 1 env LD_PRELOAD="$T/shim.so" BUG=trap "$T/planted" --json -s 0.4 -f "$T/steps.rep"
    [ "$(field kind)" = '"crash"' ] || fail "a trap is not a crash"
    run 0 env LD_PRELOAD="$T/shim.so" ./mdriver --json -f "$T/left-live.rep"
    is_true "$(field secs) > 2e-9"
}
check "a trap is a crash, and a coarse clock makes no trace look faster" as_on_macos

unchecked_sbrk() {
    run 1 env BUG=unchecked-sbrk "$T/planted" --heap 1K -f "$T/steps.rep"
    says "mem_sbrk's \(void \*\)-1" 'was refused'
}
check "a crash after a refused mem_sbrk says so" unchecked_sbrk

checker_runs_with_d() {
    export BUG=checker-objects
    run 0 "$T/planted" -c "$T/steps.rep"
    run 1 "$T/planted" -D -c "$T/steps.rep"
    says '^ERROR \[trace 0, line 11\]: .*mm_checkheap, after mm_realloc'
}
check "-D calls the checker after every op" checker_runs_with_d

slow_is_not_stuck() {
    run 1 env BUG=slow "$T/planted" -s 0.2 -f "$T/much.rep"
    says 'slow but not stuck'
}
check "-s limits a trace" slow_is_not_stuck

others_still_run() {
    run 0 env BUG=null-write "$T/planted" -vg "$T/steps.rep" "$T/left-live.rep" "$T/copy-down.rep"
    says '^ 0 +no +- +- +- +-  steps.rep$' '^ 1 +yes ' '^Terminated with 2 errors$' '^correct:1$' '^perfidx:0$'
    never_says 'Perf index'
}
check "a crash costs only its own trace" others_still_run

shrinks() {
    export BUG="$1"
    run "${3:-1}" "$T/planted" --json -s 0.4 -f "$T/$2.rep" --shrink "$T/small.rep"
    kind=$(field kind)
    run "${3:-1}" "$T/planted" --json -s 0.4 -f "$T/small.rep"
    [ "$(field kind)" = "$kind" ] || fail "it fails in another way"
    [ "$(field ops)" -le 12 ] || fail "it is not small"
    run 0 env BUG=none "$T/planted" -c "$T/small.rep"
}
for bug in stays-listed scribble short-copy stale-list null-write hang timed-crash; do
    check "shrinks $bug" shrinks $bug long
done
check "shrinks a leak" shrinks leak much
check "shrinks a warning" shrinks calloc-partial long 0

gdb_stops() {
    export BUG="$1"
    run 1 "$T/planted" -f "$T/steps.rep"
    run 0 sh -c "$(sed -n 's/^ *gdb -q/gdb -q -batch/p' "$T/out")"
    says "$2"
}
if installed gdb; then
    check "the gdb command stops at the failing call" gdb_stops scribble 'mm_malloc \(size=(size@entry=)?100\)'
    check "the gdb command stops in a timed run" gdb_stops timed-null 'mm_malloc \(size=(size@entry=)?24\)'
    check "the gdb command stops in mm_init" gdb_stops init-fails 'breakpoint 2, .*(mm_init|allocator_init)'
else
    skip "the gdb commands: gdb is not installed"
fi

sanitizer_places_write() {
    slow
    needs_toolchain -fsanitize=address,undefined
    build sanitized MM=tests/fixtures/planted.c SANITIZE=1 CFLAGS='-O0 -g'
    run 0 "$T/sanitized" -c "$T/steps.rep"
    run 1 env BUG=scribble "$T/sanitized" -c "$T/steps.rep"
    says 'line 7' "$(placed 'In misbehave_in_heap')"
}
check "SANITIZE=1 stops at a write to a live payload" sanitizer_places_write
