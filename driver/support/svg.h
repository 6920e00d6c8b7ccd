/* The kit's one SVG writer: a frame with two labelled axes, and shapes to put in it. */
#ifndef SVG_H
#define SVG_H

#include <stdio.h>

#include "kit.h"

/* Colours that readers with any common colour blindness can tell apart (Okabe and Ito). */
#define SVG_BLUE "#0072b2"
#define SVG_SKY "#56b4e9"
#define SVG_ORANGE "#e69f00"
#define SVG_RED "#d55e00"
#define SVG_GREY "#999999"
#define SVG_INK "#222222"

struct axis {
    const char *label;
    double least, most;
    enum { AXIS_COUNT, AXIS_BYTES, AXIS_PERCENT, AXIS_LOG_BYTES, AXIS_LOG_TIMES, AXIS_BARE } scale;
};

struct box {
    double x, y, width, height;
};

struct plot {
    FILE *out;
    const char *title;
    struct box area; /* in pixels, inside the axes */
    struct axis x, y;
};

/* The area that leaves room for a title and axes within `whole`. */
struct box svg_area_in(struct box whole);

void svg_open(FILE *out, double width, double height);
void svg_close(FILE *out);
void svg_axes(const struct plot *plot);

/* The value at a tick, counting from 0. There is none past `most`, and none on an AXIS_BARE. */
double svg_tick(const struct axis *axis, int number);

/* From data to pixels. */
double svg_x(const struct plot *plot, double value);
double svg_y(const struct plot *plot, double value);

/* Text is escaped. A `hint`, unless NULL, shows on hovering. A NULL `fill` shows only then. */
void svg_text(FILE *out, double x, double y, const char *anchor, const char *text);
void svg_line(FILE *out, double x1, double y1, double x2, double y2, const char *colour);
void svg_box(FILE *out, struct box box, const char *fill, const char *hint);
void svg_dot(FILE *out, double x, double y, const char *fill, const char *hint);

/* One entry of a legend. Returns the x at which the next can start. */
double svg_key(FILE *out, double x, double y, const char *fill, const char *label);

/* About how many pixels wide `text` is. */
double svg_text_width(const char *text);

#endif
