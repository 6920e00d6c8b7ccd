/* The verdict on one trace, and the replays that narrow down why it failed. */
#ifndef EVALUATE_H
#define EVALUATE_H

#include "terms.h"

/* Fills in results[index] for the suite's trace of that number. The earlier ones must be there. */
void evaluate_correctness(const struct options *options, const struct suite *suite,
                          struct result results[], size_t index);

/* A changed byte shows when its block is next used. Watching it finds the op that changed it. */
void evaluate_find_culprit(struct replay_plan plan, struct time_limits limits,
                           struct failure *failure);

#endif
