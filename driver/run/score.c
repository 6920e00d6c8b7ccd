#include "score.h"

#include <math.h>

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

/* When no trace has weight for an aspect, every trace counts for it. */
static void add_util(struct score *score, const struct result results[], size_t count)
{
    const bool all = !any_has_weight(results, count, WEIGHT_UTIL);
    double sum = 0, traces = 0;
    for (const struct result *result = results; result < results + count; result++) {
        if (result_is_valid(result) && (all || has_weight(result, WEIGHT_UTIL))) {
            sum += score_util(result);
            traces++;
        }
    }
    score->util = traces > 0 ? sum / traces : NAN;
}

static void add_speed(struct score *score, const struct result results[], size_t count)
{
    const bool all = !any_has_weight(results, count, WEIGHT_SPEED);
    double log_sum = 0, traces = 0;
    for (const struct result *result = results; result < results + count; result++) {
        if (result_is_valid(result) && (all || has_weight(result, WEIGHT_SPEED))) {
            score->ops += (double)result->trace->count;
            score->secs += result->secs;
            score->libc_secs += result->libc_secs;
            log_sum += result->libc_secs > 0 ? log(result->libc_secs / result->secs) : NAN;
            traces++;
        }
    }
    score->times_libc = traces > 0 ? exp(log_sum / traces) : NAN;
}

struct score score_results(const struct result results[], size_t count, double util_weight,
                           double ops_cap)
{
    struct score score = {.weights_ignored = !any_has_weight(results, count, WEIGHT_UTIL) &&
                                             !any_has_weight(results, count, WEIGHT_SPEED)};
    for (size_t i = 0; i < count; i++) {
        score.valid += result_is_valid(&results[i]);
        score.failed += result_has_failed(&results[i]);
    }
    add_util(&score, results, count);
    add_speed(&score, results, count);
    if (score.failed > 0 || score.valid == 0)
        return score;
    score.util_points = 100 * util_weight * score.util;
    score.speed_points =
        score.secs > 0 ? 100 * (1 - util_weight) * fmin(1, score.ops / score.secs / ops_cap) : NAN;
    score.index = score.util_points + score.speed_points;
    return score;
}
