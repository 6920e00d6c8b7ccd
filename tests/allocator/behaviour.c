/* Works out a build's policy from what it does, so each probe fails under every other policy. */
#include <string.h>

#include "driver/support/support.h"
#include "harness.h"

enum { SMALL = 1030, LARGE = 1200, MOST_HOLES = 48 }; /* The two sizes share a bin. */

static char *holes[MOST_HOLES];

/* Lays out blocks with two guards after each, in a heap that has no other room and cannot grow. */
static void lay_out(const size_t sizes[], size_t count)
{
    start_over((struct heap_rules){0});
    mm_free(mm_malloc(200000));
    for (size_t i = 0; i < count; i++) {
        holes[i] = mm_memalign(ALIGNMENT, sizes[i]); /* It never sorts by size. */
        EXPECT(mm_memalign(ALIGNMENT, LARGE) && mm_memalign(ALIGNMENT, LARGE));
        EXPECT(i == 0 || holes[i] > holes[i - 1]);
    }
    heap_rules.limit = mem_heapsize();
    for (size_t size = 1 << 16; size > 0; size /= 2)
        while (mm_malloc(size))
            continue;
}

static size_t hole_taken_by(size_t size)
{
    const char *const block = mm_memalign(ALIGNMENT, size);
    size_t hole = 0;
    while (hole < MOST_HOLES && holes[hole] != block)
        hole++;
    return hole;
}

static const char *observe_order(void)
{
    lay_out((const size_t[]){SMALL, SMALL, SMALL}, 3);
    mm_free(holes[1]);
    mm_free(holes[0]);
    mm_free(holes[2]);
    const size_t taken = hole_taken_by(SMALL);
    return taken == 0 ? "address" : taken == 1 ? "fifo" : taken == 2 ? "lifo" : "?";
}

/* Whatever the order, a list then has these holes in this order. */
static void make_holes(const size_t sizes[], size_t count)
{
    const bool is_lifo = strcmp(observe_order(), "lifo") == 0;
    lay_out(sizes, count);
    for (size_t i = 0; i < count; i++)
        mm_free(holes[is_lifo ? count - 1 - i : i]);
}

static const char *observe_fit(void)
{
    /* Hole 0 is too small. Hole 4 is the fourth that fits, and hole 5 fits better still. */
    make_holes((const size_t[]){1024, 1160, 1120, 1200, 1090, 1070, 1240, 1160}, 8);
    const size_t chosen = hole_taken_by(1050);
    if (chosen != 1)
        return chosen == 4 ? "good" : chosen == 5 ? "best" : chosen == 6 ? "worst" : "?";
    make_holes((const size_t[]){SMALL, LARGE, SMALL}, 3);
    EXPECT(hole_taken_by(LARGE) == 1);
    const size_t taken = hole_taken_by(SMALL);
    return taken == 0 ? "first" : taken == 2 ? "next" : "?";
}

/* Whatever the fit, the largest of several bins' holes is taken only by worst fit. */
static void expect_fit_across_bins(const char *fit)
{
    make_holes((const size_t[]){400, 9000, 2000}, 3);
    EXPECT(hole_taken_by(300) == (strcmp(fit, "worst") == 0));
}

/* With the one hole that fits in the middle, what does a search pass on its way there? */
static const char *observe_list(void)
{
    enum { EACH_SIDE = 20, COUNT = 2 * EACH_SIDE + 1 };
    size_t sizes[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        sizes[i] = i == EACH_SIDE ? LARGE : 100;
    make_holes(sizes, COUNT);
    const uint64_t before = examined_so_far();
    EXPECT(hole_taken_by(LARGE) == EACH_SIDE);
    const uint64_t passed = examined_so_far() - before - 1;
    return passed == 0 ? "segregated" : passed <= (uint64_t)2 * EACH_SIDE ? "explicit" : "implicit";
}

static size_t spacing_of(size_t size, size_t *usable)
{
    start_over((struct heap_rules){0});
    char *const first = mm_malloc(size);
    *usable = mm_usable_size(first);
    return (size_t)((char *)mm_malloc(size) - first);
}

static const char *observe_place(void)
{
    start_over((struct heap_rules){0});
    void *const block = mm_malloc(100);
    return mm_realloc(block, 200) != block ? "textbook" : "tight";
}

/* A remainder is split off exactly when it reaches SPLIT, can be a block, and is no sliver. */
static void expect_split(size_t smallest_block)
{
    for (size_t rest = 0; rest < split_flag + 2 * smallest_block; rest += ALIGNMENT) {
        const bool splits = rest >= split_flag && rest >= smallest_block;
        const bool is_sliver = is_tight && rest < 2 * (size_t)ALIGNMENT; /* beside a large block */
        make_holes((const size_t[]){LARGE}, 1);
        char *block = mm_malloc(LARGE);
        const size_t whole = mm_usable_size(block);
        mm_free(block);
        block = mm_malloc(whole - rest);
        EXPECT(mm_usable_size(block) == (splits && !is_sliver ? whole - rest : whole));
        if (is_tight && rest > 0) { /* Likewise when realloc shrinks a block. */
            start_over((struct heap_rules){0});
            const size_t least = mm_usable_size(mm_malloc(1));
            block = mm_realloc(mm_malloc(least + rest), least);
            EXPECT(mm_usable_size(block) == (splits ? least : least + rest));
        }
    }
}

/* However it is asked for, the heap grows by at least CHUNK, and by no more than it must. */
static void expect_chunk(void)
{
    start_over((struct heap_rules){0});
    size_t growths = 0;
    void *block = NULL;
    for (size_t size = 100; size < 6000; size += 70) {
        const size_t before = mem_heapsize();
        block = size % 3 == 0   ? mm_malloc(size)
                : size % 3 == 1 ? mm_realloc(block, size)
                                : mm_memalign(64, size);
        const size_t growth = mem_heapsize() - before, needed = size + size / 8 + 160;
        EXPECT(growth == 0 || growth >= chunk_flag);
        EXPECT(growth < chunk_flag + ALIGNMENT || growth <= needed);
        growths += growth > 0;
    }
    EXPECT(growths > 10);
}

void print_observed_policy(void)
{
    size_t usable;
    const size_t smallest_block = spacing_of(1, &usable);
    const size_t word = smallest_block / 4, tags = (smallest_block - usable) / word;
    expect_fit_across_bins(observe_fit());
    expect_split(smallest_block);
    expect_chunk();
    printf("LIST=%s FIT=%s ORDER=%s WORD=%zu FOOTERS=%s PLACE=%s SPLIT=%zu CHUNK=%zu\n",
           observe_list(), observe_fit(), observe_order(), word,
           tags == 1   ? "free"
           : tags == 2 ? "all"
                       : "?",
           observe_place(), split_flag, chunk_flag);
}
