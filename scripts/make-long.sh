#!/bin/sh
# Usage: make mmtrace && sh scripts/make-long.sh DIR [OPS]
# Records whole runs of real programs, each cut at OPS ops. Unlike the short recordings in traces/,
# these get well past start-up. They take 100 MB and depend on the programs' versions.
mkdir -p "${1:?Usage: make-long.sh DIR [OPS]}" || exit 2
out=$(cd "$1" && pwd) ops=${2:-3000000}
. scripts/recording.sh

record gcc "$(gcc -print-prog-name=cc1)" -quiet -O2 -D_GNU_SOURCE -I"$kit" \
    -imultiarch "$(gcc -print-multiarch)" "$kit/mm.c" -o /dev/null

record perl perl -ne 'push @{$lines{$_}}, "$.:$_" for split;
    if ($. % 20000 == 0) { print "$_: @{$lines{$_}}\n" for sort keys %lines; %lines = () }' text

record python env PYTHONMALLOC=malloc python3 -S -c 'import ast, glob, os
trees = []
for path in sorted(glob.glob(os.path.dirname(os.__file__) + "/*.py"))[:40]:
    trees = trees[-5:] + [ast.parse(open(path).read())]
    print(ast.dump(trees[-1]))'

tr -d '"|' <text | grep . >rows
record sqlite sqlite3 :memory: 'create table t(line text)' '.import rows t' \
    'create index by_line on t(line)' \
    'select substr(line, 1, 12), count(*), group_concat(line) from t group by 1' \
    'update t set line = upper(line) where rowid % 3 = 0' 'delete from t where rowid % 5 = 0' \
    "select distinct replace(line, ' ', '') from t order by 1"

record awk gawk '{ for (i = 1; i <= NF; i++) seen[$i] = seen[$i] " " NR }
    NR % 25000 == 0 { for (word in seen) print word, seen[word]; delete seen }' text

record jq jq -Rn '[limit(30000; inputs) | {line: ., words: split(" ")}] | group_by(.words[0]) |
    map({first: .[0].words[0], count: length})' text

git init -q repo
for change in $(seq 300); do
    sed -n "$((change * 7)),$((change * 12 + 200))p" text >"repo/file$((change % 23))"
    git -C repo add .
    git -C repo -c user.name=kit -c user.email=kit@example.invalid commit -qm "Change $change"
done
record git git -C repo log -p --stat --patience
