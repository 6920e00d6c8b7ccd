/* How a course scores: one formula, with the constants of its config.h. */
#ifndef COURSE_H
#define COURSE_H

#include <stdbool.h>

#include "config_read.h"

enum mean { MEAN_DEFAULT, MEAN_TOTAL, MEAN_HARMONIC, MEAN_GEOMETRIC, MEAN_COUNT };

/* What the user says. A number that is not given is NAN. */
struct course_wishes {
    const char *handout; /* NULL for the kit's own config.h */
    bool checkpoint;
    enum mean mean;
    double util_weight, kops_cap, reference_kops;
};

/* 0 up to `least`, 1 from `most`, and linear between. Under `required`, the whole index is 0. */
struct ramp {
    double least, most, required;
};

struct course {
    const char *handout;
    struct config config;

    double util_weight;
    struct ramp util, kops;
    enum mean mean;
    bool takes_lesser;             /* The index is the lesser ramp, and not their weighted sum. */
    double least_index, pass_mark; /* Under one it is 0; with the other it is 0 or 100. */

    /* What the course's own scripts take for broken rules. */
    enum { PENALTY_NONE, PENALTY_BY_THE_BYTE, PENALTY_EVERYTHING } globals_penalty;
    bool macros_cost_everything;
    double emulator_points;

    size_t alignment;    /* 0 if it does not say */
    uint64_t heap_limit; /* likewise */

    const char **notes; /* what had to be assumed */
    size_t note_count;
};

extern const char *const course_mean_names[MEAN_COUNT];

struct course course_load(const struct course_wishes *wishes);
void course_add_note(struct course *course, const char *note);

/* Whether `folder` is a course's handout. */
bool course_is_handout(const char *folder);

/* The formula, in words. */
char *course_describe(const struct course *course);

#endif
