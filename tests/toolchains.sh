# Policies when optimised, with both compilers, both alignments and both word sizes.
. tests/lib/check.sh
. tests/lib/matrix.sh

try 93 gcc -O2 -m32 -DALIGNMENT=8
try 124 clang -O2 -m32 -funsigned-char -DALIGNMENT=16
try 155 "$CC" -O2 -fstrict-aliasing -DALIGNMENT=16
