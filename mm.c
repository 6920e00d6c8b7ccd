/*
 * mm.c: a dynamic memory allocator for the CS:APP malloc lab.
 *
 * It keeps one explicit, doubly linked free list, with LIFO insertion, first-fit search, boundary
 * tags, splitting and immediate coalescing. The allocator is whole by the end of "Free lists". Each
 * section after that adds one idea that saves space or time, and the heap checker comes last.
 *
 *   | sentinel | prologue | block | block | ... | epilogue | spare room |
 *   heap_start                                             heap_end     heap_brk
 *
 * A block is known by the address of its payload, which is a multiple of ALIGNMENT. A tag is one
 * word: the block's size, with flags in the low bits. A free block is called a hole.
 *
 *   used:  | header | payload ............................ |    4 bytes of overhead
 *   hole:  | header | next | prev | (unused) ..... | footer |    at least 16 bytes
 *
 * A footer lets the block above find this one and merge with it, so only a hole needs one. The
 * PREV_FREE flag in the header above says whether it is there. Two holes never touch.
 *
 * A request for 0 bytes, or for more than can be had, returns NULL and harms nothing.
 */
#if !defined(DEBUG) && !defined(NDEBUG)
#define NDEBUG /* The assertions cost nothing unless you compile with -DDEBUG. */
#endif
#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "config.h"
#include "memlib.h"
#include "mm.h"

team_t team = {"malloc lab kit", "The kit's own allocator", "mm.c", "", ""};

/* ==== Flags: other policies, as in `make FIT=best` or `cc -DFIT=best` ========================= */

#ifdef MM_TUNED
#error "The tuned allocator is in tuned/. To get it as one file, run: make handin POLICY=tuned"
#endif

/* CHOICE(FIT_, FIT) is a name such as FIT_first, so a misspelt value does not compile. */
#define JOIN(prefix, value) prefix##value
#define CHOICE(prefix, flag) JOIN(prefix, flag)
#define ORDER_FOR_explicit lifo
#define ORDER_FOR_segregated lifo
#define ORDER_FOR_implicit address
#define CHUNK_FOR_tight 0
#define CHUNK_FOR_textbook 4096

#ifndef LIST
#define LIST explicit
#endif
#ifndef FIT
#define FIT first
#endif
#ifndef ORDER
#define ORDER CHOICE(ORDER_FOR_, LIST)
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
#ifndef SPLIT /* the smallest remainder that is worth splitting off a block */
#define SPLIT 16
#endif
#ifndef CHUNK /* the least that the heap grows by */
#define CHUNK CHOICE(CHUNK_FOR_, PLACE)
#endif
#ifndef MM_COUNT_SEARCHES /* `make compare` sets this, in a build that it does not time. */
#define MM_COUNT_SEARCHES 0
#endif
#ifndef MM_PLAIN_SEARCH /* It sets this to compare first fit, without its skip, with other fits.   \
                         */
#define MM_PLAIN_SEARCH 0
#endif
#define QUOTE(value) #value
#define AND(flag) " " #flag "=" QUOTE(flag)
#define SHOW(flag, others) #flag "=" QUOTE(flag) others
#define MM_POLICY                                                                                  \
    SHOW(LIST, AND(FIT) AND(ORDER) AND(LINKS) AND(FOOTERS) AND(PLACE) AND(SPLIT) AND(CHUNK))

enum { LIST_explicit, LIST_implicit, LIST_segregated };      /* one list; none; one for each size */
enum { FIT_first, FIT_next, FIT_best, FIT_good, FIT_worst }; /* which of the holes that fit */
enum { ORDER_lifo, ORDER_fifo, ORDER_address };              /* where a new hole joins its list */
enum { LINKS_offset, LINKS_pointer };                        /* 4-byte words; pointer-sized words */
enum { FOOTERS_free, FOOTERS_all };                          /* which blocks have a footer */
enum { PLACE_tight, PLACE_textbook };                        /* the later ideas, or none */

