/* The kit's one score. */
#include "run.h"

double score_util(const struct result *result)
{
    if (result->unmeasured)
        return NAN;
    return result->heap_size ? (double)result->trace->peak / (double)result->heap_size : 0;
}

double score_kops(double ops, double secs)
{
    return secs > 0 ? ops / secs / 1e3 : NAN;
}

static bool has_weight(const struct result *result, enum weight aspect)
{
    return !result->skipped &&
           (result->trace->weight == WEIGHT_BOTH || result->trace->weight == aspect);
}

static bool any_has_weight(const struct run *run, enum weight aspect)
{
    for (size_t i = 0; i < run->suite.count; i++)
        if (has_weight(&run->results[i], aspect))
            return true;
    return false;
}

bool score_counts(const struct run *run, size_t index, enum weight aspect)
{
    const struct result *const result = &run->results[index];
    return has_weight(result, aspect) || (!result->skipped && !any_has_weight(run, aspect));
}

bool score_ignores_weights(const struct run *run)
{
    return !any_has_weight(run, WEIGHT_UTIL) && !any_has_weight(run, WEIGHT_SPEED);
}

/* ---- Means ---- */

static bool is_measured(const struct result *result)
{
    return result_is_valid(result) && !result->unmeasured;
}

struct speeds {
    double count, ops, secs, inverse_sum, log_sum;
};

static void add_speed(struct speeds *speeds, const struct trace *trace, double secs)
{
    const double kops = score_kops((double)trace->count, secs);
    speeds->count++;
    speeds->ops += (double)trace->count;
    speeds->secs += secs;
    speeds->inverse_sum += 1 / kops;
    speeds->log_sum += log(kops);
}

static double mean_kops(struct speeds speeds, enum mean mean)
{
    return mean == MEAN_HARMONIC    ? speeds.count / speeds.inverse_sum
           : mean == MEAN_GEOMETRIC ? exp(speeds.log_sum / speeds.count)
                                    : score_kops(speeds.ops, speeds.secs);
}

static void add_speeds(struct score *score, const struct run *run, const bool chosen[])
{
    struct speeds best = {0}, slowest = {0}, libc = {0};
    struct mdriver_searches searches = {0};
    for (size_t i = 0; i < run->suite.count; i++) {
        const struct result *const result = &run->results[i];
        if ((chosen && !chosen[i]) || !is_measured(result) || !score_counts(run, i, WEIGHT_SPEED))
            continue;
        add_speed(&best, result->trace, result->secs);
        add_speed(&slowest, result->trace, fmax(result->secs, result->slowest_secs));
        add_speed(&libc, result->trace, result->libc_secs);
        searches.searches += result->searches.searches;
        searches.examined += result->searches.examined;
    }
    const enum mean usual = run->options.course.mean;
    for (enum mean mean = 0; mean < MEAN_COUNT; mean++)
        score->kops[mean] = mean_kops(best, mean == MEAN_DEFAULT ? usual : mean);
    score->ops = best.ops;
    score->secs = best.secs;
    score->slowest_kops = mean_kops(slowest, usual);
    score->libc_secs = libc.secs;
    score->libc_kops = mean_kops(libc, usual);
    score->times_libc = score->kops[MEAN_GEOMETRIC] / mean_kops(libc, MEAN_GEOMETRIC);
    score->examined = searches.examined / searches.searches;
}

struct score score_part(const struct run *run, const bool chosen[])
{
    struct score score = {0};
    double weighed = 0;
    for (size_t i = 0; i < run->suite.count; i++) {
        const struct result *const result = &run->results[i];
        if (chosen && !chosen[i])
            continue;
        score.valid += result_is_valid(result);
        score.failed += result_has_failed(result);
        score.warned += result_has_warning(result);
        if (is_measured(result) && score_counts(run, i, WEIGHT_UTIL)) {
            score.util += score_util(result);
            weighed++;
        }
    }
    score.util /= weighed;
    add_speeds(&score, run, chosen);
    return score;
}

/* ---- The index ---- */

static double climb(struct ramp ramp, double value)
{
    if (value >= ramp.most || value <= ramp.least)
        return value >= ramp.most;
    return (value - ramp.least) / (ramp.most - ramp.least);
}

static struct score with_index(struct score score, const struct run *run, double kops)
{
    const struct course *const course = &run->options.course;
    const double util = climb(course->util, score.util), speed = climb(course->kops, kops);
    score.util_points = 100 * util * (course->takes_lesser ? 1 : course->util_weight);
    score.speed_points = 100 * speed * (course->takes_lesser ? 1 : 1 - course->util_weight);
    score.index = score.util_points + score.speed_points;
    if (isnan(score.index))
        return score;
    if (course->takes_lesser)
        score.index = fmin(score.util_points, score.speed_points);
    if (score.util < course->util.required || kops < course->kops.required ||
        score.index < course->least_index)
        score.index = 0;
    if (course->pass_mark > 0)
        score.index = score.index >= course->pass_mark ? 100 : 0;
    return score;
}

struct score score_run(const struct run *run)
{
    struct score score = score_part(run, NULL);
    score.failed += run->options.strict ? run->rules.broken_count : 0;
    if (score.failed == 0 && score.valid > 0) {
        score.slowest_index = with_index(score, run, score.slowest_kops).index;
        score = with_index(score, run, score.kops[MEAN_DEFAULT]);
    }
    score.estimate = score.index;
    if (run->grade.ran && !(run->options.strict && score.failed > 0))
        score.index = 100 * run->grade.score / run->grade.out_of;
    score.failed = KIT_MAX(score.failed, (size_t)(run->grade.failure || run->grade.build_error));
    return score;
}
