#!/bin/sh
# Usage: handout.sh DIR
# Asks a handout's Makefile how it would compile mm.c, and prints the words that matter: clang, -m32
# or -m64, the -O level and any -D. Prints nothing if it cannot tell. A few courses choose their
# traces in the Makefile, so that -D is taken from any line. program=NAME is the driver that it links.
unset MAKEFLAGS MFLAGS MAKELEVEL CC CFLAGS CPPFLAGS
cd "$1" 2>/dev/null && [ ! -d driver/allocator ] || exit 0
make -n -k -W mm.c -W mdriver.c 2>/dev/null </dev/null | awk '
    { gsub(/-D +/, "-D") }
    match($0, /-DDEFAULT_TRACEFILES=[A-Za-z0-9_,]*/) && !traces++ { print substr($0, RSTART, RLENGTH) }
    !/ -c / && match($0, /-o *mdriver[^ ]*/) && program != "mdriver" {
        name = substr($0, RSTART, RLENGTH); sub(/-o */, "", name)
        if (!program || name == "mdriver") program = name
    }
    END { if (program) print "program=" program }
    /(cc|clang)[-0-9.]* / && /[ \/]mm[.]c( |$)| -o *mm[.]o( |$)/ && !found++ {
        level = "-O0"; bits = "-m64"
        for (i = 1; i <= NF; i++) {
            if ($i ~ /(^|\/)clang[-0-9.]*$/) print "clang"
            if ($i ~ /^-D[A-Za-z0-9_]+(=[A-Za-z0-9_.,]*)?$/) print $i
            if ($i ~ /^-O[a-z0-9]*$/) level = $i
            if ($i == "-m32") bits = $i
        }
        print level; print bits
    }'
