#!/bin/sh
# Usage: make mmtrace && sh scripts/make-sweep.sh DIR [SEED]
# Writes traces that look for cliffs, as docs/performance.md describes.
# Each is named PATTERN-SIZE-BLOCKS. Sizes run from 1 byte to 1 MiB, and heaps from 10 KB to 1 GB.
set -e
out=$1 seed=${2:-1}
mkdir -p "$out"

sweep() {
    pattern=$1
    shift
    for point; do
        ./mmtrace generate "$pattern" --seed "$seed" --size "${point%x*}" --blocks "${point#*x}" \
            -o "$out/$pattern-${point%x*}-${point#*x}.rep"
    done
}

sweep random 1x1000 16x1000 16x100000 128x200 128x2000 128x200000 1Kx20 1Kx1000 1Kx10000 \
    1Kx100000 8Kx10 8Kx1000 8Kx10000 8Kx100000 64Kx1000 1Mx10 1Mx1800
sweep churn 64x300 64x3000 64x300000 512x50 512x5000 4Kx10 4Kx1000 4Kx100000 1Mx1000
sweep phases 64x3000 1Kx300 1Kx3000 1Kx300000 64Kx3000
sweep pinned 8x300 40x3000 40x300000 700x3000 9Kx3000
sweep coalesce 24x400 200x2 3Kx3 64Kx100
sweep grow 1x2 16x2 1Kx2
sweep doubling 256x100 4Kx10 4Kx10000 1Mx10 1Mx100
