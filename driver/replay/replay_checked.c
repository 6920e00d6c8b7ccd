/* The checked replay. Each check returns false after writing what it saw to the log. */
#include "replay.h"

enum { LEAST_CANARY_COPY = 4 };

struct checker {
    const struct replay_plan *plan;
    const struct mdriver_adapter *mm;
    const struct memlib *memlib;
    struct replay_log *log;
    struct shadow shadow;
    bool is_first, is_recorded, calls_calloc;
    int healthy_verdict; /* what the checker says of a sound heap */
};

__attribute__((noinline)) void replay_pause(void)
{
    __asm__ volatile(""); /* Keeps the compiler from dropping the call. */
}

static void enter_allocator(const struct checker *run, enum stage stage)
{
    const struct position pause = run->plan->pause;
    volatile struct position *const position = &run->log->position;
    run->log->heap.refused = 0;
    position->stage = stage;
    if (pause.run == position->run && pause.op == position->op && pause.stage == stage)
        replay_pause();
}

static void leave_allocator(const struct checker *run)
{
    watch_return();
    run->log->failure.position = run->log->position;
    run->log->position.stage = STAGE_DRIVER;
}

static bool fail(const struct checker *run, enum failure_kind kind, struct block block)
{
    run->log->failure.kind = kind;
    run->log->failure.block = block;
    return false;
}

static bool fail_at_byte(const struct checker *run, enum failure_kind kind, struct block block,
                         size_t offset, unsigned char expected)
{
    run->log->failure.offset = offset;
    run->log->failure.expected = expected;
    run->log->failure.found = ((const unsigned char *)block.address)[offset];
    return fail(run, kind, block);
}

/* ---- Checks ---- */

static bool check_bytes(const struct checker *run, enum failure_kind kind, struct block block,
                        size_t from, size_t to)
{
    const size_t wrong = shadow_compare(&run->shadow, block, from, to);
    return wrong == to ||
           fail_at_byte(run, kind, block, wrong, shadow_expected(&run->shadow, block, wrong));
}

/* Checks a block before it goes back to the allocator, or when the run ends. */
static bool check_untouched(const struct checker *run, struct block block, size_t from)
{
    shadow_unseal(&run->shadow, block);
    return check_bytes(run, FAIL_PAYLOAD_CHANGED, block, from, block.size);
}

static bool check_placement(const struct checker *run, struct block block)
{
    const struct heap_status *const heap = &run->log->heap;
    const size_t offset = block.address - heap->start;
    if (block.size == 0)
        return true;
    if (block.address == 0 || (heap->refused && offset > heap->size))
        return fail(run, heap->refused ? FAIL_EXHAUSTED : FAIL_NULL, block);
    if (offset > heap->size || block.size > heap->size - offset)
        return fail(run, FAIL_OUTSIDE_HEAP, block);
    if (block.address % run->plan->alignment != 0)
        return fail(run, FAIL_MISALIGNED, block);
    return shadow_claim(&run->shadow, block) || fail(run, FAIL_OVERLAP, block);
}

static bool check_zeroed(const struct checker *run, struct block block)
{
    const size_t zeros = kit_count_leading((const void *)block.address, block.size, 0);
    return zeros == block.size || fail_at_byte(run, FAIL_CALLOC_NOT_ZERO, block, zeros, 0);
}

/* The pattern lies where the old size put it, which matters in a sparse heap. */
static bool check_kept(const struct checker *run, struct block old, struct block block, size_t kept)
{
    old.address = block.address;
    return check_bytes(run, FAIL_REALLOC_LOST_DATA, old, 0, kept) ||
           fail(run, FAIL_REALLOC_LOST_DATA, block);
}

/* A read just past brk does not fault, but a copy that makes one brings the canary along. */
static bool check_copy_length(const struct checker *run, struct block old, struct block block)
{
    const size_t to_brk = run->log->heap.start + run->log->heap.size - old.address;
    if (!run->plan->guarded || old.size == 0 || to_brk + LEAST_CANARY_COPY > block.size ||
        !run->memlib->is_canary((const char *)block.address + to_brk, LEAST_CANARY_COPY))
        return true;
    return fail(run, FAIL_REALLOC_READ_PAST_BRK, block);
}

static bool check_canary(const struct checker *run)
{
    return !run->plan->guarded || run->memlib->canary_intact() ||
           fail(run, FAIL_WROTE_PAST_BRK, (struct block){0});
}

