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