/* Plain `if`s test these. Every branch is compiled, and those not chosen are optimised away. */
/* NOLINTBEGIN(misc-redundant-expression): the chosen value is compared with itself. */
enum {
    TIGHT = CHOICE(PLACE_, PLACE) == PLACE_tight, /* By default these three are true... */
    FIRST_FIT = CHOICE(FIT_, FIT) == FIT_first,
    LIFO = CHOICE(ORDER_, ORDER) == ORDER_lifo,
    IMPLICIT = CHOICE(LIST_, LIST) == LIST_implicit, /* ...and the rest are false. */
    SEGREGATED = CHOICE(LIST_, LIST) == LIST_segregated,
    NEXT_FIT = CHOICE(FIT_, FIT) == FIT_next,
    GOOD_FIT = CHOICE(FIT_, FIT) == FIT_good,
    WORST_FIT = CHOICE(FIT_, FIT) == FIT_worst,
    BY_ADDRESS = CHOICE(ORDER_, ORDER) == ORDER_address,
    POINTER_LINKS = CHOICE(LINKS_, LINKS) == LINKS_pointer,
    ALL_FOOTERS = CHOICE(FOOTERS_, FOOTERS) == FOOTERS_all,
};
/* NOLINTEND(misc-redundant-expression) */

_Static_assert(!IMPLICIT || BY_ADDRESS, "LIST=implicit has no list: its only ORDER is address");
_Static_assert(ALIGNMENT == 8 || ALIGNMENT == 16, "ALIGNMENT is 8 or 16");
_Static_assert(SPLIT >= 16 && SPLIT <= 1 << 30, "SPLIT is from 16 to 2^30 bytes");
_Static_assert(CHUNK >= 0 && CHUNK <= 1 << 30, "CHUNK is from 0 to 2^30 bytes");

/* ==== Constants and state ===================================================================== */

/* Read both as `static`. Hot steps are INLINE, and rare ones NOINLINE, out of their way. */
#define INLINE static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))

