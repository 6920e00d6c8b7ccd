#!/bin/sh
# Usage: build-mm.sh OUTPUT SOURCE [FLAG=value]...
# Links the allocator in SOURCE, of any edition, into the program OUTPUT. Run it through make, from
# the top of the kit. The Makefile sets:
#   CC, MM_CFLAGS       the compiler and its options
#   MM_LINK             the objects and libraries to link with
#   EDITION, ALIGNMENT  overrides, or empty
set -e
export LC_ALL=C # Source files come in any encoding.
output=$1 source=$2
shift 2

refuse() {
    printf '%s\n' "$*" >&2
    exit 2
}

mkdir -p "$(dirname "$output")"
rm -f "$output" # A failed build must not leave the last one to pass for it.
[ -f "$source" ] || refuse "$source: there is no such file (looked from $PWD)"
policy=$(sh scripts/policy.sh "$@")
work=build/work.$$
mkdir -p "$work" build/allocators
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

c_string() {
    printf '"%s"' "$(printf '%s' "$1" | tr '\n' '?' | sed 's/[\\"?]/\\&/g')"
}

# A copy that messages and debuggers take for the original, less any byte order mark.
copy_of() {
    printf '#line 1 %s\n' "$(c_string "$1")"
    sed "1s/^$(printf '\357\273\277')//" <"$1"
}

# Compile a copy, with its private headers, so that the mm.h beside it is not used in place of ours.
folder=$(dirname -- "$source")
copy_of "$source" >"$work/allocator.c"
for header in "$folder"/*.h; do
    [ ! -f "$header" ] || copy_of "$header" >"$work/${header##*/}"
done
for header in mm.h memlib.h config.h; do
    copy_of $header >"$work/$header"
done

# Old and student code: warnings are not errors, `inline` is the old kind, and aliasing is loose.
compile() {
    $CC -std=gnu11 -fgnu89-inline -fno-strict-aliasing -fno-common -DDRIVER -I "$work" -iquote . -iquote "$folder" \
        $MM_CFLAGS $policy ${ALIGNMENT:+-DALIGNMENT=$ALIGNMENT} "$@"
}

# ---- What kind of file is it? Look at its code after preprocessing, on one line. ----

compile -w -E -P -dD -DMM_EDITION=2002 "$work/allocator.c" >"$work/expanded"
grep -v '^#' "$work/expanded" | tr '\t\r\n' '   ' |
    sed -E 's/__attribute__ *\(\(([^()]|\([^()]*\))*\)\)//g' >"$work/code"

has_code() { grep -Eq "$1" "$work/code"; }
has_macro() { grep -Eq "^#define $1" "$work/expanded"; }
yes_if() { if "$@"; then echo 1; else echo 0; fi; }
body=' *\([^(){};]*\) *\{'

case $EDITION in
classic) edition=2002 ;;
2013 | 2016) edition=$EDITION ;;
*)
    edition=2002
    if has_macro 'malloc mm_malloc' || has_code '0[xX]0*800000000[^0-9a-fA-F]'; then edition=2013; fi
    if has_code "(_Bool|bool) +mm_init$body"; then edition=2016; fi
    ;;
esac

has_policies=$(yes_if has_macro "MM_POLICY ")
[ -z "$policy" ] || [ "$has_policies" = 1 ] ||
    refuse "$source has no policy flags, so $* would do nothing. They belong to the kit's own mm.c."

# The checker is mm_checkheap, or the mm_check that the classic handout suggests.
checker= prototype=
for name in mm_check mm_checkheap; do
    for type in void int _Bool; do
        if has_code "$type +$name *\( *(const +)?(unsigned|unsigned +int|int|_Bool) +[A-Za-z_0-9]+ *\) *\{"; then
            call="$name(subject_line)"
            [ $edition = 2016 ] || [ "$has_policies" = 1 ] || call="$name(0)" # not verbose
        elif has_code "$type +$name *\( *(void)? *\) *\{"; then
            call="$name()"
        else
            continue
        fi
        [ $type != void ] || call="($call,1)"
        checker="-DMM_CHECKER=$call -DMM_CHECKER_NAME=\"$name\""
        checker="$checker -DMM_CHECKER_IS_BOOL=$(yes_if [ $type = _Bool ])"
        if has_code "[;}] *(extern +)?$type +mm_checkheap *\( *(const +)?int "; then
            prototype=-DMM_CHECKER_TYPE=$type
        fi
    done
