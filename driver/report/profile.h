/* --profile: where the time went. It samples replays of its own, so the score is not disturbed. */
#ifndef PROFILE_H
#define PROFILE_H

#include "driver/replay/result.h"
#include "driver/run/options.h"

/* One profile of all the traces that passed or were only too slow, each weighed by its time. */
void profile_print(FILE *out, const struct options *options, const struct result results[],
                   size_t count);

#endif
