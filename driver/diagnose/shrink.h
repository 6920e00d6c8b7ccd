/* Cuts a failing trace down to a minimal one that fails in the same way. */
#ifndef SHRINK_H
#define SHRINK_H

#include "driver/replay/result.h"
#include "driver/run/options.h"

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
struct shrunk shrink_soonest(const struct options *options, const struct result results[],
                             size_t count, const char *path);

#endif
