#include "evaluate.h"

#include <math.h>

#include "config.h"
#include "driver/support/kit.h"

enum {
    DEFAULT_SECONDS = 60,
    CHECKER_SECONDS = 600,
    CALLS_SHARE = 60,          /* One call may take this fraction of the time limit, or a second. */
    BYTES_A_SECOND = 64 << 20, /* A call may also have to touch the whole heap. */
    TIMING_ROUNDS = 3,
};

static const double IMPATIENCE = 0.25;
static const double SECONDS_A_ROUND = 0.015;
static const double LEAST_SECONDS_IN_ALL = 0.4;

static size_t heap_limit_for(const struct trace *trace)
{
    const uint64_t usual =
        trace->dialect <= DIALECT_CLASSIC ? (uint64_t)MAX_HEAP : (uint64_t)MAX_HEAP_LATER_EDITIONS;
    const uint64_t limit = 5 * trace->peak > 4 * usual ? 4 * trace->peak : usual;
    return (size_t)(limit < SIZE_MAX / 2 ? limit : SIZE_MAX / 2);
}

struct replay_plan evaluate_plan(const struct options *options, const struct trace *trace)
{
    return (struct replay_plan){
        .trace = trace,
        .subject = &subject_mm,
        .heap_limit = options->heap_limit ? options->heap_limit : heap_limit_for(trace),
        .call_checker = options->call_checker,
    };
}

struct time_limits evaluate_limits(const struct options *options, const struct trace *trace)
{
    const double usual = options->call_checker ? CHECKER_SECONDS : DEFAULT_SECONDS;
    const double total = options->time_limit > 0 ? options->time_limit : usual;
    return (struct time_limits){total, fmax(1, total / CALLS_SHARE) +
                                           (double)trace->peak / BYTES_A_SECOND};
}

/* ---- Diagnosis: replay again with one thing changed ---- */

static bool is_about_data(enum failure_kind kind)
{
    return kind == FAIL_PAYLOAD_CHANGED || kind == FAIL_REALLOC_LOST_DATA;
}

void evaluate_find_culprit(struct replay_plan plan, struct time_limits limits,
                           struct failure *failure)
{
    plan.watched = failure;
    struct failure culprit = trial_run(TRIAL_CHECKED, &plan, limits).failure;
    if (culprit.kind != FAIL_PAYLOAD_CHANGED || culprit.position.stage != STAGE_OP ||
        culprit.block.born_op != failure->block.born_op)
        return;
    culprit.found_culprit = true;
    culprit.noticed = failure->position;
    *failure = culprit;
}

static bool gets_through(const struct replay_plan *plan, struct time_limits limits, unsigned run)
{
    const struct failure failure = trial_run(TRIAL_CHECKED, plan, limits).failure;
    return failure.kind == FAIL_NONE || failure.position.run > run;
}

static enum cause find_cause(const struct replay_plan *plan, struct time_limits limits,
                             const struct failure *failure)
{
    const unsigned run = failure->position.run;
    struct replay_plan alone = *plan, zeroed = *plan, untouched = *plan;
    alone.skip_first_run = true;
    zeroed.zero_fresh_memory = true;
    untouched.leave_payloads_alone = true;
    if (run > 1 && gets_through(&alone, limits, run))
        return CAUSE_STALE_STATE;
    if (failure->kind == FAIL_WROTE_PAST_BRK || failure->kind == FAIL_REALLOC_READ_PAST_BRK)
        return CAUSE_UNKNOWN;
    if (gets_through(&zeroed, limits, run))
        return CAUSE_EXPECTS_ZEROS;
    if (!is_about_data(failure->kind) && failure->kind != FAIL_CALLOC_NOT_ZERO &&
        gets_through(&untouched, limits, run))
        return CAUSE_TAGS_IN_PAYLOAD;
    return CAUSE_UNKNOWN;
}

static void diagnose(struct replay_plan plan, struct time_limits limits, struct failure *failure)
{
    plan.history = NULL;
    limits.one_call *= IMPATIENCE;
    if (is_about_data(failure->kind))
        evaluate_find_culprit(plan, limits, failure);
    failure->cause = find_cause(&plan, limits, failure);
}

struct result evaluate_correctness(const struct options *options, const struct trace *trace,
                                   bool impatient)
{
    if (trace_is_skipped(trace))
        return (struct result){.trace = trace, .skipped = true};
    struct replay_plan plan = evaluate_plan(options, trace);
    struct time_limits limits = evaluate_limits(options, trace);
    if (options->html || options->space)
        plan.history = kit_alloc_shared(trace->count * sizeof *plan.history);
    if (options->debug.run > 0) {
        plan.pause = options->debug;
        return trial_run_here(options->debug_timed ? TRIAL_TIMED : TRIAL_CHECKED, &plan);
    }
    if (impatient)
        limits.one_call *= IMPATIENCE;
    struct result result = trial_run(TRIAL_CHECKED, &plan, limits);
    const enum failure_kind kind = result.failure.kind;
    if (kind != FAIL_NONE && kind != FAIL_TOO_SLOW && !(impatient && kind == FAIL_STUCK))
        diagnose(plan, limits, &result.failure);
    return result;
}

/* ---- Timing ---- */

static void keep_faster(double *best, double secs)
{
    if (*best == 0 || secs < *best)
        *best = secs;
}

static void time_result(const struct options *options, struct result *result, double seconds)
{
    struct replay_plan plan = evaluate_plan(options, result->trace);
    const struct time_limits limits = evaluate_limits(options, result->trace);
    plan.heap_size = result->heap_size;
    plan.seconds = fmin(seconds, limits.total / 8);
    const struct result timed = trial_run(TRIAL_TIMED, &plan, limits);
    if (result_has_failed(&timed)) {
        result->failure = timed.failure;
        result->output = timed.output;
        return;
    }
    keep_faster(&result->secs, timed.secs);
    if (!options->time_libc)
        return;
    plan.subject = subject_libc();
    const struct result libc = trial_run(TRIAL_TIMED, &plan, limits);
    if (!result_has_failed(&libc))
        keep_faster(&result->libc_secs, libc.secs);
}

/* Rounds spread each trace's samples over time, so one busy moment cannot spoil them all. */
void evaluate_speed(const struct options *options, struct result results[], size_t count)
{
    const double seconds =
        fmax(SECONDS_A_ROUND, LEAST_SECONDS_IN_ALL / TIMING_ROUNDS / (double)count);
    for (int round = 0; round < TIMING_ROUNDS; round++)
        for (struct result *result = results; result < results + count; result++)
            if (result_is_valid(result) && result->secs < seconds * TIMING_ROUNDS)
                time_result(options, result, seconds);
}
