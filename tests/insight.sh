# --steps, --space, --html and --profile.
. tests/lib/check.sh

# Both give every block an 8-byte header and nothing else, so every offset is known.
build plain MM=tests/fixtures/planted.c BITS=64
build studied MM=tests/fixtures/studied.c BITS=64

# trace NAME OP...: a headerless trace at $T/NAME.rep.
trace() {
    trace_name=$1
    shift
    printf '%s\n' "$@" >"$T/$trace_name.rep"
}

# follows FIRST SECOND: a line that matches SECOND comes straight after one that matches FIRST.
follows() {
    FIRST=$1 SECOND=$2 awk 'last ~ ENVIRON["FIRST"] && $0 ~ ENVIRON["SECOND"] { found = 1 }
        { last = $0 } END { exit !found }' "$T/out" || fail "'$2' does not follow '$1'"
}

rows() { awk '/^ *[0-9]+  ([afr] |mm_init)/ { printf "%s%s", gap, $1; gap = " " }' "$T/out"; }

trace small 'a 0 24' 'a 1 16' 'f 0' 'a 2 48' 'r 1 24' 'f -1' 'a 3 0'
awk 'BEGIN { for (i = 0; i < 300; i++) print "a", i, 8 + i % 5 * 8; print "f 7" }' >"$T/long.rep"

# ---- --steps ----

steps_of_a_small_trace() {
    run 0 "$T/plain" --steps -c "$T/small.rep"
    says '^ +1  a 0 24 +8 +\+32  \|\.<0:24>\|$' '^ +3  f 0 +\|<\.\.40\.\.>\[1:16\]\|$' \
        '^ +4  a 2 48 +64 +\+56  \|\.\.40\.\.\[1:16\]\.<2:48>\|$' \
        '^ +5  r 1 24 +8 +\|\.<1:24>\.\.32\.\.\[2:48\]\|$' '^ +6  f -1 +\|\.\[1:24\]'
    run 0 "$T/studied" --steps -c "$T/small.rep"
    says '^ +0  mm_init +\+160  \|\.\.160\.\.\|$' '^ +1  a 0 24 +168 +\+32 '
}
check "--steps gives each op's offset, growth and heap" steps_of_a_small_trace

# A model built from the offset and growth columns says what each picture must hold.
pictures_match_a_model() {
    awk 'BEGIN { srand(11); for (i = 0; i < 900; i++) { id = int(rand() * 60); size = 1 + int(rand() * 200)
                 if (id in live && rand() < .6) { print "f", id; delete live[id] }
                 else { print (id in live ? "r" : "a"), id, size; live[id] } } }' >"$T/random.rep"
    run 0 ./mdriver --steps=0- -c "$T/random.rep"
    awk 'function wrong(why) { print why ": " $0; exit 1 }
        function check_gap(text, to,   id, shown) {
            shown = text; gsub(/[^0-9]/, "", shown)
            if (shown == "" ? (to - end > 16 || (text == "") != (to == end)) : shown != to - end) wrong("gap")
            for (id in at) if (at[id] >= end && at[id] < to) wrong("missing block") }
        /^ *[0-9]+  ([afr] |mm_init)/ {
            rows++; if ($(NF - 1) ~ /^\+/) heap += $(NF - 1)
            if ($2 == "f") delete at[$3]; else if ($2 != "mm_init") { at[$3] = $5; size[$3] = $4 }
            if ($2 ~ /^[ar]$/ && !index($NF, "<" $3 ":" $4 ">")) wrong("unmarked")
            rest = substr($NF, 2); end = $NF ~ /^\|/ ? 0 : -1
            while (match(rest, /[0-9]+:[0-9]+/)) {
                split(substr(rest, RSTART, RLENGTH), block, ":"); id = block[1]
                if (!(id in at) || size[id] != block[2]) wrong("block")
                if (end >= 0) check_gap(substr(rest, 1, RSTART - 2), at[id])
                end = at[id] + size[id]; rest = substr(rest, RSTART + RLENGTH + 1) }
            if (rest ~ /\|$/) check_gap(substr(rest, 1, length(rest) - 1), heap) }
        END { if (rows != 901) exit 1 }' "$T/out"
    tail -n 300 "$T/out" >"$T/whole"
    run 0 ./mdriver --steps=500- -c "$T/random.rep"
    tail -n 300 "$T/out" | cmp - "$T/whole"
}
check "every picture of a random trace matches a model, wherever the range starts" pictures_match_a_model

