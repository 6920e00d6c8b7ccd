# The trace reader: every dialect, files as people type them, and broken ones.
. tests/lib/check.sh

# The figures of a trace given in printf's notation.
figures_of() {
    printf "$1" >"$T/t.rep"
    run 0 ./mdriver --json -c "$T/t.rep" >&2
    echo "$(field ops) $(field peak) $(field heap)"
}

ops='a 0 100\na 1 200\nr 0 300\nf 1\nf 0\n'
clean=$(figures_of "9000\n2\n5\n1\n$ops" 2>/dev/null)
check "a clean trace has the right ops and peak" [ "${clean% *}" = "5 500" ]

reads_as_clean() {
    [ "$(figures_of "$1")" = "${clean:?}" ]
    [ ! -s "$T/err" ]
}
while IFS='|' read -r name text; do
    check "reads $name" reads_as_clean "$text"
done <<'EOF'
no header|a 0 100\na 1 200\nr 0 300\nf 1\nf 0\n
a header on one line|9000 2 5 5\na 0 100\na 1 200\nr 0 300\nf 1\nf 0\n
the 2016 dialect|1\n2\n5\n500\na 0 100\na 1 200\nr 0 300\nf 1\nf 0\n
the 2013 dialect and its extra op|1\n2\n5\n0\na 0 100\na 1 200\nr 0 300\nf 1\nf 0\nf 0\n
CRLF|9000\r\n2\r\n5\r\n1\r\na 0 100\r\na 1 200\r\nr 0 300\r\nf 1\r\nf 0\r\n
lone CRs|a 0 100\ra 1 200\rr 0 300\rf 1\rf 0\r
a BOM|\357\273\2779000\n2\n5\n1\na 0 100\na 1 200\nr 0 300\nf 1\nf 0\n
blanks of every kind|\n  a\t0   100 \n\n\ta 1\302\240200\nr 0 300\nf 1\nf 0
comments|# mine\n9000 # hint\n2\n5\n1\na 0 100# first\na 1 200\n#f 1\nr 0 300\nf 1\nf 0\n# end
upper case|A 0 100\nA 1 200\nR 0 300\nF 1\nF 0\n
sparse ids|a 2147483647 100\na 007 200\nr 2147483647 +300\nf 7\nf 2147483647\n
a huge id count|9000\n2000000000\n5\n1\na 0 100\na 1 200\nr 0 300\nf 1\nf 0\n
EOF

replays() {
    figures=$(figures_of "$1") && [ "${figures% *}" = "$2" ] || fail "got $figures"
    [ "$(grep -c warning "$T/err")" = "$3" ] || fail "expected $3 warnings"
    run 0 ./mdriver -l -f "$T/t.rep"
}
while IFS='|' read -r name text ops_and_peak warnings; do
    check "replays $name" replays "$text" "$ops_and_peak" "$warnings"
done <<'EOF'
free of NULL|a 0 8\nf -1\n|2 8|0
realloc of an id that is not live|a 0 8\nf 0\nr 0 16\nr 1 8\nf 0\n|5 24|0
realloc to 0, then free|a 0 8\nr 0 0\nf 0\nr 0 0\na 0 4\n|5 8|0
a size of 0|a 0 0\nr 0 8\na 1 0\nf 1\n|4 8|0
a repeated size in the 2013 dialect|1\n2\n2\n0\na 0 24\na 1\n|2 48|0
too small an op count|9000\n2\n1\n1\na 0 8\na 1 8\n|2 16|1
too small an id count|9000\n1\n2\n1\na 0 8\na 1 8\n|2 16|1
EOF

refuses() {
    printf "$1" >"$T/t.rep"
    run 2 ./mdriver -g -f traces/tiny.rep -f "$T/t.rep"
    complains "^$T/t.rep:$2: .*$3"
    [ "$(wc -l <"$T/err")" -eq 1 ]
    [ ! -s "$T/out" ]
}
while IFS='|' read -r text line cause; do
    check "refuses: $cause" refuses "$text" "$line" "$cause"
done <<'EOF'
|1|no ops
9000\n0\n0\n1\n|1|no ops
9000\n2\na 0 8\n|2|has 2 of its four
9000 1 1 1 1\na 0 8\n|1|follows the header
9000\n1\n3\n1\na 0 8\n|3|declares 3 ops
9000\n1\n99999999999\n1\na 0 8\n|3|op count is 99999999999, above the limit
a 0 8\n\n# note\na 0 8\n|4|still live from line 1
a 0 8\r\nf 0\r\nf 0\r\n|3|already freed on line 2
a 0 8\nf 1\n|2|never allocated
9000 2 2 1\na 0 8\na 1\n|3|size is missing
f\n|1|id is missing
a 0 -8\n|1|size is negative
a -1 8\n|1|id is negative
a 0 1,024\n|1|not a whole decimal number
a 0 0x10\n|1|not a whole decimal number
a 0 18446744073709551624\n|1|size is 1844.*above the limit
a 4294967296 8\n|1|id is 4294967296, above the limit
a 0 8 9\n|1|unexpected '9'
free 0\n|1|unknown op 'free'
\377\376a\0 \0000\0|1|UTF-16
a 0 %02000d\n|1|longer than
EOF

skips_huge_peak() {
    printf 'a 0 9223372036854775807\na 1 9223372036854775807\na 2 4294967304\n' >"$T/huge.rep"
    printf 'a 0 4294967304\n' >"$T/wraps.rep"
    run 0 ./mdriver -vg "$T/huge.rep" "$T/wraps.rep" traces/tiny.rep
    says 'Skipped huge.rep because it needs' 'Skipped wraps.rep' '^correct:1$'
}
check "skips a trace whose peak is over 1 GiB" skips_huge_peak

says_where_it_looked() {
    run 2 ./mdriver "$@" no-such-thing
    complains "no-such-thing.*looked in .*/kit"
}
check "a missing file" says_where_it_looked -f
check "a missing folder" says_where_it_looked -t

million_ops() {
    ./mmtrace generate churn --blocks 200000 --ops 1000000 -o "$T/million.rep"
    build tuned POLICY=tuned
    run 0 "$T/tuned" -c "$T/million.rep" --heap 200M --html "$T/million.html"
    [ "$(wc -c <"$T/million.html")" -lt 2000000 ]
}
check "a million ops are checked, and give a page under 2 MB" million_ops
