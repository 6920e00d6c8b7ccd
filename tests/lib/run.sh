#!/bin/sh
# Usage: make test [SUITES='driver reader']
# Runs the suites, two at a time, in a scratch copy of the kit, so that your ./mdriver and your
# grades are left alone. FULL=1 puts every policy through every toolchain, and fails on a skip
# that an installed package would have avoided.

OFFICIAL=${OFFICIAL:-$PWD/../shared} # the lab's own traces, if you have them
CC=${CC:-cc}
export OFFICIAL CC FULL
unset MAKEFLAGS MFLAGS MAKELEVEL ALIGNMENT EDITION

scratch=$(mktemp -d) || exit 2
trap 'rm -rf "$scratch"' EXIT
trap 'kill $lanes 2>/dev/null; exit 130' INT TERM
mkdir "$scratch/kit" "$scratch/claims"
cp -R Makefile LICENSE ./*.md ./*.[ch] docs driver scripts tests tools traces tuned "$scratch/kit"
cd "$scratch/kit" && make -s mdriver mmtrace || exit 2

cp -Rp build "$scratch/objects"

[ $# -gt 0 ] || set -- $(cd tests && ls -S ./*.sh | sed 's,^\./,,; s/\.sh$//') # long ones first

# A lane takes the next suite that no other lane has claimed.
lane() {
    for suite; do
        mkdir "$scratch/claims/$suite" 2>/dev/null || continue
        T=$scratch/claims/$suite sh "tests/$suite.sh" >"$scratch/$suite.results" 2>&1 </dev/null ||
            echo "not ok - the suite $suite stopped early" >>"$scratch/$suite.results"
        echo "$suite: $(grep -c '^ok - ' "$scratch/$suite.results") passed"
        grep -v '^ok - ' "$scratch/$suite.results"
    done
}

lane "$@" &
lanes=$!
lane "$@" &
lanes="$lanes $!"
wait

count() { cat "$scratch"/*.results | grep -c "$1"; }
passed=$(count '^ok - ') failed=$(count '^not ok - ')
[ -z "$FULL" ] || failed=$((failed + $(count '^skip - .*not installed')))
echo "$(count '^skip - ') skipped"
echo "$passed passed, $failed failed"
[ "$failed" = 0 ] && [ "$passed" -gt 0 ]
