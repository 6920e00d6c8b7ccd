# Policies under ASan and UBSan, with both compilers and both alignments.
. tests/lib/check.sh
. tests/lib/matrix.sh

sanitize="-fsanitize=address,undefined -fno-sanitize-recover=all"
try 25 gcc -O0 $sanitize -DALIGNMENT=16
try 14 clang -O0 $sanitize -DALIGNMENT=8
