/*
 * mm.c: a dynamic memory allocator for the CS:APP malloc lab.
 *
 * With no flags it is one explicit, doubly linked free list with LIFO insertion, first-fit search,
 * boundary tags, splitting and immediate coalescing. To learn that allocator, read as far as "Small
 * objects", skip to "The interface", and pass over every `if (TUNED)`. Its calls come down to:
 *
 *   mm_malloc   find_fit, then carve the block that it found, or else extend the heap
 *   mm_free     release: merge with free neighbours, then put_free
 *   mm_realloc  resize where it is, or else move_elsewhere
 *
 * The heap:
 *
 *   | sentinels | prologue | block | block | ... | epilogue | spare room |
 *   heap_start                                              heap_end     heap_brk
 *
 * A block is known by the address of its payload, which is a multiple of ALIGNMENT. A tag is one
 * word: the block's size, with flags in the low bits.
 *
 *   used:  | header | payload ............................ |    4 bytes of overhead
 *   free:  | header | next | prev | (unused) ..... | footer |    at least 16 bytes
 *
 * A footer lets the block above find this one and merge with it, so only a free block needs one.
 * The PREV_FREE flag in the header above says whether it is there. Two free blocks never touch.
 *
 * Flags. Give them to make (make FIT=best) or to the compiler (-DFIT=best). Defaults come first.
 *
 *   LIST=explicit|implicit|segregated   one list; no list; a list for each range of sizes
 *   FIT=first|next|best                 which of the blocks that fit is taken
 *   ORDER=lifo|fifo|address             where a freed block joins its list
 *   LINKS=offset|pointer                4-byte words, heap up to 4 GiB; pointer-sized words
 *   FOOTERS=free|all                    which blocks have a footer
 *   PLACE=tight|textbook                see "Placement"; 4 KiB chunks and a realloc that copies
 *   -DMM_TUNED (make POLICY=tuned)      segregated best fit, under caches and slabs
 *   -DALIGNMENT=8|16
 *
 * A request for 0 bytes, or for more than can be had, returns NULL and harms nothing.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "config.h"
#include "memlib.h"
#include "mm.h"

team_t team = {"malloc lab kit", "The kit's own allocator", "mm.c", "", ""};

/* The classic mm.h does not declare these. */
void *mm_calloc(size_t count, size_t size);
void *mm_memalign(size_t alignment, size_t size);
size_t mm_usable_size(void *payload);
bool mm_checkheap(int line);

/* ==== Flags =================================================================================== */

#define MM_POLICY_FLAGS /* Tells the kit's build that this file takes them. */

#ifndef MM_TUNED
enum { TUNED = false };
#elif defined(LIST) || defined(FIT) || defined(ORDER) || defined(LINKS) || defined(FOOTERS) ||     \
    defined(PLACE)
#error "MM_TUNED makes every choice itself: use it without LIST, FIT, ORDER, LINKS, FOOTERS, PLACE"
#else
enum { TUNED = true };
#define LIST segregated
#define FIT best
#endif

/* CHOICE(FIT_, FIT) is a name such as FIT_first, so a misspelt value does not compile. */
#define JOIN(prefix, value) prefix##value
#define CHOICE(prefix, flag) JOIN(prefix, flag)
#define IS_IMPLICIT_implicit 1
#define IS_IMPLICIT_explicit 0
#define IS_IMPLICIT_segregated 0

#ifndef LIST
#define LIST explicit
#endif
#ifndef FIT
#define FIT first
#endif
#if !defined(ORDER) && CHOICE(IS_IMPLICIT_, LIST)
#define ORDER address
#elif !defined(ORDER)
#define ORDER lifo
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
#ifndef MM_COUNT_SEARCHES /* `make compare` sets this, in a build that it does not time. */
#define MM_COUNT_SEARCHES 0
#endif

enum { LIST_implicit, LIST_explicit, LIST_segregated };
enum { FIT_first, FIT_next, FIT_best };
enum { ORDER_lifo, ORDER_fifo, ORDER_address };
enum { LINKS_offset, LINKS_pointer };
enum { FOOTERS_free, FOOTERS_all };
enum { PLACE_tight, PLACE_textbook };

/* Plain `if`s test these. Every branch is compiled, and those not chosen are optimised away. */
/* NOLINTBEGIN(misc-redundant-expression): the chosen value is compared with itself. */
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
/* NOLINTEND(misc-redundant-expression) */

_Static_assert(!IMPLICIT || BY_ADDRESS, "LIST=implicit has no list: its only ORDER is address");
_Static_assert(ALIGNMENT == 8 || ALIGNMENT == 16, "ALIGNMENT is 8 or 16");

/* ==== Constants and state ===================================================================== */

/* Steps on the common paths are inlined, and rare ones are kept out of their way. */
#define HOT static inline __attribute__((always_inline))
#define APART static __attribute__((noinline))

