# mmtrace, libmm.so, grade, compare, bench and install.
. tests/lib.sh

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

mkdir "$T/few" "$T/class"
cp traces/tiny.rep traces/tiny-realloc.rep "$T/few"
cp traces/tiny.rep "$T/few/program.rep"

grades_a_class() {
    mkdir "$T/class/Ann O'Neil \"A\"" "$T/class/empty"
    cp tests/fixtures/planted.c "$T/class/Ann O'Neil \"A\"/mm.c"
    cp tests/fixtures/edition2016.c "$T/class/=1+1 \$(touch pwned).c"
    echo 'int mm_init(void) { return oops; }' >"$T/class/broken.c"
    sed 's/getenv("BUG")/"hang"/' tests/fixtures/planted.c >"$T/class/hangs.c"
    cp tests/fixtures/short_pointers.c "$T/class/short.c"
    run 0 make -s grade DIR="$T/class" TRACES="$T/few" FLAGS='--util-weight 0 --kops-cap 0.001' CFLAGS='-O0 -g'
    says '^\[6/6\]'
    has build/grades.csv '^name,verdict,perfidx,util,kops,' \
        '^"Ann O.Neil ""A""","pass",100,0\.[0-9]+,[0-9]+,3,3,"classic",[0-9]+,"","[0-9a-f]{16}"' \
        "^\"'=1\+1 .*\"pass\",.*\"2016\"" '^"broken","build-failed",0,.*oops' '^"empty","missing",0' \
        '^"hangs","fail",0,.*timed out'
    has build/grades.json '"name": "Ann O.Neil \\"A\\""' '"name": "=1\+1'
    if works $CC -m32; then has build/grades.csv '^"short","pass",.*"classic",32,'; fi
    cp build/grades.csv "$T/grades.csv"
    run 2 make -s grade DIR="$T/class" TRACES=nowhere
    cmp build/grades.csv "$T/grades.csv" && [ ! -e pwned ]
}
check "make grade" grades_a_class

compares() {
    run 0 make -s compare TRACES="$T/few" POLICIES='textbook-implicit LIST=segregated,FIT=best' \
        MM=tests/fixtures/planted.c ORDER=fifo
    says '1 recorded .* 2 synthetic' '^textbook-implicit +\| +5\.6% +[0-9]+ +[0-9.]+x +[0-9.]+ \|' \
        '^tests/fixtures/planted.c +\|.* - \|'
    has build/compare.csv '^"LIST=segregated,FIT=best",synthetic,0\.[0-9]+,'
    [ "$(grep -c '<circle' build/compare.svg)" = 6 ] || fail "the plot lacks a dot"
    run 2 make -s compare POLICIES=clean
    complains 'no such flag'
}
check "make compare" compares

benchmarks() {
    mkdir "$T/one" && cp traces/churn.rep "$T/one"
    run 0 make -s bench TRACES="$T/one"
    says '^tuned +[0-9.]+ +[0-9.]+x +1\.[0-9]+x +[0-9.]+%$' '^libc +[0-9.]+ +1\.00x' '^loop ' '^tcmalloc '
}
check "make bench" benchmarks

if [ "$(uname)" != Linux ]; then
    skip "recording, libmm.so and install: they need Linux"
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
    echo precious >"$T/kept.rep"
    run "$1" ./mmtrace record -o "$T/kept.rep" -- "$2"
    complains "$3"
    [ "$(cat "$T/kept.rep")" = precious ]
}
check "a missing command destroys nothing" keeps_old_file 127 no-such-command 'command not found'
if works $CC -static; then
    check "a static program destroys nothing" keeps_old_file 2 "$T/probe" 'statically linked'
else
    skip "recording a static program: static libc is not installed"
fi

installs() {
    mkdir "$T/checkout" && cp -Rp Makefile ./*.[ch] driver tools traces build "$T/checkout" || return 1
    (cd "$T/checkout" && make -s install DESTDIR="$T/stage" PREFIX="/my tools") && rm -rf "$T/checkout" || return 1
    cp "$T/stage/my tools/lib/libmm.so" "$T"
    cd / && PATH="$T/stage/my tools/bin:$PATH"
    run 3 mmtrace record -o "$T/installed.rep" -- "$T/workload"
    run 0 mdriver -g --no-timing
    says '^correct:13$'
}
check "make install" installs

preloaded() {
    run 3 env LD_PRELOAD="$T/libmm.so" LD_DEBUG=bindings LD_DEBUG_OUTPUT="$T/bindings" "$T/workload" threads
    cat "$T"/bindings.* | grep -q "libmm.so.*symbol .malloc'"
}
check "libmm.so: the whole family, threads and fork" preloaded

same_output() {
    sh -c "$1" >"$T/usual" && LD_PRELOAD="$T/libmm.so" sh -c "$1" >"$T/ours" &&
        [ -s "$T/usual" ] && cmp "$T/usual" "$T/ours"
}
while read -r command; do
    if installed "${command%% *}"; then
        check "libmm.so: $command" same_output "$command"
    else
        skip "libmm.so: ${command%% *} is not installed"
    fi
done <<'EOF'
gcc -O2 -S -o - driver/idmap.c
python3 -c 'import json; print(json.dumps(sorted(open("mm.c").read().split())))'
git diff --no-index traces/awk.rep traces/perl.rep | cksum
sort --parallel=2 -k3n traces/*.rep
xz -T2 -1 --block-size=64KiB -c traces/gcc.rep
EOF
