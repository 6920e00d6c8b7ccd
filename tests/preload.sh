# libmm.so.
. tests/lib/check.sh

if [ "$(uname)" != Linux ]; then
    skip "libmm.so needs Linux"
    exit 0
fi

$CC -std=gnu11 -D_GNU_SOURCE -O0 -fno-builtin -pthread tests/fixtures/workload.c -o "$T/workload" || exit 1

make -s libmm.so && cp libmm.so "$T" || exit 1

preloaded() {
    run 3 env LD_PRELOAD="$T/libmm.so" LD_DEBUG=bindings LD_DEBUG_OUTPUT="$T/bindings" "$T/workload" threads
    cat "$T"/bindings.* | grep -q "libmm.so.*symbol .malloc'"
}
check "libmm.so: the whole family, threads and fork" preloaded

forks_among_streams() {
    $CC -std=gnu11 -D_GNU_SOURCE -pthread tests/fixtures/forks.c -o "$T/forks"
    run 0 env LD_PRELOAD="$T/libmm.so" "$T/forks"
}
check "libmm.so: a fork while other threads use stdio" forks_among_streams

$CC -std=gnu11 -D_GNU_SOURCE -O0 -fno-builtin tests/tuned/limits.c -o "$T/limits" || exit 1

# within LIMIT TEST: runs one of the tests in limits.c under `ulimit LIMIT`.
within() {
    ulimit $1
    run 0 env LD_PRELOAD="$T/libmm.so" "$T/limits" "$2"
}

is_roomy() {
    [ "$(getconf LONG_BIT)" = 64 ] || give_up "this needs 64 bits"
    [ "$(cat /proc/sys/vm/overcommit_memory)" != 2 ] || give_up "this system does not overcommit"
    within '-c 0' "$1"
}
check "libmm.so: a heap past 4 GiB" is_roomy large
check "libmm.so: calloc zeroes used memory, and leaves fresh memory alone" is_roomy calloc
check "libmm.so: ENOMEM under ulimit -d" within '-d 1500000' exhaust
check "libmm.so: ENOMEM under ulimit -v" within '-v 1500000' exhaust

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
gcc -O2 -S -o - driver/support/idmap.c
python3 -c 'import json; print(json.dumps(sorted(open("mm.c").read().split())))'
git diff --no-index traces/awk.rep traces/perl.rep | cksum
sort --parallel=2 -k3n traces/*.rep
xz -T2 -1 --block-size=64KiB -c traces/gcc.rep
EOF
