/*
 * mm.c: a dynamic memory allocator for the CS:APP malloc lab.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "config.h"
#include "memlib.h"
#include "mm.h"

team_t team = {"malloc lab kit", "", "", "", ""};

void *mm_calloc(size_t count, size_t size);
void *mm_memalign(size_t alignment, size_t size);
size_t mm_usable_size(void *payload);
bool mm_checkheap(int line);

/* ==== Policy ================================================================================== */

#define MM_POLICY_FLAGS /* Tells the kit's build that this file takes the flags below. */

#ifdef MM_TUNED
#if defined(LIST) || defined(FIT) || defined(ORDER) || defined(LINKS) || defined(FOOTERS) ||       \
    defined(PLACE)
#error                                                                                             \
    "MM_TUNED makes every choice itself: use it without LIST, FIT, ORDER, LINKS, FOOTERS or PLACE"
#endif
#define LIST segregated
#define FIT best
enum { TUNED = true };
#else
enum { TUNED = false };
#endif

#ifndef LIST
#define LIST explicit
#endif
#ifndef FIT
#define FIT first
#endif
#ifndef LINKS
#define LINKS offset
#endif
#ifndef FOOTERS
#define FOOTERS free
#endif
#ifndef PLACE
#define PLACE tight
#endif
#ifndef MM_COUNT_SEARCHES
#define MM_COUNT_SEARCHES 0
#endif

/* CHOICE(FIT_, FIT) is the enum value FIT_first, say, so a misspelt flag does not compile. */
#define JOIN(prefix, value) prefix##value
#define CHOICE(prefix, flag) JOIN(prefix, flag)

enum { LIST_implicit = 1, LIST_explicit, LIST_segregated };
enum { FIT_first, FIT_next, FIT_best };
enum { ORDER_lifo, ORDER_fifo, ORDER_address };
enum { LINKS_offset, LINKS_pointer };
enum { FOOTERS_free, FOOTERS_all };
enum { PLACE_tight, PLACE_textbook };

#ifndef ORDER
#define IS_IMPLICIT_implicit 1
#if CHOICE(IS_IMPLICIT_, LIST)
#define ORDER address
#else
#define ORDER lifo
#endif
#endif

enum {
    IMPLICIT = CHOICE(LIST_, LIST) == LIST_implicit, /* implicit, explicit or segregated */
    SEGREGATED = CHOICE(LIST_, LIST) == LIST_segregated,
    NEXT_FIT = CHOICE(FIT_, FIT) == FIT_next, /* first, next or best */
    BEST_FIT = CHOICE(FIT_, FIT) == FIT_best,
    FIFO = CHOICE(ORDER_, ORDER) == ORDER_fifo, /* lifo, fifo or address */
    BY_ADDRESS = CHOICE(ORDER_, ORDER) == ORDER_address,
    POINTER_LINKS = CHOICE(LINKS_, LINKS) == LINKS_pointer, /* offset or pointer */
    ALL_FOOTERS = CHOICE(FOOTERS_, FOOTERS) == FOOTERS_all, /* free or all */
    TIGHT = CHOICE(PLACE_, PLACE) == PLACE_tight,           /* tight or textbook */
};

_Static_assert(!IMPLICIT || BY_ADDRESS, "LIST=implicit has no list: its only ORDER is address");
_Static_assert(ALIGNMENT == 8 || ALIGNMENT == 16, "ALIGNMENT is 8 or 16");

/* ==== Constants and state ===================================================================== */

enum {
    WORD = POINTER_LINKS ? sizeof(void *) : sizeof(uint32_t), /* a tag or a link */
    NODE = 2 * WORD,                                          /* a pair of links */
    MIN_BLOCK = 4 * WORD,                                     /* header, two links, footer */
    OVERHEAD = ALL_FOOTERS ? 2 * WORD : WORD,                 /* of a used block */
    BIN_COUNT = SEGREGATED ? 64 : 1,
    TEXTBOOK_CHUNK = 4096,
    SBRK_STEP = 1 << 30, /* The classic mem_sbrk takes an int. */
};

enum { USED = 1, PREV_FREE = 2, FLAGS = 7 }; /* the low bits of a tag */

