#!/bin/sh
# Usage: course_build.sh HANDOUT FOLDER PROGRAM [SOURCE]
# Builds a handout's own driver, PROGRAM, with its own Makefile, in a copy of it in FOLDER. With no
# SOURCE it builds the same copy again, around a stub that any sound handout can link and will fail.
export LC_ALL=C
handout=$1 work=$2 kit=${0%/driver/run/course_build.sh}
export PROGRAM=$3 STUDENT=$(dirname "${4:-.}")
unset MAKEFLAGS MFLAGS MAKELEVEL CFLAGS CPPFLAGS LDFLAGS
. "$kit/driver/allocator/compile.sh"

# Downloads lose their execute bits, and come with stale objects. A folder that the Makefile does
# not name may be the whole class.
copy_handout() {
    for item in "$handout"/* "$handout"/.[!.]*; do
        name=${item##*/}
        [ ! -e "$work/$name" ] || continue
        if [ -f "$item" ] || { [ -d "$item" ] && grep -qsF "$name/" "$handout"/[Mm]akefile; }; then
            cp -RL "$item" "$work" || exit
        fi
    done
    chmod -R u+rwx "$work"
    find "$work" -name '*.[od]' -exec rm -f {} +
}

stub() {
    echo 'char team[256]; int mm_init(void) { return 1; }'
    { cat "$handout/mm.h"; echo mm_malloc mm_free mm_realloc mm_calloc mm_checkheap; } |
        tr -c 'a-z_' '\n' | sort -u | sed -n '/^mm_init$/d; s/^mm_..*/void *&(void) { return 0; }/p'
}

[ -z "$4" ] || copy_handout
{
    echo '#undef printf'
    if [ -n "$4" ]; then copy "$4" student mm.c | make_copies && cat "$work/student"; else stub; fi
} >"$work/mm.new"
cd "$work" && mv -f mm.new mm.c && rm -f "$PROGRAM" && cp "$kit/driver/run/course_recipe.sh" . || exit
chmod +x course_recipe.sh
export KIT="$kit" OUR_CC="${CC:-cc}"
unset CC

# The default goal has the course's flags. A file from before C99 needs the old rules for `inline`.
# A check of the file's format would see only the lines that we have added.
for INLINE in '' -fgnu89-inline; do
    export INLINE
    log=$(make -s -k -j4 -W mm.c -o check-format -o .format-checked SHELL=./course_recipe.sh 2>&1)
    [ ! -x "$PROGRAM" ] || exit 0
    first_log=${first_log-$log}
done
printf '%s\n' "$first_log"
exit 1
