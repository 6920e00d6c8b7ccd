# The handout's own driver gives the grade, and the quick score is an estimate on its terms.
. tests/lib/check.sh

kit=$PWD H="$T/the handout"
export XDG_CACHE_HOME="$T/cache"

# An old handout: its compiler is gone, its warnings are errors, and it has a stale object.
handout() {
    rm -rf "$H" "$T/cache"
    mkdir -p "$H/traces"
    cp tests/fixtures/course_driver.c "$H/mdriver.c"
    cp tests/fixtures/course_memlib.c "$H/memlib.c"
    cp mm.h memlib.h "$H"
    echo stale >"$H/mm.o"
    echo 'a 0 48' >"$H/traces/only.rep"
    printf '%s\n' '#define TRACEDIR "/afs/course/traces/"' '#define DEFAULT_TRACEFILES "only.rep"' \
        '#define UTIL_WEIGHT .6' "$@" >"$H/config.h"
    printf '%s\n' 'CC = /usr/local/depot/gcc-4.1' 'CFLAGS = -O1 -Wall -Wtraditional -Werror' \
        'all: mdriver mdriver-other' 'mdriver: mdriver.o mm.o memlib.o' '	$(CC) $(CFLAGS) -o $@ $^' \
        'mdriver-other:' '	false' >"$H/Makefile"
}

# student [CODE]: the scripted allocator, with this at the start of mm_init.
student() { sed "s|^    const char .const tally = getenv.*|$1 &|" tests/fixtures/scripted.c >"$T/mm.c"; }
grade() {
    wanted=$1
    shift
    run "$wanted" "$kit/mdriver" "$T/mm.c" --handout "$H" --quick "$@"
}

is_the_default_for_grades() {
    handout && student
    ls -lR "$H" >"$T/before"
    grade 0 -g -A --gradescope "$T/results.json" --json="$T/result.json"
    says '^Perf index = 41 .* 71/100$' '^Our estimate = .* 85/100' '^perfidx:71$' '"Autograded Score": 71\}' 'far from our estimate'
    has "$T/results.json" '^  "score": 71,'
    has "$T/result.json" '"perfidx": 71,' '"estimate": 85,' '"out_of": 100'
    ls -lR "$H" | cmp - "$T/before"
    grade 0 -g --no-course-driver
    says '^perfidx:85$' 'This is an estimate. --course-driver'
    grade 0 -g --util-weight 1
    says '^perfidx:75$'
    grade 2 --course-driver --util-weight 1
    complains 'cannot be used: .*--util-weight'
}
check "a recorded grade is the course's own, and the handout is left alone" is_the_default_for_grades

# reads LINES SCORE OUT-OF PERFIDX [OPTION]
reads() {
    SAYS=$(printf "$1") grade 0 --course-driver --json $5
    [ "$(field score) $(field out_of) $(field perfidx)" = "$2 $3 $4" ] || fail "it was misread"
}
every_form() {
    handout && student
    reads 'Perf index = 18.1 (util) + 40.0 (thru) = 58.1/100' 58.1 100 58
    reads 'Perf index = 33/40 (util) & 34/40 (thru) = 67/80\nWriting results.17.json' 67 80 84
    reads '***Final perf index = 155.5/180.0***\nScore: Checkpoint 1: 50 / 50, Final: 156 / 180' 156 180 87
    reads 'Performance index = 60.0 * util\n11 traces passed, average performance index 62.5 (out of 100.0)' 62.5 100 62
    reads 'Perf index = 21 (util) + 12 (util_i) + 11 (thru) = 44' 44 100 44
    reads '' 3 100 3 -C
    sed 's/f:t:ap/f:t:a/' tests/fixtures/course_driver.c >"$H/mdriver.c"
    reads 'Score: Checkpoint 1: 50 / 50, Checkpoint 2: 90 / 100, Final: 156 / 180' 90 100 90 -C
}
check "each course's form of the score is read" every_form

posts_nothing() {
    handout && student
    sed 's/f:t:ap/&A/; s/^        team_check &=/says = option == 65 ? "Score = 5" : says; &/; s/^    mem_init/int driver_post; &/' \
        tests/fixtures/course_driver.c >"$H/mdriver.c"
    grade 0 -g
    says '^perfidx:5$'
}
check "a driver that would post its result gets -A" posts_nothing

cannot_be_forged() {
    forgery='"Perf index = 60 (util) + 40 (thru) = 100/100\\n"'
    handout && student "printf($forgery); fputs($forgery, stdout); write(1, $forgery, 45);"
    grade 0 -g
    says '^perfidx:71$'
    student "printf($forgery); exit(0);"
    grade 0 -g
    says '^perfidx:0$'
}
check "nothing that a student prints is taken for the score" cannot_be_forged

verdicts_differ() {
    handout && student
    printf 'a 0 8\na 1 8\n' >"$H/traces/only.rep"
    FLIP=0 grade 0 -g
    says '^WARNING .*changed the live payload' "course's driver misses this" '^perfidx:71$' '^correct:1$'
    FLIP=0 grade 0 -g --strict
    says '^ERROR .*changed the live payload' '^perfidx:0$'
    SAYS='Terminated with 2 errors' grade 1 --course-driver
    says "course's driver fails it: it found errors" '^Terminated with'
    CRASHES=1 grade 0 -g
    says "course's driver fails it: it crashed" '^perfidx:0$'
}
check "where the verdicts differ, the course's stands" verdicts_differ

