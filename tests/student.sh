# The driver from a student's own folder: in place, installed, and as the starter.
. tests/lib/check.sh

kit=$PWD
mkdir -p "$T/my lab/traces"
cp tests/fixtures/scripted.c "$T/my lab/mm.c"
echo 'a 0 48' >"$T/my lab/traces/only.rep"
printf '%s\n' '#define DEFAULT_TRACEFILES "only.rep"' '#define TRACEDIR "/afs/course/traces/"' \
    '#define UTIL_WEIGHT 1' '#define AVG_LIBC_THRUPUT 1' >"$T/my lab/config.h"
echo 'extern team_t team;' >"$T/my lab/mdriver.c"

in_a_handout() {
    cd "$T/my lab"
    run 0 "$kit/mdriver" mm.c -g
    says '^Allocator: mm.c \(classic' 'handout in this folder' '^perfidx:75$' 'no `team`' 'Assumed the traces in traces'
    run 0 "$kit/mdriver" --no-handout mm.c -c traces/only.rep
    never_says 'this folder'
    run 1 env SHORT=1 "$kit/mdriver" mm.c CFLAGS='-O2 -g' BITS=64
    says "mdriver mm.c 'CFLAGS=-O2 -g' BITS=64 -f traces/only.rep --debug"
    [ "$(ls | tr '\n' ' ')" = "config.h mdriver.c mm.c traces " ] || fail "it left a file"
}
check "mdriver mm.c uses the folder's handout, and says so" in_a_handout

never_ours() {
    cd "$T/my lab"
    run 0 "$kit/mdriver" -c traces/only.rep
    says "the kit's own solution" 'not the mm.c in this folder'
    make -s -C "$kit" MM=mm.c OUTPUT="$T/theirs"
    run 0 "$T/theirs" -c traces/only.rep
    says '^Allocator: mm.c \(classic'
}
check "the kit's score never passes for a student's" never_ours

edited_since() {
    cp tests/fixtures/scripted.c "$T/edited.c"
    build old MM="$T/edited.c"
    run 0 "$T/old" -c traces/tiny.rep
    never_says OLD
    touch -t 200001010000 "$T/old"
    run 0 "$T/old" -c traces/tiny.rep
    says 'This is the OLD .*edited.c'
}
check "a driver says when its file has been edited since" edited_since

gradescope_shows_output() {
    run 1 env BUG=abort ./mdriver tests/fixtures/planted.c BITS=64 traces/tiny.rep --gradescope "$T/shown.json"
    has "$T/shown.json" 'planted.c:[0-9]+: .*Assertion .*bug' 'Rule broken: .*mem_init'
}
check "Gradescope shows an assertion's text and broken rules" gradescope_shows_output

unbuilt() {
    echo 'int mm_init(void) { return oops; }' >"$T/broken.c"
    run 2 ./mdriver "$T/broken.c"
    complains 'broken.c:1:.*oops'
    run 0 ./mdriver "$T/broken.c" -A --gradescope "$T/results.json"
    says '^\{"scores": \{"Autograded Score": 0\}, "scoreboard": \[0, 0.0, 0\]\}$'
    has "$T/results.json" '"score": 0' 'does not build.*oops'
    run 2 ./mdriver tests/fixtures/scripted.c -A CC=no-such-compiler
    never_says Score
    run 2 sh -c 'ulimit -f 8; exec ./mdriver tests/fixtures/scripted.c -A'
    never_says Score
}
check "a file that does not build gets its errors and a zero, unless the machine is to blame" unbuilt

installed_kit() {
    slow
    copy_kit checkout
    make -s install DESTDIR="$T/stage" PREFIX="/my tools"
    cd "$T/my lab"
    mv "$T/checkout" "$T/gone"
    PATH="$T/stage/my tools/bin:$PATH"
    export XDG_CACHE_HOME="$T/the cache"
    run 0 mdriver -g --no-timing
    says '^correct:13$'
    run 0 mdriver mm.c -g
    says '^perfidx:75$'
    [ -z "$(find "$T/stage" -name mm.c -o -name build)" ] || fail "the install has the solution, or was built in"
}
check "an installed kit builds a student's file" installed_kit

starter() {
    copy_kit teacher
    make -s starter
    cat mm.c tuned/*.[ch] | awk '{ $1 = $1 } length > 40' >"$T/solution"
    find build/starter -type f ! -name '*.rep' -exec awk '{ $1 = $1; print }' {} + >"$T/handed"
    ! grep -Fxf "$T/solution" "$T/handed" | grep -v '^void \*mm_' || fail "it has lines of the solution"
    for page in $(cd build/starter && sed -n 's/.*](\([a-z/-]*\.[a-z]*\).*/\1/p' README.md docs/*.md); do
        [ -f "build/starter/$page" ] || [ -f "build/starter/docs/$page" ] || fail "a link to $page is broken"
    done
    make -s starter
    echo '/* my work */' >>build/starter/mm.c
    run 2 make -s starter
    make -s handin
    make -s handin FIT=best
    echo '/* my team */' >>build/handin/mm.c
    run 2 make -s handin
    complains FORCE=1
    make -s handin FORCE=1
    lacks build/handin/mm.c 'my team'
    mkdir build/2027-01
    make -s clean
    ls -d build/2027-01 build/handin/mm.c
    [ ! -e build/objects ]
    cd build/starter
    cp -Rp "$T/../../objects" build
    make -s mdriver mmtrace
    run 0 ./mdriver -g --strict --no-timing
    says '^correct:13$' '^Allocator: mm.c \(classic'
}
check "make starter has no solution and works without one, and make keeps a user's edits" starter

replaced_while_running() {
    [ -d /proc/self/fd ] || give_up "it needs /proc"
    copy=$(make -s bare-driver).copy$$
    cp "${copy%.copy*}" "$copy"
    exec 3<"$copy"
    rm "$copy"
    run 0 /proc/self/fd/3 mm.c -c traces/tiny.rep
}
check "a driver that make has replaced still finds the kit" replaced_while_running

layers() {
    below=
    for layer in support trace allocator replay run heap diagnose cause space report compare; do
        below="$below|$layer"
        ! grep -n '#include "\(driver\|tools\|tuned\|\.\.\)/' driver/$layer/*.[ch] | grep -Ev "\"driver/(${below#|})/" ||
            fail "driver/$layer includes a later layer"
    done
    [ "$(ls driver | wc -l)" -eq 11 ] || fail "a layer is not in the list"
    ! grep '#include "' driver/*/*.h | grep -v -e '"driver/' -e 'allocator.h:#include "adapter.h"' ||
        fail "a layer has more than one header"
}
check "no include points to a later layer" layers
