/* libmmrecord.so is preloaded into each recorded process. This part writes to the log. */
#include "record_hook.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>

static struct record_log *shared;
static int shared_id;
static Dl_info library;
static bool has_own_malloc;

/* All zeros in a child of fork, which so takes a ring of its own at its first call. */
static struct writer {
    pthread_mutex_t lock;
    struct record_ring *ring;
    struct record_event *events;
    uint32_t room; /* for this many more events, before the ring needs another look */
    bool gave_up;
} * writer;

/* ---- Rings ---- */

static bool is_being_read(void)
{
    if (!shared || shared->closed)
        return false;
    if (pthread_mutex_trylock(&shared->reading) == EBUSY)
        return true;
    shared->closed = true;
    return false;
}

static bool change_state(struct record_ring *ring, int from, int to)
{
    return ring->state == from && atomic_compare_exchange_strong(&ring->state, &from, to);
}

/* In another namespace of pids, which cannot see the reader, ours would mean nothing to it. */
static struct record_ring *claim_ring(void)
{
    if (kill(shared->reader, 0) == 0 || errno == EPERM)
        for (struct record_ring *ring = shared->rings; ring < shared->rings + RECORD_RINGS; ring++)
            if (change_state(ring, RING_FREE, RING_CLAIMED))
                return ring;
    return NULL;
}

static void name_after_command(struct record_ring *ring)
{
    const int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    const ssize_t length = read(file, ring->name, sizeof ring->name - 1);
    close(file);
    for (ssize_t i = 0; i < length; i++)
        if (ring->name[i] == '\0')
            ring->name[i] = i + 1 < length ? ' ' : '\0';
    if (length > 0)
        ring->name[length] = '\0';
}

static void write_to(struct record_ring *ring)
{
    if (!ring) {
        shared->ringless++;
        writer->gave_up = true;
        return;
    }
    int cancel_state; /* A thread may be cancelled in `read`, but never in malloc. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    name_after_command(ring);
    pthread_setcancelstate(cancel_state, NULL);
    ring->pid = getpid();
    ring->has_own_malloc = has_own_malloc;
    ring->state = RING_RUNNING;
    writer->ring = ring;
    writer->events = shared->events[ring - shared->rings];
}

int hook_expect(const char *name, pid_t pid)
{
    struct record_ring *const ring = claim_ring();
    if (!ring)
        return -1;
    strncpy(ring->name, name, sizeof ring->name - 1);
    ring->pid = pid;
    ring->state = RING_EXPECTED;
    return (int)(ring - shared->rings);
}

void hook_learn_pid(int number, pid_t stand_in, pid_t pid)
{
    if (number >= 0)
        atomic_compare_exchange_strong(&shared->rings[number].pid, &stand_in, pid);
}

void hook_cancel(int number)
{
    if (number >= 0)
        change_state(&shared->rings[number], RING_EXPECTED, RING_FREE);
}

/* A child of system(), or of a program with no hook, inherits the number of someone else's ring. */
static struct record_ring *take_expected_ring(unsigned long number)
{
    const pid_t self = getpid();
    for (struct record_ring *ring = shared->rings; ring < shared->rings + RECORD_RINGS; ring++)
        if (ring->state == RING_RUNNING && ring->pid == self)
            change_state(ring, RING_RUNNING, RING_REPLACED);
    struct record_ring *const ring = &shared->rings[number % RECORD_RINGS];
    const pid_t owner = ring->pid;
    return (owner == self || owner < 0) && change_state(ring, RING_EXPECTED, RING_CLAIMED)
               ? ring
               : claim_ring();
}

/* ---- Joining the log ---- */

static void forget_parent(void)
{
    memset(writer, 0, sizeof *writer);
}

static void join_log(const char *variable)
{
    char *rest;
    shared_id = (int)strtol(variable, &rest, 10);
    struct shmid_ds segment;
    if (*rest != ':' || shmctl(shared_id, IPC_STAT, &segment) != 0 ||
        segment.shm_segsz != sizeof *shared)
        return;
    void *const log = shmat(shared_id, NULL, 0);
    writer = mmap(NULL, sizeof *writer, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (log == (void *)-1 || writer == MAP_FAILED)
        return;
    pthread_atfork(NULL, NULL, forget_parent);
    madvise(writer, sizeof *writer, MADV_WIPEONFORK); /* A bare clone runs no such handler. */

    Dl_info first_malloc;
    dladdr(&library, &library);
    has_own_malloc = dladdr(dlsym(RTLD_DEFAULT, "malloc"), &first_malloc) &&
                     first_malloc.dli_fbase != library.dli_fbase;
    shared = log;
    write_to(take_expected_ring(strtoul(rest + 1, NULL, 10)));
}

__attribute__((constructor)) void hook_start(void)
{
    static bool started;
    if (started)
        return;
    started = true;
    const int saved_errno = errno;
    hook_find_malloc();
    hook_find_exec();
    const char *const variable = getenv(RECORD_VARIABLE);
    if (variable)
        join_log(variable);
    errno = saved_errno;
}

int hook_log_id(void)
{
    hook_start();
    return is_being_read() ? shared_id : -1;
}

const char *hook_path(void)
{
    return library.dli_fname;
}

/* ---- Events ---- */

/* The ring is filled a half at a time, so that the reader can empty the other meanwhile. */
static void wait_for_room(void)
{
    enum { HALF = RECORD_RING_EVENTS / 2 };
    if (!writer->ring)
        write_to(claim_ring());
    while (!writer->gave_up) {
        const uint32_t taken = writer->ring->taken, waiting = writer->ring->written - taken;
        if (waiting > 0)
            record_advance(&shared->bell, 1);
        if (waiting <= HALF) {
            writer->room = HALF;
            return;
        }
        writer->gave_up = !is_being_read();
        if (!writer->gave_up)
            record_await(&writer->ring->taken, taken);
    }
}

bool hook_lock(void)
{
    return shared && pthread_mutex_lock(&writer->lock) == 0;
}

void hook_unlock(void)
{
    pthread_mutex_unlock(&writer->lock);
}

void hook_write(const void *before, const void *after, size_t size)
{
    if (writer->room == 0) {
        const int saved_errno = errno;
        if (!writer->gave_up)
            wait_for_room();
        errno = saved_errno;
        if (writer->gave_up)
            return;
    }
    const uint64_t from = (uintptr_t)before, to = (uintptr_t)after;
    const uint32_t written = atomic_load_explicit(&writer->ring->written, memory_order_relaxed);
    writer->events[written % RECORD_RING_EVENTS] = (struct record_event){
        (uint32_t)from, (uint32_t)to, size < UINT32_MAX ? (uint32_t)size : UINT32_MAX,
        (uint16_t)(from >> 32), (uint16_t)(to >> 32)};
    atomic_store_explicit(&writer->ring->written, written + 1, memory_order_release);
    writer->room--;
}
