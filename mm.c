/*
 * mm.c: a dynamic memory allocator for the CS:APP malloc lab.
 *
 * It keeps one explicit, doubly linked free list, with LIFO insertion, first-fit search, boundary
 * tags, splitting and immediate coalescing. mm_malloc finds a fit, or else extends the heap, and
 * then places the block. Three ideas save space or time inside those steps. Each has a section
 * after "The interface", and the heap checker comes last.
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
 * A request for 0 bytes, or for more than can be had, returns NULL and harms no block.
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
#ifndef MM_COUNT_SEARCHES /* `make compare` sets this, in a build that it does not time... */
#define MM_COUNT_SEARCHES 0
#endif
#ifndef MM_PLAIN_SEARCH /* ...and this, to compare fits without first fit's skip. */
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
enum { PLACE_tight, PLACE_textbook };                        /* the three ideas, or none */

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

static void set_heap_end(char *end)
{
    heap_end = end;
    store(end - WORD, USED);
    if (IMPLICIT && NEXT_FIT && rover > end)
        rover = end;
}

/* ==== Free lists ============================================================================== */

/* Each list is a ring through a sentinel, so neither end of it is a special case. */

static char *next_node(const char *node)
{
    return POINTER_LINKS ? (char *)load(node) : heap_start + load(node);
}

static char *prev_node(const char *node)
{
    return next_node(node + WORD);
}

static void join(char *node, char *next)
{
    store(node, POINTER_LINKS ? (size_t)next : offset_of(next));
    store(next + WORD, POINTER_LINKS ? (size_t)node : offset_of(node));
}

/* Bins are 16 bytes wide up to 128, and then there are four to each doubling. */
static size_t bin_of(size_t size)
{
    const size_t units = size / 16;
    const size_t doublings = (size_t)(63 - __builtin_clzll(units | 4)) - 2;
    return min(4 * doublings + (units >> doublings) - 1, BIN_COUNT - 1);
}

static char *sentinel_of(size_t bin)
{
    return IMPLICIT ? heap_end : heap_start + bin * NODE;
}

static bool is_sentinel(const char *node)
{
    return node >= sentinel_of(0) && node <= sentinel_of(BIN_COUNT - 1);
}

INLINE void list_insert(char *hole, size_t size)
{
    if (IMPLICIT)
        return;
    char *const sentinel = sentinel_of(bin_of(size));
    char *prev = LIFO || BY_ADDRESS ? sentinel : prev_node(sentinel);
    while (BY_ADDRESS && next_node(prev) != sentinel && next_node(prev) < hole)
        prev = next_node(prev);
    join(hole, next_node(prev));
    join(prev, hole);
    if (SEGREGATED)
        filled_bins |= (uint64_t)1 << bin_of(size);
}

/* Whatever marks a place in the list must move on when its hole leaves. */
INLINE void move_marks(const char *hole, char *next)
{
    if (NEXT_FIT && rover == hole)
        rover = next;
    if (SKIPS && skip_from == hole)
        skip_from = next;
    if (SKIPS && skip_to == hole)
        skip_to = next;
}

INLINE void list_remove(const char *hole)
{
    if (IMPLICIT)
        return;
    char *const prev = prev_node(hole), *const next = next_node(hole);
    assert(next_node(prev) == hole && prev_node(next) == hole);
    join(prev, next);
    move_marks(hole, next);
    if (SEGREGATED && prev == next) /* Only the sentinel is left. */
        filled_bins ^= (uint64_t)1 << offset_of(prev) / NODE;
}

/* What is left of a hole keeps its place in the list. The textbook's is inserted afresh. */
INLINE void list_replace(const char *hole, char *rest, size_t size)
{
    if (IMPLICIT || !TIGHT || bin_of(size) != bin_of(size_of(hole))) {
        list_remove(hole);
        list_insert(rest, size);
    } else if (rest != hole) {
        join(rest, next_node(hole));
        join(prev_node(hole), rest);
        move_marks(hole, rest);
    }
}

