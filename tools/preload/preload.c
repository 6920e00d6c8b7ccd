/* libmm.so: the tuned mm.c as a replacement for malloc, through LD_PRELOAD. Linux only. */
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define ALIGNMENT 16
#include "tuned/tuned.c" /* one unit, so that its fast paths inline */

#define EXPORT __attribute__((visibility("default")))

/* ---- The heap: one reservation, whose pages cost nothing until they are touched ---- */

static char *reservation;
static size_t reserved, granted;

void *mem_sbrk(intptr_t increment)
{
    if ((size_t)increment > reserved - granted)
        return (void *)-1;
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

/* Takes all that mm.c can reach, but leaves half of any `ulimit -v` for stacks and libraries. */
static void reserve(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    reserved = min(HEAP_REACH, (size_t)(limit.rlim_cur / 2));
    reservation = mmap(NULL, reserved, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (reservation == MAP_FAILED || mm_init() < 0)
        abort();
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
    if (!reservation)
        reserve();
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
    leave();
    if (!payload)
        errno = ENOMEM;
    return payload;
}

/*
 * A child must not inherit a heap that another thread was halfway through changing. Other fork
 * handlers may allocate, so ours must be the innermost: the Makefile links this to start first.
 */
__attribute__((constructor)) static void guard_forks(void)
{
    pthread_atfork(enter, leave, leave);
}

/* ---- The malloc family ---- */

static void *allocate_for(size_t alignment, size_t size)
{
    enter();
    size += size == 0;
    return leave_with(alignment <= ALIGNMENT ? mm_malloc(size) : mm_memalign(alignment, size));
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

/* It does not use mm_calloc, so that the zeroing happens outside the lock. */
EXPORT void *calloc(size_t count, size_t size)
{
    const size_t total = product_or_too_much(count, size);
    void *const payload = allocate_for(ALIGNMENT, total);
    return payload ? memset(payload, 0, total) : NULL;
}

static void *reallocate(void *payload, size_t size)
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
    return reallocate(payload, size);
}

EXPORT void *reallocarray(void *payload, size_t count, size_t size)
{
    return reallocate(payload, product_or_too_much(count, size));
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
