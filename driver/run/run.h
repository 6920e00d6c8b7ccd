/* A run: one allocator on a suite of traces, from the options and the course to a score. */
#ifndef RUN_H
#define RUN_H

#include "driver/replay/replay.h"

/* ---- config.c and config_values.c ---- */

/* The values in a config.h, as the C compiler works them out. */
struct config {
    struct words values; /* NAME=value */
    const char *trace_folder;
    struct trace_list traces;
};

/* The kit's own config.h if `handout` is NULL. Exits with a message if it does not compile. */
struct config config_read(const char *handout, struct words settings);
double config_number(const struct config *config, const char *name); /* NAN if it lacks that */

/* Prints a line of NAME=value for each value in the config.h that it was compiled with. */
void config_print_values(FILE *out);

/* ---- course.c ---- */

enum mean { MEAN_DEFAULT, MEAN_TOTAL, MEAN_HARMONIC, MEAN_GEOMETRIC, MEAN_COUNT };
extern const char *const course_mean_names[MEAN_COUNT];

/* What the user says. A number that is not given is NAN. */
struct course_overrides {
    const char *handout; /* NULL for the kit's own config.h */
    bool checkpoint;
    bool is_untimed; /* so no reference speed is needed */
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

    double reference_kops;    /* 0 unless it has one that is known */
    const char *trace_folder; /* where the handout's traces are, or NULL */

    size_t alignment;    /* 0 if it does not say */
    uint64_t heap_limit; /* likewise */
    struct words notes;  /* what had to be assumed */
};

/* `folder` is the one that the user named for the traces, or NULL. */
struct course course_load(const struct course_overrides *overrides, struct words settings,
                          const char *folder);
bool course_is_handout(const char *folder);
char *course_describe(const struct course *course); /* the formula, in words */

/* ---- reference.c ---- */

/* From throughputs.txt, or else from the handout's mdriver-ref. 0 if neither can say. */
double reference_kops(struct course *course, bool is_checkpoint);

/* ---- options.c ---- */

/* The trace lines that --steps shows. mm_init is line 0. */
struct line_range {
    bool is_chosen; /* If not, the report chooses. */
    bool is_all;    /* every line, in both checked runs */
    uint32_t from, to;
};

struct options {
    const char *program;               /* argv[0] */
    const struct allocator *allocator; /* the one that is run, once that is known */

    /* Bare arguments: FILE.c, NAME=value for the build, and traces. */
    struct words sources, settings, files;
    struct words switches; /* all the rest as it was typed, and the traces */
    const char *for_one;   /* the first option given that makes sense only for one allocator */
    const char *folder;
    const char *named_trace; /* if `files` is one trace, as it was found */

    struct course_overrides overrides;
    bool ignore_handout, course_driver, no_course_driver;
    bool is_recorded;     /* The score is a grade: -g, -A, --gradescope or mmgrade. */
    bool found_handout;   /* The user did not name it: it is the current folder. */
    struct course course; /* once workload_load has run */

    bool table, progress, hide_team, autograder, autolab, json, space, profile, show_steps, inside;
    struct line_range steps;
    const char *html, *gradescope, *shrink, *json_file;

    bool time_libc, skip_timing, skip_cause, call_checker, strict, quick, force;
    double time_limit, budget; /* 0 for the default */
    size_t heap_limit;         /* 0 for the course's or the trace's own */

    struct position debug; /* with --debug, where to pause; else `run` is 0 */
    bool debug_timed, debug_plain;
};

/* Exits after -h or --version, or with a message after a mistake. */
struct options options_parse(int argc, char *argv[]);

/* Exits with a message if an option is for one allocator. `many` is as in "a comparison". */
void options_refuse_for_one(const struct options *options, const char *many);

/* The argument of --debug that pauses at `position` of a "run", "plain" or "timed" replay. */
char *options_spell_debug(const char *replay, struct position position);

/* ---- workload.c ---- */

/* Reads the course into the options, and then the traces. Exits with a message if it cannot. */
struct suite workload_load(struct options *options);

/* ---- limits.c ---- */

size_t limits_alignment(const struct options *options);
bool limits_skip(const struct options *options, const struct trace *trace);

/* The plan is for the heap that a handout gives. */
struct replay_plan limits_plan(const struct options *options, const struct trace *trace);

