#!/bin/sh
# Usage: make mmtrace && sh scripts/make-traces.sh DIR [OPS]
# Writes the default traces into DIR, with each recording cut at OPS ops. The synthetic ones come
# out the same everywhere. The recordings depend on the programs' versions.
set -e
mkdir -p "$1"
out=$(cd "$1" && pwd) ops=${2:-24000} kit=$PWD

for pattern in tiny tiny-realloc coalesce random pinned grow doubling churn phases; do
    ./mmtrace generate $pattern --seed 7 -o "$out/$pattern.rep"
done

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

record() {
    name=$1
    shift
    env -i PATH=/usr/bin:/bin HOME="$work" "$kit/mmtrace" record -o "$out/$name.rep" \
        --max-ops "$ops" -- "$@" >/dev/null
}

# 3,000 lines of made-up words, a few common and most rare.
awk 'function roll(n) { seed = (seed * 75 + 74) % 65537; return seed % n }
BEGIN { for (line = 0; line < 3000; line++) {
    for (words = 3 + roll(12); words > 0; words--) {
        n = roll(1 + roll(1 + roll(2500)))
        printf "%s%d ", substr("etaoinshrdlucmfwyp", 1 + n % 7, 1 + n % 11), n
    }
    print ""
} }' >text

record gcc "$(gcc -print-prog-name=cc1)" -quiet -O1 -imultiarch "$(gcc -print-multiarch)" \
    "$kit/driver/support/idmap.c" -o /dev/null

record perl perl -ne 'push @{$lines{$_}}, $. for split;
    if ($. % 150 == 0) { print "$_: @{$lines{$_}}\n" for sort keys %lines; %lines = () }' text

record python env PYTHONMALLOC=malloc python3 -S -c 'import collections, json
print(json.dumps(collections.Counter(open("text").read().split()).most_common()))'

record sqlite sqlite3 :memory: 'create table t(line text)' '.import text t' \
    'create index by_line on t(line)' \
    'select substr(line, 1, 3), count(*), group_concat(line) from t group by 1' \
    'update t set line = upper(line) where rowid % 3 = 0'

record awk gawk '{ for (i = 1; i <= NF; i++) seen[$i] = seen[$i] " " NR }
    NR % 200 == 0 { for (word in seen) print word, seen[word]; delete seen }' text

git init -q repo
cd repo
for change in $(seq 120); do
    sed -n "$change,$((change * 3))p" ../text >"file$((change % 17))"
    git add .
    git -c user.name=kit -c user.email=kit@example.invalid commit -qm "Change $change"
done
record git git log -p --stat
