/* A walk through a recorded replay that knows, after each op, which blocks are live. */
#include "space.h"

struct history_walk history_begin(const struct result *result)
{
    return (struct history_walk){.result = result,
                                 .live = kit_alloc(result->trace->slots, sizeof(struct extent))};
}

bool history_next(struct history_walk *walk)
{
    if (walk->done == walk->result->history_length)
        return false;
    const struct op op = walk->result->trace->ops[walk->done];
    const size_t size = (size_t)trace_size(walk->result->trace, walk->done);
    const struct step step = walk->result->history[walk->done++];
    walk->removed = walk->live[op.slot];
    walk->added = walk->live[op.slot] = (struct extent){size ? step.offset : 0, size};
    walk->live_bytes = walk->live_bytes + walk->added.size - walk->removed.size;
    walk->heap_size = step.heap_size;
    return true;
}

void history_end(struct history_walk *walk)
{
    free(walk->live);
}

size_t history_final_size(const struct result *result)
{
    return result->history[result->history_length - 1].heap_size;
}
