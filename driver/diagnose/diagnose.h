/* From a failure to its cause: in words, in the source, and as a small trace. */
#ifndef DIAGNOSE_H
#define DIAGNOSE_H

#include "driver/heap/heap.h"

/* ---- locate.c ---- */

/* The frames that are in the allocator's own files, innermost first, named as the user would. */
struct stack {
    struct source_place places[2 * MAX_FRAMES];
    size_t count;
    const char *callee; /* the function of memlib that they were in, or NULL */
    bool lacks_tool;    /* the one that system_symbolizer names */
};

struct stack locate_stack(const struct frames *frames, const struct allocator *allocator);
void locate_print(FILE *out, const struct frames *frames, const struct allocator *allocator);

/* For many stacks it is quicker to ask for all, and then have them answered. */
void locate_ask(const struct frames *frames);
bool locate_answer(const struct allocator *allocator);

/* The text of a line, without its indent, if it is in the allocator's main file. Or else "". */
const char *locate_source_text(struct source_place place, const struct allocator *allocator);

/* The file and line, and then that text. */
char *locate_quote(struct source_place place, const struct allocator *allocator);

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

/* Whole lines, which take other programs to make: the cause, the place and the facts. */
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

#endif
