# Part of build.sh: compiling a student's file as its course would.

NEWLINE='
'

c_string() {
    case $1 in
    *[\\\"?]* | *"$NEWLINE"*) printf '"%s"' "$(printf '%s' "$1" | tr '\n' '?' | sed 's/[\\"?]/\\&/g')" ;;
    *) printf '"%s"' "$1" ;;
    esac
}

# copy FILE NAME [SHOWN]: asks for a copy in $work that messages and debuggers take for the original.
# A file that is compiled where it lies would pick up the mm.h beside it.
copy() {
    [ ! -f "$1" ] || printf '%s\n' "$1" "$work/$2" "$(c_string "${3:-$1}")"
}

# Makes the copies that it is asked for, less any byte order mark.
make_copies() {
    awk '{ file = $0; getline copy; getline shown; print "#line 1 " shown >copy
        for (n = 0; (getline line <file) > 0; n++) { if (!n) sub(/^\357\273\277/, "", line); print line >copy }
        close(file); close(copy) }'
}

# mm.h and memlib.h come as a pair, from the kit, the handout or the student's own folder.
copy_sources() {
    {
        copy "$path" allocator.c "$source"
        copy "$kit/driver/allocator/adapter.c" adapter.c
        for header in "$folder"/*.h ${handout:+"$handout"/*.h}; do # As in a course's build, its own win.
            case ${header##*/} in mm.h | memlib.h) ;; *) copy "$header" "${header##*/}" "${header#"$from/"}" ;; esac
        done
        copy "${handout:-$kit}/config.h" config.h
        for header in mm.h memlib.h; do
            for pair in kit course own; do copy "$kit/$header" "$pair/$header"; done
            [ -z "$handout" ] || copy "$handout/$header" "course/$header"
            copy "$folder/$header" "own/$header"
        done
    } | { mkdir "$work/kit" "$work/course" "$work/own" && make_copies; }
    printf '\n#include MDRIVER_ENDING\n' >>"$work/allocator.c" # a probe, or adapter.c
}

was_given() {
    case $given in *" $1 "*) return 0 ;; esac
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

follow_course() {
    course_flags= course_compiler=
    for word in $course_words; do
        case $word in
        -D*) course_flags="$course_flags $word" ;;
        -O*) was_given CFLAGS || course_flags="$course_flags $word" ;;
        clang) was_given CC || [ "$SANITIZE" = 1 ] || course_compiler=clang ;;
        esac
    done
}

# Frame pointers and DWARF 4 are what lets a crash be placed, with any compiler and any addr2line.
MODULE_FLAGS='-std=gnu11 -fPIC -fvisibility=hidden -fno-omit-frame-pointer -gdwarf-4'

inline=-fgnu89-inline
compile() {
    (cd "$from" && exec $compiler $MODULE_FLAGS $inline $lenience -fno-strict-aliasing -fno-common \
        -DDRIVER -I "$work/$headers" -I "$work" -iquote "$work/$headers" -iquote "$work" -iquote "$folder" \
        ${handout:+-iquote "$handout"} -iquote "$kit" $CPPFLAGS $CFLAGS $machine $MM_OPTIONS \
        $course_flags $policy ${ALIGNMENT:+-DALIGNMENT=$ALIGNMENT} $options "$@")
}

compile_runtime() {
    $CC $MODULE_FLAGS -D_GNU_SOURCE -I "$kit" $CPPFLAGS $CFLAGS $machine -O2 \
        ${watched:+-fno-optimize-sibling-calls -include "$kit/driver/allocator/watch_hooks.c"} \
        -c "$kit/driver/allocator/runtime.c" -o "$work/runtime.o" 2>"$work/runtime.log"
}

# Its mem_sbrk often makes a system call, which the course's timing includes.
compile_course_memlib() {
    [ -z "$handout" ] || [ -n "$driver$watched" ] || [ ! -f "$handout/memlib.c" ] ||
        $compiler $MODULE_FLAGS -w $lenience -DDRIVER $CFLAGS $machine $course_flags \
            -c "$handout/memlib.c" -o "$work/memlib.o" 2>/dev/null || :
}

# symbols OBJECT...: a line of name, type, address and size for each, in nm's portable format.
symbols() {
    if predefines __APPLE__; then nm -P -t d "$@" | sed 's/^_//'; else ${NM:-nm} -P -t d "$@"; fi 2>/dev/null
}
