/* How a candidate differs from the first, and whether its speed differs by more than noise. */
#include "compare.h"

/* Where the linker happens to put the same code moves its time by about this much. */
static const double LAYOUT_NOISE = 0.03;

void difference_add_timing(struct timings *timings, double secs)
{
    size_t place = timings->count++;
    for (; place > 0 && timings->secs[place - 1] > secs; place--)
        timings->secs[place] = timings->secs[place - 1];
    timings->secs[place] = secs;
}

double difference_usual_secs(const struct timings *timings)
{
    enum { TRUSTED = 10 };
    return timings->secs[KIT_MIN(timings->count, TRUSTED) - 1];
}

/*
 * A change is real if the winner's usual round beats the loser's best, with a margin. Between
 * equals, chance gives the ten fastest of thirty rounds to one side once in 5,000 times. Fewer
 * rounds prove less, so the margin grows: with a single round, it is nearly a factor of three.
 */
struct change difference_judge(struct speed before, struct speed after)
{
    if (before.rounds == 0 || after.rounds == 0)
        return (struct change){NAN, NAN, false};
    const struct speed winner = after.best > before.best ? after : before;
    const double rounds = (double)KIT_MIN(before.rounds, after.rounds);
    const double margin = 1 + LAYOUT_NOISE + 2 / rounds - 2.0 / MOST_ROUNDS;
    const double ratio = after.best / before.best, noise = margin * winner.best / winner.usual;
    return (struct change){ratio, noise, ratio > noise || ratio < 1 / noise};
}

struct figures {
    double util, libc_kops;
    struct speed speed;
};

/* A trace on its own is scored whatever its weight. */
static struct figures figures_on(const struct candidate *candidate, size_t index)
{
    struct run run = candidate->run;
    const struct timings *timings = candidate->timings;
    if (index < run.suite.count) {
        run = run_of_one(&run, index);
        timings += index;
    }
    const struct score score = score_run(&run);
    if (score.failed > 0 || score.valid == 0)
        return (struct figures){NAN, NAN, {NAN, NAN, 0}};
    size_t rounds = MOST_ROUNDS;
    for (size_t i = 0; i < run.suite.count; i++)
        if (score_counts(&run, i, WEIGHT_SPEED))
            rounds = KIT_MIN(rounds, timings[i].count);
    return (struct figures){
        score.util, score.libc_kops, {score.kops[MEAN_DEFAULT], score.slowest_kops, rounds}};
}

struct difference difference_on(const struct comparison *comparison,
                                const struct candidate *candidate, size_t index)
{
    const struct figures before = figures_on(&comparison->candidates[0], index);
    const struct figures after = figures_on(candidate, index);
    const struct change change = difference_judge(before.speed, after.speed);
    const char *const verdict = isnan(change.ratio) ? ""
                                : !change.is_real   ? "within noise"
                                : change.ratio > 1  ? "faster"
                                                    : "slower";
    return (struct difference){before.util,
                               after.util,
                               before.speed,
                               after.speed,
                               change,
                               verdict,
                               fmax(before.libc_kops, after.libc_kops)};
}
