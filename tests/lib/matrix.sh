# Shared by the suites that run tests/allocator against many builds of the allocator.

# shuffled SEED: every policy of mm.c, in an order that is the same on every machine.
shuffled() {
    sh scripts/policy.sh --all |
        awk -v state="$1" '{ state = (state * 16807 + 48271) % 2147483647; printf "%d %s\n", state, $0 }' |
        sort -n | cut -d ' ' -f 2-
}

# sample TIMES SEED: enough policies for every value of every flag to occur that many times.
sample() {
    shuffled "$2" | awk -v times="$1" '{
        wanted = 0
        for (i = 1; i <= NF; i++) wanted += seen[$i] < times
        for (i = 1; wanted && i <= NF; i++) seen[$i]++
    } wanted'
}

# every_policy SEED: every combination of the flags that are words, with numbers drawn at random.
every_policy() {
    shuffled "$1" | awk '{ words = $0; gsub(/[0-9]/, "", words) } !seen[words]++'
}

# use_toolchain COMPILER FLAG...: compiles the parts that are the same for every policy.
use_toolchain() {
    toolchain="$* -std=gnu11 -D_GNU_SOURCE -DDEBUG -I."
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
    case $* in
    POLICY=tuned*) white_box=tests/tuned/white_box.c ;;
    *) white_box=tests/allocator/white_box.c ;;
    esac
    $toolchain $(sh scripts/policy.sh "$@") $white_box "$T"/*.o -o "$T/tests"
    run 0 "$T/tests" "$seeds"
    says "^$(echo "$*" | sed "s/LINKS=offset/WORD=4/; s/LINKS=pointer/WORD=$pointer_size/")\$"
}

# try SEED COMPILER FLAG...: the tuned build and one other, or with FULL=1 every value of every flag.
try() {
    seed=$1
    shift
    if ! works "$@"; then
        skip "$*: this toolchain is not installed"
        return
    fi
    use_toolchain "$@" || exit 1
    {
        echo POLICY=tuned
        if [ "$FULL" ]; then sample 3 "$seed"; else shuffled "$seed" | sed -n 1p; fi
    } | while read -r policy; do
        check "$*: $policy" passes 2 $policy
    done
}

# resets_all_state SOURCE FLAG=value...: mm_init sets every variable that the compiled source has.
resets_all_state() {
    needs nm
    source=$1
    shift
    set -- $CC -std=gnu11 -D_GNU_SOURCE -DMM_COUNT_SEARCHES=1 -I. $(sh scripts/policy.sh "$@")
    "$@" -O1 -c "$source" -o "$T/state" # Optimising drops those that this policy never uses.
    variables=$(nm "$T/state" | awk -v os="$(uname)" '$2 ~ /^[bd]$/ {
        if (os == "Darwin") sub(/^_/, "", $3)
        if ($3 !~ /^ltmp/) printf "VARIABLE(%s)", $3
    }')
    "$@" -DSOURCE="\"$source\"" -DVARIABLES="$variables" tests/allocator/state.c -o "$T/state"
    run 0 "$T/state"
    says '^heap_start is reset$'
}
