# make handin, in stand-ins that declare only what each edition's handout does.
. tests/lib/check.sh
. tests/lib/matrix.sh

strict='-std=c11 -Werror -Wall -Wextra -Wpedantic -Wconversion -Wstrict-prototypes -Wmissing-prototypes'

# write_headers EDITION
write_headers() {
    mkdir -p "$T/$1"
    increment=int init=int
    case $1 in
    classic) extra='typedef struct { const char *a, *b, *c, *d, *e; } team_t;' ;;
    2013) extra='void mm_checkheap(int);' ;;
    2016) extra='_Bool mm_checkheap(int);' increment=long init=_Bool ;;
    esac
    printf '%s\n' '#include <stdio.h>' "$init mm_init(void); void mm_free(void *);" \
        'void *mm_malloc(size_t), *mm_realloc(void *, size_t);' "$extra" >"$T/$1/mm.h"
    echo "void *mem_sbrk($increment), *mem_heap_lo(void), *mem_heap_hi(void);" >"$T/$1/memlib.h"
    [ "$1" != classic ] || echo '#define ALIGNMENT 8' >"$T/$1/config.h"
}

# hand_in EDITION SETTING...: the file, at $T/EDITION/mm.c, and its object.
hand_in() {
    edition=$1
    shift
    write_headers "$edition"
    make -s handin EDITION="$edition" "$@"
    cp build/handin/mm.c "$T/$edition/mm.c"
    $CC $strict -DDRIVER -c "$T/$edition/mm.c" -o "$T/mm.o"
}

link_driver() {
    $CC -D_GNU_SOURCE "$@" tests/allocator/handout.c -o "$T/driver"
}

# is_that_policy EDITION ALIGNMENT FLAG=value...: it places blocks as the kit's build does.
is_that_policy() {
    edition=$1 alignment=$2
    shift 2
    case $* in *POLICY=tuned*) source=tuned/tuned.c ;; *) source=mm.c ;; esac
    case $edition in 2016) links=LINKS=pointer ;; *) links= ;; esac
    link_driver -I. -DALIGNMENT="$alignment" $(sh scripts/policy.sh "$@" $links) $source
    "$T/driver" >"$T/expected"
    case $edition,$alignment in
    classic,16 | 2013,16 | 2016,8) hand_in "$edition" "$@" ALIGNMENT="$alignment" ;;
    *) hand_in "$edition" "$@" ;;
    esac
    link_driver -DEDITION="$(echo "$edition" | sed s/classic/2002/)" "$T/mm.o"
    "$T/driver" | cmp - "$T/expected"
}

for edition in classic 2013 2016; do
    case $edition in 2016) usual=16 other=8 ;; *) usual=8 other=16 ;; esac
    check "$edition: the default" is_that_policy $edition $usual
    check "$edition: tuned" is_that_policy $edition $usual POLICY=tuned
    if [ "$FULL" ]; then sample 1 $usual; else shuffled "1${edition#classic}" | sed -n 1p; fi |
        sed 's/LINKS=offset //' | while read -r policy; do
        check "$edition: $policy" is_that_policy $edition $other $policy
    done
done

compiles_optimised() {
    bits=$1
    shift
    needs_toolchain $bits
    hand_in classic "$@"
    $CC -Wall -Werror -O2 $bits -c "$T/classic/mm.c" -o "$T/mm.o"
}
check "classic, at 32 bits" compiles_optimised -m32
[ -z "$FULL" ] || check "classic, tuned, at 32 bits" compiles_optimised -m32 POLICY=tuned

keeps_the_2016_rules() {
    CC=$1
    shift
    needs nm "${CC%% *}"
    [ "$(uname)" != Darwin ] || give_up "nm has no sizes on macOS"
    hand_in 2016 "$@"
    lacks "$T/2016/mm.c" '^[[:space:]]*#[[:space:]]*define[[:space:]]+[A-Za-z_0-9]+\('
    $CC -O1 -DDRIVER -c "$T/2016/mm.c" -o "$T/mm.o"
    nm -P -t d "$T/mm.o" >"$T/symbols"
    lacks "$T/symbols" '^_*memmove'
    bytes=$(awk '$2 ~ /^[BCDGSVWbcdgsvw]$/ { sum += $4 } END { print sum }' "$T/symbols")
    is_true "$bytes > 0 && $bytes <= 128"
    link_driver -DEDITION=2016 -DEMULATED "$T/mm.o"
    "$T/driver" 38654705664 || exit # 36 GiB, in one call
}
check "2016: the written rules" keeps_the_2016_rules "$CC"
check "2016: the written rules, tuned" keeps_the_2016_rules "$CC" POLICY=tuned
[ -z "$FULL" ] || check "2016: the same by clang, which keeps more globals" keeps_the_2016_rules clang POLICY=tuned

runs_in_the_kit() {
    hand_in 2016 FIT=good
    build again MM="$T/2016/mm.c" MM_OPTIONS=-O0
    run 0 "$T/again" -D -c traces/tiny-realloc.rep
    run 1 $CC -fsyntax-only -DFIT=best "$T/2016/mm.c"
    complains 'policy is fixed'
}
check "a hand-in runs in the kit, and takes no more flags" runs_in_the_kit

refuses_short_links() {
    run 2 make -s handin EDITION=2016 LINKS=offset
    complains '64-bit sizes'
    [ ! -e build/handin/mm.c ]
}
check "2016 refuses LINKS=offset, and leaves no older file behind" refuses_short_links
