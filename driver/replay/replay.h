/* The two ways to replay a trace. Both call the allocator, so both belong in a child process. */
#ifndef REPLAY_H
#define REPLAY_H

#include "driver/subject/subject.h"
#include "result.h"
#include "sampler.h"
#include "transcript.h"

/* A fixed address makes a failure repeat under a debugger, and some files rely on this one. */
#define REPLAY_HEAP_ADDRESS ((uintptr_t)(sizeof(void *) == 4 ? 0x50000000U : 0x800000000U))

struct replay_plan {
    const struct trace *trace;
    const struct subject *subject;
    size_t heap_limit, alignment;
    bool call_checker;

    /*
     * A handout's heap starts as zeros, can be touched past its ends, and never sees mm_calloc.
     * The guarded heap is harsher in all three ways.
     */
    bool guarded;
    double
        slow_seconds; /* If the first checked run takes longer, there is no second. 0: no limit. */
    struct step *history; /* filled in by the transcript's run or else the first, unless NULL */
    struct transcript *transcript; /* or NULL */
    struct position pause;         /* where to call replay_pause, if `run` is not 0 */

    /* For a timed replay. */
    size_t heap_size;        /* what the checked replay used */
    double seconds;          /* how long to keep trying for a faster replay */
    struct sampler *sampler; /* or NULL */

    /* Experiments that narrow down a failure. */
    bool skip_first_run, stop_after_first_run;
    bool zero_fresh_memory;
    bool leave_payloads_alone;
    const struct failure *watched; /* look at this failure's byte after every op */
};

/* In memory that the parent shares, so that it outlives a crash. */
struct replay_log {
    volatile struct position position;
    struct heap_status heap;
    struct failure failure;
    size_t heap_size; /* after the first run */
    size_t history_length;
    struct subject_searches searches;
    double secs;           /* of the first checked run, or the fastest timed one */
    struct block blocks[]; /* by slot; a timed replay leaves them alone */
};

/*
 * Two runs in one process, with every result checked. The second shows state that mm_init does not
 * reset, and on the guarded heap allocates through mm_calloc if there is one.
 */
void replay_checked(const struct replay_plan *plan, struct replay_log *log);

/* The fastest of repeated bare replays. */
void replay_timed(const struct replay_plan *plan, struct replay_log *log);

/* Does nothing: it is where gdb stops, just before the call that plan->pause names. */
void replay_pause(void);

/* What new heap memory holds in a checked run. One looks like a used block, and one like a free. */
static inline unsigned char replay_junk(unsigned run)
{
    return run == 1 ? 0xa5 : 0x5a;
}

/* The arguments with which the second run asks mm_calloc for `size` bytes. */
static inline size_t replay_calloc_unit(size_t size)
{
    return size % 8 == 0 ? 8 : size % 2 == 0 ? 2 : 1;
}

#endif
