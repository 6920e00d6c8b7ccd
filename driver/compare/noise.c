#include "noise.h"

#include <math.h>

/* Where the linker happens to put the same code moves its time by about this much. */
static const double LAYOUT_NOISE = 0.03;

void noise_add(struct timings *timings, double secs)
{
    size_t place = timings->count++;
    for (; place > 0 && timings->secs[place - 1] > secs; place--)
        timings->secs[place] = timings->secs[place - 1];
    timings->secs[place] = secs;
}

double noise_usual_secs(const struct timings *timings)
{
    enum { TRUSTED = 10 };
    return timings->secs[(timings->count < TRUSTED ? timings->count : TRUSTED) - 1];
}

/*
 * A change is real if the winner's usual round beats the loser's best, with a margin. Between
 * equals, chance gives the ten fastest of thirty rounds to one side once in 5,000 times. Fewer
 * rounds prove less, so the margin grows: with a single round, it is nearly a factor of three.
 */
struct change noise_judge(struct speed before, struct speed after)
{
    const struct speed winner = after.best > before.best ? after : before;
    const double rounds = fmin((double)before.rounds, (double)after.rounds);
    const double margin = 1 + LAYOUT_NOISE + 2 / rounds - 2.0 / NOISE_ROUNDS;
    const double ratio = after.best / before.best, noise = margin * winner.best / winner.usual;
    return (struct change){ratio, noise, ratio > noise || ratio < 1 / noise};
}
