# Grading a class.
. tests/lib/check.sh

mkdir "$T/few"
cp traces/tiny.rep traces/tiny-realloc.rep "$T/few"
make -s mmgrade
kit=$PWD
mmgrade=$kit/mmgrade
released=$kit/tests/fixtures/released

# allocator [STATEMENT] [MORE CODE]: a correct one, which runs the statement in mm_init.
allocator() {
    cat <<END
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include "memlib.h"
#include "mm.h"
$2
int mm_init(void) { $1; return 0; }
void mm_free(void *p) { (void)p; }
void *mm_malloc(size_t n) {
    size_t *p = mem_sbrk((int)(n / 16 * 16 + 32));
    *p = n;
    return (char *)p + 16;
}
void *mm_realloc(void *p, size_t n) {
    size_t old = *(size_t *)((char *)p - 16);
    return memcpy(mm_malloc(n), p, old < n ? old : n);
}
END
}

# put FILE: writes its input there. class NAME: goes to a new folder, with a download called dl.
put() { mkdir -p -- "$(dirname -- "$1")" && cat >"$1"; }
class() { mkdir -p "$T/$1/dl" && cd "$T/$1"; }

# grade STATUS ARGUMENT...: quickly, at one word size.
grade() {
    grade_status=$1
    shift
    run "$grade_status" "$mmgrade" TRACES="$T/few" OUT=o --no-timing BITS=64 "$@"
}

# For tests that need no compiler: a kit whose driver takes a file's first line for its error. A file
# whose first line is "narrow" passes at 32 bits only, and one that says "slow" waits for a file.
mkdir -p "$T/mock/driver/allocator"
cp mmgrade "$T/mock"
: >"$T/mock/driver/allocator/build.sh"
echo 'printf %s "${0%/allocator/*}/mdriver"' >"$T/mock/driver/allocator/make.sh"
cat >"$T/mock/driver/mdriver" <<'END'
#!/bin/sh
for word; do json=${word#--json=}; done
read -r line <mm.c
case "$line $*" in
narrow*BITS=32*) echo '{"errors": 0, "bits": 32, "traces": [{}]}' ;;
narrow*) echo '{"errors": 1, "bits": 64, "traces": [{"error": {}}], "at_32_bits": "further"}' ;;
slow*) : >"$T/started"; until [ -f "$T/go" ]; do sleep 0.1 2>/dev/null || sleep 1; done; echo '{}' ;;
*) printf '{"build_error": "mm.c: In function f:\\nmm.c:1:1: error: %s"}' "$line" ;;
esac >"$json"
END
chmod +x "$T/mock/driver/mdriver"
sort_out() { (mmgrade=$T/mock/mmgrade && grade "$@"); }
wait_until() { until eval "$1"; do sleep 0.1 2>/dev/null || sleep 1; done; }
marked() { printf '%s\nmm_init\n' "$1" | put "dl/$2"; }
chose() { has o/grades.csv "^\"$1\",\"build-failed\",.*error: $2\","; }
rows() { [ "$(grep -c '"name":' o/grades.json)" = "$1" ] || fail "there are not $1 rows"; }