static const size_t HEAP_REACH =
    (POINTER_LINKS || sizeof(size_t) == 4 ? SIZE_MAX / 2 : UINT32_MAX) - 0xffff;

static char *heap_start; /* Links are offsets from here. */
static char *first_block;
static char *heap_end;       /* the epilogue, which is also brk */
static char *bins;           /* the free lists' sentinels */
static uint64_t filled_bins; /* bit n is set when bin n has a block */
static char *rover;          /* where next fit resumes */
static size_t largest_free;  /* no listed block is larger */
static size_t typical_size;  /* a running mean of the sizes asked for */
static size_t latest_size;
static uint64_t searches, blocks_examined;

static size_t last_bin;

static size_t min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static size_t round_up(size_t size, size_t power_of_two)
{
    return (size + power_of_two - 1) & ~(power_of_two - 1);
}

static size_t heap_size(void)
{
    return (size_t)(heap_end - heap_start);
}

/* ==== Tags ==================================================================================== */

static size_t load(const char *at)
{
    uint32_t narrow;
    size_t wide;
    if (POINTER_LINKS)
        return memcpy(&wide, at, sizeof wide), wide;
    return memcpy(&narrow, at, sizeof narrow), narrow;
}

static void store(char *at, size_t value)
{
    const uint32_t narrow = (uint32_t)value;
    memcpy(at, POINTER_LINKS ? (const void *)&value : &narrow, WORD);
}

static size_t header_of(const char *block)
{
    return load(block - WORD);
}

static size_t size_of(const char *block)
{
    return header_of(block) & ~(size_t)FLAGS;
}

static bool is_used(const char *block)
{
    return header_of(block) & USED;
}

static size_t footer_below(const char *block)
{
    return load(block - NODE);
}

static bool is_prev_free(const char *block)
{
    return ALL_FOOTERS ? !(footer_below(block) & USED) : header_of(block) & PREV_FREE;
}

static void set_prev_free(char *block, bool prev_free)
{
    if (!ALL_FOOTERS)
        store(block - WORD, (header_of(block) & ~(size_t)PREV_FREE) | (prev_free ? PREV_FREE : 0));
}

static size_t free_bytes_below(const char *block)
{
    return is_prev_free(block) ? footer_below(block) : 0;
}

static size_t free_bytes_at(const char *block)
{
    return is_used(block) ? 0 : size_of(block);
}

static void write_tags(char *block, size_t size, size_t flags)
{
    store(block - WORD, size | (ALL_FOOTERS ? flags & USED : flags));
    if (ALL_FOOTERS || !(flags & USED))
        store(block + size - NODE, size | (flags & USED));
    if (IMPLICIT && NEXT_FIT && rover > block && rover < block + size)
        rover = block;
}

static size_t block_size_for(size_t request)
{
    return max(round_up(request + OVERHEAD, ALIGNMENT), MIN_BLOCK);
}

/* ==== Links =================================================================================== */

static char *load_link(const char *at)
{
    return POINTER_LINKS ? (char *)load(at) : heap_start + load(at);
}

static void store_link(char *at, const char *target)
{
    store(at, POINTER_LINKS ? (size_t)target : (size_t)(target - heap_start));
}

static char *next_node(const char *node)
{
    return load_link(node);
}

static char *prev_node(const char *node)
{
    return load_link(node + WORD);
}

static void join(char *node, char *next)
{
    store_link(node, next);
    store_link(next + WORD, node);
}

static void link_after(char *prev, char *node)
{
    join(node, next_node(prev));
    join(prev, node);
}

/* ==== Free lists ============================================================================== */

static size_t bin_of(size_t size)
{
    if (!SEGREGATED)
        return 0;
    const size_t units = size / 16;
    const size_t shift = (size_t)(61 - __builtin_clzll(units | 4));
    return min(4 * shift + (units >> shift) - 1, last_bin);
}

static char *sentinel_of(size_t bin)
{
    return IMPLICIT ? heap_end : bins + bin * NODE;
}

static bool is_top(const char *block, size_t size)
{
    return TIGHT && block + size == heap_end;
}

static char *insertion_point(char *sentinel, const char *block)
{
    char *prev = FIFO ? prev_node(sentinel) : sentinel;
    while (BY_ADDRESS && next_node(prev) != sentinel && next_node(prev) < block)
        prev = next_node(prev);
    return prev;
}

