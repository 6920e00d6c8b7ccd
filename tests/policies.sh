# Every valid combination of flags, against the model and with the checker on.
. tests/lib/check.sh
. tests/lib/matrix.sh

use_toolchain $CC -O0 || exit 1
all_policies | while read -r policy; do
    check "$policy" passes 1 $policy
done
check "the tuned build over many seeds" passes 8 POLICY=tuned

placements_of() {
    grep "^$1 $2" "$T/placements" | sed 's/.* //'
}

places_alike() {
    implicit=$(placements_of "LIST=implicit FIT=$1 ORDER=address" "$2")
    [ -n "$implicit" ] &&
        [ "$implicit" = "$(placements_of "LIST=explicit FIT=$1 ORDER=address" "$2")" ] &&
        [ "$implicit" != "$(placements_of "LIST=explicit FIT=$1 ORDER=lifo" "$2")" ]
}

for fit in first best; do for links in offset pointer; do for footers in free all; do
    for place in tight textbook; do
        geometry="LINKS=$links FOOTERS=$footers PLACE=$place"
        check "implicit places as address order does: FIT=$fit $geometry" places_alike $fit "$geometry"
    done
done; done; done
