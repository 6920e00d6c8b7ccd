# Comparing files with `mdriver A.c B.c`, and policies with `make compare`.
. tests/lib/check.sh

kit=$PWD

# variant NAME BUG: the planted allocator with that bug for good.
variant() { sed "s/getenv(\"BUG\")/\"$2\"/" tests/fixtures/planted.c >"$T/$1"; }
variant plain.c none
variant leaky.c leak
variant 'late crash.c' timed-crash
sed 's/if (bug("slow"))/for (volatile int i = 0; i < 20000; i++) {} &/' "$T/leaky.c" >"$T/slow.c"

# weighted NAME WEIGHT SIZE: a trace that takes and frees one block twice.
weighted() { printf '%s\n2\n4\n0\na 0 %s\nf 0\na 1 %s\nf 1\n' "$2" "$3" "$3" >"$T/$1"; }
mkdir "$T/course" "$T/course/traces" "$T/few"
weighted course/traces/both.rep 1 792
weighted course/traces/speed.rep 3 8
cat >"$T/course/config.h" <<'EOF'
#define TRACEDIR "traces"
#define DEFAULT_TRACEFILES "both.rep", "speed.rep"
#define UTIL_WEIGHT .5
#define AVG_LIBC_THRUPUT 1e3
EOF

tells_noise() {
    $CC -std=gnu11 -D_GNU_SOURCE -O1 -I. tests/compare/properties.c tools/compare/labels.c \
        "$(dirname "$(make -s bare-driver)")/libdriver.a" -lm -ldl -o "$T/properties"
    "$T/properties" noise
}
check "noise is told from change, over many seeds" tells_noise

# labelled DOTS SPREAD SEED UNLABELLED: the last is a pattern for how many find no room.
labelled() {
    "$T/properties" plot "$1" "$2" "$3" >"$T/plot.svg" 2>"$T/err"
    complains "^$4 unlabelled"
    awk -f tests/compare/crossings.awk "$T/plot.svg"
}

labels_keep_clear() {
    for seed in 1 2 3 4 5 6 7 8 9 10; do labelled 12 150 $seed '[01]'; done
    labelled 6 0 1 0
    labelled 24 40 1 '[1-9][0-9]*'
}
check "labels keep clear, or are left out of a crowd" labels_keep_clear

# ---- mdriver A.c B.c ----

edits() {
    cd "$T/course"
    run 1 "$kit/mdriver" -l ../plain.c ../plain.c ../slow.c '../late crash.c'
    says 'handout in this folder' '^Formula: 50 points' \
        '^both.rep +\| +99\.0% +99\.0% +same \|( +[0-9]+){3} .* within noise$' \
        '^speed.rep \(speed only\) +\| +50\.0% +25\.0% +-25\.0 \|.* 1/[0-9.]+ .* slower, and wastes more space$' \
        '^Total +\| +99\.0% +49\.5% +-49\.5 \|.* slower, and wastes more space$' \
        '^Before: perf index = 49\.5 \(util\) \+ 50\.0 \(thru\) = 99\.5$' \
        '^both.rep +\| +99\.0% +fails ' '^  ERROR: .*crashed' '^After: +2 errors$'
    [ "$(grep -c 'within noise$' "$T/out")" = 3 ] || fail "a file differs from itself"
}
check "files are compared as the folder's handout scores them" edits

as_json() {
    printf 'a 0 3000000000\nf 0\n' >"$T/huge.rep"
    run 0 ./mdriver --json "$T/slow.c" "$T/plain.c" "$T/huge.rep" "$T/course/traces/both.rep" \
        ALIGNMENT=8 --util-weight 1
    says '"verdict": "faster"' '"util_change": 0.495' '"skipped": true' '"perfidx": 99,'
    [ "$(sed -n '1p; $p' "$T/out" | tr -d '\n')" = '{}' ] || fail "there is more than the object"
}
check "--json, with a trace that is skipped" as_json

