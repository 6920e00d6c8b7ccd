#!/bin/sh
# Usage: aarch64.sh PAGE-SIZE SUITE...
# Builds with gcc for 64-bit ARM, and runs the suites under qemu.
. .ci/common.sh

for tool in gcc ar nm objcopy addr2line; do
    stand_in $tool "$TOOLS/aarch64/bin/aarch64-conda-linux-gnu-$tool"
done
stand_in cc gcc
stand_in uname "sh -c '/usr/bin/uname \"\$@\" | sed s/x86_64/aarch64/g' uname"

# This machine's gdb and clang are for x86, so the tests must not find them.
ln -s /usr/bin/* "$work/bin" 2>/dev/null || :
rm -f "$work/bin/gdb" "$work/bin/clang"
PATH=$work/bin

export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu QEMU_PAGESIZE="$1"
shift

# The tests run ARM programs by name, so the kernel must know to hand them to qemu. Where installing
# qemu has not told it, Linux 6.7 and later can be told for a private namespace alone.
if [ -e /proc/sys/fs/binfmt_misc/qemu-aarch64 ]; then
    make test SUITES="$*"
else
    unshare --map-root-user --mount sh -ec '
        mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
        cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
        make test SUITES="$0"' "$*"
fi
