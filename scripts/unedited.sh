#!/bin/sh
# Usage: unedited.sh seal|require DIR [FILE]
# The rule of driver/support/output.h for what make writes: a folder, or one file in it, is replaced
# only while it is as it was sealed. Programs that were built there do not count.
action=$1 folder=$2 file=${3:-.}

checksums() {
    (cd "$folder" && find "$file" -name build -prune -o -type f ! -perm -100 ! -name .checksums \
        -exec cksum {} + | sort) 2>/dev/null
}

if [ "$action" = seal ]; then
    checksums >"$folder/.checksums"
elif [ -n "$(checksums)" ] && [ "$(checksums)" != "$(cat "$folder/.checksums" 2>/dev/null)" ]; then
    echo "$folder${3:+/$3}: refusing to overwrite it, since it has been edited. Move it, or delete it." >&2
    exit 2
fi