/* ==== find_fit, extend_heap, place and coalesce =============================================== */

/* What a search has passed so far. */
struct walk {
    char *start;
    size_t steps, largest;
    bool has_jumped;
};

INLINE char *skip_slivers(char *hole, size_t size, struct walk *walk);
INLINE void remember_slivers(struct walk walk, char *end);

/* Walks from `hole` up to `end`. It takes the first hole that fits, or else compares them. */
INLINE char *search(char *hole, const char *end, size_t size)
{
    size_t fits_to_see = FIRST_FIT || NEXT_FIT ? 1 : GOOD_FIT ? 4 : SIZE_MAX;
    struct walk walk = {.start = hole};
    char *chosen = NULL;
    for (; (hole = skip_slivers(hole, size, &walk)) != end; walk.steps++) {
        const size_t found = IMPLICIT && is_used(hole) ? 0 : size_of(hole);
        blocks_examined += MM_COUNT_SEARCHES;
        if (found >= size) {
            if (!chosen || (WORST_FIT ? found > size_of(chosen) : found < size_of(chosen)))
                chosen = hole;
            if (--fits_to_see == 0 || (found == size && !WORST_FIT))
                break;
        }
        walk.largest = max(walk.largest, found);
        hole = IMPLICIT ? hole + size_of(hole) : next_node(hole);
    }
    remember_slivers(walk, hole);
    return chosen;
}

/* Next fit starts at the rover, and then goes round to it. */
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

/* Returns a hole of at least `size` bytes, or NULL. By default there is only one bin to try. */
INLINE char *find_fit(size_t size)
{
    char *hole = NULL;
    searches += MM_COUNT_SEARCHES;
    for (uint64_t bins = SEGREGATED ? filled_bins & UINT64_MAX << bin_of(size) : 1; bins && !hole;
         bins &= bins - 1)
        hole = search_bin((size_t)(WORST_FIT ? 63 - __builtin_clzll(bins) : __builtin_ctzll(bins)),
                          size);
    return hole;
}

/* Makes sure of `size` bytes between `from` and brk, asking only for the shortfall, or CHUNK. */
INLINE bool make_room(const char *from, size_t size)
{
    typedef int sbrk_step; /* what this edition's mem_sbrk takes */
    const size_t largest_step = (size_t)1 << (8 * sizeof(sbrk_step) - 2);
    while (size > (size_t)(heap_brk - from)) {
        const size_t chunk = min(CHUNK, HEAP_REACH - offset_of(heap_brk));
        const size_t step = min(max(size - (size_t)(heap_brk - from), chunk), largest_step);
        if (size > HEAP_REACH - offset_of(from) || mem_sbrk((sbrk_step)step) == (void *)-1)
            return false;
        heap_brk += step;
    }
    return true;
}

/* Lists the bytes from `block` to `end` as one hole, with any hole below them. */
INLINE char *make_hole(char *block, char *end)
{
    if (is_prev_free(block)) {
        block -= footer_below(block);
        list_remove(block);
    }
    write_tags(block, (size_t)(end - block), 0);
    list_insert(block, (size_t)(end - block));
    return block;
}

/* Returns a new hole at the top, of `size` bytes and if possible `gap` more, or NULL. */
INLINE char *extend_heap(size_t size, size_t gap)
{
    char *const block = heap_end;
    size = TIGHT ? size : max(size, round_up(CHUNK, ALIGNMENT));
    if (gap > 0 && make_room(block, size + gap))
        size += gap;
    else if (!make_room(block, size))
        return NULL;
    set_heap_end(block + size);
    set_prev_free(heap_end, true);
    return make_hole(block, heap_end);
}

/* A sliver that is too small even for another such block would only lengthen the searches. */
static bool is_worth_splitting(size_t size, size_t rest)
{
    return rest >= max(max(SPLIT, MIN_BLOCK), TIGHT ? min(size, 2 * (size_t)ALIGNMENT) : 0);
}

