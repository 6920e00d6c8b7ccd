/* One replay in a child process, and the facts that can be gathered once the child has gone. */
#include "replay.h"

struct trial {
    enum trial_kind kind;
    const struct replay_plan *plan;
    struct replay_log *log;
};

static size_t log_size(const struct trace *trace)
{
    return sizeof(struct replay_log) + trace->slots * sizeof(struct block);
}

static void replay(void *context)
{
    const struct trial *const trial = context;
    const struct allocator *const allocator = trial->plan->allocator;
    frames_trust(allocator->code);
    if (allocator->hooks)
        allocator->hooks->on_end = isolate_note_callers;
    (trial->kind == TRIAL_CHECKED ? replay_checked : replay_timed)(trial->plan, trial->log);
}

uintptr_t trial_bad_address(const struct failure *failure)
{
    if (failure->kind == FAIL_WROTE_PAST_BRK)
        return failure->heap.trampled;
    if (failure->kind == FAIL_CRASH)
        return failure->ending.has_address ? failure->ending.address : 0;
    return failure->block.address;
}

/* The bytes between a live block and the range [start, end): 0 only if they share one. */
static uintptr_t distance(struct block block, uintptr_t start, uintptr_t end)
{
    const uintptr_t block_end = block.address + block.size;
    return block.address >= end ? block.address - end + 1
           : start >= block_end ? start - block_end + 1
                                : 0;
}

static void survey_live_blocks(const struct trial *trial, struct failure *failure)
{
    const uintptr_t start = trial_bad_address(failure);
    const uintptr_t end = start + (failure->block.size ? failure->block.size : 1);
    struct block nearest = {0};
    for (uint32_t slot = 0; slot < trial->plan->trace->slots; slot++) {
        const struct block block = trial->log->blocks[slot];
        if (block.size > 0 &&
            (nearest.size == 0 || distance(block, start, end) < distance(nearest, start, end)))
            nearest = block;
        failure->live_bytes += block.size;
    }
    failure->other = nearest;
    if (trial->plan->trace->ops[failure->position.op].kind == OP_REALLOC)
        failure->live_bytes += failure->argument.size;
}

static int by_address(const void *one, const void *other)
{
    const struct block *const a = one, *const b = other;
    return KIT_ORDER(a->address, b->address);
}

/* Sorts the log's blocks, so it comes last. */
static void find_largest_gap(const struct trial *trial, struct failure *failure)
{
    struct block *const blocks = trial->log->blocks;
    const size_t slots = trial->plan->trace->slots;
    if (trial->plan->trace->ops[failure->position.op].kind == OP_REALLOC)
        blocks[NULL_SLOT] = failure->argument;
    qsort(blocks, slots, sizeof *blocks, by_address);
    uintptr_t end = failure->heap.start;
    for (size_t i = 0; i <= slots; i++) {
        const uintptr_t start =
            i < slots ? blocks[i].address : failure->heap.start + failure->heap.size;
        if (i < slots && blocks[i].size == 0)
            continue;
        if (start > end && start - end > failure->gap.size)
            failure->gap = (struct block){.address = end, .size = start - end};
        end = i < slots ? start + blocks[i].size : end;
    }
}

bool trial_gap_would_serve(const struct trace *trace, const struct failure *failure)
{
    enum { AMPLE_TAGS = 64 };
    return failure->gap.size >= trace_size(trace, failure->position.op) + AMPLE_TAGS;
}

static struct failure gather_failure(const struct trial *trial, const struct exit_info *ending)
{
    struct failure failure = trial->log->failure;
    if (ending->kind != FAIL_NONE) {
        failure.kind = ending->kind;
        failure.position = trial->log->position;
        failure.ending = *ending;
    }
    failure.timed = trial->kind == TRIAL_TIMED;
    failure.guarded = trial->plan->guarded && !failure.timed;
    failure.heap = trial->log->heap;
    if (failure.position.op >= trial->plan->trace->count) /* A wild write reached the log. */
        failure.position.op = 0;
    if (failure.kind != FAIL_NONE)
        survey_live_blocks(trial, &failure);
    if (failure.kind == FAIL_EXHAUSTED && !failure.timed)
        find_largest_gap(trial, &failure);
    return failure;
}

static void conclude(const struct trial *trial, const struct exit_info *ending,
                     struct result *result)
{
    const struct replay_log *const log = trial->log;
    /* An exit outside the allocator is the driver's own, and only the system sends SIGKILL. */
    if (ending->kind == FAIL_EXIT && !trial->plan->has_course_memlib &&
        (log->position.stage == STAGE_DRIVER || log->heap.machine_failed))
        kit_fatal("%s: %s", trial->plan->trace->path, result->output.head);
    if (ending->kind == FAIL_CRASH && ending->code == SIGKILL)
        kit_fatal("%s: the replay was killed, as it is when this machine is out of memory",
                  trial->plan->trace->path);
    result->trace = trial->plan->trace;
    result->failure = gather_failure(trial, ending);
    result->heap_size = log->heap_size;
    result->secs = log->secs;
    result->searches = log->searches;
    result->history = trial->plan->history;
    result->history_length = log->history_length;
    result->first_heap_size = log->first_heap_size;
    kit_free_shared(trial->log, log_size(result->trace));
}

struct result trial_run(enum trial_kind kind, const struct replay_plan *plan,
                        struct time_limits limits)
{
    struct trial trial = {kind, plan, kit_alloc_shared(log_size(plan->trace))};
    const struct job job = {replay, &trial, &trial.log->position, limits};
    struct result result = {0};
    struct exit_info ending = {FAIL_NONE};
    if (plan->pause.run > 0)
        replay(&trial);
    else
        ending = isolate_run(&job, &result.output);
    conclude(&trial, &ending, &result);
    return result;
}
