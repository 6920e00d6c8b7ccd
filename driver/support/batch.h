/* Commands that may run side by side, one for each core. A timing is a batch of one. */
#ifndef BATCH_H
#define BATCH_H

#include "process.h"

struct batch_job {
    struct command command; /* a job with no words is passed over */
    unsigned most_seconds;  /* by the clock, after which it is killed; 0 for no limit */
    char *output;           /* its stdout and stderr */
    int status;
    FILE *spool;
    pid_t child;
};

/* Runs the jobs, and counts them off on stderr after `label`, unless that is NULL. */
void batch_run(struct batch_job jobs[], size_t count, const char *label);

#endif