/* These shrink as the run's budget is spent. */
struct time_limits limits_time(const struct options *options, const struct trace *trace);
double limits_seconds_left(const struct options *options);
double limits_budget(const struct options *options);

/* The same options, for a replay that the user asked for and that has no bearing on the score. */
struct options limits_without_budget(const struct options *options);

/* ---- run.c ---- */

/* What the course's own driver says. */
struct course_grade {
    bool ran, valid, build_timed_out;
    double score, out_of;
    size_t unchecked;        /* traces that it passed, where the kit could not run the file */
    const char *line;        /* with the score, as it was printed, or NULL */
    const char *failure;     /* one line, unless it is valid */
    const char *build_error; /* or NULL */
};

struct run {
    struct options options; /* with this run's allocator, and its notes among the course's */
    struct suite suite;
    struct result *results; /* one for each trace, in memory that a forked child shares */
    struct rules rules;
    struct course_grade grade;
};

/* Checks the rules and makes the notes. The results are still to come. */
struct run run_begin(const struct options *options, const struct allocator *allocator,
                     struct suite suite);

/* The result whose failure or warning is explained in full, or NULL. */
struct result *run_soonest(const struct run *run);

/* The run as if it had only this trace, which is then scored whatever its weight. */
struct run run_of_one(const struct run *run, size_t index);

/* ---- course_driver.c ---- */

#define COURSE_NO_GRADE ". No grade is recorded. --no-course-driver gives the kit's estimate."

/* Exits with a message if it was asked for and cannot be. */
bool course_driver_is_used(const struct options *options);

/*
 * `known` is how the file failed our own checks. Exits with a message if the handout or the machine
 * is at fault, or if the score cannot be read.
 */
struct course_grade course_driver_grade(const struct options *options, const char *source,
                                        enum failure_kind known);

/* Grades a finished run. If the course passes it, each of our failures becomes a warning. */
void course_driver_judge(struct run *run);

/* ---- evaluate.c ---- */

/* Fills in the result for the trace of that number. The earlier ones must be there. */
void evaluate_trace(const struct run *run, size_t index);

/* A changed byte shows when its block is next used. Watching it finds the op that changed it. */
void evaluate_find_culprit(struct replay_plan plan, struct time_limits limits,
                           struct failure *failure);

/* ---- timing.c ---- */

/*
 * One round: the fastest replay that a new process finds in about `seconds`, or 0 if there is none.
 * It updates the result's `secs`, or its failure. The second form is for libc, in `libc_secs`.
 */
double timing_round(const struct options *options, struct result *result, double seconds);
void timing_round_of_libc(const struct options *options, struct result *result, double seconds);

void timing_measure(const struct run *run); /* all the rounds, for the traces that passed */
void timing_finish(const struct run *run); /* A trace with no round takes its checked run's time. */

/* ---- score.c ---- */

/* A figure that cannot be had is NAN. */
struct score {
    size_t valid, failed, warned;
    double util;             /* the mean over the traces that count for it */
    double ops, secs;        /* totals over the traces that count for throughput */
    double kops[MEAN_COUNT]; /* each mean of those; MEAN_DEFAULT is the course's */
    double util_points, speed_points;
    double index;         /* 0 after any failure, unless the course's driver gave it */
    double estimate;      /* our own, in any case */
    double slowest_index; /* what it would be with each trace's `slowest_secs`... */
    double slowest_kops;  /* ...and this is the course's mean of those */
    double libc_secs;     /* to go with `ops` */
    double libc_kops;     /* the course's mean */
    double times_libc;    /* the geometric mean of each trace's ratio */
    double examined;      /* blocks a search, if the allocator counts them */
};

/* The only way from results to a score. */
struct score score_run(const struct run *run);

/* What the chosen traces add to it, with no index. `chosen` has an entry for each trace. */
struct score score_part(const struct run *run, const bool chosen[]);

double score_util(const struct result *result);
double score_kops(double ops, double secs);

/* Whether a trace counts for WEIGHT_UTIL or WEIGHT_SPEED: it has that weight, or no trace has. */
bool score_counts(const struct run *run, size_t index, enum weight aspect);
bool score_ignores_weights(const struct run *run); /* No trace has any, so all are scored. */

#endif
