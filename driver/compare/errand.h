/*
 * A comparison has a driver for each allocator, and sends it on short errands. It answers with the
 * JSON of any other run. Each timing is a new process, so no allocator keeps a lucky memory layout.
 */
#ifndef ERRAND_H
#define ERRAND_H

#include "driver/run/options.h"
#include "driver/support/json_read.h"
#include "driver/trace/trace.h"

/* These say what the drivers that are started next will do. A check covers the whole suite. */
void errand_ask_check(void);
void errand_ask_timing(const struct options *options, const struct trace *trace, size_t heap_size,
                       bool of_libc);

/* If this process was sent on an errand, does it and exits. */
void errand_run_if_sent(struct options *options);

/*
 * The answer in a driver's output, which has "report", "excess_bytes" of globals, and "skips", a 0
 * or 1 for each trace. Exits with the driver's own message if there is none.
 */
struct json_value *errand_answer(const char *output);

#endif
