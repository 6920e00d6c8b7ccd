#!/bin/sh
# Usage: handin.sh OUTPUTS OUTPUT SOURCE [FLAG=value]...   (through `make handin`)
# Writes one file that is this policy with no compiler flags, since a handout's Makefile passes none.
# OUTPUTS is the program with the overwrite rule. The Makefile sets CC, and EDITION and ALIGNMENT if the user did.
set -e
outputs=$1 output=$2 source=$3 edition=${EDITION:-classic}
shift 3

"$outputs" check hand-in "$output"
rm -f "$output"

case $edition,$* in
2016,*LINKS=offset*)
    echo "EDITION=2016 demands 64-bit sizes, so it cannot take LINKS=offset." >&2
    exit 2
    ;;
2016,*)
    set -- "$@" LINKS=pointer
    : "${ALIGNMENT:=16}"
    ;;
2013,*) : "${ALIGNMENT:=8}" ;;
esac

# The compiler knows the defaults. It prints a line of @"FLAG" VALUE for each flag.
flags=$(sh scripts/policy.sh --names | sed 's/^POLICY //')
options=$(sh scripts/policy.sh "$@")
chosen=$({
    printf '#include "%s"\n' "$source"
    for flag in $flags MM_POLICY; do printf '@"%s" %s\n' "$flag" "$flag"; done
} | ${CC:-cc} -E -P -I. $options -x c -)

printf '%s\n' "$chosen" | awk -v source="$source" -v edition="$edition" -v alignment="$ALIGNMENT" \
    -f scripts/handin/flatten.awk >"$output.part"
mv "$output.part" "$output"
"$outputs" seal hand-in "$output"
echo "Wrote $output, for the $edition edition"
