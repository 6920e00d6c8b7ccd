/* The tuned allocator's own tests. They are linked with tests/allocator, which tests it too. */
#define SOURCE "tuned/tuned.c"
#include "tests/allocator/insides.h"

const size_t model_phases = 16;

static char *slot;

static void build_heap(void)
{
    char *blocks[6];
    start_over((struct heap_rules){0});
    for (size_t i = 0; i < 1000; i++)
        slot = mm_malloc(32);
    for (size_t i = 0; i < 6; i++)
        blocks[i] = memset(allocate_apart(2048), 0, 2048 - OVERHEAD);
    core_free(hole = blocks[1]);
    core_free(other_hole = blocks[3]);
    used = blocks[2];
    review_caches(true);
    EXPECT(mm_checkheap(__LINE__));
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

/* With everything freed and let go, only the current tables are left. */
void expect_no_leaks(void)
{
    release_deferred();
    review_caches(true);
    for (const char *block = first_block; block < heap_end; block += size_of(block))
        EXPECT(!is_used(block) || block == bins || block == (char *)caches ||
               block == (char *)page_map);
}

enum { MANY = 20000 };

static char *objects[MANY];

static void fill_with(size_t size)
{
    start_over((struct heap_rules){0});
    for (size_t i = 0; i < MANY; i++)
        objects[i] = mm_malloc(size);
}

/* With a header each, these would take a quarter or a half more. */
static void test_slots_have_no_header(void)
{
    fill_with(32);
    EXPECT(mem_heapsize() < MANY * 32 * 21 / 20);
}

static void test_slabs_go_back(size_t survivor_every)
{
    fill_with(32);
    const size_t full = mem_heapsize();
    for (size_t i = 0; i < MANY; i++)
        if (i % survivor_every != 3)
            mm_free(objects[i]);
    for (size_t taken = 0; taken < full * 3 / 5; taken += 1100)
        EXPECT(mm_malloc(1100));
    EXPECT(mem_heapsize() == full && mm_checkheap(__LINE__));
}

static void test_holes_are_not_pinned(size_t pin, size_t filler)
{
    enum { PAIRS = 2000 };
    start_over((struct heap_rules){0});
    for (size_t i = 0; i < PAIRS; i++)
        EXPECT(mm_malloc(pin) && (objects[i] = mm_malloc(filler)));
    for (size_t i = 0; i < PAIRS; i++)
        mm_free(objects[i]);
    for (size_t i = 0; i < PAIRS; i++)
        EXPECT(mm_malloc(pin + filler));
    EXPECT(mem_heapsize() < PAIRS * (2 * pin + filler) * 5 / 4);
}

void test_build(void)
{
    break_blocks();
    break_lists();
    break_small_objects();
    test_slots_have_no_header();
    test_slabs_go_back(MANY);
    test_slabs_go_back(70); /* one survivor in nearly every slab */
    for (size_t pin = 24; pin < 8000; pin *= 3)
        test_holes_are_not_pinned(pin, 5 * pin);
    puts("POLICY=tuned");
}