ranges() {
    run 0 "$T/plain" --steps=100-102 -c "$T/long.rep"
    [ "$(rows)" = "100 101 102" ]
    says '^ +101  a 100 8 .*  ~.*\[99:40\]\.<100:8>\|$'
    run 0 "$T/plain" --steps=300- -c "$T/long.rep"
    [ "$(rows)" = "300 301" ]
    run 0 "$T/plain" --steps=400 -c "$T/long.rep"
    [ -z "$(rows)" ]
    says 'has ops on lines 1 to 301'
    run 0 "$T/plain" --steps -c "$T/long.rep"
    says '^ +19  a 18 ' 'steps=FROM-TO'
    never_says '^ +20  a '
}
check "--steps takes a range of lines" ranges

the_failing_op() {
    run 1 env BUG=abort "$T/plain" --steps -c "$T/long.rep"
    says '^ +282  a 281 '
    never_says '^ +281  a '
    follows '^ +301  f 7 .*<7:24>' 'allocator\| .*Assertion'
    follows 'Assertion' '\^ FAILS: mm_free'
    run 1 env BUG=abort "$T/plain" --steps -c "$T/long.rep" -c "$T/small.rep"
    [ "$(rows)" = "0 1 2 3" ] || fail "the soonest failure is not the one shown"
}
check "by default --steps leads up to the soonest failure" the_failing_op

kinds_of_problem() {
    trace overlap 'a 0 24' 'a 1 16' 'a 2 48' 'f 0'
    run 1 env BUG=encloses "$T/plain" --steps -c "$T/overlap.rep"
    follows '^ +3  a 2 48 +32 +\+48 ' '\^ FAILS: .*overlaps id 1'
    run 1 env BUG=scribble "$T/plain" --steps -c "$T/overlap.rep"
    follows '^ +3  a 2 48 ' '\^ FAILS: .*changed the live payload'
    run 1 env BUG=init-fails "$T/plain" --steps -c "$T/overlap.rep"
    follows 'mm_init' '\^ FAILS: mm_init'
    run 1 env BUG=timed-crash "$T/plain" --steps "$T/overlap.rep"
    says 'a timed one that failed'
    follows '^ +4  f 0' '\^ FAILS: mm_free'
    run 0 env BUG=calloc-partial "$T/plain" --steps -c "$T/overlap.rep"
    says 'in its second run'
    follows '^ +1  a 0 24' '\^ WARNING: mm_calloc'
    run 0 env BUG=past-brk "$T/plain" --steps=3-4 -c "$T/overlap.rep"
    [ "$(rows)" = "3 4" ] || fail "a warning hid the lines after it"
}
check "--steps marks each kind of failure and warning at its op" kinds_of_problem

output_under_its_op() {
    run 0 env HABIT=talks "$T/studied" -gD --steps -c "$T/small.rep"
    follows '^ +2  a 1 16' 'allocator\| correct :16 perfidx :16$'
    follows 'correct :48' 'allocator\| checked after 1 frees$'
    follows 'checked after 1 frees' '^ +5  r 1 24'
    says 'left out. --steps=3 shows all of it'
    [ "$(grep -c -e correct: -e perfidx: "$T/out")" = 2 ] || fail "a score line was forged"
    run 0 env HABIT=talks "$T/studied" --steps=3 -c "$T/small.rep"
    follows '^ +3  f 0' 'allocator\|  +freed\?0$'
    never_says 'left out|correct :'
}
check "the allocator's output stands under its op, as safe text" output_under_its_op

a_cut_log_says_how_to_get_it_all() {
    run 0 env BUG=chatty "$T/plain" -c "$T/long.rep"
    command=$(sed -n 's/.*To see it all: \(.*\)\]$/\1/p' "$T/err")
    [ "$(grep -c allocating "$T/err")" -lt 300 ]
    run 0 env BUG=chatty sh -c "$command"
    [ "$(grep -c 'allocator| .* allocating [0-9]* bytes$' "$T/out")" = 600 ] || fail "it is not both runs' output"
}
check "a cut log's command gives all of it" a_cut_log_says_how_to_get_it_all

