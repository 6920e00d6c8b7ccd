# A course's score, traces, build and rules, from its handout.
. tests/lib/check.sh

build scripted MM=tests/fixtures/scripted.c BITS=64
build new MM=tests/fixtures/edition2016.c

# handout NAME=value...: a handout at $H with these constants. The scripted uses 75% on its one trace.
H=$T/handout
handout() {
    rm -rf "$H"
    mkdir -p "$H/traces"
    echo 'a 0 48' >"$H/traces/listed.rep"
    echo 'a 0 1' >"$H/traces/unlisted.rep"
    printf '%s\n' '#define TRACEDIR "./traces/"' '#define DEFAULT_TRACEFILES \' '  "listed.rep" // , "unlisted.rep"' >"$H/config.h"
    for constant; do echo "#define ${constant%%=*} ${constant#*=}"; done >>"$H/config.h"
}

# scores INDEX OPTIONS CONSTANT...: a speed of 1e-9 gives full marks for speed, and 1e15 none.
scores() {
    index=$1 options=$2
    shift 2
    handout "$@"
    run 0 "$T/scripted" --json --handout "$H" $options
    [ "$(field perfidx)" = "$index" ] || fail "the index is not $index"
}
space='MIN_SPACE=.5 MAX_SPACE=(1.0) UTIL_WEIGHT=.6'
quick='MIN_SPEED=0 MAX_SPEED=1e-9'
ratios='MIN_SPEED_RATIO=.5 MAX_SPEED_RATIO=.9'
while IFS='|' read -r name index options constants; do
    check "the formula: $name" scores "$index" "$options" $constants
done <<EOF
classic|80||UTIL_WEIGHT=.8 AVG_LIBC_THRUPUT=1e-9
ramps|70||$space $quick
under both ramps|0||MIN_SPACE=.8 MAX_SPACE=.9 UTIL_WEIGHT=.6 MIN_SPEED=1e15 MAX_SPEED=2e15
over both ramps|100||MIN_SPACE=.1 MAX_SPACE=.2 UTIL_WEIGHT=.6 $quick
the lesser ramp|50||$space $quick ALT_GRADING=
under the threshold|0||$space $quick PERF_THRESHHOLD=70.5
over the threshold|70||$space $quick PERF_THRESHHOLD=69.5
a checkpoint that is passed|100|-p|$space $quick CHECKPOINT_THRESHOLD=69.5
a checkpoint that is failed|0|-p|$space $quick CHECKPOINT_THRESHOLD=70.5
a checkpoint's own constants|90|-C|$space $quick UTIL_WEIGHT_CHECKPOINT=.2
a slow reference|70|--reference-kops 0.001|$space $ratios
a fast reference|30|--reference-kops 1e9|$space $ratios
a required utilization|0|--reference-kops 0.001|$space $ratios REQ_SPACE=.76
speeds in Kops|30||$space MIN_THROUGHPUT=1e8 MAX_THROUGHPUT=2e8
EOF

says_its_method() {
    handout $space $ratios 'MAX_DENSE_HEAP=(100<<20)'
    echo 'OtherChip:regular:2000' >"$H/throughputs.txt"
    run 0 "$T/scripted" --handout "$H"
    says 'harmonic mean speed from 5000 to 9000 Kops' 'Assumed a reference speed of 10,000' 'Left out: unlisted.rep$'
    run 0 "$T/scripted" --handout "$H" --mean total --reference-kops 4000
    says 'total speed from 2000 to 3600 Kops'
    never_says 'Assumed the .* mean'
    processor=$(sed -n 's/^model name[^:]*://p' /proc/cpuinfo 2>/dev/null | tr -d ' ' | head -n 1)
    echo "$processor:regular:100" >>"$H/throughputs.txt"
    run 0 "$T/scripted" --handout "$H"
    [ -z "$processor" ] || says 'from 50 to 90 Kops'
    handout $space $ratios 'MAX_HEAP_SIZE=(1ull<<40)'
    run 0 "$T/scripted" --handout "$H"
    says 'total speed'
    handout $space MAX_THROUGHPUT=5
    run 0 "$T/scripted" --handout "$H"
    says 'geometric mean speed'
}
check "each family has its own mean and reference, and what is assumed is said" says_its_method

three_means() {
    awk 'BEGIN { for (i = 0; i < 3000; i++) print "a", i, 8 "\nf", i }' >"$T/quick.rep"
    for mean in total harmonic geometric; do
        run 0 ./mdriver --json --mean $mean "$T/quick.rep" traces/tiny-realloc.rep
        awk -v mean=$mean '/^  "kops"/ { kops = $2 + 0 } /"ops"/ { ops[++n] = $2 } /"secs"/ { secs[n] = $2 }
            END { a = ops[1] / secs[1] / 1000; b = ops[2] / secs[2] / 1000
                  want = mean == "total" ? (ops[1] + ops[2]) / (secs[1] + secs[2]) / 1000 : \
                      mean == "harmonic" ? 2 / (1 / a + 1 / b) : sqrt(a * b)
                  exit (kops - want) ^ 2 > (1 + want / 20000) ^ 2 }' "$T/out" || fail "the $mean mean is wrong"
    done
}
check "the three means" three_means

