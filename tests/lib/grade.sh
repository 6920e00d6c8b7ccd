# Shared by the suites that grade a class.
. tests/lib/check.sh

mkdir "$T/few"
cp traces/tiny.rep traces/tiny-realloc.rep "$T/few"
# Suites run side by side in one kit, so only the first builds it.
if mkdir "$T/../builder" 2>/dev/null; then make -s mmgrade; : >"$T/../builder/done"; fi
until [ -f "$T/../builder/done" ]; do sleep 1; done
kit=$PWD
mmgrade=$kit/mmgrade
released=$kit/tests/fixtures/released

# allocator [STATEMENT] [MORE CODE]: a correct one, which runs the statement in mm_init.
allocator() {
    cat <<END
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include "memlib.h"
#include "mm.h"
$2
int mm_init(void) { $1; return 0; }
void mm_free(void *p) { (void)p; }
void *mm_malloc(size_t n) {
    size_t *p = mem_sbrk((int)(n / 16 * 16 + 32));
    *p = n;
    return (char *)p + 16;
}
void *mm_realloc(void *p, size_t n) {
    size_t old = *(size_t *)((char *)p - 16);
    return memcpy(mm_malloc(n), p, old < n ? old : n);
}
END
}

# put FILE: writes its input there. class NAME: goes to a new folder, with a download called dl.
put() { mkdir -p -- "$(dirname -- "$1")" && cat >"$1"; }
class() { mkdir -p "$T/$1/dl" && cd "$T/$1"; }

# grade STATUS ARGUMENT...: quickly, at one word size.
grade() {
    grade_status=$1
    shift
    run "$grade_status" "$mmgrade" TRACES="$T/few" OUT=o --no-timing BITS=64 "$@"
}

# For tests that need no compiler: a kit whose driver takes a file's first line for its error. A file
# whose first line is "narrow" passes at 32 bits only, one that says "slow" waits for a file,
# "score N [M]" gets that from the course, and "endless" never compiles.
mkdir -p "$T/mock/driver/allocator"
cp mmgrade "$T/mock"
touch "$T/mock/driver/allocator/build.sh" "$T/mock/driver/allocator/bump.c"
echo 'printf %s "${0%/allocator/*}/mdriver"' >"$T/mock/driver/allocator/make.sh"
cat >"$T/mock/driver/mdriver" <<'END'
#!/bin/sh
for word; do json=${word#--json=}; done
read -r line <mm.c
case "$line $*" in
narrow*BITS=32*) echo '{"edition": "classic", "errors": 0, "bits": 32, "traces": [{}]}' ;;
narrow*) echo '{"edition": "classic", "errors": 1, "bits": 64, "traces": [{"error": {}}], "at_32_bits": "further"}' ;;
score*) set -- $line; echo "{\"errors\": 0, \"course_driver\": {\"score\": $2, \"out_of\": ${3:-100}}}" ;;
endless*) echo >>"$T/compiles"; echo '{"bits": 64, "build_error": "mm.c:1: error: not finished", "build_timed_out": true}' ;;
slow*) : >"$T/started"; until [ -f "$T/go" ]; do sleep 0.1 2>/dev/null || sleep 1; done; echo '{}' ;;
*) printf '{"build_error": "mm.c: In function f:\\nmm.c:1:1: error: %s"}' "$line" ;;
esac >"$json"
END
chmod +x "$T/mock/driver/mdriver"
sort_out() { (mmgrade=$T/mock/mmgrade && grade "$@"); }
wait_until() { until eval "$1"; do sleep 0.1 2>/dev/null || sleep 1; done; }
marked() { printf '%s\nmm_init\n' "$1" | put "dl/$2"; }
chose() { has o/grades.csv "^\"$1\",\"build-failed\",.*error: $2\","; }
rows() { [ "$(grep -c '"name":' o/grades.json)" = "$1" ] || fail "there are not $1 rows"; }