a_shrunk_trace_is_stepped() {
    run 1 env BUG=abort "$T/plain" -c "$T/long.rep" --shrink "$T/min.rep"
    says '^Steps of min.rep'
    [ "$(rows)" = "0 5 6" ]
    follows 'Assertion' '\^ FAILS: mm_free'
    run 1 env BUG=abort "$T/plain" --json -c "$T/long.rep" --shrink "$T/min.rep"
    complains '^Steps of min.rep'
    never_says '^Steps of'
}
check "a shrunk trace is shown in steps" a_shrunk_trace_is_stepped

# ---- --space ----

space_names_the_holes() {
    awk 'BEGIN { for (i = 0; i < 500; i++) print "a", 2 * i, 80 "\na", 2 * i + 1, 400
                 for (i = 0; i < 500; i++) print "f", 2 * i + 1
                 for (i = 0; i < 500; i++) print "a", 1000 + i, 480 }' >"$T/pins.rep"
    run 0 "$T/plain" --space -c "$T/pins.rep"
    says '^pins.rep +\| +56\.9% +1\.6% +0\.0% +41\.5% ' 'from holes' \
        '500 holes of 408 bytes, pinned between 80-byte blocks and left by freed 400-byte blocks' \
        '409 requests for 480 bytes added 195 KiB, first on line 1501, .* range was 400 bytes$'
}
check "--space names pinned holes and the requests that grew the heap" space_names_the_holes

tables_are_not_holes() {
    trace all-live 'a 0 2040' 'a 1 2040' 'a 2 48'
    run 0 "$T/studied" --space -c "$T/all-live.rep"
    says 'with 0 holes' "1 other gap of 160 bytes, at the heap's start"
    never_says 'freed'
    run 0 "$T/plain" --space -c "$T/long.rep"
    says 'Tags and padding add 8\.0 bytes to a block, whose payload averages 24\.0'
    trace passed-over 'a 0 400' 'a 1 8' 'f 0' 'a 2 48' 'a 3 1000'
    run 0 "$T/studied" --space -c "$T/passed-over.rep"
    says '1 hole of 400 bytes' '\| .* [1-9][0-9.]+% +[1-9][0-9.]+% +0.0%$' '1 request for 48 bytes added 56 B.*not merged, or not found'
}
check "only space that held a payload counts as free" tables_are_not_holes

growth_is_within_the_waste() {
    trace refilled 'a 0 400' 'a 1 8' 'f 0' 'a 2 48' 'a 3 400'
    run 0 "$T/plain" --space -c "$T/refilled.rep"
    never_says 'grew the heap'
    run 0 ./mdriver --space --no-timing -V
    awk 'function bytes(n, unit) { return n * (unit ~ /^M/ ? 1048576 : unit ~ /^K/ ? 1024 : 1) }
        /\.rep +\|/ { payload[$1] = $3 / 100 }
        /^In / { name = $2 }
        /in a heap of/ { sub(/.*heap of /, ""); waste = (1.001 - payload[name]) * bytes($1, $2) }
        /which cost/ { claims++; if (bytes($(NF - 1), $NF) > 1.01 * waste) { print; exit 1 } }
        END { if (claims < 3) exit 1 }' "$T/out"
    never_says '(^|[^0-9,.])1 (bytes|ops|holes|requests|blocks|reallocs)'
}
check "no claim of growth is larger than the waste" growth_is_within_the_waste

reallocs_are_explained() {
    trace moves 'a 0 100' 'a 1 100' 'a 2 100' 'a 3 100' 'f 1' 'r 0 200' 'r 2 101' 'r 2 300' 'r 3 1' 'r 9 8' 'r 9 0'
    run 0 "$T/studied" --space -c "$T/moves.rep"
    says 'Of 4 reallocs, 4 moved the block, which copied 302 B' '1 block that moved did not grow, first on line 9' \
        '1 block that moved had room above.*line 6' '1 block that moved had no live block above.*line 8'
    trace stays 'a 0 100' 'r 0 200'
    run 0 ./mdriver --space -c "$T/stays.rep"
    says 'Of 1 realloc, 0 moved'
}
check "--space explains realloc" reallocs_are_explained

# ---- --html ----

