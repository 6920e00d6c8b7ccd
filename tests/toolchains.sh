# Policies when optimised, with both compilers, both alignments and both word sizes.
. tests/lib/check.sh
. tests/lib/matrix.sh

try 3 gcc -O2 -m32 -DALIGNMENT=8
try 4 clang -O2 -m32 -funsigned-char -DALIGNMENT=16
try 5 "$CC" -O2 -fstrict-aliasing -DALIGNMENT=16
