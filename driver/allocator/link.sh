# Part of build.sh: links the allocator into a module, and tells the driver how it was built.

ENDINGS='-Dexit=mdriver_exit -Dabort=mdriver_abort -D__assert_fail=mdriver_assert_fail'

# Unoptimized, each access has a line of its own. A local that is never set gets a telltale value.
watching() {
    echo -fno-builtin -U_FORTIFY_SOURCE -fno-optimize-sibling-calls
    for name in memcpy memmove memset mem_memcpy mem_memset mm_memcpy mm_memset mem_read mem_write; do echo "-D$name=mdriver_$name"; done
    if predefines __clang__; then
        echo -fsanitize-coverage=func,trace-loads,trace-stores
    else
        echo -fsanitize=thread --param tsan-instrument-func-entry-exit=0
    fi
    [ "$watched" = plain ] || return 0
    echo -O0
    ! predefines __clang__ && [ "${gcc_version%%[!0-9]*}" -lt 12 ] || echo -ftrivial-auto-var-init=pattern
}

compile_allocator() {
    compile -Wall ${watched:+$(watching)} $ENDINGS $interface $checker_call -include "$kit/driver/allocator/adapter.h" \
        -DMDRIVER_ENDING='"adapter.c"' -MMD -MF "$work/files" -c "$work/allocator.c" -o "$work/allocator.o"
}

globals_defined() { symbols "$@" | awk '$2 ~ /^[A-TV-Z]$/ { print $1 }' | sort -u; }

# Other files of the course or the student, such as list.c, that define something still missing.
# A handout's memlib.c may be one, and then the names that ours has too are changed in it.
add_other_sources() {
    globals_defined "$work/runtime.o" >"$work/taken"
    symbols "$work/allocator.o" | awk '$2 == "U" { print $1 }' | sort -u | comm -23 - "$work/taken" >"$work/missing"
    for other in ${handout:+"$handout"/*.c} "$folder"/*.c; do
        grep -qwFf "$work/missing" "$other" || continue
        object=$work/other-$(printf '%s' "${other##*/}" | cksum | tr -dc 0-9).o
        [ ! -f "$object" ] && compile -w -Umem_sbrk -c "$other" -o "$object" 2>/dev/null || continue
        globals_defined "$object" >"$work/defined"
        if ! grep -qxE 'mm_init|main' "$work/defined" && comm -12 "$work/defined" "$work/missing" | grep -q . &&
            compile -w -Umem_sbrk $(comm -12 "$work/defined" "$work/taken" | sed 's/.*/-D&=own_&/') \
                -c "$other" -o "$object"; then
            [ "${other##*/}" != memlib.c ] || continue # That one is the course's, and has no rules.
            printf '%s\n' "${other##*/}" >>"$work/files"
            symbols "$object" >>"$work/other-symbols"
        else
            rm "$object"
        fi
    done
}

# ---- The facts that struct allocator describes ----

fact() {
    printf '.%s = %s,\n' "$1" "$(c_string "$2")"
}

# The lists, from its symbols, the files that the compiler read, and its source.
put_lists() {
    symbols "$work/allocator.o" | awk '
        function add(list, word) { gsub(/[\\"?]/, "", word); if (!seen[list, word]++) lists[list] = lists[list] word " " }
        part == "symbols" && $2 == "U" { add("calls", $1) }
        part == "symbols" && $2 ~ /^[BbCcDdGgSsVv]$/ && $1 !~ /^(mdriver_|__|team$)/ {
            sub(/\.[0-9]+$/, "", $1); lists["globals"] = lists["globals"] $1 " " ($4 + 0) " " }
        part == "files" { for (i = 1; i <= NF; i++) { sub(/.*\//, "", $i); if ($i != "adapter.c") add("files", $i) } }
        part == "source" && sub(/^[ \t]*#[ \t]*define[ \t]+/, "") && /^[A-Za-z0-9_]+\(/ { sub(/\(.*/, ""); add("macros", $0) }
        END { for (i = split("calls globals files macros", names); i > 0; i--) printf ".%s = \" %s\",\n", names[i], lists[names[i]] }
    ' part=symbols - "$work/other-symbols" part=files "$work/files" part=source "$work/allocator.c"
}

put_facts() {
    echo '#include "driver/allocator/allocator.h"'
    echo 'const struct allocator mdriver_allocator = {'
    echo '&mdriver_adapter, &mdriver_memlib, &mdriver_hooks, {system_code_start, system_code_end},'
    fact source "$source"
    fact path "$path"
    fact kit "$kit"
    [ -z "$handout" ] || fact handout "$(cd "$handout" && pwd)"
    [ -z "$checker_call" ] || fact checker_name "$checker"
    put_lists
    echo ".alignment = ${ALIGNMENT:-0},"
    [ -z "$widens" ] || echo '.widens_ints_to_pointers = 1,'
    has_symbol team || { [ -n "$handout" ] && ! grep -qsw team "$handout/mdriver.c"; } || echo '.lacks_team = 1,'
    printf '.settings = (const char *const[]){%s 0}};\n' "$settings"
}

# In a program, the module's names are made local, or a student's own `poll` would replace libc's.
link_output() {
    put_facts >"$work/facts.c"
    set -- "$work"/other-*.o
    [ -f "$1" ] || set --
    set -- $CC $CFLAGS $machine -fPIC -fvisibility=hidden -O0 -g0 -I "$kit" "$work/facts.c" \
        "$work/allocator.o" "$work/runtime.o" "$@"
    if [ -z "$driver" ]; then
        # Apple's linker always refuses a missing name. A sanitizer's names are the driver's to give.
        predefines __APPLE__ || case "$CFLAGS $machine" in *-fsanitize*) ;; *) set -- "$@" -Wl,-z,defs ;; esac
        [ ! -f "$work/memlib.o" ] || "$@" "$work/memlib.o" -shared -o "$output.timed" $LDFLAGS -lm 2>/dev/null &
        "$@" -shared -o "$output" $LDFLAGS -lm && wait
    else
        "$@" -fno-sanitize=all -r -nostdlib -o "$work/module.o" &&
            { predefines __APPLE__ || objcopy -w -G mdriver_allocator -G '__*' "$work/module.o"; } &&
            $CC $CFLAGS $machine -o "$output" "$work/module.o" $driver
    fi
}

# Warnings are shown only if it links, so that the first message of a failure is its first error.
compile_and_link() {
    warnings=$(compile_allocator 2>&1) || { errors=$warnings && return 1; }
    widens=
    [ -z "$warnings" ] || probe '' -Werror=int-to-pointer-cast -fsyntax-only 2>/dev/null || widens=yes
    errors=$(link_output 2>&1) || { add_other_sources && errors=$(link_output 2>&1); }
}

# The file may have linked in its own handout: that drops an unfinished checker which nothing
# calls, and may follow the newer rules for `inline`.
link_somehow() {
    : >"$work/other-symbols"
    wait $runtime_job || refuse "$(cat "$work/runtime.log")"
    if ! compile_and_link; then
        first_errors=$errors inline=
        compile_and_link || {
            inline=-fgnu89-inline
            [ -n "$checker_call" ] && checker_call= && compile_and_link &&
                note "its checker cannot be linked or called, so -D will not use it"
        } || { printf '%s\n' "$first_errors" >&2 && exit 1; }
    fi
    [ -z "$warnings" ] || printf '%s\n' "$warnings" >&2
}
