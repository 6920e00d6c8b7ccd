/* A walk through a recorded replay that knows, after each op, which blocks are live. */
#include "heap.h"

enum { FLAG_BITS = 7, HEADER_PLACES = 2 };

/* A word is a header if it always holds a size that has room for the payload and fits the heap. */
static bool is_header(const struct result *result, size_t which)
{
    for (size_t op = 0; op < result->history_length; op++) {
        const struct step step = result->history[op];
        const size_t size = result->trace->ops[op].size,
                     room = step.tags[which] & ~(uint32_t)FLAG_BITS;
        if (size > 0 && (room < size || room > step.heap_size - step.offset + TAG_ROOM))
            return false;
    }
    return true;
}

struct history_walk history_begin(const struct result *result)
{
    struct history_walk walk = {result, .live = kit_alloc(result->trace->slots, sizeof *walk.live)};
    while (walk.header < HEADER_PLACES && !is_header(result, walk.header))
        walk.header++;
    return walk;
}

bool history_next(struct history_walk *walk)
{
    if (walk->done == walk->result->history_length)
        return false;
    const struct op op = walk->result->trace->ops[walk->done];
    const size_t size = (size_t)trace_size(walk->result->trace, walk->done);
    const struct step step = walk->result->history[walk->done++];
    const size_t room = size > 0 && walk->header < HEADER_PLACES
                            ? step.tags[walk->header] & ~(uint32_t)FLAG_BITS
                            : 0;
    const size_t slack = room >= size + 3 * (size_t)TAG_ROOM ? room - size - TAG_ROOM : 0;
    walk->removed = walk->live[op.slot];
    walk->added = walk->live[op.slot] = (struct extent){size ? step.offset : 0, size, slack};
    walk->live_bytes = walk->live_bytes + walk->added.size - walk->removed.size;
    walk->heap_size = step.heap_size;
    return true;
}

void history_end(struct history_walk *walk)
{
    free(walk->live);
}

static int by_offset(const void *one, const void *other)
{
    const struct extent *const a = one, *const b = other;
    return KIT_ORDER(a->offset, b->offset);
}

struct extent *history_sorted(const struct history_walk *walk)
{
    struct extent *const blocks = kit_alloc(walk->result->trace->slots + 1, sizeof *blocks);
    size_t count = 0;
    for (uint32_t slot = 0; slot < walk->result->trace->slots; slot++)
        if (walk->live[slot].size > 0)
            blocks[count++] = walk->live[slot];
    qsort(blocks, count, sizeof *blocks, by_offset);
    return blocks;
}

size_t history_heap_after(const struct result *result, size_t call)
{
    return call > result->history_length ? memlib_high_water(&result->failure.heap)
           : call > 0                    ? result->history[call - 1].heap_size
                                         : result->first_heap_size;
}

size_t history_final_size(const struct result *result)
{
    return history_heap_after(result, result->history_length);
}
