/* The kinds of fault that small allocators are known for. */
#include <string.h>

#include "driver/support/support.h"
#include "harness.h"

enum { SMALL_HEAP = 1 << 20 };

static void expect_refused(size_t size, char *kept)
{
    EXPECT(!mm_malloc(size) && !mm_calloc(1, size) && !mm_calloc(size, 1));
    EXPECT(!mm_realloc(NULL, size) && !mm_realloc(kept, size) && !mm_memalign(64, size));
    EXPECT(strcmp(kept, "kept") == 0);
}

/* Sizes that wrap when rounded, or look small or negative once narrowed. */
static void test_huge_sizes(void)
{
    start_over((struct heap_rules){.limit = SMALL_HEAP});
    char *const kept = memcpy(mm_malloc(8), "kept", sizeof "kept");
    for (size_t nearly = 0; nearly < 40; nearly++) {
        mm_free(mm_malloc(1 + nearly)); /* A freed block must not be taken for a match. */
        expect_refused(SIZE_MAX - nearly, kept);
        expect_refused(SIZE_MAX - 0xffff - 20 + nearly, kept);
        for (size_t power = SMALL_HEAP * (size_t)2; power != 0; power *= 2)
            expect_refused(power - 20 + nearly, kept);
    }
    EXPECT(!mm_memalign(SIZE_MAX / 2 + 1, 8));
    EXPECT(mm_malloc(100) && mm_checkheap(__LINE__));
}

static void test_zero_and_null(void)
{
    start_over((struct heap_rules){0});
    mm_free(NULL);
    mm_free(mm_malloc(1));
    EXPECT(!mm_malloc(0) && !mm_calloc(0, 8) && !mm_calloc(8, 0) && !mm_realloc(NULL, 0));
    void *const block = mm_realloc(NULL, 40);
    EXPECT(block && !mm_realloc(block, 0) && mm_malloc(40) == block);
}

static void test_calloc(void)
{
    start_over((struct heap_rules){0});
    for (size_t count = 2; count != 0; count *= 2)
        EXPECT(!mm_calloc(count, SIZE_MAX / count + 2) && !mm_calloc(SIZE_MAX / count + 2, count));
    void *const used = memset(mm_malloc(300), 0xff, 300);
    mm_free(used);
    void *const reused = mm_calloc(30, 10);
    EXPECT(reused == used && kit_count_leading(reused, 300, 0) == 300);
}

/* On both sides of every size class's edge, and past the last one. */
static void test_freed_block_is_found_again(void)
{
    for (size_t power = 16; power <= 1 << 23; power *= 2) {
        for (size_t size = power - 12; size < 2 * power;
             size += size % 8 ? 12 : power / 4 - 12 + (size_t)(power < 64) * 16) {
            start_over((struct heap_rules){0});
            void *const block = mm_malloc(size);
            EXPECT(block && mm_malloc(size));
            heap_rules.limit = mem_heapsize();
            while (mm_malloc(size))
                continue;
            mm_free(block);
            EXPECT(mm_checkheap(__LINE__) && mm_malloc(size) == block);
        }
    }
}

static void test_full_heap_recovers(void)
{
    void *chain = NULL;
    start_over((struct heap_rules){.limit = 1 << 16});
    for (void **link; (link = mm_malloc(32)); chain = link)
        *link = chain;
    while (chain) {
        void *const next = *(void **)chain;
        mm_free(chain);
        chain = next;
    }
    EXPECT(mm_malloc(1 << 14) && mm_checkheap(__LINE__));
}

/* However little was freed, and however it is asked for, a full heap must give it out again. */
static void test_full_heap_reuses_a_little(int way)
{
    void *first[12];
    start_over((struct heap_rules){.limit = SMALL_HEAP / 4});
    for (size_t i = 0; i < 1000; i++)
        first[i % KIT_COUNT(first)] = mm_malloc(200);
    void *const kept = mm_malloc(8);
    while (mm_malloc(200) || mm_malloc(100))
        continue;
    for (size_t i = 0; i < KIT_COUNT(first); i++)
        mm_free(first[i]);
    EXPECT(way == 0 ? mm_malloc(100) : way == 1 ? mm_memalign(64, 100) : mm_realloc(kept, 100));
}

static void fill_heap(void)
{
    heap_rules.limit = mem_heapsize();
    for (size_t size = 1 << 16; size > 0; size /= 2)
        while (mm_malloc(size))
            continue;
}