static inline void list_insert(char *block, size_t size)
{
    const size_t bin = bin_of(size);
    if (!IMPLICIT)
        link_after(insertion_point(sentinel_of(bin), block), block);
    if (SEGREGATED)
        filled_bins |= (uint64_t)1 << bin;
    else if (TIGHT)
        largest_free = max(largest_free, size);
}

static inline void list_remove(const char *block)
{
    if (IMPLICIT)
        return;
    char *const prev = prev_node(block), *const next = next_node(block);
    join(prev, next);
    if (SEGREGATED)
        filled_bins &= ~((uint64_t)(prev == next) << (size_t)(prev - bins) / NODE % BIN_COUNT);
    if (NEXT_FIT && rover == block)
        rover = next;
}

static inline void put_free(char *block, size_t size)
{
    write_tags(block, size, 0);
    if (!is_top(block, size))
        list_insert(block, size);
}

static inline void take_free(const char *block, size_t size)
{
    if (size > 0 && !is_top(block, size))
        list_remove(block);
}

/* ==== Search ================================================================================== */

static char *successor(char *node)
{
    return IMPLICIT ? node + size_of(node) : next_node(node);
}

static inline char *search_range(char *from, const char *to, size_t size, size_t patience)
{
    char *best = NULL;
    size_t best_size = SIZE_MAX;
    for (char *block = from; block != to && !(TUNED && patience-- == 0); block = successor(block)) {
        const size_t found = IMPLICIT ? free_bytes_at(block) : header_of(block);
        blocks_examined += MM_COUNT_SEARCHES;
        if (found < size || found >= best_size || (IMPLICIT && is_top(block, found)))
            continue;
        if (!BEST_FIT || found == size)
            return block;
        best = block;
        best_size = found;
    }
    return best;
}

static bool is_rover_in(size_t bin)
{
    if (IMPLICIT)
        return true;
    const bool on_sentinel = rover >= bins && rover <= sentinel_of(last_bin);
    return !on_sentinel && bin_of(size_of(rover)) == bin;
}

static inline char *search_bin(size_t bin, size_t size, size_t patience)
{
    char *const end = sentinel_of(bin);
    char *const first = IMPLICIT ? first_block : next_node(end);
    if (!NEXT_FIT)
        return search_range(first, end, size, patience);
    char *const start = is_rover_in(bin) ? rover : first;
    char *block = search_range(start, end, size, patience);
    if (!block)
        block = search_range(first, start, size, patience);
    if (block)
        rover = block;
    return block;
}

static inline char *find_fit(size_t size)
{
    searches += MM_COUNT_SEARCHES;
    if (SEGREGATED) {
        for (uint64_t left = filled_bins & UINT64_MAX << bin_of(size); left; left &= left - 1) {
            const bool is_last_chance = (left & (left - 1)) == 0;
            char *const block =
                search_bin((size_t)__builtin_ctzll(left), size, is_last_chance ? 64 : 8);
            if (block)
                return block;
        }
        return NULL;
    }
    if (TIGHT && size > largest_free)
        return NULL;
    char *const block = search_bin(0, size, SIZE_MAX);
    if (TIGHT && !block)
        largest_free = size - 1;
    return block;
}

/* ==== The three operations that change the heap =============================================== */

static inline void release_span(char *block, size_t size)
{
    const size_t below = free_bytes_below(block), above = free_bytes_at(block + size);
    take_free(block - below, below);
    take_free(block + size, above);
    set_prev_free(block + size + above, true);
    put_free(block - below, below + size + above);
}

static void release(char *block)
{
    release_span(block, size_of(block));
}

static inline char *carve(char *span, size_t span_size, size_t skip, size_t size)
{
    char *const block = span + skip;
    const size_t rest = span_size - skip - size;
    const bool splits = rest >= MIN_BLOCK;
    const bool prev_free = skip > 0 || is_prev_free(span);
    write_tags(block, splits ? size : size + rest, prev_free ? USED | PREV_FREE : USED);
    if (skip > 0)
        put_free(span, skip);
    if (splits)
        put_free(block + size, rest);
    set_prev_free(span + span_size, splits);
    return block;
}

