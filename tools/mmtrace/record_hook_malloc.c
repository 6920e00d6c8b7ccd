/* Part of libmmrecord.so: logs each call of the malloc family on its way to the real one. */
#include <malloc.h>
#include <stdlib.h>

#include "record_hook.h"

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void (*free)(void *);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*valloc)(size_t);
    void *(*pvalloc)(size_t);
} real;

/* Only the outermost call counts: one libc's calloc calls malloc, and so may a signal handler. */
static _Thread_local unsigned depth __attribute__((tls_model("initial-exec")));

void hook_find_malloc(void)
{
    FIND_REAL(malloc);
    FIND_REAL(free);
    FIND_REAL(calloc);
    FIND_REAL(realloc);
    FIND_REAL(posix_memalign);
    FIND_REAL(aligned_alloc);
    FIND_REAL(memalign);
    FIND_REAL(valloc);
#ifdef __GLIBC__
    FIND_REAL(pvalloc);
#endif
}

static void enter(void)
{
    if (!real.malloc)
        hook_start();
    depth++;
}

static void note(const void *before, const void *after, size_t size)
{
    if (depth == 1 && hook_lock()) {
        hook_write(before, after, size);
        hook_unlock();
    }
}

static void *leave_with(void *block, size_t size)
{
    if (block)
        note(NULL, block, size);
    depth--;
    return block;
}

void *malloc(size_t size)
{
    enter();
    return leave_with(real.malloc(size), size);
}

void *calloc(size_t count, size_t size)
{
    enter(); /* An older dlsym calls calloc, and copes with NULL. */
    return leave_with(real.calloc ? real.calloc(count, size) : NULL, count * size);
}

void free(void *block)
{
    if (!block)
        return;
    enter();
    note(block, NULL, 0); /* first, since another thread may be given this address at once */
    real.free(block);
    depth--;
}

/* It both frees and allocates, so it keeps its place in the log by holding the lock throughout. */
void *realloc(void *block, size_t size)
{
    enter();
    const bool is_logged = depth == 1 && hook_lock();
    void *const moved = real.realloc(block, size);
    if (is_logged && (moved || (block && size == 0)))
        hook_write(block, moved, size);
    if (is_logged)
        hook_unlock();
    depth--;
    return moved;
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    enter();
    const int error = real.posix_memalign(block, alignment, size);
    leave_with(error == 0 ? *block : NULL, size);
    return error;
}

void *aligned_alloc(size_t alignment, size_t size)
{
    enter();
    return leave_with(real.aligned_alloc(alignment, size), size);
}

void *memalign(size_t alignment, size_t size)
{
    enter();
    return leave_with(real.memalign(alignment, size), size);
}

void *valloc(size_t size)
{
    enter();
    return leave_with(real.valloc(size), size);
}

#ifdef __GLIBC__
void *pvalloc(size_t size)
{
    enter();
    return leave_with(real.pvalloc(size), size);
}
#endif