grades_a_class() {
    class main
    allocator 'helper()' '#include "../lib/own.h"' | put "dl/Ann O'Neil \"A\" <b>/src/mm.c"
    echo 'void helper(void);' | put "dl/Ann O'Neil \"A\" <b>/lib/own.h"
    echo '/* not the course' | put "dl/Ann O'Neil \"A\" <b>/src/traces/own.h"
    echo 'void helper(void) {}' | put "dl/Ann O'Neil \"A\" <b>/src/own.c"
    cp "$kit/tests/fixtures/edition2016.c" 'dl/=1+1 $(touch pwned).c'
    allocator 'helper()' 'void helper(void);' >dl/borrower.c
    allocator 'table[mem_heapsize()] = ((volatile char *)mem_heap_lo())[-1]' 'char table[999];' >dl/lax.c
    allocator '*(volatile int *)8 = 0' >dl/crash.c
    mkdir dl/empty
    cd "$kit"
    run 0 make -s grade DIR="$T/main/dl" TRACES="$T/few" OUT="$T/main/o" BITS=64 \
        FLAGS='--util-weight 0 --kops-cap 0.001'
    [ ! -e pwned ]
    [ ! -e "$T/few/own.h" ]
    cd "$T/main"
    says '^\[6/6\]' '^3 of 6 submissions pass'
    has o/grades.csv '^name,verdict,perfidx,util,kops,correct,traces,edition,bits,first_error,trace_checksum,file,' \
        '^"Ann O.Neil ""A"" <b>","pass",100,0\.[0-9]+,[0-9]+,2,2,"classic",[0-9]+,"","[0-9a-f]{16}"' \
        "^\"'=1\+1 .*\"pass\",.*\"2016\"" '^"borrower","build-failed",0,.*helper' '^"empty","missing",0' \
        '^"crash","fail",0,,,0,2,.*,"crash","[^"]*mm\.c:7' '^"lax","pass",100,.*"crash","globals: [^"]*table'
    has o/grades.json '"name": "Ann O.Neil \\"A\\" <b>"' '"name": "=1\+1'
    has o/grades.html '3 of 6 submissions pass' '<title>95 to 100: 3<' '>crash<td>crash$' '>globals<td>.*lax' \
        'href="grades-feedback/Ann%20O%27Neil'
    lacks o/grades.html '&#34; <b>'
    has o/grades-feedback/crash.txt '^Verdict: fail' ' mdriver mm\.c .*-f traces/tiny-realloc\.rep' \
        ' mdriver mm\.c .*-t traces --util-weight 0 --kops-cap 0.001' '^Results for mm malloc'
    lacks o/grades-feedback/crash.txt "$T|mdriver\.[A-Za-z0-9]{6}|borrower"
    has o/grades-feedback/lax.txt '^WARNING' '^RULE BROKEN: .*table' '^Perf index = .* 100/100'
}
check "make grade: verdicts, the page and the feedback" grades_a_class

chooses_the_word_size() {
    needs_toolchain -m32
    class bits
    cp "$kit/tests/fixtures/short_pointers.c" dl/short.c
    sed 's/old_size < size ? old_size : size/1/' dl/short.c >dl/both.c
    run 0 "$mmgrade" dl TRACES="$T/few" OUT=o --no-timing
    has o/grades.csv '^"short","pass",.*"classic",32,.*graded at 32' '^"both","fail",.*,32,.*"realloc-lost-data"'
    has o/grades-feedback/both.txt 'mdriver mm.c BITS=32'
}
check "a file that fails at 64 bits is tried at 32, and shows its real bug" chooses_the_word_size

retries_everyone() {
    class many
    for number in $(awk 'BEGIN { while (n++ < 40) print n }'); do echo narrow >"dl/s$number.c"; done
    run 0 "$T/mock/mmgrade" dl TRACES="$T/few" OUT=o
    says '^40 of 40 submissions pass'
}
check "the last student of a large class is tried at 32 bits too" retries_everyone

follows_the_handout() {
    class course
    cp -R "$T/few" traces
    printf '0\n1\n2\n1\na 0 40000000000\nf 0\n' | sed '1s/.*/1/; 4s/.*/40000000000/' >traces/huge.rep
    printf '#define %s\n' 'TRACEDIR "./traces/"' 'DEFAULT_TRACEFILES "tiny.rep", "huge.rep"' 'UTIL_WEIGHT 0' \
        'AVG_LIBC_THRUPUT 1' 'ALIGNMENT 8' >config.h
    printf 'mm.o: mm.c\n\tcc -O2 -c mm.c\n' >Makefile
    allocator | put dl/ann/mm.c
    echo '#error it counted' >dl/ann/config.h
    allocator 'return OWN' '#include "config.h"
#include "sub.h"' | put dl/bob/mm.c
    echo '#define OWN 0' >dl/bob/config.h
    echo '#include "./config.h"' >dl/bob/sub.h
    cp "$kit/tests/fixtures/short_pointers.c" dl/short.c
    run 0 "$mmgrade" dl HANDOUT=. OUT=o
    has o/grades.csv '^"ann","pass",100,[^,]*,[^,]*,1,1,.*"huge.rep",.*tiny-realloc.rep' \
        '^"bob","build-failed",0,,,0,1,.*OWN'
    [ "$(getconf LONG_BIT)" = 32 ] || has o/grades.csv '^"short","fail",.*,64,'
    has o/grades-files.txt "ann/config.h.ignored: only the course's"
    has o/grades-feedback/ann.txt 'mdriver mm.c --handout handout -v'
    lacks o/grades-feedback/ann.txt "$T"
    cp o/grades.json before
    rm dl/short.c
    run 2 "$mmgrade" dl OUT=o -f traces/huge.rep ONLY=ann
    complains 'Every trace was skipped'
    cmp o/grades.json before
}
check "a handout gives the traces, score and word size, and no student's config.h counts" follows_the_handout

