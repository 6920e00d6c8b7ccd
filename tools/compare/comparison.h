/* The figures that `make compare` gathers, and the table, CSV and plot that show them. */
#ifndef COMPARISON_H
#define COMPARISON_H

#include <stdbool.h>
#include <stddef.h>

enum group { GROUP_RECORDED, GROUP_SYNTHETIC, GROUP_ALL, GROUP_COUNT };

/* A figure that does not apply is NAN. */
struct figures {
    double util, kops, times_libc, examined;
};

struct comparison_row {
    const char *label;
    const char *error; /* NULL if it passed every trace */
    struct figures groups[GROUP_COUNT];
    double index;
};

struct comparison {
    struct comparison_row *rows;
    size_t count;
    size_t traces[GROUP_COUNT];
};

void comparison_print(const struct comparison *comparison);
void comparison_save_csv(const struct comparison *comparison, const char *path);
void comparison_save_plot(const struct comparison *comparison, const char *path);

extern const char *const comparison_group_names[GROUP_COUNT];

#endif
