#!/bin/sh
# Usage: handout.sh DIR [NAME]
# Asks a handout's Makefile how it would compile mm.c, or NAME.c, and prints the words that matter:
# clang, -m32 or -m64, the -O level and any -D. Prints nothing if it cannot tell.
unset MAKEFLAGS MFLAGS MAKELEVEL CC CFLAGS CPPFLAGS
name=${2:-mm}
cd "$1" 2>/dev/null && [ ! -d driver/subject ] || exit 0
"${KIT_MAKE:-make}" -n -k -W "$name.c" 2>/dev/null </dev/null | awk -v name="$name" '
    /(cc|clang)[^ ]* / && $0 ~ "[ /]" name "[.]c( |$)| -o *" name "[.]o( |$)" && !found { found = $0 }
    END {
        if (!found) exit
        gsub(/-D +/, "-D", found)
        level = "-O0"; bits = "-m64"
        for (count = split(found, words); ++i <= count;) {
            if (words[i] ~ /(^|\/)clang[-0-9.]*$/) print "clang"
            if (words[i] ~ /^-D[A-Za-z0-9_]+(=[A-Za-z0-9_.,]*)?$/) print words[i]
            if (words[i] ~ /^-O[a-z0-9]*$/) level = words[i]
            if (words[i] == "-m32") bits = words[i]
        }
        print level; print bits
    }'
