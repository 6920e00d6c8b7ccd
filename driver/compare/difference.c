#include "difference.h"

#include <math.h>
#include <stdlib.h>

#include "driver/support/kit.h"

struct side {
    double util, libc_kops;
    struct speed speed;
};

static const struct side no_side = {NAN, NAN, {NAN, NAN, 0}};

static struct side side_on_trace(const struct entrant *entrant, size_t index)
{
    const struct result *const result = &entrant->results[index];
    const double ops = (double)result->trace->count;
    if (!result_is_valid(result))
        return no_side;
    return (struct side){score_util(result),
                         score_kops(ops, result->libc_secs),
                         {score_kops(ops, result->secs), score_kops(ops, result->slowest_secs),
                          entrant->records[index].timings.count}};
}

/* The course's mean of the speeds, with each trace's time taken from `secs_of`. */
static double mean_kops(const struct contest *contest, const struct entrant *entrant,
                        double (*secs_of)(const struct result *))
{
    const size_t count = contest->suite.count;
    struct result *const results = kit_alloc(count, sizeof *results);
    for (size_t i = 0; i < count; i++) {
        results[i] = entrant->results[i];
        results[i].secs = secs_of(&results[i]);
    }
    const struct score score = score_results(results, count, &contest->options->course);
    free(results);
    return score.kops[MEAN_DEFAULT];
}

static double usual_secs(const struct result *result)
{
    return result->slowest_secs;
}

static double libc_secs(const struct result *result)
{
    return result->libc_secs;
}

static struct side side_on_all(const struct contest *contest, const struct entrant *entrant)
{
    const size_t count = contest->suite.count;
    const struct score score = contest_score(contest, entrant);
    if (score.failed > 0)
        return no_side;
    size_t rounds = contest->rounds;
    for (size_t i = 0; i < count; i++)
        if (score_counts(entrant->results, count, &entrant->results[i], WEIGHT_SPEED) &&
            entrant->records[i].timings.count < rounds)
            rounds = entrant->records[i].timings.count;
    return (struct side){
        score.util,
        mean_kops(contest, entrant, libc_secs),
        {score.kops[MEAN_DEFAULT], mean_kops(contest, entrant, usual_secs), rounds}};
}

static struct side side_on(const struct contest *contest, const struct entrant *entrant,
                           size_t index)
{
    return index < contest->suite.count ? side_on_trace(entrant, index)
                                        : side_on_all(contest, entrant);
}

struct difference difference_on(const struct contest *contest, const struct entrant *entrant,
                                size_t index)
{
    const struct side before = side_on(contest, &contest->entrants[0], index);
    const struct side after = side_on(contest, entrant, index);
    struct change change = {NAN, NAN, false};
    if (before.speed.rounds > 0 && after.speed.rounds > 0)
        change = noise_judge(before.speed, after.speed);
    return (struct difference){before.util, after.util, before.speed,
                               after.speed, change,     fmax(before.libc_kops, after.libc_kops)};
}

const char *difference_verdict(const struct difference *difference)
{
    const struct change change = difference->change;
    if (isnan(change.ratio))
        return "";
    return !change.is_real ? "within noise" : change.ratio > 1 ? "faster" : "slower";
}
