/* A failure in words. */
#ifndef EXPLAIN_H
#define EXPLAIN_H

#include "driver/replay/result.h"
#include "driver/run/options.h"

struct explanation {
    const char *kind; /* one word for programs, such as "overlap" */
    uint32_t line;    /* in the trace file; 0 for mm_init */
    char *headline;   /* one line: the call and what went wrong */
    char *details;    /* whole lines: the facts, then what to try */
};

/* `failure` is the result's failure or its warning. */
struct explanation explain_failure(const struct options *options, const struct result *result,
                                   const struct failure *failure);
void explain_free(struct explanation *explanation);

/* The headline and the details as one text. */
char *explain_in_full(const struct explanation *explanation);

/* Why a trace is skipped. */
char *explain_skip(const struct trace *trace);

#endif