static bool check_watched_byte(const struct checker *run)
{
    const struct failure *const watched = run->plan->watched_byte;
    if (!watched || watched->position.run != run->log->position.run)
        return true;
    const struct block block = run->log->blocks[run->plan->trace->ops[watched->block.op].slot];
    if (block.born_op != watched->block.born_op || watched->offset >= block.size)
        return true;
    shadow_unseal(&run->shadow, block);
    return check_bytes(run, FAIL_PAYLOAD_CHANGED, block, watched->offset, watched->offset + 1);
}

/* Checkers disagree on whether 0 is good, so an int is held to what it said of the new heap. */
static bool consult_checker(struct checker *run, uint32_t line)
{
    if (!run->plan->call_checker || !run->mm->check || !run->is_first)
        return true;
    enter_allocator(run, line == 0 ? STAGE_INIT_CHECKER : STAGE_CHECKER);
    run->log->failure.checker_result = run->mm->check((int)line);
    leave_allocator(run);
    const int verdict = run->log->failure.checker_result != 0;
    if (line == 0)
        run->healthy_verdict = run->mm->checker_is_bool || verdict;
    return verdict == run->healthy_verdict || fail(run, FAIL_CHECKER, (struct block){0});
}

/* ---- Ops ---- */

static void adopt(const struct checker *run, struct block *slot, struct block block, size_t kept)
{
    shadow_fill(&run->shadow, block, kept);
    watch_fill((struct block){block.address + kept, .size = block.size - kept});
    shadow_seal(&run->shadow, block);
    *slot = block;
}

static void disown(const struct checker *run, struct block *slot)
{
    shadow_unclaim(&run->shadow, *slot);
    run->log->failure.argument = *slot;
    *slot = (struct block){0};
}

static bool replay_alloc(const struct checker *run, struct block *slot, struct block block)
{
    const bool uses_calloc = run->calls_calloc && block.size > 0;
    const size_t unit = replay_calloc_unit(block.size);
    run->log->failure.used_calloc = uses_calloc;
    enter_allocator(run, STAGE_OP);
    block.address = (uintptr_t)(uses_calloc ? run->mm->allocate_zeroed(block.size / unit, unit)
                                            : run->mm->allocate(block.size));
    leave_allocator(run);
    if (!check_placement(run, block) || (uses_calloc && !check_zeroed(run, block)))
        return false;
    adopt(run, slot, block, 0);
    return true;
}

static bool replay_free(const struct checker *run, struct block *slot)
{
    const struct block old = *slot;
    disown(run, slot);
    if (!check_untouched(run, old, 0))
        return false;
    enter_allocator(run, STAGE_OP);
    run->mm->release((void *)old.address);
    leave_allocator(run);
    return true;
}

static bool replay_realloc(const struct checker *run, struct block *slot, struct block block)
{
    const struct block old = *slot;
    const size_t kept = old.size < block.size ? old.size : block.size;
    disown(run, slot);
    if (!run->mm->resize)
        return fail(run, FAIL_NO_REALLOC, block);
    if (!check_untouched(run, old, kept)) /* The bytes that it keeps are checked afterwards. */
        return false;
    enter_allocator(run, STAGE_OP);
    block.address = (uintptr_t)run->mm->resize((void *)old.address, block.size);
    leave_allocator(run);
    if (block.size == 0) /* The classic handout does not say what this returns. */
        return !block.address || !old.address || run->mm->edition == MDRIVER_CLASSIC ||
               fail(run, FAIL_REALLOC_ZERO, block);
    if (old.size > 0)
        block.born_op = old.born_op;
    if (!check_placement(run, block) || !check_kept(run, old, block, kept) ||
        !check_copy_length(run, old, block))
        return false;
    adopt(run, slot, block, kept);
    return true;
}

/* It may be in another block's sealed payload. */
__attribute__((no_sanitize_address)) static uint32_t read_tag(uintptr_t address)
{
    return *(const volatile uint32_t *)(address - address % WORD);
}

static struct step step_for(const struct replay_log *log, struct block block)
{
    struct step step = {block.address - log->heap.start, memlib_high_water(&log->heap), {0}};
    for (size_t i = 1; block.size > 0 && i <= KIT_COUNT(step.tags) && i * WORD <= step.offset; i++)
        step.tags[i - 1] = read_tag(block.address - i * WORD);
    return step;
}

