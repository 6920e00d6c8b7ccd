/* Everything that happens to one trace: the check, the diagnosis of a failure, the timing. */
#ifndef EVALUATE_H
#define EVALUATE_H

#include "driver/replay/trial.h"
#include "options.h"

struct replay_plan evaluate_plan(const struct options *options, const struct trace *trace);
struct time_limits evaluate_limits(const struct options *options, const struct trace *trace);

/* Once the allocator is known to hang, `impatient` stops waiting so long for the next hang. */
struct result evaluate_correctness(const struct options *options, const struct trace *trace,
                                   bool impatient);

/* A changed byte shows when its block is next used. Watching it finds the op that changed it. */
void evaluate_find_culprit(struct replay_plan plan, struct time_limits limits,
                           struct failure *failure);

/* Times the valid results. One that fails while it is timed becomes invalid. */
void evaluate_speed(const struct options *options, struct result results[], size_t count);

#endif
