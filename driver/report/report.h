/* A run's results as text for people, and as JSON and HTML. */
#ifndef REPORT_H
#define REPORT_H

#include "driver/space/space.h"

/* ---- report_text.c: on stdout, in the classic driver's form, unless there is --json ---- */

void report_opening(const struct run *run);
void report_checking(const struct run *run, size_t index);
void report_timing(const struct run *run);
void report_problems(const struct run *run);
void report_tables(const struct run *run);
void report_shrunk(const struct run *run, struct shrunk *outcome);

/* The last lines: the errors or the index, and whose it is. */
char *report_verdict(const struct run *run);
const char *report_remark(const struct run *run); /* on a course's score far from ours, or NULL */

/* The traces, the formula and what was assumed. */
void report_method(const struct options *options, const struct suite *suite);

/* "(not scored)" and the like, or "" for a trace that is fully scored. */
const char *report_weight_mark(const struct run *run, size_t index);

/* The allocator and how it was built, in one line. */
char *report_title(const struct run *run);

/* As in "52.6 (util) + 40.0 (thru) = 92.6". */
char *report_index_sum(const struct run *run, int decimals);

/* The headline and the advice, as whole lines after `label`. With no failure, "". */
char *report_problem(const char *label, const struct run *run, const struct result *result,
                     const struct failure *failure);

/* What the allocator printed, with a note where some is left out. */
char *report_output(const struct run *run, const struct result *result);

/* ---- report_files.c: every output that the options ask for ---- */

void report_claim_outputs(const struct options *options);
struct output report_open_json(const struct options *options);

/*
 * Writes the files, and ends stdout with the verdict and the lines for scripts. For a file that we
 * cannot build, the run has no allocator and no traces, and its grade says what there is to say.
 */
void report_closing(const struct run *run);

/* The score for a gradebook, on the course's own scale. */
double report_points(const struct run *run);

/* ---- Each format ---- */

enum { REPORT_JSON_FORMAT = 1 };

void report_json(FILE *out, const struct run *run);
void report_gradescope(FILE *out, const struct run *run);
void report_html(FILE *out, const struct run *run);

/* ---- steps.c and profile.c ---- */

/* With no range of lines, only the soonest failure or warning is shown, if there is one. */
void steps_print(FILE *out, const struct run *run);
void steps_print_trace(FILE *out, const struct run *whole, const struct result *result);

/* The same for a trace that has not been checked yet. */
void steps_print_shrunk(FILE *out, const struct run *run, struct trace *trace);

/* One profile of all the traces that passed or were only too slow, each weighed by its time. */
void profile_print(FILE *out, const struct run *run);

#endif
