#!/bin/sh
# Installs what the other scripts need on Debian 12 for x86-64. It needs micromamba on the PATH.
. .ci/common.sh

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

from_debian() {
    [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>&1 | sort -u)" != installed ] || return 0
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-remove \
        --no-install-recommends "$@" >/dev/null
}

# from_conda_forge FOLDER PACKAGE...
from_conda_forge() {
    folder=$TOOLS/$1
    shift
    [ "$(cat "$folder/asked-for" 2>/dev/null)" != "$*" ] || return 0
    rm -rf "$folder"
    micromamba create -y -p "$folder" -c conda-forge "$@" >"$work/log" 2>&1 || { cat "$work/log"; exit 1; }
    echo "$*" >"$folder/asked-for"
}

from_debian gcc g++ make binutils libc6-dev gcc-multilib clang libclang-rt-14-dev llvm clang-format \
    clang-tidy gdb git python3 xz-utils zip unzip gawk mawk original-awk procps musl-tools qemu-user-static \
    libc6-arm64-cross

from_conda_forge newest clang=23 compiler-rt=23 gcc_impl_linux-64=16
from_conda_forge aarch64 gcc_impl_linux-aarch64=15 # Debian's would remove gcc-multilib.
from_conda_forge macos zig=0.15 ld64_osx-arm64=956
