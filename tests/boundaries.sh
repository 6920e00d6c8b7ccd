# Each check at its exact boundary: the last mistake that is none, and the first that is one.
. tests/lib/check.sh

build scripted MM=tests/fixtures/scripted.c BITS=64

# gives KIND OPS SETTING...: the ops, parted by commas, fail in that way, or pass if KIND is "none".
gives() {
    kind=$1
    echo "$2" | tr , '\n' >"$T/t.rep"
    shift 2
    if [ "$kind" = none ]; then
        run 0 env "$@" "$T/scripted" --json -c "$T/t.rep" $options
        never_says '"line"'
    else
        run 1 env "$@" "$T/scripted" --json -c "$T/t.rep" $options
        [ "$(field kind)" = "\"$kind\"" ] || fail "the kind is not $kind"
    fi
}

heap_ends() {
    for size in 1 8 29 4080; do
        gives none "a 0 $size" SHORT=0
        gives outside-heap "a 0 $size" SHORT=1
    done
    gives none 'a 0 8' FIRST_AT=-16
    gives outside-heap 'a 0 8' FIRST_AT=-24
}
check "a payload may touch either end of the heap, and not pass it" heap_ends

overlaps() {
    for size in 8 240 248 496 504 1000; do
        gives none "a 0 $size,a 1 8" SECOND_AT=$size
        gives overlap "a 0 $((size + 1)),a 1 8" SECOND_AT=$size
    done
    gives none 'a 0 8,a 1 8' SECOND_AT=-8
    gives overlap 'a 0 8,a 1 9' SECOND_AT=-8
}
check "payloads may touch, and not share a byte" overlaps

alignment() {
    gives none 'a 0 8' SKEW=8
    for skew in 1 2 4; do gives misaligned 'a 0 8' SKEW=$skew; done
}
check "alignment" alignment

every_byte() {
    for ending in 'f 0' 'r 0 40' 'r 0 200' 'a 2 1'; do
        for offset in 0 39 40 99; do gives payload-changed "a 0 100,a 1 8,$ending" FLIP=$offset; done
        gives none "a 0 100,a 1 8,$ending" FLIP=100
    done
    for offset in 8190 8191 19999; do gives payload-changed 'a 0 20000,a 1 8' FLIP=$offset; done
}
check "a payload's first and last bytes are checked, even those that a realloc drops" every_byte

kept_bytes() {
    for size in 40 100 200; do
        gives none "a 0 100,r 0 $size" UNCOPIED=0
        gives realloc-lost-data "a 0 100,r 0 $size" UNCOPIED=1
    done
}
check "realloc must keep the last byte" kept_bytes

heap_limit() {
    options='--heap 1000'
    gives none 'a 0 984'
    gives heap-exhausted 'a 0 985'
}
check "the heap's limit" heap_limit

margins() {
    echo 'a 0 8' >"$T/t.rep"
    for offset in -1048576 -1 $((2 * 1048576 - 1)); do
        run 0 env PEEK=$offset "$T/scripted" --json --heap 1M "$T/t.rep"
        says '"kind": "crash"'
    done
    for offset in -1048577 $((2 * 1048576)); do
        run 1 env PEEK=$offset "$T/scripted" --json --heap 1M "$T/t.rep"
    done
}
check "a read up to 1 MiB outside the heap's limit is a warning, and one further is an error" margins

warning_and_error() {
    gives outside-heap 'a 0 8' PEEK=-1 SHORT=1
    says '"line": 0' '"kind": "crash"'
}
check "a warning does not hide a later error, nor the error the warning" warning_and_error

junk_plays_no_part() {
    echo 'a 0 32' >"$T/t.rep"
    run 0 env JUNK_COSTS=1 "$T/scripted" --json "$T/t.rep"
    [ "$(field heap)" = 64 ]
}
check "utilization is that of a handout's heap" junk_plays_no_part

gaps() {
    options='--heap 1100'
    gives heap-exhausted 'a 0 968,a 1 8,f 0,a 2 944'
    says 'A gap was large enough: 1,008 bytes .*heap offset 0'
    gives heap-exhausted 'a 0 968,a 1 8,f 0,a 2 945'
    never_says 'gap was'
}
check "an exhausted heap names a gap only if it had room for the request and ample tags" gaps

shrunk_keeps_its_gap() {
    awk 'BEGIN { for (i = 0; i < 58; i++) print "a", i, 10000; print "f 5\nf 6\nf 7\nf 20\nf 30\nf 40\nf 50\na 60 25000" }' >"$T/crowded.rep"
    run 1 "$T/scripted" --heap 600000 -c "$T/crowded.rep" --shrink "$T/small.rep"
    run 1 "$T/scripted" --heap 600000 -c "$T/small.rep"
    says 'A gap was large enough'
    run 0 ./mdriver --heap 600000 -c "$T/small.rep"
}
check "a shrunk trace that exhausts the heap passes with a sound allocator" shrunk_keeps_its_gap

