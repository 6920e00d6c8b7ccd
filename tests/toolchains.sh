# A spread of policies under sanitizers, both compilers, both alignments and 32 bits.
. tests/lib.sh
. tests/matrix.sh

sanitize="-fsanitize=address,undefined -fno-sanitize-recover=all"
turn=0

# Each toolchain gets the tuned build and a different one of the rest, or with FULL=1 them all.
try() {
    turn=$((turn + 1))
    if ! works "$@"; then
        skip "$*: this toolchain is not installed"
        return
    fi
    use_toolchain "$@" || exit 1
    all_policies | awk -v turn=$turn -v full="$FULL" 'full || /tuned/ || NR == turn * 31' |
        while read -r policy; do
            check "$*: $policy" passes 2 $policy
        done
}

try gcc -O0 $sanitize -DALIGNMENT=16
try clang -O0 $sanitize -DALIGNMENT=8
try gcc -O2 -m32 -DALIGNMENT=8
try clang -O2 -m32 -funsigned-char -DALIGNMENT=16
[ -z "$FULL" ] || try gcc -O1 $sanitize -DALIGNMENT=8
[ -z "$FULL" ] || try clang -O1 $sanitize -DALIGNMENT=16
try "$CC" -O2 -fstrict-aliasing -DALIGNMENT=16
