# Part of build.sh: compiling a student's file as its course would.

c_string() {
    case $1 in
    *[\\\"?]* | *"$NEWLINE"*) printf '"%s"' "$(printf '%s' "$1" | tr '\n' '?' | sed 's/[\\"?]/\\&/g')" ;;
    *) printf '"%s"' "$1" ;;
    esac
}
NEWLINE='
'
BYTE_ORDER_MARK=$(printf '\357\273\277')

# copy_of FILE [NAME]: a copy that messages and debuggers take for the original, less any byte order
# mark. A file that is compiled where it lies would pick up the mm.h beside it.
copy_of() {
    printf '#line 1 '
    c_string "${2:-$1}"
    echo
    sed "1s/^$BYTE_ORDER_MARK//" <"$1"
}

copy_headers() {
    for header in "$1"/*.h; do
        [ ! -f "$header" ] || copy_of "$header" >"$work/${header##*/}"
    done
}

copy_sources() {
    copy_of "$path" "$source" >"$work/allocator.c"
    [ -z "$handout" ] || copy_headers "$handout"
    [ "$folder" = "$kit" ] || copy_headers "$folder"
    copy_of "${handout:-$kit}/config.h" >"$work/config.h"
}

# use_headers FOLDER: takes mm.h and memlib.h from there if it has them, or else from the kit.
use_headers() {
    [ "$1" != "$headers" ] || return 0
    headers=$1
    for header in mm.h memlib.h; do
        [ -f "$1/$header" ] && place=$1 || place=$kit
        copy_of "$place/$header" >"$work/$header"
    done
}

was_given() {
    case $KIT_SETTINGS in *"'$1="*) return 0 ;; esac
    return 1
}

predefines() {
    case $predefined in *"#define $1 "*) return 0 ;; esac
    return 1
}

# Old and student code: warnings are not errors, and aliasing is loose.
use_compiler() {
    compiler=$1
    predefined=$($compiler -dM -E -x c /dev/null 2>/dev/null) || return 1
    gcc_version=${predefined#*define __GNUC__ }
    lenience="-Wno-error=implicit-function-declaration -Wno-error=implicit-int -Wno-error=return-type
        -Wno-error=int-conversion -Wno-error=incompatible-pointer-types"
    keep_unused=-fkeep-inline-functions
    if predefines __clang__; then
        keep_unused=-femit-all-decls
    elif [ "${gcc_version%%[!0-9]*}" -ge 14 ]; then
        lenience=-fpermissive
    fi
}

course_flags= course_compiler= headers= options=
if [ -n "$KIT_HANDOUT" ]; then
    for word in $(sh driver/subject/handout.sh "$KIT_HANDOUT"); do
        case $word in
        -D*) course_flags="$course_flags $word" ;;
        -O*) was_given CFLAGS || course_flags="$course_flags $word" ;;
        clang) was_given CC || [ "$SANITIZE" = 1 ] || course_compiler=clang ;;
        esac
    done
fi

# Frame pointers and DWARF 4 are what lets a crash be placed, with any compiler and any addr2line.
compile() {
    (cd "$from" && $compiler -std=gnu11 $inline $lenience -fno-strict-aliasing -fno-common -DDRIVER \
        -fno-omit-frame-pointer -fvisibility=hidden -gdwarf-4 -I "$work" -iquote "$folder" \
        ${handout:+-iquote "$handout"} -iquote "$kit" $MM_CFLAGS $course_flags $policy \
        ${ALIGNMENT:+-DALIGNMENT=$ALIGNMENT} $options "$@")
}
inline=-fgnu89-inline

# symbols OBJECT...: a line of name, type, address and size for each, in nm's portable format.
symbols() {
    predefines __APPLE__ && prefix=_ || prefix=
    ${NM:-nm} -P -t d "$@" 2>/dev/null | sed -n "/:\$/d; s/^$prefix//p"
}

globals_defined() { symbols "$@" | awk '$2 ~ /^[A-TV-Z]$/ { print $1 }' | sort -u; }
globals_needed() { symbols "$@" | awk '$2 == "U" { print $1 }' | sort -u; }
