/* The calls that led to a moment, found by following frame pointers. Safe in a signal handler. */
#ifndef FRAMES_H
#define FRAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_FRAMES = 24 };

/* Addresses in this program's own code, innermost first. Each is inside its instruction. */
struct frames {
    uintptr_t addresses[MAX_FRAMES];
    size_t count;
    bool second_may_be_stale; /* It may be left over from a call that the first has since made. */
};

/* The callers of the function whose frame this is. */
void frames_from_call(struct frames *frames, const void *frame, uintptr_t stack_top);

/* After an overflow, the stack pointer is not safe to read from. */
void frames_from_signal(struct frames *frames, const void *signal_context, bool overflowed,
                        uintptr_t stack_top);

#endif
