/* Seeded choices, the same on every machine. Each call moves the seed on. */
#ifndef DICE_H
#define DICE_H

#include "driver/support/support.h"

static inline uint64_t dice_between(uint64_t *seed, uint64_t least, uint64_t most)
{
    const uint64_t roll = kit_random(seed), choices = most - least + 1;
    return least + (choices ? roll % choices : roll);
}

/* As likely to fall in one doubling as in another, the way real requests are spread. */
static inline uint64_t dice_spread(uint64_t *seed, uint64_t least, uint64_t most)
{
    const uint64_t doublings = (uint64_t)(63 - __builtin_clzll(most / least));
    const uint64_t low = least << dice_between(seed, 0, doublings ? doublings - 1 : 0);
    return dice_between(seed, low, 4 * low > most ? most : 2 * low);
}

static inline bool dice_one_in(uint64_t *seed, uint64_t odds)
{
    return dice_between(seed, 1, odds) == 1;
}

#endif