/* Makes a used block at the front or the back of a hole. What is left stays free. */
INLINE char *place(char *hole, size_t size, bool at_back)
{
    assert(!is_used(hole) && size <= size_of(hole));
    const size_t rest = size_of(hole) - size;
    if (!is_worth_splitting(size, rest)) {
        list_remove(hole);
        write_tags(hole, size + rest, USED);
        set_prev_free(hole + size + rest, false);
        return hole;
    }
    char *const block = at_back ? hole + rest : hole, *const left = at_back ? hole : hole + size;
    list_replace(hole, left, rest);
    write_tags(left, rest, 0);
    write_tags(block, size, at_back ? USED | PREV_FREE : USED);
    if (at_back)
        set_prev_free(block + size, false);
    return block;
}

/* Frees a used block, merged with any holes beside it. */
INLINE void coalesce(char *block)
{
    assert(block >= first_block() && block < heap_end && is_used(block));
    char *end = block + size_of(block);
    if (TIGHT && end == heap_end) { /* Room at the top can grow to any size, so it is used last. */
        if (is_prev_free(block))
            list_remove(block -= footer_below(block));
        set_heap_end(block);
        return;
    }
    if (is_used(end)) {
        set_prev_free(end, true);
    } else {
        list_remove(end);
        end += size_of(end);
    }
    make_hole(block, end);
}

/* ==== The interface =========================================================================== */

static size_t gap_below(size_t size);
INLINE bool goes_at_back(const char *hole, size_t size);
INLINE char *resize(char *block, size_t size);
static char *trim(char *block, size_t skip, size_t size);

/* The classic mm.h does not declare these. */
void *mm_calloc(size_t count, size_t size);
void *mm_memalign(size_t alignment, size_t request);
size_t mm_usable_size(void *payload);
bool mm_checkheap(int line);

/* The request must be at most HEAP_REACH. */
static size_t block_size_for(size_t request)
{
    return max(round_up(request + OVERHEAD, ALIGNMENT), MIN_BLOCK);
}

int mm_init(void)
{
    const size_t padding = -(uintptr_t)mem_heap_lo() % ALIGNMENT;
    char *const start = mem_sbrk((int)(padding + PREAMBLE));
    if (start == (void *)-1)
        return -1;
    heap_start = start + padding;
    heap_brk = heap_end = first_block();
    store(heap_end - WORD - WORD, USED); /* the prologue: a footer that stops merging downwards */
    store(heap_end - WORD, USED);        /* the epilogue: a header that stops merging upwards */
    for (size_t bin = 0; !IMPLICIT && bin < BIN_COUNT; bin++)
        join(sentinel_of(bin), sentinel_of(bin));
    rover = skip_from = skip_to = sentinel_of(0);
    searches = blocks_examined = filled_bins = typical_size = skip_bound = skip_credit = 0;
    return TIGHT || extend_heap(MIN_BLOCK, 0) ? 0 : -1; /* The textbook starts with a free chunk. */
}

