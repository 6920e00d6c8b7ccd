# Grading a class.
. tests/lib/grade.sh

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
    has o/grades-feedback/ann.txt 'mdriver mm.c --handout handout -v -g'
    lacks o/grades-feedback/ann.txt "$T"
    cp o/grades.json before
    rm dl/short.c
    run 2 "$mmgrade" dl OUT=o -f traces/huge.rep ONLY=ann
    complains 'Every trace was skipped'
    cmp o/grades.json before
}
check "a handout gives the traces, score and word size, and no student's config.h counts" follows_the_handout

course_handout() {
    mkdir -p handout/traces
    cp "$kit/tests/fixtures/course_driver.c" handout/mdriver.c
    cp "$kit/tests/fixtures/course_memlib.c" handout/memlib.c
    cp "$kit/mm.h" "$kit/memlib.h" handout
    cp "$kit/traces/tiny.rep" handout/traces
    printf '#define %s\n' 'TRACEDIR "./traces/"' 'DEFAULT_TRACEFILES "tiny.rep"' 'UTIL_WEIGHT 0' \
        'AVG_LIBC_THRUPUT 1' >handout/config.h
    printf 'mdriver: mdriver.o mm.o memlib.o\n\t$(CC) -o $@ $^\n' >handout/Makefile
}

asks_the_course() {
    class asks
    course_handout
    allocator >dl/ann.c
    echo 'this is not C' >dl/broken.c
    printf '%s\n' 'int mm_init(void) { return 0; }' 'void mm_exit(void) {}' \
        'void *mm_malloc(unsigned long n) { static char block[64]; return block; }' >dl/other.c
    run 0 env SAYS='Score: 45/180' "$mmgrade" dl HANDOUT=handout OUT=o
    says '^\[1/3\] ann: pass, 45/180'
    has o/grades.csv '^"ann","pass",25,.*far from our estimate.*,45,180,"ann"$' \
        '^"broken","build-failed",0,.*mm.c:1:.*,0,180,"broken"$' '^"other","pass",25,,,,,.*,45,180,"other"$'
    lacks o/grades-feedback/ann.txt 'perfidx|nan'
    rm dl/broken.c dl/other.c
    run 0 env SAYS="$(printf 'Terminated with 1 errors\nScore: 9/180')" "$mmgrade" dl HANDOUT=handout OUT=o
    has o/grades.csv '^"ann","fail",5,.*"it found errors",.*"course-driver",.*,9,180,"ann"$'
    run 0 "$mmgrade" dl HANDOUT=handout OUT=o --no-course-driver
    has o/grades.csv '^"ann","pass",100,.*,100,100,"ann"$'
    cp o/grades.json before
    run 2 env SAYS='Thank you' "$mmgrade" dl HANDOUT=handout OUT=o --course-driver
    complains 'no score that can be read'
    says '^\[1/1\] ann: $'
    echo 'this is not C' >>handout/mdriver.c
    run 2 "$mmgrade" dl HANDOUT=handout OUT=o
    complains 'handout does not build'
    cmp o/grades.json before
}
check "the course's driver gives the grade, and a handout that cannot is never a zero" asks_the_course

compiles_once() {
    class endless
    marked endless ann.c
    run 0 "$T/mock/mmgrade" dl TRACES="$T/few" OUT=o
    has o/grades.csv '^"ann","build-failed",.*not finished'
    [ "$(wc -l <"$T/compiles")" -eq 1 ]
}
check "a compile that never ends is not tried again" compiles_once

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
    sed -n '2,5s/,"","","","",,"","","","","","",,,""$//p' o/grades.csv | diff wanted -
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
    sed '$d; s/,score,out_of,id$//; s/,,,""$//' o/grades.csv | diff "$released/1.1/grades.csv" -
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