static inline bool grow(size_t bytes)
{
    if (bytes > HEAP_REACH - heap_size())
        return false;
    for (size_t step; bytes > 0; bytes -= step) {
        step = bytes < SBRK_STEP + MIN_BLOCK ? bytes : SBRK_STEP;
        if (mem_sbrk((int)step) == (void *)-1)
            return false;
        const size_t top_size = free_bytes_below(heap_end);
        char *const top = heap_end - top_size;
        take_free(top, top_size);
        heap_end += step;
        put_free(top, top_size + step);
        store(heap_end - WORD, ALL_FOOTERS ? USED : USED | PREV_FREE);
    }
    return true;
}

/* ==== Placement =============================================================================== */

static bool reclaim(void);

static inline char *top_of_size(size_t size)
{
    const size_t top_size = free_bytes_below(heap_end);
    char *const top = heap_end - top_size;
    if (top_size < size && !grow(TIGHT ? size - top_size : max(size, TEXTBOOK_CHUNK)))
        return NULL;
    return top;
}

static inline char *find_or_reclaim(size_t size)
{
    char *block = find_fit(size);
    if (TUNED && !block && (1 || free_bytes_below(heap_end) < size) && reclaim())
        block = find_fit(size);
    return block;
}

static inline char *place(char *span, size_t skip, size_t size)
{
    const size_t span_size = size_of(span);
    take_free(span, span_size);
    return carve(span, span_size, skip < MIN_BLOCK ? 0 : skip, size);
}

static char *allocate_low(size_t size)
{
    char *span = find_or_reclaim(size);
    if (!span)
        span = top_of_size(size);
    return span ? place(span, 0, size) : NULL;
}

static inline char *allocate(size_t size)
{
    if (!TIGHT)
        return allocate_low(size);
    const bool is_small = size < typical_size * 4 / 8;
    const bool is_large = size > typical_size * 8 / 8;
    typical_size = typical_size - typical_size / 8 + size / 8;
    latest_size = size;
    char *span = find_or_reclaim(size);
    if (span)
        return place(span,
                     (2 == 1   ? is_small
                      : 2 == 2 ? is_large
                               : false)
                         ? size_of(span) - size
                         : 0,
                     size);
    size_t chunk =
        is_small ? max(size, min(heap_size() / 32, size * 64) & ~(size_t)(ALIGNMENT - 1)) : size;
    span = top_of_size(chunk);
    if (!span && chunk > size)
        span = top_of_size(chunk = size);
    return span ? place(span, chunk - size, size) : NULL;
}

static size_t gap_to_align(const char *span, uintptr_t origin, size_t alignment)
{
    const size_t gap = (origin - (uintptr_t)span) & (alignment - 1);
    return gap == 0 || gap >= MIN_BLOCK ? gap : gap + round_up(MIN_BLOCK, alignment);
}

static char *allocate_aligned(size_t size, uintptr_t origin, size_t alignment)
{
    char *span = find_or_reclaim(size);
    if (span && gap_to_align(span, origin, alignment) + size > size_of(span))
        span = find_or_reclaim(size + alignment + MIN_BLOCK);
    if (!span)
        span = top_of_size(gap_to_align(heap_end - free_bytes_below(heap_end), origin, alignment) +
                           size);
    return span ? place(span, gap_to_align(span, origin, alignment), size) : NULL;
}

static char *resize_in_place(char *block, size_t size)
{
    const size_t old_size = size_of(block);
    size_t above = free_bytes_at(block + old_size);
    if (size <= old_size + above) {
        take_free(block + old_size, above);
        return carve(block, old_size + above, 0, size);
    }
    const bool is_last = block + old_size + above == heap_end;
    const size_t below = free_bytes_below(block);
    size_t margin = is_last ? 2 * latest_size : 0;
    if (!is_last && below + old_size + above < size)
        return NULL;
    if (is_last && below < margin + size / 32 + MIN_BLOCK)
        margin = below;
    const size_t slide = below - margin;
    if (is_last && slide + old_size + above < size) {
        if (!grow(size - slide - old_size - above))
            return NULL;
        above = size - slide - old_size;
    }
    take_free(block + old_size, above);
    if (slide == 0)
        return carve(block, old_size + above, 0, size);
    take_free(block - below, below);
    memmove(block - slide, block, old_size - OVERHEAD);
    return carve(block - below, below + old_size + above, margin, size);
}