enum {
    WORD = POINTER_LINKS ? sizeof(void *) : sizeof(uint32_t), /* a tag or a link */
    NODE = 2 * WORD,                                          /* a pair of links */
    MIN_BLOCK = WORD + NODE + WORD,
    OVERHEAD = ALL_FOOTERS ? 2 * WORD : WORD, /* of a used block */
    BIN_COUNT = SEGREGATED ? 64 : 1,
    FIRST_BINS = TUNED ? 1 : BIN_COUNT, /* the lists that mm_init makes */
    PREAMBLE = (FIRST_BINS * NODE + 2 * WORD + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT,
    TEXTBOOK_CHUNK = 4096,
};

enum { USED = 1, PREV_FREE = 2, FLAGS = 7 }; /* the low bits of a tag */

/* The largest heap. It stops 64 KiB short of what a word holds, so rounding up never wraps. */
static const size_t HEAP_REACH =
    (POINTER_LINKS || sizeof(size_t) == 4 ? SIZE_MAX / 2 : UINT32_MAX) - 0xffff;

static char *heap_start;
static char *heap_end; /* the epilogue: a used block of size 0 */
static char *heap_brk;

static char *bins;           /* a sentinel for each free list */
static uint32_t last_bin;    /* It takes every size too large for the others. */
static uint64_t filled_bins; /* Bit n is set when bin n has a block. */
static char *rover;          /* where next fit resumes */
static char *newest_free;    /* the block listed last, if it is still listed */
static size_t largest_free;  /* No listed block but newest_free is larger. */
static size_t typical_size;  /* a running mean of the sizes asked for */
static uint64_t searches, blocks_examined;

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

static size_t offset_of(const char *at)
{
    return (size_t)(at - heap_start);
}

static size_t heap_size(void)
{
    return offset_of(heap_brk);
}

/* ==== Tags ==================================================================================== */

/* memcpy is the defined way to read bytes as a word, and compiles to one instruction. */
static size_t load(const char *at)
{
    uint32_t narrow = 0;
    size_t wide = 0;
    memcpy(POINTER_LINKS ? (void *)&wide : &narrow, at, WORD); /* NOLINT(*NonNullParamChecker) */
    return POINTER_LINKS ? wide : narrow;
}

static void store(char *at, size_t wide)
{
    const uint32_t narrow = (uint32_t)wide;
    memcpy(at, POINTER_LINKS ? (const void *)&wide : &narrow, WORD);
}

static size_t header_of(const char *block)
{
    return load(block - WORD);
}

static size_t footer_below(const char *block)
{
    return load(block - WORD - WORD);
}

static size_t size_of(const char *block)
{
    return header_of(block) & ~(size_t)FLAGS;
}

/* A free block's tags have no flags set, so they are simply its size. */
static size_t free_size(const char *block)
{
    return header_of(block);
}

static bool is_used(const char *block)
{
    return header_of(block) & USED;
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

HOT void write_tags(char *block, size_t size, size_t flags)
{
    store(block - WORD, size | (ALL_FOOTERS ? flags & USED : flags));
    if (ALL_FOOTERS || !(flags & USED))
        store(block + size - WORD - WORD, size | (flags & USED));
    if (IMPLICIT && NEXT_FIT && rover > block && rover < block + size)
        rover = block; /* The block that it was on has just been swallowed. */
}

static void set_used_size(char *block, size_t size)
{
    write_tags(block, size, header_of(block) & FLAGS);
}

static void set_heap_end(char *end)
{
    heap_end = end;
    store(end - WORD, USED);
    if (IMPLICIT && NEXT_FIT && rover > end)
        rover = end;
}

/* The request must be at most HEAP_REACH. */
static size_t block_size_for(size_t request)
{
    return max(round_up(request + OVERHEAD, ALIGNMENT), MIN_BLOCK);
}

/* ==== Free lists ============================================================================== */

/* Each list is a ring through a sentinel, so neither end of it is a special case. */

static char *load_link(const char *at)
{
    return POINTER_LINKS ? (char *)load(at) : heap_start + load(at);
}

static void store_link(char *at, const char *target)
{
    store(at, POINTER_LINKS ? (size_t)target : offset_of(target));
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

HOT void link_after(char *prev, char *node)
{
    join(node, next_node(prev));
    join(prev, node);
}

/* Bins are 16 bytes wide up to 128, and then there are four to each doubling. */
static size_t bin_of(size_t size)
{
    if (!SEGREGATED)
        return 0;
    const size_t units = size / 16;
    const size_t doublings = (size_t)(63 - __builtin_clzll(units | 4)) - 2;
    return min(4 * doublings + (units >> doublings) - 1, last_bin);
}

static char *sentinel_of(size_t bin)
{
    return IMPLICIT ? heap_end : bins + bin * NODE;
}

static char *insertion_point(char *sentinel, const char *block)
{
    char *prev = FIFO ? prev_node(sentinel) : sentinel;
    while (BY_ADDRESS && next_node(prev) != sentinel && next_node(prev) < block)
        prev = next_node(prev);
    return prev;
}

HOT void list_insert(char *block, size_t size)
{
    if (!IMPLICIT)
        link_after(insertion_point(sentinel_of(bin_of(size)), block), block);
    if (SEGREGATED)
        filled_bins |= (uint64_t)1 << bin_of(size);
    if (TIGHT) {
        largest_free = max(largest_free, newest_free ? free_size(newest_free) : 0);
        newest_free = block;
    }
}

HOT void list_remove(const char *block)
{
    if (TIGHT && block == newest_free)
        newest_free = NULL;
    if (IMPLICIT)
        return;
    char *const prev = prev_node(block), *const next = next_node(block);
    join(prev, next);
    if (SEGREGATED && prev == next) /* Only the sentinel is left. */
        filled_bins ^= (uint64_t)1 << (size_t)(prev - bins) / NODE;
    if (NEXT_FIT && rover == block)
        rover = next;
}

HOT void put_free(char *block, size_t size)
{
    write_tags(block, size, 0);
    list_insert(block, size);
}

/* ==== Search ================================================================================== */

/* The tuned build looks at a few blocks in a bin, or at more if the heap must otherwise grow. */
enum { FEW_BLOCKS = 8, MANY_BLOCKS = 64 };

static void tally(uint64_t *counter)
{
    if (MM_COUNT_SEARCHES)
        ++*counter;
}

static char *first_in(size_t bin)
{
    return IMPLICIT ? heap_start + PREAMBLE : next_node(sentinel_of(bin));
}

static char *successor(char *block)
{
    return IMPLICIT ? block + size_of(block) : next_node(block);
}

HOT char *search_range(char *from, const char *to, size_t size, size_t patience)
{
    char *best = NULL;
    size_t best_size = SIZE_MAX;
    for (char *block = from; block != to && (!TUNED || patience-- > 0); block = successor(block)) {
        const size_t found = IMPLICIT && is_used(block) ? 0 : free_size(block);
        tally(&blocks_examined);
        if (found < size || found >= best_size)
            continue;
        if (!BEST_FIT || found == size)
            return block;
        best = block;
        best_size = found;
        patience = min(patience, FEW_BLOCKS);
    }
    return best;
}

static bool is_sentinel(const char *node)
{
    return node >= sentinel_of(0) && node <= sentinel_of(last_bin);
}

HOT char *search_bin(size_t bin, size_t size, size_t patience)
{
    const bool resumes = NEXT_FIT && !is_sentinel(rover) && bin_of(size_of(rover)) == bin;
    char *block = search_range(resumes ? rover : first_in(bin), sentinel_of(bin), size, patience);
    if (resumes && !block)
        block = search_range(first_in(bin), rover, size, patience);
    return block;
}

HOT char *search_bins(size_t size)
{
    if (!SEGREGATED)
        return search_bin(0, size, 0);
    char *block = NULL;
    for (uint64_t left = filled_bins & UINT64_MAX << bin_of(size); left && !block;) {
        const size_t bin = (size_t)__builtin_ctzll(left);
        left &= left - 1;
        block = search_bin(bin, size, left ? FEW_BLOCKS : MANY_BLOCKS);
    }
    return block;
}

/* For a size above largest_free, any search could only end at this one block. */
static char *try_newest(size_t size)
{
    if (!newest_free)
        return NULL;
    tally(&blocks_examined);
    return free_size(newest_free) >= size ? newest_free : NULL;
}

/* Returns a free block of at least `size` bytes, still listed, or NULL. */
HOT char *find_fit(size_t size)
{
    tally(&searches);
    const bool is_hopeless = TIGHT && size > largest_free;
    char *const block = is_hopeless ? try_newest(size) : search_bins(size);
    if (TIGHT && !is_hopeless && !block)
        largest_free = size - 1;
    if (NEXT_FIT && block)
        rover = block;
    return block;
}

/* ==== The three operations that change the heap: release, carve and extend ==================== */

/* Frees a used block, merged with any free neighbours. */
HOT void release(char *block)
{
    char *end = block + size_of(block);
    if (is_prev_free(block)) {
        block -= footer_below(block);
        list_remove(block);
    }
    if (TIGHT && end == heap_end) { /* Room at the top can grow to any size, so it is used last. */
        set_heap_end(block);
        return;
    }
    if (is_used(end)) {
        set_prev_free(end, true);
    } else {
        list_remove(end);
        end += free_size(end);
    }
    put_free(block, (size_t)(end - block));
}

/* Makes a used block `skip` bytes into a free one. What is left on either side stays free. */
HOT char *carve(char *free_block, size_t skip, size_t size)
{
    char *const block = free_block + skip;
    const size_t rest = free_size(free_block) - skip - size;
    const size_t flags = skip > 0 ? USED | PREV_FREE : USED;
    list_remove(free_block);
    if (skip > 0)
        put_free(free_block, skip);
    if (rest >= MIN_BLOCK) {
        write_tags(block, size, flags);
        put_free(block + size, rest);
    } else {
        write_tags(block, size + rest, flags);
        set_prev_free(block + size + rest, false);
    }
    return block;
}

/* Makes sure of `size` bytes between `from` and brk, asking only for the shortfall. */
HOT bool make_room(const char *from, size_t size)
{
    enum { LARGEST_STEP = 1 << 30 }; /* The classic mem_sbrk takes an int. */
    if (size > HEAP_REACH - offset_of(from))
        return false;
    while (size > (size_t)(heap_brk - from)) {
        const size_t step = min(size - (size_t)(heap_brk - from), LARGEST_STEP);
        if (mem_sbrk((int)step) == (void *)-1)
            return false;
        heap_brk += step;
    }
    return true;
}

/* Makes a used block at the top of the heap, or returns NULL. */
HOT char *extend(size_t size)
{
    char *const block = heap_end;
    if (!make_room(block, size))
        return NULL;
    write_tags(block, size, !TIGHT && is_prev_free(block) ? USED | PREV_FREE : USED);
    set_heap_end(block + size);
    return block;
}

/* The same as release, as one shared copy for the rare paths. */
APART void release_apart(char *block)
{
    release(block);
}

/* Makes two used blocks of one, and returns the second. */
static char *split(char *block, size_t size)
{
    const size_t rest = size_of(block) - size;
    set_used_size(block, size);
    write_tags(block + size, rest, USED);
    return block + size;
}

/* Frees what a used block has beyond `size`, if that is enough to make a block. */
static char *trim_back(char *block, size_t size)
{
    if (size_of(block) - size >= MIN_BLOCK)
        release_apart(split(block, size));
    return block;
}

/* Frees the first `skip` bytes of a used block: 0, or at least MIN_BLOCK. */
static char *trim_front(char *block, size_t skip)
{
    if (skip > 0) {
        split(block, skip);
        release_apart(block);
    }
    return block + skip;
}

/* ==== Placement =============================================================================== */

/*
 * A small block that outlives its large neighbours pins their holes apart. So tight placement cuts
 * ordinary blocks from the front of a free block and unusually small ones from the back, and each
 * kind ends up among its own.
 */

enum {
    MEMORY = 8,         /* typical_size follows about this many requests. */
    GAP_SHARE = 32,     /* The gap below a small block is at most this fraction of the heap... */
    GAP_BLOCKS = 256,   /* ...and at most this many times the block. */
    SLIDE_SHARE = 32,   /* The top block slides down only to gain this fraction of its size. */
    HEADROOM_SHARE = 8, /* A block that is copied to grow gains at least this fraction. */
};

/* The tuned build holds freed blocks back. This lets them go, and says whether there were any. */
HOT bool reclaim(size_t size);

HOT char *find_room(size_t size)
{
    char *const block = find_fit(size);
    return TUNED && !block && reclaim(size) ? find_fit(size) : block;
}

static char *add_textbook_chunk(size_t size)
{
    char *const chunk = extend(max(size, TEXTBOOK_CHUNK));
    if (!chunk)
        return NULL;
    release_apart(chunk);
    return heap_end - footer_below(heap_end);
}

HOT char *allocate_in_front(size_t size)
{
    char *free_block = find_room(size);
    if (!TIGHT && !free_block)
        free_block = add_textbook_chunk(size);
    if (free_block)
        return carve(free_block, 0, size);
    return TIGHT ? extend(size) : NULL;
}

/* The same, as one shared copy for the rare paths. */
APART char *allocate_apart(size_t size)
{
    return allocate_in_front(size);
}

/* At the top of the heap, a small block leaves a gap below it, for both kinds to fill. */
APART char *allocate_in_back(size_t size)
{
    char *const free_block = find_room(size);
    if (free_block) {
        const size_t rest = free_size(free_block) - size;
        return carve(free_block, rest >= MIN_BLOCK ? rest : 0, size);
    }
    const size_t gap = min(heap_size() / GAP_SHARE / size, GAP_BLOCKS) * size;
    char *const block = gap > size ? extend(gap + size) : NULL;
    return block ? trim_front(block, gap) : extend(size);
}

HOT char *allocate(size_t size, bool sorts_by_size)
{
    const bool is_small = size < typical_size / 2;
    typical_size = sorts_by_size ? typical_size - typical_size / MEMORY + size / MEMORY : size;
    return sorts_by_size && is_small ? allocate_in_back(size) : allocate_in_front(size);
}

/* The distance from `at` to the next aligned address that leaves no gap, or room for a block. */
static size_t gap_to_align(uintptr_t at, size_t alignment)
{
    const size_t gap = -at & (alignment - 1);
    return gap == 0 || gap >= MIN_BLOCK ? gap : gap + round_up(MIN_BLOCK, alignment);
}

/* A block aligned relative to `origin`, of `size` bytes or, to fit in a hole, down to `least`. */
static char *allocate_aligned(size_t least, size_t size, uintptr_t origin, size_t alignment)
{
    char *hole = find_room(least);
    if (hole && gap_to_align((uintptr_t)hole - origin, alignment) + least > size_of(hole))
        hole = find_room(least + alignment + MIN_BLOCK);
    if (hole) {
        const size_t gap = gap_to_align((uintptr_t)hole - origin, alignment);
        return carve(hole, gap, max(least, min(size, (size_of(hole) - gap) & -alignment)));
    }
    const size_t gap = gap_to_align((uintptr_t)heap_end - origin, alignment);
    char *const block = extend(gap + size);
    return block ? trim_front(block, gap) : NULL;
}

/* Takes in the free block above a used one. */
static void absorb_above(char *block)
{
    char *const above = block + size_of(block);
    if (is_used(above))
        return;
    list_remove(above);
    set_used_size(block, size_of(block) + size_of(above));
    set_prev_free(block + size_of(block), false);
}

/* Moves a used block down into the free block below it, `margin` bytes from that one's start. */
APART char *slide_down(char *block, size_t margin, size_t size)
{
    const size_t payload_size = size_of(block) - OVERHEAD;
    char *const start = block - footer_below(block);
    absorb_above(block);
    char *end = block + size_of(block);
    list_remove(start);
    memmove(start + margin, block, payload_size);
    if (end == heap_end) {
        end = start + margin + size;
        set_heap_end(end);
    }
    write_tags(start, (size_t)(end - start), USED);
    return trim_back(trim_front(start, margin), size);
}

static size_t free_bytes_below(const char *block)
{
    return is_prev_free(block) ? footer_below(block) : 0;
}

/*
 * The top block grows where it is, or first slides into a large hole below it. It leaves a margin
 * for other requests, which would otherwise land above it and box it in.
 */
HOT char *grow_top_block(char *block, size_t size)
{
    const size_t below = free_bytes_below(block);
    const size_t margin = 2 * (min(typical_size, below / 2) & -(size_t)ALIGNMENT) + MIN_BLOCK;
    if (below > margin + size / SLIDE_SHARE)
        return make_room(block - below + margin, size) ? slide_down(block, margin, size) : NULL;
    if (!make_room(block, size))
        return NULL;
    set_used_size(block, size);
    set_heap_end(block + size);
    return block;
}

/* Without headroom, blocks that grow in turn by small steps would be copied at every step. */
static size_t with_headroom(size_t old_size, size_t size)
{
    if (size <= old_size)
        return size;
    return max(size, old_size + old_size / HEADROOM_SHARE / ALIGNMENT * ALIGNMENT);
}

/* Grows a block using only its neighbours, or returns NULL and changes nothing. */
APART char *grow_among_neighbours(char *block, size_t size)
{
    const char *const above = block + size_of(block);
    const size_t reach = size_of(block) + (is_used(above) ? 0 : size_of(above));
    if (size <= reach) {
        absorb_above(block);
        return trim_back(block, size);
    }
    size = with_headroom(size_of(block), size);
    return size <= free_bytes_below(block) + reach ? slide_down(block, 0, size) : NULL;
}

/* ==== Small objects (the tuned build only) ==================================================== */

/*
 * Caches. A freed object goes on a stack for its size, still marked used, and malloc pops it again.
 * An empty stack is refilled with a batch that grows with demand. Stacks that hold too much are
 * flushed to the free lists, but only when the heap would otherwise grow. Blocks too large for a
 * cache wait on one stack, `deferred`, until a request of another size needs the room.
 *
 * Slabs. A header can cost a whole ALIGNMENT of padding: 32 bytes become 48. Once such a size is in
 * demand, its objects become header-less slots in a slab, an ordinary block of whole pages.
 *
 *   | header | slot | slot | ... | slot | struct slab |
 *            ^ a page boundary
 *
 * The page map has a byte for each page. It is 0 outside slabs, and otherwise gives the slots'
 * class and the number of pages to the slab's last.
 *
 * Classes 1 to SLAB_CLASSES are slots, and those above are blocks. Every table is a block in the
 * heap, made only when the heap is large enough to pay for it.
 */

enum {
    PAGE = 512,
    SLAB_PAGES = 8, /* at most */
    SLAB_TAIL = 16, /* struct slab, and the next block's header */
    FEWEST_SLOTS = 8,
    MOST_SLOTS = 64, /* Two long-lived slots keep a whole slab, so slabs stay small. */
    SLAB_CLASSES = 128 / ALIGNMENT,
    SLAB_DEMAND = 4, /* Class n gets slabs once its demand is n times this. */

    LARGEST_CACHED = 1024,
    LARGEST_BATCH = 4096,
    BATCH_SHARE = 8,    /* A batch, and what a cache may keep, is this fraction of the demand. */
    DECAY_SHARE = 16,   /* Each review forgets this fraction of the demand. */
    REVIEW_SHARE = 32,  /* A review is due once this fraction of the heap has been freed. */
    CACHED_SHARE = 128, /* A size gets a cache once it is under this fraction of the heap. */

    YOUNG_BLOCKS = 8, /* A heap with no more blocks than this needs no tables. */
    BUILD_UP = 64,    /* After this many uncached requests with no free, placement sorts by size. */
};

_Static_assert(LARGEST_BATCH >= 2 * LARGEST_CACHED, "A batch has room for any cached block");
_Static_assert((SLAB_CLASSES + 1) * SLAB_PAGES <= 256, "A page's entry is one byte");
_Static_assert(SLAB_CLASSES + LARGEST_CACHED / ALIGNMENT + 2 < 256, "A class is one byte");

struct cache {
    uint32_t top;    /* a stack, linked by offsets, that ends with 0 */
    uint32_t demand; /* objects supplied and not flushed, with older ones fading */
};

struct slab {
    char node[NODE];     /* links to its class's other slabs that have a spare slot */
    uint16_t spare;      /* how far below this the first spare slot is, or 0 */
    uint8_t lent, pages; /* Slots that are live or cached are lent. */
};

static struct cache *caches;  /* by class */
static uint8_t *class_of;     /* by (request - 1) / 4 */
static uint32_t cached_limit; /* the largest request with a class; 0 at first */
static uint8_t *page_map;
static uint32_t mapped_pages;
static uint32_t deferred;
static size_t freed_bytes;                        /* into caches, since the last review */
static uint32_t uncached_blocks, uncached_streak; /* how many are out; how many since a free */

static bool is_slab_class(size_t size_class)
{
    return size_class <= SLAB_CLASSES;
}

static size_t class_size(size_t size_class)
{
    return (is_slab_class(size_class) ? size_class : size_class - SLAB_CLASSES) * ALIGNMENT;
}

static size_t block_class(size_t size)
{
    return SLAB_CLASSES + size / ALIGNMENT;
}

static size_t class_count(size_t limit)
{
    return limit > 0 ? block_class(limit + OVERHEAD) + 1 : 0;
}

static void push(uint32_t *top, char *object)
{
    store(object, *top);
    *top = (uint32_t)offset_of(object);
}

static char *pop(uint32_t *top)
{
    char *const object = heap_start + *top;
    *top = (uint32_t)load(object);
    return object;
}

static size_t class_for(size_t request)
{
    return class_of[(request - 1) / 4];
}

/* ---- Slabs ---- */

static size_t page_of(const char *at)
{
    return offset_of(at) / PAGE;
}

/* 0 for anything that is not in a slab. */
static size_t slab_class_at(const char *at)
{
    return TUNED && page_of(at) < mapped_pages ? page_map[page_of(at)] / SLAB_PAGES : 0;
}

static struct slab *slab_of(const char *slot)
{
    const size_t last_page = page_of(slot) + page_map[page_of(slot)] % SLAB_PAGES;
    return (struct slab *)(void *)(heap_start + (last_page + 1) * PAGE - SLAB_TAIL);
}

static char *first_slot(struct slab *slab)
{
    return (char *)slab + SLAB_TAIL - (size_t)slab->pages * PAGE;
}

static uint8_t slot_count(const struct slab *slab, size_t size_class)
{
    return (uint8_t)((slab->pages * (unsigned)PAGE - SLAB_TAIL) / (unsigned)class_size(size_class));
}

static uint32_t spare_stack(const struct slab *slab)
{
    return slab->spare ? (uint32_t)offset_of(slab->node) - slab->spare : 0;
}

/* The sentinels of these lists follow those of the bins. */
static char *slabs_with_spares(size_t size_class)
{
    return bins + (BIN_COUNT + size_class - 1) * NODE;
}

static bool widen_page_map(size_t pages)
{
    if (pages <= mapped_pages)
        return true;
    pages += pages / 2;
    uint8_t *const map = (uint8_t *)allocate_apart(block_size_for(pages));
    if (!map)
        return false;
    memset(map, 0, pages);
    if (mapped_pages > 0) {
        memcpy(map, page_map, mapped_pages);
        release_apart((char *)page_map);
    }
    page_map = map;
    mapped_pages = (uint32_t)pages;
    return true;
}

/* Makes a slab with about `slots` slots, all spare, or returns NULL. */
static struct slab *open_slab(size_t size_class, size_t slots)
{
    const size_t size = class_size(size_class), least = round_up(FEWEST_SLOTS * size, PAGE);
    const size_t wanted =
        min(round_up(min(slots, MOST_SLOTS) * size, PAGE), (size_t)SLAB_PAGES * PAGE);
    char *const start = allocate_aligned(least, max(least, wanted), (uintptr_t)heap_start, PAGE);
    if (!start)
        return NULL;
    const size_t pages = size_of(start) / PAGE;
    if (!widen_page_map(page_of(start) + pages)) {
        release_apart(start);
        return NULL;
    }
    for (size_t page = 0; page < pages; page++)
        page_map[page_of(start) + page] = (uint8_t)(size_class * SLAB_PAGES + pages - 1 - page);
    struct slab *const slab = slab_of(start);
    *slab = (struct slab){.spare = (uint16_t)(slab->node - start), .pages = (uint8_t)pages};
    uint32_t spares = 0; /* The first slot ends up on top, where `spare` points. */
    for (size_t slot = slot_count(slab, size_class); slot-- > 0;)
        push(&spares, start + slot * size);
    link_after(slabs_with_spares(size_class), slab->node);
    return slab;
}

/* Where a slab's one lent slot is: the sum of all the slots' places, less the spare ones'. */
static size_t find_survivor(struct slab *slab, size_t size_class)
{
    const size_t count = slot_count(slab, size_class);
    size_t place = count * (count - 1) / 2 * class_size(size_class);
    for (uint32_t spares = spare_stack(slab); spares;)
        place -= (size_t)(pop(&spares) - first_slot(slab));
    return place;
}

/* Gives a slab back to the heap. A last live slot has room for a header, and becomes a block. */
static void close_slab(struct slab *slab, size_t size_class)
{
    char *const start = first_slot(slab);
    const size_t survivor = slab->lent > 0 ? find_survivor(slab, size_class) : 0;
    if (survivor > 0 && survivor < MIN_BLOCK)
        return;
    join(prev_node(slab->node), next_node(slab->node));
    memset(page_map + page_of(start), 0, slab->pages);
    if (slab->lent > 0)
        trim_back(trim_front(start, survivor), block_size_for(class_size(size_class)));
    else
        release_apart(start);
}

static void return_slot(char *slot, size_t size_class)
{
    struct slab *const slab = slab_of(slot);
    if (slab->spare == 0)
        link_after(slabs_with_spares(size_class), slab->node);
    store(slot, spare_stack(slab));
    slab->spare = (uint16_t)(slab->node - slot);
    if (--slab->lent <= 1)
        close_slab(slab, size_class);
}

/* ---- Letting freed objects go ---- */

HOT void release_deferred(void)
{
    while (deferred) {
        release_apart(pop(&deferred));
        uncached_blocks--;
        uncached_streak = 0;
    }
}

static size_t batch_for(const struct cache *cache)
{
    return cache->demand / BATCH_SHARE + 1;
}

static bool has_surplus(const struct cache *cache)
{
    uint32_t rest = cache->top;
    for (size_t kept = 1; rest && kept < batch_for(cache); kept++)
        pop(&rest);
    return rest != 0;
}

static void flush(struct cache *cache, size_t size_class)
{
    size_t count = 0;
    for (uint32_t rest = cache->top; rest; count++) {
        char *const object = pop(&rest);
        if (is_slab_class(size_class) && slab_class_at(object)) /* Its slab may have closed. */
            return_slot(object, size_class);
        else
            release(object);
    }
    *cache = (struct cache){0, cache->demand - (uint32_t)min(count, cache->demand)};
}

APART void review_caches(bool flush_all)
{
    freed_bytes = 0;
    for (size_t size_class = 1; size_class < class_count(cached_limit); size_class++) {
        struct cache *const cache = &caches[size_class];
        if (flush_all || has_surplus(cache))
            flush(cache, size_class);
        cache->demand -= (cache->demand + DECAY_SHARE - 1) / DECAY_SHARE;
    }
}

/* Reviews the caches if the heap is about to grow, and enough has been freed to make it pay. */
HOT bool review_if_due(size_t size)
{
    if (freed_bytes <= heap_size() / REVIEW_SHARE || size <= (size_t)(heap_brk - heap_end))
        return false;
    review_caches(false);
    return true;
}

HOT bool reclaim(size_t size)
{
    const bool had_deferred = deferred;
    release_deferred();
    return review_if_due(size) || had_deferred;
}

/* The last resort, once the heap cannot grow. */
APART char *allocate_after_flushing(size_t size)
{
    review_caches(true);
    return allocate_apart(size);
}

/* ---- Refilling a cache ---- */

/* Lends all the spare slots of one slab to the cache. Returns the first, or NULL. */
static char *refill_with_slots(size_t size_class)
{
    struct cache *const cache = &caches[size_class];
    char *const list = slabs_with_spares(size_class);
    struct slab *const slab = next_node(list) != list ? (struct slab *)(void *)next_node(list)
                                                      : open_slab(size_class, batch_for(cache));
    if (!slab)
        return NULL;
    join(list, next_node(slab->node));
    cache->top = spare_stack(slab);
    cache->demand += (uint32_t)(slot_count(slab, size_class) - slab->lent);
    slab->spare = 0;
    slab->lent = slot_count(slab, size_class);
    return pop(&cache->top);
}

/* Cuts a batch from the best hole for one block, so small holes fill first. */
static char *refill_with_blocks(size_t size_class)
{
    struct cache *const cache = &caches[size_class];
    const size_t size = class_size(size_class);
    char *const hole = find_room(size);
    const size_t room = hole ? min(free_size(hole), LARGEST_BATCH) : LARGEST_BATCH;
    size_t count = batch_for(cache);
    if (count * size > room)
        count = (uint32_t)room / (uint32_t)size;
    char *const first = hole ? carve(hole, 0, count * size) : extend(count * size);
    if (!first)
        return NULL;
    char *block = first + size_of(first);
    uint32_t top = 0;
    for (size_t i = 1; i < count; i++) {
        block -= size;
        write_tags(block, size, USED);
        push(&top, block);
    }
    set_used_size(first, (size_t)(block - first)); /* It keeps any odd bytes. */
    *cache = (struct cache){top, cache->demand + (uint32_t)count};
    return first;
}

/* Sends the requests that a slot serves better than a block to slabs, if they are in demand. */
static void consider_slabs(size_t request)
{
    const size_t slot_size = round_up(request, ALIGNMENT), size_class = slot_size / ALIGNMENT;
    if (!is_slab_class(size_class) || caches[class_for(request)].demand < SLAB_DEMAND * size_class)
        return;
    if (block_size_for(request) > slot_size)
        for (size_t size = slot_size; size > slot_size - ALIGNMENT; size -= 4)
            if (block_size_for(size) > slot_size)
                class_of[(size - 1) / 4] = (uint8_t)size_class;
}

APART char *refill(size_t request)
{
    if (!is_slab_class(class_for(request)))
        consider_slabs(request);
    const size_t size_class = class_for(request);
    char *const object =
        is_slab_class(size_class) ? refill_with_slots(size_class) : refill_with_blocks(size_class);
    return object ? object : allocate_after_flushing(block_size_for(request));
}

/* ---- Making the tables ---- */

/* Moves the free blocks from the one list that the heap starts with into bins. */
static void open_bins(void)
{
    const size_t size = (size_t)(BIN_COUNT + SLAB_CLASSES) * NODE;
    char *const table = allocate_apart(block_size_for(size));
    if (!table)
        return;
    for (char *sentinel = table; sentinel < table + size; sentinel += NODE)
        join(sentinel, sentinel);
    char *const old_list = bins;
    bins = table;
    last_bin = BIN_COUNT - 1;
    filled_bins = 0;
    for (char *block = next_node(old_list), *next; block != old_list; block = next) {
        next = next_node(block);
        list_insert(block, size_of(block));
    }
}

static void widen_caches(size_t request)
{
    size_t limit = 64;
    while (limit < request)
        limit *= 2;
    limit = block_size_for(limit) - OVERHEAD;
    const size_t caches_size = class_count(limit) * sizeof *caches;
    char *const table = allocate_apart(block_size_for(caches_size + limit / 4));
    if (!table)
        return;
    uint8_t *const classes = (uint8_t *)table + caches_size;
    memset(table, 0, caches_size);
    for (size_t i = cached_limit / 4; i < limit / 4; i++)
        classes[i] = (uint8_t)block_class(block_size_for(4 * i + 4));
    if (cached_limit > 0) {
        memcpy(table, caches, class_count(cached_limit) * sizeof *caches);
        memcpy(classes, class_of, cached_limit / 4);
        release_apart((char *)caches);
    }
    caches = (struct cache *)(void *)table;
    class_of = classes;
    cached_limit = (uint32_t)limit;
}

static bool has_many_holes(void)
{
    const char *node = next_node(bins);
    for (size_t count = 0; node != bins && count < YOUNG_BLOCKS; count++)
        node = next_node(node);
    return node != bins;
}

APART void consider_tables(size_t request)
{
    const bool wants_cache = request <= min(LARGEST_CACHED, heap_size() / CACHED_SHARE);
    if (last_bin == 0 && (wants_cache || has_many_holes()))
        open_bins();
    if (last_bin > 0 && wants_cache)
        widen_caches(request);
}

/* ---- The tuned malloc and free ---- */

APART char *allocate_uncached(size_t request)
{
    if (request == 0 || request > HEAP_REACH)
        return NULL;
    release_deferred();
    uncached_blocks++;
    if (last_bin > 0 ? request <= LARGEST_CACHED : uncached_blocks > YOUNG_BLOCKS)
        consider_tables(request);
    char *const block = allocate(block_size_for(request), ++uncached_streak > BUILD_UP);
    return block ? block : allocate_after_flushing(block_size_for(request));
}

HOT char *tuned_malloc(size_t request)
{
    if (__builtin_expect(request - 1 < cached_limit, true)) {
        uint32_t *const top = &caches[class_for(request)].top;
        return __builtin_expect(*top != 0, true) ? pop(top) : refill(request);
    }
    const size_t waiting = deferred ? size_of(heap_start + deferred) - OVERHEAD : 0;
    if (request - 1 < waiting && waiting - request < ALIGNMENT)
        return pop(&deferred);
    return allocate_uncached(request);
}

HOT void tuned_free(char *object)
{
    size_t size_class = slab_class_at(object), size = size_class * ALIGNMENT;
    if (size_class == 0) {
        size = size_of(object);
        size_class = block_class(size);
        if (size - OVERHEAD > cached_limit) {
            push(&deferred, object);
            return;
        }
    }
    freed_bytes += size;
    push(&caches[size_class].top, object);
}

/* A lone small block waiting elsewhere is no use to the top block, and will soon be asked for. */
HOT bool deferred_may_help(const char *top_block, size_t size)
{
    const char *const waiting = heap_start + deferred;
    return deferred && (load(waiting) || size_of(waiting) > size / SLIDE_SHARE ||
                        waiting + size_of(waiting) == top_block);
}

/* ==== The interface =========================================================================== */

int mm_init(void)
{
    const size_t padding = -(uintptr_t)mem_heap_lo() % ALIGNMENT;
    char *const start = mem_sbrk((int)(padding + PREAMBLE));
    if (start == (void *)-1)
        return -1;
    heap_start = bins = start + padding;
    heap_brk = heap_start + PREAMBLE;
    store(heap_brk - WORD - WORD, USED); /* the prologue: a footer that stops merging downwards */
    set_heap_end(heap_brk);
    for (char *sentinel = bins; sentinel < bins + (size_t)FIRST_BINS * NODE; sentinel += NODE)
        join(sentinel, sentinel);
    last_bin = FIRST_BINS - 1;
    rover = sentinel_of(0);
    newest_free = NULL;
    filled_bins = searches = blocks_examined = 0;
    largest_free = typical_size = freed_bytes = 0;
    cached_limit = mapped_pages = deferred = uncached_blocks = uncached_streak = 0;
    return TIGHT || add_textbook_chunk(0) ? 0 : -1;
}

/* These two start on a cache line, so that their speed does not depend on the code before them. */
__attribute__((aligned(64))) void *mm_malloc(size_t size)
{
    if (TUNED)
        return tuned_malloc(size);
    return size == 0 || size > HEAP_REACH ? NULL : allocate(block_size_for(size), TIGHT);
}

__attribute__((aligned(64))) void mm_free(void *payload)
{
    if (payload && TUNED)
        tuned_free(payload);
    else if (payload)
        release(payload);
}

size_t mm_usable_size(void *payload)
{
    const size_t size_class = slab_class_at(payload);
    return size_class ? class_size(size_class) : size_of(payload) - OVERHEAD;
}

/* A block that has grown may grow again, so it goes in front of any free room. */
APART void *move_elsewhere(void *payload, size_t size)
{
    char *moved = NULL;
    if (TIGHT && size > cached_limit) {
        const size_t old_size = block_size_for(mm_usable_size(payload));
        moved = allocate_apart(with_headroom(old_size, block_size_for(size)));
    }
    if (TUNED && moved)
        uncached_blocks++;
    if (!moved)
        moved = mm_malloc(size);
    if (moved) {
        memcpy(moved, payload, min(mm_usable_size(payload), size));
        mm_free(payload);
    }
    return moved;
}

/* Resizes a block where it is, or within its neighbours. Returns NULL if it must move elsewhere. */
HOT char *resize(char *block, size_t size)
{
    const size_t old_size = size_of(block);
    if (size <= old_size) /* What is no more than headroom stays. */
        return old_size - size > size / HEADROOM_SHARE ? trim_back(block, size) : block;
    if (TUNED && (block + old_size != heap_end || deferred_may_help(block, size)))
        release_deferred();
    if (block + old_size != heap_end)
        return grow_among_neighbours(block, size);
    if (TUNED)
        review_if_due(size - old_size);
    return grow_top_block(block, size);
}

void *mm_realloc(void *payload, size_t size)
{
    if (!payload)
        return mm_malloc(size);
    if (size == 0)
        mm_free(payload);
    if (size == 0 || size > HEAP_REACH)
        return NULL;
    void *resized = NULL;
    if (slab_class_at(payload))
        resized = size <= mm_usable_size(payload) ? payload : NULL;
    else if (TIGHT)
        resized = resize(payload, block_size_for(size));
    return resized ? resized : move_elsewhere(payload, size);
}

void *mm_calloc(size_t count, size_t size)
{
    if (size > 0 && count > SIZE_MAX / size)
        return NULL;
    void *const payload = mm_malloc(count * size);
    return payload ? memset(payload, 0, count * size) : NULL;
}

/* The alignment must be a power of two. */
void *mm_memalign(size_t alignment, size_t size)
{
    if (size == 0 || alignment > HEAP_REACH / 2 || size > HEAP_REACH - alignment)
        return NULL;
    size = block_size_for(size);
    alignment = max(alignment, ALIGNMENT);
    char *const block = allocate_aligned(size, size, 0, alignment);
    if (!TUNED)
        return block;
    uncached_blocks++;
    if (!block)
        review_caches(true);
    return block ? block : allocate_aligned(size, size, 0, alignment);
}

/* ==== The heap checker ======================================================================== */

/* Each check may rely on those before it, so that a broken heap cannot crash the checker. */

/* The free blocks that the heap walk finds, less those that the lists hold. */
struct census {
    size_t count, address_sum;
    size_t slab_pages, slabs_with_spares;
    bool has_rover, has_newest;
};

static bool holds(bool truth, const char *invariant, const void *where)
{
    if (!truth)
        fprintf(stderr, "mm_checkheap: %s, at %p (heap offset %td)\n", invariant, where,
                (const char *)where - heap_start);
    return truth;
}

static bool could_be_block(const char *at)
{
    return at >= heap_start + PREAMBLE && at < heap_end && offset_of(at) % ALIGNMENT == 0;
}

static bool check_ends(void)
{
    return holds(heap_brk == (char *)mem_heap_hi() + 1, "brk is not where we left it", heap_brk) &&
           holds(TIGHT ? heap_end <= heap_brk : heap_end == heap_brk, "the epilogue is misplaced",
                 heap_end) &&
           holds(footer_below(heap_start + PREAMBLE) == USED, "the prologue is damaged",
                 heap_start) &&
           holds(is_used(heap_end) && size_of(heap_end) == 0, "the epilogue is damaged", heap_end);
}

static bool check_block(const char *block, bool prev_is_free)
{
    const size_t size = size_of(block);
    const bool has_footer = ALL_FOOTERS || !is_used(block);
    return holds(size >= MIN_BLOCK && size % ALIGNMENT == 0,
                 "a block's size is too small or misaligned", block) &&
           holds(size <= (size_t)(heap_end - block), "a block runs past the epilogue", block) &&
           holds(is_used(block) || !prev_is_free, "two free blocks were not coalesced", block) &&
           holds(is_prev_free(block) == prev_is_free, "a PREV_FREE flag is wrong", block) &&
           holds(!has_footer || footer_below(block + size) == header_of(block),
                 "a footer differs from its header", block);
}

static bool check_if_slab(char *start, struct census *census)
{
    const size_t size_class = slab_class_at(start), pages = size_of(start) / PAGE;
    if (size_class == 0)
        return true;
    bool is_mapped = offset_of(start) % PAGE == 0 && is_used(start) && is_slab_class(size_class) &&
                     pages > 0 && page_of(start) + pages <= mapped_pages;
    for (size_t page = 0; is_mapped && page < pages; page++)
        is_mapped = page_map[page_of(start) + page] == size_class * SLAB_PAGES + pages - 1 - page;
    if (!holds(is_mapped && slab_of(start)->pages == pages, "the page map and a slab disagree",
               start))
        return false;
    const struct slab *const slab = slab_of(start);
    size_t slots = slab->lent;
    for (uint32_t rest = spare_stack(slab); rest && slots <= slot_count(slab, size_class);
         slots++) {
        const size_t place = rest - offset_of(start);
        if (!holds(place < pages * PAGE && place % class_size(size_class) == 0,
                   "a spare slot is outside its slab", start))
            return false;
        pop(&rest);
    }
    census->slab_pages += pages;
    census->slabs_with_spares += slab->spare != 0;
    return holds(slots == slot_count(slab, size_class) && slab->lent > 0,
                 "a slab's slots do not add up", start);
}

static bool check_free_block(const char *block, struct census *census)
{
    census->count++;
    census->address_sum += offset_of(block);
    census->has_newest |= block == newest_free;
    /* The tuned search gives up early, so there the bound is only a good guess. */
    return holds(!TIGHT || TUNED || block == newest_free || size_of(block) <= largest_free,
                 "a free block is larger than largest_free", block);
}

static bool check_blocks(struct census *census)
{
    bool prev_is_free = false;
    for (char *block = heap_start + PREAMBLE; block < heap_end; block += size_of(block)) {
        if (!check_block(block, prev_is_free) || !check_if_slab(block, census) ||
            (!is_used(block) && !check_free_block(block, census)))
            return false;
        prev_is_free = !is_used(block);
        census->has_rover |= block == rover && (IMPLICIT || prev_is_free);
    }
    return holds(is_prev_free(heap_end) == prev_is_free, "a PREV_FREE flag is wrong", heap_end) &&
           holds(!TIGHT || !prev_is_free, "a free block was left at the top", heap_end) &&
           holds(!NEXT_FIT || census->has_rover || is_sentinel(rover), "the rover is lost",
                 rover) &&
           holds(!newest_free || census->has_newest, "newest_free is not free", newest_free);
}

/* A ring whose every link is returned cannot loop without passing its sentinel. */
static bool check_link(const char *node, const char *sentinel)
{
    const char *const next = next_node(node);
    return holds(next == sentinel || could_be_block(next), "a next link leaves the heap", node) &&
           holds(prev_node(next) == node, "a next link is not matched by a prev link", node);
}

static bool check_bin(size_t bin, struct census *census)
{
    const char *const sentinel = sentinel_of(bin);
    for (const char *node = sentinel; check_link(node, sentinel); node = next_node(node)) {
        const char *const block = next_node(node);
        if (block == sentinel)
            return holds(!SEGREGATED || (filled_bins >> bin & 1) == (node != sentinel),
                         "the bitmap is wrong about a bin", sentinel);
        census->count--;
        census->address_sum -= offset_of(block);
        if (!holds(!is_used(block), "a used block is on a free list", block) ||
            !holds(bin_of(size_of(block)) == bin, "a block is in the wrong bin", block) ||
            !holds(!BY_ADDRESS || node == sentinel || node < block,
                   "a list is out of address order", block))
            return false;
    }
    return false;
}

static bool check_lists(struct census *census)
{
    for (size_t bin = 0; bin <= last_bin; bin++)
        if (!check_bin(bin, census))
            return false;
    return holds(census->count == 0 && census->address_sum == 0,
                 "the lists do not hold exactly the free blocks", bins);
}

/* Class 0 is the deferred stack. A slot whose slab has closed is a block in a slots' cache. */
static bool belongs_on_stack(char *object, size_t size_class)
{
    if (slab_class_at(object))
        return slab_class_at(object) == size_class &&
               (size_t)(object - first_slot(slab_of(object))) % class_size(size_class) == 0;
    return is_used(object) &&
           (is_slab_class(size_class) ? size_of(object) > class_size(size_class)
                                      : size_of(object) == class_size(size_class));
}

static bool check_stack(uint32_t rest, size_t size_class)
{
    for (size_t count = 0; rest; pop(&rest)) {
        char *const object = heap_start + rest;
        if (!holds(could_be_block(object) && belongs_on_stack(object, size_class),
                   "a cache holds an object that is not of its class", object) ||
            !holds(++count <= heap_size() / ALIGNMENT, "a cache loops, as after a double free",
                   object))
            return false;
    }
    return true;
}

static bool check_slab_list(size_t size_class, struct census *census)
{
    const char *const list = slabs_with_spares(size_class);
    for (const char *node = list; check_link(node, list); census->slabs_with_spares--) {
        node = next_node(node);
        if (node == list)
            return true;
        if (!holds(slab_class_at(node) == size_class && slab_of(node)->node == node &&
                       slab_of(node)->spare,
                   "a listed slab has no spare slot of its class", node))
            return false;
    }
    return false;
}

static bool check_small_objects(struct census *census)
{
    for (size_t size_class = 1; size_class < class_count(cached_limit); size_class++)
        if (!check_stack(caches[size_class].top, size_class) ||
            (is_slab_class(size_class) && !check_slab_list(size_class, census)))
            return false;
    for (size_t page = 0; page < mapped_pages; page++)
        census->slab_pages -= page_map[page] != 0;
    return check_stack(deferred, 0) &&
           holds(census->slab_pages == 0, "the page map marks a page that is in no slab",
                 page_map) &&
           holds(census->slabs_with_spares == 0, "a slab with a spare slot is not listed", bins);
}

/* Returns true if the heap is sound. If not, it says which invariant broke, and where. */
bool mm_checkheap(int line)
{
    struct census census = {0};
    const bool is_sound = check_ends() && check_blocks(&census) &&
                          (IMPLICIT || check_lists(&census)) &&
                          (!TUNED || check_small_objects(&census));
    if (!is_sound)
        fprintf(stderr, "mm_checkheap: called for line %d\n", line);
    return is_sound;
}
