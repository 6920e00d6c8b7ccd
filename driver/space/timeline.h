/* A replay's history, summed into a grid of a fixed size however long the trace is. */
#ifndef TIMELINE_H
#define TIMELINE_H

#include "driver/replay/result.h"

enum { TIMELINE_COLUMNS = 240, TIMELINE_ROWS = 128 };

/* A run of consecutive ops. */
struct column {
    size_t first_op, end_op;
    uint64_t most_live;
    size_t heap_size; /* after its last op */
    double
        live[TIMELINE_ROWS]; /* the live bytes in each band of addresses, averaged over its ops */
};

struct timeline {
    struct column columns[TIMELINE_COLUMNS];
    size_t column_count;
    size_t row_bytes;
};

/* The result must have a history. The caller frees the timeline. */
struct timeline *timeline_build(const struct result *result);

#endif
