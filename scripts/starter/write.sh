#!/bin/sh
# Usage: write.sh OUTPUTS DIR FILE...   (through `make starter`)
# Writes a folder to hand out: these files of the kit, a naive mm.c, and the docs that apply.
# OUTPUTS is the program with the overwrite rule.
set -e
outputs=$1 out=$2
shift 2
pages='courses debugging driver grading improving platforms real-programs'

"$outputs" check starter "$out"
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
"$outputs" seal starter "$out"
echo "Wrote $out"
