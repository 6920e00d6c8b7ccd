#!/bin/sh
# Usage: search.sh DIR [FIRST-LAST]   (through `make cliffs`)
# Runs the `mixed` workload of each seed on DIR/tuned, DIR/best-fit and libc; the first two are
# builds of tools/bench/bench_worker.c. It reports the workloads on which tuned falls furthest
# behind, in space and in time, and keeps their traces in DIR.
set -e
out=$1 seeds=${2:-1-100}
smallest_heap=65536 shown=5

printf '%s\n' "$seeds" | grep -Eqx '[1-9][0-9]{0,8}-[1-9][0-9]{0,8}' || {
    printf 'SEEDS=%s is not a range such as 1-200\n' "$seeds" >&2
    exit 2
}

# generate SEED FILE: describes its habits on stdout.
generate() {
    ./mmtrace generate mixed --seed "$1" -o "$2" 2>&1
}

# measure SEED: prints it, best fit's utilization, tuned's, and tuned's speed over libc's.
measure() {
    generate "$1" "$out/next.rep" >/dev/null
    best=$("$out/best-fit" mm "$out/next.rep" space)
    tuned=$("$out/tuned" mm "$out/next.rep" space)
    libc=$("$out/tuned" libc "$out/next.rep" time)
    echo "$1 $best $tuned $libc" |
        awk -v least=$smallest_heap '$5 >= least { print $1, 100 * $3, 100 * $7, $10 / $6 }'
}

# show_worst TITLE EXPRESSION: the workloads for which this expression of awk's is least.
show_worst() {
    printf '\n%s\n' "$1"
    awk "{ printf \"%f %s\\n\", $2, \$0 }" "$out/results" | sort -n | head -n $shown |
        while read -r _ seed best tuned speed; do
            printf '\n%s: %.1f%% against %.1f%%, at %.2fx libc\n' \
                "$out/mixed-$seed.rep" "$tuned" "$best" "$speed"
            generate "$seed" "$out/mixed-$seed.rep"
        done
}

export LC_ALL=C # for the decimal point
rm -f "$out"/mixed-*.rep
seed=${seeds%-*}
while [ "$seed" -le "${seeds#*-}" ]; do
    measure "$seed"
    seed=$((seed + 1))
done >"$out/results"
[ -s "$out/results" ] || { echo "No seed in $seeds gives a heap of $smallest_heap bytes" >&2; exit 2; }

show_worst "Furthest behind segregated best fit, in space" '$3 - $2'
show_worst "Furthest behind libc, in time" '$4'
awk '{ lead += $3 - $2; behind += $2 - $3 > 10; speed += log($4); slower += $4 < 1 } END {
    printf "\n%d workloads. Space: %+.1f points on average, and over 10 behind on %d.", NR, lead / NR, behind
    printf " Time: %.2fx libc, and slower on %d.\n", exp(speed / NR), slower
}' "$out/results"
