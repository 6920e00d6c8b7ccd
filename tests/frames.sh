# A crash is placed in the right function, under the right callers, however the stack looks.
# FULL=1 or WITH_GDB=1 also compares each with what gdb says.
. tests/lib/check.sh

echo 'a 0 100' >"$T/one.rep"
on_one_line() { tr '\n' ' ' | sed 's/ $//'; }

# places DRIVER CRASH FUNCTION...
places() {
    [ "$(uname)" = Darwin ] || needs addr2line
    export CRASH="$2"
    run 1 "$T/$1" -s 0.1 -c "$T/one.rep"
    shift 2
    sed -n '/^ *In /,$p' "$T/out" >"$T/stack" # The cause comes before it.
    named=$(sed -nE 's/^ *(In|called from) ([a-z_]+), .*crashes\.c:[1-9].*/\2/p' "$T/stack" | on_one_line)
    [ "$named" = "$* outer mm_malloc" ] || fail "it names: $named"
}

agrees_with_gdb() {
    needs gdb
    gdb -q -batch -ex run --args "$T/$1" -h 2>&1 | grep -q 'exited normally' ||
        give_up "this gdb cannot run the driver"
    places "$@"
    ours=$(grep -Eo 'crashes\.c:[0-9]+' "$T/stack" | on_one_line)
    run 0 gdb -q -batch -ex 'set follow-fork-mode child' -ex run -ex backtrace --args "$T/$1" -c "$T/one.rep"
    theirs=$(grep '^#' "$T/out" | grep -Eo 'crashes\.c:[0-9]+' | on_one_line)
    [ -n "$theirs" ] || give_up "gdb cannot unwind this libc"
    [ "$theirs" = "$ours" ] || fail "we say $ours"
}

for level in -O0 -O2; do
    build "crashes$level" MM=tests/fixtures/crashes.c BITS=64 MM_OPTIONS=$level
    while read -r crash functions; do
        check "places $crash at $level" places "crashes$level" "$crash" $functions
        # gdb does not stop a loop, and hides an inlined function at the start of any of its pieces.
        case $crash$level in spins* | inlined-O2) continue ;; esac
        [ -z "$FULL$WITH_GDB" ] ||
            check "gdb names the same lines for $crash at $level" agrees_with_gdb "crashes$level" "$crash" $functions
    done <<'END'
leaf leaf
by_pointer leaf
after_a_call after_a_call
with_locals with_locals
inlined inlined
in_memset in_memset
in_printf in_printf
wild_call wild_call
spins spins
END
done
