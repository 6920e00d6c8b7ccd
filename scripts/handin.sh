#!/bin/sh
# Usage: handin.sh OUTPUT SOURCE [FLAG=value]...   (through `make handin`)
# Writes one file that is this policy with no compiler flags, since a handout's Makefile passes none.
set -e
output=$1 source=$2
shift 2

mkdir -p "$(dirname "$output")"
rm -f "$output"
options=$(sh scripts/policy.sh "$@")
{
    for option in $options; do
        echo "$option" | sed '/MM_TUNED/d; s/-D/#define /; s/=/ /'
    done
    awk 'function copy(file,    line, part) {
        while ((getline line <file) > 0)
            if (line ~ /^#include ".*\.c"/ && split(line, part, "\""))
                copy(part[2])
            else
                print line
    }
    BEGIN { copy(ARGV[1]) }' "$source"
} >"$output"
echo "Wrote $output"
