# A failure is followed back to the function and the line that broke the heap.
. tests/lib/check.sh

if ! installed addr2line && ! installed atos; then
    skip "causes: there is no addr2line"
    exit
fi

./mmtrace generate random --ops 3000 --seed 1 -o "$T/mixed.rep"
./mmtrace generate churn --ops 3000 --seed 2 -o "$T/small.rep"
./mmtrace generate grow --ops 600 -o "$T/grow.rep"
./mmtrace generate coalesce --size 8000 -o "$T/merges.rep"
printf '%s\n' 'a 0 40' 'a 1 8' 'a 2 40' 'a 3 40' 'a 4 40' 'f 3' 'f 1' 'f 2' 'f 0' 'a 5 200' >"$T/tiny.rep"
mkdir "$T/traces" && mv "$T"/*.rep "$T/traces"

# slip SED: the fixture with that change, which must change something.
slip() {
    sed "$1" tests/fixtures/listed.c >"$T/mm.c"
    ! cmp -s tests/fixtures/listed.c "$T/mm.c" || fail "the slip changes nothing"
}
replay() {
    wanted=$1
    shift
    run "$wanted" ./mdriver "$T/mm.c" --no-timing --heap 12M -s 6 -t "$T/traces" "$@"
}

# blames SED FUNCTION PATTERN [SETTING...]
blames() {
    slip "$1"
    function=$2 pattern=$3
    shift 3
    replay 1 --json "$@"
    [ "$(grep -c '"function":' "$T/out")" = 1 ] || fail "one failure must have a cause"
    [ "$(field function)" = "\"$function\"" ] || fail "it does not blame $function"
    says "$pattern" "  $function .*mm.c:$(field source_line): "
}

no_cause() {
    slip '/merged footer/d'
    replay 1 --json --no-cause BITS=64
    never_says '"function":'
}
check "--no-cause gives the verdict alone" no_cause

NO_FOOTER='/merged footer/d' NO_BACK_LINK='s/.*back link.*/;/'
while IFS='@' read -r name change function pattern; do
    check "$name is blamed on $function" blames "$change" "$function" "$pattern" BITS=64
