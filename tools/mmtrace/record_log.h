/*
 * The shared memory through which recorded processes report to mmtrace. Each writes to a ring of
 * its own, and mmtrace empties the rings as they fill. What a process wrote outlives a kill.
 */
#ifndef RECORD_LOG_H
#define RECORD_LOG_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The log's System V id, and the ring kept for the program. Its length never varies. */
#define RECORD_VARIABLE "MMTRACE_LOG"
#define RECORD_VALUE "%010d:%03d"

enum {
    RECORD_RINGS = 512,
    RECORD_RING_EVENTS = 8192,
    RECORD_NAME_SIZE = 72,
    RECORD_NAP_MS = 50,
};

/* An allocation has no `before`, and a free no `after`. Linux's addresses fit in 48 bits. */
struct record_event {
    uint32_t before_low, after_low, size;
    uint16_t before_high, after_high;
};

enum ring_state {
    RING_FREE,
    RING_CLAIMED,
    RING_EXPECTED, /* kept for a program that is being started; it stays so if that has no hook */
    RING_RUNNING,
    RING_REPLACED, /* Its process has become another program. */
};

struct record_ring {
    _Alignas(64) _Atomic uint32_t written; /* Counts of events, which wrap round. */
    _Alignas(64) _Atomic uint32_t taken;
    _Atomic int state;
    _Atomic pid_t pid; /* negative until posix_spawn has said what it is */
    int has_own_malloc;
    char name[RECORD_NAME_SIZE];
};

struct record_log {
    pthread_mutex_t reading; /* mmtrace holds it. It is robust, so even a kill lets go of it. */
    pid_t reader;
    _Atomic int closed;
    _Atomic uint32_t bell;     /* changes when there is work for the reader */
    _Atomic uint32_t ringless; /* processes that could not be given a ring */
    struct record_ring rings[RECORD_RINGS];
    struct record_event events[RECORD_RINGS][RECORD_RING_EVENTS];
};

enum { RECORD_FUTEX_WAIT, RECORD_FUTEX_WAKE };

/* Sleeps while `word` holds `value`, for one nap at most. */
static inline void record_await(_Atomic uint32_t *word, uint32_t value)
{
    const struct timespec nap = {.tv_nsec = RECORD_NAP_MS * 1000000L};
    syscall(SYS_futex, word, RECORD_FUTEX_WAIT, value, &nap);
}

/* Adds to `word`, and wakes whoever awaits it. */
static inline void record_advance(_Atomic uint32_t *word, uint32_t amount)
{
    atomic_fetch_add(word, amount);
    syscall(SYS_futex, word, RECORD_FUTEX_WAKE, 1);
}

#endif
