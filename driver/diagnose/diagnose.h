/* From a failure to its cause: in words, in the source, and as a small trace. */
#ifndef DIAGNOSE_H
#define DIAGNOSE_H

#include "driver/run/run.h"

/* ---- locate.c ---- */

/* Prints a line for each of the allocator's frames, innermost first. */
void locate_print(FILE *out, const struct frames *frames, const struct allocator *allocator);

/* A file's name as the user would write it. */
const char *locate_short_name(const char *file, const struct allocator *allocator);

/* The text of a line, without its indent, if it is in the allocator's main file. Or else "". */
const char *locate_source_text(const char *file, long line, const struct allocator *allocator);

/* ---- explain.c. In all of these, `failure` is the result's failure or its warning. ---- */

struct explanation {
    const char *kind;     /* one word for programs, such as "overlap" */
    uint32_t line;        /* in the trace file; 0 for mm_init */
    const char *event;    /* one line: the call and what went wrong */
    const char *headline; /* the same, after the trace's name and line */
    const char *facts;    /* whole lines */
};

struct explanation explain_failure(const struct options *options, const struct result *result,
                                   const struct failure *failure);

/* Why a trace is skipped. */
char *explain_skip(const struct trace *trace);

/* ---- advice.c ---- */

/* Whole lines, which take other programs to make: where it happened, the facts, the likely cause.
 */
char *advice_hint(const struct options *options, const struct result *result,
                  const struct failure *failure);

/* The hint, and then commands to paste. */
char *advice_in_full(const struct options *options, const struct result *result,
                     const struct failure *failure);

/* The options that matter to a failure. */
struct words advice_flags(const struct options *options);

/* The command that runs `trace` with those, and with `more` after it. */
char *advice_command(const struct options *options, const struct trace *trace, struct words more);

/* ---- word_size.c ---- */

struct word_size {
    const char
        *outcome; /* "further", "no-better" or "cannot-build"; NULL if there was no call to try */
    const char *advice; /* whole lines */
    bool is_the_cause;
};

/* Tries the first failure that it is asked about at 32 bits. That answer serves the whole run. */
struct word_size word_size_try(const struct options *options, const struct result *result);

/* ---- shrink.c ---- */

bool shrink_can_help(const struct failure *failure);

/* A file name in the current folder that is not taken, such as random-min.rep. */
char *shrink_suggest_name(const struct trace *trace);

struct shrunk {
    struct trace trace; /* It has no ops if there was nothing to shrink. */
    bool gave_up;       /* The time for shrinking ran out, so it may not be minimal. */
};

/*
 * Shrinks the failure that comes soonest, or with none the soonest warning, into a valid trace
 * called `path` from which no op and no block can go.
 */
struct shrunk shrink_soonest(const struct run *run, const char *path);

/* ---- hotspots.c ---- */

/* A function or a line. Its seconds are those of one replay of every trace. */
struct hotspot {
    const char *name;
    const char *file; /* of a line, or NULL */
    long line;
    double own, total;  /* in its own code, and with what it calls */
    size_t last_sample; /* so that recursion counts once; from 1 */
};

struct hotspot_list {
    struct hotspot *spots; /* the greatest total first */
    size_t count;
    struct idmap index_of_name; /* by hash, from 1 */
};

struct hotspots {
    struct hotspot_list functions, lines;
};

struct weighted_sample {
    struct sample sample;
    double seconds;
};

/* Both lists are empty without the tool that system_symbolizer names. */
struct hotspots hotspots_find(const struct weighted_sample samples[], size_t count,
                              const struct allocator *allocator);

#endif
