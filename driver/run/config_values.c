/* This is compiled into the driver for the kit's config.h, and on its own for a handout's. */
#include <math.h>
#include <stdio.h>

#ifdef HANDOUT_MEMLIB /* A few courses define ALIGNMENT there. */
#include HANDOUT_MEMLIB
#endif

/* clang-format off */
#define EVERY_NUMBER(X)                                                                            \
    X(UTIL_WEIGHT) X(UTIL_WEIGHT_CHECKPOINT)                                                       \
    X(MIN_SPACE) X(MIN_SPACE_CHECKPOINT) X(MAX_SPACE) X(MAX_SPACE_CHECKPOINT)                      \
    X(MIN_SPEED) X(MIN_SPEED_CHECKPOINT) X(MAX_SPEED) X(MAX_SPEED_CHECKPOINT)                      \
    X(MIN_SPEED_RATIO) X(MIN_SPEED_RATIO_CHECKPOINT)                                               \
    X(MAX_SPEED_RATIO) X(MAX_SPEED_RATIO_CHECKPOINT)                                               \
    X(MIN_THROUGHPUT) X(MIN_THROUGHPUT_CHECKPOINT) X(MAX_THROUGHPUT) X(MAX_THROUGHPUT_CHECKPOINT)  \
    X(REQ_SPACE) X(REQ_SPACE_CHECKPOINT) X(REQ_SPEED_RATIO) X(REQ_SPEED_RATIO_CHECKPOINT)          \
    X(AVG_LIBC_THRUPUT) X(PERF_THRESHHOLD) X(CHECKPOINT_THRESHOLD)                                 \
    X(MAX_HEAP) X(MAX_DENSE_HEAP) X(MAX_HEAP_SIZE)
/* clang-format on */

/* Each name starts as a variable, which a macro or a constant of config.h then hides. */
#define DECLARE(name) __attribute__((unused)) static const double(name) = NAN;
#define PRINT(name) fprintf(out, #name "=%.17g\n", (double)(name));

EVERY_NUMBER(DECLARE)
#ifndef ALIGNMENT
DECLARE(ALIGNMENT)
#endif
__attribute__((unused)) static const char *const TRACEDIR = "";
#ifndef DEFAULT_TRACEFILES
__attribute__((unused)) static const char *const DEFAULT_TRACEFILES = NULL;
#endif

void config_print_values(FILE *out);
void config_print_values(FILE *out)
{
#include "config.h"
    const char *const traces[] = {DEFAULT_TRACEFILES};
    fprintf(out, "TRACEDIR=%s\n", TRACEDIR);
    EVERY_NUMBER(PRINT)
    PRINT(ALIGNMENT)
#ifdef ALT_GRADING
    fputs("ALT_GRADING=1\n", out);
#endif
    fputs("TRACES=", out);
    for (size_t i = 0; i < sizeof traces / sizeof(const char *) && traces[i]; i++)
        fprintf(out, "%s\t", traces[i]);
}

#ifdef HANDOUT_PROGRAM
int main(void)
{
    config_print_values(stdout);
    return 0;
}
#endif
