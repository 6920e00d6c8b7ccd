/* Several allocators on one suite: built and checked side by side, and then timed in turn. */
#ifndef CONTEST_H
#define CONTEST_H

#include "driver/run/options.h"
#include "driver/run/score.h"
#include "driver/support/json_read.h"
#include "driver/trace/suite.h"
#include "noise.h"

/* What a result does not hold about one allocator on one trace. */
struct record {
    const char *error, *warning; /* the first line of each, or NULL */
    struct timings timings;
    double seconds_spent; /* on taking those */
};

struct entrant {
    const char *label;
    const char *source;    /* NULL for the kit's own allocator, which also counts its searches */
    struct command policy; /* its settings for make */

    const char *checker;             /* its driver */
    struct command timers;           /* copies of the one that is timed */
    const struct json_value *report; /* the checker's, as --json gives it */
    struct rules rules;
    struct result *results; /* `secs` is the best round's, and `slowest_secs` the usual one's */
    struct record *records;
    double seconds_spent;
};

struct contest {
    struct options *options;
    size_t rounds;  /* at most NOISE_ROUNDS; --quick takes a third of them */
    double seconds; /* An entrant's share of time. If it is slow, it gets fewer rounds. */
    struct entrant *entrants;
    size_t count;
    struct suite suite;
};

struct entrant *contest_enter(struct contest *contest, const char *label, const char *source);

/* Exits with a message if a trace cannot be read or an entrant does not build. */
void contest_run(struct contest *contest);

struct score contest_score(const struct contest *contest, const struct entrant *entrant);

#endif
