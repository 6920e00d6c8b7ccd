#!/bin/sh
# Compiles and links for macOS on arm64, with its headers, Apple's linker and its awk. Nothing that
# is built can be run here, so the checks read the files.
. .ci/common.sh

libc=$TOOLS/macos/lib/zig/libc
mkdir -p "$work/sdk/usr/lib" "$work/kit" "$work/scratch"
ln -s "$libc/include/any-macos-any" "$work/sdk/usr/include"
for library in System m dl pthread; do
    ln -s "$libc/darwin/libSystem.tbd" "$work/sdk/usr/lib/lib$library.tbd"
done

stand_in cc "/usr/bin/clang -target arm64-apple-macos13 -isysroot $work/sdk -mlinker-version=956 \
    --ld-path=$TOOLS/macos/bin/arm64-apple-darwin20.0.0-ld -Qunused-arguments"
stand_in clang cc
stand_in ar 'llvm-ar --format=darwin'
stand_in nm llvm-nm
stand_in awk original-awk
stand_in codesign "$TOOLS/macos/bin/sigtool-codesign"
stand_in uname "sh -c 'echo Darwin'"

cp -R Makefile LICENSE ./*.[ch] driver scripts tests tools traces tuned "$work/kit"
cd "$work/kit"
T=$work/scratch
set +eu
. tests/lib/check.sh

is_for_macos() {
    run 0 llvm-objdump --macho --private-header "$1"
    says 'ARM64 .* EXECUTE'
}

# links PROGRAM: with no warning.
links() {
    run 0 make -s "$1"
    lacks "$T/err" warning
    is_for_macos "$1"
}

# links_driver SOURCE SETTING...: with the lines that place a crash.
links_driver() {
    source=$1
    shift
    run 0 make -s "$@"
    is_for_macos mdriver
    run 0 llvm-dwarfdump --debug-line mdriver.dSYM
    says "name: .*${source##*/}"
}

keeps_names_apart() {
    { cat tests/fixtures/edition2013.c; echo 'int poll = 1;'; } >"$T/names.c"
    links_driver names.c MM="$T/names.c"
    run 0 nm mdriver
    says ' U _poll$' ' [a-z] _poll$'
}

installs() {
    run 0 make -s install PREFIX="$T/prefix"
    for program in "$T"/prefix/bin/*; do
        [ -d "$program" ] || is_for_macos "$program"
    done
}

# A tool that make would link and then run.
links_tool() {
    run 0 cc -std=gnu11 -D_GNU_SOURCE -I. -Wall -Werror "$@" build/objects/*/libdriver.a -o "$T/tool"
    is_for_macos "$T/tool"
}

{
    for program in mdriver mmtrace mmgrade; do
        check "$program links" links $program
    done
    check "the tuned allocator links" links_driver boundaries.c POLICY=tuned
    for file in planted edition2013 edition2016; do
        check "$file.c links" links_driver $file.c MM=tests/fixtures/$file.c
    done
    check "a student's poll is not the driver's" keeps_names_apart
    check "make install" installs
    check "the comparison links" links_tool tools/compare/*.c
    check "the benchmark links" links_tool tools/bench/bench.c
    check "the search for cliffs links" links_tool tools/cliffs/cliffs.c
} | tee "$work/results"

failed=$(grep -c '^not ok' "$work/results")
echo "$(grep -c '^ok' "$work/results") passed, $failed failed"
[ "$failed" = 0 ]
