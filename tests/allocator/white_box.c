/* One build of mm.c, with the tests that need its insides. */
#define SOURCE "mm.c"
#include "tests/allocator/insides.h"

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
    for (const char *block = first_block; block < heap_end; block += size_of(block))
        EXPECT(!is_used(block));
}

void test_build(void)
{
    break_blocks();
    if (!IMPLICIT)
        break_lists();
    BREAK(TIGHT, largest_free = 16, "larger than largest_free");
    print_observed_policy();
}
