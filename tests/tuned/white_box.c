/* The tuned allocator's own tests. They are linked with tests/allocator, which tests it too. */
#define SOURCE "tuned/tuned.c"
#include "tests/allocator/insides.h"

#include "tools/mmtrace/dice.h"

const bool is_tight = true;
const size_t split_flag = 0, chunk_flag = 0, model_phases = 16;

static bool is_built_mapped;
static char *object;

/* Besides the usual three blocks, an object, and a crumb if there are such. */
static void build_heap(void)
{
    char *blocks[8];
    start_over((struct heap_rules){0});
    for (size_t i = 0; i < (is_built_mapped ? 4000 : 200); i++)
        object = mm_malloc(is_built_mapped ? 32 : 32 - WORD);
    for (size_t i = 0; i < 8; i++)
        blocks[i] = memset(allocate(NULL, i == 6 ? MIN_BLOCK : 2048), 0, i == 6 ? 8 : 2048 - WORD);
    release(hole = blocks[1]);
    release(other_hole = blocks[3]);
    release(blocks[6]);
    used = blocks[2];
    young_searches = 0;
    widen_bins();
    hole = used - free_bytes_below(used); /* The table may have taken some of it. */
    EXPECT(is_mapped(used) == is_built_mapped && mm_checkheap(__LINE__));
}

static void break_blocks(void)
{
    BREAK(true, mem_sbrk(16), "brk is not");
    BREAK(!is_built_mapped, flip(used - WORD, 2048), "too small");
    BREAK(true, flip(hole + NODE, 4), "misaligned");
    BREAK(true, flip(hole + NODE, 1 << 24), "past the top");
    BREAK(true, set_edge(is_built_mapped, used, false), "does not end at an edge");
    BREAK(true, flip(used - NODE, 16), "footer is wrong");
    BREAK(is_built_mapped, set_bits(other_hole + 1024, PLAIN_BITS), "map is wrong");
    BREAK(is_built_mapped, set_bits(used + 2048 - GRANULE, PLAIN_BITS), "map is wrong");
}

static void break_bins(void)
{
    break_links();
    BREAK(true, relink_after(ring_of(0), other_hole), "wrong bin");
    BREAK(true, *bitmap_word(bin_of(2048)) = 0, "bitmap");
    BREAK(true, largest_hole = 2000, "largest_hole");
    BREAK(HAS_CRUMBS, crumb_links(CRUMB)[0] += MIN_BLOCK, "crumb's link");
}

static void break_stacks(void)
{
    BREAK(true, (mm_free(object), mm_free(object)), "double free");
    BREAK(true, (mm_free(used), mm_free(used)), "double free");
    BREAK(true, stacks[32 / GRANULE] = used, "not of its class");
    BREAK(true, popped++, "idle bytes");
}