enum {
    WORD = POINTER_LINKS ? sizeof(void *) : sizeof(uint32_t), /* a tag or a link */
    NODE = 2 * WORD,                                          /* a pair of links */
    MIN_BLOCK = WORD + NODE + WORD,
    MIN_SPLIT = SPLIT > MIN_BLOCK ? SPLIT : MIN_BLOCK,
    OVERHEAD = ALL_FOOTERS ? 2 * WORD : WORD, /* of a used block */
    BIN_COUNT = SEGREGATED ? 64 : 1,          /* A bin is a free list. */
    PREAMBLE = (BIN_COUNT * NODE + 2 * WORD + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT,
    SKIPS = TIGHT && FIRST_FIT && LIFO && !SEGREGATED && !MM_PLAIN_SEARCH,
};

enum { USED = 1, PREV_FREE = 2, FLAGS = 7 }; /* the low bits of a tag */

/* The largest heap. It stops 64 KiB short of what a word holds, so rounding up never wraps. */
static const size_t HEAP_REACH =
    (POINTER_LINKS || sizeof(size_t) == 4 ? SIZE_MAX / 2 : UINT32_MAX) - 0xffff;

static char *heap_start, *heap_end, *heap_brk; /* as in the picture at the top */
__attribute__((unused)) static uint64_t searches, blocks_examined; /* for `make compare` */

/* Other policies and later sections use these. */
static uint64_t filled_bins;           /* Bit n is set when bin n has a hole. */
static char *rover;                    /* where next fit resumes */
static size_t typical_size;            /* a running mean of the sizes asked for */
static char *skip_from, *skip_to;      /* a range of the list, which stops short of skip_to */
static size_t skip_bound, skip_credit; /* No hole in the range is larger than the bound. */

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

static char *first_block(void)
{
    return heap_start + PREAMBLE;
}

static size_t offset_of(const char *at)
{
    return (size_t)(at - heap_start);
}

/* ==== Tags ==================================================================================== */

/* may_alias lets these read and write bytes that have had any other type. */
typedef uint32_t __attribute__((may_alias)) narrow_word;
typedef size_t __attribute__((may_alias)) wide_word;

/* The textbook's GET and PUT. */
static size_t load(const void *at)
{
    return POINTER_LINKS ? *(const wide_word *)at : *(const narrow_word *)at;
}

static void store(void *at, size_t value)
{
    if (POINTER_LINKS)
        *(wide_word *)at = value;
    else
        *(narrow_word *)at = (uint32_t)value;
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

/* A hole's tags have no flags set, so they are simply its size. */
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

INLINE void write_tags(char *block, size_t size, size_t flags)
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

/* ==== The interface =========================================================================== */

INLINE char *find_fit(size_t size);
INLINE char *place(char *hole, size_t skip, size_t size);
INLINE void coalesce(char *block);
INLINE char *extend_heap(size_t size);
static void open_lists(void);
INLINE char *allocate_by_kind(char *hole, size_t size);
INLINE char *resize(char *block, size_t size);
NOINLINE char *allocate_to_grow(size_t old_size, size_t size);

/* The classic mm.h does not declare these. */
void *mm_calloc(size_t count, size_t size);
void *mm_memalign(size_t alignment, size_t request);
size_t mm_usable_size(void *payload);
bool mm_checkheap(int line);

int mm_init(void)
{
    const size_t padding = -(uintptr_t)mem_heap_lo() % ALIGNMENT;
    char *const start = mem_sbrk((int)(padding + PREAMBLE));
    if (start == (void *)-1)
        return -1;
    heap_start = start + padding;
    heap_brk = heap_end = heap_start + PREAMBLE;
    store(heap_end - WORD - WORD, USED); /* the prologue: a footer that stops merging downwards */
    store(heap_end - WORD, USED);        /* the epilogue: a header that stops merging upwards */
    open_lists();
    searches = blocks_examined = typical_size = 0;
    if (!TIGHT) /* The textbook starts with a free chunk. */
        mm_free(extend_heap(MIN_BLOCK));
    return TIGHT || heap_end > first_block() ? 0 : -1;
}

void *mm_malloc(size_t request)
{
    if (request == 0 || request > HEAP_REACH)
        return NULL;
    const size_t size = block_size_for(request);
    char *const hole = find_fit(size);
    if (TIGHT) /* This does what the last line does, but may use the other end of the hole. */
        return allocate_by_kind(hole, size);
    return hole ? place(hole, 0, size) : extend_heap(size);
}

void mm_free(void *payload)
{
    if (payload)
        coalesce(payload);
}

size_t mm_usable_size(void *payload)
{
    return size_of(payload) - OVERHEAD;
}

NOINLINE void *move_elsewhere(char *block, size_t request)
{
    char *moved = TIGHT ? allocate_to_grow(size_of(block), block_size_for(request)) : NULL;
    if (!moved)
        moved = mm_malloc(request);
    if (moved) {
        memcpy(moved, block, min(mm_usable_size(block), request));
        mm_free(block);
    }
    return moved;
}

void *mm_realloc(void *payload, size_t request)
{
    if (!payload)
        return mm_malloc(request);
    if (request == 0)
        mm_free(payload);
    if (request == 0 || request > HEAP_REACH)
        return NULL;
    char *const resized = TIGHT ? resize(payload, block_size_for(request)) : NULL;
    return resized ? resized : move_elsewhere(payload, request);
}

void *mm_calloc(size_t count, size_t size)
{
    if (size > 0 && count > SIZE_MAX / size)
        return NULL;
    void *const payload = mm_malloc(count * size);
    return payload ? memset(payload, 0, count * size) : NULL;
}

/* ==== find_fit, place, coalesce and extend_heap =============================================== */

static char *next_node(const char *node);
INLINE void list_insert(char *hole, size_t size);
INLINE void list_remove(const char *hole);
INLINE char *search_bins(size_t size);
INLINE char *first_fit_skipping(size_t size);

/* Walks from `block` up to `end`, and takes the first hole that fits, or else compares them. */
INLINE char *search(char *block, const char *end, size_t size)
{
    size_t fits_to_see = FIRST_FIT || NEXT_FIT ? 1 : GOOD_FIT ? 4 : SIZE_MAX, chosen_size = 0;
    char *chosen = NULL;
    for (; block != end; block = IMPLICIT ? block + size_of(block) : next_node(block)) {
        const size_t found = IMPLICIT && is_used(block) ? 0 : free_size(block);
        blocks_examined += MM_COUNT_SEARCHES;
        if (found < size)
            continue;
        if (!chosen || (WORST_FIT ? found > chosen_size : found < chosen_size)) {
            chosen = block;
            chosen_size = found;
        }
        if (--fits_to_see == 0 || (found == size && !WORST_FIT))
            break;
    }
    return chosen;
}

/* Returns a hole of at least `size` bytes, still listed, or NULL. */
INLINE char *find_fit(size_t size)
{
    searches += MM_COUNT_SEARCHES;
    if (SKIPS) /* This finds the hole that the last line would, sooner. */
        return first_fit_skipping(size);
    if (IMPLICIT || SEGREGATED || NEXT_FIT)
        return search_bins(size);
    return search(next_node(heap_start), heap_start, size); /* from the sentinel round to itself */
}

INLINE void make_hole(char *block, size_t size)
{
    write_tags(block, size, 0);
    list_insert(block, size);
}

/* Makes a used block `skip` bytes into a hole. What is left on either side stays free. */
INLINE char *place(char *hole, size_t skip, size_t size)
{
    assert(!is_used(hole) && skip + size <= size_of(hole) && (skip == 0 || skip >= MIN_BLOCK));
    char *const block = hole + skip;
    const size_t rest = free_size(hole) - skip - size;
    const size_t flags = skip > 0 ? USED | PREV_FREE : USED;
    list_remove(hole);
    if (skip > 0)
        make_hole(hole, skip);
    if (rest >= MIN_SPLIT) {
        write_tags(block, size, flags);
        make_hole(block + size, rest);
    } else {
        write_tags(block, size + rest, flags);
        set_prev_free(block + size + rest, false);
    }
    return block;
}

/* Frees a used block, merged with any holes beside it. */
INLINE void coalesce(char *block)
{
    assert(block >= first_block() && block < heap_end && is_used(block));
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
    make_hole(block, (size_t)(end - block));
}

/* Makes sure of `size` bytes between `from` and brk, asking only for the shortfall, or CHUNK. */
INLINE bool make_room(const char *from, size_t size)
{
    typedef int increment; /* what this edition's mem_sbrk takes */
    const size_t largest_step = (size_t)1 << (8 * sizeof(increment) - 2);
    if (size > HEAP_REACH - offset_of(from))
        return false;
    while (size > (size_t)(heap_brk - from)) {
        const size_t step = min(max(size - (size_t)(heap_brk - from), CHUNK), largest_step);
        if (mem_sbrk((increment)step) == (void *)-1)
            return false;
        heap_brk += step;
    }
    return true;
}

/* Makes a used block at the top of the heap, or returns NULL. */
INLINE char *extend_heap(size_t size)
{
    char *const block = heap_end;
    const size_t growth = TIGHT ? size : max(size, round_up(CHUNK, ALIGNMENT));
    if (!make_room(block, growth))
        return NULL;
    write_tags(block, growth, !TIGHT && is_prev_free(block) ? USED | PREV_FREE : USED);
    set_heap_end(block + growth);
    if (TIGHT)
        return block;
    mm_free(block); /* The textbook makes a hole of the whole chunk, and places the block in it. */
    return place(heap_end - footer_below(heap_end), 0, size);
}

/* Makes a used block at the front of the hole that a search gave, or else in new memory. */
INLINE char *allocate(char *hole, size_t size)
{
    return hole ? place(hole, 0, size) : extend_heap(size);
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

INLINE void link_after(char *prev, char *node)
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
    return min(4 * doublings + (units >> doublings) - 1, BIN_COUNT - 1);
}

static char *sentinel_of(size_t bin)
{
    return IMPLICIT ? heap_end : heap_start + bin * NODE;
}

static void open_lists(void)
{
    for (size_t bin = 0; !IMPLICIT && bin < BIN_COUNT; bin++)
        join(sentinel_of(bin), sentinel_of(bin));
    if (NEXT_FIT)
        rover = sentinel_of(0);
    if (SKIPS)
        skip_from = skip_to = sentinel_of(0);
    filled_bins = skip_bound = skip_credit = 0;
}

INLINE void list_insert(char *hole, size_t size)
{
    if (IMPLICIT)
        return;
    char *const sentinel = sentinel_of(bin_of(size));
    char *prev = LIFO || BY_ADDRESS ? sentinel : prev_node(sentinel);
    while (BY_ADDRESS && next_node(prev) != sentinel && next_node(prev) < hole)
        prev = next_node(prev);
    link_after(prev, hole);
    if (SEGREGATED)
        filled_bins |= (uint64_t)1 << bin_of(size);
}

INLINE void list_remove(const char *hole)
{
    if (IMPLICIT)
        return;
    char *const prev = prev_node(hole), *const next = next_node(hole);
    assert(next_node(prev) == hole && prev_node(next) == hole);
    join(prev, next);
    if (SEGREGATED && prev == next) /* Only the sentinel is left. */
        filled_bins ^= (uint64_t)1 << offset_of(prev) / NODE;
    if (NEXT_FIT && rover == hole) /* Whatever marks a place in the list moves on. */
        rover = next;
    if (SKIPS && skip_from == hole)
        skip_from = next;
    if (SKIPS && skip_to == hole)
        skip_to = next;
}

static bool is_sentinel(const char *node)
{
    return node >= sentinel_of(0) && node <= sentinel_of(BIN_COUNT - 1);
}

INLINE char *search_bin(size_t bin, size_t size)
{
    char *const head = IMPLICIT ? first_block() : next_node(sentinel_of(bin));
    const bool resumes = NEXT_FIT && !is_sentinel(rover) && bin_of(size_of(rover)) == bin;
    char *hole = search(resumes ? rover : head, sentinel_of(bin), size);
    if (resumes && !hole)
        hole = search(head, rover, size);
    if (NEXT_FIT && hole)
        rover = hole;
    return hole;
}

/* Tries the filled bins that may have a fit, from the smallest up; for worst fit, the largest. */
INLINE char *search_bins(size_t size)
{
    if (!SEGREGATED)
        return search_bin(0, size);
    char *hole = NULL;
    for (uint64_t left = filled_bins & UINT64_MAX << bin_of(size); left && !hole;
         left &= left - 1) {
        const int bin = WORST_FIT ? 63 - __builtin_clzll(left) : __builtin_ctzll(left);
        hole = search_bin((size_t)bin, size);
    }
    return hole;
}

/* ==== First fit that skips ==================================================================== */

/*
 * Slivers pile up in a LIFO list, and every search walks past them again. So remember one range
 * that a search has passed, and its largest size. A request for more jumps over it, and ends at the
 * very hole that a plain search would. New holes join at the head, never inside the range.
 *
 * A range starts with a credit of a few times the walk that found it. Later walks use that up,
 * and only then is it given up for a new one. Until then it widens whenever that keeps its bound.
 */
enum { CREDIT_WALKS = 4 };

INLINE char *first_fit_skipping(size_t size)
{
    char *const end = sentinel_of(0), *const head = next_node(end), *hole = head;
    if (head == end || free_size(head) >= size) { /* Most searches end here. */
        blocks_examined += MM_COUNT_SEARCHES && head != end;
        return head == end ? NULL : head;
    }
    size_t walked = 0, largest = 0;
    bool jumped = false;
    for (;; hole = next_node(hole), walked++) {
        if (hole == skip_from && size > skip_bound) {
            hole = skip_to;
            largest = max(largest, skip_bound);
            jumped = true;
        }
        if (hole == end || free_size(hole) >= size)
            break;
        largest = max(largest, free_size(hole));
    }
    blocks_examined += MM_COUNT_SEARCHES ? walked + (hole != end) : 0;
    if (walked > skip_credit || (jumped && largest == skip_bound)) {
        skip_from = head;
        skip_to = hole;
        skip_bound = largest;
    }
    skip_credit = walked > skip_credit ? CREDIT_WALKS * walked : skip_credit - walked;
    return hole == end ? NULL : hole;
}

/* ==== Keeping each kind of block among its own ================================================ */

/*
 * A small block that outlives its large neighbours pins their holes apart. If a buffer grows by
 * malloc, copy and free, no pinned hole is ever large enough again, and the heap grows without end.
 * So a block is cut from the back of its hole when the block above is of its own kind, and
 * otherwise from the front. Kinds gather, and what is left of the hole stays between them.
 */

enum {
    MEMORY = 8,       /* typical_size follows about this many requests. */
    NOT_LARGE = 256,  /* Whatever is typical, blocks up to this size leave no large holes. */
    GAP_SHARE = 32,   /* The gap below a small block is at most this fraction of the heap... */
    GAP_BLOCKS = 256, /* ...and at most this many times the block. */
};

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
    if (size_of(block) - size >= MIN_SPLIT)
        mm_free(split(block, size));
    return block;
}

/* Frees the first `skip` bytes of a used block: 0, or at least MIN_BLOCK. */
static char *trim_front(char *block, size_t skip)
{
    if (skip > 0) {
        split(block, skip);
        mm_free(block);
    }
    return block + skip;
}

/* At the top of the heap, a small block leaves a gap below it, for both kinds to fill. */
NOINLINE char *extend_with_gap(size_t size)
{
    const size_t gap = min(offset_of(heap_brk) / GAP_SHARE / size, GAP_BLOCKS) * size;
    char *const block = gap > size ? extend_heap(gap + size) : NULL;
    return block ? trim_front(block, gap) : extend_heap(size);
}

INLINE char *allocate_by_kind(char *hole, size_t size)
{
    const bool is_small = size < typical_size / 2;
    typical_size = typical_size - typical_size / MEMORY + size / MEMORY;
    if (!hole && is_small)
        return extend_with_gap(size);
    if (!hole || free_size(hole) - size < MIN_SPLIT)
        return allocate(hole, size);
    const size_t rest = free_size(hole) - size;
    const size_t above = size_of(hole + size + rest);
    const bool is_large = size > max(typical_size, NOT_LARGE);
    if (is_small ? above < typical_size : is_large && above > size / 2 && above / 2 < size)
        return place(hole, rest, size);
    return place(hole, 0, size);
}

/* ==== Realloc without copying ================================================================= */

enum {
    SLIDE_SHARE = 32,   /* The top block slides down only to gain this fraction of its size. */
    HEADROOM_SHARE = 8, /* A block that is copied to grow gains at least this fraction. */
};

/* Takes in the hole above a used one. */
static void absorb_above(char *block)
{
    char *const above = block + size_of(block);
    if (is_used(above))
        return;
    list_remove(above);
    set_used_size(block, size_of(block) + size_of(above));
    set_prev_free(block + size_of(block), false);
}

/* Moves a used block down into the hole below it, `margin` bytes from the hole's start. */
NOINLINE char *slide_down(char *block, size_t margin, size_t size)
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
INLINE char *grow_top_block(char *block, size_t size)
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

/* A block that has grown may grow again, so it goes in front of any free room. */
NOINLINE char *allocate_to_grow(size_t old_size, size_t size)
{
    size = with_headroom(old_size, size);
    return allocate(find_fit(size), size);
}

/* Grows a block using only its neighbours, or returns NULL and changes nothing. */
NOINLINE char *grow_among_neighbours(char *block, size_t size)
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

/* Resizes a block where it is, or within its neighbours. Returns NULL if it must move elsewhere. */
INLINE char *resize(char *block, size_t size)
{
    const size_t old_size = size_of(block);
    if (size <= old_size) /* What is no more than headroom stays. */
        return old_size - size > size / HEADROOM_SHARE ? trim_back(block, size) : block;
    return block + old_size == heap_end ? grow_top_block(block, size)
                                        : grow_among_neighbours(block, size);
}

/* ==== Stricter alignment ====================================================================== */

/* The distance from `at` to the next aligned address that leaves no gap, or room for a block. */
static size_t gap_to_align(uintptr_t at, size_t alignment)
{
    const size_t gap = -at & (alignment - 1);
    return gap == 0 || gap >= MIN_BLOCK ? gap : gap + round_up(MIN_BLOCK, alignment);
}

/* Makes a used block at the first aligned address of a hole, or of new memory. */
static char *allocate_aligned(char *hole, size_t size, uintptr_t origin, size_t alignment)
{
    const size_t gap = gap_to_align((uintptr_t)(hole ? hole : heap_end) - origin, alignment);
    if (hole)
        return place(hole, gap, size);
    char *const block = extend_heap(gap + size);
    return block ? trim_front(block, gap) : NULL;
}

/* The alignment must be a power of two. */
void *mm_memalign(size_t alignment, size_t request)
{
    if (request == 0 || alignment > HEAP_REACH / 2 || request > HEAP_REACH - alignment)
        return NULL;
    const size_t size = block_size_for(request);
    alignment = max(alignment, ALIGNMENT);
    const size_t padded = size + alignment + MIN_BLOCK; /* enough at any address */
    char *hole = find_fit(size);
    if (hole && gap_to_align((uintptr_t)hole, alignment) + size > size_of(hole))
        hole = find_fit(padded);
    if (!TIGHT && !hole) {
        mm_free(extend_heap(padded));
        hole = find_fit(padded);
    }
    return TIGHT || hole ? allocate_aligned(hole, size, 0, alignment) : NULL;
}

/* ==== The heap checker ======================================================================== */

/* Each check may rely on those before it, so that a broken heap cannot crash the checker. */

/* The holes that the heap walk finds, less those that the lists hold. */
struct census {
    size_t count, address_sum;
    bool has_rover;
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
    return at >= first_block() && at < heap_end && offset_of(at) % ALIGNMENT == 0;
}

static bool check_ends(void)
{
    return holds(heap_brk == (char *)mem_heap_hi() + 1, "brk is not where we left it", heap_brk) &&
           holds(heap_end <= heap_brk, "the epilogue is misplaced", heap_end) &&
           holds(footer_below(first_block()) == USED, "the prologue is damaged", heap_start) &&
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

static bool check_blocks(struct census *census)
{
    bool prev_is_free = false;
    for (char *block = first_block(); block < heap_end; block += size_of(block)) {
        if (!check_block(block, prev_is_free))
            return false;
        prev_is_free = !is_used(block);
        census->count += prev_is_free;
        census->address_sum += prev_is_free ? offset_of(block) : 0;
        census->has_rover |= NEXT_FIT && block == rover && (IMPLICIT || prev_is_free);
    }
    return holds(is_prev_free(heap_end) == prev_is_free, "a PREV_FREE flag is wrong", heap_end) &&
           holds(!TIGHT || !prev_is_free, "a free block was left at the top", heap_end) &&
           (!NEXT_FIT ||
            holds(census->has_rover || is_sentinel(rover), "the rover is lost", rover));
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
    for (size_t bin = 0; bin < BIN_COUNT; bin++)
        if (!check_bin(bin, census))
            return false;
    return holds(census->count == 0 && census->address_sum == 0,
                 "the lists do not hold exactly the free blocks", heap_start);
}

static bool check_range(void)
{
    const char *node = next_node(sentinel_of(0));
    while (node != skip_from && !is_sentinel(node))
        node = next_node(node);
    const bool starts = node == skip_from;
    while (node != skip_to && !is_sentinel(node) && free_size(node) <= skip_bound)
        node = next_node(node);
    return holds(starts && node == skip_to, "the range to skip is wrong", node);
}

/* Returns true if the heap is sound. If not, it says which invariant broke, and where. */
bool mm_checkheap(int line)
{
    struct census census = {0};
    const bool is_sound = check_ends() && check_blocks(&census) &&
                          (IMPLICIT || check_lists(&census)) && (!SKIPS || check_range());
    if (!is_sound)
        fprintf(stderr, "mm_checkheap: called for line %d\n", line);
    return is_sound;
}
