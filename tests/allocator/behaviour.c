/* Works out a build's policy from what it does, so each probe fails under every other policy. */
#include <string.h>

#include "driver/support/kit.h"
#include "harness.h"

enum { SMALL = 1030, LARGE = 1200, MOST_HOLES = 48 }; /* The two sizes share a bin. */

static char *holes[MOST_HOLES];

/* Lays out blocks with a guard after each, in a heap that has no other room and cannot grow. */
static void lay_out(const size_t sizes[], size_t count)
{
    start_over((struct heap_rules){0});
    mm_free(mm_malloc(100000));
    for (size_t i = 0; i < count; i++) {
        holes[i] = mm_memalign(ALIGNMENT, sizes[i]); /* It never sorts by size. */
        EXPECT(mm_memalign(ALIGNMENT, LARGE) && (i == 0 || holes[i] > holes[i - 1]));
    }
    heap_rules.limit = mem_heapsize();
    for (size_t size = 1 << 16; size > 0; size /= 2)
        while (mm_malloc(size))
            continue;
}

static void make_holes(const size_t sizes[], size_t count)
{
    lay_out(sizes, count);
    for (size_t i = 0; i < count; i++)
        mm_free(holes[i]);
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

static const char *observe_fit(void)
{
    const size_t head = strcmp(observe_order(), "lifo") == 0 ? 2 : 0;
    make_holes((const size_t[]){LARGE, SMALL, LARGE}, 3);
    if (hole_taken_by(SMALL) == 1)
        return "best";
    make_holes((const size_t[]){SMALL, LARGE, SMALL}, 3);
    EXPECT(hole_taken_by(LARGE) == 1);
    const size_t taken = hole_taken_by(SMALL);
    return taken == head ? "first" : taken == 2 - head ? "next" : "?";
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
    return passed == 0                         ? "segregated"
           : passed == EACH_SIDE               ? "explicit"
           : passed >= (uint64_t)2 * EACH_SIDE ? "implicit"
                                               : "?";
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
    const bool has_chunk = mem_heapsize() > 4096, moves = mm_realloc(block, 200) != block;
    return has_chunk && moves ? "textbook" : !has_chunk && !moves ? "tight" : "?";
}

void print_observed_policy(void)
{
    size_t usable;
    const size_t smallest_block = spacing_of(1, &usable);
    const size_t word = smallest_block / 4, tags = (smallest_block - usable) / word;
    printf("LIST=%s FIT=%s ORDER=%s WORD=%zu FOOTERS=%s PLACE=%s\n", observe_list(), observe_fit(),
           observe_order(), word,
           tags == 1   ? "free"
           : tags == 2 ? "all"
                       : "?",
           observe_place());
}
