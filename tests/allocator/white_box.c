/* One build of mm.c, with the tests that need its insides. */
#define SOURCE "mm.c"
#include "tests/allocator/insides.h"

#include "driver/support/support.h"

const bool is_tight = TIGHT;
const size_t split_flag = SPLIT, chunk_flag = CHUNK, model_phases = 3;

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

static void break_blocks(void)
{
    BREAK(true, mem_sbrk(16), "brk is not");
    BREAK(true, heap_end = heap_brk + ALIGNMENT, "epilogue is misplaced");
    BREAK(true, flip(first_block() - NODE, USED), "prologue");
    BREAK(true, flip(heap_end - WORD, 16), "epilogue is damaged");
    BREAK(true, flip(used - WORD, 2048), "too small");
    BREAK(ALIGNMENT == 16, flip(used - WORD, 8), "misaligned");
    BREAK(true, flip(used - WORD, 1 << 24), "past the epilogue");
    BREAK(true, write_tags(used, 2048, 0), "not coalesced");
    BREAK(!ALL_FOOTERS, flip(used - WORD, PREV_FREE), "PREV_FREE");
    BREAK(!ALL_FOOTERS, flip(heap_end - WORD, PREV_FREE), "PREV_FREE");
    BREAK(true, flip(used - NODE, 16), "footer differs");
    BREAK(ALL_FOOTERS, flip(other_hole - NODE, 16), "footer differs");
    BREAK(TIGHT, extend_heap(64, 0), "left at the top");
    BREAK(NEXT_FIT, rover = used + ALIGNMENT, "rover");
}

static void break_lists(void)
{
    break_links();
    BREAK(true, (join(used, next_node(hole)), join(hole, used)), "used block is on a free list");
    BREAK(BY_ADDRESS, relink_after(other_hole, hole), "address order");
    BREAK(SEGREGATED, relink_after(sentinel_of(0), hole), "wrong bin");
    BREAK(SEGREGATED, filled_bins ^= (uint64_t)1 << bin_of(2048), "bitmap");
    BREAK(SEGREGATED, filled_bins ^= (uint64_t)1 << 60, "bitmap");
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

static uint64_t cost_of_search(size_t size)
{
    const uint64_t before = blocks_examined;
    find_fit(size);
    return blocks_examined - before;
}

/* The range widens over new slivers, and gives way once other searches have used up its credit.
 */
static void test_range_adapts(void)
{
    char *blocks[100];
    start_over((struct heap_rules){0});
    for (size_t i = 0; i < 100; i++) {
        blocks[i] = allocate_in_front(i == 40 ? 4096 : 64);
        EXPECT(allocate_in_front(64));
    }
    for (size_t i = 0; i < 90; i++)
        mm_free(blocks[i]);
    EXPECT(cost_of_search(8192) == 90);
    EXPECT(cost_of_search(8192) == 0);
    for (size_t i = 90; i < 100; i++)
        mm_free(blocks[i]);
    EXPECT(cost_of_search(8192) == 10);
    EXPECT(cost_of_search(8192) == 0);
    for (size_t credit = 2 * 90 - 10; credit >= 60; credit -= 60)
        EXPECT(cost_of_search(128) == 60);
    EXPECT(cost_of_search(128) == 60);
    EXPECT(cost_of_search(128) == 1);
}

/* Small blocks made in turn with large ones do not keep the large ones' holes apart. */
static void test_kinds_gather(void)
{
    enum { PAIRS = 2000, SMALL = 100, LARGE = 900 };
    void *large[PAIRS];
    start_over((struct heap_rules){0});
    for (size_t i = 0; i < PAIRS; i++)
        EXPECT(mm_malloc(SMALL) && (large[i] = mm_malloc(LARGE)));
    const size_t full = mem_heapsize();
    for (size_t i = 0; i < PAIRS; i++)
        mm_free(large[i]);
    for (size_t i = 0; i < PAIRS / 2; i++)
        EXPECT(mm_malloc(SMALL + LARGE));
    EXPECT(mem_heapsize() == full);
}

/* The newer hole stays ahead of what is left of the older one. */
static void test_remainder_keeps_its_place(void)
{
    build_heap();
    EXPECT(mm_malloc(1000 - OVERHEAD) && find_fit(1024) != hole);
    const char *const newer = find_fit(1024);
    EXPECT(mm_malloc(1500) && find_fit(64) == newer && mm_checkheap(__LINE__));
}

/* A block that the hole above is too small for takes the hole below as well. */
static void test_realloc_slides_down(void)
{
    build_heap();
    EXPECT(mm_realloc(used, 5000) == hole && mm_checkheap(__LINE__));
}

static void break_range(void)
{
    BREAK(true, skip_from = skip_to = used, "range");
    BREAK(true, (skip_from = hole, skip_to = other_hole, skip_bound = SIZE_MAX), "range");
    BREAK(true, (skip_from = other_hole, skip_to = hole, skip_bound = 2047), "range");
}

void test_build(void)
{
    break_blocks();
    if (!IMPLICIT)
        break_lists();
    if (SKIPS) {
        break_range();
        for (uint64_t seed = 1; seed <= 3; seed++)
            test_skipping(seed);
        test_range_adapts();
        test_remainder_keeps_its_place();
        test_copy_to_grow();
    }
    if (TIGHT && !IMPLICIT) /* An implicit list would take too long. */
        test_kinds_gather();
    if (TIGHT)
        test_realloc_slides_down();
    print_observed_policy();
}
