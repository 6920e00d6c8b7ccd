#!/bin/sh
# Usage: write.sh DIR FILE...   (through `make starter`)
# Writes a folder to hand out: these files of the kit, a naive mm.c, and the docs that apply.
set -e
out=$1
shift
pages='courses debugging driver grading improving platforms real-programs'

checksums() {
    (cd "$out" && find . -name build -prune -o -type f ! -perm -100 ! -name .checksums -exec cksum {} + | sort)
}

if [ -e "$out" ] && [ "$(checksums)" != "$(cat "$out/.checksums" 2>/dev/null)" ]; then
    echo "$out: refusing to overwrite it, since it has been edited. Move it, or delete it." >&2
    exit 2
fi
rm -rf "$out"
mkdir -p "$out/docs"
tar cf - "$@" | tar xof - -C "$out"
cp scripts/starter/mm.c scripts/starter/README.md "$out"
cp docs/heap-map.svg "$out/docs"

# A link to a page about the solution becomes plain text.
for page in docs/*.md; do
    name=$(basename "$page" .md)
    case " $pages " in *" $name "*) ;; *) unlink="$unlink;s/\[\([^]]*\)\]($name\.md[^)]*)/\1/g" ;; esac
done
for name in $pages; do
    sed "${unlink#;}" "docs/$name.md" >"$out/docs/$name.md"
done
checksums >"$out/.checksums"
echo "Wrote $out"