reads_every_shape() {
    class shapes
    marked old lee_4021_88123_mm.c
    marked new lee_4021_88120_mm-1.c
    marked ninth roe_5_88130_mm-9.c
    marked tenth roe_5_88129_mm-10.c
    marked earlier poe_6_999_mm.c
    marked later poe_6_1000_mm.c
    marked other lee_4022_88124_mm.c.txt
    marked late van_dyk_LATE_77_88125_mm.C
    echo notes >dl/van_dyk_LATE_77_88126_notes.pdf
    marked moodle 'Jo Ng_513_assignsubmission_file_/my malloc.c'
    marked first 'Lab 5_j_doe_attempt_2024-03-01-23-00-00_mm.c'
    marked second 'Lab 5_j_doe_attempt_2024-03-02-01-00-00_final.c'
    marked namesake 'Lab 5_k_doe_attempt_2024-03-01-23-00-00_mm.c'
    marked v9 kim@example.edu_9_mm.c
    marked v10 kim@example.edu_10_handin.c
    marked v1 max@example.edu_1_mm.c
    echo report >dl/max@example.edu_2_report.pdf
    marked scope assignment_7_export/submission_31/mm.c
    printf -- '---\nsubmission_31:\n  :submitters:\n  - :name: Pat Roe\n    :sid: 1\n  :results:\n    :name: no\n' \
        >dl/assignment_7_export/submission_metadata.yml
    marked deep repo/a/b/mm.c
    marked backup repo/a/b/old/mm.c
    marked naive repo/mm-naive.c
    marked hidden repo/.git/mm.c
    marked one twice/a/mm.c
    marked two twice/b/mm.c
    marked same copies/a/mm.c
    marked same copies/b/mm.c
    marked plain team_1_2_final.c
    marked upper upper.C
    marked text text.c.txt
    echo stray >dl/grades.xlsx
    sort_out 0 dl
    chose lee_4021 new
    chose roe_5 tenth
    chose poe_6 later
    chose lee_4022 other
    chose van_dyk_77 late
    chose 'Jo Ng_513' moodle
    chose j_doe second
    chose k_doe namesake
    chose kim@example.edu v10
    chose submission_31 scope
    chose repo deep
    chose copies same
    chose team_1_2_final plain
    chose upper upper
    chose text text
    has o/grades.csv '^"twice","ambiguous",.*twice/a/mm.c, twice/b/mm.c' '^"max@example.edu","missing"' \
        '"Pat Roe",' '^"van_dyk_77".*"late"' '^"repo".*not repo/a/b/old/mm.c'
    rows 17
    says 'grades.xlsx: ignored'
    find dl -name .git -prune -print -o -type f -print | sort >wanted
    sed 1d o/grades-files.txt | cut -f 2 | sort | diff wanted -
}
check "each system's download gives one row a student, and every file is accounted for" reads_every_shape

