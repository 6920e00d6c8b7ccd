# Part of build.sh: links the allocator with the driver, and tells the driver how it was built.

# Sets $driver_names to a file of the globals that the driver has or uses. It is kept with the objects.
list_driver_names() {
    set -- $(printf '%s\n' $MM_LINK | grep '\.[oa]$')
    driver_names=${1%.o}.names
    [ ! -s "$driver_names" ] || [ -n "$(find "$@" -newer "$driver_names")" ] || return 0
    symbols "$@" | awk '$2 ~ /^[A-Z]$/ && !/^__/ { print $1 }' | sort -u >"$driver_names.$$"
    mv -f "$driver_names.$$" "$driver_names"
}

# Reads symbols. A student's own `poll` or `log` must not replace the driver's, so it is renamed.
renames() {
    awk 'NR == FNR { taken[$1] } NR > FNR && $2 ~ /^[A-TV-Z]$/ && $1 in taken { print "-D" $1 "=own_" $1 }' \
        "$driver_names" -
}

# A call that ends the program first notes where it came from, which libc would not let us see.
ENDINGS='-Dexit=isolate_exit -Dabort=isolate_abort -D__assert_fail=isolate_assert_fail'

compile_allocator() {
    copy_of driver/subject/adapter.c "$kit/driver/subject/adapter.c" >"$work/adapter.c"
    compile -Wall $ENDINGS $(printf '%s\n' "$probed" | renames) $interface $checker_call \
        -DMM_SOURCE='"allocator.c"' -MMD -MF "$work/files" -c "$work/adapter.c" -o "$work/allocator.o"
}

# Other files of the course or the student, such as list.c, that define something still missing.
add_other_sources() {
    globals_needed "$work/allocator.o" | comm -23 - "$driver_names" >"$work/missing"
    for other in ${handout:+"$handout"/*.c} "$folder"/*.c; do
        grep -qwFf "$work/missing" "$other" || continue
        object=$work/other-$(printf '%s' "${other##*/}" | cksum | tr -dc 0-9).o
        [ ! -f "$object" ] && compile -w -Umem_sbrk -c "$other" -o "$object" 2>/dev/null || continue
        globals_defined "$object" >"$work/defined"
        if ! grep -qxE 'mm_init|main' "$work/defined" && comm -12 "$work/defined" "$work/missing" | grep -q . &&
            compile -w -Umem_sbrk $(symbols "$object" | renames) -c "$other" -o "$object"; then
            [ "${other##*/}" != memlib.c ] || continue # That one is the course's, and has no rules.
            other_names="$other_names${other##*/}$NEWLINE"
            symbols "$object" >>"$work/other-symbols"
        else
            rm "$object"
        fi
    done
}

# ---- The facts that driver/subject/subject.h describes ----

fact() {
    printf '.%s = ' "$1"
    c_string "$2"
    echo ,
}

# list_fact NAME: the words of the standard input.
list_fact() {
    words=
    while read -r line; do words="$words$line "; done
    fact "$1" "$words"
}

# The names of the headers that it included, and of any other sources that were linked.
source_names() {
    tr -s ' \\' '\n\n' <"$work/files" | sed 's,.*/,,; /^adapter\.c$/d'
    printf '%s' "$other_names"
}

put_facts() {
    echo '#include "driver/subject/subject.h"'
    echo 'const struct subject_build subject_build = {'
    fact source "$source"
    fact path "$path"
    fact kit "$kit"
    [ -z "$handout" ] || fact handout "$handout"
    [ -z "$checker_call" ] || fact checker_name "$checker"
    source_names | list_fact files
    symbols "$work/allocator.o" | cat - "$work/other-symbols" >"$work/symbols"
    awk '$2 == "U" && !seen[$1]++ { print $1 }' "$work/symbols" | list_fact calls
    awk '$2 ~ /^[BbCcDdGgSsVv]$/ && $1 !~ /^(subject_|__|team$)/ { sub(/\.[0-9]+$/, "", $1); print $1, $4 + 0 }' \
        "$work/symbols" | list_fact globals
    awk 'sub(/^[ \t]*#[ \t]*define[ \t]+/, "") && /^[A-Za-z0-9_]+\(/ { sub(/\(.*/, ""); if (!seen[$0]++) print }' \
        "$path" | list_fact macros
    echo ".alignment = ${ALIGNMENT:-0},"
    ! grep -q 'int-to-[a-z-]*pointer-cast' "$work/log" || echo '.widens_ints_to_pointers = 1,'
    has_symbol team || { [ -n "$handout" ] && ! grep -qsw team "$handout/mdriver.c"; } ||
        echo '.lacks_team = 1,'
    echo '.settings = (const char *const[]){'
    eval "set -- $KIT_SETTINGS"
    for setting; do printf '%s,\n' "$(c_string "$setting")"; done
    echo '0}};'
}

link_program() {
    put_facts >"$work/facts.c"
    set -- "$work"/other-*.o
    [ -f "$1" ] || set --
    $CC $MM_CFLAGS -g0 -I. -o "$work/program" "$work/facts.c" "$work/allocator.o" "$@" $MM_LINK
}

compile_and_link() {
    compile_allocator 2>"$work/log" || return 1
    link_program 2>/dev/null || { add_other_sources && link_program 2>>"$work/log"; }
}

# The file may have linked in its own handout: that drops an unfinished checker which nothing
# calls, and may follow the newer rules for `inline`.
link_somehow() {
    failed= other_names=
    : >"$work/other-symbols"
    list_driver_names
    if ! compile_and_link; then
        mv "$work/log" "$work/first.log"
        inline=
        compile_and_link || {
            inline=-fgnu89-inline
            [ -n "$checker_call" ] && checker_call= && compile_and_link &&
                note "its checker cannot be linked or called, so -D will not use it"
        } || failed=yes
    fi
    [ -z "$failed" ] || mv "$work/first.log" "$work/log"
    grep -v '^In file included from .*adapter\.c:' "$work/log" >&2 || :
    [ -z "$failed" ]
}