void *mm_malloc(size_t request)
{
    if (request == 0 || request > HEAP_REACH)
        return NULL;
    const size_t size = block_size_for(request);
    char *hole = find_fit(size);
    if (!hole)
        hole = extend_heap(size, gap_below(size));
    return hole ? place(hole, size, TIGHT && goes_at_back(hole, size)) : NULL;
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

/* The same three steps, for a block that must have any free room after it. */
NOINLINE char *allocate_in_front(size_t size)
{
    char *hole = find_fit(size);
    if (!hole)
        hole = extend_heap(size, 0);
    return hole ? place(hole, size, false) : NULL;
}

/* Copies a block to `moved`, unless that is NULL. */
NOINLINE char *move_block(char *block, char *moved)
{
    if (moved) {
        memcpy(moved, block, min(mm_usable_size(block), mm_usable_size(moved)));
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
    return resized ? resized : move_block(payload, mm_malloc(request));
}

void *mm_calloc(size_t count, size_t size)
{
    if (size > 0 && count > SIZE_MAX / size)
        return NULL;
    void *const payload = mm_malloc(count * size);
    return payload ? memset(payload, 0, count * size) : NULL;
}

/* The alignment must be a power of two. What is skipped to reach it must have room for a hole. */
void *mm_memalign(size_t alignment, size_t request)
{
    if (request == 0 || alignment > HEAP_REACH / 4 || request > HEAP_REACH - 2 * alignment)
        return NULL;
    const size_t size = block_size_for(request);
    char *const block =
        allocate_in_front(size + (alignment > ALIGNMENT ? alignment + MIN_BLOCK : 0));
    const uintptr_t at = (uintptr_t)block;
    const size_t skip = at & (alignment - 1) ? round_up(at + MIN_BLOCK, alignment) - at : 0;
    return block ? trim(block, skip, size) : NULL;
}

/* ==== Idea 1: first fit skips the slivers ===================================================== */

/*
 * Slivers pile up in a LIFO list, and every search walks past them again. So remember one range
 * that a search has passed, and its largest size. A request for more jumps over it, and ends at the
 * very hole that a plain search would. New holes join at the head, never inside the range.
 */

INLINE char *skip_slivers(char *hole, size_t size, struct walk *walk)
{
    if (!SKIPS || hole != skip_from || size <= skip_bound)
        return hole;
    walk->largest = max(walk->largest, skip_bound);
    walk->has_jumped = true;
    return skip_to;
}

/* A range gives way once later walks add up to twice its own. Till then it may only widen. */
INLINE void remember_slivers(struct walk walk, char *end)
{
    if (!SKIPS || walk.steps == 0)
        return;
    if (walk.steps > skip_credit || (walk.has_jumped && walk.largest == skip_bound)) {
        skip_from = walk.start;
        skip_to = end;
        skip_bound = walk.largest;
    }
    skip_credit = walk.steps > skip_credit ? 2 * walk.steps : skip_credit - walk.steps;
}

/* ==== Idea 2: each kind of block stays among its own ========================================== */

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

static bool is_small(size_t size)
{
    return TIGHT && size < typical_size / 2;
}

/* At the top of the heap, a small block leaves a gap below it, for both kinds to fill. */
static size_t gap_below(size_t size)
{
    const size_t blocks = is_small(size) ? offset_of(heap_brk) / GAP_SHARE / size : 0;
    return blocks > 1 ? min(blocks, GAP_BLOCKS) * size : 0;
}

INLINE bool goes_at_back(const char *hole, size_t size)
{
    const bool was_small = is_small(size);
    typical_size = typical_size - typical_size / MEMORY + size / MEMORY;
    if (!is_worth_splitting(size, size_of(hole) - size))
        return false;
    const size_t above = size_of(hole + size_of(hole));
    return was_small ? above < typical_size
                     : size > max(typical_size, NOT_LARGE) && above > size / 2 && above / 2 < size;
}

/* ==== Idea 3: realloc copies as little as it can ============================================== */

enum {
    SLIDE_SHARE = 32,   /* The top block slides down only to gain this fraction of its size. */
    HEADROOM_SHARE = 8, /* A block that is copied to grow gains at least this fraction. */
};

static void set_used_size(char *block, size_t size)
{
    write_tags(block, size, header_of(block) & FLAGS);
}

/* Keeps `size` bytes of a used block, from `skip` on: 0, or at least MIN_BLOCK. Frees the rest. */
static char *trim(char *block, size_t skip, size_t size)
{
    const size_t rest = size_of(block) - skip - size;
    if (is_worth_splitting(size, rest)) {
        set_used_size(block, skip + size);
        write_tags(block + skip + size, rest, USED);
        coalesce(block + skip + size);
    }
    if (skip > 0) {
        write_tags(block + skip, size_of(block) - skip, USED | PREV_FREE);
        make_hole(block, block + skip);
    }
    return block + skip;
}

/* Takes in any hole above a used block. */
static void absorb_above(char *block)
{
    char *const above = block + size_of(block);
    if (!is_used(above))
        set_used_size(block, size_of(block) + size_of(place(above, size_of(above), false)));
}

/* Moves a used block down into the hole below it, `margin` bytes from the hole's start. */
NOINLINE char *slide_down(char *block, size_t margin, size_t size)
{
    const size_t payload_size = mm_usable_size(block);
    char *const start = block - footer_below(block);
    absorb_above(block);
    char *const end = block + size_of(block);
    list_remove(start);
    memmove(start + margin, block, payload_size);
    write_tags(start, end == heap_end ? margin + size : (size_t)(end - start), USED);
    if (end == heap_end)
        set_heap_end(start + margin + size);
    return trim(start, margin, size);
}

/*
 * The top block grows where it is, or first slides into a large hole below it. It leaves a margin
 * for other requests, which would otherwise land above it and box it in.
 */
INLINE char *grow_top_block(char *block, size_t size)
{
    const size_t below = is_prev_free(block) ? footer_below(block) : 0;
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
NOINLINE char *grow_inner_block(char *block, size_t size)
{
    const size_t old_size = size_of(block);
    const size_t reach = old_size + (is_used(block + old_size) ? 0 : size_of(block + old_size));
    const size_t roomy = max(size, old_size + old_size / HEADROOM_SHARE / ALIGNMENT * ALIGNMENT);
    if (size <= reach) {
        absorb_above(block);
        return trim(block, 0, size);
    }
    if (is_prev_free(block) && roomy <= footer_below(block) + reach)
        return slide_down(block, 0, roomy);
    return move_block(block, allocate_in_front(roomy));
}

/* Returns NULL, and changes no block, if the heap has no room for the way that it would choose. */
INLINE char *resize(char *block, size_t size)
{
    if (size <= size_of(block)) /* What is no more than headroom stays. */
        return size_of(block) - size > size / HEADROOM_SHARE ? trim(block, 0, size) : block;
    const bool is_top = block + size_of(block) == heap_end;
    return is_top ? grow_top_block(block, size) : grow_inner_block(block, size);
}

/* ==== The heap checker ======================================================================== */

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
static bool check_bin(size_t bin, struct census *census)
{
    const char *const sentinel = sentinel_of(bin);
    for (const char *node = sentinel, *next;; node = next) {
        next = next_node(node);
        const bool is_block =
            next >= first_block() && next < heap_end && offset_of(next) % ALIGNMENT == 0;
        if (!holds(next == sentinel || is_block, "a next link leaves the heap", node) ||
            !holds(prev_node(next) == node, "a next link is not matched by a prev link", node))
            return false;
        if (next == sentinel)
            return holds(!SEGREGATED || (filled_bins >> bin & 1) == (node != sentinel),
                         "the bitmap is wrong about a bin", sentinel);
        if (!holds(!is_used(next), "a used block is on a free list", next) ||
            !holds(bin_of(size_of(next)) == bin, "a block is in the wrong bin", next) ||
            !holds(!BY_ADDRESS || node < next, "a list is out of address order", next))
            return false;
        census->count--;
        census->address_sum -= offset_of(next);
    }
}

static bool check_range(void)
{
    const char *node = next_node(sentinel_of(0));
    while (node != skip_from && !is_sentinel(node))
        node = next_node(node);
    const bool starts = node == skip_from;
    while (node != skip_to && !is_sentinel(node) && size_of(node) <= skip_bound)
        node = next_node(node);
    return holds(starts && node == skip_to, "the range to skip is wrong", node);
}

/* Says which invariant broke, if any, and where. Each check keeps the next from crashing. */
bool mm_checkheap(int line)
{
    struct census census = {0};
    bool is_sound = check_ends() && check_blocks(&census);
    for (size_t bin = 0; is_sound && !IMPLICIT && bin < BIN_COUNT; bin++)
        is_sound = check_bin(bin, &census);
    is_sound = is_sound && (!SKIPS || check_range()) &&
               holds(IMPLICIT || (census.count == 0 && census.address_sum == 0),
                     "the lists do not hold exactly the free blocks", heap_start);
    if (!is_sound)
        fprintf(stderr, "mm_checkheap: called for line %d\n", line);
    return is_sound;
}