heap_and_alignment() {
    handout 'MAX_HEAP=(7*9)'
    run 1 "$T/scripted" --no-timing --handout "$H"
    says 'ran out of heap'
    handout MAX_HEAP=72 'ALIGNMENT=(2*sizeof(double))'
    run 1 env SKEW=8 "$T/scripted" --no-timing --handout "$H"
    says 'not aligned to 16'
    handout ALIGNMENT=4
    run 0 env SKEW=4 "$T/scripted" --no-timing --handout "$H"
    handout
    echo '#define ALIGNMENT 16' >"$H/memlib.h"
    run 1 env SKEW=8 "$T/scripted" --no-timing --handout "$H"
}
check "the heap's limit and the alignment are the handout's" heap_and_alignment

traces_from_makefile() {
    handout
    echo '#define MINE "unlisted.rep"' >"$H/config.h"
    printf 'mdriver.o: mdriver.c\n\tgcc -D DEFAULT_TRACEFILES=MINE,MINE -c mdriver.c\n' >"$H/Makefile"
    run 0 ./mdriver -g --no-timing --handout "$H"
    says '^correct:2$' 'Left out: listed.rep$'
}
check "a Makefile may choose the traces" traces_from_makefile

bad_handouts() {
    run 2 ./mdriver --handout "$T/nowhere"
    complains 'has a config.h'
    handout UTIL_WEIGHT=sixty
    run 2 ./mdriver --handout "$H"
    complains 'config.h:4' 'cannot read it'
    handout
    rm -r "$H/traces"
    run 2 ./mdriver --handout "$H"
    complains 'name their folder with -t'
}
check "a broken handout is refused" bad_handouts

later_folder() {
    handout
    for name in amptjp cccp cp-decl expr coalescing random random2 binary binary2 realloc realloc2; do
        printf '1 1 1 1\na 0 8\n' >"$H/traces/$name-bal.rep"
    done
    run 0 ./mdriver -g --no-timing -t "$H/traces"
    says '^correct:1$' 'Left out: amptjp-bal.rep .* unlisted.rep'
    rm "$H/config.h"
    run 0 ./mdriver -g --no-timing -t "$H/traces"
    says '^correct:13$' 'every \*.rep'
}
check "a later edition's folder is not taken for the classic eleven" later_folder

huge_traces() {
    [ "$(getconf LONG_BIT)" = 64 ] || give_up "it needs 64 bits"
    printf '0 3 5 2\na 0 8\na 1 9000000000\na 2 4294967304\nf 1\nf 2\n' >"$T/large.rep"
    printf '0 1 1 2\na 0 100000000000000\n' >"$T/giant.rep"
    run 0 "$T/new" -vg "$T/large.rep" "$T/giant.rep" traces/tiny.rep
    says '^correct:2$' 'Skipped giant.rep because it needs 90.9 TiB' '^perfidx:[1-9]'
    run 0 "$T/scripted" -g "$T/large.rep" traces/tiny.rep
    says '^correct:1$' 'Skipped large.rep .* 2016 edition'
    run 1 env NARROW=1 "$T/new" -c "$T/large.rep"
    says 'mm_malloc\(9000000000\) .* outside the heap'
    run 1 env REUSE_MIDDLE=1 "$T/new" -c "$T/large.rep"
    says 'overlaps id 1'
    run 1 env HEADER_BELOW=1 "$T/new" -c "$T/large.rep"
    says 'changed the live payload of id 1' 'offset 89999999[0-9][0-9] of 9000000000'
}
check "a 2016 file must serve a huge trace, whose blocks are checked at their ends" huge_traces

builds_as_the_course() {
    handout UTIL_WEIGHT=.6
    printf 'CFLAGS = -O1 -DNDEBUG -DCOURSE=7\nmdriver: mm.o\n\ttouch ran\n' >"$H/Makefile"
    printf '%s\n' '#include <stddef.h>' 'void *mem_sbrk(int); size_t rounded(size_t);' >"$H/memlib.h"
    echo 'struct chunk { char bytes[8]; };' >"$H/mm.h"
    echo 'int tally(void);' >"$H/list.h"
    echo 'int tally(void) { return 0; }' >"$H/list.c"
    printf '%s\n' '#include "memlib.h"' 'void *mem_sbrk(int n) { return 0; }' \
        'size_t rounded(size_t n) { return (n + 7) / 8 * 8; }' >"$H/memlib.c"
    printf '%s\n' '#include <assert.h>' '#include "list.h"' '#include "memlib.h"' '#include "mm.h"' \
        'int mm_init(void) { assert(0); return tally() + COURSE - 7; }' 'void mm_free(void *p) {}' \
        'void *mm_malloc(size_t n) { return (struct chunk *)mem_sbrk(rounded(n)); }' >"$H/mm.c"
    mkdir "$T/student"
    cp "$H/mm.c" "$T/student"
    echo '#error a student does not choose the score' >"$T/student/config.h"
    run 0 ./mdriver "$T/student/mm.c" --json --handout "$H"
    [ "$(field util)" = 1 ]
    [ ! -e "$H/ran" ]
}
check "a file is built with the handout's flags, headers and other sources" builds_as_the_course

