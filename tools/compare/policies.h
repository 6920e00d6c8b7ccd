/* `make compare`: a comparison of policies and files, shown as tables, CSV and a plot. */
#ifndef POLICIES_H
#define POLICIES_H

#include "driver/compare/compare.h"

/* ---- candidates.c: these exit with a message if a setting makes no sense ---- */

enum { MOST_SWEPT_POLICIES = 6 }; /* Each needs a colour. */

/* The candidates of a sweep are each policy at each value, with the values running fastest. */
struct sweep {
    const char *flag; /* NULL if there is none */
    struct words policies, values;
};

void candidates_add_policies(struct comparison *comparison, const char *policies);
struct sweep candidates_add_sweep(struct comparison *comparison, const char *policies,
                                  const char *text);

/* ---- groups.c ---- */

/* Some of the suite's traces. */
struct group {
    const char *name;
    bool *has; /* for each trace; NULL for all of them */
    size_t count;
};

/* The scored traces, by where they came from. The list ends with a group that has no name. */
struct group *groups_by_origin(const struct comparison *comparison);

/* A figure that does not apply is NAN, as they all are after an error. */
struct figures {
    double util, kops, times_libc, examined;
    const char *error; /* the first, or NULL */
};

struct figures groups_figures(const struct run *run, const bool has[]);

/* ---- tables.c and plots.c ---- */

void tables_print(const struct comparison *comparison, const struct group groups[],
                  bool shows_traces);
void tables_write_csv(FILE *out, const struct comparison *comparison, const struct group groups[],
                      bool shows_traces);
void plots_draw(FILE *out, const struct comparison *comparison, const struct group groups[],
                const struct sweep *sweep);

/* ---- labels.c ---- */

/* What is in a plot so far. A leader may cross a line, but not a solid: a dot or a label. */
struct labelling {
    const struct plot *plot;
    struct box *lines, *solids;
    size_t line_count, solid_count;
};

/* Draws the label of the dot at (x, y) in the nearest clear place, if there is one. */
bool labels_draw(struct labelling *layout, double x, double y, const char *text);

/* Pixels that are enough for `text` in any common sans-serif font. */
double labels_width(const char *text);

#endif