reads_archives() {
    needs zip unzip tar gzip
    class archives
    marked tarred lab/mm.c
    marked zipped 'my [lab]/mm.c'
    marked secret ../secret.c
    mkdir class linked
    tar czf class/kim@example.edu_2_handin.tar -C dl lab
    (cd dl && zip -qr ../inner.zip .  -x 'lab/*')
    tar cf 'class/ann [1].tar' inner.zip
    ln -s "$PWD/secret.c" linked/mm.c
    ln -s "$PWD" linked/up
    tar cf class/link.tar linked
    (cd dl && zip -q ../class/climber.zip ../secret.c)
    zip -q -P word class/locked.zip secret.c
    echo rubbish >class/torn.zip
    zip -qr class.zip class
    sort_out 0 class.zip
    chose kim@example.edu tarred
    chose 'ann \[1\]' zipped
    has o/grades.csv '^"link","missing"' '^"torn","missing",.*cannot be unpacked' '^"locked","missing"' \
        '"class.zip/class/ann \[1\].tar/inner.zip/my \[lab\]/mm.c"' '"class.zip/class/climber.zip/secret.c"'
    has o/grades-files.txt 'linked/mm.c.ignored: it is a link out' 'linked/up.ignored'
    rows 6
}
check "archives, nested, damaged, and with entries or links that lead out" reads_archives

blames_the_right_party() {
    needs zip unzip tar gzip
    class blame
    marked fine good.c
    echo xxxx | put 'memory quota/No space.c'
    zip -q0 whole.zip 'memory quota/No space.c'
    LC_ALL=C sed s/xxxx/yyyy/ whole.zip >dl/damaged.zip
    sort_out 0 dl
    has o/grades.csv '^"damaged","missing",.*cannot be unpacked'
    chose good fine
    cp o/grades.json before
    # A sound archive, on a machine whose tool fails and says nothing.
    rm dl/damaged.zip
    tar czf whole.tgz 'memory quota'
    for pair in unzip:zip tar:tgz; do
        printf '#!/bin/sh\nexit 3\n' | put "bin/${pair%:*}"
        chmod +x bin/*
        cp "whole.${pair#*:}" dl
        (PATH=$PWD/bin:$PATH && sort_out 2 dl)
        complains 'This machine cannot unpack'
        rm bin/* dl/whole.*
    done
    cmp o/grades.json before
}
check "a damaged archive is its student's fault whatever it is called, and a broken tool is not" \
    blames_the_right_party

refuses_a_bomb() {
    needs tar
    class bomb
    marked fine good.c
    dd if=/dev/null of=mm.c bs=1048576 seek=300 2>/dev/null
    tar cSf dl/bomb.tar mm.c 2>/dev/null || give_up "this tar cannot pack a sparse file"
    rm mm.c
    dd if=/dev/null of=filler bs=1048576 seek=130 2>/dev/null
    mkdir dl/halves
    tar cSf dl/halves/a.tar filler
    cp dl/halves/a.tar dl/halves/b.tar
    sort_out 0 dl
    has o/grades.csv '^"bomb","missing",.*more than the 256 MiB' '^"halves",.*b.tar was not opened.*more than'
    chose good fine
}
check "an archive past the limit is refused, and costs nobody else" refuses_a_bomb

regrades_one() {
    class only
    mkdir o
    cp "$released"/1.0/* o
    marked again lee_4021_88123_mm.c
    marked new zed.c
    marked untouched ann/mm.c
    sort_out 2 dl ONLY=lee_4021_88123_mm
    complains 'FORCE=1'
    sort_out 0 dl ONLY=lee_4021_88123_mm FORCE=1
    never_says Warning
    chose lee_4021 again
    rows 5
    [ "$(sed -n 's/.*class="who"><a[^>]*>\([a-z]*\).*/\1/p' o/grades.html | xargs)" = 'bob ann broken empty lee' ]
    has o/grades.html 'best index is 82 and the median 74.5'
    sed -n 2,5p "$released/1.0/grades.csv" >wanted
    sed -n '2,5s/,"","","","",,"","","","","",""$//p' o/grades.csv | diff wanted -
    sed -n 2,6p o/grades.csv >wanted
    sort_out 0 dl ONLY=zed -f tiny.rep
    says 'Warning: other rows were graded on other traces'
    sed -n 2,6p o/grades.csv | diff wanted -
    sort_out 0 dl ONLY=zed
    rows 6
    [ "$(sed 1d o/grades-files.txt | cut -f 1 | xargs)" = 'lee_4021 zed' ]
    sort_out 2 dl ONLY=nobody
    rm o/grades.json
    sort_out 2 dl ONLY=zed
    complains 'cannot read it'
}
check "ONLY= keeps the other rows, also those of release 1.0" regrades_one

