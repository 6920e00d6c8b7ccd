/* Times the traces that passed. One that fails while it is timed becomes invalid. */
#include "run.h"

enum { TIMING_ROUNDS = 3 };

static const double SECONDS_A_ROUND = 0.015;
static const double LEAST_SECONDS_IN_ALL = 0.4;
static const double SLOWEST_ROUND_TO_REPEAT = 5;

static void keep_faster(double *best, double secs)
{
    if (*best == 0 || secs < *best)
        *best = secs;
}

/* A replay for which there is no time counts as too slow, which fails nobody here. */
static struct result time_once(const struct options *options, const struct allocator *allocator,
                               const struct result *result, double seconds)
{
    struct replay_plan plan = limits_plan(options, result->trace);
    const struct time_limits limits = limits_time(options, result->trace);
    if (trace_is_huge(result->trace) || limits.total < 1.5 * result->checked_secs + seconds / 8)
        return (struct result){.failure.kind = FAIL_TOO_SLOW};
    plan.allocator = allocator;
    plan.has_course_memlib = allocator == options->allocator->timed;
    plan.heap_size = result->heap_size;
    plan.seconds = fmin(seconds, limits.total / 8);
    return trial_run(TRIAL_TIMED, &plan, limits);
}

double timing_round(const struct options *options, struct result *result, double seconds)
{
    /* A handout's memlib says little of a failure, and has its own limit, so ours has the last
     * word. */
    const struct allocator *const on_course =
        options->heap_limit ? NULL : options->allocator->timed;
    struct result timed =
        time_once(options, on_course ? on_course : options->allocator, result, seconds);
    if (on_course && result_has_failed(&timed))
        timed = time_once(options, options->allocator, result, seconds);
    if (timed.failure.kind == FAIL_TOO_SLOW)
        return 0;
    if (result_has_failed(&timed)) {
        result->failure = timed.failure;
        result->output = timed.output;
        return 0;
    }
    result->heap_size = timed.heap_size; /* as on a handout's heap, where junk plays no part */
    keep_faster(&result->secs, timed.secs);
    result->slowest_secs = fmax(result->slowest_secs, timed.secs);
    return timed.secs;
}

void timing_round_of_libc(const struct options *options, struct result *result, double seconds)
{
    const struct result timed = time_once(options, allocator_libc(), result, seconds);
    if (!result_has_failed(&timed))
        keep_faster(&result->libc_secs, timed.secs);
}

void timing_finish(const struct run *run)
{
    for (struct result *result = run->results; result < run->results + run->suite.count; result++) {
        result->timed_with_checks = result_is_valid(result) && result->secs == 0;
        if (result->timed_with_checks)
            result->secs = fmax(result->checked_secs, 1e-9);
    }
}

/* A slow trace is worth more rounds only if noise could move the index, and they end soon. */
static bool is_worth_repeating(const struct run *run)
{
    const struct score score = score_run(run);
    const struct ramp kops = run->options.course.kops;
    return score.failed == 0 && score.secs < SLOWEST_ROUND_TO_REPEAT &&
           score.kops[MEAN_DEFAULT] < 1.25 * kops.most &&
           score.kops[MEAN_DEFAULT] > 0.75 * kops.least;
}

/* Rounds spread each trace's samples over time, so one busy moment cannot spoil them all. */
void timing_measure(const struct run *run)
{
    const struct options *const options = &run->options;
    const size_t count = run->suite.count;
    const double seconds =
        fmax(SECONDS_A_ROUND, LEAST_SECONDS_IN_ALL / TIMING_ROUNDS / (double)count);
    for (int round = 0; round < TIMING_ROUNDS; round++) {
        const bool repeats_all = round == 0 || is_worth_repeating(run);
        if (options->quick && !repeats_all)
            break;
        for (struct result *result = run->results; result < run->results + count; result++)
            if (result_is_valid(result) &&
                (repeats_all || result->secs < seconds * TIMING_ROUNDS) &&
                timing_round(options, result, seconds) > 0 && options->time_libc)
                timing_round_of_libc(options, result, seconds);
    }
    timing_finish(run);
}
