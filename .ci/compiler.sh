#!/bin/sh
# Usage: compiler.sh COMPILER SUITE...
# Runs the suites with another compiler as `cc`. newest-gcc and newest-clang are conda-forge's.
. .ci/common.sh

case $1 in
newest-gcc) compiler=$TOOLS/newest/bin/x86_64-conda-linux-gnu-gcc ;;
newest-clang) compiler=$TOOLS/newest/bin/clang ;;
*) compiler=$(command -v "$1") ;;
esac
shift
stand_in cc "$compiler"
stand_in awk mawk # It is all that a new Debian or Ubuntu has, and it takes less than gawk does.
cc --version | head -n 1
WITH_GDB=1 make test CC=cc SUITES="$*"
