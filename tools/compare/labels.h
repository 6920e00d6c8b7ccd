/* Finds each dot of a plot a place for its label, where it crosses no dot, line or other label. */
#ifndef LABELS_H
#define LABELS_H

#include "driver/support/svg.h"

enum { LABEL_HEIGHT = 14 };

struct point {
    double x, y;
};

struct line {
    struct point from, to;
};

struct label {
    struct point dot;
    const char *text;
    bool is_placed; /* If it is, these say where. */
    struct box box;
    bool has_leader; /* a line from the dot, if the label is not beside it */
    struct line leader;
};

/* `lines` are those already in the plot. A label that has no room is left unplaced. */
void labels_place(struct label labels[], size_t count, struct box area, const struct line lines[],
                  size_t line_count);

/* Pixels that are enough for `text` in any common sans-serif font. */
double labels_width(const char *text);

#endif
