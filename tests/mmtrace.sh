# mmtrace: generating and recording.
. tests/lib/check.sh

regenerates() {
    ./mmtrace generate "$1" --seed 7 | cmp - "traces/$1.rep" &&
        ! ./mmtrace generate "$1" --seed 8 | cmp -s - "traces/$1.rep"
}
for pattern in tiny tiny-realloc coalesce random pinned grow doubling churn phases; do
    check "generate $pattern gives the shipped trace, and another for another seed" regenerates $pattern
done

keeps_checksum() { [ "$(./mmtrace generate "$1" --seed 7 | cksum | cut -d ' ' -f 1)" = "$2" ]; }
for pair in buried:4080619784 comb:426760896 shrink:1954028880 survivors:1619649764 mixed:2051999374 \
    copied:1109536554; do
    check "generate ${pair%:*}, which is not shipped, gives the same trace as ever" \
        keeps_checksum "${pair%:*}" "${pair#*:}"
done

suits_original_driver() {
    awk 'FNR == 1 && $1 <= 3 { bad = 1 } FNR == 2 { ids = $1 } FNR == 3 { ops = $1 }
         FNR > 4 { if ($2 < 0 || $3 == "0" || ($1 == "r" && $2 % 256 >= 128)) bad = 1; if ($2 > top) top = $2 }
         END { exit bad || top != ids - 1 || ops != FNR - 4 }' "$1"
}
for trace in traces/*.rep; do
    check "$trace suits the original driver" suits_original_driver "$trace"
done

adds_to_stdout() {
    echo earlier >"$T/appended"
    ./mmtrace generate tiny --seed 7 -o /dev/stdout >>"$T/appended"
    { echo earlier; cat traces/tiny.rep; } | cmp - "$T/appended"
}
check "an output file that is stdout is added to, not replaced" adds_to_stdout

refuses() {
    victim=$1 reason=$2
    shift 2
    cp "$victim" "$T/before"
    run 2 "$@"
    complains "$reason"
    cmp "$victim" "$T/before"
    [ ! -e "$T/ran" ] || fail "the command ran"
}
cp mm.c "$T/mm.c"
check "generate does not overwrite a source file" \
    refuses "$T/mm.c" 'not an untouched earlier generated trace' ./mmtrace generate churn -o "$T/mm.c"

# replaces_only_its_own KIND VERB WORD...
replaces_only_its_own() {
    kind=$1 verb=$2
    shift 2
    rm -f "$T/own.rep"
    run 0 ./mmtrace "$verb" -o "$T/own.rep" "$@"
    run 0 ./mmtrace "$verb" -o "$T/own.rep" "$@"
    cp "$T/own.rep" "$T/unedited.rep"
    echo 'a 999 8' >>"$T/own.rep"
    refuses "$T/own.rep" "not an untouched earlier $kind" ./mmtrace "$verb" -o "$T/own.rep" "$@"
    run 0 ./mmtrace "$verb" --force -o "$T/own.rep" "$@"
    cmp "$T/own.rep" "$T/unedited.rep"
}
check "generate replaces an edited trace only with --force" replaces_only_its_own 'generated trace' generate tiny

gives_version() {
    run 0 ./mmtrace --version
    says '^mmtrace [0-9]+\.[0-9]+$'
}
check "--version gives the release" gives_version

if [ "$(uname)" != Linux ]; then
    skip "recording needs Linux"
    exit 0
fi

for fixture in workload launcher; do
    $CC -std=gnu11 -D_GNU_SOURCE -O0 -fno-builtin -pthread tests/fixtures/$fixture.c -o "$T/$fixture" || exit 1
done

# A kit that is built for another libc than the system's can record only programs built likewise.
./mmtrace record -o "$T/shell.rep" -- sh -c 'exit 9' 2>"$T/shell.err"
needs_shell() {
    ! grep -q 'error while loading shared libraries' "$T/shell.err" || give_up "the shell has another libc"
}

# record STATUS COMMAND...
record() {
    record_status=$1
    shift
    case "$*" in sh* | env* | *' system '* | *' popen '*) needs_shell ;; esac
    rm -f "$T/recorded.rep"
    run "$record_status" ./mmtrace record -o "$T/recorded.rep" -- "$@"
}

ops_recorded() { sed -n '3{p;q;}' "$T/recorded.rep"; }

# ---- One process ----

records() {
    record "$1" "$T/workload" "$2"
    for size in 1001 1002 1004 1024 1005 1006; do
        [ "$(grep -c "^a [0-9]* $size\$" "$T/recorded.rep")" = 1 ] || fail "$size is not there once"
    done
    has "$T/recorded.rep" '^r [0-9]+ 1003$'
    awk '$3 == 1009 { id = $2 } $1 == "f" && $2 "" == id { freed = 1 } END { exit !freed }' \
        "$T/recorded.rep" || fail "a realloc to 0 bytes freed nothing"
    lacks "$T/recorded.rep" 77777
    run 0 ./mdriver --json -c "$T/recorded.rep"
    is_true "$(field ops) >= $3"
    suits_original_driver "$T/recorded.rep"
}
check "records the whole family" records 3 plain 18
check "records threads, apart from their children" records 3 threads 119000
check "records a program that is killed" records 137 killed 18

# 60,000 ops fill a log's buffer many times, and leave some in it.
job="$T/workload turns 20000 50"
./mmtrace record -o "$T/job.rep" -- $job 2>/dev/null

is_exact() {
    awk '$1 == "r" && $3 != 2 + turn++ % 199 { bad = 1 } NR > 4 { live += ($1 == "a") - ($1 == "f") }
        END { exit bad || live || turn != 20000 || NR != 60006 }' "$T/job.rep"
}
check "records every op once, in order" is_exact

ends_on_full_buffer() {
    record 3 "$T/workload" turns 682 50
    [ "$(ops_recorded)" = 2048 ]
}
check "records a log that ends with its buffer" ends_on_full_buffer

is_transparent() {
    echo in >"$T/input"
    record 5 sh -c 'cat; echo err >&2; ls /proc/self/fd; exit 5' <"$T/input"
    { echo in; ls /proc/self/fd; } | cmp - "$T/out"
    [ "$(grep -v '^mmtrace: ' "$T/err")" = err ]
}
check "input, output, descriptors and status stay the program's own" is_transparent

caps() {
    needs_shell
    run 3 ./mmtrace record -o "$T/capped.rep" --max-ops 7 -- sh -c "ls >/dev/null; $job"
    complains 'recorded 7 ops of .*workload' 'made 60,002 ops, and the trace stops at --max-ops'
    [ "$(sed 1,4d "$T/capped.rep")" = "$(sed -n 5,11p "$T/job.rep")" ]
}
check "--max-ops cuts the trace, and does not change who is busiest" caps

# ---- A tree of processes ----

follows() {
    record 3 "$@"
    cmp "$T/recorded.rep" "$T/job.rep"
    complains '^mmtrace: recorded 60,002 ops of process [0-9]+, `.*workload'
    lacks "$T/err" 'could not follow'
}
printf '#!/bin/sh\nls | cat >/dev/null; "$@"; status=$?; ls >/dev/null; exit $status\n' >"$T/script"
chmod +x "$T/script"
check "follows sh -c" follows sh -c "$job; exit \$?"
check "follows env -i and a script" follows env -i "$T/script" env -i $job
check "follows past another LD_PRELOAD" follows env LD_PRELOAD= $job
check "keeps the busiest of several at once" follows sh -c \
    "for turns in 19999 15000 1; do $T/workload turns \$turns 50 & done; $job; wait; exit 3"
for call in execve execv execvp execvpe posix_spawn posix_spawnp; do
    check "follows $call with no environment" follows "$T/launcher" $call $job
done
for call in execl system popen; do
    check "follows $call" follows "$T/launcher" $call $job
done

keeps_preload() {
    record 0 env LD_PRELOAD=libc.so.6 sh -c 'sh -c "echo \$LD_PRELOAD"'
    says '^[^:]*libmmrecord\.so:libc\.so\.6$'
}
check "keeps the program's own LD_PRELOAD" keeps_preload

follows_fork() {
    record 3 "$T/launcher" "$1"
    [ "$(grep -c '^a [0-9]* 222$' "$T/recorded.rep") $(ops_recorded)" = '3000 6000' ]
    lacks "$T/err" 'could not follow'
}
check "follows a fork with no exec, and not its frees of its parent's blocks" follows_fork fork
check "follows a fork that libc does not see" follows_fork clone

follows_many() {
    follows sh -c "for i in \$(seq 600); do $T/workload turns 1 1; done; $job"
}
check "finds the busiest of 600 processes" follows_many

names_gap() {
    needs_toolchain "$1"
    record 3 sh -c "$T/probe; $T/launcher posix_spawn $T/probe; $job"
    cmp "$T/recorded.rep" "$T/job.rep"
    [ "$(grep -c 'could not follow' "$T/err")" = 1 ]
    complains 'could not follow `.*probe`'
    record 0 "$T/launcher" posix_spawn "$T/probe"
    complains 'could not follow `.*probe`'
}
check "names a static program in the tree" names_gap -static
[ "$(uname -m)" != x86_64 ] || check "names a 32-bit program in the tree" names_gap -m32

names_own_malloc() {
    printf '%s\n' 'void *malloc(__SIZE_TYPE__ size) { return 0; }' 'int main(void) { return 0; }' >"$T/own.c"
    $CC -w "$T/own.c" -o "$T/own"
    record 2 "$T/own"
    complains 'could not follow `.*own`'
}
check "names a program with its own malloc" names_own_malloc

runs_sanitized() {
    needs_toolchain -fsanitize=address
    record 3 sh -c "$T/probe && $job"
}
check "a sanitized program still runs" runs_sanitized

# ---- Limits ----

# within BLOCKS TURNS KEPT: a block is 512 bytes.
within() {
    rm -f "$T/recorded.rep"
    run 3 sh -c "ulimit -v 2000000; ulimit -f $1
        exec ./mmtrace record -o $T/recorded.rep -- $T/workload turns $2 $3"
}

fits_limits() {
    within 200000 "$1" "$2"
    [ "$(ops_recorded)" = $(($1 * 3 + 2)) ]
}
check "records a million ops in 2 GB of memory and 100 MB of file" fits_limits 333333 1000
[ -z "$FULL" ] || check "records six million ops likewise" fits_limits 2000000 2000000

stops_at_file_limit() {
    within 1000 20000 50
    complains 'stops at the limit on a file'
    is_true "$(ops_recorded) > 30000"
    run 0 ./mdriver -c "$T/recorded.rep"
}
check "a trace too long for ulimit -f is cut to fit" stops_at_file_limit

stops_at_memory_limit() {
    rm -f "$T/recorded.rep"
    run 3 sh -c "ulimit -v 150000; exec ./mmtrace record -o $T/recorded.rep -- $T/workload turns 600000 600000"
    complains 'made 1,800,002 ops, and the trace stops at the limit on memory'
    is_true "$(ops_recorded) > 300000"
}
check "a trace too long for ulimit -v is cut to fit" stops_at_memory_limit

# ---- Nothing is lost, and nothing is left ----

keeps_old_file() {
    [ "$1" = 127 ] || needs_toolchain -static
    cp "$T/job.rep" "$T/kept.rep"
    run "$1" ./mmtrace record --force -o "$T/kept.rep" -- "$2"
    complains "$3"
    cmp "$T/kept.rep" "$T/job.rep"
}
check "a missing command destroys nothing" keeps_old_file 127 no-such-command 'command not found'
check "a static program destroys nothing" keeps_old_file 2 "$T/probe" 'statically linked'

replaces_only_recordings() {
    needs_shell
    replaces_only_its_own recording record -- sh -c "$job; exit 0"
}
check "record replaces an edited trace only with --force" replaces_only_recordings

printf '#!/bin/sh\n: >"%s"\n' "$T/ran" >"$T/marker"
chmod +x "$T/marker"
spares() { refuses "$1" 'an input' ./mmtrace record --force -o "$1" -- "$T/marker" "$2"; }
spares_stdin() { spares "$T/job.rep" - <"$T/job.rep"; }
check "record does not overwrite the program" spares "$T/marker" -
check "record does not overwrite an argument" spares "$T/job.rep" "$T/./job.rep"
check "record does not overwrite an option's value" spares "$T/job.rep" "--trace=$T/job.rep"
check "record does not overwrite standard input" spares_stdin

# Waits ten seconds at most for a file to have something in it.
cat >"$T/await" <<'EOF'
tries=500
until [ -s "$1" ]; do
    [ $((tries -= 1)) -gt 0 ] || exit 1
    sleep 0.02
done
EOF

# Starts mmtrace as $recorder, on a script that writes a line to $T/ready when it is under way.
start_recording() {
    needs_shell
    rm -rf "$T/place" "$T/ready" "$T/go" "$T/done"
    mkdir "$T/place"
    TMPDIR=$T/place ./mmtrace record -o "$T/place/stopped.rep" -- sh -c "$1" 2>"$T/report" &
    recorder=$!
    sh "$T/await" "$T/ready"
}

leaves_nothing() {
    start_recording "$job; sleep 20 & first=\$!
        sh -c \"trap '' TERM; sleep 20 & echo \$first \\\$\\\$ \\\$! >$T/ready; wait\" & wait"
    kill -TERM $recorder
    run 143 wait $recorder
    for pid in $(cat "$T/ready"); do
        # A process that has ended has no mappings, even if init has yet to reap it.
        ! grep -qs . "/proc/$pid/maps" || { kill -KILL "$pid"; fail "a process was left running"; }
    done
    [ "$(ls "$T/place")" = stopped.rep ]
    cmp "$T/place/stopped.rep" "$T/job.rep"
}
check "SIGTERM leaves a whole trace, and no descendant or scratch file" leaves_nothing

outlives_recorder() {
    start_recording "(echo >$T/ready; sh $T/await $T/go; $job; echo \$? >$T/done) $2"
    [ "$1" = ends ] || kill -KILL $recorder
    wait $recorder || :
    echo >"$T/go"
    sh "$T/await" "$T/done"
    [ "$(cat "$T/done")" = 3 ]
    [ -z "$(find "$T/place" -name 'mmtrace.*')" ] || fail "the logs were left behind"
    [ "$1" = dies ] || has "$T/report" 'the command left them running'
}
check "a program goes on when the recording ends" outlives_recorder ends "& sh $T/await $T/ready"
check "a program goes on when mmtrace is killed" outlives_recorder dies ''
