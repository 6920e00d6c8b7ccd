#!/bin/sh
# Usage: make mmtrace && sh scripts/make-unseen.sh DIR
# Writes the traces that docs/performance.md calls unseen. Never tune on them.
# DIR/programs is the first 24,000 ops of each program, and DIR/whole up to 3 million.
mkdir -p "${1:?Usage: make-unseen.sh DIR}/patterns" "$1/programs" "$1/whole" || exit 2
sets=$(cd "$1" && pwd)

for pattern in coalesce random pinned grow; do
    for seed in 201 202 203 204; do
        ./mmtrace generate $pattern --seed $seed -o "$sets/patterns/$pattern-$seed.rep"
    done
done

. scripts/recording.sh

record_all() {
    record clang clang -cc1 -O2 -emit-llvm -o /dev/null -I"$kit" -isystem /usr/include \
        -isystem "/usr/include/$(gcc -print-multiarch)" \
        -isystem "$(clang -print-resource-dir)/include" "$kit/mm.c"
    record cppcheck cppcheck -q "$kit/memlib.c" "$kit/mdriver.c" "$kit/tools/mmtrace/generate.c"
    record gdb gdb -batch -nx -ex 'info types' -ex 'info functions' "$kit/mmtrace"
    record ld ld -r -o /dev/null --whole-archive "$(gcc -print-file-name=libc.a)"
    record xmllint xmllint --format text.xml
    record vim vim -es -u NONE -i NONE -n -c '%s/\w\+/<&>/g' -c sort -c 'g/define/d' -c 'q!' text
    record bash bash -c 'declare -A seen
        while read -r first rest; do seen[_$first]+=${#rest}; done <text'
}

tr -cd 'a-zA-Z0-9 _\n' <text |
    awk 'BEGIN { print "<text>" } { print "<line first=\"" $1 "\">" $0 "</line>" }
        END { print "</text>" }' >text.xml

out=$sets/programs ops=24000
record_all
out=$sets/whole ops=3000000
record_all