small_traces_are_drawn_by_block() {
    trace speck 'a 7 1' 'a 42 1'
    trace full 'a 0 4000'
    run 0 "$T/studied" -c "$T/full.rep" -c "$T/long.rep" -c "$T/speck.rep" --html "$T/page.html"
    [ "$(sed -n 's/^<h2 id="trace\([0-9]\)".*/\1/p' "$T/page.html" | tr -d '\n')" = 210 ] || fail "the worst is not first"
    has "$T/page.html" '>42</text>' '>a 42 1</text>' 'The heap over time'
    width=$(sed -n 's/.* width="\([0-9.]*\)".*id 42: 1 byte at offset 184.*/\1/p' "$T/page.html")
    is_true "$width > 100"
    trace spans 'a 0 8' 'f 0' 'a 1 8' 'a 2 8' 'r 1 16'
    run 0 "$T/studied" -c "$T/spans.rep" --html "$T/page.html"
    heights=$(sed -n 's/.* height="\([0-9]*\)".*<title>id .*/\1/p' "$T/page.html" | tr '\n' ' ')
    [ "$heights" = "18 38 38 18 " ] || fail "blocks do not last from their op to their end: $heights"
    run 1 env BUG=abort "$T/plain" -c "$T/speck.rep" -c "$T/small.rep" --html "$T/page.html"
    [ "$(sed -n 's/^<h2 id="trace\([0-9]\)".*/\1/p' "$T/page.html" | tr -d '\n')" = 10 ]
    has "$T/page.html" 'involved in the failure' '>f 0</text>'
    lacks "$T/page.html" '="-?(nan|inf)'
}
check "--html zooms in on a small trace's blocks, worst trace first" small_traces_are_drawn_by_block

# ---- --profile ----

MOST='^ +([6-9][0-9]|100)\.[0-9]%'
line_of() { grep -n "$1" tests/fixtures/studied.c | cut -d: -f1; }
needs_symbols() { installed atos || needs addr2line; }

profile_finds_the_slow_line() {
    needs_symbols
    sed '200s/.*/a 199 777/' "$T/long.rep" >"$T/one-slow.rep"
    run 0 env HABIT=dawdles "$T/studied" --profile -g "$T/small.rep" "$T/one-slow.rep"
    says "$MOST .* mm_malloc, 304 calls" "$MOST .* one-slow.rep:200  a 199 777" "$MOST .* one-slow.rep:193-208" \
        "$MOST +[0-9.]+%  dawdle" "$MOST .*studied.c:$(line_of 'turn < 50000') in dawdle < mm_malloc" \
        '^ +for \(volatile int turn' '^correct:2$'
}
check "--profile finds the slow op, function and line" profile_finds_the_slow_line

profile_names_the_library() {
    needs_symbols
    awk 'BEGIN { print "a 0 100000"; for (i = 1; i < 40; i++) print "r 0", 100000 + i }' >"$T/copies.rep"
    run 0 "$T/studied" --profile -c "$T/copies.rep"
    says "$MOST .* mm_realloc, 39 calls" "$MOST .*mem(cpy|move), called from mm_realloc" \
        "$MOST .*studied.c:$(line_of 'memcpy(moved') in mm_realloc, calling .*mem(cpy|move)"
}
check "--profile puts memcpy's time under its caller" profile_names_the_library

profile_of_what_did_not_pass() {
    awk 'BEGIN { for (i = 0; i < 20000; i++) print "a", i, 777 }' >"$T/all-slow.rep"
    run 1 env HABIT=dawdles "$T/studied" --profile -s 0.15 "$T/all-slow.rep"
    says 'only its start counts: all-slow.rep:1-' "$MOST .* mm_malloc"
    run 1 env BUG=abort "$T/plain" --profile "$T/small.rep"
    says 'There is no profile'
}
check "--profile covers a trace that is too slow, and not one that is wrong" profile_of_what_did_not_pass

refuses() {
    run 2 ./mdriver "$@"
    complains 'steps|profile'
    [ ! -s "$T/out" ]
}
for usage in '--steps --json' '--profile --json' '--steps --debug run1,op0' '--profile a.c b.c' \
    --steps=9-3 --steps=-3 --steps=1-2x --steps= '--steps 10-20'; do
    check "refuses $usage" refuses $usage
done

# A trace of weight 2 counts only for utilization, and one of weight 3 only for speed.
summary_of_weight() {
    trace weighted 0 1 2 "$1" 'a 0 24' 'f 0'
    run 0 "$T/plain" --quick -f "$T/weighted.rep" --html "$T/weighted.html"
    grep 'class="score"' "$T/weighted.html" >"$T/summary"
    has "$T/summary" 'Perf index|nothing was timed'
    lacks "$T/summary" 'nan|[0-9,]{16}'
}
for weight in 0 1 2 3; do
    check "the page's summary makes up no figure for a trace of weight $weight" summary_of_weight $weight
done
