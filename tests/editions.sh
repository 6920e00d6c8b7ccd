# The build: other people's files, flags, and never a stale binary.
. tests/lib/check.sh

kit=$PWD
tiny="-f traces/tiny.rep -f traces/tiny-realloc.rep"

edition_2013() {
    build old MM=tests/fixtures/edition2013.c
    run 0 "$T/old" -D $tiny
    says '2013 edition.*alignment 8'
    complains 'checked with 0'
    printf 'a 0 8\nr 0 0\n' >"$T/zero.rep"
    run 1 env KEEP_ZERO=1 "$T/old" -c "$T/zero.rep"
    says 'must free the block and return NULL'
}
check "a 2013 file" edition_2013

edition_2016() {
    build new MM=tests/fixtures/edition2016.c
    run 0 "$T/new" $tiny
    says '2016 edition.*alignment 16'
    run 1 env ALIGN_8=1 "$T/new" $tiny
    says 'not aligned to 16'
    run 1 env INIT_FAILS=1 "$T/new" $tiny
    says 'returned false'
    run 1 "$T/new" -D $tiny
    says 'line 7\]: .*inconsistent'
    build new MM=tests/fixtures/edition2016.c ALIGNMENT=8
    run 0 env ALIGN_8=1 "$T/new" $tiny
}
check "a 2016 file" edition_2016

edition_override() {
    build forced MM=tests/fixtures/planted.c EDITION=2013
    run 0 "$T/forced" $tiny
    says '2013 edition'
}
check "EDITION overrides the guess" edition_override

awkward_path() {
    folder="$T/Jo's \"lab\" \$(touch pwned) \`x\`, #2"
    mkdir -p "$folder/sub"
    echo '#error this is not the mm.h to use' >"$folder/mm.h"
    printf '#include "mm.h"\n#include "sub/deep.h"\n' >"$folder/private.h"
    echo 'static int mm_check(void) { return heap_size() < 100; }' >"$folder/sub/deep.h"
    { printf '\357\273\277#include "memlib.h"\r\ntypedef int bool;\r\nint heap_size() { int unused; return mem_heapsize(); }\r\n'
      echo '#include "private.h"'; sed '/^int mm_checkheap.*[^;]$/,$d' tests/fixtures/planted.c; } >"$folder/mm.c"
    build awkward MM="$folder/mm.c"
    run 0 "$T/awkward" $tiny
    run 1 "$T/awkward" -D $tiny
    says 'mm_check, after'
    echo 'static int mm_check(void) { return 1; }' >"$folder/sub/deep.h"
    build awkward MM="$folder/mm.c"
    run 0 "$T/awkward" -D $tiny
    [ ! -e pwned ]
}
check "an awkward path, private headers, warnings and a static checker" awkward_path

# builds_with EDITION SED-SCRIPT: a fixture, rewritten as some students write, still passes.
builds_with() {
    mkdir -p "$T/variant"
    sed "$2" "tests/fixtures/edition$1.c" >"$T/variant/mm.c"
    ! cmp -s "$T/variant/mm.c" "tests/fixtures/edition$1.c" || fail "the edit changed nothing"
    { cat mm.h; echo '#define FROM_MY_HEADER 0'; } >"$T/variant/mm.h"
    build variant/mdriver MM="$T/variant/mm.c"
    run 0 "$T/variant/mdriver" -l $tiny --html "$T/variant/page"
    never_says WARNING
    says "$1 edition" 'Speed = [0-9.]+x'
}
while IFS='|' read -r name edition script; do
    check "builds a file with $name" builds_with "$edition" "$script"