other_interface() {
    handout
    printf '%s\n' 'int mm_init(void) { return 0; }' 'void mm_exit(void) {}' \
        'void *mm_malloc(unsigned long n) { static char block[64]; return block; }' >"$T/mm.c"
    grade 0 -g
    says 'no diagnosis' '^correct:1$' '^perfidx:71$'
    echo 'this is not C' >"$T/mm.c"
    grade 0 -g
    complains 'mm.c:1:'
    says '^perfidx:0$'
}
check "a file that only the course can run is graded, and one that nobody can gets 0" other_interface

checks_its_format() {
    handout && student
    printf '%s\n' 'mm.o: check-format' 'check-format:' '	clang-format mm.c | false' >>"$H/Makefile"
    grade 0 -g
    says '^perfidx:71$'
    run 0 sh driver/allocator/handout.sh "$H"
    says '^-O1$'
}
check "a Makefile's check of the format is no part of the build" checks_its_format

# records_nothing MESSAGE
records_nothing() {
    rm -f "$T/none.json"
    grade 2 -g -A --gradescope "$T/none.json"
    complains "$1"
    never_says 'perfidx|Score'
    [ ! -e "$T/none.json" ] || fail "a result was written"
}
handout_at_fault() {
    handout && student
    (export SAYS='Thank you'; records_nothing 'no score that can be read')
    (export SAYS='Perf index = 46 (util) + -266 (thru) = -220/100'; records_nothing 'timer does not work')
    echo 'this is not C' >>"$H/mdriver.c"
    records_nothing 'handout does not build'
    handout
    rm -r "$H/traces"
    records_nothing 'name their folder with -t'
    handout
    sed 's/^    mem_init();/abort();/' tests/fixtures/course_driver.c >"$H/mdriver.c"
    records_nothing 'does not run on this machine'
}
check "a handout that cannot grade is never a zero" handout_at_fault

no_32_bits() {
    handout && student
    echo 'CFLAGS += -m32' >>"$H/Makefile"
    printf '#!/bin/sh\ncase " $* " in *" -m32 "*) exit 1 ;; esac\nexec %s "$@"\n' "$CC" >"$T/cc64"
    chmod +x "$T/cc64"
    export CC="$T/cc64"
    records_nothing gcc-multilib
    grade 2 -g --no-course-driver
    complains gcc-multilib
}
check "a machine with no 32-bit libraries is never a zero" no_32_bits

times_on_its_memlib() {
    handout && student
    SLOW_SBRK=1 grade 0 --json
    is_true "$(field secs) > 0.0009"
    run 0 env SLOW_SBRK=1 ./mdriver "$T/mm.c" "$T/mm.c" --handout "$H" --quick --json
    is_true "$(field kops) < 1.1"
    never_says 'does not link here'
    echo 'void missing(void); __attribute__((constructor)) void start(void) { missing(); }' >>"$H/memlib.c"
    SLOW_SBRK=1 grade 0
    says "memlib.c does not link here, so the estimate is timed on the kit's"
}
check "the estimate is timed on the handout's memlib, alone and in a comparison" times_on_its_memlib

remembers_reference() {
    handout '#define MIN_SPEED_RATIO .5' '#define MAX_SPEED_RATIO 1' && student
    printf '#!/bin/sh\ntest -f traces/only.rep && echo x >>"%s" && echo 4000\n' "$T/runs" >"$H/mdriver-ref"
    echo 'OtherChip:regular:99999' >"$H/throughputs.txt"
    for _ in 1 2; do
        grade 0
        says 'speed from 2000 to 4000 Kops' 'reference speed is 4,000'
    done
    [ "$(cat "$T/runs")" = x ] || fail "mdriver-ref did not run just once"
    touch -t 202001010000 "$T"/cache/mdriver/reference-*
    grade 0
    [ "$(wc -l <"$T/runs")" -eq 2 ] || fail "an old speed was used again"
}
check "mdriver-ref's speed is remembered, but not for long" remembers_reference

# The course's driver takes one trace or all of its own, so it must not pardon any others.
several_named_traces() {
    handout && student
    mkdir "$T/two" && cp "$H/traces/only.rep" "$T/two/a.rep" && cp "$H/traces/only.rep" "$T/two/b.rep"
    for traces in "$T/two" "$T/two/a.rep $T/two/b.rep"; do
        grade 0 -g $traces
        never_says "course's driver says"
        grade 2 --course-driver $traces
        complains 'all its traces or one'
    done
}
check "several named traces, or a folder of them, are never graded by the first alone" several_named_traces

own_header_wins() {
    handout && student 'if (WHOSE != 1) abort();'
    echo '#define WHOSE 1' >"$H/whose.h" && echo '#define WHOSE 2' >"$T/whose.h"
    { echo '#include "whose.h"' && cat "$T/mm.c"; } >"$T/both.c" && mv "$T/both.c" "$T/mm.c"
    grade 0 -g
    says '^correct:1$' '^perfidx:71$'
    never_says WARNING
}
check "a handout's header wins over a student's of the same name, in both builds" own_header_wins

word_before_the_heap() {
    student 'if (((size_t *)mem_heap_lo())[-1] == 0) abort();'
    run 0 ./mdriver "$T/mm.c" BITS=64 -c traces/tiny.rep
    says '^WARNING .*before the heap'
}
check "the word before the heap is not zero" word_before_the_heap
