/* The tuned allocator's own tests. They are linked with tests/allocator, which tests it too. */
#define SOURCE "tuned/tuned.c"
#include "tests/allocator/insides.h"

#include "tools/mmtrace/dice.h"

const size_t model_phases = 16;

static char *slot, *unsorted;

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
    unsorted = slot_in_a_full_slab(48);
    slot = slot_in_a_full_slab(32);
    for (size_t i = 0; i < 6; i++)
        blocks[i] = memset(extend_heap(2048), 0, 2048 - OVERHEAD);
    mm_free(slot + (size_t)3 * 32);
    mm_free(unsorted + (size_t)3 * 48);
    core_free(hole = blocks[1]);
    core_free(other_hole = blocks[3]);
    used = blocks[2];
    review_stacks(true);
    break_slab(slab_of(unsorted), slot_class(48));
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
    BREAK(true, push(&stacks[slot_class(16)], unsorted), "not of its class");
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
    BREAK(true, set_uncut_slots(slab_of(unsorted), 3), "broken slab's bitmap");
    BREAK(true, set_uncut_slots(slab_of(unsorted), uncut_slots(slab_of(unsorted)) | bit(3)),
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

/* Two copies are live at a time, so the heap should never need a third place for one. */
static void test_growing_copies_take_turns(void)
{
    start_over((struct heap_rules){0});
    for (size_t i = 0; i < 1000; i++)
        mm_malloc(24);
    char *buffer = NULL;
    const size_t before = mem_heapsize();
    for (size_t size = 50000; size < 200000; size += 500) {
        char *const copy = mm_malloc(size);
        mm_free(buffer);
        buffer = copy;
        EXPECT(mem_heapsize() < before + size * 9 / 4);
    }
}

/* ---- The bounds that docs/tuned.md states ---- */

static size_t used_bytes_between(const char *from, const char *to)
{
    size_t bytes = 0;
    for (const char *block = first_block(); block < heap_end; block += size_of(block))
        if (is_used(block) && block >= from && block < to)
            bytes += size_of(block);
    return bytes;
}

/* Frees one slab's slots in a random order, and breaks it when `break_at` are left. */
static void test_broken_slab(size_t size, size_t break_at, uint64_t seed)
{
    start_over((struct heap_rules){0});
    char *const start = slot_in_a_full_slab(size), *const end = slab_of(start)->node;
    size_t live = slot_count(slab_of(start), size);
    for (size_t i = 0; i < live; i++)
        objects[i] = memset(start + i * size, 0xee, size);
    for (break_at = min(break_at, live - 1); live > 0;) {
        char **const chosen = &objects[dice_between(&seed, 0, --live)];
        EXPECT(kit_count_leading(*chosen, size, 0xee) == size && mm_usable_size(*chosen) >= size);
        mm_free(*chosen);
        *chosen = objects[live];
        sort_unsorted_frees();
        review_stacks(true);
        if (live == break_at)
            break_slab(slab_of(start), slot_class(size));
        const size_t most = live * (block_size_for(size) + MIN_BLOCK) + SLAB_TAIL + 2 * size;
        EXPECT(live > break_at || used_bytes_between(start, end) <= most);
        EXPECT(live % 4 != 1 || mm_checkheap(__LINE__));
    }
    EXPECT(used_bytes_between(start, end) == 0 && !entry_at(start) && !entry_at(end));
}

/* Sizes drift and most objects die in waves, so that stacks and slabs are often left idle. */
static void test_heap_grows_only_when_little_is_held(uint64_t seed)
{
    start_over((struct heap_rules){0});
    memset(objects, 0, sizeof objects);
    size_t undue_growth = 0;
    for (size_t turn = 0; turn < 3 * (size_t)MANY; turn++) {
        const size_t wave = turn / 5000, size = 16 * dice_between(&seed, 1 + wave, 2 + wave);
        for (size_t i = 0; turn % 5000 == 0 && i < MANY; i++) {
            if (!dice_one_in(&seed, 4)) {
                mm_free(objects[i]);
                objects[i] = NULL;
            }
        }
        char **const place = &objects[dice_between(&seed, 0, MANY - 1)];
        mm_free(*place);
        const size_t before = heap_size();
        *place = mm_malloc(size);
        const bool holds_little = cached_bytes() <= cached_allowance() && !has_too_many_spares();
        undue_growth = holds_little ? 0 : undue_growth + heap_size() - before;
        EXPECT(undue_growth <= (size_t)3 * MOST_PAGES * PAGE); /* a refill, and a table */
    }
    EXPECT(mm_checkheap(__LINE__));
}

/* One hole fits, and many in its bin do not. Wherever it lies, a full heap must find it. */
static void test_full_heap_finds_a_buried_fit(size_t fitting)
{
    enum { HOLES = 300, SIZE = 2200 };
    start_over((struct heap_rules){0});
    for (size_t i = 0; i < HOLES; i++)
        EXPECT((objects[i] = mm_malloc(i == fitting ? SIZE : SIZE - 64)) && mm_malloc(SIZE));
    heap_rules.limit = mem_heapsize();
    for (size_t i = 0; i < HOLES; i++)
        mm_free(objects[i]);
    EXPECT(mm_malloc(SIZE) == objects[fitting]);
}

/* Whichever end of the bin a search starts from, it must work its way to the fits in the middle. */
static void test_buried_fits_come_to_light(void)
{
    enum { THIRD = 320, SIZE = 2200 };
    start_over((struct heap_rules){0});
    for (size_t i = 0; i < (size_t)3 * THIRD; i++)
        EXPECT((objects[i] = mm_malloc(i / THIRD == 1 ? SIZE : SIZE - 64)) && mm_malloc(SIZE));
    for (size_t i = 0; i < (size_t)3 * THIRD; i++)
        mm_free(objects[i]);
    const size_t before = mem_heapsize();
    for (size_t i = 0; i < THIRD; i++)
        mm_malloc(SIZE);
    EXPECT(mem_heapsize() - before < (size_t)(THIRD / MANY_PROBES + 2) * SIZE);
}

/* A large block in a broken slab's gap counts for little while it waits, but must not be missed. */
static void test_unsorted_frees_are_reused(void)
{
    enum { SIZE = 1200 };
    fill_with(32);
    for (size_t i = 0; i < MANY; i++)
        if (i % 63 > 1)
            mm_free(objects[i]);
    review_stacks(true);
    break_slabs(0);
    const size_t full = mem_heapsize();
    size_t count = 0;
    while (mem_heapsize() == full)
        objects[count++] = mm_malloc(SIZE);
    const size_t grown = mem_heapsize();
    for (size_t i = 0; i < count; i++)
        mm_free(objects[i]);
    EXPECT(stacks[UNSORTED]);
    for (size_t i = 0; i < count; i++)
        mm_malloc(SIZE);
    EXPECT(mem_heapsize() == grown);
}

/* Rebuilding the bins takes a pass over every hole, and cannot help here. */
static void test_a_refusal_keeps_the_bins(void)
{
    start_over((struct heap_rules){0});
    for (size_t i = 0; i < 1000; i++)
        EXPECT((objects[i] = mm_malloc(1000)) && mm_malloc(1000));
    for (size_t i = 0; i < 1000; i++)
        mm_free(objects[i]);
    EXPECT(mm_malloc(2000) && bin_count > 0);
    heap_rules.limit = mem_heapsize();
    EXPECT(!mm_malloc(heap_rules.limit) && bin_count > 0);
}

static void test_search_is_short(void)
{
    enum { SIZE = 2200 };
    start_over((struct heap_rules){0});
    for (size_t i = 0; i < 1000; i++)
        EXPECT((objects[i] = mm_malloc(SIZE - 64)) && mm_malloc(SIZE));
    for (size_t i = 0; i < 1000; i++)
        mm_free(objects[i]);
    mm_malloc(SIZE); /* This one makes the bins. */
    const uint64_t before = examined_so_far();
    for (size_t i = 0; i < 100; i++)
        mm_malloc(SIZE);
    EXPECT(examined_so_far() - before <= (uint64_t)100 * 2 * MANY_PROBES);
}

static void test_tables_make_way(void)
{
    fill_with(32);
    const size_t full = mem_heapsize();
    for (size_t i = 0; i < MANY; i++)
        mm_free(objects[i]);
    EXPECT(mm_malloc(full - 100) && mem_heapsize() == full && mm_malloc(32));
}

static void test_shrinking_needs_no_room(void)
{
    fill_with(128);
    heap_rules.limit = mem_heapsize();
    while (mm_malloc(1))
        continue;
    EXPECT(mm_realloc(objects[MANY / 2], 1) == objects[MANY / 2]);
}

static void test_bounds(void)
{
    for (size_t size = SMALLEST_SLOT; size <= LARGEST_SLOT; size += size)
        for (size_t break_at = 1; break_at < MOST_SLOTS; break_at += break_at + 5)
            test_broken_slab(size, break_at, size + break_at);
    test_heap_grows_only_when_little_is_held(1);
    for (size_t fitting = 10; fitting < 300; fitting += 70)
        test_full_heap_finds_a_buried_fit(fitting);
    test_buried_fits_come_to_light();
    test_unsorted_frees_are_reused();
    test_a_refusal_keeps_the_bins();
    test_search_is_short();
    test_tables_make_way();
    test_shrinking_needs_no_room();
}

void test_build(void)
{
    break_blocks();
    break_lists();
    break_bins();
    break_stacks();
    break_slab_records();
    test_bounds();
    test_growing_copies_take_turns();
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