/* ==== Small objects (MM_TUNED only) =========================================================== */

enum {
    PAGE = 512,
    SLAB_PAGES = 8,
    SLAB_TAIL = 16,
    SLAB_CLASSES = 128 / ALIGNMENT,
    CACHED_BLOCK = 512,
    CACHED_REQUEST = CACHED_BLOCK - 4,
    CLASS_COUNT = SLAB_CLASSES + CACHED_BLOCK / ALIGNMENT + 1,
};

struct __attribute__((may_alias)) small_tables {
    uint32_t cached[CLASS_COUNT];
    uint16_t owned[CLASS_COUNT];
    uint8_t class_of[CACHED_REQUEST / 4];
    char partial[SLAB_CLASSES][NODE];
    char bins[BIN_COUNT][NODE];
};

struct __attribute__((may_alias)) slab {
    char node[NODE];
    uint16_t first_spare;
    uint16_t spare_count;
};

static struct small_tables *tables;
static size_t cached_limit;
static uint8_t *page_map;
static size_t mapped_pages;
static size_t freed_bytes;
static size_t live_blocks;

static bool is_slab_class(size_t class)
{
    return class <= SLAB_CLASSES;
}

static size_t class_size(size_t class)
{
    return (is_slab_class(class) ? class : class - SLAB_CLASSES) * ALIGNMENT;
}

static size_t block_class(size_t size)
{
    return SLAB_CLASSES + size / ALIGNMENT;
}

static size_t page_of(const char *at)
{
    return (size_t)(at - heap_start) / PAGE;
}

static size_t slab_class_at(const char *at)
{
    return TUNED && page_of(at) < mapped_pages ? page_map[page_of(at)] / SLAB_PAGES : 0;
}

static void push(size_t class, char *object)
{
    store(object, tables->cached[class]);
    tables->cached[class] = (uint32_t)(object - heap_start);
}

static char *pop(size_t class)
{
    char *const object = heap_start + tables->cached[class];
    tables->cached[class] = (uint32_t)load(object);
    return object;
}

static struct slab *slab_of(const char *slot)
{
    const size_t last_page = page_of(slot) + page_map[page_of(slot)] % SLAB_PAGES;
    return (struct slab *)(heap_start + (last_page + 1) * PAGE - SLAB_TAIL);
}

static bool map_covers(size_t pages)
{
    if (pages <= mapped_pages)
        return true;
    pages += pages / 2;
    char *const map = allocate_low(block_size_for(pages));
    if (!map)
        return false;
    memset(map, 0, pages);
    if (mapped_pages > 0) {
        memcpy(map, page_map, mapped_pages);
        release((char *)page_map);
    }
    page_map = (uint8_t *)map;
    mapped_pages = pages;
    return true;
}

static char *slab_start(const struct slab *slab)
{
    size_t page = page_of(slab->node);
    while (page > 0 && page_map[page - 1] == page_map[page] + 1 && page_map[page - 1] % SLAB_PAGES)
        page--;
    return heap_start + page * PAGE;
}

/* spare_count counts the slots that are NOT on the slab's own list. */
static bool open_slab(size_t class)
{
    const size_t slot_size = class_size(class);
    const size_t pages =
        min(SLAB_PAGES, max(tables->owned[class] / 8 + 1, (16 * slot_size + PAGE - 1) / PAGE));
    char *const start = allocate_aligned(pages * PAGE, (uintptr_t)heap_start, PAGE);
    if (!start)
        return false;
    if (!map_covers(page_of(start) + pages)) {
        release(start);
        return false;
    }
    for (size_t page = 0; page < pages; page++)
        page_map[page_of(start) + page] = (uint8_t)(class * SLAB_PAGES + pages - 1 - page);
    tables->owned[class] = (uint16_t)min(tables->owned[class] + pages, UINT16_MAX);
    struct slab *const slab = slab_of(start);
    size_t at = (size_t)(start - heap_start);
    const size_t last = at + pages * PAGE - SLAB_TAIL - slot_size;
    size_t count = 1;
    tables->cached[class] = (uint32_t)at;
    for (char *slot = start; (at += slot_size) <= last; slot += slot_size, count++)
        store(slot, at);
    store(heap_start + at - slot_size, 0);
    slab->first_spare = 0;
    slab->spare_count = (uint16_t)count;
    return true;
}

