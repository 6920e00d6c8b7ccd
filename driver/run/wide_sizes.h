/* The part of CMU's emulator that a real heap can stand in for: sizes of more than 32 bits. */
#ifndef WIDE_SIZES_H
#define WIDE_SIZES_H

#include "options.h"

/* The points that the course would take because the allocator cannot serve such a size, or 0. */
double wide_sizes_penalty(struct options *options);

#endif
