/* Cuts a failing trace down to a minimal one that fails in the same way. */
#ifndef SHRINK_H
#define SHRINK_H

#include "driver/replay/result.h"
#include "driver/run/options.h"
#include "driver/trace/suite.h"

bool shrink_can_help(const struct failure *failure);

/* A file name in the current folder that is not taken, such as random-min.rep. */
char *shrink_suggest_name(const struct trace *trace);

/* The failure that comes soonest, which is the quickest to shrink, or NULL. */
const struct result *shrink_choose(const struct result results[], size_t count);

/* `asked`, unless that is one of the suite's traces, which must not be overwritten. */
char *shrink_output_path(const char *asked, const struct suite *suite, const struct trace *failed);

/*
 * Returns a valid trace called `path`. It is minimal, in that no op and no block can go, unless
 * the time for shrinking ran out first, which sets `*gave_up`.
 */
struct trace shrink_trace(const struct options *options, const struct result *failed,
                          const char *path, bool *gave_up);

#endif
