/* One build of mm.c, with the tests that need its insides. */
#define SOURCE "mm.c"
#include "tests/allocator/insides.h"

#include "driver/support/kit.h"

const size_t model_phases = 3;

static void build_heap(void)
{
    char *blocks[6];
    start_over((struct heap_rules){0});
    for (size_t i = 0; i < 6; i++)
        blocks[i] = memset(mm_malloc(2048 - OVERHEAD), 0, 2048 - OVERHEAD);
    mm_free(hole = blocks[1]);
    mm_free(other_hole = blocks[3]);
    used = blocks[2];
    EXPECT(mm_checkheap(__LINE__));
}

void expect_no_leaks(void)
{
    for (const char *block = first_block(); block < heap_end; block += size_of(block))
        EXPECT(!is_used(block));
}

static char *plain_first_fit(size_t size, uint64_t *examined)
{
    for (char *node = next_node(heap_start); node != heap_start; node = next_node(node)) {
        ++*examined;
        if (size_of(node) >= size)
            return node;
    }
    return NULL;
}

/* Every block lands in the hole where a plain search ends, for a fraction of the work. */
static void test_skipping(uint64_t seed)
{
    enum { PLACES = 1500, OPS = 20000 };
    char *blocks[PLACES] = {NULL};
    uint64_t examined = 0;
    start_over((struct heap_rules){0});
    for (size_t op = 0; op < OPS; op++) {
        char **const block = &blocks[kit_random(&seed) % PLACES];
        const size_t request = 1 + kit_random(&seed) % ((size_t)16 << kit_random(&seed) % 7);
        mm_free(*block);
        const char *const fit = plain_first_fit(block_size_for(request), &examined);
        const char *const from = fit ? fit : heap_end, *const to = fit ? fit + size_of(fit) : NULL;
        *block = mm_malloc(request);
        EXPECT(*block >= from && (!fit || *block < to));
    }
    EXPECT(blocks_examined < examined * 3 / 4 && mm_checkheap(__LINE__));
}

static void break_stretch(void)
{
    BREAK(true, skip_from = skip_to = used, "stretch");
    BREAK(true, (skip_from = hole, skip_to = other_hole, skip_bound = SIZE_MAX), "stretch");
    BREAK(true, (skip_from = other_hole, skip_to = hole, skip_bound = 2047), "stretch");
}

void test_build(void)
{
    break_blocks();
    if (!IMPLICIT)
        break_lists();
    if (SKIPS) {
        break_stretch();
        for (uint64_t seed = 1; seed <= 3; seed++)
            test_skipping(seed);
        test_copy_to_grow();
    }
    print_observed_policy();
}