done

# Handouts ship a calloc that only returns NULL, and never test it. That counts as none.
has_calloc() {
    calloc='\* *mm_calloc *\([^(){};,]*,[^(){};,]*\) *\{'
    has_code "$calloc" && ! has_code "$calloc *(\(void\)[^;]*; *)*return[ (]*(void *\* *\) *)?0[ )]*; *\}"
}

# A cast from a 4-byte integer to a pointer, or two pointers kept a 4-byte word apart.
takes_pointers_for_short() {
    [ $edition = 2002 ] && [ "$has_policies" = 0 ] || return 1
    has_code '\* *\* *\)[ (]*\((unsigned +)?(char|void) *\* *\)[ (]*[a-zA-Z_]+[ )]*\+[ (]*4[ )]' ||
        compile -fsyntax-only -DMM_EDITION=2002 "$work/allocator.c" 2>&1 | grep -q 'int-to-[a-z-]*pointer-cast'
}

# ---- Compile and link ----

{
    printf '#define MM_SOURCE_NAME %s\n' "$(c_string "$source")"
    copy_of driver/subject/adapter.c
} >"$work/adapter.c"
set -f
facts="$prototype -DMM_SOURCE=\"allocator.c\" -DMM_EDITION=$edition -DMM_ALIGNMENT=${ALIGNMENT:-0}
    -DMM_HAS_POLICIES=$has_policies -DMM_HAS_TEAM=$(yes_if has_code 'team_t +team *=')
    -DMM_HAS_CALLOC=$(yes_if has_calloc)"

# An object is reused only if this very code was compiled in this very way.
build() {
    object=build/allocators/$({
        printf '%s\n' "$CC $MM_CFLAGS $MM_LINK $*"
        cat "$work/adapter.c" "$work/allocator.c" "$work/expanded" "$work/mm.h" memlib.h driver/subject/subject.h
    } | cksum | tr ' \t' '--').o
    if [ ! -f "$object" ]; then
        compile -Wall -Wno-error=implicit-function-declaration -Wno-error=implicit-int \
            -Wno-error=int-conversion -Wno-error=incompatible-pointer-types -Wno-error=return-type \
            -DMM_SHORT_POINTERS="$(yes_if takes_pointers_for_short)" "$@" \
            -c "$work/adapter.c" -o "$work/adapter.o" || return 1
        # A student's own log2 or `time` must not replace the one that the driver calls.
        [ "$(uname)" = Darwin ] || objcopy -w -L '!subject_mm' -L '!__*' -L '*' "$work/adapter.o" || return 1
        mv "$work/adapter.o" "$object"
    fi
    $CC $MM_CFLAGS -o "$output" "$object" $MM_LINK
}

build_with_note() {
    note=$1
    shift
    build "$@" 2>"$work/retry.log" || return 1
    cat "$work/retry.log" >&2
    printf '%s: note: %s\n' "$source" "$note" >&2
}

status=0
build $facts $checker 2>"$work/log" || status=$?
if [ $status != 0 ]; then
    # The file may have built in its own handout, which drops an unfinished checker that nothing
    # calls, and whose mm.h the student may have added to.
    [ -n "$checker" ] && build_with_note "its checker does not link, so -D cannot call it" $facts && exit
    [ -f "$folder/mm.h" ] && ! cmp -s "$folder/mm.h" mm.h && copy_of "$folder/mm.h" >"$work/mm.h" &&
        build_with_note "it builds only with the mm.h beside it, so that one was used" $facts $checker && exit
    for name in mm_init mm_malloc mm_free mm_realloc; do
        ! grep -q "undefined reference to .$name'" "$work/log" ||
            printf '%s: error: %s is not defined\n' "$source" $name >&2
    done
fi
cat "$work/log" >&2
exit $status
