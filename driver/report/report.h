/* Results as text for people, and as JSON for programs. */
#ifndef REPORT_H
#define REPORT_H

#include "driver/diagnose/shrink.h"
#include "driver/run/options.h"
#include "driver/run/score.h"
#include "driver/trace/suite.h"

struct report {
    const struct options *options;
    const struct suite *suite;
    const struct result *results; /* one for each trace of the suite */
    struct rules rules;
    struct score score;
};

/* Text on stdout, in the classic driver's form. With --json these print nothing there. */
void report_opening(const struct report *report);
void report_checking(const struct report *report, size_t index);
void report_checked(const struct report *report, size_t index);
void report_timing(const struct report *report);
void report_timed(const struct report *report);
void report_tables(const struct report *report);
void report_shrunk(const struct report *report, struct shrunk *outcome);
void report_closing(const struct report *report);

/* "(not scored)" and the like, or "" for a trace that is fully scored. */
const char *report_weight_mark(const struct report *report, const struct trace *trace);

/* The allocator and how it was built, in one line. */
char *report_title(const struct report *report);

/* What the allocator printed, with a note where some is left out. */
char *report_output(const struct report *report, const struct result *result);

extern const struct output_kind report_html_kind, report_gradescope_kind;

/* Gradescope's and Autolab's results for a file that does not build. */
void report_unbuilt(const struct options *options, const char *log);

void report_json(FILE *out, const struct report *report);
void report_gradescope(FILE *out, const struct report *report);
void report_gradescope_unbuilt(FILE *out, const char *log);
void report_html(FILE *out, const struct report *report);

#endif