/* Headroom is a luxury: a block must still grow when the only hole has none to spare. */
static void test_full_heap_grows_a_block(size_t size)
{
    start_over((struct heap_rules){0});
    void *const block = mm_malloc(size), *const pin = mm_malloc(size);
    void *const hole = mm_malloc(size + 64);
    EXPECT(block && pin && hole && mm_malloc(size));
    fill_heap();
    mm_free(hole);
    EXPECT(mm_realloc(block, size + 64) && mm_checkheap(__LINE__));
}

/* Whatever else is freed or asked for first, no table may keep a freed block from being had again.
 */
static void test_full_heap_gives_back_a_block(uint64_t seed)
{
    void *blocks[48];
    size_t sizes[KIT_COUNT(blocks)];
    start_over((struct heap_rules){0});
    for (size_t i = 0; i < KIT_COUNT(blocks); i++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        sizes[i] = 600 + (size_t)(seed >> 40) % (i % 4 ? 2000 : 60000);
        EXPECT((blocks[i] = mm_malloc(sizes[i])));
    }
    heap_rules.limit = mem_heapsize();
    const size_t large = 4 * ((size_t)(seed >> 50) % 11), small = large + 2;
    mm_free(blocks[large]);
    mm_free(blocks[small]);
    EXPECT(mm_malloc(sizes[large]) && mm_checkheap(__LINE__));
}

/* A search may give up early to save time, but not when the heap is full. */
static void test_full_heap_finds_a_buried_fit(size_t size, size_t fit_at)
{
    static void *holes[700];
    start_over((struct heap_rules){0});
    for (size_t i = 0; i < KIT_COUNT(holes); i++)
        EXPECT((holes[i] = mm_malloc(i == fit_at ? size : size - 32)) && mm_malloc(size - 32));
    fill_heap();
    for (size_t i = 0; i < KIT_COUNT(holes); i++)
        mm_free(holes[i]);
    EXPECT(mm_malloc(size) && mm_checkheap(__LINE__));
}

static void test_steady_use_needs_a_steady_heap(size_t alignment, size_t size)
{
    void *block = NULL;
    start_over((struct heap_rules){0});
    for (int turn = 0; turn < 2000; turn++) {
        mm_free(block);
        block = mm_memalign(alignment, size);
    }
    EXPECT(mem_heapsize() < 8192 + 8 * (alignment + size));
}

/* Refused requests feed the running mean of sizes, which must not upset a later realloc. */
static void test_refusals_leave_no_mark(size_t refused)
{
    enum { SIZE = 20000 };
    start_over((struct heap_rules){.limit = (size_t)8 * SMALL_HEAP});
    char *const kept = memset(mm_malloc(SIZE), 1, SIZE);
    void *const hole = mm_malloc(SIZE), *const top = mm_malloc(5 * (size_t)SMALL_HEAP);
    mm_free(hole);
    for (int i = 0; i < 200; i++)
        EXPECT(!mm_malloc(refused));
    mm_realloc(top, 6 * (size_t)SMALL_HEAP);
    EXPECT(kit_count_leading(kept, SIZE, 1) == SIZE && mm_checkheap(__LINE__));
}

static void test_growth_in_turn_is_linear(size_t count)
{
    enum { FINAL_SIZE = 1 << 16 };
    void *blocks[8] = {NULL};
    size_t copied = 0;
    start_over((struct heap_rules){0});
    for (size_t size = 32; size <= FINAL_SIZE; size += 32) {
        for (size_t i = 0; i < count; i++) {
            void *const grown = mm_realloc(blocks[i], size);
            copied += grown == blocks[i] ? 0 : size;
            blocks[i] = grown;
        }
    }
    EXPECT(copied < 30 * count * FINAL_SIZE);
}

