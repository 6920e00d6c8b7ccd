/* --steps: a trace op by op, with what the allocator printed and the heap after each. */
#ifndef STEPS_H
#define STEPS_H

#include "driver/replay/result.h"
#include "driver/run/options.h"

/* With no range of lines, only the soonest failure or warning is shown, if there is one. */
void steps_print(FILE *out, const struct options *options, const struct result results[],
                 size_t count);

/* The same for a trace that has not been checked yet. */
void steps_print_shrunk(FILE *out, const struct options *options, struct trace *trace);

#endif
