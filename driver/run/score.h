/* The kit's one score. A figure that cannot be had is NAN. */
#ifndef SCORE_H
#define SCORE_H

#include "course.h"
#include "driver/replay/result.h"
#include "driver/subject/rules.h"

struct score {
    size_t valid, failed, warned;
    double util;             /* the mean over the traces that count for it */
    double ops, secs;        /* totals over the traces that count for throughput */
    double kops[MEAN_COUNT]; /* each mean of those; MEAN_DEFAULT is the course's */
    double util_points, speed_points;
    double penalty;       /* for broken rules, where the course's own scripts take one */
    double index;         /* 0 after any failure */
    double slowest_index; /* what it would be with each trace's slowest round */
    double libc_secs;     /* to go with `ops` */
    double times_libc;    /* the geometric mean of each trace's ratio */
    bool weights_ignored; /* no trace had any, so all are scored */
};

double score_util(const struct result *result);
double score_kops(double ops, double secs);

/* Whether `one` counts for WEIGHT_UTIL or WEIGHT_SPEED: it has that weight, or no result has. */
bool score_counts(const struct result results[], size_t count, const struct result *one,
                  enum weight aspect);

struct score score_results(const struct result results[], size_t count,
                           const struct course *course);

/* Under `strict`, each broken rule is a failure. */
void score_apply_rules(struct score *score, const struct rules *rules, const struct course *course,
                       bool strict);

#endif
