#!/bin/sh
# Usage: course_recipe.sh -c RECIPE
# The shell of a handout's Makefile. An old handout names a compiler that is gone, or makes errors of
# warnings that did not exist, so each call to a compiler is mended here.
[ ! -x "$PROGRAM" ] || exit 0 # The default goal's other programs are not needed.
recipe=$2 compiler=${2%%[ 	]*}
case ${compiler##*/} in
*cc | *cc-[0-9]* | clang | clang-[0-9]*)
    . "$KIT/driver/allocator/compile.sh"
    arguments=${2#"$compiler"} family=${compiler##*/}
    use_compiler "$compiler" || use_compiler "${family%%-[0-9]*}" || use_compiler "$OUR_CC"
    recipe="$compiler -std=gnu11 -w -fcommon $INLINE $(echo $lenience) -U_FORTIFY_SOURCE -iquote \"\$STUDENT\" \
        -include \"\$KIT/driver/run/course_printf.inc\" $arguments"
    ;;
esac
exec "$(command -v bash || echo sh)" -c "$recipe"