students_other_source() {
    mkdir "$T/two"
    { cat tests/fixtures/scripted.c; echo 'void *note(void); void *use(void) { return note(); }'; } >"$T/two/mm.c"
    printf '%s\n' '#include <stdlib.h>' '/* not main, nor mm_init */ void *table[9];' \
        'void *note(void) { return table[0] = malloc(9); }' >"$T/two/util.c"
    echo 'void *note(void) { return 0; } int main(void) { return 0; }' >"$T/two/a-test.c"
    run 0 ./mdriver "$T/two/mm.c" -c traces/tiny.rep
    says 'it calls: .*malloc' 'it has: table'
}
check "a student's other source is linked, and held to the rules" students_other_source

handout_settings() {
    handout UTIL_WEIGHT=1
    kit=$PWD
    cd "$H"
    make -s -C "$kit" MM="$kit/tests/fixtures/scripted.c" HANDOUT=. OUTPUT="$T/handed"
    run 0 "$T/handed" -g
    says '^perfidx:75$'
    run 2 "$kit/mdriver" "$kit/tests/fixtures/scripted.c" HANDOUT=.
    complains 'with --handout'
}
check "HANDOUT is found from the user's folder, and is never half honoured" handout_settings

own_config() {
    slow
    copy_kit edited
    printf '%s\n' '#define MAX_DENSE_HEAP 70' '#define MIN_SPACE .5' >>config.h
    make -s MM="$OLDPWD/tests/fixtures/scripted.c" BITS=64
    echo 'a 0 48' >one.rep
    run 0 ./mdriver -g one.rep --util-weight 1
    says '^perfidx:50$'
    echo 'a 0 60' >one.rep
    run 1 ./mdriver one.rep
}
check "the same names work in the kit's config.h" own_config

course_word_size() {
    needs_toolchain -m32
    handout
    printf 'mm.o: mm.c\n\tgcc -O2 -m32 -c mm.c\n' >"$H/Makefile"
    run 0 ./mdriver tests/fixtures/short_pointers.c --json --no-timing --handout "$H"
    [ "$(field bits)" = 32 ]
}
check "a file is built at the handout's word size" course_word_size

# ---- Rules ----

# with_code FIXTURE CODE OPTION...: builds the fixture with the code after it, at $T/ruled.
with_code() {
    { cat "tests/fixtures/$1.c"; printf "$2\n"; } >"$T/ruled.c"
    build ruled MM="$T/ruled.c"
}

classic_rules() {
    with_code edition2013 '#undef malloc\n#define TWICE(x) x, x\nchar table[9]; long scalar;
        const char fixed[99] = "x"; void *kept(void) { return table[0] ? sbrk(0) : malloc(9); }'
    run 0 "$T/ruled" --json traces/tiny.rep
    says '"kind": "forbidden-call"' 'calls: malloc, sbrk"' '"kind": "globals"' 'has: table \(9 bytes\)"' '"penalty": 0'
    never_says '"macro"'
    run 0 "$T/ruled" --strict -g traces/tiny.rep
    says '^perfidx:0$' '^RULE BROKEN: .*sbrk' 'Terminated with 2 errors'
    run 0 ./mdriver --strict --json -c traces/tiny.rep
    says '"rules": \[\]' '"warnings": \[\]'
}
check "forbidden calls and global arrays are named, and fail only under --strict" classic_rules

later_rules() {
    [ "$(getconf LONG_BIT)" = 64 ] && [ "$(uname)" != Darwin ] || give_up "it needs the sizes of 64-bit ELF"
    with_code edition2016 'char table[120];\n#define dbg_say(x) x\n#define PAIR (1, 2)'
    run 0 "$T/ruled" --json traces/tiny.rep
    says '"rules": \[\]'
    with_code edition2016 'char table[121];\n#if 0\n # define TWICE(x) x, x\n#endif'
    run 0 "$T/ruled" traces/tiny.rep
    says 'Globals take 129 bytes.*table \(121 bytes\)' 'defines: TWICE$' "For your course's score, add --handout"
    run 1 "$T/ruled" traces/tiny.rep --strict
}
check "2016's rules on globals and macros are named, and fail only under --strict" later_rules
