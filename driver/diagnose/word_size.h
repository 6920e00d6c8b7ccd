/* Whether a classic file that fails here was written for 32 bits. */
#ifndef WORD_SIZE_H
#define WORD_SIZE_H

#include "driver/replay/result.h"
#include "driver/run/options.h"

/* How far a build got. */
struct progress {
    double correct, line; /* how many traces passed, and the line of the first failure */
    bool crashed;
};

/* Of two builds of a file that both fail, the one that gets further shows its real bug. */
bool word_size_is_further(struct progress one, struct progress other);

/*
 * Lines of advice about the run's first failure, or "". It builds the file at 32 bits and tries the
 * trace. `*helps` says whether the word size is what is wrong.
 */
const char *word_size_advice(const struct options *options, const struct result *result,
                             bool *helps);

#endif
