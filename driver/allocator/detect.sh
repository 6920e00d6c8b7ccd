# Part of build.sh: finds out what an allocator's file is, by asking the compiler and nm.

# probe CODE OPTION...: compiles the file with CODE after it.
probe() {
    printf '%s\n' "$1" >"$work/probe.c"
    shift
    compile -DMDRIVER_ENDING='"probe.c"' "$work/allocator.c" -O0 -g0 -fno-sanitize=all "$@"
}

accepts() {
    probe "$1" -w -fsyntax-only 2>/dev/null
}

has_symbol() {
    case $probed in *"$NEWLINE$1 "[!Uwv]*) return 0 ;; esac
    return 1
}

needs_symbol() {
    case $probed in *"$NEWLINE$1 U"*) return 0 ;; esac
    return 1
}

# ---- Which headers and which compiler is it written for? ----

# The file as it is, and a symbol for what only the preprocessor knows.
FIRST_PROBE='#ifdef MM_POLICY
char probe_has_policy = 1;
#endif'

# try_with HEADERS OPTIONS: of the ways that fail, the one with the least to say is kept.
try_with() {
    headers=$1 options=$2
    ! complaint=$(probe "$FIRST_PROBE" $keep_unused -w -c -o "$work/probe.o" 2>&1) || return 0
    if [ -z "$shortest" ] || [ ${#complaint} -lt ${#shortest} ]; then
        shortest=$complaint best_headers=$headers best_options=$options
    fi
    return 1
}

# try_editions HEADERS [OPTIONS]
# The kit's mm.h declares what an edition's does, so a file compiles with its own edition's only.
try_editions() {
    case $EDITION in
    classic) editions='2002' ;;
    2013) editions='2013:void 2013:int 2013' ;;
    2016) editions='2016:bool 2016' ;;
    *) editions='2002 2016:bool 2013:void 2013:int 2016' ;;
    esac
    for edition in $editions; do
        case $edition in *:*) checker_type=-DMM_CHECKER_TYPE=${edition#*:} ;; *) checker_type= ;; esac
        ! try_with "$1" "-DMM_EDITION=${edition%:*} $checker_type $2" || return 0
    done
    return 1
}

# On macOS, and in C23, the types of stdint.h and stdbool.h need no header of their own. Some files
# declare what only clang accepts.
find_how_it_compiles() {
    shortest= types='-include stdint.h -include stdbool.h'
    { [ -f "${handout:+$handout/mm.h}" ] && try_with course -DMM_EDITION=2016; } || try_editions kit ||
        { [ -f "${handout:+$handout/mm.h}" ] && try_with course "-DMM_EDITION=2016 $types"; } ||
        try_editions kit "$types" ||
        { [ -f "$folder/mm.h" ] && ! [ "$folder" -ef "$handout" ] && ! [ "$folder" -ef "$kit" ] &&
            try_editions own && note "it builds only with the headers beside it, so those were used"; } ||
        { predefines __clang__ && other=$CC || other=clang
            use_compiler "$other" && try_with "$best_headers" "$best_options"; }
}

note() {
    printf '%s: note: %s\n' "$source" "$1" >&2
}

refuse_other_interface() {
    ! grep -Eqw 'mem_map|mem_unmap|mm_exit' "$path" ||
        refuse "$source: error: it is written for another interface (mem_map, or mm_init(range_t **)" \
            "and mm_exit), which only the course's own driver can run. Add --course-driver."
}

explain_failure() {
    refuse_other_interface
    printf '%s\n' "$shortest" >&2
    command -v clang >/dev/null ||
        note "clang accepts more, such as an array sized by a constant variable. If it is installed, it is tried."
    exit 1
}

# ---- What does it offer? These set $interface, the macros that adapter.c reads. ----

interface=
offer() {
    interface="$interface -D$1"
}

# The checker is mm_checkheap, or the mm_check that the classic handout suggests.
detect_checker() {
    checker= checker_call=
    for name in mm_checkheap mm_check; do
        has_symbol $name || continue
        for call in "$name(mdriver_line)" "$name()"; do
            accepts "void probe(int mdriver_line) { $call; }" || continue
            checker=$name checker_call=-DMM_CHECKER=$call
            return
        done
    done
}

# Handouts ship a calloc that only returns NULL, and never call it. The optimiser can see that.
calloc_can_succeed() {
    code=$(probe 'void probe_succeeded(void);
        void probe(size_t a, size_t b) { if (mm_calloc(a, b)) probe_succeeded(); }' \
        -w -O1 -finline-functions -S -o - 2>/dev/null)
    case $code in *probe_succeeded*) return 0 ;; esac
    return 1
}

# The kit's own allocators take their alignment from the course.
follow_course_alignment() {
    [ -n "$handout" ] && [ -z "$ALIGNMENT" ] || return 0
    found=$(printf '#include "config.h"\n#include "memlib.h"\nALIGNMENT\n' |
        $compiler -E -P -I "$handout" -I "$kit" -x c - | tail -n 1)
    case $found in 8 | 16) options="$options -DALIGNMENT=$found" ;; esac
}

detect_interface() {
    probed=$NEWLINE$(symbols "$work/probe.o")
    ! { needs_symbol mem_map || has_symbol mm_exit; } || refuse_other_interface
    for name in mm_init mm_malloc mm_free; do
        has_symbol $name || refuse "$source: error: $name is not defined"
    done
    case $EDITION in classic) offer MM_FORCED_EDITION=2002 ;; ?*) offer MM_FORCED_EDITION=$EDITION ;; esac
    ! has_symbol mm_realloc || offer MM_HAS_REALLOC
    ! has_symbol team || offer MM_HAS_TEAM
    if has_symbol probe_has_policy; then
        follow_course_alignment
        offer MM_HAS_CALLOC
    elif has_symbol mm_calloc && calloc_can_succeed; then
        offer MM_HAS_CALLOC
    fi
    # Before 2016 mem_sbrk took an int. The kit's memlib.h sees to that itself.
    [ "$headers" = kit ] || ! needs_symbol mem_sbrk ||
        ! accepts '_Static_assert(__builtin_types_compatible_p(__typeof__(mem_sbrk), void *(int)), "");' ||
        options="$options -Dmem_sbrk=mem_sbrk_int"
    detect_checker
}
