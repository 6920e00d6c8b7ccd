/* The terms on which a trace is replayed: its heap, its alignment and its time. */
#ifndef TERMS_H
#define TERMS_H

#include "driver/replay/trial.h"
#include "options.h"

size_t terms_alignment(const struct options *options);
bool terms_skip(const struct options *options, const struct trace *trace);

/* The plan is for the heap that a handout gives. */
struct replay_plan terms_plan(const struct options *options, const struct trace *trace);

/* These shrink as the run's budget is spent. */
struct time_limits terms_limits(const struct options *options, const struct trace *trace);
double terms_seconds_left(const struct options *options);
double terms_budget(const struct options *options);

#endif
