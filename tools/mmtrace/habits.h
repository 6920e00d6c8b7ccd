/* Workloads made of habits: each is one part of a program, with its own way of using memory. */
#ifndef HABITS_H
#define HABITS_H

#include "composer.h"
#include "generate.h"

enum keeping { KEEP_QUEUE, KEEP_STACK, KEEP_POOL, KEEP_PHASES };
enum making { MAKE_PLAIN, MAKE_SHRUNK, MAKE_GROWN, MAKE_COPIED };

struct habit {
    enum keeping keeping;
    enum making making;
    uint64_t first_size, last_size; /* The largest size drifts from the one to the other. */
    uint64_t spread;                /* how far below the largest a size may be, in percent */
    uint64_t factor;                /* A block starts this many times too large or too small. */
    uint64_t blocks, turns;         /* how many it keeps; how many it makes or frees in all */
    uint64_t survivor_odds, clump; /* One drop in so many, if not 0, starts a clump of survivors. */
    uint64_t start, end;           /* when it runs, in percent of the whole */
};

enum { HABITS_MOST = 4 };

struct habits {
    struct habit each[HABITS_MOST];
    size_t count;
};

/* A mix with sizes up to recipe->size, whose habits each keep up to recipe->blocks. */
struct habits habits_choose(struct recipe *recipe);

/* The habits take turns, each spread evenly over its part of the run. */
void habits_play(const struct habits *habits, uint64_t seed, struct composer *out);

/* A line for each habit. */
void habits_describe(FILE *out, const struct habits *habits);

#endif
