/*
 * Includes the allocator that SOURCE names, with a way to break each of its invariants in turn. The
 * includer defines build_heap.
 */
#define MM_COUNT_SEARCHES 1
#include <stdio.h>

static char complaint[256];

/* The checker's first complaint is kept for the test to read. */
#define fprintf(stream, ...) (complaint[0] ? 0 : snprintf(complaint, sizeof complaint, __VA_ARGS__))
#include SOURCE
#undef fprintf

#include "tests/allocator/harness.h"

const bool has_wide_words = WORD == 8;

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
    join(node, next_node(prev));
    join(prev, node);
}

static void break_links(void)
{
    BREAK(true, store(hole, POINTER_LINKS ? (size_t)heap_brk : offset_of(heap_brk)),
          "leaves the heap");
    BREAK(true, store(hole, load(next_node(hole) + WORD)), "not matched");
    BREAK(true, flip(hole + WORD, 16), "not matched");
    BREAK(true, join(prev_node(hole), next_node(hole)), "do not hold exactly");
}