high_water() {
    gives none 'a 0 984,f 0,a 1 8' RESET=1
    [ "$(field heap) $(field util)" = "1000 0.984" ] || fail "the heap is not its high-water mark"
    run 0 env RESET=1 "$T/scripted" --json "$T/t.rep"
    [ "$(field heap)" = 1000 ]
}
check "utilization uses the heap's high-water mark" high_water

checksum_of() {
    printf "$1" >"$T/sum.rep"
    ./mdriver --json -c "$T/sum.rep" | grep trace_checksum
}

checksums() {
    for text in '1 2 3 2\na 0 8\na 1 8\nf 0' '1 2 3 2\na 0 9\na 1 8\nf 0' '1 2 3 2\na 0 8\na 1 8\nf 1' \
        '2 2 3 2\na 0 8\na 1 8\nf 0' '1 2 3 2\na 0 8\na 1 8\nr 0 0' '1 2 2 2\na 0 8\na 1 8'; do
        checksum_of "$text"
    done >"$T/sums"
    [ "$(sort -u "$T/sums" | wc -l)" -eq 6 ] || fail "two workloads have one checksum"
    [ "$(checksum_of 'A 5 8\r\n# x\nA 7 8\r\nF 5')" = "$(head -n 1 "$T/sums")" ]
    run 0 ./mdriver --json -c traces/tiny.rep
    says '"trace_checksum": "38084c08d298e984"' # as in gradebooks that users have stored
}
check "the checksum sees sizes, blocks, kinds and weights, and nothing else" checksums

# ---- Time ----

echo 'a 0 8' >"$T/one.rep"
awk 'BEGIN { for (i = 0; i < 2100; i++) print "a", i, 8 }' >"$T/many.rep"

fastest_round() {
    rm -f "$T/tally"
    run 0 env TALLY="$T/tally" BURN=20 QUICK_PROCESS="$1" "$T/scripted" --json "$T/many.rep" --kops-cap 1000000
    is_true "$(field secs) < 0.019 && $(field slowest_secs) >= 0.019"
}
for process in 2 3 4; do
    check "timing keeps the fastest round, when that is round $((process - 1))" fastest_round $process
done

quick_rounds() {
    rm -f "$T/tally"
    run 0 env TALLY="$T/tally" BURN=20 "$T/scripted" --quick "$T/many.rep" --kops-cap "$1"
    [ "$(cat "$T/tally")" = "$2" ] || fail "the processes were $(cat "$T/tally")"
}
check "--quick times once when the speed is far over the cap" quick_rounds 1 xx
check "--quick times three times when noise could matter" quick_rounds 1000 xxxx

noise_is_shown() {
    rm -f "$T/tally"
    run 0 env TALLY="$T/tally" BURN=20 QUICK_PROCESS=3 "$T/scripted" "$T/many.rep" --kops-cap 300
    says 'Timing noise moves the index: .* gave [0-9]+ to [0-9]+'
}
check "the spread is shown when it moves the index" noise_is_shown

blocked_call() {
    run 1 env BLOCK=1 "$T/scripted" --strict -s 0.2 --json -c "$T/one.rep"
    says '"kind": "hang"'
}
check "a call that blocks for ever is caught" blocked_call

busy_machine() {
    needs taskset
    core=$(taskset -pc $$ | sed 's/.*[ ,-]//')
    for _ in 1 2 3 4 5 6 7; do
        taskset -c "$core" sh -c 'while :; do :; done' &
        rivals="$rivals $!"
    done
    trap 'kill $rivals' EXIT
    run 0 env BURN=50 taskset -c "$core" "$T/scripted" -s 0.25 -c "$T/one.rep"
}
check "time spent waiting for a processor does not count" busy_machine

budget() {
    run 0 env BURN=200 "$T/scripted" -g --budget 0.5 "$T/one.rep" "$T/one.rep" "$T/one.rep" "$T/one.rep"
    says '^correct:[12]$' '^perfidx:0$' "used up the run's budget of 0.5 s"
    run 0 env BURN=300 "$T/scripted" -vg --budget 0.9 "$T/one.rep" "$T/one.rep"
    says '^correct:2$' '^perfidx:[1-9]' 'timed with its checks'
}
check "a run keeps to its budget, and spends it on verdicts first" budget

machine_fault() {
    (ulimit -v 500000) 2>/dev/null || give_up "this shell cannot limit memory"
    run 2 sh -c 'ulimit -v 500000; exec "$0" -g --heap 1G "$1"' "$T/scripted" "$T/one.rep"
    complains 'this machine'
    never_says perfidx
}
check "a machine that has no memory gives no score" machine_fault
