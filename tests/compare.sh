# Comparing policies and files.
. tests/lib/check.sh

mkdir "$T/few"
cp traces/tiny.rep traces/tiny-realloc.rep "$T/few"
cp traces/tiny.rep "$T/few/program.rep"

compares() {
    run 0 make -s compare TRACES="$T/few" POLICIES='textbook-implicit LIST=segregated,FIT=best' \
        MM=tests/fixtures/planted.c
    says '1 recorded .* 2 synthetic' '^textbook-implicit +\| +5\.6% +[0-9]+ +[0-9.]+x +[0-9.]+ \|' \
        '^tests/fixtures/planted.c +\|.* - \|'
    has build/compare.csv '^"LIST=segregated,FIT=best",synthetic,0\.[0-9]+,'
    [ "$(grep -c '<circle' build/compare.svg)" = 6 ] || fail "the plot lacks a dot"
    run 2 make -s compare POLICIES=clean
    complains 'no such flag'
}
check "make compare" compares
