/* The formulas. A figure that cannot be had is NAN. */
#ifndef SCORE_H
#define SCORE_H

#include "driver/replay/result.h"

struct score {
    size_t valid, failed;
    double util;      /* the mean over the traces scored for it */
    double ops, secs; /* totals over the traces scored for throughput */
    double util_points, speed_points;
    double index;         /* 0 after any failure */
    double libc_secs;     /* to go with `ops` */
    double times_libc;    /* the geometric mean of each trace's ratio */
    bool weights_ignored; /* no trace had any, so all are scored */
};

double score_util(const struct result *result);
double score_kops(double ops, double secs);

struct score score_results(const struct result results[], size_t count, double util_weight,
                           double ops_cap);

#endif
