/* What `make compare` measures, and the tables, CSV and plots that show it. */
#ifndef STUDY_H
#define STUDY_H

#include "driver/compare/contest.h"

enum { MOST_SWEPT_POLICIES = 6 }; /* Each needs a colour. */

/* The entrants of a sweep are each policy at each value, with the values running fastest. */
struct sweep {
    const char *flag; /* NULL if there is none */
    struct command policies, values;
};

/* Some of the suite's traces. */
struct group {
    const char *name;
    bool *has; /* for each trace of the suite */
    size_t count;
    bool is_one_trace; /* so it has figures whatever its weight */
};

struct study {
    struct contest contest;
    struct sweep sweep;
    bool shows_traces;
    struct group *origins, *traces, all; /* `traces` has a group of one for each */
    size_t origin_count;
};

/* A figure that does not apply is NAN. */
struct figures {
    double util, kops, times_libc, examined;
    const char *error; /* the first, or NULL */
};

/* Enters the policies and files that make's settings ask for, or exits with a message. */
void study_enter(struct study *study, const char *policies, const char *files, const char *sweep);

/* A path that the user gave, which is tried in the user's own folder before the kit's. */
const char *study_find(const char *path);

void study_group_traces(struct study *study);

/* What those traces add to the score. */
struct figures study_figures(const struct study *study, const struct entrant *entrant,
                             const struct group *group);

void study_print(const struct study *study);
void study_write_csv(FILE *out, const struct study *study);
void study_draw_scatter(FILE *out, const struct study *study);
void study_draw_sweep(FILE *out, const struct study *study);

#endif
