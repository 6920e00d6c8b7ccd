/* The timed replay: the same bare loop for every allocator, with payloads untouched. */
#include "replay.h"

enum {
    LEAST_OPS_A_SAMPLE = 2000, /* A shorter trace is averaged, to see below the clock's tick. */
    LEAST_SAMPLES = 3,
    LEAST_PAGE = 4096,
    MOST_REPLAYS = 2000, /* Only a short trace reaches this, and more would tell nothing new. */
    PATIENCE = 4, /* A slow allocator stops short of LEAST_SAMPLES at this many times the budget. */
};

struct timer {
    const struct replay_plan *plan;
    struct replay_log *log;
    void **payloads;             /* by slot */
    const struct memlib *memlib; /* NULL unless the allocator lives on the simulated heap */
};

/*
 * Returns false if the allocator gave NULL, since timing the rest would reward that. The one store
 * to `position` is what lets the parent place a crash or a hang.
 */
__attribute__((noinline, aligned(64))) static bool run_ops(const struct timer *timer, size_t from,
                                                           size_t to)
{
    const struct mdriver_adapter mm = *timer->plan->allocator->mm;
    const struct op *const ops = timer->plan->trace->ops;
    volatile struct position *const position = &timer->log->position;
    void **const payloads = timer->payloads;
    for (size_t i = from; i < to; i++) {
        const struct op op = ops[i];
        position->op = i;
        if (op.kind == OP_FREE) {
            mm.release(payloads[op.slot]);
            continue;
        }
        void *const payload = __builtin_expect(op.kind == OP_ALLOC, 1)
                                  ? mm.allocate(op.size)
                                  : mm.resize(payloads[op.slot], op.size);
        if (__builtin_expect(!payload, 0) && op.size > 0)
            return false;
        payloads[op.slot] = payload;
    }
    return true;
}

static bool fail(const struct timer *timer, enum failure_kind kind)
{
    timer->log->failure.kind = kind;
    timer->log->failure.position = timer->log->position;
    return false;
}

static bool run_trace(const struct timer *timer)
{
    const struct position pause = timer->plan->pause;
    const size_t count = timer->plan->trace->count;
    volatile struct position *const position = &timer->log->position;
    const bool pauses = pause.run == position->run;
    position->stage = STAGE_INIT;
    if (pauses && pause.stage == STAGE_INIT)
        replay_pause();
    if (!timer->plan->allocator->mm->init())
        return fail(timer, FAIL_INIT);
    position->stage = STAGE_OP;
    bool passed = run_ops(timer, 0, pauses ? pause.op : count);
    if (passed && pauses) {
        replay_pause();
        passed = run_ops(timer, pause.op, count);
    }
    return passed || fail(timer, timer->log->heap.refused ? FAIL_EXHAUSTED : FAIL_NULL);
}

/* Returns the seconds that one replay took, or NAN if it failed. */
static double time_once(const struct timer *timer)
{
    const struct trace *const trace = timer->plan->trace;
    memset(timer->payloads, 0, trace->slots * sizeof *timer->payloads);
    timer->log->position = (struct position){.run = timer->log->position.run + 1};

    /* The wall clock is the finer, but on a busy machine it counts other programs' turns. */
    const double cpu_start = kit_cpu_now(), start = kit_now();
    if (timer->memlib) /* The courses time this too. */
        timer->memlib->reset_brk();
    const bool passed = run_trace(timer);
    timer->log->position.stage = STAGE_DRIVER;
    const double wall = kit_now() - start, cpu = kit_cpu_now() - cpu_start;
    const double secs = cpu > 0 ? fmin(wall, cpu) : wall;
    if (timer->log->position.run == 1 && timer->memlib)
        timer->log->heap_size = KIT_MAX(timer->log->heap.high_water, timer->memlib->heapsize());

    for (size_t i = 0; passed && !timer->memlib && i < trace->leftover_count; i++)
        timer->plan->allocator->mm->release(timer->payloads[trace->leftovers[i]]);
    return passed ? secs : NAN;
}

static double take_sample(const struct timer *timer)
{
    const size_t replays = 1 + LEAST_OPS_A_SAMPLE / timer->plan->trace->count;
    double total = 0;
    for (size_t i = 0; i < replays && !isnan(total); i++)
        total += time_once(timer);
    return total / (double)replays;
}

static bool wants_more(const struct timer *timer, unsigned samples, double elapsed)
{
    const struct replay_plan *const plan = timer->plan;
    if (plan->pause.run > 0)
        return timer->log->position.run < plan->pause.run;
    if ((!timer->memlib || plan->has_course_memlib) &&
        samples < 2) /* Its first replay takes page faults. */
        return true;
    if (!plan->sampler && samples >= LEAST_SAMPLES && timer->log->position.run >= MOST_REPLAYS)
        return false;
    return elapsed < plan->seconds * (samples < LEAST_SAMPLES ? PATIENCE : 1);
}

void replay_timed(const struct replay_plan *plan, struct replay_log *log)
{
    const struct timer timer = {plan, log, kit_alloc(plan->trace->slots, sizeof(void *)),
                                plan->allocator->memlib};
    if (plan->has_course_memlib) {
        timer.memlib->init(false);
    } else if (timer.memlib) { /* Its pages are touched now, so that no fault lands in a timing. */
        timer.memlib->open(plan->heap_limit, REPLAY_HEAP_ADDRESS, &log->heap);
        for (size_t offset = 0; offset < plan->heap_size; offset += LEAST_PAGE)
            ((volatile char *)log->heap.start)[offset] = 0;
    }
    if (plan->sampler)
        sampler_start(plan->sampler, &log->position, (uintptr_t)__builtin_frame_address(0));
    const double start = kit_cpu_now(), wall_start = kit_now();
    unsigned samples = 0;
    log->secs = INFINITY;
    do
        log->secs = fmin(log->secs, take_sample(&timer));
    while (log->failure.kind == FAIL_NONE &&
           wants_more(&timer, ++samples,
                      fmax(kit_cpu_now() - start, (kit_now() - wall_start) / PATIENCE)));
    free(timer.payloads);
}
