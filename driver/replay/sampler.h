/* Interrupts a timed replay at a steady rate, and notes where it was each time. */
#ifndef SAMPLER_H
#define SAMPLER_H

#include "isolate.h"

struct sample {
    size_t op;
    bool in_init;
    uintptr_t pc; /* It may be in a library, and then it is not among the frames. */
    struct frames frames;
};

enum { MOST_SAMPLES = 1 << 15 };

/* It belongs in shared memory. */
struct sampler {
    double interval; /* in seconds */
    size_t count;
    struct sample samples[MOST_SAMPLES];
};

/* Samples until the process ends, whenever `position` is in a call. */
void sampler_start(struct sampler *sampler, const volatile struct position *position,
                   uintptr_t stack_top);

#endif