opens_release_1_1() {
    class upgrade
    cp -R "$released/1.1" o
    marked new zed.c
    sort_out 2 dl ONLY=zed
    sort_out 0 dl ONLY=zed --force
    sed '$d' o/grades.csv | diff "$released/1.1/grades.csv" -
    sort_out 0 dl ONLY=zed
    for edit in 's/"name": "ann",/& "bonus": 5,/' 's/"perfidx": 0,/"perfidx": "excused",/'; do
        sed "$edit" "$released/1.1/grades.json" | tee before >o/grades.json
        sort_out 2 dl ONLY=zed FORCE=1
        complains 'would lose its "(bonus|perfidx)"'
        cmp o/grades.json before
    done
}
check "ONLY= opens the gradebook of release 1.1 whole, and drops nothing of a person's" opens_release_1_1

keeps_edits() {
    class edits
    marked first ann.c
    sort_out 0 dl
    for file in grades.csv grades.json grades.html grades-files.txt grades-feedback/ann.txt; do
        sed 's/ann/Ann/' "o/$file" >edited
        cp edited "o/$file"
        sort_out 2 dl
        complains "$file: refusing to overwrite"
        never_says Grading
        cmp edited "o/$file"
        sort_out 0 dl FORCE=1
    done
    sort_out 0 dl
}
check "an edited result is refused before any work, unless it is forced" keeps_edits

takes_turns() {
    class turns
    marked slow ann.c
    marked quick bob.c
    "$T/mock/mmgrade" dl TRACES="$T/few" OUT=o ONLY=ann &
    first=$!
    wait_until '[ -f "$T/started" ] || ! kill -0 $first'
    { "$T/mock/mmgrade" dl TRACES="$T/few" OUT=o ONLY=bob || :; } >second 2>&1 &
    wait_until '[ -s second ]'
    : >"$T/go"
    wait
    has second '^Waiting for another run'
    rows 2
}
check "two runs on one gradebook take turns, so that neither row is lost" takes_turns

refuses_options_for_one() {
    class options
    marked any ann.c
    for option in --steps --shrink=x --debug=run1,op1 --space --profile --html=x -g -A --gradescope=x; do
        run 2 "$mmgrade" dl OUT=o "$option"
        complains "^${option%=*} is about one allocator, so it cannot go with a class"
    done
    run 0 "$mmgrade" --version
    says '^mmgrade [0-9]+\.[0-9]+$'
}
check "each option that is for one allocator is refused by name" refuses_options_for_one

keeps_the_old_grades() {
    class machine
    allocator >dl/ann.c
    cp -R "$released/1.1" o
    for mistake in TRACES=nowhere --nonsense FIT=best HANDOUT=dl BITS=48 OUT=dl/ann.c/o CC=no-such-cc; do
        grade 2 dl FORCE=1 "$mistake"
    done
    grade 2 nowhere
    # The driver is there, and then the machine fails at every allocator.
    grade 2 dl FORCE=1 LDFLAGS=-lno-such-library
    complains 'cannot run even a bump allocator'
    printf '#include <signal.h>\n__attribute__((constructor)) static void end(void) { raise(SIGKILL); }\n' >killer.c
    grade 2 dl FORCE=1 LDFLAGS="$PWD/killer.c"
    complains 'cannot run even a bump allocator'
    (ulimit -v 2000000 2>/dev/null || exit 0; grade 2 dl FORCE=1 --heap 100G; complains 'even a bump')
    diff -r o "$released/1.1"
}
check "a mistake or a broken machine changes no grade" keeps_the_old_grades

