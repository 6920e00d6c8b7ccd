/* What repeated timings say, and whether two of them differ by more than noise. */
#ifndef NOISE_H
#define NOISE_H

#include <stdbool.h>
#include <stddef.h>

enum { NOISE_ROUNDS = 15 }; /* enough to tell a few percent from nothing */

struct timings {
    double secs[NOISE_ROUNDS]; /* the fastest first */
    size_t count;
};

void noise_add(struct timings *timings, double secs);

/* The slowest of the ten fastest rounds. Any others may have been interrupted. */
double noise_usual_secs(const struct timings *timings);

struct speed {
    double best, usual; /* in Kops */
    size_t rounds;
};

struct change {
    double ratio; /* of the best speeds, after over before */
    double noise; /* The ratio means nothing from 1 / noise to noise. */
    bool is_real;
};

struct change noise_judge(struct speed before, struct speed after);

#endif
