/* How each later file of a contest differs from the first. */
#ifndef DIFFERENCE_H
#define DIFFERENCE_H

#include "contest.h"

/* A figure that cannot be had is NAN, and so is any change that needs it. */
struct difference {
    double util_before, util_after;
    struct speed before, after;
    struct change change;
    double libc_kops;
};

/* On trace number `index`, or, if that is the suite's count, on all of them as they are scored. */
struct difference difference_on(const struct contest *contest, const struct entrant *entrant,
                                size_t index);

/* "faster", "slower" or "within noise", or "" if one side has no speed. */
const char *difference_verdict(const struct difference *difference);

void difference_print(const struct contest *contest);
void difference_print_json(const struct contest *contest);

#endif
