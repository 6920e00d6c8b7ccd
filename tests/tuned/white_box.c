/* The tuned allocator's own tests. They are linked with tests/allocator, which tests it too. */
#define SOURCE "tuned/tuned.c"
#include "tests/allocator/insides.h"

const size_t model_phases = 16;

static char *slot, *stray;

static char *slot_in_a_full_slab(size_t size)
{
    char *chosen = NULL;
    for (size_t i = 0; i < 2000; i++) {
        char *const object = mm_malloc(size);
        chosen = i < 1500 && entry_at(object) ? object : chosen;
    }
    return first_slot(slab_of(chosen));
}

/* Besides the usual three blocks, a slab with spare slots and a broken one. */
static void build_heap(void)
{
    char *blocks[6];
    start_over((struct heap_rules){0});
    stray = slot_in_a_full_slab(48);
    slot = slot_in_a_full_slab(32);
    for (size_t i = 0; i < 6; i++)
        blocks[i] = memset(extend_heap(2048), 0, 2048 - OVERHEAD);
    mm_free(slot + (size_t)3 * 32);
    mm_free(stray + (size_t)3 * 48);
    core_free(hole = blocks[1]);
    core_free(other_hole = blocks[3]);
    used = blocks[2];
    review_stacks(true);
    break_slab(slab_of(stray), slot_class(48));
    widen_bins();
    sort_inbox(next_node(inbox()));
    EXPECT(mm_checkheap(__LINE__));
}

static void break_bins(void)
{
    BREAK(true, relink_after(bin_at(1), hole), "wrong bin");
    BREAK(true, *bitmap_word(bin_for(2048)) ^= bit(bin_for(2048)), "bitmap");
    BREAK(true, largest_binned = 2000, "largest_binned");
}

static void break_stacks(void)
{
    BREAK(true, (mm_free(slot), mm_free(slot)), "double free");
    BREAK(true, (mm_free(used), mm_free(used)), "double free");
    BREAK(true, push(&stacks[slot_class(16)], slot), "not of its class");
    BREAK(true, push(&stacks[slot_class(16)], stray), "not of its class");
    BREAK(true, push(&stacks[block_class(32)], used), "not of its class");
    BREAK(true, popped++, "cached bytes");
}

static void break_slab_records(void)
{
    BREAK(true, page_map[page_of(slot)] += ALIGNMENT, "slab");
    BREAK(true, page_map[0] = 1, "in no slab");
    BREAK(true, slab_of(slot)->lent++, "do not add up");
    BREAK(true, slab_of(slot)->spare += 4, "outside its slab");
    BREAK(true, spare_bytes++, "spare_bytes");
    BREAK(true, list_remove(slab_of(slot)->node), "not listed");
    BREAK(true, relink_after(slabs_with_spares(slot_class(64)), slab_of(slot)->node),
          "no spare slot of its class");
    BREAK(true, set_uncut_slots(slab_of(stray), 3), "broken slab's bitmap");
    BREAK(true, set_uncut_slots(slab_of(stray), uncut_slots(slab_of(stray)) | bit(3)),
          "run of slots");
}

/* With everything freed and let go, no block is left, not even a table. */
void expect_no_leaks(void)
{
    EXPECT(!find_last_room(HEAP_REACH) && heap_end == first_block());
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
    for (size_t taken = 0; taken < full * 3 / 5; taken += 1000)
        EXPECT(mm_malloc(1000));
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
    break_bins();
    break_stacks();
    break_slab_records();
    test_slots_have_no_header();
    test_slabs_go_back(MANY);
    test_slabs_go_back(70); /* one survivor in nearly every slab */
    for (size_t pin = 24; pin < 8000; pin *= 3)
        test_holes_are_not_pinned(pin, 5 * pin);
    if (POINTER_LINKS)
        printf("POLICY=tuned WORD=%d\n", WORD);
    else
        puts("POLICY=tuned");
}
