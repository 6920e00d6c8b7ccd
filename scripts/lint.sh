#!/bin/sh
# Usage: lint.sh FILE...   (through `make lint`)
# Formatting, the compiler with strict warnings as errors, and clang-tidy.
set -e

common="-std=gnu11 -D_GNU_SOURCE -I. -DKIT_MACHINE=\"\""
strict="-O2 -Werror -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes
    -Wcast-qual -Wformat=2 -Wundef -Wvla"

# adapter.c compiles only around an allocator, with the macros that detect.sh would give it.
adapter='-include driver/allocator/adapter.h -include mm.c
    -DMM_EDITION=2002 -DMM_HAS_TEAM -DMM_HAS_CALLOC -DMM_HAS_REALLOC
    -DMM_CHECKER=mm_checkheap(mdriver_line)'

options_for() {
    case $1 in
    driver/allocator/adapter.c) echo $adapter ;;
    */bump.c) echo -DMM_EDITION=2016 ;;
    */planted.c) echo -DMM_EDITION=2002 ;;
    */edition2013.c) echo -DDRIVER -DMM_EDITION=2013 -DMM_CHECKER_TYPE=void ;;
    */edition2016.c) echo -DMM_EDITION=2016 -DMM_CHECKER_TYPE=bool ;;
    esac
}

if [ "$1" = --one ]; then
    file=$2
    shift 2
    set -- $common $(options_for "$file") "$@"
    case $file in tests/*) ;; *) ${CC:-cc} $strict "$@" -c "$file" -o /dev/null ;; esac
    findings=$(clang-tidy --quiet --header-filter='\.h$|tuned/' "$file" -- "$@" 2>&1) || { printf '%s\n' "$findings"; exit 1; }
    exit
fi

clang-format --dry-run --Werror "$@"
{
    printf '%s\n' "$@" | grep '\.c$' | sed 's,^tuned/.*,tuned/tuned.c,' | sort -u # Its parts compile as one.
    echo mm.c -DLIST=implicit -DFIT=next -DLINKS=pointer -DFOOTERS=all -DPLACE=textbook -DDEBUG
} | xargs -L 1 -P "$(getconf _NPROCESSORS_ONLN)" sh scripts/lint.sh --one
echo "lint: clean"
