# Grading a class.
. tests/lib/check.sh

mkdir "$T/few"
cp traces/tiny.rep traces/tiny-realloc.rep "$T/few"
cp traces/tiny.rep "$T/few/program.rep"

mkdir "$T/class"

grades_a_class() {
    mkdir "$T/class/Ann O'Neil \"A\"" "$T/class/empty"
    cp tests/fixtures/planted.c "$T/class/Ann O'Neil \"A\"/mm.c"
    cp tests/fixtures/edition2016.c "$T/class/=1+1 \$(touch pwned).c"
    echo 'int mm_init(void) { return oops; }' >"$T/class/broken.c"
    sed 's/getenv("BUG")/"hang"/' tests/fixtures/planted.c >"$T/class/hangs.c"
    cp tests/fixtures/short_pointers.c "$T/class/short.c"
    run 0 make -s grade DIR="$T/class" TRACES="$T/few" FLAGS='--util-weight 0 --kops-cap 0.001' CFLAGS='-O0 -g'
    says '^\[6/6\]'
    has build/grades.csv '^name,verdict,perfidx,util,kops,' \
        '^"Ann O.Neil ""A""","pass",100,0\.[0-9]+,[0-9]+,3,3,"classic",[0-9]+,"","[0-9a-f]{16}"' \
        "^\"'=1\+1 .*\"pass\",.*\"2016\"" '^"broken","build-failed",0,.*oops' '^"empty","missing",0' \
        '^"hangs","fail",0,.*timed out'
    has build/grades.json '"name": "Ann O.Neil \\"A\\""' '"name": "=1\+1'
    if works $CC -m32; then has build/grades.csv '^"short","pass",.*"classic",32,'; fi
    cp build/grades.csv "$T/grades.csv"
    run 2 make -s grade DIR="$T/class" TRACES=nowhere
    cmp build/grades.csv "$T/grades.csv" && [ ! -e pwned ]
}
check "make grade" grades_a_class
