/* The shared memory through which a recorded program reports to mmtrace. It outlives a kill. */
#ifndef RECORD_LOG_H
#define RECORD_LOG_H

#include <stdint.h>

#define RECORD_LOG_VARIABLE "MMTRACE_LOG" /* holds a path to the log */
#define RECORD_PID_VARIABLE "MMTRACE_PID" /* the one process that writes to it */

/* An allocation has no `before`, and a free no `after`. With neither, a new program has started. */
struct record_event {
    uint64_t before, after, size;
};

struct record_log {
    uint64_t capacity;
    _Atomic uint64_t count;
    struct record_event events[];
};

#endif