# Each process signs a log. B's are slow at the start and at the end, as on a busy machine.
takes_turns() {
    for name in A B; do
        cat >"$T/$name.c" <<EOF
#include <dlfcn.h>
#include <stdio.h>
static void sign(void)
{
    static long turn;
    FILE *const log = turn ? NULL : fopen("$T/turns", "a");
    FILE *const programs = log ? fopen("$T/programs", "a") : NULL;
    if (log && fputc('$name', log) && (turn = ftell(log))) {
        Dl_info module;
        dladdr(&turn, &module);
        fprintf(programs, "%s\n", module.dli_fname);
        fclose(programs);
        fclose(log);
    }
    for (volatile int i = 0; '$name' == 'B' && (turn < 6 || turn > 27) && i < 50000; i++) {}
}
EOF
        sed 's/inits++;/sign();/' "$T/plain.c" >>"$T/$name.c"
    done
    run 0 ./mdriver "$T/A.c" "$T/B.c" "$T/course/traces/both.rep" CPPFLAGS=-D_GNU_SOURCE LDFLAGS=-ldl
    has "$T/turns" '^..(ABBA){7}AB$'
    [ "$(sort -u "$T/programs" | wc -l)" -ge 10 ] || fail "the rounds are not spread over copies"
    says '^both.rep .* same \|( +[0-9]+){2} +[-+]?[0-9]+% ' # The speeds are within a factor of two.
}
check "files take turns, and the best round is the one shown" takes_turns

# Each file breaks one rule of the later labs, or none.
mkdir "$T/rules"
breaks() { printf '%s\n' "$2" | cat tests/fixtures/edition2016.c - >"$T/rules/$1.c"; }
breaks none ''
breaks globals 'char table[200];'
breaks macro '#define TWICE(x) x, x'
breaks call 'void *borrow(void) { return malloc(1); }'

indexes() { sed -n 's/^ *"perfidx": \([0-9]*\).*/\1/p' "$T/out" | tr '\n' ' '; }

# scores_alike CONFIG INDEXES [OPTION]: the indexes are of call, globals, macro, none.
scores_alike() {
    printf '#define DEFAULT_TRACEFILES "both.rep"\n#define MAX_SPEED_RATIO 1e-6\n#define %s (1 << 20)\n' \
        "$1" >"$T/rules/config.h"
    expected="$2 " alone=
    set -- --quick --handout "$T/rules" -t "$T/course/traces" $3
    for file in "$T"/rules/*.c; do
        ./mdriver --json "$@" "$file" >"$T/out" || :
        alone=$alone$(indexes)
    done
    [ "$alone" = "$expected" ] || fail "alone, they score $alone"
    ./mdriver --json "$@" "$T"/rules/*.c >"$T/out" || :
    [ "$(indexes)" = "$alone" ] || fail "together, they score $(indexes)and not $alone"
    run 0 make -s compare POLICIES=none MM="$(echo "$T"/rules/*.c)" FLAGS="$*"
    in_csv=$(awk -F, '$2 == "all" { printf "%d ", $7 }' build/compare.csv)
    [ "$in_csv" = "$alone" ] || fail "in make compare, they score ${in_csv}and not $alone"
}
check "a broken rule costs nothing, alone or together" scores_alike MAX_DENSE_HEAP '69 69 69 69'
check "under --strict it costs everything" scores_alike MAX_DENSE_HEAP '0 0 0 69' --strict

shows_rule() {
    run 0 ./mdriver --quick --handout "$T/rules" -t "$T/course/traces" --json="$T/pair.json" \
        "$T/rules/none.c" "$T/rules/globals.c"
    says '^Before: .* \(thru\) = 69\.1$' '^After: .* = 69\.1$' 'RULE BROKEN: Globals'
    has "$T/pair.json" '"perfidx": 69,'
}
check "a broken rule is shown, and --json=FILE leaves the text" shows_rule

passes_on() {
    run 1 ./mdriver -c "$T/course/traces/both.rep" --heap 1000 "$T/plain.c" "$T/leaky.c"
    says '^both.rep \| +99\.0% +fails +-$' '^After: +1 error$'
    never_says 'Kops|perf index'
}
check "options reach every file's driver" passes_on

# A new option must be put in one list or the other.
every_option() {
    honoured=' -f -t --heap -s --budget -c --no-timing --no-cause -D -v -V -l -a --json --handout --no-handout
        -C -p --mean --reference-kops --util-weight --kops-cap --strict --quick --no-course-driver --force --version -h '
    ./mdriver -h | sed -n 's/^  \(-[-a-zA-Z]*\)\( [A-Z]\)\{0,1\}.*/\1\2/p' >"$T/options"
    has "$T/options" '^--shrink F$'
    while read -r option takes_value; do
        case $honoured in *" $option"[!-a-z]*) continue ;; esac
        run 2 ./mdriver "$option" ${takes_value:+run1,op1} "$T/plain.c" "$T/leaky.c"
        complains "$option is about one allocator"
    done <"$T/options"
}
check "an option is honoured or refused" every_option

