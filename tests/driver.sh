# mdriver's output, scores and options.
. tests/lib/check.sh

classic_output() {
    run 0 ./mdriver -vg
    says '^Results for mm malloc:$' '^trace +valid +util +ops +secs +Kops +name$' \
        '^ 0 +yes +[0-9]+% +[0-9]+ +0\.[0-9]+ +[0-9]+  coalesce.rep$' \
        '^Total +[0-9]+% +[0-9]+ +0\.[0-9]+ +[0-9]+$' \
        '^Perf index = [0-9]+ \(util\) \+ [0-9]+ \(thru\) = [0-9]+/100$' '^correct:13$' '^perfidx:[0-9]+$' \
        'LIST=explicit FIT=first ORDER=lifo' '^Team Name:'
}
check "the default run prints the classic table" classic_output

libc_table() {
    run 0 ./mdriver -avl -f traces/tiny.rep
    says '^Results for libc malloc:$' '^ 0 +yes +n/a +12 ' '^Speed = [0-9.]+x libc'
    never_says 'Team Name'
}
check "-l times libc" libc_table

# This allocator gives every block an 8-byte header and nothing else, so utilization is known.
build plain MM=tests/fixtures/planted.c BITS=64
mkdir "$T/weights"
printf '0 1 1 2\na 0 56\n' >"$T/weights/0.rep" # 87.5%
printf '1 1 1 2\na 0 8\n' >"$T/weights/1.rep"  # 50%
printf '2 1 1 2\na 0 24\n' >"$T/weights/2.rep" # 75%
printf '3 1 2 2\na 0 1\nf 0\n' >"$T/weights/3.rep"

weights_and_index() {
    run 0 "$T/plain" --json -t "$T/weights" --util-weight 0.8 --kops-cap 0.001
    [ "$(field util) $(field perfidx)" = "0.625 70" ] || fail "wrong score"
    run 0 "$T/plain" -v -t "$T/weights" --kops-cap 1000000000
    says 'every \*.rep' '0.rep \(not scored\)' '2.rep \(util only\)' '^Total +6[23]% +3 ' '\+ 0 \(thru\)'
    run 0 "$T/plain" --json -f "$T/weights/0.rep"
    [ "$(field util)" = 0.875 ]
}
check "weights and the index follow the formula" weights_and_index

classic_order() {
    mkdir "$T/eleven"
    for name in amptjp cccp cp-decl expr coalescing random random2 binary binary2 realloc realloc2 short1; do
        cp traces/tiny.rep "$T/eleven/$name-bal.rep"
    done
    run 0 ./mdriver -vg -t "$T/eleven" --no-timing
    says 'classic eleven' '^ 4 .* coalescing-bal.rep' '^correct:11$'
}
check "-t runs the classic eleven in their order" classic_order

heap_limits() {
    printf 'a 0 15000000\nf 0\na 1 15000008\n' >"$T/classic.rep"
    printf '1 2 3 2\na 0 15000000\nf 0\na 1 15000008\n' >"$T/later.rep"
    printf 'a 0 17000000\nf 0\na 1 17000008\n' >"$T/crowded.rep"
    run 1 "$T/plain" -c "$T/classic.rep"
    run 0 "$T/plain" -c "$T/classic.rep" --heap 32M
    run 0 "$T/plain" -c "$T/later.rep" -c "$T/crowded.rep"
}
check "the heap limit follows the edition, the peak and --heap" heap_limits

graders() {
    run 0 "$T/plain" -A -f "$T/weights/1.rep" --kops-cap 0.001 --gradescope "$T/results.json"
    tail -n 1 "$T/out" | grep -Eq '^\{"scores": \{"Autograded Score": 70\}, "scoreboard": \[70, 50.0, [0-9]+\]\}$' ||
        fail "no Autolab line"
    has "$T/results.json" '^  "score": 70,' '"status": "passed"' '"leaderboard"'
    run 0 env BUG=abort "$T/plain" -A -f traces/tiny.rep --gradescope "$T/results.json"
    says '"Autograded Score": 0\}'
    has "$T/results.json" '^  "score": 0,' '"status": "failed"' 'aborted'
}
check "Autolab and Gradescope" graders

names_stay_text() {
    name=$(printf '%s/<b>"it'"'"'s" correct:7 \\ \377.rep' "$T")
    cp traces/tiny.rep "$name" 2>/dev/null || give_up "this file system refuses the name"
    run 1 env BUG=encloses "$T/plain" --json --html "$T/page.html" "$name" traces/churn.rep
    says '"name": "<b>\\"it.s\\" correct:7 \\\\ \?.rep"'
    has "$T/page.html" '&#60;b&#62;&#34;it&#39;s' 'involved in the failure' 'overlaps id'
    ! grep -Eq '<b>"it|<script|(src|href)="http' "$T/page.html" || fail "the page is not safe"
    run 0 env BUG=abort "$T/plain" -Vg "$name"
    [ "$(grep -ac correct: "$T/out")" = 1 ] || fail "a name forged a score"
    run 1 env BUG=abort sh -c "cd '$T'; $(grep -a -e --shrink "$T/out")"
    says 'Wrote a failing trace of 2 ops'
}
check "file names stay text in JSON, HTML, scores and commands" names_stay_text

refuses_usage() {
    run 2 ./mdriver $1
    complains "$2"
    [ ! -s "$T/out" ] || fail "it printed a result"
}
while IFS='|' read -r usage message; do
    check "refuses $usage" refuses_usage "$usage" "$message"
done <<'EOF'
-x|option.*x
-f|requires an argument.*f
--heap lots|^--heap takes a number .*'lots'
--heap 0|^--heap takes a number from 1 to
-s soon|^-s takes a number .*'soon'
--util-weight 2|^--util-weight takes a number from 0 to 1,
--mean median|^--mean takes total, harmonic or geometric
--json -g|^--json prints nothing but its object
--debug here|^--debug takes a place
--html traces/tiny.rep|^traces/tiny.rep: refusing to overwrite
--html no/such/folder.html|^no/such/folder.html: cannot write: No such
--shrink mm.c|^mm.c: refusing .* an input
BITS=32|^BITS=32 is a setting for a build
tests/fixtures/scripted.c BITS=33|BITS is one of: 32 64
tests/fixtures/scripted.c EDITION=2020|EDITION is one of
tests/fixtures/scripted.c FTI=best|^FTI: no such flag
EOF

version() {
    run 0 ./mdriver --version
    has CHANGELOG.md "^## $(sed -n 's/^mdriver //p' "$T/out")( |$)"
}
check "--version is the changelog's" version

json_beside_text() {
    run 0 ./mdriver -g --json="$T/result.json" traces/tiny.rep
    says '^correct:1$'
    has "$T/result.json" '"correct": 1,'
}
check "--json=FILE leaves stdout to the text" json_beside_text
