/* Commands that may run side by side, one for each core. Timings never go in a batch. */
#ifndef BATCH_H
#define BATCH_H

#include "process.h"

struct batch_job {
    struct command command; /* a job with no words is passed over */
    char *output;           /* its stdout and stderr */
    int status;
    FILE *spool;
    pid_t child;
};

/* Runs the jobs, and counts them off on stderr after `label`. */
void batch_run(struct batch_job jobs[], size_t count, const char *label);

#endif