survives_a_student() {
    class killer
    allocator 'kill(0, SIGKILL)' >dl/killer.c
    allocator "if (!remove(\"$PWD/once\")) raise(SIGKILL)" >dl/unlucky.c
    touch once
    grade 0 dl
    has o/grades.csv '^"killer","fail",0,.*without a result.*"no-result"' '^"unlucky","pass"'
}
check "a file that kills its driver fails alone, and one that was killed once does not" survives_a_student

stops_cleanly() {
    class stop
    mkdir tmp
    allocator "FILE *f = fopen(\"$PWD/pid\", \"w\"); fprintf(f, \"%d\", (int)getpid()); fclose(f); pause()" >dl/ann.c
    cp -R "$released/1.1" o
    TMPDIR=$PWD/tmp "$mmgrade" dl TRACES="$T/few" OUT=o FORCE=1 -s 600 &
    wait_until '[ -s pid ] || ! kill -0 $!'
    kill $!
    run 143 wait $!
    run 1 kill -0 "$(cat pid)"
    rmdir tmp
    diff -r o "$released/1.1"
}
check "SIGTERM leaves nothing behind, and keeps the old grades" stops_cleanly

[ -n "$FULL" ] || exit 0 # Each of the rest builds a copy of the kit.

# recipe HEADING NUMBER: that block of code in the section of the manual.
recipe() {
    awk -v heading="## $1" -v wanted="$2" '/^## / { here = $0 == heading }
        here && /^```/ { fences++; next } here && fences == 2 * wanted - 1' "$kit/docs/grading.md"
}

mock_handout() {
    mkdir -p handout
    cp -R "$T/few" handout/traces
    printf '#define %s\n' 'TRACEDIR "./traces/"' 'DEFAULT_TRACEFILES "tiny.rep"' 'UTIL_WEIGHT 0' \
        'AVG_LIBC_THRUPUT 1' >handout/config.h
}

last_line_scores() {
    tail -n 1 "$T/out" >last
    has last "^\{\"scores\": \{\"Autograded Score\": $1\}$2"
}

autolab_recipes() {
    class autolab
    (cd "$kit" && copy_kit autolab/kit)
    mock_handout
    recipe Autolab 1 | sh
    rm -r kit handout
    recipe Autolab 2 >Makefile
    allocator >handin.c
    run 0 make
    last_line_scores 100 ', "scoreboard": \[100, '
    echo 'int mm_init(void) { return oops; }' >handin.c
    run 0 make
    complains 'handin.c:1.*oops'
    last_line_scores 0 ', "scoreboard": \[0, '
    # as it was released
    allocator >mm.c
    run 0 sh -c 'make -C kit MM=../mm.c && kit/mdriver -v -A -f kit/traces/tiny.rep'
    last_line_scores '[1-9][0-9]' ', "scoreboard"'
}
check "the Autolab recipe always ends with a score and a scoreboard" autolab_recipes

gradescope_recipes() {
    class gradescope
    mkdir source results
    (cd "$kit" && copy_kit gradescope/source/kit)
    (cd source && mock_handout)
    recipe Gradescope 1 | sed "/apt-get/d; s,/autograder,$PWD,g" | sh
    recipe Gradescope 2 | sed "s,/autograder,$PWD,g" >run_autograder
    allocator | put submission/mm.c
    printf '#define %s\n' 'DEFAULT_TRACEFILES "own.rep"' 'UTIL_WEIGHT 1' >submission/config.h
    run 0 sh run_autograder
    has results/results.json '^  "score": 100,' '"leaderboard"'
    allocator 'assert(mem_heapsize() == 77)' '#include <assert.h>' >submission/mm.c
    # The released recipe leaves this placeholder first.
    echo '{"score": 0, "output": "mm.c is missing or does not compile."}' >results/results.json
    run 0 sh run_autograder
    has results/results.json '^  "score": 0,' 'mem_heapsize\(\) == 77'
    echo 'int mm_init(void) { return oops; }' >submission/mm.c
    run 0 sh run_autograder
    has results/results.json '^  "score": 0,' 'mm.c:1.*oops'
}
check "the Gradescope recipe shows students their errors" gradescope_recipes
