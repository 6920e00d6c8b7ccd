#!/bin/sh
# Usage: clear.sh OUTPUT
# Removes the last driver, so that a failed build leaves none to pass for it. This is the rule of
# driver/support/output.h, for the one output that the linker writes.
if [ -d "$1" ] || { [ -s "$1" ] && ! { [ -x "$1" ] && grep -q 'replay_pause' "$1" &&
    [ "$(LC_ALL=C tr -dc '\000' <"$1" | wc -c)" -gt 0 ]; }; }; then
    printf '%s: refusing to overwrite it, since it is not an earlier driver. %s\n' "$1" \
        'Choose another OUTPUT, or delete it.' >&2
    exit 2
fi
[ ! -f "$1" ] || rm -f -- "$1"
