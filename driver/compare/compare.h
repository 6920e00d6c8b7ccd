/* Several allocators on one suite: the one comparison behind `A.c B.c`, make compare and make
 * bench. */
#ifndef COMPARE_H
#define COMPARE_H

#include "driver/report/report.h"

/* ---- comparison.c ---- */

enum { MOST_ROUNDS = 15 }; /* enough to tell a few percent from nothing */
enum { ROUNDS_A_COPY = 3, MOST_COPIES = MOST_ROUNDS / ROUNDS_A_COPY };

/* In seconds. Turns are short, so that all meet the same moments of a busy machine. */
#define SHORT_TURN 0.004
#define LONG_TURN 0.02 /* gives a peer's caches time to settle */

struct timings {
    double secs[MOST_ROUNDS]; /* the fastest first */
    size_t count;
    double seconds_spent; /* on taking those */
};

/* It is a file, or a `ready` allocator such as libc's, or with neither the kit's own. */
struct candidate {
    const char *label;
    const char *source;
    struct words settings;         /* for its build, after those of the options */
    const struct allocator *ready; /* It has no simulated heap, so it is timed and not checked. */

    struct run run; /* A result's `secs` is the best round's, and `slowest_secs` the usual one's. */
    struct timings *timings;                     /* for each trace */
    const struct allocator *copies[MOST_COPIES]; /* of what is timed */
    double seconds_spent;
};

struct comparison {
    struct options *options;
    size_t rounds; /* --quick takes a third of them */
    double seconds_a_turn;
    double seconds;       /* A candidate's share of time. If it is slow, it gets fewer rounds. */
    bool counts_searches; /* of the kit's own allocator, in a second build that is not timed */
    bool
        is_benchmark; /* There is no budget, unscored traces are skipped, and a failure is fatal. */
    struct candidate *candidates;
    size_t count;
    struct suite suite;
};

void comparison_add(struct comparison *comparison, struct candidate candidate);

/*
 * Builds and checks the candidates side by side, and then times them in turn. Exits with a message
 * if a trace cannot be read or a candidate does not build.
 */
void comparison_run(struct comparison *comparison);

/* Whether the trace of that number counts for anything in any candidate's score. */
bool comparison_scores(const struct comparison *comparison, size_t index);

/* Why a run fails on the chosen traces, or on all if `chosen` is NULL. NULL if it does not. */
const char *comparison_first_error(const struct run *run, const bool chosen[]);

/* The headline of a result's failure or warning, or NULL if it has none. */
const char *comparison_problem(const struct run *run, size_t index, bool is_warning);

/* ---- difference.c ---- */

struct speed {
    double best, usual; /* in Kops */
    size_t rounds;
};

struct change {
    double ratio; /* of the best speeds, after over before */
    double noise; /* The ratio means nothing from 1 / noise to noise. */
    bool is_real;
};

void difference_add_timing(struct timings *timings, double secs);

/* The slowest of the ten fastest rounds. Any others may have been interrupted. */
double difference_usual_secs(const struct timings *timings);

struct change difference_judge(struct speed before, struct speed after);

/* How a candidate differs from the first. A figure that cannot be had is NAN. */
struct difference {
    double util_before, util_after;
    struct speed before, after;
    struct change change;
    const char *verdict; /* "faster", "slower", "within noise", or "" if one side has no speed */
    double libc_kops;
};

/* On trace number `index`, or, if that is the suite's count, on all of them as they are scored. */
struct difference difference_on(const struct comparison *comparison,
                                const struct candidate *candidate, size_t index);

/* ---- versus.c ---- */

/* `mdriver A.c B.c`: did my edit help? Returns the exit status. */
int versus_files(struct options *options);

#endif