done <<'EOF'
attributes|2016|s/^bool mm_init/bool __attribute__((cold)) mm_init/; s/int line/& __attribute__((unused))/
an odd checker|2016|s/^bool mm_checkheap(int line)/static long mm_checkheap(long line)/
a checker that does not link|2013|s/^void mm_checkheap/int unwritten(void); static &/; s/printf(.*/unwritten();/
the handout's own mem_sbrk|2013|s/^int mm_init/extern void *mem_sbrk(int); &/
globals named like libc's|2013|s/^int mm_init/void *poll, *signal, *open; int log(int x) { abort(); } &/
the handout's calloc stub|2013|s/return memset(malloc.*/return NULL;/
uint64_t and no include|2013|/stdint.h/d
an inline function in the newer style|2013|s/^int mm_init.*/inline int zero(void) { return 0; } extern inline int zero(void); int (*hook)(void) = zero; &/
a checker that is called before it is defined|2013|s/^    (void)payload;/    if (!payload) mm_checkheap(0);/
a bare return from an int function|2013|s/^int mm_init/int no_value(void) { return; } &/
macros in its own mm.h|2013|s/? 0 : -1/? FROM_MY_HEADER : -1/
EOF

# Inlining all that its calloc calls would take 2^30 copies.
deep_calls() {
    set -- 'static void f0(void) { getenv("X"); }'
    for level in $(awk 'BEGIN { for (i = 1; i <= 30; i++) print i }'); do
        set -- "$1 static void f$level(void) { if (getenv(\"X\")) { f$((level - 1))(); f$((level - 1))(); } }"
    done
    builds_with 2013 "s/^void .calloc/$1 &/; s/return memset(malloc/f30(); &/"
}
check "builds a file whose calloc has a deep tree of calls" deep_calls

$CC --version | grep -q clang || # It has never accepted this.
    check "builds a file with untyped parameters" builds_with 2013 's/^int mm_init/void untyped(x); &/'

# variant_of FIXTURE SED-SCRIPT SETTING...: builds the edited fixture at $T/edited.
variant_of() {
    sed "$2" "tests/fixtures/$1.c" >"$T/edited.c"
    ! cmp -s "$T/edited.c" "tests/fixtures/$1.c" || fail "the edit changed nothing"
    shift 2
    build edited MM="$T/edited.c" "$@"
}

unused_constant() {
    variant_of scripted 's/^static char .first;/& const long long unused = 0x800000000;/'
    run 0 "$T/edited" -c traces/tiny.rep
    says 'classic edition'
}
check "a constant does not change the edition" unused_constant

no_realloc() {
    variant_of scripted '/^void .mm_realloc/,$d' BITS=64
    run 0 "$T/edited" -g $tiny
    says '^correct:1$' 'does not define mm_realloc'
}
check "with no mm_realloc, only a trace that needs it fails" no_realloc

written_for_clang() {
    needs clang
    variant_of edition2016 's/^static size_t header_size;/& static const int count = 4; void *heads[count];/'
    run 0 "$T/edited" -c traces/tiny.rep
}
check "a file that only clang accepts" written_for_clang

other_interface() {
    printf '%s\n' '#include "mm.h"' 'int mm_init(range_t **ranges) { return 0; }' 'void mm_exit(void) {}' >"$T/other.c"
    run 2 ./mdriver "$T/other.c"
    complains 'another interface'
    [ "$(grep -vc '^Building ' "$T/err")" -eq 1 ]
}
check "another interface gets one sentence" other_interface

crash_in_awkward_folder() {
    needs addr2line
    mkdir "$T/sanitizer-lab"
    cp tests/fixtures/planted.c "$T/sanitizer-lab/kit.c"
    run 1 env BUG=null-write ./mdriver "$T/sanitizer-lab/kit.c" BITS=64 $tiny
    says 'In misbehave_in_process, .*sanitizer-lab/kit.c:[0-9]+' 'called from mm_free'
    never_says 'replay_checked|adapter'
}
check "a crash is placed whatever the file and its folder are called" crash_in_awkward_folder

short_pointers() {
    needs_toolchain -m32
    build wide MM=tests/fixtures/short_pointers.c
    run 1 "$T/wide" $tiny
    says 'At 32 bits it passes' 'make BITS=32 MM=tests/fixtures/short_pointers.c'
    build narrow MM=tests/fixtures/short_pointers.c BITS=32
    run 0 "$T/narrow" $tiny
    says 32-bit
    variant_of short_pointers 's/^    newest = NULL;/& *(volatile char *)(uintptr_t)(uint32_t)(uintptr_t)mem_sbrk(4) = 0;/'
    run 1 "$T/edited" $tiny
    says 'At 32 bits it gets further' 'not aligned'
    variant_of short_pointers 's/^    newest = NULL;/& *(volatile char *)newest = 0;/'
    run 1 "$T/edited" $tiny
    never_says BITS=32
}
check "BITS=32 is advised when it helps, and only then" short_pointers

short_pointers_elsewhere() {
    variant_of short_pointers 's/(uintptr_t)//g'
    run 1 "$T/edited" $tiny
    says 'runs no 32-bit x86 code'
    never_says BITS=32
}
[ "$(uname -sm)" = 'Linux x86_64' ] ||
    check "BITS=32 is not advised where it cannot work" short_pointers_elsewhere

never_stale() {
    copy_kit copy
    for setting in FIT=best POLICY=tuned ALIGNMENT=16 FIT=best; do
        make -s $setting
        run 0 ./mdriver -c traces/tiny.rep
        says "$(echo $setting | sed 's/ALIGNMENT=/alignment /')"
    done
    cp "$kit/tests/fixtures/edition2016.c" mm.c
    touch -t 200001010000 mm.c
    make -s
    run 0 ./mdriver -c traces/tiny.rep
    says '2016 edition'
    echo 'not C' >mm.c
    run 2 make -s
    complains '^mm.c:1:'
    [ ! -e mdriver ]
}
check "each make leaves exactly what was asked for" never_stale

refuses_setting() {
    message=$1
    shift
    run 2 make -s OUTPUT="$T/refused" "$@"
    complains "$message"
}
check "a misspelt value" refuses_setting 'first next best' FIT=bset
check "a setting in lower case" refuses_setting capitals fit=best
check "a bad alignment" refuses_setting '8 16' ALIGNMENT=4
check "an order for no list" refuses_setting 'only ORDER is address' LIST=implicit ORDER=fifo
check "tuned with another flag" refuses_setting 'every choice itself' POLICY=tuned FIT=first
check "a flag on a file without flags" refuses_setting 'no policy flags' FIT=best MM=tests/fixtures/planted.c
check "an unknown setting" refuses_setting 'would ignore FTI' FTI=best
check "a setting that the target does not take" refuses_setting 'would ignore .*FIT' mmtrace FIT=next
check "a missing file" refuses_setting 'no such file' MM=nowhere.c

few_programs() {
    needs strace
    strace -o /dev/null true 2>/dev/null || give_up "strace cannot trace here"
    [ "$(command -v "$CC")" = /usr/bin/cc ] || give_up "a compiler's wrapper is more programs"
    echo 'int mm_init(void) { return 0 }' >"$T/typo.c"
    for file in tests/fixtures/scripted.c tests/fixtures/edition2016.c "$T/typo.c"; do
        strace -f -e trace=execve -o "$T/calls" ./mdriver "$file" -c traces/tiny.rep >/dev/null 2>&1 || :
        is_true "$(grep -c '= 0$' "$T/calls") <= 36"
    done
}
check "the way from a file to its verdict is short" few_programs

slow_build() {
    printf '#!/bin/sh\ncase "$*" in *-MMD*) sleep 1.3 ;; esac\nexec %s "$@"\n' "$CC" >"$T/slow-cc"
    chmod +x "$T/slow-cc"
    run 0 env CC="$T/slow-cc" ./mdriver tests/fixtures/scripted.c -c traces/tiny.rep
    complains '^Building tests/fixtures/scripted.c$'
}
check "a slow build says what it is building" slow_build

noexec_scratch() {
    mkdir "$T/noexec"
    unshare -rm mount -t tmpfs -o noexec none "$T/noexec" 2>/dev/null || give_up "no folder can be mounted here"
    run 2 unshare -rm sh -c 'mount -t tmpfs -o noexec none "$0" && TMPDIR=$0 exec "$@"' "$T/noexec" \
        ./mdriver tests/fixtures/scripted.c -g
    complains 'noexec is mounted noexec.*TMPDIR'
    never_says perfidx
}
check "a TMPDIR that is mounted noexec is named as the cause" noexec_scratch

own_program() {
    printf '%s\n' '#include "memlib.h"' '#include "mm.h"' \
        'int main(void) { mem_init(); return mm_init() || !mm_calloc(9, 9) || !mm_checkheap(0); }' >"$T/own.c"
    $CC -std=c11 -Wall -Werror -I. "$T/own.c" mm.c memlib.c -o "$T/own"
    "$T/own"
}
check "mm.c and memlib.c link alone into a user's program" own_program

plain_defines() {
    $CC -fsyntax-only -DLIST=implicit -DFIT=next -DFOOTERS=all mm.c
    for flags in -DFIT=bset -DORDER=first '-DLIST=implicit -DORDER=lifo' -DMM_TUNED; do
        ! $CC -fsyntax-only $flags mm.c || fail "$flags compiled"
    done
}
check "flags as plain -D" plain_defines