/* With everything freed and let go, no block is left but the map and its fence. */
void expect_no_leaks(void)
{
    EXPECT(!allocate_in_full_heap(HEAP_REACH));
    clear_the_way(0);
    bool is_hole = false;
    for (char *block = heap_start + PREAMBLE; block < heap_top;
         block += is_hole ? hole_size(block) : size_of(block)) {
        is_hole = !is_hole && is_edge(is_mapped(block), block);
        EXPECT(is_hole || block == map_table() || block == mapped_end - FENCE);
    }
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
static void test_objects_lose_their_headers(void)
{
    fill_with(32);
    const size_t size = mem_heapsize();
    size_t count = MANY; /* A map that has just moved has left room for more. */
    while (mm_malloc(32) && mem_heapsize() == size)
        count++;
    EXPECT(size < count * 32 * 21 / 20);
}

static void test_objects_go_back(size_t survivor_every)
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

/* Two copies are live at a time, so once the habit has shown, none should need a third place. */
static void test_growing_copies_take_turns(void)
{
    enum { FIRST = 50000 };
    start_over((struct heap_rules){0});
    for (size_t i = 0; i < 1000; i++)
        mm_malloc(24);
    char *buffer = NULL;
    const size_t before = mem_heapsize();
    for (size_t size = FIRST; size < (size_t)10 * FIRST; size += 500) {
        char *const copy = mm_malloc(size);
        mm_free(buffer);
        buffer = copy;
        EXPECT(mem_heapsize() < before + FIRST + size * 9 / 4);
    }
}

/* ---- The bounds that docs/tuned.md states ---- */

/* Sizes drift and most objects die in waves, so that stacks are often left idle. */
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
        const bool holds_little = idle_bytes() <= idle_allowance() + LARGEST_BATCH;
        undue_growth = holds_little ? 0 : undue_growth + heap_size() - before;
        EXPECT(undue_growth <= heap_size() / 32); /* a new map */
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

/* Rebuilding the bins takes a pass over every hole, and cannot help here. */
static void test_a_refusal_keeps_the_bins(void)
{
    start_over((struct heap_rules){0});
    for (size_t i = 0; i < 1000; i++)
        EXPECT((objects[i] = mm_malloc(1000)) && mm_malloc(1000));
    for (size_t i = 0; i < 1000; i++)
        mm_free(objects[i]);
    for (size_t i = 0; i < 10; i++)
        EXPECT(mm_malloc(900));
    EXPECT(last_bin > 0);
    heap_rules.limit = mem_heapsize();
    EXPECT(!mm_malloc(heap_rules.limit) && last_bin > 0);
}

static void test_search_is_short(void)
{
    enum { SIZE = 2200 };
    start_over((struct heap_rules){0});
    for (size_t i = 0; i < 1000; i++)
        EXPECT((objects[i] = mm_malloc(SIZE - 64)) && mm_malloc(SIZE));
    for (size_t i = 0; i < 1000; i++)
        mm_free(objects[i]);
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
    EXPECT(mm_malloc(full - full / 25) && mem_heapsize() == full && mm_malloc(32));
}

static void test_shrinking_needs_no_room(void)
{
    fill_with(128);
    heap_rules.limit = mem_heapsize();
    while (mm_malloc(1))
        continue;
    EXPECT(mm_realloc(objects[MANY / 2], 1) == objects[MANY / 2]);
}

/* The 2016 lab's emulated heap lets nothing be touched in proportion to a block. */
static void test_map_costs_nothing_for_a_large_block(void)
{
    enum { LARGE = 100 << 20 };
    fill_with(32);
    const size_t before = mem_heapsize();
    EXPECT(mm_malloc(LARGE));
    for (size_t i = 0; i < 1000; i++)
        EXPECT(mm_malloc(32));
    EXPECT(mem_heapsize() < before + LARGE + LARGE / 1000 && !is_map_open());
}

/* The map has closed by then, so such a request would usually take more. */
static void test_full_heap_needs_no_room_for_a_header(size_t size)
{
    fill_with(size);
    EXPECT(mm_malloc(mem_heapsize()));
    heap_rules.limit = mem_heapsize();
    while (mm_malloc(1))
        continue;
    mm_free(objects[MANY / 2]);
    EXPECT(mm_malloc(size) == objects[MANY / 2] && mm_checkheap(__LINE__));
}

/* Large blocks close the map and objects open it again, among blocks that are resized and freed. */
static void test_map_opens_and_closes(uint64_t seed)
{
    static size_t sizes[3000];
    size_t changes = 0;
    start_over((struct heap_rules){.start_offset = (size_t)seed * 24});
    memset(objects, 0, sizeof objects);
    for (size_t turn = 0; turn < 4 * KIT_COUNT(sizes); turn++) {
        const size_t at = turn % 4 == 1 ? dice_between(&seed, 0, turn / 4) : turn / 4;
        const size_t size = turn % 1500 == 1499      ? heap_size() / 4
                            : dice_one_in(&seed, 30) ? dice_spread(&seed, 400, 4000)
                                                     : 16 * dice_between(&seed, 1, 4);
        const bool was_open = is_map_open();
        EXPECT(mm_malloc(32)); /* These make the map pay. */
        char *const block = mm_realloc(objects[at], size);
        const size_t kept = objects[at] ? min(size, sizes[at]) : 0;
        EXPECT(kit_count_leading(block, kept, (unsigned char)at) == kept);
        objects[at] = memset(block, (int)at, sizes[at] = size);
        changes += was_open != is_map_open();
        EXPECT((was_open == is_map_open() && turn % 512 != 0) || mm_checkheap(__LINE__));
    }
    EXPECT(changes >= 3);
}

/* Blocks of these sizes lose nothing to a header, so the map must not follow them for long. */
static void test_map_closes_when_it_stops_paying(size_t request)
{
    start_over((struct heap_rules){0});
    for (size_t i = 0; i < 1000; i++)
        mm_malloc(32);
    EXPECT(is_map_open());
    while (mem_heapsize() < 4 << 20)
        EXPECT(mm_malloc(request));
    EXPECT(!is_map_open() && offset_of(mapped_end) < 2 << 20 && mm_checkheap(__LINE__));
}

/* At 32 bits the heap lies high, and a map covers more than the heap. */
static void test_map_ends_in_the_address_space(void)
{
    start_over((struct heap_rules){0});
    char *const low = mm_malloc(32);
    EXPECT(mm_malloc(sizeof(size_t) == 4 ? 980 << 20 : 1 << 20));
    waste = UINT32_MAX; /* so that it pays */
    extend_map(FIRST_REACH);
    EXPECT(is_mapped(low) && is_map_open() && mm_malloc(32));
}

/* A few dozen blocks that come and go never earn a table of stacks. */
static void test_small_heaps_reuse_holes(uint64_t seed)
{
    start_over((struct heap_rules){0});
    memset(objects, 0, sizeof objects);
    for (size_t turn = 0; turn < 300; turn++) {
        const size_t at = dice_between(&seed, 0, min(turn / 2, 24));
        mm_free(objects[at]);
        objects[at] = mm_malloc(dice_between(&seed, 100, 250));
    }
    EXPECT(mem_heapsize() > LEAST_CLASS_HEAP && top_class == 0);
}

/* Whatever the order of its holes, a young heap takes the smallest that fits. */
static void test_young_heaps_take_the_best_fit(uint64_t seed)
{
    enum { HOLES = 8 };
    start_over((struct heap_rules){0});
    const size_t first = dice_between(&seed, 0, HOLES - 1);
    for (size_t i = 0; i < 2 * (size_t)HOLES; i++)
        objects[i] = mm_malloc(600 + 64 * ((first + i / 2 * 3) % HOLES));
    for (size_t i = 0; i < 2 * (size_t)HOLES; i += 2)
        mm_free(objects[i]);
    EXPECT(mm_malloc(590 + 64 * ((first + 3) % HOLES) - 16) == objects[2] && last_bin == 0);
}

static void test_bounds(void)
{
    test_heap_grows_only_when_little_is_held(1);
    for (size_t fitting = 10; fitting < 300; fitting += 70)
        test_full_heap_finds_a_buried_fit(fitting);
    test_buried_fits_come_to_light();
    test_map_costs_nothing_for_a_large_block();
    for (size_t size = 16; size <= 64; size += 8)
        test_full_heap_needs_no_room_for_a_header(size);
    test_a_refusal_keeps_the_bins();
    test_search_is_short();
    test_tables_make_way();
    test_shrinking_needs_no_room();
}

void test_build(void)
{
    for (int mapped = 0; mapped < 2; mapped++) {
        is_built_mapped = mapped;
        break_blocks();
        break_bins();
        break_stacks();
    }
    for (uint64_t seed = 0; seed < 4; seed++) {
        test_map_opens_and_closes(seed);
        test_small_heaps_reuse_holes(seed);
        test_young_heaps_take_the_best_fit(seed);
    }
    for (size_t size = 64; size <= 1024; size *= 4)
        test_map_closes_when_it_stops_paying(size - WORD);
    test_map_ends_in_the_address_space();
    test_copy_to_grow();
    test_bounds();
    test_growing_copies_take_turns();
    test_objects_lose_their_headers();
    test_objects_go_back(MANY);
    test_objects_go_back(70);
    for (size_t pin = 24; pin < 8000; pin *= 3)
        test_holes_are_not_pinned(pin, 5 * pin);
    if (POINTER_LINKS)
        printf("POLICY=tuned WORD=%d\n", WORD);
    else
        puts("POLICY=tuned");
}
