# mm.c's policies, against the model and with the checker and the assertions on.
. tests/lib/check.sh
. tests/lib/matrix.sh

use_toolchain $CC -O0 || exit 1
check "the default, over many seeds" passes 6 LIST=explicit FIT=first ORDER=lifo LINKS=offset FOOTERS=free \
    PLACE=tight SPLIT=16 CHUNK=0
if [ "$FULL" ]; then every_policy 1; else sample 2 1; fi | while read -r policy; do
    check "$policy" passes 1 $policy
done

check "mm_init resets every variable" resets_all_state mm.c
check "mm_init resets the other policies' variables" resets_all_state mm.c LIST=segregated FIT=next

placements_of() {
    $toolchain $(sh scripts/policy.sh "$@") tests/allocator/white_box.c "$T"/*.o -o "$T/tests"
    "$T/tests" 0 >"$T/placements"
    tail -n 1 "$T/placements"
}

places_alike() {
    implicit=$(placements_of LIST=implicit "$@")
    [ "$implicit" = "$(placements_of ORDER=address "$@")" ]
    [ "$implicit" != "$(placements_of ORDER=lifo "$@")" ]
}
check "implicit first fit places as address order does" places_alike
check "implicit best fit places as address order does" places_alike FIT=best FOOTERS=all PLACE=textbook

asserts_on_request() {
    printf '%s\n' '#include "memlib.h"' '#include "mm.h"' 'int main(void) { mem_init(); mm_init();' \
        'void *p = mm_malloc(9); mm_malloc(9); mm_free(p); mm_free(p); return 0; }' >"$T/twice.c"
    $CC -I. -DDEBUG "$T/twice.c" mm.c memlib.c -o "$T/twice"
    run 134 sh -c '"$0"; exit' "$T/twice"
    complains 'is_used'
    $CC -S mm.c -o "$T/plain.s"
    lacks "$T/plain.s" assert
}
check "-DDEBUG catches a double free, and other builds have no assertions" asserts_on_request

refused() {
    run 2 sh scripts/policy.sh "$1"
    complains 'is not valid'
}
for setting in FIT=bset FIT FIT= SPLIT=15 SPLIT=0x20 SPLIT=020 SPLIT= CHUNK=-1 CHUNK=4K CHUNK=1.5 \
    CHUNK=1073741825 CHUNK=18446744073709551617 'CHUNK=1 2'; do
    check "$setting is refused" refused "$setting"
done
check "the ends of each range are accepted" sh scripts/policy.sh SPLIT=16 SPLIT=1073741824 CHUNK=0 CHUNK=1073741824

does_not_compile() {
    run 1 $CC -fsyntax-only "$1" mm.c
    complains "$2"
}
check "-DSPLIT=8 does not compile" does_not_compile -DSPLIT=8 'SPLIT is from'
check "-DCHUNK=-1 does not compile" does_not_compile -DCHUNK=-1 'CHUNK is from'
check "-DMM_TUNED says where the tuned allocator is" does_not_compile -DMM_TUNED 'make handin POLICY=tuned'
