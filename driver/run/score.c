#include "score.h"

#include <math.h>

enum { BYTES_A_POINT = 8, MOST_PENALTY = 20 };

double score_util(const struct result *result)
{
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

static bool any_has_weight(const struct result results[], size_t count, enum weight aspect)
{
    for (size_t i = 0; i < count; i++)
        if (has_weight(&results[i], aspect))
            return true;
    return false;
}

bool score_counts(const struct result results[], size_t count, const struct result *one,
                  enum weight aspect)
{
    return has_weight(one, aspect) || (!one->skipped && !any_has_weight(results, count, aspect));
}

static void add_util(struct score *score, const struct result results[], size_t count)
{
    double sum = 0, traces = 0;
    for (const struct result *result = results; result < results + count; result++) {
        if (result_is_valid(result) && score_counts(results, count, result, WEIGHT_UTIL)) {
            sum += score_util(result);
            traces++;
        }
    }
    score->util = traces > 0 ? sum / traces : NAN;
}

static void add_speed(struct score *score, const struct result results[], size_t count,
                      bool at_slowest)
{
    double traces = 0, inverse_sum = 0, log_sum = 0, libc_log_sum = 0;
    for (const struct result *result = results; result < results + count; result++) {
        if (!result_is_valid(result) || !score_counts(results, count, result, WEIGHT_SPEED))
            continue;
        const double secs = at_slowest ? fmax(result->secs, result->slowest_secs) : result->secs;
        const double kops = score_kops((double)result->trace->count, secs);
        traces++;
        score->ops += (double)result->trace->count;
        score->secs += secs;
        score->libc_secs += result->libc_secs;
        inverse_sum += 1 / kops;
        log_sum += log(kops);
        libc_log_sum += result->libc_secs > 0 ? log(result->libc_secs / secs) : NAN;
    }
    score->kops[MEAN_TOTAL] = score_kops(score->ops, score->secs);
    score->kops[MEAN_HARMONIC] = traces > 0 ? traces / inverse_sum : NAN;
    score->kops[MEAN_GEOMETRIC] = traces > 0 ? exp(log_sum / traces) : NAN;
    score->times_libc = traces > 0 ? exp(libc_log_sum / traces) : NAN;
}

static double climb(struct ramp ramp, double value)
{
    if (value >= ramp.most || value <= ramp.least)
        return value >= ramp.most;
    return (value - ramp.least) / (ramp.most - ramp.least);
}

static void add_index(struct score *score, const struct course *course)
{
    const double kops = score->kops[MEAN_DEFAULT];
    const double util = climb(course->util, score->util), speed = climb(course->kops, kops);
    score->util_points = 100 * util * (course->takes_lesser ? 1 : course->util_weight);
    score->speed_points = 100 * speed * (course->takes_lesser ? 1 : 1 - course->util_weight);
    score->index = score->util_points + score->speed_points;
    if (isnan(score->index))
        return;
    if (course->takes_lesser)
        score->index = fmin(score->util_points, score->speed_points);
    if (score->util < course->util.required || kops < course->kops.required ||
        score->index < course->least_index)
        score->index = 0;
    if (course->pass_mark > 0)
        score->index = score->index >= course->pass_mark ? 100 : 0;
}

static struct score score_at(const struct result results[], size_t count,
                             const struct course *course, bool at_slowest)
{
    struct score score = {.weights_ignored = !any_has_weight(results, count, WEIGHT_UTIL) &&
                                             !any_has_weight(results, count, WEIGHT_SPEED)};
    for (size_t i = 0; i < count; i++) {
        score.valid += result_is_valid(&results[i]);
        score.failed += result_has_failed(&results[i]);
        score.warned += result_has_warning(&results[i]);
    }
    add_util(&score, results, count);
    add_speed(&score, results, count, at_slowest);
    score.kops[MEAN_DEFAULT] = score.kops[course->mean ? course->mean : MEAN_TOTAL];
    if (score.failed == 0 && score.valid > 0)
        add_index(&score, course);
    return score;
}

struct score score_results(const struct result results[], size_t count, const struct course *course)
{
    struct score score = score_at(results, count, course, false);
    score.slowest_index = score_at(results, count, course, true).index;
    return score;
}

void score_apply_rules(struct score *score, const struct rules *rules, const struct course *course,
                       bool strict)
{
    if (strict && rules->broken_count > 0) {
        score->failed += rules->broken_count;
        score->index = score->slowest_index = 0;
    }
    if (isnan(score->index))
        return;
    score->penalty = rules->wide_sizes_penalty;
    if (course->globals_penalty == PENALTY_BY_THE_BYTE)
        score->penalty += fmin((double)rules->excess_bytes / BYTES_A_POINT, MOST_PENALTY);
    if ((course->globals_penalty == PENALTY_EVERYTHING && rules->excess_bytes > 0) ||
        (course->macros_cost_everything && rules->broken[RULE_MACRO]) ||
        score->penalty > score->index)
        score->penalty = score->index;
    score->index -= score->penalty;
    score->slowest_index = fmax(0, score->slowest_index - score->penalty);
}
