# Policies under ASan and UBSan, with both compilers and both alignments.
. tests/lib/check.sh
. tests/lib/matrix.sh

sanitize="-fsanitize=address,undefined -fno-sanitize-recover=all"
try 1 gcc -O0 $sanitize -DALIGNMENT=16
try 2 clang -O0 $sanitize -DALIGNMENT=8
