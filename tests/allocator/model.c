/* Seeded random workloads against a model: a table of live blocks, each full of its own byte. */
#include <string.h>

#include "driver/support/support.h"
#include "harness.h"

enum { PLACES = 400, PHASE_OPS = 500 };

struct model {
    struct live {
        unsigned char *payload;
        size_t size;
        unsigned char byte;
    } blocks[PLACES];
    uint64_t seed, placements;
    size_t favourite; /* Most requests in a phase are for this size, so that stacks fill. */
};

static size_t roll(struct model *model, size_t sides)
{
    return (size_t)(kit_random(&model->seed) % sides);
}

static size_t any_size(struct model *model)
{
    static const size_t scales[] = {16, 130, 130, 1100, 1100, 20000};
    return roll(model, 3) ? model->favourite
                          : 1 + roll(model, scales[roll(model, KIT_COUNT(scales))]);
}

static void expect_filled(struct live block, size_t length, unsigned char byte)
{
    EXPECT(kit_count_leading(block.payload, length, byte) == length);
}

/* Takes in what a call returned. NULL is right only if mem_sbrk refused during that call. */
static void adopt(struct model *model, struct live *block, void *payload, size_t size,
                  size_t old_refusals)
{
    if (!payload) {
        EXPECT(refusals > old_refusals);
        return;
    }
    *block = (struct live){payload, mm_usable_size(payload), (unsigned char)(1 + roll(model, 255))};
    EXPECT(block->size >= size && (uintptr_t)payload % ALIGNMENT == 0);
    EXPECT(payload >= mem_heap_lo() &&
           block->payload + block->size - 1 <= (unsigned char *)mem_heap_hi());
    memset(payload, block->byte, block->size); /* An overlap will show as another block's byte. */
}

static void allocate(struct model *model, struct live *block)
{
    const size_t size = any_size(model), way = roll(model, 20), old_refusals = refusals;
    const size_t alignment = way == 0 ? (size_t)8 << roll(model, 8) : 1;
    void *const payload = way == 0   ? mm_memalign(alignment, size)
                          : way == 1 ? mm_calloc(1, size)
                                     : mm_malloc(size);
    EXPECT((uintptr_t)payload % alignment == 0);
    if (payload && way == 1)
        EXPECT(kit_count_leading(payload, size, 0) == size);
    adopt(model, block, payload, size, old_refusals);
}

static void reallocate(struct model *model, struct live *block)
{
    const size_t size = roll(model, 2) ? any_size(model) : block->size + roll(model, 200);
    const size_t old_refusals = refusals;
    unsigned char *const payload = mm_realloc(block->payload, size);
    if (payload)
        expect_filled((struct live){.payload = payload}, size < block->size ? size : block->size,
                      block->byte);
    adopt(model, block, payload, size, old_refusals);
}

static void drop(struct live *block)
{
    expect_filled(*block, block->size, block->byte);
    mm_free(block->payload);
    *block = (struct live){0};
}

static void change_phase(struct model *model)
{
    model->favourite = 8 * (1 + roll(model, roll(model, 2) ? 4 : 20));
    const size_t survival = roll(model, 2) ? 30 : 2;
    for (struct live *block = model->blocks; block < model->blocks + PLACES; block++)
        if (roll(model, survival) != 0)
            drop(block);
}

uint64_t test_model(uint64_t seed, bool with_hazards)
{
    struct model model = {.seed = seed};
    const size_t ops = model_phases * PHASE_OPS;
    start_over(with_hazards
                   ? (struct heap_rules){(size_t)(100000 << seed % 3), 8, (size_t)(seed * 4 % 16)}
                   : (struct heap_rules){0});
    for (size_t op = 0; op < ops; op++) {
        if (op % PHASE_OPS == 0)
            change_phase(&model);
        struct live *const block = &model.blocks[roll(&model, PLACES)];
        if (!block->payload)
            allocate(&model, block);
        else if (roll(&model, 2))
            reallocate(&model, block);
        else
            drop(block);
        model.placements +=
            block->payload ? (uint64_t)(block->payload - (unsigned char *)mem_heap_lo()) : 0;
        model.placements = kit_random(&model.placements);
        EXPECT(!with_hazards || mm_checkheap((int)op));
    }
    for (struct live *block = model.blocks; block < model.blocks + PLACES; block++)
        drop(block);
    EXPECT(mm_checkheap(0));
    expect_no_leaks();
    return model.placements;
}
