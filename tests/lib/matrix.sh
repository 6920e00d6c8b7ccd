# Shared by the suites that run tests/allocator against many builds of mm.c.

# Prints every valid combination of flags, one a line.
all_policies() {
    for list in implicit explicit segregated; do for fit in first next best; do
        for order in lifo fifo address; do
            [ $list != implicit ] || [ $order = address ] || continue
            for links in offset pointer; do for footers in free all; do for place in tight textbook; do
                echo "LIST=$list FIT=$fit ORDER=$order LINKS=$links FOOTERS=$footers PLACE=$place"
            done; done; done
        done
    done; done
    echo POLICY=tuned
}

# use_toolchain COMPILER FLAG...: compiles the parts that are the same for every policy.
use_toolchain() {
    toolchain="$* -std=gnu11 -D_GNU_SOURCE -I."
    case $toolchain in
    *-m32*) pointer_size=4 ;;
    *) pointer_size=$(($(getconf LONG_BIT) / 8)) ;;
    esac
    for part in tests/allocator/harness tests/allocator/model tests/allocator/edges \
        tests/allocator/behaviour driver/support/kit; do
        $toolchain -c $part.c -o "$T/${part##*/}.o" || return 1
    done
}

# passes SEEDS FLAG=value...: the build passes its tests, and is seen to follow exactly these flags.
passes() {
    seeds=$1
    shift
    $toolchain $(sh scripts/policy.sh "$@") tests/allocator/white_box.c "$T"/*.o -o "$T/tests" || return 1
    run 0 "$T/tests" "$seeds"
    says "^$(echo "$*" | sed "s/LINKS=offset/WORD=4/; s/LINKS=pointer/WORD=$pointer_size/")\$"
    echo "$* $(tail -n 1 "$T/out")" >>"$T/placements"
}

# try SAMPLE COMPILER FLAG...: the tuned build and policy number SAMPLE, or with FULL=1 them all.
try() {
    sample=$1
    shift
    if ! works "$@"; then
        skip "$*: this toolchain is not installed"
        return
    fi
    use_toolchain "$@" || exit 1
    all_policies | awk -v sample="$sample" -v full="$FULL" 'full || /tuned/ || NR == sample' |
        while read -r policy; do
            check "$*: $policy" passes 2 $policy
        done
}
