#include "record_collect.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/shm.h>

#include "driver/support/kit.h"

/* System V memory needs no descriptor or file, so neither `ulimit -f` nor the program sees it. */
struct collector *collect_begin(const char *program, size_t most_ops, size_t most_events)
{
    const int id = shmget(IPC_PRIVATE, sizeof(struct record_log), 0600);
    struct record_log *const log = id < 0 ? (void *)-1 : shmat(id, NULL, 0);
    const int error = errno;
    shmctl(id, IPC_RMID, NULL); /* Linux keeps it, and lets others attach, while anyone has it. */
    if (log == (void *)-1)
        kit_fatal("mmtrace: cannot make the shared memory for the log: %s", strerror(error));

    pthread_mutexattr_t robust;
    pthread_mutexattr_init(&robust);
    pthread_mutexattr_setpshared(&robust, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&log->reading, &robust);
    pthread_mutex_lock(&log->reading);
    log->reader = getpid();
    log->rings[0].state = RING_EXPECTED;
    snprintf(log->rings[0].name, RECORD_NAME_SIZE, "%s", program);

    struct collector *const collector = kit_alloc(1, sizeof *collector);
    collector->log = log;
    collector->log_id = id;
    collector->most_ops = most_ops;
    collector->most_events = most_events;
    return collector;
}

/* Want of memory cuts the recording short. It must not end the program. */
static bool make_room(const struct collector *collector, struct recording *recording)
{
    if (recording->count < recording->capacity)
        return true;
    const size_t doubled = 2 * recording->capacity + 256;
    const size_t capacity = doubled < collector->most_events ? doubled : collector->most_events;
    struct record_event *const events =
        capacity > recording->count ? realloc(recording->events, capacity * sizeof *events) : NULL;
    if (!events)
        return false;
    recording->events = events;
    recording->capacity = capacity;
    return true;
}

/* A child of fork may free more than it allocates. Those blocks were its parent's, and are no ops.
 */
static void take_event(const struct collector *collector, struct recording *recording,
                       struct record_event event)
{
    recording->is_cut = recording->is_cut || recording->allocations >= collector->most_ops ||
                        !make_room(collector, recording);
    if (!recording->is_cut)
        recording->events[recording->count++] = event;
    const bool frees = (event.before_low | event.before_high) && recording->live > 0;
    const bool allocates = event.after_low | event.after_high;
    recording->live = recording->live + allocates - frees;
    recording->allocations += allocates;
    recording->ops += allocates | frees;
}

static void empty_ring(struct collector *collector, size_t number)
{
    struct record_ring *const ring = &collector->log->rings[number];
    const struct record_event *const events = collector->log->events[number];
    const uint32_t taken = ring->taken, waiting = ring->written - taken;
    if (waiting == 0)
        return;
    struct recording recording = collector->open[number];
    for (uint32_t i = 0; i < waiting && i < RECORD_RING_EVENTS; i++)
        take_event(collector, &recording, events[(taken + i) % RECORD_RING_EVENTS]);
    collector->open[number] = recording;
    record_advance(&ring->taken, waiting);
}

static void note_unfollowed(struct collector *collector, const char *name)
{
    if (collector->unfollowed_count > MOST_UNFOLLOWED_NAMES)
        return;
    for (size_t i = 0; i < collector->unfollowed_count; i++)
        if (strcmp(collector->unfollowed[i], name) == 0)
            return;
    if (collector->unfollowed_count < MOST_UNFOLLOWED_NAMES)
        collector->unfollowed[collector->unfollowed_count] = kit_format("%s", name);
    collector->unfollowed_count++;
}

static void keep_if_busiest(struct collector *collector, struct recording recording)
{
    struct recording loser = recording;
    if (recording.ops > collector->busiest.ops) {
        loser = collector->busiest;
        collector->busiest = recording;
    }
    if (loser.ops > collector->next_busiest_ops)
        collector->next_busiest_ops = loser.ops;
    free(loser.events);
}

static void close_ring(struct collector *collector, size_t number)
{
    const struct record_ring *const ring = &collector->log->rings[number];
    struct recording *const recording = &collector->open[number];
    empty_ring(collector, number);
    recording->pid = ring->pid;
    for (size_t i = 0; i < RECORD_NAME_SIZE - 1 && ring->name[i]; i++) /* one line, no escapes */
        recording->name[i] = (char)((unsigned char)ring->name[i] < ' ' ? ' ' : ring->name[i]);
    if (ring->state == RING_EXPECTED || (ring->has_own_malloc && recording->ops == 0))
        note_unfollowed(collector, recording->name);
    else
        collector->followed++;
    keep_if_busiest(collector, *recording);
    *recording = (struct recording){0};
}

/* A ring may change hands at any moment while its process lives, so it is looked at again after. */
static bool has_died(const struct record_ring *ring)
{
    const pid_t pid = ring->pid;
    return pid > 0 && kill(pid, 0) != 0 && errno == ESRCH && ring->state >= RING_EXPECTED &&
           ring->pid == pid;
}

void collect_some(struct collector *collector)
{
    const bool sweeps = kit_now() - collector->last_sweep > 1e-3 * RECORD_NAP_MS / 5;
    if (sweeps)
        collector->last_sweep = kit_now();
    for (size_t number = 0; number < RECORD_RINGS; number++) {
        struct record_ring *const ring = &collector->log->rings[number];
        if (ring->state < RING_EXPECTED)
            continue;
        empty_ring(collector, number);
        if (ring->state == RING_REPLACED || (sweeps && has_died(ring))) {
            close_ring(collector, number);
            ring->state = RING_FREE;
        }
    }
}

void collect_end(struct collector *collector)
{
    collector->log->closed = true;
    for (size_t number = 0; number < RECORD_RINGS; number++) {
        const struct record_ring *const ring = &collector->log->rings[number];
        if (ring->state < RING_EXPECTED)
            continue;
        const bool is_running = ring->state != RING_REPLACED && !has_died(ring);
        collector->still_running += is_running;
        if (!is_running || ring->state == RING_RUNNING)
            close_ring(collector, number);
    }
}
