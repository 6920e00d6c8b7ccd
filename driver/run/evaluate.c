/* The verdict on one trace, and the op that is to blame for a changed payload. */
#include "run.h"

enum { PASSES = 3 }; /* over a trace: two checked, and at least one timed */

static const double IMPATIENCE = 0.25;

void evaluate_find_culprit(struct replay_plan plan, struct time_limits limits,
                           struct failure *failure)
{
    plan.watched_byte = failure;
    struct failure culprit = trial_run(TRIAL_CHECKED, &plan, limits).failure;
    if (culprit.kind != FAIL_PAYLOAD_CHANGED || culprit.position.stage != STAGE_OP ||
        culprit.block.born_op != failure->block.born_op)
        return;
    culprit.found_culprit = true;
    culprit.noticed = failure->position;
    *failure = culprit;
}

static void find_culprit(const struct options *options, const struct trace *trace,
                         struct failure *failure)
{
    struct replay_plan plan = limits_plan(options, trace);
    struct time_limits limits = limits_time(options, trace);
    plan.guarded = failure->guarded;
    limits.total /= PASSES * PASSES; /* The verdicts on other traces matter more. */
    if (failure->kind == FAIL_PAYLOAD_CHANGED || failure->kind == FAIL_REALLOC_LOST_DATA)
        evaluate_find_culprit(plan, limits, failure);
}

/* Once the allocator is known to hang, the next hang is not waited for so long. */
static struct result check(const struct options *options, const struct replay_plan *plan,
                           bool has_hung)
{
    struct time_limits limits = limits_time(options, plan->trace);
    limits.one_call *= has_hung ? IMPATIENCE : 1;
    struct result result = trial_run(TRIAL_CHECKED, plan, limits);
    result.checked_secs = result.secs;
    result.secs = 0;
    return result;
}

static bool is_same_failure(const struct failure *one, const struct failure *other)
{
    return one->kind == other->kind && !result_is_earlier(one->position, other->position) &&
           !result_is_earlier(other->position, one->position);
}

/*
 * The guarded heap finds more, so it goes first. What fails there is tried again on the heap that a
 * handout gives. If it gets further on that one, the first failure was only a warning.
 */
static struct result judge(const struct options *options, struct replay_plan plan, bool has_hung)
{
    plan.guarded = true;
    const struct result guarded = check(options, &plan, has_hung);
    const enum failure_kind kind = guarded.failure.kind;
    if (kind == FAIL_NONE || kind == FAIL_TOO_SLOW || options->strict)
        return guarded;
    plan.guarded = false;
    struct result result = check(options, &plan, has_hung || kind == FAIL_STUCK);
    if (is_same_failure(&result.failure, &guarded.failure))
        result.failure = guarded.failure;
    else if (!result_has_failed(&result) ||
             result_is_earlier(guarded.failure.position, result.failure.position))
        result.warning = guarded.failure;
    if (!result_has_failed(&result))
        result.output = guarded.output; /* It may explain the warning. */
    return result;
}

static bool any_has_hung(const struct result results[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (results[i].failure.kind == FAIL_STUCK || results[i].warning.kind == FAIL_STUCK)
            return true;
    return false;
}

static struct result result_for(const struct options *options, const struct trace *trace,
                                size_t traces_left, bool has_hung)
{
    if (limits_seconds_left(options) <= 0)
        return (struct result){.trace = trace, .failure.kind = FAIL_OVER_BUDGET};
    struct replay_plan plan = limits_plan(options, trace);
    if ((options->html || options->space) && !trace_is_huge(trace))
        plan.history = kit_alloc_shared(trace->count * sizeof *plan.history);
    if (options->debug.run > 0) {
        plan.pause = options->debug;
        plan.guarded = !options->debug_plain;
        return trial_run(options->debug_timed ? TRIAL_TIMED : TRIAL_CHECKED, &plan,
                         (struct time_limits){0});
    }
    /* A slow allocator is owed a verdict on every trace before a second look at any. */
    plan.slow_seconds = fmin(limits_seconds_left(options) / (double)traces_left,
                             limits_time(options, trace).total) /
                        PASSES;
    struct result result = judge(options, plan, has_hung);
    find_culprit(options, trace, &result.failure);
    find_culprit(options, trace, &result.warning);
    return result;
}

void evaluate_trace(const struct run *run, size_t index)
{
    if (!run->results[index].skipped)
        run->results[index] =
            result_for(&run->options, &run->suite.traces[index], run->suite.count - index,
                       any_has_hung(run->results, index));
}
