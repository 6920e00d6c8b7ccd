# Nothing of a user's is lost, and nothing of ours is left behind.
. tests/lib/check.sh

build planted MM=tests/fixtures/planted.c BITS=64
kit=$PWD
export BUG=abort

enter_folder() {
    rm -rf "$T/home"
    mkdir "$T/home"
    cd "$T/home"
    cp "$kit/mm.h" "$kit/tests/fixtures/scripted.c" .
    printf 'a 0 8\nf 0\n' >mine.rep
    printf '1\n2\n3\n1\na 0 8\na 1 16\nf 0\n' >neat.rep
    printf '<!DOCTYPE html>\n<title>My page</title>\n' >page.html
    echo '{"score": 100}' >mine.json
    ln -s mm.h link
    "$kit/mmtrace" generate tiny -o generated.rep
    "$T/planted" mine.rep --shrink shrunk.rep --html report.html --gradescope results.json >/dev/null 2>&1 || :
    cksum ./* >"$T/before"
}

refuses() {
    enter_folder
    run 2 eval "$1"
    complains 'refusing to'
    never_says 'Allocator|ERROR'
    cksum ./* | cmp - "$T/before"
}
while read -r command; do
    check "refuses $command" refuses "$command"
done <<'EOF'
"$kit/mmtrace" generate churn -o scripted.c
"$kit/mmtrace" generate churn -o mine.rep
"$kit/mmtrace" generate churn -o neat.rep
"$T/planted" -f mine.rep --html mine.rep --force
make -s -C "$kit" MM=scripted.c OUTPUT="$PWD/scripted.c" FORCE=1
"$kit/mmtrace" generate churn -o shrunk.rep
"$T/planted" -f mine.rep --html mine.rep
"$T/planted" --html mm.h
"$T/planted" --html link
"$T/planted" --html page.html
"$T/planted" --html results.json
"$T/planted" --gradescope mine.json
"$T/planted" --html new --gradescope new
"$T/planted" --shrink mine.rep -t "$kit/traces"
"$T/planted" --shrink generated.rep
"$T/planted" --shrink shrunk.rep -f ./shrunk.rep
make -s -C "$kit" MM="$PWD/scripted.c" OUTPUT="$PWD/scripted.c"
make -s -C "$kit" OUTPUT="$PWD"
EOF

replaces_its_own() {
    enter_folder
    : >empty.html
    run 1 "$T/planted" generated.rep --shrink shrunk.rep --html report.html --gradescope results.json
    has report.html generated.rep
    has results.json generated.rep
    run 1 "$T/planted" mine.rep --html empty.html
    has empty.html mine.rep
    run 0 "$kit/mmtrace" generate grow -o generated.rep
    echo '# I am keeping this one' >>shrunk.rep
    run 2 "$T/planted" mine.rep --shrink shrunk.rep
}
check "an output replaces an empty file, or an unedited one of its own kind" replaces_its_own

# keeps_edits FILE COMMAND: an edit of one byte is seen, only force overrules it, and the mode stays.
keeps_edits() {
    enter_folder
    rm -f "$1"
    eval "$2" || :
    chmod 640 "$1"
    eval "$2" || :
    ls -l "$1" | grep '^-rw-r-----' || fail "the permissions changed"
    awk 'NR == 5 { sub(/.$/, "~") } 1' "$1" >"$T/edited"
    cat "$T/edited" >"$1"
    run 2 eval "$2"
    complains 'refusing to overwrite.*--force'
    cmp "$1" "$T/edited"
    eval "$2 --force" || :
    ! cmp -s "$1" "$T/edited" || fail "--force did not replace it"
}
while read -r file command; do
    check "an edit to $file is kept, and its permissions always" keeps_edits "$file" "$command"
done <<'EOF'
generated.rep "$kit/mmtrace" generate tiny -o generated.rep
shrunk.rep "$T/planted" mine.rep --shrink shrunk.rep
report.html "$T/planted" mine.rep --html report.html
results.json "$T/planted" mine.rep --gradescope results.json
result.json "$T/planted" mine.rep --json=result.json
EOF

# stops_cleanly SIGN: is stopped once a path that matches SIGN is in the scratch folder.
stops_cleanly() {
    needs ps
    enter_folder
    mkdir scratch
    TALLY=$PWD/scratch/tally BLOCK=1 TMPDIR=$PWD/scratch "$kit/mdriver" "$PWD/scripted.c" --html new.html >/dev/null 2>&1 &
    for _ in $(awk 'BEGIN { while (n++ < 3000) print n }'); do
        ! ls scratch/$1 >/dev/null 2>&1 || break
        sleep 0.01
    done
    kill -TERM $!
    run 143 wait $!
    rm -f scratch/tally
    rmdir scratch || fail "scratch files are left: $(ls -R scratch)"
    cksum ./* | cmp - "$T/before"
    ps -A -o args >"$T/processes"
    lacks "$T/processes" "$T/home"
}
check "SIGTERM during a build leaves no child and no file" stops_cleanly '*/*/allocator.c'
check "SIGTERM during a replay leaves no child and no file" stops_cleanly tally
