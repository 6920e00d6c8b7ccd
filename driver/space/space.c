#include "space.h"

#include <stdlib.h>
#include <string.h>

#include "driver/support/kit.h"
#include "history.h"

/* Two 8-byte tags and padding to 16 stay below this, so a longer gap is taken for a hole. */
enum { LEAST_HOLE = 32 };

const char *const space_part_names[] = {"payload", "tags and padding", "holes", "unused end"};

/* ---- Counting things by size ---- */

struct tally {
    struct idmap index_of_size; /* from 1 */
    struct space_group *groups;
    size_t count;
};

static void tally_add(struct tally *tally, struct space_group one)
{
    uint32_t *const index = idmap_at(&tally->index_of_size, one.size);
    if (*index == 0) {
        tally->groups = kit_append(tally->groups, tally->count, sizeof *tally->groups);
        tally->groups[tally->count++] = one;
        *index = (uint32_t)tally->count;
    } else {
        struct space_group *const group = &tally->groups[*index - 1];
        group->count++;
        group->bytes += one.bytes;
        group->unlike += one.below != group->below || one.above != group->above;
    }
}

static int most_bytes_first(const void *one, const void *other)
{
    const struct space_group *const a = one, *const b = other;
    return a->bytes != b->bytes ? (a->bytes < b->bytes) - (a->bytes > b->bytes)
                                : (a->size < b->size) - (a->size > b->size);
}

static void tally_finish(struct tally *tally, struct space_group top[SPACE_TOP])
{
    if (tally->count > 0) {
        qsort(tally->groups, tally->count, sizeof *tally->groups, most_bytes_first);
        memcpy(top, tally->groups,
               (tally->count < SPACE_TOP ? tally->count : SPACE_TOP) * sizeof *top);
    }
    idmap_free(&tally->index_of_size);
    free(tally->groups);
}

/* ---- The heap at its peak ---- */

static int by_offset(const void *one, const void *other)
{
    const struct extent *const a = one, *const b = other;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static size_t end_of(struct extent block)
{
    return block.offset + block.size;
}

/* The smallest gap between neighbours is what a block's tags take, even beside a hole. */
static size_t tag_size(const struct extent blocks[], size_t count)
{
    size_t least = LEAST_HOLE;
    for (size_t i = 1; i < count; i++)
        if (blocks[i].offset - end_of(blocks[i - 1]) < least)
            least = blocks[i].offset - end_of(blocks[i - 1]);
    return least < LEAST_HOLE ? least : 0;
}

static void split_heap(struct space *space, const struct extent blocks[], size_t count)
{
    const size_t tags = tag_size(blocks, count);
    struct tally holes = {0};
    struct extent below = {0};
    for (size_t i = 0; i < count; below = blocks[i++]) {
        const size_t gap = blocks[i].offset - end_of(below);
        const size_t hole = gap < LEAST_HOLE ? 0 : gap - tags;
        space->parts[SPACE_PAYLOAD] += blocks[i].size;
        space->parts[SPACE_TAGS] += gap - hole;
        space->parts[SPACE_HOLES] += hole;
        space->hole_count += hole > 0;
        if (hole > 0)
            tally_add(&holes, (struct space_group){hole, 1, hole, end_of(below), below.size,
                                                   blocks[i].size, 0, 0});
    }
    space->parts[SPACE_END] = space->heap_size - end_of(below);
    tally_finish(&holes, space->holes);
}

static void survey_peak(struct space *space, const struct result *result)
{
    struct history_walk walk = history_begin(result);
    while (walk.done <= space->peak_op)
        history_next(&walk);
    size_t count = 0;
    for (uint32_t slot = 0; slot < result->trace->slots; slot++)
        if (walk.live[slot].size > 0)
            walk.live[count++] = walk.live[slot];
    qsort(walk.live, count, sizeof *walk.live, by_offset);
    split_heap(space, walk.live, count);
    space->grown_after_peak = space->heap_size - walk.heap_size;
    history_end(&walk);
}

static void find_tenants(struct space *space, const struct result *result)
{
    struct history_walk walk = history_begin(result);
    while (walk.done <= space->peak_op && history_next(&walk))
        for (struct space_group *hole = space->holes; hole < space->holes + SPACE_TOP; hole++)
            if (walk.removed.size > 0 && walk.removed.offset - hole->example < hole->size)
                hole->tenant = walk.removed.size;
    history_end(&walk);
}

/* ---- The heap over time ---- */

static void find_peak_and_growths(struct space *space, const struct result *result)
{
    struct tally growths = {0};
    struct history_walk walk = history_begin(result);
    uint64_t peak = 0;
    for (struct history_walk before = walk; history_next(&walk); before = walk) {
        if (walk.live_bytes > peak) {
            peak = walk.live_bytes;
            space->peak_op = before.done;
        }
        /* Gaps up to LEAST_HOLE beside each block may be tags, so they do not count as free. */
        const uint64_t taken = before.live_bytes + before.live_blocks * LEAST_HOLE;
        const uint64_t grown = walk.heap_size - before.heap_size;
        if (grown > 0 && walk.added.size > 0 && before.heap_size >= taken + walk.added.size) {
            space->growth_count++;
            space->growth_bytes += grown;
            tally_add(&growths, (struct space_group){.size = walk.added.size,
                                                     .count = 1,
                                                     .bytes = grown,
                                                     .example = before.done});
        }
    }
    history_end(&walk);
    tally_finish(&growths, space->growths);
}

struct space space_analyse(const struct result *result)
{
    struct space space = {.heap_size = history_final_size(result)};
    find_peak_and_growths(&space, result);
    survey_peak(&space, result);
    find_tenants(&space, result);
    return space;
}
