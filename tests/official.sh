# The lab's own traces, which cannot be shipped. These run only if $OFFICIAL/traces has them.
. tests/lib/check.sh

if [ ! -d "$OFFICIAL/traces/classic" ]; then
    skip "the official traces: set OFFICIAL to a folder that has traces/classic"
    exit 0
fi

build default && build tuned POLICY=tuned && build tuned16 POLICY=tuned ALIGNMENT=16 || exit 1

reaches() {
    run 0 "$T/$1" --json --no-timing -t "$OFFICIAL/traces/$2"
    is_true "$(field util) >= $3"
}
check "default utilization on the classic traces" reaches default classic 0.94
check "tuned utilization on the classic traces" reaches tuned classic 0.978
check "tuned utilization on the 2016 traces" reaches tuned16 2016 0.79
for folder in 2013 headerless; do
    check "the $folder traces pass" run 0 "$T/default" --no-timing -t "$OFFICIAL/traces/$folder"
done

has_no_cliff() {
    run 0 "$T/segregated" --json --no-timing -f "$1"
    reference=$(field util)
    run 0 "$T/default" --json --no-timing -f "$1"
    is_true "$(field util) >= $reference - 0.25"
}
build segregated LIST=segregated FIT=best || exit 1
for_each_cliff "the default is within 25 points of segregated best fit" has_no_cliff

reproduces() {
    figure=$1 tolerance=$2
    shift 2
    build textbook PLACE=textbook FOOTERS=all "$@" || return 1
    run 0 "$T/textbook" --json --no-timing -t "$OFFICIAL/traces/classic"
    is_true "(100 * $(field util) - $figure) ^ 2 <= $tolerance ^ 2"
}
check "the textbook's implicit first fit" reproduces 74.0 0.5 LIST=implicit
check "the textbook's next fit" reproduces 73.4 2 LIST=implicit FIT=next
check "the textbook's explicit list" reproduces 70.6 1