static void test_large_heap(void)
{
    const size_t gib = 1 << 30;
    if (sizeof(size_t) == 4)
        return;
    start_over((struct heap_rules){0});
    char *const big = mm_malloc(4 * gib - SMALL_HEAP);
    char *high[8]; /* Their offsets need every bit of a link. */
    EXPECT(big);
    for (size_t i = 0; i < KIT_COUNT(high); i++)
        EXPECT((high[i] = mm_malloc(5000)) > big + 3 * gib);
    for (size_t i = 0; i < KIT_COUNT(high); i += 2)
        mm_free(high[i]);
    EXPECT((mm_malloc(gib) != NULL) == has_wide_words && mm_checkheap(__LINE__));
    mm_free(big);
    EXPECT(mm_malloc(3 * gib) && mm_checkheap(__LINE__));

    start_over((struct heap_rules){0}); /* Whatever the steps, none may pass what a link reaches. */
    EXPECT(mm_malloc(4 * gib - 100000));
    for (size_t i = 0; i < 400; i++)
        mm_malloc(300);
    EXPECT((has_wide_words || mem_heapsize() < 4 * gib) && mm_checkheap(__LINE__));

    start_over((struct heap_rules){0});
    char *const huge = mm_malloc(5 * gib);
    EXPECT(has_wide_words ? huge && mm_usable_size(huge) >= 5 * gib : !huge);
    mm_free(huge);
    EXPECT(mm_malloc(100) && mm_checkheap(__LINE__));
}

static void test_tight_growth(void)
{
    enum { TAGS = 48 };
    start_over((struct heap_rules){0});
    const size_t empty = mem_heapsize();
    mm_free(mm_malloc(3000));
    char *const block = mm_malloc(5000);
    EXPECT(mem_heapsize() <= empty + 5000 + TAGS);
    EXPECT(mm_realloc(block, 9000) == block && mem_heapsize() <= empty + 9000 + TAGS);
    EXPECT(mm_realloc(block, 4000) == block && mm_malloc(4000) &&
           mem_heapsize() <= empty + 9000 + TAGS);
}

/* A block that grows among short-lived ones must not leave its first home empty for good. */
static void test_growing_block_wastes_little(size_t start, size_t other)
{
    start_over((struct heap_rules){0});
    void *block = mm_malloc(start), *passing = NULL;
    for (size_t size = start; size <= 10 * start; size += start / 200) {
        void *const next = mm_malloc(other);
        mm_free(passing);
        passing = next;
        block = mm_realloc(block, size);
    }
    EXPECT(mem_heapsize() < 10 * start + start / 2);
}

/* Buffers grow by malloc, copy and free. A small block is kept, at one of the three moments. */
static void expect_no_collapse(size_t count, size_t step, size_t small, int moment)
{
    enum { STEPS = 2000, START = 400 };
    void *buffers[4] = {NULL};
    start_over((struct heap_rules){0});
    for (size_t i = 0; i < STEPS; i++) {
        EXPECT(moment != 0 || mm_malloc(small));
        void *const larger = mm_malloc(START + i / count * step);
        EXPECT(larger && (moment != 1 || mm_malloc(small)));
        mm_free(buffers[i % count]);
        buffers[i % count] = larger;
        EXPECT(moment != 2 || mm_malloc(small));
    }
    const size_t peak = STEPS * small + (count + 1) * (START + STEPS / count * step);
    EXPECT(mem_heapsize() < (count == 1 ? 2 : 4) * peak); /* A collapse is 50 times or more. */
}

void test_copy_to_grow(void)
{
    for (int moment = 0; moment < 3; moment++) {
        for (size_t count = 1; count <= 4; count++) {
            expect_no_collapse(count, 100, 28, moment);
            expect_no_collapse(count, 24, 60, moment);
        }
    }
}

void test_edges(void)
{
    test_huge_sizes();
    test_zero_and_null();
    test_calloc();
    test_freed_block_is_found_again();
    test_full_heap_recovers();
    for (uint64_t seed = 0; seed < 12; seed++)
        test_full_heap_gives_back_a_block(seed);
    for (int way = 0; way < 3; way++)
        test_full_heap_reuses_a_little(way);
    for (size_t size = 1500; size < 100000; size *= 4)
        test_full_heap_grows_a_block(size);
    for (size_t fit_at = 0; fit_at < 700; fit_at += 349)
        test_full_heap_finds_a_buried_fit(2000, fit_at);
    for (size_t alignment = 32; alignment <= 2048; alignment *= 8)
        test_steady_use_needs_a_steady_heap(alignment, 100);
    for (size_t refused = SIZE_MAX / 2 - 0x10100; refused > SIZE_MAX / 2 - 0x18000;
         refused -= 0x2000)
        test_refusals_leave_no_mark(refused);
    test_large_heap();
    if (!is_tight || chunk_flag > 0)
        return;
    test_tight_growth();
    for (size_t count = 2; count <= 8; count *= 2)
        test_growth_in_turn_is_linear(count);
    test_growing_block_wastes_little(6000, 40);
    test_growing_block_wastes_little(20000, 300);
}
