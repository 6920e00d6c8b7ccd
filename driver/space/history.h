/* A walk through a recorded replay that knows, after each op, which blocks are live. */
#ifndef HISTORY_H
#define HISTORY_H

#include "driver/replay/result.h"

struct extent {
    size_t offset; /* from the heap's start */
    size_t size;   /* 0 for no block */
};

static inline size_t extent_end(struct extent extent)
{
    return extent.offset + extent.size;
}

struct history_walk {
    const struct result *result;
    size_t done;                  /* how many ops have happened */
    struct extent *live;          /* by slot */
    struct extent removed, added; /* by the last op; a realloc does both */
    uint64_t live_bytes;
    size_t heap_size;
};

struct history_walk history_begin(const struct result *result);
bool history_next(struct history_walk *walk);
void history_end(struct history_walk *walk);

/* The heap's size when the history stops. */
size_t history_final_size(const struct result *result);

#endif
