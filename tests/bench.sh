# make bench and make cliffs.
. tests/lib/check.sh

# weighted NAME WEIGHT SIZE: a trace whose utilization grows with SIZE.
weighted() {
    mkdir -p "$T/set"
    printf '%s\n' "$2" 1 2 "$3" "a 0 $3" 'f 0' >"$T/set/$1.rep"
}

mean_util() { awk '$1 == "tuned" && NF == 6 { print $6 + 0 }' "$T/out"; }

counts_by_weight() {
    weighted space 2 100000
    weighted speed 3 8
    weighted neither 0 8
    run 0 make -s bench TRACES="$T/set"
    says '^tuned +\| +[0-9.]+ +[0-9.]+x +[0-9.]+x +[0-9.]+%$' '^libc +\| +[0-9.]+ +1\.00x' '^loop ' \
        'tcmalloc' 'mimalloc-2' '^space\.rep ' '^speed\.rep ' 'means of 2 traces'
    never_says neither
    is_true "$(mean_util) > 99"
}
check "make bench counts each trace as the driver does" counts_by_weight

finds_cliffs() {
    slow
    run 0 make -s cliffs SEEDS=2-3
    says '^build/cliffs/mixed-3\.rep: [0-9.]+% against [0-9.]+%' 'a stack of 17 blocks' '^build/cliffs/copied-2' '^4 workloads'
    ./mmtrace generate mixed --seed 3 | cmp - build/cliffs/mixed-3.rep
    run 2 make -s cliffs SEEDS=3
    complains 'not a range'
}
check "make cliffs reports the worst workloads, and keeps them" finds_cliffs

if [ "$(uname)" != Linux ]; then
    skip "PEERS needs Linux"
    exit 0
fi

mkdir "$T/one"
cp traces/tiny.rep "$T/one"

takes_a_peer() {
    slow
    make -s libmm.so
    run 0 make -s bench TRACES="$T/one" PEERS="$PWD/libmm.so"
    says '^mm +\| +[0-9.]+ +[0-9.]+x'
}
check "PEERS adds a library" takes_a_peer

refuses_peer() {
    run 2 make -s bench TRACES="$T/one" PEERS="$1"
    complains "$2"
}
check "PEERS refuses a library that is no allocator" refuses_peer libm.so.6 'has no malloc of its own'
check "and one that is not there" refuses_peer libabsent.so 'PEERS: libabsent.so'
