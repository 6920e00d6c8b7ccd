#!/bin/sh
# Usage: make mmtrace && sh scripts/make-unseen.sh DIR
# Writes the traces that docs/performance.md calls unseen. Never tune on them.
# DIR/programs needs the programs named below; a missing one is passed over.
mkdir -p "$1/patterns" "$1/programs" || exit 2
out=$(cd "$1" && pwd)

for pattern in coalesce random pinned grow; do
    for seed in 101 102 103 104; do
        ./mmtrace generate $pattern --seed $seed -o "$out/patterns/$pattern-$seed.rep"
    done
done

record() {
    ./mmtrace record -o "$out/programs/${1##*/}.rep" --max-ops 200000 -- "$@" >/dev/null </dev/null
}

record clang -cc1 -O1 -emit-llvm -o /dev/null -I. -isystem /usr/include \
    -isystem "/usr/include/$(gcc -print-multiarch)" -isystem "$(clang -print-resource-dir)/include" mm.c
record node -e 'console.log(JSON.stringify(require("fs").readFileSync("mm.c", "utf8").split(" ").sort()))'
record readelf --debug-dump=info mmtrace
record ld -r -o /dev/null --whole-archive "$(gcc -print-file-name=libgcc.a)"
record apt-cache show gcc
record du -a /usr/include
record dash -c 'while read -r line; do set -- $line; last="$last$#"; done <driver/diagnose/explain.c'
record openssl list -providers -cipher-algorithms
