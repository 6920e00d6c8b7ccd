/* Builds traces that the lab's original driver can replay too. It chooses the ids. */
#ifndef COMPOSER_H
#define COMPOSER_H

#include "driver/trace/trace.h"

struct composer {
    struct trace_builder builder;
    bool *live;      /* by handle */
    uint32_t *spare; /* handles to reuse, which keeps ids and files short */
    uint32_t handles, spare_count;
    size_t most_ops; /* Later ones are left out. */
};

struct composer composer_begin(void);

/* Returns a handle for the block. Handles start at 1. */
uint32_t composer_alloc(struct composer *composer, uint64_t size);
void composer_resize(struct composer *composer, uint32_t handle, uint64_t size);
void composer_free(struct composer *composer, uint32_t handle);
void composer_free_all(struct composer *composer);

size_t composer_ops(const struct composer *composer);

/* Writes the trace to `path`, or to stdout if that is NULL, and ends the composer. */
void composer_save(struct composer *composer, const char *path, const struct output_kind *kind);

#endif
