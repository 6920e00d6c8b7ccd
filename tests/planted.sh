# Each planted bug is caught, placed, explained and shrunk.
. tests/lib/check.sh

build planted MM=tests/fixtures/planted.c || exit 1

# Lines 1 to 4 are the header, so `a 0 24` is line 5.
printf '%s\n' 20000 6 13 1 'a 0 24' 'a 1 16' 'a 2 100' 'f 1' 'a 3 16' 'a 4 16' 'r 2 2000' \
    'r 2 3000' 'f 0' 'f 3' 'f 4' 'a 5 48' 'f 2' >"$T/steps.rep"
printf '%s\n' 'a 0 400' 'a 1 8' 'f 0' 'r 1 400' >"$T/copy-down.rep"
printf '%s\n' 'a 0 24' 'a 1 100' >"$T/left-live.rep"
./mmtrace generate coalesce --size 8000 -o "$T/much.rep"
./mmtrace generate doubling --ops 3000 -o "$T/long.rep"

# catches BUG TRACE KIND LINE PATTERN...
catches() {
    export BUG="$1"
    run 1 "$T/planted" --json -f "$T/$2.rep"
    [ "$(field kind)" = "\"$3\"" ] || fail "the kind is not $3"
    [ "$4" = any ] || [ "$(field line)" = "$4" ] || fail "the line is not $4"
    says "$2.rep:$(field line): " 'gdb -q .*--debug' '"perfidx": 0'
    never_says BITS=32
    shift 4
    says "$@"
}

placed() { if installed addr2line; then echo "$1"; else echo 'Install addr2line'; fi; }
crash_line=$(grep -n 'the crashing line' tests/fixtures/planted.c | cut -d: -f1)

while IFS='|' read -r bug trace kind line pattern second_pattern; do
    check "catches $bug in $trace" catches "$bug" "$trace" "$kind" "$line" "$pattern" ${second_pattern:+"$second_pattern"}
done <<EOF
misaligned|steps|misaligned|6|mm_malloc\(16\) for id 1|4 past a multiple of 8
not-in-heap|steps|outside-heap|5|outside the heap
sticks-out|steps|outside-heap|5|ends 8 bytes past brk
stays-listed|steps|overlap|10|overlaps id 3 .*allocated on line 9|new block is id 4 .*line 10
encloses|steps|overlap|7|overlaps id 1 .*line 6|share 16 bytes
scribble|steps|payload-changed|7|changed the live payload of id 1 .*offset 5 of 16|noticed on line 8
scribble|left-live|payload-changed|2|offset 5 of 24|at the end of the trace
set-bit|left-live|payload-changed|2|offset 0 of 24
short-copy|steps|realloc-lost-data|12|mm_realloc\(0x[0-9a-f]+, 3000\)|offset 1991 of 3000
long-copy|copy-down|realloc-read-past-brk|4|old block was id 1
calloc-partial|steps|calloc-not-zero|5|mm_calloc\(3, 8\)|offset 8 of 24
calloc-null|steps|null|5|mm_calloc
past-brk|steps|wrote-past-brk|5|16 bytes past brk|watch
far-past-brk|steps|crash|5|8,192 bytes past brk
before-heap|steps|crash|5|4 bytes before the heap
expects-zeros|steps|crash|5|passes when new heap memory is zero
trusts-payload|steps|abort|11|passes when payloads are never written
stale-list|steps|crash|5|mm_init does not reset
null-write|steps|crash|8|which is NULL|$(placed "planted.c:$crash_line")
recursion|steps|stack-overflow|8|$(placed 'recurse, tests/fixtures/planted.c')
abort|steps|abort|8|$(placed 'from mm_free, ')
exit|steps|exit|8|called exit\(0\)|$(placed 'from mm_free, ')
hang|steps|hang|8|endless loop|$(placed 'planted.c:[0-9]')
timed-crash|steps|crash|8|replay 3 of the timed run
timed-exit|steps|exit|8|timed run
timed-hang|steps|hang|8|timed run
timed-null|steps|null|5|timed run
timed-init-fails|steps|init-failed|0|timed run
leak|much|heap-exhausted|any|mem_sbrk\([0-9]+\) was refused: the heap is 20,9.* are live
gives-up|steps|null|9|NULL with room left
init-fails|steps|init-failed|0|mm_init\(\) failed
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
    run 1 "$T/planted" --json -f "$T/$2.rep" --shrink "$T/small.rep"
    kind=$(field kind)
    run 1 "$T/planted" --json -f "$T/small.rep"
    [ "$(field kind)" = "$kind" ] || fail "it fails in another way"
    [ "$(field ops)" -le 12 ] || fail "it is not small"
}
for bug in stays-listed scribble short-copy stale-list null-write hang timed-crash calloc-partial; do
    check "shrinks $bug" shrinks $bug long
done
check "shrinks a leak" shrinks leak much

shrink_keeps_its_input() {
    cd "$T" && cp long.rep before.rep
    run 1 env BUG=scribble ./planted --shrink long.rep
    run 1 env BUG=scribble ./planted -f long.rep --shrink ./long.rep
    cmp long.rep before.rep && cmp long-min.rep long-2-min.rep
}
check "--shrink never overwrites the trace that it shrinks" shrink_keeps_its_input

gdb_stops() {
    export BUG="$1"
    run 1 "$T/planted" -f "$T/steps.rep"
    run 0 sh -c "$(sed -n 's/^ *gdb -q/gdb -q -batch/p' "$T/out")"
    says "$2"
}
if installed gdb; then
    check "the gdb command stops at the failing call" gdb_stops scribble 'mm_malloc \(size=(size@entry=)?100\)'
    check "the gdb command stops in a timed run" gdb_stops timed-null 'mm_malloc \(size=(size@entry=)?24\)'
    check "the gdb command stops in mm_init" gdb_stops init-fails 'breakpoint 2, .*(mm_init|subject_init)'
else
    skip "the gdb commands: gdb is not installed"
fi

sanitizer_places_write() {
    build sanitized MM=tests/fixtures/planted.c SANITIZE=1 CFLAGS='-O0 -g' || return 1
    run 0 "$T/sanitized" -c "$T/steps.rep"
    run 1 env BUG=scribble "$T/sanitized" -c "$T/steps.rep"
    says 'line 7' "$(placed 'In misbehave_in_heap')"
}
if works $CC -fsanitize=address,undefined; then
    check "SANITIZE=1 stops at a write to a live payload" sanitizer_places_write
else
    skip "SANITIZE=1: the sanitizers are not installed"
fi
