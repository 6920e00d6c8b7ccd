/* Times the traces that passed. */
#ifndef TIMING_H
#define TIMING_H

#include "driver/replay/result.h"
#include "options.h"

/* One that fails while it is timed becomes invalid. */
void timing_measure(const struct options *options, struct result results[], size_t count);

#endif
