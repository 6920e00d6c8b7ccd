# mmtrace: generating and recording.
. tests/lib/check.sh

regenerates() {
    ./mmtrace generate "$1" --seed 7 | cmp - "traces/$1.rep" &&
        ! ./mmtrace generate "$1" --seed 8 | cmp -s - "traces/$1.rep"
}
for pattern in tiny tiny-realloc coalesce random pinned grow doubling churn phases; do
    check "generate $pattern gives the shipped trace, and another for another seed" regenerates $pattern
done

suits_original_driver() {
    awk 'FNR == 1 && $1 <= 3 { bad = 1 } FNR == 2 { ids = $1 } FNR == 3 { ops = $1 }
         FNR > 4 { if ($2 < 0 || $3 == "0" || ($1 == "r" && $2 % 256 >= 128)) bad = 1; if ($2 > top) top = $2 }
         END { exit bad || top != ids - 1 || ops != FNR - 4 }' "$1"
}
for trace in traces/*.rep; do
    check "$trace suits the original driver" suits_original_driver "$trace"
done

adds_to_stdout() {
    echo earlier >"$T/appended"
    ./mmtrace generate tiny --seed 7 -o /dev/stdout >>"$T/appended"
    { echo earlier; cat traces/tiny.rep; } | cmp - "$T/appended"
}
check "an output file that is stdout is added to, not replaced" adds_to_stdout

if [ "$(uname)" != Linux ]; then
    skip "recording needs Linux"
    exit 0
fi

$CC -std=gnu11 -D_GNU_SOURCE -O0 -fno-builtin -pthread tests/fixtures/workload.c -o "$T/workload" || exit 1

records() {
    run "$1" ./mmtrace record -o "$T/recorded.rep" -- "$T/workload" "$2"
    for size in 1001 1002 1004 1024 1005 1006 1007; do
        has "$T/recorded.rep" "^a [0-9]+ $size\$"
    done
    has "$T/recorded.rep" '^r [0-9]+ 1003$'
    ! grep -q 77777 "$T/recorded.rep" || fail "a child's call was recorded"
    run 0 ./mdriver --json -c "$T/recorded.rep"
    [ "$(field ops)" -ge "$3" ] && suits_original_driver "$T/recorded.rep"
}
check "records the whole family" records 3 plain 20
check "records threads, and no child" records 3 threads 119000
check "records a program that is killed" records 137 killed 20

record_is_transparent() {
    echo in >"$T/input"
    run 5 ./mmtrace record -o "$T/capped.rep" --max-ops 7 -- sh -c 'cat; echo err >&2; exit 5' <"$T/input"
    [ "$(cat "$T/out" "$T/err")" = "$(printf 'in\nerr')" ] && [ "$(sed -n 3p "$T/capped.rep")" = 7 ]
}
check "recording leaves input, output and status alone, and --max-ops caps it" record_is_transparent

keeps_old_file() {
    cp "$T/recorded.rep" "$T/kept.rep"
    run "$1" ./mmtrace record -o "$T/kept.rep" -- "$2"
    complains "$3"
    cmp "$T/kept.rep" "$T/recorded.rep"
}
check "a missing command destroys nothing" keeps_old_file 127 no-such-command 'command not found'
if works $CC -static; then
    check "a static program destroys nothing" keeps_old_file 2 "$T/probe" 'statically linked'
else
    skip "recording a static program: static libc is not installed"
fi
