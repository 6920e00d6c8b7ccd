# mm.c's policies, against the model and with the checker and the assertions on.
. tests/lib/check.sh
. tests/lib/matrix.sh

use_toolchain $CC -O0 || exit 1
check "the default, over many seeds" passes 6 LIST=explicit FIT=first ORDER=lifo LINKS=offset FOOTERS=free PLACE=tight
if [ "$FULL" ]; then shuffled 1; else sample 3 1; fi | while read -r policy; do
    check "$policy" passes 1 $policy
done

check "mm_init resets every variable" resets_all_state mm.c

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
