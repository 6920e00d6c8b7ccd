#!/bin/sh
# Usage: make mmtrace && sh scripts/make-unseen.sh DIR
# Writes the traces that docs/performance.md calls unseen. Never tune on them.
# DIR/programs is the first 24,000 ops of each program, and DIR/whole up to 3 million.
mkdir -p "${1:?Usage: make-unseen.sh DIR}/patterns" "$1/programs" "$1/whole" || exit 2
sets=$(cd "$1" && pwd)

for pattern in coalesce random pinned grow; do
    for seed in 301 302 303 304; do
        ./mmtrace generate $pattern --seed $seed -o "$sets/patterns/$pattern-$seed.rep"
    done
done

. scripts/recording.sh

record_all() {
    record cmake cmake -DTEXT=text -P words.cmake
    record ctags ctags -o /dev/null /usr/include/linux/*.h
    record gold ld.gold -r -o merged.o --whole-archive "$(gcc -print-file-name=libstdc++.a)"
    record localedef localedef -i C -f UTF-8 "$work/locale"
    record node node -e 'const lines = require("fs").readFileSync("text", "latin1").split("\n")
        for (const line of lines) require("crypto").createHash("md5").update(line).digest("hex")'
    record opt opt -O2 -o /dev/null mm.ll
    record tcl tclsh words.tcl
}

clang -O1 -Xclang -disable-llvm-passes -S -emit-llvm -I"$kit" "$kit/tuned/tuned.c" -o mm.ll
cat >words.cmake <<'END'
file(STRINGS ${TEXT} lines REGEX "^#define [A-Z_]+[ \t]+[0-9]+$")
foreach(line IN LISTS lines)
    string(REGEX MATCH "[A-Z][A-Z_]+" name "${line}")
    set(seen_${name} "${line}")
endforeach()
END
cat >words.tcl <<'END'
foreach line [split [read [open text]] \n] {
    foreach word [regexp -all -inline {\w+} $line] { dict lappend places $word [incr count] }
}
puts [llength [lsort [dict keys $places]]]
END

out=$sets/programs ops=24000
record_all
out=$sets/whole ops=3000000
record_all
