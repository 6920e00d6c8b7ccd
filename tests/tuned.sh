# The tuned allocator. The sanitizers and toolchains suites run it too.
. tests/lib/check.sh
. tests/lib/matrix.sh

use_toolchain $CC -O0 || exit 1
check "the tuned build over many seeds" passes 8 POLICY=tuned
check "the same, with 64-bit sizes" passes 4 POLICY=tuned LINKS=pointer
check "mm_init resets every variable" resets_all_state tuned/tuned.c POLICY=tuned

# ---- No cliffs: each habit leaves tuned within 10 points of segregated best fit ----

build tuned POLICY=tuned ALIGNMENT=16
build best-fit LIST=segregated FIT=best ALIGNMENT=16
make -s mmtrace || exit 1

keeps_up() {
    run 0 "$T/best-fit" --json --no-timing "$1"
    best=$(field util)
    run 0 "$T/tuned" --json --no-timing "$1"
    is_true "$(field util) >= $best - 0.10"
}

keeps_up_with() {
    ./mmtrace generate "$@" -o "$T/habit.rep"
    keeps_up "$T/habit.rep"
}

for habit in 'shrink --size 20' 'shrink --size 400' 'shrink --size 3000 --blocks 300' \
    'survivors --size 16' 'survivors --size 32 --seed 2' buried 'comb --size 96' \
    'mixed --seed 321' 'mixed --seed 847' 'mixed --seed 993' 'pinned --size 1000' \
    'copied --seed 1' 'copied --seed 2' 'copied --seed 3' 'copied --seed 4'; do
    check "no cliff on $habit" keeps_up_with $habit
done

for_each_cliff "no cliff" keeps_up