static void return_slot(size_t class, char *slot)
{
    struct slab *const slab = slab_of(slot);
    if (slab->first_spare == 0)
        link_after(tables->partial[class - 1], slab->node);
    store(slot, slab->first_spare ? (size_t)(slab->node - slab->first_spare - heap_start) : 0);
    slab->first_spare = (uint16_t)(slab->node - slot);
    if (--slab->spare_count > 0)
        return;
    char *const start = slab_start(slab);
    const size_t pages = page_of(slab->node) - page_of(start) + 1;
    join(prev_node(slab->node), next_node(slab->node));
    memset(page_map + page_of(start), 0, pages);
    tables->owned[class] -= (uint16_t)min(pages, tables->owned[class]);
    release(start);
}

static bool refill_from_slab(size_t class)
{
    char *const partial = tables->partial[class - 1];
    struct slab *const slab = (struct slab *)next_node(partial);
    if (slab->node == partial)
        return open_slab(class);
    join(partial, next_node(slab->node));
    tables->cached[class] = (uint32_t)(slab->node - slab->first_spare - heap_start);
    slab->first_spare = 0;
    slab->spare_count =
        (uint16_t)((uint32_t)(slab->node - slab_start(slab)) / (uint32_t)class_size(class));
    return true;
}

static __attribute__((noinline)) void flush(void)
{
    freed_bytes = 0;
    for (size_t class = 1; class <= SLAB_CLASSES; class ++)
        while (tables->cached[class])
            return_slot(class, pop(class));
    for (size_t class = SLAB_CLASSES + 1; class < CLASS_COUNT; class ++) {
        size_t count = 0;
        for (; tables->cached[class]; count++)
            release(pop(class));
        tables->owned[class] -= (uint16_t)min(count, tables->owned[class]);
    }
}

static inline bool reclaim(void)
{
    if (freed_bytes <= heap_size() / 32 + 0)
        return false;
    flush();
    return true;
}

static char *refill_with_blocks(size_t class)
{
    const size_t size = class_size(class);
    size_t wanted = min(tables->owned[class] / 16 + 1, 4096 / size);
    char *span = find_or_reclaim(size);
    if (span)
        wanted = min(wanted, size_of(span) / size);
    else if (!(span = top_of_size(wanted * size)))
        return allocate_low(size);
    char *const run = place(span, 0, wanted * size);
    tables->owned[class] = (uint16_t)min(tables->owned[class] + wanted, UINT16_MAX);
    if (wanted == 1)
        return run;
    /* The first block keeps any excess, and is handed out at once. */
    char *const end = run + size_of(run);
    char *block = end - (wanted - 1) * size;
    store(run - WORD, header_of(run) - (wanted - 1) * size);
    tables->cached[class] = (uint32_t)(block - heap_start);
    for (size_t at = tables->cached[class]; block < end; block += size) {
        write_tags(block, size, USED);
        store(block, at += size);
    }
    store(end - size, 0);
    return run;
}

static __attribute__((noinline)) char *refill(size_t request)
{
    size_t class = tables->class_of[(request - 1) / 4];
    const size_t slot_size = round_up(request, ALIGNMENT);
    if (!is_slab_class(class) && slot_size <= 128 &&
        (slot_size < class_size(class) || slot_size <= 0) && tables->owned[class] >= 32) {
        class = slot_size / ALIGNMENT;
        for (size_t size = slot_size;
             size > slot_size - ALIGNMENT && (block_size_for(size) > slot_size || slot_size <= 0);
             size -= 4)
            tables->class_of[(size - 1) / 4] = (uint8_t) class;
    }
    if (!is_slab_class(class))
        return refill_with_blocks(class);
    return refill_from_slab(class) ? pop(class) : allocate_low(block_size_for(request));
}

