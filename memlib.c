/*
 * The simulated heap. As a handout has it, it starts as zeros, and a margin on each side can be
 * touched without harm. Once it is guarded, nothing outside the heap can:
 *
 *   | closed margin | heap ...... | canary | closed pages ...... | closed margin |
 *                   start         brk      a page boundary       start + limit
 */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE /* for MAP_ANON */
#endif
#include "memlib.h"

#include <sys/mman.h>

#include "config.h"
#include "driver/allocator/allocator.h"

enum { MARGIN = 1 << 20, FENCE = 1 << 16, CANARY_MASK = 0x66, LIBC_MAPPED = 2 };

static char *heap;
static struct heap_status *state;
static bool guarded, sparse;
static unsigned char fresh, canary;

static size_t whole_pages(size_t size)
{
    static size_t page;
    if (page == 0)
        page = mem_pagesize();
    return (size + page - 1) & ~(page - 1);
}

/* The fences are always closed. */
static size_t mapping_size(size_t limit)
{
    return FENCE + MARGIN + whole_pages(limit) + MARGIN + FENCE;
}

/* This file links with mm.c alone, for those who write a test program of their own. */
_Noreturn static void give_up(size_t size)
{
    fprintf(stderr, "this machine cannot map a simulated heap of %zu bytes: %s\n", size,
            strerror(errno));
    if (state)
        state->machine_failed = true;
    exit(STATUS_BAD_INPUT);
}

static void protect(char *from, const char *to, int access)
{
    if (from < to && mprotect(from, (size_t)(to - from), access) != 0)
        give_up((size_t)(to - from));
}

static void protect_all(int access)
{
    protect(heap - MARGIN, heap + whole_pages(state->limit) + MARGIN, access);
}

static void memlib_open(size_t limit, uintptr_t address, struct heap_status *status)
{
    void *const hint = address ? (void *)(address - MARGIN - FENCE) : NULL;
    const int flags = MAP_PRIVATE | MAP_ANON | MAP_NORESERVE;
    char *const mapping = mmap(hint, mapping_size(limit), PROT_NONE, flags, -1, 0);
    state = status;
    if (mapping == MAP_FAILED)
        give_up(limit);
    heap = mapping + FENCE + MARGIN;
    *state = (struct heap_status){.start = (uintptr_t)heap, .limit = limit};
    guarded = false;
    protect_all(PROT_READ | PROT_WRITE);
    /* The classic handout's heap comes from malloc, so libc's header for a mapping lies before it.
     */
    ((size_t *)(void *)heap)[-1] = whole_pages(limit + 2 * sizeof(size_t)) | LIBC_MAPPED;
}

static void memlib_guard(unsigned char fresh_byte, bool is_sparse)
{
    guarded = true;
    sparse = is_sparse;
    fresh = fresh_byte;
    canary = fresh_byte ^ CANARY_MASK;
    mem_reset_brk();
}

static bool memlib_is_canary(const void *bytes, size_t length)
{
    return kit_count_leading(bytes, length, canary) == length;
}

static bool memlib_canary_intact(void)
{
    const size_t length = whole_pages(state->size) - state->size;
    const size_t intact = kit_count_leading(heap + state->size, length, canary);
    if (intact < length && !state->trampled)
        state->trampled = state->start + state->size + intact;
    return !state->trampled;
}

/* Out of line, so that an unguarded mem_sbrk saves no registers. */
__attribute__((noinline)) static void *sbrk_guarded(size_t increment)
{
    const size_t old_size = state->size;
    const size_t new_size = old_size + increment;
    memlib_canary_intact(); /* Note any damage before it is painted over. */
    protect(heap + whole_pages(old_size), heap + whole_pages(new_size), PROT_READ | PROT_WRITE);
    if (!sparse)
        memset(heap + old_size, fresh, increment);
    memset(heap + new_size, canary, whole_pages(new_size) - new_size);
    state->size = new_size;
    return heap + old_size;
}

__attribute__((noinline)) static void *sbrk_refused(intptr_t increment)
{
    state->refused = increment;
    errno = ENOMEM;
    return (void *)-1;
}

void *mem_sbrk(intptr_t increment)
{
    const size_t old_size = state->size;
    if (increment < 0 || (size_t)increment > state->limit - old_size)
        return sbrk_refused(increment);
    if (guarded)
        return sbrk_guarded((size_t)increment);
    state->size = old_size + (size_t)increment;
    return heap + old_size;
}

void *mem_sbrk_int(int increment)
{
    return mem_sbrk(increment);
}

/* Some allocators call this from mm_init, when the heap is already there. */
void mem_init(void)
{
    static struct heap_status own_status;
    if (heap)
        mem_reset_brk();
    else
        memlib_open((size_t)MAX_HEAP, 0, &own_status);
}

void mem_deinit(void)
{
    if (heap)
        munmap(heap - MARGIN - FENCE, mapping_size(state->limit));
    heap = NULL;
}

void mem_reset_brk(void)
{
    if (guarded)
        protect_all(PROT_NONE);
    state->high_water = memlib_high_water(state);
    state->size = 0;
}

void *mem_heap_lo(void)
{
    return heap;
}

void *mem_heap_hi(void)
{
    return heap + state->size - 1;
}

size_t mem_heapsize(void)
{
    return state->size;
}

size_t mem_pagesize(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

const struct memlib mdriver_memlib = {memlib_open,     mem_reset_brk, (void (*)(bool))mem_init,
                                      mem_heapsize,    memlib_guard,  memlib_canary_intact,
                                      memlib_is_canary};
