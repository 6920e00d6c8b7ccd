/* Records the allocations of a real program. Linux only. */
#ifndef RECORD_H
#define RECORD_H

#include <stddef.h>

/* Runs `command`, writes the trace of its busiest process to `path`, and ends as it ended. */
_Noreturn void record_command(char *const command[], const char *path, size_t most_ops);

#endif
