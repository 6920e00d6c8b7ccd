/* One build of mm.c, with the tests that need its insides: each invariant, broken in turn. */
#define MM_COUNT_SEARCHES 1
#include <stdio.h>

static char complaint[256];

/* The checker's first complaint is kept for the test to read. */
#define fprintf(stream, ...) (complaint[0] ? 0 : snprintf(complaint, sizeof complaint, __VA_ARGS__))
#include "mm.c"
#undef fprintf

#include "harness.h"

const bool is_tuned = TUNED, has_wide_words = WORD == 8, is_tight = TIGHT;

uint64_t examined_so_far(void)
{
    return blocks_examined;
}

void print_complaint(void)
{
    fputs(complaint, stdout);
}

static char *used, *hole, *other_hole, *slot;

static void build_heap(void)
{
    char *blocks[6];
    start_over((struct heap_rules){0});
    for (size_t i = 0; TUNED && i < 1000; i++)
        slot = mm_malloc(32);
    for (size_t i = 0; i < 6; i++)
        blocks[i] = memset(allocate_apart(2048), 0, 2048 - OVERHEAD);
    release_apart(hole = blocks[1]);
    release_apart(other_hole = blocks[3]);
    used = blocks[2];
    if (TUNED)
        review_caches(true);
    EXPECT(mm_checkheap(__LINE__));
}

static void expect_complaint(const char *words, const char *damage)
{
    if (mm_checkheap(0) || !strstr(complaint, words) || !strstr(complaint, "heap offset"))
        harness_fail(damage, words, 0);
    complaint[0] = '\0';
}

#define BREAK(applies, damage, words)                                                              \
    ((applies) ? (build_heap(), (void)(damage), expect_complaint(words, #damage)) : (void)0)

static void flip(char *word, size_t bits)
{
    store(word, load(word) ^ bits);
}

static void relink_after(char *prev, char *node)
{
    join(prev_node(node), next_node(node));
    link_after(prev, node);
}

static void leave_free_at_top(void)
{
    put_free(extend(64), 64);
    set_prev_free(heap_end, true);
}

static void break_blocks(void)
{
    BREAK(true, mem_sbrk(16), "brk is not");
    BREAK(true, heap_end = heap_brk + ALIGNMENT, "epilogue is misplaced");
    BREAK(true, flip(heap_start + PREAMBLE - NODE, USED), "prologue");
    BREAK(true, flip(heap_end - WORD, 16), "epilogue is damaged");
    BREAK(true, flip(used - WORD, 2048), "too small");
    BREAK(ALIGNMENT == 16, flip(used - WORD, 8), "misaligned");
    BREAK(true, flip(used - WORD, 1 << 24), "past the epilogue");
    BREAK(true, put_free(used, 2048), "not coalesced");
    BREAK(!ALL_FOOTERS, flip(used - WORD, PREV_FREE), "PREV_FREE");
    BREAK(!ALL_FOOTERS, flip(heap_end - WORD, PREV_FREE), "PREV_FREE");
    BREAK(true, flip(used - NODE, 16), "footer differs");
    BREAK(ALL_FOOTERS, flip(other_hole - NODE, 16), "footer differs");
    BREAK(TIGHT, leave_free_at_top(), "left at the top");
    BREAK(TIGHT && !TUNED, largest_free = 16, "larger than largest_free");
    BREAK(TIGHT, (largest_free = SIZE_MAX, newest_free = used), "newest_free");
    BREAK(NEXT_FIT, rover = used + ALIGNMENT, "rover");
}

static void break_lists(void)
{
    BREAK(true, store_link(hole, heap_brk + 64), "leaves the heap");
    BREAK(true, store_link(hole, hole), "not matched");
    BREAK(true, store_link(hole + WORD, used), "not matched");
    BREAK(true, link_after(hole, used), "used block is on a free list");
    BREAK(true, join(prev_node(hole), next_node(hole)), "exactly the free blocks");
    BREAK(BY_ADDRESS, relink_after(other_hole, hole), "address order");
    BREAK(SEGREGATED, relink_after(sentinel_of(0), hole), "wrong bin");
    BREAK(SEGREGATED, filled_bins ^= (uint64_t)1 << bin_of(2048), "bitmap");
    BREAK(SEGREGATED, filled_bins ^= (uint64_t)1 << 60, "bitmap");
}

static void break_small_objects(void)
{
    BREAK(true, (mm_free(slot), mm_free(slot)), "double free");
    BREAK(true, (mm_free(used), mm_free(used)), "double free");
    BREAK(true, push(&caches[1].top, slot), "not of its class");
    BREAK(true, push(&caches[block_class(32)].top, used), "not of its class");
    BREAK(true, page_map[page_of(slot)] ^= 1, "page map and a slab");
    BREAK(true, (widen_page_map(page_of(heap_end)), page_map[page_of(used) + 2] = 1), "in no slab");
    BREAK(true, slab_of(slot)->lent++, "do not add up");
    BREAK(true, slab_of(slot)->spare += 4, "outside its slab");
    BREAK(true, join(slabs_with_spares(32 / ALIGNMENT), slabs_with_spares(32 / ALIGNMENT)),
          "not listed");
    BREAK(true, relink_after(slabs_with_spares(1), slab_of(slot)->node),
          "no spare slot of its class");
}

void test_checker(void)
{
    break_blocks();
    if (!IMPLICIT)
        break_lists();
    if (TUNED)
        break_small_objects();
}
