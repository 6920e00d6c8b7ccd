/* mmtrace's side of the log: empties the rings, and keeps the events of the busiest process. */
#ifndef RECORD_COLLECT_H
#define RECORD_COLLECT_H

#include <stdbool.h>

#include "record_log.h"

/* What one process did, between one exec and the next. */
struct recording {
    char name[RECORD_NAME_SIZE];
    pid_t pid;
    uint64_t allocations, live, ops; /* These go on counting when no more events are kept. */
    struct record_event *events;
    size_t count, capacity;
    bool is_cut;
};

enum { MOST_UNFOLLOWED_NAMES = 5 };

struct collector {
    struct record_log *log;
    int log_id;
    size_t most_ops, most_events;
    double last_sweep;
    struct recording open[RECORD_RINGS], busiest;
    uint64_t next_busiest_ops;
    size_t followed, still_running;
    char *unfollowed[MOST_UNFOLLOWED_NAMES];
    size_t unfollowed_count; /* One past the most means that there were others. */
};

/* Makes the log, with ring 0 kept for `program`. Keeps enough events for `most_ops`, if it may. */
struct collector *collect_begin(const char *program, size_t most_ops, size_t most_events);

/* Takes what the processes have written, and closes the rings of those that have ended. */
void collect_some(struct collector *collector);

/* Takes the rest. Any process that is still running goes on unrecorded. */
void collect_end(struct collector *collector);

#endif
