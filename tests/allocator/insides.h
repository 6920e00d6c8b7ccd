/*
 * Includes the allocator that SOURCE names, with the tests of its insides that hold for mm.c and
 * for whatever is built on it: each invariant, broken in turn. The includer defines build_heap.
 */
#define MM_COUNT_SEARCHES 1
#include <stdio.h>

static char complaint[256];

/* The checker's first complaint is kept for the test to read. */
#define fprintf(stream, ...) (complaint[0] ? 0 : snprintf(complaint, sizeof complaint, __VA_ARGS__))
#include SOURCE
#undef fprintf

#include "tests/allocator/harness.h"

const bool has_wide_words = WORD == 8, is_tight = TIGHT;
const size_t split_flag = SPLIT, chunk_flag = CHUNK;

uint64_t examined_so_far(void)
{
    return blocks_examined;
}

void print_complaint(void)
{
    fputs(complaint, stdout);
}

/* Makes a sound heap that has, in a row, `hole`, `used` and `other_hole`, of 2048 bytes each. */
static void build_heap(void);
static char *used, *hole, *other_hole;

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
    make_hole(extend_heap(64), 64);
    set_prev_free(heap_end, true);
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
    BREAK(true, make_hole(used, 2048), "not coalesced");
    BREAK(!ALL_FOOTERS, flip(used - WORD, PREV_FREE), "PREV_FREE");
    BREAK(!ALL_FOOTERS, flip(heap_end - WORD, PREV_FREE), "PREV_FREE");
    BREAK(true, flip(used - NODE, 16), "footer differs");
    BREAK(ALL_FOOTERS, flip(other_hole - NODE, 16), "footer differs");
    BREAK(TIGHT, leave_free_at_top(), "left at the top");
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