bad_files() {
    run 2 ./mdriver "$T/plain.c" "$T/missing.c"
    complains 'missing.c: there is no such file'
    echo 'this is not C' >"$T/prose.c"
    run 2 ./mdriver "$T/prose.c" "$T/prose.c" -f traces/tiny.rep
    complains 'prose.c:1' 'prose.c does not build'
    lacks "$T/err" '^make'
}
check "files that cannot be compared" bad_files

piped() {
    cat traces/tiny.rep | run 0 ./mdriver --quick "$T/plain.c" "$T/plain.c" -f /dev/stdin
    says '^stdin .* same '
}
check "a trace may come from a pipe" piped

# ---- make compare ----

dots() { [ "$(grep -c '<circle' build/compare.svg)" = "$1" ] || fail "the plot has not $1 dots"; }
plot_is_clear() { awk -f tests/compare/crossings.awk build/compare.svg; }

# What mmtrace wrote is known whatever its name, and the rest only by name.
policies() {
    make -s mmtrace
    ./mmtrace generate tiny -o "$T/few/gcc.rep"
    cp traces/perl.rep "$T/few"
    cp traces/tiny.rep "$T/few/bdd-aa4.rep"
    cp "$T"/course/traces/*.rep "$T/few"
    run 0 make -s compare TRACES="$T/few" POLICIES=LIST=segregated,FIT=best VIEW=traces \
        MM="$T/plain.c $T/leaky.c"
    says '2 recorded .* 1 synthetic .* 2 other' '^LIST=segregated,FIT=best +\|( +[0-9.]+[%x]?){4} \|' \
        'plain.c +\|.* - \| +99\.0% ' '^both.rep +\| +[0-9.]+% +99\.0% +49\.5%$' \
        'plain.c +\| +[0-9.]+% +[0-9]+ +perl.rep +[0-9]+% \| +[0-9.]+ \(util\) \+ 40\.0 '
    has build/compare.csv '^policy,traces,util,kops,times_libc,examined_per_search,perfidx,error' \
        '^"LIST=segregated,FIT=best",synthetic,(([0-9.]+),){4},""' 'leaky.c","both.rep",0\.495,'
    dots 9
    plot_is_clear
    util=$(awk -F, '/plain.c",all,/ { print $3 "," $7 }' build/compare.csv)
    run 0 ./mdriver --json -t "$T/few" "$T/plain.c"
    [ "$util" = "$(field util),$(field perfidx)" ] || fail "compare's $util is not mdriver's score"
}
check "policies and files, by origin and by trace, with mdriver's score" policies

one_file() {
    cd "$T"
    run 0 make -s -C "$kit" compare POLICIES=none MM='late crash.c' TRACES=course/traces/both.rep
    says '^late crash.c \| +fails ' '^late crash.c fails: .*crashed'
    has "$kit/build/compare.csv" '^"late crash.c",all,,,,,,".*crashed'
    has "$kit/build/compare.svg" '>late crash.c fails'
}
check "one failing file on one trace, from another folder" one_file

sweeps() {
    run 0 make -s compare SWEEP=CHUNK=65536,0 FLAGS=--no-timing
    says '6 recorded .* 7 synthetic'
    never_says Kops
    set -- $(awk -F, '/",all,/ { print $2, $4, $7 }' build/compare.csv)
    [ "$1 $4" = 'CHUNK=0" CHUNK=65536"' ] || fail "the values are $1 and $4"
    is_true "$2 > $5 + 0.02 && $3 > 1.2 && $3 < 20"
    dots 8
    plot_is_clear
}
check "a sweep, and the origin of every default trace" sweeps

refuses() {
    message=$1
    shift
    run 2 make -s compare "$@"
    complains "$message"
}

bad_settings() {
    refuses 'no such flag' POLICIES=clean
    refuses 'no such flag' POLICIES=--all
    refuses 'a flag that is a number' SWEEP=FIT=first,best
    refuses 'SPLIT=8 is not valid' SWEEP=SPLIT=8,16
    refuses 'CHUNK is set twice' SWEEP=CHUNK=0,64 POLICIES=CHUNK=32
    refuses 'VIEW is one of' VIEW=rows
    refuses 'about one allocator' FLAGS=--space
    echo 'my own figures' >build/compare.csv
    refuses 'compare.csv' POLICIES=default
    has build/compare.csv 'my own figures'
    run 0 make -s compare POLICIES=default TRACES=traces/tiny.rep FORCE=1
    has build/compare.csv '^policy,'
}
check "settings that make no sense are refused" bad_settings
