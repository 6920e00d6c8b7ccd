/* libmm.so: the tuned allocator as a replacement for malloc, through LD_PRELOAD. Linux only. */
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define ALIGNMENT 16
#define LINKS pointer
#include "tuned/tuned.c" /* one unit, so that its fast paths inline */

#define EXPORT __attribute__((visibility("default")))

/* ---- The heap: one reservation, made writable as it grows, which `ulimit -d` counts ---- */

enum { OPENING_STEP = 256 << 10 };

static char *reservation;
static size_t reserved, writable, granted;
static bool has_heap;

void *mem_sbrk(intptr_t increment)
{
    if ((size_t)increment > reserved - granted)
        return (void *)-1;
    const size_t needed = round_up(granted + (size_t)increment, OPENING_STEP);
    if (needed > writable &&
        mprotect(reservation + writable, needed - writable, PROT_READ | PROT_WRITE) != 0)
        return (void *)-1;
    writable = needed;
    granted += (size_t)increment;
    return reservation + granted - increment;
}

void *mem_heap_lo(void)
{
    return reservation;
}

void *mem_heap_hi(void)
{
    return reservation + granted - 1;
}

/* Takes up to 1 TiB of addresses, but leaves half of any `ulimit -v` for stacks and libraries. */
static void reserve(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    const size_t most = sizeof(size_t) > 4 ? (size_t)(1ULL << 40) : HEAP_REACH;
    for (size_t size = min(most, (size_t)(limit.rlim_cur / 2)); size > OPENING_STEP; size /= 2) {
        size -= size % OPENING_STEP;
        void *const start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (start != MAP_FAILED) {
            reservation = start;
            reserved = size;
            return;
        }
    }
}

NOINLINE bool start_heap(void)
{
    if (!reservation)
        reserve();
    return has_heap = mm_init() == 0;
}

/* A huge request grows the heap in steps. One that fails must not use up the program's limit. */
NOINLINE void give_back_spare_room(void)
{
    const size_t kept = round_up(offset_of(heap_top), OPENING_STEP);
    if (kept < writable && mprotect(reservation + kept, writable - kept, PROT_NONE) == 0) {
        writable = granted = kept;
        heap_brk = reservation + kept;
    }
}

/* ---- One lock, which a program with one thread never takes ---- */

extern char __libc_single_threaded __attribute__((weak)); /* since glibc 2.32 */
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static bool locked;

static void enter(void)
{
    if (!&__libc_single_threaded || !__libc_single_threaded) {
        pthread_mutex_lock(&lock);
        locked = true;
    }
}

static void leave(void)
{
    if (locked) {
        locked = false;
        pthread_mutex_unlock(&lock);
    }
}

static void *leave_with(void *payload)
{
    if (!payload && has_heap)
        give_back_spare_room();
    leave();
    if (!payload)
        errno = ENOMEM;
    return payload;
}

/*
 * fork takes glibc's lock on its streams after this handler. A thread may hold that while it waits
 * for another, which is in malloc. So we take it first, as glibc does for its own malloc.
 */
__attribute__((weak)) void _IO_list_lock(void), _IO_list_unlock(void), _IO_list_resetlock(void);

static void before_fork(void)
{
    if (_IO_list_lock)
        _IO_list_lock();
    enter();
}

static void in_parent(void)
{
    leave();
    if (_IO_list_unlock)
        _IO_list_unlock();
}

static void in_child(void)
{
    leave();
    if (_IO_list_resetlock)
        _IO_list_resetlock();
}

/*
 * A child must not inherit a heap that another thread was halfway through changing. Other fork
 * handlers may allocate, so ours must be the innermost: the Makefile links this to start first.
 */
__attribute__((constructor)) static void guard_forks(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
}

/* ---- The malloc family ---- */

INLINE void *allocate_locked(size_t alignment, size_t size)
{
    if (!has_heap && !start_heap())
        return NULL;
    size += size == 0;
    return alignment <= ALIGNMENT ? mm_malloc(size) : mm_memalign(alignment, size);
}

INLINE void *allocate_for(size_t alignment, size_t size)
{
    enter();
    return leave_with(allocate_locked(alignment, size));
}

static bool is_power_of_two(size_t value)
{
    return value > 0 && (value & (value - 1)) == 0;
}

EXPORT void *malloc(size_t size)
{
    return allocate_for(ALIGNMENT, size);
}

EXPORT void free(void *payload)
{
    enter();
    mm_free(payload);
    leave();
}

static size_t product_or_too_much(size_t count, size_t size)
{
    return size > 0 && count > SIZE_MAX / size ? SIZE_MAX : count * size;
}

enum { FEWEST_DISCARDED = 64 << 10 }; /* Less is quicker to fill than to ask the system about. */
enum { ALWAYS_FRESH = 32 << 20 };     /* A block this large gets fresh pages, wherever it lies. */

/* Zeroes a block. Whole pages from `fresh` on are discarded, so they cost nothing until used. */
static void zero(char *block, size_t size, uintptr_t fresh)
{
    const uintptr_t start = (uintptr_t)block, page = (uintptr_t)getpagesize();
    const uintptr_t from = round_up(max(start, fresh), page), to = (start + size) & -page;
    if (from + FEWEST_DISCARDED > to || madvise((void *)from, to - from, MADV_DONTNEED) != 0) {
        memset(block, 0, size);
        return;
    }
    memset(block, 0, from - start);
    memset((void *)to, 0, start + size - to);
}

/* It does not use mm_calloc, so that the zeroing happens outside the lock. */
EXPORT void *calloc(size_t count, size_t size)
{
    const size_t total = product_or_too_much(count, size);
    enter();
    const uintptr_t fresh = total < ALWAYS_FRESH ? (uintptr_t)heap_brk : 0;
    char *const payload = leave_with(allocate_locked(ALIGNMENT, total));
    if (payload)
        zero(payload, total, fresh);
    return payload;
}

static void *resize_locked(void *payload, size_t size)
{
    if (!payload)
        return allocate_for(ALIGNMENT, size);
    enter();
    void *const moved = mm_realloc(payload, size);
    if (size > 0)
        return leave_with(moved);
    leave();
    return NULL;
}

EXPORT void *realloc(void *payload, size_t size)
{
    return resize_locked(payload, size);
}

EXPORT void *reallocarray(void *payload, size_t count, size_t size)
{
    return resize_locked(payload, product_or_too_much(count, size));
}

EXPORT int posix_memalign(void **result, size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment) || alignment < sizeof(void *))
        return EINVAL;
    void *const payload = allocate_for(alignment, size);
    if (payload)
        *result = payload;
    return payload ? 0 : ENOMEM;
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    if (is_power_of_two(alignment))
        return allocate_for(alignment, size);
    errno = EINVAL;
    return NULL;
}

/* Like glibc's, it rounds the alignment up to a power of two. */
EXPORT void *memalign(size_t alignment, size_t size)
{
    size_t rounded = ALIGNMENT;
    while (rounded < alignment && rounded <= HEAP_REACH / 2)
        rounded *= 2;
    return allocate_for(rounded, rounded < alignment ? SIZE_MAX : size);
}

EXPORT void *valloc(size_t size)
{
    return allocate_for((size_t)getpagesize(), size);
}

EXPORT void *pvalloc(size_t size)
{
    const size_t page = (size_t)getpagesize();
    return allocate_for(page, size > HEAP_REACH ? size : round_up(max(size, 1), page));
}

EXPORT size_t malloc_usable_size(void *payload)
{
    enter();
    const size_t size = payload ? mm_usable_size(payload) : 0;
    leave();
    return size;
}
