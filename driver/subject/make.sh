#!/bin/sh
# Usage: make.sh ARGUMENT...
# Runs the kit's Makefile for a program that builds an allocator. An installed kit cannot be written
# to, so its objects go in the user's cache, in a folder of links to it.
unset MAKEFLAGS MFLAGS MAKELEVEL
from=$(pwd -P) kit=${0%/driver/subject/make.sh}
workshop=$kit
if [ ! -w "$kit/build" ]; then
    name=$(printf '%s' "$kit" | cksum | tr -dc 0-9)
    for cache in "${XDG_CACHE_HOME:-$HOME/.cache}" "$KIT_SCRATCH"; do
        workshop=$cache/mdriver/$name
        mkdir -p "$workshop/build" 2>/dev/null && [ -w "$workshop/build" ] && break
    done
    ln -s "$kit"/* "$workshop" 2>/dev/null # Those that are there already stay.
fi
cd "$workshop" && PWD=$from exec "${KIT_MAKE:-make}" -s "$@"
