#include "timing.h"

#include <math.h>

#include "score.h"
#include "terms.h"

enum { TIMING_ROUNDS = 3 };

static const double SECONDS_A_ROUND = 0.015;
static const double LEAST_SECONDS_IN_ALL = 0.4;
static const double SLOWEST_ROUND_TO_REPEAT = 5;

static void keep_faster(double *best, double secs)
{
    if (*best == 0 || secs < *best)
        *best = secs;
}

static void time_libc(struct replay_plan plan, struct time_limits limits, struct result *result)
{
    plan.subject = subject_libc();
    const struct result libc = trial_run(TRIAL_TIMED, &plan, limits);
    if (!result_has_failed(&libc))
        keep_faster(&result->libc_secs, libc.secs);
}

static void time_result(const struct options *options, struct result *result, double seconds)
{
    struct replay_plan plan = terms_plan(options, result->trace);
    const struct time_limits limits = terms_limits(options, result->trace);
    if (trace_is_huge(result->trace) || limits.total < 1.5 * result->checked_secs + seconds / 8)
        return;
    plan.heap_size = result->heap_size;
    plan.seconds = fmin(seconds, limits.total / 8);
    const struct result timed = trial_run(TRIAL_TIMED, &plan, limits);
    if (timed.failure.kind == FAIL_TOO_SLOW)
        return;
    if (result_has_failed(&timed)) {
        result->failure = timed.failure;
        result->output = timed.output;
        return;
    }
    result->heap_size = timed.heap_size; /* as on a handout's heap, where junk plays no part */
    keep_faster(&result->secs, timed.secs);
    result->slowest_secs = fmax(result->slowest_secs, timed.secs);
    if (options->time_libc)
        time_libc(plan, limits, result);
}

/* A slow trace is worth more rounds only if noise could move the index, and they end soon. */
static bool is_worth_repeating(const struct options *options, const struct result results[],
                               size_t count)
{
    const struct score score = score_results(results, count, &options->course);
    return score.failed == 0 && score.secs < SLOWEST_ROUND_TO_REPEAT &&
           score.kops[MEAN_DEFAULT] < 1.25 * options->course.kops.most &&
           score.kops[MEAN_DEFAULT] > 0.75 * options->course.kops.least;
}

/* Rounds spread each trace's samples over time, so one busy moment cannot spoil them all. */
void timing_measure(const struct options *options, struct result results[], size_t count)
{
    const double seconds =
        fmax(SECONDS_A_ROUND, LEAST_SECONDS_IN_ALL / TIMING_ROUNDS / (double)count);
    for (int round = 0; round < TIMING_ROUNDS; round++) {
        const bool repeats_all = round == 0 || is_worth_repeating(options, results, count);
        if (options->quick && !repeats_all)
            break;
        for (struct result *result = results; result < results + count; result++)
            if (result_is_valid(result) && (repeats_all || result->secs < seconds * TIMING_ROUNDS))
                time_result(options, result, seconds);
    }
    for (struct result *result = results; result < results + count; result++) {
        result->timed_with_checks = result_is_valid(result) && result->secs == 0;
        if (result->timed_with_checks)
            result->secs = fmax(result->checked_secs, 1e-9);
    }
}
