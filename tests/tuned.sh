# The tuned allocator. The sanitizers and toolchains suites run it too.
. tests/lib/check.sh
. tests/lib/matrix.sh

use_toolchain $CC -O0 || exit 1
check "the tuned build over many seeds" passes 8 POLICY=tuned
check "the same, with 64-bit sizes" passes 4 POLICY=tuned LINKS=pointer
check "mm_init resets every variable" resets_all_state tuned/tuned.c POLICY=tuned
