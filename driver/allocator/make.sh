#!/bin/sh
# Usage: make.sh ARGUMENT...
# Runs the kit's Makefile for a program that needs another driver. An installed kit cannot be
# written to, so its objects go in the user's cache, in a folder of links to it.
unset MAKEFLAGS MFLAGS MAKELEVEL
kit=${0%/driver/allocator/make.sh}
folder=$kit
if [ ! -w "$kit/build" ]; then
    name=$(printf '%s' "$kit" | cksum | tr -dc 0-9)
    for cache in "${XDG_CACHE_HOME:-$HOME/.cache}/mdriver" "${TMPDIR:-/tmp}/mdriver-$(id -u)" ''; do
        [ -n "$cache" ] || { echo 'There is no folder to build in. Set XDG_CACHE_HOME.' >&2; exit 2; }
        folder=$cache/$name
        (umask 077 && mkdir -p "$folder/build") 2>/dev/null && [ -O "$cache" ] && [ -w "$folder/build" ] && break
    done
    ln -s "$kit"/* "$folder" 2>/dev/null # Those that are there already stay.
fi
cd "$folder" && exec make -s "$@"
