#!/bin/sh
# Usage: config_read.sh HANDOUT PROGRAM
# Builds config_values.c with a handout's config.h into PROGRAM, and runs it.
driver=${0%/run/config_read.sh}

# A few courses define ALIGNMENT in memlib.h, or choose the traces in the Makefile.
memlib=
! grep -qsw ALIGNMENT "$1/memlib.h" || memlib='-DHANDOUT_MEMLIB="memlib.h"'
traces=$(sh "$driver/subject/handout.sh" "$1" mdriver | grep '^-DDEFAULT_TRACEFILES=')

${CC:-cc} -w -DDRIVER -DHANDOUT_PROGRAM $memlib $traces -iquote "$1" "$driver/run/config_values.c" \
    -o "$2" && "$2"