static __attribute__((noinline)) void open_tables(void)
{
    tables = (struct small_tables *)allocate_low(block_size_for(sizeof *tables));
    if (!tables)
        return;
    memset(tables, 0, sizeof *tables);
    for (size_t i = 0; i < CACHED_REQUEST / 4; i++)
        tables->class_of[i] = (uint8_t)block_class(block_size_for(4 * i + 4));
    for (size_t i = 0; i < SLAB_CLASSES; i++)
        join(tables->partial[i], tables->partial[i]);
    for (size_t i = 0; i < BIN_COUNT; i++)
        join(tables->bins[i], tables->bins[i]);
    char *const old = bins;
    bins = tables->bins[0];
    last_bin = BIN_COUNT - 1;
    filled_bins = 0;
    for (char *block = next_node(old), *next; block != old; block = next) {
        next = next_node(block);
        list_insert(block, size_of(block));
    }
    cached_limit = CACHED_REQUEST;
}

/* ==== The interface =========================================================================== */

int mm_init(void)
{
    const size_t lists = IMPLICIT ? 0 : TUNED ? 1 : BIN_COUNT;
    const size_t preamble = round_up(lists * NODE + NODE, ALIGNMENT);
    const size_t padding = -(uintptr_t)mem_sbrk(0) % ALIGNMENT;
    char *const start = mem_sbrk((int)(padding + preamble));
    if (start == (void *)-1)
        return -1;
    bins = heap_start = start + padding;
    first_block = heap_end = heap_start + preamble;
    store(heap_end - NODE, USED);
    store(heap_end - WORD, USED);
    for (size_t bin = 0; bin < lists; bin++)
        join(sentinel_of(bin), sentinel_of(bin));
    last_bin = lists - 1;
    rover = sentinel_of(0);
    filled_bins = 0;
    largest_free = typical_size = latest_size = 0;
    searches = blocks_examined = 0;
    tables = NULL;
    cached_limit = mapped_pages = freed_bytes = live_blocks = 0;
    return TIGHT || grow(TEXTBOOK_CHUNK) ? 0 : -1;
}

static __attribute__((noinline)) void *malloc_block(size_t size)
{
    if (size == 0 || size > HEAP_REACH)
        return NULL;
    if (TUNED && !tables && ++live_blocks > 16)
        open_tables();
    return allocate(block_size_for(size));
}

void *mm_malloc(size_t size)
{
    if (!TUNED || size - 1 >= cached_limit)
        return malloc_block(size);
    const size_t class = tables->class_of[(size - 1) / 4];
    return tables->cached[class] ? pop(class) : refill(size);
}

void mm_free(void *payload)
{
    char *const block = payload;
    if (!block)
        return;
    size_t class = slab_class_at(block);
    size_t size = class * ALIGNMENT;
    if (class == 0) {
        size = size_of(block);
        if (!TUNED || size - WORD > cached_limit) {
            live_blocks -= TUNED;
            release(block);
            return;
        }
        class = block_class(size);
    }
    freed_bytes += size;
    push(class, block);
}

void *mm_memalign(size_t alignment, size_t size)
{
    if (size == 0 || alignment > HEAP_REACH / 2 || size > HEAP_REACH - alignment)
        return NULL;
    return allocate_aligned(block_size_for(size), 0, max(alignment, ALIGNMENT));
}

size_t mm_usable_size(void *payload)
{
    const size_t class = slab_class_at(payload);
    return class ? class_size(class) : size_of(payload) - OVERHEAD;
}

void *mm_realloc(void *payload, size_t size)
{
    if (!payload)
        return mm_malloc(size);
    if (size == 0) {
        mm_free(payload);
        return NULL;
    }
    if (size > HEAP_REACH)
        return NULL;
    const size_t old_size = mm_usable_size(payload);
    char *moved = NULL;
    if (slab_class_at(payload))
        moved = size <= old_size ? payload : NULL;
    else if (TIGHT)
        moved = resize_in_place(payload, block_size_for(size));
    if (moved)
        return moved;
    moved = size <= cached_limit ? mm_malloc(size) : allocate_low(block_size_for(size));
    if (moved) {
        memcpy(moved, payload, min(old_size, size));
        mm_free(payload);
    }
    return moved;
}

void *mm_calloc(size_t count, size_t size)
{
    if (size > 0 && count > SIZE_MAX / size)
        return NULL;
    void *const payload = mm_malloc(count * size);
    return payload ? memset(payload, 0, count * size) : NULL;
}
