/* libmmrecord.so: preloaded into a program, it logs each call on the way to the real malloc. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record_log.h"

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

static struct record_log *shared_log; /* NULL in every process but the recorded one */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void note(const void *before, const void *after, size_t size)
{
    if (!shared_log)
        return;
    pthread_mutex_lock(&lock);
    const uint64_t count = shared_log->count;
    if (count < shared_log->capacity) {
        shared_log->events[count] =
            (struct record_event){(uintptr_t)before, (uintptr_t)after, size};
        atomic_store_explicit(&shared_log->count, count + 1, memory_order_release);
    }
    pthread_mutex_unlock(&lock);
}

static void *note_new(void *block, size_t size)
{
    if (block)
        note(NULL, block, size);
    return block;
}

static void stop_recording(void)
{
    shared_log = NULL;
}

static void open_log(void)
{
    const char *const path = getenv(RECORD_LOG_VARIABLE), *const pid = getenv(RECORD_PID_VARIABLE);
    const int file = path && pid && strtol(pid, NULL, 10) == getpid() ? open(path, O_RDWR) : -1;
    struct stat info;
    if (file < 0 || fstat(file, &info) != 0)
        return;
    void *const memory =
        mmap(NULL, (size_t)info.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    pthread_atfork(NULL, NULL, stop_recording);
    shared_log = memory == MAP_FAILED ? NULL : memory;
    note(NULL, NULL, 0);
}

/* Another library's constructor may allocate before ours runs, so every entry point calls this. */
__attribute__((constructor)) static void start(void)
{
    static bool started;
    if (started)
        return;
    started = true;
    const int saved_errno = errno;
    *(void **)&real.malloc = dlsym(RTLD_NEXT, "malloc");
    *(void **)&real.free = dlsym(RTLD_NEXT, "free");
    *(void **)&real.calloc = dlsym(RTLD_NEXT, "calloc");
    *(void **)&real.realloc = dlsym(RTLD_NEXT, "realloc");
    *(void **)&real.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
    *(void **)&real.aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc");
    *(void **)&real.memalign = dlsym(RTLD_NEXT, "memalign");
    *(void **)&real.valloc = dlsym(RTLD_NEXT, "valloc");
    *(void **)&real.pvalloc = dlsym(RTLD_NEXT, "pvalloc");
    open_log();
    errno = saved_errno;
}

void *malloc(size_t size)
{
    start();
    return note_new(real.malloc(size), size);
}

void *calloc(size_t count, size_t size)
{
    start(); /* An older dlsym calls calloc, and copes with NULL. */
    return real.calloc ? note_new(real.calloc(count, size), count * size) : NULL;
}

void free(void *block)
{
    if (!block)
        return;
    start();
    note(block, NULL, 0); /* first, since another thread may be given this address at once */
    real.free(block);
}

/* It both frees and allocates, so it keeps its place in the log by holding the lock throughout. */
void *realloc(void *block, size_t size)
{
    start();
    if (!shared_log)
        return real.realloc(block, size);
    pthread_mutex_lock(&lock);
    void *const moved = real.realloc(block, size);
    if (moved || (block && size == 0))
        note(block, moved, size);
    pthread_mutex_unlock(&lock);
    return moved;
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    start();
    const int error = real.posix_memalign(block, alignment, size);
    if (error == 0)
        note_new(*block, size);
    return error;
}

void *aligned_alloc(size_t alignment, size_t size)
{
    start();
    return note_new(real.aligned_alloc(alignment, size), size);
}

void *memalign(size_t alignment, size_t size)
{
    start();
    return note_new(real.memalign(alignment, size), size);
}

void *valloc(size_t size)
{
    start();
    return note_new(real.valloc(size), size);
}

void *pvalloc(size_t size)
{
    start();
    return note_new(real.pvalloc(size), size);
}