static bool replay_op(struct checker *run, size_t index)
{
    struct replay_log *const log = run->log;
    const struct op op = run->plan->trace->ops[index];
    const struct block wanted = {.size = (size_t)trace_size(run->plan->trace, index),
                                 .op = (uint32_t)index,
                                 .born_op = (uint32_t)index};
    struct block *const slot = &log->blocks[op.slot];
    log->position.op = index;
    log->failure.position = (struct position){index, log->position.run, STAGE_OP};
    const bool passed = op.kind == OP_ALLOC  ? replay_alloc(run, slot, wanted)
                        : op.kind == OP_FREE ? replay_free(run, slot)
                                             : replay_realloc(run, slot, wanted);
    if (!passed)
        return false;
    if (run->plan->history && run->is_recorded)
        run->plan->history[log->history_length++] = step_for(log, *slot);
    return check_canary(run) && check_watched_byte(run) &&
           consult_checker(run, run->plan->trace->origins[index].line);
}

/* ---- Runs ---- */

/* Call 0 is mm_init, and op N is call N + 1. */
static bool is_wanted(const struct checker *run, size_t call)
{
    const struct replay_plan *const plan = run->plan;
    watch_call(call);
    if (run->is_recorded && plan->transcript && call >= plan->first) {
        fflush(stdout); /* The allocator may have given it a buffer. */
        dup2(fileno(plan->transcript), STDOUT_FILENO);
        dup2(fileno(plan->transcript), STDERR_FILENO);
        plan->printed[call - plan->first] = lseek(STDOUT_FILENO, 0, SEEK_END);
    }
    return !run->is_recorded || plan->end == 0 || call < plan->end;
}

static bool replay_init(struct checker *run)
{
    enter_allocator(run, STAGE_INIT);
    const int succeeded = run->mm->init();
    leave_allocator(run);
    if (run->is_recorded)
        run->log->first_heap_size = memlib_high_water(&run->log->heap);
    if (!succeeded)
        return fail(run, FAIL_INIT, (struct block){0});
    return check_canary(run) && consult_checker(run, 0);
}

static bool check_leftovers(const struct checker *run)
{
    const struct trace *const trace = run->plan->trace;
    run->log->position.stage = STAGE_END;
    run->log->failure.position = run->log->position;
    for (size_t i = 0; i < trace->leftover_count; i++) {
        struct block *const slot = &run->log->blocks[trace->leftovers[i]];
        if (!check_untouched(run, *slot, 0))
            return false;
        *slot = (struct block){0};
    }
    return true;
}

static bool replay_once(const struct replay_plan *plan, struct replay_log *log, unsigned number)
{
    const bool is_sparse = trace_is_huge(plan->trace);
    struct checker run = {.plan = plan,
                          .mm = plan->allocator->mm,
                          .memlib = plan->allocator->memlib,
                          .log = log,
                          .shadow = shadow_open(plan->trace, log->blocks, &log->heap, number > 1),
                          .is_first = number == 1,
                          .is_recorded = number == plan->recorded_run,
                          .calls_calloc = number > 1 && plan->guarded && !is_sparse &&
                                          plan->allocator->mm->allocate_zeroed};
    if (plan->guarded)
        run.memlib->guard(replay_junk(number), is_sparse);
    run.memlib->reset_brk();
    log->heap.high_water = 0;
    log->position = (struct position){.run = number};
    if (plan->watch && run.is_recorded)
        watch_begin(plan, log, __builtin_frame_address(0));
    bool passed = is_wanted(&run, 0) && replay_init(&run);
    for (size_t i = 0; passed && i < plan->trace->count; i++)
        passed = is_wanted(&run, i + 1) && replay_op(&run, i);
    passed = passed && check_leftovers(&run);
    shadow_close(&run.shadow);
    return passed;
}

void replay_checked(const struct replay_plan *plan, struct replay_log *log)
{
    plan->allocator->memlib->open(plan->heap_limit, REPLAY_HEAP_ADDRESS, &log->heap);
    const double start = kit_cpu_now();
    if (!replay_once(plan, log, 1))
        return;
    log->secs = kit_cpu_now() - start;
    log->heap_size = memlib_high_water(&log->heap);
    if (plan->allocator->mm->count_searches)
        log->searches = plan->allocator->mm->count_searches();
    if (!plan->stop_after_first_run && (plan->slow_seconds == 0 || log->secs < plan->slow_seconds))
        replay_once(plan, log, 2);
}
