/* Records the allocations of a real program. Linux only. */
#ifndef RECORD_H
#define RECORD_H

#include <stdint.h>

/* Runs `command`, writes its trace to `path`, and ends as it ended. `program` is argv[0]. */
_Noreturn void record_command(char *const command[], const char *path, uint64_t most_ops,
                              const char *program);

#endif