done <<SLIPS
a footer that is not written@$NO_FOOTER@coalesce@has a header of [0-9,]+, but its footer says
a wrong sum of sizes@s/+= (word)SIZE(ABOVE(block))/+= (word)SIZE(block)/@coalesce@has a size of|has a header of
a used block with no footer@/used footer/d@place@its footer
a missing back link@$NO_BACK_LINK@push@does not lead back
a head that is not moved on@s/.*new head.*/;/@pull@HEAD|PREVIOUS
a merged block left on the list@/unlink above/d@coalesce@leads to offset .*inside the block
a block that is listed twice@/unlink below/d@coalesce@put on a list while it was still on one
a freed block that is not listed@/list it/d@mm_free@on no list
a missing epilogue@/epilogue/d@grow@header
a search that ignores the size@s/SIZE(block) < size)/SIZE(block) < size \/ 64)/@search@which has a size of only
a search that skips large blocks@s/SIZE(block) < size)/(SIZE(block) < size || SIZE(block) > size + 4096))/@search@passed over the free block
a block with no room for links@/least size/d@mm_malloc@too small for its tags and its links
blocks that are far too large@s/size_t size = (wanted/size_t size = (64 * wanted/@mm_malloc@for a payload of only
a short copy@s/old_size < size ? old_size/old_size < size ? old_size \/ 2/@mm_realloc@Only [0-9,]+ bytes were copied
a copy after the free@s/^    memcpy/mm_free(old); memcpy/; /free the old/d@mm_realloc@written to while it was still needed
a search that runs off its list@s/while (block != END && /while (/@search@NULL pointer was followed
a request placed without its tags@s/place(block, size);/place(block, wanted);/@mm_malloc@it took [0-9,]+ of the block
a heap that grows too little@s/CHUNK ? CHUNK : size)/CHUNK ? CHUNK : CHUNK)/@mm_malloc@it took [0-9,]+ of the block
a merge that returns the wrong block@s/^    return coalesce(block);/    coalesce(block); return block;/@coalesce@where no free block starts
a prologue with no header@s/HEADER(prologue) = .*/((word *)prologue)[0] = TAGS | 1;/; /FOOTER(prologue)/d@mm_init@leads to no used block
a block that is never unlinked@s/^    pull(block);$//@place@leads to .* which is in use
freed blocks that are never merged@s/^    if (!IS_USED([A-Z]*(block))/& \&\& SIZE(block) == 8/@coalesce@is not merged
a realloc that gives up at once@s/^    const size_t old_size = /    return NULL; &/@mm_realloc@never touched the heap
a global that is not reset@/reset/d@mm_init@still points into the first run
SLIPS

for layout in -DWIDE -DOFFSETS -DHEAD_IN_HEAP -DRING '-DWIDE -DOFFSETS -DHEAD_IN_HEAP'; do
    check "the tags of $layout are learnt" blames "$NO_FOOTER" coalesce 'its footer says' BITS=64 CPPFLAGS="$layout"
    check "the links of $layout are learnt" blames "$NO_BACK_LINK" push 'does not lead back' BITS=64 CPPFLAGS="$layout"
done

check "a store through mem_write is seen" blames \
    's/FOOTER(block) = HEADER(block); *\/\* merged footer.*/mem_write(\&FOOTER(block), 8, sizeof(word));/
    s/^static void push/void mem_write(void *to, uint64_t value, size_t size); &/' coalesce 'wrote that, at .*mem_write' BITS=64

elsewhere() {
    slow
    [ "$1" != BITS=32 ] || needs_toolchain -m32
    [ "$1" != CC=clang ] || needs clang
    blames "$NO_FOOTER" coalesce 'its footer says' "$@"
}
check "a cause is found at 32 bits" elsewhere BITS=32
check "a cause is found with clang" elsewhere CC=clang BITS=64

without_layout() {
    slip 's/^#define SIZE.*/#define SIZE(block) ((size_t)HEADER(block) >> 8)/; s/^#define BELOW.*/#define BELOW(block) (block)/
        s/^    char \*block = search(size);/char *block = (char *)mem_sbrk((int)size + 8) + 8; if (head \&\& size > 999) *head = 0; HEADER(block) = (word)size << 8; return block;/
        s/^    return grow(CHUNK).*/return 0;/; s/^    HEADER(block) &= .*/head = (char *)(uintptr_t)0x123400; return;/'
    replay 1 BITS=64
    says 'It read 0x123400 from a global, and took it for an address' 'mm_free wrote that word last'
}
check "with no layout, the bad value is traced to its writer" without_layout

strange_tags() {
    slip "s/\([&|]\) 1\([;)]\)/\1 4\2/; s/= 1; .. epilogue.*/= 4;/; $NO_FOOTER"
    replay 1 BITS=64
    never_says 'says that it is free'
}
check "a used bit that cannot be learnt is not taken for a fault" strange_tags

one_story() {
    slip "$NO_FOOTER"
    run 1 ./mdriver "$T/mm.c" BITS=64 --html "$T/report.html" --gradescope "$T/results.json"
    [ "$(wc -l <"$T/out")" -lt 45 ] || fail "it is too long"
    [ "$(grep -c '^ERROR' "$T/out")" -gt 5 ] || fail "the other traces have no line"
    [ "$(grep -c -e '--debug' "$T/out")" = 1 ] || fail "more than one failure is told"
    for file in out report.html results.json; do has "$T/$file" 'coalesce made it so, at .*HEADER.block. \+= '; done
}
check "one failure is told, with its source, in every report" one_story

passing_costs_nothing() {
    printf '#!/bin/sh\necho "$*" >>"%s"\nexec %s "$@"\n' "$T/compiles" "$CC" >"$T/cc"
    chmod +x "$T/cc"
    cp tests/fixtures/listed.c "$T/mm.c"
    (export CC="$T/cc"; replay 0)
    has "$T/compiles" 'allocator.c'
    lacks "$T/compiles" '-fsanitize'
    slip "$NO_FOOTER"
    (export CC="$T/cc"; replay 1 BITS=64)
    has "$T/compiles" '-fsanitize'
}
check "only a failing run is watched" passing_costs_nothing

inside() {
    slip '/unlink below/d'
    printf '%s\n' 'a 0 40' 'a 1 40' 'a 2 40' 'f 0' 'f 1' >"$T/twice.rep"
    run 0 ./mdriver "$T/mm.c" BITS=64 -c "$T/twice.rep" --steps --inside --html "$T/inside.html"
    says 'mm.c:[0-9]+ +coalesce +header of 64 = 96 free' 'blocks .*\(64: 96\)\[160: 48\]' \
        'list from a global -> 64 -> 208$' '! .* 64 leads back to itself'
    has "$T/inside.html" 'tagged free' 'header of 64 = 96 free'
    replay 1 BITS=64 --shrink "$T/least.rep"
    says '^ +! The .* block at offset'
}
check "--inside and a shrunk trace show stores, blocks, lists and broken rules" inside

sound_layouts() {
    cp tests/fixtures/listed.c "$T/mm.c"
    for layout in '' '-DWIDE -DOFFSETS' '-DRING -DHEAD_IN_HEAP'; do
        run 0 ./mdriver "$T/mm.c" CPPFLAGS="$layout" -c "$T/traces/small.rep" --steps=1-400 --inside
        says 'list from .* -> .* -> '
        never_says '^ +! '
    done
}
check "a correct allocator breaks no rule" sound_layouts

slack() {
    slip 's/size_t size = (wanted/size_t size = (4 * wanted/'
    run 0 ./mdriver "$T/mm.c" --no-timing --heap 1G --space -t "$T/traces"
    [ "$(wc -l <"$T/out")" -lt 24 ] || fail "it is too long"
    grep -A1 'What would gain' "$T/out" | grep -q 'from slack' || fail "slack does not come first"
    run 0 ./mdriver "$T/mm.c" --no-timing --heap 1G --space "$T/traces/mixed.rep"
    says 'live blocks, which are 4.0 times their requests'
}
check "--space tells slack from holes, and leads with the largest gain" slack
